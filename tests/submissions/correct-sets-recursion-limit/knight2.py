import sys
from collections.abc import Callable

from pyrsistent import PList

from knight1 import Path, Pos, legal_moves


def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    if not xs:
        return None
    result = f(xs.first)
    return result if result is not None else first(xs.rest, f)


def first_tour(dim: int, path: Path) -> Path | None:
    if len(path) == dim * dim:
        return path
    return first(legal_moves(dim, path, path.first), lambda m: first_tour(dim, path.cons(m)))


sys.setrecursionlimit(10000)
