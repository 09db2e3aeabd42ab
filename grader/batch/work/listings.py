"""What the worksheets say of each hand-in: when it changed, and whether it is still there. Pure.

A worksheet lists only a student's last change, and a download has no times. So the record keeps a
Listing of each change that a worksheet has shown, and ties it to the attempt that it was.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn, InLms, Listing, Status
from grader.batch.work.attempts import HandInKey
from grader.batch.work.downloads import Sifted
from grader.lms.comparison import change_of_zone
from grader.lms.system import Row


@dataclass(frozen=True, kw_only=True)
class _Worksheet:
    """How the gradebook in force stands to what the folder has seen."""

    is_new: bool  # whether it was given with this run
    shift: timedelta  # from the folder's clock to its own
    is_written_otherwise: bool  # whether most times read differently, as in another language


def as_seen(
    rows: Mapping[HandInKey, Sequence[Row]],
    hand_ins: Mapping[HandInKey, HandIn],
    download: Sifted,
    inputs: Inputs,
) -> dict[HandInKey, HandIn]:
    """Each hand-in that has some of `rows`, with what the gradebook says of it."""
    assert inputs.book
    last = [
        (hand_ins[key].listings[-1], own[0])
        for key, own in rows.items()
        if hand_ins[key].listings and own[0].stamp
    ]
    rewritten = sum(listing.stamp != row.stamp for listing, row in last)
    worksheet = _Worksheet(
        is_new=bool(inputs.news.gradebook),
        shift=change_of_zone([(listing.time, row.modified) for listing, row in last]),
        is_written_otherwise=rewritten == len(last) > 1,
    )
    seen = {}
    for key, own in rows.items():
        hand_in = hand_ins[key]
        if key[0] != inputs.book.lms.name:
            if inputs.book.says_lateness:
                hand_in = _tied_to_the_latest(hand_in, _listing(own, worksheet))
        elif own[0].submitted is False:
            hand_in = _without_a_submission(hand_in, key, download) if worksheet.is_new else hand_in
        elif own[0].stamp or inputs.book.says_lateness:
            hand_in = _with_listing(hand_in, own, worksheet, key in download.up_to_date)
        elif worksheet.is_new:
            hand_in = replace(hand_in, submitted=None, in_lms=InLms.UNCHANGED)
        seen[key] = hand_in
    return seen


def status_of(row: Row, shift: timedelta = timedelta()) -> Status:
    """What a row says of lateness, as the record keeps it."""
    return Status(
        minutes_late=row.minutes_late,
        is_late=row.late,
        minutes_left_out=row.minutes_left_out,
        is_extended=row.is_extended,
        extension=row.extension and row.extension - shift,
    )


def _listing(rows: Sequence[Row], worksheet: _Worksheet) -> Listing:
    return Listing(
        stamp=rows[0].stamp,
        time=rows[0].modified and rows[0].modified - worksheet.shift,
        statuses={row.id.text: status_of(row, worksheet.shift) for row in rows},
    )


def _without_a_submission(hand_in: HandIn, key: HandInKey, download: Sifted) -> HandIn:
    """An export that has never listed these files may simply be older than they are."""
    was_there = hand_in.submitted or hand_in.in_lms == InLms.WITHDRAWN
    is_gone = key not in download.taken and (bool(download.taken) or hand_in.submitted is None)
    state = InLms.WITHDRAWN if was_there or is_gone else InLms.UNCHANGED
    return replace(hand_in, submitted=False, in_lms=state)


def _tied_to_the_latest(hand_in: HandIn, listing: Listing) -> HandIn:
    """For work that the row's time cannot be checked against: the row is taken at its word."""
    latest = hand_in.attempts[-1].folder
    others = (each for each in hand_in.listings if each.attempt != latest)
    return replace(hand_in, listings=(*others, replace(listing, attempt=latest)))


def _with_listing(
    hand_in: HandIn, rows: Sequence[Row], worksheet: _Worksheet, is_up_to_date: bool
) -> HandIn:
    """`is_up_to_date` is whether this run's download surely has their latest work."""
    new, latest = _listing(rows, worksheet), hand_in.attempts[-1].folder
    # An export from before this work's download can be its own only if nothing else could be.
    may_be_its_own = worksheet.is_new or (not hand_in.listings and len(hand_in.attempts) == 1)
    if worksheet.is_new:
        hand_in = replace(hand_in, submitted=rows[0].submitted, in_lms=InLms.UNCHANGED)
    if not new.stamp:
        return _tied_to_the_latest(hand_in, new) if may_be_its_own else hand_in

    listings = list(hand_in.listings)
    tied = [each for each in listings if each.attempt == latest]
    same = next((each for each in reversed(listings) if _is_the_same(each, new)), None)
    if same:
        attempt = same.attempt or (latest if is_up_to_date or not tied else "")
        statuses = same.statuses | new.statuses
        listings[listings.index(same)] = replace(new, attempt=attempt, statuses=statuses)
    elif may_be_its_own:
        is_another_reading = bool(tied) and _could_be_the_same(tied[-1], new, worksheet)
        attempt = latest if is_up_to_date or not tied or is_another_reading else ""
        if is_another_reading and _says_nothing(tied[-1]):
            listings.remove(tied[-1])
        listings.append(replace(new, attempt=attempt))
    else:
        return hand_in
    state = InLms.UNCHANGED if attempt else InLms.REPLACED
    return replace(hand_in, listings=tuple(listings), in_lms=state)


def _is_the_same(old: Listing, new: Listing) -> bool:
    return old.time == new.time if old.time and new.time else old.stamp == new.stamp


def _could_be_the_same(old: Listing, new: Listing, worksheet: _Worksheet) -> bool:
    """Whether two listings that are written differently need not be two hand-ins."""
    if old.time and new.time:
        return new.time < old.time
    return not old.stamp or bool(old.time or new.time) or worksheet.is_written_otherwise


def _says_nothing(listing: Listing) -> bool:
    return all(status.minutes_late is None for status in listing.statuses.values())
