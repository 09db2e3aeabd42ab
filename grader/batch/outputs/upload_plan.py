"""The gradebook's part in a run: which one applies, and what goes back to it. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from grader.batch.folder import LAST_GRADEBOOK
from grader.batch.inputs import Inputs, News
from grader.batch.record import LastGradebook, Record
from grader.batch.students.enrolment import Enrolment
from grader.common.digests import sha256, short_hash
from grader.common.errors import InputError
from grader.common.text import brief, counted, first_few
from grader.lms import exports, upload
from grader.lms.known import parse_gradebook
from grader.lms.system import Gradebook, Row, Wanted, who
from grader.lms.upload import Cell, Fate, Ours


def in_force(
    news: News, record: Record, contents: Mapping[str, bytes], tasks: Sequence[str]
) -> tuple[Gradebook | None, bool]:
    """The given gradebook or else the last, and whether what we sent before is still ours there."""
    last = record.gradebook
    is_another_part = bool(last and set(last.tasks).isdisjoint(tasks))
    old = None
    if last and last.digest in contents:
        old = parse_gradebook(contents[last.digest], Path(last.name), Wanted(key=last.item))
    if not news.gradebook:
        if last and not old:
            raise InputError(f"The folder has lost {LAST_GRADEBOOK}. Give --gradebook again.")
        return (None, False) if is_another_part and news.download else (old, True)
    may_be_its_column = last and set(tasks) <= set(last.tasks)
    wanted = Wanted(news.column, last.item if last and may_be_its_column else None)
    book = parse_gradebook(news.gradebook.data, news.gradebook.path, wanted)
    if not last or not old:
        return book, not is_another_part
    sign = _sign_of_another(old, book, news) if old.lms is book.lms else ""
    if sign and tuple(tasks) == last.tasks and not news.same_assignment:
        raise InputError(
            f"{book.table.path} looks like another assignment's gradebook: {sign}. Each assignment "
            "needs its own results folder or rubric. If it is this one's, give --same-assignment."
        )
    is_the_same_column = old.lms is book.lms and (
        not book.other_items or old.item.key == book.item.key
    )
    return book, not is_another_part and is_the_same_column and (not sign or news.same_assignment)


def _sign_of_another(old: Gradebook, new: Gradebook, news: News) -> str:
    if not new.other_items or old.item.key == new.item.key:
        return new.lms.sign_of_another(old, new)
    before = [item for item in new.other_items if item.key == old.item.key]
    if not before:
        return "" if news.column else f"it lacks the column `{old.column}`, which this folder fills"
    if exports.has_grades(before[0], [row.cells for row in new.rows]):
        return f"this folder's grades are in `{old.column}`, not `{new.column}`"
    return ""


def ours(inputs: Inputs, row: Row) -> Ours:
    """What is ours in a row, now that the gradebook has been seen."""
    before = inputs.record.ours.get(row.id.text, Ours())
    return (
        upload.seen(inputs.book, row, before) if inputs.book and inputs.news.gradebook else before
    )


def replaces_grades(inputs: Inputs) -> bool:
    """Whether --replace-grades was given with the gradebook that is in force."""
    last = inputs.record.gradebook
    if inputs.news.gradebook or not last:
        return inputs.news.replace_grades
    return last.replace_grades


@dataclass(frozen=True)
class Upload:
    """What goes back to the LMS, and what the record will keep of that."""

    cells: Sequence[Cell] = ()
    files: Mapping[str, bytes] | None = None  # None to leave any that are there
    gradebook: LastGradebook | None = None
    ours: Mapping[str, Ours] | None = None
    remarks: tuple[str, ...] = ()


def plan(inputs: Inputs, cells: Sequence[Cell]) -> Upload:
    """The upload. Only a gradebook that was just given makes a new one."""
    book, last, given = inputs.book, inputs.record.gradebook, inputs.news.gradebook
    if not book:
        return Upload(files={} if last else None)
    files = upload.files(book, cells) if cells else {}
    digest = short_hash(*files.values()) if files else ""
    if given:
        replace = inputs.news.replace_grades
        kept = LastGradebook(
            sha256(given.data), given.path.name, book.item.key, inputs.tasks, replace, digest
        )
        remembered = {row.id.text: ours(inputs, row) for row in book.rows}
        remembered |= {c.row.id.text: upload.sent(remembered[c.row.id.text], c) for c in cells}
        everything = {**inputs.record.ours, **remembered}
        not_blank = {id_: own for id_, own in everything.items() if own != Ours()}
        return Upload(cells, files, kept, not_blank, tuple(_not_landed(inputs, book)))
    assert last
    remarks = [f"Names and lateness come from the last gradebook, {LAST_GRADEBOOK}."]
    if last.upload == digest:
        return Upload(cells, files, last, inputs.record.ours, tuple(remarks))
    remarks.append(
        "To upload these marks, export the gradebook afresh and give it with --gradebook."
    )
    if last.upload is None:
        return Upload(cells, None, last, inputs.record.ours, tuple(remarks))
    if last.upload:
        remarks.append(f"{upload.FILE} no longer agreed with the marks, so it is removed.")
    return Upload(cells, {}, structs.replace(last, upload=""), inputs.record.ours, tuple(remarks))


def _not_landed(inputs: Inputs, book: Gradebook) -> Iterator[str]:
    record = inputs.record
    rows = [
        r for r in book.rows if upload.did_not_land(book, r, record.ours.get(r.id.text, Ours()))
    ]
    if not rows:
        return
    is_the_same = record.gradebook and record.gradebook.digest == sha256(book.table.data)
    why = "this is the same export as last time" if is_the_same else "the LMS may have skipped them"
    yield (
        f"By this export, {counted(len(rows), 'grade')} of the last upload did not land: "
        f"{first_few(list(map(who, rows)))}. Either it has not been made, or {why}."
    )


def notices(cells: Sequence[Cell]) -> Iterator[str]:
    """Other people's entries that raise no question: those that are kept, and those replaced."""
    kept: list[str] = []
    replaced: list[str] = []
    for cell in cells:
        grade = f"the grade {brief(cell.their_grade, 20)}"
        comment = f'the comment "{brief(cell.their_comment, 80)}"'
        if cell.their_grade and cell.shows_our_mark:
            (replaced if cell.is_sent else kept).append(f"{who(cell.row)}: {grade}")
        if cell.their_comment and cell.shows_our_mark:
            (kept if cell.comment is None else replaced).append(f"{who(cell.row)}: {comment}")
    if kept:
        yield f"Kept, as someone else entered them ({len(kept)}): {first_few(kept, 30)}."
    if replaced:
        yield f"To be replaced, as you asked ({len(replaced)}): {'; '.join(replaced)}."


def summary(enrolment: Enrolment, planned: Upload) -> str:
    """What the upload will do, in a sentence."""
    book, unplaced = enrolment.book, sum(each.is_unplaced for each in enrolment.entrants.values())
    if not book or not planned.cells:
        return "No submission matched a row of the gradebook, so there is nothing to upload."
    counts = Counter(cell.fate for cell in planned.cells)
    kept = counts[Fate.AGREED] + counts[Fate.DISPUTED] + counts[Fate.CLOSED]
    is_empty = not any(cell.is_sent for cell in planned.cells)
    return (
        f"In the column `{book.column}` of {book.lms.name}: {counts[Fate.FILLED]} filled, "
        f"{counts[Fate.CHANGED]} changed, {counts[Fate.ALREADY_RIGHT]} already right, {kept} kept, "
        f"{counts[Fate.WAITING]} waiting and {unplaced} unmatched."
        f"{' So there is no grade to upload.' if is_empty else ''}"
    )
