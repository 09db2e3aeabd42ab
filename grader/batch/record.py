"""batch.json: all that a results folder remembers. A run replaces it in one write.

It names each file that it needs by SHA-256, and those files are in the folder `record`.
Where a field has a `name`, that is what the file calls it.
"""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct, field

from grader.common.table import heading
from grader.intake.clones import Commit
from grader.intake.git import Trouble
from grader.lms.system import Id, Sender
from grader.marking.decisions import Decision
from grader.reports.statement import Statement

FORMAT = 4
Hashes = dict[str, str]  # by the file's name


class Stored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A part of the record."""


class OtherFile(Stored, frozen=True, kw_only=True):
    """A file that was handed in and is not marked."""

    name: str
    digest: str = ""  # nothing if it was too large to keep
    rival_for: str = ""  # the knight file that it and another could both be
    branch: str = ""  # of a git clone, if it is not in the one that is checked out


class Attempt(Stored, frozen=True, kw_only=True):
    """What a student sent at one time."""

    folder: str  # its name under replaced/, once there is a later one
    files: Hashes = {}
    others: tuple[OtherFile, ...] = ()
    unopened: tuple[OtherFile, ...] = ()  # archives that could not be opened
    notes: tuple[str, ...] = ()  # each guess that intake made
    doubts: dict[str, str] = {}  # by file, why no copy of it could be chosen
    errors: tuple[str, ...] = ()  # what could not be read at all
    label: str = ""  # where a download can hold several attempts
    time: datetime | None = None
    late: bool | None = None
    was_on_time: bool = False  # whether the same files had come in time before
    return_as: dict[str, str] = {}
    head: str = ""  # the commit that it is, or was made from
    commits: dict[str, Commit] = {}  # by file
    trouble: Trouble | None = None  # why its clone's history could not be read
    empty_folders: tuple[str, ...] = ()
    packed: datetime | None = None  # when Moodle made the first download that held it


class Status(Stored, frozen=True, kw_only=True):
    """What a worksheet says of one student's lateness."""

    minutes_late: float | None = None
    is_late: bool = False
    minutes_left_out: float = 0  # how much later still it may be
    is_extended: bool = False
    extension: datetime | None = None
    due: datetime | None = None  # their own, where the worksheet has that column


class Listing(Stored, frozen=True, kw_only=True):
    """A change to a hand-in that a worksheet has shown."""

    stamp: str = ""  # its time, as it was written
    time: datetime | None = None  # on the clock of the folder's first worksheet
    attempt: str = ""  # the `folder` of the attempt that it was, once that has been downloaded
    statuses: dict[str, Status] = {}  # by row
    is_from_a_pair: bool = False  # whether that download and its worksheet were made together


class InLms(StrEnum):
    """What the gradebook says has become of a hand-in since it was downloaded."""

    UNCHANGED = auto()
    REPLACED = auto()
    WITHDRAWN = auto()


class HandIn(Stored, frozen=True, kw_only=True):
    """Everything that one student or team has sent."""

    id: str
    sender: Sender
    attempts: tuple[Attempt, ...]  # oldest first
    name: str = ""
    former_ids: tuple[str, ...] = ()
    dropped_by: str = ""  # the digest of the download with which it left the class
    listings: tuple[Listing, ...] = ()  # oldest first
    # What a gradebook last said of these files.
    submitted: bool | None = None
    in_lms: InLms = InLms.UNCHANGED


class DecisionContext(Stored, frozen=True, kw_only=True):
    """Whose a decision is, and what it was made on."""

    decision: str  # its id
    sheet: str
    summary: str  # for the item, if its row goes
    heading: str = ""  # what it is about
    by: str = ""
    when: datetime | None = None
    student: str = ""
    member: str = ""
    is_a_correction: bool = False
    part: str = ""
    work: str = ""  # a fingerprint
    maximum: float | None = None
    timing: str = ""  # for a `late` row, a digest of what the sources said of lateness
    settles: tuple[str, ...] | None = None  # the items that it answers, once that is fixed


def row_key(decision: Decision) -> str:
    """What the record knows a row by."""
    return f"{decision.id} {heading(decision.student)}"


class LastMarking(Stored, frozen=True, kw_only=True):
    """What one student's last total rested on."""

    handed_in: str = ""  # the fingerprint of their latest attempt
    work: str = ""  # the same, of those of their own files that were marked
    copies: tuple[str, ...] = ()  # each file that has ever been in their submissions/ folder
    late: bool = False  # by the sources, before any decision
    minutes_late: float | None = None  # the same
    timing: str = ""  # a digest of all that they said
    row: Id | None = None  # for someone who has a mark and no hand-in
    decided_by: dict[str, str] = {}  # who made each decision, by its id
    causes: dict[str, str] = {}  # a digest for each thing that can change a total

    @property
    def had_a_hand_in(self) -> bool:
        return self.row is None


