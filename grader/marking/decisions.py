"""A decision: an action, with whom it is about, who made it and why."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from grader.common.digests import short_hash
from grader.marking.actions import TOTAL, Action, Comment, Cost, SetMark

EVERYONE = "*"  # in place of a student, for a decision about the whole class
BY_HAND = "Marked by hand"  # the reason for a mark by hand, if its maker gave none


@dataclass(frozen=True)
class Decision:
    """One person's decision about one student, or about EVERYONE."""

    student: str  # as that person named them
    action: Action
    _: KW_ONLY
    reason: str = ""  # for the action's audience to read
    by: str = ""
    when: datetime | None = None  # with a zone
    note: str = ""  # for staff alone
    work: str = ""  # the fingerprint of the work that it was made on, if the row says
    out_of: float | None = None  # the maximum that it was made on, if the row says
    # The ids of the decisions that its maker saw and replaced, or None if the row does not say.
    replaces: tuple[str, ...] | None = None
    # For a mark: the ids of the student's other marks that its maker saw, if the row says.
    saw: tuple[str, ...] | None = None
    is_a_correction: bool = False  # a file in corrections/, and not a row
    sheet: str = field(default="", compare=False)  # the file that it is kept in
    place: str = field(default="", compare=False)  # the file and line that it was read from

    @cached_property
    def id(self) -> str:
        """What tells it from the student's other decisions, however the student is named."""
        when = self.when.astimezone(UTC).isoformat() if self.when else ""
        words = self.action.words_in_its_id(self.reason, self.note)
        return short_hash(ascii((*self.action.columns, words, when)).encode("ascii"))


def amount_of(action: Action) -> float:
    """The marks that an action sets, adds or caps at, if any."""
    return action.columns.mark or action.columns.adjustment or 0


def is_later(one: Decision, other: Decision) -> bool:
    """Whether both decisions have a time, and the first has the later."""
    return bool(one.when and other.when and one.when > other.when)


def has_seen(one: Decision, other: Decision) -> bool:
    """Whether a decision was made in sight of another. Unless it says, the later has that."""
    return is_later(one, other) if one.saw is None else other.id in one.saw


def time_of(decision: Decision) -> float:
    """What puts decisions in order. Those without a time come first."""
    return decision.when.timestamp() if decision.when else 0


def costs_in(decisions: Iterable[Decision]) -> dict[Decision, Cost]:
    """The comments that cost something. A shared one costs once, however many lines it is on."""
    first: dict[str, tuple[Decision, Cost]] = {}
    for decision in decisions:
        if isinstance(decision.action, Comment) and decision.action.cost:
            first.setdefault(decision.action.shared, (decision, decision.action.cost))
    return dict(first.values())


def fixes_total(decision: Decision) -> bool:
    """Whether a decision sets the whole total, so that the parts no longer count."""
    return isinstance(decision.action, SetMark) and decision.action.part == TOTAL


def is_bare_mark(decision: Decision) -> bool:
    """Whether a decision is a mark by hand with no reason. Comments take their costs off that."""
    return isinstance(decision.action, SetMark) and decision.reason == BY_HAND
