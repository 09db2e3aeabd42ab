"""What an LMS is, to the grader: how it names hand-ins, keeps grades and takes feedback."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import InputError, suggestion
from grader.intake.entries import Entry
from grader.model import Files
from grader.table import Table, cell, heading, parse_number

_LOGINS = ("sis login id", "sis user id", "username", "id number", "email address")


class IdKind(StrEnum):
    PARTICIPANT = auto()
    GROUP = auto()
    USER = auto()  # of Canvas
    ANONYMOUS = auto()
    LEARNER = auto()  # of Brightspace
    LOGIN = auto()
    FOLDER = auto()


class Id(NamedTuple):
    """An id and its kind, so that group 37 is never participant 37."""

    kind: IdKind
    text: str


@dataclass(frozen=True, eq=False)
class Row:
    """One student's row of a gradebook."""

    line: int
    cells: list[str]
    id: Id
    label: str  # the id as the gradebook writes it, such as "Participant 4821"
    name: str
    logins: tuple[str, ...]  # also id numbers and email addresses
    maximum: float
    late: bool = False
    minutes_late: float | None = None  # None where the row does not say
    draft: bool = False
    locked: bool = False


@dataclass(frozen=True)
class Gradebook:
    """A gradebook, and the columns to fill."""

    lms: "Lms"
    table: Table
    rows: list[Row]
    grade: int
    comments: int | None
    decimal: str
    kept_columns: Sequence[int]  # those that go back to the LMS
    delimiter: str  # one that the LMS reads

    @property
    def column(self) -> str:
        return self.table.header[self.grade].strip()

    def with_id(self, id_: Id) -> list[Row]:
        """The rows with this id, of this kind."""
        return self._index.get(id_, [])

    def with_login(self, text: str) -> list[Row]:
        """The rows with this login, id number or email address; or else with it before an @."""
        whole, start = (Id(IdKind.LOGIN, heading(text) + end) for end in ("", "@"))
        return self.with_id(whole) or self.with_id(start)

    @cached_property
    def _index(self) -> dict[Id, list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            logins = {heading(login) for login in row.logins}
            logins |= {login[: login.index("@") + 1] for login in logins if "@" in login}
            for key in (row.id, *(Id(IdKind.LOGIN, login) for login in logins)):
                index[key].append(row)
        return index


class Claim(NamedTuple):
    """Whose a top-level file or folder of a download is."""

    id: Id
    name: str
    inner: str | None = ""  # its name as handed in: "" for a mere wrapper, None for a receipt
    rows: Sequence[Row] = ()  # where its mark belongs
    doubt: str = ""  # why that is not certain, so that nothing is filled
    note: str = ""
    attempt: str = ""  # tells one attempt from another
    time: datetime | None = None
    late: bool | None = None  # None where the name does not say
    return_as: str = ""  # the name under which feedback goes back, if it can
    as_downloaded: str = ""  # the name in the download, where the gradebook's is shown instead


class Feedback(NamedTuple):
    """What one hand-in is sent."""

    claim: Claim
    book: Gradebook | None
    page: bytes
    commented: Callable[[], Mapping[str, Files]]  # their own files, by `return_as`


@dataclass(frozen=True)
class Lms:
    """One system."""

    name: str
    claims: Callable[[Sequence[Entry], Gradebook | None], Mapping[str, Claim]]
    distinctive: bool = True  # whether one such name is enough to go by
    own_files: tuple[str, ...] = ()  # what it adds to a download
    is_header: Callable[[list[str]], bool] = lambda headings: False
    # From the table, the column that was asked for and the one that was last used.
    gradebook: Callable[[Table, str | None, str | None], Gradebook] | None = None
    feedback: Callable[[Feedback], Files] | None = None  # the entries of feedback.zip
    how_to_upload: str = ""


def one_row(rows: Sequence[Row]) -> tuple[Sequence[Row], str]:
    """These rows, if there is at most one. Otherwise none, and the doubt."""
    distinct = list(dict.fromkeys(rows))
    if len(distinct) > 1:
        return (), f"it could be {' or '.join(map(who, distinct))}"
    return distinct, ""


def who(row: Row) -> str:
    """A row's student, for a person to recognise."""
    return f"{row.name or row.label} ({row.id.text})"


def letters(name: str) -> str:
    """A name's letters and digits, which are all that is sure to survive in a file name."""
    return "".join(filter(str.isalnum, normalize("NFKD", heading(name))))


def named_column(table: Table, name: str) -> int:
    """The column with this title, with or without the number that Canvas adds to it."""
    titles = [heading(re.sub(r"\(\d+\)\s*$", "", title)) for title in table.header]
    unique = titles.index(heading(name)) if titles.count(heading(name)) == 1 else None
    if (found := table.column(name)) is None and (found := unique) is None:
        raise InputError(f"{table.path} has no column `{name}`.{suggestion(name, table.header)}")
    return found


def maximum(table: Table, line: int, text: str) -> float:
    """The most that a grade can be."""
    if (most := parse_number(text)) is None or most <= 0:
        why = "The assignment must be graded in points, not on a scale"
        raise InputError(f"{table.path} line {line}: the maximum grade is `{text[:40]}`. {why}.")
    return most


def decimal_mark(number: str) -> str:
    """The decimal mark that this number was written with."""
    return "," if re.search(r",\d*$", number) else "."


def logins(table: Table) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """A function from a row's cells to its logins, id numbers and email addresses."""
    columns = [table.column(name) for name in _LOGINS]
    return lambda cells: tuple(filter(None, (cell(cells, column) for column in columns)))
