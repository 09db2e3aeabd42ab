"""The phrases that every form of a report shares."""

from collections.abc import Iterable
from datetime import datetime

from grader.assignment.tasks import TASK_OF, TASKS
from grader.model import Behaviour, Failure, Kind, Line, Mark, Override, Remark, Report, Violation
from grader.text import listing, number


def out_of(mark: Mark) -> str:
    """A mark as a fraction."""
    return f"{number(mark.score) or '-'}/{number(mark.max_score)}"


def marks(amount: float) -> str:
    """So many marks."""
    return f"{number(amount)} mark{'s' * (amount != 1)}"


def marks_lost(report: Report, parts: Iterable[str]) -> float:
    """How far these parts fall short, together."""
    found = (report.marks[part] for part in parts if part in report.marks)
    return sum(mark.max_score - mark.score for mark in found if mark.score is not None)


def waits_on(task: Behaviour) -> str:
    """The tasks whose stand-ins this one used."""
    return listing(sorted({TASK_OF[name].id for name in task.stand_ins}))


def is_costly(violation: Violation, report: Report) -> bool:
    """Whether a violation cost marks in this report."""
    reached = report.marks.keys() & violation.tasks
    return bool(reached) and report.penalties.get(violation.rule) not in ("warning", 0)


def cost(violation: Violation, report: Report) -> str:
    """What a violation cost, in a sentence."""
    penalty = report.penalties.get(violation.rule)
    if not is_costly(violation, report):
        return "This is only a warning" + (
            "." if violation.tasks else ", as no task uses this code."
        )
    if isinstance(penalty, int | float):
        return f"Breaking this rule takes {number(penalty)} off the total."
    return f"This costs the marks of {listing(violation.tasks)}."


def verdict(task: Behaviour, report: Report) -> str:
    """A few words on how a task went."""
    failure = task.failure
    if any(o.task == task.id and o.adjustment != 0 for o in report.overrides):
        return "decided by your instructor"
    if failure:
        if failure.kind == Kind.NOT_STARTED and not failure.diagnosis:
            return "not started"
        return "not graded" if failure.kind == Kind.UNGRADED else f"failed: {mistake(failure)}"
    violations = (v for v in report.evidence.violations if task.id in v.tasks)
    broken = sorted({v.rule for v in violations if report.penalties.get(v.rule) == "tasks"})
    if broken:
        return f"works, but breaks {listing(broken)}"
    several = " and " in waits_on(task)
    return (
        f"right, once {waits_on(task)} {'are' if several else 'is'} fixed"
        if task.stand_ins
        else "passed"
    )


def types_verdict(report: Report) -> str:
    """A few words on how the type check went."""
    types, mark = report.evidence.types, report.marks.get("types")
    if types.status == "passed":
        partly = (
            mark
            and mark.score != mark.max_score
            and all(o.task != "types" for o in report.overrides)
        )
        return "passed, but only tasks that are written earn these marks" if partly else "passed"
    count = len(types.findings)
    return f"{count} finding{'s' * (count != 1)}" if types.status == "failed" else "not checked"


_KINDS = {
    Kind.NOT_STARTED: "not started",
    Kind.FILE: "file cannot be run",
    Kind.IMPORT: "import failed",
    Kind.TYPE: "wrong type of result",
    Kind.EXCEPTION: "exception",
    Kind.UNWRITTEN: "unfinished",
    Kind.RECURSION: "recursion too deep",
    Kind.TIME: "out of time",
    Kind.SLEEP: "out of time",
    Kind.STALL: "stalls on a large board",
    Kind.MEMORY: "out of memory",
    **dict.fromkeys(
        (Kind.EXIT, Kind.CRASH, Kind.CHANNEL, Kind.FILES, Kind.TOO_BIG), "no usable result"
    ),
}


def mistake(failure: Failure) -> str:
    """The mistake's name, or else the kind of failure."""
    if failure.kind == Kind.FILE and failure.frames:
        return "syntax error"
    if failure.kind == Kind.FILE and failure.message.endswith("is missing."):
        return "no file"
    return failure.diagnosis.name if failure.diagnosis else _KINDS.get(failure.kind, "wrong answer")


def runnable(task: Behaviour) -> str:
    """The failing call, as a program to run in the submission's folder."""
    call = task.failure.call if task.failure else ""
    module = TASKS[task.id].file.removesuffix(".py")
    imports = f"from pyrsistent import plist; from {module} import {call.partition('(')[0]}"
    return f"{imports}\nprint({call})" if call else ""


def located(remark: Remark) -> str:
    """A remark with its place in front."""
    place = ":".join(str(part) for part in (remark.file, remark.line) if part)
    return f"{place}: {remark.message}" if place else remark.message


def decision(override: Override) -> str:
    """An override, in a sentence."""
    days = f"{number(override.days)} day{'s' * (override.days != 1)}"
    special = {
        "extension": f"Extension of {days}",
        "late": f"Handed in {days} late",
        "cap": f"Capped at {number(override.mark)}",
        "comment": f"On {override.file} line {override.line}" if override.file else "Comment",
    }
    if override.mark is not None:
        change = f"set to {number(override.mark)}"
    else:
        change = f"adjusted by {override.adjustment:+g}" if override.adjustment else "confirmed"
    return f"{special.get(override.task, f'{override.task} {change}')}: {override.reason}"


def line(step: Line) -> str:
    """A step towards the total, in a phrase."""
    return f"{step.reason} ({step.change:+g})"


def other_decisions(report: Report) -> list[Override]:
    """The overrides that no step towards the total already explains."""
    return [override for override in report.overrides if not _has_a_line(override, report)]


def _has_a_line(override: Override, report: Report) -> bool:
    """Whether one of the steps towards the total already gives this override's reason."""
    on_total = override.task in ("total", "cap")
    return on_total and any(step.reason.endswith(f": {override.reason}") for step in report.lines)


def deadline(due: datetime | None) -> str:
    """A deadline as people write it, or nothing."""
    return f"{due:%A} {due.day} {due:%B %Y}, {due:%H:%M}" if due else ""


def one_line(report: Report) -> str:
    """The whole report in a line, for a gradebook's comment."""
    verdicts = ((task.id, verdict(task, report)) for task in report.evidence.tasks)
    parts = [
        f"{task} {words}" for task, words in verdicts if not words.startswith(("passed", "decided"))
    ]
    parts += [f"types {out_of(report.marks['types'])}"] if "types" in report.marks else []
    parts += map(decision, other_decisions(report))
    return "; ".join([f"Mark: {out_of(report.total)}", *parts, *map(line, report.lines)])
