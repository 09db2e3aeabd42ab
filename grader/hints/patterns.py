"""Slips that can be seen in a failing task's own code. Each is a function of one place there."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.assignment.tasks import (
    CLOSED_TOUR,
    FIRST,
    FUNCTIONS,
    LEGAL_MOVES,
    ORDERED_MOVES,
    TASK_OF,
    Task,
)
from grader.evidence.model import Diagnosis, Failure, Kind
from grader.hints import on_code
from grader.rules.code import Code
from grader.rules.scopes import File

_READS_THE_START = r"\[-1\]|\[len\(|\brevers|\blast\(|\[::-1\]|\*\w+, "
_SHORTENS = r"\.rest\b|\[1:\]|\.remove\(|\.split\(|\bdrop\(|\bislice\("


class Place(NamedTuple):
    """One node of the code of a task that has failed."""

    node: ast.AST
    file: File
    task: Task
    failure: Failure
    code: Code


def _is_parameter(name: ast.Name, kind: str, file: File) -> bool:
    """Whether `name` is a parameter of that type, by its annotation or by its usual name."""
    match file.lookup(name.id, name):
        case [ast.arg(called, annotation)]:
            usual = {"Path": "path", "Pos": "x"}[kind]
            return ast.unparse(annotation) == kind if annotation else called == usual
    return False


def _is_for_equals(place: Place) -> Diagnosis | None:
    def is_computed(value: ast.expr) -> bool:
        match value:
            case ast.BinOp() | ast.Tuple() | ast.Call(ast.Name("len")):
                return True
        return False

    match place.node:
        case ast.Compare(left, [ast.Is() | ast.IsNot() as test], [right]):
            if is_computed(left) or is_computed(right):
                wrong, proper = ("is", "==") if isinstance(test, ast.Is) else ("is not", "!=")
                return on_code.IS_FOR_EQUALS.given(wrong=wrong, right=proper)
    return None


def _result_for_a_function(place: Place) -> Diagnosis | None:
    """This cannot be watched for, as the call may never come back for `first` to be given it."""
    match place.node:
        case ast.Call(ast.Name(FIRST.name), [xs, ast.Call(ast.Name(name), arguments)]):
            if name in TASK_OF and len(arguments) >= 2 and not isinstance(xs, ast.Lambda):
                return on_code.RESULT_GIVEN_FOR_A_FUNCTION.given(name=name)
    return None


def _function_passed_bare(place: Place) -> Diagnosis | None:
    """The exception is raised where it is called, which may be far from here."""
    match place.node, place.file.parent.get(place.node):
        case ast.Name(name), ast.Call(function) | ast.keyword(_, function) as holder:
            is_passed = isinstance(holder, ast.keyword) or function is not place.node
            if is_passed and re.search(rf"\b{name}\(\) missing", place.failure.raised):
                return on_code.FUNCTION_PASSED_BARE.given(name=name)
    return None


def _path_taken_apart(place: Place) -> Diagnosis | None:
    match place.node:
        case ast.Call(ast.Name("plist"), [ast.Name() as given]):
            took_a_square_for_a_path = re.search("'tuple' object has no attr", place.failure.raised)
            is_a_list_of_paths = (
                place.failure.kind == Kind.TYPE and "enum_tours" in place.task.names
            )
            if _is_parameter(given, "Path", place.file) and (
                took_a_square_for_a_path or is_a_list_of_paths
            ):
                return on_code.PATH_TAKEN_APART.given(name=given.id)
    return None


def _knight_for_the_start(place: Place) -> Diagnosis | None:
    match place.node:
        case ast.Subscript(ast.Name() as path, ast.Constant(0)):
            is_closed = CLOSED_TOUR in place.task.functions and _is_parameter(
                path, "Path", place.file
            )
            if is_closed and not re.search(_READS_THE_START, place.code.text_of(place.task)):
                return on_code.KNIGHT_TAKEN_FOR_THE_START.given(name=path.id)
    return None


def _start_never_offered(place: Place) -> Diagnosis | None:
    """A square is looked for among the moves that the path still allows."""
    match place.node:
        case ast.Compare(_, [ast.In()], [moves]) | ast.GeneratorExp(
            ast.Compare(_, [ast.Eq()]), [ast.comprehension(iter=moves)]
        ):
            is_closed = CLOSED_TOUR in place.task.functions and place.failure.kind == Kind.MISSED
            if is_closed and _are_the_moves_from_a_path(moves, place.file):
                return on_code.START_NEVER_OFFERED.given()
    return None


def _are_the_moves_from_a_path(moves: ast.expr, file: File) -> bool:
    match moves:
        case ast.Call(ast.Name(LEGAL_MOVES.name | ORDERED_MOVES.name), [_, ast.Name() as path, x]):
            is_from_its_head = ast.unparse(x) in (f"{path.id}.first", f"{path.id}[0]")
            return is_from_its_head or _is_parameter(path, "Path", file)
    return False


def _return_in_a_generator(place: Place) -> Diagnosis | None:
    """One that only leaves early, as `return plist()` does, loses nothing."""
    if not isinstance(place.node, ast.Return) or place.failure.kind not in (
        Kind.COUNT,
        Kind.MISSED,
    ):
        return None
    file, function = place.file, place.file.scope[place.node]
    names = {node.id for node in ast.walk(place.node) if isinstance(node, ast.Name)}
    own = (node for node in file.walk(function.node) if file.scope[node] is function)
    is_a_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own)
    if is_a_generator and names.intersection(function.bindings):
        return on_code.RETURN_IN_A_GENERATOR.given(name=getattr(function.node, "name", ""))
    return None


def _xor_for_a_power(place: Place) -> Diagnosis | None:
    match place.node:
        case ast.BinOp(ast.Name("dim"), ast.BitXor(), ast.Constant(2)):
            return on_code.XOR_FOR_A_POWER.given()
    return None


def _parameter_ignored(place: Place) -> Diagnosis | None:
    """An inner function of one parameter, such as a sort's key, that never reads it."""
    match place.node:
        case ast.Lambda(ast.arguments(args=[only])) | ast.FunctionDef(
            _, ast.arguments(args=[only])
        ):
            is_inner = place.file.scope[place.node] is not place.file.top
            read = {node.id for node in ast.walk(place.node) if isinstance(node, ast.Name)}
            has_work_to_do = any(isinstance(node, ast.Call) for node in ast.walk(place.node))
            is_unread = only.arg not in read and not re.fullmatch(r"_.*|self", only.arg)
            has_a_better_hint = place.failure.kind == Kind.RECURSION
            if is_inner and has_work_to_do and is_unread and not has_a_better_hint:
                return on_code.PARAMETER_IGNORED.given(name=only.arg)
    return None


