"""Moodle's offline grading worksheet. In other languages, its columns are found by their values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product

from grader.common.errors import InputError, suggestion
from grader.common.table import Table, cell, heading, is_ambiguous, parse_number
from grader.lms import exports
from grader.lms.system import (
    Gradebook,
    Id,
    IdKind,
    Item,
    Lms,
    Row,
    Spreadsheet,
    Wanted,
    who,
)

_MINUTES = {"year": 525_600, "day": 1440, "hour": 60, "min": 1, "sec": 1 / 60}
_LABEL = re.compile(r"(\D*)(\d+)")
_DATE = re.compile(r"(?<!\d)20\d\d(?!\d).*\d[:.]\d\d")
_NO = ("no", "nein", "non", "não", "nee", "nej", "nei", "nie", "нет", "いいえ", "否")
_TIME_FORMATS = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M")


def read(moodle: Lms, table: Table, wanted: Wanted) -> Gradebook:
    """The worksheet in `table`. In another language, `wanted` must name its grade column."""
    english = in_english(table)
    grade = _grade_column(table, wanted)
    most = table.column("maximum grade") if english else grade + 1
    identifier = table.column("identifier") or 0
    students = [cells for _, cells in table.rows if re.search(r"\d$", cell(cells, identifier))]
    if not english and not _is_a_worksheet(table, students, grade):
        raise InputError(
            f"{table.path} is not a gradebook that the grader knows: that is, an export from "
            "Moodle, Canvas, Blackboard or Brightspace, with its columns as they were."
        )
    if not students:
        raise InputError(f"{table.path} has no row with an identifier such as `Participant 4821`.")
    if most is None or not (english or _has_one_maximum(students, most)):
        raise InputError(
            f"{table.path} has no `Maximum grade` column. The assignment must be graded in "
            "points, not on a scale."
        )
    decimal = _decimal(table, cell(students[0], most), [grade, most])
    name, logins = name_column(table), exports.logins(table)
    identity = exports.identity(table)
    status = _status_column(table, students, grade)
    lock = table.column("grade can be changed") if english else _lock_column(students, most)
    modified, graded = _time_columns(table, students, most)
    due, group = table.column("due date"), table.column("group") if english else None

    def row_of(cells: list[str]) -> Row:
        label, given = cell(cells, identifier), cell(cells, grade)
        stamp = cell(cells, modified)
        addresses = [text.strip() for text in cells[:grade] if re.fullmatch(r"\S+@\S+", text)]
        known = identity(cells)
        if not english and len(addresses) == 1:
            known = known._replace(email=addresses[0])
        row = Row(
            cells=cells,
            id=Id(IdKind.PARTICIPANT, re.findall(r"\d+", label)[-1]),
            label=label,
            name=cell(cells, name),
            team=cell(cells, group),
            logins=tuple(dict.fromkeys([*logins(cells), *addresses])),
            identity=known,
            maximum=exports.maximum(table, cell(cells, most), decimal),
            grade="" if given == "-" else given,
            closed="is locked" if heading(cell(cells, lock)) in _NO else "",
            stamp=stamp.removeprefix("-"),
            modified=_time(stamp),
            graded=_time(cell(cells, graded)) if graded else None,
            graded_stamp=cell(cells, graded).removeprefix("-") if graded else "",
            due=_time(cell(cells, due)),
        )
        if not english and modified:  # a hand-in that was never made, or is removed, has no time
            row = replace(row, submitted=bool(row.stamp))
        if status is None:
            return row
        return (_with_status if english else _with_foreign_status)(row, cell(cells, status))

    comments = table.column("feedback comments")
    # Any column after this one belongs to a kind of feedback, which an import would overwrite.
    last = max(grade, most, lock or 0, graded or 0)
    shown = (cell(cells, column) for cells in students for column in (grade, most))
    sheet = Spreadsheet(
        table=table,
        item=Item(grade, table.header[grade], key=table.header[grade].strip()),
        returned_columns=[
            column for column in range(max(last, identifier) + 1) if column != comments
        ],
        delimiter=table.delimiter,
        comments=comments,
        key_columns=[identifier],
    )
    module = re.fullmatch(r"Grades-.*-(\d+)(?: ?\(\d+\))?", table.path.stem)
    return replace(
        exports.gradebook(moodle, sheet, list(map(row_of, students)), decimal),
        places=max(len(text.partition(decimal)[2]) for text in shown),
        says_lateness=status is not None,
        says_when_graded=bool(graded),
        hides_grades=name is None and status is not None,  # marking is blind
        assignment=module[1] if module else "",
    )


def is_moodles_grades(headings: list[str]) -> bool:
    """Whether these head the export of a whole course's grades, which has no participants' ids."""
    is_a_grade = any(re.search(r"\((real|percentage|letter)\)$", title) for title in headings)
    return is_a_grade or "last downloaded from this course" in headings


def in_english(table: Table) -> bool:
    """Whether the worksheet's headings can be read."""
    return table.column("identifier") is not None and table.column("grade") is not None


