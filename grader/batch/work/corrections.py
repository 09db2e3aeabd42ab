"""Files that a person has put in place of a student's own. Each is a decision to mend it."""

import difflib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.batch.folder import CORRECTIONS
from grader.batch.record import LastMarking, Record
from grader.common.digests import sha256
from grader.common.errors import InputError
from grader.common.text import harmless, text_in
from grader.evidence.model import Files
from grader.intake.entries import of_folder
from grader.intake.handin import gather
from grader.marking.actions import Mend
from grader.marking.decisions import Decision

_MOST_LINES = 5000


def read(folder: Path, record: Record) -> dict[str, Files]:
    """The files in each folder under corrections/. One that cannot be read stops the run."""
    home = folder / CORRECTIONS
    in_force = {context.sheet for context in record.decisions.values() if context.is_a_correction}
    if not os.path.lexists(home):
        if in_force:
            advice = "Restore it. To withdraw every correction, make it again, empty"
            raise InputError(f"{home} is missing, and marks rest on its files. {advice}.")
        return {}
    try:
        paths = sorted(path for path in home.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"Cannot read {home}: {error.strerror}.") from None
    found = {}
    for path in paths:
        if path.is_file() and f"{CORRECTIONS}/{path.name}" in in_force:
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


def as_a_mend(student: str, home: str, name: str, data: bytes) -> Decision:
    """The decision that a file in the folder `home` of corrections/ stands for."""
    sheet = f"{CORRECTIONS}/{home}"
    return Decision(student, Mend(name, data), is_a_correction=True, sheet=sheet, place=sheet)


def difference(old: bytes, new: bytes, names: tuple[str, str] = ("handed in", "marked")) -> str:
    """How one file differs from another, line by line."""
    before, after = (harmless(text_in(data)).splitlines()[:_MOST_LINES] for data in (old, new))
    return "\n".join(difflib.unified_diff(before, after, *names, n=2, lineterm=""))
