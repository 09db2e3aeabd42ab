"""A report as `file:line:column` lines, which an editor can follow and underline."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import TASKS
from grader.common.text import harmless
from grader.evidence.model import Behaviour, Failure, Files, Kind
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.mistakes import naming
from grader.reports import findings, summary
from grader.syntax.source import Source


class _Underline(NamedTuple):
    file: str
    line: int
    text: str
    is_an_error: bool = True
    column: int | None = None  # or else where the line's text starts


def editor_lines(
    report: Report, files: Files, rubric: Rubric, paths: Mapping[str, Path]
) -> Iterator[str]:
    """A line for each failure, each breach of a rule and each type error, and then the mark."""
    sources = findings.sources_of(files, rubric)
    for file, line, text, is_an_error, column in dict.fromkeys(_entries(report, sources)):
        written = "".join(sources[file].lines[line - 1 : line]).rstrip() if file in sources else ""
        column = column or len(written) - len(written.lstrip()) + 1
        place, level = (
            f"{paths.get(file, file)}:{line}:{column}",
            "error" if is_an_error else "warning",
        )
        yield harmless(f"{place}: {level}: {' '.join(text.split())} [to column {len(written) + 1}]")
    yield f"Mark: {summary.out_of(report.total)}"


def _entries(report: Report, sources: Mapping[str, Source]) -> Iterator[_Underline]:
    evidence = report.evidence
    for task in evidence.tasks:
        failure = task.failure
        if failure and (failure.kind != Kind.NOT_STARTED or failure.diagnosis):
            yield _of_a_failure(task, failure, sources, report)
    for each in evidence.violations:
        text = f"The {each.rule} rule: {each.message}. {each.advice}"
        yield _Underline(each.file, each.line, text, summary.is_costly(each, report), each.column)
    unreadable = [source.error for source in sources.values()]
    for remark in evidence.types.findings:
        if remark.line and remark not in unreadable:
            yield _Underline(
                remark.file, remark.line, f"Types: {remark.message}", is_an_error=False
            )


def _of_a_failure(
    task: Behaviour, failure: Failure, sources: Mapping[str, Source], report: Report
) -> _Underline:
    """It is at the edit that mends it, or the line that was seen to go wrong, or else its `def`."""
    file, repair = TASKS[task.id].file, failure.repair
    function = sources[file].functions.get(failure.call.partition("(")[0])
    places = [(file, function.lineno if function else 1)]
    places += [(frame.file, frame.line) for frame in failure.frames if frame.file in sources]
    places += [(repair.file, repair.line)] if repair else []
    is_of_a_file = failure.kind in (Kind.FILE, Kind.IMPORT)  # which is said once for all its tasks
    sentences = [
        "" if is_of_a_file else f"{task.id} fails.",
        failure.message,
        naming.advice_on(failure),
        repair.words if repair else summary.idea(task, report),
    ]
    return _Underline(*places[-1], " ".join(sentences))
