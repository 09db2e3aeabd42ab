"""Reports for programs: JSON and CSV. docs/formats.md states these fields, which must last."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from grader.model import Behaviour, Failure, Remark, Report, Student, Violation
from grader.reports.cohort import Cohort
from grader.text import harmless, number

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
        "by_hand": [{"name": name, **vars(mark)} for name, mark in report.by_hand.items()],
        "steps": list(map(vars, report.lines)),
        "corrections": list(map(vars, report.corrections)),
        "rubric": report.rubric,
        "student": report.student and _student(report.student, report),
        "files": evidence.hashes,
        "seed": evidence.seed,
        "version": evidence.version,
        "isolation": evidence.isolation,
    }


def _student(student: Student, report: Report) -> Json:
    flags = [*student.flags, *(concern.text for concern in report.concerns)]
    return {**vars(student), "flags": list(dict.fromkeys(flags))}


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
    writer.writerow(["id", "name", "score", "max_score", *cohort.parts, "late", "review", "notes"])
    for student in cohort.students:
        report = cohort.reports[student.id]
        marks = (*report.marks.values(), *report.by_hand.values())
        scores = (report.total.score, report.total.max_score, *(mark.score for mark in marks))
        review = " ".join(concern.text for concern in report.concerns)
        who = map(no_formula, (student.id, student.name))
        texts = map(no_formula, (review, " ".join(cohort.notes(student.id))))
        writer.writerow([*who, *map(number, scores), "yes" if student.late else "", *texts])
    return text.getvalue()


def no_formula(text: str) -> str:
    """Text for a cell, which no spreadsheet will run."""
    line = harmless(text).replace("\n", " ")
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line
