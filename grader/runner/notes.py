"""What a child noted of a call that was watched. The child is not trusted, so each note is checked.

A note's `step` is how many lines of the playback had been shown by then.
"""

from typing import Any, NamedTuple

import msgspec

from grader.evidence.model import Pos
from grader.runner.watcher import Shape


class SourceLine(NamedTuple):
    """A line of a submission. The grader's own call comes from a file with no name."""

    file: str
    number: int


class Glimpse(NamedTuple):
    """The kind of a value, and a short text for it."""

    shape: Shape
    text: str


class UsedUp(NamedTuple):
    """A generator that was reached at one site, after another had begun to read it."""

    step: int
    site: int
    earlier: int
    is_empty: bool
    value: Glimpse


class ThrownAway(NamedTuple):
    """A statement's value that nothing kept."""

    step: int
    site: int
    value: Glimpse


class Repeated(NamedTuple):
    """A function that was called again, inside itself, with the same arguments."""

    step: int
    caller: SourceLine
    function: str
    value: Glimpse


class Argument(NamedTuple):
    """The first value of its kind that one line passed for one parameter."""

    step: int
    caller: SourceLine
    function: str
    position: int
    value: Glimpse


class Returned(NamedTuple):
    """The first value of its kind that one line of a function gave to one caller."""

    step: int
    caller: SourceLine
    function: str
    place: SourceLine
    value: Glimpse


class ShownLine(NamedTuple):
    """One step of a playback."""

    place: SourceLine
    path: int  # 0 for the given one, or else a place in `Notes.paths`, counted from 1
    variables: tuple[str, ...]


class Return(NamedTuple):
    """Where a call returned, and its result as the child packed it."""

    step: int
    place: SourceLine
    result: Any


class LoggedCall(msgspec.Struct, frozen=True):
    """A call of a named function. It has no ending if it raised, or was not watched to its end."""

    function: str
    parent: int | None  # the place in `Notes.calls` of the call that made it
    caller: SourceLine
    step: int
    arguments: tuple[Any, ...]  # as the child packed them
    ending: Return | None = None
    left_at: SourceLine | None = None  # where it returned, raised or yielded


class Notes(msgspec.Struct, frozen=True):
    """Everything that was noted."""

    used_up: tuple[UsedUp, ...]
    thrown_away: tuple[ThrownAway, ...]
    repeated: tuple[Repeated, ...]
    arguments: tuple[Argument, ...]
    results: tuple[Returned, ...]
    values: tuple[tuple[int, Glimpse], ...]  # the last at each site
    paths: tuple[tuple[int, Pos], ...]  # each longer path: the one that it grew from, and by what
    shown: tuple[ShownLine, ...]
    calls: tuple[LoggedCall, ...]

    def __post_init__(self) -> None:
        are_in_order = all(0 <= shorter <= n for n, (shorter, _) in enumerate(self.paths))
        if not are_in_order or not all(0 <= line.path <= len(self.paths) for line in self.shown):
            raise ValueError("a path is out of place")
        if not all(c.parent is None or 0 <= c.parent < n for n, c in enumerate(self.calls)):
            raise ValueError("a call is out of place")

    @property
    def depths(self) -> list[int]:
        """For each path, from the given one on: how many moves longer than that it is."""
        depths = [0]
        for shorter, _ in self.paths:
            depths.append(depths[shorter] + 1)
        return depths


def checked(data: object) -> Notes | None:
    """The notes that a child sent, if that is what they are."""
    try:
        return msgspec.convert(data, Notes)
    except msgspec.ValidationError:
        return None
