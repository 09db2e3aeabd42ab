"""The desk's page for one student, and the decisions that are made on it."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from grader.batch.applied.whole_class import shared_by
from grader.batch.assess import Assessment
from grader.batch.decisions.standing import aimed_at, displaced_by
from grader.batch.sending import feedback
from grader.batch.work.marked_files import unread_files
from grader.desk import comments, fields, items
from grader.desk.fields import BadField
from grader.desk.intents import Intent, whose
from grader.desk.page import current_desk, grade_again, page, save
from grader.desk.state import State
from grader.marking import actions as kinds
from grader.marking.decisions import BY_HAND, Decision
from grader.reports import pages

routes = Blueprint("students", __name__)
_MAY_CHANGE_FILES = ("settle", "withdraw", "restore", "extension")  # kinds of form
_MOST_REUSED = 200


@routes.get("/student")
def show() -> str:
    with current_desk().state() as state:
        assessment = fields.student(state, request.args.get("id", ""))
        student, report = assessment.student, assessment.report
        used = state.counts.comments.most_common(_MOST_REUSED)
        # The page shows their own comments apart from the findings, so that each can be edited.
        from_rules = assessment.effects.decisions
        others = (d for d in report.decisions if d in from_rules or not _is_a_comment(d))
        found = replace(report, decisions=tuple(others))
        code = pages.annotated(found, student.work.files, state.inputs.rubric)
        return page(
            "student",
            state,
            assessment=assessment,
            report=report,
            code=code,
            placed=comments.placed(state, assessment, code),
            ticked={thing.name for row in student.standing.decisions if (thing := shared_by(row))},
            comments=[comment for comment, count in used if count > 0],
            tutor=state.tutor_of(student.id),
            apart=[each for each in state.of_team(student.team.id) if each is not assessment],
        )


def _is_a_comment(decision: Decision) -> bool:
    return isinstance(decision.action, kinds.Comment)


@routes.get("/report")
def report() -> str:
    """The report as the student would be sent it now."""
    with current_desk().state() as state:
        student = fields.student(state, request.args.get("id", "")).student
        team = [state.verdicts[each.student.id] for each in state.of_team(student.team.id)]
        sent = feedback.report_sent_to(state.verdicts[student.id], team, state.inputs)
        code = pages.annotated(sent, student.work.files, state.inputs.rubric)
        return page("report", state, report=sent, code=code)


@routes.get("/unread")
def unread() -> Response:
    """One of a student's files that was not marked. It is only ever a download."""
    with current_desk().state() as state:
        work = fields.student(state, request.args.get("id", "")).student.work
        name = request.args.get("name", "")
        data = state.inputs.contents.get(unread_files(work.latest).get(name, ""))
    if data is None:
        abort(404, "The results folder has no such file.")
    return send_file(
        io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name
    )


@routes.get("/next")
def go_on() -> Response:
    """The next of this person's share who needs a mark by hand, or else just a neighbour."""
    desk, step = current_desk(), request.args.get("step")
    with desk.state() as state:
        ids = _from(request.args.get("id", ""), list(state.in_order()), backwards=step == "back")
        if tutor := desk.tutor:
            ids = [id_ for id_ in ids if state.tutor_of(id_) == tutor]
        if not step and state.inputs.rubric.by_hand:
            ids = [id_ for id_ in ids if id_ in state.counts.unmarked]
    return redirect(url_for(".show", id=ids[0]) if ids else url_for("overview.home"), 303)


def _from(id_: str, everyone: Sequence[Assessment], backwards: bool) -> list[str]:
    """The ids of those who are marked, going round from the one after `id_`."""
    ids = [each.student.id for each in everyone if each.student.is_marked]
    if backwards:
        ids.reverse()
    start = ids.index(id_) + 1 if id_ in ids else 0
    return ids[start:] + ids[:start]


@routes.post("/decide")
def decide() -> Response:
    desk, kind = current_desk(), request.form.get("kind")
    with desk.state() as state:
        assessment = fields.student(state, request.form.get("id", ""))
        if kind == "settle":
            items.settle(state, assessment)
        else:
            save(list(_intents(state, assessment)))
    student = assessment.student
    if kind in _MAY_CHANGE_FILES or not student.is_marked:
        grade_again([student.team.id])
    with desk.state() as state:
        stays = [id_ for id_ in (student.id, student.team.id) if id_ in state.assessments]
    if stays and not request.form.get("list"):
        return redirect(url_for(".show", id=stays[0]), 303)
    return items.back_to_the_list()


def _intents(state: State, assessment: Assessment) -> Iterator[Intent]:
    """What a form decides."""
    student_id, rubric = fields.student_id(state, assessment), state.inputs.rubric
    match request.form.get("kind"):
        case "mark":
            part = request.form.get("part", "")
            if part not in rubric.maxima:
                raise BadField("part", "Choose what the mark is for.")
            mark = kinds.SetMark(part, fields.amount("value", rubric.maxima[part]))
            by_hand = part in rubric.by_hand
            yield Intent(
                student_id,
                mark,
                (fields.text("reason") or BY_HAND) if by_hand else fields.reason(),
            )
        case "extension":
            yield Intent(student_id, fields.extension(state), fields.reason())
        case "cap":
            yield Intent(
                student_id, kinds.Cap(fields.amount("value", rubric.maximum)), fields.reason()
            )
        case "note":
            yield Intent(
                student_id, kinds.Note(), note=fields.text("note", "Write the note first.")
            )
        case "hold":
            if "hold" in rubric.by_hand:
                raise BadField("", "The rubric has a mark by hand called hold. Rename that first.")
            yield Intent(student_id, kinds.Hold(), note=fields.text("note", "Say why, for staff."))
        case "comment":
            yield from comments.written(state, assessment, student_id)
        case "tick":
            yield from comments.ticked(state, assessment, student_id)
        case "withdraw":
            id_ = request.form.get("decision", "")
            yield Intent(whose(id_, state, assessment), kinds.Withdraw(id_))
        case "restore":
            yield from _restoring(request.form.get("withdrawal", ""), state, assessment)
        case _:
            raise BadField("", "This form is not one that the desk knows. Reload the page.")


def _restoring(withdrawal: str, state: State, assessment: Assessment) -> Iterator[Intent]:
    """Bring a decision back, in place of whatever has been decided of the same thing since."""
    student_id = whose(withdrawal, state, assessment)
    rows = state.rows_about(student_id)
    returning = aimed_at(next(row for row in rows if row.id == withdrawal), rows)
    # Two people may have withdrawn it.
    own = (row for row in rows if row.action == kinds.Withdraw(returning.id))
    for row in (*own, *displaced_by(returning, rows)):
        yield Intent(student_id, kinds.Withdraw(row.id))
