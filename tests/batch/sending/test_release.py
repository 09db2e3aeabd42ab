"""Releases go into a model of Moodle, and its exports come back. test_promises.py goes wider."""

import io
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import under
from tests.support.classroom import worth
from tests.support.exports import PLAIN_CANVAS
from tests.support.kills import Killed, timeless
from tests.support.moodle import Moodle


def grades(moodle):
    return [person.grade for person in moodle.people.values()]


@pytest.fixture
def moodle(room):
    """A class whose first release is in the LMS. Its fourth student has handed nothing in."""
    moodle = Moodle(4)
    for id_, mark in ((11, 10), (12, 0), (13, 6)):
        moodle.submit(id_, worth(mark))
    moodle.first_export = moodle.worksheet()
    room.batch(moodle.download(), "--seed", 918273645, gradebook=moodle.first_export)
    assert "grader release" in room.said
    assert room.release(gradebook=moodle.worksheet()) == 0
    room.follow_the_steps(moodle, 1)
    return moodle


def test_a_first_release_reaches_everyone_and_says_who_made_it(room, moodle):
    assert grades(moodle) == [100, 0, 60, None]
    assert b">6/10<" in moodle.people[13].report
    account = json.loads(room.text("releases/1/release.json"))
    assert (account["by"], account["students"]) == ("tutor1", ["11", "12", "13"])
    assert "Upload upload.csv" in room.text("releases/1/steps.txt")
    kept = [data for name, data in room.files().items() if name.startswith("releases")]
    assert not any(b"918273645" in data for data in kept)
    assert room.release(gradebook=moodle.worksheet()) == 0
    assert "no new release" in room.said


def test_an_appeal_waits_for_approval_and_then_goes_alone(room, moodle):
    room.decide("12,total,7,,,,,On appeal")
    assert room.release(gradebook=moodle.worksheet()) == 1
    assert "made or withdrew a decision: 12 (Sample B): 0/10 -> 7/10" in room.said
    assert room.release("--approve", "sampleb@example.edu") == 0
    with zipfile.ZipFile(io.BytesIO(room.files()["releases/2/feedback.zip"])) as feedback:
        assert [name.split("_")[1] for name in feedback.namelist()] == ["12"]
    room.follow_the_steps(moodle, 2)
    assert grades(moodle) == [100, 70, 60, None]
    assert room.history("12")[-1] == ("0", "7", "approved for release 2 (decision)")


def test_an_approval_covers_one_change(room, moodle):
    room.decide("12,total,,2,,,,On appeal")
    room.release("--approve", "12", gradebook=moodle.worksheet())
    room.decide("12,total,,1,,,,On a second appeal")
    assert room.release() == 1
    assert "2/10 -> 3/10" in room.said


def test_a_stragglers_first_grade_needs_no_approval(room, moodle):
    moodle.submit(14, worth(8))
    room.batch(moodle.download([14]), gradebook=moodle.worksheet())
    assert room.send() == {"14": "80.00"}
    room.follow_the_steps(moodle, 2)
    assert grades(moodle) == [100, 0, 60, 80]


def test_a_cap_for_one_resit_does_not_reach_the_class(room, moodle):
    room.again(gradebook=moodle.worksheet(), rubric="[course]\ncap = 4")
    assert "whose task is `cap`" in room.said
    assert room.send() == {}


def test_a_report_that_changes_with_the_same_total_waits(room, moodle):
    room.decide("11,comment,,,,,,Well done")
    assert room.release(gradebook=moodle.worksheet()) == 1
    assert "the total stays 10/10" in room.said and "Well done" in room.said


def test_a_grade_that_a_tutor_clears_goes_to_a_person_every_time(room, moodle):
    for number in (2, 3):
        moodle.clear(11)
        moodle.type_in(11, comment="HOLD: misconduct")
        assert room.release("--approve-all", gradebook=moodle.worksheet()) == 1
        assert 'blank grade and the comment "HOLD: misconduct"' in room.said
        assert room.last_release.name == str(number - 1)
        room.settle("11", "The grader is right")
        room.release()
        room.follow_the_steps(moodle, number)
        assert (moodle.people[11].grade, moodle.people[11].comment) == (100, "HOLD: misconduct")


