"""What one pass of a student's loop does, read as the clauses of a generator and a last act."""

import ast
import copy
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar, cast

Piece = TypeVar("Piece", ast.expr, ast.stmt)
_PAIRS = ((ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.Eq, ast.NotEq))
_OPPOSITES: dict[type, type[ast.cmpop]] = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}


class Each(NamedTuple):
    """A `for`."""

    target: ast.expr
    items: ast.expr


class Let(NamedTuple):
    """A name for a value, within one pass."""

    target: ast.expr
    value: ast.expr


class Only(NamedTuple):
    """A test that a pass must meet, to go any further."""

    test: ast.expr


Clause = Each | Let | Only


class Verb(Enum):
    """What the last act of a pass does with its value."""

    APPEND = auto()
    PREPEND = auto()
    STORE = auto()  # a key and a value
    ADD = auto()
    FOLD = auto()  # the value is worked out from the variable's last one
    KEEP = auto()  # and then it leaves the loop, or else the value is a flag
    RETURN = auto()


class Pass(NamedTuple):
    """One pass of a loop. `name` is the variable that it changes, if it changes one."""

    clauses: tuple[Clause, ...]
    verb: Verb
    name: str
    value: ast.expr
    otherwise: ast.expr | None = None  # what an `else` returns, which was meant for after the loop


def names_in(*nodes: ast.AST) -> list[str]:
    """Every use of a name in some code."""
    return [each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)]


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self._values = values

    def visit(self, node: ast.AST) -> ast.AST:
        is_a_value = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return (is_a_value and self._values.get(ast.unparse(node))) or self.generic_visit(node)


def substituted(node: Piece, values: Mapping[str, ast.expr]) -> Piece:
    """A copy of some code, with `values` in place of the pieces that read as their keys."""
    return cast(Piece, _Substitution(values).visit(copy.deepcopy(node)))


def negated(test: ast.expr) -> ast.expr:
    """The opposite of a test, as a person would write it.

    >>> ast.unparse(negated(ast.parse("found is None", mode="eval").body))
    'found is not None'
    """
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return inner
        case ast.Compare(left, [operator], right) if type(operator) in _OPPOSITES:
            return ast.Compare(left, [_OPPOSITES[type(operator)]()], right)
    return ast.UnaryOp(ast.Not(), test)


def read(body: Sequence[ast.stmt], numbers: Sequence[str]) -> Pass | None:
    """The pass that these statements make, if it is that simple. `numbers` start as numbers."""
    clause: Clause
    rest: Sequence[ast.stmt]
    match [each for each in body if not _is_idle(each)]:
        case [ast.For(target, items, rest, [])]:
            clause = Each(target, items)
        case [ast.If(test, [ast.Continue()], orelse), *later]:
            clause, rest = Only(negated(test)), [*orelse, *later]
        case [
            ast.If(test, [ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "remove"), [item]))], [])
        ]:
            return Pass((Only(negated(test)),), Verb.APPEND, name, item)
        case [ast.If(test, rest, [] | [ast.Continue() | ast.Pass()])]:
            clause = Only(test)
        case [ast.If(test, [ast.Return(ast.expr() as value)], [ast.Return(instead)])]:
            return Pass((Only(test),), Verb.RETURN, "", value, instead or ast.Constant(None))
        case [ast.If(one, [ast.Return()] as left, []), ast.If(other, right, []), *later]:
            if list(map(ast.dump, left)) != list(map(ast.dump, right)):
                return None
            return read([ast.If(ast.BoolOp(ast.Or(), [one, other]), left, []), *later], numbers)
        case [ast.Assign([ast.Name(name)], value), ast.Break()]:
            return Pass((), Verb.KEEP, name, value)
        case [ast.Assign([ast.Name(name) as target], value), ast.If(test, [ast.Break()], [])]:
            return Pass((Let(target, value), Only(test)), Verb.KEEP, name, target)
        case [act]:
            return _act(act, numbers)
        case [ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value), *rest]:
            if isinstance(target, ast.Name) and target.id in names_in(value):
                # It was meant for this pass alone, so it needs a name of its own.
                old, target = target.id, ast.Name(f"new_{target.id}")
                rest = [substituted(each, {old: target}) for each in rest]
            clause = Let(target, value)
        case _:
            return None
    later_on = read(rest, numbers)
    return later_on and later_on._replace(clauses=(clause, *later_on.clauses))


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()):
            return True
    return False


def _act(statement: ast.stmt, numbers: Sequence[str]) -> Pass | None:
    match statement:
        case ast.Return(ast.expr() as value):
            return Pass((), Verb.RETURN, "", value)
        case ast.Assign([ast.Subscript(ast.Name(name), key)], value):
            return Pass((), Verb.STORE, name, ast.Tuple([key, value]))
        case ast.AugAssign(ast.Name(name) as old, operator, value):
            return _assigned(name, ast.BinOp(old, operator, value), numbers)
        case ast.Assign([ast.Name(name)], value):
            return _assigned(name, value, numbers)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name))) as call):
            return _by_a_method(name, call)
    return None


def _by_a_method(name: str, call: ast.expr) -> Pass | None:
    match call:
        case ast.Call(ast.Attribute(ast.Name(), "append" | "add"), [value]):
            return Pass((), Verb.APPEND, name, value)
        case ast.Call(ast.Attribute(ast.Name(), "append"), [one, other]):
            return Pass((), Verb.APPEND, name, ast.Tuple([one, other]))
        case ast.Call(ast.Attribute(ast.Name(), "cons"), [value]):
            return Pass((), Verb.PREPEND, name, value)
        case ast.Call(ast.Attribute(ast.Name(), "insert"), [ast.Constant(0), value]):
            return Pass((), Verb.PREPEND, name, value)
        case ast.Call(ast.Attribute(ast.Name(), "extend"), [values]):
            return _each_of(values, Verb.APPEND, name)
        case ast.Call(ast.Attribute(ast.Name(), "mcons"), [values]):
            return _each_of(values, Verb.PREPEND, name)
    return None


def _assigned(name: str, value: ast.expr, numbers: Sequence[str]) -> Pass:
    if by_a_method := _by_a_method(name, value):
        return by_a_method
    match _bare(value):
        case ast.BinOp(old, ast.Add(), more) if names_in(_bare(old)) == [name]:
            is_a_total = name in numbers
            return (
                Pass((), Verb.ADD, name, more) if is_a_total else _each_of(more, Verb.APPEND, name)
            )
        case ast.List([ast.Starred(ast.Name(old)), more]) | ast.Tuple(
            [ast.Starred(ast.Name(old)), more]
        ) if old == name:
            return _each_of(ast.List([more]), Verb.APPEND, name)
    return Pass((), Verb.FOLD if name in names_in(value) else Verb.KEEP, name, value)


def _bare(value: ast.expr) -> ast.expr:
    """A sequence, without any conversion to another type."""
    match value:
        case ast.Call(ast.Name("list" | "plist" | "tuple"), [inner]):
            return _bare(inner)
    return value


def _each_of(values: ast.expr, verb: Verb, name: str) -> Pass:
    match _bare(values):
        case ast.List([ast.Starred(inner)]):
            return _each_of(inner, verb, name)
        case ast.List([only]) | ast.Tuple([only]):
            return Pass((), verb, name, only)
    item = ast.Name("item")
    return Pass((Each(item, _bare(values)),), verb, name, item)
