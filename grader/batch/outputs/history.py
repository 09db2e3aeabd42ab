"""history.csv: each change of a total, its cause, and who decided. Pure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.batch.inputs import Inputs
from grader.batch.record import Change, LastMarking
from grader.batch.work.fingerprints import Fingerprint
from grader.common.digests import digest_of
from grader.common.table import csv_text, no_formula
from grader.common.text import number
from grader.marking.report import Report

COLUMNS = ("when", "who", "name", "from", "to", "why", "by")
_FILES, _CORRECTION, _DECISION, GRADER = "new files", "correction", "decision", "grader"
_LEFT = "no longer in the class"


def causes(
    entry: LastMarking, corrections: Iterable[str], rubric_id: str, minutes_late: float, grader: str
) -> dict[str, str]:
    """A digest of each thing that a total rests on, by the name that the history gives it.

    `corrections` has the SHA-256 of each corrected file.
    """
    inputs = {
        _FILES: Fingerprint.read(entry.handed_in).files,
        _CORRECTION: sorted(corrections),
        _DECISION: sorted(entry.decided_by),
        "rubric": rubric_id,
        "lateness": float(minutes_late),
        GRADER: grader,
    }
    return {why: digest_of(value) for why, value in inputs.items()}


def changes(
    inputs: Inputs,
    reports: Mapping[str, Report],
    entries: Mapping[str, LastMarking],
    team_of: Mapping[str, str],
) -> Iterator[Change]:
    """How the totals differ from those of the last run.

    `team_of` has each member's team, whose total is theirs unless they are marked apart.
    """
    before, when = inputs.record.marks, inputs.when
    for id_ in dict.fromkeys([*reports, *before]):
        old_id = id_ if id_ in before else team_of.get(id_, id_)
        new_id = id_ if id_ in reports else team_of.get(id_, id_)
        was = number(before.get(old_id))
        if new_id not in reports:
            yield Change(when=when, id=id_, name="", before=was, after="", why=_LEFT)
            continue
        report, new = reports[new_id], entries[new_id]
        if old_id in before and before[old_id] == report.total.score:
            continue
        old = LastMarking()
        if old_id in before:
            old = inputs.record.students.get(old_id, old)
        yield Change(
            when=when,
            id=id_,
            name=report.student.name if report.student else "",
            before=was,
            after=number(report.total.score),
            why="; ".join(_why(old, new)),
            by="; ".join(_who(old, new)),
        )


def _why(old: LastMarking, new: LastMarking) -> list[str]:
    if old.causes:
        return [why for why, digest in new.causes.items() if old.causes.get(why) != digest] or [
            _FILES if old.handed_in != new.handed_in else GRADER
        ]
    is_corrected = new.causes[_CORRECTION] != digest_of([])
    firsts = {_FILES: new.had_a_hand_in, _CORRECTION: is_corrected, _DECISION: new.decided_by}
    return [why for why, is_there in firsts.items() if is_there] or [_FILES]


def _who(old: LastMarking, new: LastMarking) -> list[str]:
    """Those who made the new decisions, or else those whose rows have gone."""
    added = [by for id_, by in new.decided_by.items() if id_ not in old.decided_by]
    removed = [by for id_, by in old.decided_by.items() if id_ not in new.decided_by]
    return sorted(set(added or removed) - {""})


def as_csv(history: Sequence[Change]) -> str:
    """The whole history."""
    rows = (
        (c.when, no_formula(c.id), no_formula(c.name), c.before, c.after, c.why, no_formula(c.by))
        for c in history
    )
    return csv_text([COLUMNS, *rows])
