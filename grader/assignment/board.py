"""The grader's own board and searches: tables and mutation, and nothing from the reference."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from grader.evidence.model import Pos

Route = tuple[Pos, ...]  # squares in the order travelled, which is a Path reversed

MAX_DIM = 50  # the side of the largest board. docs/adapting.md says what follows it
SIZES = range(30, 71)  # those that it may be, each of which has its tables
JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def squares(dim: int) -> list[Pos]:
    """Every square. Square (x, y) is number x * dim + y."""
    return [(x, y) for x in range(dim) for y in range(dim)]


def on_board(dim: int, square: Pos) -> bool:
    """Whether `square` is on the board."""
    return 0 <= square[0] < dim and 0 <= square[1] < dim


def is_jump(a: Pos, b: Pos) -> bool:
    """Whether a knight can move between `a` and `b`."""
    return abs((a[0] - b[0]) * (a[1] - b[1])) == 2


def offset(a: Pos, b: Pos) -> Pos:
    """The step from `a` to `b`."""
    return b[0] - a[0], b[1] - a[1]


def signed(step: Pos) -> str:
    """A step as the handout writes it.

    >>> signed((2, -1))
    '(+2, -1)'
    """
    return "({:+}, {:+})".format(*step)


def is_closed(route: Route) -> bool:
    """Whether `route` ends a knight's move from its start."""
    return is_jump(route[0], route[-1])


def around(square: Pos) -> list[Pos]:
    """The eight jumps from `square`, clockwise, on the board or not."""
    return [(square[0] + dx, square[1] + dy) for dx, dy in JUMPS]


def moves(dim: int, visited: Collection[Pos], square: Pos) -> list[Pos]:
    """The legal moves from `square`, clockwise."""
    return [m for m in around(square) if 0 <= m[0] < dim and 0 <= m[1] < dim and m not in visited]


def onward(dim: int, visited: Collection[Pos], options: Iterable[Pos]) -> list[int]:
    """The number of legal moves from each of `options`."""
    return [len(moves(dim, visited, option)) for option in options]


@lru_cache(maxsize=64)
def links(dim: int, jumps: tuple[Pos, ...] = JUMPS) -> tuple[tuple[int, ...], ...]:
    """For each square by number, the numbers of the squares one jump away."""
    return tuple(
        tuple([(x + a) * dim + y + b for a, b in jumps if 0 <= x + a < dim and 0 <= y + b < dim])
        for x, y in squares(dim)
    )


def numbers(dim: int, route: Route) -> list[int]:
    """The number of each square of `route`."""
    return [x * dim + y for x, y in route]


def warnsdorff(dim: int, start: Pos, ties: tuple[Pos, ...] = JUMPS) -> Route:
    """Follow Warnsdorff's rule until stuck, giving a tie to the jump that is first in `ties`."""
    table = links(dim, ties)
    exits = [len(targets) for targets in table]
    trail = numbers(dim, (start,))
    while True:
        exits[trail[-1]] = -1
        free = [target for target in table[trail[-1]] if exits[target] >= 0]
        if not free:
            return tuple(divmod(number, dim) for number in trail)
        for target in free:
            exits[target] -= 1
        trail.append(min(free, key=exits.__getitem__))


def exhaust(dim: int, route: Route, budget: int) -> tuple[tuple[Route, ...], int] | None:
    """Every tour that extends `route`, and the steps of a full search; None if over `budget`."""
    table, trail = links(dim), numbers(dim, route)
    free = [True] * (dim * dim)
    for number in trail:
        free[number] = False
    tours: list[Route] = []
    steps = 0

    def search(here: int) -> None:
        nonlocal steps
        steps += 1
        if len(trail) == len(free):
            tours.append(route + tuple(divmod(number, dim) for number in trail[len(route) :]))
        for move in table[here]:
            if free[move] and steps <= budget:
                free[move] = False
                trail.append(move)
                search(move)
                free[trail.pop()] = True

    search(trail[-1])
    return (tuple(tours), steps) if steps <= budget else None


def why_no_tour(dim: int, start: Pos, closed: bool) -> str | None:
    """The reason that no tour starts at `start`, or None if one does.

    >>> why_no_tour(5, (0, 0), False) is None, why_no_tour(5, (0, 1), False) is None
    (True, False)
    """
    if dim == 1:
        return "the one square is not a knight's move from itself" if closed else None
    if dim < 5:
        return {
            2: "a knight has no room to move",
            3: "the centre square is a knight's move from no other",
            4: "a search of every path from every square finds none",
        }[dim]
    if dim % 2 and closed:
        return "each move changes colour, so a round trip needs an even number of squares"
    if dim % 2 and sum(start) % 2:
        return (
            "each move changes colour, and the corners' colour has one square more, "
            "so a tour must start on that colour (where x + y is even)"
        )
    return None
