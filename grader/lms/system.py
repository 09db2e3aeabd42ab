"""What an LMS is, to the grader: how it names hand-ins, keeps grades and takes feedback."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from grader.common.digests import digest_of
from grader.common.table import Table, heading
from grader.evidence.model import Files
from grader.intake.clones import Commit
from grader.intake.entries import Entry
from grader.intake.git import Trouble
from grader.intake.handin import FoundFiles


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


class Identity(NamedTuple):
    """What a student is known by in every assignment, as far as a gradebook says."""

    id_number: str = ""
    login: str = ""
    email: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Row:
    """One student's row of a gradebook."""

    id: Id
    label: str  # the id as the gradebook writes it, such as "Participant 4821"
    name: str
    logins: tuple[str, ...]  # also id numbers and email addresses
    identity: Identity  # the same, where it is known which is which
    maximum: float
    grade: str  # as it is written, or nothing if none is given yet
    score: float | None = None  # the same, if it is a number
    comment: str = ""  # with its spaces, which are all that an export shows of an image or a link
    cells: Sequence[str] = ()  # of an export, for its upload
    team: str = ""  # its name
    closed: str = ""  # why it must not be filled, to follow "The row". Items' ids hold it
    # The rest is None, or false, where the gradebook does not say.
    submitted: bool | None = None
    draft: bool = False
    is_reopened: bool = False
    stamp: str = ""  # when the hand-in last changed, as it is written
    modified: datetime | None = None  # the same, if it can be read
    graded: datetime | None = None  # when its grade or feedback last changed
    graded_stamp: str = ""  # the same, as it is written
    late: bool = False
    minutes_late: float | None = None
    minutes_left_out: float = 0  # how much later still it may be, as the LMS rounds that down
    is_extended: bool = False
    extension_stamp: str = ""  # until when, as it is written
    extension: datetime | None = None  # the same, if it can be read
    due: datetime | None = None  # their own due date, where some students have overrides
    handed_in: datetime | None = None  # exactly when their latest work came
    attempt: int | None = None  # the number of the one that the grade belongs to
    graded_by: str = ""
    no_feedback: str = ""  # why it can take only a grade just now, to follow "as"


class Item(NamedTuple):
    """One assignment's column in a gradebook."""

    column: int
    title: str  # as people call it
    key: str  # what stays the same from one export to the next


@dataclass(frozen=True, kw_only=True)
class Spreadsheet:
    """The export that a gradebook was read from, and what an upload needs of it."""

    table: Table
    item: Item
    returned_columns: Sequence[int]  # those that go back to the LMS, but for the comments
    delimiter: str = ","  # one that the LMS reads
    comments: int | None = None
    leading_rows: Sequence[list[str]] = ()  # what an upload has between its header and its students
    other_items: Sequence[Item] = ()
    key_columns: Sequence[int] = ()  # those that the importer finds a row by


