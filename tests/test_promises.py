"""The results folder's first five promises, over any sequence of runs. No disk is used."""

import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from grader import rubric as rubrics
from grader.assignment.tasks import covered
from grader.batch import about_decisions, about_files, assess, attempts, gradebook, merge, sheets
from grader.batch.inputs import Given, Inputs, News
from grader.batch.plan import plan, register
from grader.batch.record import EMPTY, Record
from grader.decisions import Confirm, SetMark
from grader.intake.entries import Entry
from grader.intake.handin import gather
from grader.lms import upload
from grader.lms.download import Download, Sent
from grader.lms.moodle import MOODLE
from grader.todo import Holds, Topic
from grader.version import sha256
from tests.classroom import pretend, worth
from tests.moodle import Moodle

IDS = st.sampled_from([11, 12])  # student 13 only looks on
MARKS = st.sampled_from([0, 0.5, 1])
MOSTLY = st.sampled_from([True, True, True, False])
# The download, whether a gradebook is given, --add, and whether the upload is made at once.
RUNS = st.tuples(st.sampled_from(["whole", "one", "none"]), MOSTLY, st.booleans(), MOSTLY)
THEN = st.one_of(RUNS, RUNS, st.none())
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": "def is_legal(dim, path, x): 1"}]})
RUBRICS = [
    "",
    "[marks]\n1a = 30",
    '[course]\ntasks = ["1a", "1b", "1c", "2a", "2b", "3a", "3b"]',
    "[by_hand]\nstyle = 2",
]


class Pretended:
    """Evidence by the mark that each file states."""

    engine = ""

    def __init__(self, settings):
        self.settings = settings

    def of(self, files):
        return pretend(files, self.settings)

    def names_of(self, many):
        return {}


def download_of(moodle, ids):
    sent = {}
    for id_ in ids:
        person = moodle.people[id_]
        folder = Entry((f"{person.name}_{id_}_assignsubmission_file",))
        entries = [Entry((n,), lambda limit, d=d: d) for n, d in person.files.items()]
        sent[MOODLE.claims([folder], None)[folder.name].sender] = [Sent(gather(entries))]
    return Download(MOODLE, sent)


