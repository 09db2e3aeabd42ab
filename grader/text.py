"""Text from strangers: reading it however it was saved, and showing it safely."""

import codecs
import re
from collections.abc import Sequence

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or a Western code page, without its BOM."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    for zeros, encoding in ((data[1:16:2], "utf-16-le"), (data[0:16:2], "utf-16-be")):
        if zeros == bytes(8):
            return data.decode(encoding, "replace")
    body = data.removeprefix(codecs.BOM_UTF8)
    for encoding in ("utf-8", "cp1252"):
        try:
            return body.decode(encoding)
        except UnicodeDecodeError:
            pass
    return body.decode("latin-1")


def unix_lines(text: str) -> str:
    """`text` with every line ending as a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def harmless(text: str) -> str:
    r"""`text` with control characters spelt out, so that it cannot drive a terminal.

    >>> print(harmless("\x1b[2J"))
    \x1b[2J
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def brief(text: str, width: int = 200) -> str:
    """`text` as one harmless line of at most `width` characters."""
    line = harmless(text[: width + 1]).replace("\n", " ")
    return line if len(line) <= width else line[: width - 3] + "..."


def listing(words: Sequence[str]) -> str:
    """Words as English lists them.

    >>> listing(["1a", "1b", "2a"])
    '1a, 1b and 2a'
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: float | None) -> str:
    """A mark as people write it: no needless decimals, and blank for none.

    >>> number(9.0), number(2 / 3), number(None)
    ('9', '0.67', '')
    """
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def counted(amount: float, noun: str) -> str:
    """An amount with its noun, in the plural where English wants that.

    >>> counted(1, "day"), counted(0.5, "mark")
    ('1 day', '0.5 marks')
    """
    return f"{number(amount)} {noun}" if amount == 1 else f"{number(amount)} {noun}s"


def first_few(items: Sequence[str], most: int = 10) -> str:
    """Some items, and how many more there are.

    >>> first_few(["a", "b", "c"], 2)
    'a; b; and 1 more'
    """
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "; ".join([*items[:most], *rest])


def sentence(text: str) -> str:
    """`text` with a full stop, unless it already ends as a sentence does."""
    return text if text.endswith((".", "!", "?")) else f"{text}."
