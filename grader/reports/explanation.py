"""One task that loses marks, explained in a terminal: the facts, and then what was tried."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.tasks import TASKS
from grader.evidence.model import Behaviour, Failure, Kind, Remark, Types, Violation
from grader.marking.report import Report
from grader.reports import summary, terminal
from grader.reports.console import Console

_MOST_QUOTED = 4  # violations of one task, or findings of the type check
Advise = Callable[[Behaviour], Report]  # searches for an edit, and gives the report with it


def needs_fixing(task: Behaviour, report: Report) -> bool:
    """Whether a task fails, or breaks a rule that costs marks."""
    own = (violation for violation in report.evidence.violations if task.id in violation.tasks)
    return bool(task.failure) or any(summary.is_costly(violation, report) for violation in own)


@dataclass(frozen=True)
class Explainer:
    """Gives each line as soon as it is known, so that no fact waits for the search."""

    report: Report
    console: Console
    shows_the_edit: bool = False  # a rewritten loop is shown in any case

    def lines(self, task: Behaviour, types: Callable[[], Types], advise: Advise) -> Iterator[str]:
        """`types` waits for the type check."""
        console, failure = self.console, task.failure
        if failure:
            yield from console.wrap(f"Fix first: {_subject(task, failure)}", "bold")
            yield from terminal.failure_lines(task, failure, console)
            if failure.kind in (Kind.FILE, Kind.UNGRADED):
                return
        else:
            yield from console.wrap(f"Fix first: {task.id} breaks a rule", "bold")
        if violations := [v for v in self.report.evidence.violations if task.id in v.tasks]:
            if failure:
                yield from ["", *console.wrap(f"The code of {task.id} also breaks a rule:", "bold")]
            yield from self._violations(violations)
        if failure and (failure.call or failure.frames):
            findings = [found for found in types().findings if task.id in found.within]
            if findings:
                heading = "The type check finds this in the same code:"
                yield from ["", *console.wrap(heading, "bold"), *finding_lines(findings, console)]
        yield from self._tried(task.id, advise(task))

    def _violations(self, violations: Sequence[Violation]) -> Iterator[str]:
        """Every rule that is broken, and the first few places."""
        places = summary.one_for_each_loop(violations)
        first_of_each_rule = {v.rule: v for v in reversed(places)}.values()
        advised = set()
        for n, violation in enumerate(places):
            if n < _MOST_QUOTED or violation in first_of_each_rule:
                is_new = violation.advice not in advised
                yield from terminal.violation_lines(violation, self.console, with_advice=is_new)
                advised.add(violation.advice)
        if len(places) > _MOST_QUOTED:
            yield from self.console.wrap(f"`grader lint {violations[0].file}` lists them all.")
        for cost in dict.fromkeys(summary.cost(v, self.report) for v in violations):
            yield from self.console.wrap(cost)

    def _tried(self, task_id: str, report: Report) -> Iterator[str]:
        task = next(each for each in report.evidence.tasks if each.id == task_id)
        yield from terminal.tried_lines(task, report, self.console, self.shows_the_edit)
        if not task.failure or not task.failure.arguments or task.failure.repair:
            return
        if task.failure.raised.startswith("NameError"):  # whose hint says all that there is to say
            return
        playback = f"`grader debug {task.id} --out play.html` plays this call, line by line."
        if self.shows_the_edit:
            yield from self.console.wrap(
                f"No small edit was found that mends it. {playback}", "dim"
            )
        else:
            longer = f"`grader hint {task.id}` searches for longer for an edit that mends it."
            yield from self.console.wrap(f"{longer} {playback}", "dim")


def finding_lines(findings: Sequence[Remark], console: Console) -> Iterator[str]:
    """The first few findings of the type check."""
    for finding in findings[:_MOST_QUOTED]:
        yield from _quoted(finding, console)
    if more := len(findings[_MOST_QUOTED:]):
        yield from console.wrap(f"`mypy --strict` lists {more} more.", "dim")


def suggestion_lines(found: Sequence[Remark], task: str | None, console: Console) -> Iterator[str]:
    """What a mentor would say of one task that passes, or of them all."""
    passes = f"{task} passes" if task else "Every task passes"
    if not found:
        yield from console.wrap(f"{passes}, and there is nothing to suggest.", "green")
        return
    yield from console.wrap(f"{passes}. These suggestions would not change the mark:", "green")
    for suggestion in found:
        yield from ["", *_quoted(suggestion, console)]


def _quoted(remark: Remark, console: Console) -> Iterator[str]:
    yield from console.wrap(summary.located(remark), hang=2)
    if remark.source:
        yield console.clip(f"{remark.line:>5} | {remark.source}")


def _subject(task: Behaviour, failure: Failure) -> str:
    file = TASKS[task.id].file
    if failure.kind in (Kind.FILE, Kind.IMPORT):  # no one task is to blame for these
        return failure.frames[0].file if failure.frames else file
    return f"{task.id}, {TASKS[task.id].title} in {file}"
