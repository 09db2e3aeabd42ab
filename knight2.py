"""Part 2: one tour, by a depth-first search that stops at its first success."""

from collections.abc import Callable

from pyrsistent import PList, plist

from knight1 import Board, Path, Pos, checked, hopeless, play, set_up, wrong_colour


def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    """The first `f(x)` that is not None, calling `f` no more than it must.

        first([], f)     = None
        first(x : xs, f) = f(x) if that is not None, else first(xs, f)

    >>> first(plist([(0, 0), (1, 2), (2, 4)]), lambda x: plist([x]) if x[0] else None)
    plist([(1, 2)])
    """
    if not xs:
        return None
    found = f(xs.first)
    return found if found is not None else first(xs.rest, f)


def first_tour(dim: int, path: Path) -> Path | None:
    """The first tour that extends `path`, trying moves clockwise; None if there is none.

    >>> first_tour(5, plist([(0, 0)])).reverse()[:4]
    plist([(0, 0), (1, 2), (2, 4), (4, 3)])
    """

    def search(board: Board) -> Path | None:
        if not board.free:
            return board.path
        if hopeless(board):
            return None
        return first(plist(board.moves), lambda x: search(play(board, x)))

    return None if wrong_colour(dim, checked(dim, path)) else search(set_up(dim, path))
