"""Names the mistake, when one explanation fits every answer that was seen. Otherwise silent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from grader.assignment.board import Route, around, is_closed, is_jump, moves, on_board, onward
from grader.assignment.case import CLOSED, Case
from grader.assignment.puzzles import clockwise_luck, detour, rank
from grader.assignment.referee import Fault, judge
from grader.model import Diagnosis, Pos
from grader.values import Other, is_path


class Answer(NamedTuple):
    """A call, what it gave, and the referee's verdict."""

    case: Case
    value: Any
    fault: Fault | None


ADVICE = {
    "list for a PList": "Wrap the result in plist(...).",
    "tuple or vector for a PList": "Wrap the result in plist(...).",
    "generator for a PList": "A generator can be read only once, and is not a PList. "
    "Wrap it in plist(...) before anything looks through it.",
    "missing return": "A function gives None when it ends without `return`. Check every branch.",
    "off the edge": "Squares beyond the edge get through. x and y both run from 0 to dim - 1.",
    "edge left out": "Squares on the edge are refused. x and y both run from 0 to dim - 1.",
    "path ignored": "Visited squares get through. Test against the whole of the path.",
    "x and y swapped": "A square is (x, y): x[0] runs across and x[1] runs up.",
    "anticlockwise order": "The squares are right, but backwards. Go (+1, +2), (+2, +1), (+2, -1) "
    "and so on. `cons` and `mcons` add at the front, so they reverse what they are given.",
    "visited squares counted": "Onward moves are counted as if the board were empty. "
    "Pass the path when you count them.",
    "most moves first": "The order is backwards: the move with the fewest onward moves is first.",
    "not sorted": "These are the legal moves in clockwise order. Sort them by their onward moves.",
    "f called twice": "Keep the result under a name, found = f(x), then test and return that. "
    "Inside a search, calling f twice doubles the time at every step.",
    "f called past the hit": "Stop at the first result that is not None. "
    "A list comprehension calls f on everything; recursion or a generator does not.",
    "empty path treated as None": "An empty PList is false to `or` and `if`, but it is a result. "
    "Test with `is not None`.",
    "path reversed": "A path lists the newest move first, so the start square comes last.",
    "closed tours dropped": "A closed tour is a tour too. Do not test where the tour ends.",
    "rest of the path ignored": "The count is that of all tours from the start square. "
    "Count only the tours that extend the whole of the given path.",
    "finished path missed": "A path that already covers the board is its own tour. "
    "Test for a full board before you move.",
    "1x1 board missed": "The one square of the 1x1 board is a tour. Check any size shortcut.",
    "no backtracking": "The search gives up at its first dead end. "
    "Keep the moves not yet tried, and go on to the next when one fails.",
    "tour not closed": "Accept a full board only if its last square, path.first, "
    "is a knight's move from its start, path[-1].",
    "closed on the wrong square": "Every tour ends a knight's move from one fixed square. "
    "Aim for the start of the given path instead, which is path[-1].",
    "closure never recognised": "Even a closed tour is refused. Check the test for closing: "
    "the start is in the path, so legal_moves(dim, path, ...) never offers it.",
    "plain recursion on a large board": "Each move takes a stack frame, and Python allows about "
    "1,000. Return each tail call unmade and let a trampoline make it: see the handout.",
    "worst move first": "On small boards the search tried the move with the most onward moves "
    "first. `cons` and `mcons` add at the front, so they reverse what they are given.",
    "Warnsdorff's order not used": "On small boards the search did not try the move with the "
    "fewest onward moves first. Take the moves in the order that ordered_moves gives.",
}


def named(name: str | None) -> Diagnosis | None:
    """The diagnosis of that name."""
    return Diagnosis(name, ADVICE[name]) if name else None


