"""Part 2: one tour, by a depth-first search that stops at its first success."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from knight1 import PartialTour, Path, begin, legal_moves, worth_trying

T = TypeVar("T")


def first(xs: Iterable[T], f: Callable[[T], Path | None]) -> Path | None:
    """Task 2a. The first `f(x)` that is not None. `map` is lazy, so `f` never runs past the hit."""
    return next((found for found in map(f, xs) if found is not None), None)


def first_tour(dim: int, path: Path) -> Path | None:
    """Task 2b. One tour that extends `path`, found with `first`; None if there is none."""

    def search(now: PartialTour) -> Path | None:
        if now.left == 0:
            return now.path
        moves = legal_moves(dim, now.visited, now.path.first)
        return first(worth_trying(dim, now, moves), search)

    start = begin(dim, path)
    return search(start) if start else None
