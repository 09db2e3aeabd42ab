"""Names the slips that show in a failing task's code, or in the exception that it raised."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches

from grader.assignment.tasks import FILES, TASK_OF, Task
from grader.evidence.model import Diagnosis, FailsWhen, Failure, Frame, Kind
from grader.hints import on_code, on_exceptions, patterns
from grader.rules.code import Code
from grader.rules.scopes import File, bound_name, parameters
from grader.syntax.dialect import Version, too_new

Slips = Iterator[tuple[Diagnosis, Frame | None]]  # each with its line, if the stack lacks that


# Not all that they export: pyrsistent's `m` or math's `e` is more likely a slip of the pen.
_OFTEN_IMPORTED = {
    "pyrsistent": "PList plist PVector pvector PSet pset PMap pmap",
    "toolz": "iterate concat mapcat curry pipe",
    "functools": "reduce partial cache lru_cache",
    "itertools": "chain product islice dropwhile takewhile",
    "collections.abc": "Callable Iterable Iterator",
    "typing": "Optional TypeVar Generic NamedTuple",
    "dataclasses": "dataclass",
}


def diagnosed(failure: Failure, task: Task, code: Code, python: Version) -> Failure:
    """`failure` with the first slip that fits it, which is surer than any theory of the answers."""
    finders = (
        _misspelt(failure, task, code),
        _missing_name(failure, code, python),
        _kept_between_calls(failure, task, code),
        _in_the_code(failure, task, code),
        _in_the_recursion(failure, task, code),
        _in_the_exception(failure),
    )
    for diagnosis, frame in (slip for finder in finders for slip in finder):
        return replace(failure, diagnosis=diagnosis, frames=(frame,) if frame else failure.frames)
    return failure


def _misspelt(failure: Failure, task: Task, code: Code) -> Slips:
    if failure.kind != Kind.NOT_STARTED:
        return
    defined = code.sources[task.file].functions
    spare = {name.lower(): name for name in defined if name not in TASK_OF}
    for name in (name for name in task.names if name not in code.file(task.file).top.bindings):
        for near in map(spare.__getitem__, get_close_matches(name, spare, 1, 0.75)):
            advice = on_code.MISSPELT_NAME.given(name=name, near=near, right=name)
            yield advice, code.frame(task.file, defined[near].lineno)


def _missing_name(failure: Failure, code: Code, python: Version) -> Slips:
    if not failure.frames or failure.frames[-1].file not in code.sources:
        return
    frame, newer = failure.frames[-1], too_new(python)
    file = code.file(frame.file)
    if relative := re.match(r"\s*from\s+\.+(\w+)", frame.source):
        yield on_code.RELATIVE_IMPORT.given(name=relative[1]), None
    lacked = re.search(r"module '([\w.]+)' has no attribute '(\w+)'", failure.raised)
    if lacked and (dotted := ".".join(lacked.groups())) in newer:
        yield on_code.TOO_NEW_FOR_THE_COURSE.given(name=dotted, needs=newer[dotted]), None
    if not (undefined := re.search(r"NameError: name '(\w+)' is not defined", failure.raised)):
        return
    name = undefined[1]
    bindings = file.top.bindings.get(name, [])
    for binding in bindings:
        if isinstance(binding, ast.ClassDef) and binding.lineno < frame.line:
            yield on_code.CLASS_USED_IN_ITS_OWN_DEFINITION.given(name=name), None
    imports = [node for node in bindings if isinstance(node, ast.alias)]
    imports = imports or [n for n in file.scope if isinstance(n, ast.alias) and n.name == "*"]
    for alias in imports:
        module = getattr(file.parent[alias], "module", None) or alias.name
        place = code.frame(frame.file, alias.lineno)
        if (dotted := f"{module}.{alias.name}") in newer:
            yield on_code.TOO_NEW_FOR_THE_COURSE.given(name=dotted, needs=newer[dotted]), place
        known = (*sys.stdlib_module_names, *code.reach.program.allowed)
        if module.partition(".")[0] not in known and f"{module}.py" not in FILES:
            yield on_code.CODE_IN_ANOTHER_FILE.given(name=module), place
    if not bindings:
        yield _why_undefined(name, file, code), None


def _why_undefined(name: str, file: File, code: Code) -> Diagnosis:
    """For a name that the top level of `file` neither defines nor imports."""
    if any(bound_name(node) == name for node in file.scope):
        return on_code.NAME_OUT_OF_REACH.given(name=name)
    if statement := _import_of(name, file, code):
        return on_code.IMPORT_FORGOTTEN.given(name=name, statement=statement)
    for near in get_close_matches(name, [*file.top.bindings, *dir(builtins)], 1, 0.8):
        right = name if name in TASK_OF else near
        if not (name in TASK_OF and near in TASK_OF):
            return on_code.MISSPELT_NAME.given(name=name, near=near, right=right)
    return on_code.NAME_NOT_DEFINED.given(name=name)


def _import_of(name: str, file: File, code: Code) -> str | None:
    """The statement that would bring `name` from a library or an earlier knight file."""
    if name in _OFTEN_IMPORTED:
        return f"import {name}"
    for module, names in _OFTEN_IMPORTED.items():
        if name in names.split():
            return f"from {module} import {name}"
    for earlier in FILES[: FILES.index(file.source.name)]:
        belongs_there = name in TASK_OF and TASK_OF[name].file == earlier
        is_there = earlier in code.sources and name in code.file(earlier).top.bindings
        if belongs_there or is_there:
            return f"from {earlier.removesuffix('.py')} import {name}"
    return None


def _kept_between_calls(failure: Failure, task: Task, code: Code) -> Slips:
    """For a call that is right when it is made alone: what carries something over to it."""
    if failure.fails_when == FailsWhen.ALONE:
        return
    for file, node in code.nodes(task):
        match node:
            case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("list" | "set" | "dict"), []):
                if _is_made_once(node, file):
                    place = code.frame(file.source.name, node.lineno)
                    yield on_code.LIST_KEPT.given(value=ast.unparse(node)), place
            case ast.FunctionDef(name, decorator_list=decorators):
                for each in decorators:
                    if re.search(r"cache|memoize", ast.unparse(each)):
                        place = code.frame(file.source.name, each.lineno)
                        yield on_code.CACHE_KEPT_A_RESULT.given(name=name), place
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if value:
                is_lazy = re.match(r"(map|filter|zip|iter|reversed)\(", ast.unparse(value))
                if file.scope[node] is file.top and (
                    is_lazy or isinstance(value, ast.GeneratorExp)
                ):
                    yield on_code.GENERATOR_KEPT.given(), code.frame(file.source.name, node.lineno)


def _is_made_once(value: ast.AST, file: File) -> bool:
    """Whether it is a parameter's default, or is given a name at the top level."""
    holder = file.parent[value]
    is_named = isinstance(holder, ast.Assign | ast.AnnAssign) and file.scope[holder] is file.top
    return is_named or isinstance(holder, ast.arguments)


