"""The files that go out: the upload and the feedback, loose or as a release. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.batch import folder as names
from grader.batch.outputs import feedback
from grader.batch.plan import Plan
from grader.batch.releases.files import FORMAT, Account, Step
from grader.batch.releases.gate import Outcome
from grader.common.disk import zipped
from grader.lms import upload
from grader.reports import data, pages

_AGAIN = "Do the same with this. Its rows have someone else's comment, which it leaves alone."


class ToSend(NamedTuple):
    """Files by name, the steps that send them, and what to say of those left out."""

    files: dict[str, bytes]
    steps: tuple[Step, ...]
    remarks: tuple[str, ...]


def for_the_lms(plan: Plan, uploads: Mapping[str, bytes], reports: Mapping[str, bytes]) -> ToSend:
    """These uploads and feedback.zip. `reports` has each student's page, by their id."""
    files, steps = dict(uploads), _upload_steps(plan, list(uploads))
    parcel = feedback.parcel(plan, reports)
    if parcel.entries:
        files[names.FEEDBACK] = zipped(parcel.entries)
        steps.append(Step(names.FEEDBACK, parcel.step))
    return ToSend(files, tuple(steps), parcel.remarks)


def _upload_steps(plan: Plan, uploads: Sequence[str]) -> list[Step]:
    inputs = plan.register.inputs
    rows = [cell.row for cell in plan.upload.cells if cell.is_sent]
    if not inputs.book or not rows:
        return []
    lms = inputs.book.lms
    is_a_regrade = any(row.grade or row.was_marked for row in rows)
    follows_a_release = inputs.is_gated and any(map(inputs.so_far.in_row, rows))
    step = f"{lms.upload_step} {lms.regrade_step if is_a_regrade or follows_a_release else ''}"
    return [Step(name, step.strip() if name == upload.FILE else _AGAIN) for name in uploads]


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
