"""What a call to a library function or to a method gives."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from grader.rules import library
from grader.rules.values import (
    TEXT,
    Data,
    Method,
    Partial,
    Pipeline,
    Ref,
    Value,
    either,
    indexed,
    is_mapping,
    is_mutable,
    iterated,
    new,
    new_mutable,
    once_held,
    record,
    sequence,
)

Apply = Callable[[Value, Sequence[Value]], Value]


def library_call(
    function: Ref, args: Sequence[Value], named: Mapping[str, Value], where: ast.AST, apply: Apply
) -> Value:
    """The result of a builtin or library function. `apply` calls its function arguments."""
    name = function.name
    if function.curried and len(args) < library.ARITY.get(name, 1):
        return Partial(None if "factory" in named else function, tuple(args))
    first, second, third = (*args, None, None, None)[:3]
    if "factory" in named:
        return None
    if name in library.MAKES_MUTABLE:
        return new(library.MAKES_MUTABLE[name], where, _item(name, args, named, where, apply))
    if name in library.ITEMS_OF_FIRST:
        return sequence(iterated(first))
    if name in library.ITEMS_OF_SECOND:
        return sequence(iterated(second))
    if name in library.ITEMS_ARE_ARGUMENTS:
        return sequence(either(args))
    if name in library.ONE_ITEM:
        several = name in ("min", "max") and len(args) > 1
        chosen = args if several else [iterated(second if name == "toolz.nth" else first)]
        return either([*chosen, *([second] if name == "next" and args[1:] else [])])
    match name:
        case "str" | "repr":
            return TEXT
        case "pyrsistent.pmap" | "pyrsistent.m":
            return Data("pmap", item=either([_mapped(first), *named.values()]))
        case "map":
            return sequence(apply(first, [once_held(iterated(arg)) for arg in args[1:]]))
        case "zip" | "itertools.product":
            return sequence(record(map(iterated, args)))
        case "enumerate":
            return sequence(record([None, iterated(first)]))
        case "itertools.chain" | "toolz.concatv":
            return sequence(either(map(iterated, args)))
        case "itertools.chain.from_iterable" | "toolz.concat":
            return sequence(iterated(iterated(first)))
        case "sum":
            return second or named.get("start")
        case "functools.reduce":
            return apply(first, [third, None]) or (third if is_mutable(third) else None)
        case "toolz.iterate":
            return sequence(either([second, apply(first, [second])]))
        case "toolz.pipe" | "toolz.thread_first" | "toolz.thread_last":
            return reduce(lambda value, step: apply(step, [value]), args[1:], first)
        case "toolz.compose":
            return Pipeline(tuple(reversed(args)))
        case "toolz.compose_left":
            return Pipeline(tuple(args))
        case "functools.partial" | "toolz.curry" if "factory" not in named:
            waiting = isinstance(first, Ref) and name == "toolz.curry"
            target = replace(first, curried=True) if waiting and isinstance(first, Ref) else first
            return Partial(target, (*args[1:], *filter(new_mutable, named.values())))
        case "toolz.identity" | "copy.copy" | "copy.deepcopy":
            return first
        case "typing.cast":
            return second
        case "dataclasses.field":
            return apply(named.get("default_factory"), []) or named.get("default")
        case "dataclasses.replace":
            return either([first, *filter(new_mutable, named.values())])
    return Data(name) if name in library.IMMUTABLE_TYPES else None


def _item(
    name: str, args: Sequence[Value], named: Mapping[str, Value], where: ast.AST, apply: Apply
) -> Value:
    """What the mutable result of `name` holds."""
    first, second = (*args, None, None)[:2]
    match name:
        case "toolz.groupby":
            return new("list", where)
        case "toolz.valmap":
            return apply(first, [once_held(indexed(second))])
        case "dict":
            return either([_mapped(first), *named.values()])
    return iterated(first) if name in library.ITEMS_OF_FIRST else None


def _mapped(source: Value) -> Value:
    """The values of a mapping built from another, or from pairs."""
    return indexed(source) if is_mapping(source) else indexed(iterated(source), 1)


def method_call(method: Method, args: Sequence[Value], where: ast.AST) -> Value:
    """The result of a method that is not the student's own."""
    receiver, name = method.receiver, method.name
    textual = receiver == TEXT or (receiver is None and (not args or args[0] == TEXT))
    if name in ("tolist", "splitlines") or (name in ("split", "rsplit") and textual):
        return new("list", where)
    if name == "_asdict":
        return new("dict", where)
    if receiver == TEXT:
        return TEXT if name in library.TEXT_TO_TEXT else None
    if is_mapping(receiver) and name in ("values", "items", "get"):
        value = indexed(receiver)
        if name == "get":
            return either([value, *args[1:]])
        return sequence(value if name == "values" else record([None, value]))
    if isinstance(receiver, Data) and receiver.mutable:
        return replace(receiver, made_at=where) if name in library.COPIES else None
    if name in library.STORES_ARGUMENT or name in library.STORES_ITEMS:
        stored = args if name in library.STORES_ARGUMENT else map(indexed, args)
        if culprit := next(filter(new_mutable, stored), None):
            return sequence(culprit)
    updates = library.IN_PLACE | library.STORES_ARGUMENT | library.STORES_ITEMS
    return receiver if name in updates else None
