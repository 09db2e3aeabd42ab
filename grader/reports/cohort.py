"""A class's reports taken together: who needs a look, and what went wrong most often."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.assignment.tasks import TASKS
from grader.common.text import sentence
from grader.evidence.model import Kind
from grader.marking.report import Report, StudentDetails
from grader.marking.rubric import Rubric
from grader.marking.todo import Todo, Topic
from grader.mistakes import naming
from grader.reports import summary


class Instance(NamedTuple):
    """One student's mistake in one task."""

    mistake: str  # its key
    task: str
    explanation: str
    file: str = ""
    line: int | None = None
    spoils_its_task: bool = True  # a broken rule may cost something else, or nothing


class Mistake(NamedTuple):
    """One mistake, wherever it was made."""

    key: str
    name: str
    explanation: str
    tasks: list[str]
    students: list[StudentDetails]


def mistakes_in(report: Report) -> Iterator[Instance]:
    """What a student got wrong. Work that was not begun, or not graded, is no mistake."""
    evidence = report.evidence
    for task in evidence.tasks:
        failure = task.failure
        if (
            not failure
            or failure.kind == Kind.UNGRADED
            or TASKS[task.id].file not in evidence.hashes
        ):
            continue
        if failure.kind != Kind.NOT_STARTED or failure.diagnosis:
            why = (
                naming.advice_in(failure.diagnosis)
                if failure.diagnosis
                else f"For instance: {failure.message}"
            )
            place = next(((frame.file, frame.line) for frame in failure.frames), ("", None))
            yield Instance(naming.of_failure(failure), task.id, why, *place)
    for each in evidence.violations:
        why = f"For instance: {each.message}. {each.advice}"
        key, spoils = naming.of_rule(each.rule), report.penalties.get(each.rule) == "tasks"
        for task_id in each.tasks:
            yield Instance(key, task_id, why, each.file, each.line, spoils)


def items_of(report: Report) -> list[Todo]:
    """A student's to-do items, less those that are listed once for the whole class."""
    return [t for t in report.todos if t.topic != Topic.HAND_MARK and not t.is_about_everyone]


def notes(report: Report) -> list[str]:
    """What is worth knowing about a student's mark, and needs no decision."""
    found = [
        *(report.student.notes if report.student else ()),
        *(f"{correction.file} was corrected." for correction in report.corrections),
        *(remark.message for remark in report.evidence.remarks if remark.task),
        *(summary.decision_in(made, report) for made in summary.other_decisions(report)),
        *map(summary.line, report.lines),
    ]
    return list(map(sentence, found))


@dataclass(frozen=True, kw_only=True)
class Cohort:
    """Every report by student id, with the stem of its files' names."""

    rubric: Rubric
    reports: Mapping[str, Report]
    absent: Mapping[str, Report]  # of those in the gradebook who have no hand-in and no mark
    stems: Mapping[str, str]
    logins: Mapping[str, Sequence[str]]  # and email addresses, by id
    notices: tuple[str, ...]  # about the class as a whole
    identical: Sequence[Sequence[str]]  # groups of ids

    @cached_property
    def students(self) -> list[StudentDetails]:
        return [report.student for report in self.reports.values() if report.student]

    @cached_property
    def listed(self) -> dict[str, Report]:
        """Those in grades.csv: everyone who is marked, and anyone absent who has an open item."""
        awaited = {id_: report for id_, report in self.absent.items() if items_of(report)}
        return {**self.reports, **awaited}

    @cached_property
    def unmarked(self) -> list[Report]:
        """Those who are owed a mark. That includes anyone whose work was in no download."""
        not_read = (r for r in self.absent.values() if any(t.withholds_mark for t in items_of(r)))
        return [*(r for r in self.reports.values() if r.total.score is None), *not_read]

    @cached_property
    def scores(self) -> list[float]:
        return sorted(r.total.score for r in self.reports.values() if r.total.score is not None)

    @property
    def max_score(self) -> float:
        return self.rubric.maximum

    @cached_property
    def parts(self) -> list[str]:
        """Everything that carries marks."""
        return [*self.rubric.parts, *self.rubric.by_hand]

    @cached_property
    def to_review(self) -> dict[str, tuple[Report, list[Todo]]]:
        """Those whom a person should look at, with their items. Those without a mark come first."""
        everyone = {**self.reports, **self.absent}.items()
        found = [(id_, (report, items)) for id_, report in everyone if (items := items_of(report))]
        return dict(sorted(found, key=lambda item: item[1][0].total.score is not None))

    @cached_property
    def about_everyone(self) -> dict[Todo, list[str]]:
        """Each item that is asked once, with the ids of those who wait for it."""
        found = defaultdict(list)
        for id_, report in self.reports.items():
            for todo in (todo for todo in report.todos if todo.is_about_everyone):
                found[todo].append(id_)
        return dict(found)

    @cached_property
    def hand_marks_left(self) -> dict[str, tuple[int, int]]:
        """For each mark by hand that is still to be given: to how many, and out of how many."""
        todos = (todo for report in self.reports.values() for todo in report.todos)
        waiting = Counter(todo.parts[0] for todo in todos if todo.topic == Topic.HAND_MARK)
        return {name: (count, len(self.reports)) for name, count in waiting.items()}

    @property
    def pass_rates(self) -> dict[str, tuple[int, int]]:
        """By part, how many have its full marks, and how many have a mark for it."""
        rates = {}
        for part in self.rubric.parts:
            marks = [report.marks[part] for report in self.reports.values()]
            given = [mark for mark in marks if mark.score is not None]
            rates[part] = (sum(mark.score == mark.max_score for mark in given), len(given))
        return rates

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Each mistake with who made it, commonest first. A student counts once for each."""
        who: dict[str, dict[str, StudentDetails]] = defaultdict(dict)
        where: dict[str, set[str]] = defaultdict(set)
        why: dict[str, str] = {}
        for student in self.students:
            for instance in mistakes_in(self.reports[student.id]):
                who[instance.mistake][student.id] = student
                where[instance.mistake].add(instance.task)
                why.setdefault(instance.mistake, instance.explanation)
        found = (
            Mistake(key, naming.name_of(key), why[key], sorted(where[key]), list(students.values()))
            for key, students in who.items()
        )
        return sorted(found, key=lambda mistake: (-len(mistake.students), mistake.name))
