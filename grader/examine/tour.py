"""Asks a solution for one tour, and has the referee verify it."""

from dataclasses import replace

from grader.assignment import limits
from grader.assignment.board import Route
from grader.assignment.case import Case
from grader.assignment.tasks import TASK_OF, Function
from grader.examine.caller import Caller, ImportFailed
from grader.examine.code import Code
from grader.examine.policy import Policy, Run
from grader.examine.variants import Setup
from grader.model import Failure, Kind, Settings
from grader.runner.sandbox import RUNNER, Sandbox


def is_written(function: Function, code: Code) -> bool:
    """Whether the solution has its own code for `function`."""
    task = TASK_OF[function.name]
    return bool(code.reach.roots(task)) and not code.unwritten(task)


def find_tour(code: Code, function: Function, case: Case, settings: Settings) -> Route | Failure:
    """The verified tour, in the order travelled, or why there is not one to show."""
    task = TASK_OF[function.name]
    if error := code.sources[task.file].error:
        return Failure(Kind.FILE, error.message)
    policy = Policy(task, code, follow_through=False, fails=lambda task: False)
    setup: Setup | None = replace(policy.first_setup(()), mute=True)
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
