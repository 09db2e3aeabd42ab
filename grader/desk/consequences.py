"""What a button would do to a student's total. They are marked as if it had been pressed."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.batch.students.student import students_of
from grader.desk import intents
from grader.desk.intents import Intent
from grader.desk.state import State
from grader.marking.actions import Owner, SetMark, Settle, Withdraw
from grader.marking.decisions import BY_HAND, Decision
from grader.marking.report import Report
from grader.marking.todo import Choice, Todo
from grader.reports import summary


class Direction(StrEnum):
    """Each is also the name of a style."""

    GIVES = auto()
    COSTS = auto()
    NEITHER = auto()


class Consequence(NamedTuple):
    direction: Direction = Direction.NEITHER
    said: str = ""


def of_choices(state: State, assessment: Assessment, todo: Todo) -> dict[Choice, Consequence]:
    """Each of an item's buttons, against the others and against the total as it is."""
    remembered = state.worked_out[assessment.student.team.id]
    key = assessment.student.id, todo.id, todo.every_way
    if key not in remembered:
        remembered[key] = _of_choices(state, assessment, todo)
    found: dict[Choice, Consequence] = remembered[key]
    return found


def _of_choices(state: State, assessment: Assessment, todo: Todo) -> dict[Choice, Consequence]:
    choices = [way for way in todo.every_way if isinstance(way, Choice)]
    found = {
        choice: Consequence(Direction.COSTS if choice.is_a_penalty else Direction.NEITHER)
        for choice in choices
    }
    if todo.is_about_everyone:
        return found
    leave_it = (Settle(todo.id),)
    after = {
        choice: report
        for choice in choices
        if not (todo.is_about_a_row and choice.actions == leave_it)  # no total of ours then counts
        and (
            report := _as_if(list(intents.of_choice(choice, state, assessment)), state, assessment)
        )
    }
    rivals = [*filter(None, [_as_if([], state, assessment)]), *after.values()]
    for choice, report in after.items():
        direction = _direction(report, rivals)
        confirms_a_loss = choice.actions == leave_it and summary.marks_lost(report, todo.parts)
        if direction == Direction.NEITHER and confirms_a_loss:
            direction = Direction.COSTS
        found[choice] = Consequence(direction, _said(report, assessment))
    return found


def of_withdrawing(state: State, assessment: Assessment, decision: Decision) -> Consequence:
    """It says nothing if the total would stay as it is."""
    withdrawal = Intent(intents.whose(decision.id, state, assessment), Withdraw(decision.id))
    now, after = _as_if([], state, assessment), _as_if([withdrawal], state, assessment)
    if not now or not after or now.total == after.total:
        return Consequence()
    return Consequence(_direction(after, [now]), _said(after, assessment))


def _direction(report: Report, rivals: Sequence[Report]) -> Direction:
    total, others = report.total.score or 0, [each.total.score or 0 for each in rivals]
    if total < max(others):
        return Direction.COSTS
    return Direction.GIVES if total > min(others) else Direction.NEITHER


def _said(report: Report, assessment: Assessment) -> str:
    at_most = "at most " if _still_to_give(assessment) else ""
    return f"total {at_most}{summary.out_of(report.total)}"


def _still_to_give(assessment: Assessment) -> list[SetMark]:
    """Full marks, for each mark by hand that has not been given."""
    by_hand = assessment.report.by_hand.items()
    return [SetMark(name, mark.max_score) for name, mark in by_hand if mark.score is None]


def _as_if(made: Sequence[Intent], state: State, assessment: Assessment) -> Report | None:
    """The student's report after some decisions, if it can be known and would have a total."""
    student, team = assessment.student, assessment.student.team
    if any(not each.student_id or isinstance(each.action, Owner) for each in made):
        return None
    assumed = [Intent(student.student_id, mark, BY_HAND) for mark in _still_to_give(assessment)]
    if not made and not assumed:
        return None if assessment.report.total.score is None else assessment.report
    if not student.is_marked:
        return None
    members = (StudentId(team.id, row.id.text) for row in team.match.rows)
    rows = {each: list(state.rows.get(each, ())) for each in (StudentId(team.id), *members)}
    seen, when = (
        {row.id for own in rows.values() for row in own},
        intents.after_every_row(made, state),
    )
    for intent in (*assumed, *made):
        assert intent.student_id
        rows[intent.student_id].append(intents.row_of(intent, when, seen, state))
        seen.add(rows[intent.student_id][-1].id)
    missing = state.register.missing.get(team.id, ())
    whole_team, *apart = students_of(team, rows, missing, state.register.deadlines, state.inputs)
    after = next((each for each in apart if each.id == student.id), whole_team)
    report = state.register.assess(after, state.graded).report
    return None if report.total.score is None else report
