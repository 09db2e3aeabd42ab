"""The `mutation` rule: nothing is changed in place. A method is judged by its receiver."""

import ast
from collections.abc import Iterator

from grader.rules import library
from grader.rules.breach import Breach
from grader.rules.program import Program
from grader.rules.scopes import Comprehension, File
from grader.rules.values import Data, Method, Ref, Value, is_mutable

_COPY = "No value may change once it is made. Make a new value, and pass that on."
_INSTEAD = {
    "sort": "`sorted` gives a new list in order, and leaves the old one alone.",
    "evolver": "The persistent value's own methods give a new value, and leave the old one alone.",
    "pop": "A PList's `first` and `rest` give the same two things, and change nothing.",
}


def check(file: File, program: Program) -> Iterator[Breach]:
    """Each store into an item or attribute, and each in-place method or function."""
    for node in file.scope:
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                yield Breach(node, "this changes an item in place", _COPY)
            case ast.Attribute(attr=name, ctx=ast.Store() | ast.Del()):
                yield Breach(node, f"this changes the attribute `{name}` in place", _COPY)
            case ast.Name(ctx=ast.Load()) | ast.Attribute() | ast.Call():
                if method := _in_place(node, file, program):
                    advice = _INSTEAD.get(method, _COPY)
                    yield Breach(node, f"`{method}` changes a value in place", advice)


def _in_place(node: ast.expr, file: File, program: Program) -> str | None:
    """The name of the in-place method or function that `node` is, if it is one."""
    value, parent = program.value(node), file.parent[node]
    discarded = isinstance(parent, ast.Call) and parent.func is node and _unused(parent, file)
    match node:
        case ast.Call(maker, [ast.Constant(str(name)), *_]):
            if program.value(maker) == Ref("operator.methodcaller"):
                value = Method(None, name)
    match value:
        case Ref(dotted) if dotted in library.MUTATORS:
            return dotted
        case Ref(dotted) if dotted in library.IN_PLACE_OPERATORS:
            given = parent.args if isinstance(parent, ast.Call) else []  # or those of a `reduce`
            return dotted if discarded or any(map(is_mutable, map(program.value, given))) else None
        case Ref(dotted) if "." in dotted:
            owner, _, name = dotted.rpartition(".")
            kind = Data(owner, mutable=True) if owner in library.MAKES_MUTABLE else Data(owner)
            return name if _changes(kind, name, discarded) else None
        case Method(receiver, name):
            own = receiver is None and name in program.members and not discarded
            return name if _changes(receiver, name, discarded) and not own else None
    return None


def _changes(receiver: Value, method: str, discarded: bool) -> bool:
    unknown = receiver is None or isinstance(receiver, Method)
    return method in library.ALWAYS_IN_PLACE or (
        method in library.IN_PLACE and (is_mutable(receiver) or (unknown and discarded))
    )


def _unused(node: ast.AST, file: File) -> bool:
    """Whether the value of an expression is thrown away."""
    match parent := file.parent[node]:
        case ast.Expr():
            return True
        case ast.Assign([target]):
            return file.is_throwaway(target)
        case ast.BoolOp(op, operands):  # `xs.append(x) or xs` counts on getting None
            return (isinstance(op, ast.Or) and node is not operands[-1]) or _unused(parent, file)
        case ast.IfExp(test):
            return node is not test and _unused(parent, file)
        case ast.Tuple(items) | ast.List(items):
            match file.parent[parent]:
                case ast.Subscript(whole, ast.Constant(int(index))) if whole is parent:
                    return items[index : index + 1] != [node]
                case ast.Subscript(whole, ast.UnaryOp(ast.USub(), ast.Constant(1))):
                    return whole is parent and node is not items[-1]
            return _unused(parent, file)
    return isinstance(parent, Comprehension) and _unused(parent, file)
