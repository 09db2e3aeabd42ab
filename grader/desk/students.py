"""The desk's page for one student, and the decisions that are made on it."""

import io
from collections.abc import Iterator, Sequence

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.batch.work.marked_files import unread_files
from grader.common.errors import InputError
from grader.desk import comments, fields, meanwhile, release
from grader.desk.desk import Intent, Settled
from grader.desk.fields import BadField
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, page, save, seen, way_key
from grader.desk.state import State
from grader.marking import actions as kinds
from grader.marking.cells import MOST_DAYS
from grader.marking.decisions import BY_HAND
from grader.marking.todo import AskDays, AskMark, AskMend, AskOwner, Choice, GradeAgain, Way
from grader.reports import pages

routes = Blueprint("students", __name__)
_MAY_CHANGE_FILES = ("settle", "withdraw", "undo", "extension")  # kinds of form
_MOST_REUSED = 200


@routes.get("/student")
def show() -> str:
    desk = current_desk()
    with desk.state() as state:
        assessment = fields.student(state, request.args.get("id", ""))
        student = assessment.student
        used = state.comments.most_common(_MOST_REUSED)
        return page(
            "student",
            state,
            assessment=assessment,
            report=assessment.report,
            code=pages.annotated(assessment.report, student.work.files, state.inputs.rubric),
            shared=comments.shared_list(state),
            comments=[comment for comment, count in used if count > 0],
            tutor=state.tutor_of(student.id),
            apart=[each for each in state.of_team(student.team.id) if each is not assessment],
        )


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
            ids = [id_ for id_ in ids if id_ in state.unmarked]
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
    desk = current_desk()
    with desk.state() as state:
        assessment = fields.student(state, request.form.get("id", ""))
        if request.form.get("list") == "release":
            assessment = release.previewed(assessment.student.id) or assessment
        if request.form.get("kind") == "settle":
            _settle(state, assessment)
        else:
            save(list(_intents(state, assessment)))
    try:
        if request.form.get("kind") in _MAY_CHANGE_FILES or not assessment.student.is_marked:
            desk.grade(assessment.student.team.id)  # the files to mark may now be others
    except InputError as error:
        raise BadField("", f"The decision is saved, but cannot be graded here. {error}") from None
    if request.form.get("list") == "release":
        return redirect(url_for("release.show"), 303)
    with desk.state() as state:
        ids = (assessment.student.id, assessment.student.team.id)
        stays = [id_ for id_ in ids if id_ in state.assessments and not request.form.get("list")]
    return redirect(url_for(".show", id=stays[0]) if stays else url_for("overview.home"), 303)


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
            yield Intent(student_id, kinds.Extend(_days(state)), fields.reason())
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
            edits = request.form.get("edits", "")
            whose = _whose(edits, state, assessment) if edits else student_id
            yield from comments.intents(state, assessment, whose, edits)
        case "withdraw":
            id_ = request.form.get("decision") or request.form.get("withdrawal", "")
            yield Intent(_whose(id_, state, assessment), kinds.Withdraw(id_))
        case "undo":
            settled = current_desk().settled.get(request.form.get("settled", ""))
            if not settled:
                raise ChangedMeanwhile("That was settled at another desk. See the student's page.")
            yield from settled.undoing
        case _:
            raise BadField("", "This form is not one that the desk knows. Reload the page.")


def _days(state: State) -> float:
    if not state.inputs.rubric.late:
        raise BadField("value", "The rubric has no [late] table, so lateness costs nothing.")
    return fields.amount("value", MOST_DAYS)


def _whose(id_: str, state: State, assessment: Assessment) -> StudentId | None:
    """Whom a row is about: the student, their team, or with None the whole class."""
    own = assessment.student.student_id
    for student_id in (own, StudentId(own.team), None):
        if any(row.id == id_ for row in state.rows_about(student_id)):
            return student_id
    raise ChangedMeanwhile("That decision is no longer in its file.")


def _settle(state: State, assessment: Assessment) -> None:
    """Take one way of settling an item, and remember how to undo it."""
    fields.student_id(state, assessment)
    chosen = request.form.get("item"), request.form.get("way")
    for todo in assessment.report.todos:
        for way in (way for way in todo.every_way if (todo.id, way_key(way)) == chosen):
            intents = list(_settling(way, state, assessment))
            if todo.is_about_everyone:
                intents = [intent._replace(student_id=None) for intent in intents]
            if rows := save(intents):
                undoing = [Intent(i.student_id, kinds.Withdraw(row.id)) for i, row in rows.items()]
                settled = Settled(assessment.student.team.id, todo.text, way.label, undoing)
                current_desk().settled[next(iter(rows.values())).id] = settled
            return
    rows_now = state.rows_of_team(assessment.student.team)
    unseen = [row for row in rows_now if row.id not in seen()]
    raise meanwhile.changed(unseen, rows_now, "That item has been settled, or has changed.")


def _settling(way: Way, state: State, assessment: Assessment) -> Iterator[Intent]:
    student_id = assessment.student.student_id
    team = StudentId(student_id.team)
    match way:
        case Choice(actions=actions):
            for action in actions:
                if isinstance(action, kinds.Withdraw):
                    yield Intent(_whose(action.decision, state, assessment), action, way.reason)
                else:
                    is_the_teams = isinstance(action, kinds.Owner)
                    yield Intent(team if is_the_teams else student_id, action, way.reason)
        case AskMark(part=part):
            mark = fields.amount("value", state.inputs.rubric.maxima[part])
            yield Intent(student_id, kinds.SetMark(part, mark), fields.reason())
        case AskDays():
            yield Intent(
                student_id, kinds.SetLateness(_days(state)), "From the time of the hand-in"
            )
        case AskOwner():
            yield Intent(team, kinds.Owner(fields.owner(state)))
        case AskMend(file=file):
            yield Intent(student_id, kinds.Mend(file, fields.mended(state, file)))
        case GradeAgain():
            return
