"""Reports for programs: JSON and CSV. docs/formats.md states these fields, which must last."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec

from grader.common.table import csv_text, no_formula
from grader.common.text import number
from grader.evidence.model import Behaviour, Failure, Remark, Repair, Violation
from grader.marking.decisions import Decision
from grader.marking.report import Report, StudentDetails
from grader.mistakes import naming
from grader.reports.cohort import Cohort, notes

SCHEMA = 1
Json = dict[str, Any]
_MARK = ("score", "max_score")
_REMARK = ("file", "line", "message", "task")
_VIOLATION = ("rule", "file", "line", "column", "message", "source", "advice")


def _fields(value: object, *names: str) -> Json:
    return {name: getattr(value, name) for name in names}


def of_report(report: Report) -> Json:
    """The JSON form of a report."""
    evidence = report.evidence
    types = report.marks.get("types")
    return {
        "schema": SCHEMA,
        **_fields(report.total, *_MARK),
        "tasks": [_task(task, report) for task in evidence.tasks],
        "violations": list(map(_violation, evidence.violations)),
        "penalties": report.penalties,
        "types": {
            "status": evidence.types.status,
            **(_fields(types, *_MARK) if types else {"score": 0, "max_score": 0}),
            "findings": [_fields(each, *_REMARK) for each in evidence.types.findings],
        },
        "remarks": [_fields(each, *_REMARK) for each in evidence.remarks],
        "overrides": list(map(_decision, report.decisions)),
        "by_hand": [{"name": name, **_fields(m, *_MARK)} for name, m in report.by_hand.items()],
        "steps": [_fields(each, "reason", "change") for each in report.lines],
        "corrections": [_fields(c, "file", "origin", "difference") for c in report.corrections],
        "rubric": report.rubric,
        "student": report.student and _student(report.student, report),
        "files": evidence.hashes,
        "seed": evidence.seed,
        "version": evidence.version,
        "isolation": evidence.isolation,
    }


def as_file(fields: Json) -> bytes:
    """A JSON report as a results folder keeps it."""
    return msgspec.json.format(json.dumps(fields).encode("ascii"), indent=1)


def _decision(decision: Decision) -> Json:
    stated = decision.action.columns._asdict()
    return {"student": decision.student, **stated, "reason": decision.reason}


def _student(student: StudentDetails, report: Report) -> Json:
    flags = [*student.flags, *(todo.text for todo in report.todos)]
    lateness = student.lateness
    return {
        **_fields(student, "id", "name"),
        "late": lateness.is_late,
        "minutes_late": lateness.minutes,
        "attempt": student.attempt,
        "arrived": lateness.time and lateness.time.isoformat(),
        "deadline": lateness.deadline and lateness.deadline.isoformat(),
        "commit": lateness.commit,
        "notes": student.notes,
        "flags": list(dict.fromkeys(flags)),
    }


def _task(task: Behaviour, report: Report) -> Json:
    return {
        **_fields(task, "id", "status"),
        **_fields(report.marks[task.id], *_MARK),
        "failure": task.failure and _failure(task.failure),
        **_fields(task, "stand_ins", "near_limit", "output"),
    }


def _failure(failure: Failure) -> Json:
    return {
        **_fields(failure, "message", "call", "expected", "got"),
        "frames": [_fields(each, "file", "line", "function", "source") for each in failure.frames],
        "mistake": naming.of_failure(failure),
        "diagnosis": _diagnosis(failure),
        "repair": _repair(failure.repair),
    }


def _diagnosis(failure: Failure) -> Json | None:
    """What is known of the cause, or else the edit that was tried."""
    advice, repair = naming.advice_on(failure), failure.repair
    if repair and not (failure.diagnosis and naming.advice_in(failure.diagnosis)):
        return {"name": repair.name, "advice": f"{advice} {repair.words}".strip()}
    if not failure.diagnosis and not advice:
        return None
    return {"name": naming.name_of(naming.of_failure(failure)), "advice": advice}


def _repair(repair: Repair | None) -> Json | None:
    return _fields(repair, "file", "line", "source") if repair and repair.source else None


def _violation(violation: Violation) -> Json:
    return {**_fields(violation, *_VIOLATION, "tasks"), "rewrite": _repair(violation.rewrite)}


def of_lint(violations: Iterable[Violation], errors: Iterable[Remark]) -> Json:
    """The JSON form of what `lint` found."""
    return {
        "schema": SCHEMA,
        "violations": [_fields(each, *_VIOLATION) for each in violations],
        "errors": [_fields(each, *_REMARK) for each in errors],
    }


def grades_csv(cohort: Cohort) -> str:
    """One row a student. A missing mark is a blank, never a zero."""
    rows = [["id", "name", "score", "max_score", *cohort.parts, "late", "review", "notes"]]
    for id_, report in cohort.listed.items():
        student = report.student
        assert student
        marks = {} if id_ in cohort.absent else report.marks | report.by_hand
        parts = (marks[part].score if part in marks else None for part in cohort.parts)
        scores = (report.total.score, report.total.max_score, *parts)
        review = " ".join(todo.text for todo in report.todos)
        who = map(no_formula, (student.id, student.name))
        texts = map(no_formula, (review, " ".join(notes(report))))
        late = "yes" if student.lateness.is_late else ""
        rows.append([*who, *map(number, scores), late, *texts])
    return csv_text(rows)
