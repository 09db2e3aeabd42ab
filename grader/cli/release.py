"""`grader release`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from grader.batch import run as batch
from grader.batch.inputs import News, ReleaseOrder, given
from grader.batch.plan import Plan
from grader.batch.sending import files, notices, release
from grader.batch.sending.gate import Outcome
from grader.batch.sending.ledger import LedgerState
from grader.cli import staff
from grader.cli.arguments import cores
from grader.common.text import brief, counted, first_few
from grader.marking.report import Report
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    console = Console()
    order = ReleaseOrder(
        by=brief(args.name or staff.login_name() or "someone"),
        approve=args.approve or (),
        approve_all=args.approve_all,
    )
    news = News(
        gradebook=args.gradebook and given(args.gradebook),
        column=args.column,
        same_assignment=args.same_assignment,
        release=None if args.cancel else order,
        cancel=args.cancel,
    )
    with Progress() as progress:
        job = batch.Job(args.folder, news, cores(), args.dry_run)
        plan, remarks = batch.run(job, console.say, progress.count)
    if args.cancel:
        print(*_cancelled(plan, job, console), sep="\n")
        return 0
    lines = [*_who_goes(plan, args.dry_run, console), *_who_waits(plan, args.folder, console)]
    for remark in (*plan.before_a_release, *plan.remarks, *remarks):
        lines += console.wrap(remark, "yellow", hang=2)
    print(*lines, *_next_steps(plan, job, console), sep="\n")
    return 1 if any(verdict.outcome.waits for verdict in plan.verdicts.values()) else 0


def _cancelled(plan: Plan, job: batch.Job, console: Console) -> Iterator[str]:
    number = plan.register.inputs.cancelled
    if job.dry_run:
        yield f"This was a dry run: release {number} would be cancelled."
        return
    yield from console.wrap(f"Release {number} is cancelled. Do not upload its files.", "bold")
    yield from console.wrap(
        "Its students can be released afresh, and any change needs approving again. If an export "
        "shows that it was uploaded after all, it will count as sent."
    )


def _who_goes(plan: Plan, dry_run: bool, console: Console) -> Iterator[str]:
    inputs = plan.register.inputs
    if not plan.going:
        yield from console.wrap("There is nothing to send, so there is no new release.", "bold")
        return
    number, size = inputs.record.ledger.next_number, counted(len(plan.going), "student")
    verb = "would be" if dry_run else "is"
    yield from console.wrap(f"Release {number} {verb} for {size}.", "bold")
    titles = {Outcome.FIRST: "First marks", Outcome.REST: "Released before, but not yet delivered"}
    for outcome, title in titles.items():
        if ids := [id_ for id_, each in plan.going.items() if each.outcome == outcome]:
            yield from console.wrap(f"{title} ({len(ids)}): {first_few(ids, 30)}.", hang=2)
    yield from _changes(plan, Outcome.APPROVED, "Approved", console)
    if inputs.book:
        yield from console.wrap(notices.on_the_upload(inputs.book, plan.cells), hang=2)


def _who_waits(plan: Plan, folder: Path, console: Console) -> Iterator[str]:
    if changes := list(_changes(plan, Outcome.NEEDS_APPROVAL, "Needs approval", console)):
        yield from changes
        yield from console.wrap("To send these, add --approve ID for each, or --approve-all.")
    waiting = [each for each in plan.verdicts.values() if each.outcome == Outcome.IN_QUESTION]
    if waiting:
        yield from console.wrap(f"Waiting for a person ({len(waiting)}):", "yellow")
        for report in (verdict.assessment.report for verdict in waiting):
            if own := [todo for todo in report.todos if not todo.is_about_everyone]:
                yield from console.wrap(f"{_who(report)}: {staff.items(own)}", "", "  ", 2)
        yield from staff.about_everyone(plan.cohort, console)
        yield f"To settle these in a browser: grader review {staff.quoted(folder)}"


def _changes(plan: Plan, outcome: Outcome, title: str, console: Console) -> Iterator[str]:
    for cause, verdicts in notices.by_cause(plan.verdicts.values(), outcome).items():
        yield from console.wrap(f"{title} ({len(verdicts)}). Cause: {cause}.", "yellow", hang=2)
        for verdict in verdicts:
            assert verdict.difference
            change = " ".join([f"{verdict.difference.text}.", *verdict.difference.details])
            yield from console.wrap(f"{_who(verdict.assessment.report)}: {change}", "", "  ", 2)


def _who(report: Report) -> str:
    details = report.student
    assert details
    return details.id if details.name == details.id else f"{details.id} ({details.name})"


def _next_steps(plan: Plan, job: batch.Job, console: Console) -> Iterator[str]:
    """The steps of the open release, whether it is new or not, unless it is out of date."""
    if job.dry_run:
        if plan.going and (obstacle := release.obstacle(plan.register.inputs)):
            yield from console.wrap(f"It cannot be made yet. {obstacle}", "yellow", hang=2)
        yield "This was a dry run: nothing was released."
        return
    so_far = LedgerState(plan.record.ledger)
    account = so_far.open and files.account_of(job.out, so_far.open.number)
    if not account:
        return
    home = files.home(job.out, account.number)
    if not notices.overtaken(plan.verdicts.values(), so_far):
        if plan.makes_a_release:
            yield f"The release is in {home}."
        else:
            yield f"Release {account.number} is still open, in {home}. If you have not sent it yet:"
        for n, step in enumerate(account.steps, 1):
            yield f"{n}. Upload {home / step.file}"
            yield from console.wrap(step.instructions, indent="   ")
        if not account.steps:
            yield "It has no file for an LMS. Send the pages in its reports folder yourself."
    yield f"To cancel it before it is sent: grader release {staff.quoted(job.out)} --cancel"
