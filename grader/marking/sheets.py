"""Files of decisions, in the overrides format: rows to Decision values, and back."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.common.errors import suggestion
from grader.common.table import (
    Table,
    as_typed,
    cell,
    csv_text,
    heading,
    no_formula,
    parse_table,
)
from grader.common.text import brief, harmless, listing, unix_lines
from grader.marking.actions import KINDS, Action, Audience, Columns, Comment, OnAMark, ShareComment
from grader.marking.cells import Cells
from grader.marking.decisions import EVERYONE, Decision

FORMAT = "1"
_FROM_THE_DESK = ("work", "out_of", "source", "replaces", "except", "saw")
COLUMNS = ("student", *Columns._fields, "reason", "by", "when", "note", *_FROM_THE_DESK)
_NOTHING = "nothing"  # in `replaces` and `saw`, where a blank means that the row does not say
_VALUES = Columns._fields[1:]
_NUMBERS = ("mark", "adjustment", "days")


class UnfinishedRow(NamedTuple):
    """A row that gives a reason for a mark, and leaves the mark blank."""

    line: int
    student: str
    task: str


class Sheet(NamedTuple):
    """What one file holds."""

    decisions: list[Decision]
    bad_rows: list[str]
    unfinished: list[UnfinishedRow]


def table_of(data: bytes, path: Path) -> Table:
    """A file of decisions, as cells."""
    wanted = "with the columns student, task, mark, adjustment and reason"
    return parse_table(data, path, lambda row: {"student", "task"} <= set(row), wanted)


def parse(table: Table, name: str, parts: Collection[str], by: str = "") -> Sheet:
    """The decisions of the file that is kept as `name`. `by` made those that do not say."""
    places = {title: table.column(title) for title in (*COLUMNS, "format")}
    sheet = Sheet([], [], [])
    for line, row in table.rows:
        place = f"{table.path} line {line}"
        cells = Cells({title: _text(cell(row, column)) for title, column in places.items()})
        try:
            if "".join(row[len(table.header) :]).strip():
                raise ValueError("it has more cells than the header. Quote text that has a comma.")
            if action := _action(cells, parts):
                if isinstance(action, Comment | ShareComment):
                    cells["reason"] = as_typed(in_lines(cell(row, places["reason"])))
                sheet.decisions.append(_decision(action, cells, by, name, place))
            elif cells["task"]:
                _refuse_a_value_under_another_heading(row, table, cells)
                if cells["reason"]:
                    unfinished = UnfinishedRow(line, cells["student"], cells["task"].lower())
                    sheet.unfinished.append(unfinished)
        except ValueError as error:
            sheet.bad_rows.append(f"{place}: {error}")
    return sheet


def _refuse_a_value_under_another_heading(row: Sequence[str], table: Table, cells: Cells) -> None:
    """A row that looks blank may have its mark in a column whose heading is not ours."""
    lacking = [title for title in (*_VALUES, "reason") if table.column(title) is None]
    is_a_comment = cells["task"].lower().startswith(Comment.word)
    has_no_place = "reason" in lacking if is_a_comment else set(_NUMBERS) <= set(lacking)
    for title, text in zip(map(heading, table.header), row, strict=False):
        is_unread = text.strip() and title not in (*COLUMNS, "format")
        if is_unread and (hint := suggestion(title, lacking)):
            raise ValueError(f"the column `{brief(title, 40)}` is not read.{hint}")
    if has_no_place:
        wanted = "reason" if is_a_comment else " or ".join(_NUMBERS)
        raise ValueError(f"the file has no column for what it decides: {wanted}.")


def _text(text: str) -> str:
    return text and as_typed(one_line(text))


def one_line(text: str) -> str:
    """Typed text, as a cell keeps it."""
    return in_lines(text).replace("\n", " ")


def in_lines(text: str) -> str:
    """The same for a comment, which keeps its line breaks."""
    return harmless(unix_lines(text)).strip()


def _decision(action: Action, cells: Cells, by: str, sheet: str, place: str) -> Decision:
    if action.audience != Audience.STAFF and not cells["reason"]:
        raise ValueError("give a reason. It is shown in the student's report.")
    if not cells["student"]:
        raise ValueError("name the student.")
    if action.audience == Audience.CLASS and cells["student"] != EVERYONE:
        raise ValueError(f"it is about the whole class, so `student` must be {EVERYONE}.")
    return Decision(
        re.sub(r"^(\d+)\.0$", r"\1", cells["student"]),  # as a spreadsheet may write an id
        action,
        reason=cells["reason"],
        by=cells["by"] or by,
        when=cells.when(),
        note=cells["note"],
        work=cells["work"],
        out_of=cells.number("out_of"),
        replaces=_ids_in(cells["replaces"]),
        saw=_ids_in(cells["saw"]),
        sheet=sheet,
        place=place,
    )


def _as_ids(ids: Sequence[str] | None) -> str:
    """Each has a `#`, as a spreadsheet would take a bare id such as 12e45678 for a number."""
    return "" if ids is None else " ".join(f"#{id_}" for id_ in ids) or _NOTHING


def _ids_in(text: str) -> tuple[str, ...] | None:
    ids = (word.removeprefix("#") for word in text.lower().split())
    return tuple(id_ for id_ in ids if id_ != _NOTHING) if text else None


def _action(cells: Cells, parts: Collection[str]) -> Action | None:
    """What a row decides, or None if it is still to be filled in."""
    if cells["format"] not in ("", FORMAT):
        raise ValueError(f"format {cells['format']} needs a later grader.")
    task = cells["task"].lower()
    word, _, name = cells["task"].partition(" ")
    word, name = word.lower(), name.strip()
    kinds = _kinds_for(word, name)
    # A rubric may have a mark by hand called `hold`. With `out_of`, an earlier rubric had the part.
    if task in parts or (cells["out_of"] and not kinds):
        word, name, kinds = task, task, [kind for kind in KINDS if issubclass(kind, OnAMark)]
    if kinds:
        _refuse_other_columns(word, kinds[0].takes, cells)
        return next(filter(None, (kind.parse(name, cells) for kind in kinds)), None)
    if not task and not any(cells[column] for column in (*_VALUES, "reason")):
        return None
    choices = [*parts, *(kind.word for kind in KINDS if kind.word and not kind.needs_a_name)]
    hint = suggestion(task, choices)
    raise ValueError(f"the task `{brief(task, 40)}` is not one of {', '.join(choices)}.{hint}")


def _kinds_for(word: str, name: str) -> list[type[Action]]:
    alike = (kind for kind in KINDS if word and kind.word == word)
    return [kind for kind in alike if kind.may_have_a_name or kind.needs_a_name == bool(name)]


def _refuse_other_columns(task: str, takes: Sequence[str], cells: Cells) -> None:
    for column in _VALUES:
        if cells[column] and column not in takes:
            allowed = listing(takes) or "only words"
            raise ValueError(f"a row for {task} takes {allowed}, and not `{column}`.")


def cells_of(decision: Decision) -> dict[str, str]:
    """A decision as the row that `parse` reads it from."""
    action = decision.action
    texts = {"student": decision.student, "note": decision.note}
    first_line, *more_lines = decision.reason.split("\n")
    return {
        **{name: _written(value) for name, value in action.columns._asdict().items()},
        **{name: no_formula(text) for name, text in texts.items()},
        "reason": "\n".join([no_formula(first_line), *more_lines]),
        "by": no_formula(decision.by),
        "when": decision.when.isoformat(" ") if decision.when else "",
        "work": decision.work,
        "out_of": _written(decision.out_of),
        "replaces": _as_ids(decision.replaces),
        "saw": _as_ids(decision.saw),
        **action.more_cells,
    }


def _written(value: str | float | None) -> str:
    return "" if value is None else str(value).removesuffix(".0")


def as_rows(decisions: Sequence[Decision]) -> str:
    """Some decisions as lines of CSV, for a file whose header is COLUMNS."""
    return csv_text([row.get(title, "") for title in COLUMNS] for row in map(cells_of, decisions))


def joined(tables: Sequence[Table]) -> bytes:
    """One file with the rows of them all, and every column that any has.

    A row that an earlier file already has is there once.
    """
    named = [[(heading(t).replace(" ", "_"), n) for n, t in enumerate(e.header)] for e in tables]
    header = list(dict.fromkeys([*COLUMNS, *(title for each in named for title, _ in each)]))
    rows: list[tuple[str, ...]] = []
    for table, titles in zip(tables, named, strict=True):
        places, earlier = dict(titles), set(rows)
        own = (tuple(cell(row, places.get(title)) for title in header) for _, row in table.rows)
        rows += [row for row in own if row not in earlier]
    return csv_text([header, *rows]).encode("utf-8-sig")
