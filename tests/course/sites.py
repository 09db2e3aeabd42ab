"""Three LMSs behind one face: what each exports, and what its importer does."""

import csv
import io
import re
import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from tests.course.work import DUE, saved
from tests.support.moodle import ENGLISH_TIME, Moodle

MAXIMUM = 15  # of the LMS's grade, which few totals fit exactly
WHO_EMAILED = "19"  # a student who never hands in through the LMS
DAY = 24 * 60  # minutes
TUTORS_COMMENT = 'See <a href="notes">my notes</a>'


@dataclass(frozen=True, kw_only=True)
class Row:
    """What an export says of one student."""

    id: str
    name: str
    sender: str  # whose hand-in is theirs: their own id, or their team's
    grade: str  # as it is shown
    comment: str = ""
    closed: bool = False
    submitted: bool | None = None
    draft: bool = False
    modified: datetime | None = None
    minutes_late: int | None = None
    extension: int = 0  # days
    graded: datetime | None = None
    # No export says who wrote the grade, but the site knows.
    is_typed: bool = False  # or cleared
    uploaded_by: int | None = None  # the number of the release

    @property
    def entry(self):
        return self.id, self.grade, self.comment, self.graded


@dataclass(frozen=True)
class Export:
    """A gradebook, as it was saved at one time."""

    text: str
    rows: dict  # by id
    saved: float = field(default_factory=time.time)  # the file's time
    is_out_of_date: bool = False  # whether Moodle's times show that a later one has been given


@dataclass(frozen=True)
class Download:
    entries: dict  # of the zip
    attempts: dict  # by sender


@dataclass(frozen=True)
class Attempt:
    """What a download holds of one student or team."""

    files: dict  # Code, by the name that it was handed in under
    time: datetime | None = None  # where the download says
    late: bool | None = None  # the same


class Site:
    """What the three have in common. It keeps its people in the model of Moodle."""

    has_comments = has_status = has_teams = False

    def __init__(self, places=2):
        self.lms = Moodle(0, MAXIMUM, places)
        self.people = {}  # everyone who has ever been enrolled, by id
        self.work = {}  # by sender
        self.uploaded_by = {}  # by row: the release that wrote its grade, or None for a person
        self.typed = set()  # each row that a person has ever given a grade, with how it shows

    def type_in(self, id_, grade):
        """A tutor enters a grade, or clears one."""
        self.lms.clear(int(id_)) if grade is None else self.lms.type_in(int(id_), grade=grade)
        self.uploaded_by[id_] = None
        self.typed.add((id_, self.lms.shown(grade)))

    def could_pass_for_uploaded(self, release):
        """Whether a person has typed in one of a release's grades."""
        shown = {(id_, self.lms.shown(grade)) for id_, (grade, _) in release.cells.items()}
        return bool(shown & self.typed)

    def enrol(self, id_, team=""):
        if id_ not in self.people:
            name = f"Sample{chr(ord('A') + len(self.people))}"
            self.people[id_] = self.lms.enrol(int(id_), name, team)
        self.lms.people[int(id_)] = self.people[id_]

    def unenrol(self, id_):
        del self.lms.people[int(id_)]

    @property
    def enrolled(self):
        return {id_: each for id_, each in self.people.items() if int(id_) in self.lms.people}

    def sender_of(self, id_):
        return self.people[id_].team.removeprefix("Team") or id_

    def members(self, sender):
        return [id_ for id_ in self.people if self.sender_of(id_) == sender]

    def submit(self, sender, files, time, draft=False):
        self.work[sender] = files
        for id_ in self.members(sender):
            person = self.people[id_]
            person.files = {name: saved(name, code) for name, code in files.items()}
            person.submitted, person.draft = time, draft

    def download(self, senders):
        entries, attempts = {}, {}
        for sender in senders:
            id_ = self.members(sender)[0]
            if id_ in self.enrolled and self.people[id_].files:
                attempts[sender] = self.attempt(sender, self.people[id_])
                for n, (name, data) in enumerate(self.people[id_].files.items()):
                    entries[self.entry(sender, self.people[id_], name, n)] = data
        return Download(entries, attempts)

    def rows(self):
        return {
            id_: replace(
                self.row(id_, person),
                is_typed=self.uploaded_by.get(id_, 0) is None,
                uploaded_by=self.uploaded_by.get(id_),
            )
            for id_, person in self.enrolled.items()
        }

    def export(self):
        return Export(self.gradebook(), self.rows())

    def row(self, id_, person):
        grade = self.closed_word if person.locked else self.lms.shown(person.grade)
        return Row(id=id_, name=person.name, sender=id_, grade=grade, closed=person.locked)

    def sent_in(self, data):
        """The grade and the comment, if any, that an upload holds for each row."""
        rows = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
        return {
            re.search(r"\d+$", row[self.key])[0]: (
                float(row[self.column]),
                row.get("Feedback comments"),
            )
            for row in rows
            if row[self.key]
        }

    def upload(self, data):
        """Every row is taken, but for one that is excused."""
        for id_, (grade, _) in self.sent_in(data).items():
            if id_ in self.enrolled and not self.people[id_].locked:
                self.people[id_].grade = grade


