import hashlib
from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from grader.assignment import board, cases, puzzles
from grader.assignment.case import Answer, Case, search_case
from grader.assignment.referee import tour_failure
from grader.assignment.tasks import FUNCTIONS, TASKS
from grader.evidence.model import Kind
from grader.evidence.values import Other
from grader.examine.trial import required


def judge(name, case, value):
    return FUNCTIONS[name].judged(Answer(case, value)).failure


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
        failure = tour_failure(dim, kept, route, closed)
        return failure and failure.kind

    assert kind(tour, tour[:i]) is None
    assert kind((*tour[:i], (dim, 0), *tour[i + 1 :])) == Kind.OFF_BOARD
    assert kind((*tour[:i], (0, -1), *tour[i + 1 :])) == Kind.OFF_BOARD
    assert kind((*tour[: i + 1], tour[i - 1], *tour[i + 2 :])) == Kind.REVISIT
    assert kind(tour[:i] + tour[i + 1 :]) == Kind.NOT_A_JUMP
    assert kind(tour[: i + 1]) == Kind.INCOMPLETE
    assert kind(tour[::-1]) == kind(()) == Kind.PATH_LOST
    assert kind(tour, closed=True) == (
        None if board.is_jump(tour[0], tour[-1]) else Kind.NOT_CLOSED
    )


@given(tours, st.data())
def test_any_changed_square_is_caught(made, data):
    dim, tour = made
    i = data.draw(st.integers(0, len(tour) - 1))
    square = data.draw(st.tuples(st.integers(-1, dim), st.integers(-1, dim)))
    assume(square != tour[i])
    assert tour_failure(dim, tour[:1], (*tour[:i], square, *tour[i + 1 :]), False)


def test_an_enumeration_has_each_tour_once():
    case = next(c for c in cases.all_tours(0) if c.answers[1:])
    paths = [list(reversed(tour)) for tour in case.answers]
    assert judge("enum_tours", case, paths[::-1]) is None
    assert judge("enum_tours", case, paths[1:]).kind == Kind.MISSED
    assert judge("enum_tours", case, [*paths, paths[0]]).kind == Kind.TOUR_TWICE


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
    failure = judge(function, search_case(1, ((0, 0),), 9), value)
    assert failure.kind == "type"
    assert words in failure.message


def test_any_order_of_ties_is_accepted():
    case = Case(8, (), (0, 0))
    assert (
        judge("ordered_moves", case, [(1, 2), (2, 1)])
        is judge("ordered_moves", case, [(2, 1), (1, 2)])
        is None
    )
    assert judge("ordered_moves", Case(8, ((4, 0),), (0, 0)), [(1, 2), (2, 1)]).kind == "order"


def test_the_graders_own_search_gives_the_known_counts():
    found, steps = board.exhaust(5, ((2, 2),), 10**6)
    assert len(found) == 64
    assert board.exhaust(5, ((2, 2),), steps - 1) is None


@pytest.mark.parametrize("seed", range(10))
def test_every_seed_has_the_families_that_catch_known_mistakes(seed):
    for task in ("1c", "2b", "3b", "3c"):
        made = [case for _, case in required(TASKS[task], seed)]
        assert any(puzzles.detour(case) and not puzzles.clockwise_luck(case) for case in made)
        assert any(c.left and c.tours and all(map(board.is_closed, c.tours)) for c in made)
        assert any(case.left == 1 and not case.tours for case in made)
        assert any(case.dim > 1 and not case.left for case in made)
    closing = {
        (tour[0][0] - tour[-1][0], tour[0][1] - tour[-1][1])
        for case in cases.closed_tour(seed)
        for tour in case.answers
    }
    assert closing == set(board.JUMPS)
    tours = [tour for case in cases.closed_tour(seed) for tour in case.answers]
    assert len({tour[0] for tour in tours}) == len({tour[-1] for tour in tours}) == 36


def first_move(case):
    """Which legal move, counted clockwise, every answer begins with. None if they differ."""
    options = board.moves(case.dim, case.route, case.route[-1])
    taken = {options.index(tour[len(case.route)]) for tour in case.answers if options}
    return taken.pop() if len(taken) == 1 else None


@pytest.mark.parametrize("seed", range(10))
def test_every_seed_has_every_boundary(seed):
    lists = [board.moves(case.dim, case.route, case.x) for case in cases.move_lists(seed)]
    assert set(map(len, lists)) == set(range(9))
    clockwise_pairs = {
        pair
        for c in cases.move_rankings(seed)
        for pair in combinations(board.onward(c.dim, c.route, board.moves(c.dim, c.route, c.x)), 2)
    }
    assert all({(n, n + 1), (n + 1, n)} <= clockwise_pairs for n in range(8))
    for family, latest in [(cases.one_tour, 5), (cases.all_tours, 5), (cases.closed_tour, 3)]:
        made = list(family(seed))
        assert set(map(first_move, made)) >= set(range(7))
        assert set(map(puzzles.detour, made)) >= set(range(latest + 1))
    for closed, latest in [(False, 6), (True, 4)]:
        made = list(puzzles.late_ties(seed, closed))
        assert [max(puzzles.place(case, way) for case in made) for way in (1, -1)] == [latest] * 2
    assert {c.dim for c in cases.large_tour(seed) if puzzles.detour(c)} >= {10, 17, 50}


def test_large_cases_offer_twelve_starts_and_lead_with_a_screened_one():
    for starts in cases.open_starts(5):
        assert len(set(starts)) == 12
        assert len(board.warnsdorff(starts[0].dim, starts[0].route[0])) == starts[0].dim ** 2


def test_a_seed_gives_the_same_cases_on_every_interpreter():
    def digest(seed):
        calls = [case.as_python() for task in TASKS.values() for _, case in required(task, seed)]
        return hashlib.sha256("".join(calls).encode()).hexdigest()[:12]

    assert digest(1) != digest(0) == "19fefc5e5a7f"
