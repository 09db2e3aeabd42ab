"""Finds the three files in what one student handed in, and owns up to each guess."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import FILES, to_hand_in
from grader.common.errors import InputError
from grader.common.text import listing
from grader.evidence.model import Files
from grader.intake.entries import Entry, of_file, of_folder, of_zip
from grader.intake.inside import written_functions
from grader.syntax.source import MAX_BYTES

MAX_ZIP_BYTES = 50 << 20  # all of one student's zips together
MAX_ZIPS = 20
MAX_NESTING = 3
MAX_ENTRIES = 20_000
MAX_COPIES = 50  # of one of the three files
MAX_UNREAD = 20  # other files that are kept
MAX_UNREAD_BYTES = 5 << 20

# File names, with # for the file's number. Browsers and Canvas add the _COPY endings.
_COPY = r"(?: ?\(\d+\)|-[0-9a-f-]{36}|[ -]\d+|[ -]+copy){0,3}"
_CLOSE = rf"knight[ _-]?#{_COPY}(?:\.py{_COPY})?\.(?:py|txt)"
_LOOSE = r"(?!test).*knight[ _-]?#(?!\d)(?!.*test).*\.py"
_CODE_SUFFIXES = (".py", ".ipynb", ".txt", ".html")
_FROM_THE_KIT = r"handout\.html|test_knights\.py|(mypy|pytest)\.ini|rubric\.toml|.*\.(whl|pyi)"
_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class Unread(NamedTuple):
    """A file that was handed in and is not marked."""

    name: str
    content: bytes | None  # None if it is too large to keep
    rival_for: str = ""  # the knight file that it and another could both be
    branch: str = ""  # of a git clone, if it is not in the one that is checked out


@dataclass(frozen=True)
class FoundFiles:
    """The knight files in what one student handed in."""

    files: Files
    _: KW_ONLY
    notes: tuple[str, ...] = ()  # each guess that was made
    doubts: Mapping[str, str] = field(default_factory=dict)  # why a file could not be chosen
    errors: tuple[str, ...] = ()  # what could not be read at all
    unread: tuple[Unread, ...] = ()  # whatever else could be part of the work
    unopened: tuple[Unread, ...] = ()  # archives that could not be opened
    ignored: tuple[str, ...] = ()  # the names of all the other files
    empty_folders: tuple[str, ...] = ()
    origins: Mapping[str, Entry] = field(default_factory=dict)  # what each file was read from


def is_knight_file(name: str) -> bool:
    """Whether a file's name is near enough to one of the three."""
    return bool(re.fullmatch(_CLOSE.replace("#", "[123]"), name.strip(), re.IGNORECASE))


@dataclass
class _Unpacker:
    """Opens one student's zips, within one allowance."""

    bytes_left: int = MAX_ZIP_BYTES
    zips_left: int = MAX_ZIPS
    unopened: list[Entry] = field(default_factory=list)

    def expand(self, entries: Iterable[Entry], depth: int = 0) -> Iterator[Entry]:
        for entry in entries:
            if entry.is_zip:
                try:
                    inside = self._open(entry, depth)
                except InputError as reason:
                    self.unopened.append(entry)
                    yield Entry(entry.path, error=str(reason))
                else:
                    moved = (
                        replace(inner, path=entry.path + inner.path, came_in=entry.came_in)
                        for inner in inside
                    )
                    yield from self.expand(moved, depth + 1)
            elif entry.read and entry.name.lower().endswith(_ARCHIVES):
                self.unopened.append(entry)
                yield Entry(entry.path, error="is an archive, and only zips can be opened")
            elif entry.read or entry.error or entry.is_empty:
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


def gather(entries: Iterable[Entry], marked: Collection[str] = FILES) -> FoundFiles:
    """The knight files among `entries`. If one that is `marked` is lacking, the rest are kept."""
    unpacker = _Unpacker()
    found = list(islice(unpacker.expand(entries), MAX_ENTRIES + 1))
    errors = [f"{entry.shown} {entry.error}." for entry in found if entry.error][:5]
    if len(found) > MAX_ENTRIES:
        errors.append(f"There are too many files: the limit is {MAX_ENTRIES:,}.")
    files, origins, doubts = {}, {}, {}
    notes: list[str] = []
    unread: list[Unread] = []
    extra = [entry for entry in found if entry.read]
    passed_over: list[Entry] = []
    for name in FILES:
        candidates = _named(name, _CLOSE, extra) or _named(name, _LOOSE, extra)
        taken = set(map(id, candidates))
        extra = [entry for entry in extra if id(entry) not in taken]
        if not candidates:
            continue
        try:
            origins[name], files[name] = _choose(name, candidates, notes)
            passed_over += [e for e in candidates if _content(e) != files[name]]
        except InputError as doubt:
            doubts[name] = str(doubt)
            unread += [_kept(entry, MAX_BYTES)._replace(rival_for=name) for entry in candidates[:4]]
    unread += _worth_keeping([*passed_over, *extra], lacks_a_file=not set(marked) <= files.keys())
    ignored = tuple(entry.shown for entry in extra)
    return FoundFiles(
        files,
        notes=tuple(notes),
        doubts=doubts,
        errors=tuple(errors),
        unread=tuple(unread),
        unopened=tuple(_as_many_as_fit(unpacker.unopened)),
        ignored=ignored,
        empty_folders=tuple(entry.shown for entry in found if entry.is_empty)[:MAX_UNREAD],
        origins=origins,
    )


