"""Deciding once for everyone who made one mistake. Each of them gets an ordinary decision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flask import Blueprint, abort, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.common.digests import digest_of
from grader.desk import fields
from grader.desk.desk import Intent
from grader.desk.fields import BadField
from grader.desk.page import current_desk, links, page
from grader.desk.state import State
from grader.marking.decisions import Comment, Decision, SetMark, Withdraw
from grader.reports import pages, summary
from grader.reports.cohort import Instance, mistakes_in
from grader.reports.findings import Finding

routes = Blueprint("mistakes", __name__)
_SAMPLES = 4
_CONTEXT = 2  # lines either side of a finding that is about one line


class Maker(NamedTuple):
    """A student who made the mistake, and each place where they did."""

    assessment: Assessment
    instances: Sequence[Instance]


class Sample(NamedTuple):
    """The code in which one student made it."""

    assessment: Assessment
    finding: Finding
    lines: Sequence[tuple[int, Markup]]


@routes.get("/mistakes")
def every() -> str:
    with current_desk().state() as state:
        return page("mistakes", state, mistakes=state.cohort().mistakes)


@routes.get("/mistake")
def show() -> str:
    name, start = request.args.get("name", ""), max(request.args.get("start", 0, type=int), 0)
    with current_desk().state() as state:
        makers = _makers(state, name)
        shown = makers[start : start + _SAMPLES]
        return page(
            "mistake",
            state,
            name=name,
            makers=makers,
            samples=[sample for maker in shown if (sample := _sample(maker, state))],
            more=start + _SAMPLES if start + _SAMPLES < len(makers) else 0,
            lots=_lots(makers),
            links=links(maker.assessment.student.id for maker in makers),
        )


@routes.post("/mistake")
def decide() -> Response:
    desk, name = current_desk(), request.form.get("name", "")
    with desk.state() as state:
        makers = _makers(state, name)
        if request.form.get("kind") == "undo":
            lot = _lots(makers).get(request.form.get("lot", ""), [])
            desk.decide([Intent(student_id, Withdraw(decision.id)) for student_id, decision in lot])
        else:
            desk.decide(list(_intents(state, _ticked(state, makers))))
    return redirect(url_for(".show", name=name), 303)


def _makers(state: State, name: str) -> list[Maker]:
    """A team counts once, as a decision on it reaches the members who are marked apart."""
    teams = (each for each in state.in_order() if not each.student.is_marked_apart)
    found = (Maker(a, [i for i in mistakes_in(a.report) if i.name == name]) for a in teams)
    makers = [maker for maker in found if maker.instances and maker.assessment.student.is_marked]
    return makers or abort(404, "Nobody makes this mistake any more.")


def _ticked(state: State, makers: Sequence[Maker]) -> list[Maker]:
    ticks = set(request.form.getlist("student"))

    def tick_of(maker: Maker) -> str:
        return f"{fields.shown(state, maker.assessment)} {maker.assessment.student.id}"

    ticked = [maker for maker in makers if tick_of(maker) in ticks]
    if not ticks:
        raise BadField("", "Tick at least one student.")
    if len(ticked) < len(ticks):
        raise BadField(
            "", "Someone's work or the rubric has changed since this page was shown. Reload it."
        )
    return ticked


def _intents(state: State, makers: Sequence[Maker]) -> Iterator[Intent]:
    if request.form.get("kind") == "comment":
        words = fields.text("comment", "Write the comment first.")
        for maker in makers:
            report, files = maker.assessment.report, maker.assessment.student.work.files
            finding = _finding(maker, pages.findings_in(report, files, state.inputs.rubric))
            place = Comment(finding.file, finding.line) if finding else Comment()
            yield Intent(maker.assessment.student.student_id, place, words)
        return
    fraction, reason = fields.amount("percent", 100) / 100, fields.reason()
    for assessment, instances in makers:
        report = assessment.report
        for task in dict.fromkeys(instance.task for instance in instances):
            now = report.marks[task]
            mark = round(now.max_score * fraction, 2)
            # It lowers nobody's mark, and leaves alone one that a person has already decided.
            if mark > (now.score or 0) and not summary.is_decided(task, report):
                yield Intent(assessment.student.student_id, SetMark(task, mark), reason)


def _finding(maker: Maker, found: Sequence[Finding]) -> Finding | None:
    """The finding that points at the first place where the mistake was made."""
    instance = maker.instances[0]
    own = [each for each in found if instance.task in each.tasks and each.line]
    at_its_line = [each for each in own if (each.file, each.line) == (instance.file, instance.line)]
    return next(iter(at_its_line or own), None)


def _sample(maker: Maker, state: State) -> Sample | None:
    assessment = maker.assessment
    code = pages.annotated(assessment.report, assessment.student.work.files, state.inputs.rubric)
    finding = _finding(maker, code.findings)
    if not finding or not finding.line:
        return None
    first = finding.line if finding.last_line else finding.line - _CONTEXT
    last = finding.last_line or finding.line + _CONTEXT
    numbered = enumerate(code.listings.get(finding.file, ()), 1)
    return Sample(assessment, finding, [(n, line) for n, line in numbered if first <= n <= last])


def _lots(makers: Sequence[Maker]) -> dict[str, list[tuple[StudentId, Decision]]]:
    """The marks and comments that these students were given together, by a key for each lot."""
    lots = defaultdict(list)
    for assessment, instances in makers:
        tasks = {instance.task for instance in instances}
        for decision in assessment.report.decisions:
            action = decision.action
            is_on_it = isinstance(action, SetMark) and action.part in tasks
            if decision.when and (is_on_it or isinstance(action, Comment)):
                key = digest_of(decision.by, decision.when.timestamp(), decision.reason)
                lots[key].append((assessment.student.student_id, decision))
    return {key: lot for key, lot in lots.items() if len(lot) > 1 or len(makers) == 1}
