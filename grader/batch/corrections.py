"""Files that an instructor has corrected, which stand in for the student's own on every run."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.batch.folder import Folder, file_stems
from grader.batch.roster import Named, Roster
from grader.disk import write
from grader.errors import InputError
from grader.intake.entries import of_folder
from grader.intake.handin import gather
from grader.model import Correction, Files
from grader.text import decode, harmless, unix_lines
from grader.version import hashes, short_hash

FOLDER = "corrections"


@dataclass
class Corrections:
    """The corrected files by student id, and what the instructor should hear about them."""

    of: dict[str, Files] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def read(folder: Folder, roster: Roster, wanted: Collection[str]) -> Corrections:
    """The corrections. Someone who has one, and is only in the gradebook, is added to `roster`."""
    found = Corrections(notices=list(_adopt_edits(folder, roster)))
    ids = {stem: id_ for id_, stem in file_stems(roster.entrants).items()}
    for path in sorted((folder.path / FOLDER).glob("[!.]*")):
        try:
            named = Named(ids[path.name]) if path.name in ids else roster.find(path.name)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        submission = gather(of_folder(path) if path.is_dir() else (), wanted)
        if submission.unsure:
            raise InputError(f"{path}: {' '.join(submission.problems)}")
        if not named or not submission.files:
            why = "it holds no knight file" if named else "it is not named after a student"
            found.notices.append(
                f"{path} is not used: {why}.{roster.hint(path.name) * (not named)}"
            )
            continue
        id_ = named.id or (roster.admit(named.row) if named.row else "")
        if id_ in found.of:
            raise InputError(f"{path} and another folder beside it both correct {id_}. Remove one.")
        found.of[id_] = submission.files
    return found


def _adopt_edits(folder: Folder, roster: Roster) -> Iterator[str]:
    """Make a correction of each edit in submissions/, which is about to be written again."""
    for id_, stem in file_stems(roster.entrants).items():
        written, own = folder.record(id_).files, roster.entrants[id_].hand_in.submission.files
        for name in FILES if id_ in (folder.state.students or ()) else ():
            copy = folder.path / "submissions" / stem / name
            data = copy.read_bytes() if copy.is_file() else None
            if data is None or hashes({name: data})[name] == written.get(name):
                continue
            if name in own and _lines(data) == _lines(own[name]):
                continue
            target = folder.path / FOLDER / stem / name
            earlier = _set_aside(folder.path, target, data)
            write(target, data, durable=True)
            yield f"{copy} was edited. The edit is now {target}, and is what is marked.{earlier}"


def _set_aside(results: Path, correction: Path, new: bytes) -> str:
    if not correction.is_file() or (old := correction.read_bytes()) == new:
        return ""
    version = f"correction-{short_hash(old)}"
    write(kept := results / "replaced" / correction.parent.name / version / correction.name, old)
    return f" The correction that it replaces is kept as {kept}."


def _lines(data: bytes) -> list[str]:
    return harmless(unix_lines(decode(data))).splitlines()


def differences(own: Files, corrected: Mapping[str, bytes]) -> tuple[Correction, ...]:
    """How each corrected file differs from what was handed in."""

    def difference(name: str) -> str:
        old, new = _lines(own.get(name, b""))[:5000], _lines(corrected[name])[:5000]
        return "\n".join(difflib.unified_diff(old, new, "handed in", "marked", n=2, lineterm=""))

    return tuple(Correction(name, difference(name)) for name in sorted(corrected))
