"""The searches under study, each with a budget."""

import sys
from math import isqrt
from random import Random
from typing import Literal, NamedTuple

from grader.assignment.board import Route, links, numbers


class Estimate(NamedTuple):
    """A count, with a 95% confidence interval."""

    value: int
    low: int
    high: int


def knuth(dim: int, rng: Random, steps: int) -> tuple[list[Estimate], Estimate, int]:
    """The paths from (0, 0) at each level reached, their total, and the number of probes.

    A probe is a random walk. The product of the numbers of choices along it is an unbiased
    estimate of the size of the level that it has reached (Knuth, 1975).
    """
    table, random = links(dim), rng.random
    sums, squares = [0] * (dim * dim + 1), [0] * (dim * dim + 1)  # the last is for the total
    probes = 0
    while steps > 0:
        here, seen, weight, total = 0, {0}, 1, 0
        for level in range(dim * dim):
            total += weight
            sums[level] += weight
            squares[level] += weight * weight
            if not (free := [target for target in table[here] if target not in seen]):
                break
            weight *= len(free)
            seen.add(here := free[int(random() * len(free))])
        sums[-1] += total
        squares[-1] += total * total
        probes, steps = probes + 1, steps - len(seen) - 4

    def estimate(total: int, square: int) -> Estimate:
        error = 196 * isqrt((probes * square - total * total) // max(probes - 1, 1)) // 100
        return Estimate(
            *((n + probes // 2) // probes for n in (total, max(total - error, 0), total + error))
        )

    *levels, whole = map(estimate, sums, squares)
    return [level for level, total in zip(levels, sums, strict=False) if total], whole, probes


class Breadth(NamedTuple):
    """What a breadth-first search managed."""

    levels: list[int]  # the size of each level that it completed
    tours: int | None  # None if it met its budget first


def path_bytes(moves: int) -> int:
    """The memory for one path: a tuple of its squares, and its place in the level's list."""
    return sys.getsizeof((0,) * (moves + 1)) + 8


def breadth_first(dim: int, memory: int) -> Breadth:
    """Search from (0, 0) a level at a time, holding at most `memory` bytes of paths."""
    table = links(dim)
    level: list[tuple[int, ...]] = [(0,)]
    sizes = [1]
    while len(sizes) < dim * dim:
        room = (memory - len(level) * path_bytes(len(sizes) - 1)) // path_bytes(len(sizes))
        deeper: list[tuple[int, ...]] = []
        for path in level:
            deeper += [(*path, target) for target in table[path[-1]] if target not in path]
            if len(deeper) > room:
                return Breadth(sizes, None)
        if not deeper:
            return Breadth(sizes, 0)
        level = deeper
        sizes.append(len(level))
    return Breadth(sizes, len(level))


class Depth(NamedTuple):
    """What a depth-first search managed. A step is a move made, and a backtrack one undone."""

    outcome: Literal["tour", "no tour", "budget"]
    steps: int
    backtracks: int


def depth_first(dim: int, begin: Route, budget: int) -> Depth:
    """Extend `begin` by clockwise depth-first search, making at most `budget` moves."""
    table, trail, goal = links(dim), numbers(dim, begin), dim * dim
    free = [True] * goal
    for square in trail:
        free[square] = False
    untried = [iter(table[trail[-1]])]
    steps = 0
    while untried and len(trail) < goal and steps < budget:
        for target in untried[-1]:
            if free[target]:
                free[target] = False
                trail.append(target)
                untried.append(iter(table[target]))
                steps += 1
                break
        else:
            untried.pop()
            free[trail.pop()] = True
    backtracks = steps - max(len(trail) - len(begin), 0)
    return Depth(
        "tour" if len(trail) == goal else "budget" if untried else "no tour", steps, backtracks
    )
