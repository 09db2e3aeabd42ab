"""The course as the results folder should have it, worked out from people's steps alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from tests.course import items
from tests.course.decided import EVERYONE, Act, differ, in_force, standing, unmarked
from tests.course.gate import GOING, Cell, Gate, Verdict
from tests.course.items import Waits, still_open
from tests.course.marks import marks_of
from tests.course.sites import MAXIMUM
from tests.course.work import DUE, TASKS_IN

TUTORS_COMMENT = 'See <a href="notes">my notes</a>'


@dataclass
class HandIn:
    """What the folder holds of one student or team."""

    attempts: list = field(default_factory=list)
    left_with: object = None  # the download with which they left the class
    modified: datetime | None = None  # when the LMS says that the latest attempt came
    is_withdrawn: bool = False
    is_replaced: bool = False


@dataclass(kw_only=True)
class Student:
    """A student, a team, or a member of a team who is marked apart."""

    id: str
    team: str  # the same as `id`, but for such a member
    hand_in: HandIn | None
    rows: list  # where their mark goes
    team_rows: list
    is_unplaced: bool
    decisions: list  # those that stand
    clashes: list
    corrections: dict  # by file: the correction, and the files that it was made on
    latest: dict  # the files of their latest attempt
    earlier: list  # those of each attempt before it
    own: dict  # the latest, with any file that a person chose in its place
    kept: dict  # those of them that the folder still has
    files: dict  # what is marked
    lost: list  # the files that the folder no longer has
    rules: dict  # about mistakes, by their names
    costs: dict  # of their shared comments, by key
    class_rows: set  # the decisions about everyone that reach them
    is_late: bool = False
    minutes_late: int | None = None
    # What a run makes of them.
    parts: dict = field(default_factory=dict)
    total: float | None = None
    items: list = field(default_factory=list)
    grades: dict = field(default_factory=dict)  # for each row that should come to show our mark
    agreeing: list = field(default_factory=list)  # those rows, and any that do so as they are
    is_agreed: bool = False  # whether that is all of their rows
    mark: tuple = ()  # the total, and what it is out of
    grade: float | None = None  # the same, on the LMS's scale
    report: object = None
    verdict: Verdict | None = None
    gets_a_report: bool = False

    def has_set(self, part):
        return any(each.act == Act.MARK and each.on == part for each in self.decisions)

    @property
    def is_marked(self):
        has_a_mark = any(each.act == Act.MARK for each in self.decisions)
        return bool(self.hand_in or self.files or has_a_mark or self.clashes)

    def seen_by(self, decision):
        """The files that a decision like this is made on."""
        return self.latest if decision.act == Act.USE else self.own

    def has_outgrown(self, decision, policy):
        return differ(decision.made_on, self.seen_by(decision), decision.files_behind(policy))

    def lines_in(self, file):
        return 2 if file in self.files else 0


class Course:
    def __init__(self, shown):
        self.policy = None
        self.shown = shown  # how the LMS's export rounds a grade
        self.hand_ins = {}
        self.named_folders = {}  # whose is each folder that a person has named
        self.rows = {}  # of the last export
        self.downloads = []  # each that has been taken in, the latest last
        self.exports = []  # the same
        self.gate = Gate(shown)
        self.replaces_grades = False
        self.decisions = []
        self.lost_rows = []  # decisions that have gone from their files
        self.corrections = defaultdict(dict)
        self.lost = set()  # files that someone has deleted from the folder
        self.ours = defaultdict(set)  # by row: our grades that were last seen there, or sent since
        self.students = {}
        self.landed = []  # the decisions to replace a grade that this run finds to be done
        self.last_marked = {}  # each student, as they were when they last had a report

    def run(self, download=None, export=None, add=False, replace_grades=False):
        """Mark everyone, after this news. An export must not be an old one."""
        if export:
            self.rows, self.replaces_grades = export.rows, replace_grades
            self.exports.append(export)
            self.gate.see(export)
        up_to_date = self._take_download(download or {}, add)
        if export:
            self._take_export(up_to_date)
        before, self.students, self.landed = self.students, {}, []
        self.last_marked = {
            id_: each for id_, each in self.last_marked.items() if id_ in before or id_ == each.team
        }
        for id_, hand_in, rows in self._the_class():
            for student in self._students(id_, hand_in, rows):
                self._recall(student, before.get(student.id) or before.get(id_))
                self._mark(student, is_a_new_export=export is not None)
                self.students[student.id] = student
        for decision in self.landed:
            decision.has_landed = True

    def judge(self, reports, approved=()):
        """Say who goes and who waits. `reports` has each student's page."""
        for id_, student in self.marked.items():
            student.report = reports[id_]
        self.gate.judge(self.students.values(), approved)
        self.gate.follow(self.students.values())

    def send(self, rows, is_a_release):
        """An upload with these rows has been written."""
        for student in self.marked.values():
            for id_, due in student.grades.items():
                self.ours[id_].add(due.grade)
        if not is_a_release:
            self.gate.offer(self.marked.values(), rows)
            return
        self.gate.release(self.going.values(), rows)
        self.gate.is_in_use = bool(self.gate.given)

    def is_old(self, export):
        """Locking a row and unlocking it again is the one way to get an earlier export afresh."""
        if not self.exports or export.lines == self.exports[-1].lines:
            return False
        if export.lines not in [each.lines for each in self.exports]:
            return export.is_out_of_date
        pairs = [(row, export.rows[id_]) for id_, row in self.rows.items() if id_ in export.rows]
        changed = [(old, new) for old, new in pairs if old != new]
        return not changed or any(
            old.closed == new.closed or (old.graded, old.modified) != (new.graded, new.modified)
            for old, new in changed
        )

    # Who is in the class

    def _owner(self, id_):
        said = [d.value for d in in_force(self._about(id_)) if d.act == Act.OWNER]
        return said[-1] if said else None

    def _rows_of(self, id_):
        if owner := self._owner(id_):
            return [self.rows[owner]] if owner in self.rows else []
        sender = self.named_folders.get(id_, id_)
        return [row for row in self.rows.values() if row.sender == sender]

    def _about(self, id_):
        return [each for each in self.decisions if each.about == id_]

    def name_a_folder(self, name, whose):
        """A student's hand-in goes by the name of their latest folder."""
        for earlier in self.named_folders.keys() & self.hand_ins.keys():
            self.hand_ins[name] = self.hand_ins.pop(earlier)
        self.named_folders[name] = whose

    def _take_download(self, download, add):
        """Gives those whose latest work the download surely has."""
        is_old = download in self.downloads[:-1]
        if download and not is_old and download not in self.downloads:
            self.downloads.append(download)
        new = []
        for id_, attempt in download.items():
            attempts = self.hand_ins.get(id_, HandIn()).attempts
            if attempt not in attempts:
                self.hand_ins[id_] = HandIn([*attempts, attempt])
                new.append(id_)
            self.lost -= set(attempt.files.values())
        for id_, hand_in in self.hand_ins.items():
            is_taken_back = add and not is_old and hand_in.left_with == self.downloads[-1]
            if id_ in download or self._rows_of(id_) or is_taken_back:
                hand_in.left_with = None
            elif download and not add and not is_old:
                hand_in.left_with = hand_in.left_with or download
        return [id_ for id_ in download if new and not self.hand_ins[id_].is_replaced]

    def _take_export(self, up_to_date):
        for id_, hand_in in self.hand_ins.items():
            row = next((row for row in self._rows_of(id_) if row.sender == id_), None)
            if not row:
                continue
            if id_ in up_to_date or not hand_in.modified:
                hand_in.modified = row.modified
            hand_in.is_withdrawn = row.submitted is False
            hand_in.is_replaced = bool(row.modified) and row.modified > hand_in.modified
        is_news = [each.lines for each in self.exports[-2:-1]] != [self.exports[-1].lines]
        for row in self.rows.values():
            if is_news and self._cell(row) in (Cell.HAS_NONE, Cell.SHOWS_IT):
                self.ours[row.id] = self._could_be(row) or self.ours[row.id]

    def _cell(self, row):
        return self.gate.cell(row) if self.gate.is_in_use else Cell.HAS_NONE

    def is_ours(self, row):
        return bool(self._could_be(row))

    def _could_be(self, row):
        return {grade for grade in self.ours[row.id] if self.shown(grade) == row.grade}

    def _the_class(self):
        taken = []
        for id_, hand_in in self.hand_ins.items():
            if not hand_in.left_with:
                taken += self._rows_of(id_)
                yield id_, hand_in, self._rows_of(id_)
        yield from ((row.id, None, [row]) for row in self.rows.values() if row not in taken)

    def _students(self, id_, hand_in, rows):
        """A student or a team, and then each member with decisions or lateness of their own."""
        counts = Counter(row.minutes_late for row in rows)
        typical = max(rows, key=lambda row: counts[row.minutes_late], default=None)
        team = self._student(id_, id_, hand_in, rows, typical)
        apart = []
        for row in rows if len(rows) > 1 else ():
            member = self._student(f"{id_}-{row.id}", id_, hand_in, rows, row)
            has_other_lateness = self.policy.late and member.minutes_late != team.minutes_late
            if has_other_lateness or any(standing(self._about(member.id))):
                member.rows = [row]
                team.rows.remove(row)
                apart.append(member)
        return [team, *apart]

    def _student(self, id_, team, hand_in, rows, row):
        decisions, clashes = [], []
        for about in dict.fromkeys([team, id_]):
            stand, clash = standing(self._about(about))
            decisions += stand
            clashes += clash
        *earlier, latest = [each.files for each in hand_in.attempts] if hand_in else [{}]
        own = latest | {d.on: d.value for d in decisions if d.act == Act.USE}
        own = {name: own[name] for name in self.policy.files if name in own} | unmarked(latest)
        kept = {name: own[name] for name in TASKS_IN if name in own and own[name] not in self.lost}
        files = kept | {name: code for name, (code, _) in self.corrections[team].items()}
        files |= {d.on: d.value for d in decisions if d.act == Act.MEND}
        of_the_class = {each.on: each for each in sorted(self._about(EVERYONE), key=_when)}
        shared = [of_the_class[each.shared] for each in decisions if each.shared]
        student = Student(
            id=id_,
            team=team,
            hand_in=hand_in,
            rows=list(rows),
            team_rows=rows,
            is_unplaced=not rows and self._owner(team) != "nobody",
            decisions=decisions,
            clashes=clashes,
            corrections=self.corrections[team],
            latest=latest,
            earlier=earlier,
            own=own,
            kept=kept,
            files={name: code for name, code in files.items() if name in self.policy.files},
            lost=[name for name in own if name in TASKS_IN and name not in files],
            rules={name: each for name, each in of_the_class.items() if each.act == Act.CREDIT},
            costs={each.on: each.value for each in shared if each.value},
            class_rows=set(shared),
        )
        student.is_late, student.minutes_late = self._lateness(student, row)
        return student

    def _lateness(self, student, row):
        hand_in = student.hand_in
        if hand_in:
            marked = [student.own.get(name) for name in self.policy.files]
            used = [a for a in hand_in.attempts if set(a.files.values()) & set(marked)]
            attempt = used[-1] if used else hand_in.attempts[-1]
            if attempt.time:
                minutes = max((attempt.time - DUE) // timedelta(minutes=1), 0)
                return minutes > 0, minutes
            if attempt.late is not None:
                return attempt.late, None if attempt.late else 0
        is_of_this_work = not hand_in or not (hand_in.is_withdrawn or hand_in.is_replaced)
        if row and row.minutes_late is not None and is_of_this_work:
            return row.minutes_late > 0, row.minutes_late
        return self._last_known_lateness(student)

    def _last_known_lateness(self, student):
        before = self.last_marked.get(student.id) or self.last_marked.get(student.team)
        if before and not differ(before.latest, student.latest, self.policy.files):
            return before.is_late, before.minutes_late
        return False, None

    def _recall(self, student, before):
        """A new decision was made on the work that the last run showed, if it showed any."""
        is_new_work = before and before.hand_in and before.latest != student.latest
        shown = before if is_new_work else student
        for decision in self._about(student.id):
            if decision.made_on is None:
                decision.made_on = shown.seen_by(decision)
                if student.has_outgrown(decision, self.policy):
                    decision.confirms = set()

    # What becomes of each student

    def _mark(self, student, is_a_new_export):
        policy = self.policy
        raised = list(items.about_the_lms(student, policy))
        lost = (each for each in self.lost_rows if each.about.partition("-")[0] == student.team)
        raised += map(items.about_a_lost_row, lost)
        if not student.is_marked:
            self._list(raised, student)
            return
        self.last_marked[student.id] = student
        if not _waiting(raised, student, Waits.MARK):
            raised += items.about_the_files(student, policy)
        raised += items.about_the_runs(student, policy)
        in_doubt = {part for item in _waiting(raised, student, Waits.MARK) for part in item.parts}
        marks = marks_of(student, policy, in_doubt)
        raised += items.about_the_decisions(student, policy, marks)
        student.parts = marks.parts
        student.total = None if _waiting(raised, student, Waits.MARK) else marks.total
        most = policy.maxima["total"]
        if student.total is not None:
            student.mark = student.total, most
            student.grade = min(round(student.total / most * MAXIMUM, 2), MAXIMUM)
        if student.total is not None and not _waiting(raised, student, Waits.UPLOAD):
            raised += self._fill_rows(student, is_a_new_export)
        self._list(raised, student)

    def _list(self, raised, student):
        student.items = still_open(raised, student)
        for decision in student.decisions:
            if decision.confirms is None and decision.about == student.id:
                decision.confirms = items.confirmed_by(decision, raised)

    def _fill_rows(self, student, is_a_new_export):
        """Say what each of their rows should come to hold. Gives an item for each that will not."""
        grade = student.grade
        asked = [each for each in student.decisions if each.act == Act.REPLACE_GRADE]
        disputes, someone_elses = [], []
        for row in student.rows:
            cell = self._cell(row)
            overruled = self.gate.in_row(row.id).release if cell == Cell.SHOWS_ANOTHER else 0
            item = items.about_a_row(row, grade, overruled, self.policy)
            is_theirs = (row.grade and not self._could_be(row)) or cell == Cell.SHOWS_ANOTHER
            someone_elses += [row] if is_theirs else []
            is_asked = any(each.on == item.key and not each.has_landed for each in asked)
            if cell == Cell.CANNOT_SAY and row.grade != self.shown(grade):
                is_asked |= self.gate.in_row(row.id).grade == grade
            if not row.closed and (not is_theirs or is_asked or self.replaces_grades):
                could_be = set() if cell == Cell.CANNOT_SAY else self._could_be(row)
                student.grades[row.id] = Due(grade, could_be)
            elif row.grade != self.shown(grade):
                disputes.append(item)
                continue
            student.agreeing.append(row)
        for decision in asked:
            if decision.about == student.id and is_a_new_export and not someone_elses:
                self.landed.append(decision)
        student.is_agreed = not disputes
        return disputes

    # What a user should see

    @property
    def marked(self):
        return {id_: each for id_, each in self.students.items() if each.is_marked}

    @property
    def going(self):
        return {id_: each for id_, each in self.marked.items() if each.verdict in GOING}


class Due(NamedTuple):
    """The grade that a row should come to hold, and those of ours that it may hold now."""

    grade: float
    could_be: set


def _when(decision):
    return decision.when


def _waiting(raised, student, what):
    return [item for item in still_open(raised, student) if item.waits == what]
