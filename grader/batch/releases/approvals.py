"""Whom a release approves, and what to tell the person who makes it. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from grader.batch.folder import RELEASES
from grader.batch.inputs import Inputs
from grader.batch.releases.gate import Outcome, Verdict
from grader.batch.students.enrolment import Enrolment
from grader.common.errors import InputError
from grader.common.text import brief, first_few
from grader.lms.system import who
from grader.lms.upload import Delivery


def approved(enrolment: Enrolment, ids: Collection[str], inputs: Inputs) -> frozenset[str]:
    """The students whose changes are approved, of those with these ids."""
    order = inputs.news.release
    if not order:
        return frozenset()
    named = frozenset(_meant_by(name, enrolment, ids) for name in order.approve)
    return frozenset(ids) if order.approve_all else named


def _meant_by(name: str, enrolment: Enrolment, ids: Collection[str]) -> str:
    if name in ids:
        return name
    called = enrolment.called(name)
    if not called:
        raise InputError(f"Nobody in the class is called `{brief(name)}`.{enrolment.hint(name)}")
    if len(called) > 1:
        options = " or ".join(map(enrolment.describe, called))
        raise InputError(f"`{brief(name)}` could be {options}. Give the id from grades.csv.")
    (student_id,) = called
    if student_id.text not in ids:
        raise InputError(
            f"`{brief(name)}` shares the mark of a team. To approve that, give its id, "
            f"{student_id.team}."
        )
    return student_id.text


def by_cause(verdicts: Mapping[str, Verdict], outcome: Outcome) -> dict[str, list[Verdict]]:
    """The changes that have this outcome, by their cause. The commonest cause comes first."""
    groups = defaultdict(list)
    for verdict in verdicts.values():
        if verdict.outcome == outcome and verdict.difference:
            groups[verdict.difference.cause].append(verdict)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def remarks(
    verdicts: Mapping[str, Verdict], approved: Collection[str], inputs: Inputs
) -> Iterator[str]:
    """What a person should know before a release, beyond who goes and who waits."""
    so_far, order = inputs.so_far, inputs.news.release
    in_vain = sorted(id_ for id_ in approved if verdicts[id_].outcome != Outcome.APPROVED)
    if in_vain and order and not order.approve_all:
        yield (
            f"Nothing is approved for {first_few(in_vain, 30)}: there is no change to a released "
            "mark, or an item must be settled first."
        )
    unseen: set[int] = set()
    without_a_mark = []
    for verdict in verdicts.values():
        student = verdict.assessment.student
        for row in student.rows:
            released, delivery = so_far.in_row(row), so_far.delivery(row)
            if released and delivery == Delivery.ON_ITS_WAY:
                unseen.add(released.release)
            if not student.is_marked and delivery in (Delivery.ON_ITS_WAY, Delivery.ARRIVED):
                without_a_mark.append(who(row))
    for number in sorted(unseen):
        yield (
            f"Release {number} was made from this same export, which cannot show whether it has "
            f"been uploaded. If it has not, follow the steps in {RELEASES}/{number} first."
        )
    if without_a_mark:
        yield (
            f"A grade was released to {first_few(without_a_mark, 30)}, who now have no mark. "
            "An upload cannot clear a grade, so do that in the LMS."
        )


def cap_advice(verdicts: Mapping[str, Verdict], inputs: Inputs) -> Iterator[str]:
    """What to say if the rubric's cap lowers a total that was released, or the last run's."""
    cap = inputs.rubric.cap
    released = (each.difference.before.score for each in verdicts.values() if each.difference)
    earlier = (*released, *inputs.record.marks.values())
    if cap is not None and any(total is not None and total > cap for total in earlier):
        yield (
            "The rubric's `cap` limits the whole class. To cap one student, such as a resit, take "
            "it out of the rubric, and give them a row of decisions whose task is `cap`."
        )
