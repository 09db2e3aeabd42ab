"""Files of decisions, in the overrides format: rows to Decision values, and back."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.assignment.tasks import FILES
from grader.common.errors import suggestion
from grader.common.table import (
    Table,
    as_typed,
    cell,
    csv_text,
    heading,
    no_formula,
    parse_number,
    parse_table,
)
from grader.common.text import brief, harmless, listing, unix_lines
from grader.marking import decisions as kinds
from grader.marking.decisions import Action, Columns, Decision

FORMAT = "1"
_FROM_THE_DESK = ("work", "out_of", "source", "replaces", "except")
COLUMNS = ("student", *Columns._fields, "reason", "by", "when", "note", *_FROM_THE_DESK)
_NOTHING = "nothing"  # in `replaces`, where a blank means that the row does not say
MOST_DAYS = 3650
_VALUES = Columns._fields[1:]
# For each word that can begin `task`, the columns that it takes.
_TAKES: Mapping[str, Sequence[str]] = {
    "extension": ["days"],
    "late": ["days"],
    "cap": ["mark"],
    "comment": ["file", "line"],
    "note": [],
    "hold": [],
    "mend": ["file"],
}
_TAKES_AFTER_A_NAME: Mapping[str, Sequence[str]] = {
    "settle": [],
    "replace": [],
    "withdraw": [],
    "owner": [],
    "use": ["file"],
    "comment": ["file", "line"],
    "share": ["adjustment"],
    "credit": ["mark"],
    "advise": [],
}
_DATES = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d %B %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
Cells = Mapping[str, str]


class Sheet(NamedTuple):
    """What one file holds."""

    decisions: list[Decision]
    bad_rows: list[str]


def table_of(data: bytes, path: Path) -> Table:
    """A file of decisions, as cells."""
    wanted = "with the columns student, task, mark, adjustment and reason"
    return parse_table(data, path, lambda row: {"student", "task"} <= set(row), wanted)


def parse(table: Table, name: str, parts: Collection[str], by: str = "") -> Sheet:
    """The decisions of the file that is kept as `name`. `by` made those that do not say."""
    places = {title: table.column(title) for title in (*COLUMNS, "format")}
    sheet = Sheet([], [])
    for line, row in table.rows:
        place = f"{table.path} line {line}"
        cells = {title: _text(cell(row, column)) for title, column in places.items()}
        try:
            if "".join(row[len(table.header) :]).strip():
                raise ValueError("it has more cells than the header. Quote text that has a comma.")
            if action := _action(cells, parts):
                if isinstance(action, kinds.Comment | kinds.ShareComment):
                    cells["reason"] = as_typed(in_lines(cell(row, places["reason"])))
                sheet.decisions.append(_decision(action, cells, by, name, place))
        except ValueError as error:
            sheet.bad_rows.append(f"{place}: {error}")
    return sheet


def _text(text: str) -> str:
    return text and as_typed(one_line(text))


def one_line(text: str) -> str:
    """Typed text, as a cell keeps it."""
    return in_lines(text).replace("\n", " ")


def in_lines(text: str) -> str:
    """The same for a comment, which keeps its line breaks."""
    return harmless(unix_lines(text)).strip()


def _decision(action: Action, cells: Cells, by: str, sheet: str, place: str) -> Decision:
    if isinstance(action, kinds.Shown | kinds.ForEveryone) and not cells["reason"]:
        raise ValueError("give a reason. It is shown in the student's report.")
    if not cells["student"]:
        raise ValueError("name the student.")
    if isinstance(action, kinds.ForEveryone) and cells["student"] != kinds.EVERYONE:
        raise ValueError(f"it is about the whole class, so `student` must be {kinds.EVERYONE}.")
    return Decision(
        re.sub(r"^(\d+)\.0$", r"\1", cells["student"]),  # as a spreadsheet may write an id
        action,
        reason=cells["reason"],
        by=cells["by"] or by,
        when=_when(cells["when"]),
        note=cells["note"],
        work=cells["work"],
        out_of=_number(cells["out_of"]),
        replaces=_replaced(cells["replaces"]),
        sheet=sheet,
        place=place,
    )


def _replaced(text: str) -> tuple[str, ...] | None:
    ids = (word.removeprefix("#") for word in text.lower().split())
    return tuple(id_ for id_ in ids if id_ != _NOTHING) if text else None


def _action(cells: Cells, parts: Collection[str]) -> Action | None:
    """What a row decides, or None if it is still to be filled in."""
    if cells["format"] not in ("", FORMAT):
        raise ValueError(f"format {cells['format']} needs a later grader.")
    task = cells["task"].lower()
    word, _, name = cells["task"].partition(" ")
    word, name = word.lower(), name.strip()
    if task in parts:  # even `hold`, which a rubric may have as a mark by hand
        return _on_a_mark(task, cells)
    if task in _TAKES:
        _refuse_other_columns(task, _TAKES[task], cells)
        return _plain_action(task, cells)
    if word in _TAKES_AFTER_A_NAME and name:
        _refuse_other_columns(word, _TAKES_AFTER_A_NAME[word], cells)
        return _named_action(word, name, cells)
    if cells["out_of"]:  # the desk wrote it, under a rubric that had this part
        return _on_a_mark(task, cells)
    if not task and not any(cells[column] for column in (*_VALUES, "reason")):
        return None
    choices = [*parts, *(choice for choice in _TAKES if choice != "mend")]
    hint = suggestion(task, choices)
    raise ValueError(f"the task `{brief(task, 40)}` is not one of {', '.join(choices)}.{hint}")


def _refuse_other_columns(task: str, takes: Sequence[str], cells: Cells) -> None:
    for column in _VALUES:
        if cells[column] and column not in takes:
            allowed = listing(takes) or "only words"
            raise ValueError(f"a row for {task} takes {allowed}, and not `{column}`.")


def _on_a_mark(part: str, cells: Cells) -> Action | None:
    _refuse_other_columns(part, ["mark", "adjustment"], cells)
    mark, amount = _mark(cells), _number(cells["adjustment"])
    if mark is not None and amount is not None:
        raise ValueError("give either a mark or an adjustment.")
    if mark is not None:
        return kinds.SetMark(part, mark)
    if amount is None:
        return None
    return kinds.Adjust(part, amount) if amount else kinds.Confirm(part)


def _plain_action(task: str, cells: Cells) -> Action | None:
    match task:
        case "extension":
            return kinds.Extend(parse_days(cells["days"]))
        case "late":
            return kinds.SetLateness(parse_days(cells["days"]))
        case "cap":
            mark = _mark(cells)
            return None if mark is None else kinds.Cap(mark)
        case "note":
            return kinds.Note() if cells["note"] or cells["reason"] else None
        case "hold":
            return kinds.Hold()
        case "mend":
            return kinds.Mend(_file(cells), _source(cells["source"]))
    comment = _comment(cells)
    return comment if comment.file or cells["reason"] else None


def _comment(cells: Cells, shared: str = "") -> kinds.Comment:
    if bool(cells["file"]) != bool(cells["line"]):
        raise ValueError("give both a file and a line, or neither.")
    if cells["file"]:
        return kinds.Comment(_file(cells), _line(cells["line"]), shared)
    return kinds.Comment(shared=shared)


def _named_action(word: str, name: str, cells: Cells) -> Action:
    match word:
        case "settle":
            return kinds.Settle(name.lower())
        case "replace":
            return kinds.ReplaceGrade(name.lower())
        case "withdraw":
            return kinds.Withdraw(name.lower())
        case "use":
            return kinds.UseFile(_file(cells), name.lower())
        case "comment":
            return _comment(cells, name.lower())
        case "share":
            return _shared_comment(name.lower(), cells)
        case "credit":
            return kinds.CreditMistake(name, _percent(cells), _exceptions(cells["except"]))
        case "advise":
            return kinds.CommentOnMistake(name, _exceptions(cells["except"]))
    return kinds.Owner(kinds.NOBODY if name.lower() == kinds.NOBODY else name)


def _shared_comment(name: str, cells: Cells) -> kinds.ShareComment:
    key, _, part = name.partition(" ")
    amount = _number(cells["adjustment"]) or 0
    if amount > 0 or bool(part) != bool(amount):
        raise ValueError("to give a comment a cost, give both a mark by hand and a minus number.")
    return kinds.ShareComment(key, kinds.Cost(part, -amount) if amount else None)


def _percent(cells: Cells) -> float:
    percent = _mark(cells)
    if percent is None or percent > 100:
        raise ValueError("give a percentage from 0 to 100, as the `mark`.")
    return percent


def _exceptions(text: str) -> tuple[str, ...]:
    try:
        return msgspec.json.decode(text or "[]", type=tuple[str, ...])
    except msgspec.DecodeError:
        raise ValueError('`except` is a list of ids, such as ["4821", "4822"].') from None


def _number(text: str) -> float | None:
    value = parse_number(text) if text else None
    if text and value is None:
        raise ValueError(f"`{brief(text, 40)}` is not a number.")
    return value


def _mark(cells: Cells) -> float | None:
    mark = _number(cells["mark"])
    if mark is not None and (mark < 0 or cells["mark"].startswith("+")):
        advice = "To add or take away, use the adjustment column"
        raise ValueError(f"a mark is from 0 up, and has no sign, unlike {cells['mark']}. {advice}.")
    return mark


def parse_days(text: str) -> float:
    """A number of days. If it is not one, a ValueError."""
    days = _number(text)
    if days is None:
        raise ValueError("give `days`.")
    if not 0 <= days <= MOST_DAYS:
        raise ValueError(f"`days` is from 0 to {MOST_DAYS}, not {text}.")
    return days


def _line(text: str) -> int:
    line = _number(text) or 0
    if line < 1 or line != int(line):
        raise ValueError(f"`line` is a line's number, not {text}.")
    return int(line)


def _file(cells: Cells) -> str:
    if cells["file"].lower() not in FILES:
        raise ValueError(f"`file` is one of {listing(FILES)}, not `{brief(cells['file'], 40)}`.")
    return cells["file"].lower()


def _source(text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(source := json.loads(text), str):
            return source
    raise ValueError("`source` is damaged. Remove the row, and mend the file again.")


def _when(text: str) -> datetime | None:
    """A time. One without a zone is in this machine's."""
    if not text:
        return None
    with suppress(ValueError, OverflowError, OSError):
        when = datetime.fromisoformat(text)
        return when if when.tzinfo else when.astimezone()
    readings = set()
    for form in (date + time for date in _DATES for time in _TIMES):
        with suppress(ValueError, OverflowError, OSError):
            readings.add(datetime.strptime(text, form).astimezone())
    if len(readings) == 1:
        return readings.pop()
    problem = "could be either of two dates" if readings else "is not a time"
    raise ValueError(f"`when` {problem}: `{brief(text, 40)}`. Write it as 2026-03-09 16:00.")


