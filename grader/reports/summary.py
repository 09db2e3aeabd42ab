"""The phrases that every form of a report shares."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from math import ceil

from grader.assignment.tasks import TASK_OF, TASKS
from grader.common.text import counted, listing, number
from grader.evidence.model import Behaviour, FailsWhen, Failure, Kind, Remark, Repair, Violation
from grader.marking import actions as kinds
from grader.marking.decisions import Decision, costs_in, fixes_total, is_bare_mark
from grader.marking.report import Correction, Line, Mark, MarkedAttempt, Report, StudentDetails
from grader.mistakes import naming
from grader.mistakes.methods import METHODS

_NOT_OF_METHOD = (Kind.FILE, Kind.IMPORT, Kind.UNGRADED)
_LONGEST_CALL = 400  # characters
HOW_TO_READ_AN_EDIT = "take out the lines marked `-`, and put in those marked `+`."


def out_of(mark: Mark) -> str:
    """A mark as a fraction."""
    return f"{number(mark.score) or '-'}/{number(mark.max_score)}"


def headline(report: Report) -> str:
    """The total, or why a report has none."""
    if report.is_shared:
        return "Your own total is in the gradebook"
    if report.total.score is not None:
        return out_of(report.total)
    parts = (*report.marks.values(), *report.by_hand.values())
    known = [(part.score, part.max_score) for part in parts if part.score is not None]
    if not known:
        return "No mark yet"
    score, most = map(sum, zip(*known, strict=True))
    return f"No total yet: {number(score)}/{number(most)} so far"


def marks(amount: float) -> str:
    """So many marks."""
    return counted(amount, "mark")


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
    decided = [task for task in violation.tasks if is_decided(task, report)]
    charged = [task for task in violation.tasks if task not in decided]
    sentences = [f"This costs the marks of {listing(charged)}."] if charged else []
    if decided:
        sentences.append(f"Your instructor has decided the mark for {listing(decided)}.")
    return " ".join(sentences)


def is_decided(part: str, report: Report) -> bool:
    """Whether a person has set or adjusted the mark for a part."""
    actions = (decision.action for decision in report.decisions)
    return any(isinstance(a, kinds.SetMark | kinds.Adjust) and a.part == part for a in actions)


def is_left_to_a_person(task: Behaviour, report: Report) -> bool:
    """Whether the grader had no file for a task, and a person marked the work in its place."""
    has_no_file = TASKS[task.id].file not in report.evidence.hashes
    return has_no_file and (any(map(fixes_total, report.decisions)) or is_decided(task.id, report))


def is_only_in_the_total(task: Behaviour, report: Report) -> bool:
    """Whether that person gave one total, so that the task has no mark of its own to show."""
    return is_left_to_a_person(task, report) and not is_decided(task.id, report)


def verdict(task: Behaviour, report: Report) -> str:
    """A few words on how a task went."""
    failure = task.failure
    if is_decided(task.id, report):
        return "decided by your instructor"
    if failure:
        if failure.kind == Kind.NOT_STARTED and not failure.diagnosis:
            return "not started"
        return (
            "not graded"
            if failure.kind == Kind.UNGRADED
            else f"failed: {naming.for_a_student(failure)}"
        )
    if broken := _rules_that_cost(task, report):
        return f"works, but breaks {listing(broken)}"
    lenders = {TASK_OF[name].id for name in task.stand_ins}
    to_fix = sorted(lenders.intersection(report.covered))
    if to_fix:
        return f"right, once {listing(to_fix)} {'is' if len(to_fix) == 1 else 'are'} fixed"
    return f"passed, with the grader's own {waits_on(task)}" if lenders else "passed"


def _rules_that_cost(task: Behaviour, report: Report) -> list[str]:
    violations = (v for v in report.evidence.violations if task.id in v.tasks)
    return sorted({v.rule for v in violations if report.penalties.get(v.rule) == "tasks"})


def is_plain_pass(task: Behaviour, report: Report) -> bool:
    """Whether there is nothing to say of a task but that it passed."""
    return not (task.failure or task.stand_ins or _rules_that_cost(task, report))


def shows_types(report: Report) -> bool:
    """Whether the type check has a place in a report. With no file, a set total covers it."""
    return not all(is_only_in_the_total(task, report) for task in report.evidence.tasks)


def types_verdict(report: Report) -> str:
    """A few words on how the type check went."""
    types, mark = report.evidence.types, report.marks.get("types")
    if types.status == "passed":
        partly = mark and mark.score != mark.max_score and not is_decided("types", report)
        return "passed, but only tasks that are written earn these marks" if partly else "passed"
    return counted(len(types.findings), "finding") if types.status == "failed" else "not checked"


def mistake(failure: Failure) -> str:
    """The mistake's name, or else the kind of failure."""
    return naming.name_of(naming.of_failure(failure))


