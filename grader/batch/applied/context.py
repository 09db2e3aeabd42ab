"""What each decision was made on, so that it is questioned if that changes. Pure."""

from msgspec.structs import replace

from grader.batch.decisions.standing import heading_of
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.work.marked_files import has_changed, has_the_code_of
from grader.marking.actions import SetLateness, UseFile
from grader.marking.decisions import Decision, amount_of
from grader.reports import summary


def bare_context(decision: Decision) -> DecisionContext:
    """What the record keeps of a row before it is known whose it is."""
    # If a row that settles an item goes, that item comes back by itself.
    said = "" if decision.action.only_answers_an_item else summary.decision(decision)
    return DecisionContext(
        decision=decision.id,
        sheet=decision.sheet,
        summary=said,
        heading=heading_of(decision.action),
        by=decision.by,
        when=decision.when,
        is_a_correction=decision.is_a_correction,
        part=decision.action.mark_in_question or "",
    )


def context_of(decision: Decision, student: Student, inputs: Inputs) -> DecisionContext:
    """What a decision was made on: what its row says, or else what its maker could have seen."""
    team = student.team
    known = inputs.context_of(decision, team.id, *(team.hand_in.former_ids if team.hand_in else ()))
    if not known or not known.work:
        work, maximum = _seen_by_its_maker(decision, student, inputs)
        known = replace(
            bare_context(decision),
            work=decision.work or work,
            maximum=maximum if decision.out_of is None else decision.out_of,
        )
    if isinstance(decision.action, SetLateness) and not known.timing:
        last = None if inputs.is_given_now(decision) else student.last_marking
        return replace(known, timing=(last and last.timing) or student.sources_of_lateness)
    return known


def _seen_by_its_maker(
    decision: Decision, student: Student, inputs: Inputs
) -> tuple[str, float | None]:
    """The fingerprint of the work, and the maximum, that a new row was written about.

    A row that was put in the folder is about what the last run showed. One that is given with
    --overrides is about what this run brings.
    """
    action, last = decision.action, student.last_marking
    part = action.mark_in_question or ""
    work, maximum = student.work.fingerprint_for(action), inputs.rubric.maxima.get(part)
    if not last or inputs.is_given_now(decision):
        return work, maximum
    may_be_another_attempt = inputs.rubric.best_counts
    if last.had_a_hand_in and (last.handed_in != student.work.handed_in or may_be_another_attempt):
        work = last.handed_in if isinstance(action, UseFile) else last.work
    last_maximum = inputs.record.maxima.get(part)
    if last_maximum is not None and abs(amount_of(action)) <= last_maximum:
        maximum = last_maximum
    return work, maximum


def work_has_changed(
    decision: Decision, context: DecisionContext, student: Student, inputs: Inputs
) -> bool:
    """Whether the files that a decision is about differ from those that it was made on."""
    action, work = decision.action, student.work
    names = action.files_behind(inputs.wanted_files)
    if not has_changed(context.work, work.fingerprint_for(action), names):
        return False
    if not action.rests_on_code_alone or not work.sources.keys() >= set(names):
        return True
    return not has_the_code_of(context.work, work, student.team.hand_in, inputs, names)
