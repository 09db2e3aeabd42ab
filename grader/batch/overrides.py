"""The instructor's CSV of decisions that outrank the grader's."""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import FILES
from grader.errors import InputError, suggestion
from grader.model import Override
from grader.rubric import Rubric
from grader.table import Table, cell, parse_number, read_table
from grader.text import harmless, listing, number, unix_lines

FORMAT = "1"
COLUMNS = ("student", "task", "mark", "adjustment", "days", "file", "line", "reason")
# For each special value of `task`, the columns that it takes.
_TAKES = {"extension": ["days"], "late": ["days"], "cap": ["mark"], "comment": ["file", "line"]}


class Decision(NamedTuple):
    """An override, and where it was read."""

    override: Override
    place: str


def read(paths: Sequence[Path], rubric: Rubric) -> list[Decision]:
    """The decisions in these files. One that an earlier file already has counts once."""
    decisions: list[Decision] = []
    wanted = "with the columns student, task, mark, adjustment and reason"
    for path in paths:
        earlier = {decision.override for decision in decisions}
        table = read_table(path, lambda row: {"student", "task"} <= set(row), wanted)
        for line, row in table.rows:
            try:
                override = _override(table, row, rubric)
            except ValueError as error:
                raise InputError(f"{path} line {line}: {error}") from None
            if override not in earlier:
                decisions.append(Decision(override, f"{path} line {line}"))
    return decisions


def _override(table: Table, row: list[str], rubric: Rubric) -> Override:
    cells = {name: _one_line(cell(row, table.column(name))) for name in (*COLUMNS, "format")}
    if cells["format"] not in ("", FORMAT):
        raise ValueError(f"format {cells['format']} needs a later grader.")
    if "".join(row[len(table.header) :]).strip():
        raise ValueError("it has more cells than the header. Put quotes round text with a comma.")
    most = {**rubric.parts, **rubric.by_hand, "total": rubric.maximum}
    if (task := cells["task"].lower()) not in (choices := [*most, *_TAKES]):
        raise ValueError(
            f"the task `{task}` is not one of {', '.join(choices)}.{suggestion(task, choices)}"
        )
    takes = _TAKES.get(task, ["mark", "adjustment"])
    given = [name for name in COLUMNS[2:-1] if cells[name]]
    if extra := [name for name in given if name not in takes]:
        raise ValueError(f"a row for {task} takes {listing(takes)}, and not `{extra[0]}`.")
    if task == "comment" and len(given) == 1:
        raise ValueError("give both a file and a line, or neither.")
    if task != "comment" and len(given) != 1:
        raise ValueError(
            "give either a mark or an adjustment." if takes[1:] else f"give `{takes[0]}`."
        )
    mark, adjustment, days, line = (
        _number(cells[n]) for n in ("mark", "adjustment", "days", "line")
    )
    top = most.get(task, rubric.maximum)
    if mark is not None and (cells["mark"][0] == "+" or not 0 <= mark <= top):
        limit = f"a mark for {task} is from 0 to {number(top)}, not {cells['mark']}"
        raise ValueError(f"{limit}. To add or take away, use the adjustment column.")
    if days is not None and not 0 <= days <= 3650:
        raise ValueError(f"`days` is from 0 to 3650, not {cells['days']}.")
    if line is not None and (line < 1 or line != int(line)):
        raise ValueError(f"`line` is a line's number, not {cells['line']}.")
    if (file := cells["file"].lower()) not in ("", *FILES):
        raise ValueError(f"`file` is one of {listing(FILES)}, not {cells['file']}.")
    if not cells["reason"]:
        raise ValueError("give a reason. It is shown in the student's report.")
    place = (file, int(line)) if line else (None, None)
    student = re.sub(r"^(\d+)\.0$", r"\1", cells["student"])  # as a spreadsheet may write an id
    return Override(student, task, mark, adjustment, cells["reason"], days, *place)


def _one_line(text: str) -> str:
    return harmless(unix_lines(text)).replace("\n", " ")


def _number(text: str) -> float | None:
    value = parse_number(text) if text else None
    if text and value is None:
        raise ValueError(f"`{text}` is not a number.")
    return value


def clashes(override: Override, earlier: Sequence[Override]) -> bool:
    """Whether `override` would undo one of a student's earlier rows."""
    sets = override.mark is not None or override.days is not None
    return sets and any(other.task == override.task for other in earlier)


def digest(override: Override) -> str:
    """What tells one of a student's decisions from another, however the student is named."""
    fields = [value for name, value in vars(override).items() if name != "student"]
    text = repr([float(value) if isinstance(value, int) else value for value in fields])
    return hashlib.sha256(text.encode("utf-8")).hexdigest()[:12]


def as_csv(overrides: Sequence[Override]) -> bytes:
    """One file that holds all of these."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([getattr(override, name) for name in COLUMNS] for override in overrides)
    return text.getvalue().encode("utf-8-sig")
