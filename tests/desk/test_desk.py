"""The review desk's promises, without a browser."""

import html
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.cli.main import main
from grader.desk.state import State
from grader.evidence import store
from grader.grading import executors
from tests.support import under
from tests.support.classroom import HEADER, Classroom, worth
from tests.support.exports import GROUPS, PLAIN_CANVAS
from tests.support.marker import HOME, Marker, marked_class


@pytest.fixture
def marker(room):
    return marked_class(room)


def rows(room):
    paths = room.out.glob("decisions/*.csv")
    return [row for path in paths for row in room.table(f"decisions/{path.name}")]


def test_only_this_machines_browser_with_the_token_gets_in(marker):
    stranger = marker.client.application.test_client()
    assert stranger.get("/", base_url=HOME).status_code == 403
    assert stranger.get("/?token=wr\u00f6ng", base_url=HOME).status_code == 403
    assert stranger.get("/?token=secret", base_url="http://localhost:8123").status_code == 403
    form = marker.form("11", kind="mark", part="style", value="1")
    for origin in ("http://127.0.0.1:9999", "null"):
        sent = marker.client.post("/decide", base_url=HOME, data=form, headers={"Origin": origin})
        assert sent.status_code == 403
    assert marker.total("11") == "-"
    assert "default-src 'none'" in marker.get("/").headers["Content-Security-Policy"]
    for path in (
        "/student?id=../batch.json",
        "/release/1/upload.csv",
        "/scripts/..%2fapp.py",
        "/batch.json",
        "/mistake?name=x",
    ):
        assert marker.get(path).status_code == 404


def test_the_desk_writes_one_file_and_a_second_click_adds_nothing(room, marker):
    before = room.files()
    for _ in range(2):
        marker.style("11", "1,5")
        marker.decide("11", "comment", reason="=Tidy", file="knight1.py", line=1)
    assert marker.total("11") == "6.5"
    (written,) = room.files().keys() - before.keys()
    assert written.startswith("decisions/tutor1-")
    assert before.items() <= room.files().items()
    assert [row["reason"] for row in rows(room)] == ["Marked by hand", "'=Tidy"]
    assert all(row["by"] == "tutor1" and row["when"] for row in rows(room))


@pytest.mark.parametrize(
    ("kind", "fields", "field"),
    [
        ("mark", {"part": "style", "value": "3"}, "value"),
        ("mark", {"part": "style", "value": "nan"}, "value"),
        ("mark", {"part": "1a", "value": "1"}, "reason"),
        ("mark", {"part": "1z", "value": "1"}, "part"),
        ("extension", {"value": "-1", "reason": "Ill"}, "value"),
        ("cap", {"value": "", "reason": "Resit"}, "value"),
        ("comment", {"reason": " \n"}, "reason"),
        ("note", {"note": "x" * 30_000}, "note"),
    ],
)
def test_a_bad_value_is_refused_by_its_field(room, marker, kind, fields, field):
    answer = marker.decide("11", kind, **fields)
    assert answer.status_code == 400
    assert answer.json["field"] == field
    assert not (room.out / "decisions").exists()


