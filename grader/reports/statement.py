"""What a report tells a student of their work, apart from its wording, and how two differ. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct

from grader.common.digests import digest_of
from grader.common.text import listing, number
from grader.marking.actions import Comment
from grader.marking.decisions import Decision
from grader.marking.report import Mark, Report
from grader.reports import summary

_COMPARED = ("marks", "outcomes", "penalties", "files", "decisions", "steps", "is_late")


class ShownDecision(NamedTuple):
    """A decision, as a report shows it."""

    task: str
    mark: float | None
    adjustment: float | None
    days: float | None
    file: str | None
    line: int | None
    reason: str


class Statement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a report says of the work, apart from its wording. None is what was not kept."""

    total: float | None = None
    out_of: float | None = None
    marks: dict[str, tuple[float | None, float]] | None = None  # by part, each with its maximum
    outcomes: dict[str, str] | None = None  # each task's status
    penalties: dict[str, str | float] | None = None
    files: str | None = None  # a digest
    decisions: tuple[ShownDecision, ...] | None = None
    steps: tuple[float, ...] | None = None  # from the sum of the marks to the total
    is_late: bool | None = None
    # These only help to name the cause of a change.
    minutes_late: float | None = None
    rubric: str = ""


class Cause(StrEnum):
    """Why a report has changed. history.csv has these values."""

    NEW_FILES = "new files"
    CORRECTION = "correction"
    DECISION = "decision"
    LATENESS = "lateness"
    RUBRIC = "rubric"
    GRADER = "grader"
    GRADEBOOK = "gradebook"


_BECAUSE = {
    Cause.NEW_FILES: "other work is now marked",
    Cause.CORRECTION: "someone corrected a file",
    Cause.DECISION: "someone made or withdrew a decision",
    Cause.LATENESS: "a deadline or the time of the work changed",
    Cause.RUBRIC: "the rubric changed",
    Cause.GRADER: "the work was graded again",
    Cause.GRADEBOOK: "the assignment's maximum grade changed",
}


class Difference(NamedTuple):
    """A change to what a student has been given."""

    before: Mark
    after: Mark
    causes: tuple[Cause, ...]
    details: tuple[str, ...]  # a sentence on each thing that differs
    release: int  # that gave them what they have, or 0 if an earlier grader's upload did

    @property
    def because(self) -> str:
        """The causes, to follow "because"."""
        return listing([_BECAUSE[cause] for cause in self.causes])

    @property
    def text(self) -> str:
        """The old mark and the new.

        >>> Difference(Mark(10, 10), Mark(4, 10), (Cause.RUBRIC,), (), 1).text
        '10/10 -> 4/10'
        """
        if self.before == self.after:
            return f"the total stays {summary.out_of(self.after)}"
        return f"{summary.out_of(self.before)} -> {summary.out_of(self.after)}"


def stated_in(report: Mapping[str, Any]) -> Statement:
    """The statement of a JSON report. That of an earlier grader may lack some fields."""
    student, tasks = report.get("student") or {}, report["tasks"]
    parts = {task["id"]: task for task in tasks}
    parts |= {each["name"]: each for each in report.get("by_hand", ())}
    parts |= {"types": report["types"]} if report["types"]["max_score"] else {}
    decisions = (
        ShownDecision(*map(each.get, ShownDecision._fields)) for each in report["overrides"]
    )
    steps = report.get("steps")
    return Statement(
        total=report["score"],
        out_of=report["max_score"],
        marks={name: (part["score"], part["max_score"]) for name, part in parts.items()},
        outcomes={task["id"]: task["status"] for task in tasks},
        penalties=report.get("penalties"),
        files=digest_of(sorted(report["files"].items())),
        decisions=tuple(sorted(decisions, key=_in_any_order)),
        steps=None if steps is None else tuple(step["change"] for step in steps),
        is_late=student.get("late") if "attempt" in student else None,
        minutes_late=student.get("minutes_late"),
        rubric=report.get("rubric", ""),
    )


