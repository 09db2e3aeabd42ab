"""Each task's behaviour: the runs that its policy asks for, and what they come to."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from threading import Thread
from typing import TypeVar

from grader.assignment.case import Case
from grader.assignment.tasks import FUNCTIONS, HELPERS, TASK_OF, Task
from grader.common.errors import GraderError, InputError, only_advice
from grader.evidence.model import (
    WRONG_ANSWERS,
    Behaviour,
    Failure,
    Files,
    Kind,
    Remark,
    Settings,
)
from grader.evidence.store import Store, key
from grader.examine import caller, method
from grader.examine.policy import Policy, Run
from grader.examine.variants import Setup
from grader.hints import on_code, slips
from grader.rules.code import Code
from grader.runner.sandbox import Sandbox

Announce = Callable[[str], None]
T = TypeVar("T")
_TO_WATCH = {*WRONG_ANSWERS, Kind.EXCEPTION, Kind.RECURSION, Kind.TIME, Kind.STALL, Kind.MEMORY}


def started(work: Callable[[], T]) -> Future[T]:
    """Start `work` in a thread that Ctrl-C need not wait for."""
    result: Future[T] = Future()

    def finish() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=finish, daemon=True).start()
    return result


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
    begun: dict[tuple[str, Setup], Callable[[], Run]] = field(default_factory=dict)
    slowest: Task | None = None  # to run beside the others, if someone is waiting

    def run(self, task: Task, setup: Setup) -> Run:
        # Haste makes no difference to an import, nor to a run with other ties.
        patient = replace(setup, hasty=False)
        imports = (run for run in self.made if run.at_import)
        same_import = (run for run in imports if replace(run.setup, hasty=False) == patient)
        asked = patient if setup.other_ties else setup
        result = self.begun.setdefault(
            (task.id, asked), cache(partial(self._stored_or_new, task, asked))
        )
        self.made.append(replace(next(same_import, None) or result(), setup=setup))
        return self.made[-1]

    def _start_the_slowest(self) -> None:
        """Begin running it as it was submitted, in case that is asked for."""
        task, self.slowest = self.slowest, None
        if (
            task
            and not self.code.sources[task.file].error
            and not any(r.at_import for r in self.made)
        ):
            setup = Policy(task, self.code, False, lambda other: False).first_setup(
                (), brief_import=True
            )
            self.begun[task.id, setup] = started(partial(self._stored_or_new, task, setup)).result

    def _stored_or_new(self, task: Task, setup: Setup) -> Run:
        if_passed, if_failed = self._names(task, setup)
        for name in (if_passed, if_failed):
            if self.store and (stored := self.store.load(name, Run, self.settings)):
                return stored
        # The quick tasks have the machine to themselves, so that their failures show soonest.
        if task.is_a_search and task is not self.slowest:
            self._start_the_slowest()
        self.announce(f"{task.id}: {task.title}")
        calls = caller.Caller(self.sandbox, self.code, setup, self.settings)
        run = caller.run(task, calls, self.announce)
        if self.store:
            with suppress(OSError, InputError):  # it only saves time
                self.store.save(if_failed if run.failure else if_passed, run)
        return run

    def _names(self, task: Task, setup: Setup) -> tuple[str, str]:
        """What a run is stored as. A failure quotes lines, but a pass outlasts a new layout."""
        visible = [name for name in self.code.imported_by(setup.file) if name in self.files]
        settings = replace(self.settings, follow_through=True, tasks=())
        as_written = key({name: self.files[name] for name in visible}, settings, task.id, setup)
        if setup.salvaged:  # that names a line
            return as_written, as_written
        programs = {name: self.code.layout_free[name] for name in visible}
        return key(programs, settings, task.id, setup, "passed"), as_written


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
            absent = None if task.file in self.runs.files else on_code.NO_FILE.given(file=task.file)
            failure = Failure(
                Kind.FILE, error.message, frames=frames, diagnosis=absent, file=task.file
            )
            return Behaviour(task.id, "failed", failure)
        policy = Policy(task, code, settings.follow_through, self._fails)
        runs = self._tried(policy, brief_import=True)
        if runs[-1].failure and any(run.was_hurried for run in self.runs.made):
            runs = self._tried(policy, brief_import=False)
        self.remarks += [*policy.remarks(runs), *method.breakpoints(task, code)]
        if (setup := policy.with_everything(runs)) and not (
            last := self.runs.run(task, setup)
        ).failure:
            runs.append(last)
        behaviour, run = policy.behaviour(runs), policy.deciding(runs)
        if not behaviour.failure:
            self.remarks += method.remarks(task, code, run)
            return behaviour
        failure = slips.diagnosed(behaviour.failure, task, code, settings.python)
        if failure.call and failure.kind != Kind.NOT_STARTED:
            failure = next(self._in_copies(task, run.setup), None) or self._seen(failure, run.setup)
        if failure.diagnosis and slips.is_contradicted(failure.diagnosis, task, code):
            failure = replace(failure, diagnosis=None)
        return replace(behaviour, failure=failure)

    def _tried(self, policy: Policy, *, brief_import: bool) -> list[Run]:
        """The runs that settle a task's mark."""
        task, first = policy.task, policy.first_setup(self.runs.made, brief_import=brief_import)
        lenient = policy.with_stand_ins(first)
        # A pass with stand-ins earns the marks, so then a glance says whether they were needed.
        if lenient != first and not (lent := self.runs.run(task, lenient)).failure:
            glance = self.runs.run(task, replace(first, at_a_glance=True))
            if not glance.at_import:
                return [glance, lent] if glance.failure else [glance]
        runs = [self.runs.run(task, first)]
        while setup := policy.next_setup(runs[-1]):
            runs.append(self.runs.run(task, setup))
        return runs

    def _seen(self, failure: Failure, setup: Setup) -> Failure:
        """`failure`, with what its call is seen to do when it is made again."""
        is_explained = failure.raised.startswith("NameError") or failure.kind not in _TO_WATCH
        if not failure.arguments or is_explained:
            return failure
        from grader.examine.watching import watched
        from grader.hints.observations import Observer

        call = FUNCTIONS[failure.arguments.function], Case.of(failure.arguments)
        with only_advice():
            if seen := watched(call, self.code, setup, self.runs.settings, self.runs.sandbox):
                return Observer(seen, failure, self.code).informed()
        return failure

    def pays_for_what_was_left_out(self, task: Task) -> bool:
        """Whether it needs the effect of such a statement, other than through another task."""
        if not self.behaviour(task).needs_left_out:
            return False
        helpers = {TASK_OF[name] for name in self.code.reach.mentions(task) if name in HELPERS}
        return not any(self.behaviour(other).needs_left_out for other in helpers - {task})

    def _in_copies(self, task: Task, setup: Setup) -> Iterator[Failure]:
        """The failure of each wrong copy, in the task's own file, of another file's helper."""
        for name in filter(self.code.reach.mentions(task).__contains__, HELPERS):
            copy, home = self.code.definition(task.file, name), TASK_OF[name]
            if not copy or home.file == task.file or name in setup.stand_ins:
                continue
            failure = self.runs.run(home, setup).failure
            if failure and failure.kind in WRONG_ANSWERS - {Kind.TYPE}:
                why = on_code.MISTAKE_IN_A_COPIED_HELPER.given(
                    file=task.file, name=name, home=home.file
                )
                place = self.code.frame(task.file, copy.lineno, name)
                diagnosis = replace(why, then=failure.diagnosis)
                yield replace(failure, diagnosis=diagnosis, frames=(place,), arguments=None)
