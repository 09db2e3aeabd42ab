"""feedback.zip: each report that may be sent, as its LMS takes it. Pure."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from grader.assignment.tasks import FILES
from grader.batch.assess import Assessment
from grader.batch.plan import Plan
from grader.common.text import first_few
from grader.evidence.model import Files
from grader.lms.known import BY_NAME
from grader.lms.system import Feedback, Id, IdKind, Lms, Sender
from grader.reports import commented


class Parcel(NamedTuple):
    """The entries of the zip, the step that sends it, and whom it leaves out."""

    entries: Files
    step: str = ""
    remarks: tuple[str, ...] = ()


def parcel(plan: Plan, pages: Mapping[str, bytes]) -> Parcel:
    """The reports that the gate lets through, of the students who have these pages."""
    lms, book = _lms(plan), plan.register.inputs.book
    if not lms or not lms.feedback:
        return Parcel({})
    entries: dict[str, bytes] = {}
    withheld, unreachable = [], []
    for id_, page in pages.items():
        verdict, assessment = plan.verdicts[id_], plan.assessments[id_]
        team = assessment.student.team
        if assessment.student.is_marked_apart or assessment.report.total.score is None:
            continue
        if not verdict.sends_report:
            if verdict.outcome.goes or not plan.register.inputs.is_gated:
                withheld.append(id_)
            continue
        sender = team.hand_in.sender if team.hand_in else _without_a_hand_in(team.name)
        is_from_it = sender.lms == lms.name
        return_as = list(assessment.student.work.latest.return_as.values()) if is_from_it else []
        files = partial(_commented, assessment) if is_from_it else dict
        made = lms.feedback(Feedback(sender, team.match, book, return_as, page, files))
        entries |= made
        unreachable += [] if made else [id_]
    remarks = []
    if withheld:
        why = "a mark that it would reach is in question, or the LMS shows another"
        remarks.append(f"No report is sent to {first_few(withheld, 30)}, as {why}.")
    if unreachable and entries:
        remarks.append(
            f"The zip cannot reach {first_few(unreachable, 30)}: send their reports yourself."
        )
    return Parcel(entries, lms.feedback_step, tuple(remarks))


def _without_a_hand_in(name: str) -> Sender:
    return Sender("", "", Id(IdKind.FOLDER, name), name)


def _lms(plan: Plan) -> Lms | None:
    """The system that most hand-ins came from, or else the gradebook's."""
    teams = plan.register.enrolment.teams.values()
    counts = Counter(team.hand_in.sender.lms for team in teams if team.hand_in)
    by_count = (BY_NAME[name] for name, _ in counts.most_common())
    book = plan.register.inputs.book
    return next((lms for lms in by_count if lms.feedback), book.lms if book else None)


def _commented(assessment: Assessment) -> dict[str, dict[str, bytes]]:
    """The student's own files with their feedback, by the name of what each came in."""
    work, returned = assessment.student.work, defaultdict[str, dict[str, bytes]](dict)
    own = {name: data for name, data in work.own.items() if name not in work.chosen}
    for name, data in own.items():
        if name in work.latest.return_as:
            # The first file also carries the findings on those that are not going back.
            rest = [file for file in FILES if file not in own] if name == min(own) else []
            text = commented.source(assessment.report, data, [name, *rest])
            returned[work.latest.return_as[name]][name] = text
    return returned
