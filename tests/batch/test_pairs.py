"""Moodle's download has the code, and its worksheet has the time. They may be days apart.

The site is simulated on a clock, so the truth about each hand-in is known.
"""

import os
import zipfile
from collections import defaultdict
from datetime import datetime, timedelta
from math import ceil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.batch import read
from tests.support import write_tree
from tests.support.classroom import Classroom, worth
from tests.support.moodle import Moodle

DUE = datetime(2026, 3, 9, 16, 0)
RUBRIC = f"[course]\ndue = {DUE.isoformat()}\n[late]\npercent_per_day = 10\n"


class Site:
    """One student hands in better and better work. Another shows Moodle's own due date."""

    def __init__(self, room, patch, moodles_due=DUE):
        self.room, self.moodle, self.moodles_due = room, Moodle(2), moodles_due
        self.now = DUE - timedelta(hours=20)
        self.came = defaultdict(list)  # each time that the work which is worth so much came
        self.hand_in(5, id_=12)
        self.hand_in(5)

        class Clock(datetime):
            @staticmethod
            def now():
                return self.now

        patch.setattr(read, "datetime", Clock)

    def wait(self, hours):
        self.now += timedelta(hours=hours)

    def hand_in(self, marks, id_=11):
        self.now += timedelta(minutes=1)
        person, late = self.moodle.people[id_], self.now - self.moodles_due
        person.files, person.submitted = worth(marks), self.now
        hours, minutes = divmod(late.seconds // 60, 60)
        said = f"{late.days} days {hours} hours" if late.days else f"{hours} hours {minutes} mins"
        person.status = f"{said} late" if late > timedelta() else ""
        if id_ == 11:
            self.came[marks].append(self.now)

    def _saved(self, name):
        os.utime(path := self.room.home / name, (self.now.timestamp(),) * 2)
        return path

    def download(self):
        self.now += timedelta(minutes=1)
        self.room.home.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.room.home / "download.zip", "w") as archive:
            for name, data in self.moodle.download().items():
                archive.writestr(zipfile.ZipInfo(name, self.now.timetuple()[:6]), data)
        return [self._saved("download.zip")]

    def export(self):
        self.now += timedelta(minutes=1)
        write_tree(self.room.home, {"worksheet.csv": self.moodle.worksheet().encode()})
        return ["--gradebook", self._saved("worksheet.csv")]

    def run(self, *news):
        """Gives the first student's score, and their items."""
        self.now += timedelta(minutes=1)
        self.room.again(*news, rubric=RUBRIC)
        for mark in ("batch.json", "evidence/last-download"):
            path = self.room.out / mark
            if path.exists() and path.stat().st_mtime > self.now.timestamp():
                os.utime(path, (self.now.timestamp(),) * 2)
        return self.room.scores["11"], self.room.review("11")

    def fair_scores(self, marks):
        """Moodle lists only the last hand-in, so code that came twice may be as late as either."""
        days = (max(ceil((each - DUE) / timedelta(days=1)), 0) for each in self.came[marks])
        return [str(max(marks - each, 0)) for each in days]


@pytest.fixture
def site(room, monkeypatch):
    return Site(room, monkeypatch)


def test_a_hand_in_between_the_download_and_a_later_export_waits_for_a_fresh_pair(site):
    site.wait(20)
    download = site.download()
    site.wait(50)
    site.hand_in(10)
    site.wait(24)
    score, review = site.run(*download, *site.export())
    assert score == "5" and "has a later hand-in" in review
    assert site.run(*site.download(), *site.export()) == ("7", "")


def test_a_hand_in_between_the_export_and_a_later_download_waits_for_a_fresh_pair(site):
    site.wait(20)
    export = site.export()
    site.wait(50)
    site.hand_in(10)
    site.wait(24)
    assert "worksheet is older than this work" in site.run(*site.download(), *export)[1]
    assert site.run(*site.download(), *site.export()) == ("7", "")


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["hand in", "send again", "download", "export", "run", "run"]),
        st.sampled_from([0, 2, 9, 30]),
    ),
    max_size=9,
)


@settings(max_examples=settings().max_examples * 3)
@given(STEPS)
def test_no_mark_is_wrong_unless_it_is_in_question_and_a_fresh_pair_clears_that(
    tmp_path_factory, steps
):
    """A student who hands in within the hour before a download is the one stated limit."""
    with pytest.MonkeyPatch.context() as patch:
        site = Site(Classroom(tmp_path_factory.mktemp("class"), patch), patch)
        site.wait(2)
        marks = downloaded = 5
        download, export = site.download(), site.export()
        for step, hours in steps:
            site.wait(hours)
            if step in ("hand in", "send again"):
                marks = min(marks + (step == "hand in"), 10)
                site.hand_in(marks)
                site.wait(2)
            elif step == "download":
                download, downloaded = site.download(), marks
            elif step == "export":
                export = site.export()
            else:
                score, review = site.run(*download, *export)
                assert review or score in site.fair_scores(downloaded)
        site.wait(30)
        score, review = site.run(*site.download(), *site.export())
        assert "later hand-in" not in review and "worksheet is older" not in review
        assert review or score in site.fair_scores(marks)


@pytest.mark.parametrize("moodles_due", [DUE + timedelta(days=300), DUE + timedelta(days=4)])
@pytest.mark.parametrize(
    ("answer", "score"), [("charge their", "5"), ("The dates in Moodle", None)]
)
def test_a_due_date_that_moodle_does_not_share_is_asked_about_once(
    room, monkeypatch, moodles_due, answer, score
):
    site = Site(room, monkeypatch, moodles_due)
    site.wait(20 + 4 * 24 + 12)
    for id_ in (11, 12):
        site.hand_in(10, id_)
    by_moodle, review = site.run(*site.download(), *site.export())
    assert "Moodle counts it as less late" in review
    assert room.said.count("Moodle counts it") == 1
    room.decide(next(rows for way, rows in room.ways("*").items() if answer in way))
    assert site.run() == (score or by_moodle, "")
    assert room.review("12") == ""
