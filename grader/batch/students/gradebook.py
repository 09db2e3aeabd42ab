"""Which export of the gradebook a run goes by. Pure.

Another assignment's or another course's is refused. One that is older than the last is passed over.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch import ledger
from grader.batch.inputs import News
from grader.batch.record import LastGradebook, Record
from grader.common.digests import sha256
from grader.common.errors import InputError
from grader.lms import comparison, exports, known
from grader.lms.system import Gradebook, Wanted
from grader.lms.view import View, as_gradebook, decoded

_MINUTE = timedelta(minutes=1)


class InForce(NamedTuple):
    """The gradebook that a run goes by, and the record once that has been seen."""

    record: Record
    book: Gradebook | None
    saved: datetime | None
    given_is_older: bool = False  # if so, `book` is the last one


def last_of(record: Record, contents: Mapping[str, bytes]) -> Gradebook | None:
    """The last export that was given, if the folder still has it."""
    last = record.gradebook
    if not last or last.digest not in contents:
        return None
    if last.is_a_view:
        return as_gradebook(decoded(contents[last.digest]))
    return known.parse_gradebook(contents[last.digest], Path(last.name), Wanted(key=last.item))


def in_force(news: News, record: Record, contents: Mapping[str, bytes], now: datetime) -> InForce:
    """The given gradebook, or else the last."""
    last, old, given = record.gradebook, last_of(record, contents), news.gradebook
    last_saved = last.saved if last else None
    if not given:
        if last and not old:
            again = "--fetch" if last.is_a_view else "--gradebook"
            raise InputError(f"The folder has lost its copy of the gradebook. Give {again} again.")
        return InForce(record, old, last_saved)

    saved: datetime | None
    if isinstance(given, View):
        book, name, saved = as_gradebook(given), given.address, now
    else:
        wanted = Wanted(news.column, last.item if last else None)
        book, name = known.parse_gradebook(given.data, given.path, wanted), given.path.name
        saved = given.saved and min(given.saved, now)  # a drive's clock may be ahead of ours
    if not (news.same_assignment or news.roster):
        _refuse_strangers(old, book, record)
    begun_again: Iterable[str] = ()
    if old and _is_another_column(old, book, news):
        begun_again = record.ledger.rows
    elif old:
        was_saved_earlier = bool(saved and last_saved and saved < last_saved)
        is_older = comparison.is_older(book, old, was_saved_earlier)
        may_be_old = not (book.address or news.same_assignment)
        if may_be_old and (is_older or ledger.has_gone_back(record.ledger, book)):
            return InForce(record, old, last_saved, given_is_older=True)
        begun_again = [row.id.text for row in book.rows if comparison.has_begun_again(row, old)]

    kept = LastGradebook(
        digest=sha256(book.data),
        name=name,
        item=book.key,
        saved=saved,
        is_a_view=bool(book.address),
    )
    # The same export, saved again at once, is no news. Nor is the same view, whenever it is read.
    is_at_once = saved and last_saved and saved < last_saved + _MINUTE
    if last and last.digest == kept.digest and (is_at_once or book.address):
        kept = replace(kept, saved=last_saved)
    may_replace = None if news.is_about_a_release else news.replace_grades
    seen = ledger.after_seeing(ledger.started_afresh(record.ledger, begun_again), book, may_replace)
    record = replace(record, gradebook=kept, ledger=seen, address=book.address or record.address)
    return InForce(record, book, saved)


def _is_another_column(old: Gradebook, book: Gradebook, news: News) -> bool:
    """Whether the grades are now to go elsewhere. Another assignment's gradebook stops the run."""
    if not news.same_assignment and (sign := _sign_of_another(old, book, news)):
        raise InputError(
            f"{book.name} looks like another assignment's gradebook: {sign}. Each assignment "
            "needs its own results folder. If it is this one's, give --same-assignment."
        )
    if old.lms is not book.lms:
        return True
    return old.key != book.key and (_has_columns(book) or _are_of_two_assignments(old, book))


def _has_columns(book: Gradebook) -> bool:
    """Whether it is an export that may have a column for each of a course's assignments."""
    return bool(book.spreadsheet and book.sheet.other_items)


def _are_of_two_assignments(old: Gradebook, new: Gradebook) -> bool:
    pairs = (old.assignment, new.assignment), (old.address, new.address)
    return any(was and now and was != now for was, now in pairs)


def _refuse_strangers(old: Gradebook | None, book: Gradebook, record: Record) -> None:
    """Stop if this is not a gradebook of the class that the folder holds."""
    senders = [each.sender for each in record.hand_ins if not each.dropped_by]
    # Folders that a person named may match no row until there is a roster.
    if not old and not any(map(known.is_from_an_lms, senders)):
        return
    shared = sum(bool(match.rows) for match in known.match(senders, book))
    least = 1
    if old:
        shared = max(shared, comparison.shared_students(old, book))
        if old.lms is not book.lms:  # which makes the folder forget which grades are its own
            least = (min(len(old.rows), len(book.rows)) + 1) // 2
    if shared < least:
        how_many = f"only {shared}" if shared else "none"
        raise InputError(
            f"{book.name} looks like another course's gradebook: {how_many} of its "
            "students can be found in this class. Nothing was changed. If it is this "
            "assignment's, give --same-assignment."
        )


def _sign_of_another(old: Gradebook, new: Gradebook, news: News) -> str:
    if old.lms is not new.lms:
        if _has_columns(new) and not news.column and not exports.is_about_knights(new.sheet.item):
            return f"it is from {new.lms.name}, and its only column is `{new.column}`"
        return ""
    if not _has_columns(new) or old.key == new.key:
        if _are_of_two_assignments(old, new):
            was = old.address or f"number {old.assignment}"
            return f"this folder is for the assignment {was}"
        return new.lms.sign_of_another(old, new)
    before = [item for item in new.sheet.other_items if item.key == old.key]
    if not before:
        return "" if news.column else f"it lacks the column `{old.column}`, which this folder fills"
    if exports.has_grades(before[0], [row.cells for row in new.rows]):
        return f"this folder's grades are in `{old.column}`, not `{new.column}`"
    return ""