def cells_of(decision: Decision) -> dict[str, str]:
    """A decision as the row that `parse` reads it from."""
    action = decision.action
    texts = {"student": decision.student, "note": decision.note}
    first_line, *more_lines = decision.reason.split("\n")
    # A spreadsheet would take a bare id such as 12e45678 for a number.
    replaced = " ".join(f"#{id_}" for id_ in decision.replaces or ()) or _NOTHING
    return {
        **{name: _written(value) for name, value in kinds.columns(action)._asdict().items()},
        **{name: no_formula(text) for name, text in texts.items()},
        "reason": "\n".join([no_formula(first_line), *more_lines]),
        "by": no_formula(decision.by),
        "when": decision.when.isoformat(" ") if decision.when else "",
        "work": decision.work,
        "out_of": _written(decision.out_of),
        "source": json.dumps(action.source) if isinstance(action, kinds.Mend) else "",
        "replaces": "" if decision.replaces is None else replaced,
        "except": json.dumps(action.exceptions) if isinstance(action, kinds.OnAMistake) else "",
    }


def _written(value: str | float | None) -> str:
    return "" if value is None else str(value).removesuffix(".0")


def as_rows(decisions: Sequence[Decision]) -> str:
    """Some decisions as lines of CSV, for a file whose header is COLUMNS."""
    return csv_text([row[title] for title in COLUMNS] for row in map(cells_of, decisions))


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
