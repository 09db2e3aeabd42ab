"""`grader check`."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from grader.assignment.tasks import chosen, covered, files_for
from grader.evidence.model import Behaviour, Evidence, Remark
from grader.examine.own_machine import examine_now
from grader.intake.handin import own_work
from grader.marking import rubric as rubrics
from grader.marking.totals import mark
from grader.reports.check_screen import CheckScreen
from grader.reports.console import Console, Progress
from grader.syntax.dialect import newer_python_notice

if TYPE_CHECKING:
    from grader.tutor.waiting import Tutor


def run(args: Namespace) -> int:
    rubric = rubrics.load(args.rubric)
    settings = rubric.settings(args.seed)
    tasks = chosen(args.task, settings)
    if args.watch:
        from grader.cli.watch import watch

        return watch(args)
    work = own_work(args.folder, files_for(covered(settings)))
    screen = CheckScreen(rubric, Console(), len(tasks))

    @cache
    def tutor() -> "Tutor":
        """Its time starts when it is first needed, and work that passes never loads it."""
        from grader.tutor.advice import FOR_A_CHECK
        from grader.tutor.search import Search
        from grader.tutor.waiting import Tutor

        return Tutor(work.files, settings, Search(FOR_A_CHECK), args.fresh)

    def advised(evidence: Evidence, *to_mend: Behaviour) -> Evidence:
        mendable = [task for task in to_mend if evidence.may_be_mended(task)]
        progress.show("Trying small edits ..." if mendable else "")
        advice = [tutor().advice_on(task, evidence) for task in mendable]
        progress.show("")
        return evidence.advised(advice)

    def show_new_tasks(evidence: Evidence) -> None:
        progress.show("")
        if args.format == "text":
            report = mark(evidence, rubric)
            for line in screen.new_lines(report, lambda t: mark(advised(evidence, t), rubric)):
                print(line, flush=True)

    with Progress() as progress:
        evidence = examine_now(
            work.files,
            settings,
            tasks,
            fresh=args.fresh,
            announce=lambda text: progress.show(f"Checking {text} ..."),
            so_far=show_new_tasks,
        )
        show_new_tasks(evidence)
        if args.format != "text":
            evidence = advised(evidence, *evidence.tasks)
    notes = [*work.notes, newer_python_notice(sys.version_info[:2], settings.python)]
    remarks = [Remark("", None, note) for note in notes if note]
    report = mark(replace(evidence, remarks=(*remarks, *evidence.remarks)), rubric)
    if args.format == "json":
        from grader.reports import data

        print(json.dumps(data.of_report(report), indent=1))
    elif args.format == "lines":
        from grader.reports.editor_lines import editor_lines

        paths = {name: args.folder.joinpath(*entry.path) for name, entry in work.origins.items()}
        print(*editor_lines(report, work.files, rubric, paths), sep="\n")
    else:
        print(*screen.closing_lines(report), sep="\n")
    if report.total.score is None:
        return 3
    return 1 if report.total.score < report.total.max_score else 0
