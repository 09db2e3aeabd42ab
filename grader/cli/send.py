"""`grader release --send`."""

from collections.abc import Iterator
from dataclasses import replace

from grader.batch import run as batch
from grader.batch import send as sending
from grader.batch.sending import files
from grader.cli import connected
from grader.cli.verdicts import who_goes, who_waits
from grader.common.errors import InputError
from grader.common.text import brief, counted, first_few
from grader.connection.service import Connection, Reading
from grader.reports.console import Console, Progress


def send(job: batch.Job, token: str, console: Console) -> int:
    """Finish any release that was cut short, and then make and send one for whoever is ready."""
    address = connected.remembered(job.out)
    with Progress() as progress:

        def read(connection: Connection) -> Reading:
            return connection.read_class(progress.stage)

        with connected.signed_in(address, token, read) as (connection, reading):
            earlier = None if job.dry_run else _finish(job, connection, reading, progress, console)
            reading = earlier.reading if earlier else reading
            news = replace(job.news, gradebook=reading.view)
            plan, remarks = batch.run(replace(job, news=news), console.say, progress.count)
            if plan.going or not earlier:
                print(*who_goes(plan, job.dry_run, console), sep="\n")
                remarks = (*plan.on_this_release, *remarks)
            for remark in (*plan.remarks, *remarks):
                print(*console.wrap(remark, "yellow", hang=2), sep="\n")
            new = None if job.dry_run else _finish(job, connection, reading, progress, console)
    plan = new.plan if new else plan
    lines = list(who_waits(plan, job.out, console))
    for remark in plan.on_the_class:
        lines += console.wrap(remark, "yellow", hang=2)
    if job.dry_run:
        lines.append("This was a dry run: nothing was sent.")
    for line in lines:
        print(line)
    has_failed = new and any(each.why_not for each in new.rows)
    return 1 if has_failed or plan.anyone_waits else 0


def _finish(
    job: batch.Job, connection: Connection, reading: Reading, progress: Progress, console: Console
) -> sending.Sending | None:
    try:
        sent = sending.finish(job, connection, reading, progress.stage)
    except InputError as error:
        rest = (
            "The release is not all sent. The same command will send the rest, and nothing twice."
        )
        raise InputError(f"{error}\n{rest}") from None
    if sent:
        print(*_outcomes(sent, job, console), sep="\n")
    return sent


def _outcomes(sent: sending.Sending, job: batch.Job, console: Console) -> Iterator[str]:
    view, failed = sent.reading.view, [each for each in sent.rows if each.why_not]
    arrived = counted(len(sent.rows) - len(failed), "student")
    said = f"Release {sent.number} is in {view.lms} for {arrived}, and has been read back."
    yield from console.wrap(f"{said} {view.still_to_do}", "bold")
    if failed:
        yield from console.wrap(f"Not sent ({len(failed)}):", "yellow")
    for each in failed:
        who = f"{each.parcel.row} ({brief(each.name)})"
        yield from console.wrap(f"{who}: {each.why_not}", "", "  ", 2)
    account, home = files.account_of(job.out, sent.number), files.home(job.out, sent.number)
    reached = {each.parcel.student for each in sent.rows}
    released = account.students if account else ()
    if rest := [id_ for id_ in released if id_ not in reached]:
        unplaced = f"These have no row in {view.lms}, so send their reports yourself"
        yield from console.wrap(f"{unplaced}: {first_few(rest, 30)}.", "yellow", hang=2)
    yield f"What each student was sent is in {home / files.RECEIPTS}."
