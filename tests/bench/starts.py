"""Choose the starts of the large cases, and prove them fair to all 40,320 fixed tie orders.

Rewrites grader/assignment/starts.json, the same every time. Needs a C compiler.
"""

import ctypes
import json
import random
import subprocess
import tempfile
from itertools import permutations
from pathlib import Path

from grader.assignment import board

FIXED, OUTWARD, INWARD, RANDOM = range(4)
WASTE = 200  # steps taken back; the plain solution can afford these within one attempt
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
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
    return ctypes.CDLL(str(library)).finishes


def choose(dim, finishes):
    rng = random.Random(dim)
    screened = [
        square
        for square in board.squares(dim)
        if all(finishes(dim, *square, order, FIXED, 0, 0) for order in COMMON)
        and finishes(dim, *square, CLOCKWISE, OUTWARD, 0, 0)
    ]
    rng.shuffle(screened)
    corners = [(x, y) for x in (0, dim - 1) for y in (0, dim - 1)]
    others = [square for square in screened if square not in corners]
    fixed, stalled, risk = [*corners, *others[:6]], ORDERS, 1.0
    for used, square in enumerate(fixed, 1):
        before = len(stalled)
        stalled = [o for o in stalled if not finishes(dim, *square, o, FIXED, 0, WASTE)]
        wins = sum(finishes(dim, *square, CLOCKWISE, RANDOM, 0, WASTE) for _ in range(2000))
        risk *= (2001 - wins) / 2001
        if before:
            print(f"{dim}x{dim}: {len(stalled)} orders stall from the first {used} fixed starts")
    assert not stalled
    print(f"{dim}x{dim}: random ties stall from all ten with probability {risk:.0e}")
    return {"pool": others[6:46], "fixed": fixed}


def main():
    with tempfile.TemporaryDirectory() as folder:
        finishes = compiled(folder)
        table = {dim: choose(dim, finishes) for dim in (8, 15, 22, 50)}
        slow = sum(not finishes(6, 3, 3, order, FIXED, 1, 1000) for order in ORDERS)
        print(f"closed 6x6 from (3, 3): {slow} orders take back over 1,000 steps")
        inward = sum(finishes(50, *s, CLOCKWISE, INWARD, 0, 10_000) for s in board.squares(50))
        print(f"ties towards the centre finish 50x50 from {inward} of 2,500 starts")
    rows = ",\n".join(f'"{dim}": {json.dumps(starts)}' for dim, starts in table.items())
    Path(board.__file__).with_name("starts.json").write_text(f"{{\n{rows}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
