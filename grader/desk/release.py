"""The Release page: what will go, what needs approval, who waits, and the earlier releases.

Each view plans afresh and writes nothing. The files that it serves are those in releases/.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from flask import Blueprint, abort, current_app, redirect, request, send_file, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.commit import commit
from grader.batch.folder import GRADES, locked
from grader.batch.inputs import Given, News, ReleaseOrder
from grader.batch.plan import Plan
from grader.batch.record import Stage
from grader.batch.sending import files as releases
from grader.batch.sending import notices
from grader.batch.sending.gate import Outcome, Verdict
from grader.batch.sending.release import obstacle
from grader.common import table
from grader.common.digests import digest_of
from grader.common.errors import InputError
from grader.common.text import brief, first_few
from grader.desk import fields
from grader.desk.fields import BadField
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, links, page
from grader.desk.state import State, plan_from_store
from grader.lms import upload

routes = Blueprint("release", __name__)


@dataclass(frozen=True)
class Preparation:
    """The release that this desk is preparing. It is forgotten when the desk closes."""

    news: News = field(default_factory=News)  # with the export that was chosen, if one was
    refusal: str = ""  # why the last file that was chosen cannot be used
    remarks: tuple[str, ...] = ()  # on the last writing of the folder


def _preparation() -> Preparation:
    preparation: Preparation = current_app.extensions.get("release", Preparation())
    return preparation


def _go_on(preparation: Preparation) -> Response:
    current_app.extensions["release"] = preparation
    return redirect(url_for(".show"), 303)


def _planned(news: News, approved: tuple[str, ...] = ()) -> Plan:
    """The plan of a release."""
    return _with_evidence(
        replace(news, release=ReleaseOrder(by=current_desk().name, approve=approved))
    )


def _with_evidence(news: News) -> Plan:
    """The plan, unless a mark would be lost only because its evidence is not here."""
    with current_desk().state() as state:
        planned, graded = plan_from_store(state.folder, news, state.seen())
    before = planned.register.inputs.record.marks
    ungraded = [
        student.id
        for student in planned.register.students
        if before.get(student.id) is not None
        and not all(graded.of(files).complete for files in student.files_to_grade.values())
    ]
    if ungraded:
        raise InputError(
            f"Some work has not been graded as it now stands: {first_few(ungraded)}. "
            "Grade it from the to-do list, or run `grader batch`."
        )
    return planned


def previewed(id_: str) -> Assessment | None:
    """A student as this page shows them, which may be with an item that no other page has."""
    return _planned(_preparation().news).assessments.get(id_)


def agreed_to(planned: Plan) -> str:
    """All that a person agrees to by pressing the button."""
    shown = [
        (id_, each.outcome.name, each.now, each.difference, [cell.fate.name for cell in each.cells])
        for id_, each in planned.verdicts.items()
        if each.outcome.goes or each.outcome == Outcome.NEEDS_APPROVAL
    ]
    inputs = planned.register.inputs
    export = inputs.book.fingerprint if inputs.book and inputs.book.spreadsheet else ""
    return digest_of(shown, export, inputs.record.ledger.next_number)


def _with_outcome(planned: Plan | None, outcome: Outcome) -> list[Verdict]:
    return (
        [each for each in planned.verdicts.values() if each.outcome == outcome] if planned else []
    )


class Earlier(NamedTuple):
    """A release that has been made."""

    account: releases.Account
    stage: Stage
    overtaken: Sequence[str]  # those for whom it is out of date, if it is open


def _earlier(previewed: Plan | None, state: State) -> list[Earlier]:
    """The latest first. An export that was chosen may show that one has landed."""
    inputs = previewed.register.inputs if previewed else state.inputs
    overtaken = notices.overtaken(previewed.verdicts.values(), inputs.so_far) if previewed else []
    return [
        Earlier(account, release.stage, overtaken if release.stage == Stage.OPEN else [])
        for release in reversed(inputs.record.ledger.releases)
        if (account := releases.account_of(state.folder, release.number))
    ]


@routes.get("/release")
def show() -> str:
    desk = current_desk()
    with desk.state() as state:
        preparation = _preparation()
        planned, problem = None, preparation.refusal
        try:
            planned = None if problem else _planned(preparation.news)
        except InputError as error:
            problem = str(error)
        return page(
            "release",
            state,
            shows_names=True,
            preparation=preparation,
            plan=planned,
            problem=problem,
            digest=agreed_to(planned) if planned else "",
            changes=notices.by_cause(planned.verdicts.values(), Outcome.NEEDS_APPROVAL)
            if planned
            else {},
            waiting=_with_outcome(planned, Outcome.IN_QUESTION),
            obstacle=obstacle(planned.register.inputs) if planned else "",
            earlier=_earlier(planned, state),
            notices=notices,
            upload=upload,
            links=links(state.assessments),
        )


@routes.post("/release/preview")
def preview() -> Response:
    """Choose an export. One that is refused takes the place of any that was chosen before."""
    file = request.files.get("gradebook")
    if not file or not file.filename:
        raise BadField("gradebook", "Choose the file that the LMS exported.")
    # The name is only ever shown and compared. Nothing is read or written by it.
    name = Path(brief(PureWindowsPath(file.filename).name) or "gradebook")
    data = file.read(table.MAX_BYTES + 1)
    if len(data) > table.MAX_BYTES:
        limit = table.MAX_BYTES >> 20
        return _go_on(Preparation(refusal=f"{name} is too large: the limit is {limit} MB."))
    news = News(
        gradebook=Given(name, data, _saved()),
        column=fields.text("column") or None,
        same_assignment="same_assignment" in request.form,
    )
    with current_desk().state():
        try:
            _planned(news)
        except InputError as error:
            return _go_on(Preparation(refusal=str(error)))
        return _go_on(Preparation(news))


def _saved() -> datetime | None:
    """When the chosen file was saved. A browser sends that only because the page's script does."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(float(request.form.get("saved", "")) / 1000, UTC)
    return None


