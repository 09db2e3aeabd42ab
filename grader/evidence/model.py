"""The values that examining makes of a submission's files: Evidence, and its pieces."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum, auto
from typing import ClassVar, Literal

PUBLIC_SEED = 0
RULES = ("rebind", "mutable-data", "mutation", "loop", "escape")

Files = Mapping[str, bytes]
Pos = tuple[int, int]
Status = Literal["passed", "failed", "ungraded"]


@dataclass(frozen=True)
class Settings:
    """Everything besides the files that can change the evidence."""

    seed: int = PUBLIC_SEED
    python: tuple[int, int] = (3, 11)
    imports: tuple[str, ...] = ()
    follow_through: bool = True
    time_factor: float = 1.0
    memory_mb: int = 1000
    require_isolation: bool = False
    tasks: tuple[str, ...] = ()  # those that the hand-in covers, if not all


@dataclass(frozen=True, kw_only=True)
class Repair:
    """An edit that was tried, after which a task earned its full marks."""

    file: str
    line: int
    quoted: str  # that line, as it was handed in
    words: str  # a sentence that says what the change is
    kind_of_change: str  # the same, without what the code becomes
    name: str  # of the mistake that it mends
    # These are empty where a course does not show fixes.
    source: str  # the whole file, with the edit made
    difference: str


@dataclass(frozen=True, kw_only=True)
class Violation:
    """One breach of a rule. It is a warning if no task reaches it."""

    rule: str
    file: str
    line: int
    column: int
    message: str
    source: str
    advice: str
    tasks: tuple[str, ...] = ()
    loop: int | None = None  # the first line of the loop that it is part of, if any
    rewrite: Repair | None = None


@dataclass(frozen=True)
class Frame:
    """A line of the student's code that was running."""

    file: str
    line: int
    function: str
    source: str = ""


@dataclass(frozen=True)
class Picture:
    """A board to draw. Every sequence is in the order travelled, start first."""

    dim: int
    path: tuple[Pos, ...] = ()
    _: KW_ONLY
    given: int = 0  # how many of its squares came with the call
    knight: Pos | None = None
    moves: tuple[Pos, ...] = ()  # squares to letter, in order
    bad: tuple[Pos, ...] = ()
    caption: str = ""
    counts: tuple[int, ...] = ()  # a number to show with each of the moves


@dataclass(frozen=True)
class Diagnosis:
    """A mistake, and the details of it. `grader.mistakes` has the words."""

    mistake: str  # its key
    variant: str = ""  # which of its pieces of advice, if not the usual one
    _: KW_ONLY
    details: dict[str, str] = field(default_factory=dict, hash=False)
    unless_written: str = ""  # a pattern for code that already follows the advice
    then: "Diagnosis | None" = None  # what more is known


class Kind(StrEnum):
    """The ways in which a task can fail."""

    # It could not be run.
    UNGRADED = auto()
    FILE = auto()
    IMPORT = auto()
    NOT_STARTED = auto()
    # It gave no answer.
    UNWRITTEN = auto()
    EXCEPTION = auto()
    RECURSION = auto()
    TIME = auto()
    SLEEP = auto()
    STALL = auto()
    MEMORY = auto()
    EXIT = auto()
    CRASH = auto()
    CHANNEL = auto()
    FILES = auto()
    TOO_BIG = auto()
    # Its answer was wrong.
    TYPE = auto()
    WRONG = auto()
    ILLEGAL_MOVE = auto()
    MOVE_TWICE = auto()
    MOVE_MISSING = auto()
    ORDER = auto()
    PAST_THE_HIT = auto()
    CALLED_TWICE = auto()
    COUNT = auto()
    MISSED = auto()
    TOUR_TWICE = auto()
    OFF_BOARD = auto()
    REVISIT = auto()
    NOT_A_JUMP = auto()
    PATH_LOST = auto()
    INCOMPLETE = auto()
    NOT_CLOSED = auto()


WRONG_ANSWERS = frozenset(
    {
        Kind.TYPE,
        Kind.WRONG,
        Kind.ILLEGAL_MOVE,
        Kind.MOVE_TWICE,
        Kind.MOVE_MISSING,
        Kind.ORDER,
        Kind.PAST_THE_HIT,
        Kind.CALLED_TWICE,
        Kind.COUNT,
        Kind.MISSED,
        Kind.TOUR_TWICE,
        Kind.OFF_BOARD,
        Kind.REVISIT,
        Kind.NOT_A_JUMP,
        Kind.PATH_LOST,
        Kind.INCOMPLETE,
        Kind.NOT_CLOSED,
    }
)
OUT_OF_TIME = frozenset({Kind.TIME, Kind.SLEEP, Kind.STALL})


class FailsWhen(StrEnum):
    """What it takes for a failing call to fail in a new process."""

    ALONE = auto()
    REPEATED = auto()  # it is right the first time
    AFTER_OTHERS = auto()


