"""`grader hint`."""

from argparse import Namespace
from functools import partial

from grader.assignment.tasks import chosen, covered, files_for
from grader.evidence.model import Behaviour
from grader.examine.own_machine import examine_now
from grader.examine.submission import read
from grader.intake.handin import own_work
from grader.marking import rubric as rubrics
from grader.marking.report import Report
from grader.marking.totals import mark
from grader.reports import explanation
from grader.reports.console import Console, Progress
from grader.tutor import mentor
from grader.tutor.advice import FOR_A_HINT
from grader.tutor.search import Search
from grader.tutor.waiting import Tutor


def run(args: Namespace) -> int:
    rubric, console = rubrics.load(args.rubric), Console()
    settings = rubric.settings(args.seed)
    tasks = chosen([args.task] if args.task else None, settings)
    if args.outline and args.task:
        print(*explanation.outline_lines(args.task, rubric.show_fixes, console), sep="\n")
        return 0
    work = own_work(args.folder, files_for(covered(settings)))

    def advised(report: Report, task: Behaviour) -> Report:
        if args.no_search:
            return report
        with Progress() as progress:
            progress.show(
                f"Trying edits to {task.id}, for up to {FOR_A_HINT.seconds:g} seconds ..."
            )
            tutor = Tutor(work.files, settings, Search(FOR_A_HINT))
            advice = tutor.advice_on(task, report.evidence)
        return mark(report.evidence.advised([advice]), rubric)

    with Progress() as progress:
        evidence = examine_now(
            work.files, settings, tasks, announce=lambda text: progress.show(f"Checking {text} ...")
        )
    report = mark(evidence, rubric)
    to_fix = (each for each in evidence.tasks if explanation.needs_fixing(each, report))
    task = next(to_fix, None)
    if task and args.outline:
        print(*explanation.outline_lines(task.id, rubric.show_fixes, console), sep="\n")
        return 0
    if task:
        for line in explanation.Explainer(report, console).in_full(task, partial(advised, report)):
            print(line, flush=True)
        return 3 if task.status == "ungraded" else 1
    found = mentor.suggestions(read(work.files, settings), args.task)
    print(*explanation.suggestion_lines(found, args.task, console), sep="\n")
    return 0
