"""The call at fault in a function that lists moves, from what it asked of its helper."""

from collections.abc import Iterator

from grader.assignment import tasks
from grader.assignment.board import around, moves, offset, signed
from grader.common.text import counted
from grader.evidence.model import Kind
from grader.evidence.values import is_path
from grader.faults.fault import CallAtFault, in_its_result
from grader.faults.tree import SeenCall


def of_legal_moves(call: SeenCall) -> Iterator[CallAtFault]:
    """Compares its result with the squares that it asked `is_legal` about."""
    case, got = call.given, call.result
    asked = {each.square: each for each in call.made() if each.function is tasks.IS_LEGAL}
    if not case.x or not is_path(got) or not asked or None in asked:
        return
    if list(asked) == [case.x]:
        yield in_its_result(call, "only_about_x", asked[case.x], square=case.x)
    legal = moves(case.dim, case.route, case.x)
    for square in (each for each in got if each not in legal and each in asked):
        if square not in around(case.x):
            step = signed(offset(case.x, square))
            yield in_its_result(call, "not_a_jump", asked[square], square=square, step=step)
        elif asked[square].route != case.route:
            yield in_its_result(call, "another_path", asked[square], name=tasks.IS_LEGAL.name)
        else:
            yield in_its_result(call, "refused_but_kept", asked[square], square=square)
    for square in (each for each in legal if each not in got):
        if square not in asked:
            squares, last = counted(len(asked), "square"), list(asked.values())[-1]
            step = signed(offset(case.x, square))
            yield in_its_result(
                call, "never_asked", last, squares=squares, square=square, step=step
            )
        elif asked[square].route == case.route:
            yield in_its_result(call, "allowed_but_lost", asked[square], square=square)


def of_ordered_moves(call: SeenCall) -> Iterator[CallAtFault]:
    """Whether it asked for the onward moves at all, and with the path that it was given."""
    case, made = call.given, list(call.made())
    asked = [each for each in made if each.function is tasks.LEGAL_MOVES]
    is_out_of_order = call.verdict and call.verdict.kind == Kind.ORDER
    if not is_out_of_order or not asked or any(each.function is tasks.IS_LEGAL for each in made):
        return
    if len(asked) > 1 and all(each.square == case.x for each in asked):
        yield in_its_result(call, "onward_from_x", asked[-1], square=case.x)
    for each in asked:
        if each.route is not None and not set(case.route) <= set(each.route):
            yield in_its_result(call, "another_path", each, name=tasks.LEGAL_MOVES.name)
