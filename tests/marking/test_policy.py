"""Rubrics, overrides and the arithmetic of marks."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment.tasks import TASKS
from grader.common.errors import InputError
from grader.evidence.model import Behaviour, Evidence, Failure, Kind, Types, Violation
from grader.marking import rubric
from grader.marking.actions import Adjust, Cap, Extend, SetMark
from grader.marking.decisions import Decision
from grader.marking.lateness import Lateness
from grader.marking.report import StudentDetails
from grader.marking.totals import mark
from tests.support import ROOT

PASSED = tuple(Behaviour(task, "passed") for task in TASKS)
LOOP = Violation(
    rule="loop",
    file="knight1.py",
    line=1,
    column=1,
    message="",
    source="",
    advice="",
    tasks=("1c",),
)
EVIDENCE = Evidence(
    version="",
    seed=0,
    hashes={},
    isolation="full",
    tasks=PASSED,
    violations=(LOOP, LOOP),
    types=Types("failed"),
)


def decided(*actions):
    return [Decision("s", action, reason="Why") for action in actions]


@pytest.fixture
def load(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "r.toml").write_text(text, encoding=encoding)
        return rubric.load(tmp_path / "r.toml")

    return run


def test_a_rubric_keeps_the_id_that_earlier_reports_give_it():
    assert rubric.Rubric().id == "1741780c"


def test_the_documented_rubric_is_the_default(load):
    text = (ROOT / "docs" / "rubric.toml").read_text(encoding="utf-8")
    assert text == rubric.as_toml(rubric.Rubric())
    assert load(text) == load(text, "utf-16") == load("") == rubric.Rubric()


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("", (8, 10)),
        ('[rules]\nloop = "warning"', (10, 10)),
        ("[rules]\nloop = 0.5", (9.5, 10)),
        ("[Rules]\nLoop = 99", (0, 10)),
        ("[marks]\n1A = 0.1\n1b = 0.2\ntypes = 1", (6.3, 9.3)),
    ],
)
def test_what_things_are_worth(load, text, total):
    marked = mark(EVIDENCE, load(text)).total
    assert (marked.score, marked.max_score) == total


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("folow_through = true", "Did you mean `follow_through`"),
        ("[marks]\nseed = 1", "belongs above the first"),
        ("[marks]\n1a = -1", "from 0 to 1000"),
        ("[marks]\n1a = nan", "from 0 to 1000"),
        ("marks = 3", "a \\[section\\]"),
        ("format = 2", "later grader"),
        ('python = "3.99"', "run the grader with that"),
        ('extra_imports = ["no_such_module"]', "not installed"),
        ("seed = ", "line 1"),
        ("[course]\ndue = 2026-03-09", "such as 2026-03-09T16"),
        ('[course]\ntasks = ["1d"]', "some of 1a"),
        ('[course]\ntutors = ["a", "A"]', "different names"),
        ('[course]\ntutors = ["../a"]', "different names"),
        ("[by_hand]\ntotal = 1", "cannot be a name"),
        ("[late]\npercent_a_day = 1", "Did you mean `percent_per_day`"),
    ],
)
def test_a_bad_rubric_is_explained(load, text, words):
    with pytest.raises(InputError, match=words):
        load(text + "\n")


def test_an_ungraded_task_leaves_no_total_until_it_is_overridden():
    evidence = replace(EVIDENCE, tasks=(Behaviour("1a", "ungraded"), *PASSED[1:]))

    def total(*actions):
        return mark(evidence, rubric.Rubric(), decided(*actions)).total.score

    assert total() is None
    assert total(Adjust("total", 1)) is None
    assert total(SetMark("1a", 0.5)) == 7.5
    assert total(SetMark("total", 6), Adjust("total", -1)) == 5
    assert total(SetMark("1a", 1), Adjust("total", 99)) == 10


TERM = """
[course]
name = "Programmation \\"fonctionnelle\\" \U0001f40e"
due = 2026-03-09T16:00:00
tutors = ["tutor1", "Tutor Two"]
cap = 10
tasks = ["1A", "1b", "1c", "2a", "2b", "3a", "3b"]
[late]
grace_minutes = 10
percent_per_day = 10
cap = 8
[by_hand]
"Code style" = 1
"""
CLEAN = replace(EVIDENCE, tasks=PASSED[:-1], violations=())
STYLE = SetMark("code style", 1)
DAY = 24 * 60


def test_a_rubric_survives_being_written_again(load):
    assert load(rubric.as_toml(load(TERM))) == load(TERM)
    assert load("seed = 1" + TERM).id == load(TERM).id != load("").id


@pytest.mark.parametrize(
    ("minutes", "decisions", "total"),
    [
        (None, [], 10),
        (10, [], 10),
        (11, [], 8),
        (2 * DAY + 11, [], 7),
        (20 * DAY, [], 0),
        (DAY, [Adjust("total", 1)], 8),
        (DAY, [SetMark("total", 9.5)], 9.5),
        (0, [Cap(4)], 4),
        (9 * DAY, [Cap(4)], 1),
    ],
)
def test_what_lateness_and_caps_cost(load, minutes, decisions, total):
    made = decided(STYLE, *decisions)
    report = mark(
        CLEAN,
        load(TERM),
        made,
        StudentDetails(id="s", name="", lateness=Lateness(minutes=minutes, is_late=bool(minutes))),
    )
    assert report.total.score == total
    assert report.total.max_score == 10


@pytest.mark.parametrize("actions", [[], [SetMark("total", 9)], [Adjust("total", 1)]])
def test_the_courses_cap_binds_everyone(load, actions):
    report = mark(
        CLEAN, load("[course]\ncap = 4"), decided(*actions), StudentDetails(id="s", name="")
    )
    assert report.total.score == 4


def test_a_mark_by_hand_holds_up_a_total_but_not_a_check(load):
    assert mark(CLEAN, load(TERM), (), StudentDetails(id="s", name="")).total.score is None
    assert vars(mark(CLEAN, load(TERM)).total) == {"score": 9, "max_score": 9}


DECISIONS = st.one_of(
    st.builds(SetMark, st.sampled_from(["1c", "total"]), st.floats(0, 2)),
    st.builds(Cap, st.floats(0, 2)),
    st.builds(Adjust, st.sampled_from(["1c", "total"]), st.floats(-30, 30)),
)


@given(st.lists(DECISIONS, max_size=4), st.integers(0, 12 * DAY), st.integers(0, 12))
def test_a_reports_rows_add_up_to_its_total(decisions, minutes, penalty):
    policy = rubric.Rubric(rules={"loop": penalty}, late=rubric.Late(5, 15, 6), cap=9)
    report = mark(
        EVIDENCE,
        policy,
        decided(*decisions),
        StudentDetails(id="s", name="", lateness=Lateness(minutes=minutes, is_late=bool(minutes))),
    )
    rows = [m.score for m in report.marks.values()] + [line.change for line in report.lines]
    assert sum(rows) == pytest.approx(report.total.score, abs=1e-4)
    assert 0 <= report.total.score <= 10


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([Adjust("1a", 2)], "1a 3 out of 1, so it stops at 1"),
        ([Adjust("total", -30)], "stops at 0"),
        ([SetMark("total", 5), SetMark("1a", 0)], "another row fixes"),
        ([Extend(2)], "no [late] table"),
    ],
)
def test_a_decision_that_cannot_do_what_was_meant_gets_a_warning(rows, words):
    (ineffective,) = mark(EVIDENCE, rubric.Rubric(), decided(*rows)).ineffective
    assert words in ineffective.why


@pytest.mark.parametrize(("written", "score"), [(0, 0), (2, 0.5), (8, 2)])
def test_the_starters_own_types_earn_nothing(load, written, score):
    untouched = Failure(Kind.NOT_STARTED, "")
    tasks = (*PASSED[:written], *(Behaviour(t.id, "failed", untouched) for t in PASSED[written:]))
    evidence = replace(EVIDENCE, tasks=tasks, types=Types("passed"))
    assert mark(evidence, load("[marks]\ntypes = 2")).marks["types"].score == score