class Change(Stored, frozen=True, kw_only=True):
    """A row of history.csv. A total is blank if there was none."""

    when: str
    id: str
    name: str
    before: str
    after: str
    why: str
    by: str = ""


class LastGradebook(Stored, frozen=True, kw_only=True):
    """The last export that was given, or the last view that was read from the LMS."""

    digest: str
    name: str  # of its file
    item: str  # the key of its column
    saved: datetime | None = None
    is_a_view: bool = False


class Sent(Stored, frozen=True, kw_only=True, tag=True):
    """What a release gave to one row, or to a student who has none."""

    # Its number. An earlier grader's `batch` wrote uploads too: 0, or None if none has been seen.
    release: int | None
    student: str
    told: Statement
    lacks_report: bool = False  # whether the grade went without it
    grade: float | None = None
    is_ours: bool = True  # if not, someone else had entered the same grade
    comment: str = ""  # a digest, if it wrote one


class Seen(Stored, frozen=True, kw_only=True, tag=True):
    """What an export showed in one row."""

    grade: float | str = ""  # the text, if it is no number
    places: int = 2  # the decimals that it is rounded to
    comment: str = ""  # a digest, if it has one
    stamp: str = ""  # when it was last graded, as it is written
    may_have_been_cleared: bool = False  # whether it is blank, and the export cannot say since when
    may_be_replaced: bool = False  # by a person's order

    @property
    def has_an_entry(self) -> bool:
        return not self.is_like(Seen())

    def is_like(self, other: "Seen") -> bool:
        return (self.grade, self.comment, self.stamp) == (other.grade, other.comment, other.stamp)


class Afresh(Stored, frozen=True, tag=True):
    """The row began again: its attempt was reopened, or the grades now go to another column."""


class Undelivered(Stored, frozen=True, tag=True):
    """The grader could not write all that a release had for this row."""

    release: int


class Inherited(Stored, frozen=True, kw_only=True, tag=True):
    """What was known of a row before the folder had a ledger."""

    comments: tuple[str, ...] = ()  # the digest of each that was ours
    was_touched: bool = False


Entry = Sent | Seen | Afresh | Undelivered | Inherited


class Stage(StrEnum):
    """How far a release has got. Only one is open."""

    OPEN = auto()
    LANDED = auto()
    CANCELLED = auto()


class Release(Stored, frozen=True, kw_only=True):
    """One of the folders under releases/."""

    number: int
    made: datetime | None
    stage: Stage
    is_direct: bool = False  # whether the grader writes it to the LMS itself


class Ledger(Stored, frozen=True, kw_only=True):
    """All that was sent, and all that was seen in the LMS. Entries are only ever added."""

    releases: tuple[Release, ...] = ()
    rows: dict[str, tuple[Entry, ...]] = {}  # by the row's id, the oldest first
    without_a_row: tuple[Sent, ...] = ()

    @property
    def next_number(self) -> int:
        return len(self.releases) + 1


class Record(Stored, frozen=True, kw_only=True):
    """The whole of batch.json."""

    format: int
    seed: int | None
    marks: dict[str, float | None]  # each total in the class
    rubric: str = ""  # its id
    rubric_seed: int | None = None
    maxima: dict[str, float] = {}
    hand_ins: tuple[HandIn, ...] = ()
    other_tasks: tuple[HandIn, ...] = ()  # kept from when a folder could be used again
    last_download: str = ""  # a digest
    downloads: tuple[str, ...] = ()  # the fingerprint of each that was taken in, the latest last
    students: dict[str, LastMarking] = {}  # everyone who has ever had a report
    decisions: dict[str, DecisionContext] = {}
    lost_decisions: tuple[DecisionContext, ...] = ()  # those whose rows have gone
    has_roster: bool = False
    address: str = ""  # of the assignment, if the class has ever been read from the LMS
    gradebook: LastGradebook | None = None
    ledger: Ledger = field(default_factory=Ledger)
    tutors: tuple[str, ...] = ()
    tutor_of: dict[str, str] = field(default_factory=dict, name="shares")  # by hand-in
    engine: str = ""  # what made the evidence
    evidence: dict[str, str] = {}  # its names in the store, by a digest of the files and settings
    history: tuple[Change, ...] = ()
    tables: tuple[str, ...] = ()  # a digest of each version of grades.csv and history.csv
    # What the last run that changed anything said of that change.
    announcements: tuple[str, ...] = field(default=(), name="news")


EMPTY = Record(format=FORMAT, seed=None, marks={})
