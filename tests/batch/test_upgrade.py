"""Folders that earlier releases wrote open whole."""

import zipfile

import pytest

from tests.support import GOOD, ROOT, stub, under, write_tree
from tests.support.classroom import Classroom
from tests.support.exports import ONE, TWO

FOLDERS = ROOT / "tests" / "batch" / "folders"


def test_a_folder_from_release_1_0_0_opens_whole(tmp_path, monkeypatch):
    zipfile.ZipFile(FOLDERS / "1.0.0.zip").extractall(tmp_path)
    room = Classroom(tmp_path, monkeypatch, real=True)
    before, uploaded = room.scores, room.text("upload.csv")
    assert room.batch(None) == 0
    assert (room.scores, room.table("history.csv")) == (before, []) != ({}, [])
    assert '"seed": 5,' in room.text("reports/11.json")
    resubmitted = under(ONE, GOOD) | under(TWO, stub(2))
    room.batch(resubmitted, "--rubric", tmp_path / "rubric.toml", gradebook=uploaded)
    assert [row["Grade"] for row in room.table("upload.csv")] == ["97.50", "45.00"]
    assert "1b set to 0.5" in room.review("11")
    assert room.history("11") == [("11.5", "19.5", "new files")]


@pytest.fixture
def from_1_1_0(tmp_path, monkeypatch):
    """Five students: one late, one resubmitted, one corrected, one unclear and one on paper."""
    zipfile.ZipFile(FOLDERS / "1.1.0.zip").extractall(tmp_path)
    return Classroom(tmp_path, monkeypatch, real=True)


def test_a_folder_from_release_1_1_0_needs_no_download(from_1_1_0):
    room = from_1_1_0
    scores, history, before = room.scores, room.table("history.csv"), room.files()
    assert room.again() == 1
    assert room.scores == scores == {"11": "3.2", "12": "2", "13": "4", "14": "", "15": "2"}
    assert room.table("history.csv") == [row | {"by": ""} for row in history]
    assert "has changed since this override" in room.review("12")
    assert "Kept the grade 7.00" in room.review("13")
    assert "Give the download again" in room.review("14")
    after = room.files()
    theirs = ("rubric", "overrides", "corrections", "replaced", "submissions", "upload")
    assert all(after[name] == before[name] for name in before if name.startswith(theirs))
    assert "grades-1.csv" not in after


def test_its_own_grades_are_still_its_own_and_the_term_goes_on(from_1_1_0):
    room = from_1_1_0
    worksheet = (room.home / "worksheet.csv").read_text(encoding="utf-8")
    room.decide("11,style,2,,,,,On appeal")
    room.batch(under(TWO, {"knight1.py": GOOD["knight1.py"]}), gradebook=worksheet)
    assert "disagree" in room.review("11")
    room.settle("11", "On appeal")
    room.again(gradebook=worksheet)
    assert room.uploaded() == {
        "Participant 11": "45.00",
        "Participant 12": "37.50",
        "Participant 15": "25.00",
    }
    assert len(list(room.out.glob("replaced/12/*"))) == 2


def test_an_edit_that_1_1_0_had_not_seen_is_adopted_and_new_line_endings_are_not(from_1_1_0):
    room = from_1_1_0
    with_crlf = room.files()["submissions/11/knight1.py"].replace(b"\n", b"\r\n")
    write_tree(
        room.out / "submissions", {"11/knight1.py": with_crlf, "12/knight1.py": GOOD["knight1.py"]}
    )
    room.again()
    assert sorted(path.name for path in (room.out / "corrections").iterdir()) == ["12", "13"]
    assert [room.scores["11"], room.scores["12"]] == ["3.2", "3"]


def test_its_overrides_cannot_go_missing_in_the_upgrade(from_1_1_0):
    (from_1_1_0.out / "overrides.csv").unlink()
    assert from_1_1_0.again() == 2
    assert "overrides.csv is missing" in from_1_1_0.said


@pytest.fixture
def from_1_2_0(tmp_path, monkeypatch):
    """Three students' grades were uploaded, and then one appeal. The worksheet is from after it."""
    zipfile.ZipFile(FOLDERS / "1.2.0.zip").extractall(tmp_path)
    return Classroom(tmp_path, monkeypatch, real=True)


def test_a_folder_from_release_1_2_0_opens_whole(from_1_2_0):
    room = from_1_2_0
    before = room.files()
    assert room.again() == 0
    after = room.files()
    kept = ("grades.csv", "history.csv", "upload.csv", "rubric.toml", "decisions/tutor1.csv")
    assert [after[name] for name in kept] == [before[name] for name in kept]


def test_what_1_2_0_had_sent_counts_as_released(from_1_2_0):
    room = from_1_2_0
    worksheet = (room.home / "worksheet.csv").read_text(encoding="utf-8")
    room.decide("11,1a,0,Copied,tutor1,2026-04-02 10:00:00")
    assert room.release(gradebook=worksheet) == 1
    assert "Cause: decision; grader. 11 (Sample A): 2/2 -> 1/2" in room.said
    assert not (room.out / "releases").exists()
    assert room.release("--approve", "11") == 0
    assert room.uploaded(release=1) == {"Participant 11": "50.00"}


def test_what_1_1_0_had_sent_counts_as_released(from_1_1_0):
    room = from_1_1_0
    room.decide("11,1a,0,,,,,Copied")
    room.release(gradebook=(room.home / "worksheet.csv").read_text(encoding="utf-8"))
    assert "Needs approval (1). Cause: decision; grader. 11" in room.said
    assert "Participant 11" not in room.uploaded(release=1)


def test_what_1_0_0_had_sent_counts_as_released(tmp_path, monkeypatch):
    zipfile.ZipFile(FOLDERS / "1.0.0.zip").extractall(tmp_path)
    room = Classroom(tmp_path, monkeypatch, real=True)
    export = room.text("upload.csv").replace("Mark: ", "Mark:  ")
    room.decide("12,total,5,,,,,On appeal")
    room.release(gradebook=export)
    assert "Needs approval (1). Cause: decision; grader. 12" in room.said
    assert room.uploaded(release=1) == {}
