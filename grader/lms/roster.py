"""A roster says whose each hand-in is: the grader's own two columns, or Canvas's groups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grader.common.errors import InputError
from grader.common.table import Table, as_typed, cell, csv_text, heading, no_formula, parse_table
from grader.common.text import brief
from grader.lms.system import Gradebook, Id, IdKind, Row, Sender, letters


class RosterRow(NamedTuple):
    """One row: a hand-in or a group, and one student of it."""

    hand_in: str
    student: str
    place: str = ""
    is_canvas_user: bool = False  # whether `student` is that kind of id, and no other

    def rows(self, book: Gradebook) -> list[Row]:
        """The rows that the student could be."""
        if self.is_canvas_user:
            return book.with_id(Id(IdKind.USER, self.student))
        return book.called(self.student)


@dataclass(frozen=True)
class Roster:
    """The rows of a roster, by the hand-in's name or else by the Canvas group's."""

    entries: Mapping[str, Sequence[RosterRow]] = field(default_factory=dict)
    is_canvas: bool = False

    @property
    def pairs(self) -> set[tuple[str, str]]:
        """Each row's hand-in and student."""
        return {entry[:2] for entries in self.entries.values() for entry in entries}

    def students_of(self, id_: str, sender: Sender) -> Sequence[RosterRow]:
        """The rows for the hand-in with this id in grades.csv. Empty if there are none."""
        if not self.is_canvas:
            return self.entries.get(heading(id_), ())
        # Canvas names a group's hand-in after the group, with the id of one of its members.
        readings = zip(sender.names, sender.numbers, strict=True)
        if sender.id.kind == IdKind.USER:
            for name, user in readings:
                group = self.entries.get(letters(name), ())
                own = {entry.hand_in for entry in group if entry.student == user}
                if own:
                    return [entry for entry in group if entry.hand_in in own]
        return ()


def is_header(headings: list[str]) -> bool:
    """Whether these are the headings of a roster."""
    return _is_canvas(headings) or {"hand in", "student"} <= {_plain(h) for h in headings}


def _plain(title: str) -> str:
    return heading(title).replace("-", " ")


def _is_canvas(headings: Iterable[str]) -> bool:
    return {"canvas user id", "group name"} <= set(headings)


def parse(data: bytes, path: Path) -> Roster:
    """The roster in these bytes. A row that is not filled in yet is passed over."""
    wanted = "with the columns hand_in and student, nor that of Canvas's export of groups"
    table = parse_table(data, path, is_header, wanted)
    is_canvas = _is_canvas(map(heading, table.header))
    hand_in = table.column("group name") if is_canvas else table.column("hand in", "hand-in")
    student = table.column("canvas user id" if is_canvas else "student")
    entries = defaultdict(list)
    for line, cells in table.rows:
        _refuse_extra_cells(table, line, cells)
        place = f"{path} line {line}"
        entry = RosterRow(_name(cells, hand_in), _name(cells, student), place, is_canvas)
        if entry.hand_in and entry.student:
            entries[letters(entry.hand_in) if is_canvas else heading(entry.hand_in)].append(entry)
    return Roster(dict(entries), is_canvas)


def _refuse_extra_cells(table: Table, line: int, cells: list[str]) -> None:
    if "".join(cells[len(table.header) :]).strip():
        advice = "Put quotes round a name with a comma"
        raise InputError(f"{table.path} line {line} has more cells than the header. {advice}.")


def _name(cells: list[str], column: int | None) -> str:
    return re.sub(
        r"^(\d+)\.0$", r"\1", as_typed(brief(cell(cells, column)))
    )  # as a spreadsheet writes


def to_fill(rows: Iterable[tuple[str, str, str, str]]) -> bytes:
    """A roster of hand-ins, each with its student if that is known, its name and who it may be."""
    header = ("hand_in", "student", "name_in_download", "may_be")
    return csv_text([header, *([no_formula(text) for text in row] for row in rows)]).encode(
        "utf-8-sig"
    )
