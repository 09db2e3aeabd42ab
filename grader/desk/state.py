"""The class as the folder now has it. A decision marks its own student again, and nobody else."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.batch import folder as names
from grader.batch.assess import Assessment, assess
from grader.batch.decisions import sheets
from grader.batch.decisions.files import is_sheet, parts_known, sheet_paths
from grader.batch.grading import class_evidence
from grader.batch.inputs import News, given
from grader.batch.plan import Plan, plan, register
from grader.batch.read import read
from grader.batch.students.enrolment import StudentId
from grader.batch.students.student import Student, students_of
from grader.common.errors import InputError
from grader.evidence.store import Store
from grader.marking.decisions import Comment, Decision, Owner, Withdraw
from grader.marking.todo import Topic
from grader.reports.cohort import Cohort

Stamps = dict[Path, tuple[int, int, int]]  # each file's inode, size and time


def plan_from_store(folder: Path, news: News) -> tuple[Plan, class_evidence.Graded]:
    """What `batch` would plan, on the evidence that is already there. No student's code is run."""
    inputs = read(folder, news)
    if not inputs.record.engine:
        raise InputError(
            f"An earlier release wrote {folder}. Bring it up to date first: "
            f"grader batch --out {folder}"
        )
    registered, store = register(inputs), Store(folder / names.EVIDENCE)
    graded = class_evidence.recall(
        registered.files_to_grade.values(), inputs.settings, store, inputs.record
    )
    return plan(registered, graded), graded


def stamps(folder: Path) -> Stamps:
    """What shows whether anything that a plan rests on has changed."""
    fixed = (names.RECORD, names.RUBRIC, names.OVERRIDES, names.ROSTER)
    paths = [*(folder / name for name in fixed), *filter(is_sheet, sheet_paths(folder))]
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

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stamps = stamps(folder)  # taken first, so that a change during the reading is seen
        self._plan, self.graded = plan_from_store(folder, News())
        self.register = self._plan.register
        self.inputs, self.enrolment = self.register.inputs, self.register.enrolment
        self.rows = defaultdict(list, {w: list(own) for w, own in self.register.decisions.items()})
        self.assessments: dict[str, Assessment] = {}
        self.comments: Counter[str] = Counter()  # how often each is used
        self.unmarked: set[str] = set()  # those who still need a mark by hand
        self._ids: dict[str, list[str]] = defaultdict(list)  # of each team's students
        self._read: dict[str, set[Decision]] = defaultdict(set)  # by file
        for decision in self.inputs.decisions:
            self._read[decision.sheet].add(decision)
        for assessment in self._plan.assessments.values():
            self._put(assessment)

    def in_order(self) -> Iterator[Assessment]:
        """Everyone, as grades.csv orders them, and then those with no hand-in."""
        return (self.assessments[i] for id_ in self.enrolment.teams for i in self._ids[id_])

    def of_team(self, id_: str) -> list[Assessment]:
        """A team, and any of its members who are marked apart."""
        return [self.assessments[each] for each in self._ids[id_]]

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
                return State(self.folder)
            added += rows
        state = self.with_rows(added)
        if state is self:
            self.stamps = now
        return state

    def _rows_added_to(self, path: Path) -> list[Decision] | None:
        """The new rows of a file, if all that has happened is that a desk has added them."""
        if path.parent != self.folder / names.DECISIONS:
            return None
        name = f"{names.DECISIONS}/{path.name}"
        parts = parts_known(self.inputs.record, self.inputs.rubric)
        sheet = sheets.parse(sheets.table_of(given(path).data, path), name, parts, path.stem)
        added = [row for row in sheet.decisions if row not in self._read[name]]
        is_whole = not sheet.bad_rows and self._read[name] <= set(sheet.decisions)
        return added if is_whole and all(row.work for row in added) else None

    def with_rows(self, rows: Sequence[Decision]) -> "State":
        """The state with some rows that are now on disk. Only a change of owner starts afresh."""
        called = [self.enrolment.called(row.student) for row in rows]
        if any(len(each) != 1 for each in called):
            return State(self.folder)
        for row, (student_id,) in zip(rows, called, strict=True):
            if self._changes_an_owner(row, student_id):
                return State(self.folder)
            self._read[row.sheet].add(row)
            if all(row.id != other.id for other in self.rows[student_id]):
                self.rows[student_id].append(row)
        for id_ in dict.fromkeys(student_id.team for (student_id,) in called):
            self.mark_again(id_)
        return self

    def _changes_an_owner(self, row: Decision, student_id: StudentId) -> bool:
        owners = {
            Withdraw(each.id) for each in self.rows[student_id] if isinstance(each.action, Owner)
        }
        return isinstance(row.action, Owner) or row.action in owners

    def note_own_write(self, path: Path) -> None:
        """Say that the last change to a file was ours, and is already in this state."""
        self.stamps |= _stamped([path])

    def mark_again(self, id_: str) -> None:
        """Assess one team afresh, with any evidence that has been stored for them since."""
        corrected = self.register.corrected.of.get(id_, {})
        students = students_of(self.enrolment.teams[id_], self.rows, corrected, self.inputs)
        if wanted := [each.work.files for each in students if self.is_ungraded(each)]:
            store = Store(self.folder / names.EVIDENCE)
            self.graded |= class_evidence.recall(
                wanted, self.inputs.settings, store, self.inputs.record
            )
        for each in self._ids.pop(id_):
            self.comments.subtract(_comments_of(self.assessments.pop(each)))
            self.unmarked.discard(each)
        for student in students:
            evidence = self.graded.of(student.work.files)
            self._put(assess(student, evidence, self.inputs, self.register.lateness_is_known))

    def is_ungraded(self, student: Student) -> bool:
        """Whether someone's files are to be marked, and have no evidence yet."""
        return student.is_marked and not self.graded.of(student.work.files).complete

    def _put(self, assessment: Assessment) -> None:
        student = assessment.student
        self.assessments[student.id] = assessment
        self._ids[student.team.id].append(student.id)
        self.comments.update(_comments_of(assessment))
        if any(todo.topic == Topic.HAND_MARK for todo in assessment.report.todos):
            self.unmarked.add(student.id)


def _comments_of(assessment: Assessment) -> Mapping[str, int]:
    decisions = assessment.report.decisions
    return Counter(each.reason for each in decisions if isinstance(each.action, Comment))