def _in_the_code(failure: Failure, task: Task, code: Code) -> Slips:
    if failure.kind in (Kind.FILE, Kind.IMPORT, Kind.NOT_STARTED, Kind.UNWRITTEN):
        return
    is_a_step = failure.got_type in ("function", "Done", "partial")
    if is_a_step and "trampoline" in code.file(task.file).top.bindings and task.file == FILES[-1]:
        yield on_code.TRAMPOLINE_FORGOTTEN.given(), None
    # An exception has a line of its own, so a slip elsewhere must be a likely cause of it.
    finders = patterns.CAUSES_OF_EXCEPTIONS if failure.kind == Kind.EXCEPTION else patterns.EVERY
    nodes = list(code.nodes(task))
    for finder in finders:
        for file, node in nodes:
            if slip := finder(patterns.Place(node, file, task, failure, code)):
                yield slip, code.frame(file.source.name, getattr(node, "lineno", 0))


def _in_the_recursion(failure: Failure, task: Task, code: Code) -> Slips:
    if failure.kind != Kind.RECURSION:
        return
    repeated = {frame.function: frame.file for frame in failure.frames if frame.function[0] != "<"}
    endless = on_code.ENDLESS_RECURSION.is_given_for(failure)
    if "trampoline" in repeated and not endless:
        yield on_code.TRAMPOLINES_NESTED.given(), _innermost_start(task, code)
    for name, file in repeated.items():
        for function, calls in _self_calls(code.file(file), name):
            own = [parameter.arg for parameter in parameters(function)]
            given = [[ast.unparse(argument) for argument in call.args] for call in calls]
            tails = {
                text for parameter in own for text in (f"{parameter}.rest", f"{parameter}[1:]")
            }
            place = code.frame(file, calls[0].lineno, name)
            if len(repeated) == 1 and all(tails.intersection(each) for each in given):
                yield on_code.RECURSIVE_HELPER.given(name=name), place
            elif not endless and _bounces(task, code):
                yield on_code.LAMBDA_FORGOTTEN.given(name=name), None


def _self_calls(file: File, name: str) -> Iterator[tuple[ast.FunctionDef, list[ast.Call]]]:
    for function in file.scope:
        if isinstance(function, ast.FunctionDef) and function.name == name:
            recursive = _calls_of(name, ast.walk(function))
            if recursive:
                yield function, recursive


def _innermost_start(task: Task, code: Code) -> Frame | None:
    """The line that starts a trampoline. Of several, one within an inner function comes first."""
    file = code.file(task.file)
    starts = _calls_of("trampoline", (node for home, node in code.nodes(task) if home is file))
    inner = [
        call for call in starts if file.scope.get(file.scope[call].node, file.top) is not file.top
    ]
    return next((code.frame(task.file, call.lineno) for call in (*inner, *starts)), None)


def _calls_of(name: str, nodes: Iterable[ast.AST]) -> list[ast.Call]:
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return [call for call in calls if ast.unparse(call.func) == name]


def _bounces(task: Task, code: Code) -> bool:
    return {"trampoline", "Done"} <= code.reach.mentions(task)


def _in_the_exception(failure: Failure) -> Slips:
    line = failure.frames[-1].source if failure.frames else ""
    for hint in on_exceptions.IN_ORDER:
        if any(each.fits(failure.raised, line) for each in hint.exceptions):
            yield hint.given(), None


def is_contradicted(diagnosis: Diagnosis, task: Task, code: Code) -> bool:
    """Whether the task's own code already does what a hint asks, so that it would mislead."""
    written = diagnosis.unless_written
    return bool(written and re.search(written, code.text_of(task)))
