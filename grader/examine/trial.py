"""Puts one task's cases to a submission, through whatever `ask` makes the calls."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from grader.assignment import limits
from grader.assignment.board import MAX_DIM, Route
from grader.assignment.case import Answer, Case
from grader.assignment.cases import Starts
from grader.assignment.tasks import LARGE_TOUR, Function, Task
from grader.evidence.model import OUT_OF_TIME, WRONG_ANSWERS, Failure, Kind
from grader.examine import starts
from grader.examine.starts import Patience
from grader.hints import on_answers, theories
from grader.hints.explanation import explained

Ask = Callable[[Function, Case, float], Answer]  # one judged call, within so many seconds
Call = tuple[Function, Case]

SHRINK_CALLS = 80
_LONG_PATH = 500  # calls with a longer one go last, since any other failure is easier to read
_WORTH_INDEXING = 3.0  # seconds for a start on the largest board
_LEAST_GAIN = 0.75  # the index must cut the time on the board before to this share of it
_INDEXED_BOARDS = 2  # the largest
_INDEXED_STARTS = 2  # on each
_TIME_FOR_COUNTING = 0.2  # of a start's limit. Plain code needs about half of this
_STALLS = (Kind.TIME, Kind.STALL, Kind.MEMORY)
_HARMLESS = WRONG_ANSWERS | {Kind.EXCEPTION, Kind.RECURSION}  # failures that are quick to repeat


class Answers(NamedTuple):
    """How a task's cases went."""

    failure: Failure | None
    near_limit: bool = False
    answers: tuple[tuple[Function, Answer], ...] = ()  # to the required calls
    tours: tuple[Route, ...] = ()  # of empty boards


@lru_cache(maxsize=32)  # a whole class has one seed
def required(task: Task, seed: int) -> Sequence[Call]:
    """The calls that must all be answered rightly, cheapest first."""
    calls = [(f, case) for f in task.functions for case in dict.fromkeys(f.cases(seed))]
    return sorted(calls, key=lambda call: (call[1].dim > 8, call[1].steps, len(call[1].route)))


def run(task: Task, seed: int, ask: Ask, patience: Patience = Patience.EVERY_START) -> Answers:
    """The required cases, then the large ones. It stops at the first failure."""
    return _of_calls(required(task, seed), task.functions, seed, ask, patience)


def _of_calls(
    calls: Sequence[Call], functions: Sequence[Function], seed: int, ask: Ask, patience: Patience
) -> Answers:
    trial = _all_of([c for c in calls if len(c[1].route) <= _LONG_PATH], ask, Answers(None))
    for function in functions:
        trial = trial if trial.failure else _large(function, seed, ask, trial, patience)
    last = [call for call in calls if len(call[1].route) > _LONG_PATH]
    trial = trial if trial.failure else _all_of(last, _index_first(ask), trial)
    for function in functions:
        if function.long and not trial.failure:
            trial = trial._replace(failure=_long(function, function.long(seed), ask))
    return trial


