"""The results folder. It keeps what one run must tell the next."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from grader.disk import write
from grader.errors import InputError
from grader.rubric import private_seed
from grader.store import Store

FORMAT = 1
_OUTPUTS = ("grades.csv", "index.html", "reports", "submissions", "evidence")
_WINDOWS_DEVICES = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)"


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """For each id, a file name that is valid and distinct on every system: the id, if it is."""
    stems: dict[str, str] = {}
    used: set[str] = set()
    for id_ in ids:
        stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$', "_", id_)
        stem = stem.encode("utf-8")[:150].decode("utf-8", "ignore")
        if stem != id_ or not stem or stem.casefold() in used or re.match(_WINDOWS_DEVICES, stem):
            stem = f"{stem.replace('.', '_')}-{hashlib.sha256(id_.encode('utf-8')).hexdigest()[:8]}"
        used.add(stem.casefold())
        stems[id_] = stem
    return stems


class Folder:
    """A results folder that this process has to itself."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = Store(folder / "evidence")
        self._file = folder / "batch.json"
        self._state: dict[str, Any] = {"format": FORMAT, "seed": None, "marks": {}}
        if not self._file.exists():
            if clash := next((name for name in _OUTPUTS if (folder / name).exists()), None):
                raise InputError(f"{folder} holds a `{clash}` but no batch.json. Use a new folder.")
            return
        try:
            self._state = json.loads(self._file.read_text(encoding="utf-8-sig"))
            if self._state["format"] != FORMAT:
                raise InputError(f"{folder} was written by a later grader. Upgrade to open it.")
            int(self._state["seed"]), dict(self._state["marks"])
        except (ValueError, KeyError, TypeError):
            advice = "Restore it, or use a new folder with the --seed that its reports show"
            raise InputError(f"{self._file} is damaged. {advice}.") from None

    def seed(self, chosen: int | None) -> int:
        """The chosen seed, or else the folder's, or else a new private one. It is kept."""
        options = (chosen, self._state["seed"], private_seed())
        seed: int = next(option for option in options if option is not None)
        self._update(seed=seed)
        return seed

    @property
    def marks(self) -> dict[str, float | None]:
        """Each student's total when a run last finished."""
        return dict(self._state["marks"])

    def finish(self, marks: dict[str, float | None]) -> None:
        """Record the totals, for the next run to compare with."""
        self._update(marks=marks)

    def _update(self, **changes: object) -> None:
        self._state |= changes
        write(self._file, json.dumps(self._state, indent=1), durable=True)


@contextmanager
def opened(folder: Path) -> Iterator[Folder]:
    """The results folder, locked. The system frees the lock however this process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait for it to finish.") from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot use {folder} for the results: {error.strerror}.") from None
    with lock:
        yield Folder(folder)
