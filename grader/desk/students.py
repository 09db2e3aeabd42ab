"""The desk's page for one student, and the decisions that are made on it."""

from collections.abc import Iterator, Sequence

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.decisions import sheets
from grader.batch.decisions.standing import not_withdrawn, subject
from grader.batch.students.enrolment import StudentId
from grader.common.errors import InputError
from grader.desk import fields, release
from grader.desk.desk import Intent
from grader.desk.fields import BadField
from grader.desk.page import current_desk, page, way_key
from grader.desk.state import State
from grader.marking import decisions as kinds
from grader.marking.todo import AskDays, AskMark, AskMend, AskOwner, Choice, GradeAgain, Way
from grader.reports import pages

routes = Blueprint("students", __name__)
BY_HAND = "Marked by hand"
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
            comments=[comment for comment, count in used if count > 0],
            tutor=state.tutor_of(student.id),
            apart=[each for each in state.of_team(student.team.id) if each is not assessment],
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
        desk.decide(list(_intents(state, assessment)))
    try:
        if request.form.get("kind") in ("settle", "withdraw") or not assessment.student.is_marked:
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
                student_id, mark, (fields.text("reason") or BY_HAND) if by_hand else fields.reason()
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
            words = fields.text("reuse") or fields.text("reason", "Write the comment first.")
            yield Intent(student_id, _comment(assessment), words)
        case "withdraw":
            yield from _withdrawals(state, assessment, request.form.get("decision", ""))
        case "settle":
            # An item that has gone was settled by an earlier click, or by someone else.
            for todo in assessment.report.todos:
                ways = {way_key(way): way for way in todo.every_way}
                if todo.id == request.form.get("item") and request.form.get("way") in ways:
                    yield from _settling(ways[request.form["way"]], state, assessment)
        case _:
            raise BadField("", "This form is not one that the desk knows. Reload the page.")


def _days(state: State) -> float:
    if not state.inputs.rubric.late:
        raise BadField("value", "The rubric has no [late] table, so lateness costs nothing.")
    return fields.amount("value", sheets.MOST_DAYS)


def _comment(assessment: Assessment) -> kinds.Comment:
    file, line = request.form.get("file", ""), request.form.get("line", 0, type=int)
    is_a_line = file in assessment.student.work.files and line > 0
    return kinds.Comment(file, line) if is_a_line else kinds.Comment()


def _withdrawals(state: State, assessment: Assessment, id_: str) -> Iterator[Intent]:
    """A decision, with the earlier ones that it revised, so that none of those comes back."""
    own = assessment.student.student_id
    for student_id in dict.fromkeys([own, StudentId(own.team)]):
        rows = not_withdrawn(state.rows[student_id])
        for target in (row for row in rows if row.id == id_):
            thing = subject(target.action)
            for row in rows:
                is_earlier = bool(row.when and target.when and row.when < target.when)
                if row is target or (thing and subject(row.action) == thing and is_earlier):
                    yield Intent(student_id, kinds.Withdraw(row.id))


def _settling(way: Way, state: State, assessment: Assessment) -> Iterator[Intent]:
    student_id = assessment.student.student_id
    team = StudentId(student_id.team)
    match way:
        case Choice(actions=actions):
            for action in actions:
                is_the_teams = isinstance(action, kinds.Owner) or (
                    isinstance(action, kinds.Withdraw)
                    and any(row.id == action.decision for row in state.rows[team])
                )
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
