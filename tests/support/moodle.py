"""A small model of one Moodle assignment: what it exports, and what its importers do."""

import csv
import html
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

HEADINGS = {
    "English": [
        *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"),
        *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
        "Feedback comments",
    ],
    "German": [
        *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"),
        *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"),
        *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
    ],
}
WORDS = {
    "English": ("Participant ", "Submitted for grading", "No submission", "Yes", "No"),
    "German": ("Teilnehmer/in", "Zur Bewertung abgegeben", "Keine Abgabe", "Ja", "Nein"),
}
ENGLISH_TIME = "%A, %d %B %Y, %I:%M %p"


@dataclass
class Participant:
    name: str
    team: str = ""
    files: dict = field(default_factory=dict)
    submitted: datetime | None = None
    draft: bool = False
    extension: int = 0  # days
    status: str = ""  # what follows the first part of the status
    grade: float | None = None
    comment: str = ""  # HTML
    graded: datetime | None = None
    locked: bool = False
    is_reopened: bool = False
    report: bytes = b""


class Moodle:
    def __init__(self, count, maximum=100, places=2, language="English", first_id=11):
        self.people = {first_id + n: Participant(f"Sample {'ABCDEFGH'[n]}") for n in range(count)}
        self.maximum, self.places, self.language = maximum, places, language
        self.now = datetime(2026, 3, 9, 10, 0)

    def enrol(self, id_, name, team=""):
        self.people[id_] = Participant(name, team)
        return self.people[id_]

    def _later(self):
        self.now += timedelta(minutes=5)
        return self.now

    def submit(self, id_, files):
        person = self.people[id_]
        person.files, person.submitted = files, self._later() if files else None
        person.is_reopened = False

    def type_in(self, id_, grade=None, comment=None):
        """A tutor's entry on the grading page."""
        person = self.people[id_]
        person.grade = person.grade if grade is None else grade
        person.comment = person.comment if comment is None else comment
        person.graded = self._later()

    def reopen(self, id_):
        """The new attempt starts empty, with a blank grade of its own."""
        old = self.people[id_]
        self.people[id_] = Participant(
            old.name, old.team, submitted=self._later(), is_reopened=True
        )

    def clear(self, id_):
        """A tutor empties the grade."""
        self.people[id_].grade, self.people[id_].graded = None, self._later()

    def download(self, ids=None):
        return {
            f"{person.name}_{id_}_assignsubmission_file/{name}": data
            for id_, person in self.people.items()
            if ids is None or id_ in ids
            for name, data in person.files.items()
        }

    def shown(self, grade):
        if grade is None:
            return ""
        text = str(Decimal(str(grade)).quantize(Decimal(10) ** -self.places, ROUND_HALF_UP))
        return text if self.language == "English" else text.replace(".", ",")

    def _time(self, time):
        form = ENGLISH_TIME if self.language == "English" else "Montag, %d. März %Y, %H:%M"
        return time.strftime(form) if time else "-"

    def worksheet(self):
        """The export is lossy: grades are rounded, and comments lose their HTML."""
        participant, submitted, nothing, yes, no = WORDS[self.language]
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        has_teams = any(person.team for person in self.people.values())
        headings = HEADINGS[self.language]
        writer.writerow([*headings[:3], "Group", *headings[3:]] if has_teams else headings)
        for id_, person in self.people.items():
            state = "Draft (not submitted)" if person.draft else submitted
            status = [state if person.files else nothing, *filter(None, [person.status])]
            if person.is_reopened:
                status[0] = "Reopened" if self.language == "English" else "Erneut geöffnet"
            writer.writerow(
                [
                    f"{participant}{id_}",
                    person.name,
                    f"{person.name.replace(' ', '').lower()}@example.edu",
                    *([person.team] if has_teams else []),
                    " - ".join([*status, "", ""]),
                    self.shown(person.grade),
                    self.shown(self.maximum),
                    no if person.locked else yes,
                    self._time(person.submitted),
                    self._time(person.graded),
                    _exported(person.comment),
                ]
            )
        return text.getvalue()

    def upload_worksheet(self, data, tick_the_box=False):
        """Saves each cell that differs from what is held, unless the row is out of date."""
        identifier, *_, grade, _, _, _, modified, comments = HEADINGS[self.language]
        header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
        assert {identifier, grade, modified} <= set(header)
        assert header[0] != comments
        now = self._later()
        for cells in rows:
            row = dict(zip(header, cells, strict=True))
            person = self.people.get(int(row[identifier].removeprefix(WORDS[self.language][0])))
            if not person or person.locked:
                continue
            if person.graded and person.graded > _as_read(row[modified]) and not tick_the_box:
                continue
            number = float(row[grade].replace(",", ".") or -1)
            if 0 <= number <= self.maximum and number != person.grade:
                person.grade, person.graded = number, now
            if row.get(comments, person.comment) != person.comment:
                person.comment, person.graded = row[comments], now

    def upload_feedback(self, data):
        """This touches each student's grade record too."""
        now = self._later()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                number = re.fullmatch(r"[^_]+_(\d+)_assignsubmission_file_?/[^/]+", name)[1]
                if person := self.people.get(int(number)):
                    person.report, person.graded = archive.read(name), now


def _exported(comment):
    """A comment that was imported comes back as it was. The editor's HTML gains spaces."""
    spaces = "   " if comment.startswith("<p>") else ""
    return html.unescape(re.sub(r"<[^>]*>", "", comment)) + spaces


def _as_read(text):
    """Moodle reads the time as English, and takes any other for the beginning of time."""
    try:
        return datetime.strptime(text, ENGLISH_TIME) + timedelta(seconds=60)
    except ValueError:
        return datetime.min
