"""Brightspace: `STUDENT-ASSIGNMENT - Name - TIME`, as a folder or as the start of a file's name."""

import re
from collections.abc import Sequence
from datetime import datetime

from grader.intake.entries import Entry
from grader.lms.system import Claim, Gradebook, Id, IdKind, Lms

_FIELD = r"(?:(?! - ).)"  # one character, short of the next separator
_ENTRY = re.compile(
    rf"(?s)(?P<id>\d+)-\d+ - (?P<name>.+?) - "
    rf"(?P<time>{_FIELD}*?\b20\d\d\b{_FIELD}*?\d{_FIELD}*)(?: - (?P<inner>.+))?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(
    r"(?:(?P<month>[a-z]+)\.? (?P<day>\d\d?)|(?P<day_first>\d\d?) (?P<month_second>[a-z]+)\.?),? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?: ?(?P<half>[ap])\.?m\.?)?"
)


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    claims = {}
    for match in filter(None, (_ENTRY.fullmatch(entry.name[:400]) for entry in tops)):
        id_, when = Id(IdKind.LEARNER, match["id"]), match["time"].removesuffix(".zip")
        inner = match["inner"] or ("work.zip" if when != match["time"] else "")
        claims[match[0]] = Claim(id_, match["name"], inner, attempt=when, time=_time(when))
    return claims


def _time(text: str) -> datetime | None:
    """A time that has lost its colon, if it is in English.

    >>> str(_time("Mar 9, 2026 405 PM")), str(_time("9 March 2026 0005"))
    ('2026-03-09 16:05:00', '2026-03-09 00:05:00')
    """
    if not (found := _TIME.fullmatch(" ".join(text.lower().split()))):
        return None
    hour = int(found["hour"])
    hour = hour % 12 + 12 * (found["half"] == "p") if found["half"] else hour
    try:
        month = 1 + _MONTHS.index((found["month"] or found["month_second"])[:3])
        day = int(found["day"] or found["day_first"])
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None


BRIGHTSPACE = Lms("Brightspace", _claims, own_files=("index.html",))
