"""A report for a student's terminal: a line a task, the mark, then one thing to fix."""

import re
import sys
import textwrap
from collections.abc import Iterator

from grader.assignment.tasks import TASKS
from grader.marks import Report
from grader.model import Behaviour, Failure, Kind, Picture, Violation
from grader.reports import grid, summary
from grader.reports.console import Console
from grader.rubric import Rubric
from grader.text import harmless, number

_BOARD_SIDE = 9
_LONGEST_CALL = 30  # lines


def task_lines(task: Behaviour, report: Report, console: Console) -> Iterator[str]:
    """A task's line in the table, which needs no later task's result."""
    words = summary.verdict(task, report)
    style = {"passed": "green", "not started": "dim"}.get(
        words, "red" if task.failure else "yellow"
    )
    return _row(task.id, TASKS[task.id].title, report, words, style, console)


def closing_lines(report: Report, rubric: Rubric, console: Console) -> Iterator[str]:
    """All that follows the tasks' lines."""
    evidence = report.evidence
    count = len(evidence.types.findings)
    words = summary.types_verdict(report)
    if rubric.marks["types"] and "types" not in report.marks:
        words += " (marked only in a full check)"
    elif count and "types" not in report.marks:
        words += " (advice only)"
    style = "green" if words == "passed" else "yellow"
    yield from _row("types", "mypy --strict", report, words, style, console)
    for name, mark in report.by_hand.items():
        later = f"{name}: {number(mark.max_score)} more, still to be given by your instructor."
        yield from console.wrap(later, "dim")
    deducted = [f"{-c:+g} for {r}" for r, c in report.penalties.items() if not isinstance(c, str)]
    note = f" ({', '.join(deducted)})" if deducted else ""
    yield from console.wrap(f"Mark: {summary.out_of(report.total)}{note}", "bold")
    if rubric.cap is not None:
        yield from console.wrap(f"The final mark is capped at {number(rubric.cap)}.", "dim")
    for remark in evidence.remarks:
        yield from console.wrap(f"Note: {remark.message}", "yellow")
    if sys.platform == "linux" and evidence.isolation in ("basic", "partial"):
        weaker = (
            f"This system could not fully confine the code: isolation was {evidence.isolation}."
        )
        yield from console.wrap(weaker, "dim")
    if detail := list(_fix_first(report, console)):
        yield from ["", *detail]


def _row(
    part: str, title: str, report: Report, words: str, style: str, console: Console
) -> Iterator[str]:
    mark = summary.out_of(report.marks[part]) if part in report.marks else ""
    start = f"{part:<6}{title:<29}{mark:>3}  " if console.width >= 76 else f"{part:<6}{mark:>3}  "
    first, *rest = textwrap.wrap(words, console.width - len(start))
    yield start + console.paint(first, style)
    yield from (" " * len(start) + console.paint(line, style) for line in rest)


def _fix_first(report: Report, console: Console) -> Iterator[str]:
    evidence = report.evidence
    costly = [v for v in evidence.violations if summary.is_costly(v, report)]
    to_fix = [t for t in evidence.tasks if t.failure or any(t.id in v.tasks for v in costly)]
    if to_fix:
        task = to_fix[0]
        if task.failure:
            yield from console.wrap(f"Fix first: {_subject(task, task.failure)}", "bold")
            yield from failure_lines(task, task.failure, console)
        else:
            violation = next(v for v in costly if task.id in v.tasks)
            yield from console.wrap(f"Fix first: {task.id} breaks a rule", "bold")
            yield from violation_lines(violation, console)
            yield from console.wrap(summary.cost(violation, report))
        others = [t.id for t in to_fix[1:] if _is_news(t.failure, task.failure)]
        if others:
            yield from console.wrap(f"To see another: grader check --task {others[0]}", "dim")
    elif evidence.violations and not evidence.types.findings:
        yield from console.wrap(summary.cost(evidence.violations[0], report), "bold")
        yield from violation_lines(evidence.violations[0], console)
    elif findings := evidence.types.findings:
        yield from console.wrap("From the type check:", "bold")
        for finding in findings[:4]:
            yield from console.wrap(summary.located(finding), hang=2)
        if findings[4:]:
            yield from console.wrap(f"... and {len(findings) - 4} more, in --format json.", "dim")
        if evidence.violations:
            yield from console.wrap(
                "There are also warnings from the rules: see `grader lint`.", "dim"
            )


