"""Part 1: how a knight moves, and every tour that extends a path."""

from pyrsistent import PList, plist

Pos = tuple[int, int]  # (x, y), with (0, 0) at the bottom left
Path = PList[Pos]  # the newest move is path.first, and the start is path[-1]

JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def is_legal(dim: int, path: Path, x: Pos) -> bool:
    """Task 1a. Whether `x` is on the `dim` by `dim` board and not in `path`.

    is_legal(8, plist([(0, 0)]), (1, 2)) gives True
    is_legal(8, plist([(0, 0)]), (0, 0)) gives False
    """
    column, row = x
    return 0 <= column < dim and 0 <= row < dim and x not in path


def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    """Task 1b. The legal squares one jump from `x`, clockwise from (+1, +2).

    legal_moves(8, plist(), (0, 1)) gives plist([(1, 3), (2, 2), (2, 0)])
    """
    targets = ((x[0] + dx, x[1] + dy) for dx, dy in JUMPS)
    return plist(move for move in targets if is_legal(dim, path, move))


def count_tours(dim: int, path: Path) -> int:
    """Task 1c. How many tours extend `path`.

    count_tours(5, plist([(2, 2)])) gives 64, after several seconds
    """
    if len(path) == dim * dim:
        return 1
    moves = legal_moves(dim, path, path.first)
    return sum(count_tours(dim, path.cons(move)) for move in moves)  # 0 at a dead end


def enum_tours(dim: int, path: Path) -> PList[Path]:
    """Task 1c. All the tours that extend `path`, in any order.

    enum_tours(1, plist([(0, 0)])) gives plist([plist([(0, 0)])])
    """
    if len(path) == dim * dim:
        return plist([path])
    moves = legal_moves(dim, path, path.first)
    return plist(tour for move in moves for tour in enum_tours(dim, path.cons(move)))
