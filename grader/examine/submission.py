"""Grading one submission: a function of its bytes, the settings and the grader's version."""

import ast
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from grader import source
from grader.assignment.tasks import FILES, TASKS, Task
from grader.errors import GraderError, InputError
from grader.examine.loader import Loader
from grader.examine.trial import Trial
from grader.examine.variants import HELPERS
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
        results: dict[str, Behaviour] = {}

        def behaviour(task: Task) -> Behaviour:
            if task.id not in results:
                results[task.id] = _behaviour(task, loader, reach, behaviour, announce)
            return results[task.id]

        tasks = tuple(behaviour(task) for task in TASKS.values() if task.id in only)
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


def _behaviour(
    task: Task,
    loader: Loader,
    reach: Reach,
    behaviour: Callable[[Task], Behaviour],
    announce: Callable[[str], None],
) -> Behaviour:
    """Run the task as submitted. If it fails, and an earlier mistake may be why, run it again."""
    try:
        announce(f"{task.id}: {task.title}")
        result = Trial(task, loader, announce).run()
        if result.failure and (stub := _empty_function(task, loader.sources[task.file])):
            message = f"`{stub}` has no code yet. Write it."
            return replace(result, failure=Failure("not-started", message))
        kind = result.failure.kind if result.failure else None
        if kind in (None, "file", "not-started") or not loader.settings.follow_through:
            return result
        mentioned = reach.mentions(task)
        earlier = [other for other in TASKS.values() if other.id < task.id]
        if kind == "import":
            suspects = [] if task.file in loader.hanging else earlier
        else:
            suspects = [t for t in earlier if t.functions[0] in mentioned & set(HELPERS)]
        verdicts = [behaviour(other) for other in suspects]
        if any(verdict.status == "ungraded" for verdict in verdicts):
            raise GraderError("it depends on a task that could not be graded")
        wrong = [TASKS[verdict.id] for verdict in verdicts if verdict.status == "failed"]
        names = tuple(name for other in wrong for name in other.functions)
        if not names:
            return result
        retry = Trial(task, loader, announce, names).run()
        if retry.failure and retry.failure.kind == kind == "import":
            return replace(retry, stand_ins=())
        used = [name for name in names if name in mentioned]
        return replace(retry, stand_ins=tuple(used or names))
    except GraderError as error:
        return Behaviour(task.id, "ungraded", Failure("ungraded", f"Not graded: {error}."))


def _empty_function(task: Task, file: source.Source) -> str | None:
    """A function of the task that holds nothing but a docstring, `pass` or `return None`."""
    definitions = {node.name: node for node in file.tree.body if isinstance(node, ast.FunctionDef)}
    for name in () if file.problem else filter(definitions.__contains__, task.functions):
        match definitions[name].body[bool(ast.get_docstring(definitions[name])) :]:
            case [] | [
                ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None))
            ]:
                return name
    return None
