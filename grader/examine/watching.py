"""Makes a failing call once more, and has the child note what it does."""

import ast
from copy import deepcopy

from grader.assignment import limits, tasks
from grader.assignment.case import Case
from grader.assignment.tasks import Function
from grader.evidence.model import Settings
from grader.examine import variants
from grader.hints.observations import Site, Watched
from grader.rules.code import Code
from grader.runner import notes
from grader.runner.meter import slowness
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.runner.watcher import HOOK

# A search makes some 100 moves in these. The clock is only for code that hangs within one step.
_STEPS = 60_000
_SECONDS = 1.5
_PASSED_OVER = (tasks.IS_LEGAL, tasks.LEGAL_MOVES, tasks.ORDERED_MOVES)


def watched(
    call: tuple[Function, Case],
    code: Code,
    setup: variants.Setup,
    settings: Settings,
    sandbox: Sandbox,
) -> Watched | None:
    """What a call was seen to do, unless it could not be watched to the end of its steps."""
    function, case = call
    passed_over = [each.name for each in _PASSED_OVER if each is not function]
    sites: list[Site] = []

    def with_hooks(file: str, body: variants.Body) -> variants.Body:
        hooks = _Hooks(file, sites)
        return [
            each if getattr(each, "name", "") in passed_over else hooks.visit(deepcopy(each))
            for each in body
        ]

    try:
        modules = variants.modules(code, setup, settings.python, with_hooks)
    except RecursionError:
        return None
    module, scale = setup.file.removesuffix(".py"), slowness() * settings.time_factor
    with Session(sandbox, settings) as session:
        session.mute()
        if session.load(modules, module, limits.IMPORT_SECONDS * scale).failure:
            return None
        request = (module, function.name, case.args)
        reply = session.watch(_STEPS, request, list(code.sources), passed_over, _SECONDS * scale)
    noted = notes.checked(reply.notes)
    return (
        Watched(function, case, noted, dict(enumerate(sites)), setup.stand_ins) if noted else None
    )


class _Hooks(ast.NodeTransformer):
    """Puts a call of the hook round each name that is read, and each value that is thrown away."""

    def __init__(self, file: str, sites: list[Site]) -> None:
        self._file, self._sites = file, sites

    def _hooked(self, node: ast.expr, name: str = "") -> ast.expr:
        arguments = [ast.Constant(len(self._sites)), node, ast.Constant(not name)]
        self._sites.append(Site(self._file, node.lineno, node.col_offset, name))
        return ast.copy_location(ast.Call(ast.Name(HOOK, ast.Load()), arguments, []), node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = isinstance(node.ctx, ast.Load) and hasattr(node, "lineno")
        return self._hooked(node, node.id) if is_read else node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if not isinstance(node.value, ast.Constant | ast.Yield | ast.YieldFrom):
            node.value = self._hooked(self.visit(node.value))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """A function's own name is left alone, as it is no value of the student's."""
        called = node.func
        self.generic_visit(node)
        if isinstance(called, ast.Name):
            node.func = called
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        """A pattern may hold no call."""
        node.guard = node.guard and self.visit(node.guard)
        node.body = list(map(self.visit, node.body))
        return node
