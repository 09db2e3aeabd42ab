"""Promises 4, 9 and 10 over seeded terms with a connection, with faults at random requests.

Every write is checked, as it is made, against what the site held and what a person approved.
"""

from datetime import timedelta
from itertools import pairwise
from math import ceil
from random import Random

import pytest

from grader.batch import send
from grader.connection import deliver
from grader.connection.moodle.connection import MoodleConnection
from tests.support import THOROUGH
from tests.support.classroom import worth
from tests.support.services.lecturer import LATE, SERVICES, marks_read_by
from tests.support.services.site import DUE, Fault

SEEDS = range(60 if THOROUGH else 8)
COMMENT = '<p>Mine <img src="@@PLUGINFILE@@/a.png"></p>'


class Term:
    def __init__(self, room, seed):
        self.room, self.site, self.rng = room, room.site, Random(seed)
        self.marks, self.adjusted, self.held = {}, dict.fromkeys(self.site.students, 0), set()
        self.fetched, self.approved, self.typed, self.tutors_own = {}, set(), set(), set()
        self.problems, self.hours = [], -30
        save_grade = self.site.save_grade

        def witnessed(student, grade):
            self.problems += self.wrongs(student, grade)
            save_grade(student, grade)

        self.site.save_grade = witnessed
        self.hand_in(self.site.students[101])
        self.room.fetch(rubric=LATE + 'counts = "latest"')
        self.fetched = dict(self.marks)

    def deserved(self, student):
        marks, came = self.marks[student.user]
        days = max(ceil((came - (student.extension or DUE)) / timedelta(days=1)), 0)
        return 10 * max(max(marks - days, 0) - self.adjusted[student.user], 0)

    def wrongs(self, student, grade):
        user = student.user
        if user in self.held or student.is_locked or self.fetched.get(user) != self.marks.get(user):
            if not student.is_locked or grade != student.grade:
                yield f"{user} is in question, and is written to"
        elif grade != self.deserved(student):
            yield f"{user} is given {grade}, and not {self.deserved(student)}"
        elif grade != student.grade and user in self.typed:
            yield f"a tutor's grade for {user} is lost"
        elif student.grade not in (None, grade) and user not in self.approved:
            yield f"nobody approved the change for {user}"

    # What people do

    def hand_in(self, student):
        """Each hand-in is better than the last, so that no earlier one is asked about."""
        self.hours += self.rng.choice([1, 4, 9])
        marks = self.marks.get(student.user, [self.rng.randrange(2, 5) - 3])[0] + 3
        if marks <= 10 and self.hours < 48 and not self.adjusted[student.user]:
            self.site.hand_in(student.user, worth(marks, self.hours), self.hours)
            for each in self.site.members(student):
                self.marks[each.user] = marks, DUE + timedelta(hours=self.hours)

    def extend(self, student):
        student.extension = DUE + timedelta(days=self.rng.choice([1, 2]))

    def type_in(self, student):
        has_had_ours = any(each is student for each, _, _ in self.site.writes)
        is_seen = not send.unfinished(self.room.out)
        self.site.type_in(
            student.user, self.rng.choice([13, None] if has_had_ours and is_seen else [13])
        )
        self.typed.add(student.user)

    def add_feedback(self, student):
        student.comment, student.images = COMMENT, ["a.png"]
        student.files["/sub/notes.txt"] = b"Notes"
        self.tutors_own.add(student)

    def adjust(self, student):
        user = student.user
        is_marked = user in self.fetched and self.fetched[user] == self.marks[user]
        if is_marked and not student.team and self.deserved(student) >= 30:
            self.room.about(user, f"total,,-1,,,,Reason {self.adjusted[user]}")
            self.adjusted[user] += 1

    def hold(self, student):
        if student.user in self.fetched and student.user not in self.held:
            self.room.about(student.user, "hold,,,,,,With the panel")
            self.held.add(student.user)

    def fetch(self, student=None):
        if self.with_faults(self.room.fetch) != 2:
            self.fetched = dict(self.marks)

    def send(self, student):
        """A tutor may type a grade in at any moment but the last before a write."""

        def meanwhile(request):
            if request.path.endswith(("upload.php", "comments/files")) and self.rng.random() < 0.1:
                self.site.type_in(student.user, 13)
                self.typed.add(student.user)

        is_approving = self.rng.random() < 0.5
        self.approved |= set(self.site.students) if is_approving else set()
        self.site.before_each = meanwhile
        status = self.with_faults(self.room.send_marks, *["--approve-all"] * is_approving)
        self.site.before_each = lambda request: None
        self.approved = self.approved if status == 2 else set()

    def with_faults(self, command, *options):
        first = self.site.requests["site"] + 1
        for _ in range(self.rng.choice([0, 1, 3])):
            self.site.faults[first + self.rng.randrange(22)] = self.rng.choice(list(Fault))
        status = command(*options)
        assert status != 2 or self.site.faults, self.room.said
        self.site.recover()
        return status

    def live(self):
        steps = [self.hand_in] * 5 + [self.fetch] * 4 + [self.send] * 6 + [self.adjust] * 3
        steps += [self.extend, self.type_in, self.add_feedback, self.hold]
        for step in self.rng.choices(steps, k=25):
            step(self.rng.choice(list(self.site.students.values())))
            self.check()
        self.room.fetch()
        self.fetched, self.approved = dict(self.marks), set(self.site.students)
        self.room.send_marks("--approve-all")
        self.check()
        students = self.site.students
        disputed = {each.user for user in self.typed for each in self.site.members(students[user])}
        for student in map(students.get, self.marks.keys() - self.held - disputed):
            assert student.grade == self.deserved(student), self.room.said
            assert marks_read_by(student)[-1] == student.grade / 10

    def check(self):
        assert not self.problems
        for student in self.tutors_own:
            assert (student.comment, student.images) == (COMMENT, ["a.png"])
            assert "/sub/notes.txt" in student.files
        for student in self.site.students.values():
            pages = student.reports
            assert all(one != other for one, other in pairwise(pages))
            assert student.remarks or len(pages) <= 1
            assert all(student.team or student.name in page for page in pages)


def lived(lecturer_of, seed):
    teams = [1, 1, 0, 2] if seed % 4 == 3 else [1, 1, 2, 3] if seed % 4 == 2 else ()
    Term(lecturer_of(SERVICES[seed % 2], 4, teams=teams), seed).live()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_term_keeps_its_promises(lecturer_of, seed):
    lived(lecturer_of, seed)


def nobody_looks_before_writing(patch):
    patch.setattr(deliver, "_is_to_be_written", lambda current, parcel: True)


def a_tutors_files_are_not_copied(patch):
    def only_ours(self, current, letter):
        return {(letter.report[0],): letter.report[1]}

    patch.setattr(MoodleConnection, "_files_for", only_ours)


@pytest.mark.parametrize("plant", [nobody_looks_before_writing, a_tutors_files_are_not_copied])
def test_a_planted_fault_is_noticed(lecturer_of, monkeypatch, plant):
    plant(monkeypatch)
    with pytest.raises(AssertionError):
        for seed in range(60):
            lived(lecturer_of, seed)
