"""Changes to a file's text, which leave the rest of it as the student wrote it."""

import ast
import difflib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from grader.rules.scopes import File

# These need no brackets before a dot, or beside an operator.
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp)
_BINDS_TIGHTLY = (ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Starred)
Node = ast.expr | ast.stmt


class Splice(NamedTuple):
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Edit(NamedTuple):
    """A change to one file."""

    file: str
    splices: tuple[Splice, ...]
    lines: tuple[int, ...]  # one for each place that it changes
    words: str  # what kind of change it is, to follow "With"
    name: str  # of the mistake that it mends
    imports: tuple[str, ...] = ()  # the statements that it needs
    exact_words: str = ""  # what the code becomes, if `words` do not say and that is short
    is_in_new_code: bool = False  # whether it changes what an earlier edit wrote


class Text:
    """The text of one parsed file."""

    def __init__(self, file: File) -> None:
        self.file, self._lines = file, file.source.lines
        self.whole = "\n".join(self._lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _offset(self, line: int, column: int) -> int:
        """A syntax tree counts its columns in bytes."""
        before = self._lines[line - 1].encode("utf-8", "replace")[:column]
        return self._starts[line - 1] + len(before.decode("utf-8", "replace"))

    def span(self, node: Node) -> tuple[int, int]:
        """Where a node starts and ends."""
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def lines_of(self, statement: ast.stmt) -> tuple[int, int]:
        """The same for the whole lines of a statement, with its decorators and its last newline."""
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        return self._starts[first - 1], self._starts[statement.end_lineno or first]

    def indent_of(self, statement: ast.stmt) -> str:
        line = self._lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def of(self, node: Node) -> str:
        """A node as it is written."""
        start, end = self.span(node)
        return self.whole[start:end]

    def atom(self, node: ast.expr) -> str:
        """The same, in brackets if a dot or an operator could otherwise take it apart."""
        text = self.of(node)
        has_its_own = isinstance(node, ast.GeneratorExp | ast.Tuple) and _parses_whole(text)
        return text if has_its_own or isinstance(node, _ATOMS) else f"({text})"

    def argument(self, node: ast.expr) -> str:
        """The same, as the only argument of a call, where a generator needs no brackets."""
        if isinstance(node, ast.GeneratorExp):
            return self.of(node)[1:-1]
        return self.atom(node) if isinstance(node, ast.Tuple) else self.of(node)

    def replacing(self, node: Node, text: str) -> Splice:
        """`text` in place of a node, with any brackets that it needs there."""
        parent = self.file.parent[node]
        start, end = self.span(node)
        shares_its_brackets = isinstance(parent, ast.Call) and self.span(parent)[1] == end
        is_called_or_indexed = isinstance(parent, ast.Call | ast.Subscript) and (
            self.span(parent)[0] == start
        )
        is_tight = is_called_or_indexed or isinstance(parent, _BINDS_TIGHTLY)
        if shares_its_brackets or (is_tight and not _is_an_atom(text)):
            text = f"({text})"
        return Splice(start, end, text)

    def after(self, *edits: Edit) -> str:
        """The whole file, with some edits made."""
        needed = dict.fromkeys(line for edit in edits for line in edit.imports)
        imports = (node for node in self.file.source.tree.body if _is_an_import(node))
        of_libraries = [node for node in imports if "knight" not in self.of(node)]
        place = self.lines_of(of_libraries[-1])[1] if of_libraries else self._after_its_docstring()
        added = Splice(place, place, "".join(f"{line}\n" for line in needed))
        return spliced(self.whole, [added, *(each for edit in edits for each in edit.splices)])

    def _after_its_docstring(self) -> int:
        tree = self.file.source.tree
        return self.lines_of(tree.body[0])[1] if ast.get_docstring(tree) else 0

    def statements_after(self, edit: Edit) -> str:
        """Only the edit's imports, and the top-level statements that it changes."""
        parts = list(edit.imports)
        for start, end in map(self.lines_of, self.file.source.tree.body):
            inside = [each for each in edit.splices if start <= each.start < end]
            if inside:
                moved = [Splice(each.start - start, each.end - start, each.text) for each in inside]
                parts.append(spliced(self.whole[start:end], moved))
        return "\n".join(parts)


@lru_cache(maxsize=16)
def text_of(file: File) -> Text:
    """A file's text."""
    return Text(file)


def _is_an_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


@lru_cache(maxsize=1024)
def _is_an_atom(text: str) -> bool:
    try:
        node = ast.parse(f"({text})", mode="eval").body
    except (SyntaxError, ValueError):
        return True
    return isinstance(node, _ATOMS) or _parses_whole(text)


def _parses_whole(text: str) -> bool:
    """Whether some text is all within one pair of brackets.

    >>> _parses_whole("(a, (b))"), _parses_whole("(a), (b)")
    (True, False)
    """
    depths = list(accumulate((char == "(") - (char == ")") for char in text))
    return text.startswith("(") and 0 not in depths[:-1]


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """`text` with some splices, which must not overlap.

    >>> spliced("a + b", [Splice(0, 1, "b"), Splice(4, 5, "a")])
    'b + a'
    """
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def overlap(splices: Sequence[Splice]) -> bool:
    """Whether any two of these change the same characters."""
    return any(one.end > other.start for one, other in pairwise(sorted(splices)))


def line_before(line: int, now: Sequence[str], before: Sequence[str]) -> int:
    """Where a line of an edited file was before, or where the edit was that made it.

    >>> line_before(3, ["import x", "a", "b"], ["a", "b"])
    2
    """
    for tag, old, _, new, end in difflib.SequenceMatcher(None, before, now).get_opcodes():
        if new < line <= end:
            return old + (line - new if tag == "equal" else 1)
    return line


def difference(before: Sequence[str], after: Sequence[str]) -> str:
    """The lines that differ, each marked with `-` or `+`, and with a line of context."""
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
    return "\n".join("..." if line.startswith("@@") else line for line in lines)
