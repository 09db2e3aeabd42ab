"""The file that one desk writes, under decisions/. Nothing else ever writes to it.

Its name is new each time that a desk opens, so two desks of one person cannot overwrite each other,
even on a drive that is synced.
"""

import secrets
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from grader.batch.folder import DECISIONS, read_if_there
from grader.common.disk import write
from grader.common.table import csv_text
from grader.marking import sheets
from grader.marking.decisions import Decision

_HEADER = csv_text([sheets.COLUMNS]).encode("utf-8-sig")


class OwnSheet:
    """One desk's file of decisions. Rows are only ever added."""

    def __init__(self, folder: Path, person: str) -> None:
        self._folder, self._person = folder, person
        self._begin()

    def _begin(self) -> None:
        self.name = f"{DECISIONS}/{self._person}-{date.today()}-{secrets.token_hex(4)}.csv"
        self._written: bytes | None = None

    def leave_if_changed(self) -> None:
        """If someone has edited the file then it is theirs, and the desk begins another."""
        if read_if_there(self._folder / self.name) != self._written:
            self._begin()

    def add(self, decisions: Sequence[Decision]) -> Path:
        """Add some rows, all or none. They are on disk when this gives the file's path."""
        data = (self._written or _HEADER) + sheets.as_rows(decisions).encode("utf-8", "replace")
        write(self._folder / self.name, data, durable=True)
        self._written = data
        return self._folder / self.name
