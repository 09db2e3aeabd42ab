"""Writes what an instructor takes away from the results folder."""

import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.batch.roster import Entrant, Roster
from grader.disk import write, zipped
from grader.intake.handin import Submission
from grader.lms.system import Feedback, Lms
from grader.model import Files, Report
from grader.reports import commented, data, pages
from grader.rubric import Rubric
from grader.source import MAX_BYTES
from grader.version import short_hash


def write_report(folder: Path, stem: str, report: Report, marked: Files, rubric: Rubric) -> None:
    """Write one student's reports, unless they would be the same."""
    record, page = folder / "reports" / f"{stem}.json", folder / "reports" / f"{stem}.html"
    text = json.dumps(data.of_report(report), indent=1).encode("ascii")
    if not (page.exists() and record.exists() and record.read_bytes() == text):
        record.unlink(missing_ok=True)  # so that a record always vouches for the page beside it
        write(page, pages.student_page(report, marked, rubric))
        write(record, text)


def write_hand_in(folder: Path, stem: str, submission: Submission) -> None:
    """Write the files as they were handed in, having set aside any that they replace."""
    home = folder / "submissions" / stem
    files = {name: own for name, own in submission.files.items() if len(own) <= MAX_BYTES}
    old = {name: (home / name).read_bytes() for name in FILES if (home / name).is_file()}
    if old == files:
        return
    when = f"{datetime.now():%Y-%m-%d-%H%M%S}-{short_hash(*old.values())}"
    for name, own in old.items():
        write(folder / "replaced" / stem / when / name, own, durable=True)
    for name in FILES:
        if name in files:
            write(home / name, files[name])
        else:
            (home / name).unlink(missing_ok=True)


def write_feedback(
    folder: Path, lms: Lms, roster: Roster, reports: Mapping[str, Report], stems: Mapping[str, str]
) -> str:
    """Write feedback.zip, if this LMS takes one. Gives a sentence on it."""
    entries: dict[str, bytes] = {}
    unsent = []
    for id_, entrant in roster.entrants.items():
        if lms.feedback and not entrant.team and reports[id_].total.score is not None:
            page = (folder / "reports" / f"{stems[id_]}.html").read_bytes()
            claim = entrant.hand_in.claim._replace(rows=entrant.rows)
            own = partial(_commented, entrant, reports[id_])
            made = lms.feedback(Feedback(claim, roster.book, page, own))
            entries |= made
            unsent += [] if made else [id_]
    if not entries:
        (folder / "feedback.zip").unlink(missing_ok=True)
        return ""
    write(folder / "feedback.zip", zipped(entries))
    rest = f" It cannot reach {', '.join(unsent)}: send their reports yourself." * bool(unsent)
    return f"Send {folder / 'feedback.zip'} back {lms.how_to_upload}.{rest}"


def _commented(entrant: Entrant, report: Report) -> dict[str, dict[str, bytes]]:
    """The student's own files with their feedback, by the name of what each came in."""
    hand_in, returned = entrant.hand_in, defaultdict[str, dict[str, bytes]](dict)
    for name, own in hand_in.submission.files.items():
        if hand_in.return_as[name] and len(own) <= MAX_BYTES:
            rest = [file for file in FILES if file not in hand_in.submission.files]
            first = name == min(hand_in.submission.files)
            text = commented.source(report, own, [name, *rest * first])
            returned[hand_in.return_as[name]][name] = text
    return returned
