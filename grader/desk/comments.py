"""Comments, and the list of those that tutors share. A shared one may cost marks."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlencode

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.decisions.standing import not_withdrawn
from grader.batch.sending.gate import given_to
from grader.batch.students.enrolment import StudentId
from grader.desk import fields
from grader.desk.desk import Intent
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, links, page, save
from grader.desk.state import State
from grader.marking.actions import Comment, Cost, ShareComment, Subject, Withdraw
from grader.marking.decisions import Decision, time_of

routes = Blueprint("comments", __name__)


class Listed(NamedTuple):
    """A comment on the shared list."""

    key: str
    words: str
    cost: Cost | None
    row: Decision  # that says so


class Preview(NamedTuple):
    """What an edit would do to one student."""

    before: Assessment
    after: Assessment
    is_released: bool


def shared_list(state: State) -> list[Listed]:
    """Oldest first, so that a new one changes no other's number."""
    whole_class = state.register.whole_class
    by_age = sorted(whole_class.rows, key=time_of)
    listed = []
    for thing in dict.fromkeys(filter(None, (row.action.subject for row in by_age))):
        clash = whole_class.clash_on.get(thing)
        row = whole_class.on.get(thing) or (clash.rivals[-1] if clash else None)
        if row and isinstance(row.action, ShareComment):
            listed.append(Listed(row.action.key, row.reason, row.action.cost, row))
    return listed


def intents(
    state: State, assessment: Assessment, student_id: StudentId | None, edits: str
) -> Iterator[Intent]:
    """What the form for a student's comment decides. Any cost, even 0, puts it on the list."""
    place = _place(assessment)
    if key := request.form.get("shared"):
        yield Intent(student_id, replace(place, shared=key), _listed(state, key).words)
        return
    words = fields.lines("reuse") or fields.lines("reason", "Write the comment first.")
    if fields.text("cost"):
        cost = fields.cost(state)
        same = (each.key for each in shared_list(state) if (each.words, each.cost) == (words, cost))
        if not (key := next(same, None)):
            key = secrets.token_hex(3)
            yield Intent(None, ShareComment(key, cost), words)
        place = replace(place, shared=key)
    yield Intent(student_id, place, words, edits=edits)


def _place(assessment: Assessment) -> Comment:
    file, line = request.form.get("file", ""), request.form.get("line", 0, type=int)
    is_a_line = file in assessment.student.work.files and line > 0
    return Comment(file, line) if is_a_line else Comment()


def _listed(state: State, key: str) -> Listed:
    for each in shared_list(state):
        if each.key == key:
            return each
    if request.method == "POST":
        raise ChangedMeanwhile("That comment is no longer on the list.")
    abort(404, "That comment is no longer on the list.")


@routes.get("/comments")
def every() -> str:
    with current_desk().state() as state:
        listed = shared_list(state)
        counts = {each.key: len(_holders(state, each.key)) for each in listed}
        return page("comments", state, listed=listed, counts=counts)


def _holders(state: State, key: str) -> list[Assessment]:
    return state.reached_by(Subject(ShareComment, key))


def _edit(state: State) -> Intent:
    key = _listed(state, request.values.get("key", "")).key
    words = fields.lines("words", "Write the comment first.")
    return Intent(None, ShareComment(key, fields.cost(state)), words)


@routes.post("/comments/preview")
def ask_for_a_preview() -> Response:
    with current_desk().state() as state:
        _edit(state)
    typed = {name: request.form.get(name, "") for name in ("key", "words", "cost", "part")}
    return redirect(f"{url_for('.preview')}?{urlencode(typed)}", 303)


@routes.get("/comments/preview")
def preview() -> str:
    """Everyone who has a comment, as they are and as they would be. Nothing is written."""
    with current_desk().state() as state:
        edit, now = _edit(state), _listed(state, request.args["key"])
        rows = state.rows_about(None)
        others = [row for row in rows if row.action.subject != edit.action.subject]
        edited = replace(now.row, action=edit.action, reason=edit.reason)
        register = state.register_with([*others, edited])
        previews = [
            Preview(a, register.assess(a.student, state.graded), bool(given_to(a, state.inputs)))
            for a in _holders(state, now.key)
        ]
        return page(
            "comment_preview",
            state,
            now=now,
            edit=edit,
            previews=previews,
            links=links(each.before.student.id for each in previews),
        )


@routes.post("/comments/edit")
def change() -> Response:
    with current_desk().state() as state:
        save([_edit(state)])
    return redirect(url_for(".every"), 303)


@routes.post("/comments/remove")
def remove() -> Response:
    with current_desk().state() as state:
        listed = _listed(state, request.form.get("key", ""))
        if _holders(state, listed.key):
            raise ChangedMeanwhile("Someone has that comment, so it stays on the list.")
        rows = not_withdrawn(state.rows_about(None))
        own = (row for row in rows if row.action.subject == listed.row.action.subject)
        save([Intent(None, Withdraw(row.id)) for row in own])
    return redirect(url_for(".every"), 303)
