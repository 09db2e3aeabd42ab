"""What a person can decide. `batch/decisions/sheets.py` reads these from CSV."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, assert_never

from grader.common.digests import short_hash

TOTAL = "total"
NOBODY = "nobody"
EVERYONE = "*"  # in place of a student, for a decision about the whole class
NO_FILE = "nothing"  # in place of a file's digest, to mark the work without that file
BY_HAND = "Marked by hand"  # the reason for a mark by hand, if its maker gave none


@dataclass(frozen=True)
class SetMark:
    """Give a task, a mark by hand or the total this mark."""

    part: str
    mark: float


@dataclass(frozen=True)
class Adjust:
    """Add to a mark, or take from it."""

    part: str
    amount: float


@dataclass(frozen=True)
class Confirm:
    """Say that a mark is right as it stands."""

    part: str


@dataclass(frozen=True)
class Cap:
    """Limit the total."""

    mark: float


@dataclass(frozen=True)
class Extend:
    """Move the deadline."""

    days: float


@dataclass(frozen=True)
class SetLateness:
    """Say how late the work was, in place of what the LMS says."""

    days: float


class Cost(NamedTuple):
    """What a comment takes off a mark by hand."""

    part: str
    marks: float


@dataclass(frozen=True)
class Comment:
    """Show the decision's reason in the report, at a line if one is given."""

    file: str | None = None
    line: int | None = None
    shared: str = ""  # the key of a shared comment, whose words stand in for the reason
    cost: Cost | None = None  # of that comment, once it has been looked up


@dataclass(frozen=True)
class Note:
    """Keep the decision's note, for staff alone."""


@dataclass(frozen=True)
class Hold:
    """Keep the student out of every upload and release. Only staff are told why."""


@dataclass(frozen=True)
class Settle:
    """Answer one item of the to-do list with "this is right"."""

    item: str


@dataclass(frozen=True)
class ReplaceGrade:
    """Send our grade in place of the one that an item of the to-do list found in the LMS."""

    item: str


@dataclass(frozen=True)
class UseFile:
    """Mark one of the files that the student handed in as this knight file."""

    file: str
    digest: str  # the start of its SHA-256, or NO_FILE


@dataclass(frozen=True)
class Mend:
    """Mark this text in place of the student's own file."""

    file: str
    source: str


@dataclass(frozen=True)
class Owner:
    """Say that the hand-in belongs to this student of the gradebook, or to NOBODY."""

    student: str


@dataclass(frozen=True)
class Withdraw:
    """Take back another decision, whoever made it."""

    decision: str  # its id


@dataclass(frozen=True)
class ShareComment:
    """Put the decision's reason on the tutors' list of comments, under this key."""

    key: str
    cost: Cost | None = None


@dataclass(frozen=True)
class CreditMistake:
    """Give whoever makes a mistake a percentage of the mark for each task that it spoils."""

    mistake: str
    percent: float
    exceptions: tuple[str, ...] = ()  # ids of students or teams


@dataclass(frozen=True)
class CommentOnMistake:
    """Show the decision's reason to whoever makes a mistake, at its line."""

    mistake: str
    exceptions: tuple[str, ...] = ()


# A student's report shows the first kind. The second is about the whole class. The rest are for
# running the course.
Shown = SetMark | Adjust | Confirm | Cap | Extend | SetLateness | Comment
OnAMistake = CreditMistake | CommentOnMistake
ForEveryone = ShareComment | OnAMistake
Action = (
    Shown | ForEveryone | Note | Hold | Settle | ReplaceGrade | UseFile | Mend | Owner | Withdraw
)


class Columns(NamedTuple):
    """An action as the overrides format and the JSON reports write it."""

    task: str
    mark: float | None = None
    adjustment: float | None = None
    days: float | None = None
    file: str | None = None
    line: int | None = None


