"""Judges an answer by its properties: legality and completeness. A list here is a PList."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from grader.assignment.board import Route, is_closed, is_jump, moves, on_board, onward, squares
from grader.assignment.case import Answer, Case
from grader.common.text import counted
from grader.evidence.model import Failure, Kind, Picture, Pos
from grader.evidence.values import Other, is_path, nesting, show, type_name

Judge = Callable[[Answer], Failure | None]

_IS_A: dict[str, Callable[[object], bool]] = {
    "bool": lambda value: type(value) is bool,
    "int": lambda value: type(value) is int,
    "PList[Pos]": is_path,
    "PList[Path]": lambda value: isinstance(value, list) and all(map(is_path, value)),
    "Path | None": lambda value: value is None or is_path(value),
}


def type_failure(wanted: str, value: object) -> Failure | None:
    """Why `value` is not of the type `wanted`, or None if it is."""
    if _IS_A[wanted](value):
        return None
    message = f"The result should have the type {wanted}, but it is {_kind(value)}."
    got_type = value.type if isinstance(value, Other) else type(value).__name__
    return Failure(Kind.TYPE, message, got_type=got_type)


def _kind(value: object) -> str:
    if not isinstance(value, list):
        return type_name(value)
    if not value:
        return "an empty PList"
    if (depth := nesting(value)) > 2:
        return f"PLists inside PLists, {depth} deep"
    odd = next((item for item in value if not is_path([item]) and not is_path(item)), value[0])
    inner = _kind(odd) if isinstance(odd, list | Other) else f"{type_name(odd)}, {show(odd)}"
    return f"a PList that holds {inner}"


# One square


def _legal(case: Case) -> bool:
    return case.x is not None and on_board(case.dim, case.x) and case.x not in case.route


def _why(case: Case, square: Pos) -> str:
    if not on_board(case.dim, square):
        return f"is off the {case.dim}x{case.dim} board"
    return "is already in the path" if square in case.route else "is on the board and unvisited"


def expected_legality(case: Case) -> str:
    return str(_legal(case))


def judge_legality(answer: Answer) -> Failure | None:
    case = answer.case
    if answer.value == _legal(case) or case.x is None:
        return None
    picture = Picture(
        case.dim, case.route, given=len(case.route), bad=(case.x,), caption="The square"
    )
    message = f"{case.x} {_why(case, case.x)}, so the answer is {_legal(case)}."
    return Failure(Kind.WRONG, message, picture=picture)


# Lists of moves


def _moves(case: Case) -> list[Pos]:
    return moves(case.dim, case.route, case.x) if case.x else []


def expected_clockwise(case: Case) -> str:
    return show(_moves(case))


def judge_clockwise(answer: Answer) -> Failure | None:
    if failure := _other_squares(answer):
        return failure
    for got, due in zip(answer.path, _moves(answer.case), strict=True):
        if got != due:
            message = f"{due} should come before {got}: the order is clockwise from (+1, +2)."
            return _on_moves(answer, Kind.ORDER, message, got)
    return None


def expected_ranking(case: Case) -> str:
    legal = _moves(case)
    counts = dict(zip(legal, onward(case.dim, case.route, legal), strict=True))
    ties = ", ties in any order" if len(set(counts.values())) < len(legal) else ""
    return show(sorted(legal, key=counts.__getitem__)) + ties


def judge_ranking(answer: Answer) -> Failure | None:
    if failure := _other_squares(answer):
        return failure
    got = answer.path
    counts = onward(answer.case.dim, answer.case.route, got)
    for i in range(len(got) - 1):
        if counts[i] > counts[i + 1]:
            why = f"it has {counts[i + 1]} onward moves, against {counts[i]}"
            message = f"{got[i + 1]} should come before {got[i]}: {why}."
            return _on_moves(answer, Kind.ORDER, message, got[i])
    return None


def _other_squares(answer: Answer) -> Failure | None:
    """How the answer differs from the legal moves, apart from its order."""
    case, legal, got = answer.case, _moves(answer.case), Counter(answer.path)
    for square, times in got.items():
        if square not in legal:
            jump = case.x and is_jump(case.x, square)
            why = _why(case, square) if jump else f"is not a knight's move from {case.x}"
            return _on_moves(answer, Kind.ILLEGAL_MOVE, f"{square} {why}.", square)
        if times > 1:
            return _on_moves(answer, Kind.MOVE_TWICE, f"{square} is listed more than once.", square)
    if missing := [square for square in legal if square not in got]:
        message = f"{missing[0]} is a legal move, and is missing."
        return _on_moves(answer, Kind.MOVE_MISSING, message, *missing)
    return None


def _on_moves(answer: Answer, kind: Kind, message: str, *bad: Pos) -> Failure:
    case, got = answer.case, tuple(answer.path[:26])
    caption = "Your moves are a, b, c and so on"
    picture = Picture(
        case.dim,
        case.route,
        given=len(case.route),
        knight=case.x,
        moves=got,
        bad=bad,
        caption=caption,
    )
    return Failure(kind, message, picture=picture)


# The first hit


def _first(case: Case) -> tuple[list[Pos] | None, list[Pos]]:
    """The result of `first`, and the squares that f may be asked about."""
    hits = dict(case.hits or ())
    for i, square in enumerate(case.path):
        if square in hits:
            return list(hits[square]), case.path[: i + 1]
    return None, case.path


def expected_first(case: Case) -> str:
    return show(_first(case)[0])


def judge_first(answer: Answer) -> Failure | None:
    result, allowed = _first(answer.case)

    def wrong_calls(kind: Kind, message: str) -> Failure:
        due, made = (", ".join(map(show, asked[:12])) for asked in (allowed, answer.asked))
        return Failure(kind, message, expected=f"f is given {due}", got=f"f is given {made}")

    if answer.value != result:
        return Failure(Kind.WRONG, "The result is not the first f(x) that is not None.")
    for square in answer.asked:
        if square not in allowed:
            where = "after the hit" if square in answer.case.path else "which is not in xs"
            return wrong_calls(Kind.PAST_THE_HIT, f"f was called on {show(square)}, {where}.")
        if (times := answer.asked.count(square)) > 1:
            return wrong_calls(Kind.CALLED_TWICE, f"f was called {times} times on {square}.")
    return None


# Tours


def expected_count(case: Case) -> str:
    return str(len(case.answers))


def judge_count(answer: Answer) -> Failure | None:
    if answer.value == len(answer.case.answers):
        return None
    message = f"The count is {answer.value}, and should be {len(answer.case.answers)}."
    return Failure(Kind.COUNT, message, picture=_position(answer.case))


def expected_enumeration(case: Case) -> str:
    return f"a PList of {counted(len(case.answers), 'tour')}"


def judge_enumeration(answer: Answer) -> Failure | None:
    case, got = answer.case, Counter(tuple(reversed(path)) for path in answer.paths)
    for route, times in got.items():
        if route not in case.answers and (bad := tour_failure(case.dim, case.route, route, False)):
            return replace(bad, message=f"One of the results is wrong. {bad.message}")
        if times > 1:
            picture = Picture(case.dim, route, given=len(case.route), caption="The repeated tour")
            return Failure(Kind.TOUR_TWICE, f"One tour is listed {times} times.", picture=picture)
    if missing := [route for route in case.answers if route not in got]:
        message = f"The result lacks {len(missing)} of the {len(case.answers)} tours."
        return Failure(Kind.MISSED, message, picture=_example(case, missing[0]))
    return None


def expected_tour(case: Case) -> str:
    if case.tours is not None and not case.answers:
        return "None"
    kind = "closed tour" if case.closed else "tour"
    return f"a {kind} that extends the path" if case.left else "the path itself"


def judge_tour(answer: Answer) -> Failure | None:
    case = answer.case
    if answer.value is not None:
        route = tuple(reversed(answer.path))
        listed = route in case.answers  # which is far quicker to see than each step
        return None if listed else tour_failure(case.dim, case.route, route, case.closed)
    if case.tours is not None and not case.answers:
        return None
    missed = _example(case, case.answers[0]) if case.answers else _position(case)
    return Failure(Kind.MISSED, "The result is None, but there is a tour.", picture=missed)


def tour_failure(dim: int, given: Route, route: Route, closed: bool) -> Failure | None:
    """Why `route` is not a tour that extends `given`, or None if it is one."""

    def failure(kind: Kind, message: str, *bad: Pos) -> Failure:
        kept = len(given) if route[: len(given)] == given else 0
        picture = Picture(dim, route, given=kept, bad=bad, caption="Your path")
        return Failure(kind, message, picture=picture)

    if damage := path_failure(dim, route):
        return damage
    if route[: len(given)] != given:
        step = next(i for i in range(len(given)) if route[i : i + 1] != given[i : i + 1])
        message = f"The result does not keep the given path: square {step + 1} was {given[step]}."
        return failure(Kind.PATH_LOST, message, *route[step : step + 1])
    if len(route) < dim * dim:
        message = f"The path covers {len(route)} of the {dim * dim} squares."
        return failure(Kind.INCOMPLETE, message, *sorted(set(squares(dim)) - set(route)))
    if closed and not is_closed(route):
        message = f"The tour ends on {route[-1]}, not a knight's move from its start, {route[0]}."
        return failure(Kind.NOT_CLOSED, message, route[0], route[-1])
    return None


def path_failure(dim: int, route: Route) -> Failure | None:
    """The first step of `route` that a knight could not make."""
    seen: set[Pos] = set()
    for i, square in enumerate(route):
        if not on_board(dim, square):
            kind, what = Kind.OFF_BOARD, f"is off the {dim}x{dim} board"
        elif square in seen:
            kind, what = Kind.REVISIT, f"repeats square {route.index(square) + 1}"
        elif i and not is_jump(route[i - 1], square):
            kind, what = Kind.NOT_A_JUMP, f"is not a knight's move from {route[i - 1]}"
        else:
            seen.add(square)
            continue
        picture = Picture(dim, route[:i], bad=(square,), caption="Your path, up to the bad step")
        return Failure(kind, f"Square {i + 1} of the path, {square}, {what}.", picture=picture)
    return None


def _position(case: Case) -> Picture:
    return Picture(case.dim, case.route, given=len(case.route), caption="The given path")


def _example(case: Case, tour: Route) -> Picture:
    return Picture(case.dim, tour, given=len(case.route), caption="A tour that was missed")
