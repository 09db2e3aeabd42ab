"""Part 1: how a knight moves, and every tour that extends a path.

The tasks come first. Below them are two ideas that only make the searches faster.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from pyrsistent import PList, PVector, plist, pvector
from toolz import count, mapcat, sliding_window

Pos = tuple[int, int]  # (x, y), with (0, 0) at the bottom left
Path = PList[Pos]  # the newest move is path.first, and the start is path[-1]

JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def is_legal(dim: int, path: Container[Pos], x: Pos) -> bool:
    """Task 1a. Whether `x` is on the `dim` by `dim` board and not in `path`."""
    a, b = x
    return 0 <= a < dim and 0 <= b < dim and x not in path


def legal_moves(dim: int, path: Container[Pos], x: Pos) -> PList[Pos]:
    """Task 1b. The legal squares one jump from `x`, clockwise from (+1, +2).

    >>> legal_moves(8, plist(), (7, 7))
    plist([(6, 5), (5, 6)])
    """
    return plist([move for move in jumps(x) if is_legal(dim, path, move)])


def count_tours(dim: int, path: Path) -> int:
    """Task 1c. How many tours extend `path`."""
    return count(tours(dim, path))


def enum_tours(dim: int, path: Path) -> PList[Path]:
    """Task 1c. All the tours that extend `path`."""
    return plist(tours(dim, path))


def tours(dim: int, path: Path) -> Iterator[Path]:
    """A full board is a tour. Otherwise, make each legal move and gather what follows."""

    def search(now: Position) -> Iterator[Path]:
        if now.left == 0:
            return iter([now.path])
        moves = legal_moves(dim, now.visited, now.path.first)
        return mapcat(search, worth_trying(dim, now, moves))

    start = set_out(dim, path)
    return search(start) if start else iter(())


def jumps(x: Pos) -> tuple[Pos, ...]:
    """The eight squares one jump from `x`, on the board or not."""
    a, b = x
    return tuple([(a + dx, b + dy) for dx, dy in JUMPS])


def onward_moves(dim: int, path: Container[Pos], x: Pos) -> int:
    """`len(legal_moves(dim, path, x))`, without building the PList."""
    return len([move for move in jumps(x) if is_legal(dim, path, move)])


# Idea 1: `x not in path` need not walk a list. A search keeps the visited squares beside its path.


@dataclass(frozen=True)
class Visited:
    """A flag for each square. Adding a square copies one column, and shares the others."""

    columns: PVector[PVector[bool]]

    def __contains__(self, x: Any) -> bool:  # a Container may be asked about anything
        square: Pos = x
        return self.columns[square[0]][square[1]]

    def add(self, x: Pos) -> "Visited":
        return Visited(self.columns.set(x[0], self.columns[x[0]].set(x[1], True)))


class Position(NamedTuple):
    """A path, and what a search knows about it."""

    path: Path
    visited: Visited
    left: int  # how many moves are still to make
    end: Pos | None  # where the tour must end, once that is known


# Idea 2: skip a move that strands a square.


def worth_trying(dim: int, now: Position, moves: PList[Pos]) -> Iterator[Position]:
    """The positions after each of `moves`, less those that cannot become a tour.

    A square that the knight passes over needs two onward moves: a way in and a way out.
    With fewer it is stranded, and the tour can only end there.
    """
    cramped = tuple([x for x in moves if onward_moves(dim, now.visited, x) < 2])
    for move in moves:
        if move != now.end or now.left == 1:  # the end is kept for last
            after = Position(now.path.cons(move), now.visited.add(move), now.left - 1, now.end)
            if hopeful := ending_on(dim, after, tuple([x for x in cramped if x != move])):
                yield hopeful


def ending_on(dim: int, now: Position, stranded: tuple[Pos, ...]) -> Position | None:
    """`now`, made to end on its stranded square; None if it cannot. A tour has only one end."""
    if not stranded:
        return now
    end = now.end or stranded[0]
    right_colour = colour(end) == (colour(now.path.first) + now.left) % 2
    reachable = onward_moves(dim, now.visited, end) > 0
    return now._replace(end=end) if stranded == (end,) and right_colour and reachable else None


def colour(x: Pos) -> int:
    """0 for the colour of (0, 0), and 1 for the other. Every jump changes it."""
    return (x[0] + x[1]) % 2


# From the given path to a search's first position.


def set_out(dim: int, path: Path, closed: bool = False) -> Position | None:
    """The position after the moves of `path`; None if it is hopeless already.

    A closed tour makes one more move, back home. So home stays unvisited, and is its end.
    """
    home = checked(dim, path)[-1]
    if dim % 2 == 1 and (closed or colour(home) == 1):
        return None  # colour 0 has one square more, so a tour starts and ends on it
    taken = path.remove(home) if closed else path
    visited = reduce(Visited.add, taken, Visited(pvector([pvector([False] * dim)] * dim)))
    moves = jumps(path.first)
    free = ((a, b) for a in range(dim) for b in range(dim) if (a, b) not in visited)
    stranded = tuple(x for x in free if x not in moves and onward_moves(dim, visited, x) < 2)
    start = Position(path, visited, dim * dim - len(taken), home if closed else None)
    return ending_on(dim, start, stranded)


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