class MoodleSite(Site):
    has_comments = has_status = True
    key, column = "Identifier", "Grade"

    def entry(self, sender, person, name, n):
        return f"{person.team or person.name}_{sender}_assignsubmission_file/{name}"

    def attempt(self, sender, person):
        return Attempt(self.work[sender])

    def row(self, id_, person):
        return Row(
            id=id_,
            name=person.name,
            sender=self.sender_of(id_),
            grade=self.lms.shown(person.grade),
            comment=person.comment,
            closed=person.locked,
            submitted=None if person.draft else bool(person.files),
            draft=person.draft,
            modified=person.submitted,
            graded=person.graded,
            minutes_late=self._minutes_late(person),
            extension=person.extension,
        )

    def _minutes_late(self, person):
        deadline = DUE + timedelta(days=person.extension)
        return max((person.submitted or deadline) - deadline, timedelta()) // timedelta(minutes=1)

    def gradebook(self):
        for person in self.people.values():
            days, rest = divmod(self._minutes_late(person), DAY)
            hours, minutes = divmod(rest, 60)
            said = f"{days} days {hours} hours" if days else f"{hours} hours {minutes} mins"
            status = [f"{said} late"] if days or rest else []
            if person.extension:
                until = DUE + timedelta(days=person.extension)
                status.append(f"Extension granted until: {until:{ENGLISH_TIME}}")
            person.status = " - ".join(status)
        return self.lms.worksheet()

    def upload(self, data):
        self.lms.upload_worksheet(data)

    def reached_by(self, entry):
        return re.fullmatch(r"[^_]+_(\d+)_assignsubmission_file_/feedback.html", entry)[1]

    def reports_go_to(self, student):
        """The numbers under which Moodle takes a student's report, or a team's."""
        if self.has_teams and student.hand_in:
            return [student.id] if student.team_rows else []
        return [row.id for row in student.team_rows]


class MoodleTeamsSite(MoodleSite):
    has_teams = True


class CanvasSite(Site):
    key, column, closed_word = "ID", "Knight's Tour (501)", "EX"

    def entry(self, sender, person, name, n):
        late = "_LATE" if person.submitted > DUE else ""
        return f"{person.name.lower()}{late}_{sender}_{sender}0{n}_{name}"

    def attempt(self, sender, person):
        return Attempt(self.work[sender], late=person.submitted > DUE)

    def gradebook(self):
        lines = [f"Student,ID,SIS Login ID,Essay (500),{self.column}"]
        lines.append(f"    Points Possible,,,20.00,{MAXIMUM}.00")
        for row in self.rows().values():
            lines.append(f"{row.name},{row.id},{row.name.lower()}@example.edu,12.00,{row.grade}")
        return "\n".join(lines)

    def reached_by(self, entry):
        return entry.split("_")[1]

    def reports_go_to(self, student):
        """Canvas takes back the student's own files, so there must be one."""
        own = student.kept.keys() & student.latest.keys()
        return [student.id] if own and student.id.isdecimal() else []


class BlackboardSite(Site):
    key, column = "Username", f"Knights [Total Pts: {MAXIMUM} Score] |601"
    closed_word = "Exempt"

    def entry(self, sender, person, name, n):
        return f"Knights_{sender}_attempt_{person.submitted:%Y-%m-%d-%H-%M-%S}_{name}"

    def attempt(self, sender, person):
        return Attempt(self.work[sender], time=person.submitted)

    def reports_go_to(self, student):
        return []

    def gradebook(self):
        lines = [f"Last Name,Username,Student ID,{self.column}"]
        for row in self.rows().values():
            lines.append(f"{row.name},{row.id},{row.name.lower()}@example.edu,{row.grade}")
        return "\n".join(lines)
