"""Finds and reads a results folder's files of decisions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.batch import folder as names
from grader.batch.inputs import News, given
from grader.batch.record import Record, row_key
from grader.common.digests import short_hash
from grader.common.errors import InputError
from grader.marking import sheets
from grader.marking.decisions import Decision
from grader.marking.rubric import Rubric
from grader.marking.sheets import UnfinishedRow


class AllSheets(NamedTuple):
    """What the overrides and the files under decisions/ hold."""

    decisions: list[Decision]
    problems: list[str]  # each row that cannot be read, and each file that has gone
    unfinished: dict[str, list[UnfinishedRow]]  # by file, for each that has any
    new_overrides: bytes | None  # what to keep as overrides.csv, if some were given


def paths_in(folder: Path) -> list[Path]:
    """What is under decisions/, less the litter that editors and systems leave there."""
    return (
        sorted(_inside(folder / names.DECISIONS))
        if os.path.lexists(folder / names.DECISIONS)
        else []
    )


def _inside(home: Path) -> Iterator[Path]:
    try:
        paths = [path for path in home.iterdir() if not _is_litter(path)]
    except OSError as error:
        raise InputError(f"Cannot read {home}: {error.strerror}.") from None
    for path in paths:
        yield from _inside(path) if path.is_dir() and not path.is_symlink() else [path]


def _is_litter(path: Path) -> bool:
    """A hidden CSV file is not, nor what iCloud leaves for a file that it has not fetched."""
    name = path.name.lower()
    if name.startswith(("~", "._", ".~")) or name.endswith("~"):
        return True
    is_hidden = name.startswith(".") and not name.endswith((".csv", ".icloud"))
    return is_hidden or name in ("thumbs.db", "desktop.ini")


def is_sheet(path: Path, folder: Path) -> bool:
    """Whether a file under decisions/ is read."""
    is_at_the_top = path.parent == folder / names.DECISIONS
    return is_at_the_top and path.suffix.lower() == ".csv" and not path.name.startswith(".")


def unread(folder: Path) -> dict[str, str]:
    """A digest of each file under decisions/ that is not read, by its path in the folder."""
    others = (path for path in paths_in(folder) if not is_sheet(path, folder))
    return {p.relative_to(folder).as_posix(): _digest(p) for p in others}


def _digest(path: Path) -> str:
    with suppress(InputError):
        return short_hash(given(path).data) if path.is_file() else ""
    return ""


def parts_known(record: Record, rubric: Rubric) -> list[str]:
    """What a row can give a mark for: the rubric's parts, and those of earlier rows."""
    earlier = (context.part for context in record.decisions.values() if context.part)
    return list(dict.fromkeys([*rubric.maxima, *earlier]))


def read(folder: Path, news: News, record: Record, rubric: Rubric) -> AllSheets:
    """The rows of the overrides, whether given or kept, and then those of decisions/."""
    parts, kept = parts_known(record, rubric), folder / names.OVERRIDES
    decisions: list[Decision] = []
    bad_rows: list[str] = []
    unfinished: dict[str, list[UnfinishedRow]] = {}
    tables = []
    in_force = news.overrides or ([given(kept)] if os.path.lexists(kept) else [])
    for file in in_force:
        tables.append(sheets.table_of(file.data, file.path))
        sheet, earlier = sheets.parse(tables[-1], names.OVERRIDES, parts), set(decisions)
        decisions += [decision for decision in sheet.decisions if decision not in earlier]
        bad_rows += sheet.bad_rows
        if rows := unfinished_in(sheet, rubric):
            unfinished.setdefault(names.OVERRIDES, []).extend(rows)
    new_overrides = None
    if news.overrides:
        new_overrides = sheets.joined(tables) if len(tables) > 1 else tables[0].data
    present = {names.OVERRIDES} if tables else set()
    for path in (path for path in paths_in(folder) if is_sheet(path, folder)):
        name = f"{names.DECISIONS}/{path.name}"
        present.add(name)
        try:
            sheet = sheets.parse(sheets.table_of(given(path).data, path), name, parts, path.stem)
        except InputError as error:
            sheet = sheets.Sheet([], [str(error)], [])
        decisions += sheet.decisions
        bad_rows += sheet.bad_rows
        if rows := unfinished_in(sheet, rubric):
            unfinished[name] = rows
    missing = _missing_sheets(folder, record, decisions, present)
    return AllSheets(decisions, [*missing, *bad_rows], unfinished, new_overrides)


def unfinished_in(sheet: sheets.Sheet, rubric: Rubric) -> list[UnfinishedRow]:
    """The rows that nobody would miss. A mark by hand that is still to come has its own item."""
    return [row for row in sheet.unfinished if row.task not in rubric.by_hand]


def _missing_sheets(
    folder: Path, record: Record, decisions: Sequence[Decision], present: set[str]
) -> Iterator[str]:
    """Each file that has gone with decisions that no other file holds."""
    gone = {
        key: context.sheet
        for key, context in record.decisions.items()
        if context.sheet not in present and not context.is_a_correction
    }
    held = set(map(row_key, decisions)) if gone else set()
    for name in sorted({sheet for key, sheet in gone.items() if key not in held}):
        advice = "Restore it. To withdraw them all, leave it there with only its header"
        yield f"{folder / name} is missing, and it held decisions. {advice}."