def rewrite_for(task: str, report: Report) -> Repair | None:
    """The task's loops in functional form, if that was tried and passed."""
    own = (each.rewrite for each in report.evidence.violations if task in each.tasks)
    return next(filter(None, own), None)


def repair_for(task: Behaviour, report: Report) -> Repair | None:
    """The edit to tell a student of: their loops rewritten, or else what mends the failure."""
    return rewrite_for(task.id, report) or (task.failure.repair if task.failure else None)


def idea(task: Behaviour, report: Report) -> str:
    """How the task is done, for work that no edit was found to mend."""
    failure = task.failure
    if repair_for(task, report):
        return ""
    if failure and (failure.kind in _NOT_OF_METHOD or failure.raised.startswith("NameError")):
        return ""
    return f"The idea of {task.id}: {METHODS[task.id].idea}"


def one_for_each_loop(violations: Sequence[Violation]) -> list[Violation]:
    """The violations, with the first of each loop's standing for the rest."""
    groups: dict[object, list[Violation]] = defaultdict(list)
    for each in violations:
        groups[(each.file, each.loop) if each.loop else each].append(each)
    merged = []
    for first, *rest in groups.values():
        rules = dict.fromkeys(f"the {v.rule} rule" for v in rest if v.rule != first.rule)
        also = (
            f". The loop on line {first.loop} also breaks {listing(list(rules))}" if rules else ""
        )
        merged.append(replace(first, message=first.message + also))
    return merged


def cause(failure: Failure) -> object:
    """What is equal for all the tasks that one file's trouble stops."""
    return failure.file or (failure.frames, failure.message)


def calls(failure: Failure) -> list[str]:
    """The calls that show a failure in a new process."""
    if failure.fails_when == FailsWhen.REPEATED:
        return [failure.call, failure.call]
    return [failure.call]


def runnable(task: Behaviour) -> str:
    """The failing call, as a program to run in the submission's folder."""
    if not task.failure or not task.failure.call:
        return ""
    module = TASKS[task.id].file.removesuffix(".py")
    function = task.failure.call.partition("(")[0]
    imports = f"from pyrsistent import plist; from {module} import {function}"
    return "\n".join([imports, *(f"print({call})" for call in calls(task.failure))])


def is_long(call: str) -> bool:
    """Whether a call would be a wall of numbers on a screen."""
    return len(call) > _LONGEST_CALL


def shortened(call: str) -> str:
    """A call, with a long list of squares cut short."""
    if not is_long(call):
        return call
    start = call.partition("plist(")[0]
    return f"{start}plist(...)), with too many squares to list here."


def located(remark: Remark) -> str:
    """A remark with its place in front."""
    place = ":".join(str(part) for part in (remark.file, remark.line) if part)
    return f"{place}: {remark.message}" if place else remark.message


def decision(made: Decision) -> str:
    """A decision, in a sentence. It never holds the private note."""
    what, reason = made.action.said, made.reason.replace("\n", " ")
    has_a_reason = reason and not made.action.is_private and not is_bare_mark(made)
    return f"{what}: {reason}" if has_a_reason else what


def decision_in(made: Decision, report: Report) -> str:
    """The same beside the marks, where a comment may have taken something off what it set."""
    costed = {cost.part for cost in costs_in(report.decisions).values()}
    if isinstance(made.action, kinds.SetMark) and made.action.part in costed:
        return f"{made.action.said}, before the cost of comments: {made.reason}"
    return decision(made)