class Term(RuleBasedStateMachine):
    @initialize(places=st.sampled_from([2, 0]), rubric=st.sampled_from(RUBRICS))
    def start(self, places, rubric):
        self.moodle = Moodle(3, maximum=15, places=places)
        self.rubric = rubrics.parse(rubric.encode(), Path())
        self.record, self.contents, self.last = EMPTY, {}, None
        self.rows, self.corrections, self.clock = [], {}, datetime(2026, 3, 10, tzinfo=UTC)
        # What the test itself knows, by the student's id.
        self.held = {}  # the files that a download last brought
        self.has_news = set()
        self.in_force = defaultdict(dict)  # by part: its mark, and the files and maximum it was on
        self.ours = defaultdict(set)  # the grades last seen of our own, or sent since
        self.typed = {}  # the tutors' grades that the last export showed
        self.upload, self.exported_at = {}, {}
        for id_ in self.moodle.people:
            self.moodle.submit(id_, worth(id_ - 5))
        self.run("whole", True, False)
        self.first_grades = dict(self.released)

    # What happens between runs. Each step may be followed by a run, so that runs are common.

    @rule(id_=IDS, marks=st.sampled_from([None, None, 0, 4, 9, 10]), then=THEN)
    def resubmit(self, id_, marks, then):
        notebook = {"work.ipynb": NOTEBOOK.encode()}
        self.moodle.submit(id_, notebook if marks is None else worth(marks, tag=id_))
        self.maybe_run(then)

    @rule(id_=IDS, grade=st.sampled_from([None, None, 0, 13.5, 7.777]), then=THEN)
    def tutor_types_a_grade(self, id_, grade, then):
        """By default, the very grade that the grader gave them at first."""
        self.moodle.type_in(id_, grade=self.first_grades.get(id_, 1) if grade is None else grade)
        self.maybe_run(then)

    @rule(id_=IDS, then=THEN)
    def tutor_types_a_comment(self, id_, then):
        self.moodle.type_in(id_, comment='See <a href="x">this page</a>')
        self.maybe_run(then)

    @rule(rubric=st.sampled_from(RUBRICS), then=THEN)
    def new_rubric(self, rubric, then):
        self.rubric = rubrics.parse(rubric.encode(), Path())
        self.has_news |= set(self.moodle.people)
        self.maybe_run(then)

    def add_row(self, id_, task, mark="", adjustment=""):
        """A row as the desk writes it, on what the last run showed."""
        self.clock += timedelta(minutes=1)
        work = self.last.assessments[str(id_)].candidate.work.fingerprint
        most = self.last.register.inputs.rubric.maxima.get(task, "")
        self.rows.append(f"{id_},{task},{mark},{adjustment},Why,{self.clock},{work},{most}")
        self.has_news.add(id_)

    @rule(id_=IDS, part=st.sampled_from(["1a", "total", "style"]), mark=MARKS, then=THEN)
    def set_a_mark(self, id_, part, mark, then):
        if most := self.last.register.inputs.rubric.maxima.get(part):
            self.add_row(id_, part, mark=mark)
            self.in_force[id_][part] = (mark, self.held[id_], most)
        self.maybe_run(then)

    @rule(id_=IDS, then=THEN)
    def confirm_the_total(self, id_, then):
        if "knight1.py" in self.held[id_]:
            self.add_row(id_, "total", adjustment=0)
        self.maybe_run(then)

    @rule(id_=IDS)
    def leave_the_lms_alone(self, id_):
        for todo in self.last.assessments[str(id_)].report.todos:
            if todo.topic == Topic.OTHER_GRADE:
                self.add_row(id_, f"settle {todo.id}")

    @rule(id_=IDS, marks=st.sampled_from([7, None]), then=THEN)
    def correct(self, id_, marks, then):
        self.corrections[str(id_)] = worth(marks) if marks else {}
        self.has_news.add(id_)
        self.maybe_run(then)

    @precondition(lambda self: self.upload)
    @rule(tick_the_box=st.booleans())
    def make_the_upload(self, tick_the_box):
        """It is left out of some sequences, as when it is forgotten."""
        people = self.moodle.people
        is_fresh = {i: people[i].graded == self.exported_at[i] for i in people}
        before = {id_: (person.grade, person.comment) for id_, person in people.items()}
        for data in self.upload.values():
            self.moodle.upload_worksheet(data, tick_the_box and all(is_fresh.values()))
        for id_, person in people.items():
            if "href" in before[id_][1]:
                assert person.comment == before[id_][1], "promise 4: a comment was changed"
            if id_ in self.typed:
                assert person.grade == before[id_][0], "promise 4: a tutor's grade was changed"
            elif is_fresh[id_] and id_ in self.released:
                assert person.grade == self.released[id_], "promise 4: our own grade did not land"
        self.upload = {}

    # A run.

    @rule(then=RUNS)
    def maybe_run(self, then):
        if then:
            download, with_gradebook, add, uploads = then
            self.run(download, with_gradebook, add)
            if uploads and self.upload:
                self.make_the_upload(tick_the_box=False)

    def run(self, download, with_gradebook, add):
        ids = {"whole": list(self.moodle.people), "one": [12], "none": []}[download]
        export = Given(Path("worksheet.csv"), self.moodle.worksheet().encode())
        news = News(Path() if ids else None, add, gradebook=export if with_gradebook else None)
        for id_ in ids:
            if self.held.get(id_) != self.moodle.people[id_].files:
                self.has_news.add(id_)
            self.held[id_] = self.moodle.people[id_].files
        made = self.planned(news, ids)
        again = self.planned(news, ids)
        assert again.record == made.record, "promise 1: the same command changed the record"
        assert again.upload.files == made.upload.files, "promise 1: it changed the upload"
        for id_ in self.held:
            assert str(id_) in made.cohort.reports, "promise 1: someone left the class"
            self.check(id_, made.cohort.reports[str(id_)], with_gradebook)
        if with_gradebook:
            self.note_the_export(made)
        elif not made.upload.files:
            self.upload = {}
        self.last, self.has_news = made, set()

    def planned(self, news, ids):
        run_settings = self.rubric.settings(1)
        record = msgspec.json.decode(msgspec.json.encode(self.record), type=Record)
        book, _ = gradebook.in_force(news, record, self.contents, covered(run_settings))
        download = download_of(self.moodle, ids)
        files = [*attempts.files_in(download), book.table.data]
        self.contents |= {sha256(data): data for data in files}
        text = "\n".join(["student,task,mark,adjustment,reason,when,work,out_of", *self.rows])
        table = sheets.table_of(text.encode(), Path("tutor1.csv"))
        sheet = sheets.parse(table, "decisions/tutor1.csv", self.rubric.maxima)
        arrivals = attempts.arrivals(download, self.clock) if ids else None
        inputs = Inputs(
            *(news, self.clock, record, self.contents, self.rubric, run_settings, arrivals, book),
            decisions=sheet.decisions,
            bad_rows=sheet.bad_rows,
            corrections={id_: files for id_, files in self.corrections.items() if files},
        )
        made = plan(register(inputs), Pretended(run_settings))
        self.record = made.record
        return made

    def check(self, id_, report, with_gradebook):
        total, topics = report.total.score, {todo.topic for todo in report.todos}
        if self.last and id_ not in self.has_news:
            before = self.last.cohort.reports[str(id_)]
            assert total == before.total.score, "promise 1: a mark changed with no news"
            if not with_gradebook:
                was_open = {todo.id for todo in before.todos if todo.topic != Topic.NOT_DOWNLOADED}
                assert was_open <= {todo.id for todo in report.todos}, "promise 3: an item vanished"
        is_unread = "knight1.py" not in self.held[id_] and not self.corrections.get(str(id_))
        if is_unread and "total" not in self.in_force[id_]:
            assert total is None, "promise 2: unread work has a mark"
        assert total is not None or report.todos, "promise 3: no total, and no item"
        for part, (mark, files, most) in self.in_force[id_].items():
            if part not in self.rubric.maxima:
                assert Topic.ODD_DECISION in topics, "promise 5: a decision lapsed in silence"
                continue
            assert SetMark(part, mark) in [each.action for each in report.decisions], "promise 5"
            if files != self.held[id_] or most != self.rubric.maxima[part]:
                assert Topic.OLD_DECISION in topics, "promise 5: a decision was not questioned"

    def note_the_export(self, made):
        """Work out, apart from the grader, which cells are ours and what should go in them."""
        self.typed, self.released = {}, {}
        for id_, person in self.moodle.people.items():
            shown = self.moodle.shown(person.grade)
            if seen := {own for own in self.ours[id_] if self.moodle.shown(own) == shown}:
                self.ours[id_] = seen
            elif person.grade is not None:
                self.typed[id_] = person.grade
            report = made.cohort.reports[str(id_)]
            is_held = any(todo.holds != Holds.NOTHING for todo in report.todos)
            if id_ not in self.typed and not is_held:
                grade = round(report.total.score / report.total.max_score * 15, 2)
                # A tutor's grade that rounds to ours cannot be told from it, and is left.
                if self.moodle.shown(grade) != shown:
                    self.released[id_] = grade
                self.ours[id_].add(grade)
        self.upload = made.upload.files
        self.exported_at = {id_: person.graded for id_, person in self.moodle.people.items()}


