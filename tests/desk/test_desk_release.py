"""The Release page."""

import io
import os
import re
import shutil
import time

import pytest

from grader.batch import folder
from tests.support.marker import Marker, marked_class


@pytest.fixture
def lecturer(room):
    marked_class(room)
    return Marker(room.out, "lecturer")


def choose(lecturer, export):
    """The Release page, once this export is chosen."""
    file = (io.BytesIO(export.encode()), "../chosen.csv")
    return lecturer.post("/release/preview", gradebook=file, saved=time.time() * 1000).text


def digest_in(page):
    return re.search(r'name="digest" value="(.*?)"', page)[1]


def test_a_release_writes_only_what_was_previewed_and_never_beside_a_run(room, lecturer):
    lecturer.style("11", 1)
    digest = digest_in(choose(lecturer, room.moodle.worksheet()))
    lecturer.style("12", 1)
    assert "has changed since" in lecturer.post("/release/write", digest=digest).text
    digest = digest_in(lecturer.get("/release").text)
    with folder.locked(room.out):
        assert "Another run" in lecturer.post("/release/write", digest=digest).text
    assert not (room.out / "releases").exists()
    for _ in range(2):
        lecturer.post("/release/write", digest=digest)
    released = room.files()
    assert os.listdir(room.out / "releases") == ["1"]
    assert lecturer.get("/release/1/upload.csv").data == released["releases/1/upload.csv"]
    assert room.uploaded() == {"11": "50.00", "12": "50.00"}
    room.again()
    assert room.files() == released


def test_a_mark_that_changes_after_a_release_waits_for_a_tick(room, lecturer):
    for id_ in ("11", "12"):
        lecturer.style(id_, 1)
    lecturer.post("/release/write", digest=digest_in(lecturer.get("/release").text))
    room.follow_the_steps(room.moodle)
    for id_ in ("11", "12"):
        lecturer.style(id_, 2)
    choose(lecturer, room.moodle.worksheet())
    page = lecturer.post("/release/update").text
    assert "made or withdrew a decision (2)" in page and "6/12 -&gt; 7/12" in page
    assert (
        "until a change is ticked" in lecturer.post("/release/write", digest=digest_in(page)).text
    )
    page = lecturer.post("/release/write", digest=digest_in(page), approve="12").text
    assert "made or withdrew a decision (1)" in page
    assert room.uploaded() == {"12": "58.33"}


def test_a_tick_is_kept_only_while_that_students_change_is_the_same(room, lecturer):
    def ticks(page):
        return {who: about for about, who in re.findall(r'data-about="(\w+)" value="(\w+)"', page)}

    for id_ in ("11", "12"):
        lecturer.style(id_, 1)
    lecturer.post("/release/write", digest=digest_in(lecturer.get("/release").text))
    room.follow_the_steps(room.moodle)
    for id_ in ("11", "12"):
        lecturer.style(id_, 2)
    before = ticks(lecturer.get("/release").text)
    lecturer.style("12", 0)
    after = ticks(choose(lecturer, room.moodle.worksheet()))
    assert before["11"] == after["11"] and before["12"] != after["12"]


def test_a_dispute_that_only_the_chosen_export_shows_is_settled_on_that_page(room, lecturer):
    lecturer.style("11", 1)
    room.moodle.type_in(11, grade=40)
    page = choose(lecturer, room.moodle.worksheet())
    assert "chosen.csv" in page
    form = page[page.index("has the grade 40.00") : page.index("The grader is right")]
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', form))
    page = lecturer.post("/decide", **fields).text
    lecturer.post("/release/write", digest=digest_in(page))
    assert room.uploaded() == {"11": "50.00"}


def test_a_refused_export_takes_the_button_away(room, lecturer):
    lecturer.style("11", 1)
    lecturer.post("/release/write", digest=digest_in(choose(lecturer, room.moodle.worksheet())))
    lecturer.style("12", 1)
    digest = digest_in(choose(lecturer, room.moodle.worksheet()))
    page = choose(lecturer, (room.out / "releases/1/upload.csv").read_bytes().decode())
    assert "is an upload that the grader wrote" in page and "Make release" not in page
    assert lecturer.post("/release/write", digest=digest).status_code == 409


