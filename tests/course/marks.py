"""One student's marks, in the order that docs/formats.md gives."""

from typing import NamedTuple

from tests.course.decided import Act
from tests.course.work import Outcome, outcome_of, types_outcome

WRONG = "wrong answer"


class Marks(NamedTuple):
    parts: dict
    total: float | None
    out_of_range: list  # each decision that would take a mark past its limits, with that mark
    overtaken: tuple = ()  # a set total, and the higher one that the rules would give


def marks_of(student, policy, in_doubt):
    """The tasks `in_doubt` have no mark, unless a person gives one."""
    files, decisions = student.files, student.decisions
    broken = {each for code in files.values() for each in code.broken if each[1] in policy.tasks}
    earned = _earned(files, policy, broken, in_doubt)
    credited = _credited(student, policy, earned, broken)
    rest = [each for each in decisions if (each.act, each.on) != (Act.MARK, "total")]
    with_the_rules = _added_up(
        student,
        policy,
        [each for each in rest if each.thing not in {(Act.MARK, task) for task in credited}],
        earned | {task: mark for task, (mark, _) in credited.items()},
        broken,
    )
    if len(rest) == len(decisions):
        student.class_rows.update(rule for _, rule in credited.values())
        return with_the_rules
    marks, without = (_added_up(student, policy, own, earned, broken) for own in (decisions, rest))
    *_, total = (each for each in decisions if each not in rest)
    has_a_newer_rule = not all(total.is_later_than(rule) for _, rule in credited.values())
    if has_a_newer_rule and (without.total or 0) < marks.total < (with_the_rules.total or 0):
        return marks._replace(overtaken=(total, with_the_rules.total))
    return marks


def _added_up(student, policy, decisions, earned, broken):
    out_of_range, earned = [], dict(earned)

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

    if policy.style and student.costs:
        earned["style"] = policy.style
    parts = {part: decided(part, score) for part, score in earned.items()}
    if policy.style and student.costs:
        parts["style"] = max(parts["style"] - sum(student.costs.values()), 0)
    is_fixed = any((each.act, each.on) == (Act.MARK, "total") for each in decisions)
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
    """By task, the mark that a rule about a mistake gives, with that rule."""
    ids = {student.id, student.team}
    rules = {name: rule for name, rule in student.rules.items() if ids.isdisjoint(rule.exceptions)}
    rivals = [each for clash in student.clashes for each in clash.rivals]
    in_dispute = {each.on for each in rivals if each.thing == (Act.MARK, each.on)}
    confirmed = {each.on for each in student.decisions if each.act == Act.CONFIRM}
    credited = {}
    for task in policy.tasks:
        outcome = outcome_of(task, student.files)
        mistakes = [] if outcome.is_a_pass else [WRONG if outcome == Outcome.FAILS else outcome]
        mistakes += [
            f"breaks the {rule} rule"
            for rule, at in broken
            if at == task and policy.cost_of(rule) == "tasks"
        ]
        is_open = earned[task] == 0 and not (in_dispute | confirmed) & {task, "total"}
        if is_open and mistakes and all(name in rules for name in mistakes):
            worst = min((rules[name] for name in mistakes), key=lambda rule: rule.value)
            share = policy.maxima[task] / 100
            own = [each for each in student.decisions if each.thing == (Act.MARK, task)]
            has = sum(each.value for each in own)
            # Only a person who raised the mark, above all that a rule had given, is overtaken.
            had = [
                round(share * rule.value, 2)
                for rule in student.rules_ever
                if rule.on in mistakes and any(each.is_later_than(rule) for each in own)
            ]
            if (not own or has > max(had, default=0)) and round(share * worst.value, 2) > has:
                credited[task] = round(share * worst.value, 2), worst
    return credited
