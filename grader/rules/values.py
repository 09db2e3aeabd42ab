"""What an expression is known to be. `None` means that nothing is known, and never accuses."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Ref:
    """A builtin, a module or something from a library, whatever it is called here."""

    name: str
    curried: bool = False
    item: "Value" = None  # for a type such as list[int], what its items are


@dataclass(frozen=True)
class OwnDefinition:
    """A function or class of the student's. `node` is None if its file is not at hand."""

    node: ast.AST | None


@dataclass(frozen=True)
class Data:
    """A collection, a record or a plain value."""

    type: str
    mutable: bool = False
    item: "Value" = None  # what indexing gives: of a mapping, its values
    parts: tuple["Value", ...] = ()  # a tuple's fields, in order
    made_at: ast.AST | None = None  # where a mutable value was made, until something holds it
    own: ast.ClassDef | None = None


@dataclass(frozen=True)
class Partial:
    """A function that already has some of its arguments."""

    function: "Value"
    args: tuple["Value", ...]


@dataclass(frozen=True)
class Pipeline:
    """Functions composed, in the order in which they run."""

    steps: tuple["Value", ...]


@dataclass(frozen=True)
class Method:
    """An attribute of some value, probably about to be called."""

    receiver: "Value"
    name: str


Value = Ref | OwnDefinition | Data | Partial | Pipeline | Method | None
TEXT = Data("str")


def is_mutable(value: Value) -> bool:
    """Whether `value` is certainly mutable."""
    return isinstance(value, Data) and value.mutable


def is_mapping(value: Value) -> bool:
    """Whether `value` is certainly a dict or a PMap."""
    return isinstance(value, Data) and value.type in ("dict", "pmap")


def new_mutable(value: Value) -> Data | None:
    """A newly made mutable value that `value` is or contains."""
    match value:
        case Data(made_at=ast.AST()):
            return value
        case Data():
            return next(filter(None, map(new_mutable, (value.item, *value.parts))), None)
        case Partial():
            return next(filter(None, map(new_mutable, value.args)), None)
    return None


def once_held(value: Value) -> Value:
    """`value`, no longer new. Holding it is reported once, and not again at each later use."""
    match value:
        case Data():
            parts = tuple(map(once_held, value.parts))
            return replace(value, made_at=None, item=once_held(value.item), parts=parts)
        case Partial():
            return Partial(value.function, tuple(map(once_held, value.args)))
    return value


def bounded(value: Value) -> Value:
    """`value`, cut down if it is large. Names can make a value double with every line."""
    inside = [value]
    for part in inside:
        if len(inside) > 64:
            leaf = new_mutable(indexed(value))
            leaf = leaf and replace(leaf, item=None, parts=())
            return replace(value, item=leaf, parts=()) if isinstance(value, Data) else None
        match part:
            case Data(item=item, parts=parts) | Partial(item, parts):
                inside += filter(None, (item, *parts))
            case Ref(item=item) | Method(item) if item:
                inside.append(item)
            case Pipeline(steps):
                inside += steps
    return value


def either(values: Iterable[Value]) -> Value:
    """What is known of a value that may be any of these."""
    options = list(values)
    if culprit := next(filter(new_mutable, options), None):
        return culprit
    kinds = {(v.type, v.mutable) if isinstance(v, Data) else v for v in options}
    return options[0] if len(kinds) == 1 else None


def indexed(value: Value, index: int | None = None) -> Value:
    """What `value[index]` gives, for some index if it is not known."""
    if not isinstance(value, Data):
        return None
    if not value.parts:
        return value.item
    if index is not None and -len(value.parts) <= index < len(value.parts):
        return value.parts[index]
    return either(value.parts)


def iterated(value: Value) -> Value:
    """What iterating over `value` gives."""
    return None if is_mapping(value) else indexed(value)


def sequence(item: Value) -> Data:
    """An immutable or lazy sequence of `item`."""
    return Data("sequence", item=item)


def record(parts: Iterable[Value]) -> Data:
    """A tuple of `parts`."""
    return Data("tuple", parts=tuple(parts))


def new(kind: str, where: ast.AST, item: Value = None) -> Data:
    """A mutable value made at `where`."""
    return Data(kind, mutable=True, item=item, made_at=where)
