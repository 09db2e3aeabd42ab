"""Names the slips that show in a failing task's code, or in the exception that it raised."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from grader.assignment.advice import ENDLESS, named
from grader.assignment.tasks import FILES, TASK_OF, Task
from grader.dialect import Version, too_new
from grader.examine import patterns
from grader.examine.code import Code
from grader.model import Diagnosis, FailsWhen, Failure, Frame, Kind
from grader.rules.scopes import File, bound_name, parameters

Slips = Iterator[tuple[Diagnosis, Frame | None]]  # each with its line, if the stack lacks that

_EXCEPTIONS = (  # the error, then what the line that raised it must hold
    ("Empty PList has no first", "", "first of an empty list"),
    ("PList index out of range", r"\blast\(|\[-1:\]", "last of a PList"),
    ("index out of range", r"\[0\]", "first of an empty list"),
    ("(min|max)\\(\\) (arg|iterable argument) is .*empty", "", "first of an empty list"),
    (
        r"for \+: .*PList'|PList' object has no attribute '(append|extend)",
        "",
        "PList used as a list",
    ),
    (r"PList.__new__\(\) (missing|takes)", "", "PList called"),
    ("PList' object has no attribute 'sort'", "", "PList sorted in place"),
    ("PList' object has no attribute", "", "no such part of a PList"),
    ("'(tuple|(_Empty)?PList)' object is not callable", r"\.(first|rest)\(\)", "first called"),
    ("object is not callable", r"\bkey=\w+\(", "result given for a key"),
    ("unhashable type: 'list'", "", "list for a square"),
    ("'tuple' object has no attribute 'cons'", r"\.cons\(path\)", "cons on a square"),
    ("'(list|tuple|generator)' object has no attribute '(first|rest|m?cons)'", "", "not a PList"),
    (r"TypeError: .*\(\) (missing \d+ required|takes \d+ positional)", "", "wrong arguments"),
    ("'int' object is not subscriptable|unpack non-iterable int", "", "number taken for a square"),
    ("StopIteration", "", "next of nothing"),
    ("'(_?Empty)?(PList|NoneType)' object is not callable", "Done", "Done forgotten"),
    ("'NoneType' (object|is|has)", "", "None used as a result"),
)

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
            advice = named("misspelt name", name=name, near=near, right=name)
            yield advice, code.frame(task.file, defined[near].lineno)


def _missing_name(failure: Failure, code: Code, python: Version) -> Slips:
    if not failure.frames or failure.frames[-1].file not in code.sources:
        return
    frame, newer = failure.frames[-1], too_new(python)
    file = code.file(frame.file)
    if relative := re.match(r"\s*from\s+\.+(\w+)", frame.source):
        yield named("relative import", name=relative[1]), None
    lacked = re.search(r"module '([\w.]+)' has no attribute '(\w+)'", failure.raised)
    if lacked and (dotted := ".".join(lacked.groups())) in newer:
        yield named("too new for the course", name=dotted, needs=newer[dotted]), None
    if not (undefined := re.search(r"NameError: name '(\w+)' is not defined", failure.raised)):
        return
    name = undefined[1]
    bindings = file.top.bindings.get(name, [])
    for binding in bindings:
        if isinstance(binding, ast.ClassDef) and binding.lineno < frame.line:
            yield named("class used in its own definition", name=name), None
    imports = [node for node in bindings if isinstance(node, ast.alias)]
    imports = imports or [n for n in file.scope if isinstance(n, ast.alias) and n.name == "*"]
    for alias in imports:
        module = getattr(file.parent[alias], "module", None) or alias.name
        place = code.frame(frame.file, alias.lineno)
        if (dotted := f"{module}.{alias.name}") in newer:
            yield named("too new for the course", name=dotted, needs=newer[dotted]), place
        known = (*sys.stdlib_module_names, *code.reach.program.allowed)
        if module.partition(".")[0] not in known and f"{module}.py" not in FILES:
            yield named("code in another file", name=module), place
    if not bindings:
        yield _why_undefined(name, file, code), None


def _why_undefined(name: str, file: File, code: Code) -> Diagnosis:
    """For a name that the top level of `file` neither defines nor imports."""
    if any(bound_name(node) == name for node in file.scope):
        return named("name out of reach", name=name)
    if statement := _import_of(name, file, code):
        return named("import forgotten", name=name, statement=statement)
    for near in get_close_matches(name, [*file.top.bindings, *dir(builtins)], 1, 0.8):
        right = name if name in TASK_OF else near
        if not (name in TASK_OF and near in TASK_OF):
            return named("misspelt name", name=name, near=near, right=right)
    return named("name not defined", name=name)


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
            case ast.FunctionDef(name, decorator_list=decorators):
                for each in decorators:
                    if re.search(r"cache|memoize", ast.unparse(each)):
                        place = code.frame(file.source.name, each.lineno)
                        yield named("cache kept a result", name=name), place
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if value:
                is_lazy = re.match(r"(map|filter|zip|iter|reversed)\(", ast.unparse(value))
                if file.scope[node] is file.top and (
                    is_lazy or isinstance(value, ast.GeneratorExp)
                ):
                    yield named("generator kept"), code.frame(file.source.name, node.lineno)


def _in_the_code(failure: Failure, task: Task, code: Code) -> Slips:
    if failure.kind in (Kind.FILE, Kind.IMPORT, Kind.NOT_STARTED, Kind.UNWRITTEN):
        return
    is_a_step = failure.got_type in ("function", "Done", "partial")
    if is_a_step and "trampoline" in code.file(task.file).top.bindings and task.file == FILES[-1]:
        yield named("trampoline forgotten"), None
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
    endless = failure.diagnosis and failure.diagnosis.name == ENDLESS
    for name, file in repeated.items():
        for function, calls in _self_calls(code.file(file), name):
            own = [parameter.arg for parameter in parameters(function)]
            given = [[ast.unparse(argument) for argument in call.args] for call in calls]
            tails = {
                text for parameter in own for text in (f"{parameter}.rest", f"{parameter}[1:]")
            }
            place = code.frame(file, calls[0].lineno, name)
            if own in given:
                yield named("path never grows", name=name), place
            elif len(repeated) == 1 and all(tails.intersection(each) for each in given):
                yield named("recursive helper", name=name), place
            elif not endless and name != "trampoline" and _bounces(task, code):
                yield named("lambda forgotten", name=name), None


def _self_calls(file: File, name: str) -> Iterator[tuple[ast.FunctionDef, list[ast.Call]]]:
    for function in file.scope:
        if isinstance(function, ast.FunctionDef) and function.name == name:
            calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
            if recursive := [call for call in calls if ast.unparse(call.func) == name]:
                yield function, recursive


def _bounces(task: Task, code: Code) -> bool:
    return {"trampoline", "Done"} <= code.reach.mentions(task)


def _in_the_exception(failure: Failure) -> Slips:
    line = failure.frames[-1].source if failure.frames else ""
    for error, needed, mistake in _EXCEPTIONS:
        if re.search(error, failure.raised) and re.search(needed, line):
            yield named(mistake), None
