"""The instructor's CSV of decisions that outrank the grader's."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.batch.table import Table, cell, heading, parse_number, read_table
from grader.errors import InputError, suggestion
from grader.model import Override, Student
from grader.rubric import Rubric
from grader.text import brief, number

FORMAT = "1"


def read_overrides(
    path: Path, students: Sequence[Student], rubric: Rubric
) -> tuple[dict[str, list[Override]], list[str]]:
    """The overrides by student id, and a complaint for each row that names no student."""
    wanted = "with the columns student, task, mark, adjustment and reason"
    table = read_table(path, lambda row: {"student", "task"} <= set(row), wanted)
    known: dict[str, list[str]] = defaultdict(list)
    for student in students:
        for key in {heading(student.id), heading(student.name)}:
            known[key].append(student.id)
    found: dict[str, list[Override]] = defaultdict(list)
    unknown = []
    for line, row in table.rows:
        try:
            override = _override(table, row, rubric)
            who = override.student
            ids = known.get(heading(who), [])
            ids = [who] if who in ids else ids
            if not ids:
                hint = suggestion(heading(who), known)
                unknown.append(f"{path} line {line}: no submission is from `{who}`.{hint}")
            elif ids[1:]:
                raise ValueError(f"`{who}` could be {' or '.join(ids)}. Use the id.")
            elif override.mark is not None and any(o.task == override.task for o in found[ids[0]]):
                raise ValueError(f"an earlier row already overrides {override.task} for `{who}`.")
            else:
                found[ids[0]].append(override)
        except ValueError as error:
            raise InputError(f"{path} line {line}: {error}") from None
    return dict(found), unknown


def _override(table: Table, row: list[str], rubric: Rubric) -> Override:
    student, task, mark, adjustment, reason, version = (
        brief(cell(row, table.column(name)), 1000)
        for name in ("student", "task", "mark", "adjustment", "reason", "format")
    )
    if version not in ("", FORMAT):
        raise ValueError(f"format {version} needs a later grader.")
    if "".join(row[len(table.header) :]).strip():
        raise ValueError("it has more cells than the header. Put quotes round text with a comma.")
    most = {part: marks for part, marks in rubric.marks.items() if marks or part != "types"}
    most["total"] = sum(most.values())
    if (task := task.lower()) not in most:
        raise ValueError(f"`{task}` is not one of {', '.join(most)}.{suggestion(task, most)}")
    if bool(mark) == bool(adjustment):
        raise ValueError("give either a mark or an adjustment.")
    if (value := parse_number(mark or adjustment)) is None:
        raise ValueError(f"`{mark or adjustment}` is not a number.")
    if mark and (mark[0] == "+" or not 0 <= value <= most[task]):
        limit = f"a mark for {task} is from 0 to {number(most[task])}"
        raise ValueError(f"{limit}, not {mark}. To add or take away, use the adjustment column.")
    if not reason:
        raise ValueError("give a reason. It is shown in the student's report.")
    return Override(student, task, value if mark else None, None if mark else value, reason)
