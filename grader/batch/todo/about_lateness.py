"""What a person must decide about how late some work was, and which attempt counts. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.batch.applied.whole_class import ClassDecisions
from grader.batch.best_attempt import Scored
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.work.deadlines import ClassDeadlines, on_the_courses_clock
from grader.batch.work.marked_files import has_the_code_of
from grader.batch.work.timing import deadlines_of
from grader.common.digests import digest_of
from grader.common.text import brief, counted, number, sentence
from grader.intake.inside import is_unwritten
from grader.lms.moodle.worksheet import possible_times
from grader.lms.system import Row
from grader.marking.actions import NO_FILE, TOTAL, SetLateness, Settle, UseFile, Withdraw
from grader.marking.decisions import Decision
from grader.marking.lateness import Uncertainty, days_begun, deadline_of
from grader.marking.todo import AskDays, Choice, Todo, Topic
from grader.reports import summary

_SAY_HOW_LATE = AskDays("Say how many days late it was")
_NO_PENALTY = Choice("This is right: no penalty", (SetLateness(0),), "Counted as on time")
_QUESTIONS = {
    Uncertainty.NO_TIME: "It may be late.",
    Uncertainty.NO_AMOUNT: "It is late, but not known by how much.",
    Uncertainty.NOT_FROM_THE_LMS: (
        "This work did not come through {lms}, so it is not known when it came."
    ),
    Uncertainty.UNCOMMITTED: "The marked code is in no commit, so it is not known when it came.",
    Uncertainty.NO_GIT: (
        "git is not installed, so it is not known when this clone's code came. Install it, and "
        "give the clones again."
    ),
    Uncertainty.PARTIAL_CLONE: (
        "This clone lacks the earlier versions of its files, so it is not known when the code "
        "came. Clone it again without --filter."
    ),
    Uncertainty.DAMAGED_CLONE: (
        "git cannot read this clone's history, so it is not known when the code came."
    ),
    Uncertainty.WRONG_CLOCK: (
        "A commit is dated after today, or after a later commit, so its clock was wrong."
    ),
    Uncertainty.REWRITTEN: (
        "Its commit is late, but was rebased, amended or squashed, so the work may have been "
        "committed earlier."
    ),
    Uncertainty.NOTHING_TO_EXTEND: (
        "It is late, and they have an extension until a date. To compare the two, the grader "
        "needs `due` in the rubric."
    ),
    Uncertainty.TWO_EXTENSIONS: (
        "It is late by its extension in {lms}. They have one here too, and it is not "
        "known which of the two ends later."
    ),
}
_NO_TIMES = Todo(
    Topic.NO_TIMES,
    digest_of(),
    "The rubric has a late penalty, but nothing says when the work came.",
    if_right="This is right: only `late` decisions count",
    step=(
        "Moodle's times are in its worksheet, so give that with --gradebook. Blackboard's, "
        "Brightspace's and an unpacked git clone's need `due` in the rubric. Plain folders have "
        "no times: settle this in `grader review`, and say there who was late."
    ),
    parts=(TOTAL,),
    is_about_everyone=True,
)
_NO_DEADLINE = replace(
    _NO_TIMES,
    text="The rubric has a late penalty, but neither it nor the assignment has a deadline.",
    step="Give the assignment a due date and fetch again, or put `due` in the rubric.",
)


def todos(
    student: Student,
    contexts: Mapping[Decision, DecisionContext],
    deadlines: ClassDeadlines,
    whole_class: ClassDecisions,
    inputs: Inputs,
) -> Iterator[Todo]:
    """A time or a deadline that is in doubt, and a `late` row whose ground has moved."""
    work = student.work
    if not inputs.rubric.late or not (student.team.hand_in or work.files):
        return
    uncertainty = student.details.lateness.uncertainty
    if uncertainty == Uncertainty.ODD_DUE:
        yield _odd_due(deadlines, inputs)
    elif uncertainty == Uncertainty.TWO_DEADLINES:
        yield _two_deadlines(deadlines, whole_class, inputs)
    elif uncertainty == Uncertainty.OLD_WORKSHEET:
        yield _old_worksheet(student)
    elif uncertainty == Uncertainty.NO_TIME and not deadlines.are_reported:
        if deadlines.are_expected:
            yield _NO_DEADLINE if deadlines.are_stated else _NO_TIMES
    elif uncertainty and not _is_moot(student):
        yield Todo(
            Topic.LATENESS,
            digest_of(work.handed_in),
            _QUESTIONS[uncertainty].format(lms=inputs.lms_name),
            ways=(_SAY_HOW_LATE, _NO_PENALTY),
            step="No penalty is applied yet.",
            parts=(TOTAL,),
        )
    late_rows = [each for each in contexts if isinstance(each.action, SetLateness)]
    for row in late_rows[-1:]:  # a member's own row outranks their team's
        yield from _old_late_row(row, contexts[row], student, inputs)


def _is_moot(student: Student) -> bool:
    """Whether there is no work to be late, or a person must first say whose it is."""
    return student.team.is_unplaced or all(map(is_unwritten, student.work.files.values()))


def about_a_deadline_to_come(
    student: Student, deadlines: ClassDeadlines, inputs: Inputs
) -> Iterator[Todo]:
    """A report shows how to mend the code, so nobody gets one while they may still hand in."""
    now, rows = on_the_courses_clock(inputs.now, inputs), student.rows
    members: list[Row | None] = [*rows] or [None]
    own = (deadlines_of(student.team.hand_in, row, deadlines) for row in members)
    times = filter(None, (deadline_of(each, student.standing.decisions) for each in own))
    if (deadline := max(times, default=now)) > now:
        is_the_classs = deadline == deadlines.for_everyone
        yield Todo(
            Topic.BEFORE_THE_DEADLINE,
            digest_of(str(deadline)),
            f"{'The' if is_the_classs else 'Their'} deadline, {summary.deadline(deadline)}, is "
            "still to come.",
            step="Once it has passed, download the work again and release.",
            is_about_everyone=is_the_classs,
        )
    for row in (row for row in rows if not row.extension):
        if any(time > now for time in possible_times(row.extension_stamp)):
            yield Todo(
                Topic.BEFORE_THE_DEADLINE,
                digest_of(row.id.text, row.extension_stamp),
                f'Their extension may not have ended: "{brief(row.extension_stamp, 100)}".',
                if_right="This is right: it has ended",
                step="The grader can read that date only in a worksheet that is in English.",
            )


def _two_deadlines(deadlines: ClassDeadlines, whole_class: ClassDecisions, inputs: Inputs) -> Todo:
    answers = (deadlines.due_counts, deadlines.lms_counts)
    given = [whole_class.settled[each] for each in answers if each in whole_class.settled]

    lms = inputs.lms_name

    def answer(label: str, item: str) -> Choice:
        others = (Withdraw(row.id) for row in given if row.action != Settle(item))
        return Choice(label, (Settle(item), *others), is_a_penalty=item == deadlines.due_counts)

    return Todo(
        Topic.TWO_DEADLINES,
        deadlines.due_digest,
        f"Some work came after the rubric's `due`, {summary.deadline(inputs.rubric.due)}, but "
        f"{lms} counts it as less late, or as on time. Its own due date may be off or have been "
        "moved, or these students may have overrides.",
        ways=(
            answer("The rubric's `due` counts: charge their penalties", deadlines.due_counts),
            answer(f"The dates in {lms} count: charge no more than it shows", deadlines.lms_counts),
        ),
        step=f"The dates in {lms} count until you choose. An extension counts either way.",
        parts=(TOTAL,),
        is_about_everyone=True,
    )


def _odd_due(deadlines: ClassDeadlines, inputs: Inputs) -> Todo:
    label = "This is right: that is the deadline, so charge their penalties"
    return Todo(
        Topic.ODD_DUE,
        deadlines.due_digest,
        f"The rubric's `due` is {summary.deadline(inputs.rubric.due)}, which would make most of "
        "the class very late. It may be another year's.",
        ways=(Choice(label, (Settle(deadlines.due_item),), is_a_penalty=True),),
        step="No penalty is applied yet. If it is wrong, change `due` and run `grader batch`.",
        parts=(TOTAL,),
        is_about_everyone=True,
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
        step="" if otherwise.uncertainty else f"Without that decision, the work is {without_it}.",
        parts=(TOTAL,),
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
