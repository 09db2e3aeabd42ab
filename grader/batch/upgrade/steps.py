"""A record of any earlier format, brought up to today's."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.batch import folder as names
from grader.batch.decisions import files as decision_files
from grader.batch.folder import Contents, read_if_there
from grader.batch.inputs import News
from grader.batch.record import FORMAT, Record
from grader.batch.students.gradebook import last_of
from grader.batch.upgrade import answers, format1, older, sent
from grader.batch.upgrade.format1 import Format1Record
from grader.batch.upgrade.older import OldFields
from grader.batch.work import corrections
from grader.lms import upload
from grader.lms.system import Wanted
from grader.marking.rubric import Rubric

Older = Format1Record | OldFields


def decoded(text: str, format_: int) -> tuple[Record, Older]:
    """As much of today's record as batch.json has, and what it has instead of the rest."""
    if format_ > 1:
        return msgspec.json.decode(text, type=Record), msgspec.json.decode(text, type=OldFields)
    state = msgspec.json.decode(text, type=Format1Record)
    return Record(format=1, seed=state.seed, marks=state.marks), state


def upgraded(
    folder: Path, record: Record, old: Older, rubric: Rubric, news: News
) -> tuple[Record, list[bytes]]:
    """The record in today's format, and any files that it names which were not kept by digest."""
    files: list[bytes] = []
    if isinstance(old, Format1Record):
        record, old, files = format1.upgraded(folder, old, rubric)
    if record.format == 2:
        record = older.with_listings(record, old)
    record = older.with_one_set_of_tasks(record, old)

    corrected = (data for own in corrections.read(folder, record).values() for data in own.values())
    contents = Contents(folder, [read_if_there(folder / names.LAST_GRADEBOOK) or b"", *corrected])
    last = last_of(record, contents)
    loose = format1.parsed(folder / upload.FILE, Wanted(news.column, last.key if last else None))
    if loose and old.first_upload and not old.our_entries:
        old = replace(old, our_entries=sent.first_upload(record, old, loose))
        record = replace(record, format=2)  # which is all that such entries can say
    ledger = sent.ledger_of(folder, record, old, last, loose)
    rows = decision_files.read(folder, news, record, rubric).decisions
    record = answers.with_answers(record, old, rows, contents)
    as_written = msgspec.json.encode(replace(record, format=FORMAT, ledger=ledger))
    return msgspec.json.decode(as_written, type=Record), files  # as the next run will read it
