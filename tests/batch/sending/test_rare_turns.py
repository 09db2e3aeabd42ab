"""Turns that a term seldom takes, and so the generated terms seldom reach."""

import re

import pytest

from tests.support import under, write_tree
from tests.support.canvas import Canvas
from tests.support.classroom import worth
from tests.support.exports import PLAIN_CANVAS
from tests.support.marker import Marker
from tests.support.moodle import Moodle

ONE = under("sampleone_11_501_", worth(9))
LANDED = PLAIN_CANVAS.replace("one,A,", "one,A,9.00")


@pytest.fixture
def moodle(room):
    """A class whose first release is in Moodle."""
    moodle = Moodle(3)
    for id_, mark in ((11, 10), (12, 0), (13, 6)):
        moodle.submit(id_, worth(mark))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    room.send()
    room.follow_the_steps(moodle)
    room.again(gradebook=moodle.worksheet())
    return moodle


@pytest.fixture
def group(room):
    """A Canvas group of three that shares one grade, which has been released."""
    canvas = Canvas({"rooks": [11, 12, 13]})
    canvas.work = {"rooks": worth(10)}
    room.batch(canvas.download(), gradebook=canvas.gradebook(), roster=canvas.roster())
    room.send()
    canvas.import_grades((room.last_release / "upload.csv").read_bytes())
    room.again(gradebook=canvas.gradebook())
    return canvas


def test_a_new_maximum_in_the_lms_needs_approval_though_the_total_is_the_same(room):
    room.batch(ONE, gradebook=PLAIN_CANVAS)
    room.send()
    room.again(gradebook=LANDED)
    assert room.send(gradebook=LANDED.replace(",,,,10", ",,,,20")) == {}
    assert "The same total now comes to another grade" in room.said
    assert room.send("--approve", "11") == {"11": "18.00"}


def test_the_grades_go_to_another_column_only_when_a_person_says_so(room):
    def with_a_second_column(first_grade):
        head, points, one, *rest = PLAIN_CANVAS.splitlines()
        rows = [f"{head},Resit (3)", f"{points},10", f"{one}{first_grade},"]
        return "\n".join([*rows, *(f"{row}," for row in rest)])

    room.batch(ONE, gradebook=PLAIN_CANVAS)
    room.send()
    export = with_a_second_column("9.00")
    assert room.again("--column", "Resit", gradebook=export) == 2
    assert "this folder's grades are in" in room.said
    assert room.again("--column", "Resit", "--same-assignment", gradebook=export) == 0
    assert "blank grade" not in room.review("11")
    room.release("--cancel")
    room.release()
    assert "Resit (3)" in room.sent("upload.csv") and "9.00" in room.sent("upload.csv")


def test_an_export_from_before_the_last_release_was_made_is_not_fresh(room):
    room.batch(ONE, gradebook=LANDED)
    assert room.send() == {}, "the grade is there already, so no export can show this release"
    room.batch(ONE | under("sampletwo_12_502_", worth(4)))
    assert room.release() == 2
    assert "was saved before release 1 was made" in room.said
    assert room.send(gradebook=LANDED.replace("three,A,", "three,A,1")) == {"12": "4.00"}


def test_a_copy_of_an_export_from_before_a_tutors_change_is_passed_over(room):
    moodle = Moodle(2, language="German")
    moodle.submit(11, worth(5))
    options = ("--column", "Bewertung")
    moodle.type_in(11, grade=50)
    room.batch(moodle.download(), *options, gradebook=(earlier := moodle.worksheet()))
    moodle.type_in(11, grade=20)
    room.again(gradebook=moodle.worksheet())
    room.again(gradebook=earlier)
    assert "is passed over" in room.said and "has the grade 20" in room.review("11")


def test_a_folder_that_has_lost_its_gradebook_releases_nothing(room, moodle):
    for path in [*(room.out / "record").rglob("*"), room.out / "last-gradebook.csv"]:
        if path.is_file() and b"Maximum grade" in path.read_bytes():
            path.unlink()
    assert room.release() == 2 and "lost its copy of the gradebook" in room.said
    assert room.release(gradebook=moodle.worksheet()) == 0


def test_a_released_student_who_now_has_no_mark_is_named(room):
    room.batch(ONE, gradebook=PLAIN_CANVAS)
    room.decide("12,total,4,,,,,Marked on paper")
    room.send()
    export = LANDED.replace("two,A,", "two,A,4.00")
    room.release(gradebook=export)
    assert "who now have no mark" not in room.said
    write_tree(room.out, {"decisions/tutor1.csv": b"student,task,mark,reason\n"})
    room.release()
    assert re.search("released to [^.]*Two[^.]*, who now have no mark", room.said)


def test_a_change_from_on_time_to_late_is_named_in_the_approval(room, moodle):
    moodle.people[13].status = "2 hours 5 mins late"
    room.release(gradebook=moodle.worksheet())
    assert "now counts as late" in room.said


def test_an_approval_for_one_of_two_namesakes_is_refused(room, moodle):
    moodle.enrol(14, "Sample A")
    moodle.submit(14, worth(3))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    before = room.files()
    assert room.release("--approve", "Sample A") == 2
    assert "could be" in room.said and room.files() == before


def test_a_member_cannot_be_approved_apart_from_their_team(room, group):
    group.work["rooks"] = worth(8)
    room.batch(group.download(), gradebook=group.gradebook())
    assert room.release("--approve", "s12") == 2
    assert "shares the mark of a team" in room.said


