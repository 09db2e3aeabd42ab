import random

import pytest
from pyrsistent import plist

from grader.assignment import board, cases
from knight1 import count_tours, enum_tours
from knight2 import first_tour
from knight3 import first_closed_tour_heuristic, first_tour_heuristic
from tests.bench import sweep
from tests.support import ROOT, failed, files_of

SEARCHES = [count_tours, enum_tours, first_tour, first_closed_tour_heuristic, first_tour_heuristic]


def test_it_earns_full_marks_with_no_findings(grade):
    evidence = grade(files_of(ROOT))
    assert (failed(evidence), evidence.violations, evidence.types.status) == ([], (), "passed")


def test_known_counts():
    counts = {square: count_tours(5, plist([square])) for square in board.squares(5)}
    assert [counts[s] for s in [(0, 0), (0, 2), (1, 1), (2, 2), (0, 1)]] == [304, 56, 56, 64, 0]
    assert sum(counts.values()) == 1728


@pytest.mark.parametrize(("closed", "total"), [(False, 32_499), (True, 22_080)])
def test_a_sample_of_the_sweep(closed, total):
    starts = sweep.starts(closed)
    assert len(starts) == total
    for start in random.Random(1).sample(starts, 40) + starts[:100]:
        sweep.seconds_to_solve(start)  # asserts that the referee accepts the tour


@pytest.mark.parametrize("seed", range(8))
def test_pruning_loses_no_tour_and_keeps_the_clockwise_order(seed):
    for case in cases.required("2b", seed) + cases.required("3b", seed):
        path, tours = plist(case.path), [plist(reversed(tour)) for tour in case.tours]
        assert list(enum_tours(case.dim, path)) == tours
        assert first_tour(case.dim, path) == next(iter(tours), None)
        assert first_tour_heuristic(case.dim, path) in (tours or [None])
        closed = [tour for tour in tours if board.is_closed(tuple(tour))]
        assert first_closed_tour_heuristic(case.dim, path) in (closed or [None])


def test_parity_is_answered_without_searching():
    assert first_tour(49, plist([(0, 1)])) is None
    assert first_tour_heuristic(49, plist([(0, 1)])) is None
    assert first_tour_heuristic(16, plist([(13, 11), (14, 13), (15, 11)])) is None  # a dead end
    assert first_closed_tour_heuristic(49, plist([(0, 0)])) is None


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([], "empty"),
        ([(5, 0)], "off the 5x5"),
        ([(0, 0), (1, 2), (0, 0)], "repeats"),
        ([(1, 1), (0, 0)], "not a knight's move"),
    ],
)
def test_a_bad_path_is_refused(search, path, words):
    with pytest.raises(ValueError, match=words):
        search(5, plist(path))
