"""The page on which the shared comments are prepared and edited."""

from dataclasses import replace
from typing import NamedTuple

from flask import Blueprint, jsonify, redirect, request, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.decisions.standing import not_withdrawn
from grader.batch.sending.gate import given_to
from grader.common.digests import digest_of
from grader.desk import comments, fields, shared_list
from grader.desk.intents import Intent
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, links, page, save
from grader.desk.shared_list import Listed
from grader.desk.state import State
from grader.marking.actions import ShareComment, Subject, Withdraw

routes = Blueprint("comments", __name__)


class Preview(NamedTuple):
    """What an edit would do to one student."""

    before: Assessment
    after: Assessment
    is_released: bool


@routes.get("/comments")
def every() -> str:
    with current_desk().state() as state:
        holders = {each.key: _holders(state, each) for each in shared_list.of(state)}
        return page("comments", state, holders=holders, links=links(state.assessments))


def _holders(state: State, listed: Listed) -> list[Assessment]:
    return state.reached_by(Subject(ShareComment, listed.key))


@routes.post("/comments/add")
def add() -> Response:
    with current_desk().state() as state:
        words = fields.lines("words", "Write the comment first.")
        save([comments.sharing_of(words, fields.cost(state), state)])
    return redirect(url_for(".every"), 303)


@routes.post("/comments/edit")
def change() -> Response:
    """If anyone has the comment, then the answer is a preview, until that has been agreed to."""
    with current_desk().state() as state:
        now = comments.listed_as(request.form.get("key", ""), state)
        words, cost = fields.lines("words", "Write the comment first."), fields.cost(state)
        edit = Intent(None, ShareComment(now.key, cost), words)
        previews = _previews(now, edit, state) if (words, cost) != (now.words, now.cost) else []
        totals = [(each.after.student.id, each.after.report.total) for each in previews]
        digest = digest_of(edit, totals)
        if previews and request.form.get("agreed") != digest:
            is_dearer = (cost.marks if cost else 0) > (now.cost.marks if now.cost else 0)
            shown = page(
                "comment_preview", state, previews=previews, digest=digest, dearer=is_dearer
            )
            return jsonify(preview=shown)
        save([edit])
    return redirect(url_for(".every"), 303)


def _previews(now: Listed, edit: Intent, state: State) -> list[Preview]:
    """Everyone who has a comment, as they are and as they would be."""
    others = [row for row in state.rows_about(None) if row.action.subject != edit.action.subject]
    edited = replace(now.row, action=edit.action, reason=edit.reason)
    register = state.register_with([*others, edited])
    return [
        Preview(
            each, register.assess(each.student, state.graded), bool(given_to(each, state.inputs))
        )
        for each in _holders(state, now)
    ]


@routes.post("/comments/remove")
def remove() -> Response:
    with current_desk().state() as state:
        listed = comments.listed_as(request.form.get("key", ""), state)
        if _holders(state, listed):
            raise ChangedMeanwhile("Someone has that comment, so it stays on the list.")
        rows = not_withdrawn(state.rows_about(None))
        own = (row for row in rows if row.action.subject == listed.row.action.subject)
        save([Intent(None, Withdraw(row.id)) for row in own])
    return redirect(url_for(".every"), 303)
