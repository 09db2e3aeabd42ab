"""The gate that every grade and report passes on its way out: who goes, and who waits. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from grader.batch.assess import Assessment
from grader.batch.inputs import Inputs
from grader.batch.outputs import history
from grader.batch.record import Record, Released
from grader.batch.releases import changes
from grader.batch.releases.changes import Difference
from grader.lms.system import Lms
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
    has_its_report: bool = False  # already, in an LMS that would show it twice


def verdicts(
    assessments: Mapping[str, Assessment],
    record: Record,
    approved: frozenset[str],
    takes_feedback: Lms | None,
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
        alone[id_] = Verdict(
            assessment=assessment,
            outcome=outcome,
            cells=assessment.cells,
            now=now,
            difference=difference,
        )
    adds_up = bool(takes_feedback and takes_feedback.feedback_adds_up)
    found: dict[str, Verdict] = {}
    for members in by_team(alone).values():
        team = [_with_its_cells(each, members, inputs) for each in members]
        found |= {v.assessment.student.id: v for v in _with_the_report(team, adds_up, inputs)}
    return found


def by_team(verdicts: Mapping[str, Verdict]) -> dict[str, list[Verdict]]:
    """The verdict on each team, followed by those on its members who are marked apart."""
    teams = defaultdict(list)
    for verdict in verdicts.values():
        teams[verdict.assessment.student.team.id].append(verdict)
    return dict(teams)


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


def _with_its_cells(verdict: Verdict, team: Sequence[Verdict], inputs: Inputs) -> Verdict:
    """Where one member's grade would reach the rest, nobody's goes until everybody's may."""
    outcome = verdict.outcome
    others_wait = any(each.outcome.waits and each.cells for each in team)
    if verdict.assessment.shares_its_grade and others_wait and outcome.goes:
        outcome = Outcome.NEEDS_APPROVAL if verdict.difference else Outcome.IN_QUESTION
    cells = tuple(_let_through(cell, outcome, inputs) for cell in verdict.cells)
    return replace(verdict, outcome=outcome, cells=cells)


def _let_through(cell: Cell, outcome: Outcome, inputs: Inputs) -> Cell:
    if not inputs.is_gated or not cell.is_sent or outcome in (Outcome.FIRST, Outcome.APPROVED):
        return cell
    if outcome.waits:
        return Cell(cell.row, Fate.WAITING)
    return cell if _is_owed(cell, inputs) else Cell(cell.row, Fate.ALREADY_RIGHT, cell.grade)


def _with_the_report(team: Sequence[Verdict], adds_up: bool, inputs: Inputs) -> list[Verdict]:
    """A team has one report, which reaches every member. `adds_up` is as for an Lms."""
    cells = [cell for each in team for cell in each.assessment.cells]
    if (
        not all(each.assessment.has_a_mark_to_send for each in team)
        or (cells and not any(cell.shows_our_mark for cell in cells))
        or (inputs.is_gated and any(each.outcome.waits for each in team))
    ):
        return list(team)
    team = [
        replace(each, outcome=Outcome.REST)
        if each.outcome == Outcome.UNCHANGED and _is_owed_a_report(each, inputs)
        else each
        for each in team
    ]
    if inputs.is_gated:
        goes = any(each.outcome.goes for each in team)
        return [replace(each, sends_report=goes) for each in team]
    has_it = adds_up and all(_has_the_report(each, inputs) for each in team)
    return [replace(each, sends_report=not has_it, has_its_report=has_it) for each in team]


def _is_owed_a_report(verdict: Verdict, inputs: Inputs) -> bool:
    return any(each.report_is_owed for each in changes.given_to(verdict.assessment, inputs))


def _has_the_report(verdict: Verdict, inputs: Inputs) -> bool:
    was_given = bool(changes.given_to(verdict.assessment, inputs))
    return was_given and not verdict.difference and not _is_owed_a_report(verdict, inputs)
