"""Part 3: Warnsdorff's rule, which goes first where there are fewest ways onward."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from math import dist
from typing import Generic, TypeVar

from pyrsistent import PList, plist
from toolz import iterate

from knight1 import (
    PartialTour,
    Path,
    Pos,
    Squares,
    begin,
    checked,
    legal_moves,
    onward_moves,
    partial_tour,
    worth_trying,
)

T = TypeVar("T")
TieBreak = Callable[[Pos], float]


# The starter's trampoline. Python allows about 1,000 nested calls, and 50x50 takes 2,500.


@dataclass(frozen=True)
class Done(Generic[T]):
    """A final answer."""

    answer: T


Step = Done[T] | Callable[[], "Step[T]"]  # an answer, or a call that is yet to be made


def trampoline(start: Step[T]) -> T:
    """Run tail calls without growing the stack."""
    steps = iterate(lambda step: step if isinstance(step, Done) else step(), start)
    return next(step.answer for step in steps if isinstance(step, Done))


def ordered_moves(
    dim: int, path: Squares, x: Pos, tie_break: TieBreak = lambda move: 0
) -> PList[Pos]:
    """Task 3a. The legal moves from `x`, those with the fewest legal onward moves first.

    >>> ordered_moves(8, plist([(3, 4), (3, 2)]), (1, 3))
    plist([(0, 1), (0, 5), (2, 1), (2, 5)])
    """

    def rank(move: Pos) -> tuple[int, float]:
        return onward_moves(dim, path, move), tie_break(move)

    return plist(sorted(legal_moves(dim, path, x), key=rank))


class NoAnswer(Enum):
    """The two ways in which an attempt can end without a tour."""

    NO_TOUR = auto()  # it tried everything
    GAVE_UP = auto()  # it ran out of patience, so a tour may still exist


def attempt(dim: int, start: PartialTour, tie_break: TieBreak, patience: int) -> Path | NoAnswer:
    """Try moves in Warnsdorff's order, and backtrack, for at most `patience` steps."""

    def search(todo: PList[PartialTour], steps: int) -> Step[Path | NoAnswer]:
        if not todo:
            return Done(NoAnswer.NO_TOUR)
        now = todo.first
        if now.left == 0:
            return Done(now.path)
        if steps == patience:
            return Done(NoAnswer.GAVE_UP)
        moves = ordered_moves(dim, now.visited, now.path.first, tie_break)
        best_last = plist(worth_trying(dim, now, moves), reverse=True)
        return lambda: search(todo.rest.mcons(best_last), steps + 1)  # `mcons` reverses them

    return trampoline(search(plist([start]), 0))


# Idea 3: if a search drags on, start again with other ties.

SPARE_STEPS = 100  # what the first attempt may waste on backtracking. Each later one has double


def finish(dim: int, start: PartialTour) -> Path | None:
    """Make attempts until one does not give up. Each has other ties, and more patience.

    A tie goes to the move further from where the tour should end, so that it ends there.
    The bad choice behind a stall is too far back to undo, so each attempt shifts that aim.
    """
    middle = (dim // 2, dim // 2)
    column, row = start.end or middle

    def nth_attempt(n: int) -> Path | NoAnswer:
        aim = (column + n, row)  # one square further to the right each time
        patience = start.left + SPARE_STEPS * 2**n
        return attempt(dim, start, lambda x: -dist(x, aim), patience)

    outcomes = map(nth_attempt, count())  # for n = 0, 1, 2 and so on, as they are needed
    outcome = next(each for each in outcomes if each is not NoAnswer.GAVE_UP)
    return None if isinstance(outcome, NoAnswer) else outcome


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3b. One closed tour that extends `path`; None if there is none.

    A tour is closed if the knight can make one more move, back home. So leave home unvisited,
    search for a round trip that ends there, and then take that last move off.
    """
    home = checked(dim, path)[-1]
    if dim % 2 == 1:
        return None  # an odd number of jumps ends on the other colour
    start = partial_tour(dim, path, taken=path.remove(home), end=home)
    round_trip = finish(dim, start) if start else None
    return round_trip.rest if round_trip else None


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3c. One tour that extends `path`, on boards up to 50x50; None if there is none."""
    start = begin(dim, path)
    return finish(dim, start) if start else None
