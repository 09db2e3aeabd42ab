"""Where a wrong answer goes wrong, for when no theory of the mistake fits."""

from collections.abc import Sequence
from dataclasses import replace

from grader.assignment.advice import named
from grader.assignment.case import Answer
from grader.model import Diagnosis, Failure, Kind, Picture
from grader.text import listing

_BY_KIND = {
    Kind.TYPE: "wrong type of result",
    Kind.ILLEGAL_MOVE: "illegal move offered",
    Kind.MOVE_TWICE: "move offered twice",
    Kind.MOVE_MISSING: "legal move left out",
    Kind.ORDER: "moves out of order",
    Kind.PAST_THE_HIT: "f called past the hit",
    Kind.CALLED_TWICE: "f called twice",
    Kind.TOUR_TWICE: "tour listed twice",
    Kind.OFF_BOARD: "bad step",
    Kind.REVISIT: "bad step",
    Kind.NOT_A_JUMP: "bad step",
    Kind.PATH_LOST: "given path not kept",
    Kind.INCOMPLETE: "stops early",
    Kind.NOT_CLOSED: "tour not closed",
}


def explained(answer: Answer, later: Sequence[Answer]) -> Failure:
    """The failure of `answer`, explained. `later` are the answers after each legal move."""
    case, failure = answer.case, answer.failure
    assert failure
    diagnosis: Diagnosis | None = None
    if failure.kind in _BY_KIND:
        diagnosis = named(_BY_KIND[failure.kind])
    elif failure.kind == Kind.WRONG:
        diagnosis = named("wrong square accepted or refused" if case.x else "not the first hit")
    elif failure.kind == Kind.COUNT:
        return _miscount(answer, failure, later)
    elif failure.kind == Kind.MISSED and not case.left:
        diagnosis = named("finished path missed")
    elif failure.kind == Kind.MISSED:
        return _miss(answer, failure, later)
    return replace(failure, diagnosis=diagnosis)


def _miss(answer: Answer, failure: Failure, later: Sequence[Answer]) -> Failure:
    listed = answer.paths  # an enumeration has some of its tours
    for after in later:
        if after.value and not after.failure and not (listed and _all_among(after, listed)):
            gave = "None" if answer.value is None else "too few tours"
            diagnosis = named("move never tried", gave=gave, move=after.case.route[-1])
            picture = _moves_drawn(answer, [after], "The move a leads to a tour")
            return replace(failure, diagnosis=diagnosis, picture=picture)
    return failure


def _all_among(after: Answer, tours: Sequence[object]) -> bool:
    return all(tour in tours for tour in after.paths)


def _miscount(answer: Answer, failure: Failure, later: Sequence[Answer]) -> Failure:
    if not answer.case.left:
        return replace(failure, diagnosis=named("finished path miscounted"))
    if not later:
        return replace(failure, diagnosis=named("dead end counted"))
    counts = [after.value for after in later if type(after.value) is int]
    if len(counts) < len(later) or sum(counts) == answer.value:
        return failure
    parts = listing([f"{after.value} at {after.case.route[-1]}" for after in later])
    diagnosis = named("counts do not add up", count=answer.value, parts=parts, total=sum(counts))
    picture = _moves_drawn(answer, later, "The legal moves are a, b, c and so on")
    return replace(failure, diagnosis=diagnosis, picture=picture)


def _moves_drawn(answer: Answer, later: Sequence[Answer], caption: str) -> Picture:
    dim, route = answer.case.dim, answer.case.route
    moves = tuple(after.case.route[-1] for after in later)
    return Picture(dim, route, len(route), route[-1], moves, caption=caption)
