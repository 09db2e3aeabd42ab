"""The `loop` rule: no `while`, and no jumping out of a `for`."""

import ast
from collections.abc import Iterator

from grader.rules.finding import Finding
from grader.rules.program import Program
from grader.rules.scopes import File, For, Function

_WHILE = "Use recursion, or toolz.iterate(step, start) with itertools.dropwhile."
_EXIT = "Ask for the first match instead: next((x for x in xs if ...), None), or use takewhile."


def check(file: File, program: Program) -> Iterator[Finding]:
    """Each `while`, and each `return` or `break` that leaves a `for`."""
    for node in file.scope:
        if isinstance(node, ast.While):
            yield Finding(node, "a `while` loop can only end if something changes", _WHILE)
        elif isinstance(node, ast.Return | ast.Break):
            loops = list(_loops_around(node, file))
            left = loops if isinstance(node, ast.Return) else loops[:1]
            if any(isinstance(loop, For) for loop in left):
                word = type(node).__name__.lower()
                yield Finding(node, f"`{word}` jumps out of a `for` loop", _EXIT)


def _loops_around(node: ast.AST, file: File) -> Iterator[ast.AST]:
    """The loops of this function whose body holds `node`, innermost first."""
    while (parent := file.parent.get(node)) and not isinstance(parent, Function):
        if isinstance(parent, For | ast.While) and node in parent.body:
            yield parent
        node = parent
