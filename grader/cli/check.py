"""`grader check`."""

import json
from argparse import Namespace
from dataclasses import replace

from grader.runner.sandbox import CHECKER, RUNNER, Sandbox


def run(args: Namespace) -> int:
    with Sandbox(CHECKER, RUNNER) as sandbox:  # first, so that they load while we do
        return _check(args, sandbox)


def _check(args: Namespace, sandbox: Sandbox) -> int:
    from grader import rubric as rubrics
    from grader.assignment.tasks import TASKS
    from grader.examine.submission import examine, isolation_notice
    from grader.intake.handin import from_folder
    from grader.marking import mark
    from grader.model import Remark
    from grader.reports import data, terminal
    from grader.reports.console import Console, Progress

    rubric = rubrics.load(args.rubric)
    settings = rubric.settings(args.seed)
    files, guesses = from_folder(args.folder)
    if settings.require_isolation:
        isolation_notice(settings)
    with Progress() as progress:
        evidence = examine(
            files,
            settings,
            sandbox,
            only=args.task or TASKS,
            announce=lambda text: progress.show(f"Checking {text} ..."),
            two_cores=True,
        )
    remarks = (*(Remark("", None, guess) for guess in guesses), *evidence.remarks)
    report = mark(replace(evidence, remarks=remarks), rubric)
    if args.format == "json":
        print(json.dumps(data.of_report(report), indent=1))
    else:
        print(*terminal.report_lines(report, Console()), sep="\n")
    return 3 if report.total.score is None else int(report.total.score < report.total.max_score)
