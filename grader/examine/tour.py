"""Asks a solution for one tour, and has the referee verify it."""

from dataclasses import replace
from pathlib import Path

from grader.assignment import limits
from grader.assignment.board import Route
from grader.assignment.case import Case
from grader.assignment.tasks import CLOSED_TOUR, FILES, FIRST_TOUR, LARGE_TOUR, TASK_OF, Function
from grader.common.errors import InputError
from grader.evidence.model import Failure, Files, Kind, Settings
from grader.examine.caller import Caller, ImportFailed
from grader.examine.policy import Policy, Run
from grader.examine.submission import read
from grader.examine.variants import Setup
from grader.rules.code import Code
from grader.runner.sandbox import RUNNER, Sandbox


def find_tour(
    files: Files | None, case: Case, settings: Settings
) -> tuple[Function, Route | Failure]:
    """The function that was asked, and what it gave. Without `files`, the reference is used."""
    code = read(files or _reference(), settings)
    function = CLOSED_TOUR if case.closed else LARGE_TOUR
    if not case.closed and not _is_written(function, code) and _is_written(FIRST_TOUR, code):
        function = FIRST_TOUR
    return function, _verified(code, function, case, settings)


def _reference() -> Files:
    """The files installed beside the grader. They run as any submission does."""
    try:
        return {name: (Path(__file__).parents[2] / name).read_bytes() for name in FILES}
    except OSError:
        raise InputError("This grader has no reference solution. Add `--solution .`") from None


def _is_written(function: Function, code: Code) -> bool:
    """Whether the solution has its own code for `function`."""
    task = TASK_OF[function.name]
    return bool(code.reach.roots(task)) and not code.unwritten(task)


def _verified(code: Code, function: Function, case: Case, settings: Settings) -> Route | Failure:
    """The verified tour, in the order travelled, or why there is not one to show."""
    task = TASK_OF[function.name]
    if error := code.sources[task.file].error:
        return Failure(Kind.FILE, error.message)
    policy = Policy(task, code, follow_through=False, fails=lambda task: False)
    setup: Setup | None = replace(policy.first_setup((), brief_import=False), mute=True)
    with Sandbox(RUNNER) as sandbox:
        while setup:
            try:
                with Caller(sandbox, code, setup, settings) as caller:
                    answer = caller.ask(function, case, limits.tour_seconds(case.dim))
                return answer.failure or tuple(reversed(answer.path))
            except ImportFailed as stop:
                run = Run(setup, stop.failure, stop.place)
                setup = policy.next_setup(run)
    return policy.import_failure(run)
