"""The files that go out: the upload and the feedback, loose or as a release. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.batch import folder as names
from grader.batch.inputs import Inputs
from grader.batch.outputs import feedback
from grader.batch.plan import Plan
from grader.batch.releases.files import FORMAT, Account, Step
from grader.batch.releases.gate import Outcome
from grader.common.disk import zipped
from grader.lms import upload
from grader.lms.system import Regrade
from grader.lms.upload import Cell, OurEntries
from grader.reports import data, pages

_AGAIN = "Do the same with this. Its rows have someone else's comment, which it leaves alone."


class ToSend(NamedTuple):
    """Files by name, the steps that send them, and what to say of those left out."""

    files: dict[str, bytes]
    steps: tuple[Step, ...]
    remarks: tuple[str, ...]


NOTHING = ToSend({}, (), ())


def for_the_lms(plan: Plan, uploads: Mapping[str, bytes], reports: Mapping[str, bytes]) -> ToSend:
    """These uploads and feedback.zip. `reports` has the pages that are at hand, by id."""
    files, steps = dict(uploads), _upload_steps(plan, list(uploads))
    parcel = feedback.parcel(plan, reports)
    if parcel.entries:
        files[names.FEEDBACK] = zipped(parcel.entries)
        steps.append(Step(names.FEEDBACK, parcel.step))
    return ToSend(files, tuple(steps), parcel.remarks)


def _upload_steps(plan: Plan, uploads: Sequence[str]) -> list[Step]:
    inputs = plan.register.inputs
    cells = [cell for cell in plan.upload.cells if cell.is_sent]
    if not inputs.book or not cells:
        return []
    step = inputs.book.lms.upload_step(inputs.book, _regrade(cells, inputs))
    return [Step(name, step if name == upload.FILE else _AGAIN) for name in uploads]


def _regrade(cells: Sequence[Cell], inputs: Inputs) -> Regrade:
    marked = [cell for cell in cells if cell.row.grade or cell.row.was_marked]
    for cell in marked:
        sent = inputs.record.our_entries.get(cell.row.id.text, OurEntries()).grades
        is_sent_again = sent[-1:] == (cell.grade,) and not inputs.is_the_same_export
        if is_sent_again and inputs.book and not upload.shows(inputs.book, cell.row, sent[-1]):
            return Regrade.DID_NOT_LAND
    follows_a_release = inputs.is_gated and any(inputs.so_far.in_row(cell.row) for cell in cells)
    return Regrade.YES if marked or follows_a_release else Regrade.NO


def as_a_release(plan: Plan) -> tuple[Account, ToSend]:
    """Everything in the release that a plan makes. It tells of nobody else, and has no seed."""
    inputs, going = plan.register.inputs, plan.going
    assert inputs.news.release
    reports = {id_: verdict.assessment.report for id_, verdict in going.items()}
    html = {}
    for id_, verdict in going.items():
        page = pages.student_page(
            reports[id_], verdict.assessment.student.work.files, inputs.rubric
        )
        html[id_] = page.encode("utf-8", "replace")
    to_send = for_the_lms(plan, plan.upload.for_a_release, html)
    table = data.grades_csv(replace(plan.cohort, reports=reports, absent={}))
    files = to_send.files | {names.GRADES: table.encode("utf-8", "replace")}
    for id_, report in reports.items():
        stem = f"{names.REPORTS}/{plan.cohort.stems[id_]}"
        files[f"{stem}.html"] = html[id_]
        files[f"{stem}.json"] = data.as_file(data.of_report(report) | {"seed": None})
    account = Account(
        format=FORMAT,
        number=plan.record.last_release,
        when=inputs.when,
        by=inputs.news.release.by,
        gradebook=plan.record.gradebook.name if plan.record.gradebook else "",
        students=tuple(going),
        approved=tuple(id_ for id_, each in going.items() if each.outcome == Outcome.APPROVED),
        steps=to_send.steps,
    )
    return account, to_send._replace(files=files)
