"""Brightspace: the download of submissions, the export of grades, and "Add Feedback Files"."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from grader.common.errors import InputError
from grader.common.table import Table, cell
from grader.evidence.model import Files
from grader.intake.entries import Entry
from grader.lms import exports
from grader.lms.system import (
    Claim,
    Feedback,
    Gradebook,
    Id,
    IdKind,
    Item,
    Lms,
    Match,
    Row,
    Sender,
    Spreadsheet,
    Wanted,
    one_row,
    words,
)

_NAME = "Brightspace"
_END = "End-of-Line Indicator"
_ITEM = re.compile(r"(?is)(.+?)\s+Points\s+Grade\s*(?:<.*>)?\s*")
_FIELD = r"(?:(?!- ).)"  # one character, short of the next separator
_ENTRY = re.compile(
    rf"(?s)(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    rf"(?P<time>{_FIELD}*?\b20\d\d\b{_FIELD}*?\d{_FIELD}*?))(?: - (?P<inner>.+)|(?P<zip>\.zip))?"
)
# Some sites write `STUDENT-ASSIGNMENT - LOGIN_Given_Family_TIME_file` instead.
_WITH_UNDERSCORES = re.compile(
    r"(?s)(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?)_(?P<time>[^_]*\b20\d\d\b[^_]+\d[^_]*?))"
    r"(?:_(?P<inner>.+)|(?P<zip>\.zip))?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(
    r"(?:(?P<month>[a-z]+)\.? (?P<day>\d\d?)|(?P<day_first>\d\d?) (?P<month_second>[a-z]+)\.?),? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?: ?(?P<half>[ap])\.?m\.?)?"
)


# The gradebook


def _is_header(headings: list[str]) -> bool:
    has_a_key = "orgdefinedid" in headings or "username" in headings
    return has_a_key and (_END.lower() in headings or any(map(_ITEM.fullmatch, headings)))


def _gradebook(table: Table, wanted: Wanted) -> Gradebook:
    keys = [n for n in map(table.column, ("username", "orgdefinedid")) if n is not None]
    students = [cells for _, cells in table.rows if any(cell(cells, key) for key in keys)]
    titles = {column: _ITEM.fullmatch(title) for column, title in enumerate(table.header)}
    items = [Item(column, found[1], found[1]) for column, found in titles.items() if found]
    if wanted.column and (short := re.fullmatch(r"(?i)(.+) Points Grade", wanted.column.strip())):
        wanted = wanted._replace(column=short[1])
    item = exports.choose(table, items, students, wanted)
    points = re.search(r"(?i)MaxPoints:\s*([\d.,]+)", table.header[item.column])
    if not points:
        raise InputError(
            f"{table.path}: the heading of `{item.title}` has no `MaxPoints`, so the maximum is "
            "unknown. Export the grades again, and leave the headings as they are."
        )
    decimal = exports.decimal_of(table, points[1], [each.column for each in items])
    most = exports.maximum(table, points[1], decimal)
    name, logins = exports.names(table, "last name", "first name"), exports.logins(table)
    identity = exports.identity(table)

    def row_of(cells: list[str]) -> Row:
        key = next(filter(None, (cell(cells, column) for column in keys))).removeprefix("#")
        known_as = tuple(filter(None, (login.removeprefix("#") for login in logins(cells))))
        grade = cell(cells, item.column)
        closed = f"says {grade}" if grade.lower() == "exempt" else ""
        return Row(
            cells=cells,
            id=Id(IdKind.LOGIN, key),
            label=key,
            name=name(cells),
            logins=known_as,
            identity=identity(cells),
            maximum=most,
            grade=grade,
            closed=closed,
        )

    # An unknown column can make a new grade item, so only these go back.
    end = [] if (column := table.column(_END)) is None else [column]
    returned = [*sorted(keys), item.column, *end]
    rows = list(map(row_of, students))
    sheet = Spreadsheet(
        table=table,
        item=item,
        returned_columns=returned,
        other_items=items,
        key_columns=keys,
    )
    return exports.gradebook(BRIGHTSPACE, sheet, rows, decimal)


# The download


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    """`STUDENT-ASSIGNMENT - [LOGIN - ]Name - TIME`, as a folder or the start of a file's name."""
    claims = {}
    for entry in tops:
        if match := _ENTRY.fullmatch(entry.name[:400]):
            has_a_login = re.fullmatch(r"(\S+) - (.+)", match["name"])
            login, name = has_a_login.groups() if has_a_login else ("", match["name"])
            separator = " - "
        elif match := _WITH_UNDERSCORES.fullmatch(entry.name[:400]):
            login, name = _login_and_name(match["name"], book)
            separator = "_"
        else:
            continue
        sender = Sender(_NAME, match["id"], Id(IdKind.LEARNER, match["id"]), name, login=login)
        inner = "work.zip" if match["zip"] else match["inner"] or ""
        returned = match["prefix"] + (separator if match["inner"] else "/")
        when = match["time"]
        claims[entry.name] = Claim(sender, inner, when, _time(when), return_as=returned)
    return claims


def _login_and_name(text: str, book: Gradebook | None) -> tuple[str, str]:
    """A login may hold underscores too, so the longest that the gradebook has is taken.

    >>> _login_and_name("A001_Sample_One", None), _login_and_name("Sample_One", None)
    (('A001', 'Sample One'), ('', 'Sample One'))
    """
    parts = text.split("_")
    lengths = range(len(parts) - 2, 0, -1)
    known = (n for n in lengths if book and book.with_login("_".join(parts[:n])))
    length = next(known, 1 if lengths else 0)
    return "_".join(parts[:length]), " ".join(parts[length:])


def _time(text: str) -> datetime | None:
    """A time that has lost its colon, if it is in English.

    >>> str(_time("Mar 9, 2026 405 PM")), str(_time("9 March 2026 0005"))
    ('2026-03-09 16:05:00', '2026-03-09 00:05:00')
    """
    if not (found := _TIME.fullmatch(" ".join(text.lower().split()))):
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    try:
        month = 1 + _MONTHS.index((found["month"] or found["month_second"])[:3])
        day = int(found["day"] or found["day_first"])
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None


def _matches(senders: Sequence[Sender], book: Gradebook) -> list[Match]:
    """No gradebook holds the download's number, so only a login or a whole name links the two."""
    rows_named = defaultdict(list)
    for row in book.rows:
        rows_named[words(row.name)].append(row)
    namesakes = Counter(words(sender.name) for sender in senders)

    def match(sender: Sender) -> Match:
        if sender.login and (rows := book.with_login(sender.login)):
            return one_row(rows)
        name = words(sender.name)
        rows = rows_named[name] if name else []
        if rows and namesakes[name] > 1:
            return Match(doubt="another hand-in has the same name", likely=tuple(rows))
        return one_row(rows)

    return list(map(match, senders))


def _feedback(sent: Feedback) -> Files:
    return {f"{prefix}feedback.html": sent.page for prefix in sent.return_as[:1]}


BRIGHTSPACE = Lms(
    _NAME,
    _claims,
    _matches,
    own_files=("index.html",),
    is_header=_is_header,
    gradebook=_gradebook,
    how_to_export='In Grades, choose "Export" again.',
    feedback=_feedback,
    upload_step=lambda book, regrade: (
        'Give it to "Import" in Grades, and read the preview. Brightspace publishes imported '
        "grades to students at once."
    ),
    feedback_step=lambda book: 'Give it to "Add Feedback Files" on the assignment\'s page.',
)
