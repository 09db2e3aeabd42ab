"""One student, from their decisions and evidence to their report and their cells. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs

from grader.batch import best_attempt
from grader.batch.applied.context import context_of, work_has_changed
from grader.batch.applied.whole_class import ClassDecisions, Effects, PassedOver, effects_on
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.todo import about_decisions, about_files, about_lateness, about_lms, about_runs
from grader.batch.todo.settling import settled_by, still_open
from grader.batch.work import marked_files
from grader.batch.work.deadlines import ClassDeadlines
from grader.evidence.model import Behaviour, Evidence, Failure, Kind
from grader.grading.class_evidence import Graded
from grader.lms import upload
from grader.lms.system import Row
from grader.lms.upload import Cell, Fate, Replace
from grader.marking.actions import Adjust, Confirm, ReplaceGrade, SetMark
from grader.marking.decisions import Decision, fixes_total, is_later
from grader.marking.report import Mark, Report
from grader.marking.todo import Todo, Topic
from grader.marking.totals import mark
from grader.reports import summary


@dataclass(frozen=True)
class Assessment:
    """All that a run makes of one student."""

    student: Student
    report: Report
    cells: tuple[Cell, ...]
    contexts: Mapping[Decision, DecisionContext]  # of the decisions that stand
    effects: Effects  # of the decisions about the whole class
    raised: Sequence[Todo]  # every item, open or settled

    def with_item(self, todo: Todo) -> "Assessment":
        """The same, with one more open item."""
        report = replace(self.report, todos=(*self.report.todos, todo))
        return replace(self, report=report, raised=[*self.raised, todo])


def assess(
    student: Student,
    graded: Graded,
    whole_class: ClassDecisions,
    deadlines: ClassDeadlines,
    inputs: Inputs,
) -> Assessment:
    """Mark one student. Every item that holds a mark back is on the report's to-do list."""
    attempts = best_attempt.scored(student, graded, whole_class, inputs)
    student = best_attempt.to_mark(student, attempts, inputs)
    evidence, decisions = graded.of(student.work.files), student.standing.decisions
    contexts = {each: _context(each, student, inputs) for each in decisions}
    raised = list(about_lms.about_the_hand_in(student, inputs))
    about_the_files: list[Todo] = []
    if student.is_marked:
        is_awaited = any(todo.withholds_mark for todo in still_open(raised, contexts))
        about_the_files = [] if is_awaited else list(about_files.todos(student, evidence, inputs))
        raised += [*about_the_files, *about_runs.todos(evidence, inputs.rubric)]
    if not any(todo.topic == Topic.NOT_DOWNLOADED for todo in still_open(raised, contexts)):
        raised += about_lateness.todos(student, contexts, deadlines, whole_class, inputs)
    raised += about_lateness.about_earlier_attempts(attempts, inputs)

    flags = tuple(dict.fromkeys(todo.text for todo in about_the_files))
    details = replace(student.details, flags=flags)
    in_doubt = [todo for todo in still_open(raised, contexts) if todo.withholds_mark]
    evidence, own = _less(evidence, in_doubt), whole_class.as_they_count(decisions)
    report = mark(evidence, inputs.rubric, own, details)
    effects = effects_on(student, report, whole_class, inputs.rubric)
    if effects.decisions:
        report = mark(evidence, inputs.rubric, _with_rules(own, effects.decisions), details)
    raised += _overtaken_total(report, own, effects, inputs)
    raised += about_decisions.losses(student, effects)
    if student.is_marked:
        raised += about_decisions.todos(student, report, effects, contexts, inputs)
        raised += about_lateness.about_a_deadline_to_come(student, deadlines, inputs)
        raised += about_decisions.about_everyone(whole_class, inputs)
    raised = [todo for todo in raised if not whole_class.has_settled(todo)]
    if not student.is_marked or any(todo.withholds_mark for todo in still_open(raised, contexts)):
        report = replace(report, total=Mark(None, report.total.max_score), lines=())

    cells = tuple(_cell(row, report, contexts, inputs) for row in student.rows)
    for cell in cells:
        raised += about_lms.about_the_cell(cell, report.total, inputs)
    corrections = tuple(marked_files.described(student.work, student.team.hand_in, inputs))
    report = replace(report, corrections=corrections, todos=tuple(still_open(raised, contexts)))
    remembered = {d: _after(d, context, raised) for d, context in contexts.items()}
    return Assessment(student, report, cells, remembered, effects, raised)


def _with_rules(own: Sequence[Decision], given: Sequence[Decision]) -> list[Decision]:
    """A mark that a rule gives takes the place of a lower one that a person gave."""
    tasks = {each.action.mark_in_question for each in given} - {None}
    return [*(each for each in own if each.action.mark_in_question not in tasks), *given]


def _overtaken_total(
    report: Report, own: Sequence[Decision], effects: Effects, inputs: Inputs
) -> Iterator[Todo]:
    """A total that a person raised, to less than a later rule would now give without it."""
    credits = [each for each in effects.credits if each.passed_over == PassedOver.TOTAL_IS_SET]
    if not credits:
        return
    *_, total = filter(fixes_total, own)
    rest = [each for each in own if not fixes_total(each)]
    given = [replace(each.rule, action=SetMark(each.task, each.mark)) for each in credits]
    without, with_the_rules = (
        mark(report.evidence, inputs.rubric, decisions, report.student).total.score or 0
        for decisions in (rest, _with_rules(rest, given))
    )
    knew_of_them = all(is_later(total, each.rule) for each in credits)
    if without < (report.total.score or 0) < with_the_rules and not knew_of_them:
        yield about_decisions.overtaken_total(total, with_the_rules)


def _context(decision: Decision, student: Student, inputs: Inputs) -> DecisionContext:
    context = context_of(decision, student, inputs)
    is_outdated = work_has_changed(decision, context, student, inputs)
    return structs.replace(context, settles=context.settles or ()) if is_outdated else context


def _less(evidence: Evidence, in_doubt: Sequence[Todo]) -> Evidence:
    """The evidence, with each task that is in doubt left ungraded."""
    why = {part: todo.text for todo in in_doubt for part in todo.parts}
    tasks = tuple(
        Behaviour(task.id, "ungraded", Failure(Kind.UNGRADED, why[task.id]))
        if task.id in why and task.status != "ungraded"
        else task
        for task in evidence.tasks
    )
    return replace(evidence, tasks=tasks)


def _cell(
    row: Row, report: Report, contexts: Mapping[Decision, DecisionContext], inputs: Inputs
) -> Cell:
    book, state = inputs.book, inputs.so_far.of(row)
    if not book or report.total.score is None:
        return Cell(row, Fate.WAITING)
    planned = partial(upload.plan, book, row, report.total, summary.one_line(report), state.held)
    cell = planned(Replace.BOTH if state.may_be_replaced else Replace.NOTHING)
    if cell.fate != Fate.DISPUTED:
        return cell
    asked = ReplaceGrade(about_lms.dispute_id(cell, inputs))
    is_asked = any(d.action == asked and context.settles is None for d, context in contexts.items())
    return planned(Replace.GRADE) if is_asked else cell


def _after(decision: Decision, context: DecisionContext, raised: Sequence[Todo]) -> DecisionContext:
    """What the record will keep of a decision."""
    if isinstance(decision.action, Confirm | Adjust):
        return structs.replace(context, settles=settled_by(decision, context, raised))
    return context
