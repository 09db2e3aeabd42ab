"""What students have been given so far, and what the exports say has become of it. Pure."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from grader.batch.record import Record, Released
from grader.lms import upload
from grader.lms.system import Gradebook, Row
from grader.lms.upload import Delivery


class ReleasedSoFar:
    """What was last released to each student for these tasks."""

    def __init__(self, record: Record, tasks: Collection[str], book: Gradebook | None) -> None:
        relevant = [each for each in record.released if not set(each.tasks).isdisjoint(tasks)]
        self._by_row = {each.row: each for each in relevant if each.row}
        self._by_student = {each.student: each for each in relevant if each.student}
        self._touched_rows = set(record.touched_rows)
        self._book = book

    def in_row(self, row: Row) -> Released | None:
        """What this row was last given."""
        return self._by_row.get(row.id.text)

    def under(self, ids: Iterable[str]) -> Released | None:
        """What was last given under the first of these ids that has had anything, in any row."""
        return next((self._by_student[id_] for id_ in ids if id_ in self._by_student), None)

    def delivery(self, row: Row) -> Delivery:
        """What has become of the grade that this row was last given."""
        released = self.in_row(row)
        if not released or released.grade is None or not self._book:
            return Delivery.NOTHING_RELEASED
        if released.export == self._book.fingerprint:
            return Delivery.ON_ITS_WAY
        if upload.shows(self._book, row, released.grade):
            return Delivery.ARRIVED
        if row.id.text in self._touched_rows:
            return Delivery.OVERRULED
        return Delivery.DID_NOT_LAND


def updated(released: Iterable[Released], later: Iterable[Released]) -> tuple[Released, ...]:
    """The latest of these for each row, and for each student who has none. The newest come last."""
    latest: dict[tuple[str, str], Released] = {}
    for each in (*released, *later):
        key = each.row, "" if each.row else each.student
        latest.pop(key, None)
        latest[key] = each
    return tuple(latest.values())


def without_its_row(released: Released) -> Released:
    """What a student has seen, apart from the gradebook row that it went to."""
    return replace(released, row="", grade=None, export="")


def in_another_column(record: Record) -> Record:
    """The record once the grades go elsewhere. Students have still seen what was released."""
    without_rows = map(without_its_row, record.released)
    return replace(
        record,
        our_entries={},
        touched_rows=(),
        exports=(),
        offered=(),
        released=updated((), (each for each in without_rows if each.student)),
    )


def after_export(record: Record, last: Gradebook | None, book: Gradebook) -> Record:
    """The record once `book` has been seen. It may show that `batch`'s upload was made."""
    if last:
        record = _without_rows(
            record, {row.id.text for row in book.rows if _starts_afresh(row, last)}
        )
    touched = [row.id.text for row in book.rows if upload.is_touched(book, row)]
    record = replace(
        record,
        touched_rows=tuple(dict.fromkeys([*record.touched_rows, *touched])),
        exports=tuple(dict.fromkeys([*record.exports, book.fingerprint])),
    )
    if last and last.fingerprint == book.fingerprint:
        return record
    uploaded = _uploaded(record, book)
    settled = {each.row for each in uploaded}
    return replace(
        record,
        released=updated(record.released, uploaded),
        offered=tuple(each for each in record.offered if each.row not in settled),
    )


def _starts_afresh(row: Row, last: Gradebook) -> bool:
    """Whether Moodle has reopened a row's attempt, which then has a blank grade of its own."""
    return not row.grade and any(
        (row.is_reopened and not before.is_reopened)
        or (row.stamp != before.stamp and before.was_marked and not row.was_marked)
        for before in last.with_id(row.id)
    )


def _without_rows(record: Record, rows: Collection[str]) -> Record:
    """The record once these rows hold nothing of ours. Their students have seen what was sent."""
    sent = [*record.released, *(each for each in record.offered if each.row in rows)]
    kept = (without_its_row(each) if each.row in rows else each for each in sent)
    return replace(
        record,
        our_entries={row: own for row, own in record.our_entries.items() if row not in rows},
        touched_rows=tuple(row for row in record.touched_rows if row not in rows),
        offered=tuple(each for each in record.offered if each.row not in rows),
        released=updated((), (each for each in kept if each.row or each.student)),
    )


def _uploaded(record: Record, book: Gradebook) -> Sequence[Released]:
    """The grades of `batch`'s uploads that count as released, now that there is a new export.

    One counts if its row shows it. So does one whose row has had some other entry, if the upload
    was made or was a regrade, for someone may have changed that row since.
    """
    rows = {row.id.text: row for row in book.rows}
    offered = [each for each in record.offered if each.row in rows]

    def is_shown(offer: Released) -> bool:
        return offer.grade is not None and upload.shows(book, rows[offer.row], offer.grade)

    last_upload = [each for each in offered if each.export == offered[-1].export]
    was_made = 2 * sum(map(is_shown, last_upload)) >= len(last_upload)
    touched, regraded = set(record.touched_rows), {each.row for each in record.released}
    may_be_changed = [
        each for each in offered if each.row in touched and (was_made or each.row in regraded)
    ]
    # If the upload was not made, a tutor has typed the same grade, and no report has gone.
    return [
        replace(each, export="", report_is_owed=each.report_is_owed or not was_made)
        for each in updated(may_be_changed, filter(is_shown, offered))
    ]
