"""`grader release`."""

from argparse import Namespace
from collections.abc import Iterator

from grader.batch import run as batch
from grader.batch.inputs import News, ReleaseOrder, given
from grader.batch.ledger import LedgerState
from grader.batch.plan import Plan
from grader.batch.read import record_in
from grader.batch.sending import files, notices, release
from grader.cli import staff
from grader.cli.arguments import cores
from grader.cli.verdicts import who_goes, who_waits
from grader.common.text import brief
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
    last = record_in(args.folder).gradebook
    only_shows = bool(last and last.is_a_view) and not (args.send or args.gradebook or args.cancel)
    job = batch.Job(args.folder, news, cores(), args.dry_run or only_shows)
    if args.send:
        staff.require_a_connections_libraries()
        from grader.cli.send import send

        return send(job, args.token, console)
    with Progress() as progress:
        plan, remarks = batch.run(job, console.say, progress.count)
    if args.cancel:
        print(*_cancelled(plan, job, console), sep="\n")
        return 0
    lines = [*who_goes(plan, job.dry_run, console), *who_waits(plan, args.folder, console)]
    for remark in (*plan.on_this_release, *plan.on_the_class, *plan.remarks, *remarks):
        lines += console.wrap(remark, "yellow", hang=2)
    print(*lines, *_next_steps(plan, job, console), sep="\n")
    return 1 if plan.anyone_waits else 0


def _cancelled(plan: Plan, job: batch.Job, console: Console) -> Iterator[str]:
    number = plan.register.inputs.cancelled
    if job.dry_run:
        yield f"This was a dry run: release {number} would be cancelled."
        return
    is_direct = plan.record.ledger.releases[-1].is_direct
    rest = "No more of it will be sent." if is_direct else "Do not upload its files."
    yield from console.wrap(f"Release {number} is cancelled. {rest}", "bold")
    yield from console.wrap(
        "Its students can be released afresh, and any change needs approving again. Whatever "
        f"{plan.register.inputs.lms_name} turns out to have of it will count as sent."
    )


def _next_steps(plan: Plan, job: batch.Job, console: Console) -> Iterator[str]:
    """The steps of the open release, whether it is new or not, unless it is out of date."""
    if job.dry_run:
        if plan.going and (obstacle := release.obstacle(plan.register.inputs)):
            yield from console.wrap(f"It cannot be made yet. {obstacle}", "yellow", hang=2)
        if (book := plan.register.inputs.book) and book.address:
            yield f"Nothing was sent. That goes by {book.lms.name} as it was last read."
            yield f"To send: grader release {staff.quoted(job.out)} --send"
        else:
            yield "This was a dry run: nothing was released."
        return
    so_far = LedgerState(plan.record.ledger)
    account = so_far.open and files.account_of(job.out, so_far.open.number)
    if not account or account.is_direct:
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
