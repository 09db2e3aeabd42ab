"""The forms in which a file can be run: as submitted, trimmed, salvaged or with stand-ins."""

import ast
import copy
import warnings
from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from types import CodeType
from typing import TypeGuard

from grader.assignment import tasks
from grader.rules.scopes import Definition, bound_name

STAND_INS = "_stand_ins"  # the module's name in the child
HELPERS = ("is_legal", "legal_moves", "first", "ordered_moves")
Body = list[ast.stmt]


def compiled(name: str, body: Body) -> CodeType:
    """Code for the statements of the file `name`."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.fix_missing_locations(ast.Module(body, []))
        return compile(module, name, "exec", dont_inherit=True, optimize=0)


@cache
def stand_in_code() -> CodeType:
    """The module of stand-ins."""
    text = Path(tasks.__file__).with_name("stand_ins.py").read_text(encoding="utf-8")
    return compile(text, STAND_INS, "exec")


def trimmed(body: Body, others: Iterable[Body]) -> Body:
    """`body` less the trials that students leave in: bare calls, asserts and unused searches."""
    needed = set(tasks.TASK_OF)
    for statement in chain(body, *others):
        if isinstance(statement, Definition):
            needed |= _reads(statement) - _binds(statement)
        elif isinstance(statement, ast.ImportFrom):
            needed |= {alias.name for alias in statement.names}
    for statement in reversed(body):
        if _binds(statement) & needed and not isinstance(statement, Definition):
            needed |= _reads(statement)
    kept: Body = []
    dropped: set[str | None] = set()
    for statement in body:
        calls = (node.func for node in _run_on_import(statement) if isinstance(node, ast.Call))
        trial = (
            any(_reads(call) & tasks.TASK_OF.keys() for call in calls)
            or _reads(statement) & dropped
        )
        if trial and not _binds(statement) & needed and not isinstance(statement, Definition):
            dropped |= _binds(statement)
        else:
            kept.append(_without_trials(statement))
    return kept


def _binds(node: ast.AST) -> set[str | None]:
    return set(map(bound_name, ast.walk(node)))


def _reads(node: ast.AST) -> set[str]:
    return {
        inner.id if isinstance(inner, ast.Name) else inner.attr
        for inner in ast.walk(node)
        if isinstance(inner, ast.Name | ast.Attribute) and isinstance(inner.ctx, ast.Load)
    }


def _run_on_import(node: ast.AST) -> Iterable[ast.AST]:
    if not isinstance(node, Definition | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _run_on_import(child)


def _without_trials(statement: ast.stmt) -> ast.stmt:
    bare = isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Constant)
    if bare or isinstance(statement, ast.Assert):
        return ast.copy_location(ast.Pass(), statement)
    if isinstance(statement, Definition):
        return statement
    changed = copy.copy(statement)
    for field in ("body", "orelse", "handlers", "finalbody"):
        if hasattr(statement, field):
            setattr(changed, field, list(map(_without_trials, getattr(statement, field))))
    return changed


def _is_future(statement: ast.stmt) -> bool:
    return getattr(statement, "module", None) == "__future__"


def _guarded(statement: ast.stmt) -> ast.stmt:
    ignore = ast.ExceptHandler(None, None, [ast.Pass()])
    return ast.copy_location(ast.Try([statement], [ignore], [], []), statement)


def spans(statement: ast.stmt, line: int | None) -> bool:
    """Whether `line` is one of the statement's."""
    return statement.lineno <= (line or 0) <= (statement.end_lineno or 0)


def is_library_import(statement: ast.stmt) -> TypeGuard[ast.Import | ast.ImportFrom]:
    """Whether `statement` imports something other than the submission's own files."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return False
    module = getattr(statement, "module", None) or statement.names[0].name
    return not _is_future(statement) and f"{module}.py" not in tasks.FILES


def with_optional_imports(body: Body) -> Body:
    """`body` with each library import free to fail. Only code that uses it will then fail."""
    changed: Body = []
    for statement in body:
        if not is_library_import(statement):
            changed.append(statement)
            continue
        for alias in statement.names:
            single = copy.copy(statement)
            single.names = [alias]
            changed.append(_guarded(single))
    return changed


def salvaged(body: Body, others: Iterable[Body], bad_line: int | None) -> Body:
    """The definitions of a file that will not import, each allowed to fail by itself."""
    futures = list(filter(_is_future, body))
    basics = ast.parse(f"from {STAND_INS} import Path, Pos, lacking as __getattr__").body
    defining = Definition | ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign | ast.Try
    kept = (s for s in trimmed(body, others) if isinstance(s, defining) and not _is_future(s))
    return [*futures, *basics, *(_guarded(s) for s in kept if not spans(s, bad_line))]


def with_stand_ins(file: str, body: Body, names: Collection[str]) -> Body:
    """`body` with each of `names` bound to a stand-in, wherever the file defines or lacks it."""
    lent = [name for name in names if name in HELPERS or tasks.TASK_OF[name].file == file]
    imports = (f"from {STAND_INS} import {n if n in HELPERS else 'unwritten'} as {n}" for n in lent)
    futures = [i + 1 for i, s in enumerate(body) if _is_future(s)]
    start = max(futures, default=0)
    helpers = [name for name in lent if name in HELPERS]
    rest = (_replaced(statement, helpers) for statement in body[start:])
    return [*body[:start], *ast.parse("\n".join(imports)).body, *rest]


def _replaced(statement: ast.stmt, names: Collection[str]) -> ast.stmt:
    def expression(template: str, name: str) -> ast.expr:
        return ast.parse(template.format(f"__import__({STAND_INS!r}).{name}"), mode="eval").body

    changed = copy.copy(statement)
    match changed:
        case ast.FunctionDef(name) if name in names:  # under its decorators, such as `curry`
            changed.decorator_list = [*changed.decorator_list, expression("lambda _: {}", name)]
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if name in names:
            changed.value = expression("{}", name)
        case ast.If() | ast.Try():
            changed.body = [_replaced(inner, names) for inner in changed.body]
            changed.orelse = [_replaced(inner, names) for inner in changed.orelse]
    return changed
