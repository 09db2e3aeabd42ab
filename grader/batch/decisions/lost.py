"""Decisions that have gone from their files, though nobody withdrew them. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from grader.batch.decisions.standing import heading_of
from grader.batch.folder import OVERRIDES
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext, row_key
from grader.marking.decisions import Decision

ByTeam = Mapping[str, Sequence[DecisionContext]]


def missing(inputs: Inputs) -> ByTeam:
    """What the record knew of each row that it cannot find.

    Giving --overrides replaces those, and to delete a correction is to withdraw it.
    """
    keys = set(map(row_key, inputs.decisions))
    just_gone = (
        context
        for key, context in inputs.record.decisions.items()
        if key not in keys and not context.is_a_correction
        if not (context.sheet == OVERRIDES and inputs.news.overrides)
    )
    found: dict[str, dict[str, DecisionContext]] = defaultdict(dict)
    for context in (*inputs.record.lost_decisions, *just_gone):
        if context.summary and context.student:
            found[context.student][context.decision] = context
    return {team: list(own.values()) for team, own in found.items()}


def still_lost(
    contexts: Sequence[DecisionContext], by_member: Mapping[str, Sequence[Decision]], inputs: Inputs
) -> Iterator[DecisionContext]:
    """Those that are not among a team's rows after all, and have not been edited or made again.

    `by_member` has the whole team's rows under "".
    """
    ids = {row.id for rows in by_member.values() for row in rows} if contexts else set()
    for context in contexts:
        own = by_member.get(context.member, ())
        if context.decision not in ids and not any(_succeeds(r, context, inputs) for r in own):
            yield context


def _succeeds(row: Decision, lost: DecisionContext, inputs: Inputs) -> bool:
    is_new = row_key(row) not in inputs.record.decisions
    if not is_new or heading_of(row.action) != (lost.heading or lost.part):
        return False
    if row.action.subject:
        return not (row.when and lost.when and row.when < lost.when)
    return row.sheet == lost.sheet and row.when == lost.when
