"""Folders that earlier releases wrote open whole."""

import zipfile

import pytest

from tests.support import GOOD, ROOT, stub, under, write_tree
from tests.support.classroom import Classroom
from tests.support.exports import ONE, TWO

FOLDERS = ROOT / "tests" / "batch" / "folders"


def opened(version, home, monkeypatch):
    zipfile.ZipFile(FOLDERS / f"{version}.zip").extractall(home)
    return Classroom(home, monkeypatch, real=True)


def worksheet_of(room):
    return (room.home / "worksheet.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("version", ["1.0.0", "1.1.0", "1.2.0", "1.3.0"])
def test_an_upgrade_changes_no_mark_loses_no_file_and_asks_for_no_approval(
    tmp_path, monkeypatch, version
):
    room = opened(version, tmp_path, monkeypatch)
    scores, before = room.scores, room.files()
    assert room.batch(None) in (0, 1)
    assert room.scores == scores != {}
    kept = ("rubric", "overrides", "decisions", "corrections", "replaced", "releases", "record")
    after = room.files()
    assert all(after[name] == before[name] for name in before if name.startswith(kept))
    awaiting = [id_ for id_ in scores if "awaits approval" in room.review(id_)]
    assert awaiting == ["11"] * (version == "1.3.0"), "1.3.0 had one waiting already"
    assert "upload.csv" not in after
    room.batch(None)
    changed = {name for name, _ in room.files().items() ^ after.items()}
    assert changed <= {"index.html"}, "which said once that a rubric had been made"


def test_a_term_that_began_with_1_0_0_goes_on(tmp_path, monkeypatch):
    room = opened("1.0.0", tmp_path, monkeypatch)
    uploaded = room.text("upload.csv")
    assert room.batch(None) == 0
    assert room.table("history.csv") == []
    assert '"seed": 5,' in room.text("reports/11.json")
    resubmitted = under(ONE, GOOD) | under(TWO, stub(2))
    room.batch(resubmitted, "--rubric", tmp_path / "rubric.toml", gradebook=uploaded)
    assert "1b set to 0.5" in room.review("11")
    assert room.history("11") == [("11.5", "19.5", "new files")]
    room.settle("11", "it still applies")
    assert room.send("--approve", "11") == {"11": "97.50"}


@pytest.fixture
def from_1_1_0(tmp_path, monkeypatch):
    """Five students: one late, one resubmitted, one corrected, one unclear and one on paper."""
    return opened("1.1.0", tmp_path, monkeypatch)


def test_a_folder_from_release_1_1_0_needs_no_download(from_1_1_0):
    room = from_1_1_0
    scores, history, before = room.scores, room.table("history.csv"), room.files()
    assert room.again() == 1
    assert room.scores == scores == {"11": "3.2", "12": "2", "13": "4", "14": "", "15": "2"}
    assert room.table("history.csv") == [row | {"by": ""} for row in history]
    assert "has changed since this was decided" in room.review("12")
    assert "has the grade 7.00" in room.review("13")
    assert "Give the download again" in room.review("14")
    after = room.files()
    theirs = ("rubric", "overrides", "corrections", "replaced", "submissions")
    assert all(after[name] == before[name] for name in before if name.startswith(theirs))
    assert "grades-1.csv" not in after


def test_its_own_grades_are_still_its_own_and_the_term_goes_on(from_1_1_0):
    room = from_1_1_0
    worksheet = worksheet_of(room)
    room.decide("11,style,2,,,,,On appeal")
    room.batch(under(TWO, {"knight1.py": GOOD["knight1.py"]}), gradebook=worksheet)
    assert "disagree" in room.review("11")
    room.settle("11", "On appeal")
    room.again(gradebook=worksheet)
    while "still applies" in " ".join(room.ways("12")):
        room.settle("12", "still applies")
        room.again()
    assert room.send("--approve-all") == {"11": "45.00", "12": "37.50", "15": "25.00"}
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
    return opened("1.2.0", tmp_path, monkeypatch)


def test_a_folder_from_release_1_2_0_opens_whole(from_1_2_0):
    room = from_1_2_0
    before = room.files()
    assert room.again() == 0
    after = room.files()
    kept = ("grades.csv", "history.csv", "rubric.toml", "decisions/tutor1.csv")
    assert [after[name] for name in kept] == [before[name] for name in kept]


def test_what_1_2_0_had_sent_counts_as_released(from_1_2_0):
    room = from_1_2_0
    worksheet = worksheet_of(room)
    room.decide("11,1a,0,Copied,tutor1,2026-04-02 10:00:00")
    assert room.release(gradebook=worksheet) == 1
    assert "made or withdrew a decision: 11 (Sample A): 2/2 -> 1/2" in room.said
    assert not (room.out / "releases").exists()
    assert room.release("--approve", "11") == 0
    assert room.uploaded() == {"11": "50.00"}


def test_what_1_1_0_had_sent_counts_as_released(from_1_1_0):
    room = from_1_1_0
    room.decide("11,1a,0,,,,,Copied")
    room.release(gradebook=worksheet_of(room))
    assert "Needs approval (1), because someone made or withdrew a decision: 11" in room.said
    assert "11" not in room.uploaded()


def test_what_1_0_0_had_sent_counts_as_released(tmp_path, monkeypatch):
    room = opened("1.0.0", tmp_path, monkeypatch)
    export = room.text("upload.csv").replace("Mark: ", "Mark:  ")
    room.decide("12,total,5,,,,,On appeal")
    room.release(gradebook=export)
    assert "Needs approval (1), because someone made or withdrew a decision: 12" in room.said
    assert room.uploaded() == {}


@pytest.fixture
def from_1_3_0(tmp_path, monkeypatch):
    """Eight students, with a rule about a mistake, a correction, settled items and a hold.

    Two releases have been uploaded. Only the worksheet beside the folder shows the second.
    """
    return opened("1.3.0", tmp_path, monkeypatch)


def test_what_was_decided_and_settled_in_1_3_0_stays_so(from_1_3_0):
    room = from_1_3_0
    history = room.table("history.csv")
    assert room.release(gradebook=worksheet_of(room)) == 1
    assert "no new release" in room.said
    assert [id_ for id_ in room.scores if room.review(id_)] == ["11", "17"]
    assert room.scores["12"] == "2.5" and "One slip" in room.text("reports/12.html")
    assert room.table("history.csv") == history
    assert room.send("--approve", "11") == {"11": "100.00"}
    assert room.last_release.name == "3"


def test_the_last_release_of_1_3_0_is_open_until_an_export_shows_it(from_1_3_0):
    room = from_1_3_0
    assert room.release("--approve-all") == 2
    assert "Release 2 is still open" in room.said
    assert room.release("--cancel") == 0
    assert "has the grade 90.00" in room.review("18")
    room.again(gradebook=worksheet_of(room))
    assert room.review("18") == ""


def test_a_correction_from_1_3_0_is_still_questioned_when_its_file_changes(from_1_3_0):
    room = from_1_3_0
    room.batch(under("Sample C_13_assignsubmission_file/", stub(1)))
    assert "has changed since it was corrected" in room.review("13")
