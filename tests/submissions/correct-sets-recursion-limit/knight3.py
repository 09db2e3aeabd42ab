import sys
from itertools import dropwhile

from pyrsistent import PList, plist
from toolz import iterate

from knight1 import Path, Pos, legal_moves
from knight2 import first


def ordered_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    return plist(sorted(legal_moves(dim, path, x), key=lambda m: len(legal_moves(dim, path, m))))


def is_closed(path: Path) -> bool:
    end, start = path.first, path[-1]
    return abs((end[0] - start[0]) * (end[1] - start[1])) == 2


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    if len(path) == dim * dim:
        return path if is_closed(path) else None
    return first(
        ordered_moves(dim, path, path.first),
        lambda m: first_closed_tour_heuristic(dim, path.cons(m)),
    )


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    def unfinished(todo: PList[Path]) -> bool:
        return bool(todo) and len(todo.first) < dim * dim

    def expand(todo: PList[Path]) -> PList[Path]:
        top = todo.first
        return todo.rest.mcons(top.cons(m) for m in ordered_moves(dim, top, top.first).reverse())

    final = next(dropwhile(unfinished, iterate(expand, plist([path]))))
    return final.first if final else None


sys.setrecursionlimit(10000)
