"""The call that is named is the innermost wrong one, and nothing is claimed of correct work."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.case import search_case
from grader.assignment.tasks import COUNT_TOURS, FUNCTIONS, TASK_OF
from grader.evidence.model import Settings
from grader.examine.submission import read
from grader.examine.variants import Setup
from grader.examine.watching import watched
from grader.faults.first import first_fault
from grader.faults.tree import tree_of
from grader.mistakes.naming import advice_on
from tests.support import GOOD, PLAIN, ROOT, appended, edited, files_of

SOLVED = files_of(PLAIN)
# On 5x5, with seven squares left and two tours.
NEWEST_FIRST = (
    *((1, 2), (3, 1), (1, 0), (0, 2), (1, 4), (3, 3), (4, 1), (2, 0), (0, 1)),
    *((1, 3), (3, 4), (4, 2), (3, 0), (1, 1), (0, 3), (2, 4), (4, 3), (2, 2)),
)
CASE = search_case(5, NEWEST_FIRST[::-1], 1000)
COUNTING = """
def count_tours(dim, path):
    if {full}:
        return {one}
    moves = legal_moves(dim, path, {knight})
    return {total}(count_tours(dim, {longer}) for move in {moves}){extra}
"""
RIGHT = {"full": "len(path) == dim * dim", "one": "1", "knight": "path.first", "total": "sum"}
RIGHT |= {"longer": "path.cons(move)", "moves": "moves", "extra": ""}


def counting(**slips):
    return appended("knight1.py", COUNTING.format(**RIGHT | slips), SOLVED)


def fault_in(files, function, case, sandbox):
    code, setup = read(files, Settings()), Setup(TASK_OF[function.name].file)
    seen = watched((function, case), code, setup, Settings(), sandbox)
    return first_fault(tree_of(seen.notes.calls, case), function)


def every_path(route):
    """Worked out apart from the grader's own board."""
    yield route
    x, y = route[-1]
    for square in ((a, b) for a in range(5) for b in range(5)):
        if abs((square[0] - x) * (square[1] - y)) == 2 and square not in route:
            yield from every_path((*route, square))


@settings(max_examples=15)
@given(st.sampled_from(list(every_path(CASE.route))))
def test_a_fault_planted_in_any_one_call_is_found_in_that_call(sandbox, route):
    is_the_one = f"(tuple(path) == {route[::-1]})"
    files = counting(one=f"1 + {is_the_one}", extra=f" + {is_the_one}")
    assert fault_in(files, COUNT_TOURS, CASE, sandbox).call.route == route


@pytest.mark.parametrize("files", [SOLVED, GOOD, files_of(ROOT)], ids=["plain", "good", "model"])
@pytest.mark.parametrize("name", [n for n, each in FUNCTIONS.items() if not each.has_stand_in])
def test_nothing_is_claimed_of_a_correct_search(sandbox, files, name):
    function = FUNCTIONS[name]
    cases = [case for case in function.cases(0) if 3 < case.steps < 30 and case.dim < 8]
    assert cases
    assert [fault_in(files, function, case, sandbox) for case in cases[:3]] == [None] * 3


@pytest.mark.parametrize(
    ("slips", "said"),
    [
        ({"one": "0"}, "the board is full. That is one tour, so the result should be 1"),
        ({"full": "not legal_moves(dim, path, path.first)"}, "That is a dead end"),
        ({"moves": "moves[:1]"}, "leads to a tour, and was never searched"),
        ({"knight": "path[-1]"}, "where the path began, but the knight is on"),
        ({"knight": "path.rest.first if path.rest else path.first"}, "but the knight is on"),
        ({"longer": "plist([*path, move])"}, "not the path so far with a move in front"),
        (
            {"total": "(lambda counts: max([0, *counts]))"},
            "the searches one move on were right: 1 after",
        ),
    ],
    ids=str,
)
def test_each_kind_of_fault_is_said_in_a_lecturers_words(grade, slips, said):
    assert said in advice_on(grade(counting(**slips), "1c").tasks[0].failure)


def test_a_helper_that_starts_from_another_path_is_named(sandbox):
    helper = f"""
from pyrsistent import plist
def whole(dim, p):
    return plist({CASE.tours[0]})
def first_tour(dim, path):
    return whole(dim, plist([path.first]))
"""
    files = appended("knight2.py", helper, SOLVED)
    fault = fault_in(files, FUNCTIONS["first_tour"], CASE, sandbox)
    assert (fault.diagnosis.variant, fault.diagnosis.details["name"]) == ("another_path", "whole")


def test_nothing_is_claimed_of_the_steps_of_a_students_own_helper(sandbox):
    helper = """
def count_tours(dim, path):
    def go(p):
        if len(p) == dim * dim:
            return 1
        return sum(go(p.cons(move)) for move in legal_moves(dim, p, p.first)[:1])
    return go(path)
"""
    assert not fault_in(
        appended("knight1.py", helper, SOLVED), COUNT_TOURS, CASE, sandbox
    ).diagnosis


@pytest.mark.parametrize(
    ("task", "old", "new", "said"),
    [
        ("1b", "in JUMPS)", "in JUMPS[1:-1])", "never about"),
        ("1b", "x[1] + dy", "x[1] + dx", "not a knight's jump"),
        ("1b", "if is_legal(dim, path, move)", "if is_legal(dim, path, move) or 1", "refuses"),
        ("1b", "if is_legal(dim, path, move)", "if is_legal(dim, path, x)", "only about `x`"),
        ("3a", "path, move))", "path, x))", "from `x`"),
        ("3a", "path, move))", "plist(), move))", "a path that is not the one"),
    ],
)
def test_a_list_of_moves_is_compared_with_what_it_asked(grade, task, old, new, said):
    files = edited(f"knight{task[0]}.py", old, new, SOLVED)
    assert said in advice_on(grade(files, task).tasks[0].failure)
