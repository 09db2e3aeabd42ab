"""Releasing marks from the desk: a preview of the upload, then the same commit as `batch`."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PureWindowsPath

from flask import Blueprint, abort, current_app, redirect, request, send_file, url_for
from werkzeug import Response

from grader.batch.commit import commit
from grader.batch.folder import locked
from grader.batch.inputs import Given, News
from grader.batch.outputs import upload_plan
from grader.batch.plan import Plan
from grader.common import table
from grader.common.digests import digest_of
from grader.common.errors import InputError
from grader.common.text import brief, first_few
from grader.desk import fields
from grader.desk.fields import BadField
from grader.desk.page import current_desk, links, page
from grader.desk.state import plan_from_store
from grader.lms import upload

routes = Blueprint("release", __name__)


@dataclass
class Release:
    """How far a release has got. It is forgotten when the desk closes, and the files are not."""

    news: News | None = None  # the export that is being previewed
    files: list[tuple[str, bytes, str]] = field(default_factory=list)  # name, content and step
    remarks: tuple[str, ...] | None = None  # once the folder has been written


def _release() -> Release:
    release: Release = current_app.extensions.setdefault("release", Release())
    return release


def _planned(news: News) -> Plan:
    """The plan, unless a mark would be lost only because its evidence is not here."""
    planned, graded = plan_from_store(current_desk().folder, news)
    before = planned.register.inputs.record.marks
    ungraded = [
        id_
        for id_, files in planned.register.files_to_grade.items()
        if before.get(id_) is not None and not graded.of(files).complete
    ]
    if ungraded:
        raise InputError(
            f"Some work has not been graded as it now stands: {first_few(ungraded)}. "
            "Grade it from the to-do list, or run `grader batch`."
        )
    return planned


def _digest(planned: Plan) -> str:
    return digest_of(planned.upload.files)


@routes.get("/release")
def show() -> str:
    release, planned, problem = _release(), None, ""
    with current_desk().state() as state:
        try:
            planned = _planned(release.news) if release.news else None
        except InputError as error:
            problem = str(error)
        book = planned.register.inputs.book if planned else None
        return page(
            "release",
            state,
            release=release,
            plan=planned,
            problem=problem,
            book=book,
            digest=_digest(planned) if planned else "",
            gradebook=upload_plan,
            upload=upload,
            links=links(state.assessments),
        )


@routes.post("/release/preview")
def preview() -> Response:
    file = request.files.get("gradebook")
    if not file or not file.filename:
        raise BadField("gradebook", "Choose the file that the LMS exported.")
    data = file.read(table.MAX_BYTES + 1)
    if len(data) > table.MAX_BYTES:
        raise BadField("gradebook", f"This is too large: the limit is {table.MAX_BYTES >> 20} MB.")
    # The name is only ever shown and compared. Nothing is read or written by it.
    name = Path(brief(PureWindowsPath(file.filename).name) or "gradebook")
    news = News(
        gradebook=Given(name, data),
        column=fields.text("column") or None,
        same_assignment="same_assignment" in request.form,
    )
    with current_desk().state():
        try:
            _planned(news)
        except InputError as error:
            raise BadField("gradebook", str(error)) from None
        current_app.extensions["release"] = Release(news)
    return redirect(url_for(".show"), 303)


@routes.post("/release/write")
def write() -> Response:
    """Write the folder: with the export that was previewed, or else with none."""
    desk, previewed = current_desk(), request.form.get("digest")
    with desk.state(), locked(desk.folder):
        news = _release().news if previewed else News()
        if news:  # or else this is a second click
            planned = _planned(news)
            if previewed and previewed != _digest(planned):
                raise BadField(
                    "", "The upload has changed since this preview. Reload it, and look again."
                )
            written = commit(desk.folder, planned)
            steps = written.steps if previewed else ()
            files = [(path.name, path.read_bytes(), step) for path, step in steps]
            current_app.extensions["release"] = Release(None, files, written.remarks)
    return redirect(url_for(".show"), 303)


@routes.get("/release/file/<int:step>")
def download(step: int) -> Response:
    files = _release().files
    if not 1 <= step <= len(files):
        abort(404, "There is no such file. Release the marks again.")
    name, content, _ = files[step - 1]
    return send_file(BytesIO(content), as_attachment=True, download_name=name)
