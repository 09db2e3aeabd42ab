"""The course as the results folder should have it, worked out from people's steps alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.course import attempts, items
from tests.course.decided import (
    EVERYONE,
    READ_BY_THE_STUDENT,
    Act,
    differ,
    in_force,
    standing,
    unmarked,
)
from tests.course.items import still_open
from tests.course.lateness import Late, Sighting, Unknown, code_in, lateness, what_the_sources_say
from tests.course.marks import marks_of
from tests.course.sites import MAXIMUM
from tests.course.work import TASKS_IN


@dataclass
class HandIn:
    """What the folder holds of one student or team."""

    sender: str = ""
    attempts: list = field(default_factory=list)
    sightings: list = field(default_factory=list)
    left_with: object = None  # the download with which they left the class
    is_withdrawn: bool = False
    is_replaced: bool = False


@dataclass(kw_only=True, eq=False)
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
    attempt: dict  # the files of the one that is marked
    own: dict  # those, with any file that a person chose in its place
    kept: dict  # those of them that the folder still has
    files: dict  # what is marked
    lost: list  # the files that the folder no longer has
    lost_code: set  # the same, of anyone's
    rules: dict  # about mistakes, by their names
    rules_ever: list  # with those that no longer stand
    costs: dict  # of their shared comments, by key
    class_rows: set  # the decisions about everyone that reach them
    late: Late
    late_but_for_a_row: Late
    late_by_sources: Late
    sources: object
    better_attempt: object = None  # the item about an earlier attempt that would score more
    # What a run makes of them.
    parts: dict = field(default_factory=dict)
    total: float | None = None
    items: list = field(default_factory=list)
    mark: tuple = ()  # the total, and what it is out of
    grade: float | None = None  # the same, on the LMS's scale
    substance: tuple = ()  # what their report says of the work
    # These are read from the real folder, for the witness to judge.
    page: object = None
    disputed: list = field(default_factory=list)  # the rows that it asks about
    needs_approval: bool = False

    @property
    def is_waiting(self):
        return bool(self.items or self.disputed or self.needs_approval)

    @property
    def is_earlier(self):
        return self.attempt is not self.latest

    @property
    def chosen(self):
        return {each.on for each in self.decisions if each.act == Act.USE}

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
        """A new comment in a file matters only to what is about its very lines."""
        then, now, names = decision.made_on, self.seen_by(decision), decision.files_behind(policy)
        is_about_lines = decision.act in (Act.USE, Act.MEND) or (
            decision.act == Act.COMMENT and decision.on
        )
        if is_about_lines or not now.keys() >= set(names):
            return differ(then, now, names)
        return code_in(then, names, self.lost_code) != code_in(now, names, self.lost_code)

    def lines_in(self, file):
        return 2 if file in self.files else 0


class Course:
    def __init__(self):
        self.policy = None
        self.hand_ins = {}
        self.named_folders = {}  # whose is each folder that a person has named
        self.rows = {}  # of the last export
        self.downloads = []  # each that has been taken in, the latest last
        self.decisions = []
        self.lost_rows = []  # decisions that have gone from their files
        self.corrections = defaultdict(dict)
        self.lost = set()  # files that someone has deleted from the folder
        self.students = {}
        self.shown_last = {}  # the students, as the run before had them

    def run(self, download=None, export=None, add=False, is_newly_saved=False):
        """Mark everyone, after this news. An export must not be an old one."""
        if export:
            self.rows = export.rows
        up_to_date = self._take_download(download or {}, add, is_newly_saved)
        for id_, hand_in in self.hand_ins.items():
            self._look_for(id_, hand_in, id_ in up_to_date, is_a_new_export=export is not None)
        self.shown_last, self.students = self.students, {}
        for id_, hand_in, rows in self._the_class():
            for student in self._students(id_, hand_in, rows):
                self._mark(student)
                self.students[student.id] = student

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

    def _take_download(self, download, add, is_newly_saved):
        """Gives those whose latest work the download surely has."""
        is_old = download in self.downloads[:-1]
        if download and not is_old and download not in self.downloads:
            self.downloads.append(download)
        new = []
        for id_, attempt in download.items():
            held = self.hand_ins.setdefault(id_, HandIn(id_))
            if attempt not in held.attempts:
                held.attempts.append(attempt)
                held.is_withdrawn = held.is_replaced = False
                new.append(id_)
            self.lost -= set(attempt.files.values())
        for id_, hand_in in self.hand_ins.items():
            is_taken_back = add and not is_old and hand_in.left_with == self.downloads[-1]
            if id_ in download or self._rows_of(id_) or is_taken_back:
                hand_in.left_with = None
            elif download and not add and not is_old:
                hand_in.left_with = hand_in.left_with or download
        is_recent = new or (is_newly_saved and not is_old)
        return list(download) if is_recent else []

    def _look_for(self, id_, hand_in, is_up_to_date, is_a_new_export):
        """See what the worksheet says of a hand-in, and which attempt its time can be that of."""
        rows, latest = self._rows_of(id_), len(hand_in.attempts) - 1
        if not rows or rows[0].minutes_late is None or rows[0].sender != id_:
            return
        if is_a_new_export:
            hand_in.is_withdrawn, hand_in.is_replaced = rows[0].submitted is False, False
        sighting = next((each for each in hand_in.sightings if each.time == rows[0].modified), None)
        is_the_first = not hand_in.sightings and latest == 0
        if not sighting and rows[0].modified and (is_a_new_export or is_the_first):
            hand_in.sightings.append(sighting := Sighting(rows[0].modified))
        if sighting:
            sighting.extensions |= {row.id: row.extension for row in rows}
            has_a_time = any(each.attempt == latest for each in hand_in.sightings)
            if sighting.attempt is None and (is_up_to_date or not has_a_time):
                sighting.attempt = latest
            hand_in.is_replaced = sighting.attempt is None

    def _the_class(self):
        taken = []
        for id_, hand_in in self.hand_ins.items():
            if not hand_in.left_with:
                taken += self._rows_of(id_)
                yield id_, hand_in, self._rows_of(id_)
        yield from ((row.id, None, [row]) for row in self.rows.values() if row not in taken)

    def _students(self, id_, hand_in, rows):
        """A student or a team, and then each member with decisions or lateness of their own."""

        def minutes(row):
            student = self._student(id_, id_, hand_in, rows, row)
            return student.late_by_sources.minutes, student.late_but_for_a_row.minutes

        late = {row: minutes(row) for row in rows}
        counts = Counter(late.values())
        typical = max(rows, key=lambda row: counts[late[row]], default=None)
        team = self._with_the_attempt_that_counts(id_, id_, hand_in, rows, typical)
        apart = []
        for row in rows if len(rows) > 1 else ():
            member = self._with_the_attempt_that_counts(f"{id_}-{row.id}", id_, hand_in, rows, row)
            has_other_lateness = self.policy.late and late[row] != late[typical]
            if has_other_lateness or any(standing(self._about(member.id))):
                member.rows = [row]
                team.rows.remove(row)
                apart.append(member)
        return [team, *apart]

    def _with_the_attempt_that_counts(self, *who):
        latest, policy = self._student(*who), self.policy
        self._recall(latest)
        is_late = (
            latest.late.days(policy)
            or (not policy.late and latest.late.is_late)
            or (policy.late and latest.late.unknown == Unknown.AMOUNT)
        )
        is_asked = is_late and not latest.chosen & set(policy.files)
        earlier = attempts.distinct_earlier(latest, self) if policy.best_counts or is_asked else []
        if not earlier:
            return latest
        every = [*(self._own(each, latest.latest) for each in earlier), latest.own]
        *others, latest = [
            self._student(*who, attempt=attempt, own=own, every=every)
            for attempt, own in zip([*earlier, None], every, strict=True)
        ]
        scores = {id(each): attempts.score(each, policy) for each in (*others, latest)}
        if policy.best_counts:
            return max([latest, *reversed(others)], key=lambda each: scores[id(each)])
        best = max(reversed(others), key=lambda each: scores[id(each)][::-1])
        more = scores[id(best)].total - scores[id(latest)].total
        if more > 0 and (scores[id(best)].is_sure or best.late.unknown):
            latest.better_attempt = items.about_an_earlier_attempt(latest, best, more, policy)
        return latest

    def _own(self, files, latest):
        return {name: files[name] for name in self.policy.files if files.get(name)} | unmarked(
            latest
        )

    def _student(self, id_, team, hand_in, rows, row, *, attempt=None, own=None, every=()):
        """With the latest attempt, or else with one of `every` attempt that is compared."""
        decisions, clashes = [], []
        for about in dict.fromkeys([team, id_]):
            stand, clash = standing(self._about(about))
            decisions += stand
            clashes += clash
        *earlier, latest = [each.files for each in hand_in.attempts] if hand_in else [{}]
        corrections = self.corrections[team]
        if every:
            decisions = [each for each in decisions if self._goes_with(each, own, every)]
            corrections = {
                name: (code, made_on)
                for name, (code, made_on) in corrections.items()
                if attempts.goes_with(made_on, own, every, self, name)
            }
        else:
            own = self._own(latest | {d.on: d.value for d in decisions if d.act == Act.USE}, latest)
        kept = {name: own[name] for name in TASKS_IN if name in own and own[name] not in self.lost}
        files = kept | {name: code for name, (code, _) in corrections.items()}
        files |= {d.on: d.value for d in decisions if d.act == Act.MEND}
        of_the_class = {each.on: each for each in sorted(self._about(EVERYONE), key=_when)}
        shared = [of_the_class[each.shared] for each in decisions if each.shared]
        set_marks = [each for each in decisions if (each.act, each.on) == (Act.MARK, "style")]
        waived = {each.shared for each in decisions for m in set_marks if m.is_later_than(each)}
        but_for_late_rows = [each for each in decisions if each.act != Act.LATE]
        return Student(
            id=id_,
            team=team,
            hand_in=hand_in,
            rows=list(rows),
            team_rows=rows,
            is_unplaced=not rows and self._owner(team) != "nobody",
            decisions=decisions,
            clashes=clashes,
            corrections=corrections,
            latest=latest,
            earlier=earlier,
            attempt=attempt or latest,
            own=own,
            kept=kept,
            files={name: code for name, code in files.items() if name in self.policy.files},
            lost=[name for name in own if name in TASKS_IN and name not in files],
            lost_code=set(self.lost),
            rules={name: each for name, each in of_the_class.items() if each.act == Act.CREDIT},
            rules_ever=[each for each in self.decisions if each.act == Act.CREDIT],
            costs={each.on: each.value for each in shared if each.value and each.on not in waived},
            class_rows=set(shared),
            late=lateness(hand_in, own, row, decisions, self),
            late_but_for_a_row=lateness(hand_in, own, row, but_for_late_rows, self),
            late_by_sources=lateness(hand_in, own, row, [], self),
            sources=what_the_sources_say(hand_in, rows, self),
        )

    def _goes_with(self, decision, own, every):
        if decision.act in (Act.MEND, Act.LATE):
            return attempts.goes_with(decision.made_on, own, every, self, decision.on)
        return decision.act != Act.USE or own is every[-1]

    def _recall(self, student):
        """A new decision was made on the work that the last run showed, if it showed any."""
        before = self.shown_last.get(student.id) or self.shown_last.get(student.team)
        may_differ = before and (before.latest != student.latest or self.policy.best_counts)
        shown = before if may_differ and before.hand_in else student
        for decision in self._about(student.id):
            decision.sources = decision.sources or (before and before.sources) or student.sources
            if decision.made_on is None:
                decision.made_on = shown.seen_by(decision)

    # What becomes of each student

    def _mark(self, student):
        policy = self.policy
        for decision in self._about(student.id):
            if decision.confirms is None and student.has_outgrown(decision, policy):
                decision.confirms = set()
        raised = list(items.about_the_lms(student, policy))
        if not any(item.topic == "download" for item in still_open(raised, student)):
            raised += items.about_lateness(student, self)
        raised += filter(None, [student.better_attempt])
        lost = (each for each in self.lost_rows if each.about.partition("-")[0] == student.team)
        raised += map(items.about_a_lost_row, lost)
        if not student.is_marked:
            self._list(raised, student)
            return
        if not _waiting(raised, student):
            raised += items.about_the_files(student, policy)
        raised += items.about_the_runs(student, policy)
        in_doubt = {part for item in _waiting(raised, student) for part in item.parts}
        marks = marks_of(student, policy, in_doubt)
        raised += items.about_the_decisions(student, policy, marks)
        student.parts = marks.parts
        student.total = None if _waiting(raised, student) else marks.total
        most = policy.maxima["total"]
        if student.total is not None:
            student.mark = student.total, most
            student.grade = min(round(student.total / most * MAXIMUM, 2), MAXIMUM)
            said = {each.reason for each in student.decisions if each.act in READ_BY_THE_STUDENT}
            student.substance = (
                student.mark,
                student.parts,
                student.files,
                said,
                student.late.is_late,
            )
        self._list(raised, student)

    def _list(self, raised, student):
        student.items = still_open(raised, student)
        for decision in student.decisions:
            if decision.confirms is None and decision.about == student.id:
                decision.confirms = items.confirmed_by(decision, raised)

    # What a user should see

    @property
    def marked(self):
        return {id_: each for id_, each in self.students.items() if each.is_marked}

    @property
    def not_downloaded(self):
        absent = (each for each in self.students.values() if not each.is_marked)
        return {each.id for each in absent if any(i.topic == "download" for i in each.items)}


def _when(decision):
    return decision.when


def _waiting(raised, student):
    return [item for item in still_open(raised, student) if item.withholds_mark]
