"""Moodle's download of submissions: whose each folder is, and how feedback goes back to it."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from grader.common.table import cell, heading
from grader.evidence.model import Files
from grader.intake.entries import Entry
from grader.lms.moodle.worksheet import is_foreign, name_column
from grader.lms.system import (
    Claim,
    Feedback,
    Gradebook,
    Id,
    IdKind,
    Match,
    Row,
    Sender,
    letters,
    one_row,
    who,
    words,
)

NAME = "Moodle"
_ENTRY = re.compile(r"(.*?)_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
_ALL_PARTICIPANTS = (
    "If a group or a filter is selected, Moodle exports only those rows. Choose "
    '"All participants", and export the worksheet again.'
)
Teams = dict[str, dict[str, list[Row]]]  # rows by their team's letters in a zip, then by its name


def claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    """`Name_NUMBER_assignsubmission_file`, as a folder or as the start of a file's name."""
    found = [match for entry in tops if (match := _ENTRY.fullmatch(entry.name))]
    owners = {match[1]: _fields(match[1]) for match in found}
    uses = Counter(numbers for _, numbers in owners.values())
    senders = {}
    for owner, (names, numbers) in owners.items():
        # A name can change between downloads, as when blind marking ends.
        key = "_".join(numbers) if numbers and uses[numbers] == 1 else owner
        id_ = Id(IdKind.PARTICIPANT, numbers[0]) if numbers else Id(IdKind.GROUP, names[0])
        senders[owner] = Sender(NAME, key, id_, names[0], names, numbers)
    return {match[0]: Claim(senders[match[1]], match[2] or "") for match in found}


def _fields(owner: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the numbers. Some sites add a username or a student number."""
    fields = owner.split("_")
    if all(field.isdecimal() for field in fields):  # a team may be called `7`
        return (fields[0],), tuple(fields[1:])
    names = tuple(field for field in fields if not field.isdecimal())
    return names, tuple(field for field in fields if field.isdecimal())


def matches(senders: Sequence[Sender], book: Gradebook) -> list[Match]:
    """Each sender's rows: a team's by its name, and a participant's by number and name."""
    if book.lms.name != NAME:
        return [Match() for _ in senders]
    teams = _teams(book, [sender.name for sender in senders])
    strict = not _surely_no_teams(book)
    return [
        _team(sender, alike)
        if (alike := teams.get(letters(sender.name)))
        else _participant(sender, book, strict)
        for sender in senders
    ]


def _spellings(team: str) -> set[str]:
    """How a zip may write a team's name: Moodle escapes it, then drops the punctuation."""
    escaped = html.escape(team, quote=False)
    forms = (team, escaped, escaped.replace('"', "&quot;"))
    return {heading(re.sub(r"""[&<>"`|':\\/*?.]""", "", form)) for form in forms}


def _teams(book: Gradebook, names: Sequence[str]) -> Teams:
    """The teams, from whichever column holds most of the download's names. Empty if none does."""
    wanted, columns = set(map(letters, names)), [[row.team for row in book.rows]]
    if is_foreign(book):
        table, grade = book.sheet.table, book.sheet.item.column
        places = (n for n in range(1, grade) if n != name_column(table))
        columns = [[cell(row.cells, n) for row in book.rows] for n in places]
    found: list[Teams] = []
    for column in columns:
        members = defaultdict(list)
        for row, team in zip(book.rows, column, strict=True):
            members[team].append(row)
        teams: Teams = defaultdict(dict)
        for team in filter(None, members):
            for spelling in _spellings(team):
                teams[letters(spelling)][team] = members[team]
        if teams.keys() & wanted:
            found.append(dict(teams))
    return max(found, key=lambda teams: len(teams.keys() & wanted), default={})


def _team(sender: Sender, alike: dict[str, list[Row]]) -> Match:
    same = [team for team in alike if _spellings(team) & _spellings(sender.name)] or list(alike)
    rows = tuple(row for team in same for row in alike[team])
    id_ = Id(IdKind.GROUP, sender.id.text)
    if len(same) > 1:
        doubt = f"the teams {' and '.join(f'`{team}`' for team in same)} look alike in a zip"
        return Match(doubt=doubt, likely=rows, id=id_)
    if not sender.numbers:
        return default_group(same[0], rows, id_)
    return Match(rows, id=id_, name=same[0])


def default_group(name: str, rows: tuple[Row, ...], id_: Id) -> Match:
    """The hand-in of Moodle's team that has no number."""
    doubt = f"`{name}` is everyone who is in no team, and any of them may have handed it in"
    return Match(doubt=doubt, likely=rows, id=id_)


def _participant(sender: Sender, book: Gradebook, strict: bool) -> Match:
    numbered = [row for n in sender.numbers for row in book.with_id(Id(IdKind.PARTICIPANT, n))]
    found = one_row([row for row in numbered if _is_named(row, sender.names, strict)])
    if found.rows:
        (row,) = found.rows
        is_blind = letters(sender.name) == _word_for_participant(row)
        name = sender.name if is_blind and is_foreign(book) else ""
        return Match(found.rows, id=row.id, name=name)
    if numbered and not found.doubt:
        other = who(numbered[0])
        doubt = f"its number is that of {other}, who has another name, so it may be a team's"
        return Match(doubt=doubt, likely=tuple(numbered))
    return found if numbered else Match(advice=_ALL_PARTICIPANTS)


def _word_for_participant(row: Row) -> str:
    return letters(row.label.rstrip("0123456789"))


def _is_named(row: Row, names: Sequence[str], strict: bool) -> bool:
    """Whether a download's name bears out its number. If `strict`, it must be the whole name."""
    if _word_for_participant(row) in map(letters, names):
        return True
    for name in names:
        # Older sites write `Team-Member` for each member of a team.
        if row.name and (words(name) == words(row.name) or name.endswith(f"-{row.name}")):
            return True
        if not strict and words(name) & words(row.name):
            return True
    return not strict and not row.name


def _surely_no_teams(book: Gradebook) -> bool:
    return not is_foreign(book) and not any(row.team for row in book.rows)


def feedback(sent: Feedback) -> Files:
    """The report, in a folder for each number that Moodle will read as this hand-in's."""
    name = sent.match.name or sent.sender.name
    plain = "".join(c if c.isalnum() or c in "-'" else " " for c in name).strip() or "Participant"
    return {f"{plain}_{n}_assignsubmission_file_/feedback.html": sent.page for n in _numbers(sent)}


def _numbers(sent: Feedback) -> Sequence[str]:
    """In a team assignment Moodle reads the number as a group's, so no participant's will do."""
    sender, match, book = sent.sender, sent.match, sent.book
    only_number = sender.numbers if len(sender.numbers) == 1 else ()
    if not book or book.lms.name != NAME:  # it reads a number back just as it wrote it
        return only_number if sender.lms == NAME else ()
    if match.id and match.id.kind == IdKind.GROUP:
        return only_number if match.rows else ()
    if _surely_no_teams(book) or (match.id and is_foreign(book)):
        return [row.id.text for row in match.rows]
    return ()
