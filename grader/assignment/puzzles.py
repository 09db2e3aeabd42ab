"""Seeded part-finished tours whose search trees are small enough to exhaust in any order."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, filterfalse, islice, pairwise
from random import Random

from grader.assignment.board import Route, is_closed, moves, offset, onward, squares, warnsdorff
from grader.assignment.case import Case, search_case
from grader.assignment.tables import for_board, table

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


def rewired(dim: int, tour: Route, rng: Random) -> Route:
    """Another tour, which differs from `tour` in one jump."""
    return _restarted(dim, tour[:: rng.choice((1, -1))], rng)


def image(dim: int, route: Route, symmetry: int) -> Route:
    """One of the eight images of `route` under the board's symmetries."""
    for _ in range(symmetry % 4):
        route = tuple((dim - 1 - y, x) for x, y in route)
    return tuple((y, x) for x, y in route) if symmetry > 3 else route


@lru_cache(maxsize=64)
def _first_tour(seed: int, dim: int, closed: bool, family: int) -> Route:
    rng = rng_for(seed, "tour", dim, closed, family)
    while len(tour := warnsdorff(dim, rng.choice(squares(dim)))) < dim * dim:
        pass
    for _ in range(60 if dim < 9 else 10):  # Warnsdorff's own tours would never need backtracking
        tour = rewired(dim, tour, rng)
    while closed and not is_closed(tour):
        tour = rewired(dim, tour, rng)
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
            route = rewired(dim, route, rng)
    return image(dim, route, rng.randrange(8))[:: rng.choice((1, -1))]


@lru_cache(maxsize=4096)
def _puzzle(seed: int, dim: int, closed: bool, index: int) -> Case | None:
    rng = rng_for(seed, "puzzle", dim, closed, index)
    route = tour(seed, dim, closed, index)[: -rng.randint(6, 16 if dim == 5 else 18)]
    for _ in range(rng.choice((0, 0, 0, 2, 4))):  # a wrong turn, perhaps
        if options := moves(dim, route, route[-1]):
            route += (rng.choice(options),)
    return search_case(dim, route, BUDGET)


def puzzles(
    seed: int, dim: int, closed: bool, wanted: Callable[[Case], object], count: int
) -> Iterator[Case]:
    """Up to `count` puzzles that are `wanted`, cut from closed tours if `closed`."""
    series = filter(None, (_puzzle(seed, dim, closed, index) for index in range(TRIES)))
    return islice(filter(wanted, series), count)


# A table's row has a board, a start, and a letter for each jump, as this names them.
_JUMP_OF = {
    "a": (1, 2),
    "b": (2, 1),
    "c": (2, -1),
    "d": (1, -2),
    "e": (-1, -2),
    "f": (-2, -1),
    "g": (-2, 1),
    "h": (-1, 2),
}


def row(dim: int, route: Route) -> str:
    """A path as the tables write it.

    >>> row(5, ((0, 0), (1, 2), (3, 1)))
    '5 0 0 ac'
    """
    letter_of = {jump: letter for letter, jump in _JUMP_OF.items()}
    letters = "".join(letter_of[offset(*move)] for move in pairwise(route))
    return f"{dim} {route[0][0]} {route[0][1]} {letters}"


def _read_row(text: str) -> tuple[int, Route]:
    dim, x, y, letters = text.split()
    jumps = (_JUMP_OF[letter] for letter in letters)
    start = (int(x), int(y))
    return int(dim), tuple(
        accumulate(jumps, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=start)
    )


def long_case(seed: int, kind: str) -> Case:
    """A path from which a tour takes very many steps. tests/bench/long_cases.py finds them."""
    dim, route = _read_row(rng_for(seed, "long", kind).choice(table("long.json")[kind]))
    return Case(dim, route, closed=kind == "closed")


def _variants(text: str, closed: bool, rng: Random) -> Iterator[Case]:
    """The eight images of a row of the table.

    Unless the tour must close, the given squares are first walked in another order.
    """
    dim, route = _read_row(text)
    for _ in range(0 if closed else 10):
        route = _restarted(dim, route, rng)
    images = (image(dim, route, symmetry) for symmetry in rng.sample(range(8), 8))
    return filter(None, (search_case(dim, each, LONG_BUDGET, closed) for each in images))


def traps(seed: int, kind: str, count: int) -> Iterator[Case]:
    """`count` paths from each family of a kind, on which the first legal move is not enough."""
    families = table("traps.json")[kind].values()
    return _from_each(families, count, kind == "closed", rng_for(seed, "traps", kind))


def wide_traps(seed: int, boards: Iterable[int]) -> Iterator[Case]:
    """For each board, a path whose last few squares need a move that is not the rule's first."""
    families = (for_board("wide.json", dim) for dim in boards)
    return _from_each(families, 1, False, rng_for(seed, "traps", "wide"))


def _from_each(
    families: Iterable[list[str]], count: int, closed: bool, rng: Random
) -> Iterator[Case]:
    for rows in families:
        for text in rng.sample(rows, min(count, len(rows))):
            yield from islice(filterfalse(clockwise_luck, _variants(text, closed, rng)), 1)


def forks(seed: int, closed: bool) -> Iterator[Case]:
    """For each k to 7, a path with 7 legal moves, of which only the k-th clockwise has a tour."""
    rng = rng_for(seed, "forks", closed)
    rows = table("traps.json")["forks"]["closed" if closed else "open"]
    found: set[int] = set()
    for text in rng.sample(rows, len(rows)):
        for case in _variants(text, closed, rng):
            k = moves(case.dim, case.route, case.route[-1]).index(case.answers[0][len(case.route)])
            if k not in found:
                found.add(k)
                yield case
            if len(found) == 7:
                return


def late_ties(seed: int, closed: bool) -> Iterator[Case]:
    """Paths whose one good move comes late in Warnsdorff's order, if ties go clockwise or anti."""
    rng = rng_for(seed, "tied", closed)
    for rows in table("traps.json")["tied closed" if closed else "tied"].values():
        images = list(_variants(rng.choice(rows), closed, rng))
        yield max(images, key=lambda case: place(case, 1))
        yield max(images, key=lambda case: place(case, -1))


def place(case: Case, direction: int) -> int:
    """Where an answer's first move comes in Warnsdorff's order. Ties go clockwise for 1."""
    options = moves(case.dim, case.route, case.route[-1])[::direction]
    ranked = sorted(options, key=lambda move: len(moves(case.dim, case.route, move)))
    return ranked.index(case.answers[0][len(case.route)])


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
