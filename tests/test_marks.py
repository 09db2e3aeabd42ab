"""Whole submissions get the right marks."""

import pytest

from tests.support import (
    GOOD,
    IS_LEGAL,
    LABELLED,
    ROOT,
    WRONG,
    appended,
    doing,
    edited,
    failed,
    files_of,
    mistakes,
    truth,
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
    "3a-dead-ends-last": "dead ends last",
    "3b-tries-three-moves": "move never tried",
    "3c-greedy-on-large-boards": "move never tried",
    "3c-recursive-membership": "recursive helper",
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


IN_FULL = ("correct-textbook", "correct-unlucky-ties", "correct-ties-towards-centre")


@pytest.mark.parametrize("name", sorted(p.name for p in LABELLED.iterdir() if p.is_dir()))
def test_labelled_submissions(grade, name):
    options = {"in_full": True} if name in IN_FULL else {"time_factor": 0.3}  # to end stalls sooner
    evidence = grade(files_of(LABELLED / name), seed=len(name), **options)
    assert failed(evidence) == truth(LABELLED / name)["fails"]
    assert mistakes(evidence) == ([MISTAKES[name]] if name in MISTAKES else [])
    assert (evidence.violations, evidence.types.status) == ((), "passed")
    assert [remark.task for remark in evidence.remarks if remark.task] == ["3c"] * (
        "towards" in name
    )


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
        (appended("knight1.py", "CLOCKWISE = 1 / 0"), "1a 1b 1c"),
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


@pytest.mark.parametrize(
    "use", ["CLOCKWISE[0]", "CLOCKWISE()", "tuple(CLOCKWISE)", "return CLOCKWISE"]
)
def test_an_error_that_a_stand_in_caused_is_never_reported(grade, use):
    files = doing(use, appended("knight2.py", "from knight1 import CLOCKWISE"))
    del files["knight1.py"]
    (task,) = grade(files, "2b").tasks
    assert task.failure.message.startswith("knight1.py is missing. knight2.py imports it")


def test_a_stand_in_takes_a_submissions_own_containers_and_further_arguments(grade):
    files = edited("knight3.py", "return onward_moves(", "return -onward_moves(", files_of(ROOT))
    assert failed(grade(files, "3a", "3b", "3c", time_factor=0.1)) == ["3a"]


def test_ties_that_are_out_of_reach_are_named(grade):
    centre = "(len(exits(dim, seen, x)), abs(complex(*x) - complex(dim - 1, dim - 1) / 2))"
    files = edited("knight3.py", "len(exits(dim, seen, x))", centre)
    evidence = grade(files, "3c", in_full=True, time_factor=0.25)
    assert mistakes(evidence) == ["ties towards the centre"]


NODE = """from typing import NamedTuple
class Node(NamedTuple):
    parent: Node | None"""


def test_an_annotation_that_the_courses_python_refuses_is_refused_on_any(grade):
    files = doing("Node(None)", appended("knight2.py", NODE))
    assert mistakes(grade(files, "2b")) == ["class used in its own definition"]
    future = edited(
        "knight2.py",
        "from collections",
        "from __future__ import annotations\nfrom collections",
        files,
    )
    assert failed(grade(future, "2b")) == []
