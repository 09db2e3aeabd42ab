"""Files of decisions, and the to-do items that they settle."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.evidence.model import Behaviour, Failure, Kind
from grader.grading import executors
from grader.marking import actions as kinds
from grader.marking import sheets
from grader.marking.decisions import Decision
from tests.support import under, write_tree
from tests.support.classroom import HEADER, pretend, worth
from tests.support.marker import Marker
from tests.support.moodle import Moodle

STYLE = "[by_hand]\nstyle = 2\n"
TEXT = st.text(min_size=1, max_size=12).map(sheets.one_line).filter(lambda t: t and t[0] != "'")
FILE = st.sampled_from(["knight1.py", "knight3.py"])
NAME = st.from_regex(r"[a-z0-9-]{1,12}", fullmatch=True)
COST = st.none() | st.just(kinds.Cost("style", 0.5))
EXCEPTIONS = st.lists(TEXT, max_size=2).map(tuple)
FIELDS = {
    kinds.SetMark: (st.just("1a"), st.floats(0, 1).map(lambda x: round(x, 6))),
    kinds.Adjust: (st.just("total"), st.sampled_from([-1.5, 2])),
    kinds.Confirm: (st.just("1a"),),
    kinds.Cap: (st.integers(0, 9),),
    kinds.Extend: (st.integers(0, 9),),
    kinds.SetLateness: (st.integers(0, 9),),
    kinds.Comment: (FILE, st.integers(1, 99)),
    kinds.Note: (),
    kinds.Hold: (),
    kinds.Settle: (NAME,),
    kinds.ReplaceGrade: (NAME,),
    kinds.Withdraw: (NAME,),
    kinds.UseFile: (FILE, NAME),
    kinds.Mend: (FILE, st.text().map(str.encode)),
    kinds.Owner: (st.sampled_from(["Participant 4", "Sample, One"]),),
    kinds.ShareComment: (NAME, COST),
    kinds.CreditMistake: (NAME, EXCEPTIONS, st.integers(0, 100)),
    kinds.CommentOnMistake: (NAME, EXCEPTIONS),
}


@pytest.mark.parametrize("kind", kinds.KINDS)
@given(data=st.data(), name=TEXT, reason=TEXT, note=TEXT)
def test_each_kind_is_read_as_it_was_written_and_is_never_a_formula(kind, data, name, reason, note):
    action, when = data.draw(st.builds(kind, *FIELDS[kind])), datetime(2026, 3, 9, tzinfo=UTC)
    student = "*" if kind.audience == kinds.Audience.CLASS else f"={name}"
    decision = Decision(
        student, action, reason=reason, by="tutor1", when=when, note=note, work="a-b-c", out_of=2
    )
    text = ",".join(sheets.COLUMNS) + "\n" + sheets.as_rows([decision])
    table = sheets.table_of(text.encode("utf-8"), Path())
    assert sheets.parse(table, "", ["1a", "style", "total"]) == ([decision], [], [])
    assert not any(cell.startswith(("=", "@", "+")) for cell in table.rows[0][1])


def test_overrides_as_a_spreadsheet_saves_them(room):
    text = "Appeals\nStudent;Task;Mark;Adjustment;Reason;When\nSAMPLE\xa0ONE;1C;1,5;;why;25.12.2026"
    files = under("Sample One/", worth(0)) | under("9/", worth(0))
    room.batch(files, overrides=text + "\n;;;;\n9.0;1a;1;;x;12/25/2026 4:05 PM")
    assert room.scores == {"9": "1", "Sample One": "1.5"}


BAD_ROWS = {
    "a,extension,1,,,,,x": "takes days",
    "a,late,,,,,,x": "give `days`",
    "a,cap,11,,,,,x": "from 0 to 10",
    "a,1d,1,,,,,x": "not one of",
    "a,1a,2,,,,,x": "from 0 to 1",
    "a,total,+1,,,,,x": "adjustment column",
    "a,1a,1,1,,,,x": "either",
    "a,1a,one,,,,,x": "not a number",
    "a,total,1.2.3,,,,,x": "not a number",
    "a,1b,1,,,,,": "reason",
    "aa,1a,1,,,,,x": "Did you mean `a`",
    "a,2a,1,,,,,x,,01/02/2026": "either of two dates",
    "a,comment,,,,knight1.py,,x": "both a file and a line",
}


def test_every_bad_row_is_reported_at_once(room):
    room.batch(under("a/", worth(5)))
    room.decide("\n".join(BAD_ROWS))
    room.decide('a,1a,1,,,,,"x\na,1a,1,,,,,y', name="tutor2")
    assert room.again() == 2
    said = room.said.split("grader: ")
    for line, words in enumerate(BAD_ROWS.values(), 2):
        assert any(f"tutor1.csv line {line}:" in each and words in each for each in said), words
    assert "a quote is out of place" in room.said


def test_a_prepared_sheet_works_as_it_is_filled(room):
    room.batch(under("a/", worth(5)) | under("b/", worth(5)), rubric=STYLE)
    room.decide("a,style,1,,,,,Tidy\nb,style,,,,,,\nb,comment,,,,,,\nb,,,,,,,")
    assert room.again() == 1
    assert room.scores == {"a": "6", "b": ""}


@pytest.mark.parametrize("task", ["1a", "Total", "cap"])
def test_a_reason_with_its_mark_left_out_is_asked_about_before_anything_is_released(room, task):
    room.batch(under("a/", worth(5)) | under("b/", worth(5)), rubric=STYLE)
    room.decide("a,style,1,,,,,Tidy\nb,style,,,,,,Prepared for the tutor")
    desk = Marker(room.out)
    assert "a reason but no mark" not in desk.read("/")
    room.decide(f"a,{task},,,,,,Appeal upheld")
    assert "a reason but no mark" in desk.read("/")
    assert room.release() == 1 and not room.last_release.exists()
    assert "tutor1.csv gives a reason but no mark, on line 4" in room.said
    room.settle("*", "no mark is to change")
    room.release()
    assert "Release 1 is for 1 student" in room.said


def test_the_later_decision_stands_and_the_history_says_whose_it_is(room):
    room.batch(under("a/", worth(5)), rubric=STYLE)
    room.decide("a,style,1,,,,,Long lines,,2026-03-09 10:00,A private word")
    room.again()
    room.decide("a,style,2,,,,,On appeal,Sample Moderator,2026-03-10T10:00Z", name="moderator")
    room.again()
    assert room.scores == {"a": "7"}
    assert [row["by"] for row in room.table("history.csv")] == ["", "tutor1", "Sample Moderator"]
    assert [name for name, data in room.files().items() if b"private word" in data] == [
        "decisions/tutor1.csv"
    ]
    assert "Long lines" not in room.text("reports/a.html")


def test_without_times_two_decisions_on_one_thing_go_to_a_person(room):
    room.batch(under("a/", worth(5)), overrides=HEADER + "a,total,3,,,,,First")
    room.decide("a,total,4,,,,,Second")
    assert room.again() == 1
    assert "disagree" in room.review("a")
    room.settle("a", "Second")
    room.again()
    assert room.scores == {"a": "4"}
    assert room.review("a") == ""


def test_a_copy_of_a_file_doubles_nothing(room):
    room.batch(under("a/", worth(5)))
    for name in ("tutor1", "tutor1 (conflicted copy)"):
        room.decide("a,total,,-1,,,,By email", name)
    room.again()
    assert room.scores == {"a": "4"}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,1a,1,,,,,REASON", "placeholder"),
        ("a,comment,,,,knight1.py,2,Here", "which has 1 line"),
        ("a,comment,,,,knight3.py,1,Here", "was not marked"),
        ("a,extension,,,2,,,Ill", "no [late] table"),
    ],
)
def test_an_odd_decision_is_questioned_until_it_is_confirmed(room, row, words):
    room.batch(under("a/", worth(2)), rubric='[course]\ntasks = ["1a"]', overrides=HEADER + row)
    assert words in room.review("a")
    room.settle("a", "This is right")
    room.again()
    assert room.review("a") == ""


@pytest.mark.parametrize("row", ["a,total,,0,,,,Checked by hand", "a,style,,1,,,,More"])
def test_nothing_but_a_mark_takes_a_mark_by_hand_off_the_list(room, row):
    assert room.batch(under("a/", worth(5)), rubric=STYLE, overrides=HEADER + row) == 1
    assert "still to be given" in room.review("a")
    assert "No submission does" not in room.text("index.html")


@pytest.mark.parametrize(("way", "score"), [("Scale it to 15", "15"), ("keep the number", "0.5")])
def test_a_new_maximum_holds_the_mark_back_until_it_is_settled(room, way, score):
    moodle = Moodle(1)
    moodle.submit(11, worth(0))
    room.batch(moodle.download(), overrides=HEADER + "11,1a,0.5,,,,,On appeal")
    room.again(rubric="[marks]\n1a = 30", gradebook=moodle.worksheet())
    assert "was 1 when this was decided, and is now 30" in room.review("11")
    assert room.send() == room.feedback() == {}
    room.settle("11", way)
    room.again(gradebook=moodle.worksheet())
    assert room.scores == {"11": score}
    assert list(room.send()) == ["11"]


def test_a_decision_on_a_task_that_is_dropped_does_not_stop_the_run(room):
    room.batch(under("a/", worth(0)), overrides=HEADER + "a,3c,1,,,,,On appeal")
    assert room.again(rubric='[course]\ntasks = ["1a"]') == 0
    assert "no longer marks" in room.review("a")
    room.again(rubric="")
    assert room.scores == {"a": "1"}


def test_a_decision_that_was_made_before_a_resubmission_arrived_is_questioned(room):
    room.batch(under("a/", worth(5)), rubric=STYLE)
    room.decide("a,style,1,,,,,Tidy")
    room.batch(under("a/", worth(6)))
    assert "work has changed" in room.review("a")


def test_a_decision_stays_with_its_student_when_a_namesake_arrives(room):
    first, second = (f"Sample Twin_{n}_assignsubmission_file/" for n in (11, 12))
    room.batch(under(first, worth(5)), overrides=HEADER + "Sample Twin,total,1,,,,,Misconduct")
    room.batch(under(second, worth(5)), "--add")
    assert room.scores == {"11": "1", "12": "5"}
    room.batch(under(second, worth(6)))
    assert room.scores == {"12": "6"}


def test_a_confirmation_settles_only_what_was_open_when_it_was_made(room, monkeypatch):
    room.batch({"a/knight1.py": b"MARKS = 10"}, overrides=HEADER + "a,total,,0,,,,Checked")
    assert room.review("a") == ""

    def stalling(*args):
        evidence = pretend(*args)
        stalled = Behaviour("3c", "failed", Failure(Kind.STALL, "It stalled."))
        return replace(evidence, tasks=(*evidence.tasks[:-1], stalled))

    monkeypatch.setattr(executors, "grade", stalling)
    room.again("--seed", 2)
    assert room.review("a").startswith("3c passed the small cases")
    room.settle("a", "This is right")
    room.again()
    assert room.review("a") == ""


@pytest.mark.parametrize(
    "name", ["tutor1.xlsx", "week 3/tutor1.csv", ".tutor1.csv", ".tutor1.csv.icloud"]
)
def test_everyone_waits_while_a_file_of_decisions_is_not_read(room, name):
    room.batch(under("a/", worth(5)))
    litter = {"decisions/~$tutor1.csv": b"\0", "decisions/.DS_Store": b"\0"}
    write_tree(room.out, litter | {f"decisions/{name}": f"{HEADER}a,hold,,,,,,Panel".encode()})
    assert room.release() == 1
    assert f"decisions/{name} was not read" in room.said
    assert f"decisions/{name} was not read" in room.review("a")
    assert not room.last_release.exists()
    (room.out / "decisions" / name).unlink()
    assert room.release() == 0
    assert room.last_release.exists()


def test_a_cap_is_scaled_with_the_maximum(room):
    room.batch(under("a/", worth(10)))
    room.decide("a,cap,4,,,,,A resit")
    room.again()
    room.again(rubric="[marks]\n1a = 11")
    room.settle("a", "Scale it to 8")
    room.again()
    assert room.scores["a"] == "8"


def test_a_comment_that_is_reworded_in_its_file_is_not_missed(room):
    room.batch(under("a/", worth(10)))
    room.decide("a,comment,,,,,,Wel done")
    room.again()
    path = room.out / "decisions/tutor1.csv"
    path.write_bytes(path.read_bytes().replace(b"Wel done", b"Well done"))
    room.again()
    assert room.review("a") == ""
    room.decide("a,comment,,,,,,Tidy", name="tutor2")
    path.write_bytes(HEADER.encode())
    room.again()
    assert "A decision has gone" in room.review("a")


def test_a_rule_passes_over_a_task_whose_mark_is_disputed(room):
    room.batch(under("a/", worth(9)) | under("b/", worth(9)))
    task = next(t for t, mark in room.table("grades.csv")[0].items() if mark == "0")
    room.decide(f"*,credit wrong_answer,100,,,,,One slip\na,{task},0.25,,,,,Mine")
    room.decide(f"a,{task},0.5,,,,,Mine", name="tutor2")
    room.again()
    assert room.scores == {"a": "", "b": "10"}


def test_a_decision_on_a_task_that_is_dropped_is_not_shown_to_the_student(room):
    room.batch(under("a/", worth(10)))
    room.decide("a,3c,0,,,,,Copied from a friend")
    room.again()
    assert "from a friend" in room.text("reports/a.html")
    room.again(rubric='[course]\ntasks = ["1a", "1b"]')
    assert "from a friend" not in room.text("reports/a.html")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("student,task,marks,reason\na,1b,0.5,Appeal", "Did you mean `mark`?"),
        ("student,task,score,reason\na,1b,0.5,Appeal", "no column for what it decides"),
        ("student,task,mark,adjustmnet,reason\na,total,,-1,Late", "Did you mean `adjustment`?"),
        ("student,task,text\na,comment,Well done", "no column for what it decides: reason"),
        ("student,task,reason\na,withdraw 48a96dee,A slip", "no decision has the id `48a96dee`"),
        ("student,task,days,reason\n*,extension,2,A strike", "Name a student"),
    ],
)
def test_a_row_that_would_do_nothing_through_a_slip_stops_the_run(room, text, words):
    room.batch(under("a/", worth(5)))
    before = room.files()
    assert room.again(overrides=text) == 2
    assert words in room.said and room.files() == before


def test_a_prepared_sheet_may_have_columns_of_its_own(room):
    sheet = "student,name,marker,task,mark,reason\na,Sample A,tutor1,style,,"
    assert room.batch(under("a/", worth(5)), rubric=STYLE, overrides=sheet) == 1


def test_someone_whose_work_was_in_no_download_is_not_said_to_be_absent(room):
    moodle = Moodle(3)
    for id_ in (11, 12):
        moodle.submit(id_, worth(5))
    assert room.batch(moodle.download([11]), gradebook=moodle.worksheet()) == 1
    assert "Marked 1 of 2" in room.said and "Did not submit (1): Sample C" in room.said
    assert room.scores == {"11": "5", "12": ""} and "in no download" in room.review("12")
