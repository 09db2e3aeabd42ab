"""What one results folder has for each student: who they are, their mark and its status. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

from grader.batch.inputs import Inputs
from grader.batch.plan import Plan
from grader.batch.sending.gate import Outcome, Verdict
from grader.common.text import number
from grader.lms.system import Id, Identity, IdKind, Row
from grader.lms.upload import Cell, Delivery, Fate


class MarkStatus(Enum):
    """How far a mark has got."""

    RELEASED = "released"
    WAITING = "waiting"
    ABSENT = "absent"
    CHANGED = "changed in the LMS"


@dataclass(frozen=True, kw_only=True, eq=False)
class PartResult:
    """One student's result in one folder."""

    name: str
    identity: Identity
    own_id: Id | None  # if they have one that is the same in every assignment
    progress: MarkStatus
    mark: float | None = None
    why: str = ""

    @property
    def is_absent(self) -> bool:
        return self.progress == MarkStatus.ABSENT


def results_in(plan: Plan) -> Iterator[PartResult]:
    """One for each row of the gradebook, and one for each hand-in that has no row."""
    inputs = plan.register.inputs
    for verdict in plan.verdicts.values():
        team = verdict.assessment.student.team
        for cell in verdict.assessment.cells:
            row = cell.row
            ours = _ours(verdict, row.name or row.label, row.identity, row.id)
            yield _beside_the_lms(ours, cell, verdict, inputs)
        if team.hand_in and not team.match.rows:
            sender = team.hand_in.sender
            login = sender.id.text if sender.id.kind == IdKind.LOGIN else sender.login
            if inputs.book:  # it may be anyone's, until a person says whose
                yield _ours(verdict, team.name, Identity(), None)
            else:
                yield _ours(verdict, team.name, Identity(login=login), sender.id)


def _ours(verdict: Verdict, name: str, identity: Identity, id_: Id | None) -> PartResult:
    """The result as far as the folder alone knows it."""
    student, report = verdict.assessment.student, verdict.assessment.report
    if report.todos:
        progress, why = MarkStatus.WAITING, " ".join(todo.text for todo in report.todos)
    elif student.team.is_offered and not student.is_marked:
        progress, why = MarkStatus.WAITING, "A hand-in that has no owner yet may be theirs."
    elif not student.is_marked:
        progress, why = MarkStatus.ABSENT, ""
    elif verdict.given and verdict.outcome != Outcome.FIRST:
        progress, why = MarkStatus.RELEASED, ""
    else:
        progress, why = MarkStatus.WAITING, "The mark is ready, and has not been released."
    # Moodle numbers participants afresh for each assignment, and a group's id is nobody's own.
    lasts = id_ and id_.kind in (IdKind.USER, IdKind.LEARNER, IdKind.FOLDER)
    return PartResult(
        name=name,
        identity=identity,
        own_id=id_ if lasts else None,
        progress=progress,
        mark=report.total.score,
        why=why,
    )


def _beside_the_lms(ours: PartResult, cell: Cell, verdict: Verdict, inputs: Inputs) -> PartResult:
    """The same, given what the LMS was last seen to hold."""
    row, lms, most = cell.row, inputs.lms_name, inputs.rubric.maximum
    is_absent_with_an_entry = ours.is_absent and (row.grade or row.score is not None)
    if cell.fate in (Fate.DISPUTED, Fate.CLOSED) or is_absent_with_an_entry:
        theirs = _on_our_scale(row, most)
        there = row.grade or "no grade"
        there = there if theirs is None else f"{number(theirs)} (its grade is {there})"
        why = f"{lms} has {there}, and the grader gives {number(ours.mark) or 'no mark'}."
        if ours.progress == MarkStatus.WAITING and verdict.assessment.report.todos:
            undecided = f"{why} It waits for a person to choose."
            return replace(ours, progress=MarkStatus.CHANGED, mark=None, why=undecided)
        return replace(ours, progress=MarkStatus.CHANGED, mark=theirs, why=f"{why} {lms}'s stands.")
    if ours.progress == MarkStatus.RELEASED:
        delivery = inputs.so_far.of(row).delivery
        if delivery == Delivery.DID_NOT_LAND:
            why = f"It was released, but {lms} does not have it."
            return replace(ours, progress=MarkStatus.WAITING, why=why)
        if delivery == Delivery.ON_ITS_WAY:
            return replace(ours, why=f"No export from {lms} has shown it yet.")
    return ours


def _on_our_scale(row: Row, most: float) -> float | None:
    return None if row.score is None else round(row.score / row.maximum * most, 2)
