"""The forms in which a file can be run: as submitted, trimmed, salvaged or with stand-ins."""

import ast
import copy
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType
from typing import TypeGuard

from grader.assignment import tasks
from grader.rules.code import Code, Loose
from grader.rules.scopes import Definition
from grader.runner.watcher import STAND_INS
from grader.syntax.dialect import Version, with_eager_annotations

Body = list[ast.stmt]
Import = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Setup:
    """How a task is run. With only a `file`, that is exactly as it was submitted."""

    file: str  # the one whose functions are called
    left_out: tuple[Loose, ...] = ()  # top-level statements that break a rule
    trimmed: tuple[str, ...] = ()  # files that are run without their top-level trials
    salvaged: tuple[tuple[str, int], ...] = ()  # files that will not import, and a line to omit
    stand_ins: tuple[str, ...] = ()  # functions that the grader supplies
    mute: bool = False  # whether `print` does nothing
    other_ties: bool = False  # whether a correct ordered_moves is replaced, for its ties alone
    hasty: bool = False  # whether the first sign of a stall ends the run, to try other ties
    brief_import: bool = False  # whether a slow import is ended early, to try without its trials
    at_a_glance: bool = False  # whether any failure or delay ends the run, with no diagnosis


def modules(
    code: Code,
    setup: Setup,
    python: Version,
    finish: Callable[[str, Body], Body] = lambda name, body: body,
) -> dict[str, CodeType | None]:
    """What the child can import, by name. None is a module that must not be found.

    `finish` may change each file's statements once more.
    """
    visible = code.imported_by(setup.file)
    lent = (*setup.stand_ins, tasks.ORDERED_MOVES.name) if setup.other_ties else setup.stand_ins
    left_out = set(map(code.statement, setup.left_out))
    bad_lines = dict(setup.salvaged)
    made: dict[str, CodeType | None] = {STAND_INS: _stand_in_code()} if lent else {}
    for name, source in code.sources.items():
        body = source.tree.body
        if name not in visible or (source.error and name not in bad_lines):
            made[name.removesuffix(".py")] = None
            continue
        if name in setup.trimmed or name in bad_lines:
            body = trimmed(code, setup.file, body, left_out)
        elif left_out:
            body = [_without(statement, left_out.__contains__) for statement in body]
        if name in bad_lines:
            body = _salvaged(body, bad_lines[name])
        if python < (3, 14) <= sys.version_info:
            body = with_eager_annotations(body)
        body = _with_stand_ins(name, body, lent) if lent else body
        made[name.removesuffix(".py")] = _compiled(name, tuple(finish(name, body)))
    return made


@lru_cache(maxsize=8)
def _compiled(name: str, body: tuple[ast.stmt, ...]) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        module = ast.fix_missing_locations(ast.Module(list(body), []))
        return compile(module, name, "exec", dont_inherit=True, optimize=0)


@cache
def _stand_in_code() -> CodeType:
    text = Path(tasks.__file__).with_name("stand_ins.py").read_text(encoding="utf-8")
    return compile(text, STAND_INS, "exec")


def trimmed(code: Code, file: str, body: Body, left_out: Collection[ast.AST] = ()) -> Body:
    """`body` less the trials that students leave in, as `file` or one of its imports.

    What no task needs is left out, and so are bare calls and asserts. An import of a library,
    and a definition that no task needs, may fail by itself.
    """
    needed = _needed(code, code.imported_by(file))
    kept: Body = []
    for statement in body:
        if is_library_import(statement):
            kept += map(_guarded, _one_name_each(statement))
        elif statement in needed or _is_future(statement):
            kept.append(_without(statement, lambda each: _is_a_trial(each) or each in left_out))
        elif isinstance(statement, Definition):
            kept.append(_guarded(statement))
    return kept


@lru_cache(maxsize=4)
def _needed(code: Code, files: tuple[str, ...]) -> set[ast.stmt]:
    """The top-level statements that the tasks in these files depend on."""
    sources = {name: code.sources[name] for name in files}
    reach = Code(sources, code.imports).reach
    statements = [statement for source in sources.values() for statement in source.tree.body]
    units = {s: {reach.unit[n] for n in ast.walk(s) if n in reach.unit} for s in statements}
    needed = {s for s in statements if isinstance(s, Import) or _fills_a_table(s)}
    roots = {unit for task in tasks.TASKS.values() for unit in reach.roots(task)}
    while True:
        used = reach.closure(roots.union(*(units[statement] for statement in needed)))
        more = {statement for statement in statements if units[statement] & used} - needed
        if not more:
            return needed
        needed |= more


def _fills_a_table(statement: ast.stmt) -> bool:
    parts = (node for node in ast.walk(statement) if isinstance(node, ast.Subscript))
    stores = any(isinstance(part.ctx, ast.Store) for part in parts)
    return stores and not isinstance(statement, Definition)


def _is_a_trial(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr | ast.Assert)


def _without(statement: ast.stmt, unwanted: Callable[[ast.stmt], bool]) -> ast.stmt:
    """`statement`, with `pass` in place of itself or of any unwanted one in its blocks."""
    if unwanted(statement):
        return ast.copy_location(ast.Pass(), statement)
    if isinstance(statement, Definition):
        return statement
    changed = copy.copy(statement)
    for field in ("body", "orelse", "handlers", "finalbody", "cases"):
        if hasattr(statement, field):
            setattr(
                changed, field, [_without(each, unwanted) for each in getattr(statement, field)]
            )
    return changed


def _is_future(statement: ast.stmt) -> bool:
    return getattr(statement, "module", None) == "__future__"


def _guarded(statement: ast.stmt) -> ast.stmt:
    ignore = ast.ExceptHandler(None, None, [ast.Pass()])
    return ast.copy_location(ast.Try([statement], [ignore], [], []), statement)


def spans(statement: ast.stmt, line: int) -> bool:
    """Whether `line` is one of the statement's."""
    return statement.lineno <= line <= (statement.end_lineno or 0)


def is_library_import(statement: ast.stmt) -> TypeGuard[Import]:
    """Whether `statement` imports something other than the submission's own files."""
    if not isinstance(statement, Import):
        return False
    module = getattr(statement, "module", None) or statement.names[0].name
    return not _is_future(statement) and f"{module}.py" not in tasks.FILES


def _one_name_each(statement: Import) -> Iterator[Import]:
    for alias in statement.names:
        single = copy.copy(statement)
        single.names = [alias]
        yield single


def _salvaged(body: Body, bad_line: int) -> Body:
    """The statements of a file that will not import, each allowed to fail by itself."""
    futures = list(filter(_is_future, body))
    basics = ast.parse(f"from {STAND_INS} import Path, Pos, lacking as __getattr__").body
    kept = (s for s in body if not _is_future(s) and not spans(s, bad_line))
    return [*futures, *basics, *map(_guarded, kept)]


def _with_stand_ins(file: str, body: Body, names: Collection[str]) -> Body:
    """`body` with each of `names` bound to a stand-in, wherever the file defines or lacks it."""
    helpers = [name for name in names if name in tasks.HELPERS]
    searches = [n for n in names if n not in helpers and tasks.TASK_OF[n].file == file]
    imports = [*helpers, *(f"unwritten as {name}" for name in searches)]
    lent = ast.parse("\n".join(f"from {STAND_INS} import {name}" for name in imports)).body
    start = max((i + 1 for i, statement in enumerate(body) if _is_future(statement)), default=0)
    return [*body[:start], *lent, *(_replaced(statement, helpers) for statement in body[start:])]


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
