"""The `mutable-data` rule: a mutable value may be used up on the spot, but not held."""

import ast
from collections.abc import Iterator

from grader.rules.breach import Breach
from grader.rules.program import Program
from grader.rules.scopes import File, Function, defaults
from grader.rules.values import Data, Value, indexed, iterated, new_mutable

_DECLARATIONS = ("__all__", "__slots__", "__match_args__")
_INSTEAD = {
    "list": "A tuple or a PList may be kept, but not a list, even inside one of those. A list "
    "comprehension makes a list too, even if nothing changes it.",
    "dict": "A PMap may be kept, but not a dict.",
    "set": "A PSet or a frozenset may be kept, but not a set.",
    "deque": "A PDeque may be kept, but not a deque.",
    "dataclass": "A frozen dataclass or a NamedTuple may be kept.",
}


def check(file: File, program: Program) -> Iterator[Breach]:
    """Each new mutable value that is named, returned, yielded, stored or passed on."""
    held: list[tuple[Data | None, str]] = [
        (new_mutable(value), how)
        for node in file.scope
        for value, how in _holdings(node, file, program)
    ]
    held += [(data, "is passed to your own function") for data in program.passed(file)]
    for data, how in held:
        if data and data.made_at and data.made_at in file.scope:
            what = (
                "dataclass is not frozen, so it is"
                if data.type == "dataclass"
                else f"{data.type} is"
            )
            advice = _INSTEAD.get(data.type, "One of pyrsistent's collections may be kept instead.")
            yield Breach(data.made_at, f"this {what} mutable, and it {how}", advice)


def _holdings(node: ast.AST, file: File, program: Program) -> Iterator[tuple[Value, str]]:
    if isinstance(node, Function):
        yield from ((program.value(default), "is a default value") for default in defaults(node))
    match node:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _assigned(target, program.value(value), file)
        case ast.AnnAssign(target=target, value=value) | ast.NamedExpr(target, value):
            yield from _assigned(target, program.value(value), file)
        case ast.Return(value) | ast.Lambda(_, value):
            yield program.value(value), "is returned"
        case ast.Yield(value):
            yield program.value(value), "is yielded"
        case ast.YieldFrom(value):
            yield iterated(program.value(value)), "is yielded"
        case ast.Match(subject, cases):
            for case in cases:
                if isinstance(case.pattern, ast.MatchAs) and case.pattern.name:
                    yield program.value(subject), f"is kept as `{case.pattern.name}`"


def _assigned(target: ast.expr, value: Value, file: File) -> Iterator[tuple[Value, str]]:
    match target:
        case ast.Name(name):
            if name not in _DECLARATIONS and not file.is_throwaway(target):
                yield value, f"is kept in `{name}`"
        case ast.Tuple(parts) | ast.List(parts):
            paired = isinstance(value, Data) and len(value.parts) == len(parts)
            for i, part in enumerate(parts):
                yield from _assigned(part, indexed(value, i) if paired else iterated(value), file)
        case ast.Starred(rest):
            yield from _assigned(rest, value, file)
        case _:
            yield value, "is stored"
