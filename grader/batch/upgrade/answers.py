"""What people decided in an earlier format, where today's record keeps it another way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from grader.assignment.tasks import TASKS
from grader.batch.applied.context import bare_context
from grader.batch.record import Record, row_key
from grader.batch.todo.about_decisions import digest_of_oddity
from grader.batch.todo.about_files import digest_of_work
from grader.batch.upgrade.older import OldFields
from grader.batch.work.corrections import as_a_mend
from grader.common.digests import digest_of
from grader.marking.actions import Settle
from grader.marking.decisions import Decision, is_later
from grader.marking.report import Oddity
from grader.marking.todo import Topic, item_id


def with_answers(
    record: Record, old: OldFields, rows: Sequence[Decision], contents: Mapping[str, bytes]
) -> Record:
    """The record with its corrections as decisions, and with today's id for each settled item."""
    contexts, renamed = dict(record.decisions), {}
    for id_, marking in old.students.items():
        for name, correction in marking.corrections.items():
            mend = as_a_mend(id_, id_, name, contents.get(correction.digest, b""))
            context = replace(bare_context(mend), student=id_, work=correction.work)
            contexts[row_key(mend)] = context
            now = record.students[id_].work
            was = f"correction-{digest_of(correction.digest, now)}"
            renamed[was] = item_id(Topic.OLD_DECISION, digest_of(mend.id, now))
    about = defaultdict(list)
    for row in rows:
        known = contexts.get(row_key(row))
        about[known.student if known else row.student].append(row)
    tasks = [part for part in record.maxima if part in TASKS]

    def now_called(item: str, work: str, row: Decision, student: str) -> Iterator[str]:
        """These ids were made from their items' words, so only their topics can be told."""
        topic = item.partition("-")[0]
        if topic in (Topic.UNREAD_WORK, Topic.MISSING_FILE):
            yield item_id(Topic(topic), digest_of_work(work, tasks))
        elif topic == Topic.ODD_DECISION:
            earlier = (each.id for each in about[student] if not is_later(each, row))
            digests = (digest_of_oddity(id_, oddity) for id_ in earlier for oddity in Oddity)
            yield from (item_id(Topic.ODD_DECISION, digest) for digest in digests)
        else:
            yield renamed.get(item, item)

    for student, row in ((student, row) for student, own in about.items() for row in own):
        key, last = row_key(row), record.students.get(student)
        context = contexts.get(key) or replace(
            bare_context(row), work=row.work or (last.work if last else "")
        )
        items = (row.action.item,) if isinstance(row.action, Settle) else context.settles or ()
        ids = tuple(id_ for item in items for id_ in now_called(item, context.work, row, student))
        if ids != items or (key in old.decisions and old.decisions[key].spent):
            contexts[key] = replace(context, settles=ids)
    return replace(record, decisions=contexts)
