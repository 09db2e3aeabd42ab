"""One person's desk: it writes their decisions, and grades again when they ask."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from grader.batch.decisions.standing import adjusted_subject, not_withdrawn, standing, subject
from grader.batch.folder import EVIDENCE, RUBRIC
from grader.batch.grading import class_evidence
from grader.batch.students.enrolment import StudentId
from grader.desk.own_sheet import OwnSheet
from grader.desk.state import State
from grader.evidence.store import Store
from grader.marking import rubric as rubrics
from grader.marking.decisions import Action, Adjust, Decision, Withdraw, part_of


class Intent(NamedTuple):
    """A decision that is about to be made."""

    student_id: StudentId
    action: Action
    reason: str = ""
    note: str = ""


class Desk:
    """The results folder, as one person works on it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self._state = State(folder)
        self._lock = RLock()
        self.sheet = OwnSheet(folder, name)
        self.sheet.sweep()

    @contextmanager
    def state(self) -> Iterator[State]:
        """The class as the folder now has it, for one request at a time."""
        with self._lock:
            self._state = self._state.caught_up()
            yield self._state

    @property
    def tutor(self) -> str | None:
        """This person's name among the rubric's tutors, if they are one."""
        tutors = self._state.inputs.rubric.tutors
        return next((each for each in tutors if each.casefold() == self.name.casefold()), None)

    def decide(self, intents: Sequence[Intent]) -> None:
        """Write some decisions, all or none. One that already stands is not written again."""
        with self._lock, self.sheet.locked(), self.state() as state:
            new = [intent for intent in intents if not _already_stands(intent, state)]
            new += [undoing for intent in new for undoing in _untimed_rivals(intent, state)]
            when = _after_every_row({intent.student_id for intent in new}, state)
            rows = [self._row(intent, when, state) for intent in dict.fromkeys(new)]
            if rows:
                self.sheet.add(rows)
                state.note_own_write(self.sheet.path)
                self._state = state.with_rows(rows)

    def _row(self, intent: Intent, when: datetime, state: State) -> Decision:
        student_id, action = intent.student_id, intent.action
        student = student_id.text
        shown = state.assessments.get(student) or state.assessments[student_id.team]
        return Decision(
            student,
            action,
            reason=intent.reason,
            by=self.name,
            when=when,
            note=intent.note,
            work=shown.student.work.fingerprint_for(action),
            out_of=state.inputs.rubric.maxima.get(part_of(action) or ""),
            sheet=self.sheet.name,
        )

    def grade(self, team_id: str) -> None:
        """Run those of a team's files that have no evidence. Other pages work meanwhile."""
        with self.state() as state:
            students = [each.student for each in state.of_team(team_id)]
            files = {each.id: each.work.files for each in students if state.is_ungraded(each)}
        if not files:
            return
        rubrics.require_runnable(state.inputs.rubric, self.folder / RUBRIC)
        graded = class_evidence.grade(
            files, state.inputs.settings, Store(self.folder / EVIDENCE), 1
        )
        with self.state() as state:
            state.graded |= graded
            if team_id in state.enrolment.teams:
                state.mark_again(team_id)


def _already_stands(intent: Intent, state: State) -> bool:
    rows = state.rows[intent.student_id]
    if isinstance(intent.action, Withdraw):
        return all(row.id != intent.action.decision for row in not_withdrawn(rows))
    same = (intent.action, intent.reason, intent.note)
    is_there = any((row.action, row.reason, row.note) == same for row in standing(rows).decisions)
    return is_there and not _is_questioned(intent, state)


def _is_questioned(intent: Intent, state: State) -> bool:
    """Whether the same decision is worth renewing: the work has changed, or it has landed."""
    for assessment in state.of_team(intent.student_id.team):
        now = assessment.student.work.fingerprint_for(intent.action)
        for decision, context in assessment.contexts.items():
            if decision.action == intent.action and subject(intent.action) and context.work != now:
                return True
            if decision.action == intent.action and context.has_landed:
                return True
    return False


def _untimed_rivals(intent: Intent, state: State) -> Iterator[Intent]:
    """A later `when` outranks only rows that have one, so the others are withdrawn by name."""
    thing = subject(intent.action)
    for row in not_withdrawn(state.rows[intent.student_id]) if thing else ():
        adjusts = adjusted_subject(row.action) if isinstance(row.action, Adjust) else None
        if not row.when and thing in (subject(row.action), adjusts):
            yield Intent(intent.student_id, Withdraw(row.id))


def _after_every_row(student_ids: set[StudentId], state: State) -> datetime:
    """Now, unless a row that is already there claims a later time, as another clock might.

    The rows of one save share this time exactly, which is how a lot is known.
    """
    times = [row.when for student_id in student_ids for row in state.rows[student_id] if row.when]
    return max([datetime.now().astimezone(), *(time + timedelta(milliseconds=1) for time in times)])