@routes.post("/release/forget")
def forget() -> Response:
    """Go back to the folder's last export."""
    return _go_on(Preparation())


@routes.post("/release/write")
def write() -> Response:
    """Make the release that the page showed, with the changes that were ticked."""
    desk = current_desk()
    with desk.state(), locked(desk.folder):
        preparation = _preparation()
        if preparation.refusal or request.form.get("digest") != agreed_to(
            _planned(preparation.news)
        ):
            raise ChangedMeanwhile("What would go has changed since this page was shown.")
        planned = _planned(preparation.news, tuple(request.form.getlist("approve")))
        if not planned.makes_a_release:
            nothing = "There is nothing to send until a change is ticked."
            raise BadField("", obstacle(planned.register.inputs) or nothing)
        return _go_on(Preparation(remarks=commit(desk.folder, planned)))


@routes.post("/release/cancel")
def cancel() -> Response:
    """Cancel the release that the page showed as open."""
    desk = current_desk()
    with desk.state(), locked(desk.folder):
        planned = _with_evidence(replace(_preparation().news, cancel=True))
        if planned.register.inputs.cancelled != request.form.get("number", type=int):
            raise ChangedMeanwhile("Another release has been made since this page was shown.")
        return _go_on(Preparation(remarks=commit(desk.folder, planned)))


@routes.post("/release/update")
def update() -> Response:
    """Write the reports and grades.csv, as `batch` does when it has no news."""
    desk = current_desk()
    with desk.state(), locked(desk.folder):
        remarks = commit(desk.folder, _with_evidence(News()))
        return _go_on(replace(_preparation(), remarks=remarks))


@routes.get("/release/<int:number>/<name>")
def download(number: int, name: str) -> Response:
    folder = current_desk().folder
    account = releases.account_of(folder, number)
    steps = account.steps if account else ()
    path = releases.home(folder, number) / Path(name).name
    if (
        name not in (GRADES, releases.RECEIPTS, *(step.file for step in steps))
        or not path.is_file()
    ):
        abort(404, "The release has no such file.")
    return send_file(path.resolve(), as_attachment=True, download_name=name)
