"""Text from strangers: reading it however it was saved, and showing it safely."""

import re
from collections.abc import Sequence

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The encodings that people's programs save in. Without this list, `0+DIM` is read as UTF-7.
_SAVED_AS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254"),
    *("gb18030", "cp932", "shift_jis", "cp949", "big5"),
)


def decode(data: bytes) -> str | None:
    """The text of a file, however it was saved, or None if it is not text."""
    import chardet

    # The library must read all of it, or it can miss a late accent. It refuses a limit of 0.
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_SAVED_AS)
    encoding = found["encoding"]
    return data.decode(encoding, "replace") if encoding else None


def text_in(data: bytes) -> str:
    """A file's text, with line feeds. A file that is not text has none."""
    return unix_lines(decode(data) or "")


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

    >>> counted(1, "day"), counted(0.5, "mark"), counted(1728, "tour")
    ('1 day', '0.5 marks', '1,728 tours')
    """
    figure = f"{amount:,}" if isinstance(amount, int) else number(amount)
    return f"{figure} {noun}" if amount == 1 else f"{figure} {noun}s"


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


def id_and_name(id_: str, name: str) -> str:
    """A student's id, which commands take, with the name that a lecturer knows them by.

    >>> id_and_name("4801", "Sample One"), id_and_name("sample", "sample")
    ('4801 (Sample One)', 'sample')
    """
    return id_ if name in ("", id_) else f"{id_} ({name})"
