"""Part 3: Warnsdorff's rule, which goes first where there are fewest ways onward."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import count
from math import dist
from typing import Generic, TypeVar

from pyrsistent import PList, plist
from toolz import iterate

from knight1 import Path, Pos, Position, legal_moves, onward_moves, set_out, worth_trying
from knight2 import first

T = TypeVar("T")
TieBreak = Callable[[Pos], float]


def ordered_moves(
    dim: int, path: Container[Pos], x: Pos, tie_break: TieBreak = lambda move: 0
) -> PList[Pos]:
    """Task 3a. The legal moves from `x`, those with the fewest legal onward moves first.

    >>> ordered_moves(8, plist([(3, 4), (3, 2)]), (1, 3))
    plist([(0, 1), (0, 5), (2, 1), (2, 5)])
    """

    def rank(move: Pos) -> tuple[int, float]:
        return onward_moves(dim, path, move), tie_break(move)

    return plist(sorted(legal_moves(dim, path, x), key=rank))


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3b. One closed tour that extends `path`; None if there is none."""
    start = set_out(dim, path, closed=True)
    round_trip = finish(dim, start) if start else None
    return round_trip.rest if round_trip else None  # less the move back home


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3c. One tour that extends `path`, on boards up to 50x50; None if there is none."""
    start = set_out(dim, path)
    return finish(dim, start) if start else None


NO_TOUR: Path = plist()


def attempt(dim: int, start: Position, tie_break: TieBreak, patience: int) -> Path | None:
    """Try moves in Warnsdorff's order, and backtrack: the search behind both 3b and 3c.

    It gives a tour, or NO_TOUR once it has tried everything, or None after `patience` steps.
    """

    def search(todo: PList[Position], steps: int) -> Step[Path | None]:
        if not todo:
            return Done(NO_TOUR)
        now = todo.first
        if now.left == 0:
            return Done(now.path)
        if steps == patience:
            return Done(None)
        moves = ordered_moves(dim, now.visited, now.path.first, tie_break)
        best_last = plist(worth_trying(dim, now, moves), reverse=True)
        return lambda: search(todo.rest.mcons(best_last), steps + 1)  # `mcons` reverses them

    return trampoline(search(plist([start]), 0))


# Idea 3: if a search drags on, start again with other ties.


def finish(dim: int, start: Position) -> Path | None:
    """Make attempts until one has an answer. Each has other ties, and more patience.

    A tie goes to the move further from where the tour should end, so that it ends there.
    The bad choice behind a stall is too far back to undo, so each attempt shifts that aim.
    """
    a, b = start.end or (dim // 2, dim // 2)

    def numbered(n: int) -> Path | None:
        return attempt(dim, start, lambda x: -dist(x, (a + n, b)), start.left + 100 * 2**n)

    return first(count(), numbered) or None  # to `first`, NO_TOUR is a result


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