def _worth_keeping(entries: list[Entry], lacks_a_file: bool) -> Iterator[Unread]:
    """Those that hold a task's function. If a knight file is lacking, any could stand for it."""

    def is_code(entry: Entry) -> bool:
        return entry.name.lower().endswith(_CODE_SUFFIXES)

    own = (entry for entry in entries if not re.fullmatch(_FROM_THE_KIT, entry.name))
    room = MAX_UNREAD_BYTES
    for entry in sorted(own, key=lambda entry: not is_code(entry))[:MAX_UNREAD]:
        if lacks_a_file or is_code(entry):
            kept = _kept(entry, room)
            if lacks_a_file or written_functions(kept.content or b""):
                room -= len(kept.content or b"")
                yield kept


def _as_many_as_fit(archives: list[Entry]) -> Iterator[Unread]:
    room = MAX_UNREAD_BYTES
    for entry in archives[:MAX_UNREAD]:
        kept = _kept(entry, room)
        room -= len(kept.content or b"")
        yield kept


def _kept(entry: Entry, limit: int) -> Unread:
    with suppress(InputError):
        if entry.read and len(content := entry.read(limit + 1)) <= limit:
            return Unread(entry.shown, content)
    return Unread(entry.shown, None)


def _named(name: str, pattern: str, entries: list[Entry]) -> list[Entry]:
    fits = re.compile(pattern.replace("#", name[6]), re.IGNORECASE).fullmatch
    return [entry for entry in entries if fits(entry.name[:300].strip())]


def _choose(name: str, candidates: list[Entry], notes: list[str]) -> tuple[Entry, bytes]:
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
            raise InputError(f"{best.shown} and {other.shown} differ, and either could be {name}.")
        notes.append(f"Preferred {best.shown} to {other.shown}, which is in a subfolder.")
    if best.path != (name,):
        notes.append(f"Took {best.shown} as {name}.")
    return best, data


def _content(entry: Entry) -> bytes:
    try:
        return entry.read(MAX_BYTES + 1) if entry.read else b""
    except InputError as reason:
        raise InputError(f"{entry.shown} {reason}.") from None


def own_work(place: Path, marked: Collection[str] = FILES) -> FoundFiles:
    """The one submission in a folder or a zip. It is an error if its files are in doubt."""
    submission = gather(_working_files(place) if place.is_dir() else [_zip_at(place)], ())
    wanted = to_hand_in(marked)
    files = {name: data for name, data in submission.files.items() if name in wanted}
    doubts = [doubt for name, doubt in submission.doubts.items() if name in wanted]
    if doubts or (submission.errors and not set(marked) <= files.keys()):
        raise InputError(f"Cannot mark {place}. {' '.join([*doubts, *submission.errors])}")
    if not files:
        raise InputError(
            f"{place} holds none of {listing(wanted)}. `grader start DIR` writes them."
        )
    return replace(submission, files=files)


def _zip_at(path: Path) -> Entry:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    entry = of_file(path)
    if not entry.is_zip:
        raise InputError(f"{path} is a file. Name the folder that holds it, or a zip.")
    return entry


def _working_files(folder: Path) -> Iterator[Entry]:
    """What is in a folder. Beside knight files, old copies and downloads are not meant."""
    entries = of_folder(folder)
    top: list[Entry] = []
    for entry in entries:
        top.append(entry)
        if len(entry.path) > 1:
            break
    exact = {entry.name: entry for entry in top if entry.path in [(name,) for name in FILES]}
    if not exact:
        return chain(top, entries)
    rest = (e for e in top if len(e.path) == 1 and not e.is_zip and not e.error)
    rivals = {id(e) for name in exact for e in _named(name, _CLOSE, top)}
    return chain(exact.values(), (e for e in rest if id(e) not in rivals))
