"""What is tried first changes the time that marking takes, and never the mark."""

import pytest

from grader.examine import caller
from tests.support import PLAIN, appended, edited, failed, files_of

SOLVED = files_of(PLAIN)
TWICE = """
def first(xs, f):
    if not xs:
        return None
    return f(xs.first) if f(xs.first) is not None else first(xs.rest, f)
"""
A_SECOND = "sum(1 for _ in range(3 * 10**7))"


@pytest.fixture
def setups(monkeypatch):
    made, real = [], caller.run
    monkeypatch.setattr(
        caller, "run", lambda *args: made.append((args[0].id, args[1].setup)) or real(*args)
    )
    return made


def test_a_wrong_helper_gets_only_a_glance_once_its_stand_in_has_passed(grade, setups):
    [task] = grade(appended("knight2.py", TWICE, SOLVED), "2b").tasks
    assert (task.status, task.stand_ins) == ("passed", ("first",))
    tried = [(each.stand_ins, each.at_a_glance) for id_, each in setups if id_ == "2b"]
    assert tried == [(("first",), False), ((), True)]


def test_a_task_that_does_not_mind_its_wrong_helper_is_not_said_to_need_a_stand_in(grade):
    evidence = grade(edited("knight2.py", " is not None)", ")", SOLVED), "2a", "2b")
    assert failed(evidence) == ["2a"]
    assert evidence.tasks[1].stand_ins == ()


def test_work_that_passes_only_with_its_own_wrong_helper_keeps_its_mark(grade):
    files = edited(
        "knight1.py",
        "return 0 <= column < dim and 0 <= row < dim and x not in path",
        "return not (0 <= column < dim and 0 <= row < dim and x not in path)",
        SOLVED,
    )
    files = edited("knight1.py", "if is_legal(", "if not is_legal(", files)
    assert failed(grade(files, "1a", "1b")) == ["1a"]


def test_a_slow_trial_is_left_out_early_and_no_clock_has_decided_the_mark(grade):
    evidence = grade(appended("knight1.py", "print(sum(iter(int, 1)))", SOLVED), "1a")
    assert (failed(evidence), evidence.timed_out) == ([], False)
    assert "is slow to import" in evidence.remarks[0].message


@pytest.mark.parametrize(
    "slow",
    [
        f"EDGE = 0 * {A_SECOND}",
        f"(lambda: {A_SECOND})()\nEDGE = 0",
        f"print(EDGE := 0 * {A_SECOND})",
    ],
    ids=["needed", "a trial", "a trial that is needed"],
)
def test_an_import_within_the_published_limit_still_passes(grade, slow):
    files = edited("knight1.py", "0 <= column", "EDGE <= column", SOLVED)
    assert failed(grade(appended("knight1.py", slow, files), "1a", "1b")) == []
