"""The gate that every grade and report passes on its way out: who goes, and who waits. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from grader.batch.assess import Assessment
from grader.batch.inputs import Inputs
from grader.batch.outputs import history
from grader.batch.record import Record, Released
from grader.batch.releases import changes
from grader.batch.releases.changes import Difference
from grader.lms.upload import Cell, Delivery, Fate


class Outcome(Enum):
    """What the gate makes of one student."""

    FIRST = auto()  # nothing has been released to them
    APPROVED = auto()
    REST = auto()  # what was released stands, but a row or the report has yet to arrive
    UNCHANGED = auto()
    NEEDS_APPROVAL = auto()
    IN_QUESTION = auto()  # they have an open item, which a hold is too
    NOTHING_TO_SEND = auto()  # they have no mark, or a person chose to leave the LMS alone

    @property
    def goes(self) -> bool:
        return self in (Outcome.FIRST, Outcome.APPROVED, Outcome.REST)

    @property
    def waits(self) -> bool:
        return self in (Outcome.NEEDS_APPROVAL, Outcome.IN_QUESTION)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What is sent for one student."""

    assessment: Assessment
    outcome: Outcome
    cells: tuple[Cell, ...]
    now: Released | None  # what they would be given, if they have a total
    difference: Difference | None
    sends_report: bool = False


def verdicts(
    assessments: Mapping[str, Assessment],
    record: Record,
    approved: frozenset[str],
    inputs: Inputs,
) -> dict[str, Verdict]:
    """What is sent for each student. Until a folder's first release, the gate stops nothing.

    `record` is the next one, which has this run's marks and history.
    """
    last_causes = {change.id: change.why for change in record.history}
    alone = {}
    for id_, assessment in assessments.items():
        now = difference = None
        if assessment.report.total.score is not None:
            now = changes.as_it_stands(assessment, record.students[id_].causes, inputs)
            last_cause = last_causes.get(id_, history.GRADER)
            difference = changes.difference(assessment, now, last_cause, inputs)
        outcome = _outcome(assessment, difference, id_ in approved, inputs)
        cells = tuple(_let_through(cell, outcome, inputs) for cell in assessment.cells)
        alone[id_] = Verdict(
            assessment=assessment, outcome=outcome, cells=cells, now=now, difference=difference
        )
    # A team has one report, which reaches every member.
    withheld = {
        verdict.assessment.student.team.id
        for verdict in alone.values()
        if not verdict.assessment.has_an_agreed_mark or (inputs.is_gated and verdict.outcome.waits)
    }
    return {
        id_: verdict
        if verdict.assessment.student.team.id in withheld
        else _with_its_report(verdict, inputs)
        for id_, verdict in alone.items()
    }


def _outcome(
    assessment: Assessment, difference: Difference | None, is_approved: bool, inputs: Inputs
) -> Outcome:
    report, cells = assessment.report, assessment.cells
    if report.todos:
        return Outcome.IN_QUESTION
    if report.total.score is None or (cells and not any(cell.shows_our_mark for cell in cells)):
        return Outcome.NOTHING_TO_SEND
    if difference:
        return Outcome.APPROVED if is_approved else Outcome.NEEDS_APPROVAL
    if not changes.given_to(assessment, inputs):
        return Outcome.FIRST
    return Outcome.REST if any(_is_owed(cell, inputs) for cell in cells) else Outcome.UNCHANGED


def _is_owed(cell: Cell, inputs: Inputs) -> bool:
    """Whether a row should have the student's released grade, and has never shown it."""
    delivery = inputs.so_far.delivery(cell.row)
    if delivery == Delivery.NOTHING_RELEASED:
        return cell.shows_our_mark
    return cell.is_sent and delivery in (Delivery.DID_NOT_LAND, Delivery.OVERRULED)


def _let_through(cell: Cell, outcome: Outcome, inputs: Inputs) -> Cell:
    if not inputs.is_gated or not cell.is_sent or outcome in (Outcome.FIRST, Outcome.APPROVED):
        return cell
    if outcome.waits:
        return Cell(cell.row, Fate.WAITING)
    return cell if _is_owed(cell, inputs) else Cell(cell.row, Fate.ALREADY_RIGHT, cell.grade)


def _with_its_report(verdict: Verdict, inputs: Inputs) -> Verdict:
    """The verdict on someone whose report may be sent."""
    outcome = verdict.outcome
    is_owed = any(each.report_is_owed for each in changes.given_to(verdict.assessment, inputs))
    if outcome == Outcome.UNCHANGED and is_owed:
        outcome = Outcome.REST
    sends_report = outcome.goes or not inputs.is_gated
    return replace(verdict, outcome=outcome, sends_report=sends_report)
