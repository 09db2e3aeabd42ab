"""The results folder's promises, over seeded terms. tests/course works out the right answers.

Everything is real but the running of students' code: each file states its own result.
"""

import io
import json
import os
import re
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import cache
from uuid import uuid4

import chardet
import pytest

from grader.assignment.tasks import TASKS, covered
from grader.batch import ledger, run
from grader.batch.decisions import lost, standing
from grader.batch.sending import gate
from grader.batch.sending import release as releasing
from grader.batch.work import attempts, corrections, downloads
from grader.cli import release
from grader.cli.main import main
from grader.common.digests import hashes
from grader.evidence.model import Behaviour, Evidence, Failure, Kind, Types, Violation
from grader.evidence.version import version
from grader.grading import executors
from grader.lms import comparison, upload
from grader.marking import lateness, totals
from grader.reports import statement
from tests.course.steps import take_steps
from tests.course.term import Term
from tests.course.work import Outcome
from tests.support import THOROUGH

TERMS = range(150 if THOROUGH else 24)
STEPS = 40
FAILURES = {
    Outcome.FAILS: Kind.WRONG,
    Outcome.STALLS: Kind.STALL,
    Outcome.WRITES_TO_THE_CHANNEL: Kind.CHANNEL,
    Outcome.UNWRITTEN: Kind.NOT_STARTED,
    Outcome.SYNTAX_ERROR: Kind.FILE,
    Outcome.MISSING: Kind.FILE,
    Outcome.GRADER_FAULT: Kind.UNGRADED,
}
STATUSES = {Outcome.PASSES: "passed", Outcome.SLOW: "passed", Outcome.GRADER_FAULT: "ungraded"}


def as_stated(files, settings, *rest):
    """The evidence that these files say that they would give."""
    stated = {n: json.loads(re.search(rb"STATED = (.*)", data)[1]) for n, data in files.items()}
    outcomes = {task: outcome for each in stated.values() for task, outcome in each["outcomes"]}

    def behaviour(task):
        outcome = outcomes.get(task, Outcome.MISSING)
        is_syntax = outcome == Outcome.SYNTAX_ERROR
        message = f"Syntax error in {TASKS[task].file}." if is_syntax else "It could not be run."
        failure = Failure(FAILURES[outcome], message) if outcome in FAILURES else None
        status = STATUSES.get(outcome, "failed")
        return Behaviour(task, status, failure, near_limit=outcome == Outcome.SLOW)

    violations = (
        Violation(
            rule=rule,
            file=name,
            line=1,
            column=1,
            message="it is broken",
            source="",
            advice="",
            tasks=(task,),
        )
        for name, each in stated.items()
        for rule, task in each["broken"]
    )
    return Evidence(
        version=version(),
        seed=settings.seed,
        hashes=hashes(files),
        isolation="full",
        tasks=tuple(map(behaviour, covered(settings))),
        violations=tuple(violations),
        types=Types(STATUSES.get(stated.get("knight1.py", {}).get("types"), "failed")),
    )


def grader(*args):
    with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
        status = main(list(map(str, args)))
    assert "A fault in the grader" not in said.getvalue(), said.getvalue()
    return status, said.getvalue()


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(executors, "grade", as_stated)
    monkeypatch.setattr(run, "isolation_notice", lambda settings: "")
    monkeypatch.setattr(release, "cores", lambda: 1)
    monkeypatch.setattr(os, "fsync", lambda file: None)
    monkeypatch.setattr(chardet, "detect", cache(chardet.detect))


def lived(seed, home):
    term = Term(seed, home, grader)
    try:
        take_steps(term, STEPS)
    except AssertionError as error:
        error.add_note("\n".join([f"{type(term.site).__name__}, {term.policy}", *term.log]))
        raise
    return term


@pytest.mark.parametrize("seed", TERMS)
def test_a_term_goes_as_the_model_says(seed, tmp_path):
    lived(seed, tmp_path)


def failed_tasks_earn_their_marks(patch):
    patch.setattr(totals, "_earned", lambda evidence, rubric, forfeit: dict(rubric.parts))


