"""What a search's own tours show of how it chooses its moves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from math import dist, isqrt
from typing import NamedTuple

from grader.assignment.board import JUMPS, Route, moves, offset, onward
from grader.evidence.model import Pos

_ENOUGH_TIES = 10


class TourMove(NamedTuple):
    """One move of a tour, beside the others that were legal."""

    dim: int
    here: Pos
    move: Pos
    tied: list[Pos]  # the others with as many onward moves
    by_the_rule: bool  # whether none had fewer


def choices(tour: Route) -> Iterator[TourMove]:
    """Each move of a tour of a whole board."""
    dim, visited = isqrt(len(tour)), set()
    for here, move in pairwise(tour):
        visited.add(here)
        options = moves(dim, visited, here)
        counts = dict(zip(options, onward(dim, visited, options), strict=True))
        tied = [other for other in options if other != move and counts[other] == counts[move]]
        yield TourMove(dim, here, move, tied, counts[move] == min(counts.values()))


def ignores_the_rule(tour: Route) -> bool:
    """Whether a tour often leaves Warnsdorff's rule near its start, out of backtracking's reach."""
    early = list(islice(choices(tour), min(len(tour) // 3, 60)))
    return sum(not choice.by_the_rule for choice in early) >= len(early) / 4


def ties_in(tours: Iterable[Route]) -> list[TourMove]:
    """The moves at which Warnsdorff's rule left the search a choice."""
    return [c for tour in tours for c in choices(tour) if c.tied and c.by_the_rule]


def go_towards_the_centre(ties: Sequence[TourMove]) -> bool:
    """Whether nearly every tie went to the square nearer the middle of the board."""
    inwards = []
    for tie in ties:
        middle = ((tie.dim - 1) / 2,) * 2
        gaps = (dist(other, middle) - dist(tie.move, middle) for other in tie.tied)
        inwards += [gap > 0 for gap in gaps if abs(gap) > 0.5]
    return len(inwards) >= _ENOUGH_TIES and sum(inwards) >= 0.9 * len(inwards)


def fixed_order(ties: Sequence[TourMove]) -> tuple[Pos, ...] | None:
    """An order of the eight jumps that explains nearly every tie, if there is one."""
    wins = Counter(
        (offset(tie.here, tie.move), offset(tie.here, other)) for tie in ties for other in tie.tied
    )
    order: list[Pos] = []
    unexplained = 0
    while rest := [jump for jump in JUMPS if jump not in order]:
        losses = {jump: sum(wins[rival, jump] for rival in rest) for jump in rest}
        order.append(min(rest, key=losses.__getitem__))
        unexplained += losses[order[-1]]
    return tuple(order) if len(ties) >= _ENOUGH_TIES and unexplained <= len(ties) / 50 else None
