"""A sample submission: part 3."""

from pyrsistent import PList, PSet, plist, pset
from toolz import iterate

from knight1 import CLOCKWISE, Path, Pos, legal_moves
from knight2 import first

Stack = PList[tuple[Path, PSet[Pos]]]


def exits(dim: int, seen: PSet[Pos], x: Pos) -> tuple[Pos, ...]:
    squares = ((x[0] + right, x[1] + up) for right, up in CLOCKWISE)
    return tuple(s for s in squares if min(s) >= 0 and max(s) < dim and s not in seen)


def ordered_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    moves = legal_moves(dim, path, x)
    return plist(sorted(moves, key=lambda move: len(legal_moves(dim, path, move))))


def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    if len(path) == dim**2:
        return path if path[-1] in legal_moves(dim, plist(), path.first) else None
    moves = ordered_moves(dim, path, path.first)
    return first(moves, lambda x: first_closed_tour_heuristic(dim, path.cons(x)))


def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    def step(stack: Stack) -> Stack:
        trail, seen = stack.first
        moves = tuple(sorted(exits(dim, seen, trail.first), key=lambda x: len(exits(dim, seen, x))))
        return stack.rest.mcons((trail.cons(x), seen.add(x)) for x in reversed(moves))

    stacks = iterate(step, plist([(path, pset(path))]))
    last = next(stack for stack in stacks if not stack or len(stack.first[1]) == dim**2)
    return last.first[0] if last else None
