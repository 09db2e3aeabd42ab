"""The gate that every grade and report passes on its way out: who goes, and who waits. Pure.

Whoever waits has an item that says why, so that there is one list of what waits.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from grader.batch.assess import Assessment
from grader.batch.decisions.standing import withdrawals
from grader.batch.inputs import Inputs
from grader.batch.record import Sent
from grader.common.digests import digest_of
from grader.lms import upload
from grader.lms.system import GroupGrades, Row
from grader.lms.upload import Cell, Delivery, Fate
from grader.marking.actions import Settle
from grader.marking.decisions import Decision
from grader.marking.report import Mark
from grader.marking.todo import Todo, Topic
from grader.reports import data, statement
from grader.reports.statement import Difference, Statement

_WITH_THE_GROUP = Todo(
    Topic.WITH_THE_GROUP,
    digest_of(),
    "They wait with the rest of their group, as one member's grade would reach them all.",
)


class Outcome(Enum):
    """What the gate makes of one student."""

    FIRST = auto()  # nothing has been released to them
    APPROVED = auto()
    REST = auto()  # what was released stands, but a row or the report has yet to arrive
    UNCHANGED = auto()
    NEEDS_APPROVAL = auto()
    IN_QUESTION = auto()  # they have some other open item, which a hold is too
    NOTHING_TO_SEND = auto()  # they have no mark, or a person chose to leave the LMS alone

    @property
    def goes(self) -> bool:
        return self in (Outcome.FIRST, Outcome.APPROVED, Outcome.REST)

    @property
    def waits(self) -> bool:
        return self in (Outcome.NEEDS_APPROVAL, Outcome.IN_QUESTION)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a release would send for one student."""

    assessment: Assessment
    outcome: Outcome
    now: Statement | None  # what they would be told, if they have a total
    given: Sequence[Sent]  # what each of their rows was last given, or else what they were
    difference: Difference | None
    cells: tuple[Cell, ...] = ()
    sends_report: bool = False

    @property
    def id(self) -> str:
        return self.assessment.student.id


def verdicts(
    team: Sequence[Assessment], approved: Collection[str], inputs: Inputs
) -> list[Verdict]:
    """The verdict on a team, and on each of its members who is marked apart."""
    found = _as_a_group([_alone(each, approved, inputs) for each in team], inputs)
    with_reports = _with_own_reports if inputs.book and inputs.book.address else _with_the_report
    return [_with_its_cells(each, inputs) for each in with_reports(found)]


def _alone(assessment: Assessment, approved: Collection[str], inputs: Inputs) -> Verdict:
    report, cells, given = assessment.report, assessment.cells, given_to(assessment, inputs)
    now = None if report.total.score is None else statement.stated_in(data.of_report(report))
    difference = _difference(assessment, now, inputs) if now else None
    if report.todos:
        outcome = Outcome.IN_QUESTION
    elif not now or (cells and not any(cell.shows_our_mark for cell in cells)):
        outcome = Outcome.NOTHING_TO_SEND
    elif difference and assessment.student.id in approved:
        outcome = Outcome.APPROVED
    elif difference:
        outcome, assessment = Outcome.NEEDS_APPROVAL, assessment.with_item(_approval(difference))
    elif not given:
        outcome = Outcome.FIRST
    else:
        outcome = Outcome.REST if any(_is_owed(c, inputs) for c in cells) else Outcome.UNCHANGED
    return Verdict(
        assessment=assessment, outcome=outcome, now=now, given=given, difference=difference
    )


def _approval(difference: Difference) -> Todo:
    return Todo(
        Topic.APPROVAL,
        digest_of(),
        f"This has changed since it was released, and awaits approval ({difference.text}).",
        step="Approve it when you next release. To refuse it, undo its cause.",
        private=" ".join(difference.details),
    )


def _last_given(assessment: Assessment, inputs: Inputs) -> list[tuple[Sent, Row | None]]:
    student, so_far = assessment.student, inputs.so_far
    # A row that is left as it is cannot catch up with the rest of its team.
    rows = [cell.row for cell in assessment.cells if cell.shows_our_mark] or student.rows
    in_rows: list[tuple[Sent, Row | None]] = [
        (sent, row) for row in rows if (sent := so_far.of(row).sent)
    ]
    if in_rows:
        return in_rows
    former_ids = student.team.hand_in.former_ids if student.team.hand_in else ()
    by_id = so_far.under([student.id, student.team.id, *reversed(former_ids)])
    return [(by_id, None)] if by_id else []


def given_to(assessment: Assessment, inputs: Inputs) -> list[Sent]:
    """What each of a student's rows was last given, or else what the student was."""
    return [sent for sent, _ in _last_given(assessment, inputs)]


