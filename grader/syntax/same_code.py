"""What stays the same in a file when only its comments, docstrings and layout change."""

import ast
import re
import warnings
from functools import lru_cache

from grader.common.digests import short_hash
from grader.common.text import text_in

_DOCSTRING = re.compile(r"""Expr\(Constant\((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)\)(?:, )?""")


def dumped(statement: ast.stmt) -> str:
    """A statement as text, without its docstrings."""
    return _DOCSTRING.sub("", ast.dump(statement, annotate_fields=False))


@lru_cache(maxsize=4096)
def code_digest(data: bytes) -> str:
    r"""A digest of a file's code, or nothing if it has none. It may vary between Pythons.

    >>> code_digest(b"x = (1)  # One.\r\n") == code_digest(b"x=1") != code_digest(b"x = 2")
    True
    >>> code_digest(b"# To do.")
    ''
    """
    text = text_in(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = list(map(dumped, ast.parse(text).body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        parts = ["".join(line.partition("#")[0].split()) for line in text.split("\n")]
    code = "".join(parts)
    return code and short_hash(ascii(code).encode("ascii"), length=32)
