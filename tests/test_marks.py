"""Whole submissions get the right marks, and the right advice."""

import subprocess
import sys

import pytest

from grader.assignment import limits
from grader.reports import summary
from tests.support import (
    GOOD,
    IS_LEGAL,
    LABELLED,
    WRONG,
    appended,
    doing,
    edited,
    failed,
    files_of,
    truth,
    write_tree,
)

MISTAKES = {
    "1a-upper-bound-inclusive": "off the edge",
    "1b-allows-negative-squares": "off the edge",
    "1b-coordinates-swapped": "x and y swapped",
    "1b-order-reversed-by-mcons": "anticlockwise order",
    "1c-count-hard-coded": "rest of the path ignored",
    "1c-drops-closed-tours": "closed tours dropped",
    "1c-enum-exhausted-generator": "generator for a PList",
    "2a-calls-f-twice": "f called twice",
    "2a-empty-path-is-falsy": "empty path treated as None",
    "2b-function-missing": "not started",
    "2b-misses-finished-path": "finished path missed",
    "3a-counts-visited-squares": "visited squares counted",
    "3b-closes-on-centre": "closed on the wrong square",
    "3b-closure-test-never-true": "closure never recognised",
    "3b-no-closure-check": "tour not closed",
    "3c-none-below-five": "1x1 board missed",
    "3c-plain-recursion": "plain recursion on a large board",
    "3c-refuses-closed-tours": "closed tours dropped",
    "3c-stub-left-in": "not started",
    "3c-worklist-drops-alternatives": "no backtracking",
    "3c-worst-move-first": "worst move first",
}


def mistakes(evidence):
    return [summary.mistake(task.failure) for task in evidence.tasks if task.failure]


@pytest.mark.parametrize("name", sorted(p.name for p in LABELLED.iterdir() if p.is_dir()))
def test_labelled_submissions(grade, name):
    evidence = grade(files_of(LABELLED / name), seed=len(name))
    assert failed(evidence) == truth(LABELLED / name)["fails"]
    assert mistakes(evidence) == ([MISTAKES[name]] if name in MISTAKES else [])
    assert evidence.violations == ()
    assert evidence.types.status == "passed" or not name.startswith("correct")


ONE_TOUR = "return path if len(path) == dim**2 else first("


@pytest.mark.parametrize(
    ("task", "files", "mistake"),
    [
        ("1a", edited("knight1.py", " and x not in path", ""), "path ignored"),
        ("1a", edited("knight1.py", "min(x) >= 0", "min(x) > 0"), "edge left out"),
        ("1a", edited("knight1.py", "return min(x)", "min(x)"), "missing return"),
        ("1a", edited("knight1.py", "max(x) < dim", "max(x) < dim != 8"), "wrong answer"),
        ("1b", edited("knight1.py", "plist(square for", "list(square for"), "list for a PList"),
        ("1b", edited("knight1.py", ", (-1, 2))", ")"), "wrong answer"),
        ("1c", edited("knight1.py", "plist([path])", "plist([path.reverse()])"), "path reversed"),
        ("2a", edited("knight2.py", "map(f, xs)", "tuple(map(f, xs))"), "f called past the hit"),
        ("2b", edited("knight2.py", "return path if", "return path.reverse() if"), "path reversed"),
        ("2b", edited("knight2.py", "first(moves,", "first(moves[:1],"), "no backtracking"),
        ("2b", doing("if len(path) == 30: return None"), "wrong answer"),
        ("3a", edited("knight3.py", "move: len(", "move: -len("), "most moves first"),
        ("3b", edited("knight3.py", "first(moves,", "first(moves[:1],"), "no backtracking"),
        ("3b", appended("knight3.py", "def first_closed_tour_heuristic(d, p): ..."), "not started"),
    ],
)
def test_a_mistake_is_named_only_when_the_evidence_shows_it(grade, task, files, mistake):
    assert mistakes(grade(files, task)) == [mistake]


