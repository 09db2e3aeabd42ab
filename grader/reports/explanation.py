"""One task that loses marks, explained in a terminal: the facts, and then what was tried."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignment.tasks import TASKS
from grader.common.text import listing
from grader.evidence.model import Behaviour, Failure, Kind, Remark, Violation
from grader.marking.report import Report
from grader.mistakes.methods import BLANK, METHODS
from grader.reports import summary, terminal
from grader.reports.console import Console

_MOST_QUOTED = 4  # violations of one task, or findings of the type check
_FOR_WHAT_WAS_TRIED = 3  # lines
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

    def briefly(self, task: Behaviour, advise: Advise, room: int) -> Iterator[str]:
        """One cause, in as many lines as there is `room` for."""
        console, failure, violations = self.console, task.failure, self._violations_of(task)
        facts = self._heading(task)
        if failure:
            also = console.wrap(_also_breaks(violations), "dim") if violations else []
            left = room - len(facts) - len(also) - _FOR_WHAT_WAS_TRIED
            facts += [*terminal.failure_lines(task, failure, console, left), *also]
        else:
            first, *others = summary.one_for_each_loop(_costly_first(violations, self.report))
            facts += terminal.violation_lines(first, console)
            more = f" {_also_breaks(others)}" if others else ""
            facts += console.wrap(f"{summary.cost(first, self.report)}{more}")
        yield from facts
        report = advise(task)
        task = _in(report, task)
        forms = [terminal.tried_lines(task, report, console, with_the_edit=False)]
        if summary.rewrite_for(task.id, report):  # a beginner cannot work that out alone
            forms.insert(0, terminal.tried_lines(task, report, console, with_the_edit=True))
        fitting = (lines for lines in map(list, forms) if len(facts) + len(lines) <= room)
        yield from next(fitting, ())

    def in_full(self, task: Behaviour, advise: Advise) -> Iterator[str]:
        """All that is known."""
        console, failure = self.console, task.failure
        yield from self._heading(task)
        if failure:
            yield from terminal.failure_lines(task, failure, console)
            if failure.kind in (Kind.FILE, Kind.UNGRADED):
                return
        if violations := self._violations_of(task):
            if failure:
                yield from ["", *console.wrap(f"The code of {task.id} also breaks a rule:", "bold")]
            yield from self._violations(violations)
        if failure and (failure.call or failure.frames):
            own = (
                found for found in self.report.evidence.types.findings if task.id in found.within
            )
            if findings := [found for found in own if not found.is_about_annotations]:
                heading = "The type check finds this in the same code:"
                yield from ["", *console.wrap(heading, "bold"), *finding_lines(findings, console)]
        report = advise(task)
        task = _in(report, task)
        yield from ["", *terminal.tried_lines(task, report, console, with_the_edit=True)]
        if summary.idea(task, report):
            yield from console.wrap(f"`grader hint {task.id} --outline` gives its steps.", "dim")
        if task.failure and task.failure.arguments and not task.failure.repair:
            yield from console.wrap(
                f"`grader debug {task.id} --out play.html` plays this call.", "dim"
            )

    def _heading(self, task: Behaviour) -> list[str]:
        subject = _subject(task, task.failure) if task.failure else f"{task.id} breaks a rule"
        return self.console.wrap(f"Fix first: {subject}", "bold")

    def _violations_of(self, task: Behaviour) -> list[Violation]:
        return [each for each in self.report.evidence.violations if task.id in each.tasks]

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


def _in(report: Report, task: Behaviour) -> Behaviour:
    return next(each for each in report.evidence.tasks if each.id == task.id)


def _costly_first(violations: Sequence[Violation], report: Report) -> list[Violation]:
    return sorted(violations, key=lambda each: not summary.is_costly(each, report))


def _also_breaks(violations: Sequence[Violation]) -> str:
    rules = listing([f"the {rule} rule" for rule in dict.fromkeys(v.rule for v in violations)])
    return f"It also breaks {rules}, from line {violations[0].line}."


def outline_lines(task: str, with_the_skeleton: bool, console: Console) -> Iterator[str]:
    """How a task is done, step by step."""
    method = METHODS[task]
    yield from console.wrap(f"The outline of {task}, {TASKS[task].title}", "bold")
    for number, step in enumerate(method.steps, 1):
        yield from console.wrap(f"{number}. {step}", hang=3)
    if with_the_skeleton:
        yield from ["", *console.wrap(f"Fill in each {BLANK}:", "dim")]
        yield from (console.paint(line, "cyan") for line in method.skeleton.split("\n"))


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
