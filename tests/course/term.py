"""One term: each step is taken in the model and in a real folder, and the two are compared."""

import csv
import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from random import Random

import pytest

from tests.course import seen
from tests.course.decided import Act
from tests.course.model import TUTORS_COMMENT, Course
from tests.course.sites import Attempt, BlackboardSite, CanvasSite, MoodleSite, MoodleTeamsSite
from tests.course.work import DUE, POLICIES, TASKS_IN, Policy, random_code, saved

SITES = (MoodleSite, MoodleTeamsSite, CanvasSite, MoodleSite, MoodleTeamsSite, BlackboardSite)
HEADER = [
    "student",
    "task",
    "mark",
    "adjustment",
    "days",
    "file",
    "line",
    "reason",
    "by",
    "when",
    "note",
    "source",
]
SHEETS = ("decisions/tutor1.csv", "decisions/tutor2.csv", "overrides.csv")
EMAILED = "emailed"  # a folder that the instructor adds to a download
WHO_EMAILED = "19"


@dataclass(eq=False)
class Written:
    """Rows that were put in a file together, and what the model takes them to mean."""

    sheet: str
    rows: list
    decisions: list


class Term:
    def __init__(self, seed, home, grader):
        """`grader` takes a command's arguments, and gives its exit status and what it said."""
        self.rng, self.home, self.folder, self.grader = Random(seed), home, home / "results", grader
        self.counter = count(1)
        self.log = []
        kind = SITES[seed % len(SITES)]
        self.site = kind(places=self.rng.choice([2, 0]) if kind.has_status else 2)
        self.policy = Policy(**{key: self.rng.choice(each) for key, each in POLICIES.items()})
        self.course = Course(self.site.lms.shown)
        self.written = []
        self.last_time = {}  # at which each student or team handed in
        self.grades_sent = defaultdict(list)  # by row
        self.emailed = None  # files that are to be added to the next download
        self.history = []  # what history.csv should hold
        self.causes = {}  # of each total, at the last run
        self.upload = None  # the last one: its files, its grades and when it was exported
        self.reached = set()  # the topics and the kinds of decision that have come up
        for id_ in range(11, 17 if kind.has_teams else 15):
            self.site.enrol(str(id_), team=f"Team{1 + id_ % 3 // 2}" if kind.has_teams else "")
        if not kind.has_teams:
            self.site.enrol(WHO_EMAILED)
        for sender in self.senders[:3]:
            files = {name: self.new_code(name) for name in TASKS_IN}
            minutes = self.rng.choice([-600, -600, -60, 7, 125]) - int(sender) % 4
            self.submit(sender, files, DUE + timedelta(minutes=minutes))
        self.run(download=self.senders, export=True)

    @property
    def senders(self):
        """The students, or the teams, that can hand in through the LMS."""
        ids = (id_ for id_ in self.site.enrolled if id_ != WHO_EMAILED)
        return sorted(set(map(self.site.sender_of, ids)))

    def chance(self, share):
        return self.rng.random() < share

    def new_code(self, file):
        return random_code(self.rng, file, next(self.counter))

    def submit(self, sender, files, time, draft=False):
        self.log.append(f"{sender} hands in {list(files)} at {time}")
        self.site.submit(sender, files, time, draft)
        self.last_time[sender] = time or self.last_time.get(sender, datetime.min)

    def put(self, name, data):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def save_sheet(self, sheet):
        rows = [row for each in self.written if each.sheet == sheet for row in each.rows]
        csv.writer(text := io.StringIO()).writerows([HEADER, *rows])
        self.put(f"results/{sheet}", text.getvalue().encode())

    # A run

    def run_with_any_news(self):
        download = self.rng.choice([self.senders, self.senders, self.senders[-1:], [], []])
        self.run(download, export=self.chance(0.75), add=self.chance(0.25))

    def run(self, download=(), export=False, add=False):
        replace_grades = export and self.chance(0.06)
        entries, attempts = self.site.download(download)
        if entries and self.emailed:
            entries |= {f"{EMAILED}/{n}": saved(n, code) for n, code in self.emailed.items()}
            attempts[EMAILED], self.emailed = Attempt(self.emailed), None
        options = ["--add"] * add + ["--replace-grades"] * replace_grades
        if entries:
            options.append(self.put("download.zip", _zipped(entries)))
        if export:
            options += ["--gradebook", self.put("export.csv", self.site.export().encode())]
        if self.policy != self.course.policy:
            options += ["--rubric", self.put("rubric.toml", self.policy.toml.encode())]
        self.log.append(f"batch {list(attempts)} {[getattr(o, 'name', o) for o in options]}")

        before, self.course.policy = self.course.marked, self.policy
        self.course.run(attempts, self.site.rows() if export else None, add, replace_grades)
        status, said = self.batch(*options)
        assert status == self.expected_status(attempts, export), said
        self.compare_marks()
        self.compare_items()
        self.compare_history(before)
        self.compare_upload(is_new=export)
        self.compare_feedback()
        if self.chance(0.1) and not self.replaces_a_look_alike():
            files = seen.files(self.folder)
            self.batch(*options)
            assert seen.files(self.folder) == files, "the same command twice changed something"
        if export and self.chance(0.7):
            self.make_the_upload()

    def replaces_a_look_alike(self):
        """Whether our grade goes over one that rounds as it does, which will then pass for ours."""
        return any(
            not could_be and self.course.rows[id_].grade == self.site.lms.shown(grade)
            for student in self.course.marked.values()
            for id_, (grade, could_be) in student.grades.items()
        )

    def batch(self, *options):
        return self.grader("batch", *options, "--out", self.folder, "--jobs", 1)

    def expected_status(self, attempts, export):
        marked = self.course.marked.values()
        unmarked = [student for student in marked if student.total is None]
        if any(i.topic == "fault" and i.parts for student in unmarked for i in student.items):
            return 3
        matched = [each for each in marked if each.team_rows and each.id in (attempts or [each.id])]
        return 1 if unmarked or (export and not matched) else 0

    # What a user sees, against the model

    def compare_marks(self):
        rows = {row["id"]: row for row in seen.table(self.folder / "grades.csv")}
        assert rows.keys() == self.course.marked.keys(), "who is in the class"
        for id_, student in self.course.marked.items():
            most = self.policy.maxima["total"]
            expected = {"score": student.total, "max_score": most, **student.parts}
            shown = {part: seen.number(rows[id_][part]) for part in expected}
            assert shown == pytest.approx(expected, abs=0.0051), f"the marks of {id_}"
            assert bool(rows[id_]["late"]) == student.is_late, f"whether {id_} was late"
            needs_style = any(item.topic == "hand" for item in student.items)
            assert ("mark for style is still" in rows[id_]["review"]) == needs_style
            self.reached |= {each.act for each in student.decisions}
            self.reached |= {item.topic for item in student.items}

    def listed_items(self, student, to_do_list):
        return to_do_list[student.id if student.is_marked else student.rows[0].name]

    def compare_items(self):
        to_do_list = seen.to_do_list(self.folder)
        for id_, student in self.course.students.items():
            listed = [item.text for item in self.listed_items(student, to_do_list)]
            expected = [item.words for item in student.items if item.topic != "hand"]
            problem = f"the items of {id_} are {listed}, and should be {expected}"
            assert len(listed) == len(expected), problem
            assert all(any(holds(text, words) for text in listed) for words in expected), problem

    def compare_history(self, before):
        after, rows = self.course.marked, seen.table(self.folder / "history.csv")
        assert rows[: len(self.history)] == self.history, "the history was rewritten"
        new_rows = {row["who"]: row for row in rows[len(self.history) :]}
        causes = {id_: self.causes_of(student) for id_, student in after.items()}
        both = before.keys() & after.keys()
        changed = {id_ for id_ in both if before[id_].total != after[id_].total}
        assert new_rows.keys() == changed | (before.keys() ^ after.keys()), "whose total changed"
        for id_, row in new_rows.items():
            totals = [each[id_].total if id_ in each else None for each in (before, after)]
            assert [seen.number(row["from"]), seen.number(row["to"])] == pytest.approx(
                totals, abs=0.0051
            )
            if id_ in changed:
                why = [why for why, now in causes[id_].items() if now != self.causes[id_][why]]
                assert row["why"] == "; ".join(why) or not why, f"why the total of {id_} changed"
        self.history, self.causes = rows, causes

    def causes_of(self, student):
        decisions = [d for d in self.course.decisions if d.about in (student.id, student.team)]
        corrected = student.corrections.items()
        return {
            "new files": [student.latest.get(name) for name in TASKS_IN],
            "correction": {code for name, (code, _) in corrected if name in self.policy.files},
            "decision": [each for each in decisions if each.act != Act.NOTE],
            "rubric": self.policy,
            "lateness": (student.minutes_late or 0) if self.policy.late else 0,
        }

    def compare_upload(self, is_new):
        """Without a new export, an upload that is left must still be right in every row."""
        files = seen.uploads(self.folder)
        sent = {id_: cell for data in files for id_, cell in self.site.sent_in(data).items()}
        students = self.course.marked.values()
        due = {id_: (each, due) for each in students for id_, due in each.grades.items()}
        assert sent.keys() <= due.keys(), "a row that should be left alone is in the upload"
        for id_, (student, (grade, could_be)) in due.items():
            row = self.course.rows[id_]
            is_theirs = row.comment == TUTORS_COMMENT and not self.course.replaces_grades
            may_comment = self.site.has_comments and not is_theirs
            if id_ in sent:
                assert sent[id_][0] == grade, f"the grade for row {id_}"
                self.grades_sent[id_].append(grade)
                comment = sent[id_][1]
                assert (comment is not None) == may_comment, f"the comment for row {id_}"
                assert not comment or seen.mark_in(comment) == pytest.approx(
                    student.total, abs=0.0051
                )
                is_needless = could_be == {grade} and comment in (None, row.comment)
                assert not is_needless, f"row {id_} is sent what it already has"
            elif is_new or files:
                assert grade in could_be, f"row {id_} is not sent its grade"
                assert not may_comment or row.comment.startswith("Mark: ")
        if is_new:
            graded = {id_: person.graded for id_, person in self.site.people.items()}
            self.upload = files, {id_: due[id_][1].grade for id_ in sent}, graded
        elif not files:
            self.upload = None

    def compare_feedback(self):
        reports = seen.feedback(self.folder)
        sent = {self.site.reached_by(name): seen.mark_in(text) for name, text in reports.items()}
        expected = {}
        for student in self.course.ready_for_reports:
            expected |= dict.fromkeys(self.site.reports_go_to(student), student.total)
        assert sent == pytest.approx(expected, abs=0.0051), "whose reports are sent"

    def make_the_upload(self):
        """Give the files to the LMS, and see that it then holds what it should."""
        (files, grades, graded_then), self.upload = self.upload, None
        self.log.append("upload")
        people = self.site.people
        expected = {id_: person.grade for id_, person in people.items()}
        for id_, grade in grades.items():
            is_skipped = self.site.has_status and people[id_].graded != graded_then[id_]
            if id_ in self.site.enrolled and not people[id_].locked and not is_skipped:
                expected[id_] = grade
        for data in files:
            self.site.upload(data)
        assert {id_: person.grade for id_, person in people.items()} == expected, "the LMS's grades"


def holds(text, words):
    return all(each in text for each in words)


def _zipped(entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()
