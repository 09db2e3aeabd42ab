"""One decision for everyone who makes a mistake, now or later, but for its exceptions."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, abort, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from grader.batch.applied.whole_class import PassedOver
from grader.batch.assess import Assessment
from grader.batch.decisions.standing import aimed_at, not_withdrawn
from grader.desk import fields
from grader.desk.intents import Intent
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import current_desk, links, page, save
from grader.desk.state import State
from grader.marking.actions import CommentOnMistake, CreditMistake, OnAMistake, Subject, Withdraw
from grader.marking.decisions import Decision
from grader.mistakes import naming
from grader.reports import pages
from grader.reports.cohort import Instance, mistakes_in
from grader.reports.findings import Finding, finding_for

routes = Blueprint("mistakes", __name__)
_SAMPLES = 4
_CONTEXT = 2  # lines either side of a finding that is about one line
_KINDS = {"mark": CreditMistake, "comment": CommentOnMistake}
_WHY_NOT = {
    PassedOver.EXCEPTION: "they are an exception",
    PassedOver.DECIDED: "someone has lowered or confirmed that mark",
    PassedOver.TOTAL_IS_SET: "someone has set their total",
    PassedOver.NOT_GRADED: "that task has no mark yet",
    PassedOver.OTHER_MISTAKE: "another mistake spoils the same task",
    PassedOver.HAS_AS_MUCH: "they already have as much",
}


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
        rules: dict[str, list[Decision]] = {}
        for row in state.register.whole_class.on.values():
            if isinstance(row.action, OnAMistake):
                rules.setdefault(row.action.mistake, []).append(row)
        mistakes = state.cohort().mistakes
        return page("mistakes", state, mistakes=mistakes, rules=rules, name_of=naming.name_of)


@routes.get("/mistake")
def show() -> str:
    key = naming.key_for(request.args.get("name", ""))
    start = max(request.args.get("start", 0, type=int), 0)
    with current_desk().state() as state:
        whole_class, makers = state.register.whole_class, _makers(state, key)
        things = {word: Subject(kind, key) for word, kind in _KINDS.items()}
        rows = [
            row
            for row in whole_class.rows
            if aimed_at(row, whole_class.rows).action.subject in things.values()
        ]
        if not makers and not rows:
            abort(404, "Nobody makes this mistake any more.")
        shown = makers[start : start + _SAMPLES]
        return page(
            "mistake",
            state,
            key=key,
            name=naming.name_of(key),
            makers=makers,
            samples=[sample for maker in shown if (sample := _sample(maker, state))],
            more=start + _SAMPLES if start + _SAMPLES < len(makers) else 0,
            rules={word: whole_class.on.get(thing) for word, thing in things.items()},
            clashes=[whole_class.clash_on[s] for s in things.values() if s in whole_class.clash_on],
            rows=rows,
            why_not=_WHY_NOT,
            links=links(maker.assessment.student.id for maker in makers),
        )


@routes.post("/mistake")
def decide() -> Response:
    key = naming.key_for(request.form.get("name", ""))
    with current_desk().state() as state:
        thing = Subject(_KINDS.get(request.form.get("kind", "")) or abort(400), key)
        if "undo" in request.form:  # with every earlier form of the rule, so that none comes back
            rows = not_withdrawn(state.rows_about(None))
            intents = [Intent(None, Withdraw(r.id)) for r in rows if r.action.subject == thing]
            if not intents:
                raise ChangedMeanwhile("That has been undone already.")
            save(intents)
        else:
            save([_rule(thing, state)])
    return redirect(url_for(".show", name=key), 303)


def _rule(thing: Subject, state: State) -> Intent:
    """Whoever was listed and not ticked is an exception. Someone who came since is not."""
    listed, ticked = request.form.getlist("listed"), set(request.form.getlist("student"))
    old = state.register.whole_class.on.get(thing)
    before = old.action.exceptions if old and isinstance(old.action, OnAMistake) else ()
    exceptions = tuple(sorted(({*before} - {*listed}) | ({*listed} - ticked)))
    if thing.kind is CommentOnMistake:
        words = fields.text("comment", "Write the comment first.")
        return Intent(None, CommentOnMistake(thing.name, exceptions), words)
    credit = CreditMistake(thing.name, exceptions, fields.amount("percent", 100))
    return Intent(None, credit, fields.reason())


def _makers(state: State, key: str) -> list[Maker]:
    return [
        Maker(assessment, [each for each in mistakes_in(assessment.report) if each.mistake == key])
        for assessment in state.reached_by(Subject(CreditMistake, key))
    ]


def _sample(maker: Maker, state: State) -> Sample | None:
    assessment = maker.assessment
    code = pages.annotated(assessment.report, assessment.student.work.files, state.inputs.rubric)
    finding = finding_for(maker.instances[0], code.findings)
    if not finding or not finding.line or assessment.student.is_marked_apart:
        return None
    first = finding.line if finding.last_line else finding.line - _CONTEXT
    last = finding.last_line or finding.line + _CONTEXT
    numbered = enumerate(code.listings.get(finding.file, ()), 1)
    return Sample(assessment, finding, [(n, line) for n, line in numbered if first <= n <= last])
