"""feedback.zip: each report that may be sent, as its LMS takes it. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from grader.assignment.tasks import FILES
from grader.batch.assess import Assessment
from grader.batch.inputs import Inputs
from grader.batch.plan import Plan
from grader.batch.sending.gate import Verdict
from grader.batch.work.marked_files import Work
from grader.common.text import first_few
from grader.evidence.model import Files
from grader.lms.system import Feedback, Id, IdKind, Sender, who
from grader.marking.actions import TOTAL, Extend, SetLateness
from grader.marking.decisions import Decision
from grader.marking.lateness import Lateness
from grader.marking.report import Mark, Report
from grader.reports import commented, pages


class FeedbackZip(NamedTuple):
    """The entries of the zip, the step that sends it, and whom it leaves out."""

    entries: Files
    step: str = ""
    remarks: tuple[str, ...] = ()


def zip_for(plan: Plan, made: Mapping[str, bytes]) -> FeedbackZip:
    """The reports that the gate lets through. `made` has the pages that are at hand, by id."""
    inputs, lms = plan.register.inputs, plan.register.enrolment.takes_feedback
    if not lms or not lms.feedback:
        return FeedbackZip({})
    entries: dict[str, bytes] = {}
    withheld, unreachable = [], []
    for id_, team_verdicts in groupby(plan.verdicts.values(), _team_id):
        verdicts, verdict = list(team_verdicts), plan.verdicts[id_]
        student, report = verdict.assessment.student, verdict.assessment.report
        if not verdict.sends_report:
            if any(each.outcome.goes for each in verdicts):
                withheld.append(_named(verdict.assessment))
            continue
        team, page = student.team, made.get(id_)
        if _marks_may_differ(verdicts):
            report, page = _without_the_total(report), None
        if page is None:
            page = pages.student_page(report, student.work.files, inputs.rubric).encode(
                "utf-8", "replace"
            )
        sender = team.hand_in.sender if team.hand_in else _without_a_hand_in(team.name)
        is_from_it = sender.lms == lms.name
        return_as = list(student.work.latest.return_as.values()) if is_from_it else []
        files = partial(_commented, report, student.work) if is_from_it else dict
        own = lms.feedback(Feedback(sender, team.match, inputs.book, return_as, page, files))
        entries |= own
        unreachable += [] if own else [id_]
    remarks = []
    if withheld:
        remarks.append(
            f"A team's report goes once none of its members waits. So these follow in a later "
            f"release: {first_few(withheld, 30)}."
        )
    if unreachable and entries:
        remarks.append(
            f"The zip cannot reach {first_few(unreachable, 30)}: send their reports yourself."
        )
    return FeedbackZip(entries, lms.feedback_step(inputs.book), tuple(remarks))


def report_sent_to(verdict: Verdict, team: Sequence[Verdict], inputs: Inputs) -> Report:
    """The report that a student would be sent. In a zip, a team has one for all its members."""
    has_their_own = inputs.book and inputs.book.address
    is_a_team = len(team[0].assessment.student.team.match.rows) > 1
    may_be_one = is_a_team or team[0].assessment.student.team.match.may_be_a_team
    if has_their_own or not may_be_one or verdict.assessment.report.total.score is None:
        return verdict.assessment.report
    report = team[0].assessment.report
    return _without_the_total(report) if _marks_may_differ(team) else report


def _team_id(verdict: Verdict) -> str:
    return verdict.assessment.student.team.id


def _named(assessment: Assessment) -> str:
    """A student, or a team with its members."""
    team = assessment.student.team
    if len(team.match.rows) > 1:
        return f"{team.name} ({team.id}), which is {', '.join(map(who, team.match.rows))}"
    return team.id if team.name == team.id else f"{team.name} ({team.id})"


def _marks_may_differ(team: Sequence[Verdict]) -> bool:
    """Whether a team's total, or a reason for it, may not be that of everyone who would read it."""
    first = team[0].assessment
    if first.student.team.match.may_be_a_team:  # a decision may be about the one member we know
        return any(map(_is_personal, first.report.decisions))
    totals = {(each.assessment.report.total, each.assessment.report.lines) for each in team}
    cells = (cell for each in team for cell in each.assessment.cells)
    return len(totals) > 1 or not all(cell.shows_our_mark for cell in cells)


def _is_personal(decision: Decision) -> bool:
    return decision.action.mark_in_question == TOTAL or isinstance(
        decision.action, Extend | SetLateness
    )


def _without_the_total(report: Report) -> Report:
    assert report.student
    return replace(
        report,
        is_shared=True,
        total=Mark(None, report.total.max_score),
        lines=(),
        decisions=tuple(each for each in report.decisions if not _is_personal(each)),
        student=replace(report.student, attempt=None, lateness=Lateness()),
    )


def _without_a_hand_in(name: str) -> Sender:
    return Sender("", "", Id(IdKind.FOLDER, name), name)


def _commented(report: Report, work: Work) -> dict[str, dict[str, bytes]]:
    """The student's own files with their feedback, by the name of what each came in."""
    returned = defaultdict[str, dict[str, bytes]](dict)
    own = {name: data for name, data in work.own.items() if name in work.latest.return_as}
    for name, data in own.items():
        # The first file also carries the findings on those that are not going back.
        rest = [file for file in FILES if file not in own] if name == min(own) else []
        text = commented.source(report, data, [name, *rest])
        returned[work.latest.return_as[name]][name] = text
    return returned