def test_a_panel_that_puts_an_earlier_grade_back_is_not_argued_with(room, moodle):
    room.decide("12,total,7,,,,,On appeal")
    room.release("--approve", "12", gradebook=moodle.worksheet())
    room.follow_the_steps(moodle, 2)
    moodle.type_in(12, grade=0)
    room.again(gradebook=moodle.worksheet())
    assert room.send("--approve-all") == {}
    assert "has the grade 0.00" in room.review("12")


def test_a_grade_that_moodle_shows_never_landed_is_sent_again_unasked(room, moodle):
    moodle.people[12] = replace(moodle.people[12], grade=None, comment="", graded=None)
    assert room.send(gradebook=moodle.worksheet()) == {"12": "0.00"}


def test_a_blank_that_may_have_been_cleared_goes_to_a_person(room):
    room.batch(under("sampleone_11_501_", worth(9)) | under("sampletwo_12_502_", worth(4)))
    room.release(gradebook=PLAIN_CANVAS)
    assert room.send("--approve-all", gradebook=PLAIN_CANVAS.replace("one,A,", "one,A,9.00")) == {}
    assert "Canvas has a blank grade" in room.review("12")
    room.settle("12", "The grader is right")
    assert room.send() == {"12": "4.00"}


def test_an_old_export_undoes_no_dispute(room, moodle):
    never_given = moodle.worksheet()
    moodle.type_in(13, grade=55)
    room.again(gradebook=moodle.worksheet())
    for old in (moodle.first_export, never_given):
        assert room.release("--approve-all", gradebook=old) == 1
        assert "is passed over" in room.said and "has the grade 55.00" in room.review("13")
    assert os.listdir(room.out / "releases") == ["1"]


def test_an_old_download_undoes_no_mark_and_no_item(room, moodle):
    first = shutil.copy2(room.home / "download.zip", room.home / "first.zip")
    moodle.submit(12, worth(10))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    moodle.submit(13, worth(9))
    for old in (first, room.home / "download.zip"):
        room.again(old, gradebook=moodle.worksheet())
        assert room.scores["12"] == "10"
        assert "has a later hand-in" in room.review("13")
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    assert room.review("13").startswith("This has changed since it was released")
    assert room.scores["13"] == "9"


def test_another_courses_gradebook_is_refused_and_nothing_is_written(room, moodle):
    other = Moodle(0)
    other.enrol(71, "Sample Stranger")
    before = room.files()
    for export in (other.worksheet(), PLAIN_CANVAS.replace(",1", ",7")):
        assert room.again(gradebook=export) == room.release(gradebook=export) == 2
        assert "another course's" in room.said
    assert room.files() == before


def test_a_mistyped_approval_releases_nothing(room, moodle):
    room.decide("12,total,7,,,,,On appeal")
    before = room.files()
    assert room.release("--approve", "12", "--approve", "Sampel A") == 2
    assert "Nobody in the class is called" in room.said
    assert room.release("--approve", "12", "--dry-run") == 0
    assert room.files() == before


def test_a_release_that_is_killed_at_any_write_is_whole_or_absent(room, moodle, monkeypatch):
    room.decide("12,total,7,,,,,On appeal")
    start = shutil.copytree(room.out, room.home / "start")

    def release():
        room.release("--approve-all", gradebook=moodle.worksheet())

    def second_release():
        return timeless({n: data for n, data in room.files().items() if "releases/2" in n})

    def is_killed_after(count):
        shutil.rmtree(room.out)
        shutil.copytree(start, room.out)
        moves = iter(range(count))

        def dying(move):
            def moved(old, new):
                if next(moves, None) is None:
                    raise Killed
                move(old, new)

            return moved

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", dying(os.replace))
            patch.setattr(Path, "rename", dying(Path.rename))
            try:
                release()
            except Killed:
                return True
        return False

    assert not is_killed_after(1000)
    whole, expected = second_release(), timeless(room.files())
    count = 0
    while is_killed_after(count):
        assert second_release() in ({}, whole), f"after {count} writes"
        release()
        assert timeless(room.files()) == expected, f"after {count} writes"
        count += 1
    assert count > len(whole) > 5
