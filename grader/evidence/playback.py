"""One call of a student's code, line by line, for a page to play."""

from dataclasses import dataclass
from typing import NamedTuple

from grader.evidence.model import Diagnosis, Pos


class Moment(NamedTuple):
    """The line that is about to run."""

    file: str
    line: int
    path: int  # 0 for the given one, or else a place in `Playback.paths`, counted from 1
    variables: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Playback:
    """The start of a call, and all of it if it is short."""

    dim: int
    given: tuple[Pos, ...]  # in the order travelled
    square: Pos | None  # the `x` of a call that has one
    paths: tuple[tuple[int, Pos], ...]  # each longer path: the one that it grew from, and by what
    moments: tuple[Moment, ...]
    is_cut_short: bool
    wrong_at: int | None = None  # the moment at which it goes wrong, if that is one of these
    why: Diagnosis | str = ""
