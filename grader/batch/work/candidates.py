"""The attempts that could be marked for one student, each with what people made for it. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn, LastMarking
from grader.batch.work.marked_files import Work, assemble, has_changed, has_the_code_of
from grader.marking.actions import Mend, SetLateness, UseFile
from grader.marking.decisions import Decision


class Candidate(NamedTuple):
    """One attempt's work, with the decisions that apply if it is marked."""

    work: Work
    decisions: tuple[Decision, ...]


def every_attempt(
    hand_in: HandIn,
    latest: Candidate,
    last: LastMarking | None,
    inputs: Inputs,
) -> list[Candidate]:
    """Each earlier attempt that has other code than those after it, and then the latest.

    A mended file or a `late` row goes with the work that it was made on, so that late
    code never passes for early code. What was made on none of them goes with the latest.
    """
    works = [latest.work]
    for attempt in reversed(hand_in.attempts[:-1]):
        work = assemble(hand_in, (), inputs, earlier=attempt)
        is_known = any(has_the_code_of(each.fingerprint, work, hand_in, inputs) for each in works)
        if work.sources and not is_known:
            works.insert(0, work)

    def owners(fits: Sequence[bool]) -> list[Work]:
        fitting = [work for work, fit in zip(works, fits, strict=True) if fit] or [latest.work]
        # Unless the best counts, the latest is marked whatever these were made on.
        return fitting if inputs.rubric.best_counts else [*fitting, latest.work]

    def applies(decision: Decision, work: Work) -> bool:
        made_on = _made_on(decision, hand_in, last, inputs) or latest.work.fingerprint
        match decision.action:
            case UseFile():
                return work is latest.work
            case Mend(name):
                return work in owners(
                    [not has_changed(made_on, w.fingerprint, [name]) for w in works]
                )
            case SetLateness():
                return work in owners([has_the_code_of(made_on, w, hand_in, inputs) for w in works])
        return True

    found = []
    for work in works:
        decisions = tuple(each for each in latest.decisions if applies(each, work))
        earlier = work.attempt if work.is_earlier else None
        found.append(Candidate(assemble(hand_in, decisions, inputs, earlier), decisions))
    return found


def _made_on(decision: Decision, hand_in: HandIn, last: LastMarking | None, inputs: Inputs) -> str:
    """The fingerprint of the work that a decision was made on, if anything shows that."""
    known = inputs.context_of(decision, hand_in.id, *hand_in.former_ids)
    if known and known.work:
        return known.work
    was_shown = last and last.had_a_hand_in and not inputs.is_given_now(decision)
    return decision.work or (last.work if last and was_shown else "")
