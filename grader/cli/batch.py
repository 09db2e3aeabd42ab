"""`grader batch`."""

from argparse import Namespace
from dataclasses import replace
from statistics import fmean

from grader import rubric as rubrics
from grader.batch import run as batch
from grader.reports.console import Console, Progress
from grader.text import number

_SHOWN = 15


def run(args: Namespace) -> int:
    console = Console()

    def say(text: str, style: str = "", indent: str = "") -> None:
        print(*console.wrap(text, style, indent, hang=2), sep="\n", flush=True)

    rubric = rubrics.load(args.rubric)
    if args.require_isolation:
        rubric = replace(rubric, base=replace(rubric.base, require_isolation=True))
    options = (args.seed, args.jobs, args.scheduler, args.gradebook, args.column, args.overrides)
    with Progress() as progress:
        cohort = batch.run(batch.Job(args.source, args.out, rubric, *options), say, progress.count)

    scores = cohort.scores
    mean = f" Mean {number(fmean(scores))} out of {number(cohort.max_score)}." if scores else ""
    say(f"Marked {len(scores)} of {len(cohort.reports)}.{mean}", "bold")
    if cohort.changes:
        say(f"Marks changed ({len(cohort.changes)}):", "bold")
    for change in cohort.changes:
        say(change, indent="  ")
    if cohort.concerns:
        say(f"Needs a human look ({len(cohort.concerns)}):", "yellow")
    for id_, reasons in list(cohort.concerns.items())[:_SHOWN]:
        blank = " (no mark)" if cohort.reports[id_].total.score is None else ""
        say(f"{id_}{blank}: {' '.join(reasons)}", indent="  ")
    if len(cohort.concerns) > _SHOWN:
        say("... the rest are in index.html.", indent="  ")
    for notice in cohort.notices:
        say(notice, "yellow")
    print(f"Open {args.out / 'index.html'}. The marks are in {args.out / 'grades.csv'}.")
    if args.gradebook:
        print(f"Upload {args.out / 'upload.csv'}.")
    unmarked = [report for report in cohort.reports.values() if report.total.score is None]
    return 3 if any(report.evidence.hashes for report in unmarked) else int(bool(unmarked))
