"""Blackboard: the assignment file download, with its receipts, and working offline on grades."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from grader.common.errors import InputError
from grader.common.table import Table, cell, heading
from grader.common.text import text_in
from grader.intake.entries import Entry
from grader.lms import exports
from grader.lms.system import (
    Claim,
    Gradebook,
    Id,
    IdKind,
    Item,
    Lms,
    Row,
    Sender,
    Spreadsheet,
    Wanted,
    one_row,
)

_NAME = "Blackboard"
_IDENTITY = ("last name", "first name", "username", "student id")  # in this order, in any language
_ITEM = re.compile(
    r"(?s)(?P<title>.+?)\s*\[[^\[\]]*[:\uff1a](?P<worth>[^\[\]]*)\]\s*\|(?P<id>\d+)\s*"
)
# How the word for a score begins, in Blackboard's languages. A percentage or a letter has another.
_SCORE = re.compile(
    r"(?:score|puntuaci|puntaje|pontua|punteggio|punkte|punktzahl|ergebnis|note|poäng|poeng|point"
    r"|wynik|skóre|puan|sgôr|балл|得分|分数|分數|スコア|得点|점수|الدرجة)\w*"
)
# A new attempt keeps the grade that the last one had, as in `Needs Grading(7.00)`.
_STATUS_AND_GRADE = re.compile(r"[^\d()]+\(\s*(?P<grade>\d[\d.,]*)\s*\)")
_EXEMPT = re.compile(r"exempt|exent|exim|isent|esent|esoner|dispens|befreit|vrijgest|免除")
_AWAITS_A_MARK = ("-", "needs grading", "needs marking", "in progress")
# The word `attempt`, and the labels of a receipt, are in the site's language.
_ENTRY = re.compile(
    r"(?s)(?P<owner>.+?_.+?)_[^_\d]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<inner>.+)|\.txt)"
)
_LABEL = r"[^:\uff1a\n]{1,40}[:\uff1a] *"
_PERSON = re.compile(rf"(?m)^{_LABEL}(.{{0,200}}?) *\(([^()\n]+)\) *$")
_RENAMING = re.compile(rf"(?m)^[ \t]+{_LABEL}(.+)\n[ \t]+{_LABEL}(.+)")


# The gradebook


def _is_header(headings: list[str]) -> bool:
    """In another language, it is known by its grade columns, which follow those of identity."""
    first = next((n for n, title in enumerate(headings) if _ITEM.fullmatch(title)), None)
    return first is not None and ("username" in headings or first > _IDENTITY.index("username"))


def _in_english(table: Table) -> Table:
    """The export with English headings for its identity columns, to read it by."""
    if table.column("username") is not None:
        return table
    before_the_grades = list(takewhile(lambda title: not _ITEM.fullmatch(title), table.header))
    english = _IDENTITY[: len(before_the_grades)]
    return replace(table, header=[*english, *table.header[len(english) :]])


def _grade_in(text: str, in_english: bool = True) -> str:
    """The grade in a cell, without the status that may stand in its place or before it.

    >>> [_grade_in(text) for text in ("7.00", "Needs Grading", "In Progress(7.00)")]
    ['7.00', '', '7.00']
    """
    if found := _STATUS_AND_GRADE.fullmatch(text):
        return found["grade"]
    # In another language, words in a column of scores can only be a status.
    is_a_status = heading(text) in _AWAITS_A_MARK if in_english else not re.search(r"\d", text)
    return "" if is_a_status and not _EXEMPT.match(heading(text)) else text


def _gradebook(as_saved: Table, wanted: Wanted) -> Gradebook:
    table = _in_english(as_saved)
    username = table.column("username")
    students = [cells for _, cells in table.rows if cell(cells, username)]
    titles = {n: found for n, title in enumerate(table.header) if (found := _ITEM.fullmatch(title))}
    # A column that Blackboard works out itself is worth "up to" so much.
    items = [
        Item(column, found["title"], found["id"])
        for column, found in titles.items()
        if found["worth"].strip()[:1].isdigit()
    ]
    graded = [list(map(_grade_in, cells)) for cells in students]
    item = exports.choose(table, items, graded, wanted)
    points, _, display = titles[item.column]["worth"].strip().partition(" ")
    if display and not _SCORE.fullmatch(heading(display)):
        raise InputError(
            f"{table.path}: `{item.title}` is shown as {display[:40]}, so Blackboard would not "
            "read a grade as points. Have it shown as a score, and download it again. If that "
            "word means a score, download it in English."
        )
    decimal = exports.decimal_of(table, points, list(titles))
    most = exports.maximum(table, points, decimal)
    name, logins = exports.names(table, "last name", "first name"), exports.logins(table)
    known_as = exports.identity(table)

    def row_of(cells: list[str]) -> Row:
        user, grade = cell(cells, username), cell(cells, item.column)
        closed = f"says {grade}" if _EXEMPT.match(heading(grade)) else ""
        id_ = Id(IdKind.LOGIN, user)
        return Row(
            cells=cells,
            id=id_,
            label=user,
            name=name(cells),
            logins=logins(cells),
            identity=known_as(cells),
            maximum=most,
            grade=_grade_in(grade, in_english=table is as_saved),
            closed=closed,
        )

    identity = [n for n, title in enumerate(table.header) if heading(title) in _IDENTITY]
    rows, returned = list(map(row_of, students)), [*identity, item.column]
    sheet = Spreadsheet(
        table=as_saved,
        item=item,
        returned_columns=returned,
        other_items=items,
        key_columns=[n for n in (username, table.column("student id")) if n is not None],
    )
    return exports.gradebook(BLACKBOARD, sheet, rows, decimal)


# The download


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    """`Title_username_attempt_TIME_file`, and a receipt for each attempt."""
    matches = [(match, entry) for entry in tops if (match := _ENTRY.fullmatch(entry.name))]
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    for match, entry in matches:
        if match["inner"] is None and entry.read:
            with suppress(InputError):
                receipt = text_in(entry.read(64 * 1024))
                if (who := _PERSON.search(receipt)) and match["owner"].endswith(f"_{who[2]}"):
                    people[match["owner"]] = who[2], who[1]
                originals |= {new.strip(): old.strip() for old, new in _RENAMING.findall(receipt)}
    owners = {match["owner"] for match, _ in matches}
    titles = [owner.removesuffix(user) for owner, (user, _) in people.items()]
    title = titles[0] if titles else _title(owners, book)
    claims = {}
    for match, entry in matches:
        user, name = people.get(match["owner"], [match["owner"].removeprefix(title)] * 2)
        with suppress(ValueError):  # it is not a time after all
            claims[entry.name] = Claim(
                Sender(_NAME, user, Id(IdKind.LOGIN, user), name),
                match["inner"] and originals.get(entry.name, match["inner"]),
                attempt=match["time"],
                time=datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"),
            )
    return claims


def _title(owners: Collection[str], book: Gradebook | None) -> str:
    """Titles and usernames may both hold underscores, so this is a beginning that all share."""
    shared = os.path.commonprefix(list(owners))  # noqa: RUF071
    titles = [shared[: match.end()] for match in re.finditer("_", shared)]

    def known_logins(title: str) -> int:
        return sum(bool(book and book.with_login(owner.removeprefix(title))) for owner in owners)

    best = max(titles, key=known_logins, default="")
    return best if known_logins(best) or not titles else titles[-1]


BLACKBOARD = Lms(
    _NAME,
    _claims,
    lambda senders, book: [one_row(book.with_login(sender.id.text)) for sender in senders],
    is_header=_is_header,
    gradebook=_gradebook,
    how_to_export="In the gradebook, download the grades again.",
    upload_step=lambda book, regrade: (
        'Give it to "Upload" in the gradebook, and read the preview. Blackboard takes no '
        "feedback files in bulk, so send the reports yourself."
    ),
)
