"""Where a wrong answer goes wrong, for when no theory of the mistake fits."""

from collections.abc import Sequence
from dataclasses import replace

from grader.assignment.case import Answer
from grader.common.text import listing
from grader.evidence.model import Diagnosis, Failure, Kind, Picture
from grader.hints import on_answers
from grader.hints.theories import of_a_full_board

_BY_KIND = {kind: hint for hint in on_answers.OF_LAST_RESORT for kind in hint.kinds}


def explained(answer: Answer, later: Sequence[Answer]) -> Failure:
    """The failure of `answer`, explained. `later` are the answers after each legal move."""
    case, failure = answer.case, answer.failure
    assert failure
    diagnosis: Diagnosis | None = None
    if failure.kind in _BY_KIND:
        diagnosis = _BY_KIND[failure.kind].given()
    elif failure.kind == Kind.WRONG and case.x:
        diagnosis = on_answers.WRONG_SQUARE_ACCEPTED_OR_REFUSED.given()
    elif failure.kind == Kind.WRONG:
        diagnosis = on_answers.NOT_THE_FIRST_HIT.given()
    elif failure.kind == Kind.COUNT:
        return _miscount(answer, failure, later)
    elif failure.kind == Kind.MISSED and not case.left:
        diagnosis = of_a_full_board(case)
    elif failure.kind == Kind.MISSED:
        return _miss(answer, failure, later)
    return replace(failure, diagnosis=diagnosis)


def _miss(answer: Answer, failure: Failure, later: Sequence[Answer]) -> Failure:
    listed = answer.paths  # an enumeration has some of its tours
    for after in later:
        if after.value and not after.failure and not (listed and _all_among(after, listed)):
            gave = "None" if answer.value is None else "too few tours"
            diagnosis = on_answers.MOVE_NEVER_TRIED.given(gave=gave, move=after.case.route[-1])
            picture = _moves_drawn(answer, [after], "The move a leads to a tour")
            return replace(failure, diagnosis=diagnosis, picture=picture)
    return failure


def _all_among(after: Answer, tours: Sequence[object]) -> bool:
    return all(tour in tours for tour in after.paths)


def _miscount(answer: Answer, failure: Failure, later: Sequence[Answer]) -> Failure:
    if not answer.case.left:
        return replace(failure, diagnosis=on_answers.FINISHED_PATH_MISCOUNTED.given())
    if not later:
        return replace(failure, diagnosis=on_answers.DEAD_END_COUNTED.given())
    counts = [after.value for after in later if type(after.value) is int]
    if len(counts) < len(later) or sum(counts) == answer.value:
        return failure
    parts = listing([f"{after.value} at {after.case.route[-1]}" for after in later])
    diagnosis = on_answers.COUNTS_DO_NOT_ADD_UP.given(
        count=answer.value, parts=parts, total=sum(counts)
    )
    picture = _moves_drawn(answer, later, "The legal moves are a, b, c and so on")
    return replace(failure, diagnosis=diagnosis, picture=picture)


def _moves_drawn(answer: Answer, later: Sequence[Answer], caption: str) -> Picture:
    dim, route = answer.case.dim, answer.case.route
    moves = tuple(after.case.route[-1] for after in later)
    return Picture(dim, route, given=len(route), knight=route[-1], moves=moves, caption=caption)
