"""Which of one student's decisions stand. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.marking.decisions import (
    Action,
    Adjust,
    Cap,
    Confirm,
    Decision,
    Extend,
    Mend,
    SetLateness,
    SetMark,
    UseFile,
    Withdraw,
    columns,
)


class Subject(NamedTuple):
    """A thing on which only one decision can stand."""

    kind: type
    name: str


def subject(action: Action) -> Subject | None:
    """The thing that an action sets. Other actions, such as comments, add up."""
    if isinstance(action, SetMark | Cap | Extend | SetLateness):
        return Subject(type(action), columns(action).task)
    if isinstance(action, UseFile | Mend):
        return Subject(type(action), action.file)
    return None


def adjusted_subject(action: Action) -> Subject | None:
    """The mark that an action adjusts or confirms."""
    return Subject(SetMark, action.part) if isinstance(action, Adjust | Confirm) else None


@dataclass(frozen=True)
class Standing:
    """The decisions that apply, and those that disagree with nothing to say which is later."""

    decisions: tuple[Decision, ...] = ()
    conflicts: tuple[tuple[Decision, ...], ...] = ()

    def __add__(self, other: "Standing") -> "Standing":
        return Standing(self.decisions + other.decisions, self.conflicts + other.conflicts)


def not_withdrawn(rows: Sequence[Decision]) -> list[Decision]:
    """The rows that nobody has taken back, less the rows that take others back."""
    withdrawn = {row.action.decision for row in rows if isinstance(row.action, Withdraw)}
    return [row for row in rows if row.id not in withdrawn and not isinstance(row.action, Withdraw)]


def standing(rows: Sequence[Decision]) -> Standing:
    """Of two decisions on one thing, the later stands."""
    live = not_withdrawn(rows)
    rivals: dict[Subject | None, list[Decision]] = defaultdict(list)
    for row in live:
        rivals[subject(row.action)].append(row)
    winners, conflicts = {}, []
    for thing, own in rivals.items():
        latest = [row for row in own if thing and not any(_is_later(o, row) for o in own)]
        if len({row.action for row in latest}) > 1:
            conflicts.append(tuple(latest))
        elif latest:
            winners[thing] = latest[-1]

    def stands(row: Decision) -> bool:
        if thing := subject(row.action):
            return winners.get(thing) is row
        mark_set = winners.get(adjusted_subject(row.action))
        return not (mark_set and _is_later(mark_set, row))

    adjustments_last = sorted(filter(stands, live), key=lambda row: isinstance(row.action, Adjust))
    return Standing(tuple(adjustments_last), tuple(conflicts))


def _is_later(one: Decision, other: Decision) -> bool:
    return bool(one.when and other.when and one.when > other.when)
