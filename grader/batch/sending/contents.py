"""Everything in a release's folder. It tells of nobody else, and has no seed. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.batch import folder as names
from grader.batch.inputs import Inputs
from grader.batch.plan import Plan
from grader.batch.record import Sent
from grader.batch.sending import feedback
from grader.batch.sending.files import FORMAT, Account, Step
from grader.batch.sending.gate import Outcome
from grader.common.disk import zipped
from grader.lms import upload
from grader.lms.system import Regrade
from grader.lms.upload import Cell, Delivery
from grader.reports import data, pages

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
    files, steps = _uploads([cell for cell in plan.cells if cell.is_sent], inputs)
    reports = {id_: verdict.assessment.report for id_, verdict in going.items()}
    html = {}
    for id_, report in reports.items():
        page = pages.student_page(report, going[id_].assessment.student.work.files, inputs.rubric)
        stem = f"{names.REPORTS}/{plan.cohort.stems[id_]}"
        files[f"{stem}.html"] = html[id_] = page.encode("utf-8", "replace")
        files[f"{stem}.json"] = data.as_file(data.of_report(report) | {"seed": None})
    table = data.grades_csv(replace(plan.cohort, reports=reports, absent={}))
    files[names.GRADES] = table.encode("utf-8", "replace")
    parcel = feedback.parcel(plan, html)
    if parcel.entries:
        files[names.FEEDBACK] = zipped(parcel.entries)
        steps.append(Step(names.FEEDBACK, parcel.step))
    account = Account(
        format=FORMAT,
        number=plan.record.ledger.releases[-1].number,
        when=inputs.when,
        by=inputs.news.release.by,
        gradebook=plan.record.gradebook.name if plan.record.gradebook else "",
        students=tuple(going),
        approved=tuple(id_ for id_, each in going.items() if each.outcome == Outcome.APPROVED),
        steps=tuple(steps),
    )
    return ReleaseFolder(account, files, parcel.remarks)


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
