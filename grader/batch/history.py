"""history.csv: each change of a total, and its cause."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from grader.batch.folder import Folder, Record
from grader.disk import write
from grader.model import Report
from grader.reports.data import no_formula
from grader.rubric import Rubric
from grader.text import number
from grader.version import short_hash


class Change(NamedTuple):
    """One total, before and after. Each is blank if there was none."""

    id: str
    name: str
    before: str
    after: str
    why: str


def causes(record: Record, rubric: Rubric, grader: str, minutes_late: object) -> dict[str, str]:
    """A digest of each thing that a total rests on, by the name that the history gives it."""
    inputs = {
        "new files": record.files,
        "correction": record.corrections,
        "decision": sorted(record.decisions),
        "rubric": rubric.id,
        "lateness": (minutes_late or 0) if rubric.late else 0,
        "grader": grader,
    }
    return {why: short_hash(ascii(v).encode()) for why, v in inputs.items()}


def changes(
    folder: Folder, reports: Mapping[str, Report], records: Mapping[str, Record]
) -> Iterator[Change]:
    """How the totals differ from those of the last run."""
    before = folder.state.marks
    for id_, report in reports.items():
        if before.get(id_, "absent") == report.total.score:
            continue
        record, old = records[id_], folder.record(id_).causes
        why = [cause for cause, digest in record.causes.items() if old.get(cause) != digest]
        if id_ not in before or not old:
            firsts = {"new files": record.files, "correction": record.corrections}
            why = [
                cause for cause, some in {**firsts, "decision": record.decisions}.items() if some
            ]
            why = why or ["new files"]
        name = report.student.name if report.student else ""
        totals = (number(before.get(id_)), number(report.total.score))
        yield Change(id_, name, *totals, "; ".join(why) or "grader")
    for id_ in (id_ for id_ in before if id_ not in reports):
        yield Change(id_, "", number(before[id_]), "", "no longer in the class")


def append(folder: Folder, new: Sequence[Change]) -> None:
    """Add to the history. Nothing in it is ever changed."""
    path, text = folder.path / "history.csv", io.StringIO()
    old = path.read_bytes() if path.exists() else b"when,who,name,from,to,why\r\n"
    now = datetime.now().astimezone().isoformat(" ", "seconds")
    rows = ((now, no_formula(c.id), no_formula(c.name), c.before, c.after, c.why) for c in new)
    csv.writer(text).writerows(rows)
    ending = b"" if old.endswith(b"\n") else b"\r\n"
    write(path, old + ending + text.getvalue().encode("utf-8"), durable=True)
