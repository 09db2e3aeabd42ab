"""One student's comments: writing one, ticking a shared one, and where each is shown."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from flask import request

from grader.batch.applied.whole_class import shared_by
from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.desk import fields, history, shared_list
from grader.desk.intents import Intent, whose
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.page import seen
from grader.desk.shared_list import Listed
from grader.desk.state import State
from grader.marking.actions import Comment, Cost, ShareComment, Subject, Withdraw
from grader.marking.decisions import Decision
from grader.reports.pages import Annotated


class Placed(NamedTuple):
    """A comment that a student has."""

    row: Decision
    counting: Decision  # the same, with the words and the cost that it now has


def placed(
    state: State, assessment: Assessment, code: Annotated
) -> dict[tuple[str, int] | None, list[Placed]]:
    """By file and line. Under None are those on the whole hand-in, or on a line that has gone."""
    rows, found = assessment.student.standing.decisions, defaultdict(list)
    for row, counting in zip(rows, state.register.whole_class.as_they_count(rows), strict=True):
        if isinstance(row.action, Comment):
            file, line = row.action.file or "", row.action.line or 0
            is_shown = 0 < line <= len(code.listings.get(file, ()))
            found[(file, line) if is_shown else None].append(Placed(row, counting))
    return dict(found)


def written(state: State, assessment: Assessment, student_id: StudentId) -> Iterator[Intent]:
    """What a comment's box decides. Any cost, even 0, puts the comment on the list."""
    place, edits = _place(assessment), request.form.get("edits", "")
    about = whose(edits, state, assessment) if edits else student_id
    if key := request.form.get("shared"):
        yield _giving(_as_it_was_shown(state, key), place, about)
        return
    words = fields.lines("reuse") or fields.lines("reason", "Write the comment first.")
    cost = None
    if fields.text("cost"):
        cost = fields.cost(state)
        sharing = sharing_of(words, cost, state)
        assert isinstance(sharing.action, ShareComment)
        place = replace(place, shared=sharing.action.key)
        yield sharing
    yield Intent(about, place, words, edits=edits, has_a_cost=bool(cost))


def sharing_of(words: str, cost: Cost | None, state: State) -> Intent:
    """What puts a comment on the list. For one that is there already, it changes nothing."""
    same = (each.key for each in shared_list.of(state) if (each.words, each.cost) == (words, cost))
    return Intent(None, ShareComment(next(same, secrets.token_hex(3)), cost), words)


def ticked(state: State, assessment: Assessment, student_id: StudentId) -> Iterator[Intent]:
    """What a checkbox decides. Unticking takes the comment off every line that it is on."""
    key = request.form.get("shared", "")
    rows = assessment.student.standing.decisions
    given = [row for row in rows if shared_by(row) == Subject(ShareComment, key)]
    if "given" not in request.form:
        for row in given:
            yield Intent(whose(row.id, state, assessment), Withdraw(row.id))
    elif not given:
        yield _giving(_as_it_was_shown(state, key), Comment(), student_id)


def _giving(listed: Listed, place: Comment, student_id: StudentId | None) -> Intent:
    comment = replace(place, shared=listed.key)
    return Intent(student_id, comment, listed.words, has_a_cost=bool(listed.cost))


def _place(assessment: Assessment) -> Comment:
    file, line = request.form.get("file", ""), request.form.get("line", 0, type=int)
    is_a_line = file in assessment.student.work.files and line > 0
    return Comment(file, line) if is_a_line else Comment()


def listed_as(key: str, state: State) -> Listed:
    for each in shared_list.of(state):
        if each.key == key:
            return each
    raise ChangedMeanwhile("That comment is no longer on the list.")


def _as_it_was_shown(state: State, key: str) -> Listed:
    listed = listed_as(key, state)
    if listed.row.id not in seen():
        cost = listed.cost.said if listed.cost else "no cost"
        raise ChangedMeanwhile(
            f"That comment was edited after this page was shown ({history.signature(listed.row)}). "
            f'It now says "{listed.words}" ({cost}). Give it again if it still applies.'
        )
    return listed
