"""A submission's results, as the parent holds them: a list stands for a PList."""

from dataclasses import dataclass
from typing import TypeGuard

from grader.common.text import brief
from grader.evidence.model import Pos


@dataclass(frozen=True)
class Other:
    """A result, or part of one, of a type that no task asks for."""

    type: str
    text: str


def is_path(value: object) -> TypeGuard[list[Pos]]:
    """Whether `value` is a PList of pairs of true ints."""
    return isinstance(value, list) and all(
        type(x) is tuple and len(x) == 2 and type(x[0]) is int and type(x[1]) is int for x in value
    )


def nesting(value: object) -> int:
    """How many PLists deep `value` goes: 1 for a path, and 2 for a list of paths."""
    return 1 + max(map(nesting, value), default=0) if isinstance(value, list) else 0


def type_name(value: object) -> str:
    """The type of `value`, as a sentence would name it."""
    name = value.type.removeprefix("Python") if isinstance(value, Other) else type(value).__name__
    name = "PList" if isinstance(value, list) else name
    return "None" if value is None else f"{'an' if name[:1] in 'aeiou' else 'a'} {name}"


def show(value: object) -> str:
    """`value` as Python would write it, with the middle of anything long left out.

    >>> show([(0, 0), (1, 2)])
    'plist([(0, 0), (1, 2)])'
    """
    if isinstance(value, Other):
        return value.text or f"<{value.type}>"
    if not isinstance(value, list | tuple):
        return repr(value)
    long = len(value) > 8
    parts = [*map(show, value[:3]), "...", *map(show, value[-2:])] if long else map(show, value)
    text = f"plist([{', '.join(parts)}])" if isinstance(value, list) else f"({', '.join(parts)})"
    return brief(f"{text} ({len(value):,} items)" if long else text, 240)
