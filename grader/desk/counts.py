"""Running counts of the class, so that no save need look at every student."""

from collections import Counter

from grader.batch.applied.whole_class import shared_by
from grader.batch.sending.gate import Outcome, Verdict
from grader.marking.actions import Comment, CreditMistake
from grader.marking.todo import Topic
from grader.reports.cohort import items_of


class RunningCounts:
    """Each is of students, by their ids, unless it says otherwise."""

    def __init__(self) -> None:
        self.unmarked: set[str] = set()  # who still need a mark by hand
        self.with_items: set[str] = set()
        self.to_release: set[str] = set()  # who are ready, or need only approval
        self.class_items: Counter[str] = Counter()  # how many wait for each, by the item's id
        self.mistakes: Counter[str] = Counter()  # how many make each
        self.comments: Counter[str] = Counter()  # how often each that is not shared is used

    @property
    def to_do(self) -> int:
        return len(self.with_items) + len(+self.class_items)

    @property
    def mistakes_made(self) -> int:
        return len(+self.mistakes)

    def add(self, verdict: Verdict) -> None:
        report = verdict.assessment.report
        if any(todo.topic == Topic.HAND_MARK for todo in report.todos):
            self.unmarked.add(verdict.id)
        if items_of(report):
            self.with_items.add(verdict.id)
        if verdict.outcome.goes or verdict.outcome == Outcome.NEEDS_APPROVAL:
            self.to_release.add(verdict.id)
        for counter, things in self._counted_in(verdict):
            counter.update(things)

    def remove(self, verdict: Verdict) -> None:
        for ids in (self.unmarked, self.with_items, self.to_release):
            ids.discard(verdict.id)
        for counter, things in self._counted_in(verdict):
            counter.subtract(things)

    def _counted_in(self, verdict: Verdict) -> list[tuple[Counter[str], list[str]]]:
        assessment = verdict.assessment
        todos, subjects = assessment.report.todos, assessment.effects.subjects
        own = (each for each in assessment.student.standing.decisions if not shared_by(each))
        return [
            (self.class_items, [todo.id for todo in todos if todo.is_about_everyone]),
            (self.mistakes, [thing.name for thing in subjects if thing.kind is CreditMistake]),
            (self.comments, [each.reason for each in own if isinstance(each.action, Comment)]),
        ]
