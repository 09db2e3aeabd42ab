"""Fetching new work from the LMS and sending marks there, behind the page that asked for it."""

from collections.abc import Callable
from dataclasses import replace

from flask import Blueprint, request
from werkzeug import Response

from grader.batch import run as batch
from grader.batch import send as sending
from grader.batch.folder import FETCHED
from grader.batch.inputs import News, ReleaseOrder
from grader.batch.sending.release import obstacle
from grader.common.errors import InputError
from grader.connection import sign_in
from grader.connection.address import parse
from grader.connection.fetch import fetch
from grader.connection.service import Connection, Progress
from grader.desk import preparing
from grader.desk.errands import Ending, Errand, Phase, Purpose
from grader.desk.fields import BadField
from grader.desk.items import back_to_the_list
from grader.desk.page import current_desk, current_errands

routes = Blueprint("connected", __name__)


def _begin(purpose: Purpose, work: Callable[[Connection, Progress], Ending]) -> Response:
    with current_desk().state() as state:
        address = parse(state.inputs.record.address)
    preparing.keep(preparing.Preparation())  # what the LMS itself says outranks a chosen export
    current_errands().begin(Errand(purpose, address, work))
    return back_to_the_list()


@routes.post("/lms/sign-in")
def signed_in() -> Response:
    """Go on with the errand that was waiting for a token."""
    errand, form = current_errands().latest, request.form
    if errand and errand.phase == Phase.NEEDS_A_TOKEN:
        if username := form.get("username", "").strip():
            token = sign_in.by_password(errand.address, username, form.get("password", ""))
        elif not (token := sign_in.token_in(form.get("pasted", ""))):
            raise BadField("", "Fill this in first.")
        current_errands().begin(errand, token)
    return back_to_the_list()


@routes.post("/lms/fetch")
def fetch_new_work() -> Response:
    folder, workers = current_desk().folder, current_errands().workers

    def work(connection: Connection, progress: Progress) -> Ending:
        fetched = fetch(connection, folder / FETCHED, progress)
        job = batch.Job(folder, News(gradebook=fetched.view, download=fetched.work), workers)
        plan, remarks = batch.run(job, progress=lambda done, of, _: progress("Grading", done, of))
        changes = [
            f"{each.name or each.id}: {each.before or 'no mark'} -> {each.after or 'no mark'} "
            f"({each.why})"
            for each in plan.changes
        ]
        return Ending([*(changes or ["No mark has changed."]), *plan.remarks, *remarks])

    return _begin(Purpose.FETCH, work)


@routes.post("/lms/send")
def send() -> Response:
    """Send what the Release page showed. With no digest, only finish what was cut short."""
    preparing.require_the_right_to_release()
    desk, shown = current_desk(), request.form.get("digest")
    order = ReleaseOrder(by=desk.name, approve=tuple(request.form.getlist("approve")))
    job = batch.Job(desk.folder, News(), current_errands().workers)

    def work(connection: Connection, progress: Progress) -> Ending:
        reading = connection.read_class(progress)
        if earlier := sending.finish(job, connection, reading, progress):
            return Ending((), [earlier])
        seen = News(gradebook=reading.view)
        preview = replace(job, news=replace(seen, release=ReleaseOrder(by=desk.name)), dry_run=True)
        if preparing.agreed_to(batch.run(preview)[0]) != shown:
            batch.run(replace(job, news=seen))
            raise InputError(
                "Nothing was sent, as what would go has changed since the page was shown. "
                "Check it again."
            )
        plan, remarks = batch.run(replace(job, news=replace(seen, release=order)))
        if not (sent := sending.finish(job, connection, reading, progress)):
            nothing = "There is nothing to send until a change is ticked."
            raise InputError(obstacle(plan.register.inputs) or nothing)
        return Ending([*plan.on_this_release, *remarks], [sent])

    return _begin(Purpose.SEND, work)
