"""From a file's bytes to the one syntax tree that is both inspected and run."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from grader.model import Remark
from grader.text import brief, decode, unix_lines

MAX_BYTES = 256 * 1024
MAX_DEPTH = 500  # levels of syntax tree; each `elif` or `+` in a chain is one
Version = tuple[int, int]


@dataclass(frozen=True)
class Source:
    """A decoded file. If it has a problem, `tree` holds those statements that still parse."""

    name: str
    lines: tuple[str, ...]
    tree: ast.Module
    problem: Remark | None = None

    def quote(self, line: int | None) -> str:
        """The text of a line, safe to show."""
        return brief(self.lines[line - 1].rstrip()) if line and 0 < line <= len(self.lines) else ""


def read(name: str, data: bytes | None, python: Version, limit: int = MAX_BYTES) -> Source:
    """Parse a file as the course's version of Python would. Never runs it, never raises."""

    def refused(message: str) -> Source:
        return Source(name, (), ast.Module([], []), Remark(name, None, f"{name} {message}"))

    if data is None:
        return refused("is missing.")
    if len(data) > limit:
        return refused(f"is too large: the limit is {limit // 1024} KB.")
    text = unix_lines(decode(data))
    if "\0" in text:
        return refused("is a binary file, not Python source. Save it as plain text.")
    # Walking a tree of MAX_DEPTH levels takes a few frames for each.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * MAX_DEPTH))
    lines = tuple(text.split("\n"))
    try:
        return Source(name, lines, _parse(text, python))
    except (RecursionError, MemoryError):
        return refused("is nested too deeply to parse. Split its longest expression.")
    except (SyntaxError, ValueError) as error:
        reason = brief(getattr(error, "msg", str(error))).rstrip(".")
        problem = Remark(name, getattr(error, "lineno", None), f"Syntax error in {name}: {reason}.")
        return Source(name, lines, ast.Module(list(_salvage(text, python)), []), problem)


def _parse(text: str, python: Version) -> ast.Module:
    if python < (3, 12):
        _refuse_3_12_syntax(text)
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text, feature_version=python)
        level: list[ast.AST] = [tree]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise RecursionError
        compile(tree, "", "exec", dont_inherit=True)  # finds a stray `return`, for instance
    return tree


def _salvage(text: str, python: Version) -> Iterator[ast.stmt]:
    """The top-level statements of a broken file that parse by themselves."""
    line = 0
    for block in re.split(r"(?m)^(?=[^\s#)\]}])(?!else\b|elif\b|except\b|finally\b)", text)[:500]:
        if not block.startswith("@"):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                yield from ast.increment_lineno(_parse(block, python), line).body
        line += block.count("\n")


# Newer interpreters accept some new syntax whatever `feature_version` says, and older ones
# reject it in other words. These patterns read the text as 3.11 does, on any interpreter.
_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|(?P<f>\b(?i:fr?|rf))?(?P<quote>'''|\"\"\"|'|")"""
    r"""(?P<body>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?""",
    re.DOTALL,
)
_TYPE_PARAMETERS = re.compile(
    r"(?m)^[ \t]*(?:type[ \t]+\w+[ \t]*[=\[]|(?:(?:async[ \t]+)?def|class)[ \t]+\w+[ \t]*\[)"
)


def _refuse_3_12_syntax(text: str) -> None:
    def refuse(offset: int, what: str, instead: str) -> None:
        message = f"{what} Python 3.12, and this course uses 3.11. {instead}"
        raise SyntaxError(message, ("", text.count("\n", 0, offset) + 1, 0, ""))

    def blank(match: re.Match[str]) -> str:
        if match["f"] and _needs_new_f_strings(match["body"], match["quote"]):
            advice = "Inside its braces, use the other kind of quote and no backslash"
            refuse(match.start(), "this f-string has an unclosed `{` or needs", advice)
        return " " * len(match[0])

    if found := _TYPE_PARAMETERS.search(_STRING_OR_COMMENT.sub(blank, text)):
        advice = "Write `Pos = tuple[int, int]` for an alias, and use `TypeVar` for a generic"
        refuse(found.start(), "`type` statements and `[T]` parameters need", advice)


def _needs_new_f_strings(body: str, quote: str) -> bool:
    """Whether a field reuses the quote, or holds a backslash, comment or line break."""
    brackets: list[str] = []  # ":" marks a format spec, which is text again
    inner = ""  # the quote of a string inside a field
    for char in re.sub(r"\\N\{[^}]*\}", "", body):
        code = bool(brackets) and brackets[-1] != ":"
        if code and (char == "\\" or (char == "\n" and len(quote) == 1)):
            return True
        if inner:
            inner = "" if char == inner else inner
        elif not code:
            if char == "{":
                brackets.append("field")
            elif char == "}" and brackets:
                brackets.pop()
        elif char == "{" and brackets == ["field"]:
            brackets.pop()  # `{{` is a plain brace
        elif char == "#":
            return True
        elif char in "'\"":
            inner = char
        elif char in "([{":
            brackets.append(char)
        elif char in ")]}":
            brackets.pop()
        elif char == ":" and brackets[-1] in ("field", "code"):
            brackets[-1] = ":"
        if code and brackets[:1] == ["field"]:
            brackets[0] = "code"
    return bool(brackets)
