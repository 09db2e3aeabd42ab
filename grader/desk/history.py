"""Decisions in words, for staff: what each was, who made it, and what has become of it."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.batch.assess import Assessment
from grader.batch.decisions.standing import aimed_at, replaces, withdrawals
from grader.batch.work.marked_files import files_of
from grader.marking.actions import Settle, UseFile, Withdraw
from grader.marking.decisions import Decision, time_of
from grader.reports import summary


class Past(NamedTuple):
    """A decision that does not stand, and why."""

    decision: Decision
    withdrawal: Decision | None
    replacement: Decision | None


def past(rows: Sequence[Decision], standing: Sequence[Decision]) -> list[Past]:
    """Those of some rows that do not stand, the latest first."""
    withdrawn = withdrawals(rows)
    live = [row for row in rows if row.id not in withdrawn]
    found = []
    for row in rows:
        if row not in standing and not isinstance(row.action, Withdraw):
            replacement = next((other for other in live if replaces(other, row)), None)
            found.append(Past(row, withdrawn.get(row.id), replacement))
    return sorted(found, key=lambda each: time_of(each.decision), reverse=True)


def signature(row: Decision) -> str:
    """Who made a decision, and when."""
    who = row.by or row.sheet
    return f"{who}, {row.when.astimezone():%d %b %H:%M}" if row.when else who


def private_note(row: Decision) -> str:
    """What a row says to staff alone."""
    return row.note or (row.reason if row.action.is_private else "")


def said(row: Decision, rows: Sequence[Decision]) -> str:
    """A decision in a sentence. A withdrawal says which of `rows` it is aimed at."""
    target = aimed_at(row, rows)
    if target is row:
        return "Settled an item" if isinstance(row.action, Settle) else summary.decision(row)
    is_direct = row.action == Withdraw(target.id)
    return f'{"Withdrew" if is_direct else "Brought back"} "{said(target, rows)}"'


def about(row: Decision, assessment: Assessment) -> str:
    """The same, with the item or the file that the row knows only by a digest."""
    action, student = row.action, assessment.student
    if isinstance(action, Settle):
        texts = (todo.text for todo in assessment.raised if todo.id == action.item)
        return next((f"This is right: {text}" for text in texts), "Settled an item that has gone")
    if isinstance(action, UseFile):
        for own in files_of(student.team.hand_in):
            if own.digest.startswith(action.digest):
                earlier = "" if own.attempt is student.work.latest else ", of an earlier attempt,"
                return f"Chose {own.name}{earlier} as {action.file}"
    return said(row, student.history)