def test_an_approved_member_waits_for_the_rest_of_a_group_that_shares_a_grade(room, group):
    room.decide("s12,comment,,,,,,Well led\nrooks,total,8,,,,,On review")
    room.again()
    team, member = room.scores
    assert room.send("--approve", member) == {}
    assert "They wait with the rest of their group" in room.said
    assert "Needs approval (1)" in room.said, "the rest can still be approved"
    assert set(room.send("--approve", member, "--approve", team).values()) == {"8.00"}


def test_the_desk_shows_a_teams_report_as_it_is_sent(room, group):
    team = next(iter(room.scores))
    assert "10/10" in Marker(room.out).read(f"/report?id={team}")
    room.decide("s12,total,,-3,,,,Did not take part")
    room.again()
    for id_ in room.scores:
        shown = Marker(room.out).read(f"/report?id={id_}")
        assert "Your own total is in the gradebook" in shown and "take part" not in shown


def test_leaving_a_tutors_grade_alone_is_asked_once_whatever_is_released_to_others(room, moodle):
    moodle.type_in(13, grade=55)
    room.again(gradebook=moodle.worksheet())
    room.settle("13", "leave Moodle alone")
    room.decide("12,total,7,,,,,On appeal")
    assert room.send("--approve-all") == {"12": "70.00"}
    room.follow_the_steps(moodle)
    assert room.release(gradebook=moodle.worksheet()) == 0
    assert moodle.people[13].grade == 55


def test_a_tutors_grade_for_the_first_attempt_is_not_taken_for_the_second(room, moodle):
    moodle.reopen(12)
    moodle.submit(12, worth(8))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    assert room.send() == {} and "0/10 -> 8/10" in room.said
    assert room.send("--approve", "12") == {"12": "80.00"}


def test_a_comment_that_a_tutor_added_to_holds_nobody_while_its_mark_is_right(room, moodle):
    moodle.type_in(13, comment=f"{moodle.people[13].comment} Well done.")
    assert room.release(gradebook=moodle.worksheet()) == 0
    assert room.review("13") == ""


def test_a_first_export_that_lacks_downloaded_work_asks_whether_it_was_withdrawn(room):
    moodle = Moodle(2)
    for id_ in (11, 12):
        moodle.submit(id_, worth(5))
    room.batch(moodle.download())
    moodle.submit(11, {})
    room.again(gradebook=moodle.worksheet())
    assert "may have been withdrawn" in room.review("11") and room.review("12") == ""


def test_a_members_mark_is_questioned_if_it_was_written_before_their_teams_new_work(room, group):
    room.decide("s12,total,4,,,,,Did little of this")
    group.work["rooks"] = worth(8)
    room.batch(group.download(), gradebook=group.gradebook())
    _, member = room.scores
    assert "since this was decided" in room.review(member)


def test_a_member_who_is_marked_apart_again_is_marked_on_their_teams_latest_work(room, group):
    room.decide("s12,total,4,,,,,Did little of this")
    room.again()
    _, member = room.scores
    (first,) = room.record["decisions"].values()
    room.decide(f"s12,withdraw {first['decision']},,,,,,")
    group.work["rooks"] = worth(8)
    room.batch(group.download(), gradebook=group.gradebook())
    assert member not in room.scores
    room.decide("s12,total,3,,,,,Did little of the new work")
    room.again()
    assert room.scores[member] == "3" and "since this was decided" not in room.review(member)


def test_a_members_history_starts_from_their_teams_total_and_returns_to_it(room, group):
    room.decide("s12,total,4,,,,,Did little of this")
    room.again()
    _, member = room.scores
    (first,) = room.record["decisions"].values()
    room.decide(f"s12,withdraw {first['decision']},,,,,,")
    room.again()
    assert room.history(member) == [("10", "4", "decision"), ("4", "10", "decision")]


def test_a_worksheet_whose_grade_column_is_in_another_language_is_the_same_one(room, moodle):
    moodle.language = "German"
    assert room.release("--column", "Bewertung", gradebook=moodle.worksheet()) == 0
    assert "nothing to send" in room.said


def test_a_mark_by_another_tutor_that_wipes_out_an_adjustment_can_give_way_to_it(room):
    room.batch(under("a/", worth(10)))
    room.decide("a,1a,,-0.5,,,,Untidy,tutor1,2026-03-10T10:00:00+00:00")
    room.decide("a,1a,0,,,,,Copied,tutor2,2026-03-10T11:00:00+00:00", name="tutor2")
    room.again()
    assert room.scores == {"a": "9"} and room.review("a")
    room.settle("a", "-0.5")
    assert room.again() == 0 and room.scores == {"a": "9.5"}


def test_a_tutors_grade_and_comment_are_replaced_only_when_a_person_says_so(room):
    moodle = Moodle(1)
    moodle.submit(11, worth(9))
    person = moodle.people[11]
    person.grade, person.comment, person.graded = 55, "See me", moodle.now
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    assert room.send() == {}
    room.again("--replace-grades", gradebook=moodle.worksheet())
    room.send()
    room.follow_the_steps(moodle)
    assert person.grade == 90 and person.comment.startswith("Mark: 9/10")


def test_work_that_goes_back_is_passed_over_while_a_classmates_new_work_is_taken(room):
    moodle = Moodle(2)
    for first, second in ((4, 5), (8, 5), (4, 9)):
        moodle.submit(11, worth(first))
        moodle.submit(12, worth(second))
        room.batch(moodle.download())
    assert room.scores == {"11": "8", "12": "9"} and "already replaced" in room.said
    room.batch(None, "--same-assignment")
    assert room.scores == {"11": "4", "12": "9"}
