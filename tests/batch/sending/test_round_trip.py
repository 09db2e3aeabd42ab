"""Marks go into a model of Moodle, come back in its lossy export, and go in again."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import under
from tests.support.classroom import Classroom, worth
from tests.support.moodle import Moodle

LINK = '<p>See <a href="https://example.edu">this page</a></p><ul><li>one</li></ul>'


def a_class(*marks, **options):
    moodle = Moodle(len(marks), **options)
    for id_, mark in zip(moodle.people, marks, strict=True):
        moodle.submit(id_, worth(mark))
    return moodle


def run(room, moodle, **texts):
    column = ["--column", "Bewertung"] if moodle.language == "German" else []
    room.batch(moodle.download(), *column, gradebook=moodle.worksheet(), **texts)


def send(room, moodle):
    """Approve every change, release, and do as the steps say. Gives the grades that were sent."""
    before = room.last_release
    grades = room.send("--approve-all")
    if room.last_release != before:
        room.follow_the_steps(moodle)
    return grades


@settings(max_examples=30)
@given(
    st.lists(st.tuples(*[st.integers(0, 10)] * 3), min_size=2, max_size=3),
    st.sampled_from([0, 1, 2]),
    st.sampled_from(["English", "German"]),
    st.sampled_from([15, 100]),
)
def test_every_regrade_lands_and_tutors_entries_stay_whole(
    tmp_path_factory, rounds, places, language, maximum
):
    moodle = a_class(0, 0, 0, 9, maximum=maximum, places=places, language=language)
    moodle.type_in(13, comment=LINK)
    moodle.type_in(14, grade=5.555, comment=LINK)
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        for n, marks in enumerate(rounds):
            for id_, mark in zip(moodle.people, marks, strict=False):
                moodle.submit(id_, worth(mark, f"attempt {n}"))
            run(room, moodle)
            send(room, moodle)
            grades = [person.grade for person in moodle.people.values()]
            assert grades == [*(mark * maximum / 10 for mark in marks), 5.555]
            assert moodle.people[13].comment == moodle.people[14].comment == LINK
            assert f">{marks[0]}/10<".encode() in moodle.people[11].report
            assert moodle.people[14].report == b""
        run(room, moodle)
        assert room.send("--approve-all") == {}


def test_a_change_that_did_not_land_is_asked_about_where_no_comment_shows_why(room):
    moodle = a_class(5, 6, language="German")
    run(room, moodle)
    send(room, moodle)
    moodle.submit(11, worth(9))
    run(room, moodle)
    room.send("--approve-all")
    moodle.upload_worksheet(room.sent("upload.csv").encode(), tick_the_box=False)
    moodle.upload_feedback((room.last_release / "feedback.zip").read_bytes())
    assert room.send(gradebook=moodle.worksheet()) == {}
    assert "or that upload was not made" in room.text("index.html")
    room.settle("11", "The grader is right")
    send(room, moodle)
    assert moodle.people[11].grade == 90


def test_a_grade_that_was_once_ours_is_a_tutors_when_typed_again(room):
    moodle = a_class(0)
    for n, mark in enumerate((0, 10, 10)):
        moodle.submit(11, worth(mark, f"attempt {n}"))
        run(room, moodle)
        send(room, moodle)
    moodle.type_in(11, grade=0)
    run(room, moodle)
    assert send(room, moodle) == {}
    room.again()
    assert "has the grade 0.00" in room.review("11")


def test_our_grades_stay_ours_when_a_task_is_dropped(room):
    moodle = a_class(9)
    run(room, moodle)
    send(room, moodle)
    run(room, moodle, rubric='[course]\ntasks = ["1a", "1b", "1c", "2a", "2b", "3a", "3b"]')
    assert send(room, moodle) == {"11": "100.00"}


@pytest.mark.parametrize(
    ("way", "grade", "gets_a_report"),
    [
        ("Moodle is right", 55, True),
        ("The grader is right", 90, True),
        ("This is right", 55, False),
    ],
)
def test_each_way_settles_a_dispute(room, way, grade, gets_a_report):
    moodle = a_class(9)
    moodle.type_in(11, grade=55, comment=LINK)
    run(room, moodle)
    assert room.send() == room.feedback() == {}
    room.settle("11", way)
    run(room, moodle)
    send(room, moodle)
    assert room.review("11") == ""
    assert moodle.people[11].grade == grade
    assert moodle.people[11].comment == LINK
    assert bool(moodle.people[11].report) == gets_a_report


def test_choosing_our_grade_replaces_a_tutors_only_once(room):
    moodle = a_class(9)
    moodle.type_in(11, grade=55)
    run(room, moodle)
    room.settle("11", "The grader is right")
    for _ in range(2):
        run(room, moodle)
        send(room, moodle)
    moodle.type_in(11, grade=55)
    run(room, moodle)
    assert send(room, moodle) == {}


@pytest.mark.parametrize("language", ["English", "German"])
def test_a_locked_row_gets_nothing_and_can_be_confirmed(room, language):
    moodle = a_class(9, language=language)
    moodle.people[11].locked = True
    run(room, moodle)
    assert "is locked" in room.review("11")
    room.settle("11", "This is right")
    run(room, moodle)
    assert room.review("11") == ""
    assert room.send() == room.feedback() == {}


@pytest.mark.parametrize(
    ("due", "score"), [("2026-03-08T09:15:00", "8"), ("2026-03-08T04:15:00", "9")]
)
def test_lateness_is_to_the_minute_where_due_agrees_with_the_status(room, due, score):
    moodle = a_class(10)  # handed in on 9 March at 10:05
    moodle.people[11].status = "1 day late"
    rubric = f"[course]\ndue = {due}\n[late]\npercent_per_day = 10\ngrace_minutes = 10"
    run(room, moodle, rubric=rubric)
    assert room.scores == {"11": score}


def test_an_extension_in_another_language_is_not_taken_for_lateness(room):
    moodle = a_class(10, language="German")
    moodle.people[11].status = "Verlängertes Abgabeende bis: Montag, 9. März 2026, 15:32"
    run(room, moodle, rubric="[late]\npercent_per_day = 10")
    assert room.review("11") == ""


@pytest.mark.parametrize(
    "edit",
    [
        '<p><img src="board.png"></p>',
        '<p>{}</p><img src="board.png">',
        '<p><a href="a">{}</a></p>',
        "{} 🐴",
    ],
)
def test_a_comment_is_ours_only_if_it_comes_back_exactly(room, edit):
    moodle = a_class(3, 4)
    run(room, moodle)
    send(room, moodle)
    moodle.type_in(11, comment=(theirs := edit.format(moodle.people[11].comment)))
    for id_ in (11, 12):
        moodle.submit(id_, worth(9))
    run(room, moodle)
    assert ('still says "Mark: 3/10"' in room.review("11")) == ("{}" in edit)
    if "{}" in edit:
        room.settle("11", "leave the comment")
    send(room, moodle)
    assert "Kept, as someone else entered them (1)" in room.said
    assert [each.grade for each in moodle.people.values()] == [90, 90]
    assert moodle.people[11].comment == theirs
    assert moodle.people[12].comment.startswith("Mark: 9/10")


def test_the_steps_do_not_lose_a_grade_that_was_entered_after_the_export(room):
    moodle = a_class(3, 4)
    run(room, moodle)
    send(room, moodle)
    moodle.submit(11, worth(5))
    run(room, moodle)
    room.send("--approve-all")
    assert "export afresh" in room.said and "All participants" in room.said
    moodle.type_in(11, grade=90, comment="Appeal upheld")
    room.follow_the_steps(moodle)
    assert (moodle.people[11].grade, moodle.people[11].comment) == (90, "Appeal upheld")


def test_the_box_is_named_once_moodle_has_skipped_a_regrade(room):
    moodle = a_class(3, 4)
    run(room, moodle)
    send(room, moodle)
    moodle.submit(11, worth(5))
    run(room, moodle)
    room.send("--approve-all")
    moodle.upload_feedback((room.last_release / "feedback.zip").read_bytes())  # but not the grade
    assert room.send(gradebook=moodle.worksheet()) == {"11": "50.00"}
    assert "only just made, tick the box" in room.said


@pytest.mark.parametrize("language", ["English", "German"])
def test_a_removed_or_reopened_hand_in_waits_in_any_language(room, language):
    moodle = a_class(3, 4, 5, language=language)
    run(room, moodle)
    send(room, moodle)
    run(room, moodle)
    moodle.submit(11, {})
    moodle.reopen(12)
    run(room, moodle)
    assert [bool(room.review(id_)) for id_ in ("11", "12", "13")] == [True, True, False]
    assert send(room, moodle) == {}
    moodle.submit(12, worth(8))
    run(room, moodle)
    send(room, moodle)
    assert moodle.people[12].grade == 80


def test_a_tutors_grade_for_one_member_leaves_the_team_a_true_report(room):
    moodle = Moodle(2)
    for id_, person in moodle.people.items():
        person.team = "Rooks"
        moodle.submit(id_, worth(3))
    moodle.type_in(12, grade=45)
    download = under("Rooks_7_assignsubmission_file/", worth(8))
    room.batch(download, gradebook=moodle.worksheet())
    room.settle("7", "alone, and send no report")
    assert room.send() == {"11": "80.00"}
    (page,) = room.feedback().values()
    assert b"Your own total is in the gradebook" in page and b"8/10" not in page


def test_blind_marking_and_a_workflow_are_in_the_steps(room):
    worksheet = (
        "Identifier,Status,Grade,Maximum grade,Marking workflow state,Feedback comments\n"
        "Participant 11,Submitted for grading - Not marked -  - ,,10.00,Not marked,"
    )
    room.batch(under("Participant_11_assignsubmission_file/", worth(8)), gradebook=worksheet)
    room.send()
    assert "Mark:" not in room.sent("upload.csv")
    assert 'state to "Released"' in room.said and "until you have revealed" in room.said


def test_an_export_of_one_group_leads_to_advice_about_groups(room):
    moodle = a_class(3, 4)
    room.batch(moodle.download(), gradebook="\n".join(moodle.worksheet().splitlines()[:2]))
    assert "Moodle exports only those rows" in room.said and "--roster" not in room.said


def test_a_scale_is_refused_as_that_in_any_language(room):
    moodle = a_class(3, language="German")
    worksheet = (
        moodle.worksheet().replace("Bestwertung", "Skala").replace("100,00", "gut\nschlecht")
    )
    assert room.batch(moodle.download(), "--column", "Bewertung", gradebook=worksheet) == 2
    assert "not on a scale" in room.said


def test_a_name_that_looks_like_a_formula_stays_text_and_its_row_imports(room):
    moodle = a_class(3)
    moodle.people[11].name = "=1+1"
    run(room, moodle)
    send(room, moodle)
    assert room.table("releases/1/upload.csv")[0]["Full name"] == "'=1+1"
    assert moodle.people[11].grade == 30


def test_an_upload_has_only_the_files_and_the_rows_that_change_something(room):
    moodle = Moodle(2)
    for id_ in moodle.people:
        moodle.submit(id_, worth(5, id_))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    room.send()
    assert [path.name for path in room.last_release.glob("upload*")] == ["upload.csv"]
    room.follow_the_steps(moodle)
    moodle.type_in(11, comment="<p>A tutor's words</p>")
    room.decide("11,comment,,,,,,Well done")
    assert room.send("--approve-all", gradebook=moodle.worksheet()) == {}
    assert room.last_release.name == "2" and len(room.feedback()) == 1


def test_an_export_with_a_new_hand_in_is_no_old_one_though_a_time_has_gone_back(room):
    moodle = Moodle(2)
    moodle.submit(11, worth(5))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    moodle.people[11].submitted -= timedelta(minutes=7)
    moodle.submit(12, worth(6))
    room.again(gradebook=moodle.worksheet())
    assert "passed over" not in room.said and "it was in no download" in room.said
