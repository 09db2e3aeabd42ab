"""Each function's cases, from a seed. The handout describes every family that is made here.

The seed varies the cases, never what they can catch: each boundary is there by construction.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice
from random import Random

from grader.assignment.board import (
    JUMPS,
    MAX_DIM,
    SIZES,
    Route,
    around,
    is_closed,
    moves,
    offset,
    on_board,
    squares,
)
from grader.assignment.case import Case, search_case
from grader.assignment.puzzles import (
    LONG_BUDGET,
    forks,
    image,
    late_ties,
    puzzles,
    rng_for,
    tour,
    traps,
    wide_traps,
)
from grader.assignment.tables import for_board
from grader.common.errors import InputError
from grader.evidence.model import Pos

LADDER = (8, 15, 22, MAX_DIM)  # the boards that must be toured from a single square
WIDE_BOARDS = (10, 17, MAX_DIM)  # those on which the last few squares must need backtracking
SEEDED_STARTS = 2  # offered before the fixed ones, which tests/bench/boards.py proves fair
Starts = tuple[Case, ...]  # one call for each start on offer; one success is enough


def require_tables() -> None:
    """Stop unless the largest board is one that the tables provide for."""
    if MAX_DIM not in SIZES:
        raise InputError(
            f"MAX_DIM in grader/assignment/board.py is {MAX_DIM}. "
            f"It must be from {min(SIZES)} to {max(SIZES)}."
        )
    for_board("starts.json", MAX_DIM)
    for_board("wide.json", MAX_DIM)


def closed_starts(seed: int) -> tuple[Starts]:
    """The four central squares of an empty 6x6 board."""
    centre = rng_for(seed, "large", "closed").sample([(2, 2), (2, 3), (3, 2), (3, 3)], 4)
    return (tuple(Case(6, (start,), closed=True) for start in centre),)


def open_starts(seed: int) -> list[Starts]:
    """The starts on each board of the ladder."""
    rng = rng_for(seed, "large", "open")
    boards = []
    for dim in LADDER:
        squares_for_it = for_board("starts.json", dim)
        starts = rng.sample(squares_for_it["pool"], SEEDED_STARTS) + squares_for_it["fixed"]
        boards.append(tuple(Case(dim, ((x, y),)) for x, y in starts))
    return boards


def _square(dim: int, rng: Random) -> Pos:
    return rng.randrange(dim), rng.randrange(dim)


def _scatter(dim: int, size: int, rng: Random) -> Route:
    return tuple(dict.fromkeys(_square(dim, rng) for _ in range(size)))


def legality(seed: int) -> Iterator[Case]:
    """Squares on and beyond the edges of every board, and in and near paths."""
    rng = rng_for(seed, "legality")
    middling = rng.randrange(9, MAX_DIM)
    for dim in (1, 2, 8, middling, MAX_DIM):
        close, far = (-1, 0, dim - 1, dim), (-2, rng.randrange(dim), dim - 1, dim + 1)
        lines = close if dim in (1, 8) else far
        yield from (Case(dim, (), (x, y)) for x in lines for y in lines)
    for dim in range(1, MAX_DIM + 1):
        yield Case(dim, (), (dim - 1, dim - 1))
        yield Case(dim, (), rng.choice([(dim, dim // 2), (dim // 2, dim)]))
    for dim, size in ((1, 1), (3, 2), (5, 4), (8, 3), (8, 40), (middling, 12), (MAX_DIM, 90)):
        route = _scatter(dim, size, rng)
        (a, b), middle = rng.choice(route), route[len(route) // 2]
        near = ((b, a), (a, b + 1), (a - 1, b), (a, dim), (-1, b), _square(dim, rng))
        yield from (Case(dim, route, x) for x in (route[0], middle, route[-1], *near))
    for x in squares(5):  # where the knight stands makes no difference
        yield Case(5, ((1, 0), (2, 2)), x)


def move_lists(seed: int) -> Iterator[Case]:
    """Squares with each number of legal moves, on every board, among crowds and real paths."""
    rng = rng_for(seed, "moves")
    yield Case(8, ((1, 0), (4, 1)), (2, 2))
    yield Case(8, ((3, 2), (3, 4)), (1, 3))
    yield Case(8, ((4, 0),), (0, 0))
    yield from (Case(dim, (), (0, 0)) for dim in (1, 2, 3))
    yield from (Case(dim, (), (dim // 2, dim // 2)) for dim in (3, 5, 8))
    for dim in (4, 8, rng.randrange(9, MAX_DIM), MAX_DIM):
        edges = ((0, dim - 1), (dim - 1, 1), (dim - 2, dim - 1), (1, 2), (dim - 1, dim - 1))
        yield from (Case(dim, (), x) for x in edges)
    for dim in range(5, MAX_DIM + 1):  # beside the far edges, where the moves' ranks differ
        x = rng.choice([(dim - 3, dim - 2), (dim - 2, dim - 3)])
        yield Case(dim, (rng.choice(moves(dim, (), x)),), x)
    for taken in range(9):
        x = (rng.randint(2, 5), rng.randint(2, 5))
        yield Case(8, tuple(rng.sample(around(x), taken)), x)
    for index in range(36):  # a crowd near x, which takes away moves and onward moves
        dim = rng.choice((5, 6, 7, 8, 8, rng.randint(9, MAX_DIM)))
        x = _square(dim, rng)
        within_two = {far for move in around(x) for far in (move, *around(move))} - {x}
        near = sorted(square for square in within_two if on_board(dim, square))
        crowd = tuple(rng.sample(near, rng.randint(1, 1 + len(near) * 2 // 3)))
        yield Case(dim, (*crowd, x) if index % 2 else crowd, x)
    for index, length in enumerate((7, 15, 23, 31, 39, 47, 55, 64)):  # x heads a real path
        route = tour(seed, 8, False, index)[:length]
        yield Case(8, route, route[-1])


def move_rankings(seed: int) -> Iterator[Case]:
    """The same, and for each n two moves with n and n + 1 onward moves, either way round."""
    yield from move_lists(seed)
    rng = rng_for(seed, "rankings")
    x = (4, 4)  # on 9x9, each of its moves has all eight of its own
    for fewer in range(8):
        turn = rng.randrange(4)
        one, opposite = around(x)[turn], around(x)[turn + 4]  # they share no neighbour but x
        head = (x,) if fewer < 7 else ()  # eight onward moves include the one back to x
        for counts in ({one: fewer, opposite: fewer + 1}, {one: fewer + 1, opposite: fewer}):
            taken: list[Pos] = []
            for move, wanted in counts.items():
                taken += rng.sample(moves(9, (x,), move), 8 - len(head) - wanted)
            yield Case(9, (*taken, *head), x)


def first_hits(seed: int) -> Iterator[Case]:
    """Lists with no hit, one or many."""
    rng = rng_for(seed, "first")
    for size in (0, 1, 2, 3, 5, 8, 30):
        xs = rng.sample(squares(8), size)
        places = {(), (0,), (size - 1,), (size // 2,), (0, size - 1), tuple(range(size // 2, size))}
        for chosen in sorted(places) if size else [()]:
            for shortest in (1, 0):  # an empty path is a result too
                results = (_scatter(8, shortest + n % 3, rng) for n in count())
                hits = tuple(zip((xs[i] for i in dict.fromkeys(chosen)), results, strict=False))
                yield Case(8, tuple(reversed(xs)), hits=hits)


def _given(dim: int, route: Route, budget: int = 400) -> Iterator[Case]:
    return filter(None, [search_case(dim, route, budget)])


def _small_boards(seed: int) -> Iterator[Case]:
    """What every search is tried on: tiny boards, and ends of tours and puzzles up to 6x6."""
    rng = rng_for(seed, "searches")
    for dim, start in ((1, (0, 0)), (2, _square(2, rng)), (3, (1, 1)), (3, (0, rng.randrange(3)))):
        yield from _given(dim, (start,))
    yield from _given(4, ((rng.choice((0, 3)), rng.choice((0, 3))),), LONG_BUDGET)
    yield from _given(5, _wander(5, rng.choice([(0, 1), (1, 2), (4, 3), (3, 0)]), 12, rng))
    for dim, closed in ((5, False), (6, False), (6, True)):
        yield from _endings(seed, dim, closed)
    for dim in (5, 6):
        open_tour = next(t for n in count() if not is_closed(t := tour(seed, dim, False, n)))
        yield from _given(dim, open_tour[1:])  # it misses one square, and cannot reach it
    yield from puzzles(seed, 6, True, lambda c: c.tours and all(map(is_closed, c.tours)), 2)
    yield from puzzles(seed, 6, True, lambda c: len(set(map(is_closed, c.tours or ()))) == 2, 2)
    for jump in JUMPS:  # no direction may be forgotten
        routes = (tour(seed, 6, True, index) for index in count())
        route = next(r for r in routes if jump in map(offset, r[-4:], r[-3:]))
        yield from _given(6, route[:-3])


def _endings(seed: int, dim: int, closed: bool) -> Iterator[Case]:
    """Tours with 0, 1 and 3 squares left, a path with several tours, and one with none."""
    for index, left in enumerate((0, 1, 3)):
        yield from _given(dim, tour(seed, dim, closed, index)[: dim * dim - left])
    yield from puzzles(seed, dim, closed, lambda case: len(case.tours or ()) > 1, 1)
    yield from puzzles(seed, dim, closed, lambda case: not case.tours and case.steps > 5, 1)


def _wander(dim: int, start: Pos, length: int, rng: Random) -> Route:
    route: Route = (start,)
    while len(route) < length and (options := moves(dim, route, route[-1])):
        route += (rng.choice(options),)
    return route


@lru_cache(maxsize=4)
def one_tour(seed: int) -> tuple[Case, ...]:
    """Paths on boards up to 8x8, among them ones that need each choice of move."""
    boards = ((7, False), (8, False), (8, True))
    endings = (case for dim, closed in boards for case in _endings(seed, dim, closed))
    return (*_small_boards(seed), *endings, *traps(seed, "open", 2), *forks(seed, closed=False))


@lru_cache(maxsize=4)
def all_tours(seed: int) -> tuple[Case, ...]:
    """The same, and paths with many tours."""
    several = puzzles(seed, 5, False, lambda case: len(case.answers) > 2, 2)
    deep = (search_case(5, tour(seed, 5, False, i)[:9], LONG_BUDGET) for i in range(40))
    deepest = islice((case for case in deep if case and len(case.answers) > 3), 1)
    beyond_8x8 = _given(10, tour(seed, 10, False, 0)[:-5])
    return (*one_tour(seed), *several, *deepest, *beyond_8x8, *traps(seed, "many", 1))


def closed_tour(seed: int) -> Iterator[Case]:
    """Paths up to 6x6, among them tours that end at each offset from their start."""
    only_open = puzzles(seed, 6, False, lambda c: c.tours and not any(map(is_closed, c.tours)), 2)
    for case in (*_small_boards(seed), *_last_moves(seed), *_closings(seed), *only_open):
        yield replace(case, closed=True)
    yield from traps(seed, "closed", 3)
    yield from forks(seed, closed=True)
    yield from late_ties(seed, closed=True)


def _closings(seed: int) -> Iterator[Case]:
    """Closed tours less their last move: from every square, and closing by every central jump."""
    whole = tour(seed, 6, True, 0)
    for cut in range(len(whole)):
        route = whole[cut:] + whole[:cut]
        yield from _given(6, route[:-1])
        if route[0] == (2, 2):
            for symmetry in range(8):
                yield from _given(6, image(6, route, symmetry)[:-1])
                yield from _given(6, image(6, route, symmetry)[::-1][:-1])


def _last_moves(seed: int) -> Iterator[Case]:
    """Tours less their last move: one for each place near the start where a tour can end."""
    by_offset: dict[Pos, tuple[int, Route]] = {}
    for dim, closed, tries in ((6, True, 40), (6, False, 60), (5, False, 10)):
        for index in range(tries):
            route = tour(seed, dim, closed, index)
            for way in (route, route[::-1]):
                by_offset.setdefault(offset(way[-1], way[0]), (dim, way))
    for (across, up), (dim, route) in by_offset.items():
        if max(abs(across), abs(up)) <= 3:
            yield from _given(dim, route[:-1])


def large_tour(seed: int) -> Iterator[Case]:
    """Paths on boards of up to the largest size, whose last few squares may need backtracking."""
    yield from one_tour(seed)
    yield from late_ties(seed, closed=False)
    yield from traps(seed, "long", 1)
    yield from wide_traps(seed, WIDE_BOARDS)
    for dim in range(9, 15):  # both ways round, since an even board's ends differ in colour
        whole = tour(seed, dim, False, 0)
        for route in [whole[:-3], whole[::-1][:-5]] if dim % 2 == 0 else [whole[:-5]]:
            yield from _given(dim, route, 100)
