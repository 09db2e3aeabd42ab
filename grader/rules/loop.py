"""The `loop` rule: no `while`, and no jumping out of a `for`."""

import ast
import builtins
from collections.abc import Iterator

from grader.rules.breach import Breach
from grader.rules.program import Program
from grader.rules.scopes import File, For, Function

_WHILE = "A function that calls itself can take the place of the loop."
_EXIT = "Recursion or a generator can stop early without a loop."


def check(file: File, program: Program) -> Iterator[Breach]:
    """Each `while`, and each `return`, `break` or caught `raise` that leaves a `for`."""
    for node in file.scope:
        if isinstance(node, ast.While):
            yield Breach(node, "a `while` loop can only end if something changes", _WHILE)
        elif isinstance(node, ast.Return | ast.Break):
            loops = list(_loops_around(node, file))
            left = loops if isinstance(node, ast.Return) else loops[:1]
            if any(isinstance(loop, For) for loop in left):
                word = type(node).__name__.lower()
                yield Breach(node, f"`{word}` jumps out of a `for` loop", _EXIT)
        elif isinstance(node, ast.Raise) and _is_caught_outside_a_for(node, file):
            yield Breach(node, "this `raise` jumps out of a `for` loop, to its `except`", _EXIT)


def _loops_around(node: ast.AST, file: File) -> Iterator[ast.AST]:
    """The loops of this function whose body holds `node`, innermost first."""
    while (parent := file.parent.get(node)) and not isinstance(parent, Function):
        if isinstance(parent, For | ast.While) and node in parent.body:
            yield parent
        node = parent


def _is_caught_outside_a_for(raised: ast.Raise, file: File) -> bool:
    """Whether this function surely catches `raised`, and only once it has left a `for`."""
    node: ast.AST = raised
    left_a_for = False
    while (parent := file.parent.get(node)) and not isinstance(parent, Function):
        left_a_for |= isinstance(parent, For) and node in parent.body
        if isinstance(parent, ast.Try | ast.TryStar) and node in parent.body:
            for handler in parent.handlers:
                if _catches(handler, raised, file):
                    return left_a_for and not isinstance(handler.body[-1], ast.Raise)
        node = parent
    return False


def _catches(handler: ast.ExceptHandler, raised: ast.Raise, file: File) -> bool:
    if handler.type is None:
        return True
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    error = raised.exc.func if isinstance(raised.exc, ast.Call) else raised.exc
    return bool(error and set(map(ast.unparse, caught)) & _classes(error, file))


def _classes(error: ast.expr, file: File) -> set[str]:
    """The names of an exception's class and of those that it inherits from."""
    names, todo = {"BaseException"}, [error]
    for each in todo:
        if (name := ast.unparse(each)) in names:
            continue
        names.add(name)
        bindings = file.lookup(name, each)
        todo += [base for b in bindings if isinstance(b, ast.ClassDef) for base in b.bases]
        if not bindings and isinstance(builtin := getattr(builtins, name, None), type):
            names.update(kind.__name__ for kind in builtin.__mro__)
    return names
