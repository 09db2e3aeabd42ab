"""Find the required cases that are too rare to find while a student waits. Needs a C compiler.

Rewrites grader/assignment/traps.json. Its kinds of path are:

    open, closed  Every tour takes a move that Warnsdorff's rule ranks below n others.
    forks         There are seven legal moves, and just one of them leads to a tour.
    tied          One move leads to a tour, and n others rank above it or tie with it.
    many          There are dozens of tours.
    long          There is no tour, and even the reference needs over 200 steps to see that.
"""

import ctypes
import json
import subprocess
import tempfile
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

from pyrsistent import plist

import knight3
from grader.assignment import board, puzzles
from grader.assignment.case import search_case

CHOICES, DETOUR, TOURS, TIED = range(4)
SMALL, LONG = puzzles.BUDGET, puzzles.LONG_BUDGET
# A family is a board, the n above, and the most steps that its whole tree may have.
OPEN = [(5, 1, SMALL), (6, 1, SMALL), (7, 2, SMALL), (8, 2, SMALL), (8, 3, SMALL), (8, 4, 400)]
OPEN += [(8, 5, LONG), (8, 6, LONG)]
CLOSED = [(6, 1, SMALL), (6, 2, SMALL), (6, 3, LONG), (6, 4, LONG)]
TRIES = 1_000_000  # for each of a family's eight paths


def searched(find, dim, closed, goal, wanted, steps):
    """Up to eight paths with different endings. One with a very late choice may not exist."""
    endings = {}
    for seed in range(8):
        tour = (ctypes.c_int * 64)(*board.numbers(dim, puzzles.tour(seed, dim, closed, 0)))
        if given := find(dim, tour, closed, goal, wanted, steps, seed, TRIES):
            route = tuple(divmod(number, dim) for number in tour[:given])
            endings[frozenset(route), route[-1]] = dim, route
    print(f"{dim}x{dim}, closed {closed}, goal {goal} of {wanted}: {len(endings)}", flush=True)
    return list(endings.values())


def long_ones():
    for index in count():
        dim = 6 + index % 3
        route = puzzles.tour(index // 20, dim, False, index)[: -(16 + index % 7)]
        route += (board.moves(dim, route, route[-1])[0],)
        case = search_case(dim, route, LONG)
        if case and case.steps > 500 and not case.tours:
            with patch("knight3.ordered_moves", wraps=knight3.ordered_moves) as step:
                knight3.first_tour_heuristic(dim, plist(case.path))
            if step.call_count > 200:
                yield dim, route


def table(find):
    def detours(families, closed):
        return {f"{d}/{n}": searched(find, d, closed, DETOUR, n, most) for d, n, most in families}

    return {
        "open": detours(OPEN, False),
        "closed": detours(CLOSED, True),
        "forks": {
            "open": searched(find, 6, False, CHOICES, 7, 400),
            "closed": searched(find, 6, True, CHOICES, 7, 400),
        },
        "tied": {str(n): searched(find, 8, False, TIED, n, LONG) for n in (6,)},
        "tied closed": {str(n): searched(find, 6, True, TIED, n, LONG) for n in (4, 5, 6)},
        "many": {"6": searched(find, 6, False, TOURS, 40, LONG)},
        "long": {"any": list(islice(long_ones(), 4))},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "traps.so"), Path(__file__).with_name("traps.c")
        command = ["cc", "-O2", "-march=native", "-shared", "-fPIC", "-o", library, source, "-lm"]
        subprocess.run(command, check=True)
        found = table(ctypes.CDLL(str(library)).find)
    for kind, families in found.items():
        print(kind, {name: len(paths) for name, paths in families.items()})
        found[kind] = {
            name: [puzzles.row(*p) for p in paths] for name, paths in families.items() if paths
        }
    text = json.dumps(found, indent=0) + "\n"
    Path(board.__file__).with_name("traps.json").write_text(text, encoding="utf-8")
