"""Part 1: how a knight moves, and every tour that extends a path.

A path lists squares newest first, so growing it is one `cons`, and the shorter
path is still there afterwards. That is all the backtracking any search needs.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from pyrsistent import PList, PVector, plist, pvector
from toolz import count, mapcat, sliding_window

Pos = tuple[int, int]
Path = PList[Pos]

JUMPS = pvector([(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)])


# The rules of the game


def on_board(dim: int, x: Pos) -> bool:
    """Whether `x` is a square of the `dim` by `dim` board."""
    return 0 <= x[0] < dim and 0 <= x[1] < dim


def is_legal(dim: int, path: Path, x: Pos) -> bool:
    """Whether `x` is on the board and not yet visited. The test walks the path.

    >>> is_legal(8, plist([(0, 0)]), (1, 2)), is_legal(8, plist([(0, 0)]), (0, 0))
    (True, False)
    """
    return on_board(dim, x) and x not in path


def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    """The legal squares one jump from `x`, clockwise from (+1, +2).

    >>> legal_moves(8, plist(), (7, 7))
    plist([(6, 5), (5, 6)])
    """
    targets = ((x[0] + dx, x[1] + dy) for dx, dy in JUMPS)
    return plist(target for target in targets if is_legal(dim, path, target))


def checked(dim: int, path: Path) -> Path:
    """`path`, if a knight could have walked it. Otherwise a ValueError says why not.

    >>> checked(8, plist([(1, 1), (0, 0)]))
    Traceback (most recent call last):
    ValueError: (0, 0) to (1, 1) is not a knight's move
    """
    if not path:
        raise ValueError("the path is empty: it needs a start square")
    for x in path:
        if not on_board(dim, x):
            raise ValueError(f"{x} is off the {dim}x{dim} board")
    for x, twin in sliding_window(2, sorted(path)):
        if x == twin:
            raise ValueError(f"the path repeats {x}")
    for new, old in sliding_window(2, path):
        if (new[0] - old[0], new[1] - old[1]) not in JUMPS:
            raise ValueError(f"{old} to {new} is not a knight's move")
    return path


# Walking the path at every step is slow, so the searches keep a grid beside it.
# A free square holds its number of exits: the free squares one jump away.
# A grid is a vector of columns, so a change copies one column and shares the rest.

Grid = PVector[PVector[int]]
TAKEN = -1


def exits(grid: Grid, x: Pos) -> int:
    """What the grid holds for `x`."""
    return grid[x[0]][x[1]]


def put(grid: Grid, x: Pos, value: int) -> Grid:
    """A grid that holds `value` for `x`."""
    return grid.set(x[0], grid[x[0]].set(x[1], value))


def lose_exit(grid: Grid, x: Pos) -> Grid:
    """A grid in which `x` has one exit fewer."""
    return put(grid, x, exits(grid, x) - 1)


def free_neighbours(grid: Grid, x: Pos) -> PVector[Pos]:
    """`legal_moves`, read off the grid in constant time."""
    a, b = x
    return pvector([(a + dx, b + dy) for dx, dy in JUMPS if grid[a + dx][b + dy] != TAKEN])


def empty_grid(dim: int) -> Grid:
    """The exits on an empty board, fenced by two more lines of TAKEN squares.

    Index -1 and -2 wrap round to the fence, so it guards all four edges.

    >>> empty_grid(4)[0]
    pvector([2, 3, 3, 2, -1, -1])
    """

    def cell(a: int, b: int) -> int:
        if a >= dim or b >= dim:
            return TAKEN
        return len([1 for dx, dy in JUMPS if 0 <= a + dx < dim and 0 <= b + dy < dim])

    return pvector(pvector(cell(a, b) for b in range(dim + 2)) for a in range(dim + 2))


class Board(NamedTuple):
    """A path, with what a search wants to know about it."""

    path: Path
    moves: PVector[Pos]  # where the knight may go next, clockwise
    grid: Grid
    free: int  # how many squares are still to visit
    dead_ends: PVector[Pos]  # those that the knight could enter but never leave


def play(board: Board, x: Pos) -> Board:
    """The board after a move to `x`, in constant time.

    A move passed over needs two exits, one to come back by and one to leave by.
    """
    moves = free_neighbours(board.grid, x)
    grid = reduce(lose_exit, moves, put(board.grid, x, TAKEN))
    stranded = pvector([m for m in board.moves if m != x and exits(board.grid, m) < 2])
    return Board(board.path.cons(x), moves, grid, board.free - 1, board.dead_ends + stranded)


def colour(x: Pos) -> int:
    """0 for the colour of (0, 0), and 1 for the other. Every jump changes it."""
    return (x[0] + x[1]) % 2


def hopeless(board: Board) -> bool:
    """A tour stops in a dead end, so there can be just one, and of the last square's colour."""
    last_colour = (colour(board.path.first) + board.free) % 2
    return len(board.dead_ends) > 1 or any(colour(x) != last_colour for x in board.dead_ends)


def wrong_colour(dim: int, path: Path) -> bool:
    """An odd board has one more square of colour 0, so a tour must start on that colour.

    >>> wrong_colour(7, plist([(0, 1)]))
    True
    """
    return dim % 2 == 1 and colour(path[-1]) == 1


def set_up(dim: int, path: Path) -> Board:
    """The board after the moves of `path`."""
    empty = Board(plist(), pvector(), empty_grid(dim), dim * dim, pvector())
    return reduce(play, path.reverse(), empty)


# Every tour


def completions(board: Board) -> Iterator[Path]:
    """The tours that finish `board`, depth first and lazily."""
    if not board.free:
        yield board.path
    elif not hopeless(board):
        yield from mapcat(lambda x: completions(play(board, x)), board.moves)


def tours(dim: int, path: Path) -> Iterator[Path]:
    """The tours that extend `path`."""
    if not wrong_colour(dim, checked(dim, path)):
        yield from completions(set_up(dim, path))


def count_tours(dim: int, path: Path) -> int:
    """How many tours extend `path`.

    >>> count_tours(5, plist([(2, 2)]))
    64
    """
    return count(tours(dim, path))


def enum_tours(dim: int, path: Path) -> PList[Path]:
    """All the tours that extend `path`.

    >>> enum_tours(1, plist([(0, 0)]))
    plist([plist([(0, 0)])])
    """
    return plist(tours(dim, path))
