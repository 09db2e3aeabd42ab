"""Evidence, a rubric and people's decisions in, marks out. Pure: no student code runs here."""

from collections.abc import Iterator, Mapping, Sequence

from grader.assignment.tasks import covered
from grader.common.errors import suggestion
from grader.common.text import counted, number
from grader.evidence.model import Evidence, Kind
from grader.marking.actions import TOTAL, Adjust, Audience, Cap, Extend, SetLateness, SetMark
from grader.marking.decisions import Decision, costs_in, fixes_total, is_later
from grader.marking.lateness import days_begun
from grader.marking.report import IneffectiveDecision, Line, Mark, Oddity, Report, StudentDetails
from grader.marking.rubric import Rubric


def mark(
    evidence: Evidence,
    rubric: Rubric,
    decisions: Sequence[Decision] = (),
    student: StudentDetails | None = None,
) -> Report:
    """The marks for the tasks that were run. `decisions` are those that stand for this student.

    Without a `student`, as in `check`, marks by hand, lateness and the course's cap are no part
    of the total.
    """
    ran = {task.id for task in evidence.tasks}
    charged = [violation for violation in evidence.violations if ran.intersection(violation.tasks)]
    penalties = {violation.rule: rubric.rules[violation.rule] for violation in charged}
    forfeit = {task for v in charged if penalties[v.rule] == "tasks" for task in v.tasks}
    ineffective = list(_pointless(decisions, rubric))

    def decided(part: str, score: float | None, most: float) -> Mark:
        changes = _changes_to(part, decisions)
        for decision in changes:
            score = _changed(score, decision)
        if score is None:
            return Mark(None, _tidy(most))
        if not 0 <= score <= most:
            ineffective.append(_out_of_range(changes[-1], score, most))
        return Mark(_tidy(min(max(score, 0), most)), _tidy(most))

    earned = _earned(evidence, rubric, forfeit)
    marks = {part: decided(part, earned[part], rubric.marks[part]) for part in earned}
    by_hand = {}
    for name, most in rubric.by_hand.items():
        # Comments take their costs from the mark that was given, or else from the maximum.
        costs = [cost.marks for cost in costs_in(decisions).values() if cost.part == name]
        given = decided(name, most if costs else None, most).score
        by_hand[name] = Mark(given and _tidy(max(given - sum(costs), 0)), _tidy(most))
    included = [*marks.values(), *(by_hand.values() if student else ())]
    scores = [each.score for each in included if each.score is not None]
    tally = _Tally(sum(scores), sum(each.max_score for each in included))
    _apply(tally, penalties, rubric, decisions, student)
    has_total = len(scores) == len(included) or _is_fixed(decisions)
    allowed = {*rubric.maxima, None}
    return Report(
        evidence=evidence if rubric.show_fixes else evidence.without_fixes(),
        total=Mark(_tidy(tally.score) if has_total else None, _tidy(tally.most)),
        marks=marks,
        penalties=penalties,
        decisions=tuple(
            d
            for d in decisions
            if d.action.audience == Audience.STUDENT and d.action.mark_in_question in allowed
        ),
        student=student,
        by_hand=by_hand,
        lines=tuple(tally.lines) if has_total else (),
        ineffective=(*ineffective, *(tally.ineffective if has_total else ())),
        rubric=rubric.id,
        covered=covered(rubric.base),
    )


def _earned(evidence: Evidence, rubric: Rubric, forfeit: set[str]) -> dict[str, float | None]:
    """Each part's marks before any decision, or None if it could not be graded."""
    statuses = {task.id: task.status for task in evidence.tasks}
    worth = dict(rubric.marks)
    if len(statuses) == len(covered(rubric.base)) and rubric.marks["types"]:
        # The starter's own annotations earn nothing.
        started = [not t.failure or t.failure.kind != Kind.NOT_STARTED for t in evidence.tasks]
        worth["types"] = (
            worth["types"]
            if all(started)
            else round(worth["types"] * sum(started) / len(started), 2)
        )
        statuses["types"] = evidence.types.status
    earned: dict[str, float | None] = {}
    for part, status in statuses.items():
        if status == "ungraded":
            earned[part] = None
        else:
            earned[part] = worth[part] if status == "passed" and part not in forfeit else 0
    return earned


def _changes_to(part: str, decisions: Sequence[Decision]) -> list[Decision]:
    return [
        d for d in decisions if isinstance(d.action, SetMark | Adjust) and d.action.part == part
    ]


def _changed(score: float | None, decision: Decision) -> float | None:
    match decision.action:
        case SetMark(mark=given):
            return given
        case Adjust(amount=amount) if score is not None:
            return score + amount
    return score