def is_foreign(book: Gradebook) -> bool:
    """Whether it is a worksheet whose headings cannot be read."""
    return bool(book.spreadsheet) and not in_english(book.sheet.table)


def has_a_workflow(book: Gradebook) -> bool:
    """Whether the state of a marking workflow comes between the maximum and the lock."""
    if in_english(book.sheet.table):
        return book.sheet.table.column("marking workflow state") is not None
    most = book.sheet.item.column + 1
    modified, _ = _time_columns(book.sheet.table, [row.cells for row in book.rows], most)
    return modified == most + 3


def name_column(table: Table) -> int | None:
    """Where the students' names are, unless marking is blind."""
    if in_english(table):
        return table.column("full name")
    students = [cells for _, cells in table.rows]
    status = _status_column(table, students, len(table.header))
    if status is not None:
        return 1 if status > 1 else None
    second = [cell(cells, 1) for cells in students]
    return 1 if len(set(second)) > len(second) / 2 else None


def _grade_column(table: Table, wanted: Wanted) -> int:
    if wanted.column and table.column(wanted.column) is None:
        hint = suggestion(wanted.column, table.header)
        raise InputError(f"{table.path} has no column `{wanted.column}`.{hint}")
    names = ["Grade"] if in_english(table) else [wanted.column or wanted.key or "Grade"]
    column = table.column(*names)
    if column is None:
        raise InputError(f"{table.path} has no column `Grade`. Name it with --column.")
    if wanted.column and table.column(wanted.column) != column:
        raise InputError(f"Moodle takes grades from the column `Grade`, not `{wanted.column}`.")
    return column


def _is_a_worksheet(table: Table, students: Sequence[list[str]], grade: int) -> bool:
    """Whether each row has one word and a number, beside Moodle's other cells."""
    labels = [_LABEL.fullmatch(cell(cells, 0)) for cells in students]
    prefixes = {label[1] if label else "" for label in labels}
    has_times = _time_columns(table, students, grade + 1)[1] is not None
    has_a_status = _status_column(table, students, grade) is not None
    is_numbered = len(prefixes) == 1 and "" not in prefixes
    return is_numbered and (has_times or has_a_status)


def _has_one_maximum(students: Sequence[list[str]], column: int) -> bool:
    maxima = {parse_number(cell(cells, column)) for cells in students}
    return len(maxima) == 1 and None not in maxima


def _decimal(table: Table, most: str, columns: Sequence[int]) -> str:
    if is_ambiguous(most) and len(most) > len("1,000"):  # no assignment is out of 10,000 or more
        return most[-4]
    return exports.decimal_of(table, most, columns)


def _status_column(table: Table, students: Sequence[list[str]], grade: int) -> int | None:
    if in_english(table) or table.column("status") is not None:
        return table.column("status")
    chains = (n for n in range(grade) if all(" - " in cell(cells, n) for cells in students))
    return next(chains, None)


def _lock_column(students: Sequence[list[str]], most: int) -> int | None:
    """It follows the maximum, or the state of the marking workflow."""
    near = (most + 1, most + 2)
    return next((n for n in near if any(heading(cell(c, n)) in _NO for c in students)), None)


