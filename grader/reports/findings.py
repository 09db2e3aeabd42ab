"""A report as a list of findings, each with its place in the code and what it cost."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from grader.assignment.tasks import FILES, TASKS
from grader.common.text import listing
from grader.evidence.model import Behaviour, Files, Kind, Repair
from grader.marking.actions import Comment
from grader.marking.decisions import costs_in
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.mistakes import naming
from grader.reports import summary
from grader.reports.cohort import Instance
from grader.syntax import source
from grader.syntax.source import Source

MOST_VIOLATIONS = 100


@dataclass(frozen=True)
class Finding:
    """One thing that a student is told."""

    title: str
    text: str
    cost: str  # in a phrase, or nothing if it is only advice
    _: KW_ONLY
    file: str = ""
    line: int | None = None
    last_line: int | None = None  # where a whole function is meant
    advice: str = ""
    repair: Repair | None = None
    task: Behaviour | None = None  # for its call, picture and stack
    tasks: tuple[str, ...] = ()


def findings(report: Report, sources: Mapping[str, Source]) -> list[Finding]:
    """Every finding, those that cost marks first."""
    made = [*_of_tasks(report, sources), *_of_rules(report), *_of_types(report, sources)]
    for remark in report.evidence.remarks:
        made.append(Finding("A note", remark.message, "", file=remark.file, line=remark.line))
    made += _of_comments(report)
    return sorted(made, key=lambda finding: not finding.cost)


def _of_comments(report: Report) -> Iterator[Finding]:
    charged = costs_in(report.decisions)
    for decision in report.decisions:
        comment, cost = decision.action, ""
        if not isinstance(comment, Comment):
            continue
        if comment.cost and comment.cost.part in report.by_hand:
            cost = f"Cost {summary.marks(comment.cost.marks)} for {comment.cost.part}"
            cost = cost if decision in charged else "Counted above"
        yield Finding(
            "From your instructor",
            decision.reason,
            cost,
            file=comment.file or "",
            line=comment.line,
        )


def finding_for(instance: Instance, found: Sequence[Finding]) -> Finding | None:
    """The finding that points at the place where a mistake was made."""
    own = [each for each in found if instance.task in each.tasks and each.line]
    at_its_line = [each for each in own if (each.file, each.line) == (instance.file, instance.line)]
    return next(iter(at_its_line or own), None)


def sources_of(files: Files, rubric: Rubric) -> dict[str, Source]:
    """A student's files, as `findings` takes them."""
    return {name: source.read(name, files.get(name), rubric.base.python) for name in FILES}


def _cost(report: Report, parts: tuple[str, ...]) -> str:
    lost = summary.marks_lost(report, parts)
    return f"Cost {summary.marks(lost)}" if lost else ""


def _of_tasks(report: Report, sources: Mapping[str, Source]) -> Iterator[Finding]:
    """One for each failed task, or for all that one file's trouble stops."""
    stopped: dict[object, list[Behaviour]] = defaultdict(list)
    for task in report.evidence.tasks:
        failure = None if summary.is_left_to_a_person(task, report) else task.failure
        if failure and failure.kind in (Kind.FILE, Kind.IMPORT):
            stopped[summary.cause(failure)].append(task)
    for tasks in stopped.values():
        ids, failure = tuple(task.id for task in tasks), tasks[0].failure
        assert failure
        file, line = next(((f.file, f.line) for f in failure.frames), ("", None))
        advice = naming.advice_in(failure.diagnosis) if failure.diagnosis else ""
        title = f"{listing(ids)} could not be run"
        yield Finding(
            title,
            failure.message,
            _cost(report, ids),
            file=file,
            line=line,
            advice=advice,
            tasks=ids,
        )
    for task in report.evidence.tasks:
        failure = task.failure
        if not failure or failure.kind in (Kind.FILE, Kind.IMPORT, Kind.UNGRADED):
            continue
        file, called = TASKS[task.id].file, failure.call.partition("(")[0]
        function = _function(sources[file], (called,) if called else TASKS[task.id].names)
        line = function.lineno if function else next((f.line for f in failure.frames), None)
        yield Finding(
            f"{task.id}: {naming.for_a_student(failure)}",
            failure.message,
            _cost(report, (task.id,)),
            file=file,
            line=line,
            last_line=function.end_lineno if function else None,
            advice=f"{naming.advice_on(failure)} {summary.idea(task, report)}".strip(),
            repair=None if summary.rewrite_for(task.id, report) else failure.repair,
            task=task,
            tasks=(task.id,),
        )


def _function(file: Source, names: tuple[str, ...]) -> ast.FunctionDef | None:
    """Whichever of these functions is defined last."""
    defined = filter(None, map(file.functions.get, names))
    return max(defined, key=lambda function: function.lineno, default=None)


def _of_rules(report: Report) -> Iterator[Finding]:
    counted: set[object] = set()
    violations = report.evidence.violations[:MOST_VIOLATIONS]
    said = {(v.file, v.line, v.column, v.rule): v for v in summary.one_for_each_loop(violations)}
    for v in violations:
        penalty, cost, costs_more = report.penalties.get(v.rule), "", False
        if summary.is_costly(v, report):
            passed = tuple(t.id for t in report.evidence.tasks if t.id in v.tasks and not t.failure)
            subjects = passed if penalty == "tasks" else (v.rule,)
            new = tuple(subject for subject in subjects if subject not in counted)
            counted.update(subjects)
            lost = summary.marks_lost(report, new) if isinstance(penalty, str) else penalty
            costs_more = bool(lost and new)
            cost = f"Cost {summary.marks(lost or 0)}" if costs_more else "Counted above"
            cost = cost if lost or summary.marks_lost(report, v.tasks) else ""
        whole_loop = said.get((v.file, v.line, v.column, v.rule))
        if not whole_loop and not costs_more:
            continue
        message = (whole_loop or v).message
        text = f"{message[:1].upper()}{message[1:]}. {summary.cost(v, report)}"
        yield Finding(
            f"The {v.rule} rule",
            text,
            cost,
            file=v.file,
            line=v.line,
            last_line=None,
            advice=v.advice,
            repair=v.rewrite if whole_loop else None,
            task=None,
            tasks=v.tasks,
        )


def _of_types(report: Report, sources: Mapping[str, Source]) -> Iterator[Finding]:
    errors = [each.error for each in sources.values() if each.error]
    cost = _cost(report, ("types",))
    own = [remark for remark in report.evidence.types.findings if remark not in errors]
    for n, remark in enumerate(own):
        its_cost = cost and ("Counted above" if n else cost)
        yield Finding(
            "Types", remark.message, its_cost, file=remark.file, line=remark.line, tasks=("types",)
        )
    if cost and not own and summary.shows_types(report):
        why = (
            "These marks need files that can be read, and are earned by the tasks that are written."
        )
        yield Finding("Types", why, cost, tasks=("types",))
