"""Edits that bring a task's code within the rules: its loops rewritten, and its lists wrapped."""

import ast
from collections.abc import Iterator, Sequence
from itertools import islice, product

from grader.evidence.model import Violation
from grader.rules.in_loops import Loop, loop_of
from grader.rules.scopes import File
from grader.tutor.loops import Rewriter, imports_for
from grader.tutor.problem import Problem
from grader.tutor.splices import Edit, Text, overlap, text_of

_MOST_FORMS = 4


def within_the_rules(problem: Problem) -> Iterator[Problem]:
    """The problem with no loop and no violation left, in each way that can be found.

    None of them has been run yet.
    """
    nodes = problem.code.nodes(problem.task)
    loops = [
        (file, node)
        for file, node in nodes
        if isinstance(node, Loop) and _is_due(node, file, problem)
    ]
    files = {file.source.name for file, _ in loops} | {each.file for each in problem.violations}
    if len(files) != 1:
        return
    forms = (list(Rewriter(loop, text_of(file)).forms()) for file, loop in loops)
    made = []
    for together, wrapper in product(islice(product(*forms), _MOST_FORMS), ("tuple", "plist")):
        rewritten = _after(problem, together)
        wraps = [_wrapped(each, rewritten, wrapper) for each in rewritten.violations]
        rewritten = _after(rewritten, list(filter(None, wraps)))
        is_sound = not rewritten.code.sources[min(files)].error and not rewritten.violations
        if rewritten.edits and is_sound and rewritten.files not in made:
            made.append(rewritten.files)
            yield rewritten


def _is_due(loop: Loop, file: File, problem: Problem) -> bool:
    """A loop within the rules is left alone, unless it is all that a failing task has to change."""
    if not problem.violations:
        return loop_of(loop, file) is loop
    return any(
        (each.file, each.loop) == (file.source.name, loop.lineno) for each in problem.violations
    )


def _after(problem: Problem, edits: Sequence[Edit]) -> Problem:
    do_fit = edits and not overlap([splice for edit in edits for splice in edit.splices])
    return problem.after(*edits) if do_fit else problem


def _wrapped(violation: Violation, problem: Problem, for_a_list: str) -> Edit | None:
    """A mutable value, made immutable where it is made."""
    text: Text = text_of(problem.code.file(violation.file))
    place = violation.line, violation.column - 1
    nodes = (node for node in text.file.scope if isinstance(node, ast.expr))
    node = next((each for each in nodes if (each.lineno, each.col_offset) == place), None)
    if violation.rule != "mutable-data" or not node:
        return None
    match node:
        case ast.Dict() | ast.DictComp() | ast.Call(ast.Name("dict")):
            kind, wrapper = "dict", "pmap"
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set")):
            kind, wrapper = "set", "frozenset"
        case _:
            kind, wrapper = "list", for_a_list
    inner = text.of(node)[1:-1] if isinstance(node, ast.ListComp) else text.of(node)
    new = f"{wrapper}({inner})"
    if wrapper == "tuple" and isinstance(node, ast.List) and len(node.elts) > 1:
        new = f"({inner[1:-1]})"
    return Edit(
        violation.file,
        (text.replacing(node, new),),
        lines=(violation.line,),
        words=f"a `{wrapper}` in place of the {kind}",
        name=f"mutable {kind}",
        imports=imports_for(new, text),
    )
