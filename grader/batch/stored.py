"""A plan from what a results folder already holds. No student's code is run."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from grader.batch.folder import EVIDENCE
from grader.batch.inputs import News
from grader.batch.plan import Plan, plan, register
from grader.batch.read import read
from grader.batch.record import DecisionContext
from grader.common.errors import InputError
from grader.common.text import first_few
from grader.evidence.store import Store
from grader.grading import class_evidence


def plan_from_store(
    folder: Path, news: News, seen: Iterable[DecisionContext] = ()
) -> tuple[Plan, class_evidence.Graded]:
    """What `batch` would plan, on the evidence that is already there.

    `seen` has rows that a desk has seen, which may have come and gone since the last run.
    """
    inputs = read(folder, news)
    if not inputs.record.engine:
        raise InputError(
            f"An earlier grader wrote {folder}. Bring it up to date first: "
            f"grader batch --out {folder}"
        )
    ids = {row.id for row in inputs.decisions}
    lost = (*inputs.record.lost_decisions, *(each for each in seen if each.decision not in ids))
    inputs = replace(inputs, record=structs.replace(inputs.record, lost_decisions=lost))
    registered, store = register(inputs), Store(folder / EVIDENCE)
    many, record = registered.files_to_grade.values(), inputs.record
    graded = class_evidence.recall(many, inputs.settings, store, record.evidence, record.engine)
    return plan(registered, graded), graded


def with_every_mark(folder: Path, news: News, seen: Iterable[DecisionContext] = ()) -> Plan:
    """The same plan, unless a mark would be lost only because its evidence is not here."""
    planned, graded = plan_from_store(folder, news, seen)
    before = planned.register.inputs.record.marks
    ungraded = [
        student.id
        for student in planned.register.students
        if before.get(student.id) is not None
        and not all(graded.of(files).complete for files in student.files_to_grade.values())
    ]
    if ungraded:
        raise InputError(
            f"Some work has not been graded as it now stands: {first_few(ungraded)}. "
            f"Grade it from the To do page, or run: grader batch --out {folder}"
        )
    return planned
