"""batch.json: all that a results folder remembers. A run replaces it in one write.

It names each file that it needs by SHA-256, and those files are in the folder `record`.
Where a field has a `name`, that is what the file calls it.
"""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct, field

from grader.intake.clones import Commit
from grader.lms.system import Id, Sender
from grader.lms.upload import OurEntries

FORMAT = 3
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


class Status(Stored, frozen=True, kw_only=True):
    """What a worksheet says of one student's lateness."""

    minutes_late: float | None = None
    is_late: bool = False
    minutes_left_out: float = 0  # how much later still it may be
    is_extended: bool = False
    extension: datetime | None = None


class Listing(Stored, frozen=True, kw_only=True):
    """A change to a hand-in that a worksheet has shown."""

    stamp: str = ""  # its time, as it was written
    time: datetime | None = None  # on the clock of the folder's first worksheet
    attempt: str = ""  # the `folder` of the attempt that it was, once that has been downloaded
    statuses: dict[str, Status] = {}  # by row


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
    tasks: tuple[str, ...] = ()  # those of the rubric when it was last downloaded
    former_ids: tuple[str, ...] = ()
    dropped_by: str = ""  # the digest of the download with which it left the class
    listings: tuple[Listing, ...] = ()  # oldest first
    # What a gradebook last said of these files.
    submitted: bool | None = None
    modified: datetime | None = None  # only in format 2, which had no listings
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
    part: str = ""
    work: str = ""  # a fingerprint
    maximum: float | None = None
    timing: str = ""  # for a `late` row, a digest of what the sources said of lateness
    settles: tuple[str, ...] | None = None  # the items that were open when it was made
    # For replacing a grade in the LMS: whether that has been done.
    has_landed: bool = field(default=False, name="spent")


class StoredCorrection(Stored, frozen=True, kw_only=True):
    """A file in corrections/, and the fingerprint of the work that it was made on."""

    digest: str
    work: str


class LastMarking(Stored, frozen=True, kw_only=True):
    """What one student's last total rested on."""

    handed_in: str = ""  # the fingerprint of their latest attempt
    work: str = ""  # the same, of those of their own files that were marked
    corrections: dict[str, StoredCorrection] = {}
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
    """The last export that was given, and the upload that was made from it."""

    digest: str
    name: str  # of its file
    item: str  # the key of its column
    tasks: tuple[str, ...]
    replace_grades: bool = False
    upload: str | None = None  # a digest of the upload's files. None if an earlier grader made them


class Released(Stored, frozen=True, kw_only=True):
    """What one row of the gradebook was given, or a student who has no row.

    Of a grade that a grader before 1.3.0 sent, only the row, the tasks and the grade are known.
    """

    row: str = ""  # its id
    grade: float | None = None
    tasks: tuple[str, ...]
    student: str = ""
    total: float | None = None
    out_of: float = 0
    report: str = ""  # a digest of what it says
    report_is_owed: bool = False  # whether the grade went without it
    causes: dict[str, str] = {}  # a digest for each thing that can change them
    release: int = 0  # its number, or 0 for an upload that `batch` wrote
    export: str = ""  # the fingerprint of the export that its upload was made from


class Record(Stored, frozen=True, kw_only=True):
    """The whole of batch.json."""

    format: int
    seed: int | None
    marks: dict[str, float | None]  # each total in the class
    rubric: str = ""  # its id
    rubric_seed: int | None = None
    maxima: dict[str, float] = {}
    hand_ins: tuple[HandIn, ...] = ()
    last_download: str = ""  # a digest
    downloads: tuple[str, ...] = ()  # the fingerprint of each that was taken in, the latest last
    students: dict[str, LastMarking] = {}  # everyone who has ever had a report
    decisions: dict[str, DecisionContext] = {}
    lost_decisions: tuple[DecisionContext, ...] = ()  # those whose rows have gone
    has_roster: bool = False
    gradebook: LastGradebook | None = None
    our_entries: dict[str, OurEntries] = field(default_factory=dict, name="ours")  # by the row's id
    exports: tuple[str, ...] = ()  # the fingerprint of each that was taken in
    touched_rows: tuple[str, ...] = ()  # those in which any export has shown an entry
    released: tuple[Released, ...] = ()  # the latest for each row
    offered: tuple[Released, ...] = ()  # what `batch` has put in uploads, until an export shows it
    last_release: int = 0
    is_gated: bool = False  # whether `release` has taken over from `batch`'s own upload
    first_upload: tuple[float, ...] = ()  # each fraction of the maximum that version 1.0.0 uploaded
    tutors: tuple[str, ...] = ()
    tutor_of: dict[str, str] = field(default_factory=dict, name="shares")  # by hand-in
    engine: str = ""  # what made the evidence
    evidence: dict[str, str] = {}  # its names in the store, by a digest of the files and settings
    history: tuple[Change, ...] = ()
    tables: tuple[str, ...] = ()  # a digest of each version of grades.csv and history.csv
    # What the last run that changed anything said of that change.
    announcements: tuple[str, ...] = field(default=(), name="news")


EMPTY = Record(format=FORMAT, seed=None, marks={})
