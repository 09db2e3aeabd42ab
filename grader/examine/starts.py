"""Which starts to offer on a large board, and for how long. Pure."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from grader.assignment import limits, ties
from grader.assignment.board import Route, warnsdorff
from grader.assignment.case import Case
from grader.evidence.model import Pos

_WORTH_PLANNING = 5.0  # seconds for each start. Below this, it is cheap just to try them all
_LEAST_STARTS = 4  # for ties that cannot be foreseen, however slow the search is
_HASTY_STARTS = 2


class Patience(Enum):
    """How many starts to offer on each board."""

    EVERY_START = auto()
    HASTY = auto()  # the first few, as a stall is not yet the last word
    ONE_START = auto()  # for the grader's own ties, which finish from any


def attempts(
    starts: Sequence[Case], seconds: float, tours: Sequence[Route], patience: Patience
) -> list[tuple[Case, float]]:
    """Each start to try, in order, with its limit. `tours` are the search's own, on smaller boards.

    A slow search can afford few starts, so it is given those from which its ties will finish.
    """
    last_chance = limits.last_chance_seconds(seconds)
    affordable = 1 + int(max(limits.BOARD_SECONDS - last_chance, 0) // seconds)
    if patience == Patience.ONE_START:
        starts = starts[:1]
    elif seconds < _WORTH_PLANNING:
        starts = starts[:affordable]
    elif ties.go_towards_the_centre(seen := ties.ties_in(tours)):
        starts = starts[:1]  # no start will do for these
    elif ties.fixed_order(seen):
        starts = likeliest_first(starts, tours)[:affordable]
    else:
        starts = starts[: max(affordable, _LEAST_STARTS)]
    planned = [*((case, seconds) for case in starts[:-1]), (starts[-1], last_chance)]
    hasty = _HASTY_STARTS if seconds < _WORTH_PLANNING else 1
    return planned[:hasty] if patience == Patience.HASTY else planned


def likeliest_first(starts: Sequence[Case], tours: Sequence[Route]) -> Sequence[Case]:
    """The starts, with those from which the search's own ties go furthest at the front."""
    seen = ties.ties_in(tours)
    if ties.go_towards_the_centre(seen):
        return starts[:1]
    order = ties.fixed_order(seen)
    if not order:
        return starts
    return sorted(starts, key=lambda case: -_squares_reached(case.dim, case.route[0], order))


@lru_cache(maxsize=1024)  # most of a class breaks ties in the same way
def _squares_reached(dim: int, start: Pos, order: tuple[Pos, ...]) -> int:
    return len(warnsdorff(dim, start, order))
