"""Writes what an instructor takes away from the results folder."""

import io
import json
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.disk import write
from grader.model import Files, Report, Student
from grader.reports import data, pages
from grader.source import MAX_BYTES


def write_student(folder: Path, stem: str, report: Report, files: Files) -> Report:
    """Write one student's reports and files. Gives the report without its bulky parts."""
    record, page = folder / "reports" / f"{stem}.json", folder / "reports" / f"{stem}.html"
    text = json.dumps(data.of_report(report), indent=1).encode("ascii")
    if not (page.exists() and record.exists() and record.read_bytes() == text):
        record.unlink(missing_ok=True)  # so that a record always vouches for the page beside it
        write(page, pages.student_page(report, files))
        write(record, text)
    for name in FILES:
        copy = folder / "submissions" / stem / name
        if name in files and len(files[name]) <= MAX_BYTES:
            write(copy, files[name])
        else:
            copy.unlink(missing_ok=True)
    evidence = report.evidence
    tasks = tuple(
        replace(t, output="", failure=t.failure and replace(t.failure, picture=None, call=""))
        for t in evidence.tasks
    )
    kinds = {(v.rule, v.tasks): v for v in evidence.violations}
    types = replace(evidence.types, findings=())
    return replace(
        report,
        evidence=replace(evidence, tasks=tasks, violations=tuple(kinds.values()), types=types),
    )


def write_moodle_feedback(folder: Path, recipients: Iterable[tuple[Student, str]]) -> None:
    """Zip the report with each stem for its participant, as Moodle's feedback upload takes them."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for student, stem in recipients:
            name = "".join(c if c.isalnum() or c in "-'" else " " for c in student.name).strip()
            entry = f"{name or 'Participant'}_{student.id}_assignsubmission_file_/feedback.html"
            page = (folder / "reports" / f"{stem}.html").read_bytes()
            archive.writestr(zipfile.ZipInfo(entry), page, zipfile.ZIP_DEFLATED, 1)
    write(folder / "feedback.zip", buffer.getvalue())
