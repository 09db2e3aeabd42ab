"""What students have been given, and so who may be sent what.

A total comes from the model. A report is the text of the page that the student would read.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto


@dataclass(frozen=True, kw_only=True)
class Given:
    """What went to one row, or to a student who has none."""

    student: str
    row: str | None
    grade: float | None
    mark: tuple  # the total, and what it is out of
    report: str
    export: object  # which its upload was made from, if it was in one
    report_is_owed: bool
    release: int = 0  # its number, if it went in one


class Cell(Enum):
    """What the last export says of a row's released grade."""

    HAS_NONE = auto()
    CANNOT_SAY = auto()  # the grade was sent after that export was made
    SHOWS_IT = auto()
    NEVER_TOUCHED = auto()
    SHOWS_ANOTHER = auto()


class Verdict(Enum):
    GOES = auto()
    APPROVED = auto()
    NEEDS_APPROVAL = auto()
    IN_QUESTION = auto()
    STAYS = auto()  # there is nothing new to send


GOING = (Verdict.GOES, Verdict.APPROVED)
WAITING = (Verdict.NEEDS_APPROVAL, Verdict.IN_QUESTION)


class Gate:
    def __init__(self, shown, reports_add_up):
        self.reports_add_up = reports_add_up  # whether the LMS shows one that is sent again twice
        self.shown = shown
        self.is_in_use = False  # whether there has been a release
        self.releases = 0
        self.given = []  # the latest last
        self.offered = []  # in the uploads that `batch` has written
        self.touched = set()  # the rows in which any export has shown an entry
        self.export = None

    def in_row(self, row_id):
        return next((each for each in reversed(self.given) if each.row == row_id), None)

    def given_to(self, student):
        rows = student.agreeing or student.rows
        if in_rows := [each for row in rows if (each := self.in_row(row.id))]:
            return in_rows
        by_student = {each.student: each for each in self.given}
        return [by_student[id_] for id_ in (student.id, student.team) if id_ in by_student][:1]

    def cell(self, row):
        given = self.in_row(row.id)
        if not given:
            return Cell.HAS_NONE
        if given.export == self.export.lines:
            return Cell.CANNOT_SAY
        if row.grade == self.shown(given.grade):
            return Cell.SHOWS_IT
        return Cell.SHOWS_ANOTHER if row.id in self.touched else Cell.NEVER_TOUCHED

    def _give(self, given):
        def whose(each):
            return each.row or (each.student,)

        self.given = [*(each for each in self.given if whose(each) != whose(given)), given]

    def see(self, export):
        """A grade that `batch` offered counts as given once an export shows that it went."""
        is_the_same, self.export = self.export and self.export.lines == export.lines, export
        rows = export.rows
        self.touched |= {id_ for id_, row in rows.items() if row.has_an_entry}
        offered = [] if is_the_same else [each for each in self.offered if each.row in rows]
        shown = [each for each in offered if rows[each.row].grade == self.shown(each.grade)]
        last = [each for each in offered if each.export == offered[-1].export]
        was_made = 2 * sum(each in shown for each in last) >= len(last)
        changed_since = [
            each
            for each in offered
            if each.row in self.touched and (was_made or self.in_row(each.row))
        ]
        for each in (*changed_since, *shown):
            is_owed = each.report_is_owed or not was_made
            self._give(replace(each, export=None, report_is_owed=is_owed))
            self.offered = [other for other in self.offered if other.row != each.row]

    # A run

    def judge(self, students, approved):
        """Give each student a verdict. Once the gate is in use, take back what may not go."""
        for student in students:
            student.verdict = self._verdict(student, student.id in approved)
            if not self.is_in_use or student.verdict == Verdict.APPROVED:
                continue
            if student.verdict in WAITING:
                student.grades = {}
            for row in student.rows:
                if self.cell(row) in (Cell.SHOWS_IT, Cell.CANNOT_SAY):
                    student.grades.pop(row.id, None)
        for id_ in {each.team for each in students}:
            self._judge_the_report([each for each in students if each.team == id_])

    def _judge_the_report(self, team):
        """A team has one report. It goes if anyone's grade is ours, and nobody's is in question."""
        has_rows = any(each.rows for each in team)
        if not all(each.is_ready for each in team) or (
            has_rows and not any(e.agreeing for e in team)
        ):
            return
        if self.is_in_use and any(each.verdict in WAITING for each in team):
            return
        for student in team:
            if self._is_owed_a_report(student) and student.verdict == Verdict.STAYS:
                student.verdict = Verdict.GOES
        if self.is_in_use:
            goes = any(each.verdict in GOING for each in team)
        else:
            goes = not self.reports_add_up or any(map(self._lacks_the_report, team))
        for student in team:
            student.gets_a_report = goes

    def _is_owed_a_report(self, student):
        return any(each.report_is_owed for each in self.given_to(student))

    def _lacks_the_report(self, student):
        is_new = not self.given_to(student) or self.has_changed(student)
        return is_new or self._is_owed_a_report(student)

    def _verdict(self, student, is_approved):
        if student.items:
            return Verdict.IN_QUESTION
        if student.total is None or (student.rows and not student.agreeing):
            return Verdict.STAYS
        if self.has_changed(student):
            return Verdict.APPROVED if is_approved else Verdict.NEEDS_APPROVAL
        is_owed_a_grade = any(
            self.cell(row) == Cell.HAS_NONE
            or (row.id in student.grades and self.cell(row) not in (Cell.SHOWS_IT, Cell.CANNOT_SAY))
            for row in student.agreeing
        )
        return Verdict.GOES if is_owed_a_grade or not self.given_to(student) else Verdict.STAYS

    def has_changed(self, student):
        now = student.mark, student.report
        return any((each.mark, each.report) != now for each in self.given_to(student))

    def follow(self, students):
        """A row can pass to a member who is marked apart, or back to their team."""
        unchanged = [s for s in students if s.total is not None and not self.has_changed(s)]
        for student in (each for each in unchanged if not each.rows):
            for given in self.given_to(student):
                if given.student == student.id:
                    self._give(replace(given, row=None, grade=None, export=None))
        for student in unchanged:
            theirs = [self.in_row(row.id) for row in student.agreeing or student.rows]
            self.given = [
                replace(each, student=student.id) if each in theirs else each for each in self.given
            ]

    def offer(self, students, sent):
        """`batch` has written an upload that has the rows `sent`."""
        new = []
        for student in students:
            is_new = self.has_changed(student) or (
                student.verdict == Verdict.GOES and self.given_to(student)
            )
            has_a_report = self.reports_add_up and student.gets_a_report and not self.is_in_use
            rows = [r.id for r in student.agreeing if r.id in sent or (has_a_report and is_new)]
            new += [self._as_given(student, row, rows) for row in rows]
        again = [(each.row, each.grade) for each in new]
        self.offered = [each for each in self.offered if (each.row, each.grade) not in again] + new

    def release(self, going, sent):
        self.releases += bool(going)
        for student in going:
            for row_id in [row.id for row in student.agreeing] or [None]:
                self._give(replace(self._as_given(student, row_id, sent), release=self.releases))
                self.offered = [each for each in self.offered if each.row != row_id]

    def _as_given(self, student, row_id, sent):
        before, export = row_id and self.in_row(row_id), None
        if row_id in sent:
            export = self.export.lines
        elif before and before.grade == student.grade:
            export = before.export
        return Given(
            student=student.id,
            row=row_id,
            grade=student.grade,
            mark=student.mark,
            report=student.report,
            export=export,
            report_is_owed=not student.gets_a_report and student.id == student.team,
        )
