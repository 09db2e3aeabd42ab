"""A lecturer whose results folder is connected to one of the models."""

import re

from grader.connection import line, sign_in
from tests.support.classroom import Classroom, worth
from tests.support.services.canvas import CanvasService
from tests.support.services.moodle import MoodleService
from tests.support.services.site import TOKEN

SERVICES = (MoodleService, CanvasService)
LATE = "[late]\npercent_per_day = 10\n"


class Lecturer(Classroom):
    def __init__(self, home, monkeypatch, site, real=False):
        super().__init__(home, monkeypatch, real)
        self.site, self.token, self._patch = site, TOKEN, monkeypatch
        self.keyring = {}
        monkeypatch.setattr(line, "FIRST_WAIT", 0)
        monkeypatch.setattr(sign_in, "keyring", Keyring(self.keyring))

    def _run(self, args, texts):
        if self.token:
            self._patch.setenv("GRADER_TOKEN", self.token)
        status = super()._run(args, texts)
        assert TOKEN not in self.said and not self.site.leaks
        return status

    def fetch(self, *options, **texts):
        is_known = (self.out / "batch.json").exists()
        return self.again("--fetch" if is_known else self.site.address, *options, **texts)

    def send_marks(self, *options):
        return self.release("--send", *options)

    def hand_in(self, *marks):
        """The first students each hand in work that is worth so much, on time."""
        for user, mark in zip(self.site.students, marks, strict=False):
            self.site.hand_in(user, worth(mark, user))

    def about(self, user, row):
        self.decide(f"Sample {user},{row}")


class Keyring:
    def __init__(self, kept):
        self.kept = kept

    def get_password(self, service, site):
        return self.kept.get(site)

    def set_password(self, service, site, token):
        self.kept[site] = token

    def delete_password(self, service, site):
        del self.kept[site]


def marks_read_by(student):
    """The total in each report that a student has."""
    return [float(re.search(r'class="mark">([\d.]+)/', page)[1]) for page in student.reports]
