"""`grader release`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from grader.batch import run as batch
from grader.batch.inputs import News, ReleaseOrder, given
from grader.batch.outputs import upload_plan
from grader.batch.outputs.derived_files import Written
from grader.batch.plan import Plan
from grader.batch.releases import approvals
from grader.batch.releases.gate import Outcome, Verdict
from grader.cli import staff
from grader.cli.arguments import cores
from grader.common.text import brief, counted, first_few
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
        release=order,
    )
    with Progress() as progress:
        job = batch.Job(args.folder, news, cores(), args.dry_run)
        plan, written = batch.run(job, console.say, progress.count)
    lines = (
        *_who_goes(plan, args.dry_run, console),
        *_who_waits(plan, args.folder, console),
        *_next_steps(plan, written, console),
    )
    print(*lines, sep="\n")
    return 1 if any(verdict.outcome.waits for verdict in plan.verdicts.values()) else 0


def _who_goes(plan: Plan, dry_run: bool, console: Console) -> Iterator[str]:
    if not plan.makes_a_release:
        yield from console.wrap("There is nothing to send, so there is no new release.", "bold")
        return
    verb = "would hold" if dry_run else "holds"
    size = counted(len(plan.going), "student")
    yield from console.wrap(f"Release {plan.record.last_release} {verb} {size}.", "bold")
    titles = {Outcome.FIRST: "First marks", Outcome.REST: "Released before, but not yet delivered"}
    for outcome, title in titles.items():
        if ids := [id_ for id_, each in plan.going.items() if each.outcome == outcome]:
            yield from console.wrap(f"{title} ({len(ids)}): {first_few(ids, 30)}.", hang=2)
    yield from _changes(plan, Outcome.APPROVED, "Approved", console)
    if plan.register.inputs.book:
        yield from console.wrap(upload_plan.summary(plan.register.enrolment, plan.upload), hang=2)


def _who_waits(plan: Plan, folder: Path, console: Console) -> Iterator[str]:
    if changes := list(_changes(plan, Outcome.NEEDS_APPROVAL, "Needs approval", console)):
        yield from changes
        yield from console.wrap("To send these, add --approve ID for each, or --approve-all.")
    waiting = [each for each in plan.verdicts.values() if each.outcome == Outcome.IN_QUESTION]
    if waiting:
        yield from console.wrap(f"Waiting for a person ({len(waiting)}):", "yellow")
        for todo, ids in plan.cohort.about_everyone.items():
            yield from console.wrap(f"{first_few(ids, 30)}: {todo.text}", "", "  ", 2)
        for verdict in waiting:
            todos = verdict.assessment.report.todos
            own = [todo for todo in todos if not todo.is_about_everyone]
            if own or not todos:
                why = staff.items(own) or "They wait with the rest of their group."
                yield from console.wrap(f"{_who(verdict)}: {why}", "", "  ", 2)
        yield f"To settle these in a browser: grader review {staff.quoted(folder)}"


def _changes(plan: Plan, outcome: Outcome, title: str, console: Console) -> Iterator[str]:
    for cause, verdicts in approvals.by_cause(plan.verdicts, outcome).items():
        yield from console.wrap(f"{title} ({len(verdicts)}). Cause: {cause}.", "yellow", hang=2)
        for verdict in verdicts:
            assert verdict.difference
            yield from console.wrap(f"{_who(verdict)}: {verdict.difference.text}", "", "  ", 2)


def _who(verdict: Verdict) -> str:
    details = verdict.assessment.student.details
    return details.id if details.name == details.id else f"{details.id} ({details.name})"


def _next_steps(plan: Plan, written: Written | None, console: Console) -> Iterator[str]:
    if plan.record.gradebook and not plan.register.inputs.news.gradebook:
        yield from console.wrap(
            f"This goes by the folder's last export, {plan.record.gradebook.name}, so it cannot "
            "spare anything that has been entered in the LMS since.",
            hang=2,
        )
    for remark in (*plan.remarks, *(written.remarks if written else ())):
        yield from console.wrap(remark, "yellow", hang=2)
    if not written:
        yield "This was a dry run: nothing was released."
    elif plan.makes_a_release:
        yield f"The release is in {written.home}."
        yield from staff.steps(written, console)
        if not written.steps:
            yield "It has no file for an LMS. Send the pages in its reports folder yourself."
