"""The tutor, for someone who is waiting at their own terminal."""

from contextlib import suppress
from dataclasses import dataclass

from grader.assignment.tasks import TASKS
from grader.common.errors import InputError
from grader.evidence import store as stores
from grader.evidence.model import Advice, Behaviour, Evidence, Files, Settings
from grader.runner.sandbox import CHECKER, RUNNER, Sandbox
from grader.tutor.advice import advice_on
from grader.tutor.problem import Problem
from grader.tutor.search import Search


@dataclass(frozen=True)
class Tutor:
    """One search, whose effort all the tasks that it is asked about share."""

    files: Files
    settings: Settings
    search: Search
    fresh: bool = False  # whether to ignore what was found before

    def advice_on(self, task: Behaviour, evidence: Evidence) -> Advice:
        """A repair that was found before is given again, so `check` and `hint` agree."""
        if not evidence.may_be_mended(task):
            return Advice(task.id)
        store = stores.personal(self.fresh)
        found, searched = (
            stores.key(self.files, self.settings, task.id, task.stand_ins, outcome)
            for outcome in ("repair", self.search.effort)
        )
        for name in (found, searched):
            if store and (stored := store.load(name, Advice, self.settings)):
                return stored
        if not self.search.goes_on:
            return Advice(task.id)
        with Sandbox(RUNNER, CHECKER) as sandbox:
            problem = Problem(
                task=TASKS[task.id],
                files=self.files,
                evidence=evidence,
                settings=self.settings,
                sandbox=sandbox,
            )
            advice = advice_on(problem, self.search)
        if store and (advice.repair or self.search.has_time):  # or another try may get further
            with suppress(OSError, InputError):  # it only saves time
                store.save(found if advice.repair else searched, advice)
        return advice
