"""A class's reports taken together: who needs a look, and what went wrong most often."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from grader.assignment.tasks import TASKS
from grader.model import Kind, Report, Student
from grader.reports.summary import mistake


@dataclass(frozen=True)
class Cohort:
    """Every report by student id, with the stem of its files' names."""

    reports: dict[str, Report]
    stems: dict[str, str]
    notices: tuple[str, ...]  # about the download and the gradebook
    changes: tuple[str, ...]  # since the last run

    @cached_property
    def students(self) -> list[Student]:
        return [report.student for report in self.reports.values() if report.student]

    @cached_property
    def scores(self) -> list[float]:
        return sorted(r.total.score for r in self.reports.values() if r.total.score is not None)

    @property
    def max_score(self) -> float:
        return next(iter(self.reports.values())).total.max_score

    @cached_property
    def concerns(self) -> dict[str, list[str]]:
        """By id, why a person should look. Students without a mark come first."""
        found = {id_: reasons for id_, r in self.reports.items() if (reasons := _concerns(r))}
        return dict(sorted(found.items(), key=lambda i: self.reports[i[0]].total.score is not None))

    @property
    def pass_rates(self) -> dict[str, tuple[int, int]]:
        """By task, how many passed and how many were graded."""
        seen = [(t.id, t.status) for report in self.reports.values() for t in report.evidence.tasks]
        passed = {task: seen.count((task, "passed")) for task in TASKS}
        return {task: (n, n + seen.count((task, "failed"))) for task, n in passed.items()}

    @property
    def mistakes(self) -> list[tuple[str, list[Student]]]:
        """Each mistake with who made it, commonest first."""
        who = defaultdict(list)
        for student in self.students:
            evidence = self.reports[student.id].evidence
            failed = [
                (t.id, t.failure) for t in evidence.tasks if t.status == "failed" and t.failure
            ]
            names = {
                f"{TASKS[task].file if f.kind in (Kind.FILE, Kind.IMPORT) else task}: {mistake(f)}"
                for task, f in failed
            }
            for name in names | {f"rule: {v.rule}" for v in evidence.violations if v.tasks}:
                who[name].append(student)
        return sorted(who.items(), key=lambda item: (-len(item[1]), item[0]))


def _concerns(report: Report) -> list[str]:
    evidence = report.evidence
    reasons = list(report.student.flags if report.student else ())
    for task in evidence.tasks:
        if task.near_limit:
            reasons.append(f"{task.id} passed close to its time limit.")
        if failure := task.failure:
            reasons += {
                Kind.UNGRADED: [] if reasons else [failure.message],
                Kind.STALL: [
                    f"{task.id} passed the small cases, then ran out of time on a large one"
                    f" ({mistake(failure)})."
                ],
                Kind.CHANNEL: [f"{task.id} wrote to the grader's result channel."],
                Kind.FILE: [] if failure.message.endswith("is missing.") else [failure.message],
            }.get(failure.kind, [])
    if evidence.types.status == "ungraded" and evidence.isolation != "none":
        reasons.append("The type check could not be run.")
    return list(dict.fromkeys(reasons))
