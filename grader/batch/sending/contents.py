"""Everything in a release's folder. It tells of nobody else, and has no seed. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from grader.batch import folder as names
from grader.batch.inputs import Inputs
from grader.batch.plan import Plan
from grader.batch.record import Sent
from grader.batch.sending import feedback
from grader.batch.sending.files import FORMAT, PARCELS, Account, Parcels, Step
from grader.batch.sending.gate import Outcome
from grader.common.digests import short_hash
from grader.common.disk import zipped
from grader.lms import upload
from grader.lms.parcel import Parcel
from grader.lms.system import Regrade
from grader.lms.upload import Cell, Delivery
from grader.lms.view import View
from grader.reports import data, pages, summary

_AGAIN = "Do the same with this. Its rows have someone else's comment, which it leaves alone."


class ReleaseFolder(NamedTuple):
    """A release's account, its other files by name, and what to say of any report left out."""

    account: Account
    files: dict[str, bytes]
    remarks: tuple[str, ...]


def of_the_release(plan: Plan) -> ReleaseFolder:
    """The release that a plan makes."""
    inputs, going = plan.register.inputs, plan.going
    assert inputs.news.release
    is_direct = plan.record.ledger.releases[-1].is_direct
    files, steps = _uploads([c for c in plan.cells if c.is_sent and not is_direct], inputs)
    reports = {id_: verdict.assessment.report for id_, verdict in going.items()}
    html = {}
    for id_, report in reports.items():
        page = pages.student_page(report, going[id_].assessment.student.work.files, inputs.rubric)
        stem = f"{names.REPORTS}/{plan.cohort.stems[id_]}"
        files[f"{stem}.html"] = html[id_] = page.encode("utf-8", "replace")
        files[f"{stem}.json"] = data.as_file(data.of_report(report) | {"seed": None})
    table = data.grades_csv(replace(plan.cohort, reports=reports, absent={}))
    files[names.GRADES] = table.encode("utf-8", "replace")
    reports_zip = feedback.FeedbackZip({}) if is_direct else feedback.zip_for(plan, html)
    if is_direct:
        files[PARCELS] = msgspec.json.encode(Parcels(FORMAT, tuple(_parcels(plan, html))))
    elif reports_zip.entries:
        files[names.FEEDBACK] = zipped(reports_zip.entries)
        steps.append(Step(names.FEEDBACK, reports_zip.step))
    account = Account(
        format=FORMAT,
        number=plan.record.ledger.releases[-1].number,
        when=inputs.when,
        by=inputs.news.release.by,
        gradebook=plan.record.gradebook.name if plan.record.gradebook else "",
        students=tuple(going),
        approved=tuple(id_ for id_, each in going.items() if each.outcome == Outcome.APPROVED),
        steps=tuple(steps),
        is_direct=is_direct,
    )
    return ReleaseFolder(account, files, reports_zip.remarks)


def _parcels(plan: Plan, html: Mapping[str, bytes]) -> Iterator[Parcel]:
    view = plan.register.inputs.news.gradebook
    assert isinstance(view, View)
    markings = {person.id: person.marking for person in view.people}
    for id_, verdict in plan.going.items():
        for cell in (cell for cell in verdict.cells if cell.shows_our_mark):
            code = short_hash(html[id_], str(cell.grade).encode("ascii"))
            yield Parcel(
                row=cell.row.id.text,
                student=id_,
                before=markings[cell.row.id],
                grade=cell.grade if cell.is_sent else None,
                comment=cell.comment,
                report="" if cell.row.no_feedback else f"feedback-{code}.html",
                page=f"{plan.cohort.stems[id_]}.html",
                summary=summary.one_line(verdict.assessment.report),
            )


def _uploads(cells: Sequence[Cell], inputs: Inputs) -> tuple[dict[str, bytes], list[Step]]:
    book = inputs.book
    if not book or not cells:
        return {}, []
    files, step = upload.files(book, cells), book.lms.upload_step(book, _regrade(cells, inputs))
    return files, [Step(name, step if name == upload.FILE else _AGAIN) for name in files]


def _regrade(cells: Sequence[Cell], inputs: Inputs) -> Regrade:
    marked = [cell for cell in cells if cell.row.graded_stamp or cell.row.grade]
    if any(_was_sent_in_vain(cell, inputs) for cell in marked):
        return Regrade.DID_NOT_LAND
    return Regrade.YES if marked else Regrade.NO


def _was_sent_in_vain(cell: Cell, inputs: Inputs) -> bool:
    """Whether the last release for a row, cancelled or not, had this grade and was never seen."""
    entries = inputs.record.ledger.rows.get(cell.row.id.text, ())
    last = next((each for each in reversed(entries) if isinstance(each, Sent)), None)
    state = inputs.so_far.of(cell.row)
    has_arrived = state.sent == last and state.delivery == Delivery.ARRIVED
    return bool(last and last.grade == cell.grade and not has_arrived)
