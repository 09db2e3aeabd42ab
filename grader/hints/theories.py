"""Theories of a mistake. One is believed only if it fits every answer that was seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from grader.assignment import tasks, ties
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
    signed,
)
from grader.assignment.case import Answer, Case
from grader.assignment.puzzles import clockwise_luck, detour, rank
from grader.assignment.referee import Judge
from grader.evidence.model import Diagnosis, Failure, Kind, Pos
from grader.evidence.values import Other, is_path, nesting
from grader.hints import on_answers, on_code


@dataclass(frozen=True)
class Answered:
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
Theorist = Callable[[Answered], Theories]


def of_a_full_board(case: Case) -> Diagnosis:
    """The mistake behind finding no tour, when the path that was given is one."""
    if case.closed:
        return on_answers.CLOSED_TOUR_REFUSED.given()
    return on_answers.FINISHED_PATH_MISSED.given()


def of_type(value: object, wanted: str) -> Diagnosis | None:
    """The mistake behind a result of the wrong type."""
    name = value.type if isinstance(value, Other) else ""
    if value is None or wanted in ("bool", "int"):
        return None
    if wanted == "PList[Path]" and nesting(value) > 2:
        return on_answers.RESULTS_NESTED.given()
    if wanted == "Path | None" and is_path([value]):
        return on_answers.SQUARE_FOR_A_PATH.given()
    if wanted == "PList[Pos]" and isinstance(value, list):
        match value:
            case [tuple((int(), square) | (square, int())) as item, *_] if is_path([square]):
                return on_answers.SQUARES_LEFT_IN_PAIRS.given(item=item)
    if name in ("generator", "map", "filter", "chain"):
        return on_answers.GENERATOR_FOR_A_PLIST.given()
    if name == "list":
        return on_answers.LIST_FOR_A_PLIST.given()
    if name.endswith("PVector") or (isinstance(value, tuple) and is_path(list(value))):
        return on_answers.TUPLE_OR_VECTOR_FOR_A_PLIST.given()
    return None


def of_legality(seen: Answered) -> Theories:
    asked = [(a.case, a.case.x, a.value) for a in seen.wrong if a.case.x]
    if all(got and not on_board(case.dim, x) for case, x, got in asked):
        yield on_answers.OFF_THE_EDGE.given()
    if seen.behaves_like(lambda case, x: on_board(case.dim, x) and x[::-1] not in case.route):
        yield on_answers.X_AND_Y_SWAPPED.given()
    if all(got and x in case.route for case, x, got in asked):
        yield on_answers.PATH_IGNORED.given()
    margins = product((0, 1), repeat=4)
    if any(seen.behaves_like(partial(_within, margins=each)) for each in margins):
        yield on_answers.EDGE_LEFT_OUT.given()


def _within(case: Case, x: Pos, margins: tuple[int, ...]) -> bool:
    """Whether `x` would be legal if the board lacked these margins."""
    left, right, bottom, top = margins
    inside = left <= x[0] < case.dim - right and bottom <= x[1] < case.dim - top
    return inside and x not in case.route


def _keeping(wanted: Callable[[Case, Pos], bool]) -> Callable[[Answer], Answer]:
    return lambda a: a._replace(value=[move for move in a.path if wanted(a.case, move)])


def _left_out(seen: Answered) -> list[tuple[Case, Pos, Pos]]:
    """Each legal move that is missing from an answer, after its case and the square it is from."""
    asked = ((a.case, a.case.x, a.path) for a in seen.wrong if a.case.x)
    return [(c, x, m) for c, x, got in asked for m in moves(c.dim, c.route, x) if m not in got]


def _of_moves(seen: Answered) -> Theories:
    def from_the_mirror_square(answer: Answer) -> Answer:
        return answer._replace(case=replace(answer.case, x=answer.case.x and answer.case.x[::-1]))

    def mirrored(case: Case, x: Pos) -> list[Pos]:
        return [m[::-1] for m in around(x) if on_board(case.dim, m) and m[::-1] not in case.route]

    if Kind.ILLEGAL_MOVE in seen.kinds:
        if seen.right_after(from_the_mirror_square) or seen.behaves_like(mirrored):
            yield on_answers.X_AND_Y_SWAPPED.given()
        if seen.right_after(_keeping(lambda case, move: on_board(case.dim, move))):
            yield on_answers.OFF_THE_EDGE.given()
        if seen.right_after(_keeping(lambda case, move: move not in case.route)):
            yield on_answers.PATH_IGNORED.given()
    offered = {offset(a.case.x, move) for a in seen.answers if a.case.x for move in a.path}
    never = set(JUMPS) - offered
    if len(never) == 1 and never == {offset(x, move) for _, x, move in _left_out(seen)}:
        yield on_answers.JUMP_FORGOTTEN.given(jump=signed(min(never)))


def of_clockwise(seen: Answered) -> Theories:
    def anticlockwise(case: Case, x: Pos, turn: int) -> list[Pos]:
        legal = moves(case.dim, case.route, x)
        return [m for m in (around(x)[turn:] + around(x)[:turn])[::-1] if m in legal]

    yield from _of_moves(seen)
    if any(seen.behaves_like(partial(anticlockwise, turn=turn)) for turn in range(8)):
        yield on_answers.ANTICLOCKWISE_ORDER.given()


def of_ranking(seen: Answered) -> Theories:
    def dead_ends_first(answer: Answer) -> Answer:
        case = answer.case
        in_front = sorted(answer.path, key=lambda m: bool(moves(case.dim, case.route, m)))
        return answer._replace(value=in_front)

    def has_one_of_each_tie(answer: Answer) -> bool:
        dim, route, x = answer.case.dim, answer.case.route, answer.case.x
        counts = onward(dim, route, moves(dim, route, x) if x else [])
        return sorted(onward(dim, route, answer.path)) == sorted(set(counts))

    yield from _of_moves(seen)
    only_dead_ends = not any(moves(c.dim, c.route, move) for c, _, move in _left_out(seen))
    if seen.kinds == {Kind.MOVE_MISSING} and only_dead_ends:
        yield on_answers.DEAD_ENDS_DROPPED.given()
    if seen.kinds == {Kind.MOVE_MISSING} and all(map(has_one_of_each_tie, seen.answers)):
        yield on_answers.TIES_DROPPED.given()
    if seen.kinds != {Kind.ORDER}:
        return
    on_an_empty_board = [onward(a.case.dim, (), a.path) for a in seen.answers]
    if all(counts == sorted(counts) for counts in on_an_empty_board):
        yield on_answers.VISITED_SQUARES_COUNTED.given()
    if seen.right_after(lambda answer: answer._replace(value=answer.path[::-1])):
        yield on_answers.MOST_MOVES_FIRST.given()
    if seen.behaves_like(lambda case, x: moves(case.dim, case.route, x)):
        yield on_answers.NOT_SORTED.given()
    if seen.right_after(dead_ends_first):
        yield on_answers.DEAD_ENDS_LAST.given()


def of_first(seen: Answered) -> Theories:
    def skips_empty(answer: Answer) -> bool:
        hits = dict(answer.case.hits or ())
        not_empty = (list(hits[x]) for x in answer.case.path if hits.get(x))
        return () in hits.values() and (answer.value or None) == next(not_empty, None)

    if seen.kinds == {Kind.CALLED_TWICE}:
        yield on_answers.F_CALLED_TWICE.given()
    if all(map(skips_empty, seen.wrong)):
        yield on_answers.EMPTY_PATH_TREATED_AS_NONE.given()
    if seen.kinds == {Kind.PAST_THE_HIT}:
        yield on_answers.F_CALLED_PAST_THE_HIT.given()


def _solved(seen: Answered) -> list[Answer]:
    """The right answers that took a search."""
    return [a for a in seen.answers if a.case.answers and a.case.left and not a.failure]


def _of_search(seen: Answered) -> Theories:
    def without_closed_tours(answer: Answer) -> Answer:
        open_tours = tuple(tour for tour in answer.case.answers if not is_closed(tour))
        return answer._replace(case=replace(answer.case, tours=open_tours))

    if all(answer.case.dim == 1 and not answer.value for answer in seen.wrong):
        yield on_answers.SMALLEST_BOARD_MISSED.given()
    if not seen.kinds <= {Kind.MISSED, Kind.COUNT}:
        return
    if _solved(seen) and not any(answer.case.left or answer.value for answer in seen.wrong):
        yield of_a_full_board(seen.wrong[0].case)
    gave_one = any(a.path and is_closed(tuple(a.path)) for a in seen.answers)
    if not seen.wrong[0].case.closed and not gave_one and seen.right_after(without_closed_tours):
        yield on_answers.CLOSED_TOURS_DROPPED.given()


_TOURS_ON_5X5 = {(2, 2): 304, (2, 0): 56, (1, 1): 56, (0, 0): 64}  # by distance from the centre


def of_count(seen: Answered) -> Theories:
    def from_the_start(case: Case) -> int:
        far, near = sorted((abs(n - 2) for n in case.route[0]), reverse=True)
        return _TOURS_ON_5X5.get((far, near), 0)

    yield from _of_search(seen)
    on_5x5 = [answer for answer in seen.answers if answer.case.dim == 5]
    if any(a.value for a in on_5x5) and all(a.value == from_the_start(a.case) for a in on_5x5):
        yield on_answers.REST_OF_THE_PATH_IGNORED.given()


def of_enumeration(seen: Answered) -> Theories:
    yield from _of_search(seen)
    turned = (a._replace(value=[path[::-1] for path in a.paths]) for a in seen.wrong)
    if Kind.PATH_LOST in seen.kinds and not any(map(seen.judge, turned)):
        yield on_answers.PATH_REVERSED.given()


def of_tour(seen: Answered) -> Theories:
    yield from _of_search(seen)
    turned = (a._replace(value=a.value and a.path[::-1]) for a in seen.wrong)
    if Kind.PATH_LOST in seen.kinds and not any(map(seen.judge, turned)):
        yield on_answers.PATH_REVERSED.given()
    solvable = [answer for answer in seen.answers if answer.case.answers]
    only_when_lucky = all(clockwise_luck(a.case) != bool(a.failure) for a in solvable)
    if seen.kinds == {Kind.MISSED} and _made_choices(seen) and only_when_lucky:
        yield on_answers.NO_BACKTRACKING.given()


def _made_choices(seen: Answered) -> bool:
    return any(answer.case.left > 2 for answer in _solved(seen))


def of_heuristic_tour(seen: Answered) -> Theories:
    yield from of_tour(seen)
    solvable = [answer for answer in seen.answers if answer.case.answers]
    if seen.kinds == {Kind.MISSED}:
        if seen.wrong[0].case.closed and all(answer.failure for answer in solvable):
            yield on_answers.CLOSURE_NEVER_RECOGNISED.given()
        never_went_back = not any(detour(answer.case) for answer in _solved(seen))
        had_to = all(_rule_can_fail(answer.case, answer.case.route) for answer in seen.wrong)
        if _made_choices(seen) and never_went_back and had_to:
            yield on_answers.NO_BACKTRACKING.given()
    if seen.kinds == {Kind.NOT_CLOSED, Kind.MISSED}:
        ends = [answer.path[0] for answer in seen.answers if answer.path and answer.case.dim == 6]
        if len(ends) > 4 and any(all(is_jump(aim, end) for end in ends) for aim in around(ends[0])):
            yield on_answers.CLOSED_ON_THE_WRONG_SQUARE.given()
    if seen.kinds == {Kind.NOT_CLOSED}:
        yield on_answers.TOUR_NOT_CLOSED.given()


def _rule_can_fail(case: Case, route: Route) -> bool:
    """Whether following Warnsdorff's rule from `route` can miss every answer, with some ties."""
    options = moves(case.dim, route, route[-1])
    counts = onward(case.dim, route, options)
    best = (move for move, n in zip(options, counts, strict=True) if n == min(counts))
    if not options:
        return route not in case.answers
    return any(_rule_can_fail(case, (*route, move)) for move in best)


