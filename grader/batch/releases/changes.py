"""How a student's grade and report differ from what was released, and why. Pure."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.assess import Assessment
from grader.batch.inputs import Inputs
from grader.batch.outputs import history
from grader.batch.record import Released
from grader.common.digests import digest_of, short_hash
from grader.common.text import number
from grader.lms import upload
from grader.lms.system import Row
from grader.marking.report import Mark, Report
from grader.reports import data, summary

# The parts of a JSON report that tell a student something about their own work.
_SAID_TO_THE_STUDENT = (
    "violations",
    "types",
    "remarks",
    "by_hand",
    "steps",
    "corrections",
    "files",
)
_SEED = "seed"


class Difference(NamedTuple):
    """A change to what a student has been given."""

    before: Mark
    after: Mark
    cause: str
    release: int  # that gave them what they have, or 0 if an upload of `batch` did

    @property
    def text(self) -> str:
        """The old and the new.

        >>> Difference(Mark(10, 10), Mark(4, 10), "rubric", 1).text
        '10/10 -> 4/10'
        """
        if self.before == self.after:
            return f"still {summary.out_of(self.after)}, but the report or the grade differs"
        return f"{summary.out_of(self.before)} -> {summary.out_of(self.after)}"


def as_it_stands(assessment: Assessment, causes: Mapping[str, str], inputs: Inputs) -> Released:
    """What a student would be given now. `causes` are those that the history keeps."""
    total = assessment.report.total
    return Released(
        student=assessment.student.id,
        tasks=inputs.tasks,
        total=total.score,
        out_of=total.max_score,
        report=_digest(assessment.report),
        causes={**causes, _SEED: digest_of(inputs.settings.seed)},
    )


def in_row(released: Released, row: Row) -> Released:
    """The same, as one row of the gradebook has it."""
    grade = upload.scaled(Mark(released.total, released.out_of), row)
    return replace(released, row=row.id.text, grade=grade)


def _digest(report: Report) -> str:
    """What a report says of the work. The names of the student, rubric and grader do not count."""
    fields, details = data.of_report(report), report.student
    assert details
    said = [
        [fields[name] for name in _SAID_TO_THE_STUDENT],
        [task | {"near_limit": None} for task in fields["tasks"]],
        list(map(summary.decision, report.decisions)),
        [summary.cost(violation, report) for violation in report.evidence.violations],
        [details.lateness.is_late, details.flags, details.notes],
    ]
    # A mark of 1 is read back from the store as 1.0, so every number is compared as text.
    alike = json.loads(json.dumps(said), parse_int=_as_text, parse_float=_as_text)
    return short_hash(json.dumps(alike).encode("ascii"), length=16)


def _as_text(digits: str) -> str:
    return number(float(digits))


def given_to(assessment: Assessment, inputs: Inputs) -> list[Released]:
    """What each of a student's rows was last given, or else what the student was."""
    student, so_far = assessment.student, inputs.so_far
    former_ids = student.team.hand_in.former_ids if student.team.hand_in else ()
    # A row that is left as it is cannot catch up with the rest of its team.
    rows = [cell.row for cell in assessment.cells if cell.shows_our_mark] or student.rows
    if in_rows := [released for row in rows if (released := so_far.in_row(row))]:
        return in_rows
    by_id = so_far.under([student.id, student.team.id, *reversed(former_ids)])
    return [by_id] if by_id else []


def difference(
    assessment: Assessment, now: Released, last_cause: str, inputs: Inputs
) -> Difference | None:
    """How a student who has a total differs from what was released to them, if they do.

    `last_cause` is why their total last changed, by the history.
    """
    rows = {row.id.text: row for row in assessment.student.rows}
    for before in given_to(assessment, inputs):
        row = rows.get(before.row)
        grade_differs = row is not None and before.grade != in_row(now, row).grade
        total_differs = (before.total, before.out_of) != (now.total, now.out_of)
        if before.report and (grade_differs or total_differs or before.report != now.report):
            old_total, cause = Mark(before.total, before.out_of), _cause(before, now)
            return Difference(old_total, assessment.report.total, cause, before.release)
        if row and grade_differs:  # an earlier grader sent it, and kept only the grade
            score = round((before.grade or 0) / row.maximum * now.out_of, 2)
            return Difference(Mark(score, now.out_of), assessment.report.total, last_cause, 0)
    return None


def _cause(before: Released, now: Released) -> str:
    causes: Sequence[str] = [why for why in now.causes if before.causes.get(why) != now.causes[why]]
    if _SEED in causes:  # which the history counts as part of the grader
        causes = [why for why in causes if why != history.GRADER]
    return "; ".join(causes) or "gradebook"