QUICK = settings(
    max_examples=80,
    stateful_step_count=25,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)


def test_the_promises_hold():
    run_state_machine_as_test(Term, settings=QUICK)


def takes_each_download_for_the_class(patch):
    patch.setattr(
        merge, "_dropped_by", lambda hand_in, match, inputs: "x" if inputs.arrivals else ""
    )


def marks_what_it_could_read(patch):
    patch.setattr(about_files, "_doubts", lambda *args: ())


def lets_a_confirmation_clear_a_mark_by_hand(patch):
    still_open = assess.still_open

    def too_eager(todos, bases):
        is_confirmed = any(isinstance(decision.action, Confirm) for decision in bases)
        found = still_open(todos, bases)
        return [todo for todo in found if not (is_confirmed and todo.topic == Topic.HAND_MARK)]

    patch.setattr(assess, "still_open", too_eager)


def owns_all_that_it_ever_wrote(patch):
    patch.setattr(upload, "seen", lambda book, row, ours: ours)


def never_questions_a_maximum(patch):
    patch.setattr(about_decisions, "_new_maximum", lambda *args: ())


@pytest.mark.parametrize(
    ("promise", "sabotage"),
    [
        (1, takes_each_download_for_the_class),
        (2, marks_what_it_could_read),
        (3, lets_a_confirmation_clear_a_mark_by_hand),
        (4, owns_all_that_it_ever_wrote),
        (5, never_questions_a_maximum),
    ],
)
def test_a_broken_promise_is_noticed(monkeypatch, promise, sabotage):
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=f"promise {promise}"):
        run_state_machine_as_test(
            Term, settings=settings(QUICK, max_examples=1000, report_multiple_bugs=False)
        )
