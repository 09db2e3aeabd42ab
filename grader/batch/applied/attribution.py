"""Whose each decision is. Every row that cannot be used is reported at once. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.batch.decisions.standing import adjusted_subject
from grader.batch.folder import OVERRIDES
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext, row_key
from grader.batch.students.enrolment import Enrolment, StudentId
from grader.common.errors import InputError, suggestion
from grader.common.text import brief, first_few, number
from grader.marking.actions import Adjust, Audience, Cap, SetMark, Settle, Withdraw
from grader.marking.decisions import EVERYONE, Decision

_MOST_HINTS = 20  # finding the nearest name takes a pass over the whole class


@dataclass(frozen=True)
class Attribution:
    """The decisions, by whom they are about."""

    of: Mapping[StudentId, Sequence[Decision]]
    for_everyone: Sequence[Decision]
    notices: tuple[str, ...]


def attribute(inputs: Inputs, enrolment: Enrolment) -> Attribution:
    """Give each decision to its student. A new row that is wrong stops the run."""
    found: dict[StudentId, list[Decision]] = defaultdict(list)
    problems, waiting = list(inputs.bad_rows), []
    notices: list[str] = []
    for_everyone = about_everyone(inputs.decisions)
    problems += _aimless_withdrawals(inputs)
    for decision in inputs.decisions:
        if decision.id in for_everyone:
            continue
        context = inputs.record.decisions.get(row_key(decision))
        # A row is new until the record has seen it. The desk checks its own rows as it writes them.
        is_new = not context and not decision.work
        meant = meant_by(decision, context, enrolment)
        if len(meant) == 1:
            (student_id,) = meant
            notices += _taken_as(decision, student_id, enrolment)
            if why := (is_new and _out_of_range(decision, inputs)) or _clash(
                decision, found[student_id]
            ):
                problems.append(f"{decision.place}: {why}")
            elif not _is_a_copy(decision, found[student_id]):
                found[student_id].append(decision)
        elif _was_never_anyones(decision, context, inputs):
            why = _unclear(decision.student, meant, enrolment, len(problems) < _MOST_HINTS)
            problems.append(f"{decision.place}: {why}")
        else:
            waiting.append(decision.student)
    if problems:
        raise InputError("\n".join(problems))
    if names := [f"`{name}`" for name in dict.fromkeys(waiting)]:
        notices.append(
            f"Some decisions wait, as no one student of the class is known as {first_few(names)}."
        )
    by_student = {student_id: own for student_id, own in found.items() if own}
    return Attribution(by_student, list(for_everyone.values()), tuple(notices))


def about_everyone(rows: Sequence[Decision]) -> dict[str, Decision]:
    """By id: the rows about the whole class, and any that withdraws one, whomever it names."""
    found = {
        row.id: row
        for row in rows
        if row.student == EVERYONE
        if row.action.audience == Audience.CLASS or isinstance(row.action, Settle | Withdraw)
    }
    return found | {
        row.id: row
        for row in rows
        if isinstance(row.action, Withdraw) and row.action.decision in found
    }


def _aimless_withdrawals(inputs: Inputs) -> Iterator[str]:
    """A new one that was typed with a wrong id. The desk's have times, and may await a file."""
    contexts = (*inputs.record.decisions.values(), *inputs.record.lost_decisions)
    known = {row.id for row in inputs.decisions} | {each.decision for each in contexts}
    for row in inputs.decisions:
        is_new = not row.when and row_key(row) not in inputs.record.decisions
        if is_new and isinstance(row.action, Withdraw) and row.action.decision not in known:
            hint = suggestion(row.action.decision, known) or " The overview gives the row to use."
            yield f"{row.place}: no decision has the id `{brief(row.action.decision, 40)}`.{hint}"


def _was_never_anyones(decision: Decision, context: DecisionContext | None, inputs: Inputs) -> bool:
    """Whether a row that names no one student is a slip, and not about someone who has left."""
    if decision.work or (context and context.student):
        return False
    return decision.sheet != OVERRIDES or bool(inputs.news.overrides)


def meant_by(
    decision: Decision, context: DecisionContext | None, enrolment: Enrolment
) -> list[StudentId]:
    """Whom a row could be about. Once it has been given to a student, it stays with them."""
    called = enrolment.called(decision.student)
    if not context or not context.student:
        return called
    before = StudentId(context.student, context.member)
    if len(called) == 1 and called[0].team == before.team:  # it may now be one member of a team
        return called
    if enrolment.has(before):
        return [before]
    if renamed := [each for each in called if enrolment.is_renamed(before, each)]:
        return renamed
    return [
        student_id
        for student_id in called
        if enrolment.has_become(before, student_id, decision.student)
    ]


def _taken_as(decision: Decision, student_id: StudentId, enrolment: Enrolment) -> Iterator[str]:
    for other in enrolment.all_called(decision.student):
        if other != student_id:
            meant, not_meant = enrolment.describe(student_id), enrolment.describe(other)
            yield f"{decision.place}: `{decision.student}` is taken as {meant}, not {not_meant}."


def _unclear(name: str, meant: list[StudentId], enrolment: Enrolment, with_a_hint: bool) -> str:
    if name == EVERYONE:
        return (
            f"`{EVERYONE}` is only for shared comments and rules about a mistake. Name a student."
        )
    if meant:
        choices = " or ".join(map(enrolment.describe, meant))
        return f"`{name}` could be {choices}. Use an id or an email."
    return f"no student is known as `{name}`.{enrolment.hint(name) if with_a_hint else ''}"


def _out_of_range(decision: Decision, inputs: Inputs) -> str:
    action, part = decision.action, decision.action.mark_in_question
    most = inputs.rubric.maxima.get(part or "")
    if isinstance(action, SetMark | Cap) and most is not None and action.mark > most:
        task = action.columns.task
        return f"a mark for {task} is from 0 to {number(most)}, not {action.mark:g}."
    return ""


def _is_a_copy(decision: Decision, earlier: Sequence[Decision]) -> bool:
    """Whether the same row has been read before. Only an adjustment can be meant twice."""
    same = [other for other in earlier if other.id == decision.id]
    if isinstance(decision.action, Adjust) and not decision.when:
        return any(other.sheet != decision.sheet for other in same)
    return bool(same)


def _clash(decision: Decision, earlier: Sequence[Decision]) -> str:
    """The overrides are one person's, so a row there that undoes an earlier one is a slip."""
    thing = decision.action.subject
    if decision.sheet != OVERRIDES or decision.when or not thing:
        return ""
    for other in earlier:
        is_beside = other.sheet == OVERRIDES and not other.when and other.id != decision.id
        if is_beside and thing in (other.action.subject, adjusted_subject(other.action)):
            return f"an earlier row already overrides {thing.name} for `{decision.student}`."
    return ""
