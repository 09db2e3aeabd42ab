"""Every mix of a student's deadlines, against the rule as docs/lateness.md states it."""

from datetime import timedelta
from itertools import product
from math import ceil
from typing import NamedTuple

import pytest

from tests.support import write_tree
from tests.support.classroom import worth
from tests.support.services.canvas import CanvasService
from tests.support.services.lecturer import LATE
from tests.support.services.moodle import MoodleService
from tests.support.services.site import DUE


class Case(NamedTuple):
    """One student. Each time is in hours after the assignment's due date."""

    own_date: int | None  # None if an override has turned their due date off
    is_a_sections: bool
    days_in_a_row: int
    handed_in: int


OWN_DATES = ((0, True), (None, False), (48, True), (48, False), (-48, True), (-48, False))
CASES = [
    Case(*own, days, handed_in)
    for own, days, handed_in in product(OWN_DATES, (0, 1, 4), (-30, 10, 60, 130))
]


def score_by(deadline, case):
    return str(10 - max(ceil((case.handed_in - deadline) / 24), 0))


def by_the_latest_deadline(case, in_the_rubric):
    if case.own_date is None:
        return "10"
    given = [case.own_date] if in_the_rubric is None else [case.own_date, in_the_rubric]
    if case.days_in_a_row:
        usual = max(0, in_the_rubric or 0, case.own_date if case.is_a_sections else 0)
        given.append(usual + 24 * case.days_in_a_row)
    return score_by(max(given), case)


def by_the_rubric(case, in_the_rubric):
    """Where a person has said that `due` counts. More time in the LMS counts all the same."""
    if case.own_date is None or case.own_date > 0:
        return by_the_latest_deadline(case, in_the_rubric)
    return score_by(in_the_rubric + 24 * case.days_in_a_row, case)


def rubric(hours):
    if hours is None:
        return LATE
    return f"[course]\ndue = {(DUE + timedelta(hours=hours)).isoformat()}\n{LATE}"


def marked(room, in_the_rubric):
    """Mark a class that has one student for each case. Gives each case's id."""
    site = room.site
    for n, (user, case) in enumerate(zip(site.students, CASES, strict=True)):
        apart = timedelta(seconds=0 if case.is_a_sections else n)
        has_a_date = case.own_date is not None
        date = DUE + timedelta(hours=case.own_date) + apart if has_a_date else None
        site.students[user].due = date
        site.hand_in(user, worth(10), case.handed_in)
    room.fetch(rubric=rubric(in_the_rubric))
    ids = dict(zip(CASES, map(site.row_of, site.students), strict=True))
    for case in CASES:
        if case.days_in_a_row:
            room.decide(f"{ids[case]},extension,,,{case.days_in_a_row},,,Illness")
    room.again()
    return ids


def scores(room, ids):
    by_id = room.scores
    return {case: by_id[id_] for case, id_ in ids.items()}


def asked_about(room, ids):
    reviews = {row["id"]: row["review"] for row in room.table("grades.csv")}
    return {case for case, id_ in ids.items() if reviews[id_]}


@pytest.mark.parametrize("in_the_rubric", [None, 0, 24])
@pytest.mark.parametrize("service", [MoodleService, CanvasService])
def test_the_latest_deadline_counts_and_nothing_is_asked(lecturer_of, service, in_the_rubric):
    room = lecturer_of(service, len(CASES))
    ids = marked(room, in_the_rubric)
    assert scores(room, ids) == {c: by_the_latest_deadline(c, in_the_rubric) for c in CASES}
    assert asked_about(room, ids) == set()


def test_an_earlier_date_in_the_rubric_is_asked_about_for_those_whom_it_would_cost(lecturer_of):
    room = lecturer_of(CanvasService, len(CASES))
    ids = marked(room, -72)
    lenient = {case: by_the_latest_deadline(case, -72) for case in CASES}
    strict = {case: by_the_rubric(case, -72) for case in CASES}
    assert scores(room, ids) == lenient
    assert asked_about(room, ids) == {case for case in CASES if strict[case] != lenient[case]}

    room.settle("*", "charge their penalties")
    room.again()
    assert scores(room, ids) == strict and asked_about(room, ids) == set()


def test_the_lmss_date_is_asked_about_again_when_it_moves(on_canvas):
    site = on_canvas.site
    site.hand_in(101, worth(10), hours=10)
    on_canvas.fetch(rubric=rubric(-72))
    on_canvas.settle("*", "The dates in Canvas count")
    on_canvas.again()
    assert (on_canvas.scores["101"], on_canvas.review("101")) == ("9", "")
    for each in (site, *site.students.values()):
        each.due = DUE + timedelta(days=30)
    on_canvas.fetch()
    assert on_canvas.scores["101"] == "10" and "less late" in on_canvas.review("101")


def test_an_extension_by_date_counts_for_a_student_alone(either):
    for user in (101, 102):
        either.site.hand_in(user, worth(10), hours=60)
    either.fetch(rubric=rubric(0))
    either.about(101, "extension 2026-03-11 16:00,,,,,,Illness")
    either.again()
    assert [either.scores[either.site.row_of(user)] for user in (101, 102)] == ["9", "7"]


@pytest.mark.parametrize("in_the_rubric", [None, 0])
def test_a_student_with_no_due_date_is_not_late_for_a_hand_in_of_text(on_canvas, in_the_rubric):
    """Canvas has a time and no files, so a tutor puts their code in."""
    on_canvas.hand_in(5)
    on_canvas.site.hand_in(102, {}, hours=60)
    on_canvas.site.students[102].due = None
    on_canvas.fetch(rubric=rubric(in_the_rubric))
    write_tree(on_canvas.out / "corrections" / "102", worth(10))
    on_canvas.again()
    assert (on_canvas.scores["102"], on_canvas.review("102")) == ("10", "")