class _Tally:
    """A running total, with a line for each change, so that a report's rows add up."""

    def __init__(self, score: float, most: float) -> None:
        self.score, self.most = score, most
        self.lines: list[Line] = []
        self.ineffective: list[IneffectiveDecision] = []

    def move_to(self, score: float, why: str, decision: Decision | None = None) -> None:
        if change := _tidy(score - self.score):
            self.lines.append(Line(why, change, decision))
        self.score = score

    def cap_at(self, most: float, why: str, decision: Decision | None = None) -> None:
        self.move_to(min(self.score, most), why, decision)

    def keep_in_range(self) -> None:
        self.move_to(max(self.score, 0), "A total cannot be less than 0")
        self.cap_at(self.most, f"A total cannot be more than {number(self.most)}")


def _apply(
    tally: _Tally,
    penalties: Mapping[str, str | float],
    rubric: Rubric,
    decisions: Sequence[Decision],
    student: StudentDetails | None,
) -> None:
    """Rules, then lateness, then decisions on the total, then caps. A fixed total is not late."""
    for rule, cost in penalties.items():
        if not isinstance(cost, str):
            tally.move_to(tally.score - cost, f"Breaking the {rule} rule")
    days = _days_late(student, rubric)
    late = rubric.late if days and not _is_fixed(decisions) else None
    if late and late.zero_after_days is not None and days > late.zero_after_days:
        why = f"{counted(days, 'day')} late, where the limit is {late.zero_after_days}"
        tally.cap_at(0, why)
    elif late:
        why = f"{counted(days, 'day')} late, at {number(late.percent_per_day)}% a day"
        tally.move_to(tally.score - round(tally.most * days * late.percent_per_day / 100, 2), why)
    tally.keep_in_range()
    changes = _changes_to(TOTAL, decisions)
    for decision in changes:
        score = _changed(tally.score, decision) or 0
        how = f"set to {number(score)}" if fixes_total(decision) else "adjusted"
        tally.move_to(score, f"Total {how}: {decision.reason}", decision)
    if not 0 <= _tidy(tally.score) <= _tidy(tally.most):
        tally.ineffective.append(_out_of_range(changes[-1], tally.score, tally.most))
    tally.keep_in_range()
    if late and late.cap is not None:
        tally.cap_at(late.cap, f"Late work is capped at {number(late.cap)}")
    for decision in decisions:
        if isinstance(decision.action, Cap):
            most = decision.action.mark
            tally.cap_at(most, f"Capped at {number(most)}: {decision.reason}", decision)
    if student and rubric.cap is not None:
        tally.cap_at(rubric.cap, f"This hand-in is capped at {number(rubric.cap)}")


def _is_fixed(decisions: Sequence[Decision]) -> bool:
    return any(map(fixes_total, decisions))


def _days_late(student: StudentDetails | None, rubric: Rubric) -> int:
    return days_begun(student.lateness.minutes, rubric.late) if student else 0


def _pointless(decisions: Sequence[Decision], rubric: Rubric) -> Iterator[IneffectiveDecision]:
    """Each decision that cannot change the total, though it was meant to."""
    fixing = [decision for decision in decisions if fixes_total(decision)]
    for decision, cost in costs_in(decisions).items():
        if cost.part not in rubric.by_hand:
            hint = suggestion(cost.part, rubric.by_hand)
            why = f"A comment costs nothing, as the rubric does not mark {cost.part} by hand.{hint}"
            yield IneffectiveDecision(decision, Oddity.NOT_MARKED, why)
    for decision in decisions:
        action = decision.action
        task = action.columns.task
        on_a_part = isinstance(action, SetMark | Adjust) and action.part != TOTAL
        on_lateness = isinstance(action, Extend | SetLateness)
        if on_lateness and not rubric.late:
            why = f"The `{task}` decision does nothing, as the rubric has no [late] table."
            yield IneffectiveDecision(decision, Oddity.NO_LATE_POLICY, why)
        elif on_a_part and task not in rubric.maxima:
            why = f"The decision on {task} does nothing, as the rubric no longer marks that."
            yield IneffectiveDecision(decision, Oddity.NOT_MARKED, why)
        elif (on_a_part or on_lateness) and any(
            _is_in_vain(decision, total, rubric) for total in fixing
        ):
            why = f"The decision on {task} cannot change the total, which another row fixes."
            yield IneffectiveDecision(decision, Oddity.TOTAL_IS_FIXED, why)


def _is_in_vain(decision: Decision, total: Decision, rubric: Rubric) -> bool:
    """Whoever fixes a total means to overrule what came before it, such as a mark by hand."""
    if is_later(decision, total) or is_later(total, decision):
        return is_later(decision, total)
    return decision.action.mark_in_question not in rubric.by_hand


def _out_of_range(decision: Decision, score: float, most: float) -> IneffectiveDecision:
    stops = number(0 if score < 0 else most)
    wanted = f"{decision.action.mark_in_question} {number(score)} out of {number(most)}"
    return IneffectiveDecision(
        decision, Oddity.OUT_OF_RANGE, f"The decisions would make {wanted}, so it stops at {stops}."
    )


def _tidy(value: float) -> float:
    rounded = round(value, 6)
    return int(rounded) if rounded == int(rounded) else rounded
