"""What the worksheets say of each hand-in: when it changed, and whether it is still there. Pure.

A worksheet lists only a student's last change, and a download says only when it was made. So the
record keeps a Listing of each change that a worksheet has shown, and ties it to an attempt if it
was the last change when that attempt was downloaded.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.batch.inputs import Inputs
from grader.batch.record import Attempt, HandIn, InLms, Listing, Status
from grader.batch.work.attempts import HandInKey
from grader.batch.work.downloads import Sifted
from grader.lms.comparison import change_of_zone
from grader.lms.earlier import EARLIER
from grader.lms.moodle.worksheet import possible_times
from grader.lms.system import Row

_TOGETHER = timedelta(hours=1)  # a download and a worksheet that are made so close are a pair
_ANY_ZONE = timedelta(hours=15)  # how far the site's clock can be from this machine's


@dataclass(frozen=True, kw_only=True)
class _Worksheet:
    """How the gradebook in force stands to what the folder has seen."""

    is_new: bool  # whether it was given with this run
    shift: timedelta  # from the folder's clock to its own
    is_written_otherwise: bool  # whether most times read differently, as in another language
    saved: datetime  # on this machine's clock, as are the next two
    download_saved: datetime  # of this run's download, or else now
    now: datetime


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
        saved=_local(inputs.export_saved) if inputs.export_saved else datetime.min,
        download_saved=_local(inputs.download_saved or inputs.now),
        now=_local(inputs.now),
    )
    is_all_renamed = all(lms != inputs.book.lms.name for lms, _ in hand_ins)
    seen = {}
    for key, own in rows.items():
        hand_in = hand_ins[key]
        if key[0] != inputs.book.lms.name:
            # Beside the LMS's own hand-ins, or beside an empty row, a folder came some other way.
            is_the_rows = key[0] == EARLIER.name or (
                is_all_renamed and own[0].submitted is not False
            )
            if inputs.book.says_lateness and is_the_rows:
                hand_in = _taken_at_its_word(hand_in, _listing(own, worksheet))
        elif own[0].submitted is False:
            hand_in = _without_a_submission(hand_in, key, download) if worksheet.is_new else hand_in
        elif own[0].handed_in:
            is_downloaded = hand_in.attempts[-1].time == own[0].handed_in
            state = InLms.UNCHANGED if is_downloaded else InLms.REPLACED
            hand_in = replace(hand_in, submitted=True, in_lms=state)
        elif own[0].stamp or inputs.book.says_lateness:
            again = (
                download.taken[key][-1] if download.is_recent and key in download.taken else None
            )
            hand_in = _with_listing(hand_in, own, worksheet, again)
        elif worksheet.is_new:
            hand_in = replace(hand_in, submitted=None, in_lms=InLms.UNCHANGED)
        seen[key] = hand_in
    return seen


def _local(time: datetime) -> datetime:
    return time.astimezone().replace(tzinfo=None)


def status_of(row: Row, shift: timedelta = timedelta()) -> Status:
    """What a row says of lateness, as the record keeps it."""
    return Status(
        minutes_late=row.minutes_late,
        is_late=row.late,
        minutes_left_out=row.minutes_left_out,
        is_extended=row.is_extended,
        extension=row.extension and row.extension - shift,
        due=row.due and row.due - shift,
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


def _taken_at_its_word(hand_in: HandIn, listing: Listing) -> HandIn:
    """For work that the row's time cannot be checked against. No time is that of two attempts."""
    latest = hand_in.attempts[-1].folder
    others = [each for each in hand_in.listings if each.attempt != latest]
    if listing.stamp and any(_is_the_same(each, listing) for each in others):
        return hand_in
    return replace(hand_in, listings=(*others, replace(listing, attempt=latest)))


