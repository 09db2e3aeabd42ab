"""What `grader check` prints: a line for each task, the first thing to fix, and the mark."""

import sys
from collections.abc import Iterator

from grader.assignment.tasks import files_for, to_hand_in
from grader.common.text import listing, number, sentence
from grader.evidence.model import Behaviour, Kind
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.reports import summary, terminal
from grader.reports.console import Console
from grader.reports.explanation import Advise, Explainer, finding_lines, needs_fixing

_SCREEN_LINES = 28  # of 30, with the command above them and the prompt below
_OTHER_LINES = 5  # the types, the mark, what to do next, and a blank on each side of the cause


class CheckScreen:
    """Gives each task's line as soon as it is known. The first that loses marks is explained."""

    def __init__(self, rubric: Rubric, console: Console, tasks: int) -> None:
        self.rubric, self.console = rubric, console
        self.tasks_shown = 0
        self.explained: Behaviour | None = None
        for_the_rubric = len(rubric.by_hand) + (rubric.cap is not None)
        self._room = _SCREEN_LINES - _OTHER_LINES - for_the_rubric - tasks

    def new_lines(self, report: Report, advise: Advise) -> Iterator[str]:
        """The lines for the tasks that are not shown yet."""
        for task in report.evidence.tasks[self.tasks_shown :]:
            self.tasks_shown += 1
            yield from terminal.task_lines(task, report, self.console)
            if not self.explained and needs_fixing(task, report):
                self.explained = task
                yield ""
                yield from Explainer(report, self.console).briefly(task, advise, self._room)
                yield ""

    def closing_lines(self, report: Report) -> Iterator[str]:
        """All that follows the last task."""
        console, evidence = self.console, report.evidence
        yield from self._types_row(report)
        for name, mark in report.by_hand.items():
            later = f"{name}: {number(mark.max_score)} more, still to be given by your instructor."
            yield from console.wrap(later, "dim")
        yield from console.wrap(_mark_line(report), "bold")
        if self.rubric.cap is not None:
            cap = number(self.rubric.cap)
            yield from console.wrap(f"The final mark is capped at {cap}.", "dim")
        for remark in evidence.remarks:
            yield from console.wrap(f"Note: {remark.message}", "yellow")
        if sys.platform == "linux" and evidence.isolation in ("basic", "partial"):
            level = evidence.isolation
            weaker = f"This system could not fully confine the code: isolation was {level}."
            yield from console.wrap(weaker, "dim")
        if self.explained:
            yield from console.wrap(_what_next(self.explained, report), "dim")
            return
        yield from self._advice(report)
        is_whole = len(evidence.tasks) == len(report.covered)
        if is_whole and report.total.score == report.total.max_score:
            yield from ["", *console.wrap(_how_to_hand_in(report, self.rubric), "green")]
            yield from console.wrap("`grader hint` may have suggestions for your code.", "dim")

    def _types_row(self, report: Report) -> Iterator[str]:
        words = summary.types_verdict(report)
        if "types" not in report.marks:
            if self.rubric.marks["types"]:
                words += " (marked only in a full check)"
            elif report.evidence.types.findings:
                words += " (advice only)"
        style = "green" if words == "passed" else "yellow"
        return terminal.row("types", "mypy --strict", report, words, style, self.console)

    def _advice(self, report: Report) -> Iterator[str]:
        """When no task needs fixing: what the type check found, or else a warning."""
        console, evidence = self.console, report.evidence
        if evidence.types.findings:
            yield from ["", *console.wrap("From the type check:", "bold")]
            yield from finding_lines(evidence.types.findings, console)
            if evidence.violations:
                also = "There are also warnings from the rules: see `grader lint`."
                yield from console.wrap(also, "dim")
        elif evidence.violations:
            yield from ["", *console.wrap(summary.cost(evidence.violations[0], report), "bold")]
            yield from terminal.violation_lines(evidence.violations[0], console)


def _mark_line(report: Report) -> str:
    penalties = report.penalties.items()
    deducted = [f"{-cost:+g} for {rule}" for rule, cost in penalties if not isinstance(cost, str)]
    note = f" ({', '.join(deducted)})" if deducted else ""
    return f"Mark: {summary.out_of(report.total)}{note}"


def _what_next(explained: Behaviour, report: Report) -> str:
    """Point to the rest of the explanation, and to a task that would say something more."""
    sentences = [f"For more help with {explained.id}: `grader hint {explained.id}`."]
    for task in report.evidence.tasks:
        if task != explained and needs_fixing(task, report) and _is_news(task, explained):
            sentences.append(f"To see another: `grader check --task {task.id}`")
            break
    return " ".join(sentences)


def _is_news(task: Behaviour, explained: Behaviour) -> bool:
    failure, shown = task.failure, explained.failure
    if not failure:
        return True
    if shown and failure.kind in (Kind.FILE, Kind.IMPORT):
        return summary.cause(failure) != summary.cause(shown)
    return failure.kind != Kind.NOT_STARTED


def _how_to_hand_in(report: Report, rubric: Rubric) -> str:
    files = listing(to_hand_in(files_for(report.covered)))
    when = f" by {summary.deadline(rubric.due)}" if rubric.due else ""
    where = f" Where: {sentence(rubric.hand_in)}" if rubric.hand_in else ""
    return f"Hand in {files}{when}. This check has handed nothing in.{where}"
