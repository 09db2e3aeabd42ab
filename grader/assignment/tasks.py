"""The eight tasks, and the one description of each function that they ask for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path

from grader.assignment import cases, referee
from grader.assignment.case import Answer, Case
from grader.assignment.cases import Starts
from grader.assignment.puzzles import long_case
from grader.common.errors import InputError
from grader.common.text import listing
from grader.evidence.model import Failure, Kind, Settings
from grader.evidence.values import show

FILES = ("knight1.py", "knight2.py", "knight3.py")
STARTER = Path(__file__).with_name("starter")


@dataclass(frozen=True)
class Function:
    """All that the grader knows of one function."""

    name: str
    parameters: Sequence[tuple[str, str]]  # each one's name and type
    result: str
    _: KW_ONLY
    cases: Callable[[int], Iterable[Case]]  # from a seed, the calls that must all be right
    judge: referee.Judge  # for an answer of the right type
    expected: Callable[[Case], str]
    has_stand_in: bool = False  # under the same name, in stand_ins.py
    large: Callable[[int], Sequence[Starts]] = lambda seed: ()
    long: Callable[[int], Case] | None = None  # it may run out of time, but must not give up
    built_on: str = ""  # the helper that the handout says to use

    @property
    def signature(self) -> str:
        parameters = ", ".join(f"{name}: {kind}" for name, kind in self.parameters)
        return f"{self.name}({parameters}) -> {self.result}"

    def judged(self, answer: Answer) -> Answer:
        """`answer` with the referee's verdict. A failure is given the call that shows it."""
        failure = answer.failure or self.verdict(answer)
        if not failure:
            return answer
        about_f = failure.kind in (Kind.CALLED_TWICE, Kind.PAST_THE_HIT)
        shown = replace(
            failure,
            call=f"{self.name}({answer.case.as_python(trace_f=about_f)})",
            expected=failure.expected or self.expected(answer.case),
            got=failure.got or show(answer.value),
            arguments=answer.case.as_arguments(self.name),
        )
        return answer._replace(failure=shown)

    def verdict(self, answer: Answer) -> Failure | None:
        """What is wrong with a result, if anything."""
        return referee.type_failure(self.result, answer.value) or self.judge(answer)


_SEARCH = (("dim", "int"), ("path", "Path"))
_SQUARE = (*_SEARCH, ("x", "Pos"))

IS_LEGAL = Function(
    "is_legal",
    _SQUARE,
    "bool",
    cases=cases.legality,
    judge=referee.judge_legality,
    expected=referee.expected_legality,
    has_stand_in=True,
)
LEGAL_MOVES = Function(
    "legal_moves",
    _SQUARE,
    "PList[Pos]",
    cases=cases.move_lists,
    judge=referee.judge_clockwise,
    expected=referee.expected_clockwise,
    has_stand_in=True,
)
COUNT_TOURS = Function(
    "count_tours",
    _SEARCH,
    "int",
    cases=cases.all_tours,
    judge=referee.judge_count,
    expected=referee.expected_count,
)
ENUM_TOURS = Function(
    "enum_tours",
    _SEARCH,
    "PList[Path]",
    cases=cases.all_tours,
    judge=referee.judge_enumeration,
    expected=referee.expected_enumeration,
)
FIRST = Function(
    "first",
    (("xs", "PList[Pos]"), ("f", "Callable[[Pos], Path | None]")),
    "Path | None",
    cases=cases.first_hits,
    judge=referee.judge_first,
    expected=referee.expected_first,
    has_stand_in=True,
)
FIRST_TOUR = Function(
    "first_tour",
    _SEARCH,
    "Path | None",
    cases=cases.one_tour,
    judge=referee.judge_tour,
    expected=referee.expected_tour,
    long=partial(long_case, kind="plain"),
    built_on=FIRST.name,
)
ORDERED_MOVES = Function(
    "ordered_moves",
    _SQUARE,
    "PList[Pos]",
    cases=cases.move_rankings,
    judge=referee.judge_ranking,
    expected=referee.expected_ranking,
    has_stand_in=True,
)
CLOSED_TOUR = Function(
    "first_closed_tour_heuristic",
    _SEARCH,
    "Path | None",
    cases=cases.closed_tour,
    judge=referee.judge_tour,
    expected=referee.expected_tour,
    large=cases.closed_starts,
    long=partial(long_case, kind="closed"),
    built_on=ORDERED_MOVES.name,
)
LARGE_TOUR = Function(
    "first_tour_heuristic",
    _SEARCH,
    "Path | None",
    cases=cases.large_tour,
    judge=referee.judge_tour,
    expected=referee.expected_tour,
    large=cases.open_starts,
    long=partial(long_case, kind="open"),
    built_on=ORDERED_MOVES.name,
)


@dataclass(frozen=True)
class Task:
    """One part of the assignment."""

    id: str
    file: str
    functions: tuple[Function, ...]
    marks: int

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(function.name for function in self.functions)

    @property
    def is_a_search(self) -> bool:
        """Whether its functions look for tours, and so take longer to check."""
        return not any(function.has_stand_in for function in self.functions)

    @property
    def title(self) -> str:
        return ", ".join(self.names)


TASKS = {
    task.id: task
    for task in (
        Task("1a", "knight1.py", (IS_LEGAL,), 1),
        Task("1b", "knight1.py", (LEGAL_MOVES,), 1),
        Task("1c", "knight1.py", (COUNT_TOURS, ENUM_TOURS), 2),
        Task("2a", "knight2.py", (FIRST,), 1),
        Task("2b", "knight2.py", (FIRST_TOUR,), 2),
        Task("3a", "knight3.py", (ORDERED_MOVES,), 1),
        Task("3b", "knight3.py", (CLOSED_TOUR,), 1),
        Task("3c", "knight3.py", (LARGE_TOUR,), 1),
    )
}
TASK_OF = {name: task for task in TASKS.values() for name in task.names}
FUNCTIONS = {function.name: function for task in TASKS.values() for function in task.functions}
HELPERS = tuple(name for name, function in FUNCTIONS.items() if function.has_stand_in)


def covered(settings: Settings) -> tuple[str, ...]:
    """The tasks that the hand-in covers, in order."""
    return tuple(task for task in TASKS if task in settings.tasks or not settings.tasks)


def chosen(asked: Sequence[str] | None, settings: Settings) -> tuple[str, ...]:
    """The tasks that a user asked for, in order, or else all that the hand-in covers."""
    tasks = covered(settings)
    for task in asked or ():
        if task not in tasks:
            raise InputError(f"This hand-in covers {listing(tasks)}, not {task}.")
    return tuple(task for task in tasks if not asked or task in asked)


def files_for(tasks: Iterable[str]) -> tuple[str, ...]:
    """The files that hold these tasks."""
    return tuple(sorted({TASKS[task].file for task in tasks}))


def to_hand_in(marked: Iterable[str]) -> tuple[str, ...]:
    """The files that are `marked`, and the earlier ones that they may import."""
    return FILES[: FILES.index(max(marked)) + 1]
