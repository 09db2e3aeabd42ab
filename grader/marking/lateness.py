"""The one rule for lateness. Pure.

Lateness runs from the student's deadline to the first arrival of the code that is marked. Their
deadline is the latest that anyone has given them, and never a sum. A source, such as a worksheet
or a commit, only reports an Arrival or a deadline. Every time here is on the clock of `due`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from itertools import takewhile
from math import ceil

from grader.marking.actions import Extend, SetLateness
from grader.marking.decisions import Decision
from grader.marking.rubric import Late

DAY = 24 * 60  # minutes


class Uncertainty(Enum):
    """Why a person must say how late some work was."""

    NO_TIME = auto()  # no source says when it came
    NO_AMOUNT = auto()  # the LMS says only that it was late
    OLD_WORKSHEET = auto()  # the last one was exported before this work came
    NOT_FROM_THE_LMS = auto()  # it came by email, say, so the LMS's time is not its own
    UNCOMMITTED = auto()
    NO_GIT = auto()
    PARTIAL_CLONE = auto()
    DAMAGED_CLONE = auto()
    WRONG_CLOCK = auto()  # a commit's time cannot be right
    REWRITTEN = auto()  # a clone's history shows signs of an earlier commit
    TWO_EXTENSIONS = auto()  # one in the LMS and one in a row, which cannot be compared
    NOTHING_TO_EXTEND = auto()  # an extension has a date, and the usual deadline is not known
    TWO_DEADLINES = auto()  # the LMS goes by a later one than `due`, for all that is known
    ODD_DUE = auto()  # it fits hardly any of the class's times


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """What one source says of when some code came."""

    time: datetime | None = None
    minutes_late: float | None = None  # by the LMS's own account
    is_late: bool = False  # the same, where it may not say by how much
    commit: str | None = None
    is_at_the_latest: bool = False  # whether `time` is only when the code was seen to be there
    # If this is set, then the time cannot be relied on. It may have been as early as `earliest`.
    uncertainty: Uncertainty | None = None
    earliest: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Deadlines:
    """What the rubric and the LMS say of one student's deadline."""

    due: datetime | None = None
    due_is_odd: bool = False
    in_lms: datetime | None = None
    is_extended_in_lms: bool = False
    is_exempt: bool = False  # the LMS has a deadline for the class, and has turned theirs off
    before_extensions: datetime | None = None  # what an `extension` row is counted from
    # `due`, where the LMS may have a later date for the whole class, or none.
    rival_due: datetime | None = None
    rival_due_counts: bool = False  # whether a person has said that it does


@dataclass(frozen=True, kw_only=True)
class Lateness:
    """How late some work was."""

    minutes: float | None = None  # None if it is not known, which costs nothing
    is_late: bool = False
    time: datetime | None = None  # of its first arrival
    deadline: datetime | None = None
    commit: str | None = None
    uncertainty: Uncertainty | None = None


def days_begun(minutes: float | None, policy: Late | None) -> int:
    """The days that a penalty is charged for.

    >>> [days_begun(minutes, Late(grace_minutes=10)) for minutes in (None, 10, 11, 1451)]
    [0, 0, 1, 2]
    """
    if not policy or not minutes:
        return 0
    return max(ceil(round((minutes - policy.grace_minutes) / DAY, 9)), 0)


def minutes_between(earlier: datetime, later: datetime) -> float:
    """How long after one time another is."""
    return (later - earlier) / timedelta(minutes=1)


def decide(
    arrivals: Sequence[Sequence[Arrival]],
    deadlines: Deadlines,
    decisions: Sequence[Decision],
    policy: Late | None,
) -> Lateness:
    """How late some work is. `arrivals` has, for each of its files, every arrival of that code.

    >>> due = Deadlines(due=datetime(2026, 3, 9))
    >>> first, again = Arrival(time=datetime(2026, 3, 8)), Arrival(time=datetime(2026, 3, 10))
    >>> decide([[first, again]], due, [], Late()).minutes
    0
    >>> decide([[first], [again]], due, [], Late()).minutes
    1440.0
    """
    actions, extension = (
        [decision.action for decision in decisions],
        _extension(deadlines, decisions),
    )
    found = _of_the_work(arrivals, deadlines, extension, policy)
    if (due := deadlines.rival_due) and not found.uncertainty:
        by_time = [
            [replace(a, minutes_late=None) if a.time else a for a in own] for own in arrivals
        ]
        only_due = Deadlines(due=due, before_extensions=due)
        by_due = _of_the_work(by_time, only_due, _extension(only_due, decisions), policy)
        if days_begun(by_due.minutes, policy) > days_begun(found.minutes, policy):
            in_doubt = replace(found, uncertainty=Uncertainty.TWO_DEADLINES)
            found = by_due if deadlines.rival_due_counts else in_doubt
    has_no_usual_deadline = _dates(decisions) and not deadlines.before_extensions
    if has_no_usual_deadline and days_begun(found.minutes, policy):
        found = replace(found, minutes=None, uncertainty=Uncertainty.NOTHING_TO_EXTEND)
    for said in reversed(actions):
        if isinstance(said, SetLateness):
            minutes = max(said.days * DAY - extension, 0)
            return replace(found, minutes=minutes, is_late=minutes > 0, uncertainty=None)
    return found