class GroupGrades(StrEnum):
    """Whether the LMS gives the grade in one member's row to their whole group."""

    INDIVIDUAL = auto()
    SHARED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    """One assignment's rows, from an export or from the LMS itself."""

    lms: "Lms"
    name: str  # the path of its file, or else its address
    data: bytes  # what it was read from, which the results folder keeps
    column: str  # as people call it
    key: str  # what stays the same of that from one reading to the next
    rows: list[Row]
    spreadsheet: Spreadsheet | None = None
    address: str = ""  # if it was read from the LMS, where each row takes its own report
    assignment: str = ""  # the LMS's own number for it, if that is known
    decimal: str = "."
    places: int = 2  # the decimals to which it rounds a grade
    takes_comments: bool = False
    hides_grades: bool = False  # from students, who would still see a comment
    says_lateness: bool = False
    says_when_graded: bool = False  # if not, a grade that was cleared leaves no trace
    states_deadlines: bool = False  # if so, `due` and each row's are exact, and None is none
    due: datetime | None = None
    deducts_for_lateness: bool = False
    group_grades: GroupGrades = GroupGrades.INDIVIDUAL
    why_not_imported: str = ""  # why the LMS would take no grade from an upload, if it would not

    @property
    def sheet(self) -> Spreadsheet:
        """For what is only ever asked of an export."""
        assert self.spreadsheet
        return self.spreadsheet

    @cached_property
    def fingerprint(self) -> str:
        """What tells one reading from another, however each was saved."""
        if not self.spreadsheet:
            return digest_of(self.data)
        return digest_of(sorted([text.strip() for text in row.cells] for row in self.rows))

    def with_id(self, id_: Id) -> list[Row]:
        """The rows with this id, of this kind."""
        return self._by_id.get(id_, [])

    def with_login(self, text: str) -> list[Row]:
        """The rows with this login, id number or email address; or else with it before an @."""
        whole, start = (Id(IdKind.LOGIN, heading(text) + end) for end in ("", "@"))
        return self.with_id(whole) or self.with_id(start)

    def called(self, name: str) -> list[Row]:
        """The rows that a person could mean by `name`."""
        return self.by_name.get(heading(name), [])

    def handle(self, row: Row) -> str:
        """A name that means this row and no other."""
        return next((n for n in (row.label, *row.logins) if self.called(n) == [row]), row.label)

    @cached_property
    def by_name(self) -> dict[str, list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            for name in set(map(heading, _names_of(row))) - {""}:
                index[name].append(row)
        return dict(index)

    @cached_property
    def _by_id(self) -> dict[Id, list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            logins = {heading(login) for login in row.logins}
            logins |= {login[: login.index("@") + 1] for login in logins if "@" in login}
            for key in {row.id, *(Id(IdKind.LOGIN, login) for login in logins)}:
                index[key].append(row)
        return index


def _names_of(row: Row) -> Iterator[str]:
    yield from (row.id.text, row.label, row.name, *row.logins)
    yield from (login.partition("@")[0] for login in row.logins)
    last, comma, first = row.name.partition(", ")
    given, space, family = row.name.rpartition(" ")
    if comma:
        yield f"{first} {last}"
    elif space:
        yield f"{family}, {given}"


@dataclass(frozen=True)
class Sender:
    """Who handed in, as far as a download says. The results folder stores this."""

    lms: str
    key: str  # the same in each download of one assignment
    id: Id
    name: str
    # Where the download's name can be read in several ways, each name and number in it.
    names: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    login: str = ""
    members: tuple[Id, ...] = ()  # the ids of their rows, where the LMS itself has said


class Claim(NamedTuple):
    """Whose a top-level file or folder of a download is."""

    sender: Sender
    inner: str | None = ""  # its name as handed in: "" for a mere wrapper, None for a receipt
    attempt: str = ""  # tells one attempt from another, where a download can hold several
    time: datetime | None = None
    late: bool | None = None  # None where the name does not say
    return_as: str = ""  # the name under which feedback on it goes back, if the LMS wants one


@dataclass(frozen=True)
class DownloadedAttempt:
    """One attempt, as a download has it."""

    found: FoundFiles
    _: KW_ONLY
    label: str = ""  # where the download can hold several attempts
    time: datetime | None = None
    late: bool | None = None
    return_as: Mapping[str, str] = field(default_factory=dict)  # by file; "" for the whole attempt
    head: str = ""  # the commit that it is, or was made from
    commits: Mapping[str, Commit] = field(default_factory=dict)  # by file
    trouble: Trouble | None = None  # why its clone's history could not be read
    packed: datetime | None = None  # when the download was made, if its entries say that


@dataclass(frozen=True)
class Match:
    """Where in a gradebook a sender's mark belongs."""

    rows: tuple[Row, ...] = ()
    doubt: str = ""  # why there are no rows, to follow "because"
    likely: tuple[Row, ...] = ()  # rows to offer to a person instead
    id: Id | None = None  # a better id than the sender's
    name: str = ""  # a better name than the rows' or the sender's
    advice: str = ""  # what is likelier to help than naming its student
    may_be_a_team: bool = False  # of which only this one member is known


class Feedback(NamedTuple):
    """What one hand-in is sent."""

    sender: Sender
    match: Match
    book: Gradebook | None
    return_as: Sequence[str]  # from the claims of the attempt
    page: bytes
    commented: Callable[[], Mapping[str, Files]]  # their own files, by `return_as`


class Wanted(NamedTuple):
    """What is known of which column to fill."""

    column: str | None = None  # as a person named it
    key: str | None = None  # of the item that was filled before


class Regrade(Enum):
    """Whether an upload has rows that have been marked before."""

    NO = auto()
    YES = auto()
    DID_NOT_LAND = auto()  # and it sends one of them the same grade as the last upload did


@dataclass(frozen=True)
class Lms:
    """One system."""

    name: str
    claims: Callable[[Sequence[Entry], Gradebook | None], Mapping[str, Claim]]
    matches: Callable[[Sequence[Sender], Gradebook], Sequence[Match]]
    distinctive: bool = True  # whether one such name is enough to go by
    own_files: tuple[str, ...] = ()  # what it adds to a download
    is_header: Callable[[list[str]], bool] = lambda headings: False
    gradebook: Callable[[Table, Wanted], Gradebook] | None = None
    how_to_export: str = ""  # a sentence
    dates_its_downloads: bool = False  # whether each entry has the time when the zip was made
    # Given an earlier export and a new one, a sign that the new one is another assignment's.
    sign_of_another: Callable[[Gradebook, Gradebook], str] = lambda old, new: ""
    feedback: Callable[[Feedback], Files] | None = None  # the entries of feedback.zip
    individual_grading: str = ""  # the setting that stops one member's grade reaching their group
    # What to do with each file, to follow its name.
    upload_step: Callable[[Gradebook, Regrade], str] = lambda book, regrade: ""
    feedback_step: Callable[[Gradebook | None], str] = lambda book: ""


def one_row(rows: Sequence[Row]) -> Match:
    """The match with these rows, if there is at most one. Otherwise it is in doubt."""
    distinct = tuple(dict.fromkeys(rows))
    if len(distinct) > 1:
        return Match(doubt=f"it could be {' or '.join(map(who, distinct))}", likely=distinct)
    return Match(distinct)


def who(row: Row) -> str:
    """A row's student, for a person to recognise."""
    return f"{row.name or row.label} ({row.id.text})"


def letters(name: str) -> str:
    """A name's letters and digits, which are all that is sure to survive in a file name."""
    return "".join(filter(str.isalnum, normalize("NFKD", heading(name))))


def words(name: str) -> frozenset[str]:
    """The words of a name, in any order and however they are punctuated."""
    return frozenset(filter(None, map(letters, heading(name).split())))
