"""One person's desk: it writes their decisions, and grades again when they ask."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from grader.batch.decisions.standing import standing, withdrawals
from grader.batch.folder import EVIDENCE, RUBRIC
from grader.desk import meanwhile
from grader.desk.intents import Intent, after_every_row, row_of
from grader.desk.meanwhile import Tab
from grader.desk.own_sheet import OwnSheet
from grader.desk.state import State
from grader.evidence.store import Store
from grader.grading import class_evidence
from grader.marking import rubric as rubrics
from grader.marking.actions import ReplaceGrade, Withdraw
from grader.marking.decisions import Decision


class Settled(NamedTuple):
    """An item that was settled at this desk, and what would undo that."""

    team: str | None  # None for several, which were settled together
    item: str
    how: str
    undoing: Sequence[Intent]


class Desk:
    """The results folder, as one person works on it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self._state = State(folder)
        self._lock = RLock()
        self._sheet = OwnSheet(folder, name)
        self.tabs: dict[str, Tab] = defaultdict(Tab)
        self.settled: dict[str, Settled] = {}  # by the id of its first row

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

    def decide(self, intents: Sequence[Intent], seen: Collection[str]) -> dict[Intent, Decision]:
        """Write some decisions, all or none, and give the row of each.

        `seen` has the ids of the rows that their maker has seen. One that already stands is not
        written again.
        """
        with self.state() as state:
            self._sheet.leave_if_changed()
            when, sheet = after_every_row(intents, state), self._sheet.name
            rows = {
                intent: replace(row_of(intent, when, seen, state), by=self.name, sheet=sheet)
                for intent in intents
            }
            for intent, row in rows.items():
                meanwhile.require_seen(row, state.rows_about(intent.student_id), seen)
            new = {intent: row for intent, row in rows.items() if not _stands(intent, state)}
            if new:
                state.note_own_write(self._sheet.add(list(new.values())))
                self._state = state.with_rows(list(new.values()))
            return new

    def grade(self, team_id: str) -> None:
        """Run those of a team's files that have no evidence. Other pages work meanwhile."""
        with self.state() as state:
            team = state.of_team(team_id) if team_id in state.enrolment.teams else []
            files = state.ungraded(each.student for each in team)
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


def _stands(intent: Intent, state: State) -> bool:
    """Whether a decision has been made already, and nothing calls it into question."""
    rows = state.rows_about(intent.student_id)
    if isinstance(intent.action, Withdraw):
        return intent.action.decision in withdrawals(rows)
    stands, same = standing(rows), (intent.action, intent.reason, intent.note)
    equals = [row.id for row in stands.decisions if (row.action, row.reason, row.note) == same]
    if intent.edits:
        return intent.edits in equals
    rivals = (row for clash in stands.clashes for row in clash.rivals)
    is_in_a_clash = any(row.id in equals for row in rivals)
    return bool(equals) and not is_in_a_clash and not _is_questioned(intent, state)


def _is_questioned(intent: Intent, state: State) -> bool:
    """Whether the same decision is worth renewing: its ground has moved, or it has landed."""
    if intent.student_id:
        for assessment in state.of_team(intent.student_id.team):
            now = assessment.student.work.fingerprint_for(intent.action)
            for decision, context in assessment.contexts.items():
                if (
                    decision.action == intent.action
                    and intent.action.subject
                    and context.work != now
                ):
                    return True
                is_carried_out = isinstance(decision.action, ReplaceGrade) and context.settles == ()
                has_new_timing = context.timing not in ("", assessment.student.sources_of_lateness)
                if decision.action == intent.action and (is_carried_out or has_new_timing):
                    return True
    return False
