"""The results folder, and what one run must tell the next."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from grader.disk import write
from grader.errors import InputError
from grader.lms.upload import Written
from grader.store import Store
from grader.version import short_hash

FORMAT = 1
_OUTPUTS = ("grades.csv", "index.html", "reports", "submissions", "evidence")
_WINDOWS_DEVICES = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)"
Hashes = dict[str, str]  # by file


class Record(msgspec.Struct):
    """What one student's total rested on."""

    files: Hashes = {}  # as handed in
    corrections: Hashes = {}
    corrected_from: Hashes = {}  # the student's own files, when each correction was made
    decisions: dict[str, Hashes] = {}  # each override's digest, and the files that it was made on
    causes: dict[str, str] = {}  # a digest for each thing that can change a total


class State(msgspec.Struct):
    """batch.json. Release 1.0.0 wrote only the first three fields."""

    format: int
    seed: int | None
    marks: dict[str, float | None]  # each total, when a run last finished
    students: dict[str, Record] | None = None
    rubric_seed: int | None = None  # the seed that the kept rubric had
    column: str | None = None  # of the kept gradebook
    written: dict[str, Written] = {}  # by column and row
    tasks: tuple[str, ...] = ()  # what those cells were marks for, if not every task


class _Format(msgspec.Struct):
    format: int


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """For each id, a file name that is valid and distinct on every system: the id, if it is."""
    stems: dict[str, str] = {}
    used: set[str] = set()
    for id_ in ids:
        stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$', "_", id_)
        stem = stem.encode("utf-8")[:150].decode("utf-8", "ignore")
        if stem != id_ or not stem or stem.casefold() in used or re.match(_WINDOWS_DEVICES, stem):
            stem = f"{stem.replace('.', '_')}-{short_hash(id_.encode('utf-8'))}"
        used.add(stem.casefold())
        stems[id_] = stem
    return stems


class Folder:
    """A results folder. It is not made, or changed, until it is `locked`."""

    def __init__(self, path: Path) -> None:
        self.path, self.store = path, Store(path / "evidence")
        self.state = self._read()

    def _read(self) -> State:
        file = self.path / "batch.json"
        if not file.exists():
            if clash := next((name for name in _OUTPUTS if (self.path / name).exists()), None):
                raise InputError(
                    f"{self.path} holds a `{clash}` but no batch.json. Use a new folder."
                )
            return State(FORMAT, None, {}, {})
        try:
            text = file.read_text(encoding="utf-8-sig")
            if msgspec.json.decode(text, type=_Format).format != FORMAT:
                raise InputError(f"{self.path} was written by a later grader. Upgrade to open it.")
            return msgspec.json.decode(text, type=State)
        except (ValueError, msgspec.DecodeError):
            advice = "Restore it, or use a new folder with the --seed that its JSON reports show"
            raise InputError(f"{file} is damaged. {advice}.") from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Have the folder to ourselves. The system frees the lock however this process ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is using {self.path}. Wait for it to finish.") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot use {self.path} for the results: {error.strerror}.") from None
        with lock:
            self.state = self._read()
            yield

    def save(self) -> None:
        """Write the state, whole or not at all."""
        data = msgspec.json.format(msgspec.json.encode(self.state), indent=1)
        write(self.path / "batch.json", data, durable=True)

    def record(self, id_: str) -> Record:
        """What a student's last total rested on."""
        return (self.state.students or {}).get(id_, Record())

    def keep(self, name: str, data: bytes) -> Path | None:
        """Keep a file that the instructor gave. Gives the numbered copy of one that it replaces."""
        path, copy = self.path / name, None
        if path.exists() and (old := path.read_bytes()) != data:
            copies = (re.fullmatch(rf"{path.stem}-(\d+)", p.stem) for p in self.path.iterdir())
            number = 1 + max((int(match[1]) for match in copies if match), default=0)
            write(copy := path.with_stem(f"{path.stem}-{number}"), old, durable=True)
        write(path, data, durable=True)
        return copy
