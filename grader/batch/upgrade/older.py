"""The fields of formats 2 and 3 that today's record lacks, and the steps that carry them over."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct, field, structs

from grader.batch.record import HandIn, Listing, Record, Status
from grader.lms.moodle import MOODLE


class OurEntries(NamedTuple):
    """What was last seen of our own in one row, then what had been sent since."""

    grades: tuple[float, ...] = ()
    comments: tuple[str, ...] = ()  # digests


class Released(Struct, kw_only=True):
    """What one row was given, or a student who had no row."""

    row: str = ""
    grade: float | None = None
    tasks: tuple[str, ...] = ()
    student: str = ""
    total: float | None = None
    out_of: float | None = None
    report: str = ""  # a digest of its words
    report_is_owed: bool = False
    causes: dict[str, str] = {}
    release: int = 0  # its number, or 0 for an upload that `batch` wrote
    export: str = ""  # the fingerprint of the export that its upload was made from


class OldCorrection(Struct):
    digest: str
    work: str  # the fingerprint of the work that it was made on


class OldMarking(Struct):
    corrections: dict[str, OldCorrection] = {}


class OldHandIn(Struct):
    id: str
    tasks: tuple[str, ...] = ()
    modified: datetime | None = None  # only in format 2


class OldContext(Struct):
    spent: bool = False  # for replacing a grade in the LMS, whether that had been done


class OldGradebook(Struct):
    replace_grades: bool = False


class OldFields(Struct, kw_only=True):
    """As batch.json had them. Format 2 lacks some."""

    hand_ins: tuple[OldHandIn, ...] = ()
    students: dict[str, OldMarking] = {}
    decisions: dict[str, OldContext] = {}
    gradebook: OldGradebook | None = None
    our_entries: dict[str, OurEntries] = field(default_factory=dict, name="ours")  # by row
    touched_rows: tuple[str, ...] = ()
    released: tuple[Released, ...] = ()
    offered: tuple[Released, ...] = ()  # in an upload of `batch` that no export had shown
    last_release: int = 0
    first_upload: tuple[float, ...] = ()  # each fraction of the maximum that 1.0.0 had uploaded


def with_one_set_of_tasks(record: Record, old: OldFields) -> Record:
    """A folder could once be used again. The hand-ins for its earlier tasks are put aside."""
    kept: list[HandIn] = []
    aside: list[HandIn] = []
    for hand_in, was in zip(record.hand_ins, old.hand_ins, strict=True):
        is_of_other_tasks = hand_in.dropped_by and record.maxima.keys().isdisjoint(was.tasks)
        (aside if is_of_other_tasks else kept).append(hand_in)
    return structs.replace(record, hand_ins=tuple(kept), other_tasks=tuple(aside))


def with_listings(record: Record, old: OldFields) -> Record:
    """Format 2 kept only how late the marked work was. That becomes its listing."""
    hand_ins = []
    for hand_in, was in zip(record.hand_ins, old.hand_ins, strict=True):
        latest, last = hand_in.attempts[-1], record.students.get(hand_in.id)
        has_own_time = latest.time or latest.commits or latest.late is not None
        # Otherwise the last worksheet was from before these files.
        was_listed = hand_in.submitted is not None or was.modified
        if last and not has_own_time and (was_listed or hand_in.sender.lms != MOODLE.name):
            members = {
                id_.removeprefix(f"{hand_in.id}-"): entry
                for id_, entry in record.students.items()
                if id_.startswith(f"{hand_in.id}-") and id_ in record.marks
            }
            statuses = {
                row: Status(minutes_late=entry.minutes_late, is_late=entry.late)
                for row, entry in {"": last, **members}.items()
            }
            if last.late or last.minutes_late is not None or was.modified:
                listing = Listing(time=was.modified, attempt=latest.folder, statuses=statuses)
                hand_in = structs.replace(hand_in, listings=(listing,))
        hand_ins.append(hand_in)
    return structs.replace(record, hand_ins=tuple(hand_ins))
