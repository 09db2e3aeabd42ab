"""Grading one submission: a function of its bytes, the settings and the grader's version."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Thread
from typing import TypeVar

from grader import source
from grader.assignment.advice import named
from grader.assignment.tasks import FILES, HELPERS, TASK_OF, TASKS, Task, covered, files_for
from grader.errors import GraderError, InputError
from grader.examine import caller, method, slips
from grader.examine.code import Code
from grader.examine.policy import Policy, Run
from grader.examine.variants import Setup
from grader.model import (
    WRONG_ANSWERS,
    Behaviour,
    Evidence,
    Failure,
    Files,
    Kind,
    Remark,
    Settings,
    Types,
    Violation,
)
from grader.rules.lint import charged_violations
from grader.runner.meter import slowness
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.store import Store, key
from grader.text import brief
from grader.typecheck.check import check_types
from grader.version import hashes, version

Announce = Callable[[str], None]
T = TypeVar("T")


def read(files: Files, settings: Settings) -> Code:
    """The three files, parsed."""
    sources = {name: source.read(name, files.get(name), settings.python) for name in FILES}
    return Code(sources, settings.imports)


def examine(
    files: Files,
    settings: Settings,
    sandbox: Sandbox,
    *,
    only: Collection[str] = (),
    store: Store | None = None,
    announce: Announce = lambda text: None,
    so_far: Callable[[Evidence], None] | None = None,
) -> Evidence:
    """Run every check, or `only` some tasks. A task's runs come from `store` where they can.

    `announce` hears what is about to run, and may raise a GraderError. `so_far` is given the
    evidence after each task. Someone is then waiting, so mypy and the slowest task run
    beside the others.
    """
    code = read(files, settings)
    types: Callable[[], Types] = partial(_types, sandbox, code, settings)
    types = _beside(types) if so_far else types
    examiner = _Examiner(code, _Runs(files, settings, code, sandbox, store, announce))
    violations = tuple(_violations(code, settings))
    evidence = Evidence(
        version(), settings.seed, hashes(files), "none", (), violations, Types("ungraded")
    )
    tasks = [TASKS[task] for task in covered(settings) if task in (only or TASKS)]
    for task in tasks:
        evidence = replace(evidence, tasks=(*evidence.tasks, examiner.behaviour(task)))
        if so_far:
            so_far(evidence)
        if so_far and task is tasks[0] and tasks[2:]:
            examiner.runs.start_early(tasks[-1])
    runs, checked = examiner.runs.made, types()
    return replace(
        evidence,
        isolation=min((run.isolation for run in runs), key=_LEVELS.index, default="none"),
        types=checked,
        statements=tuple(d for s in code.sources.values() for d in source.statement_digests(s)),
        remarks=tuple(
            r for r in dict.fromkeys(examiner.remarks) if r.task in ("", *only) or not only
        ),
        timed_out=checked.timed_out or any(run.timed_out for run in runs),
    )


_LEVELS = ("basic", "partial", "full")


def _beside(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` in a thread that Ctrl-C need not wait for. Gives a way to await its result."""
    result: Future[T] = Future()

    def finish() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=finish, daemon=True).start()
    return result.result


def _types(sandbox: Sandbox, code: Code, settings: Settings) -> Types:
    scale = slowness() * settings.time_factor
    try:
        return check_types(sandbox, code.sources, covered(settings), settings.python, scale)
    except GraderError as error:
        return Types("ungraded", (Remark("", None, str(error)),))


def _violations(code: Code, settings: Settings) -> Iterator[Violation]:
    """The violations, less those that concern only tasks outside this hand-in."""
    tasks = covered(settings)
    for violation in charged_violations(code.reach):
        costs = tuple(task for task in violation.tasks if task in tasks)
        if costs or (not violation.tasks and violation.file in files_for(tasks)):
            yield replace(violation, tasks=costs)


@dataclass
class _Runs:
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
            self.early[task.id, setup] = _beside(partial(self._stored_or_new, task, setup))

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
class _Examiner:
    """Follows the policy for each task, when that task is first asked about."""

    code: Code
    runs: _Runs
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


def isolation_notice(settings: Settings) -> str:
    """What confines submissions on this machine. An error if that is less than required."""
    with (
        Sandbox() as sandbox,
        Session(sandbox, replace(settings, require_isolation=False)) as probe,
    ):
        level = probe.isolation
    if level == "full":
        return "Isolation: full. The kernel confines each submission."
    if settings.require_isolation:
        raise InputError(f"Full isolation is required, but this machine offers only `{level}`.")
    return (
        f"Isolation: {level}. WARNING: this system cannot fully confine submissions, so one "
        "written to do harm could use your files. Full isolation needs Linux 5.13 or later."
    )


def no_evidence(files: Files, settings: Settings, reason: str) -> Evidence:
    """Evidence that leaves every task ungraded."""
    failure = Failure(Kind.UNGRADED, brief(reason, 400))
    tasks = tuple(Behaviour(task, "ungraded", failure) for task in covered(settings))
    return Evidence(version(), settings.seed, hashes(files), "none", tasks, (), Types("ungraded"))