def of_answers(answers: Sequence[Answer]) -> Diagnosis | None:
    """The mistake behind the wrong answers of whichever function was wrong first."""
    function = next(a.case.function for a in answers if a.fault)
    seen = [a for a in answers if a.case.function == function]
    wrong = [a for a in seen if a.fault]
    kinds = {a.fault.kind for a in seen if a.fault}
    if wrong[0].fault and wrong[0].fault.kind == "type":
        return named(_of_type(wrong[0]))
    if "type" in kinds:
        return None
    theories = {"is_legal": _legality, "first": _first}.get(function)
    theories = theories or (_moves if wrong[0].case.x else _search)
    return named(next((name for name, fits in theories(seen, wrong, kinds) if fits), None))


def of_stall(answers: Sequence[Answer]) -> Diagnosis | None:
    """Why a large board took too long, from which tours were preferred on small ones."""
    leanings = {
        lean for a in answers if a.value for lean in _leanings(a.case, tuple(a.value[::-1]))
    }
    if 1 not in leanings:
        return None
    return named("Warnsdorff's order not used" if -1 in leanings else "worst move first")


def _leanings(case: Case, chosen: Route) -> Iterator[int]:
    """For each tour passed over: 1 if Warnsdorff's rule preferred it, -1 if not, 0 for a tie."""
    for other in set(case.answers) - {chosen}:
        step = next(i for i in range(len(chosen)) if chosen[i] != other[i])
        gap = rank(case.dim, chosen, step) - rank(case.dim, other, step)
        yield (gap > 0) - (gap < 0)


def _of_type(answer: Answer) -> str | None:
    value, wants_list = answer.value, answer.case.function not in ("is_legal", "count_tours")
    if value is None:
        return "missing return"
    if wants_list and isinstance(value, Other):
        if value.type in ("generator", "map", "filter", "chain"):
            return "generator for a PList"
        if value.type == "list":
            return "list for a PList"
    vector = isinstance(value, Other) and value.type.endswith("PVector")
    squares = isinstance(value, tuple) and is_path(list(value))
    return "tuple or vector for a PList" if wants_list and (vector or squares) else None


Theories = Iterator[tuple[str, object]]


def _legality(seen: list[Answer], wrong: list[Answer], kinds: set[str]) -> Theories:
    asked = [(a.case, a.case.x, a.value) for a in wrong if a.case.x]
    yield "off the edge", all(got and not on_board(c.dim, x) for c, x, got in asked)
    yield "x and y swapped", _fits(seen, lambda c, x: on_board(c.dim, x) and x[::-1] not in c.route)
    yield "path ignored", all(got and x in c.route for c, x, got in asked)
    yield "edge left out", all(not got and {0, c.dim - 1} & set(x) for c, x, got in asked)


def _fits(seen: list[Answer], model: Callable[[Case, Pos], object]) -> bool:
    return all(a.case.x and a.value == model(a.case, a.case.x) for a in seen)


def _moves(seen: list[Answer], wrong: list[Answer], kinds: set[str]) -> Theories:
    def right(change: Callable[[Case, list[Pos]], tuple[Case, list[Pos]]]) -> bool:
        return not any(judge(*change(a.case, a.value)) for a in seen)

    def mirrored(c: Case, x: Pos) -> list[Pos]:
        return [m[::-1] for m in around(x) if on_board(c.dim, m) and m[::-1] not in c.route]

    def anticlockwise(c: Case, x: Pos, turn: int) -> list[Pos]:
        legal = moves(c.dim, c.route, x)
        return [m for m in (around(x)[turn:] + around(x)[:turn])[::-1] if m in legal]

    if "illegal" in kinds:
        from_mirror = right(lambda c, got: (replace(c, x=c.x and c.x[::-1]), got))
        yield "x and y swapped", from_mirror or _fits(seen, mirrored)
        yield "off the edge", right(lambda c, got: (c, [m for m in got if on_board(c.dim, m)]))
        yield "path ignored", right(lambda c, got: (c, [m for m in got if m not in c.route]))
    elif kinds == {"order"} and seen[0].case.function == "legal_moves":
        for turn in range(8):
            yield "anticlockwise order", _fits(seen, partial(anticlockwise, turn=turn))
    elif kinds == {"order"}:
        on_empty = [onward(a.case.dim, (), a.value) for a in seen]
        yield "visited squares counted", all(counts == sorted(counts) for counts in on_empty)
        yield "most moves first", right(lambda c, got: (c, got[::-1]))
        yield "not sorted", _fits(seen, lambda c, x: moves(c.dim, c.route, x))


