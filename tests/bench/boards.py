"""Makes the tables for the boards that must be toured. Needs a C compiler.

    python -m tests.bench.boards [SIDE ...]

For each side, by default those that the assignment now uses, it chooses the starts in starts.json
and proves them fair to all 40,320 fixed orders of ties. That comes out the same every time. If
wide.json has no paths for that side, it finds some.
"""

import ctypes
import json
import random
import subprocess
import sys
import tempfile
from itertools import count, islice, permutations
from pathlib import Path

from grader.assignment import board, cases, puzzles
from grader.assignment.case import search_case

FIXED, OUTWARD, INWARD, RANDOM = range(4)
WASTE = 200  # steps taken back; the plain solution can afford these within one attempt
LEAST_FIXED_STARTS = 10
POOL = 40  # the starts that a seed chooses among
TRIALS = 2000  # of random ties, from each start
CLOCKWISE = bytes(range(8))
ORDERS = [bytes(order) for order in permutations(range(8))]
COMMON = {CLOCKWISE, CLOCKWISE[::-1]} | {  # and by coordinate: either first, either direction
    bytes(sorted(range(8), key=lambda j: board.JUMPS[j][::axis], reverse=reverse))
    for axis in (1, -1)
    for reverse in (False, True)
}


def compiled(folder):
    library = Path(folder, "warnsdorff.so")
    source = Path(__file__).with_name("warnsdorff.c")
    width = f"-DLARGEST={max(board.SIZES)}"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", width, "-o", library, source], check=True)
    return ctypes.CDLL(str(library)).finishes


def starts(dim, finishes):
    """The corners, and as many more fixed starts as it takes to leave no order stalled."""
    screened = [
        square
        for square in board.squares(dim)
        if all(finishes(dim, *square, order, FIXED, 0, 0) for order in COMMON)
        and finishes(dim, *square, CLOCKWISE, OUTWARD, 0, 0)
    ]
    random.Random(dim).shuffle(screened)
    corners = [(x, y) for x in (0, dim - 1) for y in (0, dim - 1)]
    offered = iter([*corners, *(square for square in screened if square not in corners)])
    fixed, stalled, risks = [], ORDERS, [1.0]
    while stalled or len(fixed) < LEAST_FIXED_STARTS:
        fixed.append(square := next(offered))
        stalled = [order for order in stalled if not finishes(dim, *square, order, FIXED, 0, WASTE)]
        wins = sum(finishes(dim, *square, CLOCKWISE, RANDOM, 0, WASTE) for _ in range(TRIALS))
        risks.append(risks[-1] * (TRIALS + 1 - wins) / (TRIALS + 1))
    print(
        f"{dim}x{dim}: no order stalls from all {len(fixed)} fixed starts. Random ties stall from "
        f"them all with probability {risks[-1]:.0e}, and from the first four with {risks[4]:.0e}",
        flush=True,
    )
    return {"pool": list(islice(offered, POOL)), "fixed": fixed}


def wide_paths(dim):
    """Paths whose last few squares need a move that Warnsdorff's rule does not rank first."""
    rng = random.Random(dim)
    for seed in count():
        tour = puzzles.tour(seed, dim, False, 0)
        for _ in range(3000):
            tour = puzzles.rewired(dim, tour, rng)
            late = [n for n in (dim * dim - 8, dim * dim - 9) if puzzles.rank(dim, tour, n)]
            case = late and search_case(dim, tour[: late[0]], 50)
            if case and puzzles.detour(case):
                yield puzzles.row(dim, case.route)
                break


def read(name):
    path = Path(board.__file__).with_name(name)
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def keep(name, dim, entry):
    table = read(name) | {str(dim): entry}
    rows = ",\n".join(f'"{side}": {json.dumps(table[side])}' for side in sorted(table, key=int))
    Path(board.__file__).with_name(name).write_text(f"{{\n{rows}\n}}\n", encoding="utf-8")


def main(sides):
    with tempfile.TemporaryDirectory() as folder:
        finishes = compiled(folder)
        for dim in sides or cases.LADDER:
            keep("starts.json", dim, starts(dim, finishes))
        for dim in sides or cases.WIDE_BOARDS:
            if str(dim) not in read("wide.json"):
                keep("wide.json", dim, list(islice(wide_paths(dim), 2)))
        if not sides:
            slow = sum(not finishes(6, 3, 3, order, FIXED, 1, 1000) for order in ORDERS)
            print(f"closed 6x6 from (3, 3): {slow} orders take back over 1,000 steps")
            dim, squares = board.MAX_DIM, board.squares(board.MAX_DIM)
            inward = sum(finishes(dim, *each, CLOCKWISE, INWARD, 0, 10_000) for each in squares)
            print(f"ties towards the centre finish {dim}x{dim} from {inward} of {len(squares)}")


if __name__ == "__main__":
    if not all(side.isdecimal() and 8 <= int(side) <= max(board.SIZES) for side in sys.argv[1:]):
        sys.exit(f"Give sides from 8 to {max(board.SIZES)}, or none.")
    main(list(map(int, sys.argv[1:])))