def _stack_never_shrinks(place: Place) -> Diagnosis | None:
    """A search that reads the top of its stack and adds to the stack, but takes nothing off."""
    match place.node:
        case ast.Call(ast.Attribute(ast.Name(name) as stack, "mcons")):
            text = place.code.text_of(place.task)
            reads_the_top = f"{name}.first" in text or f"{name}[0]" in text
            is_a_path = _is_parameter(stack, "Path", place.file)
            never_ends = place.failure.kind in (Kind.TIME, Kind.MEMORY)
            if never_ends and reads_the_top and not is_a_path and not re.search(_SHORTENS, text):
                return on_code.STACK_NEVER_SHRINKS.given(name=name)
    return None


def _task_that_yields(place: Place) -> Diagnosis | None:
    if not isinstance(place.node, ast.Yield | ast.YieldFrom) or place.failure.kind != Kind.TYPE:
        return None
    name = getattr(place.file.scope[place.node].node, "name", "")
    if name in place.task.names and FUNCTIONS[name].result.startswith("PList"):
        return on_code.TASK_THAT_YIELDS.given(name=name)
    return None


Finder = Callable[[Place], Diagnosis | None]
CAUSES_OF_EXCEPTIONS: Sequence[Finder] = (
    _result_for_a_function,
    _function_passed_bare,
    _path_taken_apart,
)
EVERY: Sequence[Finder] = (
    *CAUSES_OF_EXCEPTIONS,
    _task_that_yields,
    _return_in_a_generator,
    _is_for_equals,
    _knight_for_the_start,
    _start_never_offered,
    _xor_for_a_power,
    _parameter_ignored,
    _stack_never_shrinks,
)
