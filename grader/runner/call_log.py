"""In the child: writes down the calls of named functions, as a tree. It judges nothing."""

from types import FrameType
from typing import Any

from grader.runner import wire

_MOST_CALLS = 1500
_MOST_CHARACTERS = 1_000_000  # in all their arguments and results
_MOST_ARGUMENTS = 3
Line = tuple[str, int]


class CallLog:
    """`notes.LoggedCall` says what each entry holds. Once the log is full, nothing is added."""

    def __init__(self) -> None:
        self.calls: list[dict[str, object]] = []
        self._running: list[tuple[FrameType, int]] = []
        self._room = _MOST_CHARACTERS

    @property
    def _is_full(self) -> bool:
        return len(self.calls) >= _MOST_CALLS or self._room <= 0

    def _packed(self, value: Any) -> object:
        try:
            packed = wire.pack(value)
        except wire.TooBig:
            self._room = 0
            return None
        self._room -= len(str(packed))
        return packed

    def began(self, frame: FrameType, caller: Line, step: int, *, is_followed: bool) -> None:
        """Note a call. Unless it `is_followed`, the calls that it makes count as its caller's."""
        if self._is_full:
            return
        code = frame.f_code
        names = code.co_varnames[: min(code.co_argcount, _MOST_ARGUMENTS)]
        self.calls.append(
            {
                "function": code.co_qualname,
                "parent": self._running[-1][1] if self._running else None,
                "caller": caller,
                "step": step,
                "arguments": [self._packed(frame.f_locals.get(name)) for name in names],
            }
        )
        if is_followed:
            self._running.append((frame, len(self.calls) - 1))

    def ended(self, frame: FrameType, result: Any, step: int, *, has_raised: bool) -> None:
        if not self._running or self._running[-1][0] is not frame:
            return
        _, number = self._running.pop()
        self.calls[number]["left_at"] = place = frame.f_code.co_filename, frame.f_lineno
        if has_raised or self._is_full:
            return
        packed = self._packed(result)
        if not self._is_full:
            self.calls[number]["ending"] = (step, place, packed)