def _first(seen: list[Answer], wrong: list[Answer], kinds: set[str]) -> Theories:
    def skips_empty(a: Answer) -> bool:
        hits = dict(a.case.hits)
        truthy = (list(hits[x]) for x in a.case.path if hits.get(x))
        return () in hits.values() and (a.value or None) == next(truthy, None)

    yield "f called twice", kinds == {"called-twice"}
    yield "empty path treated as None", all(map(skips_empty, wrong))
    yield "f called past the hit", kinds == {"past-the-hit"}


_TOURS_ON_5X5 = {(2, 2): 304, (2, 0): 56, (1, 1): 56, (0, 0): 64}  # by distance from the centre


def _search(seen: list[Answer], wrong: list[Answer], kinds: set[str]) -> Theories:
    function = seen[0].case.function

    def backwards(a: Answer) -> object:
        value = a.value
        return [path[::-1] for path in value] if function == "enum_tours" else value and value[::-1]

    def open_only(case: Case) -> Case:
        return replace(case, tours=tuple(t for t in case.answers if not is_closed(t)))

    def from_start(case: Case) -> int:
        far, near = sorted((abs(n - 2) for n in case.route[0]), reverse=True)
        return _TOURS_ON_5X5.get((far, near), 0)

    yield "1x1 board missed", all(a.case.dim == 1 and not a.value for a in wrong)
    solvable = [a for a in seen if a.case.answers]
    solved = [a for a in solvable if not a.fault and a.case.left]
    if kinds <= {"missed", "count"}:
        yield "finished path missed", solved and not any(a.case.left or a.value for a in wrong)
        fits = not any(judge(open_only(a.case), a.value) for a in seen)
        closed = any(is_path(a.value) and a.value and is_closed(tuple(a.value)) for a in seen)
        yield "closed tours dropped", fits and not closed and function != CLOSED
    if function == "count_tours":
        small = [a for a in seen if a.case.dim == 5]
        yield "rest of the path ignored", all(a.value == from_start(a.case) for a in small)
        return
    yield (
        "path reversed",
        "path-lost" in kinds and not any(judge(a.case, backwards(a)) for a in wrong),
    )
    if kinds == {"missed"} and function != "enum_tours":
        yield "closure never recognised", function == CLOSED and all(a.fault for a in solvable)
        choices = [a for a in solved if a.case.left > 2]
        by_rule = not any(detour(a.case) for a in solved) and all(_forks(a.case) for a in wrong)
        by_clock = all(clockwise_luck(a.case) != bool(a.fault) for a in solvable)
        yield "no backtracking", choices and (by_clock or (by_rule and function != "first_tour"))
    if "not-closed" in kinds and kinds <= {"not-closed", "missed"}:
        ends = [a.value[0] for a in seen if a.value and a.case.dim == 6]
        aims = (
            [aim for aim in around(ends[0]) if all(is_jump(aim, end) for end in ends)]
            if ends
            else []
        )
        yield "closed on the wrong square", aims and len(ends) > 4 and "missed" in kinds
        yield "tour not closed", kinds == {"not-closed"}


def _forks(case: Case) -> bool:
    """Whether a walk by Warnsdorff's rule could miss every answer, for some order of ties."""

    def can_fail(route: Route) -> bool:
        options = moves(case.dim, route, route[-1])
        counts = onward(case.dim, route, options)
        best = (m for m, n in zip(options, counts, strict=True) if n == min(counts))
        return any(can_fail((*route, m)) for m in best) if options else route not in case.answers

    return case.tours is not None and can_fail(case.route)
