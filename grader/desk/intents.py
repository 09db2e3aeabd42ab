"""A decision that is about to be made, and the row that it comes to."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from grader.batch.applied.whole_class import shared_by
from grader.batch.assess import Assessment
from grader.batch.decisions.standing import bears_on, not_withdrawn
from grader.batch.students.enrolment import StudentId
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.state import State
from grader.marking.actions import Action, Adjust, Owner, SetMark, Withdraw
from grader.marking.decisions import EVERYONE, Decision
from grader.marking.todo import Choice


class Intent(NamedTuple):
    """A decision that is about to be made."""

    student_id: StudentId | None  # None for the whole class
    action: Action
    reason: str = ""
    note: str = ""
    edits: str = ""  # the id of a comment that it is to replace
    has_a_cost: bool = False  # whether it is a comment that does


def row_of(intent: Intent, when: datetime, seen: Collection[str], state: State) -> Decision:
    """Its row, as yet unsigned. `seen` has the ids of the rows that its maker has seen."""
    student_id, action, thing = intent.student_id, intent.action, intent.action.subject
    work, saw = "", None
    if student_id:
        shown = state.assessments.get(student_id.text) or state.assessments[student_id.team]
        work = shown.student.work.fingerprint_for(action)
        if isinstance(action, SetMark) or intent.has_a_cost:
            marks = filter(_bears_on_a_mark, state.rows_of_team(shown.student.team))
            saw = tuple(row.id for row in marks if row.id in seen)
    replaced = (
        row.id
        for row in not_withdrawn(state.rows_about(student_id))
        if thing and bears_on(row.action) == thing
    )
    return Decision(
        student_id.text if student_id else EVERYONE,
        action,
        reason=intent.reason,
        when=when,
        note=intent.note,
        work=work,
        out_of=state.inputs.rubric.maxima.get(action.mark_in_question or ""),
        replaces=(intent.edits,) if intent.edits else tuple(dict.fromkeys(replaced)),
        saw=saw,
    )


def _bears_on_a_mark(row: Decision) -> bool:
    return isinstance(row.action, SetMark | Adjust) or bool(shared_by(row))


def after_every_row(intents: Sequence[Intent], state: State) -> datetime:
    """Now, unless a row that is already there claims a later time, as another clock might."""
    rows = (row for intent in intents for row in state.rows_about(intent.student_id))
    times = (row.when + timedelta(milliseconds=1) for row in rows if row.when)
    return max([datetime.now().astimezone(), *times])


def whose(id_: str, state: State, assessment: Assessment) -> StudentId | None:
    """Whom a row is about: the student, their team, or with None the whole class."""
    own = assessment.student.student_id
    for student_id in (own, StudentId(own.team), None):
        if any(row.id == id_ for row in state.rows_about(student_id)):
            return student_id
    raise ChangedMeanwhile("That decision is no longer in its file.")


def of_choice(choice: Choice, state: State, assessment: Assessment) -> Iterator[Intent]:
    """What one of an item's buttons decides."""
    own = assessment.student.student_id
    for action in choice.actions:
        if isinstance(action, Withdraw):
            yield Intent(whose(action.decision, state, assessment), action, choice.reason)
        else:
            is_the_teams = isinstance(action, Owner)
            yield Intent(StudentId(own.team) if is_the_teams else own, action, choice.reason)
