"""Grading one submission: a function of its bytes, the settings and the grader's version."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.assignment.tasks import FILES, TASKS, Task, covered, files_for
from grader.common.digests import hashes
from grader.common.errors import GraderError, InputError
from grader.common.text import brief
from grader.evidence.model import (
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
from grader.evidence.store import Store
from grader.evidence.version import version
from grader.examine.examiner import Announce, Examiner, Runs, started
from grader.rules.code import Code
from grader.runner.meter import slowness
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.syntax import source
from grader.typecheck.check import check_types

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

    `announce` hears what is about to run, and may raise a GraderError. `so_far` is told after
    each task. Someone is then waiting, so mypy and the slowest task run beside the others.
    """
    code = read(files, settings)
    tasks = [TASKS[task] for task in covered(settings) if task in (only or TASKS)]
    checked: Callable[[], Types] = partial(types_of, code, settings, sandbox)
    checked = started(checked).result if so_far else checked
    slowest = tasks[-1] if so_far and len(tasks) > 2 else None
    runs = Runs(files, settings, code, sandbox, store, announce, slowest=slowest)
    examiner = Examiner(code, runs)
    evidence = Evidence(
        version=version(),
        seed=settings.seed,
        hashes=hashes(files),
        isolation="none",
        tasks=(),
        violations=(),
        types=Types("ungraded"),
    )
    payers = []
    for task in tasks:
        behaviours = (*evidence.tasks, examiner.behaviour(task))
        payers += [task] if examiner.pays_for_what_was_left_out(task) else []
        violations = tuple(_violations(code, payers, settings))
        evidence = replace(evidence, tasks=behaviours, violations=violations)
        if so_far:
            so_far(evidence)
    types = _placed(checked(), code)
    asked = [task.id for task in tasks]
    return replace(
        evidence,
        isolation=min((run.isolation for run in runs.made), key=_LEVELS.index, default="none"),
        types=types,
        statements=tuple(d for s in code.sources.values() for d in source.statement_digests(s)),
        remarks=tuple(r for r in dict.fromkeys(examiner.remarks) if r.task in ("", *asked)),
        timed_out=types.timed_out or any(run.timed_out for run in runs.made),
    )


def types_of(code: Code, settings: Settings, sandbox: Sandbox) -> Types:
    """What the type check finds."""
    scale = slowness() * settings.time_factor
    try:
        return check_types(sandbox, code.sources, covered(settings), settings.python, scale)
    except GraderError as error:
        return Types("ungraded", (Remark("", None, str(error)),))


def _placed(types: Types, code: Code) -> Types:
    """The findings, each with its line's text and the tasks in whose code that is."""

    def placed(finding: Remark) -> Remark:
        file, line = finding.file, finding.line
        if not line or code.sources[file].error:
            return finding
        within = tuple(task.id for task in TASKS.values() if code.holds(task, file, line))
        return replace(finding, source=code.sources[file].quote(line), within=within)

    return replace(types, findings=tuple(map(placed, types.findings)))


def _violations(code: Code, payers: Sequence[Task], settings: Settings) -> Iterator[Violation]:
    """The violations, less those that concern only tasks outside this hand-in.

    `payers` work only with the statements that are otherwise left out.
    """
    tasks, left_out = covered(settings), code.charges.left_out
    needed = {
        task.id: {v for each in code.left_out(task.file) for v in left_out[code.statement(each)]}
        for task in payers
    }
    for violation in code.charges.violations:
        costs = tuple(t for t in tasks if t in violation.tasks or violation in needed.get(t, ()))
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
    return Evidence(
        version=version(),
        seed=settings.seed,
        hashes=hashes(files),
        isolation="none",
        tasks=tasks,
        violations=(),
        types=Types("ungraded"),
    )
