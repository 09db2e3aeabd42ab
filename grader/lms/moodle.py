"""Moodle: "Download all submissions", the offline grading worksheet and the feedback files zip."""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.errors import InputError
from grader.intake.entries import Entry
from grader.lms import system
from grader.lms.system import Claim, Feedback, Gradebook, Id, IdKind, Lms, Row, letters, who
from grader.model import Files
from grader.table import Table, cell, heading

_ENTRY = re.compile(r"(.*?)_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
_MINUTES = {"year": 525_600, "day": 1440, "hour": 60, "min": 1, "sec": 1 / 60}
Teams = dict[str, dict[str, list[Row]]]  # rows by their team's letters, then by its full name


# The worksheet


def _gradebook(table: Table, column: str | None, last_used: str | None) -> Gradebook:
    known = last_used if last_used and table.column(last_used) is not None else None
    grade = system.named_column(table, column or known or "Grade")
    # In another language, columns are found by their places.
    identifier, most = table.column("identifier") or 0, table.column("maximum grade")
    most = grade + 1 if most is None else most
    status, lock = table.column("status"), table.column("grade can be changed")
    name, logins, english = _name_column(table), system.logins(table), _in_english(table)
    rows = []
    for line, cells in table.rows:
        if number := re.search(r"\d+$", label := cell(cells, identifier)):
            said = cell(cells, status).lower() if english else ""
            addresses = (text.strip() for text in cells[:grade] if re.fullmatch(r"\S+@\S+", text))
            minutes = _minutes_late(said) if english else _foreign_lateness(cells[:grade])
            row = Row(
                line,
                cells,
                Id(IdKind.PARTICIPANT, number[0]),
                label,
                cell(cells, name),
                (*logins(cells), *addresses),
                system.maximum(table, line, cell(cells, most)),
                late=bool(re.search(r"\blate\b", said)),
                minutes_late=None if english and status is None else minutes,
                draft="draft" in said or "reopened" in said,
                locked=heading(cell(cells, lock)) == "no",
            )
            rows.append(row)
    if not rows:
        raise InputError(f"{table.path} has no row with an identifier such as `Participant 4821`.")
    decimal, comments = (
        system.decimal_mark(cell(rows[0].cells, most)),
        table.column("feedback comments"),
    )
    every_column = range(len(table.header))
    return Gradebook(MOODLE, table, rows, grade, comments, decimal, every_column, table.delimiter)


def _in_english(table: Table) -> bool:
    return table.column("identifier") is not None and table.column("grade") is not None


def _name_column(table: Table) -> int | None:
    if _in_english(table):
        return table.column("full name")
    second = [cell(cells, 1) for _, cells in table.rows]  # unless marking is blind
    return 1 if len(set(second)) > len(second) / 2 else None


def _minutes_late(status: str) -> float | None:
    """From a status such as `Submitted for grading - 2 hours 5 mins late`."""
    parts = [part for part in status.split(" - ") if re.search(r"\b(late|overdue)\b", part)]
    if not parts:
        return 0
    amounts = re.findall(rf"(\d+)\s*({'|'.join(_MINUTES)})", parts[0])
    if not amounts or "overdue" in parts[0]:  # that counts up to now, not to a hand-in
        return None
    return sum(int(amount) * _MINUTES[unit] for amount, unit in amounts)


def _foreign_lateness(cells: Sequence[str]) -> float | None:
    """In any language, a late status has a further part, with a number in it."""
    return None if any(re.search(r" - .*\d", text) for text in cells) else 0


# The download


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    """`Name_NUMBER_assignsubmission_file`, as a folder or as the start of a file's name."""
    matches = [match for entry in tops if (match := _ENTRY.fullmatch(entry.name))]
    owners = {match[1]: _fields(match[1]) for match in matches}
    book = book if book and book.lms is MOODLE else None
    teams = _teams(book, [names[0] for names, _ in owners.values()]) if book else {}
    claims = {owner: _claim(*fields, book, teams) for owner, fields in owners.items()}
    return {
        match[0]: claims[match[1]]._replace(
            inner=match[2] or "", as_downloaded=owners[match[1]][0][0]
        )
        for match in matches
    }


def _fields(owner: str) -> tuple[list[str], list[str]]:
    """The names and the numbers. Some sites add a username or a student number."""
    fields = owner.split("_")
    names = [field for field in fields if not field.isdecimal()] or fields[:1]
    return names, [field for field in fields[fields[0] in names :] if field.isdecimal()]


def _teams(book: Gradebook, names: Sequence[str]) -> Teams:
    """The teams, from whichever column holds most of the download's names. Empty if none does."""
    table, wanted = book.table, set(map(letters, names))
    others = [column for column in range(1, book.grade) if column != _name_column(table)]
    columns = [table.column("group")] if _in_english(table) else others
    found: list[Teams] = []
    for column in columns:
        teams: Teams = defaultdict(lambda: defaultdict(list))
        for row in filter(lambda row: cell(row.cells, column), book.rows):
            teams[letters(cell(row.cells, column))][cell(row.cells, column)].append(row)
        found += [dict(teams)] if teams.keys() & wanted else []
    return max(found, key=lambda teams: len(teams.keys() & wanted), default={})


def _as_in_a_zip(name: str) -> str:
    return heading(re.sub(r"""[&<>"`|':\\/*?.]""", "", name))


def _claim(names: list[str], numbers: list[str], book: Gradebook | None, teams: Teams) -> Claim:
    name, number = names[0], next(iter(numbers), "")
    if alike := teams.get(letters(name)):
        same = [team for team in alike if _as_in_a_zip(team) == _as_in_a_zip(name)] or list(alike)
        claim = Claim(Id(IdKind.GROUP, number or name), name, return_as=number * (not numbers[1:]))
        if same[1:]:
            doubt = f"the teams {' and '.join(f'`{team}`' for team in same)} look alike in a zip"
            return claim._replace(doubt=doubt)
        return claim._replace(name=same[0], rows=alike[same[0]])
    unplaced = Claim(Id(IdKind.PARTICIPANT if numbers else IdKind.GROUP, number or name), name)
    if not book:  # Moodle reads the number back just as it wrote it, whatever its kind
        return unplaced._replace(return_as=number * (not numbers[1:]))
    numbered = [row for n in numbers for row in book.with_id(Id(IdKind.PARTICIPANT, n))]
    strict = not _surely_no_teams(book)
    rows, doubt = system.one_row([row for row in numbered if _is_named(row, names, strict)])
    if rows:
        anonymous = letters(name) == letters(rows[0].label.rstrip("0123456789"))
        shown = name if anonymous and not _in_english(book.table) else rows[0].name or name
        return Claim(rows[0].id, shown, rows=rows, return_as=rows[0].id.text * (not teams))
    if numbered and not doubt:
        doubt = (
            f"its number is that of {who(numbered[0])}, who has another name, so it may be a team's"
        )
    return unplaced._replace(doubt=doubt)


def _is_named(row: Row, names: Sequence[str], strict: bool) -> bool:
    """Whether a download's name bears out its number. If `strict`, it must be the whole name."""

    def words(text: str) -> set[str]:
        return set(filter(None, map(letters, heading(text).split())))

    blind = letters(row.label.rstrip("0123456789"))
    if blind in map(letters, names):
        return True
    for name in names:
        # Older sites write `Team-Member` for each member of a team.
        if row.name and (words(name) == words(row.name) or name.endswith(f"-{row.name}")):
            return True
        if not strict and words(name) & words(row.name):
            return True
    return not strict and not row.name


def _feedback(feedback: Feedback) -> Files:
    """In a team assignment Moodle reads the number as a group's, so no participant's will do."""
    claim, book = feedback.claim, feedback.book
    number = claim.return_as if claim.id.kind in (IdKind.PARTICIPANT, IdKind.GROUP) else ""
    if not number and claim.rows and book and book.lms is MOODLE and _surely_no_teams(book):
        number = claim.rows[0].id.text
    name = "".join(c if c.isalnum() or c in "-'" else " " for c in claim.name).strip()
    folder = f"{name or 'Participant'}_{number}_assignsubmission_file_"
    return {f"{folder}/feedback.html": feedback.page} if number else {}


def _surely_no_teams(book: Gradebook) -> bool:
    group = book.table.column("group")
    return _in_english(book.table) and not any(cell(row.cells, group) for row in book.rows)


MOODLE = Lms(
    "Moodle",
    _claims,
    is_header=lambda headings: "identifier" in headings,
    gradebook=_gradebook,
    feedback=_feedback,
    how_to_upload='with "Upload multiple feedback files in a zip"',
)
