"""Tries many edits quickly, in one child. An edit that gets past this has still to be confirmed.

Each call is limited by a count of Python's own steps, so that the outcome owes nothing to a clock.
"""

import __future__

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import CodeType
from typing import Self

from grader.assignment import limits
from grader.assignment.case import Answer, Case
from grader.assignment.tasks import FUNCTIONS, Function
from grader.evidence.model import Failure
from grader.examine import trial, variants
from grader.examine.trial import Call
from grader.runner.meter import slowness
from grader.runner.session import Session
from grader.tutor.problem import Problem
from grader.tutor.splices import Edit, text_of

Patches = Mapping[str, CodeType]  # by module: statements to run after its own
_QUICK_CASE = 60  # moves, in the whole search
_MOST_CASES = 120
# What a call may take, in steps. Plain code takes about 500 for each move of a search.
_STEPS_FOR_A_CALL = 4000
_STEPS_FOR_A_MOVE = 2500
_STEPS_A_SECOND = 500_000  # at the least, on the standard machine
# A search that follows Warnsdorff's rule tours these at once, and others stall on them.
_EMPTY_BOARDS = (Case(6, ((0, 0),)), Case(8, ((0, 0),)))


class Screen:
    """A child with the submission imported, and the calls that are likeliest to catch an edit."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._modules = variants.modules(problem.code, problem.setup, problem.settings.python)
        self._session: Session | None = None
        self._patches: Patches | None = None  # those that the child has now
        self.steps = 0  # in all its calls
        required = trial.required(problem.task, problem.settings.seed)
        quick = [call for call in required if call[1].steps <= _QUICK_CASE]
        quick = [call for call in quick if len(call[1].route) <= 300]
        self._calls = quick[:: len(quick) // _MOST_CASES + 1]
        if failure := problem.behaviour.failure:
            self.learn_from(failure)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        if self._session:
            self._session.child.close()

    def learn_from(self, failure: Failure) -> None:
        """From now on, make this failing call first, or else a smaller one that fails too."""
        if not failure.arguments:
            return
        function, case = FUNCTIONS[failure.arguments.function], Case.of(failure.arguments)
        if case.is_large:
            smaller = (replace(each, closed=case.closed) for each in _EMPTY_BOARDS)
            stalled = (
                each for each in smaller if not case.closed and not self._passes(function, each, {})
            )
            case = next(stalled, case)
        self._calls.insert(0, (function, case))

    def calls_passed(self, edit: Edit | None) -> int:
        """How many calls are right with an edit, until one is not. That call then moves forward."""
        patches = self._compiled(edit) if edit else {}
        if patches is None:
            return 0
        for n, (function, case) in enumerate(self._calls):
            if not self._passes(function, case, patches):
                self._calls.insert(min(n, 1), self._calls.pop(n))
                return n
        return len(self._calls)

    @property
    def calls(self) -> Sequence[Call]:
        return self._calls

    def _compiled(self, edit: Edit) -> Patches | None:
        statements = text_of(self._problem.code.file(edit.file)).statements_after(edit)
        flags = __future__.annotations.compiler_flag
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(statements, edit.file, "exec", flags, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return None
        return {edit.file.removesuffix(".py"): code}

    def _passes(self, function: Function, case: Case, patches: Patches) -> bool:
        problem, module = self._problem, self._problem.task.file.removesuffix(".py")
        scale = slowness() * problem.settings.time_factor
        if not self._session or not self._session.alive:
            self._session, self._patches = Session(problem.sandbox, problem.settings), None
            self._session.mute()
            self._session.load(self._modules, module, limits.IMPORT_SECONDS * scale)
        allowed = steps_for(case)
        seconds = (0.3 + allowed / _STEPS_A_SECOND) * scale
        new = None if patches is self._patches else patches
        reply = self._session.call_within(allowed, new, (module, function.name, case.args), seconds)
        self._patches = patches
        self.steps += reply.steps if self._session.alive else _STEPS_A_SECOND
        return not reply.failure and not function.verdict(Answer(case, reply.value, reply.asked))


def steps_for(case: Case) -> int:
    """Several times what plain code takes for a call."""
    moves = case.left // 2 if case.is_large else case.steps
    is_a_long_search = case.is_large and case.closed
    return (
        _STEPS_FOR_A_CALL
        + 40 * len(case.route)
        + _STEPS_FOR_A_MOVE * (400 if is_a_long_search else moves)
    )