class _SeenEnough(Exception):
    """A glance has met a failure, or has taken all its time."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def at_a_glance(task: Task, seed: int, ask: Ask) -> Answers:
    """Whether all but the long cases are right first time, and quickly. It explains nothing."""
    left = limits.LARGE_GLANCE_SECONDS if LARGE_TOUR in task.functions else limits.GLANCE_SECONDS

    def asking(function: Function, case: Case, seconds: float) -> Answer:
        nonlocal left
        answer = ask(function, case, min(seconds, left))
        left -= answer.seconds
        if answer.failure or left <= 0:
            raise _SeenEnough(answer.failure or Failure(Kind.TIME, "It is slow."))
        return answer

    functions = tuple(replace(function, long=None) for function in task.functions)
    try:
        return _of_calls(required(task, seed), functions, seed, asking, Patience.HASTY)
    except _SeenEnough as seen:
        return Answers(seen.failure)


def _index_first(ask: Ask) -> Ask:
    """Like `ask`, but quicker on long paths. A failure with the index is confirmed without it."""

    def asking(function: Function, case: Case, seconds: float) -> Answer:
        quick = ask(function, replace(case, indexed=True), seconds)
        return ask(function, case, seconds) if quick.failure else quick._replace(case=case)

    return asking


def _long(function: Function, case: Case, ask: Ask) -> Failure | None:
    """Running out of time, stack or memory passes a long case. Giving up does not."""
    answer = ask(function, replace(case, indexed=True), limits.LONG_SECONDS)
    if answer.failure and answer.failure.kind not in OUT_OF_TIME:
        answer = ask(function, case, limits.LONG_SECONDS)  # the index is never why a task fails
    if answer.failure and answer.failure.kind == Kind.MISSED:
        return replace(answer.failure, diagnosis=on_answers.GIVES_UP_ON_A_LONG_SEARCH.given())
    if answer.failure and answer.failure.kind in WRONG_ANSWERS | {Kind.EXCEPTION}:
        return explained(answer, ())
    return None


def _all_of(calls: Sequence[Call], ask: Ask, so_far: Answers) -> Answers:
    answers, near_limit, spent = list(so_far.answers), so_far.near_limit, 0.0
    for number, (function, case) in enumerate(calls, 1):
        limit = limits.call_seconds(case.dim, case.steps)
        answers.append((function, answer := ask(function, case, limit)))
        spent += answer.seconds / limits.step_cost(case.dim)
        if answer.failure:
            seen = [earlier for asked, earlier in answers if asked is function]
            rest = [later for asked, later in calls[number:] if asked is function]
            return Answers(_understood(function, seen, rest, ask))
        if spent > limits.TASK_SECONDS:
            slow = Failure(Kind.TIME, "Its calls together passed the time limit for one task.")
            return Answers(function.judged(answer._replace(failure=slow)).failure)
        near_limit |= max(answer.seconds / limit, spent / limits.TASK_SECONDS) > limits.NEAR_LIMIT
    return so_far._replace(near_limit=near_limit, answers=tuple(answers))


def _understood(function: Function, seen: list[Answer], rest: list[Case], ask: Ask) -> Failure:
    """The failure of the last answer seen: on as simple a call as can be found, and diagnosed."""
    failure = seen[-1].failure
    assert failure
    if failure.kind == Kind.RECURSION:
        endless = seen[-1].case.steps < 100
        return replace(failure, diagnosis=theories.of_recursion(failure, endless))
    if failure.kind == Kind.EXCEPTION:
        return _smallest(function, seen[-1], ask).failure or failure
    if failure.kind == Kind.TIME:
        steps = f"{seen[-1].case.steps:,} steps" if seen[-1].case.steps > 1 else "one step"
        return replace(failure, diagnosis=on_answers.OUT_OF_TIME.given(steps=steps))
    if failure.kind not in WRONG_ANSWERS:
        return failure
    more = _quickly(function, rest, ask)
    answers = [a for a in (*seen, *more) if not a.failure or a.failure.kind in WRONG_ANSWERS]
    smallest = _smallest(function, _clearest(answers), ask)
    assert smallest.failure
    enough = len(answers) > len(rest) // 2
    if theory := theories.likeliest(function, answers, smallest, enough):
        return replace(smallest.failure, diagnosis=theory)
    later = [ask(function, case, _limit(case)) for case in smallest.case.one_move_later()]
    return explained(smallest, later)


def _limit(case: Case) -> float:
    """For a call that is made only to understand a failure."""
    return limits.CALL_SECONDS * (2 if case.dim > 8 else 1)


def _quickly(function: Function, cases: Iterable[Case], ask: Ask) -> list[Answer]:
    """The answers to as many of `cases` as take little time."""
    answers, spent = [], 0.0
    for case in cases:
        answers.append(answer := ask(function, case, _limit(case)))
        spent += answer.seconds
        if spent > limits.CALL_SECONDS or _is_costly(answer):
            break
    return answers


def _is_costly(answer: Answer) -> bool:
    return answer.failure is not None and answer.failure.kind not in _HARMLESS


def _kind(answer: Answer) -> Kind | None:
    return answer.failure.kind if answer.failure else None


def _clearest(answers: Sequence[Answer]) -> Answer:
    """The smallest example of the commonest failure. A search on 1x1 shows too little."""
    ((commonest, _),) = Counter(filter(None, map(_kind, answers))).most_common(1)
    return min(
        (answer for answer in answers if _kind(answer) == commonest),
        key=lambda a: (a.case.dim == 1, a.case.dim, a.case.steps, len(a.case.route)),
    )


def _smallest(function: Function, answer: Answer, ask: Ask) -> Answer:
    """The same kind of failure, on as simple a call as can be found quickly."""
    candidates, spent = answer.case.smaller(), 0.0
    for _ in range(SHRINK_CALLS):
        if spent > limits.CALL_SECONDS or not (smaller := next(candidates, None)):
            break
        again = ask(function, smaller, _limit(smaller))
        spent += again.seconds
        if _is_costly(again):
            break
        if _kind(again) == _kind(answer):
            answer, candidates = again, smaller.smaller()
    return answer


def _large(function: Function, seed: int, ask: Ask, trial: Answers, patience: Patience) -> Answers:
    solved: Answer | None = None  # on the board before
    boards, stalled_with_the_index = function.large(seed), False
    for number, offered in enumerate(boards):
        left = boards[number:]
        if solved and len(left) == _INDEXED_BOARDS:
            match _with_the_index(function, left, solved, trial.tours, ask):
                case Answer() as stalled if patience == Patience.HASTY:
                    return Answers(_on_a_large_board(stalled, _INDEXED_STARTS, trial))
                case Answer():
                    stalled_with_the_index = True
                case list(quick_tours):
                    return trial._replace(tours=(*trial.tours, *quick_tours))
        dim, closed = offered[0].dim, offered[0].closed
        before = (solved.case.dim, solved.seconds) if solved else (1, 0.0)
        seconds = limits.CLOSED_SECONDS if closed else limits.attempt_seconds(dim, *before)
        attempts = starts.attempts(offered, seconds, trial.tours, patience)
        is_counted = stalled_with_the_index and dim == MAX_DIM
        answer = _first_to_finish(function, attempts, _counting_first(ask) if is_counted else ask)
        if answer.failure:
            return Answers(_on_a_large_board(answer, len(attempts), trial))
        near_limit = answer.seconds > limits.NEAR_LIMIT * limits.last_chance_seconds(seconds)
        tours = (*trial.tours, tuple(reversed(answer.path)))
        trial = trial._replace(near_limit=trial.near_limit or near_limit, tours=tours)
        solved = answer
    return trial


def _counting_first(ask: Ask) -> Ask:
    """Like `ask`, but a start has stalled once it would have walked more than its limit allows.

    If that count does not settle a start quickly, the clock decides it and all the later ones.
    """
    counting_helps = True

    def asking(function: Function, case: Case, seconds: float) -> Answer:
        nonlocal counting_helps
        if counting_helps:
            most_walking = seconds * limits.MOST_WALKING_A_SECOND
            counted = replace(case, indexed=True, most_walking=most_walking)
            answer = ask(function, counted, seconds * _TIME_FOR_COUNTING)
            if _kind(answer) in (None, Kind.STALL):
                return answer
        counting_helps = False
        return ask(function, case, seconds)

    return asking


def _first_to_finish(
    function: Function, attempts: Sequence[tuple[Case, float]], ask: Ask
) -> Answer:
    """The answer from the first start that does not stall, or else from the last."""
    for case, seconds in attempts:
        answer = ask(function, case, seconds)
        if _kind(answer) not in _STALLS:
            break
    return answer


def _with_the_index(
    function: Function, boards: Sequence[Starts], solved: Answer, tours: tuple[Route, ...], ask: Ask
) -> list[Route] | Answer | None:
    """A tour of each of `boards`, if the index gives them quickly, or else any answer that stalled.

    No limit rests on a time with the index: if it fails, every start is still offered in full.
    """
    if limits.attempt_seconds(MAX_DIM, solved.case.dim, solved.seconds) < _WORTH_INDEXING:
        return None
    latest = ask(function, replace(solved.case, indexed=True), solved.seconds)
    if latest.failure or latest.seconds > _LEAST_GAIN * solved.seconds:
        return None
    found: list[Route] = []
    for offered in boards:
        seconds = limits.attempt_seconds(offered[0].dim, latest.case.dim, latest.seconds)
        likeliest = starts.likeliest_first(offered, (*tours, *found))[:_INDEXED_STARTS]
        attempts = [(replace(case, indexed=True), seconds) for case in likeliest]
        latest = _first_to_finish(function, attempts, ask)
        if latest.failure:
            return latest if latest.failure.kind == Kind.TIME else None
        found.append(tuple(reversed(latest.path)))
    return found


def _on_a_large_board(answer: Answer, tried: int, trial: Answers) -> Failure:
    failure, dim = answer.failure, answer.case.dim
    assert failure
    if failure.kind == Kind.RECURSION:
        return replace(failure, diagnosis=theories.of_recursion(failure, endless=False))
    if failure.kind == Kind.MISSED:
        return replace(failure, diagnosis=on_answers.GIVES_UP_ON_AN_EMPTY_BOARD.given())
    if failure.kind == Kind.TYPE:
        return replace(failure, diagnosis=theories.of_type(answer.value, "Path | None"))
    if failure.kind not in _STALLS:
        return explained(answer, ())
    why = theories.of_a_stall([a for _, a in trial.answers if a.case.tours], trial.tours)
    where = f"from any of {tried} starts" if tried > 1 else f"from {answer.case.route[0]}"
    message = f"No tour of {dim}x{dim} {where}. {failure.message}"
    return replace(failure, kind=Kind.STALL, message=message, diagnosis=why)
