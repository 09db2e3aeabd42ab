"""Theories of a mistake. One is believed only if it fits every answer that was seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from grader.assignment.advice import named
from grader.assignment.board import (
    JUMPS,
    Route,
    around,
    is_closed,
    is_jump,
    moves,
    offset,
    on_board,
    onward,
)
from grader.assignment.case import Answer, Case
from grader.assignment.puzzles import clockwise_luck, detour, rank
from grader.assignment.referee import Judge
from grader.model import Diagnosis, Kind, Pos
from grader.values import Other, is_path, nesting


@dataclass(frozen=True)
class Seen:
    """One function's answers, of which some are wrong, and the judge of them."""

    answers: Sequence[Answer]
    judge: Judge

    @property
    def wrong(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.failure]

    @property
    def kinds(self) -> set[Kind]:
        return {answer.failure.kind for answer in self.answers if answer.failure}

    def right_after(self, change: Callable[[Answer], Answer]) -> bool:
        """Whether every answer would be right, with this change to it or to its case."""
        return not any(self.judge(change(answer)) for answer in self.answers)

    def behaves_like(self, model: Callable[[Case, Pos], object]) -> bool:
        """Whether `model`, given each case and its square, gives the very same answers."""
        return all(a.case.x and a.value == model(a.case, a.case.x) for a in self.answers)


Theories = Iterator[Diagnosis]  # those that fit, likeliest first
Theorist = Callable[[Seen], Theories]


def of_type(value: object, wanted: str) -> Diagnosis | None:
    """The mistake behind a result of the wrong type."""
    name = value.type if isinstance(value, Other) else ""
    if value is None or wanted in ("bool", "int"):
        return None
    if wanted == "PList[Path]" and nesting(value) > 2:
        return named("results nested")
    if wanted == "Path | None" and is_path([value]):
        return named("square for a path")
    if name in ("generator", "map", "filter", "chain"):
        return named("generator for a PList")
    if name == "list":
        return named("list for a PList")
    if name.endswith("PVector") or (isinstance(value, tuple) and is_path(list(value))):
        return named("tuple or vector for a PList")
    return None


def of_legality(seen: Seen) -> Theories:
    asked = [(a.case, a.case.x, a.value) for a in seen.wrong if a.case.x]
    if all(got and not on_board(case.dim, x) for case, x, got in asked):
        yield named("off the edge")
    if seen.behaves_like(lambda case, x: on_board(case.dim, x) and x[::-1] not in case.route):
        yield named("x and y swapped")
    if all(got and x in case.route for case, x, got in asked):
        yield named("path ignored")
    margins = product((0, 1), repeat=4)
    if any(seen.behaves_like(partial(_within, margins=each)) for each in margins):
        yield named("edge left out")


def _within(case: Case, x: Pos, margins: tuple[int, ...]) -> bool:
    """Whether `x` would be legal if the board lacked these margins."""
    left, right, bottom, top = margins
    inside = left <= x[0] < case.dim - right and bottom <= x[1] < case.dim - top
    return inside and x not in case.route


def _keeping(wanted: Callable[[Case, Pos], bool]) -> Callable[[Answer], Answer]:
    return lambda a: a._replace(value=[move for move in a.path if wanted(a.case, move)])


def _left_out(seen: Seen) -> list[tuple[Case, Pos, Pos]]:
    """Each legal move that is missing from an answer, after its case and the square it is from."""
    asked = ((a.case, a.case.x, a.path) for a in seen.wrong if a.case.x)
    return [(c, x, m) for c, x, got in asked for m in moves(c.dim, c.route, x) if m not in got]


