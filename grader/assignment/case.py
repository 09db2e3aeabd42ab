"""One call to make, with what the referee needs in order to judge its answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.assignment.board import Route, exhaust, is_closed, moves, on_board
from grader.model import Pos

CLOSED = "first_closed_tour_heuristic"


@dataclass(frozen=True)
class Case:
    """A call. `route` is its PList argument, reversed: for a path, the order travelled."""

    function: str
    dim: int
    route: Route
    x: Pos | None = None
    hits: tuple[tuple[Pos, Route], ...] = ()  # for `first`: where f is not None, and what it is
    tours: tuple[Route, ...] | None = None  # all that extend the route, if few enough to list
    steps: int = 0  # the size of the whole search tree

    @property
    def path(self) -> list[Pos]:
        return list(reversed(self.route))

    @property
    def left(self) -> int:
        return self.dim**2 - len(self.route)

    @property
    def answers(self) -> tuple[Route, ...]:
        """The listed tours that are of the kind asked for."""
        return tuple(t for t in self.tours or () if self.function != CLOSED or is_closed(t))

    @property
    def args(self) -> tuple[object, ...]:
        """The arguments as the runner takes them: a list for a PList, a dict for a function."""
        if self.function == "first":
            return self.path, {square: list(result) for square, result in self.hits}
        return (self.dim, self.path) if self.x is None else (self.dim, self.path, self.x)

    @property
    def call(self) -> str:
        """The call, as Python."""
        if self.function == "first":
            table = ", ".join(f"{square}: plist({list(result)})" for square, result in self.hits)
            return f"first(plist({self.path}), {{{table}}}.get)"
        return f"{self.function}({self.dim}, plist({self.path}){f', {self.x}' if self.x else ''})"

    def smaller(self) -> Iterator["Case"]:
        """Simpler calls of the same kind, for finding the smallest that fails."""
        route = self.route
        if self.tours is not None:
            for move in moves(self.dim, route, route[-1]):
                if longer := search_case(self.function, self.dim, (*route, move), self.steps):
                    yield longer
        elif self.x or self.function == "first":
            cuts = [route[: len(route) // 2], route[len(route) // 2 :]] if len(route) > 3 else []
            for cut in (*cuts, *(route[:i] + route[i + 1 :] for i in range(len(route)))):
                yield replace(self, route=cut, hits=tuple(h for h in self.hits if h[0] in cut))
            for dim in range(1, min(self.dim, 9)) if self.x else ():
                inside = [*route, self.x] if self.x and on_board(self.dim, self.x) else route
                if all(on_board(dim, square) for square in inside):
                    yield replace(self, dim=dim)


def search_case(function: str, dim: int, route: Route, budget: int) -> Case | None:
    """A required case for a search, if its whole tree has at most `budget` nodes."""
    found = exhaust(dim, route, budget)
    return found and Case(function, dim, route, tours=found[0], steps=found[1])
