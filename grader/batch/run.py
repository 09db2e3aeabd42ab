"""The instructor's job from end to end. Every input is checked before any student code runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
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
    overrides,
    review,
    upgrade,
)
from grader.batch.folder import Folder, Record, file_stems
from grader.batch.roster import Entrant, Roster, enrol
from grader.disk import write
from grader.errors import InputError
from grader.examine.submission import isolation_notice, no_evidence
from grader.lms.download import read_class
from grader.marking import mark
from grader.model import Concern, Evidence, Files, Override, Report, Settings
from grader.reports import data, pages
from grader.reports.cohort import Cohort
from grader.rubric import Rubric
from grader.version import engine, hashes

RUBRIC = "rubric.toml"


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
    book = gradebook.read(job.gradebook, job.column, folder)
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

        term = _Term(folder, roster, rubric, settings)
        for id_, entrant in roster.entrants.items():
            term.mark(entrant, evidence.get(id_), fixes[id_], made.of.get(id_, ()))
        upload = gradebook.fill(
            folder, roster, term.reports, bool(job.gradebook), job.replace_grades
        )
        term.note_kept_cells(upload)
        for id_, report in term.reports.items():
            outputs.write_report(job.out, term.stems[id_], report, files[id_] or {}, rubric)
        notices += [*download.strays[:50], *corrected.notices, *made.notices, *upload.notices]
        notices += term.lateness_notices()
        alike = identical.groups({i: e for i, e in evidence.items() if not roster.entrants[i].team})
        disputed = {
            id_: e.hand_in.submission.copies
            for id_, e in roster.entrants.items()
            if files[id_] is None
        }
        cohort = Cohort(term.reports, term.stems, tuple(notices), alike, disputed)
        write(job.out / "grades.csv", data.grades_csv(cohort))
        write(job.out / "index.html", pages.class_page(cohort, rubric))
        lms = download.lms if download.lms.feedback or not book else book.lms
        feedback = outputs.write_feedback(job.out, lms, roster, term.reports, term.stems)
        return Result(cohort, term.finish(), upload, feedback)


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


class _Term:
    """This run's reports, and what each rests on."""

    def __init__(self, folder: Folder, roster: Roster, rubric: Rubric, settings: Settings) -> None:
        self.folder, self.roster, self.rubric, self.settings = folder, roster, rubric, settings
        self.stems = file_stems(roster.entrants)
        self.reports: dict[str, Report] = {}
        self.records: dict[str, Record] = {}
        self.lateness_is_known = any(
            e.student.minutes_late is not None or e.student.late or e.rows
            for e in roster.entrants.values()
        )

    def mark(
        self, entrant: Entrant, evidence: Evidence | None, fixes: Files, made: Sequence[Override]
    ) -> None:
        submission, id_ = entrant.hand_in.submission, entrant.student.id
        record = self.records[id_] = self._record(entrant, fixes, made)
        stem = self.stems[entrant.team or id_]
        flags = tuple(review.about_the_files(entrant, fixes, record, stem))
        notes = (*submission.notes, *filter(None, [entrant.hand_in.claim.note]))
        student = replace(entrant.student, notes=notes, flags=tuple(flag.text for flag in flags))
        evidence = evidence or no_evidence({}, self.settings, " ".join(submission.problems))
        report = mark(evidence, self.rubric, made, student)
        others = review.about_the_mark(entrant, report, record, self.rubric, self.lateness_is_known)
        self.reports[id_] = replace(
            report,
            corrections=corrections.differences(submission.files, fixes),
            concerns=review.still_open(chain(flags, others), made),
        )

    def _record(self, entrant: Entrant, fixes: Files, made: Sequence[Override]) -> Record:
        old, own = self.folder.record(entrant.student.id), hashes(entrant.hand_in.submission.files)
        record = Record(own, hashes(fixes))
        for name, digest in record.corrections.items():
            # A new correction was made on the file that the last run showed, unless there was none.
            seen = old.files.get(name, own.get(name, ""))
            same = digest == old.corrections.get(name)
            record.corrected_from[name] = old.corrected_from[name] if same else seen
        record.decisions = {d: old.decisions.get(d, own) for d in map(overrides.digest, made)}
        grader = f"{engine()} {self.settings.seed}"
        record.causes = history.causes(record, self.rubric, grader, entrant.student.minutes_late)
        return record

    def note_kept_cells(self, upload: gradebook.Outcome) -> None:
        step = "Copy it into the overrides to agree with it, or give --replace-grades."
        for id_, entrant in self.roster.entrants.items():
            kept = [
                Concern(
                    upload.kept[row],
                    step
                    if upload.kept[row].startswith("Kept")
                    else "Change that in the LMS, if it is wrong.",
                )
                for row in entrant.rows
                if row in upload.kept
            ]
            if kept:
                self.reports[id_] = replace(
                    self.reports[id_], concerns=(*self.reports[id_].concerns, *kept)
                )

    def lateness_notices(self) -> Iterator[str]:
        if self.rubric.late:
            yield "The rubric has a late penalty. Make sure that the LMS does not apply one too."
        if self.rubric.late and not self.lateness_is_known:
            yield (
                "How late anyone was is not known, so only `late` overrides count. It comes from "
                "Moodle's worksheet, or from Blackboard's or Brightspace's times and `due`."
            )

    def finish(self) -> list[history.Change]:
        """Record the run. Gives the changes since the last one, if there was one."""
        folder, state = self.folder, self.folder.state
        changes = list(history.changes(folder, self.reports, self.records))
        for id_, entrant in self.roster.entrants.items():
            if not entrant.team:
                was = folder.record(id_).files
                outputs.write_hand_in(folder.path, self.stems[id_], entrant.hand_in.submission, was)
        history.append(folder, changes)
        first_run = not state.marks
        state.marks = {id_: report.total.score for id_, report in self.reports.items()}
        state.students = {**(state.students or {}), **self.records}
        folder.save()
        return [] if first_run else changes
