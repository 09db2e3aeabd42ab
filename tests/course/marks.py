"""One student's marks, in the order that docs/formats.md gives."""

from typing import NamedTuple

from tests.course.decided import Act
from tests.course.work import Outcome, outcome_of, types_outcome

WRONG = "wrong answer"


class Marks(NamedTuple):
    parts: dict
    total: float | None
    out_of_range: list  # each decision that would take a mark past its limits, with that mark


def marks_of(student, policy, in_doubt):
    """The tasks `in_doubt` have no mark, unless a person gives one."""
    files, decisions, out_of_range = student.files, student.decisions, []

    def decided(part, score):
        changes = [d for d in decisions if d.on == part and d.act in (Act.MARK, Act.ADJUST)]
        for change in changes:
            if change.act == Act.MARK:
                score = change.value
            elif score is not None:
                score += change.value
        if score is None:
            return None
        if not 0 <= round(score, 6) <= policy.maxima[part]:
            out_of_range.append((changes[-1], round(score, 2)))
        return min(max(score, 0), policy.maxima[part])

    broken = {each for code in files.values() for each in code.broken if each[1] in policy.tasks}
    earned = _earned(files, policy, broken, in_doubt)
    earned |= _credited(student, policy, earned, broken)
    if policy.style and student.costs:
        earned["style"] = policy.style
    parts = {part: decided(part, score) for part, score in earned.items()}
    if policy.style and student.costs:
        parts["style"] = max(parts["style"] - sum(student.costs.values()), 0)
    is_fixed = student.has_set("total")
    if None in parts.values() and not is_fixed:
        return Marks(parts, None, out_of_range)

    total = sum(score or 0 for score in parts.values())
    for rule in {rule for rule, _ in broken}:
        if policy.cost_of(rule) not in ("tasks", "warning"):
            total -= policy.cost_of(rule)
    days = 0 if is_fixed else student.late.days(policy)
    if days and policy.late.zero_after_days in range(days):
        total = 0
    elif days:
        total -= round(policy.maxima["total"] * days * policy.late.percent_per_day / 100, 2)
    total = decided("total", max(total, 0))
    caps = [policy.cap, *(each.value for each in decisions if each.act == Act.CAP)]
    caps += [policy.late.cap] if days else []
    total = min([total, *(cap for cap in caps if cap is not None)])
    return Marks(parts, round(total, 6), out_of_range)


def _earned(files, policy, broken, in_doubt):
    forfeited = {task for rule, task in broken if policy.cost_of(rule) == "tasks"}
    outcomes = {task: outcome_of(task, files) for task in policy.tasks}
    outcomes |= dict.fromkeys(in_doubt & outcomes.keys(), Outcome.GRADER_FAULT)
    worth = dict(policy.maxima)
    if policy.types:
        written = [outcome != Outcome.UNWRITTEN for outcome in outcomes.values()]
        worth["types"] = round(policy.types * sum(written) / len(written), 2)
        outcomes["types"] = types_outcome(files)
    earned = {"style": None} if policy.style else {}
    for part, outcome in outcomes.items():
        if outcome == Outcome.GRADER_FAULT:
            earned[part] = None
        else:
            earned[part] = worth[part] if outcome.is_a_pass and part not in forfeited else 0
    return earned


def _credited(student, policy, earned, broken):
    """What the rules about mistakes give. They are added to the student's `class_rows`."""
    ids = {student.id, student.team}
    rules = {name: rule for name, rule in student.rules.items() if ids.isdisjoint(rule.exceptions)}
    rivals = [each for clash in student.clashes for each in clash.rivals]
    decided = {
        each.on
        for each in (*student.decisions, *rivals)
        if each.thing == (Act.MARK, each.on) and (each.act, each.on) != (Act.ADJUST, "total")
    }
    credited = {}
    for task in policy.tasks:
        outcome = outcome_of(task, student.files)
        mistakes = [] if outcome.is_a_pass else [WRONG if outcome == Outcome.FAILS else outcome]
        mistakes += [
            f"breaks the {rule} rule"
            for rule, at in broken
            if at == task and policy.cost_of(rule) == "tasks"
        ]
        is_open = earned[task] == 0 and not decided & {task, "total"}
        if is_open and mistakes and all(name in rules for name in mistakes):
            worst = min((rules[name] for name in mistakes), key=lambda rule: rule.value)
            credited[task] = round(policy.maxima[task] * worst.value / 100, 2)
            student.class_rows.add(worst)
    return credited
