"""In the child: notes what one call does. It judges nothing.

The parent has put a call of `seen` round each name that is read, and round each value that is
thrown away. It numbers these places, and calls them sites.
"""

import reprlib
from collections.abc import Collection
from enum import StrEnum, auto
from inspect import CO_GENERATOR
from itertools import islice
from opcode import opmap
from types import FrameType, GeneratorType
from typing import Any

from pyrsistent import PList, plist

from grader.runner.call_log import CallLog, Line

HOOK = "__seen__"
STAND_INS = "_stand_ins"  # the name of their module
MOST_SHOWN = 1500  # lines, in a playback
_MOST_NOTED = 200  # of each sort of thing
_EMPTY: type = type(plist())
_LAZY = ("map", "filter", "zip", "chain", "reversed", "starmap", "islice")
_RETURNS = {code for name, code in opmap.items() if name.startswith("RETURN_")}


class Shape(StrEnum):
    """The kinds of value that a beginner takes for each other."""

    NOTHING = auto()
    TRUTH = auto()
    NUMBER = auto()
    PAIR = auto()
    EMPTY_PLIST = auto()
    PLIST_OF_PAIRS = auto()
    PLIST_OF_PLISTS = auto()
    OTHER_PLIST = auto()
    TUPLE = auto()
    LIST = auto()
    GENERATOR = auto()
    FUNCTION = auto()
    OTHER = auto()


def _is_pair(value: Any) -> bool:
    return type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int


def shape_of(value: Any) -> Shape:
    """The kind of a value. None of the value's own code is run."""
    kind = type(value)
    if kind is PList:
        if _is_pair(value.first):
            return Shape.PLIST_OF_PAIRS
        return Shape.PLIST_OF_PLISTS if type(value.first) in (PList, _EMPTY) else Shape.OTHER_PLIST
    if kind is GeneratorType or kind.__name__ in _LAZY:
        return Shape.GENERATOR
    if _is_pair(value):
        return Shape.PAIR
    plain = {type(None): Shape.NOTHING, bool: Shape.TRUTH, int: Shape.NUMBER, list: Shape.LIST}
    plain |= {_EMPTY: Shape.EMPTY_PLIST, tuple: Shape.TUPLE}
    return plain.get(kind, Shape.FUNCTION if callable(value) else Shape.OTHER)


def _sketch(value: Any, depth: int = 0) -> str:
    """A short text for a value. A generator is not read."""
    shape = shape_of(value)
    if type(value) in (PList, _EMPTY, tuple, list) and shape != Shape.PAIR:
        items = [_sketch(item, depth + 1) for item in islice(value, 0 if depth > 1 else 5)]
        inside = ", ".join(
            [*items[:4], "..."] if len(items) > 4 or (value and not items) else items
        )
        brackets = {Shape.TUPLE: f"({inside})", Shape.LIST: f"[{inside}]"}
        return brackets.get(shape, f"plist([{inside}])")
    if shape in (Shape.GENERATOR, Shape.FUNCTION):
        return f"<{shape}>"
    return f"<{type(value).__name__}>" if shape == Shape.OTHER else reprlib.repr(value)


def _shortened(value: Any) -> str:
    text = _sketch(value)
    return text if len(text) <= 100 else f"{text[:97]}..."


def _described(value: Any) -> tuple[str, str]:
    return shape_of(value), _shortened(value)


def _are_the_same(one: Any, other: Any) -> bool:
    return one is other or (_is_pair(one) and _is_pair(other) and one == other)


class _LongerPaths:
    """Numbers each path that is the given one with more squares in front. That one is 0."""

    def __init__(self, given: Any) -> None:
        self._given = tuple(given) if type(given) is PList else ()
        self._numbers: dict[tuple[int, Any], int] = {}  # by the shorter path, and the new square
        self._known = {id(given): (given, 0)}  # which keeps each list, so that its id lasts
        self.grown: list[tuple[int, Any]] = []  # the same keys, for paths 1, 2 and so on
        self.current = 0

    def look_at(self, value: Any) -> None:
        """If this is such a path, it is now the current one."""
        if type(value) is not PList or not self._given:
            return
        new, rest = [], value
        while rest and id(rest) not in self._known and _is_pair(rest.first):
            new.append(rest.first)
            rest = rest.rest
        if id(rest) in self._known:
            number = self._known[id(rest)][1]
        elif not rest and tuple(new[-len(self._given) :]) == self._given:  # it is a copy
            number, new = 0, new[: -len(self._given)]
        else:
            return
        for square in reversed(new):
            if (number, square) not in self._numbers:
                self.grown.append((number, square))
                self._numbers[number, square] = len(self.grown)
            number = self._numbers[number, square]
        self._known[id(value)], self.current = (value, number), number


