from collections.abc import Callable

from pyrsistent import PList, PSet, plist

from knight1 import Path, Pos, free_squares, reachable


def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    return next(filter(lambda r: r is not None, map(f, xs)), None)


def first_tour(dim: int, path: Path) -> Path | None:
    def search(free: PSet[Pos], trail: Path) -> Path | None:
        if not free:
            return trail
        return first(
            plist(reachable(free, trail.first)), lambda m: search(free.remove(m), trail.cons(m))
        )

    return search(free_squares(dim, path), path)
