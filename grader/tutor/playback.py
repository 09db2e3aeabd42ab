"""Records a call for `grader debug --out`: its lines, and its tree of calls with their verdicts."""

from collections.abc import Iterator, Sequence

from grader.assignment.case import Case
from grader.assignment.tasks import FIRST, Function
from grader.common.text import brief
from grader.evidence.model import OUT_OF_TIME
from grader.evidence.playback import Judgement, Moment, Playback, PlayedCall
from grader.evidence.values import is_path, show
from grader.examine.watching import watched
from grader.faults.tree import SeenCall, tree_of
from grader.hints.observations import Observer
from grader.runner.watcher import MOST_SHOWN
from grader.tutor.problem import Problem

_MOST_VARIABLES = 8
_MOST_CALLS = 300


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
    observer = failure and Observer(seen, failure, problem.code)
    calls = observer.calls if observer else tree_of(seen.notes.calls, seen.case)
    at_fault = observer.fault.call if observer and observer.fault else None
    # Only an edit shows where a mistake is. A line may be seen to go wrong for another's fault.
    repair = failure and failure.repair
    return Playback(
        dim=seen.case.dim,
        given=seen.case.route,
        square=seen.case.x,
        paths=seen.notes.paths[: max(moment.path for moment in moments)],
        moments=moments,
        is_cut_short=len(moments) == MOST_SHOWN or bool(failure and failure.kind in OUT_OF_TIME),
        calls=tuple(_played(calls, at_fault, last=len(moments) - 1)),
        marked=(repair.file, repair.line) if repair else None,
    )


def _played(
    calls: Sequence[SeenCall], at_fault: SeenCall | None, last: int
) -> Iterator[PlayedCall]:
    depths: list[int] = []
    for number, call in enumerate(calls):
        parent, ending = call.logged.parent, call.logged.ending
        depths.append(0 if parent is None else depths[parent] + 1)
        if number < _MOST_CALLS or call is at_fault:
            judgement = Judgement.WRONG if call.verdict else Judgement.RIGHT
            judgement = judgement if call.is_judged else Judgement.NOT_JUDGED
            yield PlayedCall(
                depth=depths[-1],
                text=_text_of(call),
                result=brief(show(call.result), 60) if ending else "",
                verdict=Judgement.AT_FAULT if call is at_fault else judgement,
                began=min(max(call.logged.step, 0), last),
                ended=min(max(ending.step - 1, 0), last) if ending else last,
            )


def _text_of(call: SeenCall) -> str:
    """A call, with only the newest square of a long list."""

    def short(value: object) -> str:
        if is_path(value) and len(value) > (3 if call.function is FIRST else 1):
            return f"[{value[0]}, ...]"
        return brief(show(value), 40)

    name = brief(call.logged.function.rpartition(".")[2], 60)
    return f"{name}({', '.join(map(short, call.arguments))})"
