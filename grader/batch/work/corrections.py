"""Files that a person has put in place of a student's own."""

import difflib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.batch.folder import CORRECTIONS, SUBMISSIONS
from grader.batch.inputs import Inputs
from grader.batch.record import LastMarking, Record, StoredCorrection
from grader.batch.students.enrolment import Enrolment
from grader.common.digests import hashes, sha256
from grader.common.errors import InputError
from grader.common.text import harmless, text_in
from grader.evidence.model import Files
from grader.intake.entries import of_folder
from grader.intake.handin import gather

_MOST_LINES = 5000
_MOST_HINTS = 20


def read(folder: Path, record: Record) -> dict[str, Files]:
    """The files in each folder under corrections/. One that cannot be read stops the run."""
    home = folder / CORRECTIONS
    if not os.path.lexists(home):
        if any(record.students[id_].corrections for id_ in record.marks if id_ in record.students):
            advice = "Restore it. To withdraw every correction, make it again, empty"
            raise InputError(f"{home} is missing, and marks rest on its files. {advice}.")
        return {}
    try:
        paths = sorted(path for path in home.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"Cannot read {home}: {error.strerror}.") from None
    found = {}
    for path in paths:
        if path.is_file() and record.students.get(path.name, LastMarking()).corrections:
            raise InputError(f"{path} should be a folder of corrections, and is a file.")
        submission = gather(() if path.is_file() else of_folder(path), ())
        problems = [*submission.doubts.values(), *submission.errors]
        problems += [f"{each.name} is not a file." for each in _folders_named_as_files(path)]
        if problems:
            raise InputError(f"{path}: {' '.join(problems)}")
        found[path.name] = submission.files
    return found


def _folders_named_as_files(path: Path) -> Iterator[Path]:
    return (path / name for name in FILES if (path / name).is_dir())


def edits(copies: Files, entry: LastMarking, contents: Mapping[str, bytes]) -> Files:
    """Those of a student's `copies` in submissions/ that a person has changed.

    A copy that is merely out of date, saved with other line endings or cut short is not one.
    """
    changed = {name: data for name, data in copies.items() if sha256(data) not in entry.copies}
    if not changed:
        return {}
    known = [text_in(contents[digest]) for digest in entry.copies if digest in contents]

    def is_an_edit(text: str) -> bool:
        is_cut_short = not text.endswith("\n") and any(old.startswith(text) for old in known)
        is_known = _lines(text) in map(_lines, known)
        return bool(text.strip()) and "\0" not in text and not is_cut_short and not is_known

    return {name: data for name, data in changed.items() if is_an_edit(text_in(data))}


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


@dataclass(frozen=True)
class Corrected:
    """The corrections by team, with the edits that are about to join them."""

    of: Mapping[str, Files]
    adopted: Mapping[str, Files]  # the edits, by the name of their folder under corrections/
    notices: tuple[str, ...]
    announcements: tuple[str, ...]


def attribute(inputs: Inputs, enrolment: Enrolment, stems: Mapping[str, str]) -> Corrected:
    """Give each folder of corrections to its student. Pure."""
    ids = {stem: id_ for id_, stem in stems.items() if id_ in enrolment.teams}
    found: dict[str, Files] = {}
    homes: dict[str, str] = {}
    notices: list[str] = []
    for name, files in inputs.corrections.items():
        place = f"{CORRECTIONS}/{name}"
        meant = (
            {ids[name]}
            if name in ids
            else {student_id.team for student_id in enrolment.called(name)}
        )
        if len(meant) > 1:
            raise InputError(f"{place} could be {' or '.join(sorted(meant))}. Name it by an id.")
        if not meant:
            hint = enrolment.hint(name) if len(notices) < _MOST_HINTS else ""
            notices.append(f"{place} is not used: it is not named after a student.{hint}")
        elif not files:
            notices.append(f"{place} is not used: it holds no knight file.")
        elif (id_ := meant.pop()) in found:
            raise InputError(f"{place} and {homes[id_]} beside it both correct {id_}. Remove one.")
        else:
            found[id_], homes[id_] = files, name
    adopted, announcements = {}, []
    for id_, files in inputs.edits.items():
        home = homes.get(id_, stems[id_])
        adopted[home], found[id_] = files, {**found.get(id_, {}), **files}
        for name in files:
            announcements.append(
                f"{SUBMISSIONS}/{stems[id_]}/{name} was edited. The edit is now "
                f"{CORRECTIONS}/{home}/{name}, and is what is marked."
            )
    return Corrected(found, adopted, tuple(notices), tuple(announcements))


def as_stored(
    corrected: Files, fingerprint: str, last: LastMarking | None
) -> dict[str, StoredCorrection]:
    """Each correction, with the work that it was made on. `fingerprint` is of today's work."""
    # A new one was made on the files that the last run showed, if it showed any.
    shown = last.work if last and last.had_a_hand_in else fingerprint
    found = {}
    for name, digest in hashes(corrected).items():
        known = last.corrections.get(name) if last else None
        is_known = known is not None and known.digest == digest
        found[name] = known if known and is_known else StoredCorrection(digest=digest, work=shown)
    return found


def difference(old: bytes, new: bytes, names: tuple[str, str] = ("handed in", "marked")) -> str:
    """How one file differs from another, line by line."""
    before, after = (harmless(text_in(data)).splitlines()[:_MOST_LINES] for data in (old, new))
    return "\n".join(difflib.unified_diff(before, after, *names, n=2, lineterm=""))
