"""Teams in an LMS that gives the grade in any member's row to all of them. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from grader.batch.assess import Assessment
from grader.batch.inputs import Inputs
from grader.common.digests import digest_of
from grader.lms.upload import Cell, Fate
from grader.marking.decisions import Settle
from grader.marking.todo import Todo, Topic


def together(team: Sequence[Assessment], inputs: Inputs) -> list[Assessment]:
    """One team's assessments. Unless all its rows are to show one grade, none of them is sent."""
    setting = inputs.book.lms.individual_grading if inputs.book else ""
    open_rows = [(each, cell) for each in team for cell in each.cells if not cell.row.closed]
    if not setting or len(open_rows) < 2:
        return list(team)
    todo = Todo(
        Topic.GROUP_GRADE,
        digest_of(team[0].student.team.id),
        "The members of this group are not all to get the same grade now. The LMS gives each "
        f'uploaded grade to the whole group, unless "{setting}" is ticked in the assignment.',
        if_right="This is right: that setting is ticked",
        step="No grade is sent for this group until then.",
    )
    if any(d.action == Settle(todo.id) for each in team for d in each.student.standing.decisions):
        return list(team)

    def grade_to_come(assessment: Assessment, cell: Cell) -> float | None:
        waits_at_the_gate = inputs.is_gated and assessment.report.todos
        return cell.grade if cell.shows_our_mark and not waits_at_the_gate else None

    grades = {grade_to_come(each, cell) for each, cell in open_rows}
    if len(grades) > 1 and any(cell.is_sent for _, cell in open_rows):
        return [_waiting(each, todo) for each in team]
    return [replace(each, shares_its_grade=True) for each in team]


def _waiting(assessment: Assessment, todo: Todo) -> Assessment:
    cells = (Cell(cell.row, Fate.WAITING) if cell.is_sent else cell for cell in assessment.cells)
    report = replace(assessment.report, todos=(*assessment.report.todos, todo))
    return replace(assessment, report=report, cells=tuple(cells), raised=[*assessment.raised, todo])
