"""Python's scopes and bindings, as data."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from grader.syntax.source import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
For = ast.For | ast.AsyncFor


@dataclass(eq=False)
class Scope:
    """A module, class, function or comprehension, with the nodes that bind each of its names."""

    node: ast.AST
    outer: "Scope | None"
    bindings: dict[str, list[ast.AST]] = field(default_factory=dict)


def main_guard(node: ast.AST) -> Literal["body", "orelse"] | None:
    """The branch of an `if` that runs only when the file is run as a script."""
    if not isinstance(node, ast.If):
        return None
    match node.test:
        case ast.BoolOp(ast.And(), tests):
            return "body" if any(isinstance(_main_test(t), ast.Eq) for t in tests) else None
    operator = _main_test(node.test)
    return None if operator is None else "body" if isinstance(operator, ast.Eq) else "orelse"


def _main_test(test: ast.expr) -> ast.cmpop | None:
    match test:
        case ast.Compare(ast.Name("__name__"), [op], [ast.Constant("__main__")]) | ast.Compare(
            ast.Constant("__main__"), [op], [ast.Name("__name__")]
        ) if isinstance(op, ast.Eq | ast.NotEq):
            return op
    return None


def bound_name(node: ast.AST) -> str | None:
    """The name that this very node binds, if it binds one."""
    if isinstance(node, ast.expr):  # most nodes are, so they go first
        return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else None
    match node:
        case ast.arg(name):
            return name
        case ast.alias(name, alias):
            return None if name == "*" else alias or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


def parameters(function: Function) -> list[ast.arg]:
    """Every parameter, in order."""
    args = function.args
    rest = filter(None, (args.vararg, args.kwarg))
    return [*args.posonlyargs, *args.args, *args.kwonlyargs, *rest]


def defaults(function: Function) -> list[ast.expr]:
    """Every default value."""
    return [*function.args.defaults, *filter(None, function.args.kw_defaults)]


class File:
    """One file's nodes, less its `__main__` block, each with its parent and scope."""

    def __init__(self, source: Source, guards_hold: bool = True) -> None:
        self.source = source
        self.module = source.name.removesuffix(".py")
        self.top = Scope(source.tree, None)
        self.parent: dict[ast.AST, ast.AST] = {}
        self.scope: dict[ast.AST, Scope] = {}
        self.stars: list[str] = []  # the modules of `from ... import *`
        self._guards_hold = guards_hold
        self._enter(source.tree, self.top)

    def live(self, node: ast.If) -> list[list[ast.stmt]]:
        """The branches of an `if` that can run on import."""
        dead = main_guard(node) if self._guards_hold else None
        return [getattr(node, branch) for branch in ("body", "orelse") if branch != dead]

    def children(self, node: ast.AST) -> Iterable[ast.AST]:
        """The live children of `node`."""
        if isinstance(node, ast.If):
            return [node.test, *(statement for branch in self.live(node) for statement in branch)]
        if isinstance(node, ast.AnnAssign) and not node.value:
            return [node.annotation]  # a declaration binds nothing
        return (c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context))

    def walk(self, node: ast.AST) -> Iterator[ast.AST]:
        """`node` and its live descendants."""
        todo = [node]
        while todo:
            todo.extend(self.children(top := todo.pop()))
            yield top

    def lookup(self, name: str, where: ast.AST) -> list[ast.AST]:
        """The nodes that bind the variable which `name` means at `where`."""
        start = self.scope[where]
        scope: Scope | None = start
        while scope:
            hidden = scope is not start and isinstance(scope.node, ast.ClassDef)
            if name in scope.bindings and not hidden:
                return scope.bindings[name]
            scope = scope.outer
        return []

    def is_throwaway(self, binding: ast.AST) -> bool:
        """Whether `binding` binds a `_` that nothing reads."""
        return bound_name(binding) == "_" and binding not in self._underscores_read

    @cached_property
    def _underscores_read(self) -> set[ast.AST]:
        reads = (n for n in self.scope if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
        return {binding for read in reads if read.id == "_" for binding in self.lookup("_", read)}

    def _enter(self, node: ast.AST, scope: Scope) -> None:
        self.scope[node] = scope
        if name := bound_name(node):
            self._home(node, scope).bindings.setdefault(name, []).append(node)
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            self.stars.append(node.module or "")
        opens = isinstance(node, Function | ast.ClassDef | Comprehension)
        inner = Scope(node, scope) if opens else scope
        for child in self.children(node):
            self.parent[child] = node
            self._enter(child, (inner.outer or inner) if _is_early(child, node, inner) else inner)

    def _home(self, node: ast.AST, scope: Scope) -> Scope:
        parent = self.parent.get(node)
        walrus = isinstance(parent, ast.NamedExpr) and node is parent.target
        while walrus and scope.outer and isinstance(scope.node, Comprehension):
            scope = scope.outer
        return scope


def scoped(source: Source) -> File:
    """The scopes of a source. If it rebinds `__name__`, its `__main__` block is live too."""
    file = File(source)
    forged = any("__name__" in scope.bindings for scope in set(file.scope.values()))
    return File(source, guards_hold=False) if forged else file


def _is_early(child: ast.AST, node: ast.AST, scope: Scope) -> bool:
    """Whether `child`, though written inside `scope`, is evaluated before that scope exists."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return not isinstance(child, ast.stmt | ast.arguments)
        case ast.arguments() | ast.arg():
            return isinstance(child, ast.expr)
        case ast.comprehension() if isinstance(scope.node, Comprehension):
            return child is scope.node.generators[0].iter
    return False