def _of_moves(seen: Seen) -> Theories:
    def from_the_mirror_square(answer: Answer) -> Answer:
        return answer._replace(case=replace(answer.case, x=answer.case.x and answer.case.x[::-1]))

    def mirrored(case: Case, x: Pos) -> list[Pos]:
        return [m[::-1] for m in around(x) if on_board(case.dim, m) and m[::-1] not in case.route]

    if Kind.ILLEGAL_MOVE in seen.kinds:
        if seen.right_after(from_the_mirror_square) or seen.behaves_like(mirrored):
            yield named("x and y swapped")
        if seen.right_after(_keeping(lambda case, move: on_board(case.dim, move))):
            yield named("off the edge")
        if seen.right_after(_keeping(lambda case, move: move not in case.route)):
            yield named("path ignored")
    offered = {offset(a.case.x, move) for a in seen.answers if a.case.x for move in a.path}
    never = set(JUMPS) - offered
    if len(never) == 1 and never == {offset(x, move) for _, x, move in _left_out(seen)}:
        yield named("jump forgotten", jump="({:+}, {:+})".format(*min(never)))


def of_clockwise(seen: Seen) -> Theories:
    def anticlockwise(case: Case, x: Pos, turn: int) -> list[Pos]:
        legal = moves(case.dim, case.route, x)
        return [m for m in (around(x)[turn:] + around(x)[:turn])[::-1] if m in legal]

    yield from _of_moves(seen)
    if any(seen.behaves_like(partial(anticlockwise, turn=turn)) for turn in range(8)):
        yield named("anticlockwise order")


def of_ranking(seen: Seen) -> Theories:
    def dead_ends_first(answer: Answer) -> Answer:
        case = answer.case
        in_front = sorted(answer.path, key=lambda m: bool(moves(case.dim, case.route, m)))
        return answer._replace(value=in_front)

    yield from _of_moves(seen)
    only_dead_ends = not any(moves(c.dim, c.route, move) for c, _, move in _left_out(seen))
    if seen.kinds == {Kind.MOVE_MISSING} and only_dead_ends:
        yield named("dead ends dropped")
    if seen.kinds != {Kind.ORDER}:
        return
    on_an_empty_board = [onward(a.case.dim, (), a.path) for a in seen.answers]
    if all(counts == sorted(counts) for counts in on_an_empty_board):
        yield named("visited squares counted")
    if seen.right_after(lambda answer: answer._replace(value=answer.path[::-1])):
        yield named("most moves first")
    if seen.behaves_like(lambda case, x: moves(case.dim, case.route, x)):
        yield named("not sorted")
    if seen.right_after(dead_ends_first):
        yield named("dead ends last")


def of_first(seen: Seen) -> Theories:
    def skips_empty(answer: Answer) -> bool:
        hits = dict(answer.case.hits or ())
        not_empty = (list(hits[x]) for x in answer.case.path if hits.get(x))
        return () in hits.values() and (answer.value or None) == next(not_empty, None)

    if seen.kinds == {Kind.CALLED_TWICE}:
        yield named("f called twice")
    if all(map(skips_empty, seen.wrong)):
        yield named("empty path treated as None")
    if seen.kinds == {Kind.PAST_THE_HIT}:
        yield named("f called past the hit")


def _solved(seen: Seen) -> list[Answer]:
    """The right answers that took a search."""
    return [a for a in seen.answers if a.case.answers and a.case.left and not a.failure]


def _of_search(seen: Seen) -> Theories:
    def without_closed_tours(answer: Answer) -> Answer:
        open_tours = tuple(tour for tour in answer.case.answers if not is_closed(tour))
        return answer._replace(case=replace(answer.case, tours=open_tours))

    if all(answer.case.dim == 1 and not answer.value for answer in seen.wrong):
        yield named("1x1 board missed")
    if not seen.kinds <= {Kind.MISSED, Kind.COUNT}:
        return
    if _solved(seen) and not any(answer.case.left or answer.value for answer in seen.wrong):
        yield named("finished path missed")
    gave_one = any(a.path and is_closed(tuple(a.path)) for a in seen.answers)
    if not seen.wrong[0].case.closed and not gave_one and seen.right_after(without_closed_tours):
        yield named("closed tours dropped")