def columns(action: Action) -> Columns:
    """The columns that state an action."""
    match action:
        case SetMark(part, mark):
            return Columns(part, mark=float(mark))
        case Adjust(part, amount):
            return Columns(part, adjustment=float(amount))
        case Confirm(part):
            return Columns(part, adjustment=0.0)
        case Cap(mark):
            return Columns("cap", mark=float(mark))
        case Extend(days):
            return Columns("extension", days=float(days))
        case SetLateness(days):
            return Columns("late", days=float(days))
        case Comment(file, line, cost=Cost(marks=marks)):
            return Columns("comment", adjustment=-float(marks), file=file, line=line)
        case Comment(file, line, shared):
            return Columns(f"comment {shared}".strip(), file=file, line=line)
        case ShareComment(key, Cost(part, marks)):
            return Columns(f"share {key} {part}", adjustment=-float(marks))
        case ShareComment(key):
            return Columns(f"share {key}")
        case CreditMistake(mistake, percent):
            return Columns(f"credit {mistake}", mark=float(percent))
        case CommentOnMistake(mistake):
            return Columns(f"advise {mistake}")
        case Note():
            return Columns("note")
        case Hold():
            return Columns("hold")
        case Settle(item):
            return Columns(f"settle {item}")
        case ReplaceGrade(item):
            return Columns(f"replace {item}")
        case UseFile(file, digest):
            return Columns(f"use {digest}", file=file)
        case Mend(file):
            return Columns("mend", file=file)
        case Owner(student):
            return Columns(f"owner {student}")
        case Withdraw(decision):
            return Columns(f"withdraw {decision}")
        case _:
            assert_never(action)


@dataclass(frozen=True)
class Decision:
    """One person's decision about one student, or about EVERYONE."""

    student: str  # as that person named them
    action: Action
    _: KW_ONLY
    reason: str = ""  # for the student to read, if the action is one that they are shown
    by: str = ""
    when: datetime | None = None  # with a zone
    note: str = ""  # for staff alone
    work: str = ""  # the fingerprint of the work that it was made on, if the row says
    out_of: float | None = None  # the maximum that it was made on, if the row says
    # The ids of the decisions that its maker saw and replaced, or None if the row does not say.
    replaces: tuple[str, ...] | None = None
    sheet: str = field(default="", compare=False)  # the file that it is kept in
    place: str = field(default="", compare=False)  # the file and line that it was read from

    @cached_property
    def id(self) -> str:
        """What tells it from the student's other decisions, however the student is named."""
        when = self.when.astimezone(UTC).isoformat() if self.when else ""
        text = self.action.source if isinstance(self.action, Mend) else self.reason
        if isinstance(self.action, Comment):
            text = self.reason.replace("\n", " ")  # as version 1.2.0 read it
        if isinstance(self.action, Note):
            text = self.note
        if isinstance(self.action, Hold):
            text = self.reason + self.note
        return short_hash(ascii((*columns(self.action), text, when)).encode("ascii"))


def part_of(action: Action) -> str | None:
    """The part whose mark an action speaks of, if any."""
    if isinstance(action, SetMark | Adjust | Confirm):
        return action.part
    return TOTAL if isinstance(action, Cap) else None


def amount_of(action: Action) -> float:
    """The marks that an action sets, adds or caps at, if any.

    >>> amount_of(Adjust("1a", -0.5)), amount_of(Extend(3))
    (-0.5, 0)
    """
    stated = columns(action)
    return stated.mark or stated.adjustment or 0


def is_later(one: Decision, other: Decision) -> bool:
    """Whether both decisions have a time, and the first has the later."""
    return bool(one.when and other.when and one.when > other.when)


def time_of(decision: Decision) -> float:
    """What puts decisions in order. Those without a time come first."""
    return decision.when.timestamp() if decision.when else 0


def costs_in(decisions: Iterable[Decision]) -> dict[Decision, Cost]:
    """The comments that cost something. A shared one costs once, however many lines it is on."""
    first: dict[str, tuple[Decision, Cost]] = {}
    for decision in decisions:
        if isinstance(decision.action, Comment) and decision.action.cost:
            first.setdefault(decision.action.shared, (decision, decision.action.cost))
    return dict(first.values())


def fixes_total(decision: Decision) -> bool:
    """Whether a decision sets the whole total, so that the parts no longer count."""
    return isinstance(decision.action, SetMark) and decision.action.part == TOTAL
