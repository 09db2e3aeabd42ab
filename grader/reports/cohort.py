"""A class's reports taken together: who needs a look, and what went wrong most often."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.model import Kind, Report, Student
from grader.reports import summary


class Mistake(NamedTuple):
    """One mistake, wherever it was made."""

    name: str
    tasks: list[str]
    students: list[Student]


@dataclass(frozen=True)
class Cohort:
    """Every report by student id, with the stem of its files' names."""

    reports: dict[str, Report]
    stems: dict[str, str]
    notices: tuple[str, ...]  # about the class as a whole
    identical: Sequence[Sequence[str]]  # groups of ids
    disputed: Mapping[str, Mapping[str, bytes]]  # by id, the rival copies of a file

    @cached_property
    def students(self) -> list[Student]:
        return [report.student for report in self.reports.values() if report.student]

    @cached_property
    def scores(self) -> list[float]:
        return sorted(r.total.score for r in self.reports.values() if r.total.score is not None)

    @property
    def any_report(self) -> Report:
        return next(iter(self.reports.values()))

    @property
    def max_score(self) -> float:
        return self.any_report.total.max_score

    @property
    def parts(self) -> list[str]:
        """Everything that carries marks."""
        return [*self.any_report.marks, *self.any_report.by_hand]

    @cached_property
    def to_review(self) -> dict[str, Report]:
        """The reports that a person should look at. Those without a mark come first."""
        found = [(id_, report) for id_, report in self.reports.items() if report.concerns]
        return dict(sorted(found, key=lambda item: item[1].total.score is not None))

    def notes(self, id_: str) -> list[str]:
        """What is worth knowing about a student's mark, and needs no decision."""
        report = self.reports[id_]
        notes = [
            *(report.student.notes if report.student else ()),
            *(f"{correction.file} was corrected." for correction in report.corrections),
            *(remark.message for remark in report.evidence.remarks if remark.task),
            *map(summary.decision, summary.other_decisions(report)),
            *map(summary.line, report.lines),
        ]
        return [note if note.endswith((".", "!", "?")) else f"{note}." for note in notes]

    @property
    def pass_rates(self) -> dict[str, tuple[int, int]]:
        """By part, how many have its full marks, and how many have a mark for it."""
        rates = {}
        for part in self.any_report.marks:
            marks = [
                r.marks[part] for r in self.reports.values() if r.marks[part].score is not None
            ]
            rates[part] = (sum(mark.score == mark.max_score for mark in marks), len(marks))
        return rates

    @property
    def mistakes(self) -> list[Mistake]:
        """Each mistake with who made it, commonest first. A student counts once for each."""
        who: dict[str, dict[str, Student]] = defaultdict(dict)
        where: dict[str, set[str]] = defaultdict(set)
        for student in self.students:
            evidence = self.reports[student.id].evidence
            made = [(f"breaks the {v.rule} rule", t) for v in evidence.violations for t in v.tasks]
            for task in evidence.tasks:
                if task.failure and task.failure.kind != Kind.UNGRADED:
                    made.append((summary.mistake(task.failure), task.id))
            for name, task_id in made:
                who[name][student.id] = student
                where[name].add(task_id)
        found = (Mistake(name, sorted(where[name]), list(who[name].values())) for name in who)
        return sorted(found, key=lambda mistake: (-len(mistake.students), mistake.name))
