"""A place in a student's code, and a small change there. No change knows a particular mistake."""

import ast
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from grader.common.text import brief
from grader.rules.scopes import Scope
from grader.tutor.splices import Node, Splice, Text


class Sort(Enum):
    """The sorts of change, with the name of the mistake. A tutor would think of the first first."""

    RETURN = "missing return"
    REVERSE = "reversed order"
    DROP = "statement too many"
    NEEDLESS_TEST = "test too many"
    OPERATOR = "wrong operator"
    SWAP = "wrong order"
    EMPTY_PATH = "wrong path"
    NAME = "wrong name"
    CONSTANT = "wrong constant"
    ARGUMENT = "wrong arguments"
    REUSE = "wrong value"
    UNWRAP = "step too many"
    WRAP = "step missing"
    LAST_RESORT = "wrong test"  # another name as a test may only switch its branch off


class Tweak(NamedTuple):
    """A change at one place."""

    sort: Sort
    node: Node
    splices: tuple[Splice, ...]
    how: str  # which is equal for the same change at another place
    words: str  # to follow "With". They say what is changed, and not what it becomes
    imports: tuple[str, ...] = ()
    exact_words: str = ""  # what it becomes, where its splices cannot say that


class Spot:
    """One node of a student's code, with what a change to it needs to know."""

    def __init__(self, node: Node, text: Text) -> None:
        self.node, self.text, self.file = node, text, text.file
        self.parent = text.file.parent[node]
        self.quoted = f"`{brief(' '.join(text.of(node).split()), 40)}`"

    def becomes(self, sort: Sort, new: str, how: str, words: str, *imports: str) -> Tweak:
        splice = self.text.replacing(self.node, new)
        return Tweak(sort, self.node, (splice,), how, words, imports)

    def is_a_test(self, node: ast.AST) -> bool:
        parent = self.file.parent[node]
        if isinstance(parent, ast.UnaryOp):
            return self.is_a_test(parent)
        return getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ())

    def is_called(self) -> bool:
        return is_the_function(self.node, self.parent)

    def is_a_value(self) -> bool:
        """Whether the node is what is returned, named, passed or gathered."""
        holders = (
            ast.Return,
            ast.Assign,
            ast.AnnAssign,
            ast.Call,
            ast.Lambda,
            ast.keyword,
            ast.comprehension,
        )
        is_held = isinstance(self.parent, (*holders, ast.IfExp, ast.GeneratorExp, ast.ListComp))
        is_a_target = isinstance(getattr(self.node, "ctx", None), ast.Store)
        return is_held and not is_a_target and not self.is_called()

    def scopes(self) -> Iterator[Scope]:
        scope: Scope | None = self.file.scope[self.node]
        while scope:
            yield scope
            scope = scope.outer

    def values(self) -> list[str]:
        """The variables in scope, the innermost first, and the file's constants."""
        *inner, top = self.scopes()
        local = (n for scope in inner for n, made in scope.bindings.items() if not defines(made))
        constants = (name for name in top.bindings if name.isupper() and len(name) > 1)
        return list(dict.fromkeys([*local, *constants]))


def is_the_function(node: ast.AST, parent: ast.AST) -> bool:
    """Whether `node` is what `parent` calls."""
    return isinstance(parent, ast.Call) and parent.func is node


def defines(bindings: Sequence[ast.AST]) -> bool:
    """Whether a name is that of a function or of an import."""
    return any(isinstance(each, ast.FunctionDef | ast.alias) for each in bindings)


def last_name(function: ast.expr) -> str:
    """What to call a function in a sentence."""
    return getattr(function, "attr", None) or getattr(function, "id", "this function")
