"""Part 1: how a knight moves, and every tour that extends a path.

Nothing is used before it is defined. Tasks 1a and 1b come first, then two ideas that only make
the searches faster, and then task 1c, which uses them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple, Protocol

from pyrsistent import PList, PVector, plist, pvector
from toolz import mapcat, sliding_window

Pos = tuple[int, int]  # (x, y), with (0, 0) at the bottom left
Path = PList[Pos]  # the newest move is path.first, and the start is path[-1]

JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


class Squares(Protocol):
    """Anything that can answer `x in squares`: a Path, or the faster Visited below."""

    def __contains__(self, x: Pos, /) -> bool: ...


def is_legal(dim: int, path: Squares, x: Pos) -> bool:
    """Task 1a. Whether `x` is on the `dim` by `dim` board and not in `path`."""
    a, b = x
    return 0 <= a < dim and 0 <= b < dim and x not in path


@cache  # a search asks about each square many times
def jumps(x: Pos) -> tuple[Pos, ...]:
    """The eight squares one jump from `x`, on the board or not."""
    a, b = x
    return tuple([(a + dx, b + dy) for dx, dy in JUMPS])


def legal_moves(dim: int, path: Squares, x: Pos) -> PList[Pos]:
    """Task 1b. The legal squares one jump from `x`, clockwise from (+1, +2).

    >>> legal_moves(8, plist(), (7, 7))
    plist([(6, 5), (5, 6)])
    """
    return plist([move for move in jumps(x) if is_legal(dim, path, move)])


def onward_moves(dim: int, path: Squares, x: Pos) -> int:
    """`len(legal_moves(dim, path, x))`, without building the PList."""
    return len([move for move in jumps(x) if is_legal(dim, path, move)])


# Idea 1: `x not in path` need not walk a list. A search keeps the visited squares beside its path.


@dataclass(frozen=True)
class Visited:
    """A flag for each square. Adding a square copies one column, and shares the others."""

    columns: PVector[PVector[bool]]

    def __contains__(self, x: Pos) -> bool:
        return self.columns[x[0]][x[1]]

    def add(self, x: Pos) -> "Visited":
        return Visited(self.columns.set(x[0], self.columns[x[0]].set(x[1], True)))


class PartialTour(NamedTuple):
    """A path, and what a search knows about it."""

    path: Path
    visited: Visited
    left: int  # how many moves are still to make
    end: Pos | None  # where the tour must end, once that is known


# Idea 2: skip a move that strands a square.
#
#   4  .  .  .  a  .     The knight is on K, and has visited every dot. Six moves are left.
#   3  .  B  .  .  .     The squares in capitals have one colour, and the rest have the other.
#   2  .  .  C  .  K
#   1  d  .  e  .  .     F is stranded: its only way in is from e, so it has no way out.
#   0  .  .  .  .  F     The tour must therefore end on F. It can, as six jumps from K end on
#      0  1  2  3  4     K's colour. After a, going to B would strand C as well. A tour has
#                        only one end, so that move is skipped.


def colour(x: Pos) -> int:
    """0 for the colour of (0, 0), and 1 for the other. Every jump changes it."""
    return (x[0] + x[1]) % 2


def ending_on(dim: int, now: PartialTour, stranded: tuple[Pos, ...]) -> PartialTour | None:
    """`now`, made to end on its stranded square; None if no tour could end there."""
    if not stranded:
        return now
    end = stranded[0]
    is_the_only_end = len(stranded) == 1 and now.end in (None, end)
    if not is_the_only_end:
        return None
    has_the_last_colour = colour(end) == (colour(now.path.first) + now.left) % 2
    if not has_the_last_colour:
        return None
    has_a_way_in = onward_moves(dim, now.visited, end) > 0
    return PartialTour(now.path, now.visited, now.left, end) if has_a_way_in else None


def worth_trying(dim: int, now: PartialTour, moves: PList[Pos]) -> Iterator[PartialTour]:
    """The partial tours after each of `moves`, less those that cannot become a tour.

    A square that the knight passes over needs two onward moves: a way in and a way out.
    With fewer it is stranded, and the tour can only end there.
    """
    # The knight could enter any of these now. Those that it does not enter are stranded.
    at_risk = tuple([x for x in moves if onward_moves(dim, now.visited, x) < 2])
    for move in moves:
        ends_too_soon = move == now.end and now.left > 1
        if not ends_too_soon:
            moved = PartialTour(now.path.cons(move), now.visited.add(move), now.left - 1, now.end)
            stranded = tuple([x for x in at_risk if x != move])
            after_move = ending_on(dim, moved, stranded)
            if after_move is not None:
                yield after_move


# From the given path to where a search begins.


def checked(dim: int, path: Path) -> Path:
    """`path`, if a knight could have walked it. Otherwise a ValueError says why not."""
    if not path:
        raise ValueError("the path is empty: it needs a start square")
    for x in path:
        if not is_legal(dim, (), x):
            raise ValueError(f"{x} is off the {dim}x{dim} board")
    for x, twin in sliding_window(2, sorted(path)):
        if x == twin:
            raise ValueError(f"the path repeats {x}")
    for new, old in sliding_window(2, path):
        if new not in jumps(old):
            raise ValueError(f"{old} to {new} is not a knight's move")
    return path


def partial_tour(dim: int, path: Path, taken: Path, end: Pos | None) -> PartialTour | None:
    """The knight on `path`, with every square but those `taken` to visit; None if it cannot."""
    empty_board = Visited(pvector([pvector([False] * dim)] * dim))
    visited = reduce(Visited.add, taken, empty_board)
    moves = jumps(path.first)
    free = ((a, b) for a in range(dim) for b in range(dim) if (a, b) not in visited)
    stranded = tuple(x for x in free if x not in moves and onward_moves(dim, visited, x) < 2)
    return ending_on(dim, PartialTour(path, visited, dim * dim - len(taken), end), stranded)


def begin(dim: int, path: Path) -> PartialTour | None:
    """Where a search begins, after the moves of `path`; None if no tour can follow them."""
    home = checked(dim, path)[-1]
    if dim % 2 == 1 and colour(home) == 1:
        return None  # colour 0 has one square more, so a tour starts and ends on it
    return partial_tour(dim, path, taken=path, end=None)


# The search itself.


def tours(dim: int, path: Path) -> Iterator[Path]:
    """A full board is a tour. Otherwise, make each legal move and gather what follows."""

    def search(now: PartialTour) -> Iterator[Path]:
        if now.left == 0:
            return iter([now.path])
        moves = legal_moves(dim, now.visited, now.path.first)
        return mapcat(search, worth_trying(dim, now, moves))

    start = begin(dim, path)
    return search(start) if start else iter(())


def count_tours(dim: int, path: Path) -> int:
    """Task 1c. How many tours extend `path`."""
    return sum(1 for _ in tours(dim, path))


def enum_tours(dim: int, path: Path) -> PList[Path]:
    """Task 1c. All the tours that extend `path`."""
    return plist(tours(dim, path))
