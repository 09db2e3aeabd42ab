"""Part 3: Warnsdorff's rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pyrsistent import PList, plist
from toolz import iterate

from knight1 import Path, Pos, legal_moves
from knight2 import first

T = TypeVar("T")


@dataclass(frozen=True)
class Done(Generic[T]):
    """A final answer."""

    answer: T


Step = Done[T] | Callable[[], "Step[T]"]  # an answer, or a call that is yet to be made


def trampoline(start: Step[T]) -> T:
    """Run tail calls without growing the stack. This came with the starter.

    def total(n: int, so_far: int) -> Step[int]:
        if n == 0:
            return Done(so_far)
        return lambda: total(n - 1, so_far + n)

    trampoline(total(100_000, 0)) gives 5000050000
    """
    steps = iterate(lambda step: step if isinstance(step, Done) else step(), start)
    return next(step.answer for step in steps if isinstance(step, Done))


def ordered_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    """Task 3a. The legal moves from `x`, those with the fewest legal onward moves first.

    ordered_moves(8, plist([(4, 0)]), (0, 0)) gives plist([(2, 1), (1, 2)])
    """

    def onward_moves(move: Pos) -> int:
        return len(legal_moves(dim, path, move))

    return plist(sorted(legal_moves(dim, path, x), key=onward_moves))


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3b. One closed tour that extends `path`; None if there is none.

    Try moves in the order of `ordered_moves`, and backtrack.
    """
    if len(path) == dim * dim:
        one_jump_away = legal_moves(dim, plist(), path.first)  # an empty path hides no square
        return path if path[-1] in one_jump_away else None
    moves = ordered_moves(dim, path, path.first)
    return first(moves, lambda move: first_closed_tour_heuristic(dim, path.cons(move)))


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    """Task 3c. One tour that extends `path`, on boards up to 50x50; None if there is none.

    Search as in 3b, but through `trampoline`: plain recursion would overflow the stack.
    """

    def search(todo: PList[Path]) -> Step[Path | None]:
        """`todo` holds the paths that are not explored yet, best first."""
        if not todo:
            return Done(None)
        best = todo.first
        if len(best) == dim * dim:
            return Done(best)
        # `mcons` puts each path on the front in turn, so the best must go on last.
        worst_first = ordered_moves(dim, best, best.first).reverse()
        return lambda: search(todo.rest.mcons(best.cons(move) for move in worst_first))

    return trampoline(search(plist([path])))
