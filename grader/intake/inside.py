"""What a file holds, whatever it is called. Nothing here runs it."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.assignment.tasks import FILES, STARTER, TASK_OF
from grader.common.text import decode, text_in
from grader.syntax.same_code import code_digest
from grader.syntax.source import MAX_BYTES

# Every task takes two arguments or more, so a student's own `first(xs)` is no sign of 2a.
_TASK_FUNCTION = re.compile(rf"\bdef\s+({'|'.join(TASK_OF)})\s*\([^,)]{{0,200}},")
_KNIGHT_IMPORT = re.compile(r"(?im)^[ \t]*(?:from|import)[ \t]+\w{0,60}?knight_?([123])(?!\d)")
_DOCUMENT_STARTS = ("{\\rtf", "%pdf", "<!doctype", "<html")


def code_in(data: bytes) -> bytes | None:
    """The source in a file: its own text, or a notebook's code. None if it can hold none."""
    code = _notebook_code(data)
    if code is None:
        return None if why_not_source(data) else data
    return code if len(code) <= MAX_BYTES else None


def why_not_source(data: bytes) -> str:
    """Why a file cannot be marked as it is, to follow its name. Nothing if it can."""
    if _notebook_code(data) is not None:
        return "is a notebook, not Python source"
    if len(data) > MAX_BYTES:
        return f"is too large: the limit is {MAX_BYTES // 1024} KB"
    text = decode(data)
    if text is None or "\0" in text or text.lstrip()[:20].lower().startswith(_DOCUMENT_STARTS):
        return "is a document or a binary file, not Python source"
    return ""


def _notebook_code(data: bytes) -> bytes | None:
    if b'"cells"' not in data:
        return None
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        cells = json.loads(text_in(data))["cells"]
        texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        return "\n\n".join(texts).encode("utf-8", "replace")
    return None


def written_functions(data: bytes) -> set[str]:
    """The tasks' functions that a file defines, other than by the starter's placeholder."""
    text = text_in(_notebook_code(data) or data)
    definitions = re.split(r"(?m)^(?=def\s)", text)
    written = (each for each in definitions if "raise NotImplementedError" not in each)
    return {name for each in written for name in _TASK_FUNCTION.findall(each)}


def is_unwritten(data: bytes) -> bool:
    """Whether a file has no code, or only a starter file's."""
    return not code_digest(data) or code_digest(data) in _starter_code()


@cache
def _starter_code() -> set[str]:
    return {code_digest(Path(STARTER, name).read_bytes()) for name in FILES}


def imported_files(data: bytes) -> set[str]:
    """The knight files that some source imports."""
    return {f"knight{number}.py" for number in _KNIGHT_IMPORT.findall(text_in(data))}


def file_suggested_by(name: str) -> str | None:
    """The knight file that a name such as `part2.pdf` speaks of."""
    found = re.search(r"(?i)(?:knight|part)[ _-]?([123])(?!\d)", name.rpartition("/")[2])
    return FILES[int(found[1]) - 1] if found else None