def the_late_penalty_is_added(patch):
    days_late = totals._days_late
    patch.setattr(totals, "_days_late", lambda *args: -days_late(*args))


def work_is_as_late_as_its_last_arrival(patch):
    patch.setattr(lateness, "_first", lambda arrivals: arrivals[-1])


def extensions_add_up(patch):
    latest = lateness._latest

    def summed(deadlines, extension):
        return latest(replace(deadlines, before_extensions=latest(deadlines, 0)), extension)

    patch.setattr(lateness, "_latest", summed)


def a_withdrawal_is_ignored(patch):
    patch.setattr(standing, "withdrawals", lambda rows: {})


def the_later_of_two_decisions_wins_in_silence(patch):
    replaces = standing.replaces
    patch.setattr(standing, "replaces", lambda a, b: replaces(replace(a, by=b.by), b))


def a_lost_decision_is_not_missed(patch):
    patch.setattr(lost, "missing", lambda inputs: {})


def a_correction_is_ignored(patch):
    patch.setattr(corrections, "read", lambda folder, record: {})


def a_locked_row_is_filled(patch):
    plan = upload.plan
    patch.setattr(upload, "plan", lambda book, row, *a, **k: plan(book, unlocked(row), *a, **k))


def an_open_item_stops_nobody(patch):
    outcome = gate._alone

    def blind(assessment, *rest):
        return outcome(replace(assessment, report=replace(assessment.report, todos=())), *rest)

    patch.setattr(gate, "_alone", blind)


def every_change_is_approved(patch):
    patch.setattr(releasing, "approved", lambda enrolment, ids, inputs: frozenset(ids))


def a_new_report_is_no_change(patch):
    patch.setattr(statement, "_COMPARED", ())


def a_cleared_grade_is_sent_again(patch):
    delivery = ledger.RowState.delivery.fget

    def blind(state):
        return upload.Delivery.DID_NOT_LAND if state.seen.grade == "" else delivery(state)

    patch.setattr(ledger.RowState, "delivery", property(blind))


def an_old_export_is_believed(patch):
    patch.setattr(comparison, "is_older", lambda *exports: False)
    patch.setattr(ledger, "has_gone_back", lambda *exports: False)


def a_cancelled_release_counts_as_sent(patch):
    with_stage = ledger.with_stage

    def landing(old, numbers, stage):
        return with_stage(old, numbers, ledger.Stage.LANDED)

    patch.setattr(ledger, "with_stage", landing)


def a_release_need_not_wait_for_the_last(patch):
    patch.setattr(releasing, "obstacle", lambda inputs: "")


def an_old_download_is_believed(patch):
    patch.setattr(attempts, "goes_back", lambda hand_in, new: False)
    patch.setattr(downloads, "digest_of", lambda *values: str(uuid4()))


def unlocked(row):
    object.__setattr__(row, "closed", "")
    return row


@pytest.mark.parametrize(
    ("plant", "likeliest_term"),
    [
        (failed_tasks_earn_their_marks, 0),
        (the_late_penalty_is_added, 0),
        (work_is_as_late_as_its_last_arrival, 0),
        (extensions_add_up, 3),
        (a_withdrawal_is_ignored, 1),
        (the_later_of_two_decisions_wins_in_silence, 2),
        (a_lost_decision_is_not_missed, 0),
        (a_correction_is_ignored, 5),
        (a_locked_row_is_filled, 4),
        (an_open_item_stops_nobody, 1),
        (every_change_is_approved, 1),
        (a_new_report_is_no_change, 1),
        (a_cleared_grade_is_sent_again, 1),
        (an_old_export_is_believed, 4),
        (an_old_download_is_believed, 0),
        (a_cancelled_release_counts_as_sent, 34),
        (a_release_need_not_wait_for_the_last, 0),
    ],
)
def test_a_planted_fault_is_noticed(monkeypatch, tmp_path, plant, likeliest_term):
    """tests/bench/faults.py plants many more, mechanically."""
    plant(monkeypatch)
    with pytest.raises(AssertionError):
        for seed in dict.fromkeys([likeliest_term, *TERMS]):
            lived(seed, tmp_path / str(seed))