def _time_columns(
    table: Table, students: Sequence[Sequence[str]], most: int
) -> tuple[int | None, int | None]:
    """`Last modified (submission)` and `Last modified (grade)`, which come in that order."""
    if in_english(table):
        return table.column("last modified (submission)"), table.column("last modified (grade)")

    def holds_times(column: int) -> bool:
        texts = (cell(cells, column) for cells in students)
        return all(text == "-" or (len(text) < 60 and _DATE.search(text)) for text in texts)

    found = list(filter(holds_times, range(most + 1, len(table.header))))
    return found[0] if len(found) > 1 else None, found[-1] if found else None


def _time(text: str) -> datetime | None:
    if len(text) > 1:
        for form in _TIME_FORMATS:
            with suppress(ValueError):
                return datetime.strptime(" ".join(text.split()), form)
    return None


def possible_times(stamp: str) -> Iterator[datetime]:
    """Each time that a date in an unknown language could be. Only its numbers can be read.

    >>> [str(time) for time in possible_times("Dienstag, 31. Dezember 2026, 14:32")][-2:]
    ['2026-10-31 14:32:00', '2026-12-31 14:32:00']
    """
    year = re.search(r"(?<!\d)20\d\d(?!\d)", stamp)
    time = year and re.search(r"(\d\d?)[:.](\d\d)(?!\d)", stamp[year.end() :])
    if year and time:
        days = re.findall(r"\d+", stamp.replace(year[0], " ").replace(time[0], " "))
        for day, month in product(days, range(1, 13)):
            with suppress(ValueError, OverflowError):
                yield datetime(int(year[0]), month, int(day), int(time[1]), int(time[2]))


def _with_status(row: Row, status: str) -> Row:
    """From a status such as `Submitted for grading - 2 hours 5 mins late`."""
    parts = status.lower().split(" - ")
    is_reopened = "reopened" in parts[0]
    submitted = {"submitted": True, "no": False}.get(parts[0].partition(" ")[0])
    until = next((part.partition(":")[2] for part in parts if part.startswith("extension")), None)
    row = replace(
        row,
        submitted=False if is_reopened else submitted,  # a reopened attempt starts empty
        draft="draft" in parts[0],
        is_reopened=is_reopened,
        minutes_late=0,
        is_extended=until is not None,
        extension=_time(until or ""),
    )
    said = next((part for part in parts if re.search(r"\b(late|overdue)\b", part)), None)
    if not said:
        return row
    if "overdue" in said:  # that counts up to now, not to a hand-in
        return replace(row, minutes_late=None)
    amounts = re.findall(rf"(\d+)\s*({'|'.join(_MINUTES)})", said)
    minutes = sum(int(amount) * _MINUTES[unit] for amount, unit in amounts)
    left_out = _MINUTES["hour"] if minutes >= _MINUTES["day"] else 0
    known = minutes if amounts else None
    return replace(row, late=True, minutes_late=known, minutes_left_out=left_out)


def _with_foreign_status(row: Row, status: str) -> Row:
    """In any language, lateness is a further part with a number. An extension's is a date."""
    further = status.split(" - ")[1:]
    may_be_late = any(re.search(r"\d", part) and not _DATE.search(part) for part in further)
    until = next(filter(_DATE.search, further), "")
    minutes = None if may_be_late else 0
    return replace(row, minutes_late=minutes, is_extended=bool(until), extension_stamp=until)


def sign_of_another(old: Gradebook, new: Gradebook) -> str:
    """Moodle numbers its participants afresh for each assignment."""
    pairs = [
        (before[0], row)
        for row in new.rows
        if len(before := old.with_login(row.logins[0]) if row.logins else old.called(row.name)) == 1
    ]
    moved = [(before, row) for before, row in pairs if before.id != row.id]
    if len(moved) > len(pairs) / 2:
        was, now = moved[0]
        return f"{who(was)} is {now.label} in it"
    return ""
