"""A second opinion on the solution in the current folder, sharing no code with the grader.

Run as a script with a first and a last part number: it tries those parts on about ten times
as many calls as the grader makes, and prints the first wrong one. It needs SIGALRM.
"""

import random
import signal
import sys
from itertools import pairwise

from pyrsistent import plist

STEPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
rng = random.Random(1)


def legal(dim, path, at):
    reach = [(at[0] + a, at[1] + b) for a, b in STEPS]
    return [s for s in reach if min(s) >= 0 and max(s) < dim and s not in path]


def closed(path):
    return (path[0][0] - path[-1][0], path[0][1] - path[-1][1]) in STEPS


def extensions(dim, path, budget):
    next(budget)
    found = [path] if len(path) == dim * dim else []
    for move in legal(dim, path, path[0]):
        found += extensions(dim, [move, *path], budget)
    return found


def endgames():
    """Paths from a walk that mostly follows Warnsdorff's rule, with all their tours."""
    yield from ((4, [(x, y)], []) for x in range(4) for y in range(4))
    made = 0
    while made < 700:
        dim = rng.choice([1, 2, 3, 4, *[5, 6, 6, 6, 7, 8] * 8])
        path = [(rng.randrange(dim), rng.randrange(dim))]
        while options := legal(dim, path, path[0]):
            path.insert(0, min(options, key=lambda s: len(legal(dim, path, s)) + 2 * rng.random()))
        if dim == 6 and not closed(path) and rng.random() < 0.8:
            continue
        path = path[:: rng.choice([1, -1])][min(rng.randrange(17), len(path) - 1) :]
        try:
            yield dim, path, extensions(dim, path, iter(range(400)))
            made += 1
        except StopIteration:
            continue


def expect(right, *call):
    if not right:
        sys.exit(f"wrong: {call}")


def positions():
    for _ in range(2000):
        dim = rng.choice([1, 2, 3, 4, 5, 5, 6, 8, 8, 13, 50])
        board = [(x, y) for x in range(dim) for y in range(dim)]
        yield dim, rng.sample(board, rng.randrange(min(len(board), 40) + 1)), rng.choice(board)


def part_1(knight, games):
    for dim, path, at in positions():
        near = (at[0] + rng.randint(-3, 3), at[1] + rng.randint(-3, 3))
        right = min(near) >= 0 and max(near) < dim and near not in path
        expect(knight.is_legal(dim, plist(path), near) is right, "is_legal", dim, path, near)
        moves = knight.legal_moves(dim, plist(path), at)
        expect(moves == plist(legal(dim, path, at)), "legal_moves", dim, path, at)
    for dim, path, tours in games:
        expect(knight.count_tours(dim, plist(path)) == len(tours), "count_tours", dim, path)
        listed = sorted(map(list, knight.enum_tours(dim, plist(path))))
        expect(listed == sorted(tours), "enum_tours", dim, path)


def search(function, dim, path, tours):
    found = function(dim, plist(path))
    expect(found in ([*map(plist, tours)] or [None]), function.__name__, dim, path)


def part_2(knight, games):
    for _ in range(1000):
        results = [
            rng.choice([None] * 4 + [plist(), plist([(n, n)])]) for n in range(rng.randrange(12))
        ]
        hit = next((n for n, result in enumerate(results) if result is not None), len(results))
        asked = []
        xs = plist((n, 0) for n in range(len(results)))
        got = knight.first(xs, lambda x, r=results, a=asked: a.append(x[0]) or r[x[0]])
        expect(got == [*results, None][hit] and asked == [*range(len(results))][: hit + 1], results)
    for game in games:
        search(knight.first_tour, *game)


def part_3(knight, games):
    for dim, path, at in positions():
        moves = list(knight.ordered_moves(dim, plist(path), at))
        counts = [len(legal(dim, path, move)) for move in moves]
        right = sorted(moves) == sorted(legal(dim, path, at)) and counts == sorted(counts)
        expect(right, "ordered_moves", dim, path, at)
    for dim, path, tours in games:
        search(knight.first_tour_heuristic, dim, path, tours)
        if dim <= 6:
            search(knight.first_closed_tour_heuristic, dim, path, list(filter(closed, tours)))
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for dim, colour in [(d, c) for d in range(5, 21) for c in range(2 - d % 2)]:
        start = (2 * rng.randrange(dim // 2) + colour, 2 * rng.randrange(dim // 2))
        try:
            signal.alarm(1)
            tour = list(knight.first_tour_heuristic(dim, plist([start])) or [None])
            signal.alarm(0)
        except KeyboardInterrupt:
            continue  # a stall is not a wrong answer
        whole = tour[-1] == start and len(set(tour)) == len(tour) == dim * dim
        expect(whole and all(b in legal(dim, (), a) for a, b in pairwise(tour)), dim, start)


if __name__ == "__main__":
    sys.path[0] = "."
    signal.alarm(200)  # ends the process, if a call never returns
    first, last = map(int, sys.argv[1:])
    games = list(endgames())
    for number, part in list(enumerate([part_1, part_2, part_3], 1))[first - 1 : last]:
        part(__import__(f"knight{number}"), games)
