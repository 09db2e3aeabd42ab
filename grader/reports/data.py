"""Reports for programs: JSON and CSV. docs/formats.md states these fields, which must last."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from grader.model import Behaviour, Failure, Remark, Report, Violation
from grader.reports.cohort import Cohort
from grader.reports.summary import decision
from grader.text import brief, number

SCHEMA = 1
Json = dict[str, Any]


def of_report(report: Report) -> Json:
    """The JSON form of a report."""
    evidence = report.evidence
    types = report.marks.get("types")
    return {
        "schema": SCHEMA,
        **vars(report.total),
        "tasks": [_task(task, report) for task in evidence.tasks],
        "violations": list(map(vars, evidence.violations)),
        "penalties": report.penalties,
        "types": {
            "status": evidence.types.status,
            **(vars(types) if types else {"score": 0, "max_score": 0}),
            "findings": list(map(vars, evidence.types.findings)),
        },
        "remarks": list(map(vars, evidence.remarks)),
        "overrides": list(map(vars, report.overrides)),
        "student": report.student and vars(report.student),
        "files": evidence.hashes,
        "seed": evidence.seed,
        "version": evidence.version,
        "isolation": evidence.isolation,
    }


def _task(task: Behaviour, report: Report) -> Json:
    return {
        "id": task.id,
        "status": task.status,
        **vars(report.marks[task.id]),
        "failure": task.failure and _failure(task.failure),
        "stand_ins": task.stand_ins,
        "near_limit": task.near_limit,
        "output": task.output,
    }


def _failure(failure: Failure) -> Json:
    return {
        **{name: getattr(failure, name) for name in ("message", "call", "expected", "got")},
        "frames": list(map(vars, failure.frames)),
        "diagnosis": failure.diagnosis and vars(failure.diagnosis),
    }


def of_lint(violations: Iterable[Violation], errors: Iterable[Remark]) -> Json:
    """The JSON form of what `lint` found."""
    found = [{k: v for k, v in vars(violation).items() if k != "tasks"} for violation in violations]
    return {"schema": SCHEMA, "violations": found, "errors": list(map(vars, errors))}


def grades_csv(cohort: Cohort) -> str:
    """One row a student. A missing mark is a blank, never a zero."""
    text = io.StringIO()
    writer = csv.writer(text)
    parts = list(next(iter(cohort.reports.values())).marks)
    writer.writerow(["id", "name", "score", "max_score", *parts, "late", "review", "notes"])
    for student in cohort.students:
        report = cohort.reports[student.id]
        scores = (
            report.total.score,
            report.total.max_score,
            *(m.score for m in report.marks.values()),
        )
        review = " ".join(cohort.concerns.get(student.id, ()))
        method = (remark.message for remark in report.evidence.remarks if remark.task)
        notes = " ".join([*student.notes, *method, *map(decision, report.overrides)])
        late = "yes" if student.late else ""
        texts = map(_no_formula, (student.id, student.name, review, notes))
        writer.writerow([next(texts), next(texts), *map(number, scores), late, *texts])
    return text.getvalue()


def _no_formula(text: str) -> str:
    line = brief(text, 4000)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line