def test_a_save_that_fails_says_so_and_is_not_shown_as_made(marker, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        assert "No space left" in marker.style("11", 1).json["message"]
    assert marker.total("11") == "-"
    marker.style("11", 1)
    assert marker.total("11") == "6"


def test_a_decision_is_never_made_on_work_that_the_page_did_not_show(room, marker):
    form = marker.form("11", kind="mark", part="style", value="2")
    room.moodle.submit(11, worth(9))
    room.batch(room.moodle.download())
    assert "has changed since this page" in marker.post("/decide", **form).json["message"]


def test_a_decision_is_listed_apart_from_who_made_it(marker):
    marker.decide("11", "mark", part="style", value="1", reason="Long lines")
    text = html.unescape(re.sub(r"<[^>]*>", "", marker.get("/student?id=11").text))
    assert "Long lines \u00b7 tutor1" in " ".join(text.split())


def test_anothers_decision_is_revised_and_withdrawn_without_touching_their_file(room, marker):
    room.again(overrides=HEADER + "11,style,1,,,,,First look\n11,cap,3,,,,,Resit")
    Marker(room.out, "tutor2").style("12", 1)
    before = room.files()
    marker.style("11", 2)
    marker.decide("11", "withdraw", decision=marker.standing("11")[0])
    marker.style("12", 2)
    assert [marker.total("11"), marker.total("12")] == ["7", "7"]
    marker.decide("12", "withdraw", decision=marker.standing("12")[0])
    assert marker.total("12") == "6"
    assert before.items() <= room.files().items()


def test_two_desks_of_one_person_and_a_batch_lose_nothing(room, marker):
    desks = [marker, Marker(room.out), Marker(room.out, "TUTOR1")]

    def comment(n):
        return [desks[n].decide("11", "comment", reason=f"{n}.{k}").status_code for k in range(8)]

    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(comment, range(3))
        room.again()
        assert list(answers) == [[200] * 8] * 3
    assert len(marker.standing("11")) == 24
    assert len(rows(room)) == 24


def test_a_file_that_someone_has_edited_is_left_to_them(room, marker):
    marker.style("11", 1)
    (path,) = room.out.glob("decisions/*")
    edited = path.read_bytes() + b"12,style,0.5,,,,,Typed\r\n"
    path.write_bytes(edited)
    marker.style("13", 2)
    room.again()
    assert room.scores == {"11": "6", "12": "5.5", "13": "7"}
    assert path.read_bytes() == edited


def test_a_bad_row_in_someones_file_is_shown_until_it_is_mended(room, marker):
    room.decide("11,style,9,,,,,Too much", name="tutor2")
    assert "line 2: a mark for style is from 0 to 2" in marker.get("/").text
    (room.out / "decisions/tutor2.csv").unlink()
    assert marker.get("/").status_code == 200


def test_a_copy_under_another_python_runs_nothing_and_its_file_is_questioned(
    room, marker, monkeypatch
):
    copy = shutil.copytree(room.out, room.home / "copy")
    with monkeypatch.context() as patch:
        patch.setattr(store, "engine", lambda imports: "another Python")
        patch.setattr(executors, "grade", None)
        tutor = Marker(copy, "tutor2")
        tutor.style("11", 2)
        tutor.style("12", 2)
        assert tutor.total("11") == "7"
    room.moodle.submit(12, worth(9))
    room.batch(room.moodle.download())
    shutil.copytree(copy / "decisions", room.out / "decisions")
    room.again()
    assert room.scores == {"11": "7", "12": "11", "13": ""}
    assert "work has changed" in room.review("12")


def test_next_goes_round_ones_own_share_and_the_home_page_shows_each_mean(room, marker):
    def goes_to(id_):
        return marker.get(f"/next?id={id_}").request.full_path

    assert goes_to("") == "/student?id=11"
    marker.style("11", 1)
    assert goes_to("11") == "/student?id=13"
    marker.style("13", 2)
    assert goes_to("13") == "/?"
    text = " ".join(re.sub(r"<[^>]*>", " ", marker.get("/").text).split())
    assert "tutor1 2 of 2 marked 1.5/2 from 2 6.5 tutor2 0 of 1 marked" in text


def test_one_member_of_a_team_can_be_marked_apart(room):
    room.batch(under("teamalpha_11_501_", worth(8)), gradebook=PLAIN_CANVAS, roster=GROUPS)
    marker = Marker(room.out)
    marker.decide("11", "cap", value=4, reason="Resit", member="12")
    assert [marker.total("11"), marker.total("11-12")] == ["8", "4"]
    marker.decide("11-12", "withdraw", decision=marker.standing("11-12")[0])
    assert marker.get("/student?id=11-12").status_code == 404


STEPS = st.tuples(
    st.sampled_from(["11", "12", "14"]),
    st.sampled_from(["style", "total", "cap", "extension", "comment", "withdraw"]),
    st.sampled_from([0, 1, 2]),
    st.booleans(),
)


@settings(max_examples=15)
@given(st.lists(STEPS, min_size=4, max_size=12))
def test_the_desk_always_shows_what_batch_would_give(tmp_path_factory, steps):
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        first, second = marked_class(room), Marker(room.out, "tutor2")
        for id_, kind, value, is_first in steps:
            marker = first if is_first else second
            fields = {"value": value, "reason": f"Reason {value}", "part": kind}
            fields["decision"] = next(iter(marker.standing(id_)[value:]), "")
            answer = marker.decide(id_, "mark" if kind in ("style", "total") else kind, **fields)
            assert answer.status_code == 200 or (kind == "withdraw" and not fields["decision"])
        totals = [{id_: each.total(id_) for id_ in ("11", "12", "14")} for each in (first, second)]
        with first.desk.state() as state:
            assert +state.counts.comments == State(room.out).counts.comments
        room.again()
    assert totals == [{id_: room.scores.get(id_) or "-" for id_ in totals[0]}] * 2


@pytest.mark.parametrize(
    ("options", "words"), [([], "holds no results"), (["--as", "../x"], "plain name")]
)
def test_a_desk_that_cannot_open_says_why(tmp_path, capsys, options, words):
    assert main(["review", str(tmp_path / "none"), "--as", "tutor1", *options]) == 2
    assert words in html.unescape(capsys.readouterr().err)
