"""Evidence on disk, under a hash of everything that can change it. `check` and `batch` share it."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec

from grader.common.digests import hashes, sha256, short_hash
from grader.common.disk import cache_folder, write
from grader.evidence.model import Evidence, Files, Settings
from grader.evidence.version import engine, version

FORMAT = 2
MOST_BYTES = 10 << 20  # in the store that `check` keeps


class Result(Protocol):
    """What can be stored: a submission's evidence, or one run of one task."""

    @property
    def isolation(self) -> str: ...
    @property
    def timed_out(self) -> bool: ...


R = TypeVar("R", bound=Result)


class _Entry(msgspec.Struct):
    format: int
    digest: str  # of the key and the evidence, so that no damaged or misplaced entry is believed
    evidence: msgspec.Raw


def key(files: Files, settings: Settings, *subject: object) -> str:
    """The name for the result of running `subject` on these files."""
    relevant = replace(settings, require_isolation=False)  # `load` sees to that one
    inputs = msgspec.json.encode([engine(settings.imports), hashes(files), relevant, subject])
    return short_hash(inputs, length=32)


def evidence_key(files: Files, settings: Settings, only: Collection[str]) -> str:
    """The name for the evidence on these tasks of a submission."""
    return key(files, settings, sorted(only))


def _digest(name: str, data: bytes) -> str:
    return sha256(name.encode("ascii") + data)


@dataclass(frozen=True)
class Store:
    """A folder of results."""

    folder: Path
    keeps_timeouts: bool = True  # an instructor's marks must not change from one run to the next
    fresh: bool = False  # whether to ignore what is there

    def load(self, name: str, kind: type[R], settings: Settings) -> R | None:
        """A stored result, or None if it is absent, damaged or had too little isolation."""
        if self.fresh:
            return None
        try:
            data = (self.folder / f"{name}.json").read_bytes()
            entry = msgspec.json.decode(data, type=_Entry)
            if entry.format != FORMAT or entry.digest != _digest(name, bytes(entry.evidence)):
                return None
            result = msgspec.json.decode(entry.evidence, type=kind)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            return None
        too_weak = settings.require_isolation and result.isolation not in ("full", "none")
        return None if too_weak else result

    def save(self, name: str, result: Result, durable: bool = False) -> None:
        """Keep a result, whole or not at all."""
        path = self.folder / f"{name}.json"
        if result.timed_out and not self.keeps_timeouts:
            path.unlink(missing_ok=True)
            return
        data = msgspec.json.encode(result)
        entry = _Entry(FORMAT, _digest(name, data), msgspec.Raw(data))
        write(path, msgspec.json.encode(entry), durable)

    def evidence(self, files: Files, settings: Settings, only: Collection[str]) -> Evidence | None:
        """The evidence on these tasks of a submission, as this version of the grader gives it."""
        return self.evidence_named(evidence_key(files, settings, only), settings)

    def evidence_named(self, name: str, settings: Settings) -> Evidence | None:
        """The evidence that is stored under `name`, whichever Python made it."""
        stored = self.load(name, Evidence, settings)
        return stored and replace(stored, version=version())

    def keep(self, files: Files, settings: Settings, evidence: Evidence) -> None:
        """Store a submission's evidence for `evidence` to find, unless the grader was at fault."""
        if evidence.complete:
            name = evidence_key(files, settings, [task.id for task in evidence.tasks])
            self.save(name, evidence, durable=self.keeps_timeouts)

    def prune(self) -> None:
        """Delete the oldest entries, until the rest take no more than MOST_BYTES."""
        with suppress(OSError), os.scandir(self.folder) as listing:
            entries = [(entry.stat(), entry.path) for entry in listing if entry.is_file()]
            room = MOST_BYTES
            for details, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                room -= max(details.st_size, 4096)
                if room < 0:
                    os.unlink(path)


def personal(fresh: bool) -> Store | None:
    """The store that `check` keeps for this user alone, if there is somewhere to keep it."""
    folder = cache_folder("evidence")
    return Store(folder, keeps_timeouts=False, fresh=fresh) if folder else None
