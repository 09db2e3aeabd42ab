"""Values as plain data. The child's side runs none of a result's own comparison code."""

import reprlib
from collections.abc import Iterator
from typing import Any

from pyrsistent import PList, plist

MAX_ITEMS = 100_000
_EMPTY: type = type(plist())
_first, _rest = vars(PList)["first"].__get__, vars(PList)["rest"].__get__


class TooBig(Exception):
    """A result has more than MAX_ITEMS items."""


def pack(value: object) -> object:
    """`value` as JSON data. Anything but None, bools, ints, tuples and PLists is only named."""
    budget = iter(range(MAX_ITEMS))

    def packed(item: Any, depth: int) -> object:
        if next(budget, None) is None:
            raise TooBig
        kind = type(item)
        pair = kind is tuple and len(item) == 2 and type(item[0]) is type(item[1]) is int
        if pair and abs(item[0]) | abs(item[1]) < 1 << 64:
            return item  # by far the commonest case
        if item is None or kind is bool:
            return item
        if issubclass(kind, int):
            huge = int.bit_length(item) > 200
            return {"type": "enormous number", "text": ""} if huge else int.__index__(item)
        if issubclass(kind, tuple) and depth < 6:
            return [packed(part, depth + 1) for part in tuple.__iter__(item)]
        if (kind is _EMPTY or issubclass(kind, PList)) and depth < 6:
            return {"plist": [packed(part, depth + 1) for part in _links(item)]}
        return {"type": name_of(item), "text": _sketch(item)}

    return packed(value, 0)


def _links(node: object) -> Iterator[object]:
    while issubclass(type(node), PList):
        yield _first(node)
        node = _rest(node)
    if type(node) is not _EMPTY:
        yield node  # a damaged list: its tail is not a list


def name_of(value: object) -> str:
    """The name of the type of `value`."""
    return str(vars(type)["__name__"].__get__(type(value)))[:80]


def _sketch(value: object) -> str:
    """A short text for a built-in value. Other objects are not asked, as they could run code."""
    plain = (list, set, frozenset, dict, str, float, bytes)
    try:
        return reprlib.repr(value)[:200] if any(type(value) is kind for kind in plain) else ""
    except Exception:
        return ""


def unpack(data: Any, asked: list[object]) -> object:
    """An argument as the parent sends it. A list stands for a PList.

    A dict stands for a function that looks its argument up, and notes it in `asked`.
    """
    if not isinstance(data, dict):
        return plist(data) if isinstance(data, list) else data
    table = {key: unpack(value, asked) for key, value in data.items()}

    def f(x: object) -> object:
        asked.append(x)
        return table.get(x)

    return f
