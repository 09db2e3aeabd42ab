"""One term: the model and a real folder are given the same news, and are then compared."""

import csv
import io
import os
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from random import Random

from tests.course import compare, seen, told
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
from tests.course.witness import Witness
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


class Term:
    def __init__(self, seed, home, grader):
        """`grader` takes a command's arguments, and gives its exit status and what it said."""
        self.rng, self.home, self.folder, self.grader = Random(seed), home, home / "results", grader
        self.counter = count(1)
        self.log = []
        kind = SITES[seed % len(SITES)]
        self.site = kind(places=self.rng.choice([2, 0]) if kind.has_status else 2)
        self.policy = Policy(**{key: self.rng.choice(each) for key, each in POLICIES.items()})
        self.course = Course()
        self.witness = Witness(self)
        self.written = []
        self.last_time = {}  # at which each student or team handed in
        self.emailed = None  # files that are to be added to the next download
        self.history = []  # what history.csv should hold
        self.causes = {}  # of each total, at the last run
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
        options += self._export_option(export)
        if self.policy != self.course.policy:
            options += ["--rubric", self.put("rubric.toml", self.policy.toml.encode())]
        attempts = download.attempts if download else {}
        self.log.append(f"batch {list(attempts)} {[getattr(o, 'name', o) for o in options]}")

        before, self.course.policy = self.course.marked, self.policy
        export = self._unless_old(export, replace_grades)
        self.course.run(attempts, export, add, is_newly_saved)
        status, said = self.batch(*options)
        assert status == self.expected_status(attempts, export), said
        self._compare_the_folder(before)
        told.by_batch(self, said)
        compare.releases(self, may_be_new=False)
        self._perhaps_repeat(lambda: self.batch(*options))

    def release(self, export, approve=(), approve_all=False):
        """`grader release`. Gives whether it was let through."""
        options = [f"--approve={id_}" for id_ in approve] + ["--approve-all"] * approve_all
        options += self._export_option(export)
        self.log.append(f"release {[getattr(o, 'name', o) for o in options]}")
        command = "release", self.folder, "--as", "tutor1", *options

        before, files = self.course.marked, seen.files(self.folder)
        status, said = self.grader(*command)
        if status == 2:
            self.log.append(f"Refused: {said}")
            assert seen.files(self.folder) == files
            is_old = self._is_old(export)
            self.witness.check_a_refusal(export or self.witness.export, is_old)
            return False
        assert status in (0, 1), said
        is_old = self._is_old(export)
        self.course.run(export=self._unless_old(export))
        approved = compare.changes_listed(self, said, "Approved")
        self._compare_the_folder(before, approved)
        assert approve_all or set(approved) <= set(approve), "nobody approved that"
        awaiting = {id_ for id_, each in self.course.students.items() if each.needs_approval}
        assert set(compare.changes_listed(self, said, "Needs approval")) == awaiting
        assert not awaiting & set(awaiting if approve_all else approve), "an approval is ignored"
        assert status == bool(told.who_waits(self, said))
        home = self.folder / "releases" / str(len(self.witness.releases) + 1)
        going = self.witness.check_a_release(home, approved)
        compare.releases(self, may_be_new=bool(going))
        if going:
            assert not is_old, "a release was made from an old export"
            told.of_the_upload(self.witness.last, said)
            compare.other_peoples_entries(self, self.witness.last, seen.paragraphs(said))
        self._perhaps_repeat(lambda: self.grader(*command), 0.5 if going else 0.1)
        if going and self.chance(0.8):
            self.upload(self.witness.last)
        return True

    def cancel(self):
        """`grader release --cancel`."""
        before, last = self.course.marked, self.witness.last
        status, said = self.grader("release", self.folder, "--cancel")
        self.log.append(f"cancel: {status}")
        if status == 2:
            assert self.witness.could_be_closed(), said
            return
        assert status == 0 and not self.witness.is_shown(last, self.witness.export), said
        last.is_cancelled = True
        self.course.run()
        self._compare_the_folder(before)
        compare.releases(self, may_be_new=False)

    def _export_option(self, export):
        if not export:
            return []
        path = self.put("export.csv", export.text.encode())
        os.utime(path, (export.saved, export.saved))
        return ["--gradebook", path]

    def batch(self, *options):
        return self.grader("batch", *options, "--out", self.folder, "--jobs", 1)

    def _is_old(self, export):
        last = self.witness.export
        if not export or not last or export.text == last.text:
            return False
        return export.saved < last.saved or export.is_out_of_date

    def _unless_old(self, export, replace_grades=None):
        if self._is_old(export):
            self.log.append("That export is an old one.")
            return None
        if export:
            self.witness.see(export, replace_grades)
        return export

    def expected_status(self, attempts, export):
        marked = self.course.marked.values()
        unmarked = [student for student in marked if student.total is None]
        if any(i.topic == "fault" and i.parts for student in unmarked for i in student.items):
            return 3
        matched = [each for each in marked if each.team_rows and each.id in (attempts or [each.id])]
        return 1 if unmarked or self.course.not_downloaded or (export and not matched) else 0

    def _compare_the_folder(self, before, approved=()):
        compare.marks(self)
        compare.items(self)
        reports = {id_: seen.report(self.folder, id_) for id_ in self.course.marked}
        compare.origins(self, reports)
        for id_, student in self.course.marked.items():
            student.page = reports[id_]
            self.witness.check_the_questions(student)
        compare.history(self, before, approved)

    def _perhaps_repeat(self, command, share=0.1):
        if self.chance(share):
            files = seen.files(self.folder)
            command()
            changed = {name for name, _ in files.items() ^ seen.files(self.folder).items()}
            assert not changed, f"the same command twice changed {changed}"

    def upload(self, release):
        """Give a release's files to the LMS, and see that it then holds what it should."""
        self.log.append(f"upload {release.number}: {release.cells}")
        site, before = self.site, self.site.rows()
        expected = {id_: person.grade for id_, person in site.people.items()}
        for id_, (grade, _) in release.cells.items():
            person = site.people[id_]
            is_skipped = site.has_status and person.graded != release.export.rows[id_].graded
            if id_ in site.enrolled and not person.locked and not is_skipped:
                expected[id_], site.uploaded_by[id_] = grade, release.number
        for data in release.files:
            site.upload(data)
        assert {id_: each.grade for id_, each in site.people.items()} == expected, (
            "the LMS's grades"
        )
        release.is_uploaded = True
        release.changed = {
            id_
            for id_, row in site.rows().items()
            if (row.grade, row.comment) != (before[id_].grade, before[id_].comment)
            and (row.grade, row.comment)
            != (release.export.rows[id_].grade, release.export.rows[id_].comment)
        }


def zipped(entries):
    """Its entries have no dates. tests/batch/test_pairs.py is about downloads that have."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()
