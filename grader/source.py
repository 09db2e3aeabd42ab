"""From a file's bytes to the one syntax tree that is both inspected and run."""

import ast
import hashlib
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from grader.dialect import Version, refuse_3_12_syntax
from grader.model import Remark
from grader.text import brief, decode, unix_lines

MAX_BYTES = 256 * 1024
MAX_DEPTH = 500  # levels of syntax tree; each `elif` or `+` in a chain is one
_DOCSTRING = re.compile(r"""Expr\(Constant\((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)\)(?:, )?""")


@dataclass(frozen=True)
class Source:
    """A decoded file. If it has an error, `tree` holds those statements that still parse."""

    name: str
    lines: tuple[str, ...]
    tree: ast.Module
    error: Remark | None = None

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        """The functions at the top level, by name. Of two with one name, the later counts."""
        return {node.name: node for node in self.tree.body if isinstance(node, ast.FunctionDef)}

    def quote(self, line: int | None) -> str:
        """The text of a line, safe to show."""
        return brief(self.lines[line - 1].rstrip()) if line and 0 < line <= len(self.lines) else ""


def read(name: str, data: bytes | None, python: Version, limit: int = MAX_BYTES) -> Source:
    """Parse a file as the course's version of Python would. Never runs it, never raises."""

    def unusable(message: str) -> Source:
        return Source(name, (), ast.Module([], []), Remark(name, None, f"{name} {message}"))

    if data is None:
        return unusable("is missing.")
    if len(data) > limit:
        return unusable(f"is too large: the limit is {limit // 1024} KB.")
    text = unix_lines(decode(data))
    if "\0" in text:
        return unusable("is a binary file, not Python source. Save it as plain text.")
    # Walking a tree of MAX_DEPTH levels takes a few frames for each.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * MAX_DEPTH))
    lines = tuple(text.split("\n"))
    try:
        return Source(name, lines, _parse(text, python))
    except (RecursionError, MemoryError):
        return unusable("is nested too deeply to parse. Split its longest expression.")
    except (SyntaxError, ValueError) as raised:
        reason = brief(getattr(raised, "msg", str(raised))).rstrip(".")
        error = Remark(name, getattr(raised, "lineno", None), f"Syntax error in {name}: {reason}.")
        return Source(name, lines, ast.Module(list(_salvage(text, python)), []), error)


def statement_digests(source: Source) -> Iterator[str]:
    """A digest of each top-level statement but the imports, blind to comments and layout."""
    if source.error:
        texts = ["".join(line.partition("#")[0] for line in source.lines).replace(" ", "")]
    else:
        kept = (s for s in source.tree.body if not isinstance(s, ast.Import | ast.ImportFrom))
        texts = [_DOCSTRING.sub("", ast.dump(statement, False)) for statement in kept]
    return (hashlib.sha256(ascii(text).encode()).hexdigest()[:12] for text in texts if text)


def _parse(text: str, python: Version) -> ast.Module:
    if python < (3, 12):
        refuse_3_12_syntax(text)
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
