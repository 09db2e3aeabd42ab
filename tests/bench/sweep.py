"""Run the reference from every solvable start on 5x5 to 50x50, open and closed.

The referee checks each tour. This takes about an hour of CPU.
"""

import time
from concurrent.futures import ProcessPoolExecutor

from pyrsistent import plist

import knight3
from grader.assignment.board import squares
from grader.assignment.referee import tour_failure


def starts(closed):
    dims = range(6, 51, 2) if closed else range(5, 51)
    return [(d, s, closed) for d in dims for s in squares(d) if d % 2 == 0 or sum(s) % 2 == 0]


def seconds_to_solve(start):
    dim, square, closed = start
    search = knight3.first_closed_tour_heuristic if closed else knight3.first_tour_heuristic
    began = time.process_time()
    tour = search(dim, plist([square]))
    seconds = time.process_time() - began
    assert tour_failure(dim, (square,), tuple(tour.reverse()), closed) is None, start
    return seconds


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for closed in (False, True):
            cases = starts(closed)
            times = list(pool.map(seconds_to_solve, cases, chunksize=50))
            slowest, where = max(zip(times, cases, strict=True))
            print(
                f"{'closed' if closed else 'open'}: {len(times):,} tours; "
                f"mean {sum(times) / len(times):.3f} s; slowest {slowest:.2f} s, at {where[:2]}",
                flush=True,
            )
