"""Extensions for several students at once."""

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from grader.batch.decisions.standing import aimed_at
from grader.desk import fields
from grader.desk.fields import BadField
from grader.desk.intents import Intent
from grader.desk.page import current_desk, grade_again, links, page, save
from grader.marking.actions import Extend

routes = Blueprint("extensions", __name__)


@routes.get("/extensions")
def every() -> str:
    with current_desk().state() as state:
        everyone = list(state.in_order())
        extended = [
            (assessment, row)
            for assessment in everyone
            for row in assessment.student.standing.decisions
            if isinstance(row.action, Extend)
        ]
        rows_shown = (
            row.id
            for rows in state.rows.values()
            for row in rows
            if isinstance(aimed_at(row, rows).action, Extend)
        )
        return page(
            "extensions",
            state,
            everyone=everyone,
            extended=extended,
            rows_shown=" ".join(rows_shown),
            links=links(state.assessments),
        )


@routes.post("/extensions")
def extend() -> Response:
    with current_desk().state() as state:
        extension, reason = fields.extension(state), fields.reason()
        chosen = [fields.student(state, id_).student for id_ in request.form.getlist("student")]
        if not chosen:
            raise BadField("", "Tick at least one student.")
        save([Intent(student.student_id, extension, reason) for student in chosen])
    grade_again(student.team.id for student in chosen)  # another attempt may now count
    return redirect(url_for(".every"), 303)