def _in_any_order(decision: ShownDecision) -> list[str]:
    return [number(each) if isinstance(each, int | float) else str(each) for each in decision]


def what_differs(before: Statement, now: Statement) -> set[str]:
    """The names of the fields that differ, of those that were kept."""
    kept = ("total", "out_of", *_COMPARED)
    return {name for name in kept if getattr(before, name) not in (None, getattr(now, name))}


def causes_of(before: Statement, now: Statement, report: Report) -> tuple[Cause, ...]:
    """Why a statement has changed."""
    differs = what_differs(before, now)
    is_later = differs & {"steps", "is_late"} and (before.minutes_late or 0) != (
        now.minutes_late or 0
    )
    causes = {
        Cause.CORRECTION if report.corrections else Cause.NEW_FILES: "files" in differs,
        Cause.DECISION: "decisions" in differs,
        Cause.LATENESS: is_later and "decisions" not in differs,
    }
    if found := tuple(cause for cause, applies in causes.items() if applies):
        return found
    if not differs:
        return (Cause.GRADEBOOK,)
    is_regraded = "outcomes" in differs or before.rubric == now.rubric
    return (Cause.GRADER if is_regraded else Cause.RUBRIC,)


def details_of(
    before: Statement, now: Statement, report: Report, withdrawn: Mapping[Decision, Decision]
) -> Iterator[str]:
    """A sentence on each thing that differs. `report` is the one that `now` states.

    `withdrawn` has each decision that has been taken back, with the row that did that.
    """
    differs = what_differs(before, now)
    if "files" in differs:
        corrected = listing([each.file for each in report.corrections])
        yield (
            f"A person chose or corrected {corrected}." if corrected else "Other files are marked."
        )
    for part, mark in (now.marks or {}).items():
        old = before.marks.get(part) if before.marks else mark
        if old != mark:
            was = f"was {summary.out_of(Mark(*old))}" if old else "was not marked"
            yield f"{part} is {summary.out_of(Mark(*mark))}, and {was}."
    for task, status in (now.outcomes or {}).items():
        if (before.outcomes or {}).get(task, status) != status:
            yield f"The report now shows {task} as {status}."
    if before.decisions is not None and now.decisions is not None:
        yield from _on_decisions(before.decisions, now.decisions, report, withdrawn)
    if "steps" in differs:
        steps = listing([summary.line(step) for step in report.lines])
        yield f"The total now has this: {steps}." if steps else "Nothing is deducted or added now."
    if "is_late" in differs:
        yield f"The work now counts as {'late' if now.is_late else 'on time'}."
    if "penalties" in differs and "files" not in differs:
        yield "Breaking a rule now costs something else."
    if not differs:
        yield "The same total now comes to another grade."


def _on_decisions(
    before: Sequence[ShownDecision],
    now: Sequence[ShownDecision],
    report: Report,
    withdrawn: Mapping[Decision, Decision],
) -> Iterator[str]:
    new = [made for made in report.decisions if _as_shown(made) not in before]
    for made in new:
        yield f'{made.by or made.sheet} decided "{summary.decision(made)}".'
    set_again = {made.action.columns.task for made in new if made.action.subject}
    for gone in (each for each in before if each not in now):
        taken_back = [row for row in withdrawn if _is_the_row_of(gone, row)]
        if taken_back:
            withdrawal = withdrawn[taken_back[-1]]
            said = summary.decision(taken_back[-1])
            yield f'{withdrawal.by or withdrawal.sheet} withdrew "{said}".'
        elif gone.task not in set_again:
            yield f'The report no longer says "{gone.reason}" ({gone.task.split()[0]}).'


def _is_the_row_of(shown: ShownDecision, row: Decision) -> bool:
    if isinstance(row.action, Comment):  # which is shown with a cost that its own row lacks
        return (shown.line, shown.reason) == (row.action.line, row.reason)
    return shown == _as_shown(row)


def _as_shown(made: Decision) -> ShownDecision:
    return ShownDecision(*made.action.columns, made.reason)
