"""CSV files as spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from grader.disk import read_input
from grader.errors import InputError
from grader.text import brief, decode

MAX_BYTES = 20 << 20


@dataclass(frozen=True)
class Table:
    """A header, the rows under it with their line numbers, and how the file was saved."""

    path: Path
    header: list[str]
    rows: list[tuple[int, list[str]]]
    delimiter: str
    newline: str
    bom: bool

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
        return text.getvalue().encode("utf-8-sig" if self.bom else "utf-8")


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


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """Read a CSV file, finding its delimiter and header. `wanted` describes that header."""
    data = read_input(path, MAX_BYTES)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or a zip. Save it as CSV.")
    text = decode(data)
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
                return Table(
                    path, header, rows, delimiter, newline, data.startswith(codecs.BOM_UTF8)
                )
        except csv.Error as error:
            if header:
                raise InputError(
                    f"{path} line {reader.line_num}: a quote is out of place ({error})."
                ) from None
    first = brief(text.lstrip().partition("\n")[0].strip(), 80)
    raise InputError(f"{path} has no header row {wanted}. It begins: {first or '(nothing)'}")
