"""One call of a student's code, line by line, for a page to play."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from grader.evidence.model import Pos


class Moment(NamedTuple):
    """The line that is about to run."""

    file: str
    line: int
    path: int  # 0 for the given one, or else a place in `Playback.paths`, counted from 1
    variables: tuple[str, ...]


class Judgement(StrEnum):
    """What the referee made of one call."""

    RIGHT = auto()
    WRONG = auto()
    AT_FAULT = auto()  # it is wrong, although all that it called was right
    NOT_JUDGED = auto()


class PlayedCall(NamedTuple):
    """One call in the tree."""

    depth: int
    text: str
    result: str  # or nothing, if it was not seen to return
    verdict: Judgement
    began: int  # a place in `Playback.moments`
    ended: int


@dataclass(frozen=True, kw_only=True)
class Playback:
    """The start of a call, and all of it if it is short."""

    dim: int
    given: tuple[Pos, ...]  # in the order travelled
    square: Pos | None  # the `x` of a call that has one
    paths: tuple[tuple[int, Pos], ...]  # each longer path: the one that it grew from, and by what
    moments: tuple[Moment, ...]
    is_cut_short: bool
    calls: tuple[PlayedCall, ...]
    marked: tuple[str, int] | None  # the file and line of the mistake, only if that is known
