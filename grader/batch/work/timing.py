"""How late one student's work was: their sources and decisions, given to the one rule. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn, Listing
from grader.batch.work import arrivals
from grader.batch.work.deadlines import ClassDeadlines
from grader.batch.work.listings import status_of
from grader.batch.work.marked_files import Work, assemble
from grader.common.digests import digest_of
from grader.lms.system import Row
from grader.marking.decisions import Decision, SetLateness
from grader.marking.lateness import Lateness, decide


@dataclass(frozen=True, kw_only=True)
class Timing:
    """How late some work was, with people's decisions and without them."""

    decided: Lateness
    but_for_a_late_row: Lateness
    by_sources: Lateness
    digest: str  # of what the sources say of the latest attempt, which no decision can change


def timing(
    hand_in: HandIn | None,
    work: Work,
    row: Row | None,
    decisions: Sequence[Decision],
    of_the_class: ClassDeadlines,
    inputs: Inputs,
) -> Timing:
    """The timing of `work`, for the student who has this row."""
    policy, due = inputs.rubric.late, inputs.rubric.due
    if hand_in:
        deadlines = of_the_class.of(hand_in.listings, row)
        marked = latest = arrivals.arrivals(hand_in, work, row, inputs)
        if work.chosen or work.is_earlier:
            latest = arrivals.arrivals(hand_in, assemble(hand_in, (), {}, inputs), row, inputs)
    else:  # a person has put their files in, or given them a mark
        assert row
        listing = Listing(time=row.modified, statuses={row.id.text: status_of(row)})
        deadlines = of_the_class.of([listing], row)
        marked = latest = [[arrivals.listed(listing, row, due)]]
    others = [each for each in decisions if not isinstance(each.action, SetLateness)]
    minutes = decide(latest, deadlines, (), policy).minutes
    extension = deadlines.in_lms if deadlines.is_extended_in_lms else None
    return Timing(
        decided=decide(marked, deadlines, decisions, policy),
        but_for_a_late_row=decide(marked, deadlines, others, policy),
        by_sources=decide(marked, deadlines, (), policy),
        digest=digest_of(None if minutes is None else float(minutes), str(due), str(extension)),
    )
