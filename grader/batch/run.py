"""The instructor's job from end to end. Every input is checked before any student code runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import rubric as rubrics
from grader.assignment.tasks import covered, files_for
from grader.batch import (
    corrections,
    decisions,
    gradebook,
    grading,
    history,
    identical,
    outputs,
    upgrade,
)
from grader.batch.folder import Folder
from grader.batch.marks import Marks
from grader.batch.roster import enrol
from grader.disk import write
from grader.errors import InputError
from grader.examine.submission import isolation_notice
from grader.lms.download import read_class
from grader.model import Settings
from grader.reports import data, pages
from grader.reports.cohort import Cohort
from grader.rubric import Rubric

RUBRIC = "rubric.toml"
_MOST_STRAYS = 50


@dataclass(frozen=True)
class Job:
    """What the instructor asked for."""

    source: Path
    out: Path
    rubric: Path | None
    seed: int | None
    where: int | str  # a number of local workers, or a cluster's address
    require_isolation: bool
    gradebook: Path | None
    column: str | None
    replace_grades: bool
    overrides: Sequence[Path]


@dataclass(frozen=True)
class Result:
    """What a run came to."""

    cohort: Cohort
    changes: Sequence[history.Change]  # since the last run, if there was one
    upload: gradebook.Outcome
    feedback: str


def run(job: Job, say: grading.Say, progress: grading.Progress) -> Result:
    """Grade whatever is new, then mark everyone and write the results."""
    source, out = job.source.resolve(), job.out.resolve()
    if source == out or any(source.is_relative_to(out / n) for n in ("submissions", "corrections")):
        raise InputError("The results would be written over the submissions. Choose another --out.")
    folder = Folder(job.out)
    rubric, notices = _rubric(job, folder)
    wanted = files_for(covered(rubric.base))
    book = gradebook.read(job.gradebook, job.column, folder, rubric.base.tasks)
    download = read_class(job.source, book, wanted, skip=job.out)
    roster = enrol(download, book, rubric.due)
    count = len(roster.entrants)
    say(f"Found {count} submission{'s' * (count != 1)} ({download.lms.name}).")
    strict = job.require_isolation or rubric.base.require_isolation
    if isinstance(job.where, int):
        say(isolation_notice(replace(rubric.base, require_isolation=strict)))

    with folder.locked():
        if folder.state.students is None:
            upgrade.remember(folder, rubric)
        upgrade.remember_upload(folder, book)
        if job.gradebook:
            gradebook.forget_another_part(folder, rubric.base.tasks)
        corrected = corrections.read(folder, roster, wanted)
        made = decisions.in_force(job.overrides, folder, roster, rubric)
        settings = replace(_keep_policy(job, folder, rubric), require_isolation=strict)
        fixes = {id_: corrected.of.get(e.team or id_, {}) for id_, e in roster.entrants.items()}
        files = {
            id_: e.hand_in.submission.with_corrections(fixes[id_])
            for id_, e in roster.entrants.items()
        }
        usable = {id_: own for id_, own in files.items() if own is not None}
        evidence = grading.evidence_for(usable, settings, folder.store, job.where, say, progress)

        marks = Marks(folder, roster, rubric, settings)
        for id_, entrant in roster.entrants.items():
            marks.mark(entrant, evidence.get(id_), fixes[id_], made.of.get(id_, ()))
        upload = gradebook.fill(
            folder, roster, marks.reports, bool(job.gradebook), job.replace_grades
        )
        marks.add_concerns(upload.disagreements)
        for id_, report in marks.reports.items():
            outputs.write_report(job.out, marks.stems[id_], report, files[id_] or {}, rubric)
        notices += [
            *_first_few(download.strays),
            *corrected.notices,
            *made.notices,
            *upload.notices,
        ]
        notices += marks.lateness_notices()
        alike = identical.groups({i: e for i, e in evidence.items() if not roster.entrants[i].team})
        disputed = {
            id_: e.hand_in.submission.copies
            for id_, e in roster.entrants.items()
            if files[id_] is None
        }
        cohort = Cohort(marks.reports, marks.stems, tuple(notices), alike, disputed)
        write(job.out / "grades.csv", data.grades_csv(cohort))
        write(job.out / "index.html", pages.class_page(cohort, rubric))
        lms = download.lms if download.lms.feedback or not book else book.lms
        feedback = outputs.write_feedback(job.out, lms, roster, marks.reports, marks.stems)
        return Result(cohort, marks.finish(), upload, feedback)


def _first_few(strays: Sequence[str]) -> list[str]:
    if len(strays) <= _MOST_STRAYS:
        return list(strays)
    return [*strays[:_MOST_STRAYS], f"{len(strays) - _MOST_STRAYS:,} more entries are not used."]


def _rubric(job: Job, folder: Folder) -> tuple[Rubric, list[str]]:
    """The given rubric, or else the folder's."""
    kept = folder.path / RUBRIC
    if job.rubric or kept.exists() or folder.state.students is not None:
        return rubrics.load(job.rubric or (kept if kept.exists() else None)), []
    notice = (
        f"This folder had no {RUBRIC}, so one was made from the marks and penalties in its "
        "reports. If yours had other settings, give it once with --rubric."
    )
    return upgrade.rubric_of(folder), [notice]


def _keep_policy(job: Job, folder: Folder, rubric: Rubric) -> Settings:
    """Keep the rubric and the seed for later runs. Gives the settings for this one."""
    state, kept = folder.state, folder.path / RUBRIC
    is_news = job.rubric or rubric.seed != state.rubric_seed
    seeds = (job.seed, rubric.seed if is_news else None, state.seed, rubrics.private_seed())
    state.seed, state.rubric_seed = next(seed for seed in seeds if seed is not None), rubric.seed
    folder.save()
    if job.rubric:
        folder.keep(RUBRIC, job.rubric.read_bytes())
    elif not kept.exists():
        folder.keep(RUBRIC, rubrics.as_toml(rubric).encode("utf-8"))
    return rubric.settings(state.seed)
