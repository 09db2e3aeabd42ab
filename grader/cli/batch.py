"""`grader batch`."""

from argparse import Namespace
from statistics import fmean

from grader.batch import run as batch
from grader.reports.console import Console, Progress
from grader.text import number

_SHOWN = 15


def run(args: Namespace) -> int:
    console = Console()

    def say(text: str, style: str = "", indent: str = "") -> None:
        print(*console.wrap(text, style, indent, hang=2), sep="\n", flush=True)

    job = batch.Job(
        source=args.source,
        out=args.out,
        rubric=args.rubric,
        seed=args.seed,
        where=args.scheduler or args.jobs,
        require_isolation=args.require_isolation,
        gradebook=args.gradebook,
        column=args.column,
        replace_grades=args.replace_grades,
        overrides=args.overrides or (),
    )
    with Progress() as progress:
        result = batch.run(job, say, progress.count)

    cohort = result.cohort
    scores = cohort.scores
    mean = f" Mean {number(fmean(scores))} out of {number(cohort.max_score)}." if scores else ""
    say(f"Marked {len(scores)} of {len(cohort.reports)}.{mean}", "bold")
    if result.changes:
        say(f"Marks changed ({len(result.changes)}):", "bold")
    for change in result.changes:
        totals = f"{change.before or 'no mark'} -> {change.after or 'no mark'}"
        say(f"{change.id}: {totals} ({change.why})", indent="  ")
    if cohort.to_review:
        say(f"Needs a human look ({len(cohort.to_review)}):", "yellow")
    for id_, report in list(cohort.to_review.items())[:_SHOWN]:
        blank = " (no mark)" if report.total.score is None else ""
        say(f"{id_}{blank}: {' '.join(concern.text for concern in report.concerns)}", indent="  ")
    if len(cohort.to_review) > _SHOWN:
        say("... the rest are in index.html.", indent="  ")
    for notice in cohort.notices:
        say(notice, "yellow")
    print(f"Open {args.out / 'index.html'}. The marks are in {args.out / 'grades.csv'}.")
    if result.upload.summary:
        say(result.upload.summary)
        print(f"Upload {args.out / 'upload.csv'}.")
    if result.feedback:
        say(result.feedback)
    unmarked = [r.evidence for r in cohort.reports.values() if r.total.score is None]
    if any(evidence.hashes and not evidence.complete for evidence in unmarked):
        return 3
    return int(bool(unmarked) or result.upload.nobody_matched)
