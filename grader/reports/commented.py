"""A student's own file, with their mark and its findings as comments at the top."""

from collections.abc import Collection, Iterator

from grader.assignment.tasks import TASKS
from grader.common.text import harmless, text_in
from grader.marking.report import Report
from grader.reports import summary, terminal
from grader.reports.console import Console

_WIDTH = 86


def source(report: Report, data: bytes, files: Collection[str]) -> bytes:
    """The file `data`, under the whole mark and the findings in `files`."""
    title = (
        f"{summary.headline(report)}."
        if report.is_shared or report.total.score is None
        else f"Mark: {summary.headline(report)}"
    )
    lines = [title, "", *_lines(report, files, Console(_WIDTH))]
    lines += ["", "Line numbers are those of your file before these comments were added."]
    comments = (f"# {part}".rstrip() for line in lines for part in harmless(line).split("\n"))
    return "\n".join([*comments, "", text_in(data)]).encode("utf-8", "replace")


def _lines(report: Report, files: Collection[str], console: Console) -> Iterator[str]:
    evidence = report.evidence
    for task in evidence.tasks:
        yield from terminal.task_lines(task, report, console)
    others = {**report.by_hand, **{p: m for p, m in report.marks.items() if p not in TASKS}}
    said = [f"{name}: {summary.out_of(mark)}" for name, mark in others.items()]
    said += [summary.timing(report.student)] if report.student else []
    said += [summary.line(line) for line in report.lines]
    said += map(summary.decision, summary.other_decisions(report))
    said += map(summary.correction, report.corrections)
    said += [remark.message for remark in evidence.remarks if remark.file in files]
    said += [summary.located(f) for f in evidence.types.findings if f.file in files]
    for text in said:
        yield from console.wrap(text, hang=2)
    for task in evidence.tasks:
        if task.failure and TASKS[task.id].file in files:
            yield from ["", f"{task.id}: {TASKS[task.id].title}"]
            yield from terminal.failure_lines(task, task.failure, console)
    for violation in [v for v in evidence.violations if v.file in files][:100]:
        yield from [
            "",
            *terminal.violation_lines(violation, console),
            summary.cost(violation, report),
        ]
    for correction in (c for c in report.corrections if c.file in files and c.origin):
        yield from ["", correction.difference]
