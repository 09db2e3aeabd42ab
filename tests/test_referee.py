import hashlib

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from grader.assignment import board, cases, puzzles
from grader.assignment.case import Case, search_case
from grader.assignment.referee import judge, tour_fault
from grader.assignment.tasks import TASKS
from grader.values import Other

tours = st.builds(
    lambda dim, index: (dim, puzzles.tour(1, dim, False, index)),
    st.integers(5, 9),
    st.integers(0, 500),
)


@given(tours, st.data())
def test_each_kind_of_damage_is_named(made, data):
    dim, tour = made
    i = data.draw(st.integers(1, len(tour) - 2))

    def kind(route, kept=tour[:1], closed=False):
        fault = tour_fault(dim, kept, route, closed)
        return fault and fault.kind

    assert kind(tour, tour[:i]) is None
    assert kind((*tour[:i], (dim, 0), *tour[i + 1 :])) == "off-board"
    assert kind((*tour[:i], (0, -1), *tour[i + 1 :])) == "off-board"
    assert kind((*tour[: i + 1], tour[i - 1], *tour[i + 2 :])) == "repeat"
    assert kind(tour[:i] + tour[i + 1 :]) == "not-a-jump"
    assert kind(tour[: i + 1]) == "incomplete"
    assert kind(tour[::-1]) == kind(()) == "path-lost"
    assert kind(tour, closed=True) == (None if board.is_jump(tour[0], tour[-1]) else "not-closed")


@given(tours, st.data())
def test_any_changed_square_is_caught(made, data):
    dim, tour = made
    i = data.draw(st.integers(0, len(tour) - 1))
    square = data.draw(st.tuples(st.integers(-1, dim), st.integers(-1, dim)))
    assume(square != tour[i])
    assert tour_fault(dim, tour[:1], (*tour[:i], square, *tour[i + 1 :]), False)


def test_an_enumeration_has_each_tour_once():
    case = next(c for c in cases.required("1c", 0) if c.function == "enum_tours" and c.answers[1:])
    paths = [list(reversed(tour)) for tour in case.answers]
    assert judge(case, paths[::-1]) is None
    assert judge(case, paths[1:]).kind == "missed"
    assert judge(case, [*paths, paths[0]]).kind == "repeat-tour"


@pytest.mark.parametrize(
    ("function", "value", "words"),
    [
        ("count_tours", True, "a bool"),
        ("first_tour", Other("list", "[(0, 0)]"), "a list"),
        ("first_tour", ((0, 0),), "a tuple"),
        ("first_tour", [(False, False)], "holds a tuple"),
        ("enum_tours", [(0, 0)], "a PList"),
        ("enum_tours", None, "None"),
    ],
)
def test_a_wrong_type_is_named(function, value, words):
    fault = judge(search_case(function, 1, ((0, 0),), 9), value)
    assert fault.kind == "type"
    assert words in fault.message


def test_any_order_of_ties_is_accepted():
    case = Case("ordered_moves", 8, (), (0, 0))
    assert judge(case, [(1, 2), (2, 1)]) is judge(case, [(2, 1), (1, 2)]) is None
    assert judge(Case("ordered_moves", 8, ((4, 0),), (0, 0)), [(1, 2), (2, 1)]).kind == "order"


def test_the_graders_own_search_gives_the_known_counts():
    found, steps = board.exhaust(5, ((2, 2),), 10**6)
    assert len(found) == 64
    assert board.exhaust(5, ((2, 2),), steps - 1) is None


@pytest.mark.parametrize("seed", range(25))
def test_every_seed_has_the_families_that_catch_known_mistakes(seed):
    for task in ("1c", "2b", "3b", "3c"):
        made = cases.required(task, seed)
        assert any(puzzles.detour(case) and not puzzles.clockwise_luck(case) for case in made)
        assert any(c.left and c.tours and all(map(board.is_closed, c.tours)) for c in made)
        assert any(case.left == 1 and not case.tours for case in made)
        assert any(case.dim > 1 and not case.left for case in made)
    closing = {
        (tour[0][0] - tour[-1][0], tour[0][1] - tour[-1][1])
        for case in cases.required("3b", seed)
        for tour in case.answers
    }
    assert closing == set(board.JUMPS)


def test_large_cases_offer_twelve_starts_and_lead_with_a_screened_one():
    for starts in cases.large("3c", 5):
        assert len(set(starts)) == 12
        assert len(board.warnsdorff(starts[0].dim, starts[0].route[0])) == starts[0].dim ** 2


def test_a_seed_gives_the_same_cases_on_every_interpreter():
    def digest(seed):
        calls = [case.call for task in TASKS for case in cases.required(task, seed)]
        return hashlib.sha256("".join(calls).encode()).hexdigest()[:12]

    assert digest(1) != digest(0) == "006e10bc2044"
