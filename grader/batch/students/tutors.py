"""Which tutor marks each hand-in. Pure."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from grader.batch.record import Record


def share_out(ids: Sequence[str], tutors: Sequence[str], record: Record) -> dict[str, str]:
    """An even share each. Only a change of tutors moves a hand-in from one to another.

    >>> from grader.batch.record import EMPTY
    >>> share_out(["11", "12", "13"], ["tutor1", "tutor2"], EMPTY)
    {'11': 'tutor1', '12': 'tutor2', '13': 'tutor1'}
    """
    if not tutors:
        return {}
    kept = {id_: tutor for id_, tutor in record.tutor_of.items() if tutor in tutors}
    room = len(ids) if set(tutors) == set(record.tutors) else ceil(len(ids) / len(tutors))
    load = Counter(dict.fromkeys(tutors, 0))
    waiting = []
    for id_ in ids:
        if id_ in kept and load[kept[id_]] < room:
            load[kept[id_]] += 1
        else:
            waiting.append(id_)
    for id_ in waiting:
        kept[id_] = min(tutors, key=load.__getitem__)
        load[kept[id_]] += 1
    return kept
