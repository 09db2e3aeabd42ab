"""Which export of the gradebook a run goes by. Another assignment's is refused. Pure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.batch.folder import LAST_GRADEBOOK
from grader.batch.inputs import News
from grader.batch.record import Record
from grader.common.errors import InputError
from grader.lms import exports
from grader.lms.known import parse_gradebook
from grader.lms.system import Gradebook, Wanted


class InForce(NamedTuple):
    """The gradebook that a run goes by."""

    book: Gradebook | None
    is_the_same_column: bool  # as the one that this folder has been filling


def in_force(
    news: News, record: Record, contents: Mapping[str, bytes], tasks: Sequence[str]
) -> InForce:
    """The given gradebook, or else the last."""
    last = record.gradebook
    is_another_part = bool(last and set(last.tasks).isdisjoint(tasks))
    old = None
    if last and last.digest in contents:
        old = parse_gradebook(contents[last.digest], Path(last.name), Wanted(key=last.item))
    if not news.gradebook:
        if last and not old:
            raise InputError(f"The folder has lost {LAST_GRADEBOOK}. Give --gradebook again.")
        if is_another_part and news.download:
            return InForce(None, is_the_same_column=False)
        return InForce(old, is_the_same_column=True)

    may_be_its_column = last and set(tasks) <= set(last.tasks)
    wanted = Wanted(news.column, last.item if last and may_be_its_column else None)
    book = parse_gradebook(news.gradebook.data, news.gradebook.path, wanted)
    if not last or not old:
        return InForce(book, is_the_same_column=not is_another_part)
    if old.lms is not book.lms:
        return InForce(book, is_the_same_column=False)
    sign = _sign_of_another(old, book, news)
    if sign and not news.same_assignment:
        if tuple(tasks) == last.tasks:
            raise InputError(
                f"{book.table.path} looks like another assignment's gradebook: {sign}. Each "
                "assignment needs its own results folder or rubric. If it is this one's, give "
                "--same-assignment."
            )
        return InForce(book, is_the_same_column=False)  # the rubric is for another part too
    has_moved = bool(book.other_items) and old.item.key != book.item.key
    return InForce(book, is_the_same_column=not is_another_part and not has_moved)


def _sign_of_another(old: Gradebook, new: Gradebook, news: News) -> str:
    if not new.other_items or old.item.key == new.item.key:
        return new.lms.sign_of_another(old, new)
    before = [item for item in new.other_items if item.key == old.item.key]
    if not before:
        return "" if news.column else f"it lacks the column `{old.column}`, which this folder fills"
    if exports.has_grades(before[0], [row.cells for row in new.rows]):
        return f"this folder's grades are in `{old.column}`, not `{new.column}`"
    return ""
