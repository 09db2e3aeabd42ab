"""Records a call for `grader debug --out`, and finds the moment at which it goes wrong."""

from collections.abc import Iterator

from grader.assignment.board import Route
from grader.assignment.case import Case
from grader.assignment.referee import path_failure
from grader.assignment.tasks import Function
from grader.common.text import brief
from grader.evidence.model import OUT_OF_TIME, Diagnosis, Failure, Kind
from grader.evidence.playback import Moment, Playback
from grader.examine.watching import watched
from grader.hints.observations import Observer, Watched
from grader.runner.watcher import MOST_SHOWN
from grader.tutor.problem import Problem

_MOST_VARIABLES = 8
_WAS_ON_THE_WAY = (
    "This path is on the way to a tour. The search leaves it here, and never comes back to it."
)


def recorded(problem: Problem, call: tuple[Function, Case]) -> Playback | None:
    """The call as it ran in the sandbox, unless it hung within one line."""
    seen = watched(call, problem.code, problem.setup, problem.settings, problem.sandbox)
    shown = seen.notes.shown[:MOST_SHOWN] if seen else ()
    if not seen or not shown:
        return None
    moments = tuple(
        Moment(*place, path, tuple(map(brief, variables[:_MOST_VARIABLES])))
        for place, path, variables in shown
    )
    failure = problem.behaviour.failure
    wrong_at, why = (
        next(_wrong_moments(seen, failure, problem), (None, "")) if failure else (None, "")
    )
    return Playback(
        dim=seen.case.dim,
        given=seen.case.route,
        square=seen.case.x,
        paths=seen.notes.paths[: max(moment.path for moment in moments)],
        moments=moments,
        is_cut_short=len(moments) == MOST_SHOWN or bool(failure and failure.kind in OUT_OF_TIME),
        wrong_at=wrong_at,
        why=why,
    )


def _wrong_moments(
    seen: Watched, failure: Failure, problem: Problem
) -> Iterator[tuple[int, Diagnosis | str]]:
    """The surest first."""
    shown, case = seen.notes.shown[:MOST_SHOWN], seen.case
    if (observed := Observer(seen, failure, problem.code).likeliest()) and (
        observed.step < MOST_SHOWN or not observed.place
    ):
        yield min(max(observed.step, 1), len(shown)) - 1, observed.diagnosis
    routes: list[Route] = [case.route]
    for shorter, square in seen.notes.paths[: max(line.path for line in shown)]:
        routes.append((*routes[shorter], square))
    is_a_search = not seen.function.has_stand_in
    first_seen = {line.path: n for n, line in reversed(list(enumerate(shown)))}
    for path in sorted(first_seen, key=first_seen.__getitem__) if is_a_search else ():
        if damage := path_failure(case.dim, routes[path]):
            yield first_seen[path], damage.message
    if len(shown) == MOST_SHOWN:
        return
    last_seen = {line.path: n for n, line in enumerate(shown)}
    begun = [p for p in last_seen if any(t[: len(routes[p])] == routes[p] for t in case.answers)]
    if failure.kind == Kind.MISSED and begun:
        yield last_seen[max(begun, key=lambda path: len(routes[path]))], _WAS_ON_THE_WAY
    if failure.kind not in OUT_OF_TIME:
        yield len(shown) - 1, failure.message
