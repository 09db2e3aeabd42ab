"""The values that marking makes of Evidence: a Report, and its pieces."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from grader.evidence.model import Evidence
from grader.marking.decisions import Decision
from grader.marking.lateness import Lateness
from grader.marking.todo import Todo


class MarkedAttempt(StrEnum):
    """Which of a student's attempts is marked."""

    LATEST = auto()
    EARLIER = auto()  # it scores most
    CHOSEN = auto()  # a person picked some of the files


@dataclass(frozen=True, kw_only=True)
class StudentDetails:
    """Who handed in, and what there is to say about the hand-in."""

    id: str
    name: str
    notes: tuple[str, ...] = ()  # each guess that intake made
    flags: tuple[str, ...] = ()  # what is amiss with the files
    attempt: MarkedAttempt | None = None  # None if they have handed nothing in
    lateness: Lateness = field(default_factory=Lateness)


@dataclass(frozen=True)
class Mark:
    """A score out of a maximum. The score is None until there is evidence for one."""

    score: float | None
    max_score: float


@dataclass(frozen=True)
class Line:
    """A penalty, deduction or cap: one step from the sum of the marks to the total."""

    reason: str
    change: float
    decision: Decision | None = None  # the one that it carries out


class Oddity(StrEnum):
    """How a decision fails to do what was meant. Items' ids hold these values."""

    PLACEHOLDER = auto()
    NO_SUCH_LINE = auto()
    NOT_MARKED = auto()  # its file, or its part
    NO_LATE_POLICY = auto()
    TOTAL_IS_FIXED = auto()
    OUT_OF_RANGE = auto()


@dataclass(frozen=True)
class IneffectiveDecision:
    """A decision that cannot do what was meant, and why."""

    decision: Decision
    oddity: Oddity
    why: str


@dataclass(frozen=True)
class Correction:
    """A file that a person put in place of the one that the grader found."""

    file: str
    origin: str  # the student's own file that it was made from, if that is known
    difference: str  # from that file


@dataclass(frozen=True, kw_only=True)
class Report:
    """Evidence, and what the rubric and people's decisions make of it."""

    evidence: Evidence
    total: Mark
    marks: dict[str, Mark]  # by task, and "types"
    penalties: dict[str, str | float]  # by rule broken: "tasks", "warning" or marks deducted
    decisions: tuple[Decision, ...] = ()  # those that the student is shown
    student: StudentDetails | None = None
    by_hand: dict[str, Mark] = field(default_factory=dict)
    lines: tuple[Line, ...] = ()
    ineffective: tuple[IneffectiveDecision, ...] = ()
    rubric: str = ""  # its id
    corrections: tuple[Correction, ...] = ()
    todos: tuple[Todo, ...] = ()
    is_shared: bool = False  # by a team whose totals differ, so that it states none
    covered: tuple[str, ...] = ()  # the tasks of this hand-in, whether or not they were run