@dataclass(frozen=True, kw_only=True)
class Arguments:
    """A failing call, as data: see `Case`."""

    function: str
    dim: int
    route: tuple[Pos, ...]
    x: Pos | None
    hits: tuple[tuple[Pos, tuple[Pos, ...]], ...] | None
    closed: bool
    steps: int | None  # None unless its whole search tree is known


@dataclass(frozen=True)
class Failure:
    """Why a call, an import or a whole task failed. A task's shows its smallest failing call."""

    kind: Kind
    message: str
    call: str = ""
    expected: str = ""
    got: str = ""
    frames: tuple[Frame, ...] = ()
    picture: Picture | None = None
    diagnosis: Diagnosis | None = None
    first_fault: Diagnosis | None = None  # of the innermost call whose result is wrong
    printed: str = ""  # the last line that this very call printed
    raised: str = ""  # Python's own words for an exception, such as "TypeError: ..."
    got_type: str = ""  # the name of the type of a result that has the wrong one
    file: str = ""  # the file that is missing, or has a syntax error, if that is the cause
    fails_when: FailsWhen = FailsWhen.ALONE
    variables: str = ""  # a sentence on their values, at the line that raised
    arguments: Arguments | None = None  # of a call of its own that fails when it is made alone
    repair: Repair | None = None


@dataclass(frozen=True)
class Behaviour:
    """How one task's functions behaved."""

    id: str
    status: Status
    failure: Failure | None = None
    _: KW_ONLY
    stand_ins: tuple[str, ...] = ()
    near_limit: bool = False
    output: str = ""
    needs_left_out: bool = False  # whether it works only with top-level lines that break a rule


@dataclass(frozen=True)
class Advice:
    """What the tutor found for one task. It owes nothing to the machine, so it can be stored."""

    task: str
    repair: Repair | None = None
    is_a_rewrite: bool = False  # whether the repair does no more than bring it within the rules
    isolation: ClassVar[str] = "none"
    timed_out: ClassVar[bool] = False


@dataclass(frozen=True)
class Remark:
    """Something said about a line of a file."""

    file: str
    line: int | None
    message: str
    task: str = ""  # for a remark on how a task was solved
    source: str = ""  # the text of the line
    within: tuple[str, ...] = ()  # the tasks whose own code holds the line
    is_about_annotations: bool = False  # that one is missing, which is never why a call fails


@dataclass(frozen=True)
class Types:
    """What the type check found."""

    status: Status
    findings: tuple[Remark, ...] = ()
    timed_out: bool = False


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a submission does, before any policy says what that is worth."""

    version: str
    seed: int
    hashes: dict[str, str]
    isolation: str
    tasks: tuple[Behaviour, ...]
    violations: tuple[Violation, ...]
    types: Types
    remarks: tuple[Remark, ...] = ()
    statements: tuple[str, ...] = ()  # a digest of each, blind to comments and layout
    timed_out: bool = False  # whether a clock decided any of this, so that a rerun may differ

    @property
    def complete(self) -> bool:
        """Whether the grader managed every check."""
        return "ungraded" not in (self.types.status, *(task.status for task in self.tasks))

    def may_be_mended(self, task: Behaviour) -> bool:
        """Whether a task has a call that fails by itself, or else a loop that breaks a rule."""
        if task.failure:
            return task.failure.arguments is not None
        return any(each.loop and task.id in each.tasks for each in self.violations)

    def advised(self, advice: Iterable[Advice]) -> "Evidence":
        """The same, with each repair beside the failure or the loops that it mends."""
        found = {each.task: each for each in advice}
        repairs = {task: each.repair for task, each in found.items()}
        rewrites = {task: each.repair for task, each in found.items() if each.is_a_rewrite}
        return self._with_repairs(
            lambda task, failure: repairs.get(task),
            lambda violation: next(filter(None, map(rewrites.get, violation.tasks)), None),
        )

    def without_fixes(self) -> "Evidence":
        """The same, with the place and the kind of each repair, but not the edit."""

        def hidden(repair: Repair | None) -> Repair | None:
            return repair and replace(repair, words=repair.kind_of_change, source="", difference="")

        return self._with_repairs(
            lambda task, failure: hidden(failure.repair),
            lambda violation: hidden(violation.rewrite),
        )

    def _with_repairs(
        self,
        of_a_task: Callable[[str, Failure], Repair | None],
        of_a_loop: Callable[[Violation], Repair | None],
    ) -> "Evidence":
        def repaired(task: Behaviour) -> Behaviour:
            failure = task.failure and replace(
                task.failure, repair=of_a_task(task.id, task.failure)
            )
            return replace(task, failure=failure)

        rewritten = (replace(v, rewrite=of_a_loop(v)) if v.loop else v for v in self.violations)
        return replace(self, tasks=tuple(map(repaired, self.tasks)), violations=tuple(rewritten))
