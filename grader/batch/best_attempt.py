"""Which of a student's attempts scores most after its penalty. Pure."""

from dataclasses import replace
from typing import NamedTuple

from grader.batch.applied.context import context_of
from grader.batch.applied.whole_class import ClassDecisions, effects_on
from grader.batch.decisions.standing import Standing
from grader.batch.inputs import Inputs
from grader.batch.students.student import Student
from grader.batch.todo import about_files, about_runs
from grader.batch.todo.settling import still_open
from grader.grading.class_evidence import Graded
from grader.marking.actions import SetMark, Settle
from grader.marking.decisions import Decision
from grader.marking.totals import mark


class Scored(NamedTuple):
    """A student with one of their attempts, and its total."""

    total: float
    is_certain: bool  # if not, the total is the most that it could come to
    student: Student


def scored(
    student: Student, graded: Graded, whole_class: ClassDecisions, inputs: Inputs
) -> list[Scored]:
    """Each of the attempts that are to be compared, with the latest last."""
    return [_scored(each, graded, whole_class, inputs) for each in student.with_each_attempt]


def to_mark(student: Student, attempts: list[Scored], inputs: Inputs) -> Student:
    """The student with the attempt that counts. Of equals, a certain one, and then the latest."""
    if not attempts or not inputs.rubric.best_counts:
        return student
    best = max(reversed(attempts), key=lambda each: (each.total, each.is_certain))
    return replace(
        best.student,
        rows=student.rows,
        lost_decisions=student.lost_decisions,
        with_each_attempt=student.with_each_attempt,
    )


def _scored(
    student: Student, graded: Graded, whole_class: ClassDecisions, inputs: Inputs
) -> Scored:
    """A mark that a person set on one attempt says nothing of another, so none counts here.

    A mark by hand counts alike for all. What is in doubt is taken at its best, so that an attempt
    is passed over only if it surely scores no more.
    """
    rubric, evidence = inputs.rubric, graded.of(student.work.files)
    decisions = student.standing.decisions
    settled = {d: context_of(d, student, inputs) for d in decisions if isinstance(d.action, Settle)}
    raised = [*about_files.todos(student, evidence, inputs), *about_runs.todos(evidence, rubric)]
    waiting = [todo for todo in still_open(raised, settled) if todo.withholds_mark]
    given = {d.action.part: d.action.mark for d in decisions if isinstance(d.action, SetMark)}
    marks = {name: given.get(name, most) for name, most in rubric.by_hand.items()}
    marks |= {part: rubric.maxima[part] for todo in waiting for part in todo.parts}
    assumed = [Decision(student.id, SetMark(part, score)) for part, score in marks.items()]

    report = mark(evidence, rubric, assumed, student.details)
    effects = effects_on(replace(student, standing=Standing()), report, whole_class, rubric)
    total = mark(evidence, rubric, [*assumed, *effects.decisions], student.details).total.score
    is_certain = not waiting and not student.details.lateness.uncertainty
    return Scored(total or 0, is_certain, student)