def deadline_of(deadlines: Deadlines, decisions: Sequence[Decision]) -> datetime | None:
    """The latest deadline that one student is known to have."""
    if deadlines.rival_due_counts:
        deadlines = Deadlines(due=deadlines.rival_due, before_extensions=deadlines.rival_due)
    times = [_latest(deadlines, _extension(deadlines, decisions)), *_dates(decisions)]
    return max(filter(None, times), default=None)


def _dates(decisions: Sequence[Decision]) -> list[datetime]:
    """The end of each extension that has a date."""
    actions = (decision.action for decision in decisions)
    return [each.until for each in actions if isinstance(each, Extend) and each.until]


def _extension(deadlines: Deadlines, decisions: Sequence[Decision]) -> float:
    """The longest, in minutes."""
    actions = (decision.action for decision in decisions)
    lengths = [each.days * DAY for each in actions if isinstance(each, Extend)]
    if usual := deadlines.before_extensions:
        lengths += [minutes_between(usual, date) for date in _dates(decisions)]
    return max([0, *lengths])


def _of_the_work(
    arrivals: Sequence[Sequence[Arrival]],
    deadlines: Deadlines,
    extension: float,
    policy: Late | None,
) -> Lateness:
    files = [
        _first([_judged(arrival, deadlines, extension, policy) for arrival in own])
        for own in arrivals
    ]
    return max(files, key=_how_bad)


def _how_bad(file: Lateness) -> tuple[bool, float, datetime]:
    return bool(file.uncertainty), file.minutes or 0, file.time or datetime.min


def _first(arrivals: Sequence[Lateness]) -> Lateness:
    """The arrival that counts. One that is uncertain may have been earlier than any after it."""
    on_time = (each for each in arrivals if each.minutes == 0 and not each.uncertainty)
    certain = takewhile(lambda each: not each.uncertainty, arrivals)
    return next(on_time, None) or min(certain, key=_how_bad, default=arrivals[0])


def _judged(
    arrival: Arrival, deadlines: Deadlines, extension: float, policy: Late | None
) -> Lateness:
    """One arrival, against the latest of the deadlines. `extension` is in minutes."""
    deadline = _latest(deadlines, extension)
    minutes = None
    if arrival.time and deadline:
        minutes = max(minutes_between(deadline, arrival.time), 0)
    if arrival.is_at_the_latest:
        if minutes is not None and minutes <= (policy.grace_minutes if policy else 0):
            return Lateness(minutes=0, deadline=deadline)
        return Lateness(deadline=deadline, uncertainty=Uncertainty.NO_TIME)
    by_lms = 0 if deadlines.is_exempt and arrival.time else arrival.minutes_late
    if by_lms is not None:
        if not arrival.time and not deadlines.is_extended_in_lms:
            by_lms = max(by_lms - extension, 0)
        if minutes is None or by_lms < minutes:
            # The LMS has gone by a deadline that it does not state.
            minutes, deadline = by_lms, None if arrival.time else deadlines.in_lms

    uncertainty = arrival.uncertainty
    if arrival.earliest and deadline:
        at_best = max(minutes_between(deadline, arrival.earliest), 0)
        if days_begun(at_best, policy) == days_begun(minutes, policy):
            uncertainty = None
    if not uncertainty and minutes is None:
        uncertainty = Uncertainty.NO_AMOUNT if arrival.is_late else Uncertainty.NO_TIME
    if days_begun(minutes, policy):
        can_compare = arrival.time and deadlines.before_extensions
        if deadlines.due_is_odd and arrival.minutes_late is None:
            uncertainty = Uncertainty.ODD_DUE
        elif extension and deadlines.is_extended_in_lms and not can_compare:
            uncertainty = uncertainty or Uncertainty.TWO_EXTENSIONS

    # New work came no earlier than what an old worksheet lists, so that much is charged.
    if uncertainty and uncertainty != Uncertainty.OLD_WORKSHEET:
        minutes = None
    time_is_sure = uncertainty is None or arrival.uncertainty is None
    return Lateness(
        minutes=minutes,
        is_late=arrival.is_late if minutes is None else minutes > 0,
        time=arrival.time if time_is_sure else None,
        deadline=None if uncertainty == Uncertainty.ODD_DUE else deadline,
        commit=arrival.commit,
        uncertainty=uncertainty,
    )


def _latest(deadlines: Deadlines, extension: float) -> datetime | None:
    given = [deadlines.due, deadlines.in_lms]
    if extension and deadlines.before_extensions:
        given.append(deadlines.before_extensions + timedelta(minutes=extension))
    return max(filter(None, given), default=None)
