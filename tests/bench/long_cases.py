"""Rewrites grader/assignment/long.json: 6x6 paths from which a tour takes very many steps.

Each is long for every common order of ties. For clockwise ties, which most students have, it is
only a little over LONG steps, so that a plain solution finishes it within the limit.
"""

import json
from itertools import count, islice
from math import dist
from pathlib import Path

from grader.assignment import board, puzzles

DIM = 6
LONG = 10_000
CLOCKWISE_AT_MOST = 12_500
WANTED = 4
SQUARES = board.squares(DIM)
TIES = {  # each gives a key for a move, from its place in clockwise order and its square
    "clockwise": lambda place, square: place,
    "anticlockwise": lambda place, square: -place,
    "by coordinate": lambda place, square: square,
    "away from the centre": lambda place, square: -dist(square, (2.5, 2.5)),
}


def steps(route, ties, closed, most):
    """How many moves Warnsdorff's search makes before it has a tour, up to `most`.

    With no `ties`, the search is plain depth-first.
    """
    links, (*taken, knight) = board.links(DIM), board.numbers(DIM, route)
    free = set(range(DIM * DIM)) - {*taken, knight}
    made = count()

    def rank(pair):
        place, move = pair
        return len(free.intersection(links[move])), ties(place, SQUARES[move])

    def search(here):
        if not free:
            return not closed or board.is_jump(SQUARES[here], route[0])
        moves = list(enumerate(move for move in links[here] if move in free))
        for _, move in sorted(moves, key=rank) if ties else moves:
            free.remove(move)
            if next(made) >= most or search(move):
                return True
            free.add(move)
        return False

    assert search(knight)
    return next(made)


def is_long(route, closed, orders):
    usual, *others = orders
    if not LONG * 1.05 < steps(route, usual, closed, CLOCKWISE_AT_MOST) < CLOCKWISE_AT_MOST:
        return False
    return all(steps(route, ties, closed, 2 * LONG) > LONG * 1.05 for ties in others)


def rows(closed, orders):
    tours = (puzzles.tour(n // 50, DIM, closed, n) for n in count())
    routes = (tour[:length] for tour in tours for length in (8, 10, 12))
    found = (route for route in routes if is_long(route, closed, orders))
    return [puzzles.row(DIM, route) for route in islice(found, WANTED)]


if __name__ == "__main__":
    table = {
        "plain": rows(False, [None]),
        "closed": rows(True, TIES.values()),
        "open": rows(False, TIES.values()),
    }
    text = json.dumps(table, indent=0) + "\n"
    Path(board.__file__).with_name("long.json").write_text(text, encoding="utf-8")
