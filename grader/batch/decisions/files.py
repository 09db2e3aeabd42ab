"""Finds and reads a results folder's files of decisions."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.batch import folder as names
from grader.batch.decisions import sheets
from grader.batch.decisions.attribution import row_key
from grader.batch.inputs import News, given
from grader.batch.record import Record
from grader.common.errors import InputError
from grader.common.text import first_few
from grader.marking.decisions import Decision
from grader.marking.rubric import Rubric


class AllSheets(NamedTuple):
    """What the overrides and the files under decisions/ hold."""

    decisions: list[Decision]
    problems: list[str]  # each row that cannot be read, and each file that has gone
    new_overrides: bytes | None  # what to keep as overrides.csv, if some were given


def sheet_paths(folder: Path) -> list[Path]:
    """The files under decisions/, less those that editors and sync tools leave there."""
    home = folder / names.DECISIONS
    if not os.path.lexists(home):
        return []
    try:
        return sorted(path for path in home.iterdir() if not path.name.startswith((".", "~")))
    except OSError as error:
        raise InputError(f"Cannot read {home}: {error.strerror}.") from None


def is_sheet(path: Path) -> bool:
    """Whether a file under decisions/ is read."""
    return path.suffix.lower() == ".csv"


def notices(folder: Path) -> Iterator[str]:
    """What to say of the files under decisions/ that are not read."""
    if others := [path.name for path in sheet_paths(folder) if not is_sheet(path)]:
        yield f"Only CSV files in {names.DECISIONS}/ are read, and not {first_few(others)}."


def parts_known(record: Record, rubric: Rubric) -> list[str]:
    """What a row can give a mark for: the rubric's parts, and those of earlier rows."""
    earlier = (context.part for context in record.decisions.values() if context.part)
    return list(dict.fromkeys([*rubric.maxima, *earlier]))


def read(folder: Path, news: News, record: Record, rubric: Rubric) -> AllSheets:
    """The rows of the overrides, whether given or kept, and then those of decisions/."""
    parts, kept = parts_known(record, rubric), folder / names.OVERRIDES
    decisions: list[Decision] = []
    bad_rows: list[str] = []
    tables = []
    for file in news.overrides or ([given(kept)] if os.path.lexists(kept) else []):
        tables.append(sheets.table_of(file.data, file.path))
        sheet, earlier = sheets.parse(tables[-1], names.OVERRIDES, parts), set(decisions)
        decisions += [decision for decision in sheet.decisions if decision not in earlier]
        bad_rows += sheet.bad_rows
    new_overrides = None
    if news.overrides:
        new_overrides = sheets.joined(tables) if len(tables) > 1 else tables[0].data
    present = {names.OVERRIDES} if tables else set()
    for path in filter(is_sheet, sheet_paths(folder)):
        name = f"{names.DECISIONS}/{path.name}"
        present.add(name)
        try:
            sheet = sheets.parse(sheets.table_of(given(path).data, path), name, parts, path.stem)
        except InputError as error:
            sheet = sheets.Sheet([], [str(error)])
        decisions += sheet.decisions
        bad_rows += sheet.bad_rows
    missing = _missing_sheets(folder, record, decisions, present)
    return AllSheets(decisions, [*missing, *bad_rows], new_overrides)


def _missing_sheets(
    folder: Path, record: Record, decisions: Sequence[Decision], present: set[str]
) -> Iterator[str]:
    """Each file that has gone with decisions that no other file holds."""
    gone = {
        key: context.sheet
        for key, context in record.decisions.items()
        if context.sheet not in present
    }
    held = set(map(row_key, decisions)) if gone else set()
    for name in sorted({sheet for key, sheet in gone.items() if key not in held}):
        advice = "Restore it. To withdraw them all, leave it there with only its header"
        yield f"{folder / name} is missing, and it held decisions. {advice}."
