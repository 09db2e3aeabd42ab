"""Renders the desk's pages, from the same templates as the static ones."""

from collections.abc import Iterable, Sequence

from flask import current_app, url_for

from grader.batch.work.corrections import difference
from grader.common.digests import digest_of
from grader.common.text import text_in
from grader.desk import fields
from grader.desk.desk import Desk
from grader.desk.state import State
from grader.marking.todo import Exhibit, Way
from grader.reports import pages

_MOST_BUTTONS = 11


def current_desk() -> Desk:
    """The desk that this request is for."""
    desk: Desk = current_app.extensions["desk"]
    return desk


def page(template: str, state: State, **values: object) -> str:
    """One of the desk's pages."""
    return pages.render(
        f"desk/{template}.html",
        "",
        desk=current_desk(),
        state=state,
        rubric=state.inputs.rubric,
        url_for=url_for,
        shown=lambda assessment: fields.shown(state, assessment),
        way_key=way_key,
        way_kind=lambda way: type(way).__name__,
        editable=text_in,
        differences=_differences,
        quick_marks=_quick_marks,
        **values,
    )


def links(ids: Iterable[str]) -> dict[str, str]:
    """The address of each student's page."""
    return {id_: url_for("students.show", id=id_) for id_ in ids}


def way_key(way: Way) -> str:
    """What a form names a way by, so that a button on an old page cannot mean another."""
    return digest_of(way)


def _differences(exhibits: Sequence[Exhibit]) -> str:
    if len(exhibits) != 2:
        return ""
    one, other = exhibits
    return difference(one.content, other.content, (one.name, other.name))


def _quick_marks(most: float) -> list[float]:
    """The marks that get a button: halves if there are few, or else whole marks, or none."""
    for step in (0.5, 1):
        if most / step < _MOST_BUTTONS:
            return list(dict.fromkeys([*(n * step for n in range(int(most / step) + 1)), most]))
    return []
