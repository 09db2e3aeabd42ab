"""Promise 11: lateness runs to the first arrival of the marked code, against one deadline.

The model knows each student's true deadline in the LMS, where the grader must work it out.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from math import ceil
from typing import NamedTuple

from tests.course.decided import Act
from tests.course.sites import DAY
from tests.course.work import DUE, TASKS_IN


@dataclass
class Sighting:
    """A hand-in's time, as a worksheet showed it."""

    time: datetime
    attempt: int | None = None  # which one it was, once that has been downloaded
    extensions: dict = field(default_factory=dict)  # in days, by row, when it was last shown


class Unknown(Enum):
    TIME = auto()
    AMOUNT = auto()
    OLD_WORKSHEET = auto()
    NOT_FROM_THE_LMS = auto()


class Late(NamedTuple):
    minutes: float | None
    unknown: Unknown | None = None
    time: datetime | None = None

    @property
    def is_late(self):
        return bool(self.minutes) or self.unknown == Unknown.AMOUNT

    def days(self, policy):
        if not policy.late or not self.minutes:
            return 0
        return max(ceil((self.minutes - policy.late.grace_minutes) / DAY), 0)


def code_in(files, names, lost):
    """What is left of some files without their comments. Of a lost one, that cannot be told."""
    return [code if code in lost else code and code.version for code in map(files.get, names)]


def lateness(hand_in, files, row, decisions, course):
    """How late these files are, for the student who has this row and these decisions."""
    extension = max((d.value for d in decisions if d.act == Act.EXTEND), default=0)
    deadline = course.policy.due + timedelta(days=extension)
    if not hand_in:
        found = Late(row.minutes_late)
        if row.modified:
            found = _against(row.modified, deadline, DUE + timedelta(days=row.extension))
    else:
        each_file = [
            _first_arrival(code, hand_in, row, deadline, course)
            for name, code in files.items()
            if name in TASKS_IN
        ]
        found = max(each_file, key=lambda each: (bool(each.unknown), *_order(each)))
    said = [each.value for each in decisions if each.act == Act.LATE]
    return Late(max(said[-1] - extension, 0) * DAY, time=found.time) if said else found


def _order(late):
    return late.minutes or 0, late.time or datetime.min


def _against(time, *deadlines):
    return Late(max(time - max(deadlines), timedelta()) / timedelta(minutes=1), time=time)


def _first_arrival(code, hand_in, row, deadline, course):
    def is_the_same(other):
        return code_in({"": other}, [""], course.lost) == code_in({"": code}, [""], course.lost)

    arrivals = [
        arrival
        for n, attempt in enumerate(hand_in.attempts)
        if any(map(is_the_same, attempt.files.values()))
        for arrival in _arrivals(n, hand_in, row, deadline, course)
    ]
    on_time = [each for each in arrivals if each.minutes == 0 and not each.unknown]
    if on_time or arrivals[0].unknown:
        return (on_time or arrivals)[0]
    unknown = [n for n, each in enumerate(arrivals) if each.unknown]
    return min(arrivals[: min(unknown, default=None)], key=_order)


def _arrivals(n, hand_in, row, deadline, course):
    attempt, sightings = hand_in.attempts[n], hand_in.sightings
    if attempt.time:
        return [_against(attempt.time, deadline)]
    if attempt.late is not None:
        return [Late(None, Unknown.AMOUNT) if attempt.late else Late(0)]
    has_a_worksheet = any(each.minutes_late is not None for each in course.rows.values())
    if has_a_worksheet and not hand_in.sender.isdecimal():
        return [Late(None, Unknown.NOT_FROM_THE_LMS)]

    def in_lms(sighting):
        extensions = sighting.extensions
        return DUE + timedelta(days=extensions.get(row and row.id, next(iter(extensions.values()))))

    def was_on_time(sighting):
        return sighting.time <= in_lms(sighting)

    def arrival(sighting):
        if any(map(was_on_time, sightings[sightings.index(sighting) :])):
            return Late(0, time=sighting.time)
        return _against(sighting.time, deadline, in_lms(sighting), in_lms(sightings[-1]))

    if own := [each for each in sightings if each.attempt == n]:
        return list(map(arrival, own))
    if any(was_on_time(each) for each in sightings if (each.attempt or 0) > n):
        return [Late(0)]
    is_from_moodle = row and row.minutes_late is not None and row.sender == hand_in.sender
    if is_from_moodle and n == len(hand_in.attempts) - 1 and not hand_in.is_withdrawn:
        return [Late(arrival(sightings[-1]).minutes if sightings else None, Unknown.OLD_WORKSHEET)]
    return [Late(None, Unknown.TIME)]


def what_the_sources_say(hand_in, rows, course):
    """If this changes, so has the ground of a `late` row."""
    if not hand_in:
        return None
    latest = hand_in.attempts[-1].files
    files = {name: latest[name] for name in course.policy.files if name in latest}
    last = {row.id: row.extension for row in rows}
    last = hand_in.sightings[-1].extensions if hand_in.sightings else last
    return course.policy.due, {
        (
            lateness(hand_in, files, row, [], course).minutes,
            last.get(row and row.id, next(iter(last.values()), 0)),
        )
        for row in rows or [None]
    }
