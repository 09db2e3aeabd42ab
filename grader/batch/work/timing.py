"""How late one student's work was: their sources and decisions, given to the one rule. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn, Listing
from grader.batch.work import arrivals
from grader.batch.work.deadlines import ClassDeadlines, on_the_courses_clock
from grader.batch.work.listings import status_of
from grader.batch.work.marked_files import Work, assemble
from grader.common.digests import digest_of
from grader.common.text import number
from grader.lms.system import Row
from grader.marking.actions import SetLateness
from grader.marking.decisions import Decision
from grader.marking.lateness import Arrival, Deadlines, Lateness, Uncertainty, decide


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
    policy, deadlines = inputs.rubric.late, deadlines_of(hand_in, row, of_the_class)
    if hand_in:
        found = arrivals.arrivals(hand_in, work, row, inputs)
    elif work.files and row and not row.submitted:  # a person has put their files in
        found = [[Arrival(uncertainty=Uncertainty.NOT_FROM_THE_LMS)]]
    elif row and of_the_class.are_stated:
        found = [[Arrival(time=row.handed_in and on_the_courses_clock(row.handed_in, inputs))]]
    else:
        assert row
        found = [[arrivals.listed(_listing_in(row), row, inputs.rubric.due)]]
    others = [each for each in decisions if not isinstance(each.action, SetLateness)]
    return Timing(
        decided=decide(found, deadlines, decisions, policy),
        but_for_a_late_row=decide(found, deadlines, others, policy),
        by_sources=decide(found, deadlines, (), policy),
    )


def deadlines_of(
    hand_in: HandIn | None, row: Row | None, of_the_class: ClassDeadlines
) -> Deadlines:
    """The deadlines of the student who has this row. With no listing, the row itself has them."""
    if of_the_class.are_stated:
        return of_the_class.as_stated(row)
    if hand_in and (hand_in.listings or not row or not (row.is_extended or row.due)):
        return of_the_class.of(hand_in.listings, row)
    assert row
    return of_the_class.of([_listing_in(row)], row)


def _listing_in(row: Row) -> Listing:
    return Listing(time=row.modified, statuses={row.id.text: status_of(row)})


def digest_of_sources(
    hand_in: HandIn | None, rows: Sequence[Row], of_the_class: ClassDeadlines, inputs: Inputs
) -> str:
    """What a `late` row rests on: the lateness of the latest attempt, and each deadline."""
    if not hand_in:
        return ""
    latest, said = assemble(hand_in, (), inputs), set()
    members: list[Row | None] = [*rows] or [None]
    for row in members:
        deadlines = deadlines_of(hand_in, row, of_the_class)
        found = arrivals.arrivals(hand_in, latest, row, inputs)
        minutes = decide(found, deadlines, (), inputs.rubric.late).minutes
        extension = deadlines.in_lms if deadlines.is_extended_in_lms else None
        said.add(f"{number(minutes)} {extension}")
    return digest_of(sorted(said), str(inputs.rubric.due))