_TOURS_ON_5X5 = {(2, 2): 304, (2, 0): 56, (1, 1): 56, (0, 0): 64}  # by distance from the centre


def of_count(seen: Seen) -> Theories:
    def from_the_start(case: Case) -> int:
        far, near = sorted((abs(n - 2) for n in case.route[0]), reverse=True)
        return _TOURS_ON_5X5.get((far, near), 0)

    yield from _of_search(seen)
    on_5x5 = [answer for answer in seen.answers if answer.case.dim == 5]
    if any(a.value for a in on_5x5) and all(a.value == from_the_start(a.case) for a in on_5x5):
        yield named("rest of the path ignored")


def of_enumeration(seen: Seen) -> Theories:
    yield from _of_search(seen)
    turned = (a._replace(value=[path[::-1] for path in a.paths]) for a in seen.wrong)
    if Kind.PATH_LOST in seen.kinds and not any(map(seen.judge, turned)):
        yield named("path reversed")


def of_tour(seen: Seen) -> Theories:
    yield from _of_search(seen)
    turned = (a._replace(value=a.value and a.path[::-1]) for a in seen.wrong)
    if Kind.PATH_LOST in seen.kinds and not any(map(seen.judge, turned)):
        yield named("path reversed")
    solvable = [answer for answer in seen.answers if answer.case.answers]
    only_when_lucky = all(clockwise_luck(a.case) != bool(a.failure) for a in solvable)
    if seen.kinds == {Kind.MISSED} and _made_choices(seen) and only_when_lucky:
        yield named("no backtracking")


def _made_choices(seen: Seen) -> bool:
    return any(answer.case.left > 2 for answer in _solved(seen))


def of_heuristic_tour(seen: Seen) -> Theories:
    yield from of_tour(seen)
    solvable = [answer for answer in seen.answers if answer.case.answers]
    if seen.kinds == {Kind.MISSED}:
        if seen.wrong[0].case.closed and all(answer.failure for answer in solvable):
            yield named("closure never recognised")
        never_went_back = not any(detour(answer.case) for answer in _solved(seen))
        had_to = all(_rule_can_fail(answer.case, answer.case.route) for answer in seen.wrong)
        if _made_choices(seen) and never_went_back and had_to:
            yield named("no backtracking")
    if seen.kinds == {Kind.NOT_CLOSED, Kind.MISSED}:
        ends = [answer.path[0] for answer in seen.answers if answer.path and answer.case.dim == 6]
        if len(ends) > 4 and any(all(is_jump(aim, end) for end in ends) for aim in around(ends[0])):
            yield named("closed on the wrong square")
    if seen.kinds == {Kind.NOT_CLOSED}:
        yield named("tour not closed")


def _rule_can_fail(case: Case, route: Route) -> bool:
    """Whether following Warnsdorff's rule from `route` can miss every answer, with some ties."""
    options = moves(case.dim, route, route[-1])
    counts = onward(case.dim, route, options)
    best = (move for move, n in zip(options, counts, strict=True) if n == min(counts))
    if not options:
        return route not in case.answers
    return any(_rule_can_fail(case, (*route, move)) for move in best)


def of_order(answers: Sequence[Answer]) -> Diagnosis | None:
    """Why a large board took too long, from which of several tours was found on small ones."""
    gaps = [gap for answer in answers if answer.value for gap in _rank_gaps(answer)]
    if not any(gap > 0 for gap in gaps):
        return None
    return named("Warnsdorff's order not used" if min(gaps) < 0 else "worst move first")


def _rank_gaps(answer: Answer) -> Iterator[int]:
    """Where each other tour parts from the one found: how much better the rule ranks its move."""
    dim, found = answer.case.dim, tuple(answer.path[::-1])
    for other in set(answer.case.answers) - {found}:
        step = next(i for i in range(len(found)) if found[i] != other[i])
        yield rank(dim, found, step) - rank(dim, other, step)
