"""The search for a small edit after which a task earns its full marks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from grader.tutor import confirm, sense
from grader.tutor.edits import edits
from grader.tutor.problem import Problem
from grader.tutor.screen import Screen
from grader.tutor.splices import Edit

_HALF_WAY_EDITS = 3  # of those that help, how many to try a second edit on


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How far to search."""

    tries: int
    steps: int  # of Python, in all of those
    confirmations: int
    seconds: float | None = None  # without this, a search always ends in the same way


class Search:
    """Counts what is left of an effort, which several tasks may share."""

    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self._deadline = effort.seconds and time.monotonic() + effort.seconds
        self._tries, self._steps = effort.tries, effort.steps
        self._confirmations = effort.confirmations

    @property
    def has_time(self) -> bool:
        return self._deadline is None or time.monotonic() < self._deadline

    @property
    def goes_on(self) -> bool:
        return self.has_time and min(self._tries, self._steps, self._confirmations) > 0

    def as_it_stands(self, edited: Problem) -> Problem | None:
        """The same problem, if its edits are already enough."""
        return self._first_to_mend(edited, [None], {})

    def with_small_edits(self, problem: Problem) -> Problem | None:
        """The problem after one more edit, or else after two, unless it has been rewritten."""
        helpful: dict[Edit, int] = {}
        if mended := self._first_to_mend(problem, edits(problem), helpful):
            return mended
        if problem.edits:
            return None
        for first in sorted(helpful, key=lambda edit: -helpful[edit])[:_HALF_WAY_EDITS]:
            half_way = problem.after(first)
            is_worth_it = self.goes_on and not half_way.violations
            if is_worth_it and (
                mended := self._first_to_mend(half_way, edits(half_way), {}, problem)
            ):
                return mended
        return None

    def _first_to_mend(
        self,
        problem: Problem,
        options: Sequence[Edit | None],
        helpful: dict[Edit, int],
        start: Problem | None = None,
    ) -> Problem | None:
        """`helpful` is given those that mend the failing call, with how many calls they pass.

        If `problem` has had one small edit already, `start` is what it was before that.
        """
        with Screen(problem) as screen:
            for edit in options:
                if not self.goes_on:
                    break
                before, passed = screen.steps, screen.calls_passed(edit)
                self._tries -= 1
                self._steps -= screen.steps - before
                if edit and passed:
                    helpful[edit] = passed
                if passed < len(screen.calls):
                    continue
                edited = problem.after(edit) if edit else problem
                if edited.violations or (edit and not sense.is_sensible(start or problem, edited)):
                    continue
                self._confirmations -= 1
                if failure := confirm.why_not(edited, self._deadline):
                    screen.learn_from(failure)
                else:
                    return edited
        return None
