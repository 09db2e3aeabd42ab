"""One student, from their decisions and evidence to their report and their cells. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from grader.batch import best_attempt
from grader.batch.decisions.context import context_of, work_has_changed
from grader.batch.decisions.whole_class import ClassDecisions, Effects, effects_on
from grader.batch.grading.class_evidence import Graded
from grader.batch.inputs import Inputs
from grader.batch.outputs import upload_plan
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.todo import about_decisions, about_files, about_lateness, about_lms, about_runs
from grader.batch.todo.settling import settled_by, still_open
from grader.batch.work import marked_files
from grader.batch.work.deadlines import ClassDeadlines
from grader.evidence.model import Behaviour, Evidence, Failure, Kind
from grader.lms import upload
from grader.lms.system import Row
from grader.lms.upload import Cell, Delivery, Fate, Replace
from grader.marking.decisions import Adjust, Confirm, Decision, ReplaceGrade
from grader.marking.report import Mark, Report
from grader.marking.todo import Holds, Todo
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
    shares_its_grade: bool = False  # whether the LMS will give it to the rest of their team

    @property
    def has_a_mark_to_send(self) -> bool:
        """Whether they have a mark that no item holds back."""
        is_held = any(todo.holds != Holds.NOTHING for todo in self.report.todos)
        is_held = is_held or any(cell.fate == Fate.WAITING for cell in self.cells)
        return self.report.total.score is not None and not is_held

    @property
    def has_an_agreed_mark(self) -> bool:
        """Whether they have such a mark, and the LMS will show no other."""
        return self.has_a_mark_to_send and all(cell.shows_our_mark for cell in self.cells)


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
        is_awaited = any(todo.holds == Holds.MARK for todo in still_open(raised, contexts))
        about_the_files = [] if is_awaited else list(about_files.todos(student, evidence, inputs))
        raised += [*about_the_files, *about_runs.todos(evidence, inputs.rubric)]
    raised += about_lateness.todos(student, contexts, deadlines, inputs)
    raised += about_lateness.about_earlier_attempts(attempts, inputs)

    flags = tuple(dict.fromkeys(todo.text for todo in about_the_files))
    details = replace(student.details, flags=flags)
    in_doubt = [todo for todo in still_open(raised, contexts) if todo.holds == Holds.MARK]
    evidence, own = _less(evidence, in_doubt), list(map(whole_class.looked_up, decisions))
    report = mark(evidence, inputs.rubric, own, details)
    effects = effects_on(student, report, whole_class, inputs.rubric)
    if effects.decisions:
        report = mark(evidence, inputs.rubric, [*own, *effects.decisions], details)
    raised += about_decisions.losses(student, effects)
    if student.is_marked:
        raised += about_decisions.todos(student, report, effects, contexts, inputs)
    holds = {todo.holds for todo in still_open(raised, contexts)}
    if Holds.MARK in holds or not student.is_marked:
        report = replace(report, total=Mark(None, report.total.max_score), lines=())

    is_ready = report.total.score is not None and Holds.RELEASE not in holds
    cells = tuple(
        _cell(row, report, contexts, inputs) if is_ready else Cell(row, Fate.WAITING)
        for row in student.rows
    )
    for cell in cells:
        raised += about_lms.about_the_cell(cell, report.total, inputs)
    corrections = tuple(marked_files.described(student.work, student.team.hand_in, inputs))
    report = replace(report, corrections=corrections, todos=tuple(still_open(raised, contexts)))
    remembered = {d: _after(d, context, raised, cells, inputs) for d, context in contexts.items()}
    return Assessment(student, report, cells, remembered, effects, raised)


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
    delivery = inputs.delivery(row)

    def planned(how: Replace) -> Cell:
        assert inputs.book
        return upload.plan(
            inputs.book,
            row,
            report.total,
            summary.one_line(report),
            our_entries=upload_plan.our_entries(inputs, row),
            replace=how,
            delivery=delivery,
        )

    cell = planned(Replace.BOTH if upload_plan.replaces_grades(inputs) else Replace.NOTHING)
    if cell.fate != Fate.DISPUTED:
        return cell
    asked = ReplaceGrade(about_lms.dispute_id(cell, inputs))
    is_asked = any(d.action == asked and not context.has_landed for d, context in contexts.items())
    released = inputs.so_far.in_row(row)
    was_replaced = delivery == Delivery.ON_ITS_WAY and released and released.grade == cell.grade
    return planned(Replace.GRADE) if is_asked or was_replaced else cell


def _after(
    decision: Decision,
    context: DecisionContext,
    raised: Sequence[Todo],
    cells: Sequence[Cell],
    inputs: Inputs,
) -> DecisionContext:
    """What the record will keep of a decision."""
    if isinstance(decision.action, Confirm | Adjust):
        return structs.replace(context, settles=settled_by(decision, context, raised))
    # Once our grade has landed, the same grade typed again is somebody's new decision.
    if isinstance(decision.action, ReplaceGrade) and inputs.news.gradebook:
        has_landed = all(_is_free_of_others(cell, inputs) for cell in cells)
        return structs.replace(context, has_landed=context.has_landed or has_landed)
    return context


def _is_free_of_others(cell: Cell, inputs: Inputs) -> bool:
    """Whether the export shows that nobody else's choice is left in a row."""
    cannot_tell = cell.fate == Fate.WAITING or inputs.delivery(cell.row) == Delivery.ON_ITS_WAY
    return not (cannot_tell or cell.their_grade or cell.is_overruled)
