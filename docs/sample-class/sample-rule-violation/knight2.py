"""A sample submission: part 2."""

from collections.abc import Callable

from pyrsistent import PList

from knight1 import Path, Pos, legal_moves


def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    for x in xs:
        found = f(x)
        if found is not None:
            return found
    return None


def first_tour(dim: int, path: Path) -> Path | None:
    moves = legal_moves(dim, path, path.first)
    return path if len(path) == dim**2 else first(moves, lambda x: first_tour(dim, path.cons(x)))
