"""Which of one student's decisions stand, or of those about the whole class. Pure.

A decision stands until a person withdraws it, or makes another that replaces it. Two that set one
thing, and were made without sight of each other, are a clash.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.marking.actions import (
    TOTAL,
    Action,
    Adjust,
    Comment,
    CommentOnMistake,
    Confirm,
    OnAMistake,
    SetMark,
    ShareComment,
    Subject,
    Withdraw,
)
from grader.marking.decisions import Decision, has_seen, is_later


def heading_of(action: Action) -> str:
    """What an action is about, as the record keeps it.

    >>> heading_of(SetMark("1a", 1)), heading_of(Withdraw("0a1b"))
    ('1a', 'withdraw 0a1b')
    """
    thing = action.subject
    if not thing or thing.name == action.columns.task:
        return action.columns.task
    return f"{action.word} {thing.name}"


def adjusted_subject(action: Action) -> Subject | None:
    """The mark that an action adjusts or confirms."""
    return Subject(SetMark, action.part) if isinstance(action, Adjust | Confirm) else None


def bears_on(action: Action) -> Subject | None:
    """The thing that an action sets, adjusts or confirms."""
    return action.subject or adjusted_subject(action)


@dataclass(frozen=True)
class Clash:
    """Decisions that disagree, and were made without sight of each other."""

    rivals: tuple[Decision, ...]
    counting: Decision | None  # the one that counts until a person chooses, if any does
    live: tuple[Decision, ...]  # all on the same thing that have not been withdrawn

    def in_the_way_of(self, kept: Decision) -> list[Decision]:
        """What must be withdrawn for one of the rivals to stand alone."""
        return _in_the_way_of(kept, self.rivals, self.live)


def _in_the_way_of(
    kept: Decision, rivals: Sequence[Decision], live: Sequence[Decision]
) -> list[Decision]:
    setting = [row for row in live if row.action.subject]
    if not kept.action.subject:  # an adjustment, which a later mark has wiped out
        return [row for row in setting if is_later(row, kept)]
    others = dict.fromkeys([*rivals, *setting])
    return [row for row in others if not _agree(kept, row) and not replaces(kept, row)]


def displaced_by(returning: Decision, rows: Sequence[Decision]) -> list[Decision]:
    """What must be withdrawn for a decision that is brought back to stand, and clash with none."""
    thing = bears_on(returning.action)
    live = [row for row in not_withdrawn(rows) if thing and bears_on(row.action) == thing]
    return _in_the_way_of(returning, [row for row in live if is_later(returning, row)], live)


@dataclass(frozen=True)
class Standing:
    """The decisions that apply, and those that a person must choose between."""

    decisions: tuple[Decision, ...] = ()
    clashes: tuple[Clash, ...] = ()

    def __add__(self, other: "Standing") -> "Standing":
        return Standing(self.decisions + other.decisions, self.clashes + other.clashes)


def withdrawals(rows: Sequence[Decision]) -> dict[str, Decision]:
    """The row that takes back each withdrawn decision, by that decision's id.

    A withdrawal can itself be withdrawn, which brings the decision back.
    """
    aimed_at = defaultdict(list)
    for row in rows:
        if isinstance(row.action, Withdraw):
            aimed_at[row.action.decision].append(row)

    def in_force(id_: str) -> list[Decision]:
        return [row for row in aimed_at.get(id_, ()) if not in_force(row.id)]

    return {id_: found[-1] for id_ in aimed_at if (found := in_force(id_))}


def aimed_at(row: Decision, rows: Sequence[Decision]) -> Decision:
    """The decision that a row withdraws or brings back. For any other row, that row."""
    for other in rows:
        if row.action == Withdraw(other.id):
            return aimed_at(other, rows)
    return row


def not_withdrawn(rows: Sequence[Decision]) -> list[Decision]:
    """The rows that nobody has taken back, less the rows that take others back."""
    withdrawn = withdrawals(rows)
    return [row for row in rows if row.id not in withdrawn and not isinstance(row.action, Withdraw)]


def replaces(row: Decision, other: Decision) -> bool:
    """Whether `row` was made in place of `other`, by someone who had seen it.

    A row that does not say what it replaces is taken to replace its own maker's earlier ones.
    """
    if row.replaces is not None:
        return other.id in row.replaces
    thing = row.action.subject
    is_on_the_same = thing is not None and thing == bears_on(other.action)
    return is_on_the_same and is_later(row, other) and row.by.casefold() == other.by.casefold()


def standing(rows: Sequence[Decision]) -> Standing:
    """What some rows about one student come to.

    >>> first = Decision("a", SetMark("style", 1), by="tutor1", replaces=())
    >>> unaware = Decision("a", SetMark("style", 2), by="tutor2", replaces=())
    >>> aware = Decision("a", SetMark("style", 2), by="tutor2", replaces=(first.id,))
    >>> [len(standing([first, second]).clashes) for second in (unaware, aware)]
    [1, 0]
    >>> standing([first, aware, Decision("a", Withdraw(aware.id))]).decisions == (first,)
    True
    """
    live = not_withdrawn(rows)
    left = [row for row in live if not any(replaces(other, row) for other in live)]
    things = dict.fromkeys(filter(None, (row.action.subject for row in left)))
    losers: list[Decision] = []
    clashes = []
    for thing in things:
        rivals = [row for row in left if bears_on(row.action) == thing]
        setting = [row for row in rivals if row.action.subject]
        latest = [row for row in setting if not any(_outranks(other, row) for other in setting)]
        winner = latest[-1] if all(_agree(latest[-1], row) for row in latest) else None
        wiped_out = [r for r in rivals if r not in setting and winner and is_later(winner, r)]
        losers += [row for row in (*setting, *wiped_out) if row is not winner]
        if not winner:
            disputed = latest
        else:
            disputed = [row for row in setting if row is winner or not _agree(winner, row)]
            disputed += [row for row in wiped_out if isinstance(row.action, Adjust)]
        if len(disputed) > 1:
            on_it = tuple(row for row in live if bears_on(row.action) == thing)
            clashes.append(Clash(tuple(disputed), winner, on_it))
    stand = (row for row in left if not any(row is loser for loser in losers))
    adjustments_last = sorted(stand, key=lambda row: isinstance(row.action, Adjust))
    return Standing(tuple(adjustments_last), tuple(clashes))


def _outranks(row: Decision, other: Decision) -> bool:
    """Where a row does not say what its maker saw, the later of two counts for the time being.

    A correction has no time, and gives way to any row.
    """
    if other.is_a_correction:
        return not row.is_a_correction
    return is_later(row, other) and None in (row.replaces, other.replaces)


def _agree(one: Decision, other: Decision) -> bool:
    if isinstance(one.action, OnAMistake) and isinstance(other.action, OnAMistake):
        other = replace(other, action=replace(other.action, written=one.action.written))
    is_its_words = isinstance(one.action, ShareComment | CommentOnMistake)
    return one.action == other.action and (one.reason == other.reason or not is_its_words)


def gives_marks(decision: Decision) -> bool:
    """Whether a decision gives or takes marks for one part. A comment that does says its `saw`."""
    if isinstance(decision.action, SetMark | Adjust):
        return decision.action.part != TOTAL
    return isinstance(decision.action, Comment) and decision.saw is not None


def unseen_by_the_total(total: Decision, decisions: Sequence[Decision]) -> list[Decision]:
    """The marks that a set total overrules, where neither maker saw what the other did."""
    if total.saw is None:
        return []
    marks = filter(gives_marks, decisions)
    return [mark for mark in marks if not has_seen(total, mark) and not has_seen(mark, total)]
