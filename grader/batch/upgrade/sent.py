"""The ledger of a folder that kept none, from its old fields, its uploads and its reports."""

import html
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from grader.batch import folder as names
from grader.batch.folder import file_stems, read_if_there
from grader.batch.ledger import seen_in
from grader.batch.record import Entry, Inherited, Ledger, Record, Release, Sent, Stage
from grader.batch.sending import files
from grader.batch.upgrade.older import OldFields, OurEntries, Released
from grader.common.digests import short_hash
from grader.lms import known, upload
from grader.lms.system import Gradebook, letters
from grader.marking.report import Mark
from grader.reports.statement import Statement, stated_in


def ledger_of(
    folder: Path, record: Record, old: OldFields, last: Gradebook | None, loose: Gradebook | None
) -> Ledger:
    """`last` is the folder's last export, and `loose` the upload that `batch` left there."""
    export = last.fingerprint if last else ""
    released = [each for each in old.released if not record.maxima.keys().isdisjoint(each.tasks)]
    offered: Sequence[Released] = old.offered
    if record.format == 2:
        released, offered = _from_the_grades(folder, record, old, last, last or loose)
    seen = {row.id.text: seen_in(last, row) for row in last.rows} if last else {}
    if old.gradebook and old.gradebook.replace_grades:
        seen = {row: replace(s, may_be_replaced=s.has_an_entry) for row, s in seen.items()}
    digests, stems = _digests_of_comments(last, loose), file_stems(record.students)

    def sent(given: Released, release: int | None) -> Sent:
        is_ours = given.grade in old.our_entries.get(given.row, OurEntries()).grades
        return Sent(
            release=release,
            student=given.student,
            told=_told(given, folder, record, stems, is_an_offer=release is None),
            lacks_report=given.report_is_owed,
            grade=given.grade,
            is_ours=is_ours or not given.row,
        )

    rows: dict[str, list[Entry]] = defaultdict(list)
    touched = set(old.touched_rows)
    for row in dict.fromkeys([*old.our_entries, *old.touched_rows]):
        comments = old.our_entries.get(row, OurEntries()).comments
        own = tuple(digests.get(each, each) for each in comments)
        rows[row].append(Inherited(comments=own, was_touched=row in touched))
    on_their_way = [each for each in released if each.row and export and each.export == export]
    awaited = {each.row for each in on_their_way}
    for each in (each for each in released if each.row and each.row not in awaited):
        rows[each.row].append(sent(each, each.release))
    for row, entry in seen.items():
        rows[row].append(entry)
    for each in on_their_way:
        rows[each.row].append(sent(each, each.release))
    for each in offered:
        rows[each.row].append(sent(each, None))
    is_open = any(each.release == old.last_release for each in on_their_way)
    return Ledger(
        releases=tuple(_releases(folder, old.last_release, is_open)),
        rows={row: tuple(entries) for row, entries in rows.items()},
        without_a_row=tuple(sent(each, each.release) for each in released if not each.row),
    )


def _releases(folder: Path, count: int, last_is_open: bool) -> Iterator[Release]:
    for number in range(1, count + 1):
        account = files.account_of(folder, number)
        yield Release(
            number=number,
            made=datetime.fromisoformat(account.when) if account else None,
            stage=Stage.OPEN if number == count and last_is_open else Stage.LANDED,
        )


def _digests_of_comments(*books: Gradebook | None) -> dict[str, str]:
    """Before 1.3.0 only a comment's letters were kept. Saving one again adds spaces at its end."""
    texts = (row.comment for book in books if book for row in book.rows)
    return {
        short_hash(letters(html.unescape(text)).encode("utf-8"), length=12): upload.digest(text)
        for text in texts
        if text == text.strip()
    }


def _statement_in(home: Path, stem: str) -> Statement | None:
    with suppress(ValueError, LookupError, TypeError):
        return stated_in(json.loads(read_if_there(home / names.REPORTS / f"{stem}.json") or b""))
    return None


def _told(
    given: Released, folder: Path, record: Record, stems: dict[str, str], is_an_offer: bool
) -> Statement:
    """What a student was told: the last run's report if it is unchanged, or else the release's."""
    last = record.students.get(given.student)
    causes = last.causes.items() if last else ()
    is_current = is_an_offer or all(given.causes.get(why, now) == now for why, now in causes)
    homes = [*([folder] if is_current else []), files.home(folder, given.release)]
    for home in homes:
        told = _statement_in(home, stems.get(given.student, ""))
        if told and (told.total, told.out_of) == (given.total, given.out_of):
            return told
    # Where a change was awaiting approval, it still must.
    return Statement(total=given.total, out_of=given.out_of, files=None if is_current else "")


def _from_the_grades(
    folder: Path, record: Record, old: OldFields, last: Gradebook | None, book: Gradebook | None
) -> tuple[list[Released], list[Released]]:
    """Format 2 kept only each row's grades: one that was seen or sent first, then later ones."""
    rows = {row.id.text: row for row in book.rows} if book else {}
    whose, stems = {}, file_stems(record.students)
    matches = known.match([each.sender for each in record.hand_ins], book)
    for hand_in, match in zip(record.hand_ins, matches, strict=True):
        for id_ in (row.id.text for row in match.rows):
            member = f"{hand_in.id}-{id_}"
            whose[id_] = member if member in record.marks else hand_in.id

    def given(row: str, grade: float) -> Released:
        student = whose.get(row, row)
        told = _statement_in(folder, stems.get(student, ""))
        is_blank = last and row in rows and not rows[row].grade
        found = Released(row=row, grade=grade, export=last.fingerprint if last and is_blank else "")
        total = Mark(told.total, told.out_of or 0) if told else Mark(None, 0)
        if total.score is not None and row in rows and upload.scaled(total, rows[row]) == grade:
            return replace(found, student=student, total=total.score, out_of=total.max_score)
        return found

    entries = old.our_entries.items()
    first = [given(row, grade) for row, own in entries for grade in own.grades[:1]]
    return first, [given(row, grade) for row, own in entries for grade in own.grades[1:]]


def first_upload(record: Record, old: OldFields, loose: Gradebook) -> dict[str, OurEntries]:
    """Version 1.0.0 kept no account of its upload, so its own cells are told by their look."""
    our_entries = {}
    for row in loose.rows:
        grade, comment = row.score, row.comment
        if loose.takes_comments:
            is_ours = comment.startswith("Mark: ")
        else:
            had_a_mark = any(name in record.students for name in (row.id.text, *row.logins))
            grades = {round(fraction * row.maximum, 2) for fraction in old.first_upload}
            is_ours = had_a_mark and grade in grades
        if is_ours and grade is not None:
            our_entries[row.id.text] = OurEntries((grade,), (upload.digest(comment),))
    return our_entries
