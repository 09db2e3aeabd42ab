"""When the code that is marked arrived, as each source has it. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from grader.batch.inputs import Inputs
from grader.batch.record import Attempt, HandIn, InLms, Listing
from grader.batch.work.deadlines import on_the_clock_of, on_the_courses_clock, stated_in, status_for
from grader.batch.work.marked_files import OwnFile, Work, code_of, files_of
from grader.intake.clones import Commit, Gap
from grader.intake.git import Trouble
from grader.intake.inside import is_unwritten
from grader.lms.known import is_from_an_lms
from grader.lms.system import Row
from grader.marking.lateness import Arrival, Uncertainty, minutes_between

_GAPS = {
    Gap.REWRITTEN: Uncertainty.REWRITTEN,
    Gap.CUT_SHORT: Uncertainty.NO_TIME,
    Gap.WRONG_CLOCK: Uncertainty.WRONG_CLOCK,
}
_TROUBLES = {
    Trouble.NO_GIT: Uncertainty.NO_GIT,
    Trouble.PARTIAL: Uncertainty.PARTIAL_CLONE,
    Trouble.DAMAGED: Uncertainty.DAMAGED_CLONE,
}


def arrivals(hand_in: HandIn, work: Work, row: Row | None, inputs: Inputs) -> list[list[Arrival]]:
    """For each marked file, every arrival of its code, the earliest first."""
    as_a_whole = [[OwnFile("", "", work.attempt)]]
    is_plain = len(hand_in.attempts) == 1 and not (work.attempt.head or work.attempt.commits)
    copies = as_a_whole if is_plain else list(_copies(hand_in, work, inputs)) or as_a_whole
    return [[each for own in same for each in _of(own, hand_in, row, inputs)] for same in copies]


def _copies(hand_in: HandIn, work: Work, inputs: Inputs) -> Iterator[list[OwnFile]]:
    """For each marked file that holds any work, the student's files that have the same code."""
    every_file = list(reversed(list(files_of(hand_in))))
    for name, marked in work.sources.items():
        if name not in work.own or not is_unwritten(work.own[name]):
            code = code_of(marked, inputs)
            yield [own for own in every_file if code_of(own, inputs) == code]


def _of(own: OwnFile, hand_in: HandIn, row: Row | None, inputs: Inputs) -> Iterator[Arrival]:
    attempt, due = own.attempt, inputs.rubric.due
    if due and own.name in attempt.commits:
        yield _committed(attempt.commits[own.name], due)
    elif due and attempt.head and own.name:
        yield Arrival(uncertainty=Uncertainty.UNCOMMITTED)
    elif due and attempt.trouble:
        yield Arrival(uncertainty=_TROUBLES[attempt.trouble])
    elif attempt.time and attempt.time.tzinfo:
        yield from _as_the_lms_stated(attempt.time, attempt, hand_in, row, inputs)
    elif attempt.late is not None:
        is_late = attempt.late and not attempt.was_on_time
        yield Arrival(minutes_late=None if is_late else 0, is_late=is_late)
    elif attempt.time and (due or not hand_in.listings):
        yield Arrival(time=attempt.time)
    else:
        commit = attempt.commits.get(own.name)
        for arrival in _in_worksheets(attempt, hand_in, row, inputs):
            yield replace(arrival, commit=commit and commit.id)


def _as_the_lms_stated(
    time: datetime, attempt: Attempt, hand_in: HandIn, row: Row | None, inputs: Inputs
) -> Iterator[Arrival]:
    """Files may have shown the same work earlier, or a worksheet its deadline since."""
    if attempt.was_on_time:
        yield Arrival(minutes_late=0)
    own = (each for each in hand_in.listings if each.attempt == attempt.folder)
    yield from (listed(each, row, inputs.rubric.due) for each in own)
    yield Arrival(time=on_the_courses_clock(time, inputs))


def _committed(commit: Commit, due: datetime) -> Arrival:
    earliest = on_the_clock_of(due, commit.earliest) if commit.earliest else datetime.min
    return Arrival(
        time=on_the_clock_of(due, commit.time),
        commit=commit.id,
        uncertainty=_GAPS[commit.gap] if commit.gap else None,
        earliest=earliest if commit.gap else None,
    )


def _in_worksheets(
    attempt: Attempt, hand_in: HandIn, row: Row | None, inputs: Inputs
) -> Iterator[Arrival]:
    listings, due = hand_in.listings, inputs.rubric.due
    own = [n for n, listing in enumerate(listings) if listing.attempt == attempt.folder]
    first_time = listings[own[0]].time if own else None
    if attempt.packed and first_time and first_time > attempt.packed:  # it was sent again
        yield Arrival(time=attempt.packed, is_at_the_latest=True)
    for n in own:
        arrival = listed(listings[n], row, due)
        yield replace(arrival, minutes_late=0) if _any_on_time(listings[n:], row) else arrival
    if own:
        return
    later = {each.folder for each in hand_in.attempts[hand_in.attempts.index(attempt) + 1 :]}
    if _any_on_time([each for each in listings if each.attempt in later], row):
        yield Arrival(minutes_late=0)
    elif row and not later and _awaits_a_worksheet(hand_in, inputs):
        at_least = listed(listings[-1], row, due) if listings else Arrival()
        yield replace(at_least, uncertainty=Uncertainty.OLD_WORKSHEET)
    elif attempt.packed:
        yield Arrival(time=attempt.packed, is_at_the_latest=True)
    elif _lms_has_times(inputs) and not is_from_an_lms(hand_in.sender):
        yield Arrival(uncertainty=Uncertainty.NOT_FROM_THE_LMS)
    else:
        yield Arrival()


def _lms_has_times(inputs: Inputs) -> bool:
    return bool(inputs.book and (inputs.book.says_lateness or inputs.book.states_deadlines))


def listed(listing: Listing, row: Row | None, due: datetime | None) -> Arrival:
    """The arrival that one listing tells of."""
    status, time = status_for(row, listing), listing.time
    minutes = status.minutes_late
    if time and minutes and (deadline := stated_in(listing, status, due)):
        time += timedelta(minutes=minutes % 1)  # a status gives seconds, which its time leaves out
        minutes = minutes_between(deadline, time)
    return Arrival(time=time, minutes_late=minutes, is_late=status.is_late)


def _any_on_time(listings: Sequence[Listing], row: Row | None) -> bool:
    return any(status_for(row, listing).minutes_late == 0 for listing in listings)


def _awaits_a_worksheet(hand_in: HandIn, inputs: Inputs) -> bool:
    book = inputs.book
    is_its_lms = bool(book and book.says_lateness and book.lms.name == hand_in.sender.lms)
    return is_its_lms and hand_in.in_lms == InLms.UNCHANGED
