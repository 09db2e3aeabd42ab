"""The instructor's job from end to end. Every input is checked before any student code runs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from grader.assignment.tasks import covered
from grader.batch import executors, folder, outputs
from grader.batch.gradebook import Gradebook, Row, read_gradebook
from grader.batch.overrides import read_overrides
from grader.disk import write
from grader.errors import InputError
from grader.examine.submission import isolation_notice, no_evidence
from grader.intake.download import Download, read_class
from grader.marking import mark
from grader.model import Evidence, Override, Report, Settings, Student
from grader.reports import data, pages
from grader.reports.cohort import Cohort
from grader.rubric import Rubric
from grader.store import key
from grader.text import number


@dataclass(frozen=True)
class Job:
    """What the instructor asked for."""

    source: Path
    out: Path
    rubric: Rubric
    seed: int | None
    workers: int
    scheduler: str | None
    gradebook: Path | None
    column: str | None
    overrides: Path | None


def run(job: Job, say: Callable[[str], None], progress: Callable[[int, int], None]) -> Cohort:
    """Grade whatever is new, then mark everyone and write the results."""
    if job.source.resolve().is_relative_to((job.out / "submissions").resolve()) or (
        job.source.resolve() == job.out.resolve()
    ):
        raise InputError("The results would be written over the submissions. Choose another --out.")
    download = read_class(job.source, skip=job.out)
    students = [submission.student for submission in download.submissions]
    book = read_gradebook(job.gradebook, job.column) if job.gradebook else None
    rows = book.match(students, download.layout) if book else {}
    late = {student.id for row, student in rows.items() if row.late}
    say(f"Found {len(students)} submission{'s' * (len(students) != 1)} ({download.layout}).")
    if not job.scheduler:
        say(isolation_notice(job.rubric.base))

    with folder.opened(job.out) as results:
        overrides, orphans = _overrides(job, students)
        settings = job.rubric.settings(
            results.seed(job.rubric.seed if job.seed is None else job.seed)
        )
        graded = _grade_new(job, download, settings, results, say, progress)

        stems = folder.file_stems(student.id for student in students)
        reports = {}
        for submission in download.submissions:
            student, files = submission.student, submission.files
            stored = None if files is None else graded[key(files, settings)]
            evidence = stored or no_evidence({}, settings, " ".join(student.flags))
            student = replace(student, late=student.late or student.id in late)
            report = mark(evidence, job.rubric, overrides.get(student.id, ()), student)
            reports[student.id] = outputs.write_student(
                job.out, stems[student.id], report, files or {}
            )

        notices = [*download.strays[:50], *orphans, *_gradebook_notices(book, rows, students)]
        if not book and (job.out / "upload.csv").exists():
            notices.append("upload.csv is from an earlier run. Give --gradebook to renew it.")
        cohort = Cohort(reports, stems, tuple(notices), tuple(_changes(results.marks, reports)))
        write(job.out / "grades.csv", data.grades_csv(cohort))
        write(job.out / "index.html", pages.class_page(cohort))
        _for_the_lms(job.out, cohort, download.layout, book, rows)
        results.finish({id_: report.total.score for id_, report in reports.items()})
    return cohort


def _overrides(
    job: Job, students: Sequence[Student]
) -> tuple[dict[str, list[Override]], list[str]]:
    """The overrides in force. A newly given file is kept with the results, for every later run."""
    kept = job.out / "overrides.csv"
    if not job.overrides:
        return read_overrides(kept, students, job.rubric) if kept.exists() else ({}, [])
    overrides, orphans = read_overrides(job.overrides, students, job.rubric)
    if orphans:
        raise InputError(orphans[0])
    given = job.overrides.read_bytes()
    if kept.exists() and (old := kept.read_bytes()) != given:
        write(job.out / f"overrides-{len(list(job.out.glob('overrides*.csv')))}.csv", old)
    write(kept, given, durable=True)
    return overrides, []


def _grade_new(
    job: Job,
    download: Download,
    settings: Settings,
    results: folder.Folder,
    say: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> dict[str, Evidence]:
    usable = (s.files for s in download.submissions if s.files is not None)
    distinct = {key(files, settings): files for files in usable}
    stored = {
        k: results.store.evidence(f, settings, covered(settings)) for k, f in distinct.items()
    }
    graded = {k: evidence for k, evidence in stored.items() if evidence and evidence.complete}
    jobs = {k: files for k, files in distinct.items() if k not in graded}
    say(f"Grading {len(jobs)}; {len(distinct) - len(jobs)} unchanged. Identical files count once.")
    if not jobs:
        return graded
    progress(0, len(jobs))
    if job.scheduler:
        finished = executors.on_cluster(jobs, settings, job.scheduler)
    else:
        finished = executors.locally(jobs, settings, job.workers)
    with closing(finished):
        for done, (name, evidence) in enumerate(finished, 1):
            results.store.keep(jobs[name], settings, evidence)
            graded[name] = evidence
            progress(done, len(jobs))
    return graded


def _changes(before: Mapping[str, float | None], reports: Mapping[str, Report]) -> list[str]:
    def shown(score: float | None) -> str:
        return number(score) or "no mark"

    now = {id_: report.total.score for id_, report in reports.items()}
    return [
        f"{id_}: {shown(before[id_]) if id_ in before else 'new'} -> "
        f"{shown(now[id_]) if id_ in now else 'not in this download'}"
        for id_ in {**now, **before}
        if before and before.get(id_, "absent") != now.get(id_, "absent")
    ]


def _gradebook_notices(
    book: Gradebook | None, rows: Mapping[Row, Student], students: Sequence[Student]
) -> list[str]:
    if not book:
        return []
    placed = {student.id for student in rows.values()}
    groups: dict[str, Sequence[Student | Row]] = {
        "Matched no row of the gradebook": [s for s in students if s.id not in placed],
        "Did not submit": [row for row in book.rows if row not in rows],
    }
    return [
        f"{title} ({len(people)}): {'; '.join(f'{p.name} ({p.id})' for p in people)}."
        for title, people in groups.items()
        if people
    ]


def _for_the_lms(
    out: Path, cohort: Cohort, layout: str, book: Gradebook | None, rows: Mapping[Row, Student]
) -> None:
    reports = cohort.reports
    if book:
        write(out / "upload.csv", book.filled({row: reports[s.id] for row, s in rows.items()}))
    if book and book.lms == "Moodle":
        recipients = [(Student(row.id, row.name), student.id) for row, student in rows.items()]
    elif layout == "Moodle":
        recipients = [(student, student.id) for student in cohort.students if student.id.isdigit()]
    else:
        return
    marked = [
        (to, cohort.stems[id_]) for to, id_ in recipients if reports[id_].total.score is not None
    ]
    outputs.write_moodle_feedback(out, marked)
