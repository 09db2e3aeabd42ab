"""Seeded part-finished tours whose search trees are small enough to exhaust in any order."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse, groupby, islice
from pathlib import Path
from random import Random

from grader.assignment.board import Route, is_closed, moves, onward, squares, warnsdorff
from grader.assignment.case import Case, search_case

BUDGET = 250  # steps in a puzzle's tree
LONG_BUDGET = 2500  # and in the few that are meant to be long
TRIES = 400  # puzzles looked at for a family, before settling for fewer than were wanted


def rng_for(seed: int, *purpose: object) -> Random:
    """A generator of its own for each purpose, so that no case depends on another."""
    return Random(repr((seed, *purpose)))


def _restarted(dim: int, route: Route, rng: Random) -> Route:
    """The same squares with the same end: join the start to a neighbour, and cut before that."""
    cut = route.index(rng.choice([m for m in moves(dim, (), route[0]) if m in route]))
    return route[:cut][::-1] + route[cut:]


def _rewired(dim: int, tour: Route, rng: Random) -> Route:
    return _restarted(dim, tour[:: rng.choice((1, -1))], rng)


def _turned(dim: int, route: Route, rng: Random) -> Route:
    """One of the eight images of `route` under the board's symmetries."""
    for _ in range(rng.randrange(4)):
        route = tuple((dim - 1 - y, x) for x, y in route)
    return tuple((y, x) for x, y in route) if rng.random() < 0.5 else route


@lru_cache(maxsize=64)
def _first_tour(seed: int, dim: int, closed: bool, family: int) -> Route:
    rng = rng_for(seed, "tour", dim, closed, family)
    while len(tour := warnsdorff(dim, rng.choice(squares(dim)))) < dim * dim:
        pass
    for _ in range(60 if dim < 9 else 10):  # Warnsdorff's own tours would never need backtracking
        tour = _rewired(dim, tour, rng)
    while closed and not is_closed(tour):
        tour = _rewired(dim, tour, rng)
    return tour


def tour(seed: int, dim: int, closed: bool, index: int) -> Route:
    """Tour number `index` of an endless seeded series."""
    rng = rng_for(seed, "variant", dim, closed, index)
    route = _first_tour(seed, dim, closed, index % (4 if dim < 9 else 1))
    if closed:
        turn = rng.randrange(len(route))
        route = route[turn:] + route[:turn]
    else:
        for _ in range(6):
            route = _rewired(dim, route, rng)
    return _turned(dim, route, rng)[:: rng.choice((1, -1))]


@lru_cache(maxsize=4096)
def _puzzle(seed: int, dim: int, closed: bool, index: int) -> Case | None:
    rng = rng_for(seed, "puzzle", dim, closed, index)
    route = tour(seed, dim, closed, index)[: -rng.randint(6, 16 if dim == 5 else 18)]
    for _ in range(rng.choice((0, 0, 0, 2, 4))):  # a wrong turn, perhaps
        if options := moves(dim, route, route[-1]):
            route += (rng.choice(options),)
    return search_case("", dim, route, BUDGET)


def puzzles(
    seed: int, function: str, dim: int, closed: bool, wanted: Callable[[Case], object], count: int
) -> Iterator[Case]:
    """Up to `count` puzzles that are `wanted`, cut from closed tours if `closed`."""
    series = filter(None, (_puzzle(seed, dim, closed, index) for index in range(TRIES)))
    return islice(filter(wanted, (replace(case, function=function) for case in series)), count)


def traps(seed: int, function: str, kind: str, count: int) -> Iterator[Case]:
    """`count` paths from each family of a kind, on which the first legal move is not enough.

    "open" and "closed" ones need backtracking in any order of ties. "long" ones have no tour,
    and resist pruning. Their endings come from a table, which tests/bench/traps.py makes.
    The seed turns the board and, unless the tour must close, re-lays the given squares.
    """
    rng = rng_for(seed, "traps", kind)
    table = json.loads(Path(__file__).with_name("traps.json").read_text(encoding="utf-8"))
    for _, rows in groupby((row for row in table if row[0] == kind), key=lambda row: row[1]):
        for *_, dim, numbers in rng.sample(list(rows), count):
            route = tuple(divmod(number, dim) for number in numbers)
            for _ in range(0 if kind == "closed" else 10):
                route = _restarted(dim, route, rng)
            images = (_turned(dim, route, rng) for _ in range(20))
            made = filter(None, (search_case(function, dim, i, LONG_BUDGET) for i in images))
            yield from islice(filterfalse(clockwise_luck, made), 1)


def rank(dim: int, route: Route, step: int) -> int:
    """How many moves Warnsdorff's rule strictly prefers to the one that `route` takes at `step`."""
    visited = set(route[:step])
    options = moves(dim, visited, route[step - 1])
    if len(options) == 1:
        return 0
    counts = onward(dim, visited, options)
    return sum(count < counts[options.index(route[step])] for count in counts)


def detour(case: Case) -> int:
    """How far from Warnsdorff's first choice a search must go, whatever its ties."""
    steps = range(len(case.route), case.dim**2)
    worst = (max((rank(case.dim, t, step) for step in steps), default=0) for t in case.answers)
    return min(worst, default=0)


def clockwise_luck(case: Case) -> bool:
    """Whether always taking the first legal move gives an answer."""
    route = case.route
    while options := moves(case.dim, route, route[-1]):
        route += (options[0],)
    return route in case.answers
