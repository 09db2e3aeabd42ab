"""Sending a release straight to the LMS. It passes the same gate, and goes in the same ledger.

The release stays open until every row has been seen to, so a send that is cut short is taken up
again by the next.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.batch import run
from grader.batch.folder import locked
from grader.batch.inputs import News, ReleaseOrder
from grader.batch.plan import Plan
from grader.batch.read import record_in
from grader.batch.record import Stage
from grader.batch.sending import files, notices
from grader.common.disk import write
from grader.common.errors import InputError
from grader.common.table import csv_text, no_formula
from grader.common.text import number as as_text
from grader.connection.deliver import deliver
from grader.connection.service import Connection, Progress, Reading
from grader.lms.parcel import Parcel

_OUT_OF_DATE = "Their mark has changed, or is in question, since the release was made."
_HAS_LEFT = "They are no longer enrolled in the course."


class Delivered(NamedTuple):
    """What became of one row's parcel."""

    parcel: Parcel
    name: str
    why_not: str

    @property
    def grade(self) -> str:
        return as_text(self.parcel.intended.grade)

    @property
    def said(self) -> str:
        if self.why_not:
            return f"Not sent. {self.why_not}"
        return "Sent, and read back." if self.parcel.report else "Sent without the report, so far."


class Sending(NamedTuple):
    """A release that has been sent, and the class and the folder as that has left them."""

    number: int
    rows: list[Delivered]
    reading: Reading
    plan: Plan


def unfinished(folder: Path) -> int | None:
    """The number of a release that the grader has yet to finish sending."""
    releases = record_in(folder).ledger.releases
    found = (each.number for each in releases if each.is_direct and each.stage == Stage.OPEN)
    return next((number for number in found if files.is_there(folder, number)), None)


def finish(
    job: run.Job, connection: Connection, reading: Reading, progress: Progress
) -> Sending | None:
    """Send whatever of the open release is still to go, and close it. `reading` must be fresh."""
    folder, number = job.out, unfinished(job.out)
    if not number:
        return None
    news = News(gradebook=reading.view)
    preview = replace(job, news=replace(news, release=ReleaseOrder(by="")), dry_run=True)
    with locked(folder):
        files.put_in_place(folder, number)
        planned, _ = run.run(preview)
        so_far = planned.register.inputs.so_far
        if not so_far.open or so_far.open.number != number:
            raise InputError(f"Another run has just changed {folder}. Try again.")
        out_of_date = set(notices.overtaken(planned.verdicts.values(), so_far))
        whose = {r.id.text: i for i, a in planned.assessments.items() for r in a.student.rows}
        parcels, superseded = files.parcels_of(folder, number) or {}, files.reports_in_zips(folder)
        rows = []
        for done, (parcel, page) in enumerate(parcels.items(), 1):
            if not (current := reading.rows.get(parcel.row)):
                why_not = _HAS_LEFT
            elif whose.get(parcel.row) in out_of_date:
                why_not = "" if parcel.has_arrived(current.person.marking) else _OUT_OF_DATE
            else:
                why_not = deliver(connection, current, parcel, page, superseded)
            rows.append(Delivered(parcel, current.person.name if current else "", why_not))
            progress(f"Sending release {number}", done, len(parcels))
        write(files.home(folder, number) / files.RECEIPTS, _as_csv(rows), durable=True)
        reading = connection.read_class(progress)
    undelivered = [each.parcel.row for each in rows if each.why_not]
    closing = replace(job, news=News(gradebook=reading.view, undelivered=undelivered))
    return Sending(number, rows, reading, run.run(closing)[0])


def _as_csv(rows: list[Delivered]) -> bytes:
    table = [["id", "row", "name", "grade", "outcome"]]
    for each in rows:
        who = map(no_formula, (each.parcel.student, each.parcel.row, each.name))
        table.append([*who, each.grade, each.said])
    return csv_text(table).encode("utf-8", "replace")
