"""The `rebind` rule: on any one path through a scope, a name is bound once."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.rules.breach import Breach, place
from grader.rules.program import KNIGHTS, Program
from grader.rules.scopes import (
    Comprehension,
    Definition,
    File,
    For,
    Function,
    bound_name,
    parameters,
)
from grader.rules.values import Ref

_ACCUMULATE = "A name keeps its first value. Work out the final value in one expression."


class Bound(NamedTuple):
    """How a name came by its value."""

    node: ast.AST
    certain: bool = True  # on every path, rather than on some
    from_ended_loop: bool = False  # if so, another loop may use the name
    from_last_pass: bool = False  # assigned in that loop's body, so reading it carries a value


State = Mapping[str, Bound] | None  # None after `return`, `raise`, `break` and `continue`


def check(file: File, program: Program) -> Iterator[Breach]:
    """Each second binding, each carried value, and each statement that exists to rebind."""
    for node in file.scope:
        match node:
            case ast.AugAssign(ast.Name(name)):
                yield Breach(node, f"this gives `{name}` a new value", _ACCUMULATE)
            case ast.Global(names) | ast.Nonlocal(names):
                word = type(node).__name__.lower()
                advice = "Pass the value in as an argument, and return the new one."
                yield Breach(node, f"`{word}` lets this code change `{names[0]}`", advice)
            case ast.Name(name, ast.Del()):
                advice = "Leave the name alone: it goes when its function returns."
                yield Breach(node, f"`del` unbinds `{name}`", advice)
            case ast.Module() | ast.ClassDef():
                yield from _Paths(file, program).through(node.body, {})
        if isinstance(node, Function):
            body = node.body if isinstance(node.body, list) else [node.body]
            given = {arg.arg: Bound(arg) for arg in parameters(node)}
            yield from _Paths(file, program).through(body, given)


def _merge(states: Iterable[State]) -> State:
    live = [state for state in states if state is not None]
    if not live:
        return None
    merged = {name: bound for state in live for name, bound in state.items()}
    for name in {name for state in live for name, _ in state.items() ^ live[0].items()}:
        certain = all(name in state and state[name].certain for state in live)
        merged[name] = merged[name]._replace(certain=certain)
    return merged


class _Paths:
    """Follows every path through one scope, keeping the names that are bound so far."""

    def __init__(self, file: File, program: Program) -> None:
        self.file, self.program = file, program
        self.breaches: list[Breach] = []
        # For each loop that is open: the names read before this pass has surely bound them.
        self.early_reads: list[list[ast.Name]] = []

    def through(self, body: Sequence[ast.AST], state: State) -> list[Breach]:
        self.run(body, state)
        return self.breaches

    def run(self, nodes: Iterable[ast.AST | None], state: State) -> State:
        for node in nodes:
            if node is not None and state is not None:
                state = self.step(node, state)
        return state

    def step(self, node: ast.AST, state: Mapping[str, Bound]) -> State:
        run = self.run
        match node:
            case ast.Name(name, ast.Load()):
                self.read(node, state.get(name))
                return state
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                run(self.file.children(node), state)
                return None
            case ast.If(test):
                tested = run([test], state)
                return _merge([run(branch, tested) for branch in self.file.live(node)])
            case ast.IfExp(test, one, other):
                tested = run([test], state)
                return _merge([run([one], tested), run([other], tested)])
            case ast.Match(subject, cases):
                before = run([subject], state)
                arms = [run([c.pattern, c.guard, *c.body], before) for c in cases]
                last = cases[-1]
                total = isinstance(last.pattern, ast.MatchAs) and not last.pattern.pattern
                return _merge(arms if total and not last.guard else [*arms, before])
            case ast.MatchOr(patterns):
                return run(patterns[:1], state)
            case ast.Try() | ast.TryStar():
                arms = [
                    run([*node.body, *node.orelse], state),
                    *(run([h], state) for h in node.handlers),
                ]
                after = _merge(arms)
                closed = run(node.finalbody, state if after is None else after)
                return None if after is None else closed
            case ast.ExceptHandler(_, caught, body):
                handled = run(body, self.bind(node, state))
                return handled and {k: v for k, v in handled.items() if k != caught}
            case ast.For() | ast.AsyncFor():
                return run(node.orelse, self.loop(node.target, node.body, run([node.iter], state)))
            case ast.While(test, body, orelse):
                return run(orelse, self.loop(None, [test, *body], state))
            case ast.Assign(targets, value):
                return run([value, *targets], state)
            case ast.AnnAssign(target=target, value=value) | ast.NamedExpr(target, value):
                return run([value, target], state) if value else state
            case ast.AugAssign(value=value):
                return run([value], state)
            case ast.Lambda():
                return state
        if isinstance(node, Comprehension):  # only `:=` binds in this scope
            parts = [part for g in node.generators for part in (g.iter, *g.ifs)]
            items = [c for c in self.file.children(node) if isinstance(c, ast.expr)]
            return self.loop(None, [*parts, *items], state)
        inner = state if isinstance(node, Definition) else run(self.file.children(node), state)
        return self.bind(node, inner) if inner is not None else None

    def loop(self, target: ast.expr | None, body: Sequence[ast.AST], state: State) -> State:
        if state is None:
            return None
        self.early_reads.append([])
        entered = self.run([target], state) or {}
        self.run(body, entered)
        reads = self.early_reads.pop()
        bound_in_body = self.bindings_in(body)
        for read in reads:
            binding = bound_in_body.get(read.id)
            if binding and binding in self.file.lookup(read.id, read):
                self.carried(read.id, binding)
            elif self.early_reads:
                self.early_reads[-1].append(read)
        # What the loop bound stays bound after it, unless it was an ordinary name before.
        after = dict(state)
        for name, node in bound_in_body.items():
            after[name] = Bound(node, from_ended_loop=True, from_last_pass=self.is_assigned(node))
        for name, bound in entered.items():
            if state.get(name) != bound:
                after[name] = bound._replace(from_ended_loop=True)
        return after | {name: bound for name, bound in state.items() if not bound.from_ended_loop}

    def bindings_in(self, body: Sequence[ast.AST]) -> dict[str, ast.AST]:
        """The names that a loop's body binds in the scope that holds the loop."""
        nodes = (node for statement in body for node in self.file.walk(statement))
        return {
            name: node
            for node in nodes
            if (name := bound_name(node))
            and not self.file.is_throwaway(node)
            and self.binds_here(node, name, body[0])
        }

    def binds_here(self, node: ast.AST, name: str, anchor: ast.AST) -> bool:
        scope = self.file.scope[anchor]
        while scope.outer and isinstance(scope.node, Comprehension):
            scope = scope.outer
        return node in scope.bindings.get(name, ())

    def is_assigned(self, node: ast.AST) -> bool:
        parent = self.file.parent[node]
        if isinstance(parent, ast.Tuple | ast.List | ast.Starred):
            return self.is_assigned(parent)
        return isinstance(parent, ast.Assign | ast.AnnAssign)

    def read(self, node: ast.Name, bound: Bound | None) -> None:
        if bound and bound.from_last_pass and bound.node in self.file.lookup(node.id, node):
            self.carried(node.id, bound.node)
        elif self.early_reads and (
            not bound or bound.from_ended_loop or self.may_miss(node, bound)
        ):
            self.early_reads[-1].append(node)

    def may_miss(self, read: ast.AST, bound: Bound) -> bool:
        """Whether `read` runs on every pass, although only some passes bind its name."""
        if bound.certain:
            return False
        enclosing = self.file.parent[read]
        while not isinstance(enclosing, For | ast.If | ast.IfExp | ast.Match | ast.Module):
            enclosing = self.file.parent[enclosing]
        return isinstance(enclosing, For)  # and so no condition stands between it and the loop

    def carried(self, name: str, binding: ast.AST) -> None:
        message = f"`{name}` carries a value beyond one pass of the loop"
        self.breaches.append(Breach(binding, message, _ACCUMULATE))

    def bind(self, node: ast.AST, state: Mapping[str, Bound]) -> Mapping[str, Bound]:
        name = bound_name(node)
        if name is None or self.file.is_throwaway(node):
            return state
        if not self.early_reads and self.file.lookup(name, node) == [node]:
            return state  # bound just once, as most names are, so there is nothing to follow
        earlier = state.get(name)
        reused = earlier and earlier.from_ended_loop and self.early_reads
        if earlier and not reused and not self.may_replace(earlier.node, node):
            message = f"`{name}` already has a value, from line {place(earlier.node)[0]}"
            self.breaches.append(Breach(node, message, self.way_out(node, name)))
        return {**state, name: Bound(node)}

    def way_out(self, node: ast.AST, name: str) -> str:
        if isinstance(node, Definition | ast.alias):
            return "Keep one of the two definitions, or rename this one."
        if isinstance(self.file.parent.get(self.file.parent[node]), ast.If):
            return (  # a new name would have no value when the test fails
                f"Do not change `{name}` under an `if`. Return there, if the answer is known by "
                "then. Or else work out its final value in one expression."
            )
        return "Give the new value a name of its own, and use that name from here on."

    def may_replace(self, old: ast.AST, new: ast.AST) -> bool:
        if isinstance(old, Definition):
            return Ref("typing.overload") in map(self.program.value, old.decorator_list)
        if not isinstance(old, ast.alias):
            return False
        if isinstance(new, ast.alias):
            return self.imported(old) == self.imported(new)
        return self.imported(old) == f"knight.{bound_name(new)}"

    def imported(self, alias: ast.alias) -> str:
        """A name for what an import brings in, the same for every way of getting it."""
        if getattr(self.file.parent[alias], "module", None) in KNIGHTS:
            return f"knight.{alias.name}"
        value = self.program.value(alias)
        return value.name.replace("collections.abc.", "typing.") if isinstance(value, Ref) else ""