def _subject(task: Behaviour, failure: Failure) -> str:
    file = TASKS[task.id].file
    if failure.kind in (Kind.FILE, Kind.IMPORT):  # no one task is to blame for these
        return failure.frames[0].file if failure.frames else file
    return f"{task.id}, {TASKS[task.id].title} in {file}"


def _is_news(failure: Failure | None, shown: Failure | None) -> bool:
    """Whether a task's failure would tell the student more than the one shown."""
    if not failure:
        return True
    about_a_file = failure.kind in (Kind.FILE, Kind.IMPORT)
    same = about_a_file and shown and failure.message.startswith(shown.message)
    return failure.kind != Kind.NOT_STARTED and not same


def failure_lines(task: Behaviour, failure: Failure, console: Console) -> Iterator[str]:
    """What went wrong, a program that shows it, and what to try."""
    yield from console.wrap(failure.message)
    if failure.kind == Kind.NOT_STARTED and not failure.diagnosis:
        yield from console.wrap("handout.html says what it should do. Then run this check again.")
        return
    for frame in failure.frames:
        within = f", in {frame.function}" if frame.function not in ("", "<module>") else ""
        yield console.paint(console.clip(f"  {frame.file}:{frame.line}{within}"), "dim")
        yield console.clip(f"    {frame.source.strip()}")
    if failure.call:
        code = _pasteable(summary.runnable(task), console.width)
        if len(code) > _LONGEST_CALL:
            code = console.wrap("The call is too long to show. `--format json` has it in full.")
        yield from ["", *(console.paint(line, "cyan") for line in code)]
        yield from console.wrap(f"expected: {failure.expected}", indent="  ", hang=10)
        yield from console.wrap(f"got:      {failure.got}", indent="  ", hang=10)
    if failure.picture:
        yield from ["", *picture_lines(failure.picture, console)]
    if task.stand_ins:
        lent = f"This run used correct stand-ins for {summary.waits_on(task)}."
        yield from console.wrap(lent, "dim")
    if failure.printed:
        yield console.paint(console.clip(f"This call last printed: {failure.printed}"), "dim")
    if failure.diagnosis:
        yield from console.wrap(f"Hint: {failure.diagnosis.advice}", "yellow")


def _pasteable(program: str, width: int) -> list[str]:
    """Lines that fit and still run: not indented, and broken only inside brackets."""
    imports, call = program.split("\n")
    glued = re.sub(r"(\(-?\d+,) ", "\\1\0", call)
    lines = textwrap.wrap(
        glued, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    heading = [imports] if len(imports) <= width else imports.split("; ")
    return [*heading, *(line.replace("\0", " ") for line in lines)]


def picture_lines(picture: Picture, console: Console) -> Iterator[str]:
    """A board, with its key beside it where there is room."""
    rows = grid.draw(picture, min(_BOARD_SIDE, (console.width - 5) // 4))
    keys = grid.legend(picture) + [
        "[ ] marks the problem",
    ] * bool(picture.bad)
    keys.append("x runs across, and y up")
    side = max(map(len, rows)) + 4
    beside = side + 2 + max(map(len, keys)) <= console.width and len(keys) <= len(rows)
    for i, row in enumerate(rows):
        key = " " * (side - len(row)) + console.paint(keys[i], "dim") if beside and keys[i:] else ""
        yield "  " + re.sub(r"\[.*?\]", lambda bad: console.paint(bad[0], "red"), row) + key
    if not beside:
        yield from console.wrap(". ".join(keys) + ".", "dim", "  ")


def violation_lines(violation: Violation, console: Console) -> Iterator[str]:
    """The place, the fact, the quoted line and the way out."""
    place = f"{violation.file}:{violation.line}:{violation.column}"
    heading = f"{place}: {violation.rule}: {violation.message}"
    yield from console.wrap(heading, "red", hang=3) if console.fitted else [harmless(heading)]
    yield console.clip(f"{violation.line:>5} | {violation.source}")
    yield from console.wrap(violation.advice, indent="   ")
