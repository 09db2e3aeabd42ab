"""Each task's behaviour: the runs that its policy asks for, and what they come to."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Thread
from typing import TypeVar

from grader.assignment.advice import named
from grader.assignment.tasks import HELPERS, TASK_OF, Task
from grader.errors import GraderError, InputError
from grader.examine import caller, method, slips
from grader.examine.code import Code
from grader.examine.policy import Policy, Run
from grader.examine.variants import Setup
from grader.model import (
    WRONG_ANSWERS,
    Behaviour,
    Failure,
    Files,
    Kind,
    Remark,
    Settings,
)
from grader.runner.sandbox import Sandbox
from grader.store import Store, key

Announce = Callable[[str], None]
T = TypeVar("T")


def beside(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` in a thread that Ctrl-C need not wait for. Gives a way to await its result."""
    result: Future[T] = Future()

    def finish() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=finish, daemon=True).start()
    return result.result


@dataclass
class Runs:
    """Runs a task with a setup, unless the result is already known."""

    files: Files
    settings: Settings
    code: Code
    sandbox: Sandbox
    store: Store | None
    announce: Announce
    made: list[Run] = field(default_factory=list)
    early: dict[tuple[str, Setup], Callable[[], Run]] = field(default_factory=dict)

    def start_early(self, task: Task) -> None:
        """Begin running `task` as it was submitted, in case that is asked for."""
        setup = Setup(task.file)
        if not self.code.sources[task.file].error and not any(run.at_import for run in self.made):
            self.early[task.id, setup] = beside(partial(self._stored_or_new, task, setup))

    def run(self, task: Task, setup: Setup) -> Run:
        same_import = (run for run in self.made if run.at_import and run.setup == setup)
        result = self.early.get((task.id, setup), partial(self._stored_or_new, task, setup))
        self.made.append(next(same_import, None) or result())
        return self.made[-1]

    def _stored_or_new(self, task: Task, setup: Setup) -> Run:
        seen = {n: self.files[n] for n in self.code.imported_by(setup.file) if n in self.files}
        name = key(seen, replace(self.settings, follow_through=True, tasks=()), task.id, setup)
        if self.store and (stored := self.store.load(name, Run, self.settings)):
            return stored
        self.announce(f"{task.id}: {task.title}")
        calls = caller.Caller(self.sandbox, self.code, setup, self.settings)
        run = caller.run(task, calls, self.announce)
        if self.store:
            with suppress(OSError, InputError):  # it only saves time
                self.store.save(name, run)
        return run


@dataclass
class Examiner:
    """Follows the policy for each task, when that task is first asked about."""

    code: Code
    runs: Runs
    known: dict[str, Behaviour] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)

    def behaviour(self, task: Task) -> Behaviour:
        """How `task` behaves. A fault of the grader leaves it ungraded."""
        if task.id not in self.known:
            try:
                self.known[task.id] = self._examined(task)
            except GraderError as error:
                failure = Failure(Kind.UNGRADED, f"Not graded: {error}.")
                self.known[task.id] = Behaviour(task.id, "ungraded", failure)
        return self.known[task.id]

    def _fails(self, task: Task) -> bool:
        if (status := self.behaviour(task).status) == "ungraded":
            raise GraderError("it depends on a task that could not be graded")
        return status == "failed"

    def _examined(self, task: Task) -> Behaviour:
        code, settings = self.code, self.runs.settings
        if error := code.sources[task.file].error:
            frames = (code.frame(task.file, error.line),) if error.line else ()
            return Behaviour(task.id, "failed", Failure(Kind.FILE, error.message, frames=frames))
        policy = Policy(task, code, settings.follow_through, self._fails)
        runs = [self.runs.run(task, policy.first_setup(self.runs.made))]
        while setup := policy.next_setup(runs[-1]):
            runs.append(self.runs.run(task, setup))
        self.remarks += policy.remarks(runs)
        behaviour, run = policy.behaviour(runs), policy.deciding(runs)
        if not behaviour.failure:
            self.remarks += method.remarks(task, code, run)
            return behaviour
        failure = slips.diagnosed(behaviour.failure, task, code, settings.python)
        if failure.call and failure.kind != Kind.NOT_STARTED:
            failure = next(self._in_copies(task, run.setup), failure)
        return replace(behaviour, failure=failure)

    def _in_copies(self, task: Task, setup: Setup) -> Iterator[Failure]:
        """The failure of each wrong copy, in the task's own file, of another file's helper."""
        for name in filter(self.code.reach.mentions(task).__contains__, HELPERS):
            copy, home = self.code.definition(task.file, name), TASK_OF[name]
            if not copy or home.file == task.file or name in setup.stand_ins:
                continue
            failure = self.runs.run(home, setup).failure
            if failure and failure.kind in WRONG_ANSWERS - {Kind.TYPE}:
                why = named("mistake in a copied helper", file=task.file, name=name, home=home.file)
                more = f" {failure.diagnosis.advice}" if failure.diagnosis else ""
                place = self.code.frame(task.file, copy.lineno, name)
                diagnosis = replace(why, advice=why.advice + more)
                yield replace(failure, diagnosis=diagnosis, frames=(place,))
