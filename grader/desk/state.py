"""The class as the folder now has it. A decision marks its own student again, and nobody else."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from grader.batch import folder as names
from grader.batch.applied.attribution import about_everyone
from grader.batch.applied.context import bare_context
from grader.batch.applied.whole_class import ClassDecisions
from grader.batch.assess import Assessment
from grader.batch.decisions.files import is_sheet, parts_known, paths_in, unfinished_in
from grader.batch.decisions.standing import aimed_at
from grader.batch.inputs import News, given
from grader.batch.plan import Register
from grader.batch.record import DecisionContext
from grader.batch.sending.gate import Verdict
from grader.batch.stored import plan_from_store
from grader.batch.students.enrolment import StudentId, Team
from grader.batch.students.student import Student, students_of
from grader.desk.anonymous import Disguise
from grader.desk.counts import RunningCounts
from grader.evidence.model import Files
from grader.evidence.store import Store
from grader.grading import class_evidence
from grader.marking import sheets
from grader.marking.actions import Action, OnAMistake, Owner, Settle, Subject
from grader.marking.decisions import EVERYONE, Decision
from grader.mistakes import naming
from grader.reports.cohort import Cohort

Stamps = dict[Path, tuple[int, int, int]]  # each file's inode, size and time


def stamps(folder: Path) -> Stamps:
    """What shows whether anything that a plan rests on has changed."""
    fixed = (names.RECORD, names.RUBRIC, names.OVERRIDES, names.ROSTER)
    paths = [*(folder / name for name in fixed), *paths_in(folder)]
    for home, _, files in os.walk(folder / names.CORRECTIONS):
        paths += (Path(home, name) for name in files)
    return dict(_stamped(paths))


def _stamped(paths: Iterable[Path]) -> Iterator[tuple[Path, tuple[int, int, int]]]:
    for path in paths:
        with suppress(OSError):
            found = path.stat()
            yield path, (found.st_ino, found.st_size, found.st_mtime_ns)


class State:
    """One plan of the whole class, kept up to date as decisions are added to it."""

    def __init__(self, folder: Path, seen: Iterable[DecisionContext] = ()) -> None:
        self.folder = folder
        self.stamps = stamps(folder)  # taken first, so that a change during the reading is seen
        self._plan, self.graded = plan_from_store(folder, News(), seen)
        self.register = self._plan.register
        self.inputs, self.enrolment = self.register.inputs, self.register.enrolment
        self.rows = defaultdict(list, {w: list(own) for w, own in self.register.decisions.items()})
        self.assessments: dict[str, Assessment] = {}
        self.verdicts: dict[str, Verdict] = {}
        self.counts = RunningCounts()
        # By team, whatever a page has worked out of them. It lasts until they are marked again.
        self.worked_out: dict[str, dict[object, Any]] = defaultdict(dict)
        self._ids: dict[str, list[str]] = defaultdict(list)  # of each team's students
        self._read: dict[str, set[Decision]] = defaultdict(set)  # by file
        for decision in self.inputs.decisions:
            self._read[decision.sheet].add(decision)
        for verdict in self._plan.verdicts.values():
            self._put(verdict)

    def in_order(self) -> Iterator[Assessment]:
        """Everyone, as grades.csv orders them, and then those with no hand-in."""
        return (self.assessments[i] for id_ in self.enrolment.teams for i in self._ids[id_])

    def of_team(self, id_: str) -> list[Assessment]:
        """A team, and any of its members who are marked apart."""
        return [self.assessments[each] for each in self._ids[id_]]

    def rows_about(self, student_id: StudentId | None) -> Sequence[Decision]:
        """Every row about one student, or with None, about the whole class."""
        return self.rows[student_id] if student_id else self.register.whole_class.rows

    def rows_of_team(self, team: Team) -> list[Decision]:
        """Every row about a team, or any of its members."""
        members = (StudentId(team.id, row.id.text) for row in team.match.rows)
        return [row for each in (StudentId(team.id), *members) for row in self.rows.get(each, ())]

    def reached_by(self, thing: Subject) -> list[Assessment]:
        """Those who have a shared comment, or who make a mistake."""
        return [each for each in self.in_order() if thing in each.effects.subjects]

    def seen(self) -> Iterator[DecisionContext]:
        """Each row that a desk has written, whether it is still there or has been lost."""
        about = {StudentId(EVERYONE): self.register.whole_class.rows, **self.rows}
        for (team, member), rows in about.items():
            for row in (row for row in rows if row.replaces is not None):
                yield structs.replace(bare_context(row), student=team, member=member)
        yield from self.register.whole_class.lost
        for assessment in self.assessments.values():
            yield from assessment.student.lost_decisions

    def _afresh(self) -> "State":
        return State(self.folder, self.seen())

    @cached_property
    def disguise(self) -> Disguise:
        return Disguise(self.enrolment.teams.values())

    def tutor_of(self, id_: str) -> str | None:
        """Whose share a student is in."""
        return self._plan.record.tutor_of.get(self.assessments[id_].student.team.id)

    def cohort(self) -> Cohort:
        """The class, as the pages about it want it."""
        everyone = list(self.in_order())
        return replace(
            self._plan.cohort,
            reports={a.student.id: a.report for a in everyone if a.student.is_marked},
            absent={a.student.id: a.report for a in everyone if not a.student.is_marked},
        )

    def caught_up(self) -> "State":
        """The state after whatever others have written to the folder since."""
        now = stamps(self.folder)
        changed = {path for path, _ in now.items() ^ self.stamps.items()}
        added: list[Decision] = []
        for path in changed:
            rows = self._rows_added_to(path) if path in now else None
            if rows is None:
                return self._afresh()
            added += rows
        state = self.with_rows(added)
        if state is self:
            self.stamps = now
        return state

    def _rows_added_to(self, path: Path) -> list[Decision] | None:
        """The new rows of a file, if all that has happened is that a desk has added them."""
        if not is_sheet(path, self.folder):
            return None
        name = f"{names.DECISIONS}/{path.name}"
        parts = parts_known(self.inputs.record, self.inputs.rubric)
        sheet = sheets.parse(sheets.table_of(given(path).data, path), name, parts, path.stem)
        added = [row for row in sheet.decisions if row not in self._read[name]]
        is_whole = not sheet.bad_rows and self._read[name] <= set(sheet.decisions)
        if unfinished_in(sheet, self.inputs.rubric) != self.inputs.unfinished_rows.get(name, []):
            return None
        return added if is_whole and all(row.replaces is not None for row in added) else None

    def with_rows(self, rows: Sequence[Decision]) -> "State":
        """The state with some rows that are now on disk. A new owner or deadline starts afresh."""
        for_everyone = about_everyone([*self.register.whole_class.rows, *rows])
        for row in rows:
            self._read[row.sheet].add(row)
        if any(row.id in for_everyone for row in rows):
            class_rows = list(for_everyone.values())
            things = (aimed_at(row, class_rows).action for row in rows if row.id in for_everyone)
            if any(map(_reaches_everyone, things)):
                return self._afresh()
            self._with_class_rows(class_rows)
        rows = [row for row in rows if row.id not in for_everyone]
        called = [self.enrolment.called(row.student) for row in rows]
        if any(len(each) != 1 for each in called):
            return self._afresh()
        for row, (student_id,) in zip(rows, called, strict=True):
            if self._changes_an_owner(row, student_id):
                return self._afresh()
            if all(row.id != other.id for other in self.rows[student_id]):
                self.rows[student_id].append(row)
        for id_ in dict.fromkeys(student_id.team for (student_id,) in called):
            self.mark_again(id_)
        return self

    def _changes_an_owner(self, row: Decision, student_id: StudentId) -> bool:
        return isinstance(aimed_at(row, self.rows[student_id]).action, Owner)

    def register_with(self, rows: Sequence[Decision]) -> Register:
        """The class as it would be if these were the rows about everyone."""
        missing = self.register.missing.get(EVERYONE, ())
        return replace(self.register, whole_class=ClassDecisions(rows, missing, self.inputs))

    def _with_class_rows(self, rows: Sequence[Decision]) -> None:
        """Mark again those whom the new rows among these could reach."""
        old = {row.id for row in self.register.whole_class.rows}
        things = {aimed_at(row, rows).action.subject for row in rows if row.id not in old}
        self.register = self.register_with(rows)
        reached = (
            each
            for each in self.assessments.values()
            if each.student.with_each_attempt or not each.effects.subjects.isdisjoint(things)
        )
        for id_ in {assessment.student.team.id for assessment in reached}:
            self.mark_again(id_)

    def note_own_write(self, path: Path) -> None:
        """Say that the last change to a file was ours, and is already in this state."""
        self.stamps |= _stamped([path])

    def mark_again(self, id_: str) -> None:
        """Assess one team afresh, with any evidence that has been stored for them since."""
        team, missing = self.enrolment.teams[id_], self.register.missing.get(id_, ())
        students = students_of(team, self.rows, missing, self.register.deadlines, self.inputs)
        if wanted := list(self.ungraded(students).values()):
            store, record = Store(self.folder / names.EVIDENCE), self.inputs.record
            self.graded |= class_evidence.recall(
                wanted, self.inputs.settings, store, record.evidence, record.engine
            )
        for each in self._ids.pop(id_):
            self.counts.remove(self.verdicts.pop(each))
            del self.assessments[each]
        self.worked_out.pop(id_, None)
        for verdict in self.register.judge_team(students, self.graded):
            self._put(verdict)

    def ungraded(self, students: Iterable[Student]) -> dict[str, Files]:
        """Those of some students' files that need evidence, and have none yet."""
        named = (pair for student in students for pair in student.files_to_grade.items())
        return {name: files for name, files in named if not self.graded.of(files).complete}

    def _put(self, verdict: Verdict) -> None:
        self.verdicts[verdict.id], self.assessments[verdict.id] = verdict, verdict.assessment
        self._ids[verdict.assessment.student.team.id].append(verdict.id)
        self.counts.add(verdict)


def _reaches_everyone(action: Action) -> bool:
    """Whether a decision about the class can raise or settle an item that is asked once for all."""
    is_about_no_mistake = isinstance(action, OnAMistake) and not naming.is_known(action.mistake)
    return is_about_no_mistake or isinstance(action, Settle)