class Watcher:
    """`files` are the submission's. Of its functions, those in `passed_over` are not played.

    `given` is the list that a search grows. `notes.Notes` says what each note holds.
    """

    def __init__(self, files: Collection[str], passed_over: Collection[str], given: Any) -> None:
        self._files, self._passed_over = files, passed_over
        self._quiet = False  # whether a function that is passed over is running
        self._readers: dict[int, tuple[Any, int]] = {}  # by a generator's id: it, and its last site
        self._active: list[tuple[FrameType, list[Any]]] = []  # the running calls, and arguments
        self._values: dict[int, Any] = {}  # the last at each site
        self._paths = _LongerPaths(given)
        self._shown: list[object] = []
        self._log = CallLog()
        sorts = ("used_up", "thrown_away", "repeated", "arguments", "results")
        self._notes: dict[str, dict[object, object]] = {sort: {} for sort in sorts}

    def finished(self) -> dict[str, Any]:
        """What was seen, as plain data."""
        return {
            **{sort: list(notes.values()) for sort, notes in self._notes.items()},
            "values": [(site, _described(value)) for site, value in self._values.items()],
            "paths": self._paths.grown,
            "shown": self._shown,
            "calls": self._log.calls,
        }

    def _note(self, sort: str, key: object, details: tuple[object, ...], value: Any = None) -> None:
        notes = self._notes[sort]
        if key not in notes and len(notes) < _MOST_NOTED:
            notes[key] = (len(self._shown), *details, _described(value))

    def seen(self, site: int, value: Any, is_thrown_away: bool = False) -> Any:
        """Serves the calls that the parent has put in."""
        self._values[site] = value
        if is_thrown_away and value is not None:
            self._note("thrown_away", site, (site,), value)
        elif shape_of(value) == Shape.GENERATOR:
            _, earlier = self._readers.get(id(value), (None, None))
            is_a_generator = type(value) is GeneratorType
            is_empty = is_a_generator and value.gi_frame is None
            is_begun = value.gi_suspended if is_a_generator else True
            if earlier is not None and (is_empty or (is_begun and earlier != site)):
                self._note("used_up", (site, earlier), (site, earlier, is_empty), value)
            self._readers[id(value)] = value, site
        return value

    def entered(self, frame: FrameType) -> Any:
        """A call has begun, or a generator has gone on. Gives the tracer for its lines."""
        code = frame.f_code
        if self._quiet:
            return None
        is_theirs = code.co_filename in self._files
        is_lent = code.co_filename == STAND_INS and code.co_name in self._passed_over
        if is_lent or (is_theirs and code.co_name.isidentifier()):
            self._log.began(frame, self._caller(frame), len(self._shown), is_followed=is_theirs)
        if not is_theirs:
            return None
        if not code.co_flags & CO_GENERATOR:
            self._called(frame)
        frame.f_trace_lines = not self._quiet and len(self._shown) < MOST_SHOWN
        return self._within

    def _called(self, frame: FrameType) -> None:
        code, caller = frame.f_code, self._caller(frame)
        name = code.co_name
        values = [frame.f_locals.get(each) for each in code.co_varnames[: code.co_argcount]]
        for n, value in enumerate(values):
            self._note("arguments", (caller, name, n, shape_of(value)), (caller, name, n), value)
            self._paths.look_at(value)
        outer = next((given for f, given in reversed(self._active) if f.f_code is code), None)
        if outer and name.isidentifier() and all(map(_are_the_same, outer, values)):
            self._note("repeated", name, (caller, name))
        self._active.append((frame, values))
        self._quiet = name in self._passed_over

    def _caller(self, frame: FrameType) -> Line:
        caller = frame.f_back
        while caller and caller.f_code.co_filename not in self._files:
            caller = caller.f_back
        return (caller.f_code.co_filename, caller.f_lineno) if caller else ("", 0)

    def _within(self, frame: FrameType, event: str, result: Any) -> Any:
        code = frame.f_code
        if event == "line" and len(self._shown) < MOST_SHOWN:
            self._show(frame)
        if event != "return":
            return self._within
        has_raised = code.co_code[frame.f_lasti] not in _RETURNS
        self._log.ended(frame, result, len(self._shown), has_raised=has_raised)
        if self._active and self._active[-1][0] is frame:
            self._active.pop()
            self._quiet = False
            details = self._caller(frame), code.co_name, (code.co_filename, frame.f_lineno)
            if not has_raised:
                self._note("results", (details, shape_of(result)), details, result)
            if self._active:
                for value in self._active[-1][1]:
                    self._paths.look_at(value)
        return self._within

    def _show(self, frame: FrameType) -> None:
        local = [(name, value) for name, value in frame.f_locals.items() if name.isidentifier()]
        shown = [f"{n} = {_shortened(v)}" for n, v in local[:8] if shape_of(v) != Shape.FUNCTION]
        line = ((frame.f_code.co_filename, frame.f_lineno), self._paths.current, shown)
        if self._shown[-1:] != [line]:
            self._shown.append(line)