def test_a_hold_is_a_button_whose_reason_only_staff_see(room, lecturer):
    for id_ in ("11", "12"):
        lecturer.style(id_, 1)
    lecturer.decide("11", "hold", note="With the panel")
    page = lecturer.get("/release").text
    assert "With the panel" in page
    lecturer.post("/release/write", digest=digest_in(page))
    assert room.uploaded() == {"12": "50.00"}
    assert "panel" not in room.text("reports/11.html") + room.text("reports/11.json")


def test_a_release_that_a_hold_overtakes_loses_its_files_and_is_cancelled(room, lecturer):
    for id_ in ("11", "12"):
        lecturer.style(id_, 1)
    lecturer.post("/release/write", digest=digest_in(lecturer.get("/release").text))
    lecturer.decide("11", "hold", note="With the panel")
    page = lecturer.get("/release").text
    assert "out of date for 11" in page and "/release/1/upload.csv" not in page
    assert lecturer.post("/release/cancel", number=7).status_code == 409
    page = lecturer.post("/release/cancel", number=1).text
    assert "Do not upload its files" in page
    lecturer.post("/release/write", digest=digest_in(page))
    assert (room.last_release.name, room.uploaded()) == ("2", {"12": "50.00"})


def test_an_export_of_unknown_age_makes_no_release(room, lecturer):
    lecturer.style("11", 1)
    file = (io.BytesIO(room.moodle.worksheet().encode()), "chosen.csv")
    page = lecturer.post("/release/preview", gradebook=file).text
    assert "not known when chosen.csv was saved" in page and "Make release" not in page
    assert lecturer.post("/release/write", digest=digest_in(page)).status_code == 400


def test_a_release_never_blanks_a_mark_for_want_of_evidence(room, lecturer):
    lecturer.style("11", 1)
    room.again()
    shutil.rmtree(room.out / "evidence")
    assert "has not been graded" in lecturer.post("/release/write").json["message"]


def test_a_tutors_desk_does_not_release(room, lecturer):
    lecturer.style("11", 1)
    digest, tutor = digest_in(lecturer.get("/release").text), Marker(room.out, "TUTOR2")
    assert "Make release" not in tutor.read("/release")
    for path in ("/release/write", "/release/cancel", "/lms/send"):
        assert "one of the tutors" in tutor.post(path, digest=digest, number=1).json["message"]
    assert not (room.out / "releases").exists()


def test_an_approval_says_what_was_decided_why_and_by_whom(room, lecturer):
    tutor = Marker(room.out, "tutor2")
    for id_ in ("11", "12", "13"):
        tutor.style(id_, 2)
    tutor.decide("12", "cap", value=4, reason="Resit")
    tutor.decide("13", "comment", reason="Long lines", cost="0.5", part="style")
    lecturer.post("/release/write", digest=digest_in(lecturer.get("/release").text))
    assert "No student has it until you upload" in lecturer.read("/release")
    room.follow_the_steps(room.moodle)
    tutor.decide("11", "comment", reason="Well done")
    lecturer.decide("12", "withdraw", decision=lecturer.standing("12")[1])
    lecturer.edit_shared(words="Long lines", cost=1, part="style")
    choose(lecturer, room.moodle.worksheet())
    said = lecturer.read("/release")
    assert "Release 1 has reached Moodle" in said
    assert "the total stays 7/12" in said and 'tutor2 decided "Comment: Well done"' in said
    assert "4/12 -> 7/12" in said and 'lecturer withdrew "Capped at 4: Resit"' in said
    assert "style is 1/2, and was 1.5/2" in said
    assert 'lecturer decided "Comment (style -1): Long lines"' in said


def test_those_who_wait_for_one_reason_are_one_line_with_a_next_step(lecturer):
    said = lecturer.read("/release")
    assert said.count("The mark for style is still to be given") == 1
    assert "Sample A; Sample B; Sample C" in said and "Give the mark" in said
