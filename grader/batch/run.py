"""The instructor's job from end to end: read, plan, commit. Only grading runs students' code."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from grader.batch.commit import commit
from grader.batch.folder import EVIDENCE, FIRST_SEED, RECORD, RUBRIC, locked, read_if_there
from grader.batch.inputs import Inputs, News
from grader.batch.plan import Plan, Register, plan, register
from grader.batch.read import read
from grader.batch.sending import release
from grader.common.disk import write
from grader.common.errors import InputError
from grader.common.text import counted
from grader.evidence.store import Store
from grader.examine.submission import isolation_notice
from grader.grading import class_evidence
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
    job: Job,
    say: class_evidence.Say = lambda text: None,
    progress: class_evidence.Progress = lambda done, total, slow: None,
) -> tuple[Plan, tuple[str, ...]]:
    """Grade whatever is new, then mark everyone. Every input is checked before any code runs.

    Gives the plan, and what to say of writing it.
    """
    before = read_if_there(job.out / RECORD)
    inputs = read(job.out, job.news)
    registered = register(inputs)
    stored = _stored(registered, job.out) if job.news.is_about_a_release else None
    if not stored:
        _prepare_to_grade(inputs, job, say)
    with nullcontext() if job.dry_run else locked(job.out):
        if not job.dry_run:
            require_unchanged(job.out, before)
        planned = plan(registered, stored or _graded(registered, job, say, progress))
        if job.dry_run:
            return planned, ()
        if job.news.release and planned.going and not planned.makes_a_release:
            raise InputError(f"Nothing was released. {release.obstacle(inputs)}")
        return planned, commit(job.out, planned)


def _stored(registered: Register, folder: Path) -> class_evidence.Graded | None:
    """The last run's evidence, if it is all there, so that a release sends what staff saw."""
    inputs, many = registered.inputs, registered.files_to_grade.values()
    store, record = Store(folder / EVIDENCE), inputs.record
    graded = class_evidence.recall(many, inputs.settings, store, record.evidence, record.engine)
    return graded if graded.engine and all(graded.of(each).complete for each in many) else None


def _prepare_to_grade(inputs: Inputs, job: Job, say: class_evidence.Say) -> None:
    source = job.news.rubric.path if job.news.rubric else job.out / RUBRIC
    rubrics.require_runnable(inputs.rubric, source)
    if inputs.download:
        found = counted(len(inputs.download.attempts), "submission")
        say(f"Found {found} ({inputs.download.lms.name}).")
    if isinstance(job.where, int):
        say(isolation_notice(inputs.settings))
    if notice := newer_python_notice(sys.version_info[:2], inputs.settings.python):
        say(notice)


def require_unchanged(folder: Path, record: bytes | None) -> None:
    """Stop if the record is no longer the one that was read before the folder was locked."""
    if read_if_there(folder / RECORD) != record:
        raise InputError(f"Another run has just changed {folder}. Try again.")


def _graded(
    registered: Register, job: Job, say: class_evidence.Say, progress: class_evidence.Progress
) -> class_evidence.Graded:
    inputs = registered.inputs
    if inputs.record.seed is None:  # so that a first run can be resumed
        write(job.out / FIRST_SEED, str(inputs.settings.seed))
    store, files = Store(job.out / EVIDENCE), registered.files_to_grade
    return class_evidence.grade(files, inputs.settings, store, job.where, say, progress)
