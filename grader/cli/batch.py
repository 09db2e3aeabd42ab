"""`grader batch`."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from grader.batch import run as batch
from grader.batch.folder import FETCHED, GRADES, OVERVIEW
from grader.batch.inputs import News, given
from grader.batch.plan import Plan
from grader.batch.read import record_in
from grader.batch.sending.notices import place_of
from grader.cli import staff
from grader.common.errors import InputError
from grader.common.text import id_and_name, number
from grader.marking import rubric as rubrics
from grader.marking.todo import Topic
from grader.reports.console import Console, Progress

_SHOWN = 15


def run(args: Namespace) -> int:
    console = Console()
    job = batch.Job(args.out, _news(args), args.scheduler or args.jobs, args.dry_run)
    with Progress() as progress:
        if args.address or args.fetch:
            job = replace(job, news=_fetched(args, job.news, progress))
        plan, remarks = batch.run(job, console.say, progress.count)
    print(*_marks(plan, args.dry_run, console), sep="\n")
    print(*_next_steps(plan, remarks, job, console), sep="\n")
    return _status(plan)


def _news(args: Namespace) -> News:
    return News(
        download=args.source,
        add=args.add,
        rubric=args.rubric and given(args.rubric, rubrics.MAX_BYTES),
        seed=args.seed,
        require_isolation=args.require_isolation,
        gradebook=args.gradebook and given(args.gradebook),
        column=args.column,
        same_assignment=args.same_assignment,
        replace_grades=args.replace_grades,
        roster=args.roster and given(args.roster),
        overrides=[given(path) for path in args.overrides or ()],
    )


def _fetched(args: Namespace, news: News, progress: Progress) -> News:
    """The news, with the class as the LMS now has it."""
    staff.require_a_connections_libraries()
    from grader.cli import connected
    from grader.connection.address import parse
    from grader.connection.fetch import fetch

    known = record_in(args.out).address
    address = parse(args.address) if args.address else connected.remembered(args.out)
    if known not in ("", str(address)) and not args.same_assignment:
        raise InputError(
            f"{args.out} is for the assignment at {known}. Each assignment needs its own results "
            "folder. If this is that one's new address, give --same-assignment."
        )
    work = partial(fetch, cache=args.out / FETCHED, progress=progress.stage)
    with connected.signed_in(address, args.token, work) as (_, fetched):
        return replace(news, gradebook=fetched.view, download=fetched.work)


def _marks(plan: Plan, dry_run: bool, console: Console) -> Iterator[str]:
    cohort = plan.cohort
    scores = cohort.scores
    mean = f" Mean {number(fmean(scores))} out of {number(cohort.max_score)}." if scores else ""
    everyone = len(scores) + len(cohort.unmarked)
    yield from console.wrap(f"Marked {len(scores)} of {everyone}.{mean}", "bold")
    if plan.changes and (plan.register.inputs.record.marks or dry_run):
        verb = "would change" if dry_run else "changed"
        yield from console.wrap(f"Marks {verb} ({len(plan.changes)}):", "bold")
        for change in plan.changes:
            totals = f"{change.before or 'no mark'} -> {change.after or 'no mark'}"
            who = id_and_name(change.id, change.name)
            yield from console.wrap(f"{who}: {totals} ({change.why})", "", "  ", 2)
    yield from staff.about_everyone(cohort, console)
    if cohort.to_review:
        yield from console.wrap(f"Needs a human look ({len(cohort.to_review)}):", "yellow")
    for report, todos in list(cohort.to_review.values())[:_SHOWN]:
        blank = ", who has no mark" if report.total.score is None else ""
        yield from console.wrap(f"{staff.whose(report)}{blank}: {staff.items(todos)}", "", "  ", 2)
    if len(cohort.to_review) > _SHOWN:
        yield f"  ... the rest are in {OVERVIEW}."
    for notice in (*cohort.notices, *plan.remarks):
        yield from console.wrap(notice, "yellow", hang=2)


def _next_steps(
    plan: Plan, remarks: Sequence[str], job: batch.Job, console: Console
) -> Iterator[str]:
    out, inputs = job.out, plan.register.inputs
    for remark in remarks:
        yield from console.wrap(remark, "yellow", hang=2)
    if inputs.book and inputs.news.gradebook:
        where = f"The grades will go in {place_of(inputs.book)}."
        nowhere = "No submission matched a row of the gradebook, so no grade can be released."
        yield from console.wrap(where if plan.cells else nowhere, hang=2)
    if job.dry_run:
        yield "This was a dry run: nothing was written but evidence."
        return
    yield f"Open {out / OVERVIEW}. The marks are in {out / GRADES}."
    if any(each.report.todos for each in plan.assessments.values()):
        yield f"To settle and mark in a browser: grader review {staff.quoted(out)}"
    if any(each.outcome.goes or each.difference for each in plan.verdicts.values()):
        export = " --gradebook FRESH-EXPORT" if inputs.book else ""
        how = " --send" if inputs.book and inputs.book.address else export
        yield f"To release marks: grader release {staff.quoted(out)}{how}"


def _status(plan: Plan) -> int:
    unmarked = plan.cohort.unmarked
    if any(todo.topic == Topic.GRADER_FAULT and todo.parts for r in unmarked for todo in r.todos):
        return 3
    return 1 if unmarked or _nobody_matched(plan) else 0


def _nobody_matched(plan: Plan) -> bool:
    """Whether a gradebook was given, and has no row for the download, or else for the class."""
    inputs, teams = plan.register.inputs, plan.register.enrolment.teams.values()
    if not inputs.news.gradebook:
        return False
    if not inputs.download:
        return not plan.cells
    senders = inputs.download.attempts
    return not any(e.hand_in and e.hand_in.sender in senders and e.match.rows for e in teams)
