"""What a person must decide about how late some work was, and which attempt counts. Pure."""

from collections.abc import Iterator, Mapping, Sequence

from grader.batch.best_attempt import Scored
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.work.deadlines import ClassDeadlines
from grader.batch.work.marked_files import has_the_code_of
from grader.common.digests import digest_of
from grader.common.text import counted, number, sentence
from grader.marking.decisions import (
    NO_FILE,
    TOTAL,
    Decision,
    SetLateness,
    Settle,
    UseFile,
    Withdraw,
)
from grader.marking.lateness import Uncertainty, days_begun
from grader.marking.todo import AskDays, Choice, Holds, Todo, Topic
from grader.reports import summary

_SAY_HOW_LATE = AskDays("Say how many days late it was")
_NO_PENALTY = Choice("This is right: no penalty", (SetLateness(0),), "Counted as on time")
_QUESTIONS = {
    Uncertainty.NO_TIME: "It may be late.",
    Uncertainty.NO_AMOUNT: "It is late, but not known by how much.",
    Uncertainty.UNCOMMITTED: "The marked code is in no commit, so it is not known when it came.",
    Uncertainty.REWRITTEN: (
        "Its commit is late, but was rebased, amended or squashed, so the work may have been "
        "committed earlier."
    ),
    Uncertainty.TWO_EXTENSIONS: (
        "It is late by its extension in the LMS. A row gives an extension too, and it is not "
        "known which of the two ends later."
    ),
}
# For these the LMS shows the time, and nothing suggests that a total without a penalty is too low.
_HOLD_NOTHING = (Uncertainty.NO_TIME, Uncertainty.NO_AMOUNT)


def todos(
    student: Student,
    contexts: Mapping[Decision, DecisionContext],
    deadlines: ClassDeadlines,
    inputs: Inputs,
) -> Iterator[Todo]:
    """A time or a deadline that is in doubt, and a `late` row whose ground has moved."""
    if not inputs.rubric.late or not student.team.hand_in:
        return
    uncertainty = student.details.lateness.uncertainty
    is_expected = deadlines.are_reported and not student.team.is_unplaced
    if uncertainty == Uncertainty.ODD_DUE:
        yield _odd_due(deadlines, inputs)
    elif uncertainty == Uncertainty.OLD_WORKSHEET:
        yield _old_worksheet(student)
    elif uncertainty and (is_expected or uncertainty not in _HOLD_NOTHING):
        yield Todo(
            Topic.LATENESS,
            digest_of(student.work.handed_in),
            _QUESTIONS[uncertainty],
            ways=(_SAY_HOW_LATE, _NO_PENALTY),
            step="No penalty is applied yet.",
            parts=(TOTAL,),
            holds=Holds.NOTHING if uncertainty in _HOLD_NOTHING else Holds.RELEASE,
        )
    late_rows = [each for each in contexts if isinstance(each.action, SetLateness)]
    for row in late_rows[-1:]:  # a member's own row outranks their team's
        yield from _old_late_row(row, contexts[row], student, inputs)


def _odd_due(deadlines: ClassDeadlines, inputs: Inputs) -> Todo:
    return Todo(
        Topic.ODD_DUE,
        deadlines.due_digest,
        f"The rubric's `due` is {summary.deadline(inputs.rubric.due)}, which would make most of "
        "the class very late. It may be another year's.",
        ways=(Choice("This is right: that is the deadline", (Settle(deadlines.due_item),)),),
        step="No penalty is applied yet. If it is wrong, change `due` and run `grader batch`.",
        parts=(TOTAL,),
        holds=Holds.RELEASE,
    )


def _old_worksheet(student: Student) -> Todo:
    return Todo(
        Topic.LATENESS,
        digest_of(student.work.handed_in, "worksheet"),
        "The worksheet is older than this work, so it is not known how late the work was.",
        ways=(_SAY_HOW_LATE,),
        if_right="This is right: go by that worksheet",
        step="Export the worksheet afresh, and give it with --gradebook.",
        parts=(TOTAL,),
        holds=Holds.RELEASE,
    )


def _old_late_row(
    row: Decision, context: DecisionContext, student: Student, inputs: Inputs
) -> Iterator[Todo]:
    """The row stays in force meanwhile. It is questioned only if it now makes a difference."""
    work, timing, policy = student.work, student.timing, inputs.rubric.late
    otherwise = timing.but_for_a_late_row
    days = days_begun(otherwise.minutes, policy)
    if days == days_begun(timing.decided.minutes, policy) and not otherwise.uncertainty:
        return
    if not has_the_code_of(context.work, work, student.team.hand_in, inputs):
        change = "The work has changed"
    elif context.timing != student.sources_of_lateness:
        change = "The deadline, or what is known of when the work came, has changed"
    else:
        return
    without_it = f"{counted(days, 'day')} late" if days else "on time"
    yield Todo(
        Topic.OLD_DECISION,
        digest_of(row.id, work.fingerprint, student.sources_of_lateness),
        f"{change} since this was decided: {sentence(summary.decision(row))}",
        ways=(Choice("Withdraw it", (Withdraw(row.id),)), _SAY_HOW_LATE),
        if_right="This is right: it still applies",
        step="" if otherwise.uncertainty else f"Without that row, the work is {without_it}.",
        parts=(TOTAL,),
        holds=Holds.RELEASE,
    )


def about_earlier_attempts(attempts: Sequence[Scored], inputs: Inputs) -> Iterator[Todo]:
    """Where the latest attempt counts: an earlier one that would score more than this late one."""
    if not attempts or inputs.rubric.best_counts:
        return
    *earlier, latest = attempts
    best = max(reversed(earlier), key=lambda each: (each.is_certain, each.total))
    was_graded = best.is_certain or best.student.details.lateness.uncertainty
    if not was_graded or best.total <= latest.total:
        return
    work, instead = latest.student.work, best.student.work
    uses = tuple(
        UseFile(name, instead.sources[name].digest[:12] if name in instead.sources else NO_FILE)
        for name in inputs.wanted_files
        if name in instead.sources or name in work.sources
    )
    yield Todo(
        Topic.EARLIER_ATTEMPT,
        digest_of(work.handed_in, instead.fingerprint),
        f"The latest attempt is late, and an earlier one would score "
        f"{number(best.total - latest.total)} more.",
        ways=(Choice("Mark the earlier attempt", uses, "It scores more than the late one"),),
        if_right="This is right: the latest counts",
        step='To do this for everyone, put `counts = "best"` under [late] in the rubric.',
        parts=(TOTAL,),
    )
