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
from grader.common.text import number
from grader.lms.system import Row
from grader.marking.decisions import Decision, SetLateness
from grader.marking.lateness import Lateness, decide


@dataclass(frozen=True, kw_only=True)
class Timing:
    """How late some work was, with people's decisions and without them."""

    decided: Lateness
    but_for_a_late_row: Lateness
    by_sources: Lateness


def timing(
    hand_in: HandIn | None,
    work: Work,
    row: Row | None,
    decisions: Sequence[Decision],
    of_the_class: ClassDeadlines,
    inputs: Inputs,
) -> Timing:
    """The timing of `work`, for the student who has this row."""
    policy = inputs.rubric.late
    if hand_in:
        deadlines = of_the_class.of(hand_in.listings, row)
        found = arrivals.arrivals(hand_in, work, row, inputs)
    else:  # a person has put their files in, or given them a mark
        assert row
        listing = Listing(time=row.modified, statuses={row.id.text: status_of(row)})
        deadlines = of_the_class.of([listing], row)
        found = [[arrivals.listed(listing, row, inputs.rubric.due)]]
    others = [each for each in decisions if not isinstance(each.action, SetLateness)]
    return Timing(
        decided=decide(found, deadlines, decisions, policy),
        but_for_a_late_row=decide(found, deadlines, others, policy),
        by_sources=decide(found, deadlines, (), policy),
    )


def digest_of_sources(
    hand_in: HandIn | None, rows: Sequence[Row], of_the_class: ClassDeadlines, inputs: Inputs
) -> str:
    """What a `late` row rests on: the lateness of the latest attempt, and each deadline."""
    if not hand_in:
        return ""
    latest, said = assemble(hand_in, (), {}, inputs), set()
    members: list[Row | None] = [*rows] or [None]
    for row in members:
        deadlines = of_the_class.of(hand_in.listings, row)
        found = arrivals.arrivals(hand_in, latest, row, inputs)
        minutes = decide(found, deadlines, (), inputs.rubric.late).minutes
        extension = deadlines.in_lms if deadlines.is_extended_in_lms else None
        said.add(f"{number(minutes)} {extension}")
    return digest_of(sorted(said), str(inputs.rubric.due))
