"""Part 2: one tour, by depth-first search."""

from collections.abc import Callable

from pyrsistent import PList

from knight1 import Path, Pos, legal_moves


def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    """Task 2a. The first `f(x)` that is not None, or None if there is none.

    Call `f` at most once on each element, and on none after the hit.
    An empty path counts as a result.
    """
    results = (f(x) for x in xs)  # a generator calls f only when its next result is asked for
    return next((result for result in results if result is not None), None)


def first_tour(dim: int, path: Path) -> Path | None:
    """Task 2b. One tour that extends `path`, found with `first`; None if there is none."""
    if len(path) == dim * dim:
        return path
    moves = legal_moves(dim, path, path.first)
    return first(moves, lambda move: first_tour(dim, path.cons(move)))
