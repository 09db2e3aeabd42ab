"""Canvas: the bulk download, the gradebook's export and import, and "Re-upload submissions"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from statistics import median
from typing import NamedTuple

from grader.disk import zipped
from grader.errors import InputError
from grader.intake.entries import Entry
from grader.lms import system
from grader.lms.system import Claim, Feedback, Gradebook, Id, IdKind, Lms, Row, letters
from grader.model import Files
from grader.table import Table, cell, heading, parse_number

_IDENTITY = (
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
_TAIL = r"_(?:(?P<file>[1-9]\d*)_(?P<inner>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?is)(?P<late>late_)?anon_(?P<id>(?!late_)[a-z0-9]+){_TAIL}")
_IDS = re.compile(rf"(?is)(?P<late>_late)?_(?P<id>[1-9]\d*){_TAIL}")
_DATE = re.compile(r"(19|20)\d\d_\d\d?_\d\d?(?!\d)")


# The gradebook


def _gradebook(table: Table, column: str | None, last_used: str | None) -> Gradebook:
    points = [(n, cells) for n, cells in table.rows if "points possible" in map(heading, cells)]
    if not points:
        raise InputError(f"{table.path} has no `Points Possible` row, so the maximum is unknown.")
    identifier = table.column("id")
    students = [(line, cells) for line, cells in table.rows if cell(cells, identifier)]
    if not column and last_used and table.column(last_used) is not None:
        column = last_used
    grade = (
        system.named_column(table, column) if column else _assignment(table, points[0][1], students)
    )
    text = cell(points[0][1], grade)
    maximum, logins = system.maximum(table, points[0][0], text), system.logins(table)
    names = [table.column(name) for name in ("student", "lastname", "firstname")]
    rows = []
    for line, cells in students:
        number = cell(cells, identifier).removesuffix(".0")
        name = ", ".join(filter(None, (cell(cells, at) for at in names)))
        rows.append(Row(line, cells, Id(IdKind.USER, number), number, name, logins(cells), maximum))
    # An import posts every cell that differs from the live score, so no other column goes back.
    kept = [i for i, title in enumerate(table.header) if heading(title) in _IDENTITY]
    delimiter = table.delimiter if table.delimiter in ",;" else ","
    decimal = system.decimal_mark(text)
    return Gradebook(CANVAS, table, rows, grade, None, decimal, [*kept, grade], delimiter)


def _assignment(table: Table, points: list[str], students: list[tuple[int, list[str]]]) -> int:
    """The column of this assignment, if no other can be."""
    titles = {i: t for i, t in enumerate(table.header) if heading(t) not in ("", *_IDENTITY)}
    titles = {i: t for i, t in titles.items() if "read only" not in cell(points, i)}
    titles = {i: t for i, t in titles.items() if re.search(r"\(\d+\)\s*$", t)} or titles
    grades = {i: (parse_number(cell(cells, i)) for _, cells in students) for i in titles}
    empty = {i for i in titles if all(grade is None for grade in grades[i])}
    match [i for i, title in titles.items() if "knight" in title.lower()]:
        case [knight]:
            has_a_sequel = knight not in empty or re.search(r"(?i)\bparts?\b", titles[knight])
            if not (has_a_sequel and empty - {knight}):
                return knight
        case [] if len(titles) == len(empty) == 1:
            return empty.pop()
    choices = "; ".join(f"{t} ({'empty' if i in empty else 'graded'})" for i, t in titles.items())
    raise InputError(
        f"Name this assignment's column in {table.path} with --column, so that no other "
        f"assignment's grades are touched. It has: {choices or 'no assignment'}."
    )


# The download


class _Reading(NamedTuple):
    """One way to read `name[_LATE]_USER_FILE_inner`. The name and `inner` may hold numbers too."""

    name: str
    late: bool
    user: str
    file: str
    inner: str | None


def _readings(entry: str) -> Iterator[_Reading]:
    for start in (match.start() for match in re.finditer("_", entry)):
        match = _IDS.fullmatch(entry, start)
        if match and not _DATE.match(entry, match.start("id")):
            late = bool(match["late"])
            yield _Reading(entry[:start], late, match["id"], match["file"] or "", match["inner"])
            if late:  # the id comes straight after that word
                return


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    claims, readings = {}, {}
    for entry in (entry for entry in tops if entry.read or entry.error):
        if match := _ANONYMOUS.fullmatch(entry.name):
            id_, late = Id(IdKind.ANONYMOUS, match["id"]), bool(match["late"])
            claims[entry.name] = Claim(id_, "anon", match["inner"], late=late, return_as=entry.name)
        elif options := list(_readings(entry.name[:300])):
            readings[entry.name] = [option for option in options if option.late] or options
    # No two files share an id, and the ids of one assignment's files are of much the same size.
    uses = Counter(option.file for options in readings.values() for option in options)
    sure = [
        int(options[0].file) for options in readings.values() if not options[1:] and options[0].file
    ]
    typical = median(sure) if sure else None
    for name, options in readings.items():
        options = [option for option in options if uses[option.file] == 1] or options
        claims[name] = _claim(options, typical, book)
    names = defaultdict(set)
    for claim in claims.values():
        names[claim.id].add(claim.as_downloaded)
    # One id with two names: these are some other numbers.
    return {entry: claim for entry, claim in claims.items() if len(names[claim.id]) == 1}


def _claim(options: list[_Reading], typical: float | None, book: Gradebook | None) -> Claim:
    def rows_of(option: _Reading) -> list[Row]:
        return book.with_id(Id(IdKind.USER, option.user)) if book else []

    def is_own_name(option: _Reading) -> bool:
        return any(letters(row.name) == letters(option.name) for row in rows_of(option))

    def oddness(option: _Reading) -> float:
        size = log(int(option.file or 1))
        return abs(size - log(typical)) if typical else -size

    listed = list(filter(is_own_name, options)) or list(filter(rows_of, options))
    best = min(listed or options, key=oddness)
    rows, doubt = system.one_row([row for option in listed for row in rows_of(option)])
    if rows and best != min(options, key=oddness) and not is_own_name(best):
        rows, doubt = (), "its file's name has several numbers that could be the student's id"
    group = (
        f"Canvas names this hand-in `{best.name}`. If that is a group, one member's row is filled."
    )
    # Canvas takes the first two numbers of a returned name for the ids, so the name has none.
    returned = (
        f"{re.sub(r'[^a-z]', '', best.name) or 'student'}_{best.user}_{best.file}_{best.inner}"
    )
    return Claim(
        Id(IdKind.USER, best.user),
        rows[0].name if rows else best.name,
        best.inner,
        rows,
        doubt,
        note=group if rows and not is_own_name(best) else "",
        late=best.late,
        as_downloaded=best.name,
        return_as="" if doubt else returned,
    )


def _feedback(feedback: Feedback) -> Files:
    """Canvas shows a returned file under the student's own name for it, so it keeps its type."""
    return {
        name: zipped(files) if name.lower().endswith(".zip") else next(iter(files.values()))
        for name, files in feedback.commented().items()
    }


CANVAS = Lms(
    "Canvas",
    _claims,
    distinctive=False,
    is_header=lambda headings: "id" in headings and bool({"student", "lastname"} & set(headings)),
    gradebook=_gradebook,
    feedback=_feedback,
    how_to_upload='with "Re-upload submissions"',
)
