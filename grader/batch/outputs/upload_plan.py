"""What goes back to the gradebook. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from grader.batch.folder import LAST_GRADEBOOK
from grader.batch.inputs import Inputs
from grader.batch.record import LastGradebook
from grader.batch.students.enrolment import Enrolment
from grader.common.digests import sha256, short_hash
from grader.common.text import brief, counted, first_few
from grader.lms import upload
from grader.lms.system import Gradebook, Row, who
from grader.lms.upload import Cell, Delivery, Fate, OurEntries


def our_entries(inputs: Inputs, row: Row) -> OurEntries:
    """What is ours in a row, now that the gradebook has been seen."""
    before = inputs.record.our_entries.get(row.id.text, OurEntries())
    if not inputs.book or inputs.is_the_same_export:
        return before
    # A release that has not arrived may yet be uploaded, so what it holds is still ours.
    is_awaited = inputs.delivery(row) not in (Delivery.NOTHING_RELEASED, Delivery.ARRIVED)
    return before if is_awaited else upload.seen(inputs.book, row, before)


def replaces_grades(inputs: Inputs) -> bool:
    """Whether --replace-grades was given with the gradebook that is in force."""
    last = inputs.record.gradebook
    if inputs.news.gradebook or not last:
        return inputs.news.replace_grades
    return last.replace_grades


@dataclass(frozen=True, kw_only=True)
class Upload:
    """What goes back to the LMS, and what the record will keep of that."""

    cells: Sequence[Cell] = ()
    files: Mapping[str, bytes] | None = None  # for the results folder. None leaves any there
    for_a_release: Mapping[str, bytes] = field(default_factory=dict)
    gradebook: LastGradebook | None = None
    our_entries: Mapping[str, OurEntries] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()


def plan(inputs: Inputs, cells: Sequence[Cell]) -> Upload:
    """The upload. Only a release, or a gradebook that was just given, makes a new one."""
    book, last, given = inputs.book, inputs.record.gradebook, inputs.news.gradebook
    if not book:
        return Upload(files={} if last else None)
    files = upload.files(book, cells) if cells else {}
    if not given and not inputs.news.release:
        return _as_it_was(inputs, cells, files)
    if given:
        last = LastGradebook(
            digest=sha256(given.data),
            name=given.path.name,
            item=book.item.key,
            tasks=inputs.tasks,
            replace_grades=inputs.news.replace_grades,
        )
    assert last
    loose = {} if inputs.news.release else files
    return Upload(
        cells=cells,
        files=loose,
        for_a_release=files if any(cell.is_sent for cell in cells) else {},
        gradebook=structs.replace(last, upload=_digest(loose)),
        our_entries=_our_entries_after(inputs, book, cells),
        remarks=() if inputs.is_gated else tuple(_not_landed(inputs, book)),
    )


def _digest(files: Mapping[str, bytes]) -> str:
    return short_hash(*files.values()) if files else ""


def _our_entries_after(
    inputs: Inputs, book: Gradebook, cells: Sequence[Cell]
) -> dict[str, OurEntries]:
    entries = inputs.record.our_entries | {r.id.text: our_entries(inputs, r) for r in book.rows}
    entries |= {cell.row.id.text: upload.sent(entries[cell.row.id.text], cell) for cell in cells}
    return {id_: own for id_, own in entries.items() if own != OurEntries()}


def _as_it_was(inputs: Inputs, cells: Sequence[Cell], files: Mapping[str, bytes]) -> Upload:
    """With no new export, the upload that is there stays for as long as it is right."""
    last = inputs.record.gradebook
    assert last
    remarks = [f"Names and lateness come from the last gradebook, {LAST_GRADEBOOK}."]
    kept: Mapping[str, bytes] | None = files
    if last.upload != _digest(files):
        if not inputs.is_gated:
            remarks.append(
                "To upload these marks, export the gradebook afresh and give it with --gradebook."
            )
        if last.upload:
            remarks.append(f"{upload.FILE} no longer agreed with the marks, so it is removed.")
        kept = None if last.upload is None else {}
    return Upload(
        cells=cells,
        files=kept,
        gradebook=structs.replace(last, upload=None if kept is None else _digest(kept)),
        our_entries=inputs.record.our_entries,
        remarks=tuple(remarks),
    )


def _not_landed(inputs: Inputs, book: Gradebook) -> Iterator[str]:
    record = inputs.record
    rows = [
        r
        for r in book.rows
        if upload.did_not_land(book, r, record.our_entries.get(r.id.text, OurEntries()))
    ]
    if not rows:
        return
    why = "the LMS may have skipped them"
    if inputs.is_the_same_export:
        why = "this is the same export as last time"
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
        comment = cell.their_comment_shown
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
    book, unplaced = enrolment.book, sum(each.is_unplaced for each in enrolment.teams.values())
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