_THEORISTS: dict[str, Theorist] = {
    tasks.IS_LEGAL.name: of_legality,
    tasks.LEGAL_MOVES.name: of_clockwise,
    tasks.COUNT_TOURS.name: of_count,
    tasks.ENUM_TOURS.name: of_enumeration,
    tasks.FIRST.name: of_first,
    tasks.FIRST_TOUR.name: of_tour,
    tasks.ORDERED_MOVES.name: of_ranking,
    tasks.CLOSED_TOUR.name: of_heuristic_tour,
    tasks.LARGE_TOUR.name: of_heuristic_tour,
}


def likeliest(
    function: tasks.Function, answers: Sequence[Answer], shown: Answer, are_enough: bool
) -> Diagnosis | None:
    """The first theory that fits all of `answers`. `shown` is the one that the student will see."""
    if shown.failure and shown.failure.kind == Kind.TYPE:
        return of_type(shown.value, function.result)
    seen, theorist = Answered(answers, function.judge), _THEORISTS.get(function.name)
    if not theorist or not are_enough or Kind.TYPE in seen.kinds:
        return None
    return next(theorist(seen), None)


def of_recursion(failure: Failure, endless: bool) -> Diagnosis:
    """Why the stack overflowed. It is `endless` if the call was too small to need a deep one."""
    names = [frame.function for frame in failure.frames if not frame.function.startswith("<")]
    if endless and names:
        return on_code.ENDLESS_RECURSION.given(name=names[-1])
    return on_answers.PLAIN_RECURSION_ON_A_LARGE_BOARD.given()


def of_a_stall(answers: Sequence[Answer], tours: Sequence[Route]) -> Diagnosis:
    """Why a large board took too long, from the search's answers and tours on smaller ones."""
    gaps = [gap for answer in answers if answer.value for gap in _rank_gaps(answer)]
    if any(gap > 0 for gap in gaps):
        return (
            on_answers.WARNSDORFF_NOT_USED.given()
            if min(gaps) < 0
            else on_answers.WORST_MOVE_FIRST.given()
        )
    if ties.go_towards_the_centre(ties.ties_in(tours)):
        return on_answers.TIES_TOWARDS_THE_CENTRE.given()
    return on_answers.SLOW_OR_UNLUCKY_SEARCH.given()


def _rank_gaps(answer: Answer) -> Iterator[int]:
    """Where each other tour parts from the one found: how much better the rule ranks its move."""
    dim, found = answer.case.dim, tuple(answer.path[::-1])
    for other in set(answer.case.answers) - {found}:
        step = next(i for i in range(len(found)) if found[i] != other[i])
        yield rank(dim, found, step) - rank(dim, other, step)
