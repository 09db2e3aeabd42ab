"""Finds the three files in what one student handed in, and owns up to each guess."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from grader.assignment.tasks import FILES, to_hand_in
from grader.errors import InputError
from grader.intake.entries import Entry, of_folder, of_zip
from grader.model import Files
from grader.source import MAX_BYTES
from grader.text import listing

MAX_ZIP_BYTES = 50 << 20  # all of one student's zips together
MAX_ZIPS = 20
MAX_NESTING = 3
MAX_ENTRIES = 20_000
MAX_COPIES = 50  # of one of the three files

# File names, with # for the file's number. Browsers and Canvas add the _COPY endings.
_COPY = r"(?: ?\(\d+\)|-[0-9a-f-]{36}|[ -]\d+|[ -]+copy){0,3}"
_CLOSE = rf"knight[ _-]?#{_COPY}(?:\.py{_COPY})?\.(?:py|txt)"
_LOOSE = r"(?!test).*knight[ _-]?#(?!\d)(?!.*test).*\.py"
_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


@dataclass(frozen=True)
class Submission:
    """The knight files in what one student handed in."""

    files: Files
    notes: tuple[str, ...] = ()  # each guess that was made
    problems: tuple[str, ...] = ()  # what could not be read, or told apart
    unsure: frozenset[str] = frozenset()  # the files that cannot be marked because of those
    missing: tuple[str, ...] = ()  # the files that are to be marked, and are not there
    copies: Mapping[str, bytes] = field(default_factory=dict)  # the rivals for an unsure file
    came_in: Mapping[str, str] = field(default_factory=dict)  # each file's entry of the download

    @property
    def size(self) -> int:
        return sum(map(len, (*self.files.values(), *self.copies.values())))

    def with_corrections(self, corrected: Files) -> Files | None:
        """The files to mark, or None if marking them would be a guess."""
        return None if self.unsure - corrected.keys() else {**self.files, **corrected}


def is_knight_file(name: str) -> bool:
    """Whether a file's name is near enough to one of the three."""
    return bool(re.fullmatch(_CLOSE.replace("#", "[123]"), name.strip(), re.IGNORECASE))


@dataclass
class _Unpacker:
    """Opens one student's zips, within one allowance."""

    bytes_left: int = MAX_ZIP_BYTES
    zips_left: int = MAX_ZIPS

    def expand(self, entries: Iterable[Entry], depth: int = 0) -> Iterator[Entry]:
        for entry in entries:
            if entry.is_zip:
                try:
                    inside = self._open(entry, depth)
                except InputError as reason:
                    yield Entry(entry.path, error=str(reason))
                else:
                    moved = (
                        replace(inner, path=entry.path + inner.path, came_in=entry.came_in)
                        for inner in inside
                    )
                    yield from self.expand(moved, depth + 1)
            elif entry.read and entry.name.lower().endswith(_ARCHIVES):
                yield Entry(entry.path, error="is an archive, and only zips can be opened")
            elif entry.read or entry.error:
                yield entry

    def _open(self, entry: Entry, depth: int) -> list[Entry]:
        self.zips_left -= 1
        if depth >= MAX_NESTING:
            raise InputError(f"is nested more than {MAX_NESTING} zips deep")
        if self.zips_left < 0:
            raise InputError(f"is past the limit of {MAX_ZIPS} zips for one student")
        data = entry.read(max(self.bytes_left, 0) + 1) if entry.read else b""
        self.bytes_left -= len(data)
        if self.bytes_left < 0:
            raise InputError(f"is too large: one student's zips may total {MAX_ZIP_BYTES >> 20} MB")
        return of_zip(io.BytesIO(data), MAX_ENTRIES)