def _difference(assessment: Assessment, now: Statement, inputs: Inputs) -> Difference | None:
    report = assessment.report
    for sent, row in _last_given(assessment, inputs):
        told, grade_differs = sent.told, row and sent.grade != upload.scaled(report.total, row)
        if row and told.total is None and grade_differs:  # an earlier grader kept only the grade
            share = (sent.grade or 0) / row.maximum
            told = Statement(total=round(share * report.total.max_score, 2), out_of=now.out_of)
        if grade_differs or statement.what_differs(told, now):
            return Difference(
                Mark(told.total, told.out_of or 0),
                report.total,
                statement.causes_of(told, now, report),
                tuple(statement.details_of(told, now, report, _withdrawn(assessment))),
                sent.release or 0,
            )
    return None


def _withdrawn(assessment: Assessment) -> dict[Decision, Decision]:
    rows = assessment.student.history
    by_id = withdrawals(rows)
    return {row: by_id[row.id] for row in rows if row.id in by_id}


def _is_owed(cell: Cell, inputs: Inputs) -> bool:
    """Whether a row should have the student's released grade, and does not."""
    state = inputs.so_far.of(cell.row)
    takes_its_own_report = inputs.book and inputs.book.address and not cell.row.no_feedback
    if not state.sent or (state.sent.lacks_report and takes_its_own_report):
        return cell.shows_our_mark
    delivery = state.delivery
    return cell.is_sent and delivery in (Delivery.DID_NOT_LAND, Delivery.OVERRULED)


def _as_a_group(team: list[Verdict], inputs: Inputs) -> list[Verdict]:
    """Some systems give the grade in any member's row to all. Then all go alike, or none does."""
    book = inputs.book
    rows = [(each, cell) for each in team for cell in each.assessment.cells if not cell.row.closed]
    if not book or book.group_grades == GroupGrades.INDIVIDUAL or len(rows) < 2:
        return team
    may_be_ticked = book.group_grades == GroupGrades.UNKNOWN
    todo = Todo(
        Topic.GROUP_GRADE,
        digest_of(team[0].assessment.student.team.id),
        f"The members of this group are not all to get the same grade now. {book.lms.name} gives "
        f'each grade to the whole group, unless "{book.lms.individual_grading}" is ticked in the '
        "assignment.",
        if_right="This is right: that setting is ticked" if may_be_ticked else "",
        step="No grade is sent for this group until then.",
    )
    decisions = (d for each in team for d in each.assessment.student.standing.decisions)
    if may_be_ticked and any(decision.action == Settle(todo.id) for decision in decisions):
        return team
    ready = [c for each, c in rows if c.shows_our_mark and each.outcome != Outcome.IN_QUESTION]
    are_alike = len(ready) == len(rows) and len({cell.grade for cell in ready}) == 1
    if not are_alike and any(cell.is_sent for cell in ready):
        return [_waiting(each, todo) for each in team]
    if any(each.outcome.waits for each, _ in rows):
        return [_waiting(each, _WITH_THE_GROUP) if each.outcome.goes else each for each in team]
    return team


def _waiting(verdict: Verdict, todo: Todo) -> Verdict:
    assessment = verdict.assessment.with_item(todo)
    return replace(verdict, assessment=assessment, outcome=Outcome.IN_QUESTION)


def _with_own_reports(team: list[Verdict]) -> list[Verdict]:
    """Where the grader writes to the LMS itself, each row has a report of its own."""

    def sends_report(verdict: Verdict) -> bool:
        cells = verdict.assessment.cells
        return verdict.outcome.goes and not (cells and all(c.row.no_feedback for c in cells))

    return [replace(each, sends_report=sends_report(each)) for each in team]


def _with_the_report(team: list[Verdict]) -> list[Verdict]:
    """In a zip a team has one report, for every member. So it waits while any of them does."""
    cells = [cell for each in team for cell in each.assessment.cells]
    has_no_row = bool(cells) and not any(cell.shows_our_mark for cell in cells)
    if has_no_row or any(each.outcome.waits or not each.now for each in team):
        return team

    def with_any_report_owed(verdict: Verdict) -> Verdict:
        is_owed = verdict.outcome == Outcome.UNCHANGED and any(
            s.lacks_report for s in verdict.given
        )
        return replace(verdict, outcome=Outcome.REST) if is_owed else verdict

    team = list(map(with_any_report_owed, team))
    goes = any(each.outcome.goes for each in team)
    return [replace(each, sends_report=goes) for each in team]


def _with_its_cells(verdict: Verdict, inputs: Inputs) -> Verdict:
    def let_through(cell: Cell) -> Cell:
        if not cell.is_sent or verdict.outcome in (Outcome.FIRST, Outcome.APPROVED):
            return cell
        if verdict.outcome.waits:
            return Cell(cell.row, Fate.WAITING)
        return cell if _is_owed(cell, inputs) else Cell(cell.row, Fate.ALREADY_RIGHT, cell.grade)

    return replace(verdict, cells=tuple(map(let_through, verdict.assessment.cells)))
