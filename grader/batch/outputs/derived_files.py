"""The files that are made from the record. Each run mends any that is missing or damaged."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.batch import folder as names
from grader.batch.assess import Assessment
from grader.batch.folder import read_if_there
from grader.batch.plan import Plan
from grader.batch.work.marked_files import unread_files
from grader.common.digests import sha256
from grader.common.disk import write
from grader.common.errors import InputError
from grader.lms import roster, upload
from grader.lms.system import who
from grader.marking.rubric import Rubric
from grader.reports import data, pages

_SEAL_BYTES = len("<!--  -->\n") + 64


def write_all(folder: Path, plan: Plan) -> list[str]:
    """Write every derived file. Gives what to say of that."""
    inputs, stems = plan.register.inputs, plan.cohort.stems
    # An earlier grader's `batch` left these here, for a script to upload without passing the gate.
    for name in (upload.FILE, upload.GRADES_ONLY, names.FEEDBACK):
        (folder / name).unlink(missing_ok=True)
    for id_ in plan.cohort.reports:
        assessment = plan.assessments[id_]
        _write_report(folder, stems[id_], assessment, inputs.rubric)
        if not assessment.student.is_marked_apart:
            _write_hand_in(folder, stems[id_], assessment, inputs.contents)
    if inputs.book:
        export = inputs.book.data if inputs.book.spreadsheet else None
        _write_or_remove(folder / names.LAST_GRADEBOOK, export)
    for name, table in plan.tables.items():
        write(folder / name, table)
    write(folder / names.OVERVIEW, pages.class_page(plan.cohort))
    return _write_roster(folder, plan)


def _write_or_remove(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write(path, content)


def _write_report(folder: Path, stem: str, assessment: Assessment, rubric: Rubric) -> None:
    """Write one student's reports. A page that is whole and current is kept."""
    home, fields = folder / names.REPORTS, data.of_report(assessment.report)
    write(home / f"{stem}.json", data.as_file(fields))
    # The page goes to the student, so its seal must owe nothing to the seed.
    subject = json.dumps(fields | {"seed": None}).encode("ascii")

    def sealed(body: bytes) -> bytes:
        return body + f"<!-- {sha256(subject + body)} -->\n".encode("ascii")

    page = read_if_there(home / f"{stem}.html") or b""
    if page != sealed(page[:-_SEAL_BYTES]):
        html = pages.student_page(assessment.report, assessment.student.work.files, rubric)
        write(home / f"{stem}.html", sealed(html.encode("utf-8", "replace")))


def _write_hand_in(
    folder: Path, stem: str, assessment: Assessment, contents: Mapping[str, bytes]
) -> None:
    work, hand_in = assessment.student.work, assessment.student.team.hand_in
    home = folder / names.SUBMISSIONS / stem
    for name in FILES:
        if name not in work.lost:
            _write_or_remove(home / name, work.own.get(name))
    if hand_in:
        for attempt in hand_in.attempts[:-1]:
            kept = attempt.files | unread_files(attempt)
            _write_copies(folder / names.REPLACED / stem / attempt.folder, kept, contents)
    unread, home = unread_files(work.latest), folder / names.UNREAD / stem
    _write_copies(home, unread, contents)
    if home.is_dir():
        for path in home.iterdir():
            # Only a file that the record keeps is ours to remove.
            if path.name not in unread and path.is_file() and sha256(path.read_bytes()) in contents:
                path.unlink()


def _write_copies(home: Path, files: Mapping[str, str], contents: Mapping[str, bytes]) -> None:
    for name, digest in files.items():
        if digest in contents:
            write(home / name, contents[digest])


def _typed_into(path: Path) -> set[tuple[str, str]]:
    with suppress(InputError):
        return roster.parse(read_if_there(path) or b"", path).pairs
    return set()


def _write_roster(folder: Path, plan: Plan) -> list[str]:
    """The roster in force, with a row to fill in for each hand-in that has no owner yet."""
    inputs, path = plan.register.inputs, folder / names.ROSTER_TO_FILL
    teams = plan.register.enrolment.teams.values()
    unplaced = [team for team in teams if team.is_unplaced]
    rows = [
        (team.id, entry.student, team.name, "")
        for team in teams
        if inputs.roster and team.hand_in and not team.is_unplaced
        for entry in inputs.roster.students_of(team.id, team.hand_in.sender)
        or inputs.roster.students_of(team.hand_in.sender.name, team.hand_in.sender)
    ]
    in_force = {row[:2] for row in rows} | (inputs.roster.pairs if inputs.roster else set())
    if not _typed_into(path) <= in_force:
        return [f"{path} has been filled in, so it is left as it is. Give it with --roster."]
    if not unplaced or not inputs.book:
        path.unlink(missing_ok=True)
        return []
    for team in unplaced:
        offers = (f"{inputs.book.handle(row)}: {who(row)}" for row in team.match.likely)
        rows.append((team.id, "", team.name, "; ".join(offers)))
    write(path, roster.to_fill(rows))
    if all(team.match.advice for team in unplaced):
        return [unplaced[0].match.advice]
    return [f"To say whose the unmatched hand-ins are, fill in {path} and give it with --roster."]
