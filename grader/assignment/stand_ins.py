"""Correct helpers, lent to a submission so that one mistake costs marks once.

This file runs in the child, and only on a retry. It breaks the rules, so it is no use to hand in.
"""

from collections.abc import Callable, Container, Iterable
from typing import NoReturn

from pyrsistent import PList, plist

Pos = tuple[int, int]
Path = PList[Pos]


def _quick(path: Container[Pos]) -> Container[Pos]:
    """A submission's searches may pass their own kind of container, and further arguments."""
    has_an_index = "__contains__" in vars(PList)  # which is quicker still
    return set(path) if isinstance(path, PList) and not has_an_index else path


def _exits(dim: int, visited: Container[Pos], x: Pos) -> list[Pos]:
    found = []
    for dx, dy in ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)):
        a, b = x[0] + dx, x[1] + dy
        if 0 <= a < dim and 0 <= b < dim and (a, b) not in visited:
            found.append((a, b))
    return found


def is_legal(dim: int, path: Path, x: Pos, *_: object, **__: object) -> bool:
    for coordinate in x:
        if not 0 <= coordinate < dim:
            return False
    return x not in path


def legal_moves(dim: int, path: Path, x: Pos, *_: object, **__: object) -> PList[Pos]:
    return plist(_exits(dim, _quick(path), x))


def first(xs: Iterable[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    for x in xs:
        if (found := f(x)) is not None:
            return found
    return None


def ordered_moves(dim: int, path: Path, x: Pos, *_: object, **__: object) -> PList[Pos]:
    visited = _quick(path)
    found = _exits(dim, visited, x)
    found.sort(key=lambda move: len(_exits(dim, visited, move)))
    return plist(found)


def unwritten(*args: object) -> NoReturn:
    """Lets a file import a missing search that it does not call."""
    raise NotImplementedError


def lacking(name: str) -> object:
    """The `__getattr__` of a broken file, so that importing a lost helper is not yet an error."""
    if name.startswith("__"):
        raise AttributeError(name)
    return unwritten
