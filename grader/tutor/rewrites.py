"""Edits that bring a task's code within the rules: its loops rewritten, and its lists wrapped."""

import ast
from collections.abc import Iterator
from itertools import islice, product

from grader.evidence.model import Violation
from grader.rules.in_loops import Loop
from grader.tutor.loops import Rewriter, imports_for
from grader.tutor.problem import Problem
from grader.tutor.splices import Edit, Text, overlap, text_of

_MOST_FORMS = 4
_WRAPPERS = {"list": "plist", "dict": "pmap", "set": "frozenset"}


def within_the_rules(problem: Problem) -> Iterator[Problem]:
    """The problem with no violation left, in each way that can be found. None has been run yet."""
    files = {violation.file for violation in problem.violations}
    if len(files) != 1:
        return
    text = text_of(problem.code.file(files.pop()))
    lines = {violation.loop for violation in problem.violations}
    loops = [node for node in text.file.scope if isinstance(node, Loop) and node.lineno in lines]
    forms = (list(Rewriter(loop, text).forms()) for loop in loops)
    for together in islice(product(*forms), _MOST_FORMS):
        if overlap([splice for edit in together for splice in edit.splices]):
            continue
        rewritten = problem.after(*together) if together else problem
        wraps = [edit for each in rewritten.violations if (edit := _wrapped(each, rewritten))]
        if wraps and not overlap([splice for edit in wraps for splice in edit.splices]):
            rewritten = rewritten.after(*wraps)
        if not rewritten.code.sources[text.file.source.name].error and not rewritten.violations:
            yield rewritten


def _wrapped(violation: Violation, problem: Problem) -> Edit | None:
    """A mutable value, made immutable where it is made."""
    text: Text = text_of(problem.code.file(violation.file))
    place = violation.line, violation.column - 1
    nodes = (node for node in text.file.scope if isinstance(node, ast.expr))
    node = next((each for each in nodes if (each.lineno, each.col_offset) == place), None)
    if violation.rule != "mutable-data" or not node:
        return None
    match node:
        case ast.Dict() | ast.DictComp() | ast.Call(ast.Name("dict")):
            kind = "dict"
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set")):
            kind = "set"
        case _:
            kind = "list"
    inner = text.of(node)[1:-1] if isinstance(node, ast.ListComp) else text.of(node)
    new = f"{_WRAPPERS[kind]}({inner})"
    return Edit(
        violation.file,
        (text.replacing(node, new),),
        lines=(violation.line,),
        words=f"`{_WRAPPERS[kind]}(...)` round the {kind}",
        name=f"mutable {kind}",
        imports=imports_for(new, text),
    )
