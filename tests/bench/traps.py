"""Find paths that Warnsdorff's rule cannot finish without backtracking, whatever its ties.

They are too rare to find while a student waits. Rewrites grader/assignment/traps.json,
the same every time.
"""

import json
from itertools import count, islice
from pathlib import Path

from grader.assignment import board, puzzles
from grader.assignment.case import CLOSED, search_case

# A family is (closed, dim, detour). A detour of 2 means that the third-best move is needed.
FAMILIES = [(False, 5, 1), (False, 6, 1), (False, 7, 2), (False, 8, 2), (False, 8, 3)]
FAMILIES += [(True, 6, 1), (True, 6, 2)]


def traps(closed, dim, detour):
    seen = set()
    for index in count():
        tour = puzzles.tour(index // 8, dim, closed, index)
        for step in range(dim * dim - 2, 1, -1):
            if puzzles.rank(dim, tour, step) < detour:
                continue
            case = search_case(CLOSED if closed else "first_tour", dim, tour[:step], puzzles.BUDGET)
            ending = frozenset(tour[step:])
            if case and puzzles.detour(case) == detour and ending not in seen:
                seen.add(ending)
                yield case.route
            break


if __name__ == "__main__":
    rows = [
        json.dumps([*family, board.numbers(family[1], route)], separators=(",", ":"))
        for family in FAMILIES
        for route in islice(traps(*family), 8)
    ]
    text = "[\n" + ",\n".join(rows) + "\n]\n"
    Path(board.__file__).with_name("traps.json").write_text(text, encoding="utf-8")
