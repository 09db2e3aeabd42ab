"""What `grader check` prints: a line for each task, the first thing to fix, and the mark."""

import sys
from collections.abc import Callable, Iterator

from grader.assignment.tasks import TASKS, files_for, to_hand_in
from grader.common.text import listing, number, sentence
from grader.evidence.model import Behaviour, Failure, Kind, Remark, Types, Violation
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.reports import summary, terminal
from grader.reports.console import Console

_MOST_QUOTED = 4  # violations of one task, or findings of the type check


class CheckScreen:
    """Gives each task's line as soon as it is known. The first that loses marks is explained."""

    def __init__(self, rubric: Rubric, console: Console) -> None:
        self.rubric, self.console = rubric, console
        self.tasks_shown = 0
        self.explained: Behaviour | None = None

    def new_lines(self, report: Report, types: Callable[[], Types]) -> Iterator[str]:
        """The lines for the tasks that are not shown yet. `types` waits for the type check."""
        for task in report.evidence.tasks[self.tasks_shown :]:
            self.tasks_shown += 1
            yield from terminal.task_lines(task, report, self.console)
            if not self.explained and _needs_fixing(task, report):
                self.explained = task
                yield ""
                yield from self._explanation(task, report, types)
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

    def _explanation(
        self, task: Behaviour, report: Report, types: Callable[[], Types]
    ) -> Iterator[str]:
        console, failure = self.console, task.failure
        if failure:
            yield from console.wrap(f"Fix first: {_subject(task, failure)}", "bold")
            yield from terminal.failure_lines(task, failure, console)
            if failure.kind in (Kind.FILE, Kind.UNGRADED):
                return
        else:
            yield from console.wrap(f"Fix first: {task.id} breaks a rule", "bold")
        if violations := [v for v in report.evidence.violations if task.id in v.tasks]:
            if failure:
                yield from ["", *console.wrap(f"The code of {task.id} also breaks a rule:", "bold")]
            yield from self._violations(violations, report)
        if failure and (failure.call or failure.frames):
            findings = [found for found in types().findings if task.id in found.within]
            if findings:
                yield from [
                    "",
                    *console.wrap("The type check finds this in the same code:", "bold"),
                ]
                yield from self._findings(findings)

    def _violations(self, violations: list[Violation], report: Report) -> Iterator[str]:
        """Every rule that is broken, and the first few places."""
        first_of_each_rule = {v.rule: v for v in reversed(violations)}.values()
        advised = set()
        for place, violation in enumerate(violations):
            if place < _MOST_QUOTED or violation in first_of_each_rule:
                is_new = violation.advice not in advised
                yield from terminal.violation_lines(violation, self.console, with_advice=is_new)
                advised.add(violation.advice)
        if len(violations) > _MOST_QUOTED:
            yield from self.console.wrap(f"`grader lint {violations[0].file}` lists them all.")
        for cost in dict.fromkeys(summary.cost(v, report) for v in violations):
            yield from self.console.wrap(cost)

    def _findings(self, findings: list[Remark]) -> Iterator[str]:
        for finding in findings[:_MOST_QUOTED]:
            yield from self.console.wrap(summary.located(finding), hang=2)
            if finding.source:
                yield self.console.clip(f"{finding.line:>5} | {finding.source}")
        if more := len(findings[_MOST_QUOTED:]):
            yield from self.console.wrap(f"`mypy --strict` lists {more} more.", "dim")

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
            yield from self._findings(list(evidence.types.findings))
            if evidence.violations:
                also = "There are also warnings from the rules: see `grader lint`."
                yield from console.wrap(also, "dim")
        elif evidence.violations:
            yield from ["", *console.wrap(summary.cost(evidence.violations[0], report), "bold")]
            yield from terminal.violation_lines(evidence.violations[0], console)


def _needs_fixing(task: Behaviour, report: Report) -> bool:
    own = (violation for violation in report.evidence.violations if task.id in violation.tasks)
    return bool(task.failure) or any(summary.is_costly(violation, report) for violation in own)


def _mark_line(report: Report) -> str:
    penalties = report.penalties.items()
    deducted = [f"{-cost:+g} for {rule}" for rule, cost in penalties if not isinstance(cost, str)]
    note = f" ({', '.join(deducted)})" if deducted else ""
    return f"Mark: {summary.out_of(report.total)}{note}"


def _subject(task: Behaviour, failure: Failure) -> str:
    file = TASKS[task.id].file
    if failure.kind in (Kind.FILE, Kind.IMPORT):  # no one task is to blame for these
        return failure.frames[0].file if failure.frames else file
    return f"{task.id}, {TASKS[task.id].title} in {file}"


def _what_next(explained: Behaviour, report: Report) -> str:
    """Point back to the explanation, and to a task that would tell the student something more."""
    sentences = [f"What to fix first is explained above, under {explained.id}."]
    for task in report.evidence.tasks:
        if task != explained and _needs_fixing(task, report) and _is_news(task, explained):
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
