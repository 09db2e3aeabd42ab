"""Find the required cases that are too rare to find while a student waits.

Some are paths that Warnsdorff's rule cannot finish without backtracking, whatever its ties.
Others are long: even the reference, with its pruning, needs over 200 steps to rule them out.
Rewrites grader/assignment/traps.json, the same every time.
"""

import json
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

from pyrsistent import plist

import knight3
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


def long_ones():
    for index in count():
        dim = 6 + index % 3
        route = puzzles.tour(index // 20, dim, False, index)[: -(16 + index % 7)]
        route += (board.moves(dim, route, route[-1])[0],)
        with patch("knight3.play", wraps=knight3.play) as play:
            case = search_case("", dim, route, puzzles.LONG_BUDGET)
            if case and case.steps > 500 and not case.tours:
                knight3.first_tour_heuristic(dim, plist(case.path))
        if play.call_count > 200:
            yield dim, route


if __name__ == "__main__":
    table = [
        ("closed" if closed else "open", f"{dim}/{detour}", dim, route)
        for closed, dim, detour in FAMILIES
        for route in islice(traps(closed, dim, detour), 8)
    ]
    table += [("long", "", dim, route) for dim, route in islice(long_ones(), 4)]
    rows = (json.dumps([*row[:3], board.numbers(*row[2:])], separators=(",", ":")) for row in table)
    text = "[\n" + ",\n".join(rows) + "\n]\n"
    Path(board.__file__).with_name("traps.json").write_text(text, encoding="utf-8")
