"""Settling the items of the to-do list, one at a time or several alike, and undoing that."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.common.text import counted
from grader.desk import fields, intents, meanwhile, preparing
from grader.desk.desk import Settled
from grader.desk.fields import BadField
from grader.desk.intents import Intent
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, grade_again, save, seen, way_key
from grader.desk.state import State
from grader.marking import actions as kinds
from grader.marking.todo import (
    AskDays,
    AskFiles,
    AskMark,
    AskMend,
    AskOwner,
    Choice,
    GradeAgain,
    Todo,
    Topic,
    Way,
)
from grader.reports.cohort import items_of

routes = Blueprint("items", __name__)


class Alike(NamedTuple):
    """One student's item, among several that can be settled in the same way."""

    assessment: Assessment
    todo: Todo
    choice: Choice

    def tick(self, state: State) -> str:
        """What its checkbox sends."""
        work = fields.work_shown(state, self.assessment)
        return json.dumps([self.assessment.student.id, work, self.todo.id, way_key(self.choice)])


def alike(assessments: Iterable[Assessment]) -> dict[tuple[Topic, str], list[Alike]]:
    """Each way that would settle several students' items of one kind, by its label."""
    found = defaultdict(list)
    for assessment in assessments:
        for todo in items_of(assessment.report):
            for choice in (way for way in todo.every_way if isinstance(way, Choice)):
                label = choice.label_for_several or choice.label
                found[todo.topic, label].append(Alike(assessment, todo, choice))
    return {key: own for key, own in found.items() if len(own) > 1}


def _on_the_page(state: State) -> Mapping[str, Assessment]:
    """On the Release page, a chosen export may have raised items that no other page has."""
    is_release = request.form.get("list") == "release"
    return preparing.planned().assessments if is_release else state.assessments


def back_to_the_list() -> Response:
    is_release = request.form.get("list") == "release"
    return redirect(url_for("release.show" if is_release else "overview.home"), 303)


def settle(state: State, assessment: Assessment) -> None:
    """Take one way of settling an item."""
    assessment = _on_the_page(state).get(assessment.student.id, assessment)
    fields.student_id(state, assessment)
    form = request.form
    todo, way = _offered(form.get("item", ""), form.get("way", ""), state, assessment)
    made = list(_settling(way, state, assessment))
    if todo.is_about_everyone:
        made = [intent._replace(student_id=None) for intent in made]
    _save(made, assessment.student.team.id, todo.text, way.label)


@routes.post("/settle-together")
def settle_together() -> Response:
    """All of the ticked items, or none."""
    made: list[Intent] = []
    ticks, teams = request.form.getlist("tick"), []
    if not ticks:
        raise BadField("", "Tick at least one student.")
    with current_desk().state() as state:
        assessments = _on_the_page(state)
        for tick in ticks:
            id_, work, item, key = msgspec.json.decode(tick, type=tuple[str, str, str, str])
            assessment = assessments.get(id_) or fields.student(state, id_)
            fields.require_the_work(work, state, assessment)
            _, way = _offered(item, key, state, assessment)
            made += _settling(way, state, assessment)
            teams.append(assessment.student.team.id)
        _save(made, None, f"{counted(len(ticks), 'item')} of one kind.", fields.text("label"))
    grade_again(teams)
    return back_to_the_list()


def _save(made: Sequence[Intent], team: str | None, item: str, how: str) -> None:
    """Save some decisions, and remember how to undo them."""
    if rows := save(made):
        undoing = [Intent(each.student_id, kinds.Withdraw(row.id)) for each, row in rows.items()]
        current_desk().settled[next(iter(rows.values())).id] = Settled(team, item, how, undoing)


@routes.post("/undo")
def undo() -> Response:
    settled = current_desk().settled.get(request.form.get("settled", ""))
    if not settled:
        raise ChangedMeanwhile("That was settled at another desk. See the student's page.")
    save(settled.undoing)
    grade_again(each.student_id.team for each in settled.undoing if each.student_id)
    if id_ := request.form.get("id"):
        with current_desk().state() as state:
            if id_ in state.assessments:
                return redirect(url_for("students.show", id=id_), 303)
    return back_to_the_list()


def _offered(item: str, key: str, state: State, assessment: Assessment) -> tuple[Todo, Way]:
    for todo in assessment.report.todos:
        for way in todo.every_way:
            if (todo.id, way_key(way)) == (item, key):
                return todo, way
    rows_now = state.rows_of_team(assessment.student.team)
    unseen = [row for row in rows_now if row.id not in seen()]
    raise meanwhile.changed(unseen, rows_now, "That item has been settled, or has changed.")


def _settling(way: Way, state: State, assessment: Assessment) -> Iterator[Intent]:
    student_id = assessment.student.student_id
    match way:
        case Choice():
            yield from intents.of_choice(way, state, assessment)
        case AskMark(part=part):
            mark = fields.amount("value", state.inputs.rubric.maxima[part])
            yield Intent(student_id, kinds.SetMark(part, mark), fields.reason())
        case AskDays():
            late = kinds.SetLateness(fields.days(state))
            yield Intent(student_id, late, "From the time of the hand-in")
        case AskOwner():
            yield Intent(StudentId(student_id.team), kinds.Owner(fields.owner(state)))
        case AskMend(file=file):
            yield Intent(student_id, kinds.Mend(file, fields.mended(state, file)))
        case AskFiles():
            for name, content in fields.knight_files(state).items():
                yield Intent(student_id, kinds.Mend(name, content))
        case GradeAgain():
            return