@pytest.mark.parametrize("name", ["1b-coordinates-swapped", "2a-empty-path-is-falsy"])
def test_the_failing_call_can_be_pasted_and_run(grade, tmp_path, name):
    files = files_of(LABELLED / name)
    (task,) = grade(files, name[:2]).tasks
    command = [sys.executable, "-c", summary.runnable(task)]
    printed = subprocess.check_output(command, cwd=write_tree(tmp_path, files), encoding="utf-8")
    assert printed.strip() == task.failure.got


def test_the_failing_call_is_shrunk(grade):
    (task,) = grade(edited("knight1.py", "x not in path", "x not in path[:2]"), "1a").tasks
    assert task.failure.call.count("(") == 2 + 3 + 1  # the call, plist, three squares and x


def stand_ins(evidence):
    return {task.id: task.stand_ins for task in evidence.tasks if task.stand_ins}


def test_one_mistake_costs_marks_once(grade):
    evidence = grade(WRONG)
    assert failed(evidence) == ["1b"]
    assert stand_ins(evidence) == dict.fromkeys(["1c", "2b", "3a", "3b"], ("legal_moves",))
    assert failed(grade(WRONG, "2b")) == []
    assert failed(grade(WRONG, follow_through=False)) == ["1b", "1c", "2b", "3a", "3b"]


def test_a_stand_in_hides_no_mistake_of_the_tasks_own(grade):
    assert failed(grade(doing("if dim == 1: return None", WRONG), "1c", "2b")) == ["2b"]


def test_copies_and_curried_helpers_are_replaced(grade):
    files = edited("knight1.py", "max(x) < dim", "max(x) <= dim")
    files = edited("knight1.py", IS_LEGAL, f"from toolz import curry\n@curry\n{IS_LEGAL}", files)
    files = edited(
        "knight1.py", "is_legal(dim, path, square)", "is_legal(dim, path)(square)", files
    )
    copied = files["knight1.py"].decode()
    files = edited("knight2.py", "from knight1 import Path, Pos, legal_moves", copied, files)
    assert failed(grade(files, "1a", "1b", "2b")) == ["1a"]


@pytest.mark.parametrize(
    ("files", "tasks"),
    [
        (appended("knight1.py", "def broken(:"), "1a 1b 1c"),
        (appended("knight1.py", "X = 1 / 0"), "1a 1b 1c"),
        ({k: v for k, v in GOOD.items() if k != "knight1.py"}, "1a 1b 1c 3c"),
        ({k: v for k, v in GOOD.items() if k != "knight2.py"}, "2a 2b"),
        ({k: v for k, v in GOOD.items() if k != "knight3.py"}, "3a 3b 3c"),
        (edited("knight2.py", "def first(", "def frist("), "2a"),
        (edited("knight1.py", IS_LEGAL, IS_LEGAL + "    raise NotImplementedError\n"), "1a"),
        (
            appended(
                "knight3.py",
                "from knight2 import first_tour",
                edited("knight2.py", "first_tour", "ft"),
            ),
            "2b",
        ),
    ],
    ids=range(8),
)
def test_a_broken_file_or_function_costs_only_its_own_tasks(grade, files, tasks):
    assert failed(grade(files)) == tasks.split()


def test_a_missing_file_is_never_found_in_the_reference(grade):
    (task,) = grade({"knight2.py": GOOD["knight2.py"]}, "2b", follow_through=False).tasks
    assert "knight1.py is missing" in task.failure.message


def test_a_stall_from_some_starts_costs_nothing(grade):
    header = "    def step(stack"
    stall = "    if dim == 15 and path.first != (0, 14): sum(iter(int, 1))\n"
    assert failed(grade(edited("knight3.py", header, stall + header), "3c")) == []


def test_ten_times_the_plain_solutions_time_is_within_the_limit():
    assert limits.attempt_seconds(50, 22, 10 * 0.32) > 2 * 10 * 9
