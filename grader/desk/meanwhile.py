"""A page may be out of date when its form is sent. A decision replaces only what its maker saw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from grader.batch.decisions.standing import aimed_at, bears_on
from grader.common.text import sentence
from grader.desk import history
from grader.marking.decisions import Decision


class ChangedMeanwhile(Exception):
    """A form that was made on an old page. The browser shows the page afresh, with this message."""


@dataclass
class Tab:
    """One tab of the browser. It may send a form before it has shown the result of the last."""

    rows: set[str] = field(default_factory=set)  # the ids of those that it has written
    turn: int = 0  # the number of its last form

    def take_turn(self, turn: int) -> None:
        """Refuse a form that a later one has overtaken."""
        if turn < self.turn:
            raise ChangedMeanwhile("A later decision arrived before this one.")
        self.turn = turn


def require_seen(new: Decision, rows: Sequence[Decision], seen: Collection[str]) -> None:
    """Stop if `new` is about the same thing as one of `rows` that its maker has not seen."""
    ours = _concerns(new, rows)
    unseen = [row for row in rows if row.id not in seen and ours & _concerns(row, rows)]
    if unseen:
        raise changed(unseen, rows)


def _concerns(row: Decision, rows: Sequence[Decision]) -> set[object]:
    """What a row sets, and the ids of the decisions that it is, edits or withdraws."""
    decision = aimed_at(row, rows)
    thing = bears_on(decision.action)
    return {*([thing] if thing else []), decision.id, *(decision.replaces or ())}


def changed(unseen: Sequence[Decision], rows: Sequence[Decision], first: str = "") -> Exception:
    """The error that says what has been decided since a page was shown."""
    said = [sentence(f"{history.signature(row)}: {history.said(row, rows)}") for row in unseen]
    since = f"Since this page was shown, there is this from {' From '.join(said)}" if said else ""
    return ChangedMeanwhile(f"{first} {since}".strip())
