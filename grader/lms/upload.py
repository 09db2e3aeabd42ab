"""What to send to each row of a gradebook. Pure. A row that we do not fill is never sent."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from grader.common.digests import short_hash
from grader.common.table import no_formula
from grader.common.text import brief
from grader.lms.system import Gradebook, Row
from grader.marking.report import Mark

FILE = "upload.csv"
GRADES_ONLY = "upload-grades-only.csv"


class Replace(Enum):
    """Which of someone else's entries a person has chosen to replace."""

    NOTHING = auto()
    GRADE = auto()
    BOTH = auto()  # the comment too


class Delivery(Enum):
    """What an export says of the grade that was last released to a row."""

    NOTHING_RELEASED = auto()
    ON_ITS_WAY = auto()  # its release is open, and the row is as that release saw it
    ARRIVED = auto()
    DID_NOT_LAND = auto()  # the upload passed the row over, and nobody has changed it
    OVERRULED = auto()  # the row shows something else, which a person may have chosen


class Held(NamedTuple):
    """Whose a row's entries are."""

    delivery: Delivery
    our_grade: float | None = None  # what was last released, unless the row's grade is not ours
    comment_is_ours: bool = False


class Fate(Enum):
    """What becomes of a row."""

    FILLED = auto()
    CHANGED = auto()
    ALREADY_RIGHT = auto()
    AGREED = auto()  # someone else entered the same grade
    DISPUTED = auto()  # someone else entered another grade
    CLOSED = auto()  # it is locked or excused, and shows something else
    WAITING = auto()  # there is no mark to send yet


@dataclass(frozen=True)
class Cell:
    """The plan for one row."""

    row: Row
    fate: Fate
    grade: float | None = None
    comment: str | None = None  # None to leave the row's comment alone
    their_grade: str = ""  # what someone else entered, whether it is kept or replaced
    their_comment: str = ""
    is_overruled: bool = False  # whether the row, even if blank, is not what was released to it

    @property
    def their_comment_shown(self) -> str:
        """Someone else's comment, in a phrase."""
        without_tags = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", self.their_comment))
        words = brief(" ".join(without_tags.split()), 80)
        return f'the comment "{words}"' if words else "the comment with no words, such as an image"

    @property
    def is_sent(self) -> bool:
        return self.fate in (Fate.FILLED, Fate.CHANGED)

    @property
    def shows_our_mark(self) -> bool:
        """Whether the row will agree with the student's report."""
        return self.is_sent or self.fate in (Fate.ALREADY_RIGHT, Fate.AGREED)


def scaled(total: Mark, row: Row) -> float:
    """A total as the gradebook's grade."""
    assert total.score is not None
    return min(round(total.score / total.max_score * row.maximum, 2), row.maximum)


def digest(comment: str) -> str:
    """What tells a comment from any other, whether or not its HTML is escaped."""
    return short_hash(html.unescape(comment).encode("utf-8", "replace"), length=16)


def rounds_to(grade: float, shown: float, places: int) -> bool:
    """Whether an export that has so many decimals would make `shown` of `grade`.

    >>> rounds_to(13.5, 14, 0), rounds_to(13.5, 13, 0)
    (True, False)
    """
    half_a_step = 0.5 * 10.0**-places
    return -half_a_step + 1e-9 < shown - grade < half_a_step + 1e-9


def shows(book: Gradebook, row: Row, grade: float) -> bool:
    """Whether the row's grade is what the export would make of `grade`."""
    return row.score is not None and rounds_to(grade, row.score, book.places)


def plan(
    book: Gradebook,
    row: Row,
    total: Mark,
    summary: str,
    held: Held,
    replace: Replace,
) -> Cell:
    """What to do with a row. What someone else may have chosen is kept, unless `replace` says."""
    is_overruled = held.delivery == Delivery.OVERRULED
    grade, comment = scaled(total, row), html.escape(summary, quote=False)
    their_grade = row.grade if held.our_grade is None else ""
    their_comment = "" if held.comment_is_ours else row.comment

    def planned(fate: Fate, text: str | None = None) -> Cell:
        return Cell(
            row,
            fate,
            grade,
            comment=text,
            their_grade=their_grade,
            their_comment=their_comment,
            is_overruled=is_overruled,
        )

    if row.closed:
        return planned(Fate.AGREED if shows(book, row, grade) else Fate.CLOSED)
    if (their_grade or is_overruled) and replace == Replace.NOTHING:
        return planned(Fate.AGREED if shows(book, row, grade) else Fate.DISPUTED)
    takes_comments = book.takes_comments and not book.hides_grades and not row.no_feedback
    may_comment = takes_comments and (replace == Replace.BOTH or not their_comment)
    has_our_grade = held.our_grade == grade and held.delivery != Delivery.DID_NOT_LAND
    if has_our_grade and (digest(row.comment) == digest(comment) or not may_comment):
        return planned(Fate.ALREADY_RIGHT)
    return planned(Fate.CHANGED if row.grade else Fate.FILLED, comment if may_comment else None)


def files(book: Gradebook, cells: Sequence[Cell]) -> dict[str, bytes]:
    """The files to upload. A blank comment would erase one, so some rows go without the column."""
    by_row = {each.row: each for each in cells if each.is_sent}
    in_order = [by_row[row] for row in book.rows if row in by_row]
    commented = [each for each in in_order if each.comment is not None]
    bare = [each for each in in_order if each.comment is None]
    plain = book.sheet.returned_columns
    if book.sheet.comments is None or (bare and not commented):
        return {FILE: _file(book, plain, bare)}
    first = {FILE: _file(book, [*plain, book.sheet.comments], commented)}
    return first | {GRADES_ONLY: _file(book, plain, bare)} if bare else first


def as_written(book: Gradebook, grade: float | None) -> str:
    """A grade as the upload has it."""
    return "" if grade is None else f"{grade:.2f}".replace(".", book.decimal)


def _as_text(text: str) -> str:
    """A cell that no spreadsheet will run. Moodle's `-` for no time is read back, so it stays.

    >>> [_as_text(text) for text in ("=1+1", "-", "Sample One")]
    ["'=1+1", '-', 'Sample One']
    """
    is_a_formula = no_formula(text).startswith("'") and not text.startswith("'")
    return f"'{text}" if is_a_formula and text.strip() != "-" else text


def _file(book: Gradebook, columns: Sequence[int], cells: Sequence[Cell]) -> bytes:
    def line(old: Sequence[str], new: dict[int | None, str | None]) -> list[str]:
        texts = {n: new.get(n) or (old[n] if n < len(old) else "") for n in columns}
        return [
            text if n in book.sheet.key_columns else _as_text(text) for n, text in texts.items()
        ]

    lines = [
        [book.sheet.table.header[n] for n in columns],
        *(line(r, {}) for r in book.sheet.leading_rows),
    ]
    for each in cells:
        new = {
            book.sheet.item.column: as_written(book, each.grade),
            book.sheet.comments: each.comment,
        }
        lines.append(line(each.row.cells, new))
    return book.sheet.table.saved(lines, book.sheet.delimiter)
