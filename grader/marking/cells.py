"""The cells of one row of decisions, as values. One that is wrong raises a ValueError."""

import json
from contextlib import suppress
from datetime import datetime

import msgspec

from grader.assignment.tasks import FILES
from grader.common.table import parse_number
from grader.common.text import brief, listing

MOST_DAYS = 3650
_YEARS = range(2000, 2200)
_DATES = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d %B %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def deadline_in(text: str) -> datetime:
    """A date with its time of day.

    >>> deadline_in("2026-03-12T16:00")
    datetime.datetime(2026, 3, 12, 16, 0)
    """
    with suppress(ValueError):
        deadline = datetime.strptime(text.upper().replace("T", " "), "%Y-%m-%d %H:%M")
        if deadline.year in _YEARS:
            return deadline
    raise ValueError(f"`{brief(text, 40)}` is not a deadline. Write it as 2026-03-09 16:00.")


class Cells(dict[str, str]):
    """The text of each cell, by the name of its column."""

    def number(self, column: str) -> float | None:
        """The number in a cell, or None if it is blank."""
        text = self[column]
        value = parse_number(text) if text else None
        if text and value is None:
            raise ValueError(f"`{brief(text, 40)}` is not a number.")
        return value

    def mark(self) -> float | None:
        mark, text = self.number("mark"), self["mark"]
        if mark is not None and (mark < 0 or text.startswith("+")):
            advice = "To add or take away, use the adjustment column"
            raise ValueError(f"a mark is from 0 up, and has no sign, unlike {text}. {advice}.")
        return mark

    def days(self) -> float:
        days = self.number("days")
        if days is None:
            raise ValueError("give `days`.")
        if not 0 <= days <= MOST_DAYS:
            raise ValueError(f"`days` is from 0 to {MOST_DAYS}, not {self['days']}.")
        return days

    def file(self) -> str:
        if self["file"].lower() not in FILES:
            raise ValueError(f"`file` is one of {listing(FILES)}, not `{brief(self['file'], 40)}`.")
        return self["file"].lower()

    def line(self) -> int:
        line = self.number("line") or 0
        if line < 1 or line != int(line):
            raise ValueError(f"`line` is a line's number, not {self['line']}.")
        return int(line)

    def source(self) -> bytes:
        with suppress(ValueError, RecursionError):
            if isinstance(source := json.loads(self["source"]), str):
                return source.encode("utf-8", "replace")
        raise ValueError("`source` is damaged. Remove the row, and mend the file again.")

    def exceptions(self) -> tuple[str, ...]:
        try:
            return msgspec.json.decode(self["except"] or "[]", type=tuple[str, ...])
        except msgspec.DecodeError:
            raise ValueError('`except` is a list of ids, such as ["4821", "4822"].') from None

    def when(self) -> datetime | None:
        """A time. One without a zone is in this machine's."""
        text = self["when"]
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
