"""`grader check`."""

import gc
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

from grader import rubric as rubrics
from grader import store as stores
from grader.assignment.tasks import covered, files_for
from grader.errors import InputError
from grader.intake.handin import from_folder
from grader.marking import mark
from grader.model import Evidence, Files, Remark, Settings
from grader.reports import terminal
from grader.reports.console import Console, Progress
from grader.text import listing


def run(args: Namespace) -> int:
    rubric = rubrics.load(args.rubric)
    settings = rubric.settings(args.seed)
    only = [task for task in covered(settings) if task in (args.task or [task])]
    if outside := sorted(set(args.task or ()) - set(only)):
        raise InputError(f"This hand-in covers {listing(covered(settings))}, not {outside[0]}.")
    if args.watch:
        from grader.cli.watch import watch

        return watch(args)
    files, guesses = from_folder(args.folder, files_for(covered(settings)))
    console, store, shown = Console(), stores.personal(args.fresh), 0

    def show_new_tasks(evidence: Evidence) -> None:
        nonlocal shown
        for task in evidence.tasks[shown:] if args.format == "text" else ():
            print(*terminal.task_lines(task, mark(evidence, rubric), console), sep="\n", flush=True)
        shown = len(evidence.tasks)

    stored = store and store.evidence(files, settings, only)
    evidence = stored or _examined(files, settings, only, store, show_new_tasks)
    show_new_tasks(evidence)
    remarks = (*(Remark("", None, guess) for guess in guesses), *evidence.remarks)
    report = mark(replace(evidence, remarks=remarks), rubric)
    if args.format == "json":
        from grader.reports import data

        print(json.dumps(data.of_report(report), indent=1))
    else:
        print(*terminal.closing_lines(report, rubric, console), sep="\n")
    return 3 if report.total.score is None else int(report.total.score < report.total.max_score)


def _examined(
    files: Files,
    settings: Settings,
    only: Collection[str],
    store: stores.Store | None,
    so_far: Callable[[Evidence], None],
) -> Evidence:
    from grader.runner.sandbox import CHECKER, RUNNER, Sandbox

    # Tasks run in two threads that mostly wait for children, so each must get its turn at once.
    sys.setswitchinterval(0.0002)
    gc.set_threshold(50_000)  # little here is garbage, so seldom look for it
    with Sandbox(RUNNER, CHECKER) as sandbox, Progress() as progress:  # they load while we do
        from grader.examine.submission import examine, isolation_notice

        def after_a_task(evidence: Evidence) -> None:
            progress.show("")
            so_far(evidence)
            progress.show("Checking ...")

        if settings.require_isolation:
            isolation_notice(settings)
        evidence = examine(
            files,
            settings,
            sandbox,
            only=only,
            store=store,
            announce=lambda text: progress.show(f"Checking {text} ..."),
            so_far=after_a_task,
        )
    gc.freeze()  # or Python would look through it all again on its way out
    if store:
        with suppress(OSError, InputError):  # the store only saves time
            store.keep(files, settings, evidence)
            store.prune()
    return evidence
