"""The arguments of one call, what the referee needs in order to judge it, and its answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.assignment.board import Route, exhaust, is_closed, moves, on_board
from grader.evidence.model import Arguments, Failure, Pos
from grader.evidence.values import is_path

_WRITTEN_OUT = 64  # a longer path is written as the numbers of its squares


@dataclass(frozen=True)
class Case:
    """A call's arguments. `route` is the PList, reversed: for a path, the order travelled."""

    dim: int
    route: Route
    x: Pos | None = None
    hits: tuple[tuple[Pos, Route], ...] | None = None  # for an `f`: its results that are not None
    closed: bool = False  # whether only a closed tour is an answer
    tours: tuple[Route, ...] | None = None  # all that extend the route, if few enough to list
    steps: int = 0  # the size of the whole search tree
    indexed: bool = False  # whether the child answers `len` and `in` from an index
    most_walking: float = math.inf  # the squares that the index may save it, before it has stalled

    @staticmethod
    def of(call: Arguments) -> "Case":
        """The case of a call that has failed."""
        listed = call.steps is not None and search_case(
            call.dim, call.route, call.steps, call.closed
        )
        return listed or Case(call.dim, call.route, call.x, call.hits, call.closed)

    def as_arguments(self, function: str) -> Arguments:
        """What a failure keeps of its case."""
        return Arguments(
            function=function,
            dim=self.dim,
            route=self.route,
            x=self.x,
            hits=self.hits,
            closed=self.closed,
            steps=None if self.tours is None else self.steps,
        )

    @property
    def path(self) -> list[Pos]:
        return list(reversed(self.route))

    @property
    def left(self) -> int:
        return self.dim**2 - len(self.route)

    @property
    def is_large(self) -> bool:
        """Whether this is a search whose tree is too large to exhaust."""
        return self.tours is None and self.x is None and self.hits is None

    @property
    def answers(self) -> tuple[Route, ...]:
        """The listed tours that are of the kind asked for."""
        return tuple(tour for tour in self.tours or () if not self.closed or is_closed(tour))

    @property
    def args(self) -> tuple[object, ...]:
        """The arguments as the runner takes them: a list for a PList, a dict for a function."""
        if self.hits is not None:
            return self.path, {square: list(result) for square, result in self.hits}
        return (self.dim, self.path) if self.x is None else (self.dim, self.path, self.x)

    def as_python(self, trace_f: bool = False) -> str:
        """The arguments as Python. With `trace_f`, an `f` prints each square that it is given."""
        path = f"plist({self.path})"
        if len(self.route) > _WRITTEN_OUT:
            numbers = [x * self.dim + y for x, y in self.path]
            path = f"plist(divmod(n, {self.dim}) for n in {numbers})"
        if self.hits is None:
            return f"{self.dim}, {path}, {self.x}" if self.x else f"{self.dim}, {path}"
        results = (f"plist({list(result)}) if x == {square} else " for square, result in self.hits)
        body = f"{''.join(results)}None"
        return (
            f"{path}, lambda x: print('f', x) or ({body})"
            if trace_f
            else f"{path}, lambda x: {body}"
        )

    def one_move_later(self) -> Iterator["Case"]:
        """For a search, the same call after each legal move."""
        if self.tours is not None:
            for move in moves(self.dim, self.route, self.route[-1]):
                if longer := search_case(self.dim, (*self.route, move), self.steps, self.closed):
                    yield longer

    def smaller(self) -> Iterator["Case"]:
        """Simpler calls of the same kind, for finding the smallest that fails."""
        route = self.route
        yield from self.one_move_later()
        if self.x or self.hits is not None:
            cuts = [route[: len(route) // 2], route[len(route) // 2 :]] if len(route) > 3 else []
            for cut in (*cuts, *(route[:i] + route[i + 1 :] for i in range(len(route)))):
                hits = self.hits and tuple(hit for hit in self.hits if hit[0] in cut)
                yield replace(self, route=cut, hits=hits)
        if self.x:
            inside = [*route, self.x] if on_board(self.dim, self.x) else route
            for dim in range(1, min(self.dim, 9)):
                if all(on_board(dim, square) for square in inside):
                    yield replace(self, dim=dim)


def search_case(dim: int, route: Route, budget: int, closed: bool = False) -> Case | None:
    """A required case for a search, if its whole tree has at most `budget` nodes."""
    found = exhaust(dim, route, budget)
    return found and Case(dim, route, closed=closed, tours=found[0], steps=found[1])


class Answer(NamedTuple):
    """What a call gave, and what is wrong with that. In `value`, a list stands for a PList."""

    case: Case
    value: object = None
    asked: tuple[object, ...] = ()  # what an `f` was called with
    failure: Failure | None = None
    seconds: float = 0.0  # of CPU, on the standard machine

    @property
    def path(self) -> list[Pos]:
        """The squares in the value: a path's, newest first, or a list of moves. None gives none."""
        return self.value if is_path(self.value) else []

    @property
    def paths(self) -> list[list[Pos]]:
        """The paths in the value of an enumeration."""
        return list(filter(is_path, self.value)) if isinstance(self.value, list) else []
