"""The comments that tutors share, which serve as the rubric for marks by hand."""

from typing import NamedTuple

from grader.desk.state import State
from grader.marking.actions import Cost, ShareComment
from grader.marking.decisions import Decision, time_of


class Listed(NamedTuple):
    """A comment on the shared list."""

    number: int  # which a tutor types to give it
    key: str
    words: str
    cost: Cost | None
    row: Decision  # that says so


def of(state: State) -> list[Listed]:
    """Oldest first. One that was taken off keeps its number, so that no other's ever changes."""
    whole_class = state.register.whole_class
    by_age = (row.action for row in sorted(whole_class.rows, key=time_of))
    ever = dict.fromkeys(each.subject for each in by_age if isinstance(each, ShareComment))
    listed = []
    for number, thing in enumerate(ever, 1):
        clash = whole_class.clash_on.get(thing)
        row = whole_class.on.get(thing) or (clash.rivals[-1] if clash else None)
        if row and isinstance(row.action, ShareComment):
            listed.append(Listed(number, row.action.key, row.reason, row.action.cost, row))
    return listed
