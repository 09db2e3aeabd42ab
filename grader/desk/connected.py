"""Fetching new work from the LMS and sending marks there, with a page that shows how it goes."""

from collections.abc import Callable
from dataclasses import replace

from flask import Blueprint, current_app, redirect, request, url_for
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
from grader.desk.errands import Ending, Errand, Errands, Phase
from grader.desk.fields import BadField
from grader.desk.page import current_desk, links, page
from grader.desk.release import agreed_to

routes = Blueprint("connected", __name__)


def _errands() -> Errands:
    errands: Errands = current_app.extensions["errands"]
    return errands


def _begin(title: str, work: Callable[[Connection, Progress], Ending]) -> Response:
    with current_desk().state() as state:
        address = parse(state.inputs.record.address)
    _errands().begin(Errand(title, address, work))
    return redirect(url_for(".show"), 303)


@routes.get("/lms")
def show() -> str | Response:
    if not (errand := _errands().latest):
        return redirect(url_for("release.show"), 303)
    with current_desk().state() as state:
        return page(
            "errand",
            state,
            shows_names=True,
            errand=replace(errand),  # as it is now, though its work goes on
            Phase=Phase,
            token_page=sign_in.token_page(errand.address),
            what_to_copy=sign_in.what_to_copy(errand.address),
            links=links(state.assessments) if errand.result.sendings else {},
        )


@routes.post("/lms/sign-in")
def signed_in() -> Response:
    """Go on with the errand that was waiting for a token."""
    errand, form = _errands().latest, request.form
    if errand and errand.phase == Phase.NEEDS_A_TOKEN:
        if username := form.get("username", "").strip():
            token = sign_in.by_password(errand.address, username, form.get("password", ""))
        elif not (token := sign_in.token_in(form.get("pasted", ""))):
            raise BadField("", "Fill this in first.")
        _errands().begin(errand, token)
    return redirect(url_for(".show"), 303)


@routes.post("/lms/fetch")
def fetch_new_work() -> Response:
    folder, workers = current_desk().folder, _errands().workers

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

    return _begin("Fetch new work", work)


@routes.post("/lms/send")
def send() -> Response:
    """Send what the Release page showed. With no digest, only finish what was cut short."""
    desk, shown = current_desk(), request.form.get("digest")
    order = ReleaseOrder(by=desk.name, approve=tuple(request.form.getlist("approve")))
    job = batch.Job(desk.folder, News(), _errands().workers)

    def work(connection: Connection, progress: Progress) -> Ending:
        reading = connection.read_class(progress)
        if earlier := sending.finish(job, connection, reading, progress):
            return Ending((), [earlier])
        seen = News(gradebook=reading.view)
        preview = replace(job, news=replace(seen, release=ReleaseOrder(by=desk.name)), dry_run=True)
        if agreed_to(batch.run(preview)[0]) != shown:
            batch.run(replace(job, news=seen))
            raise InputError(
                "Nothing was sent, as what would go has changed since the page was shown. Look at "
                "the Release page again."
            )
        plan, remarks = batch.run(replace(job, news=replace(seen, release=order)))
        if not (sent := sending.finish(job, connection, reading, progress)):
            nothing = "There is nothing to send until a change is ticked."
            raise InputError(obstacle(plan.register.inputs) or nothing)
        return Ending([*plan.on_this_release, *remarks], [sent])

    return _begin("Send marks", work)
