"""Grading one submission: a function of its bytes, the settings and the grader's version."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from grader import source
from grader.assignment.tasks import FILES, TASKS
from grader.errors import GraderError, InputError
from grader.examine.loader import Loader
from grader.examine.tasks import Examiner
from grader.model import Behaviour, Evidence, Failure, Files, Remark, Settings, Types
from grader.rules.lint import charged_violations
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.runner.meter import slowness
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.text import brief
from grader.typecheck.check import check_types
from grader.version import hashes, version


def examine(
    files: Files,
    settings: Settings,
    sandbox: Sandbox,
    *,
    only: Collection[str] = TASKS,
    announce: Callable[[str], None] = lambda text: None,
    two_cores: bool = False,
) -> Evidence:
    """Run every check. `announce` hears what is about to run, and may raise a GraderError."""
    scale = slowness() * settings.time_factor
    sources = {name: source.read(name, files.get(name), settings.python) for name in FILES}
    loader = Loader(sandbox, sources, settings, scale)
    with ThreadPoolExecutor(1) as beside:
        check = partial(_types, sandbox, list(sources.values()), settings, scale)
        types = beside.submit(check).result if two_cores else check
        reach = Reach(Program(sources.values(), settings.imports))
        examiner = Examiner(loader, reach, announce)
        tasks = tuple(examiner.behaviour(task) for task in TASKS.values() if task.id in only)
        found = (charged_violations(reach), types(), tuple(loader.remarks))
    return Evidence(version(), settings.seed, hashes(files), loader.isolation, tasks, *found)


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
    failure = Failure("ungraded", brief(reason, 400))
    tasks = tuple(Behaviour(task, "ungraded", failure) for task in TASKS)
    return Evidence(version(), settings.seed, hashes(files), "none", tasks, (), Types("ungraded"))


def _types(
    sandbox: Sandbox, sources: Sequence[source.Source], settings: Settings, scale: float
) -> Types:
    try:
        return check_types(sandbox, sources, settings.python, scale)
    except GraderError as error:
        return Types("ungraded", (Remark("", None, str(error)),))
