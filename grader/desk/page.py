"""What every route needs: the desk, a way to save a form, and a way to render a page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from flask import current_app, g, request, url_for
from jinja2 import Environment

from grader.batch.decisions.standing import withdrawals
from grader.batch.work.corrections import difference
from grader.common.digests import digest_of
from grader.common.errors import InputError
from grader.common.text import text_in
from grader.desk import consequences, fields, history, shared_list
from grader.desk.desk import Desk, Settled
from grader.desk.errands import Errand, Errands
from grader.desk.intents import Intent
from grader.desk.meanwhile import Tab
from grader.desk.state import State
from grader.marking.decisions import Decision
from grader.marking.todo import Exhibit, Way
from grader.reports import pages

_MOST_BUTTONS = 11


def current_desk() -> Desk:
    """The desk that this request is for."""
    desk: Desk = current_app.extensions["desk"]
    return desk


def save(intents: Sequence[Intent]) -> dict[Intent, Decision]:
    """Make the decisions of the form that was sent."""
    desk = current_desk()
    tab = desk.tabs[request.form["tab"]] if "tab" in request.form else Tab()
    tab.take_turn(request.form.get("turn", 0, type=int))
    rows = desk.decide(intents, seen())
    tab.rows |= {row.id for row in rows.values()}
    return rows


def grade_again(teams: Iterable[str]) -> None:
    """After a decision that may have changed which of these teams' files are marked."""
    try:
        for id_ in dict.fromkeys(teams):
            current_desk().grade(id_)
    except InputError as error:
        said = f"The decision is saved, but cannot be graded here. {error}"
        raise fields.BadField("", said) from None


def seen() -> set[str]:
    """The ids of the rows that a form's page showed, and of any that its tab has written since."""
    tab = current_desk().tabs.get(request.form.get("tab", ""), Tab())
    return {*request.form.get("shown", "").split(), *tab.rows}


def page(template: str, state: State, shows_names: bool = False, **values: object) -> str:
    """One of the desk's pages. The rubric can have names hidden on all but those that need them."""
    g.disguise = state.disguise if state.inputs.rubric.anonymous and not shows_names else str
    return (
        _templates()
        .get_template(f"desk/{template}.html")
        .render(
            about=[template, request.args.get("id"), request.args.get("name")],  # tells pages apart
            desk=current_desk(),
            state=state,
            rubric=state.inputs.rubric,
            url_for=url_for,
            shown=lambda assessment: fields.shown(state, assessment),
            shown_of_the_class=" ".join(row.id for row in state.rows_about(None)),
            history=history,
            consequences=consequences,
            errand=_errand(),
            lms=state.inputs.lms_name,
            left_to_mark=_left_to_mark(state),
            shared=shared_list.of(state),
            settled=_settled(state),
            undo_shown=lambda item: _rows_behind(item, state),
            way_key=way_key,
            way_kind=lambda way: type(way).__name__,
            editable=text_in,
            differences=_differences,
            quick_marks=_quick_marks,
            **values,
        )
    )


@cache
def _templates() -> Environment:
    """The usual templates. Users' text reaches a page through these filters, so they hide names."""

    def disguised(usual: Callable[..., object]) -> Callable[[str], object]:
        return lambda text: usual(g.disguise(text))

    made = pages.environment().overlay()
    filters = {name: disguised(made.filters[name]) for name in ("words", "prose", "harmless")}
    made.filters = made.filters | filters
    return made


def current_errands() -> Errands:
    errands: Errands = current_app.extensions["errands"]
    return errands


def _errand() -> Errand | None:
    """The last fetch or send as it is now, though its work may go on."""
    latest = current_errands().latest
    return latest and replace(latest)


def _left_to_mark(state: State) -> int:
    """Of this person's share."""
    tutor, unmarked = current_desk().tutor, state.counts.unmarked
    return sum(state.tutor_of(id_) == tutor for id_ in unmarked) if tutor else len(unmarked)


def _settled(state: State) -> dict[str | None, dict[str, Settled]]:
    """By team, each item that was settled at this desk and can still be undone."""
    found: dict[str | None, dict[str, Settled]] = defaultdict(dict)
    for key, settled in current_desk().settled.items():
        if key not in withdrawals(state.rows_about(settled.undoing[0].student_id)):
            found[settled.team][key] = settled
    return dict(found)


def _rows_behind(settled: Settled, state: State) -> str:
    rows = (row for each in settled.undoing for row in state.rows_about(each.student_id))
    return " ".join(row.id for row in rows)


def links(ids: Iterable[str]) -> dict[str, str]:
    """The address of each student's page."""
    return {id_: url_for("students.show", id=id_) for id_ in ids}


def way_key(way: Way | str) -> str:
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
