"""What a rule reports."""

import ast
from typing import NamedTuple


class Breach(NamedTuple):
    """A place, the fact, and a way to write it instead."""

    node: ast.AST
    message: str
    advice: str


def place(node: ast.AST) -> tuple[int, int]:
    """The line and column at which `node` starts."""
    return getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
