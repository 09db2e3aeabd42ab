"""A release is open, landed or cancelled, and is made only from a fresh view of the LMS."""

import os
import shutil
import time
from datetime import datetime, timedelta

import pytest

from tests.support import under, write_tree
from tests.support.classroom import worth
from tests.support.exports import PLAIN_CANVAS
from tests.support.moodle import ENGLISH_TIME, Moodle


@pytest.fixture
def moodle(room):
    """A class that has been graded. Nothing has been released."""
    moodle = Moodle(3)
    for id_, mark in ((11, 10), (12, 0), (13, 6)):
        moodle.submit(id_, worth(mark))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    return moodle


def grades(moodle):
    return [person.grade for person in moodle.people.values()]


def saved_ago(room, text, minutes):
    path = write_tree(room.home, {"old.csv": text.encode()}) / "old.csv"
    os.utime(path, (time.time() - 60 * minutes,) * 2)
    return "--gradebook", path


def test_batch_writes_nothing_for_the_lms(room, moodle):
    assert not [name for name in room.files() if "upload" in name or "feedback" in name]


def test_a_hold_before_the_upload_takes_the_steps_away_until_it_is_cancelled(room, moodle):
    room.send()
    room.decide("12,hold,,,,,,With the panel")
    assert room.release(gradebook=moodle.worksheet()) == 1
    assert "out of date for 12" in room.said and "Upload " not in room.said
    assert room.release("--cancel") == 0
    assert "Do not upload" in room.text("releases/1/CANCELLED.txt")
    assert room.send() == {"11": "100.00", "13": "60.00"}


def test_only_one_is_open(room, moodle):
    room.decide("12,hold,,,,,,With the panel")
    room.send()
    room.settle("12", "Withdraw the hold")
    before = room.files()
    assert room.release(gradebook=moodle.worksheet()) == 2
    assert "Release 1 is still open" in room.said and "Download grading worksheet" in room.said
    assert room.files() == before
    room.follow_the_steps(moodle)
    assert room.release() == 2, "the folder's export is from before the upload"
    assert room.send(gradebook=moodle.worksheet()) == {"12": "0.00"}
    room.follow_the_steps(moodle)
    assert grades(moodle) == [100, 0, 60]


def test_one_that_has_landed_cannot_be_cancelled(room, moodle):
    assert room.release("--cancel") == 2
    room.send()
    room.follow_the_steps(moodle)
    assert room.release("--cancel", gradebook=moodle.worksheet()) == 2
    assert "Release 1 has landed" in room.said


def test_a_cancelled_one_that_was_uploaded_counts_as_sent(room, moodle):
    room.send()
    room.release("--cancel")
    room.follow_the_steps(moodle)
    room.decide("13,total,2,,,,,Copied")
    assert room.send(gradebook=moodle.worksheet()) == {}
    assert "Needs approval (1)" in room.said and "6/10 -> 2/10" in room.said
    assert not (room.out / "releases/1/CANCELLED.txt").exists()


def test_a_cancelled_approval_must_be_given_again(room, moodle):
    room.send()
    room.follow_the_steps(moodle)
    room.decide("12,total,7,,,,,On appeal")
    assert room.send("--approve", "12", gradebook=moodle.worksheet()) == {"12": "70.00"}
    room.release("--cancel")
    assert room.send() == {}
    assert room.send("--approve", "12") == {"12": "70.00"}


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda home: (home / "upload.csv").unlink()])
def test_a_deleted_one_is_made_again(room, moodle, lose):
    first = room.send()
    lose(room.last_release)
    assert room.send() == first != {}
    assert "have gone, so it is cancelled" in room.said


@pytest.mark.parametrize(("minutes", "status"), [(59, 0), (61, 2)])
def test_an_export_is_fresh_for_an_hour(room, minutes, status):
    room.batch(under("sampleone_11_501_", worth(9)), *saved_ago(room, PLAIN_CANVAS, minutes))
    assert room.release("--dry-run") == 0
    assert ("It cannot be made yet" in room.said) == bool(status)
    assert room.release() == status
    assert ("over an hour ago" in room.said) == bool(status)
    assert room.last_release.exists() != bool(status)


def test_a_fresh_export_that_equals_an_earlier_one_is_not_old_news(room):
    room.batch(under("sampleone_11_501_", worth(9)), *saved_ago(room, PLAIN_CANVAS, 30))
    room.again(*saved_ago(room, PLAIN_CANVAS.replace("one,A,", "one,A,0.00"), 20))
    assert "has the grade 0.00" in room.review("11")
    room.again(*saved_ago(room, PLAIN_CANVAS, 25))
    assert "is passed over" in room.said
    assert room.send(gradebook=PLAIN_CANVAS) == {"11": "9.00"}


def test_an_extension_that_is_undone_is_not_old_news(room, moodle):
    person = moodle.people[11]
    person.status = "1 day 2 hours late"
    for status, score in (
        (person.status, "8"),
        (f"Extension granted until: {datetime(2026, 3, 12):{ENGLISH_TIME}}", "10"),
        (person.status, "8"),
    ):
        person.status = status
        room.again(gradebook=moodle.worksheet(), rubric="[late]\npercent_per_day = 10")
        assert room.scores["11"] == score


def test_a_student_whose_extension_is_still_running_waits(room, moodle):
    until = datetime.now() + timedelta(days=2)
    moodle.people[12].status = f"Extension granted until: {until:{ENGLISH_TIME}}"
    assert list(room.send("--approve-all", gradebook=moodle.worksheet())) == ["11", "13"]
    assert "still to come" in room.review("12")
    assert len(room.feedback()) == 2


@pytest.mark.parametrize(("days", "going"), [(1, []), (-1, ["a"]), (-3, ["a", "b"])])
def test_nobody_is_released_before_their_deadline(room, days, going):
    due = datetime.now().replace(microsecond=0) + timedelta(days=days)
    room.batch(
        under("a/", worth(5)) | under("b/", worth(5)),
        rubric=f"[course]\ndue = {due.isoformat()}\n[late]\npercent_per_day = 10",
    )
    room.decide("a,late,,,0,,,In time\nb,late,,,0,,,In time\nb,extension,,,2,,,Illness")
    room.release()
    assert sorted(path.stem for path in room.last_release.glob("reports/*.html")) == going


def restored_from_a_backup(room, backup):
    shutil.copy(backup, room.out / "batch.json")


def with_a_conflicted_copy(room, backup):
    shutil.copy(backup, room.out / "batch (Sample's conflicted copy 2026-03-10).json")


@pytest.mark.parametrize("spoil", [restored_from_a_backup, with_a_conflicted_copy])
def test_a_record_that_may_not_be_the_latest_stops_a_release(room, moodle, spoil):
    backup = shutil.copy(room.out / "batch.json", room.home)
    room.send()
    room.follow_the_steps(moodle)
    spoil(room, backup)
    room.decide("11,total,0,,,,,Copied")
    before = room.files()
    assert room.release("--approve-all", gradebook=moodle.worksheet()) == 2
    assert "batch.json" in room.said and room.files() == before
    assert room.again() == 0 and "batch.json" in room.said
