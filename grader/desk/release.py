"""The Release page: get the LMS's view, check what will go, and send it.

The files that it serves are those in releases/.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from grader.batch.commit import commit
from grader.batch.folder import GRADES, locked
from grader.batch.inputs import Given, News
from grader.batch.plan import Plan
from grader.batch.record import Stage
from grader.batch.sending import files as releases
from grader.batch.sending import notices
from grader.batch.sending.gate import Outcome, Verdict
from grader.batch.sending.release import obstacle
from grader.common import table
from grader.common.errors import InputError
from grader.common.text import brief
from grader.desk import fields, items, preparing
from grader.desk.errands import Phase
from grader.desk.fields import BadField
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, current_errands, links, page
from grader.desk.preparing import Preparation
from grader.desk.state import State
from grader.lms import upload
from grader.marking.todo import Todo

routes = Blueprint("release", __name__)


def _go_on(preparation: Preparation) -> Response:
    preparing.keep(preparation)
    return redirect(url_for(".show"), 303)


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


def _by_reason(waiting: Sequence[Verdict]) -> list[list[tuple[Verdict, Todo]]]:
    """Those who wait for the same reason, the commonest first."""
    groups = defaultdict(list)
    for verdict in waiting:
        for todo in verdict.assessment.report.todos:
            groups[todo.text, todo.private].append((verdict, todo))
    return sorted(groups.values(), key=len, reverse=True)


@routes.get("/release")
def show() -> str:
    errand = current_errands().latest
    is_busy = errand and errand.phase == Phase.RUNNING
    with current_desk().state() as state:
        planned, problem = None, ""
        try:
            planned = None if is_busy else preparing.planned()
        except InputError as error:
            problem = str(error)
        verdicts = list(planned.verdicts.values()) if planned else []
        waiting = [each for each in verdicts if each.outcome == Outcome.IN_QUESTION]
        return page(
            "release",
            state,
            shows_names=True,
            preparation=preparing.current(),
            plan=planned,
            problem=problem,
            digest=preparing.agreed_to(planned) if planned else "",
            what_is_approved=preparing.what_is_approved,
            changes=notices.by_cause(verdicts, Outcome.NEEDS_APPROVAL),
            waiting=waiting,
            by_reason=_by_reason(waiting),
            alike=items.alike(each.assessment for each in waiting),
            obstacle=obstacle(planned.register.inputs) if planned else "",
            why_not_here=preparing.why_this_desk_cannot(),
            earlier=_earlier(planned, state),
            notices=notices,
            upload=upload,
            links=links(state.assessments),
        )


@routes.post("/release/preview")
def preview() -> Response:
    """Choose an export, or try the last again with other options. It replaces any earlier one."""
    file, chosen = request.files.get("gradebook"), preparing.current().news.gradebook
    if file and file.filename:
        # The name is only ever shown and compared. Nothing is read or written by it.
        name = Path(brief(PureWindowsPath(file.filename).name) or "gradebook")
        chosen = Given(name, file.read(table.MAX_BYTES + 1), _saved())
        if len(chosen.data) > table.MAX_BYTES:
            limit = table.MAX_BYTES >> 20
            return _go_on(Preparation(refusal=f"{name} is too large: the limit is {limit} MB."))
    if not chosen:
        raise BadField("gradebook", "Choose the file that you exported.")
    news = News(
        gradebook=chosen,
        column=fields.text("column") or None,
        same_assignment="same_assignment" in request.form,
    )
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
        preparing.require_the_right_to_release()
        if request.form.get("digest") != preparing.agreed_to(preparing.planned()):
            raise ChangedMeanwhile("What would go has changed since this page was shown.")
        planned = preparing.planned(tuple(request.form.getlist("approve")))
        if not planned.makes_a_release:
            nothing = "There is nothing to send until a change is ticked."
            raise BadField("", obstacle(planned.register.inputs) or nothing)
        return _go_on(Preparation(remarks=commit(desk.folder, planned)))


@routes.post("/release/cancel")
def cancel() -> Response:
    """Cancel the release that the page showed as open."""
    desk = current_desk()
    with desk.state(), locked(desk.folder):
        preparing.require_the_right_to_release()
        planned = preparing.plan_of(replace(preparing.current().news, cancel=True))
        if planned.register.inputs.cancelled != request.form.get("number", type=int):
            raise ChangedMeanwhile("Another release has been made since this page was shown.")
        return _go_on(Preparation(remarks=commit(desk.folder, planned)))


@routes.post("/release/update")
def update() -> Response:
    """Write the reports and grades.csv, as `batch` does when it has no news."""
    desk = current_desk()
    with desk.state(), locked(desk.folder):
        remarks = commit(desk.folder, preparing.plan_of(News()))
        return _go_on(replace(preparing.current(), remarks=remarks))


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
