"""The one file that a person's desk writes: decisions/NAME.csv. Rows are only ever added."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from grader.batch.decisions import sheets
from grader.batch.decisions.files import sheet_paths
from grader.batch.folder import DECISIONS, read_if_there
from grader.common.digests import short_hash
from grader.common.disk import cache_folder, write
from grader.common.table import csv_text, heading
from grader.marking.decisions import Decision

_HEADER = csv_text([sheets.COLUMNS]).encode("utf-8-sig")
_PATIENCE = 10  # seconds


class OwnSheet:
    """One person's file of decisions."""

    def __init__(self, folder: Path, name: str) -> None:
        wanted = folder / DECISIONS / f"{name}.csv"
        same = (
            path for path in sheet_paths(folder) if path.name.casefold() == wanted.name.casefold()
        )
        self.path = next(same, wanted)
        self.name = f"{DECISIONS}/{self.path.name}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out this person's other desks on this machine. The lock is not in the folder."""
        home = cache_folder("locks") or Path(tempfile.gettempdir())
        with FileLock(home / short_hash(os.fsencode(self.path.resolve())), timeout=_PATIENCE):
            yield

    def sweep(self) -> None:
        """Remove what a killed desk was writing."""
        with self.locked(), suppress(OSError):
            for path in self.path.parent.glob(".*.partial"):
                if path.name.startswith(f".{self.path.name}."):
                    path.unlink()

    def add(self, decisions: Sequence[Decision]) -> None:
        """Add some rows, all or none. They are on disk when this returns."""
        old, header = read_if_there(self.path) or _HEADER, list(sheets.COLUMNS)
        if not (old.startswith(_HEADER) and old.endswith(b"\n")):  # someone has saved it their way
            old = sheets.joined([sheets.table_of(old, self.path)])
            header = [
                heading(title).replace(" ", "_") for title in sheets.table_of(old, self.path).header
            ]
        write(self.path, old + sheets.as_rows(decisions, header).encode("utf-8"), durable=True)
