"""Opens a results folder from release 1.0.0, which kept less. Its reports say the rest."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.batch import history, overrides
from grader.batch.folder import Folder, Record, file_stems
from grader.batch.gradebook import written_key
from grader.errors import InputError
from grader.lms.known import read_gradebook
from grader.lms.system import Gradebook
from grader.lms.upload import Written, digest
from grader.model import Override
from grader.rubric import Rubric
from grader.table import cell, parse_number


def _reports(folder: Folder) -> Iterator[tuple[str, Any]]:
    for id_, stem in file_stems(folder.state.marks).items():
        with suppress(OSError, ValueError):
            report = json.loads((folder.path / "reports" / f"{stem}.json").read_bytes())
            if isinstance(report, dict) and {"files", "overrides", "tasks", "types"} <= set(report):
                yield id_, report


def rubric_of(folder: Folder) -> Rubric:
    """The marks and penalties that the folder's reports were made under."""
    default = Rubric()
    marks, rules = dict(default.marks), dict(default.rules)
    for _, report in _reports(folder):
        marks |= {task["id"]: task["max_score"] for task in report["tasks"]}
        marks["types"] = report["types"]["max_score"]
        rules |= report.get("penalties", {})
    return replace(default, marks=marks, rules=rules)


def remember(folder: Folder, rubric: Rubric) -> None:
    """Add to the state what each total rested on."""
    old = rubric_of(folder)
    same_policy = (old.marks, old.rules) == (rubric.marks, {**rubric.rules, **old.rules})
    folder.state.students = {}
    for id_, report in _reports(folder):
        made = [Override(**fields) for fields in report["overrides"]]
        record = Record(
            report["files"], decisions={overrides.digest(o): report["files"] for o in made}
        )
        record.causes = history.causes(record, rubric if same_policy else old, report["version"], 0)
        folder.state.students[id_] = record


def remember_upload(folder: Folder, given: Gradebook | None) -> None:
    """Add to the state which cells of the folder's upload.csv it filled itself."""
    if folder.state.written or folder.state.column or not given:
        return
    try:
        old = read_gradebook(folder.path / "upload.csv", given.column)
    except InputError:
        return
    totals = {(r["score"], r["max_score"]) for _, r in _reports(folder) if r["score"] is not None}
    for row in old.rows:
        grade, comment = parse_number(cell(row.cells, old.grade)), cell(row.cells, old.comments)
        if old.comments is not None:
            ours = comment.startswith("Mark: ")
        else:
            ours = grade in {round(score / most * row.maximum, 2) for score, most in totals}
            ours &= any(name in folder.state.marks for name in (row.id.text, *row.logins))
        if ours and grade is not None:
            folder.state.written[written_key(old, row)] = Written((grade,), (digest(comment),))
