"""Part 3: Warnsdorff's rule, which goes first where there are fewest ways onward.

The rule is nearly always right. When it is wrong, the bad move is usually too far
back for backtracking to reach, so a search that drags on starts again with other ties.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import count
from math import dist
from typing import Generic, Literal, TypeVar

from pyrsistent import PList, plist, pvector
from toolz import iterate

from knight1 import (
    Board,
    Path,
    Pos,
    checked,
    empty_grid,
    exits,
    free_neighbours,
    hopeless,
    legal_moves,
    play,
    put,
    set_up,
    wrong_colour,
)

T = TypeVar("T")


def ordered_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    """The legal moves from `x`, fewest onward moves first. Ties stay clockwise.

    >>> ordered_moves(8, plist([(3, 4), (3, 2)]), (1, 3))
    plist([(0, 1), (0, 5), (2, 1), (2, 5)])
    """
    return plist(sorted(legal_moves(dim, path, x), key=lambda m: len(legal_moves(dim, path, m))))


# Python gives every call a stack frame, and a 50x50 tour is 2,500 calls deep.
# So a function returns its tail call, unmade, and a trampoline makes it.


@dataclass(frozen=True)
class Done(Generic[T]):
    """The end of a chain of tail calls."""

    value: T


Bounce = Done[T] | Callable[[], "Bounce[T]"]


def trampoline(start: Bounce[T]) -> T:
    """Make each call that the last one returned, until one is Done.

    >>> def countdown(n):
    ...     return partial(countdown, n - 1) if n else Done("lift-off")
    >>> trampoline(countdown(100_000))
    'lift-off'
    """
    bounces = iterate(lambda call: call if isinstance(call, Done) else call(), start)
    return next(bounce.value for bounce in bounces if isinstance(bounce, Done))


# One search serves both kinds of tour

Todo = PList[tuple[Board, Pos]]  # the moves not yet tried, best first, each with its board
Outcome = Path | Literal["gave up"] | None


def attempt(start: Board, focus: Pos, patience: int) -> Outcome:
    """Finish `start` within `patience` steps, keeping any dead end for last.

    Of two squares with equally few exits, the one further from `focus` goes first.
    """

    def choices(board: Board) -> Iterator[tuple[Board, Pos]]:
        """The moves to try, worst first, since `mcons` reverses them."""
        return (
            (board, x)
            for x in sorted(board.moves, key=lambda x: (-exits(board.grid, x), dist(x, focus)))
            if x not in board.dead_ends or board.free == 1
        )

    def search(board: Board, todo: Todo, steps: int) -> Bounce[Outcome]:
        if not board.free:
            return Done(board.path)
        if steps == patience:
            return Done("gave up")
        untried = todo if hopeless(board) else todo.mcons(choices(board))
        if not untried:
            return Done(None)
        return partial(search, play(*untried.first), untried.rest, steps + 1)

    return trampoline(search(start, plist(), 0))


def finish(dim: int, board: Board) -> Path | None:
    """Attempt `board` until there is an answer, shifting the focus each time.

    The focus is where the tour is likely to end: its dead end, or else the middle.
    Patience grows without bound, so some attempt runs to its end: None means no tour.
    """
    a, b = board.dead_ends[0] if board.dead_ends else (dim // 2, dim // 2)
    outcomes = (attempt(board, (a + n, b), board.free + 100 * 2**n) for n in count())
    return next(outcome for outcome in outcomes if outcome != "gave up")


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    """A tour that extends `path`; None if there is none.

    >>> len(first_tour_heuristic(50, plist([(0, 0)])))
    2500
    """
    if wrong_colour(dim, checked(dim, path)):
        return None
    return finish(dim, set_up(dim, path))


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    """A closed tour that extends `path`; None if there is none.

    A closed tour is a tour with one more move, back home. So home stays free, as the
    one dead end allowed, with a spare exit so that it is not counted as one again.
    On an odd board home has the wrong colour to come last, so that is hopeless at once.

    >>> first_closed_tour_heuristic(6, plist([(0, 0)])).first in [(1, 2), (2, 1)]
    True
    """
    home, onward = checked(dim, path)[-1], path.reverse().rest
    grid = empty_grid(dim)
    spare = put(grid, home, exits(grid, home) + 1)
    at_home = Board(plist([home]), free_neighbours(grid, home), spare, dim * dim, pvector([home]))
    round_trip = finish(dim, reduce(play, onward, at_home))
    return None if round_trip is None else round_trip.rest
