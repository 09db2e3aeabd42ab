"""Grading one submission: a function of its bytes, the settings and the grader's version."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from grader import source
from grader.assignment.tasks import FILES, TASKS, covered, files_for
from grader.errors import GraderError, InputError
from grader.examine.code import Code
from grader.examine.tasks import Announce, Examiner, Runs, beside
from grader.model import (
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
from grader.store import Store
from grader.text import brief
from grader.typecheck.check import check_types
from grader.version import hashes, version

_LEVELS = ("basic", "partial", "full")  # of isolation, weakest first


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
    types = beside(types) if so_far else types
    examiner = Examiner(code, Runs(files, settings, code, sandbox, store, announce))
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
    asked = [task.id for task in tasks]
    runs, checked = examiner.runs.made, types()
    return replace(
        evidence,
        isolation=min((run.isolation for run in runs), key=_LEVELS.index, default="none"),
        types=checked,
        statements=tuple(d for s in code.sources.values() for d in source.statement_digests(s)),
        remarks=tuple(r for r in dict.fromkeys(examiner.remarks) if r.task in ("", *asked)),
        timed_out=checked.timed_out or any(run.timed_out for run in runs),
    )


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