def correction(made: Correction) -> str:
    """What a person did to one of the student's files, for the student to read."""
    if not made.origin:
        return f"Your instructor put in your {made.file}, which the grader could not find or read."
    if not made.difference:
        return f"Your instructor chose your {made.origin} to be marked as {made.file}, unchanged."
    return f"Your instructor corrected your {made.origin}, and that was marked as {made.file}."


def line(step: Line) -> str:
    """A step towards the total, in a phrase."""
    return f"{step.reason} ({step.change:+g})"


def other_decisions(report: Report) -> list[Decision]:
    """The decisions that neither a mark nor a step towards the total already explains."""
    explained = {step.decision for step in report.lines}
    return [made for made in report.decisions if made not in explained and not is_bare_mark(made)]


def hand_verdict(name: str, report: Report) -> str:
    """A few words on a mark by hand, for the student."""
    return how_it_was_reached(name, report) or "given by your instructor"


def how_it_was_reached(name: str, report: Report) -> str:
    """The sum behind a mark by hand, unless it was simply given."""
    if report.by_hand[name].score is None:
        return "still to be given"
    costs = [cost.marks for cost in costs_in(report.decisions).values() if cost.part == name]
    given = mark_set(name, report)
    start = report.by_hand[name].max_score if given is None else given
    return f"{number(start)}, less {number(sum(costs))} for comments" if costs else ""


def mark_set(part: str, report: Report) -> float | None:
    """The mark that a person has set for a part, before any adjustment or comment."""
    actions = (made.action for made in reversed(report.decisions))
    return next((a.mark for a in actions if isinstance(a, kinds.SetMark) and a.part == part), None)


def deadline(due: datetime | None) -> str:
    """A deadline as people write it, or nothing."""
    return f"{due:%A} {due.day} {due:%B %Y}, {due:%H:%M} {due:%Z}".strip() if due else ""


_MARKED = {
    MarkedAttempt.LATEST: "Your latest hand-in was marked.",
    MarkedAttempt.EARLIER: "An earlier hand-in was marked, as it scores most.",
    MarkedAttempt.CHOSEN: "Your instructor chose which of your files were marked.",
}


def timing(student: StudentDetails) -> str:
    """Which hand-in was marked, when it came and against which deadline, as far as is known."""
    lateness = student.lateness
    sentences = [_MARKED[student.attempt]] if student.attempt else []
    if lateness.time:
        sentences.append(f"That code first came on {deadline(lateness.time)}.")
    if lateness.deadline:
        sentences.append(f"Your deadline was {deadline(lateness.deadline)}.")
    if lateness.is_late:
        amount = f" by {duration(lateness.minutes)}" if lateness.minutes else ""
        sentences.append(f"It counts as handed in late{amount}.")
    elif student.attempt and lateness.minutes == 0 and not lateness.uncertainty:
        sentences.append("It counts as on time.")
    return " ".join(sentences)


def duration(minutes: float) -> str:
    """A length of time, to the minute.

    >>> duration(1502.5)
    '1 day, 1 hour and 3 minutes'
    """
    whole_days, rest = divmod(ceil(minutes), 24 * 60)
    amounts = zip((whole_days, *divmod(rest, 60)), ("day", "hour", "minute"), strict=True)
    return listing([counted(amount, unit) for amount, unit in amounts if amount])


def one_line(report: Report) -> str:
    """The whole report in a line, for a gradebook's comment."""
    parts = [
        f"{task.id} {verdict(task, report)}"
        for task in report.evidence.tasks
        if not is_decided(task.id, report)
        and not is_left_to_a_person(task, report)
        and not is_plain_pass(task, report)
    ]
    if "types" in report.marks and shows_types(report):
        parts.append(f"types {out_of(report.marks['types'])}")
    given = {name: mark for name, mark in report.by_hand.items() if mark.score is not None}
    parts += [f"{name} {out_of(mark)}" for name, mark in given.items()]
    parts += [decision_in(made, report) for made in other_decisions(report)]
    return "; ".join([f"Mark: {out_of(report.total)}", *parts, *map(line, report.lines)])
