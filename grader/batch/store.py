"""The results folder. Evidence is kept under a hash of everything that it depends on."""

import hashlib
import json
import re
import secrets
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from filelock import FileLock, Timeout

from grader.disk import write
from grader.errors import InputError
from grader.model import Evidence, Files, Settings
from grader.version import hashes, version

FORMAT = 1
_OUTPUTS = ("grades.csv", "index.html", "reports", "submissions", "evidence")
_WINDOWS_DEVICES = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)"


def key(files: Files, settings: Settings) -> str:
    """The name under which the evidence for these inputs is stored."""
    inputs = json.dumps([version(), hashes(files), vars(settings)], sort_keys=True)
    return hashlib.sha256(inputs.encode("ascii")).hexdigest()[:32]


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


class Store:
    """A results folder that this process has to itself."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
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
        options = (chosen, self._state["seed"], 1 + secrets.randbelow(2**48))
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

    def save(self, name: str, evidence: Evidence) -> None:
        """Keep evidence, whole or not at all."""
        text = json.dumps({"format": FORMAT, "evidence": asdict(evidence)})
        write(self.folder / "evidence" / f"{name}.json", text, durable=True)

    def load(self, name: str) -> Evidence | None:
        """Stored evidence, or None if it is absent or damaged."""
        try:
            data = json.loads((self.folder / "evidence" / f"{name}.json").read_bytes())
            evidence: Evidence = _reader(Evidence)(data["evidence"])
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return evidence


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """The results folder, locked. The system frees the lock however this process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait for it to finish.") from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot use {folder} for the results: {error.strerror}.") from None
    with lock:
        yield Store(folder)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """A function that turns JSON data back into the type `kind`."""
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda data: kind(**{name: read(data[name]) for name, read in fields.items()})
    if get_origin(kind) not in (tuple, types.UnionType):
        return lambda data: data
    inner = _reader(get_args(kind)[0])
    if get_origin(kind) is tuple:
        return lambda data: tuple(map(inner, data))
    return lambda data: None if data is None else inner(data)
