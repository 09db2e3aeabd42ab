"""Rubrics, overrides and the arithmetic of marks."""

from dataclasses import replace

import pytest

from grader import rubric
from grader.assignment.tasks import TASKS
from grader.batch.overrides import read_overrides
from grader.errors import InputError
from grader.marking import mark
from grader.model import Behaviour, Evidence, Override, Student, Types, Violation
from tests.support import ROOT

PASSED = tuple(Behaviour(task, "passed") for task in TASKS)
LOOP = Violation("loop", "knight1.py", 1, 1, "", "", "", ("1c",))
EVIDENCE = Evidence("", 0, {}, "full", PASSED, (LOOP, LOOP), Types("failed"))
STUDENTS = [Student("s1", "Sample One"), Student("s2", "Twin"), Student("s3", "Twin")]


@pytest.fixture
def load(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "r.toml").write_text(text, encoding=encoding)
        return rubric.load(tmp_path / "r.toml")

    return run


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
    ],
)
def test_a_bad_rubric_is_explained(load, text, words):
    with pytest.raises(InputError, match=words):
        load(text + "\n")


def test_an_ungraded_task_leaves_no_total_until_it_is_overridden():
    evidence = replace(EVIDENCE, tasks=(Behaviour("1a", "ungraded"), *PASSED[1:]))

    def total(*rows):
        return mark(evidence, rubric.Rubric(), [Override("", *row, "") for row in rows]).total.score

    assert total() is total(("total", None, 1)) is None
    assert total(("1a", 0.5, None)) == 7.5
    assert total(("total", 6, None), ("total", None, -1)) == 5
    assert total(("1a", 1, None), ("total", None, 99)) == 10


def overrides(folder, text):
    (folder / "o.csv").write_text(text, encoding="utf-8-sig")
    return read_overrides(folder / "o.csv", STUDENTS, rubric.Rubric())


def test_overrides_as_a_spreadsheet_saves_them(tmp_path):
    text = (
        "Appeals\nStudent;Task;Mark;Adjustment;Reason\nSAMPLE\xa0ONE;1C;1,5;;why\n;;;;\ns9;1a;1;;x"
    )
    found, unknown = overrides(tmp_path, text)
    assert found == {"s1": [Override("SAMPLE\xa0ONE", "1c", 1.5, None, "why")]}
    assert "line 5" in unknown[0]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Twin,1a,1,,x", "s2 or s3"),
        ("s1,1d,1,,x", "not one of"),
        ("s1,1a,2,,x", "from 0 to 1"),
        ("s1,total,+1,,x", "adjustment column"),
        ("s1,1a,1,1,x", "either"),
        ("s1,1a,one,,x", "not a number"),
        ("s1,total,1.2.3,,x", "not a number"),
        ("s1,1a,1,,", "reason"),
        ("s1,1a,1,,x\ns1,1a,0,,y", "earlier row"),
        ('s1,1a,1,,"x\ns2,1a,1,,y', "quote"),
    ],
)
def test_a_bad_override_is_explained(tmp_path, row, words):
    with pytest.raises(InputError, match=f"line [23].*{words}"):
        overrides(tmp_path, f"student,task,mark,adjustment,reason\n{row}\n")
