"""Whether an edit is one that a tutor would make. An edit can pass every call and not be one."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from grader.evidence.model import Types
from grader.examine.submission import types_of
from grader.rules.code import Code
from grader.rules.scopes import File
from grader.tutor.problem import Problem
from grader.tutor.screen import Screen
from grader.tutor.splices import Edit, text_of


def is_sensible(before: Problem, edited: Problem) -> bool:
    """It leaves no dead code, makes no test that decides nothing, and adds no type error."""
    name = edited.edits[-1].file
    old, new = before.code.file(name), edited.code.file(name)
    if Counter(_dead_code(new)) - Counter(_dead_code(old)):
        return False
    return not _has_an_idle_test(edited, old, new) and not _adds_a_type_error(edited)


def _dead_code(file: File) -> Iterator[str]:
    """Each statement that follows a `return`, and each name of a function's that is never read."""
    read = {
        binding
        for node in file.scope
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        for binding in file.lookup(node.id, node)
    }
    for node, scope in file.scope.items():
        if isinstance(node, ast.stmt):
            for field in ("body", "orelse"):
                pairs = pairwise(getattr(node, field, ()))
                yield from (ast.dump(after) for one, after in pairs if isinstance(one, ast.Return))
        if scope is file.top or node in read:
            continue
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and _is_assigned(node, file):
            yield node.id


def _is_assigned(name: ast.Name, file: File) -> bool:
    is_stored = isinstance(name.ctx, ast.Store)
    return is_stored and isinstance(file.parent[name], ast.Assign | ast.AnnAssign)


def _has_an_idle_test(edited: Problem, old: File, new: File) -> bool:
    """Whether every call is still right with True, or with False, in place of a changed test."""
    unchanged = set(map(ast.dump, _tests(old)))
    changed = [test for test in dict.fromkeys(_tests(new)) if ast.dump(test) not in unchanged]
    if not changed:
        return False
    text = text_of(new)
    with Screen(edited) as screen:
        for test in changed:
            for constant in ("True", "False"):
                fixed = Edit(new.source.name, (text.replacing(test, constant),), (), "", "")
                if screen.calls_passed(fixed) == len(screen.calls):
                    return True
    return False


def _tests(file: File) -> Iterator[ast.expr]:
    for node in file.scope:
        match node:
            case ast.Compare():
                yield node
            case ast.If(test) | ast.IfExp(test):
                yield test
            case ast.comprehension(ifs=tests) | ast.BoolOp(values=tests):
                yield from tests


def _adds_a_type_error(edited: Problem) -> bool:
    def errors(types: Types) -> int:
        return sum(not each.is_about_annotations for each in types.findings)

    def found_in(code: Code) -> int:
        return errors(types_of(code, edited.settings, edited.sandbox))

    after = found_in(edited.code)
    return after > 0 and after > found_in(edited.handed_in)
