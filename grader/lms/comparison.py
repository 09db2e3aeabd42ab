"""How one export of a gradebook stands to another: whether it is older, and who is in both."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from grader.lms.system import Gradebook, Row, words

Pairs = Sequence[tuple[Row, Row]]  # each student's row in the last export, and in the new one


def is_older(new: Gradebook, last: Gradebook, was_saved_earlier: bool) -> bool:
    """Whether an export was made before the last one. The times in it outrank its file's."""
    if new.fingerprint == last.fingerprint:
        return False
    pairs = [(before, row) for row in new.rows for before in last.with_id(row.id)]
    pairs = [pair for pair in pairs if _times_can_be_compared(*pair)]
    zone = change_of_zone([(before.modified, row.modified) for before, row in pairs])
    readings = [set(_directions(pairs, shift)) - {0} for shift in (timedelta(), zone)]
    if was_saved_earlier:
        return not all(moves == {1} for moves in readings)
    # This may be a new hand-in, or else one that had been removed by the time of the last export.
    has_more_work = any(row.modified and not before.modified for before, row in pairs)
    return not has_more_work and all(moves == {-1} for moves in readings)


def has_begun_again(row: Row, last: Gradebook) -> bool:
    """Whether Moodle has reopened a row's attempt, which then has a blank grade of its own."""
    return not row.grade and any(
        (row.is_reopened and not before.is_reopened)
        or (None not in (row.attempt, before.attempt) and row.attempt != before.attempt)
        or (row.stamp != before.stamp and before.graded_stamp and not row.graded_stamp)
        for before in last.with_id(row.id)
    )


def _times_can_be_compared(before: Row, row: Row) -> bool:
    """A draft or a reopened attempt can lose its times in a fresh export, in any language."""
    may_be_reopened = before.stamp != row.stamp and not (before.modified or row.modified)
    return not may_be_reopened and not any(r.draft or r.is_reopened for r in (before, row))


def _directions(pairs: Pairs, shift: timedelta) -> Iterator[int]:
    """For each time that the rows have: 1 if the new export's is later, and -1 if it is earlier."""
    for before, row in pairs:
        yield bool(row.graded_stamp) - bool(before.graded_stamp)
        for old, new in ((before.modified, row.modified), (before.graded, row.graded)):
            if old and new:
                yield (new > old + shift) - (new < old + shift)


def change_of_zone(times: Sequence[tuple[datetime | None, datetime | None]]) -> timedelta:
    """How far most of the times have moved, as they do when someone elsewhere makes the export."""
    moves = Counter(new - old for old, new in times if old and new)
    for move, count in moves.most_common(1):
        could_be_a_zone = abs(move) < timedelta(days=1) and not move % timedelta(minutes=15)
        if count > max(moves.total() / 2, 1) and could_be_a_zone:
            return move
    return timedelta()


def shared_students(old: Gradebook, new: Gradebook) -> int:
    """How many of the new export's students are in the old one."""
    old_names = {words(row.name) for row in old.rows if row.name}
    have_logins = all(any(row.logins for row in book.rows) for book in (old, new))
    # Any two courses may have namesakes, so names count only where logins cannot.
    goes_by_name = old.lms is not new.lms or not have_logins

    def is_shared(row: Row) -> bool:
        if any(old.with_login(login) for login in row.logins):
            return True
        if any(
            not (row.name and each.name) or row.name == each.name for each in old.with_id(row.id)
        ):
            return True
        return goes_by_name and words(row.name) in old_names

    return sum(map(is_shared, new.rows))
