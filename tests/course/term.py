"""One term: the model and a real folder are given the same news, and are then compared."""

import csv
import io
import os
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from random import Random

from tests.course import compare, seen, told
from tests.course.gate import WAITING
from tests.course.model import Course
from tests.course.sites import (
    WHO_EMAILED,
    Attempt,
    BlackboardSite,
    CanvasSite,
    Download,
    MoodleSite,
    MoodleTeamsSite,
)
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
    "replaces",
    "except",
]
OVERRIDES = "overrides.csv"
SHEETS = ("decisions/tutor1.csv", "decisions/tutor2.csv", OVERRIDES)
EMAILED = "emailed"  # a folder that the instructor adds to a download


@dataclass(eq=False)
class Written:
    """Rows that were put in a file together, and what the model takes them to mean."""

    sheet: str
    rows: list
    decisions: list


@dataclass(frozen=True)
class Upload:
    """Files that are still to be given to the LMS."""

    files: list
    grades: dict  # by row
    graded: dict  # when each row had last been graded, by the export
    is_a_release: bool


class Term:
    def __init__(self, seed, home, grader):
        """`grader` takes a command's arguments, and gives its exit status and what it said."""
        self.rng, self.home, self.folder, self.grader = Random(seed), home, home / "results", grader
        self.counter = count(1)
        self.log = []
        kind = SITES[seed % len(SITES)]
        self.site = kind(places=self.rng.choice([2, 0]) if kind.has_status else 2)
        self.policy = Policy(**{key: self.rng.choice(each) for key, each in POLICIES.items()})
        self.course = Course(self.site.lms.shown, reports_add_up=kind is CanvasSite)
        self.written = []
        self.last_time = {}  # at which each student or team handed in
        self.grades_sent = defaultdict(list)  # by row
        self.emailed = None  # files that are to be added to the next download
        self.history = []  # what history.csv should hold
        self.causes = {}  # of each total, at the last run
        self.upload = None  # the last one
        self.releases = {}  # every file under releases/
        self.downloads, self.exports = [], []  # each that was ever saved, given or not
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
        in_order = sorted(self.written, key=lambda each: (each.sheet != OVERRIDES, each.sheet))
        self.course.decisions = list(dict.fromkeys(d for each in in_order for d in each.decisions))

    # A run

    def run_with_any_news(self):
        download = self.rng.choice([self.senders, self.senders, self.senders[-1:], [], []])
        self.run(download, export=self.chance(0.75), add=self.chance(0.25))

    def fresh_export(self):
        self.exports.append(self.site.export())
        return self.exports[-1]

    def run(self, download=(), export=False, add=False):
        """`grader batch`, with a fresh download of these senders, and perhaps a fresh export."""
        fresh = self.site.download(download)
        if fresh.entries and self.emailed:
            files = {f"{EMAILED}/{n}": saved(n, code) for n, code in self.emailed.items()}
            attempts = {EMAILED: Attempt(self.emailed)}
            fresh, self.emailed = Download(fresh.entries | files, fresh.attempts | attempts), None
        if fresh.entries:
            self.downloads.append(fresh)
        export = self.fresh_export() if export else None
        self.give(fresh if fresh.entries else None, export, add, is_newly_saved=True)

    def give(self, download, export, add=False, is_newly_saved=False):
        """`grader batch`, with news that may be old."""
        replace_grades = bool(export) and self.chance(0.06)
        options = ["--add"] * add + ["--replace-grades"] * replace_grades
        if download:
            options.append(self.put("download.zip", zipped(download.entries)))
            if not is_newly_saved:
                os.utime(options[-1], (0, 0))
        if export:
            options += ["--gradebook", self.put("export.csv", export.text.encode())]
        if self.policy != self.course.policy:
            options += ["--rubric", self.put("rubric.toml", self.policy.toml.encode())]
        attempts = download.attempts if download else {}
        self.log.append(f"batch {list(attempts)} {[getattr(o, 'name', o) for o in options]}")

        before, self.course.policy = self.course.marked, self.policy
        export = self._unless_old(export)
        self.course.run(attempts, export, add, replace_grades, is_newly_saved)
        left = seen.uploads(self.folder)
        status, said = self.batch(*options)
        assert export or seen.uploads(self.folder) in (left, []), "an upload without an export"
        assert status == self.expected_status(attempts, export), said
        self._compare_the_folder(before)
        told.by_batch(self, said)
        if export:
            told.of_the_last_upload(self, said)
        self._compare_what_is_sent(self.folder, seen.notices(self.folder), is_new=bool(export))
        if export:
            told.of_the_upload(self, said, self.upload.grades)
        compare.releases(self, made=None)
        self._perhaps_repeat(lambda: self.batch(*options))
        if export and self.chance(0.7):
            self.make_the_upload()

    def release(self, export, approve=(), approve_all=False):
        """`grader release`."""
        options = [f"--approve={id_}" for id_ in approve] + ["--approve-all"] * approve_all
        if export:
            options += ["--gradebook", self.put("export.csv", export.text.encode())]
        self.log.append(f"release {[getattr(o, 'name', o) for o in options]}")
        command = "release", self.folder, "--as", "tutor1", *options

        before, number = self.course.marked, len(list(self.folder.glob("releases/*"))) + 1
        self.course.gate.is_in_use = True
        self.course.run(export=self._unless_old(export))
        status, said = self.grader(*command)
        assert status in (0, 1), said
        self._compare_the_folder(before, self.course.students if approve_all else approve)
        waiting = [id_ for id_, each in self.course.students.items() if each.verdict in WAITING]
        assert status == bool(waiting), f"{waiting} should wait: {said}"
        assert all(f"\n  {id_}" in said for id_ in waiting), f"{waiting} should be listed: {said}"
        compare.changes_listed(self, said)
        told.by_release(self, said, approve)
        made = self.folder / "releases" / str(number)
        assert not seen.uploads(self.folder), "an upload is left beside the release"
        compare.releases(self, made)
        self._compare_what_is_sent(made, seen.paragraphs(said), is_new=True)
        self._perhaps_repeat(lambda: self.grader(*command), 0.5 if self.course.going else 0.1)
        if self.chance(0.8):
            self.make_the_upload()

    def batch(self, *options):
        return self.grader("batch", *options, "--out", self.folder, "--jobs", 1)

    def _unless_old(self, export):
        if export and self.course.is_old(export):
            self.log.append("That export is an old one.")
            return None
        return export

    def expected_status(self, attempts, export):
        marked = self.course.marked.values()
        unmarked = [student for student in marked if student.total is None]
        if any(i.topic == "fault" and i.parts for student in unmarked for i in student.items):
            return 3
        matched = [each for each in marked if each.team_rows and each.id in (attempts or [each.id])]
        return 1 if unmarked or (export and not matched) else 0

    def _compare_the_folder(self, before, approved=()):
        compare.marks(self)
        compare.items(self)
        reports = {id_: seen.report(self.folder, id_) for id_ in self.course.marked}
        compare.origins(self, reports)
        self.course.judge(reports, approved)
        self.log.append(str({id_: s.verdict.name for id_, s in self.course.students.items()}))
        self.reached |= {each.verdict for each in self.course.students.values()}
        compare.history(self, before)

    def _compare_what_is_sent(self, home, notices, is_new):
        files, is_a_release = seen.uploads(home), home != self.folder
        sent = compare.upload(self, files, is_new)
        compare.feedback(self, home)
        if is_new:
            compare.other_peoples_entries(self, sent, notices)
            self.course.send(sent, is_a_release)
            graded = {id_: row.graded for id_, row in self.course.rows.items()}
            self.upload = Upload(files, sent, graded, is_a_release)
        elif self.upload and not files and not self.upload.is_a_release:
            self.upload = None

    def _perhaps_repeat(self, command, share=0.1):
        if self.chance(share) and not self._replaces_a_look_alike():
            files = seen.files(self.folder)
            command()
            changed = {name for name, _ in files.items() ^ seen.files(self.folder).items()}
            assert not changed, f"the same command twice changed {changed}"

    def _replaces_a_look_alike(self):
        """Whether our grade goes over one that rounds as it does, which will then pass for ours."""
        return any(
            not could_be and self.course.rows[id_].grade == self.site.lms.shown(grade)
            for student in self.course.marked.values()
            for id_, (grade, could_be) in student.grades.items()
        )

    def make_the_upload(self):
        """Give the files to the LMS, and see that it then holds what it should."""
        upload, self.upload = self.upload, None
        self.log.append("upload")
        people = self.site.people
        expected = {id_: person.grade for id_, person in people.items()}
        for id_, grade in upload.grades.items():
            is_skipped = self.site.has_status and people[id_].graded != upload.graded[id_]
            if id_ in self.site.enrolled and not people[id_].locked and not is_skipped:
                expected[id_] = grade
        for data in upload.files:
            self.site.upload(data)
        assert {id_: person.grade for id_, person in people.items()} == expected, "the LMS's grades"


def zipped(entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()
