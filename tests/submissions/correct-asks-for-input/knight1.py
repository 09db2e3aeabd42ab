from pyrsistent import PList, PSet, plist, pset

Pos = tuple[int, int]
Path = PList[Pos]

RIGHT_HALF: tuple[Pos, ...] = ((1, 2), (2, 1), (2, -1), (1, -2))
JUMPS: tuple[Pos, ...] = RIGHT_HALF + tuple((-dx, -dy) for dx, dy in RIGHT_HALF)


def free_squares(dim: int, path: Path) -> PSet[Pos]:
    used = pset(path)
    return pset([(i, j) for i in range(dim) for j in range(dim) if (i, j) not in used])


def reachable(free: PSet[Pos], x: Pos) -> tuple[Pos, ...]:
    return tuple(t for t in ((x[0] + dx, x[1] + dy) for dx, dy in JUMPS) if t in free)


def is_legal(dim: int, path: Path, x: Pos) -> bool:
    return x in free_squares(dim, path)


def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    return plist(reachable(free_squares(dim, path), x))


def count_tours(dim: int, path: Path) -> int:
    def count(free: PSet[Pos], here: Pos) -> int:
        return sum(count(free.remove(m), m) for m in reachable(free, here)) if free else 1

    return count(free_squares(dim, path), path.first)


def enum_tours(dim: int, path: Path) -> PList[Path]:
    def collect(free: PSet[Pos], trail: Path) -> tuple[Path, ...]:
        if not free:
            return (trail,)
        return tuple(
            t for m in reachable(free, trail.first) for t in collect(free.remove(m), trail.cons(m))
        )

    return plist(collect(free_squares(dim, path), path))


dim = int(input("size? "))
print(count_tours(dim, plist([(0, 0)])))