def _with_listing(
    hand_in: HandIn, rows: Sequence[Row], worksheet: _Worksheet, downloaded: Attempt | None
) -> HandIn:
    """`downloaded` is their latest attempt as this run's download has it, if that is recent."""
    new, latest = _listing(rows, worksheet), hand_in.attempts[-1]
    # An export from before this work's download can be its own only if nothing else could be.
    may_be_its_own = worksheet.is_new or (not hand_in.listings and len(hand_in.attempts) == 1)
    if worksheet.is_new:
        hand_in = replace(hand_in, submitted=rows[0].submitted, in_lms=InLms.UNCHANGED)
    if not new.stamp:
        return _taken_at_its_word(hand_in, new) if may_be_its_own else hand_in

    listings = list(hand_in.listings)
    tied = [each for each in listings if each.attempt == latest.folder]
    same = next((each for each in reversed(listings) if _is_the_same(each, new)), None)
    if same:
        new = replace(same, stamp=new.stamp, time=new.time, statuses=same.statuses | new.statuses)
    elif not may_be_its_own:
        return hand_in
    elif tied and _could_be_the_same(tied[-1], new, worksheet):
        new = replace(new, attempt=latest.folder)
        if _says_nothing(tied[-1]):
            listings.remove(tied[-1])
    is_downloaded = bool(new.attempt) or (not tied and not _came_after(new, latest, worksheet))
    if downloaded and not is_downloaded:
        was_made_since = bool(same) and _is_made_afresh(downloaded, latest, worksheet)
        is_downloaded = was_made_since or not _came_after(new, downloaded, worksheet)
    if is_downloaded and not new.attempt and (tied or not _is_too_early(worksheet, latest)):
        new = replace(new, attempt=latest.folder, is_from_a_pair=_is_a_pair(worksheet, latest))
        listings = [each for each in listings if not _was_overtaken(each, new, latest)]
    listings = [new if each is same else each for each in listings] if same else [*listings, new]
    state = InLms.UNCHANGED if is_downloaded else InLms.REPLACED
    return replace(hand_in, listings=tuple(listings), in_lms=state)


def _came_after(listing: Listing, attempt: Attempt, worksheet: _Worksheet) -> bool:
    """Whether a change came, or may have come, after the download that held an attempt."""
    if not attempt.packed:
        return False
    packed = attempt.packed
    if worksheet.saved > worksheet.download_saved + _TOGETHER:  # the site may be east of us
        packed = min(packed, worksheet.download_saved)
    if listing.time:
        return listing.time > packed
    return any(packed < time <= worksheet.saved for time in possible_times(listing.stamp))


def _is_made_afresh(downloaded: Attempt, held: Attempt, worksheet: _Worksheet) -> bool:
    """Such a download has all that an earlier worksheet listed, whatever the two clocks say."""
    packed = downloaded.packed
    return bool(packed and packed != held.packed and abs(packed - worksheet.now) < _ANY_ZONE)


def _is_too_early(worksheet: _Worksheet, attempt: Attempt) -> bool:
    """Whether a student may have handed in again between this worksheet and the download."""
    made = min(attempt.packed or worksheet.now, worksheet.download_saved, worksheet.now)
    return worksheet.saved < made - _TOGETHER


def _is_a_pair(worksheet: _Worksheet, attempt: Attempt) -> bool:
    return bool(attempt.packed and abs(worksheet.saved - attempt.packed) <= _TOGETHER)


def _was_overtaken(old: Listing, new: Listing, attempt: Attempt) -> bool:
    """Whether `old` was taken for an attempt's time, though `new` came before its download."""
    if old.attempt != attempt.folder or not new.time or not attempt.packed:
        return False
    is_ruled_out = old.is_from_a_pair and new.time < attempt.packed - _TOGETHER
    return new.time <= attempt.packed and not is_ruled_out


def _is_the_same(old: Listing, new: Listing) -> bool:
    return old.time == new.time if old.time and new.time else old.stamp == new.stamp


def _could_be_the_same(old: Listing, new: Listing, worksheet: _Worksheet) -> bool:
    """Whether two listings that are written differently need not be two hand-ins."""
    if old.time and new.time:
        return new.time < old.time
    return not old.stamp or bool(old.time or new.time) or worksheet.is_written_otherwise


def _says_nothing(listing: Listing) -> bool:
    return all(status.minutes_late is None for status in listing.statuses.values())
