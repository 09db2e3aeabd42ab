"""The values that marking makes of Evidence: a Report, and its pieces."""

from dataclasses import dataclass, field

from grader.evidence.model import Evidence
from grader.marking.decisions import Decision
from grader.marking.todo import Todo


@dataclass(frozen=True, kw_only=True)
class StudentDetails:
    """Who handed in, and what there is to say about the hand-in."""

    id: str
    name: str
    late: bool = False
    notes: tuple[str, ...] = ()  # each guess that intake made
    flags: tuple[str, ...] = ()  # what is amiss with the files
    minutes_late: float | None = None  # None if it is not known
    commit: str | None = None  # of a git clone, the last that touches the marked files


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


@dataclass(frozen=True)
class IneffectiveDecision:
    """A decision that cannot do what was meant, and why."""

    decision: Decision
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
    covered: tuple[str, ...] = ()  # the tasks of this hand-in, whether or not they were run
