"""A sample submission: part 1."""

from pyrsistent import PList, plist

Pos = tuple[int, int]
Path = PList[Pos]

CLOCKWISE = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def is_legal(dim: int, path: Path, x: Pos) -> bool:
    return min(x) >= 0 and max(x) < dim and x not in path


def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    squares = ((x[0] + right, x[1] + up) for right, up in CLOCKWISE)
    return plist(square for square in squares if is_legal(dim, path, square))


def enum_tours(dim: int, path: Path) -> PList[Path]:
    if len(path) == dim**2:
        return plist([path])
    longer = map(path.cons, legal_moves(dim, path, path.first))
    return plist(tour for each in longer for tour in enum_tours(dim, each))


def count_tours(dim: int, path: Path) -> int:
    return len(enum_tours(dim, path))
