"""Who goes in a release and who waits, for the terminal."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from grader.batch.plan import Plan
from grader.batch.sending import notices
from grader.batch.sending.gate import Outcome
from grader.cli import staff
from grader.common.text import counted, first_few
from grader.reports.console import Console


def who_goes(plan: Plan, dry_run: bool, console: Console) -> Iterator[str]:
    inputs = plan.register.inputs
    if not plan.going:
        yield from console.wrap("There is nothing to send, so there is no new release.", "bold")
        return
    people = (sum(cell.shows_our_mark for cell in each.cells) or 1 for each in plan.going.values())
    number, size = inputs.record.ledger.next_number, counted(sum(people), "student")
    verb = "would be" if dry_run else "is"
    yield from console.wrap(f"Release {number} {verb} for {size}.", "bold")
    titles = {
        Outcome.FIRST: "Getting their first mark",
        Outcome.REST: "Getting what an earlier release could not deliver",
    }
    for outcome, title in titles.items():
        going = [each for each in plan.going.values() if each.outcome == outcome]
        if names := [staff.whose(each.assessment.report) for each in going]:
            yield from console.wrap(f"{title} ({len(names)}): {first_few(names, 30)}.", hang=2)
    yield from _changes(plan, Outcome.APPROVED, "Approved", console)
    if inputs.book:
        yield from console.wrap(notices.on_the_upload(inputs.book, plan.cells), hang=2)


def who_waits(plan: Plan, folder: Path, console: Console) -> Iterator[str]:
    if changes := list(_changes(plan, Outcome.NEEDS_APPROVAL, "Needs approval", console)):
        yield from changes
        yield from console.wrap("To send these, add --approve ID for each, or --approve-all.")
    waiting = [each for each in plan.verdicts.values() if each.outcome == Outcome.IN_QUESTION]
    if waiting:
        yield from console.wrap(f"Waiting for a person ({len(waiting)}):", "yellow")
        by_reason = defaultdict(list)
        for report in (verdict.assessment.report for verdict in waiting):
            if own := [todo for todo in report.todos if not todo.is_about_everyone]:
                by_reason[staff.items(own)].append(staff.whose(report))
        for reason, names in by_reason.items():
            yield from console.wrap(f"{'; '.join(names)}: {reason}", "", "  ", 2)
        yield from staff.about_everyone(plan.cohort, console)
        todos = (todo for verdict in waiting for todo in verdict.assessment.report.todos)
        if any(todo.every_way for todo in todos):
            yield f"To settle these in a browser: grader review {staff.quoted(folder)}"


def _changes(plan: Plan, outcome: Outcome, title: str, console: Console) -> Iterator[str]:
    for cause, verdicts in notices.by_cause(plan.verdicts.values(), outcome).items():
        yield from console.wrap(f"{title} ({len(verdicts)}), because {cause}:", "yellow")
        for verdict in verdicts:
            assert verdict.difference
            change = " ".join([f"{verdict.difference.text}.", *verdict.difference.details])
            yield from console.wrap(
                f"{staff.whose(verdict.assessment.report)}: {change}", "", "  ", 2
            )
