"""Evidence, a rubric and people's decisions in, marks out. Pure: no student code runs here."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from grader.assignment.tasks import covered
from grader.model import Evidence, Kind, Line, Mark, Override, Report, Student
from grader.rubric import Rubric
from grader.text import number

_DAY = 24 * 60  # minutes


def mark(
    evidence: Evidence,
    rubric: Rubric,
    overrides: Sequence[Override] = (),
    student: Student | None = None,
) -> Report:
    """The marks for the tasks that were run. `overrides` are this student's.

    Without a `student`, as in `check`, marks by hand and lateness are no part of the total.
    """
    ran = {task.id for task in evidence.tasks}
    charged = [violation for violation in evidence.violations if ran.intersection(violation.tasks)]
    penalties = {violation.rule: rubric.rules[violation.rule] for violation in charged}
    forfeit = {task for v in charged if penalties[v.rule] == "tasks" for task in v.tasks}
    warnings = list(_pointless(overrides, rubric))

    def decided(part: str, earned: float | None, most: float) -> Mark:
        score = _overridden(earned, [override for override in overrides if override.task == part])
        if score is not None and not 0 <= score <= most:
            warnings.append(_out_of_range(part, score, most))
        return Mark(None if score is None else _tidy(min(max(score, 0), most)), _tidy(most))

    earned = _earned(evidence, rubric, forfeit)
    marks = {part: decided(part, earned[part], rubric.marks[part]) for part in earned}
    by_hand = {name: decided(name, None, most) for name, most in rubric.by_hand.items()}
    counted = [*marks.values(), *(by_hand.values() if student else ())]
    scores = [each.score for each in counted if each.score is not None]
    tally = _Tally(sum(scores), sum(each.max_score for each in counted))
    complete = len(scores) == len(counted)
    _apply(tally, penalties, rubric, overrides, _days_late(student, rubric, overrides), warnings)
    has_total = complete or _is_fixed(overrides)
    total = Mark(_tidy(tally.score) if has_total else None, _tidy(tally.most))
    return Report(
        evidence,
        total,
        marks,
        penalties,
        tuple(overrides),
        student,
        by_hand,
        tuple(tally.lines) if has_total else (),
        tuple(warnings),
        rubric.id,
    )


def _earned(evidence: Evidence, rubric: Rubric, forfeit: set[str]) -> dict[str, float | None]:
    """Each part's marks before any decision, or None if it could not be graded."""
    statuses = {task.id: task.status for task in evidence.tasks}
    worth = dict(rubric.marks)
    if len(statuses) == len(covered(rubric.base)) and rubric.marks["types"]:
        # The starter's own annotations earn nothing.
        started = [not t.failure or t.failure.kind != Kind.NOT_STARTED for t in evidence.tasks]
        worth["types"] = (
            worth["types"]
            if all(started)
            else round(worth["types"] * sum(started) / len(started), 2)
        )
        statuses["types"] = evidence.types.status
    return {
        part: None
        if status == "ungraded"
        else worth[part] * (status == "passed" and part not in forfeit)
        for part, status in statuses.items()
    }


def _overridden(score: float | None, overrides: Sequence[Override]) -> float | None:
    for override in overrides:
        score = score if override.mark is None else override.mark
        score = None if score is None else score + (override.adjustment or 0)
    return score


class _Tally:
    """A running total, with a line for each change, so that a report's rows add up."""

    def __init__(self, score: float, most: float) -> None:
        self.score, self.most = score, most
        self.lines: list[Line] = []

    def move_to(self, score: float, why: str) -> None:
        if change := _tidy(score - self.score):
            self.lines.append(Line(why, change))
        self.score = score

    def keep_in_range(self) -> None:
        self.move_to(max(self.score, 0), "A total cannot be less than 0")
        self.move_to(min(self.score, self.most), f"A total cannot be more than {number(self.most)}")


def _apply(
    tally: _Tally,
    penalties: Mapping[str, str | float],
    rubric: Rubric,
    overrides: Sequence[Override],
    days: int,
    warnings: list[str],
) -> None:
    """Rules, then lateness, then decisions on the total, then caps. A fixed total is not late."""
    for rule, cost in penalties.items():
        if not isinstance(cost, str):
            tally.move_to(tally.score - cost, f"Breaking the {rule} rule")
    late = rubric.late if days and not _is_fixed(overrides) else None
    if late:
        why = f"{days} day{'s' * (days != 1)} late, at {number(late.percent_per_day)}% a day"
        tally.move_to(tally.score - round(tally.most * days * late.percent_per_day / 100, 2), why)
    tally.keep_in_range()
    for override in (override for override in overrides if override.task == "total"):
        how = "adjusted" if override.mark is None else f"set to {number(override.mark)}"
        tally.move_to(_overridden(tally.score, [override]) or 0, f"Total {how}: {override.reason}")
    if not 0 <= _tidy(tally.score) <= _tidy(tally.most):
        warnings.append(_out_of_range("total", tally.score, tally.most))
    tally.keep_in_range()
    if late and late.cap is not None:
        tally.move_to(min(tally.score, late.cap), f"Late work is capped at {number(late.cap)}")
    for override in overrides:
        if override.task == "cap" and override.mark is not None:
            why = f"Capped at {number(override.mark)}: {override.reason}"
            tally.move_to(min(tally.score, override.mark), why)


def _is_fixed(overrides: Sequence[Override]) -> bool:
    return any(override.task == "total" and override.mark is not None for override in overrides)


def _days_late(student: Student | None, rubric: Rubric, overrides: Sequence[Override]) -> int:
    """The days begun since the end of the grace period, and of any extension."""
    if not student or not rubric.late:
        return 0
    days = {override.task: override.days for override in overrides if override.days is not None}
    minutes = days["late"] * _DAY if "late" in days else student.minutes_late or 0
    beyond = minutes - days.get("extension", 0) * _DAY - rubric.late.grace_minutes
    return max(ceil(round(beyond / _DAY, 9)), 0)


def _pointless(overrides: Sequence[Override], rubric: Rubric) -> Iterator[str]:
    """A warning for each decision that cannot change the total."""
    for override in overrides:
        task, changes_a_mark = override.task, override.mark is not None or override.adjustment
        if override.days is not None and not rubric.late:
            yield f"The `{task}` override does nothing, as the rubric has no [late] table."
        elif (
            task not in ("total", "cap")
            and (changes_a_mark or override.days)
            and _is_fixed(overrides)
        ):
            yield f"The override of {task} cannot change the total, which another row fixes."


def _out_of_range(part: str, score: float, most: float) -> str:
    stops = number(0 if score < 0 else most)
    wanted = f"{number(score)} out of {number(most)}"
    return f"The overrides would make {part} {wanted}, so it stops at {stops}."


def _tidy(value: float) -> float:
    rounded = round(value, 6)
    return int(rounded) if rounded == int(rounded) else rounded
