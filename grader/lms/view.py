"""One assignment as the LMS itself has it, and the gradebook that this comes to. Pure.

The results folder keeps the last view, as it keeps the last export.
"""

from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

import msgspec
from msgspec import Struct

from grader.common.errors import InputError
from grader.lms.known import BY_NAME
from grader.lms.system import Gradebook, GroupGrades, Id, Identity, Row

FORMAT = 1
_PLACES = 5  # to which Moodle keeps a grade


class Marking(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All of one student's row that a write could change, or that could make one wrong."""

    grade: float | None = None
    comment: str = ""
    report: str = ""  # the name of the latest file of ours there
    closed: str = ""  # as in a Row, and so are the next three
    no_feedback: str = ""
    attempt: int | None = None
    handed_in: datetime | None = None


class Person(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One student."""

    id: Id  # the same as in an export
    user: int  # what the LMS's service knows them by
    label: str
    name: str
    logins: tuple[str, ...] = ()
    identity: Identity = Identity()
    team: str = ""
    due: datetime | None = None
    extension: datetime | None = None
    is_a_draft: bool = False
    graded: datetime | None = None
    graded_by: str = ""
    marking: Marking


class View(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The class, at one time."""

    format: int
    lms: str
    address: str
    assignment: str
    title: str
    maximum: float
    due: datetime | None
    people: tuple[Person, ...]
    takes_comments: bool = False
    deducts_for_lateness: bool = False
    group_grades: GroupGrades = GroupGrades.INDIVIDUAL
    still_to_do: str = ""  # in the LMS, before students see what is sent


def decoded(data: bytes) -> View:
    """A view that a results folder has kept."""
    view = msgspec.json.decode(data, type=View)
    if view.format > FORMAT:
        raise InputError("A later grader read this class from the LMS. Upgrade to open it.")
    return view


def as_gradebook(view: View) -> Gradebook:
    """The rows of a view."""
    return Gradebook(
        lms=BY_NAME[view.lms],
        name=view.address,
        data=msgspec.json.encode(view),
        column=view.title,
        key=view.assignment,
        rows=[_row(person, view) for person in view.people],
        address=view.address,
        assignment=view.assignment,
        places=_PLACES,
        takes_comments=view.takes_comments,
        states_deadlines=True,
        due=view.due,
        deducts_for_lateness=view.deducts_for_lateness,
        group_grades=view.group_grades,
    )


def _row(person: Person, view: View) -> Row:
    marking = person.marking
    has_an_entry = marking.grade is not None or bool(marking.comment)
    return Row(
        id=person.id,
        label=person.label,
        name=person.name,
        logins=person.logins,
        identity=person.identity,
        maximum=view.maximum,
        grade="" if marking.grade is None else _as_shown(marking.grade),
        score=marking.grade,
        comment=marking.comment,
        team=person.team,
        closed=marking.closed,
        submitted=marking.handed_in is not None,
        draft=person.is_a_draft,
        graded_stamp=person.graded.isoformat() if person.graded and has_an_entry else "",
        graded_by=person.graded_by,
        is_extended=person.extension is not None,
        extension=person.extension,
        due=person.due,
        handed_in=marking.handed_in,
        attempt=marking.attempt,
        no_feedback=marking.no_feedback,
    )


def _as_shown(grade: float) -> str:
    """As an LMS rounds it.

    >>> _as_shown(55.555)
    '55.56'
    """
    return str(Decimal(str(grade)).quantize(Decimal("0.01"), ROUND_HALF_UP))
