"""What the decisions about the whole class come to for one student. Pure.

There are two kinds: the tutors' shared comments, and standing rules about a mistake.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from grader.batch.decisions.lost import still_lost
from grader.batch.decisions.standing import Clash, standing
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.marking.actions import (
    TOTAL,
    Comment,
    CommentOnMistake,
    Confirm,
    CreditMistake,
    SetMark,
    Settle,
    ShareComment,
    Subject,
)
from grader.marking.decisions import (
    Decision,
    amount_of,
    fixes_total,
    has_seen,
    is_bare_mark,
    is_later,
)
from grader.marking.report import Mark, Report
from grader.marking.rubric import Rubric
from grader.marking.todo import Todo
from grader.mistakes import naming
from grader.reports import findings
from grader.reports.cohort import Instance, mistakes_in


class ClassDecisions:
    """The rows about the whole class, and which of them stand."""

    def __init__(
        self, rows: Sequence[Decision], missing: Sequence[DecisionContext], inputs: Inputs
    ) -> None:
        stands = standing(rows)
        self.rows = tuple(rows)
        self.settled = {r.action.item: r for r in stands.decisions if isinstance(r.action, Settle)}
        self.lost = tuple(still_lost(missing, {"": rows}, inputs))
        self.on = {thing: row for row in stands.decisions if (thing := row.action.subject)}
        self.clash_on = {
            thing: clash for clash in stands.clashes if (thing := clash.rivals[0].action.subject)
        }

    def has_settled(self, todo: Todo) -> bool:
        """Whether an item is about everyone, and a person has said that it is right."""
        return todo.is_about_everyone and bool(todo.if_right) and todo.id in self.settled

    def looked_up(self, decision: Decision) -> Decision:
        """A decision, with the words and the cost that its shared comment now has, if any."""
        comment, thing = decision.action, shared_by(decision)
        shared = thing and self.on.get(thing)
        if not shared:
            return decision
        assert isinstance(comment, Comment) and isinstance(shared.action, ShareComment)
        with_its_cost = replace(comment, cost=shared.action.cost)
        last_word = shared if is_later(shared, decision) else decision  # as it may have been edited
        return replace(decision, action=with_its_cost, reason=shared.reason, by=last_word.by)

    def as_they_count(self, decisions: Sequence[Decision]) -> list[Decision]:
        """One student's decisions, each looked up.

        Whoever sets a mark with a reason, as on appeal, means that mark. So a comment that they
        had in sight then costs nothing, wherever else in the code it is given.
        """
        marks = [d for d in decisions if isinstance(d.action, SetMark) and not is_bare_mark(d)]
        seen = {
            (shared_by(comment), mark.action.mark_in_question)
            for mark in marks
            for comment in decisions
            if has_seen(mark, comment)
        }
        counting = []
        for decision in map(self.looked_up, decisions):
            action = decision.action
            comment = shared_by(decision)
            if isinstance(action, Comment) and action.cost and (comment, action.cost.part) in seen:
                decision = replace(decision, action=replace(action, cost=None))
            counting.append(decision)
        return counting


class PassedOver(Enum):
    """Why a rule about a mistake gives a student nothing for a task."""

    EXCEPTION = auto()
    DECIDED = auto()  # a person has lowered or confirmed that mark, or confirmed the total
    TOTAL_IS_SET = auto()
    NOT_GRADED = auto()
    OTHER_MISTAKE = auto()  # which spoils the same task, and gets less
    HAS_AS_MUCH = auto()


class Credit(NamedTuple):
    """What one rule does for one of a student's tasks."""

    rule: Decision
    task: str
    mark: float
    passed_over: PassedOver | None


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What the decisions about the whole class do to one student."""

    subjects: frozenset[Subject] = frozenset()  # all that could reach them, decided or not
    clashes: Sequence[Clash] = ()
    lost: Sequence[DecisionContext] = ()
    unknown: Sequence[Decision] = ()  # their comments whose shared comment is not in the folder
    credits: Sequence[Credit] = ()
    decisions: Sequence[Decision] = ()  # the marks and comments that the rules give them
    causes: Sequence[Decision] = ()  # the rows that reach them


def effects_on(
    student: Student, report: Report, decided: ClassDecisions, rubric: Rubric
) -> Effects:
    """`report` is what the student would have without any rule about a mistake."""
    instances = list(mistakes_in(report)) if student.is_marked else []
    shared = {row: thing for row in student.standing.decisions if (thing := shared_by(row))}
    names = dict.fromkeys(instance.mistake for instance in instances)
    rules = [Subject(kind, name) for name in names for kind in (CreditMistake, CommentOnMistake)]
    subjects = [*shared.values(), *rules]
    subject_names = {naming.key_for(thing.name) for thing in subjects}
    credits = list(_credits(student, report, instances, decided))
    made: list[tuple[Decision, SetMark | Comment]] = [
        (credit.rule, SetMark(credit.task, credit.mark))
        for credit in credits
        if not credit.passed_over
    ]
    made += _comments(student, report, instances, decided, rubric)
    return Effects(
        subjects=frozenset(subjects),
        clashes=[decided.clash_on[s] for s in dict.fromkeys(subjects) if s in decided.clash_on],
        lost=[each for each in decided.lost if _key_in(each.heading) in subject_names],
        unknown=[row for row, s in shared.items() if s not in decided.on | decided.clash_on],
        credits=credits,
        decisions=[replace(rule, student=student.id, action=action) for rule, action in made],
        causes=[*filter(None, map(decided.on.get, shared.values())), *(rule for rule, _ in made)],
    )


def _key_in(heading: str) -> str:
    return naming.key_for(heading.partition(" ")[2])


def shared_by(decision: Decision) -> Subject | None:
    """The shared comment that a decision gives to a student, if it gives one."""
    action = decision.action
    if isinstance(action, Comment) and action.shared:
        return Subject(ShareComment, action.shared)
    return None


def _credits(
    student: Student, report: Report, instances: Sequence[Instance], decided: ClassDecisions
) -> Iterator[Credit]:
    """A task that several mistakes spoil gets what the worst of them does."""
    by_task: dict[str, dict[str, Instance]] = defaultdict(dict)
    for instance in instances:
        if instance.task in report.marks:
            by_task[instance.task].setdefault(instance.mistake, instance)
    for task, made in by_task.items():
        rules = {name: decided.on.get(Subject(CreditMistake, name)) for name in made}
        percents = {name: _percent(rules[name], student) for name in made}
        costly = [name for name, instance in made.items() if instance.spoils_its_task]
        worst = min(costly, key=lambda name: percents[name], default=None)
        failure = next(each.failure for each in report.evidence.tasks if each.id == task)
        if failure and naming.of_failure(failure) not in made:  # the task has not been written
            worst = None
        now = report.marks[task]
        for name, rule in rules.items():
            if not rule:
                continue
            mark, why = round(now.max_score * percents[name] / 100, 2), None
            if _is_an_exception(student, rule):
                why = PassedOver.EXCEPTION
            elif _is_kept_down(task, now, student, _rules_on(made, decided)):
                why = PassedOver.DECIDED
            elif now.score is None:
                why = PassedOver.NOT_GRADED
            elif mark <= now.score:
                why = PassedOver.HAS_AS_MUCH
            elif name != worst:
                why = PassedOver.OTHER_MISTAKE
            elif any(map(fixes_total, student.standing.decisions)):
                why = PassedOver.TOTAL_IS_SET
            yield Credit(rule, task, mark, why)


def _percent(rule: Decision | None, student: Student) -> float:
    if not rule or _is_an_exception(student, rule):
        return 0
    assert isinstance(rule.action, CreditMistake)
    return rule.action.percent


def _is_an_exception(student: Student, rule: Decision) -> bool:
    assert isinstance(rule.action, CreditMistake | CommentOnMistake)
    former_ids = student.team.hand_in.former_ids if student.team.hand_in else ()
    return not {student.id, student.team.id, *former_ids}.isdisjoint(rule.action.exceptions)


def _rules_on(mistakes: Collection[str], decided: ClassDecisions) -> list[Decision]:
    """Every rule that has ever given marks for these mistakes."""
    things = {Subject(CreditMistake, name) for name in mistakes}
    return [row for row in decided.rows if row.action.subject in things]


def _is_kept_down(task: str, now: Mark, student: Student, rules: Sequence[Decision]) -> bool:
    """Whether a person meant the task to get no more than it has.

    Someone who raised its mark, as on appeal, did not: nobody gets less for having appealed.
    """
    rivals = [row for clash in student.standing.clashes for row in clash.rivals]
    if any(fixes_total(row) or row.action.mark_in_question == task for row in rivals):
        return True
    for decision in (*student.standing.decisions, *rivals):
        if decision.action in (Confirm(TOTAL), Confirm(task)):
            return True
        if decision.action.mark_in_question == task:
            earlier = (amount_of(rule.action) for rule in rules if is_later(decision, rule))
            had = round(now.max_score * max(earlier, default=0) / 100, 2)
            if (now.score or 0) <= had:
                return True
    return False


def _comments(
    student: Student,
    report: Report,
    instances: Sequence[Instance],
    decided: ClassDecisions,
    rubric: Rubric,
) -> Iterator[tuple[Decision, Comment]]:
    """Each comment goes on the line where its mistake is first made."""
    first = {instance.mistake: instance for instance in reversed(instances)}
    for name, instance in reversed(first.items()):
        rule = decided.on.get(Subject(CommentOnMistake, name))
        if rule and not _is_an_exception(student, rule):
            found = findings.findings(report, findings.sources_of(student.work.files, rubric))
            place = findings.finding_for(instance, found)
            yield rule, Comment(place.file, place.line) if place else Comment()
