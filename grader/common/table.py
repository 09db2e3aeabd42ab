"""CSV files as spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from grader.common.errors import InputError
from grader.common.text import brief, decode, harmless

MAX_BYTES = 20 << 20
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Table:
    """A header, the rows under it with their line numbers, and how the file was saved."""

    path: Path
    data: bytes
    header: list[str]
    rows: list[tuple[int, list[str]]]
    delimiter: str
    newline: str

    def column(self, *names: str) -> int | None:
        """Where the first of these columns is, whatever its case and spacing."""
        headings = list(map(heading, self.header))
        for name in map(heading, names):
            if headings.count(name) > 1:
                raise InputError(f"{self.path} has two columns called `{name}`. Remove one.")
            if name in headings:
                return headings.index(name)
        return None

    def saved(self, rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
        """A file of `rows`, in UTF-8 and otherwise as this one was."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator=self.newline)
        writer.writerows(rows)
        has_bom = self.data.startswith(codecs.BOM_UTF8)
        return text.getvalue().encode("utf-8-sig" if has_bom else "utf-8")


def heading(cell: str) -> str:
    """A name without differences of case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", cell).replace("_", " ").casefold().split())


def cell(row: Sequence[str], column: int | None) -> str:
    """The text of a cell, or nothing if the row or the table lacks it."""
    return row[column].strip() if column is not None and column < len(row) else ""


def parse_number(text: str) -> float | None:
    """A number with either decimal mark, or None.

    >>> parse_number("87,50"), parse_number("1,000.00"), parse_number("N/A")
    (87.5, 1000.0, None)
    """
    plain = re.sub(r"[.,\s](?=\d{3}[.,])", "", text[:40]).replace(",", ".").replace("\u2212", "-")
    return float(plain) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", plain) else None


def is_ambiguous(text: str) -> bool:
    """Whether a number's one mark could part either thousands or decimals, as in `1,000`."""
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first of these that is a number, and leaves no doubt.

    >>> decimal_mark(["1,000", "N/A", "7.5"]), decimal_mark(["1,000", "7"])
    ('.', None)
    """
    for text in texts:
        found = re.search(r"([.,])\d+$", text)
        if found and not is_ambiguous(text) and parse_number(text) is not None:
            return found[1]
    return None


def number_with(decimal: str, text: str) -> float | None:
    """A number in a file whose decimal mark is known.

    >>> number_with(".", "1,000"), number_with(",", "1,000"), number_with(".", "7,5")
    (1000.0, 1.0, 7.5)
    """
    if is_ambiguous(text) and decimal not in text:
        return float(re.sub(r"[.,]", "", text))
    return parse_number(text)


def no_formula(text: str) -> str:
    """Text for a cell, which no spreadsheet will run."""
    line = harmless(text).replace("\n", " ")
    return f"'{line}" if line.lstrip().startswith(_FORMULA_STARTS) else line


def as_typed(text: str) -> str:
    """A cell's text without the mark that `no_formula` puts before it."""
    is_marked = text.startswith("'") and text[1:].lstrip().startswith(_FORMULA_STARTS)
    return text[1:] if is_marked else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as the grader's own CSV files have them."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def parse_table(
    data: bytes, path: Path, is_header: Callable[[list[str]], bool], wanted: str
) -> Table:
    """The table in some bytes from `path`. `wanted` describes the header that is looked for."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or a zip. Save it as CSV.")
    text = decode(data)
    if text is None:
        raise InputError(f"{path} is not text. Save it as CSV.")
    csv.field_size_limit(MAX_BYTES)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        header = None
        try:
            starts = zip(range(20), reader, strict=False)
            header = next((row for _, row in starts if is_header(list(map(heading, row)))), None)
            if header:
                rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
                newline = "\r\n" if "\r\n" in text else "\n"
                return Table(path, data, header, rows, delimiter, newline)
        except csv.Error as error:
            if header:
                raise InputError(
                    f"{path} line {reader.line_num}: a quote is out of place ({error})."
                ) from None
    first = brief(text.lstrip().partition("\n")[0].strip(), 80)
    raise InputError(f"{path} has no header row {wanted}. It begins: {first or '(nothing)'}")
