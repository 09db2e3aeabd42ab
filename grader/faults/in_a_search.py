"""The call at fault in a search: a bad argument, a full board, a dead end, or one step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.assignment import tasks
from grader.assignment.board import Route, is_closed, is_jump, moves, on_board
from grader.assignment.case import Case
from grader.common.text import brief, counted, listing
from grader.evidence.model import Diagnosis, Kind, Pos
from grader.evidence.values import is_path, show
from grader.faults.fault import CallAtFault, in_its_arguments, in_its_result
from grader.faults.tree import SeenCall

_LISTS_MOVES = (tasks.LEGAL_MOVES, tasks.ORDERED_MOVES)
_NO_TOUR = {"int": "0", "PList[Path]": "an empty PList", "Path | None": "None"}
_ONE_TOUR = {
    "int": "1",
    "PList[Path]": "a PList with that path as its one item",
    "Path | None": "the path itself",
}


def first_fault(call: SeenCall) -> CallAtFault | None:
    """For a search that gave a wrong answer, or none."""
    while True:
        if fault := next(_moves_from_another_square(call), None):
            return fault
        for inner in call.made():
            if fault := _bad_path(inner, call) or _wrong_helper(inner):
                return fault
            if inner.is_a_search and (inner.verdict or not inner.logged.ending):
                call = inner
                break
        else:
            return _in_its_result(call) if call.verdict and call.case else None


def _moves_from_another_square(search: SeenCall) -> Iterator[CallAtFault]:
    """Looking ahead from a free square is no fault, nor is a look back as well as forward."""
    asked = [each for each in search.made() if each.function in _LISTS_MOVES and each.square]
    for call in asked:
        knight = _knight_of(call.route or (), search.route or ())
        if not knight or not call.route or call.square not in call.route:
            continue
        if any(each.square == knight for each in asked):
            continue
        is_the_start = call.square == search.given.route[0]
        if is_the_start and search.given.closed and len(call.route) == search.given.dim**2:
            continue
        mistake = ("start_taken_for_the_knight", "") if is_the_start else ("bad_step", "elsewhere")
        yield in_its_arguments(call, *mistake, square=call.square, knight=knight)


def _knight_of(route: Route, searched: Route) -> Pos | None:
    """Where the knight is when these squares are visited, if there can be no doubt."""
    if searched and set(route) == set(searched):
        return searched[-1]
    return route[-1] if searched and route[: len(searched)] == searched else None


def _bad_path(call: SeenCall, search: SeenCall) -> CallAtFault | None:
    """A search may go on only from its own path with a legal move in front."""
    route, before = call.route, search.route
    if call.function is not search.function or route is None or not before:
        return None
    if route == before:
        return in_its_arguments(call, "path_not_extended", "same_path")
    if route[: len(before)] != before:
        path = brief(show(list(reversed(route))), 70)
        return in_its_arguments(call, "path_not_extended", value=path)
    move, is_refused = route[len(before)], call.logged.ending and not call.result
    if move in moves(search.given.dim, before, before[-1]) or is_refused:
        return None
    why = "is already in the path"
    if not is_jump(before[-1], move):
        why = f"is not a knight's move from {before[-1]}, where the knight is"
    elif not on_board(search.given.dim, move):
        why = "is off the board"
    return in_its_arguments(call, "bad_step", "illegal_move", move=move, why=why)


def _wrong_helper(call: SeenCall) -> CallAtFault | None:
    if call.is_a_search or not call.verdict:
        return None
    name, why = call.logged.function, call.verdict.message
    return in_its_result(call, "helper", name=name, square=call.square, why=why)


def _in_its_result(call: SeenCall) -> CallAtFault:
    assert call.case and call.function
    case, kind = call.case, call.function.result
    knight, legal = case.route[-1], moves(case.dim, case.route, case.route[-1])
    told: dict[str, object] = {
        "when": _when(call),
        "got": _described(call.result, case),
        "knight": knight,
    }
    if fault := _with_another_path(call) or _with_a_square_too_many(call):
        return fault
    if not case.left and case.closed:
        variant = "closed_board" if is_closed(case.route) else "open_board"
        return _with_any_helper(in_its_result(call, variant, start=case.route[0], **told))
    if not case.left:
        return _with_any_helper(in_its_result(call, "full_board", due=_ONE_TOUR[kind], **told))
    told["left"] = counted(case.left, "square")
    if not legal:
        return _with_any_helper(in_its_result(call, "dead_end", due=_NO_TOUR[kind], **told))
    in_one_step = _in_one_step(call, legal, told) or _ended_by_an_open_tour(call, told)
    return in_one_step or CallAtFault(call, None, call.returned_at)


def _with_another_path(call: SeenCall) -> CallAtFault | None:
    """The result has lost the given path, and a helper was started on one that lacks it too."""
    assert call.case and call.verdict
    if call.verdict.kind != Kind.PATH_LOST:
        return None
    given = set(call.case.route)
    for helper in (each for each in call.children if each.function is None):
        paths = list(filter(is_path, helper.arguments))
        if any(paths) and not any(given <= set(path) for path in paths):
            return in_its_result(call, "another_path", helper, name=_name_of(helper))
    return None


def _with_a_square_too_many(call: SeenCall) -> CallAtFault | None:
    assert call.case
    size = call.case.dim**2
    if call.case.closed and is_path(call.result) and len(call.result) == size + 1:
        return in_its_result(call, "a_square_too_many", size=size, length=size + 1)
    return None


def _name_of(helper: SeenCall) -> str:
    return helper.logged.function.rpartition(".")[2]


def _with_any_helper(fault: CallAtFault) -> CallAtFault:
    """The line that gave the result may only have passed on what a helper made of the path."""
    assert fault.call.case and fault.diagnosis
    helper = fault.call.helper_given(fault.call.case.path)
    if not helper or not (place := helper.logged.left_at) or place == fault.place:
        return fault
    details = {"name": _name_of(helper), "line": str(place.number)}
    by_way_of = Diagnosis("wrong_answer", "by_way_of_a_helper", details=details)
    return fault._replace(diagnosis=replace(fault.diagnosis, then=by_way_of), place=place)


def _ended_by_an_open_tour(call: SeenCall, told: dict[str, object]) -> CallAtFault | None:
    """A helper searched for any tour, and whether that closes was asked only afterwards."""
    assert call.case
    case, helper = call.case, call.helper_given(call.case.path)
    if not case.closed or call.result is not None or not helper or not is_path(helper.result):
        return None
    tour = tuple(reversed(helper.result))
    if tour not in (case.tours or ()) or is_closed(tour):
        return None
    return in_its_result(call, "ended_by_an_open_tour", name=_name_of(helper), **told)


def _in_one_step(
    call: SeenCall, legal: Sequence[Pos], told: dict[str, object]
) -> CallAtFault | None:
    """Nothing is claimed of a search that went on by any other way than by calling itself."""
    assert call.case
    case, made = call.case, list(call.made())
    searches = [each for each in made if each.function is call.function]
    went_further = any(len(each.route or ()) > len(case.route) for each in made)
    if not searches:
        is_alone = not went_further and all(each.function for each in made)
        name = call.logged.function
        return in_its_result(call, "no_step", name=name, **told) if is_alone else None
    steps = [(each.route[-1], each) for each in searches if each.route and each.is_judged]
    if len(steps) < len(searches) or any(
        each.route[:-1] != case.route for each in searches if each.route
    ):
        return None
    searched = list(dict.fromkeys(move for move, _ in steps))
    lead_to_tours = {tour[len(case.route)] for tour in case.answers}
    missed = [move for move in legal if move in lead_to_tours and move not in searched]
    wants_every_tour = call.function in (tasks.COUNT_TOURS, tasks.ENUM_TOURS)
    if missed and (wants_every_tour or not any(each.result for _, each in steps)):
        return in_its_result(
            call,
            "move_not_searched",
            searches[-1],
            moves=counted(len(legal), "legal move"),
            searched=listing(list(map(str, searched))),
            missed=missed[0],
            **told,
        )
    parts = [f"{_described(each.result, case)} after {move}" for move, each in steps[:8]]
    return in_its_result(call, "results_misused", parts=listing(parts), **told)


def _when(call: SeenCall) -> str:
    """The start of a sentence that says which call is meant."""
    further = (call.route or ())[len(call.given.route) :]
    if not further:
        return "In this call"
    if len(further) > 3:
        return f"{len(further)} moves further on"
    return f"Once the knight has moved on to {listing(list(map(str, further)))}"


def _described(result: object, case: Case) -> str:
    """A search's result in a few words."""
    match result:
        case [list(), *_] if isinstance(result, list):
            return f"a PList of {counted(len(result), 'list')}"
        case [(int(), int()), *_] if isinstance(result, list):
            is_the_path = result == case.path
            return (
                "the path itself" if is_the_path else f"a path of {counted(len(result), 'square')}"
            )
    return brief(show(result), 50)
