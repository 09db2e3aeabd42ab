"""Fills in the instructor's own Moodle worksheet or Canvas export. No other cell changes."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.batch.table import Table, cell, heading, parse_number, read_table
from grader.errors import InputError, suggestion
from grader.model import Report, Student
from grader.reports.summary import one_line

_LOGINS = ("sis login id", "sis user id", "username", "id number", "email address")
_CANVAS_IDENTITY = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
)


@dataclass(frozen=True)
class Row:
    """One student's row."""

    line: int
    id: str
    name: str
    logins: tuple[str, ...]
    group: str
    maximum: float
    late: bool


@dataclass(frozen=True)
class Gradebook:
    """A gradebook, and the columns to fill."""

    lms: str
    table: Table
    rows: list[Row]
    grade: int
    comments: int | None
    decimal: str

    def match(self, students: Sequence[Student], layout: str) -> dict[Row, Student]:
        """Whose submission belongs in each row. A row with two candidates gets neither."""
        groups, ids, logins = defaultdict(list), defaultdict(list), defaultdict(list)
        for row in self.rows:
            groups[heading(row.group)].append(row)
            ids[row.id].append(row)
            for login in {*row.logins, *(login.partition("@")[0] for login in row.logins)}:
                logins[heading(login)].append(row)
        candidates = defaultdict(list)
        for student in students:
            # A team's number is a group id, which may equal some participant's id.
            team = (
                groups[heading(student.name)]
                if layout == "Moodle" and heading(student.name)
                else []
            )
            by_id = ids[student.id] if layout in (self.lms, "folders") else []
            if layout == "Moodle":
                by_id = [row for row in by_id if not row.group or _words(row) & _words(student)]
            by_login = logins[heading(student.id)] if layout not in ("Moodle", "Canvas") else []
            alone = by_login or by_id
            for row in team or (alone if len(alone) == 1 else []):
                candidates[row].append(student)
        return {row: found[0] for row, found in candidates.items() if len(found) == 1}

    def filled(self, reports: Mapping[Row, Report]) -> bytes:
        """The file to upload. Rows without a mark, and excused rows, stay as they were."""
        rows = {line: list(cells) for line, cells in self.table.rows}
        for row, report in reports.items():
            cells = rows[row.line]
            if report.total.score is None or cell(cells, self.grade).upper() == "EX":
                continue
            cells += [""] * (len(self.table.header) - len(cells))
            grade = report.total.score / report.total.max_score * row.maximum
            cells[self.grade] = f"{min(round(grade, 2), row.maximum):.2f}".replace(
                ".", self.decimal
            )
            if self.comments is not None:
                cells[self.comments] = html.escape(one_line(report), quote=False)
        return self.table.saved(rows.values())


def _words(person: Row | Student) -> set[str]:
    return set(re.findall(r"[^\W_]+", heading(person.name)))


def read_gradebook(path: Path, column: str | None) -> Gradebook:
    """Read a gradebook. `column` names the grade column where it cannot be told."""

    def is_canvas(row: list[str]) -> bool:
        return "id" in row and ("student" in row or "lastname" in row)

    def is_header(row: list[str]) -> bool:
        named = column is not None and heading(column) in row
        return is_canvas(row) or "identifier" in row or named

    wanted = (
        "of a Moodle worksheet (Identifier, Grade) or a Canvas export (Student, ID). "
        "For Moodle in another language, name the grade column with --column"
    )
    table = read_table(path, is_header, wanted)
    for line, cells in table.rows:
        if "".join(cells[len(table.header) :]).strip():
            raise InputError(f"{path} line {line} has more cells than the header.")
    return (_canvas if is_canvas(list(map(heading, table.header))) else _moodle)(table, column)


def _named_column(table: Table, name: str) -> int:
    titles = [heading(re.sub(r"\(\d+\)\s*$", "", title)) for title in table.header]
    unique = titles.index(heading(name)) if titles.count(heading(name)) == 1 else None
    if (found := table.column(name)) is None and (found := unique) is None:
        raise InputError(f"{table.path} has no column `{name}`.{suggestion(name, table.header)}")
    return found


def _maximum(table: Table, line: int, text: str) -> float:
    if (maximum := parse_number(text)) is None or maximum <= 0:
        why = "The assignment must be graded in points, not on a scale"
        raise InputError(f"{table.path} line {line}: the maximum grade is `{text[:40]}`. {why}.")
    return maximum


def _decimal(maximum: str) -> str:
    return "," if re.search(r",\d*$", maximum) else "."


def _logins(table: Table) -> list[int]:
    return [at for name in _LOGINS if (at := table.column(name)) is not None]


def _moodle(table: Table, column: str | None) -> Gradebook:
    grade = _named_column(table, column or "Grade")
    identifier, name = table.column("identifier") or 0, table.column("full name")
    group, status, logins = table.column("group"), table.column("status"), _logins(table)
    most = table.column("maximum grade")
    most = grade + 1 if most is None else most
    rows = [
        Row(
            line,
            found[0],
            cell(cells, name) or cell(cells, identifier),
            tuple(filter(None, (cell(cells, at) for at in logins))),
            cell(cells, group),
            _maximum(table, line, cell(cells, most)),
            bool(re.search(r"\blate\b", cell(cells, status), re.IGNORECASE)),
        )
        for line, cells in table.rows
        if (found := re.search(r"\d+$", cell(cells, identifier)))
    ]
    if not rows:
        raise InputError(f"{table.path} has no row with an identifier such as `Participant 4821`.")
    decimal = _decimal(cell(dict(table.rows)[rows[0].line], most))
    return Gradebook("Moodle", table, rows, grade, table.column("feedback comments"), decimal)


def _canvas(table: Table, column: str | None) -> Gradebook:
    grade = _named_column(table, column) if column else _assignment(table)
    points = [(n, cells) for n, cells in table.rows if "points possible" in map(heading, cells)]
    if not points:
        raise InputError(f"{table.path} has no `Points Possible` row, so the maximum is unknown.")
    text = cell(points[0][1], grade)
    maximum, logins = _maximum(table, points[0][0], text), _logins(table)
    identifier, name = table.column("id"), table.column("student", "lastname")
    rows = [
        Row(
            line,
            cell(cells, identifier).removesuffix(".0"),
            cell(cells, name),
            tuple(filter(None, (cell(cells, at) for at in logins))),
            "",
            maximum,
            False,
        )
        for line, cells in table.rows
        if cell(cells, identifier)
    ]
    return Gradebook("Canvas", table, rows, grade, None, _decimal(text))


def _assignment(table: Table) -> int:
    """The one column of a Canvas export that can be this assignment."""
    titles = {i: t for i, t in enumerate(table.header) if heading(t) not in ("", *_CANVAS_IDENTITY)}
    numbered = {i: t for i, t in titles.items() if re.search(r"\(\d+\)\s*$", t)} or titles
    likely = [i for i, title in numbered.items() if "knight" in title.lower()] or list(numbered)
    if len(likely) != 1:
        choices = "; ".join(numbered.values()) or "it has none"
        raise InputError(f"Name the assignment's column in {table.path} with --column: {choices}.")
    return likely[0]
