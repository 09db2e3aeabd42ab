"""The index on PList can raise a mark and never lower one."""

import math
from functools import cache
from itertools import product

import pytest
from pyrsistent import plist

import knight3
from grader.assignment import limits
from grader.assignment.case import Answer
from grader.assignment.tasks import TASKS
from grader.evidence.model import Failure, Kind
from grader.examine import trial

SEED = 0
TROUBLES = (None, Kind.TIME, Kind.MEMORY, Kind.EXCEPTION, Kind.MISSED)
STALLS_ONLY_ON_22X22 = (None, Kind.TIME, None)  # of 15x15, 22x22 and 50x50


@cache
def tour_from(dim, start):
    return list(knight3.first_tour_heuristic(dim, plist([start])))


def examined(trouble_with_the_index, stalls_without_it_on=None):
    """How 3c goes for code as slow as the plain solution, and each start made without the index."""
    plain_starts = []

    def ask(function, case, seconds):
        if not case.is_large or len(case.route) > 1:
            return Answer(case)
        if case.indexed:
            trouble, spent = trouble_with_the_index(case), case.dim**2 / 10_000
        else:
            trouble = Kind.TIME if case.dim == stalls_without_it_on else None
            spent = 9 * (case.dim / 50) ** 4
            plain_starts.append((case.dim, case.route[0], seconds))
        if trouble:
            return Answer(case, failure=Failure(trouble, "It failed."), seconds=seconds)
        return Answer(case, tour_from(case.dim, case.route[0]), seconds=spent)

    return trial.run(TASKS["3c"], SEED, ask), plain_starts


def test_a_quick_pass_tours_every_board_and_waits_only_for_the_small_ones():
    result, plain_starts = examined(lambda case: None)
    assert result.failure is None
    assert [len(tour) for tour in result.tours] == [64, 225, 484, 2500]
    assert [dim for dim, _, _ in plain_starts] == [8, 15]


@pytest.mark.parametrize("stalls_on", [None, 22, 50])
def test_after_any_failure_with_the_index_all_goes_as_if_there_were_none(stalls_on):
    expected, expected_starts = without_the_index(stalls_on)
    assert (expected.failure is None) == (stalls_on is None)
    for troubles in product(TROUBLES, repeat=3):
        if any(troubles) and troubles != STALLS_ONLY_ON_22X22:
            result, plain_starts = examined(on_each_board(*troubles), stalls_on)
            assert plain_starts == expected_starts, troubles
            assert result.failure == expected.failure, troubles


@pytest.mark.parametrize("stalls_on", [None, 22, 50])
def test_a_tour_that_is_found_while_the_walking_is_counted_is_a_pass(stalls_on):
    _, expected_starts = without_the_index(stalls_on)
    result, plain_starts = examined(on_each_board(*STALLS_ONLY_ON_22X22), stalls_on)
    assert plain_starts == [start for start in expected_starts if start[0] < 50]
    assert (result.failure is None) == (stalls_on != 22)


def on_each_board(*troubles):
    return lambda case: troubles[(15, 22, 50).index(case.dim)]


@cache
def without_the_index(stalls_on):
    return examined(lambda case: Kind.EXCEPTION, stalls_on)


def test_a_stall_is_counted_against_the_limit_that_each_start_would_have_had():
    allowed = []

    def trouble(case):
        if case.most_walking < math.inf:
            allowed.append((case.route[0], case.most_walking / limits.MOST_WALKING_A_SECOND))
            return Kind.STALL
        return Kind.TIME if case.dim == 50 else None

    result, plain_starts = examined(trouble)
    by_the_clock, timed_starts = without_the_index(50)
    assert allowed == [(start, pytest.approx(s)) for dim, start, s in timed_starts if dim == 50]
    assert [dim for dim, _, _ in plain_starts] == [8, 15, 22]
    assert result.failure == by_the_clock.failure
