"""The pieces of a report as lines of text: a task's row, a failure, a board and a violation."""

import re
import textwrap
from collections.abc import Iterator
from math import inf

from grader.assignment.tasks import TASKS
from grader.common.text import harmless
from grader.evidence.model import Behaviour, Failure, Kind, Picture, Violation
from grader.marking.report import Report
from grader.mistakes import naming
from grader.reports import grid, summary
from grader.reports.console import Console, fill

_BOARD_SIDE = 9


def task_lines(task: Behaviour, report: Report, console: Console) -> Iterator[str]:
    """A task's line in the table, which needs no later task's result."""
    words = summary.verdict(task, report)
    style = {"passed": "green", "not started": "dim"}.get(
        words, "red" if task.failure else "yellow"
    )
    return row(task.id, TASKS[task.id].title, report, words, style, console)


def row(
    part: str, title: str, report: Report, words: str, style: str, console: Console
) -> Iterator[str]:
    """A line of the table of marks."""
    mark = summary.out_of(report.marks[part]) if part in report.marks else ""
    start = f"{part:<6}{title:<29}{mark:>3}  " if console.width >= 76 else f"{part:<6}{mark:>3}  "
    first, *rest = textwrap.wrap(words, console.width - len(start))
    yield start + console.paint(first, style)
    yield from (" " * len(start) + console.paint(line, style) for line in rest)


def failure_lines(
    task: Behaviour, failure: Failure, console: Console, room: float = inf
) -> Iterator[str]:
    """What went wrong, and where. A program that shows it, and a board, come if there is `room`."""
    message = console.wrap(failure.message)
    if failure.kind == Kind.NOT_STARTED and not failure.diagnosis:
        yield from [*message, *console.wrap("handout.html says what it should do.")]
        return
    advice = naming.advice_on(failure)
    hint = console.wrap(f"Hint: {advice}", "yellow") if advice else []
    outcome = _outcome_lines(failure, console) if failure.call else []
    room -= len(message) + len(hint) + len(outcome)

    def whichever_fits(fuller: list[str], least: list[str]) -> list[str]:
        nonlocal room
        lines = fuller if len(fuller) - len(least) <= room else least
        room -= len(lines) - len(least)
        return lines

    places = [_quoted(each.file, each.line, each.source, console) for each in failure.frames]
    call = [console.paint(console.clip(failure.call), "cyan")] if failure.call else []
    room -= len(places[-1:]) + len(call)
    board = whichever_fits(
        list(picture_lines(failure.picture, console)) if failure.picture else [], []
    )
    call = whichever_fits(_program_lines(task, failure, console) if call else [], call)
    places = whichever_fits(places, places[-1:])
    asides = whichever_fits(list(_asides(task, failure, console)), [])
    yield from [*message, *call, *outcome, *board, *asides, *places, *hint]


def _quoted(file: str, line: int, source: str, console: Console) -> str:
    return console.clip(f"{file}:{line} | {source.strip()}")


def _outcome_lines(failure: Failure, console: Console) -> list[str]:
    expected = console.wrap(f"expected: {failure.expected}", indent="  ", hang=10)
    return [*expected, *console.wrap(f"got:      {failure.got}", indent="  ", hang=10)]


def _program_lines(task: Behaviour, failure: Failure, console: Console) -> list[str]:
    if summary.is_long(failure.call):
        code = console.wrap(summary.shortened(failure.call))
        code += console.wrap(f"To make this call yourself: `grader debug {task.id}`")
    else:
        code = _pasteable(summary.runnable(task), console.width)
    return [console.paint(line, "cyan") for line in code]


def _asides(task: Behaviour, failure: Failure, console: Console) -> Iterator[str]:
    if task.stand_ins:
        lent = f"This run used correct stand-ins for {summary.waits_on(task)}."
        yield from console.wrap(lent, "dim")
    if failure.printed:
        yield console.paint(console.clip(f"This call last printed: {failure.printed}"), "dim")


def tried_lines(
    task: Behaviour, report: Report, console: Console, with_the_edit: bool
) -> Iterator[str]:
    """The edit that was tried, or else the task's idea."""
    repair = summary.repair_for(task, report)
    if not repair:
        yield from console.wrap(summary.idea(task, report), "green")
        return
    yield from console.wrap(f"Tried on your code: {repair.words}", "green")
    if repair.difference and with_the_edit:
        yield from console.wrap(f"In {repair.file}, {summary.HOW_TO_READ_AN_EDIT}", "dim")
        for line in harmless(repair.difference).split("\n"):  # whole, so that they can be copied
            yield console.paint(line, {"-": "red", "+": "green"}.get(line[:1], ""))
        return
    frames = task.failure.frames[-1:] if task.failure else ()
    if (repair.file, repair.line) not in [(frame.file, frame.line) for frame in frames]:
        yield _quoted(repair.file, repair.line, repair.quoted, console)


def _pasteable(program: str, width: int) -> list[str]:
    """Lines that fit and still run: not indented, and broken only inside brackets."""
    imports, *calls = program.split("\n")
    lines = [imports] if len(imports) <= width else imports.split("; ")
    for call in calls:
        lines += fill(call, width, hang=2, break_long_words=False)
    return lines


def picture_lines(picture: Picture, console: Console) -> Iterator[str]:
    """A board, with its key beside it where there is room."""
    rows = grid.draw(picture, min(_BOARD_SIDE, (console.width - 5) // 4))
    keys = grid.legend(picture)
    if grid.bad_squares(picture):
        keys.append("[ ] marks the problem")
    keys.append("x runs across, and y up")
    side = max(map(len, rows)) + 4
    beside = side + 2 + max(map(len, keys)) <= console.width and len(keys) <= len(rows)
    for i, rank in enumerate(rows):
        line = "  " + re.sub(r"\[.*?\]", lambda bad: console.paint(bad[0], "red"), rank)
        if beside and i < len(keys):
            line += " " * (side - len(rank)) + console.paint(keys[i], "dim")
        yield line
    if not beside:
        yield from console.wrap(". ".join(keys) + ".", "dim", "  ")


def violation_lines(
    violation: Violation, console: Console, with_advice: bool = True
) -> Iterator[str]:
    """The place, the fact, the quoted line and the way out."""
    place = f"{violation.file}:{violation.line}:{violation.column}"
    heading = f"{place}: {violation.rule}: {violation.message}"
    yield from console.wrap(heading, "red", hang=3) if console.fitted else [harmless(heading)]
    yield console.clip(f"{violation.line:>5} | {violation.source}")
    if with_advice:
        yield from console.wrap(violation.advice, indent="   ")
