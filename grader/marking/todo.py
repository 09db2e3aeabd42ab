"""An item of the to-do list: what a person must decide, and each way to settle it."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import NamedTuple

from grader.marking.actions import Action, Settle


class Topic(StrEnum):
    """What an item is about. The value begins the item's id."""

    # The files
    RIVAL_FILES = "rivals"
    UNREAD_WORK = "unread"
    LOST_FILE = "lost"
    MISSING_FILE = "missing"
    SYNTAX_ERROR = "syntax"
    # The runs
    GRADER_FAULT = "fault"
    NEAR_LIMIT = "slow"
    STALL = "stall"
    CHANNEL = "channel"
    # People's decisions
    HAND_MARK = "hand"
    CONFLICT = "conflict"
    OLD_DECISION = "changed"
    ODD_DECISION = "odd"
    LOST_DECISION = "gone"
    HOLD = "hold"
    UNREAD_DECISIONS = "sheet"
    UNKNOWN_MISTAKE = "mistake"
    # Lateness
    LATENESS = "lateness"
    ODD_DUE = "due"
    TWO_DEADLINES = "deadlines"
    NO_TIMES = "times"
    BEFORE_THE_DEADLINE = "early"
    EARLIER_ATTEMPT = "earlier"
    # The LMS
    UNMATCHED = "owner"
    DRAFT = "draft"
    WITHDRAWN = "withdrawn"
    NOT_DOWNLOADED = "download"
    CLOSED_ROW = "locked"
    OTHER_GRADE = "grade"
    OLD_COMMENT = "comment"
    GROUP_GRADE = "group"
    # Releases
    APPROVAL = "approval"
    WITH_THE_GROUP = "together"


@dataclass(frozen=True)
class Choice:
    """A way to settle an item that needs nothing typed."""

    label: str
    actions: tuple[Action, ...]
    reason: str = "Checked by hand"
    _: KW_ONLY
    label_for_several: str = ""  # where the label speaks of this one student's grade
    is_a_penalty: bool = False  # for an item about everyone, whether it takes marks off some


@dataclass(frozen=True)
class AskMark:
    """Settle it by typing a mark for this part."""

    label: str
    part: str


@dataclass(frozen=True)
class AskDays:
    """Settle it by typing how many days late the work was."""

    label: str


@dataclass(frozen=True)
class AskOwner:
    """Settle it by naming a student of the gradebook."""

    label: str


@dataclass(frozen=True)
class AskMend:
    """Settle it by editing this file."""

    label: str
    file: str


@dataclass(frozen=True)
class AskFiles:
    """Settle it by giving the knight files, as a person has unpacked or found them."""

    label: str


@dataclass(frozen=True)
class GradeAgain:
    """Settle it by running the code again."""

    label: str


Way = Choice | AskMark | AskDays | AskOwner | AskMend | AskFiles | GradeAgain


class Exhibit(NamedTuple):
    """A file to read before deciding."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Todo:
    """One thing for a person to decide. It keeps its student out of every release."""

    topic: Topic
    digest: str  # of what raised it, so that new circumstances make a new item
    text: str
    _: KW_ONLY
    ways: tuple[Way, ...] = ()
    if_right: str = ""  # the label for "this is right", where that is an answer
    step: str = ""  # what can be done outside the results folder's decisions
    private: str = ""  # for staff alone, unlike the text, which the JSON report has
    parts: tuple[str, ...] = ()  # it is settled once a person has set all of these marks
    withholds_mark: bool = False  # whether there is no total meanwhile
    is_about_everyone: bool = False  # if so, it is asked once, and settled by one decision
    exhibits: tuple[Exhibit, ...] = ()
    unread: tuple[str, ...] = ()  # the files to link to, by their names in the student's unread/

    @property
    def id(self) -> str:
        return item_id(self.topic, self.digest)

    @property
    def is_about_a_row(self) -> bool:
        """Whether it is about a grade in the LMS, and so may come and go with each export."""
        return self.topic in (
            Topic.OTHER_GRADE,
            Topic.CLOSED_ROW,
            Topic.OLD_COMMENT,
            Topic.GROUP_GRADE,
        )

    @property
    def every_way(self) -> tuple[Way, ...]:
        """The ways to settle it, with "this is right" last."""
        if not self.if_right:
            return self.ways
        return (*self.ways, Choice(self.if_right, (Settle(self.id),)))


def item_id(topic: Topic, digest: str) -> str:
    """The name by which a decision speaks of an item."""
    return f"{topic}-{digest}"
