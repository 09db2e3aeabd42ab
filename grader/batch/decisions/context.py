"""What each decision and correction was made on, so that it is questioned if that changes. Pure."""

from msgspec.structs import replace

from grader.batch.decisions.attribution import row_key
from grader.batch.decisions.standing import heading_of
from grader.batch.folder import OVERRIDES
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext, StoredCorrection
from grader.batch.students.student import Student
from grader.batch.work.marked_files import files_behind, has_changed
from grader.common.digests import hashes
from grader.marking.decisions import (
    Decision,
    ReplaceGrade,
    Settle,
    UseFile,
    amount_of,
    part_of,
)
from grader.reports import summary


def bare_context(decision: Decision) -> DecisionContext:
    """What the record keeps of a row before it is known whose it is."""
    # If a row that settles an item goes, that item comes back by itself.
    said = "" if isinstance(decision.action, Settle | ReplaceGrade) else summary.decision(decision)
    return DecisionContext(
        decision=decision.id,
        sheet=decision.sheet,
        summary=said,
        heading=heading_of(decision.action),
        by=decision.by,
        when=decision.when,
        part=part_of(decision.action) or "",
    )


def context_of(decision: Decision, student: Student, inputs: Inputs) -> DecisionContext:
    """What a decision was made on: what its row says, or else what its maker could have seen."""
    known = inputs.record.decisions.get(row_key(decision))
    known = known or inputs.contexts.get((student.team.id, decision.id))
    if known and known.work:
        return known
    work, maximum = _seen_by_its_maker(decision, student, inputs)
    return replace(
        bare_context(decision),
        work=decision.work or work,
        maximum=maximum if decision.out_of is None else decision.out_of,
    )


def _seen_by_its_maker(
    decision: Decision, student: Student, inputs: Inputs
) -> tuple[str, float | None]:
    """The fingerprint of the work, and the maximum, that a new row was written about.

    A row that was put in the folder is about what the last run showed. One that is given with
    --overrides is about what this run brings.
    """
    action, last = decision.action, student.last_marking
    part = part_of(action) or ""
    work, maximum = student.work.fingerprint_for(action), inputs.rubric.maxima.get(part)
    came_with_this_run = decision.sheet == OVERRIDES and bool(inputs.news.overrides)
    if not last or came_with_this_run:
        return work, maximum
    if last.had_a_hand_in and last.handed_in != student.work.handed_in:
        work = last.handed_in if isinstance(action, UseFile) else last.work
    last_maximum = inputs.record.maxima.get(part)
    if last_maximum is not None and abs(amount_of(action)) <= last_maximum:
        maximum = last_maximum
    return work, maximum


def work_has_changed(
    decision: Decision, context: DecisionContext, student: Student, inputs: Inputs
) -> bool:
    """Whether the files that a decision is about differ from those that it was made on."""
    now = student.work.fingerprint_for(decision.action)
    return has_changed(context.work, now, files_behind(decision.action, inputs.wanted_files))


def corrections_of(student: Student) -> dict[str, StoredCorrection]:
    """Each file in corrections/, with the work that it was made on."""
    work, last = student.work, student.last_marking
    # A new one was made on the files that the last run showed, if it showed any.
    shown = last.work if last and last.had_a_hand_in else work.fingerprint
    found = {}
    for name, digest in hashes(work.corrected).items():
        known = last.corrections.get(name) if last else None
        is_known = known is not None and known.digest == digest
        found[name] = known if known and is_known else StoredCorrection(digest=digest, work=shown)
    return found
