"""Fills in the instructor's own gradebook. Nothing that someone else entered is lost in silence."""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.lms.system import Gradebook, Row, letters, who
from grader.model import Concern, Report
from grader.reports.summary import one_line
from grader.table import cell, parse_number
from grader.text import brief


class Written(NamedTuple):
    """The grades, and digests of the comments, that a results folder has put in one row."""

    grades: tuple[float, ...] = ()
    comments: tuple[str, ...] = ()


@dataclass
class Upload:
    """The file to upload, and what it will do."""

    data: bytes = b""
    counts: Counter[str] = field(default_factory=Counter)  # rows filled, changed, same and kept
    disagreements: dict[Row, Concern] = field(default_factory=dict)  # grades left as they are
    kept: list[str] = field(default_factory=list)  # other people's entries that do no harm
    replaced: list[str] = field(default_factory=list)
    written: dict[Row, Written] = field(default_factory=dict)


def scaled(score: float, most: float, row: Row) -> float:
    """A mark as the gradebook's grade."""
    return min(round(score / most * row.maximum, 2), row.maximum)


def digest(comment: str) -> str:
    """What stays the same when an LMS stores a comment as HTML and gives it back."""
    text = re.sub(r"</?(p|br|div|span)\b[^>]*>", "", html.unescape(html.unescape(comment)))
    return hashlib.sha256(letters(text).encode("utf-8")).hexdigest()[:12]


def fill(
    book: Gradebook, reports: Mapping[Row, Report], ours: Callable[[Row], Written], replace: bool
) -> Upload:
    """Put each mark in its row. A cell that is not empty or `ours` is kept, unless `replace`."""
    upload = Upload()
    width = len(book.table.header)
    lines = {line: [*cells, *[""] * (width - len(cells))] for line, cells in book.table.rows}
    for row, report in reports.items():
        if report.total.score is not None:
            grade = scaled(report.total.score, report.total.max_score, row)
            comment = html.escape(one_line(report), quote=False)
            _fill_row(upload, book, row, lines[row.line], grade, comment, ours(row), replace)
    rows = ([cells[i] for i in book.kept_columns] for cells in (book.table.header, *lines.values()))
    upload.data = book.table.saved(rows, book.delimiter)
    return upload


def _fill_row(
    upload: Upload,
    book: Gradebook,
    row: Row,
    cells: list[str],
    grade: float,
    comment: str,
    ours: Written,
    replace: bool,
) -> None:
    old, old_comment = cell(cells, book.grade), cell(cells, book.comments)
    text = f"{grade:.2f}".replace(".", book.decimal)
    blank, same = old in ("", "-"), parse_number(old) == grade
    theirs = []
    if their_grade := not blank and parse_number(old) not in ours.grades:
        theirs.append(f"the grade {brief(old, 20)}")
    if their_comment := bool(old_comment) and digest(old_comment) not in ours.comments:
        theirs.append(f'the comment "{brief(old_comment, 80)}"')
    if row.locked or old.upper() in ("EX", "N/A"):
        why = "is locked" if row.locked else f"says {old}"
        if not same:
            said = f"The row of {who(row)} {why}, so it was not given {text}."
            upload.disagreements[row] = Concern(said, "Change that in the LMS, if it is wrong.")
        upload.counts["kept"] += 1
        return
    if theirs and replace:
        upload.replaced.append(f"{who(row)}: {' and '.join(theirs)}")
    elif their_grade and not same:
        said = f"Kept {' and '.join(theirs)}, entered for {who(row)}. The grader would give {text}."
        step = "Set the same total in the overrides to agree with it, or give --replace-grades."
        upload.disagreements[row] = Concern(said, step)
    elif theirs:
        upload.kept.append(f"{who(row)}: {' and '.join(theirs)}")
    if their_grade and not replace:
        upload.counts["kept"] += 1
        return
    upload.counts["filled" if blank else "same" if same else "changed"] += 1
    cells[book.grade], comments = text, ours.comments
    if book.comments is not None and (replace or not their_comment):
        cells[book.comments], comments = comment, (*comments, digest(comment))
    grades = (*ours.grades, grade)
    upload.written[row] = Written(tuple(dict.fromkeys(grades)), tuple(dict.fromkeys(comments)))
