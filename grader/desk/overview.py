"""The desk's pages about the whole class: what is left to do, and everyone."""

from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from flask import Blueprint

from grader.batch.assess import Assessment
from grader.desk import items
from grader.desk.history import private_note
from grader.desk.page import current_desk, links, page
from grader.desk.state import State
from grader.marking.actions import SetMark

routes = Blueprint("overview", __name__)


class Marker(NamedTuple):
    """How far one person has got, and how they mark."""

    name: str
    share: int
    done: int  # of that share
    given: dict[str, list[float]]  # the marks by hand that stand and are theirs, by name
    totals: list[float]  # of their share


@routes.get("/")
def home() -> str:
    with current_desk().state() as state:
        cohort = state.cohort()
        return page(
            "home",
            state,
            cohort=cohort,
            markers=_markers(state),
            alike=items.alike(state.in_order()),
            in_order=_first_those_without_a_mark(state),
            links=links(state.assessments),
            mean=fmean,
        )


@routes.get("/students")
def everyone() -> str:
    with current_desk().state() as state:
        tutors = {id_: tutor for id_ in state.assessments if (tutor := state.tutor_of(id_))}
        private_notes = {
            id_: [said for row in each.student.standing.decisions if (said := private_note(row))]
            for id_, each in state.assessments.items()
        }
        cohort = state.cohort()
        if state.inputs.rubric.anonymous:
            cohort = replace(cohort, logins={})
        return page(
            "everyone",
            state,
            cohort=cohort,
            links=links(state.assessments),
            tutors=tutors,
            private_notes=private_notes,
        )


def _first_those_without_a_mark(state: State) -> list[Assessment]:
    """It goes by the last run, so that nobody moves in the list when their item is settled."""
    marks = state.inputs.record.marks
    return sorted(state.in_order(), key=lambda each: marks.get(each.student.id) is not None)


def _markers(state: State) -> list[Marker]:
    """Each tutor, and anyone else who has given a mark by hand."""
    rubric = state.inputs.rubric
    names = {tutor.casefold(): tutor for tutor in rubric.tutors}
    given: dict[str, dict[str, list[float]]] = {tutor: {} for tutor in rubric.tutors}
    for assessment in state.in_order():
        for decision in assessment.report.decisions:
            if isinstance(decision.action, SetMark) and decision.action.part in rubric.by_hand:
                by = decision.by or decision.sheet
                marks = given.setdefault(names.setdefault(by.casefold(), by), {})
                marks.setdefault(decision.action.part, []).append(decision.action.mark)
    markers = []
    for name, marks in given.items():
        share = [id_ for id_ in state.assessments if state.tutor_of(id_) == name]
        totals = [state.assessments[id_].report.total.score for id_ in share]
        done = sum(id_ not in state.counts.unmarked for id_ in share)
        markers.append(Marker(name, len(share), done, marks, [t for t in totals if t is not None]))
    return markers
