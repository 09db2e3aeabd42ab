"""A few suggestions for work that already has its marks. None leads to a breach of the rules."""

import ast
import json
import os
import subprocess
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from grader.assignment.tasks import STARTER, TASKS
from grader.common.errors import GraderError
from grader.evidence.model import Remark
from grader.rules.code import Code
from grader.rules.scopes import File, bound_name

MOST = 6
_ALIKE = 4  # statements in a row
_SECONDS = 20
# Ruff's rules, the most useful first. Those that would bring in a list or a loop are not here.
_OF_RUFF = {
    "E712": "A test is already True or False, so it needs no `== True`. For False, write `not`.",
    "F841": "Nothing uses this name, so the line can go.",
    "SIM102": "These `if`s are one test. Join them with `and`.",
    "SIM103": "This gives True or False according to a test. Return the test itself.",
    "SIM210": "This gives True or False according to a test. Use the test itself.",
    "E711": "Test for None with `is None` or `is not None`, which no value can get wrong.",
    "C419": "Drop the square brackets. A generator lets `any` or `all` stop at the answer.",
    "C414": "The inner call makes a copy that the outer one does not need.",
    "PLR1716": "Python can chain these comparisons, as in `0 <= n < dim`.",
    "PLW0108": "This `lambda` only passes its argument on, so the function's own name will do.",
    "T201": "This `print` looks left over from testing.",
    "RET505": "The branch above has returned, so what follows needs no `else`.",
    "F401": "Nothing uses this import.",
}
_ALIKE_LINES = (
    "These {count} lines differ only in their numbers and names. Put what differs in a tuple, and "
    "go through it with one generator: plist(... for ... in ...)."
)
_COUNTED_TO_TEST = (
    "This counts everything, only to see whether there is anything. `x in xs` asks for one item, "
    "`any(...)` for one that passes a test, and `not xs` whether a PList is empty."
)
_COPIED = (
    "This copies a whole sequence into a list first. A PList has `xs.first`, `xs.rest`, "
    "`xs.reverse()` and `len(xs)` of its own."
)


def suggestions(code: Code, task: str | None) -> list[Remark]:
    """The first place for each of a few suggestions, in one task's code or else anywhere."""
    files = [code.file(name) for name, source in code.sources.items() if not source.error]
    found = [each for file in files for each in (*_of_our_own(file), *_from_ruff(file))]
    if task:
        found = [each for each in found if code.holds(TASKS[task], each.file, each.line or 0)]
    order = [_COUNTED_TO_TEST, _COPIED, *_OF_RUFF.values()]
    found.sort(key=lambda each: order.index(each.message) if each.message in order else -1)
    return [next(same) for _, same in groupby(found, key=lambda each: each.message)][:MOST]


def _remark(file: File, line: int, message: str) -> Remark:
    return Remark(file.source.name, line, message, source=file.source.quote(line))


def _of_our_own(file: File) -> Iterator[Remark]:
    for node in file.scope:
        match node:
            case ast.FunctionDef(body=body):
                for _, statements in groupby(body, key=_outline):
                    if len(alike := list(statements)) >= _ALIKE:
                        yield _remark(file, alike[0].lineno, _ALIKE_LINES.format(count=len(alike)))
            case ast.Compare(ast.Call(ast.Name("len")), [_], [ast.Constant(0)]):
                yield _remark(file, node.lineno, _COUNTED_TO_TEST)
            case ast.Subscript(ast.Call(ast.Name("list"), [ast.Name()])) | ast.Call(
                ast.Name("reversed"), [ast.Call(ast.Name("list"), [ast.Name()])]
            ):
                yield _remark(file, node.lineno, _COPIED)


def _outline(statement: ast.stmt) -> object:
    """What is equal for statements that make the same calls. One that makes none is its own."""
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    names = [getattr(each, "attr", None) or getattr(each, "id", "") for each in calls]
    return (type(statement), names) if names else statement


def _from_ruff(file: File) -> Iterator[Remark]:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    options = ["--isolated", "--no-cache", "--exit-zero", "--output-format=json", "--preview"]
    try:
        printed = subprocess.run(
            [find_ruff_bin(), "check", *options, f"--select={','.join(_OF_RUFF)}", "-"],
            input="\n".join(file.source.lines).encode("utf-8", "replace"),
            capture_output=True,
            check=True,
            env={name: value for name, value in os.environ.items() if not name.startswith("RUFF_")},
            timeout=_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise GraderError(f"ruff could not be run: {error}") from None
    live = {getattr(node, "lineno", 0) for node in file.scope}  # which leaves out `__main__`
    for finding in json.loads(printed):
        rule, line = finding["code"], finding["location"]["row"]
        is_the_starters = rule == "F401" and _imports_on(file, line) & _starter_imports(file)
        if rule in _OF_RUFF and line in live and not is_the_starters:
            yield _remark(file, line, _OF_RUFF[rule])


def _imports_on(file: File, line: int) -> set[str | None]:
    return {bound_name(n) for n in file.scope if isinstance(n, ast.alias) and n.lineno == line}


def _starter_imports(file: File) -> set[str | None]:
    tree = ast.parse(Path(STARTER, file.source.name).read_bytes())
    return {bound_name(node) for node in ast.walk(tree) if isinstance(node, ast.alias)}
