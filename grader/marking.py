"""Evidence and a rubric in, marks out. Pure: no student code runs here."""

from collections.abc import Sequence

from grader.assignment.tasks import covered
from grader.model import Evidence, Kind, Mark, Override, Report, Status, Student
from grader.rubric import Rubric


def mark(
    evidence: Evidence,
    rubric: Rubric,
    overrides: Sequence[Override] = (),
    student: Student | None = None,
) -> Report:
    """The marks for the tasks that were run. `overrides` are this student's."""
    statuses: dict[str, Status] = {task.id: task.status for task in evidence.tasks}
    if len(statuses) == len(covered(rubric.base)) and rubric.marks["types"]:
        statuses["types"] = evidence.types.status
    charged = [v for v in evidence.violations if statuses.keys() & v.tasks]
    penalties = {violation.rule: rubric.rules[violation.rule] for violation in charged}
    forfeit = {task for v in charged if penalties[v.rule] == "tasks" for task in v.tasks}

    def overridden(part: str, score: float | None, most: float) -> Mark:
        for override in (override for override in overrides if override.task == part):
            score = score if override.mark is None else override.mark
            score = None if score is None else score + (override.adjustment or 0)
        return Mark(None if score is None else _tidy(min(max(score, 0), most)), _tidy(most))

    def earned(part: str) -> float | None:
        if statuses[part] == "ungraded":
            return None
        if part == "types" and statuses[part] == "passed":  # the starter's own types earn nothing
            written = [
                t.failure is None or t.failure.kind != Kind.NOT_STARTED for t in evidence.tasks
            ]
            return round(rubric.marks[part] * sum(written) / len(written), 2)
        return rubric.marks[part] if statuses[part] == "passed" and part not in forfeit else 0

    marks = {part: overridden(part, earned(part), rubric.marks[part]) for part in statuses}
    scores = [m.score for m in marks.values() if m.score is not None]
    deducted = sum(cost for cost in penalties.values() if not isinstance(cost, str))
    score = max(sum(scores) - deducted, 0) if len(scores) == len(marks) else None
    total = overridden("total", score, sum(m.max_score for m in marks.values()))
    return Report(evidence, total, marks, penalties, tuple(overrides), student)


def _tidy(value: float) -> float:
    rounded = round(value, 6)
    return int(rounded) if rounded == int(rounded) else rounded
