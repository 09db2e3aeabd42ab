"""From a file's bytes to the one syntax tree that is both inspected and run."""

import ast
import re
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from grader.common.digests import short_hash
from grader.common.text import brief, decode, unix_lines
from grader.evidence.model import Remark
from grader.syntax.dialect import Version, refuse_3_12_syntax
from grader.syntax.same_code import dumped

MAX_BYTES = 256 * 1024
MAX_DEPTH = 500  # levels of syntax tree; each `elif` or `+` in a chain is one
_KNIGHT_IMPORT = re.compile(
    r"(?m)^(?P<start>[ \t]*(?P<word>from|import)[ \t]+)"
    r"(?P<module>(?i:(?!test)\w{0,60}?knight_?(?P<number>[123]))(?!\d)\w{0,60})"
    r"(?P<alias>[ \t]+as\b)?"
)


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
    text = decode(data)
    if text is None or "\0" in text:
        return unusable("is a binary file, not Python source. Save it as plain text.")
    text = _with_proper_imports(unix_lines(text))
    # Walking a tree of MAX_DEPTH levels takes a few frames for each.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * MAX_DEPTH))
    lines = tuple(text.split("\n"))
    try:
        return Source(name, lines, _parse(text, python))
    except (RecursionError, MemoryError):
        return unusable("is nested too deeply to parse. Split its longest expression.")
    except (SyntaxError, ValueError) as raised:
        reason = _stray_character(raised) or brief(getattr(raised, "msg", str(raised))).rstrip(".")
        error = Remark(name, getattr(raised, "lineno", None), f"Syntax error in {name}: {reason}.")
        return Source(name, lines, ast.Module(list(_salvage(text, python)), []), error)


def statement_digests(source: Source) -> Iterator[str]:
    """A digest of each top-level statement but the imports, blind to comments and layout."""
    if source.error:
        texts = ["".join(line.partition("#")[0] for line in source.lines).replace(" ", "")]
    else:
        kept = (s for s in source.tree.body if not isinstance(s, ast.Import | ast.ImportFrom))
        texts = list(map(dumped, kept))
    return (short_hash(ascii(text).encode("ascii"), length=12) for text in texts if text)


def _parse(text: str, python: Version) -> ast.Module:
    if python < (3, 12):
        refuse_3_12_syntax(text)
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text, feature_version=python)
        level: list[ast.AST] = [tree]
        for _ in range(MAX_DEPTH):
            _refuse_huge_numbers(level)
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise RecursionError
        compile(tree, "", "exec", dont_inherit=True)  # finds a stray `return`, for instance
    return tree


def _stray_character(error: SyntaxError | ValueError) -> str:
    """If the error is a character that looks right or cannot be seen: what it is, and where."""
    if not isinstance(error, SyntaxError) or not error.text or not error.offset:
        return ""
    character = error.text[error.offset - 1 : error.offset]
    # Python gives such a character's code, and no code for any other error.
    if character.isascii() or f"U+{ord(character):04X}" not in error.msg:
        return ""
    name = unicodedata.name(character, "control character").lower()
    return (
        f"Python does not allow the {name} at column {error.offset}. It may have come with text "
        "that was pasted. Delete it, and type that part again"
    )


def _refuse_huge_numbers(nodes: list[ast.AST]) -> None:
    """Python refuses such a number in decimal, and cannot print one that is written otherwise."""
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value >> 14_000:
            raise SyntaxError("this number has too many digits", ("", node.lineno, 0, ""))


def _with_proper_imports(text: str) -> str:
    """Intake takes `Knight1.py` as knight1.py, so another file may import it by that name."""

    def proper(found: re.Match[str]) -> str:
        module = f"knight{found['number']}"
        keeps_its_name = found["word"] == "import" and not found["alias"]
        renaming = f" as {found['module']}" if keeps_its_name and module != found["module"] else ""
        return f"{found['start']}{module}{renaming}{found['alias'] or ''}"

    return _KNIGHT_IMPORT.sub(proper, text)


def _salvage(text: str, python: Version) -> Iterator[ast.stmt]:
    """The top-level statements of a broken file that parse by themselves."""
    line = 0
    for block in re.split(r"(?m)^(?=[^\s#)\]}])(?!else\b|elif\b|except\b|finally\b)", text)[:500]:
        if not block.startswith("@"):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                yield from ast.increment_lineno(_parse(block, python), line).body
        line += block.count("\n")
