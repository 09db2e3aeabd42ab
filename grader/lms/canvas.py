"""Canvas: the bulk download, the gradebook's export and import, and "Re-upload submissions"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.common.disk import zipped
from grader.common.errors import InputError
from grader.common.table import Table, cell, heading
from grader.evidence.model import Files
from grader.intake.entries import Entry
from grader.lms import exports
from grader.lms.system import (
    Claim,
    Feedback,
    Gradebook,
    GroupGrades,
    Id,
    IdKind,
    Item,
    Lms,
    Match,
    Row,
    Sender,
    Spreadsheet,
    Wanted,
    letters,
    one_row,
)

_NAME = "Canvas"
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
_ITEM = re.compile(r"(?s)(.*?)\s*\((\d+)\)\s*")
_TAIL = r"_(?:(?P<file>[1-9]\d*)_(?P<inner>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?is)(?P<late>late_)?anon_(?P<id>(?!late_)[a-z0-9]+){_TAIL}")
_IDS = re.compile(rf"(?is)(?P<late>_late)?_(?P<id>[1-9]\d*){_TAIL}")
_POSTING = {"manual posting", "muted"}
_CANVAS_OWN = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_DATE = re.compile(r"(19|20)\d\d_\d\d?_\d\d?(?!\d)")


# The gradebook


def _gradebook(table: Table, wanted: Wanted) -> Gradebook:
    points = next((c for _, c in table.rows if "points possible" in map(heading, c)), None)
    if not points:
        raise InputError(f"{table.path} has no `Points Possible` row, so the maximum is unknown.")
    identifier = table.column("id")
    students = [cells for _, cells in table.rows if cell(cells, identifier)]
    items = _items(table, points)
    item = exports.choose(table, items, students, wanted)
    identity = [n for n, title in enumerate(table.header) if heading(title) in _IDENTITY]
    scores = [n for n in range(len(table.header)) if n not in identity]
    decimal = exports.decimal_of(table, cell(points, item.column), scores)
    most = exports.maximum(table, cell(points, item.column), decimal)
    name, logins = exports.names(table, "student", "lastname", "firstname"), exports.logins(table)
    known_as = exports.identity(table)

    def row_of(cells: list[str]) -> Row:
        number, grade = cell(cells, identifier).removesuffix(".0"), cell(cells, item.column)
        closed = f"says {grade}" if grade.upper() in ("EX", "N/A") else ""
        id_, given = Id(IdKind.USER, number), "" if grade == "-" else grade
        return Row(
            cells=cells,
            id=id_,
            label=number,
            name=name(cells),
            logins=logins(cells),
            identity=known_as(cells),
            maximum=most,
            grade=given,
            closed=closed,
        )

    sheet = Spreadsheet(
        table=table,
        item=item,
        # An import posts every cell that differs from the live score, so no other column goes back.
        returned_columns=[*identity, item.column],
        delimiter=table.delimiter if table.delimiter in ",;" else ",",
        leading_rows=[c for _, c in table.rows if c is points or _POSTING & set(map(heading, c))],
        other_items=items,
        key_columns=[n for n in identity if "id" in heading(table.header[n]).split()],
    )
    return replace(
        exports.gradebook(CANVAS, sheet, list(map(row_of, students)), decimal),
        why_not_imported=_why_not_imported(item),
        assignment=item.key if item.key.isdecimal() else "",
        group_grades=GroupGrades.UNKNOWN,
    )


def _why_not_imported(item: Item) -> str:
    if found := _CANVAS_OWN.search(item.title):
        return (
            f'Canvas would pass over the column `{item.title}`, as it takes any with "{found[0]}" '
            "in its name for one of its own. Rename the assignment in Canvas, and export again."
        )
    return ""


def _items(table: Table, points: list[str]) -> list[Item]:
    """The assignments. Those of a true export have their id after their title."""
    titles = {
        column: title.strip()
        for column, title in enumerate(table.header)
        if heading(title) not in ("", *_IDENTITY) and "read only" not in cell(points, column)
    }
    found = {column: _ITEM.fullmatch(title) for column, title in titles.items()}
    with_ids = [Item(column, each[1], each[2]) for column, each in found.items() if each]
    return with_ids or [Item(column, title, title) for column, title in titles.items()]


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
            sender = Sender(_NAME, f"anon {match['id']}", Id(IdKind.ANONYMOUS, match["id"]), "anon")
            late = bool(match["late"])
            claims[entry.name] = Claim(sender, match["inner"], late=late, return_as=entry.name)
        elif options := list(_readings(entry.name[:300])):
            readings[entry.name] = [option for option in options if option.late] or options
    uses = Counter(option.file for options in readings.values() for option in options)
    for name, options in readings.items():  # no two files share an id
        claims[name] = _claim([each for each in options if uses[each.file] == 1] or options, book)
    names = defaultdict(set)
    for claim in claims.values():
        names[claim.sender.id].add(claim.sender.name)
    # One id with two names: these are some other numbers.
    return {entry: claim for entry, claim in claims.items() if len(names[claim.sender.id]) == 1}


def _claim(options: list[_Reading], book: Gradebook | None) -> Claim:
    """The reading that the gradebook bears out. Or else a guess: names seldom hold long numbers."""
    borne_out = [each for each in options if book and _own_rows(each.name, each.user, book)]
    long_ids = [each for each in options if len(each.user) >= 4]
    best = (borne_out or long_ids or options[-1:])[0]
    names, numbers = tuple(each.name for each in options), tuple(each.user for each in options)
    sender = Sender(_NAME, best.user, Id(IdKind.USER, best.user), best.name, names, numbers)
    # Canvas takes the first two numbers of a returned name for the ids, so the name has none.
    plain = re.sub(r"[^a-z]", "", best.name) or "student"
    returned = f"{plain}_{best.user}_{best.file}_{best.inner}"
    return Claim(sender, best.inner, late=best.late, return_as=returned)


def _own_rows(name: str, user: str, book: Gradebook) -> list[Row]:
    rows = book.with_id(Id(IdKind.USER, user))
    return [row for row in rows if letters(row.name) == letters(name)]


def _match(sender: Sender, book: Gradebook) -> Match:
    readings = zip(sender.names, sender.numbers, strict=True)
    if own := [row for name, user in readings for row in _own_rows(name, user, book)]:
        return one_row(own)
    listed = tuple(row for user in sender.numbers for row in book.with_id(Id(IdKind.USER, user)))
    if any(row.id != sender.id for row in listed):
        doubt = "its file's name has several numbers that could be the student's id"
        return Match(doubt=doubt, likely=listed)
    if len(listed) != 1:
        return one_row(listed)
    return Match(listed, may_be_a_team=True)


def _feedback(feedback: Feedback) -> Files:
    """Canvas shows a returned file under the student's own name for it, so it keeps its type."""
    if feedback.match.doubt:
        return {}
    return {
        name: zipped(files) if name.lower().endswith(".zip") else next(iter(files.values()))
        for name, files in feedback.commented().items()
    }


CANVAS = Lms(
    _NAME,
    _claims,
    lambda senders, book: [_match(sender, book) for sender in senders],
    distinctive=False,
    is_header=lambda headings: "id" in headings and bool({"student", "lastname"} & set(headings)),
    gradebook=_gradebook,
    how_to_export='In Grades, choose "Export" again.',
    feedback=_feedback,
    individual_grading="Assign Grades to Each Student Individually",
    upload_step=lambda book, regrade: (
        'Give it to "Import" in the gradebook, and read the preview. Canvas posts the grades to '
        "students at once, unless the assignment's posting policy is manual."
    ),
    feedback_step=lambda book: (
        'Give it to "Re-upload submissions" on the assignment\'s page. Do so only once, as each '
        "upload adds another comment."
    ),
)
