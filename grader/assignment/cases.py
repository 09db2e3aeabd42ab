"""Each task's cases, from a seed. The handout describes every family that is made here."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from random import Random

from grader.assignment.board import (
    JUMPS,
    MAX_DIM,
    Route,
    around,
    is_closed,
    moves,
    on_board,
    squares,
)
from grader.assignment.case import CLOSED, Case, search_case
from grader.assignment.puzzles import LONG_BUDGET, puzzles, rng_for, tour, traps
from grader.assignment.tasks import TASKS
from grader.model import Pos

LADDER = (8, 15, 22, 50)  # the boards of the large cases for 3c
SEEDED_STARTS = 2  # offered before the ten that tests/bench/starts.py proves fair
Large = tuple[Case, ...]  # one call for each start on offer; one success is enough


@lru_cache(maxsize=16)
def required(task: str, seed: int) -> tuple[Case, ...]:
    """The calls that must all be answered rightly, cheapest first."""
    made = (case for name in TASKS[task].functions for case in _FAMILIES[name](name, seed))
    return tuple(sorted(dict.fromkeys(made), key=lambda c: (c.dim > 8, c.steps, len(c.route))))


def large(task: str, seed: int) -> tuple[Large, ...]:
    """The searches from a single square, smallest board first."""
    rng = rng_for(seed, "large", task)
    if task == "3b":
        centre = rng.sample([(2, 2), (2, 3), (3, 2), (3, 3)], 4)
        return (tuple(Case(CLOSED, 6, (start,)) for start in centre),)
    if task != "3c":
        return ()
    table = json.loads(Path(__file__).with_name("starts.json").read_text(encoding="utf-8"))
    return tuple(
        tuple(
            Case("first_tour_heuristic", dim, ((x, y),))
            for x, y in rng.sample(table[str(dim)]["pool"], SEEDED_STARTS)
            + table[str(dim)]["fixed"]
        )
        for dim in LADDER
    )


def _square(dim: int, rng: Random) -> Pos:
    return rng.randrange(dim), rng.randrange(dim)


def _scatter(dim: int, size: int, rng: Random) -> Route:
    return tuple(dict.fromkeys(_square(dim, rng) for _ in range(size)))


def _legality(function: str, seed: int) -> Iterator[Case]:
    rng = rng_for(seed, function)
    for dim in (1, 2, 8, rng.randint(9, 49), MAX_DIM):
        lines = (
            (-1, 0, dim - 1, dim) if dim in (1, 8) else (-2, rng.randrange(dim), dim - 1, dim + 1)
        )
        yield from (Case(function, dim, (), (x, y)) for x in lines for y in lines)
    for dim, size in ((1, 1), (3, 2), (5, 4), (8, 3), (8, 40), (rng.randint(9, 50), 12), (50, 90)):
        route = _scatter(dim, size, rng)
        (a, b), middle = rng.choice(route), route[len(route) // 2]
        near = ((b, a), (a, b + 1), (a - 1, b), (a, dim), (-1, b), _square(dim, rng))
        yield from (Case(function, dim, route, x) for x in (route[0], middle, route[-1], *near))


def _moves(function: str, seed: int) -> Iterator[Case]:
    rng = rng_for(seed, function)
    yield Case(function, 8, ((1, 0), (4, 1)), (2, 2))
    yield Case(function, 8, ((3, 2), (3, 4)), (1, 3))
    yield Case(function, 8, ((4, 0),), (0, 0))
    yield from (Case(function, dim, (), (0, 0)) for dim in (1, 2, 3))
    yield from (Case(function, dim, (), (dim // 2, dim // 2)) for dim in (3, 5, 8))
    for dim in (4, 8, rng.randint(9, 49), MAX_DIM):
        edges = ((0, dim - 1), (dim - 1, 1), (dim - 2, dim - 1), (1, 2), (dim - 1, dim - 1))
        yield from (Case(function, dim, (), x) for x in edges)
    for index in range(36):  # a crowd near x, which takes away moves and onward moves
        dim = rng.choice((5, 6, 7, 8, 8, rng.randint(9, MAX_DIM)))
        x = _square(dim, rng)
        near = sorted(
            {far for m in around(x) for far in (m, *around(m)) if on_board(dim, far)} - {x}
        )
        crowd = tuple(rng.sample(near, rng.randint(1, 1 + len(near) * 2 // 3)))
        yield Case(function, dim, (*crowd, x) if index % 2 else crowd, x)
    for index in range(8):  # a real path, with x at its head
        route = tour(seed, 8, False, index)[: 7 + 8 * index + index // 7]
        yield Case(function, 8, route, route[-1])


def _firsts(function: str, seed: int) -> Iterator[Case]:
    rng = rng_for(seed, function)
    for size in (0, 1, 2, 3, 5, 8, 30):
        xs = rng.sample(squares(8), size)
        places = {(), (0,), (size - 1,), (size // 2,), (0, size - 1), tuple(range(size // 2, size))}
        for chosen in sorted(places) if size else [()]:
            for shortest in (1, 0):  # an empty path is a result too
                results = (_scatter(8, shortest + n % 3, rng) for n in count())
                hits = tuple(zip((xs[i] for i in dict.fromkeys(chosen)), results, strict=False))
                yield Case(function, 8, tuple(reversed(xs)), hits=hits)


def _searches(function: str, seed: int) -> Iterator[Case]:
    """What every search is tried on: tiny boards, ends of tours, and puzzles."""
    rng = rng_for(seed, "searches")

    def given(dim: int, route: Route) -> Iterator[Case]:
        return filter(None, [search_case(function, dim, route, 400)])

    def some(
        count: int, dim: int, closed: bool, wanted: Callable[[Case], object]
    ) -> Iterator[Case]:
        return puzzles(seed, function, dim, closed, wanted, count)

    for dim, start in ((1, (0, 0)), (2, _square(2, rng)), (3, (1, 1)), (3, (0, rng.randrange(3)))):
        yield from given(dim, (start,))
    corner = (rng.choice((0, 3)), rng.choice((0, 3)))
    yield from filter(None, [search_case(function, 4, (corner,), LONG_BUDGET)])
    yield from given(5, _wander(5, rng.choice([(0, 1), (1, 2), (4, 3), (3, 0)]), 12, rng))
    boards = [(5, False), (6, False), (6, True)]
    boards += [] if function == CLOSED else [(7, False), (8, False), (8, True)]
    for dim, closed in boards:
        for index, left in enumerate((0, 1, 3)):
            yield from given(dim, tour(seed, dim, closed, index)[: dim * dim - left])
        yield from some(1, dim, closed, lambda case: len(case.tours or ()) > 1)
        yield from some(1, dim, closed, lambda case: not case.tours and case.steps > 5)
    for dim in (5, 6):
        yield from given(dim, _one_short(seed, dim))
    yield from some(2, 6, True, lambda c: c.tours and all(map(is_closed, c.tours)))
    yield from some(2, 6, True, lambda c: len(set(map(is_closed, c.tours or ()))) == 2)
    yield from (
        traps(seed, function, "closed", 3)
        if function == CLOSED
        else traps(seed, function, "open", 2)
    )
    for jump in JUMPS:  # no direction may be forgotten
        routes = (tour(seed, 6, True, index) for index in count())
        route = next(r for r in routes if jump in map(_offset, r[-4:], r[-3:]))
        yield from given(6, route[:-3])


def _offset(a: Pos, b: Pos) -> Pos:
    return b[0] - a[0], b[1] - a[1]


def _wander(dim: int, start: Pos, length: int, rng: Random) -> Route:
    route: Route = (start,)
    while len(route) < length and (options := moves(dim, route, route[-1])):
        route += (rng.choice(options),)
    return route


def _one_short(seed: int, dim: int) -> Route:
    """A path that misses one square and cannot reach it."""
    return next(t for index in count() if not is_closed(t := tour(seed, dim, False, index)))[1:]


def _counts(function: str, seed: int) -> Iterator[Case]:
    yield from _searches(function, seed)
    yield from puzzles(seed, function, 5, False, lambda case: len(case.answers) > 2, 2)
    deep = (search_case(function, 5, tour(seed, 5, False, i)[:9], LONG_BUDGET) for i in range(40))
    yield from islice((case for case in deep if case and len(case.answers) > 3), 1)


def _closures(function: str, seed: int) -> Iterator[Case]:
    yield from _searches(function, seed)
    ends: dict[Pos, Route] = {}  # finished tours, by where they end relative to their start
    for dim, closed, tries in ((6, True, 40), (6, False, 60), (5, False, 10)):
        for index in range(tries):
            route = tour(seed, dim, closed, index)
            for way in (route, route[::-1]):
                ends.setdefault(_offset(way[-1], way[0]), way)
    for offset, route in ends.items():
        if max(map(abs, offset)) <= 3:
            yield from filter(None, [search_case(function, 5 + len(route) // 36, route[:-1], 9)])
    yield from puzzles(seed, function, 6, False, lambda c: c.tours and not c.answers, 2)


def _wide(function: str, seed: int) -> Iterator[Case]:
    yield from _searches(function, seed)
    yield from traps(seed, function, "long", 1)
    for dim in range(9, 15):  # both ways round, since an even board's ends differ in colour
        whole = tour(seed, dim, False, 0)
        routes = [whole[:-3], whole[::-1][:-5]] if dim % 2 == 0 else [whole[:-5]]
        yield from filter(None, (search_case(function, dim, route, 100) for route in routes))


_FAMILIES: dict[str, Callable[[str, int], Iterator[Case]]] = {
    "is_legal": _legality,
    "legal_moves": _moves,
    "count_tours": _counts,
    "enum_tours": _counts,
    "first": _firsts,
    "first_tour": _searches,
    "ordered_moves": _moves,
    CLOSED: _closures,
    "first_tour_heuristic": _wide,
}
