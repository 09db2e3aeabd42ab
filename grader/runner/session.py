"""One module of a submission, loaded in its own child, and calls to its functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any, Self

from grader.errors import GraderError
from grader.model import Settings
from grader.runner.child import Stopped, Trouble
from grader.runner.sandbox import RUNNER, Sandbox
from grader.text import brief
from grader.values import Other

USE_KERNEL = True
Modules = Mapping[str, CodeType | None]  # None for one that must not be found


@dataclass(frozen=True)
class Outcome:
    """What came of one request. In `value`, as in arguments, a list stands for a PList."""

    value: object = None
    asked: tuple[object, ...] = ()  # what a function argument was called with
    seconds: float = 0.0
    trouble: Trouble | None = None


class Session:
    """A confined child. After an outcome with trouble it may be dead: see `alive`."""

    def __init__(self, sandbox: Sandbox, settings: Settings, mute: bool = False) -> None:
        memory = settings.memory_mb << 20
        self.child = child = sandbox.start(RUNNER, memory)
        try:
            arguments = (child.scratch, memory, settings.imports, USE_KERNEL, mute)
            self.isolation: str = child.ask("set_up", *arguments, seconds=60)
        except Stopped as stop:
            reason = brief(child.output) or stop.trouble.kind
            raise GraderError(f"a child process failed to start: {reason}") from None
        if settings.require_isolation and self.isolation != "full":
            child.close()
            raise GraderError(f"full isolation is required, and here it is {self.isolation}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.child.close()

    @property
    def alive(self) -> bool:
        return self.child.status is None

    def load(self, modules: Modules, name: str, seconds: float) -> Outcome:
        """Import the module `name`."""
        return self._request("load", dict(modules), name, seconds=seconds)

    def call(self, module: str, function: str, args: Sequence[object], seconds: float) -> Outcome:
        """Call a function of a loaded module."""
        return self._request("call", module, function, tuple(args), seconds=seconds)

    def _request(self, verb: str, *arguments: object, seconds: float) -> Outcome:
        try:
            reply = self.child.ask(verb, *arguments, seconds=seconds)
        except Stopped as stop:
            if stop.trouble.kind == "starved":
                raise GraderError("the machine was too busy to run the code") from None
            return Outcome(seconds=self.child.spent, trouble=stop.trouble)
        try:
            if "error" not in reply:
                asked = tuple(map(_value, reply["asked"]))
                return Outcome(_value(reply["value"]), asked, self.child.spent)
            stack = tuple((brief(f), int(n or 0), brief(name)) for f, n, name in reply["frames"])
            trouble = Trouble(brief(reply["error"], 80), brief(reply["text"]), stack)
        except Exception:  # whatever is wrong with the reply, it is the submission's doing
            self.child.close()
            trouble = Trouble("channel")
        return Outcome(seconds=self.child.spent, trouble=trouble)


def _value(data: Any, depth: int = 0) -> object:
    if data is None or isinstance(data, int):
        return data
    if depth > 8:
        raise ValueError("nested too deeply")
    if isinstance(data, list):
        pair = len(data) == 2 and type(data[0]) is type(data[1]) is int
        return tuple(data) if pair else tuple(_value(part, depth + 1) for part in data)
    if "plist" in data:
        return [_value(part, depth + 1) for part in data["plist"]]
    return Other(brief(data["type"], 80), brief(data["text"]))
