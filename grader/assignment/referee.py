"""Judges an answer by its properties: legality and completeness. A list here is a PList."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from grader.assignment.board import Route, is_closed, is_jump, moves, on_board, onward, squares
from grader.assignment.case import CLOSED, Case
from grader.assignment.tasks import SIGNATURES
from grader.model import Picture, Pos
from grader.values import Other, is_path, show, type_name


class Fault(NamedTuple):
    """What is wrong with an answer."""

    kind: str
    message: str
    picture: Picture | None = None


def judge(case: Case, value: Any, asked: Sequence[object] = ()) -> Fault | None:
    """The fault in `value` as an answer to `case`. `asked` is what `first` gave to f."""
    result = SIGNATURES[case.function][1]
    if not _IS_A[result](value):
        return Fault("type", f"The result should have the type {result}, but it is {_kind(value)}.")
    match case.function:
        case "is_legal":
            return _judge_legality(case, value)
        case "legal_moves" | "ordered_moves":
            return _judge_moves(case, value)
        case "count_tours":
            wrong = f"The count is {value}, and should be {len(case.answers)}."
            return None if value == len(case.answers) else Fault("count", wrong, position(case))
        case "enum_tours":
            return _judge_enumeration(case, [tuple(reversed(path)) for path in value])
        case "first":
            return _judge_first(case, value, asked)
    if value is not None:
        return tour_fault(case.dim, case.route, tuple(reversed(value)), case.function == CLOSED)
    if case.tours is not None and not case.answers:
        return None
    missed = _example(case, case.answers[0]) if case.answers else position(case)
    return Fault("missed", "The result is None, but there is a tour.", missed)


def tour_fault(dim: int, given: Route, route: Route, closed: bool) -> Fault | None:
    """Why `route` is not a tour that extends `given`, or None if it is one."""

    def fault(kind: str, message: str, shown: Route, *bad: Pos) -> Fault:
        kept = len(given) if route[: len(given)] == given else 0
        return Fault(kind, message, Picture(dim, shown, kept, bad=bad, caption="Your path"))

    if damage := path_fault(dim, route):
        return damage
    if route[: len(given)] != given:
        step = next(i for i in range(len(given)) if route[i : i + 1] != given[i : i + 1])
        message = f"The result does not keep the given path: square {step + 1} was {given[step]}."
        return fault("path-lost", message, route, *route[step : step + 1])
    if len(route) < dim * dim:
        message = f"The path covers {len(route)} of the {dim * dim} squares."
        return fault("incomplete", message, route, *sorted(set(squares(dim)) - set(route)))
    if closed and not is_closed(route):
        message = f"The tour ends on {route[-1]}, not a knight's move from its start, {route[0]}."
        return fault("not-closed", message, route, route[0], route[-1])
    return None


def path_fault(dim: int, route: Route) -> Fault | None:
    """The first step of `route` that a knight could not make."""
    seen: set[Pos] = set()
    for i, square in enumerate(route):
        if not on_board(dim, square):
            kind, what = "off-board", f"is off the {dim}x{dim} board"
        elif square in seen:
            kind, what = "repeat", f"repeats square {route.index(square) + 1}"
        elif i and not is_jump(route[i - 1], square):
            kind, what = "not-a-jump", f"is not a knight's move from {route[i - 1]}"
        else:
            seen.add(square)
            continue
        picture = Picture(dim, route[:i], bad=(square,), caption="Your path, up to the bad step")
        return Fault(kind, f"Square {i + 1} of the path, {square}, {what}.", picture)
    return None


def expected(case: Case) -> str:
    """The right answer, or a description of the right answers."""
    tours = len(case.answers)
    match case.function:
        case "is_legal":
            return str(_legal(case))
        case "legal_moves":
            return show(_moves(case))
        case "ordered_moves":
            legal = _moves(case)
            counts = dict(zip(legal, onward(case.dim, case.route, legal), strict=True))
            ties = ", ties in any order" if len(set(counts.values())) < len(legal) else ""
            return show(sorted(legal, key=counts.__getitem__)) + ties
        case "count_tours":
            return str(tours)
        case "enum_tours":
            return f"a PList of {tours} tour{'s' * (tours != 1)}"
        case "first":
            return show(_first(case)[0]) + ", calling f at most once on each square up to the hit"
    if case.tours is not None and not tours:
        return "None"
    kind = "closed tour" if case.function == CLOSED else "tour"
    return f"a {kind} that extends the path" if case.left else "the path itself"


def position(case: Case) -> Picture | None:
    """The board as the call gives it."""
    if case.function == "first":
        return None
    return Picture(case.dim, case.route, len(case.route), case.x, caption="The given path")


def _example(case: Case, tour: Route) -> Picture:
    return Picture(case.dim, tour, len(case.route), caption="A tour that was missed")


_IS_A: dict[str, Callable[[object], bool]] = {
    "bool": lambda value: type(value) is bool,
    "int": lambda value: type(value) is int,
    "PList[Pos]": is_path,
    "PList[Path]": lambda value: isinstance(value, list) and all(map(is_path, value)),
    "Path | None": lambda value: value is None or is_path(value),
}


def _kind(value: object) -> str:
    if not isinstance(value, list):
        return type_name(value)
    odd = next((item for item in value if not is_path([item]) and not is_path(item)), value[0])
    inner = _kind(odd) if isinstance(odd, list | Other) else f"{type_name(odd)}, {show(odd)}"
    return f"a PList that holds {inner}"


def _legal(case: Case) -> bool:
    return case.x is not None and on_board(case.dim, case.x) and case.x not in case.route


def _moves(case: Case) -> list[Pos]:
    return moves(case.dim, case.route, case.x) if case.x else []


def _why(case: Case, square: Pos) -> str:
    if not on_board(case.dim, square):
        return f"is off the {case.dim}x{case.dim} board"
    return "is already in the path" if square in case.route else "is on the board and unvisited"


def _judge_legality(case: Case, value: bool) -> Fault | None:
    if value == _legal(case) or case.x is None:
        return None
    picture = Picture(case.dim, case.route, len(case.route), bad=(case.x,), caption="The square")
    return Fault("wrong", f"{case.x} {_why(case, case.x)}, so the answer is {not value}.", picture)


def _judge_moves(case: Case, got: list[Pos]) -> Fault | None:
    legal = _moves(case)

    def fault(kind: str, message: str, *bad: Pos) -> Fault:
        given = (case.dim, case.route, len(case.route), case.x)
        return Fault(kind, message, Picture(*given, tuple(got[:26]), bad, "Your moves, a first"))

    for square, times in Counter(got).items():
        if square not in legal:
            jump = case.x and is_jump(case.x, square)
            why = _why(case, square) if jump else f"is not a knight's move from {case.x}"
            return fault("illegal", f"{square} {why}.", square)
        if times > 1:
            return fault("repeat", f"{square} is listed more than once.", square)
    if missing := [square for square in legal if square not in got]:
        return fault("missing", f"{missing[0]} is a legal move, and is missing.", *missing)
    ordered = case.function == "ordered_moves"
    keys = onward(case.dim, case.route, got) if ordered else list(map(legal.index, got))
    for i in range(len(got) - 1):
        if keys[i] > keys[i + 1]:
            why = f"it has {keys[i + 1]} onward moves, against {keys[i]}"
            why = why if ordered else "the order is clockwise from (+1, +2)"
            return fault("order", f"{got[i + 1]} should come before {got[i]}: {why}.", got[i])
    return None


def _judge_enumeration(case: Case, got: list[Route]) -> Fault | None:
    for route, times in Counter(got).items():
        if fault := tour_fault(case.dim, case.route, route, False):
            return fault._replace(message=f"One of the results is wrong. {fault.message}")
        if times > 1:
            picture = Picture(case.dim, route, len(case.route), caption="The repeated tour")
            return Fault("repeat-tour", f"One tour is listed {times} times.", picture)
    if missing := [route for route in case.answers if route not in got]:
        message = f"The result lacks {len(missing)} of the {len(case.answers)} tours."
        return Fault("missed", message, _example(case, missing[0]))
    return None


def _first(case: Case) -> tuple[list[Pos] | None, list[Pos]]:
    """The result of `first`, and the squares that f may be asked about."""
    hits = dict(case.hits)
    for i, square in enumerate(case.path):
        if square in hits:
            return list(hits[square]), case.path[: i + 1]
    return None, case.path


def _judge_first(case: Case, value: object, asked: Sequence[object]) -> Fault | None:
    result, allowed = _first(case)
    if value != result:
        return Fault("wrong", "The result is not the first f(x) that is not None.")
    for square in asked:
        if square not in allowed:
            where = "after the hit" if square in case.path else "which is not in xs"
            return Fault("past-the-hit", f"f was called on {show(square)}, {where}.")
        if (times := asked.count(square)) > 1:
            return Fault("called-twice", f"f was called {times} times on {square}.")
    return None
