"""Which export of the gradebook a run goes by. Pure.

Another assignment's or another course's is refused. One that is older than the last is passed over.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.batch.folder import LAST_GRADEBOOK
from grader.batch.inputs import News
from grader.batch.record import Record
from grader.common.errors import InputError
from grader.lms import comparison, exports, known
from grader.lms.system import Gradebook, Wanted


class InForce(NamedTuple):
    """The gradebook that a run goes by."""

    book: Gradebook | None
    last: Gradebook | None  # the one that the last run went by
    is_the_same_column: bool  # as the one that this folder has been filling
    given_is_older: bool = False  # if so, `book` is the last one

    @property
    def is_the_same_export(self) -> bool:
        return bool(self.book and self.last and self.book.fingerprint == self.last.fingerprint)


def in_force(
    news: News, record: Record, contents: Mapping[str, bytes], tasks: Sequence[str]
) -> InForce:
    """The given gradebook, or else the last."""
    last = record.gradebook
    is_another_part = bool(last and set(last.tasks).isdisjoint(tasks))
    old = None
    if last and last.digest in contents:
        old = known.parse_gradebook(contents[last.digest], Path(last.name), Wanted(key=last.item))
    if not news.gradebook:
        if last and not old:
            raise InputError(f"The folder has lost {LAST_GRADEBOOK}. Give --gradebook again.")
        if is_another_part and news.download:
            return InForce(None, old, is_the_same_column=False)
        return InForce(old, old, is_the_same_column=True)

    may_be_its_column = last and set(tasks) <= set(last.tasks)
    wanted = Wanted(news.column, last.item if last and may_be_its_column else None)
    book = known.parse_gradebook(news.gradebook.data, news.gradebook.path, wanted)
    if not (news.same_assignment or news.roster or is_another_part):
        _refuse_strangers(old, book, record, tasks)
    if not last or not old:
        return InForce(book, None, is_the_same_column=not is_another_part)
    if old.lms is not book.lms:
        return InForce(book, old, is_the_same_column=False)
    sign = _sign_of_another(old, book, news)
    if sign and not news.same_assignment:
        if tuple(tasks) == last.tasks:
            raise InputError(
                f"{book.table.path} looks like another assignment's gradebook: {sign}. Each "
                "assignment needs its own results folder or rubric. If it is this one's, give "
                "--same-assignment."
            )
        return InForce(book, old, is_the_same_column=False)  # the rubric is for another part too
    has_moved = bool(book.other_items) and old.item.key != book.item.key
    if is_another_part or has_moved:
        return InForce(book, old, is_the_same_column=False)
    if not news.same_assignment and comparison.is_older(book, old, record.exports):
        return InForce(old, old, is_the_same_column=True, given_is_older=True)
    return InForce(book, old, is_the_same_column=True)


def _refuse_strangers(
    old: Gradebook | None, book: Gradebook, record: Record, tasks: Sequence[str]
) -> None:
    """Stop if this is not a gradebook of the class that the folder holds."""
    hand_ins = (each for each in record.hand_ins if not set(each.tasks).isdisjoint(tasks))
    senders = [each.sender for each in hand_ins if not each.dropped_by]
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
            f"{book.table.path} looks like another course's gradebook: {how_many} of its "
            "students can be found in this class. Nothing was changed. If it is this "
            "assignment's, give --same-assignment."
        )


def _sign_of_another(old: Gradebook, new: Gradebook, news: News) -> str:
    if not new.other_items or old.item.key == new.item.key:
        return new.lms.sign_of_another(old, new)
    before = [item for item in new.other_items if item.key == old.item.key]
    if not before:
        return "" if news.column else f"it lacks the column `{old.column}`, which this folder fills"
    if exports.has_grades(before[0], [row.cells for row in new.rows]):
        return f"this folder's grades are in `{old.column}`, not `{new.column}`"
    return ""