def gather(entries: Iterable[Entry], marked: Collection[str] = FILES) -> Submission:
    """The files that are `marked`, and the earlier ones that they may import."""
    found = list(islice(_Unpacker().expand(entries), MAX_ENTRIES + 1))
    errors = [f"{entry.shown} {entry.error}." for entry in found if entry.error]
    if len(found) > MAX_ENTRIES:
        errors.append(f"There are too many files: the limit is {MAX_ENTRIES:,}.")
    files, came_in, doubts = {}, {}, {}
    copies: dict[str, bytes] = {}
    notes: list[str] = []
    extra = [entry for entry in found if entry.read]
    for name in FILES:
        candidates = _named(name, _CLOSE, extra) or _named(name, _LOOSE, extra)
        taken = set(map(id, candidates))
        extra = [entry for entry in extra if id(entry) not in taken]
        if not candidates or name not in to_hand_in(marked):
            continue
        try:
            came_in[name], files[name] = _choose(name, candidates, notes)
        except InputError as doubt:
            doubts[name] = str(doubt)
            with suppress(InputError):
                copies |= {entry.shown: _content(entry) for entry in candidates[:4]}
    if extra:
        more = f" and {len(extra) - 5} more" if extra[5:] else ""
        notes.append(f"Ignored: {', '.join(entry.shown for entry in extra[:5])}{more}.")
    missing = tuple(name for name in marked if name not in files and name not in doubts)
    unsure = frozenset([*doubts, *(missing if errors else ())])
    problems = (*doubts.values(), *errors[:5])
    return Submission(files, tuple(notes), problems, unsure, missing, copies, came_in)


def _named(name: str, pattern: str, entries: list[Entry]) -> list[Entry]:
    fits = re.compile(pattern.replace("#", name[6]), re.IGNORECASE).fullmatch
    return [entry for entry in entries if fits(entry.name[:300].strip())]


def _choose(name: str, candidates: list[Entry], notes: list[str]) -> tuple[str, bytes]:
    """The origin and content of the one candidate that can be meant. Several are an error."""
    if len(candidates) > MAX_COPIES:
        raise InputError(f"There are more than {MAX_COPIES} copies of {name}.")
    best, *others = sorted(candidates, key=lambda e: (len(e.path), e.name != name, e.path))
    data = _content(best)
    folder = best.path[:-1]
    for other in others:
        if _content(other) == data:
            continue
        between = other.path[len(folder) : -1]
        zipped = any(part.lower().endswith(".zip") for part in between)
        if other.path[: len(folder)] != folder or not between or zipped:
            raise InputError(
                f"Ambiguous: {best.shown} and {other.shown} differ, and both could be {name}."
            )
        notes.append(f"Preferred {best.shown} to {other.shown}, which is in a subfolder.")
    if best.path != (name,):
        notes.append(f"Took {best.shown} as {name}.")
    return best.came_in, data


def _content(entry: Entry) -> bytes:
    try:
        return entry.read(MAX_BYTES + 1) if entry.read else b""
    except InputError as reason:
        raise InputError(f"{entry.shown} {reason}.") from None


def from_folder(folder: Path, marked: Collection[str] = FILES) -> tuple[Files, tuple[str, ...]]:
    """The files of the submission in `folder`, and the guesses made in finding them."""
    if not folder.is_dir():
        what = "is a file. Name the folder that holds it" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {what}.")
    entries = of_folder(folder)
    top: list[Entry] = []
    for entry in entries:
        top.append(entry)
        if len(entry.path) > 1:
            break
    exact = {entry.name: entry for entry in top if entry.path in [(name,) for name in FILES]}
    if exact:  # a working folder: old copies and downloads beside the files are not meant
        rest = (e for e in top if len(e.path) == 1 and not e.is_zip and not e.error)
        rivals = {id(e) for name in exact for e in _named(name, _CLOSE, top)}
        entries = iter([*exact.values(), *(e for e in rest if id(e) not in rivals)])
    submission = gather(entries if exact else chain(top, entries), marked)
    if submission.unsure:
        raise InputError(f"Cannot mark {folder}. {' '.join(submission.problems)}")
    if not submission.files:
        raise InputError(
            f"{folder} holds none of {listing(to_hand_in(marked))}. `grader start DIR` writes them."
        )
    notes = submission.notes
    return submission.files, tuple(note for note in notes if not note.startswith("Ignored"))
