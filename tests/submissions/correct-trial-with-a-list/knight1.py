from pyrsistent import PList, plist

Pos = tuple[int, int]
Path = PList[Pos]

JUMPS: tuple[Pos, ...] = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def is_legal(dim: int, path: Path, x: Pos) -> bool:
    return 0 <= x[0] < dim and 0 <= x[1] < dim and x not in path


def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    targets = ((x[0] + dx, x[1] + dy) for dx, dy in JUMPS)
    return plist(t for t in targets if is_legal(dim, path, t))


def count_tours(dim: int, path: Path) -> int:
    if len(path) == dim * dim:
        return 1
    return sum(count_tours(dim, path.cons(m)) for m in legal_moves(dim, path, path.first))


def enum_tours(dim: int, path: Path) -> PList[Path]:
    if len(path) == dim * dim:
        return plist([path])
    return plist(
        t for m in legal_moves(dim, path, path.first) for t in enum_tours(dim, path.cons(m))
    )


print(is_legal(8, [(0, 0)], (1, 2)))
