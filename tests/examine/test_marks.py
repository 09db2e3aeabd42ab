"""Whole submissions get the right marks."""

import sys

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
from tests.support.labelled import MISTAKES

WARNED = ("correct-sets-recursion-limit", "correct-trial-with-a-list")
IN_FULL = ("correct-textbook", "3c-gives-up", "correct-unlucky-ties", "correct-ties-towards-centre")


@pytest.mark.parametrize("name", sorted(p.name for p in LABELLED.iterdir() if p.is_dir()))
def test_labelled_submissions(grade, name):
    options = {"in_full": True} if name in IN_FULL else {"time_factor": 0.3}  # to end stalls sooner
    evidence = grade(files_of(LABELLED / name), seed=len(name), **options)
    assert failed(evidence) == truth(LABELLED / name)["fails"]
    assert mistakes(evidence) == ([MISTAKES[name]] if name in MISTAKES else [])
    assert [violation for violation in evidence.violations if violation.tasks] == []
    assert bool(evidence.violations) == (name in WARNED)
    assert evidence.types.status == "passed"
    remarked = [remark.task for remark in evidence.remarks if remark.task]
    assert remarked == (["3c"] if "towards" in name else [])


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


def charged(evidence):
    return sorted({task for violation in evidence.violations for task in violation.tasks})


@pytest.mark.parametrize(
    "lines",
    [
        "import sys\nsys.setrecursionlimit(10)",
        "import os; os._exit(1)",
        "while input(): print(first_tour(5, None))",
        "print(first_tour(1, [(0, 0)]))",
        "sizes = [5, 6]\nsizes.append(7)\nprint(sizes)",
        "n = 0\nfor i in range(3):\n    n += i",
        "import time\nbegan = time.time()\nprint(time.time() - began)",
    ],
)
def test_a_top_level_line_that_no_task_needs_is_only_a_warning(grade, lines):
    evidence = grade(appended("knight2.py", lines), "2a", "2b", "3a")
    assert failed(evidence) == []
    assert evidence.violations
    assert charged(evidence) == []


@pytest.mark.parametrize(
    "lines", ["SEEN = []\nSEEN.append(1)", "SEEN = 0\nSEEN += 1", "SEEN = {}\nSEEN[1] = 2"]
)
def test_state_that_a_task_uses_costs_that_task(grade, lines):
    evidence = grade(doing("assert SEEN", appended("knight2.py", lines)), "2a", "2b")
    assert charged(evidence) == ["2b"]


@pytest.mark.parametrize(
    "files",
    [
        edited("knight2.py", "from knight1", "from Knight1"),
        doing("KNIGHT1.is_legal", appended("knight2.py", "import KNIGHT1")),
        doing("head, *tail = path"),
        doing(
            "Pair(1, 2).a",
            appended(
                "knight2.py", "from collections import namedtuple\nPair = namedtuple('P', 'a b')"
            ),
        ),
    ],
    ids=range(4),
)
def test_a_harmless_habit_costs_nothing(grade, files):
    evidence = grade(files, "2b")
    assert failed(evidence) == []
    assert evidence.tasks[0].stand_ins == ()
    assert evidence.violations == ()


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the syntax of 3.12")
def test_a_type_parameter_is_in_scope_in_its_annotations(grade):
    files = appended("knight2.py", "def absent[T](x: T) -> bool:\n    return x is None")
    assert failed(grade(doing("absent(1)", files), "2b", python=(3, 12))) == []


@pytest.mark.parametrize("number", ["9" * 5000, "0x" + "f" * 5000])
def test_a_huge_number_is_a_syntax_error(grade, number):
    assert mistakes(grade(appended("knight2.py", f"N = {number}"), "2a")) == ["syntax error"]
