"""Lateness belongs to the work. tests/batch/test_promises.py tries the rule on whole terms."""

import json
import re
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from grader.batch.work.deadlines import on_the_courses_clock
from grader.batch.work.listings import status_of
from grader.handouts import handout
from grader.lms.system import Id, Identity, IdKind, Row
from grader.marking.rubric import Counts, Late, Rubric, as_toml, parse
from tests.support import under
from tests.support.classroom import worth
from tests.support.marker import Marker
from tests.support.moodle import ENGLISH_TIME, Moodle

DUE = datetime(2026, 3, 9, 16, 0)
LATE = "[late]\npercent_per_day = 10\n"
BEST = LATE + 'counts = "best"\n'


def rubric(late=LATE, due=DUE):
    return f"[course]\ndue = {due.isoformat()}\n{late}" if due else late


class Course:
    """A Moodle assignment that is due at DUE, in which the second student is always on time."""

    def __init__(self, room, policy=None):
        self.room, self.moodle, self.policy = room, Moodle(2), policy or rubric()
        self.hand_in(worth(5), hours=-9, id_=12)

    def hand_in(self, files, hours, id_=11):
        person = self.moodle.people[id_]
        person.files, person.submitted = files, DUE + timedelta(hours=hours)

    def worksheet(self, says_so=True):
        for person in self.moodle.people.values():
            deadline = DUE + timedelta(days=person.extension)
            late = (person.submitted or deadline) - deadline
            hours, minutes = divmod(late.seconds // 60, 60)
            said = (
                f"{late.days} days {hours} hours" if late.days else f"{hours} hours {minutes} mins"
            )
            status = [f"{said} late"] if late > timedelta() else []
            if person.extension and says_so:
                status.append(f"Extension granted until: {deadline:{ENGLISH_TIME}}")
            person.status = " - ".join(status)
        return self.moodle.worksheet()

    def run(self, worksheet=None):
        """Gives the first student's score, and their items."""
        gradebook = worksheet or self.worksheet()
        self.room.batch(self.moodle.download(), gradebook=gradebook, rubric=self.policy)
        return self.room.scores["11"], self.room.review("11")


@pytest.mark.parametrize(
    "again", [worth(10), worth(10, "A new comment"), worth(10) | {"report.pdf": b"%PDF"}]
)
def test_work_that_was_on_time_is_sent_again(room, again):
    course = Course(room)
    course.hand_in(worth(10), hours=-1)
    course.run()
    course.hand_in(again, hours=60)
    assert course.run() == ("10", "")
    said = "first came on Monday 9 March 2026, 15:00. Your deadline was Monday 9 March 2026, 16:00."
    assert said in room.text("reports/11.html")


def test_the_last_download_does_not_pass_for_one_of_work_sent_again(room):
    course = Course(room)
    course.hand_in(worth(4), hours=-1)
    course.run()
    course.hand_in(worth(10), hours=60)
    room.batch(None, gradebook=course.worksheet())
    assert "has a later hand-in" in room.review("11")


@pytest.mark.parametrize("due", [DUE, None])
@pytest.mark.parametrize(
    ("in_moodle", "in_a_row", "score"), [(2, 2, "9"), (2, 1, "9"), (1, 3, "10")]
)
def test_two_extensions_never_add_up(room, due, in_moodle, in_a_row, score):
    course = Course(room, rubric(due=due))
    course.hand_in(worth(5), hours=2, id_=12)  # which shows the class's own deadline
    course.hand_in(worth(10), hours=60)
    course.moodle.people[11].extension = in_moodle
    course.run()
    room.decide(f"11,extension,,,{in_a_row},,,Illness")
    assert course.run() == (score, "")


def test_an_override_in_moodle_is_an_extension_too(room):
    course = Course(room)
    course.hand_in(worth(10), hours=60)
    course.moodle.people[11].extension = 2
    course.run(course.worksheet(says_so=False))
    room.decide("11,extension,,,2,,,Illness")
    assert course.run(course.worksheet(says_so=False)) == ("9", "")


def test_two_extensions_that_cannot_be_compared_are_asked_about(room):
    course = Course(room, LATE)
    course.hand_in(worth(10), hours=60)
    course.moodle.people[11].extension = 2
    course.run()
    room.decide("11,extension,,,2,,,Illness")
    assert "which of the two ends later" in course.run()[1]
    assert list(room.send()) == ["12"]


def test_a_late_row_is_questioned_when_new_work_comes(room):
    course = Course(room)
    course.hand_in(worth(8), hours=1 / 3)
    course.run()
    room.decide("11,late,,,0,,,The site was down")
    assert course.run() == ("8", "")
    course.hand_in(worth(8, "A new comment"), hours=100)
    assert course.run() == ("8", "")
    course.hand_in(worth(10), hours=140)
    assert "The work has changed since this was decided" in course.run()[1]
    assert list(room.send()) == ["12"]
    room.settle("11", "Withdraw it")
    assert course.run()[0] == "4"


def test_a_late_row_is_questioned_when_moodle_gives_an_extension(room):
    course = Course(room)
    course.hand_in(worth(10), hours=60)
    course.run()
    room.decide("11,late,,,3,,,From the log")
    assert course.run() == ("7", "")
    course.moodle.people[11].extension = 3
    assert "has changed since this was decided" in course.run()[1]
    room.settle("11", "it still applies")
    assert course.run() == ("7", "")


def test_the_rubrics_deadline_is_moved_past_a_hand_in(room):
    course = Course(room)
    course.hand_in(worth(10), hours=30)
    assert course.run() == ("8", "")
    course.policy = rubric(due=DUE + timedelta(days=3))
    assert course.run() == ("10", "")
    told = json.loads(room.text("reports/11.json"))["student"]
    assert [told[name] for name in ("late", "attempt", "arrived", "deadline")] == [
        False,
        "latest",
        "2026-03-10T22:00:00",
        "2026-03-12T16:00:00",
    ]
    assert "The later one counts" in room.said


def test_new_work_waits_for_a_fresh_worksheet(room):
    course = Course(room)
    course.hand_in(worth(4), hours=-1)
    course.run(old := course.worksheet())
    course.hand_in(worth(10), hours=60)
    assert "worksheet is older than this work" in course.run(old)[1]
    assert list(room.send()) == ["12"]
    assert course.run() == ("7", "")


def test_a_late_attempt_that_scores_less_is_asked_about_and_the_earlier_one_is_on_time(room):
    course = Course(room)
    course.hand_in({"knight1.py": worth(9)["knight1.py"], "knight2.py": b"X = 1"}, hours=-1)
    course.run()
    course.hand_in(worth(10) | {"knight3.py": b"Y = 2"}, hours=60)
    assert course.run() == (
        "7",
        "The latest attempt is late, and an earlier one would score 2 more.",
    )
    room.settle("11", "Mark the earlier attempt")
    assert course.run() == ("9", "")


def test_the_best_attempt_counts_after_its_penalty(room):
    course = Course(room, rubric(BEST))
    for marks, hours, score in ((6, -1, "6"), (10, 30, "8"), (9, 60, "8"), (3, 70, "8")):
        course.hand_in(worth(marks), hours)
        assert course.run() == (score, "")
    assert "An earlier hand-in was marked" in room.text("reports/11.html")
    assert room.text("submissions/11/knight1.py").startswith("MARKS = 10")
    room.decide("11,extension,,,3,,,Illness")
    assert course.run() == ("10", "")


def test_work_past_the_limit_scores_nothing(room):
    course = Course(room, rubric(LATE + "zero_after_days = 2"))
    course.hand_in(worth(10), hours=48)
    assert course.run() == ("8", "")
    course.hand_in(worth(9), hours=49)
    assert course.run()[0] == "0"


def test_an_export_from_another_time_zone_changes_no_mark(room):
    course = Course(room)
    course.hand_in(worth(10), hours=2)
    assert course.run() == ("9", "")
    elsewhere = course.worksheet().replace("06:00 PM", "01:00 PM").replace("07:00 AM", "02:00 AM")
    room.again(gradebook=elsewhere)
    assert (room.scores["11"], room.review("11")) == ("9", "")


def test_a_team_with_different_deadlines_is_sent_nobodys_mark(room):
    course = Course(room)
    for id_ in (11, 12):
        course.moodle.people[id_].team = "Rooks"
        course.hand_in(worth(10), hours=60, id_=id_)
    course.moodle.people[12].extension = 3
    download = under("Rooks_7_assignsubmission_file/", worth(10))
    room.batch(download, gradebook=course.worksheet(), rubric=course.policy)
    assert room.send() == {"11": "70.00", "12": "100.00"}
    (page,) = room.feedback().values()
    assert b"Your own total is in the gradebook" in page
    assert not re.search(rb"\d/10\b|days late", page.partition(b"<body")[2])


def on_blackboard(times):
    return {
        f"CW_s{n}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{name}": data
        for n, time in enumerate(times)
        for name, data in worth(10).items()
    }


def test_last_years_deadline_is_asked_about_once(room):
    last_year = rubric(due=DUE.replace(year=2025))
    room.batch(on_blackboard([DUE - timedelta(hours=1)] * 3), rubric=last_year)
    assert set(room.scores.values()) == {"10"}
    for text in (room.said, room.text("index.html")):
        assert text.count("another year") == 1
    assert room.release() == 1
    assert room.said.count("another year") == 1
    room.again(rubric=rubric())
    assert room.release() == 0


def test_a_deadline_that_most_have_missed_is_confirmed_by_one_decision(room):
    room.batch(on_blackboard([DUE + timedelta(days=7.5)] * 5), rubric=rubric())
    marker = Marker(room.out)
    assert marker.read("/").count("another year") == 1
    marker.post("/decide", **marker.filled("/", "way-s0-due"))
    assert marker.total("s4") == "2"
    room.again()
    assert set(room.scores.values()) == {"2"}


def test_on_blackboard_an_attempt_is_as_late_as_its_code(room):
    first = {f"CW_s_attempt_2026-03-09-15-00-00_{n}": data for n, data in worth(10).items()}
    again = {f"CW_s_attempt_2026-03-12-15-00-00_{n}": data for n, data in worth(10, "Hi").items()}
    room.batch(first | again, rubric=rubric())
    assert (room.scores, room.review("s")) == ({"s": "10"}, "")


def test_on_canvas_the_same_code_sent_again_is_not_late(room):
    room.batch(under("sample_11_501_", worth(10)), rubric=LATE)
    room.batch(under("sample_LATE_11_502_", worth(10)))
    room.batch(None)
    assert (room.scores, room.review("11")) == ({"11": "10"}, "")


def test_the_policy_is_kept_whole_and_stated_in_the_handout(tmp_path):
    policy = Rubric(late=Late(percent_per_day=10, zero_after_days=7, counts=Counts.BEST))
    assert parse(as_toml(policy).encode(), tmp_path) == policy
    page = handout.page(policy, None)
    assert "more than 7 days late scores 0" in page and "scores most after its penalty" in page
    assert "latest hand-in counts" in handout.page(Rubric(late=Late(percent_per_day=10)), None)


@pytest.mark.parametrize("options", [[], ["--add"]])
def test_an_emailed_file_in_place_of_moodles_is_asked_about(room, options):
    course = Course(room)
    course.hand_in(worth(4), hours=-1)
    course.run()
    emailed = under("samplea@example.edu/", worth(10))
    room.batch(emailed | course.moodle.download([12]), *options, gradebook=course.worksheet())
    assert list(room.send()) == ["12"]
    assert options or "did not come through" in room.said


def test_a_new_comment_in_the_code_does_not_question_a_mark_for_style(room):
    course = Course(room, rubric() + "[by_hand]\nstyle = 2")
    course.hand_in(worth(8), hours=-2)
    course.run()
    room.decide("11,style,1,,,,,Long lines")
    course.hand_in(worth(8, "A new comment"), hours=-1)
    assert course.run() == ("9", "")
    course.hand_in(worth(9), hours=-0.5)
    assert "work has changed" in course.run()[1]


def test_a_new_notebook_is_a_new_attempt(room):
    for text in (b"first", b"second"):
        room.batch({"a/knight2.py": b"", "a/work.ipynb": text})
    assert len(room.record["hand_ins"][0]["attempts"]) == 2


def test_an_earlier_attempt_is_on_time_if_a_later_one_was(room):
    course = Course(room, rubric(BEST))
    course.hand_in(worth(10), hours=-5)
    room.batch(course.moodle.download(), rubric=course.policy)
    course.hand_in(worth(4), hours=-1)
    assert course.run() == ("10", "")
    assert json.loads(room.text("reports/11.json"))["student"]["minutes_late"] == 0


def test_an_extension_in_another_language_holds_a_student_until_it_has_ended(room):
    moodle = Moodle(2, language="German")
    for id_, years in ((11, 1), (12, -2)):
        moodle.submit(id_, worth(5))
        until = f"Montag, 9. März {datetime.now().year + years}, 16:00"
        moodle.people[id_].status = f"Verlängerung bis: {until}"
    room.batch(moodle.download(), "--column", "Bewertung", gradebook=moodle.worksheet())
    assert "may not have ended" in room.review("11")
    assert "may not have ended" not in room.review("12")


def test_plain_folders_under_a_late_policy_are_said_to_have_no_times(room):
    room.batch(under("a/", worth(5)), rubric=LATE)
    assert "These folders have no times" in room.said and room.review("a") == ""
    course = Course(room)
    room.out = room.home / "another"
    course.hand_in(worth(5), hours=-1)
    course.run()
    assert "These folders have no times" not in room.said


def test_attempts_whose_times_cannot_be_read_go_to_a_person(room):
    start = "51-9 - Sample One - 9 ene 2026"
    room.batch(under(f"{start} 0905/", worth(3)) | under(f"{start} 1605/", worth(9)))
    assert room.scores["51"] == "" and "which attempt is the latest" in room.review("51")
    room.settle("51", "1605")
    room.again()
    assert room.scores["51"] == "9"


def test_a_late_row_that_is_written_before_news_of_a_new_deadline_is_questioned(room):
    course = Course(room)
    course.hand_in(worth(10), hours=60)
    course.run()
    room.decide("11,late,,,1,,,The site was down for two days")
    course.policy = rubric(due=DUE + timedelta(days=3))
    assert "has changed since this was decided" in course.run()[1]


def test_canvass_late_flag_asks_about_that_student_alone(room):
    files = under("sampleone_LATE_11_501_", worth(10)) | under("sampletwo_12_502_", worth(10))
    room.batch(files | under("emailed/", worth(3)), rubric=LATE)
    assert room.review("11") and not room.review("12")
    assert "nothing says when the work came" not in room.said
    assert "These folders have no times" not in room.said


def test_a_renamed_folder_beside_an_empty_row_is_not_taken_to_be_on_time(room):
    course = Course(room)
    files = under("samplea/", worth(10)) | under("sampleb/", worth(5))
    room.batch(files, gradebook=course.worksheet(), rubric=course.policy)
    assert "did not come through Moodle" in room.review("samplea")
    assert not room.review("sampleb")


def test_an_export_in_another_language_is_not_taken_for_new_hand_ins(room):
    moodle = Moodle(2, language="German")
    for id_ in (11, 12):
        moodle.submit(id_, worth(5))
    room.batch(moodle.download(), "--column", "Bewertung", gradebook=moodle.worksheet())
    room.again(gradebook=moodle.worksheet().replace("Montag", "lundi").replace("März", "mars"))
    assert [room.review(id_) for id_ in ("11", "12")] == ["", ""]


def test_an_exact_time_is_put_on_the_clock_of_the_rubrics_deadline():
    due = datetime.fromisoformat("2026-03-09T16:00:00+05:45")
    came = datetime.fromisoformat("2026-03-09T10:00:00+00:00")
    inputs = SimpleNamespace(rubric=Rubric(due=due), book=None)
    assert on_the_courses_clock(came, inputs) == datetime(2026, 3, 9, 15, 45)


def test_a_students_own_dates_move_back_with_the_times_of_an_export_from_another_zone():
    id_, east = Id(IdKind.PARTICIPANT, "11"), timedelta(hours=9)
    who = {"id": id_, "label": "Participant 11", "name": "Sample", "identity": Identity()}
    row = Row(**who, logins=(), maximum=10, grade="", due=DUE + east, extension=DUE + east)
    status = status_of(row, east)
    assert (status.due, status.extension) == (DUE, DUE)


@pytest.mark.parametrize(("hours", "is_asked"), [(-1, False), (60, True)])
def test_an_extension_by_date_with_no_usual_deadline_is_asked_about(room, hours, is_asked):
    """Moodle states lateness against its own extension, so the class's deadline is not known."""
    course = Course(room, LATE)
    course.moodle.people[11].extension = 1
    course.hand_in(worth(10), hours=hours)
    course.run()
    room.decide("11,extension 2026-03-13 16:00,,,,,,Illness")
    score, review = course.run()
    assert score == "10" and ("needs `due`" in review) == is_asked


def test_last_years_deadline_costs_nothing_where_the_worksheet_says_how_late(room):
    course = Course(room, rubric(due=DUE - timedelta(days=365)))
    course.hand_in(worth(10), hours=30)
    score, review = course.run()
    assert score == "8" and "9 March 2025" in review
    room.settle("*", "The dates in Moodle count")
    room.decide("11,extension,,,1,,,Illness")
    assert course.run() == ("9", "")
