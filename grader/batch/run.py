"""The instructor's job from end to end: read, plan, commit. Only grading runs students' code."""

import sys
from dataclasses import dataclass
from pathlib import Path

from grader.batch.commit import commit
from grader.batch.folder import EVIDENCE, FIRST_SEED, RECORD, RUBRIC, locked, read_if_there
from grader.batch.grading import class_evidence
from grader.batch.inputs import News
from grader.batch.outputs.derived_files import Written
from grader.batch.plan import Plan, Register, plan, register
from grader.batch.read import read
from grader.common.disk import write
from grader.common.errors import InputError
from grader.common.text import counted
from grader.evidence.store import Store
from grader.examine.submission import isolation_notice
from grader.marking import rubric as rubrics
from grader.syntax.dialect import newer_python_notice


@dataclass(frozen=True)
class Job:
    """What the instructor asked for."""

    out: Path
    news: News
    where: int | str  # a number of local workers, or a cluster's address
    dry_run: bool = False


def run(
    job: Job, say: class_evidence.Say, progress: class_evidence.Progress
) -> tuple[Plan, Written | None]:
    """Grade whatever is new, then mark everyone. Every input is checked before any code runs."""
    before = read_if_there(job.out / RECORD)
    inputs = read(job.out, job.news)
    source = job.news.rubric.path if job.news.rubric else job.out / RUBRIC
    rubrics.require_runnable(inputs.rubric, source)
    registered = register(inputs)
    if inputs.download:
        found = counted(len(inputs.download.attempts), "submission")
        say(f"Found {found} ({inputs.download.lms.name}).")
    if isinstance(job.where, int):
        say(isolation_notice(inputs.settings))
    if notice := newer_python_notice(sys.version_info[:2], inputs.settings.python):
        say(notice)
    if job.dry_run:
        return _graded_and_planned(registered, job, say, progress), None
    with locked(job.out):
        require_unchanged(job.out, before)
        planned = _graded_and_planned(registered, job, say, progress)
        return planned, commit(job.out, planned)


def require_unchanged(folder: Path, record: bytes | None) -> None:
    """Stop if the record is no longer the one that was read before the folder was locked."""
    if read_if_there(folder / RECORD) != record:
        raise InputError(f"Another run has just changed {folder}. Try again.")


def _graded_and_planned(
    registered: Register, job: Job, say: class_evidence.Say, progress: class_evidence.Progress
) -> Plan:
    inputs = registered.inputs
    if inputs.record.seed is None:  # so that a first run can be resumed
        write(job.out / FIRST_SEED, str(inputs.settings.seed))
    store, files = Store(job.out / EVIDENCE), registered.files_to_grade
    return plan(
        registered, class_evidence.grade(files, inputs.settings, store, job.where, say, progress)
    )
