"""One module of a submission, loaded in its own child, and calls to its functions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from types import CodeType
from typing import Any, Self

from grader.common.errors import GraderError
from grader.common.text import brief
from grader.evidence.model import Failure, Frame, Kind, Settings
from grader.evidence.values import Other
from grader.runner import meter
from grader.runner.child import FORGED, Stopped
from grader.runner.sandbox import RUNNER, Sandbox
from grader.syntax.dialect import too_new

USE_KERNEL = True
Request = tuple[str, str, tuple[object, ...]]  # a module, one of its functions, and arguments
Modules = Mapping[str, CodeType | None]  # None for one that must not be found


@dataclass(frozen=True)
class Reply:
    """What came of one request. In `value`, as in arguments, a list stands for a PList."""

    value: object = None
    asked: tuple[object, ...] = ()  # what a function argument was called with
    failure: Failure | None = None  # why there is no value. Its frames are the whole stack
    steps: int = 0  # of Python, where they were counted
    notes: object = None  # on a call that was watched, as the child wrote them


class Session:
    """A confined child. After a reply with a failure it may be dead: see `alive`."""

    def __init__(self, sandbox: Sandbox, settings: Settings) -> None:
        memory = settings.memory_mb << 20
        self.child = child = sandbox.start(RUNNER, memory)
        try:
            limits = (memory, settings.imports, list(too_new(settings.python)), USE_KERNEL)
            self.isolation: str = child.ask(
                "set_up", child.scratch, *limits, sandbox.user, seconds=60
            )
        except Stopped as stop:
            reason = brief(child.output.strip().rpartition("\n")[2]) or stop.failure.message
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

    def load(self, modules: Modules, name: str, seconds: float) -> Reply:
        """Import the module `name`."""
        return self._request("load", dict(modules), name, seconds=seconds)

    def call(self, request: Request, seconds: float, indexed: bool, most_walking: float) -> Reply:
        """Call a function of a loaded module.

        If `indexed`, long PLists are not walked, and it stalls once that has saved `most_walking`.
        """
        return self._request("call", *request, indexed, most_walking, seconds=seconds)

    def call_within(
        self, steps: int, patches: Mapping[str, CodeType] | None, request: Request, seconds: float
    ) -> Reply:
        """Call a function for so many steps. Each of any `patches` is run after its module."""
        return self._outcome("call_within", steps, patches, request, seconds=seconds)

    def watch(
        self,
        steps: int,
        request: Request,
        files: Sequence[str],
        passed_over: Sequence[str],
        seconds: float,
    ) -> Reply:
        """Call a function for so many steps, with a `Watcher`."""
        return self._outcome("watch", steps, request, files, passed_over, seconds=seconds)

    def mute(self) -> None:
        """Make `print` do nothing from now on."""
        with suppress(Stopped):  # the next request will fail in the same way
            self.child.ask("mute", seconds=60)

    def _request(self, verb: str, *arguments: object, seconds: float) -> Reply:
        reply = self._outcome(verb, *arguments, seconds=seconds)
        if reply.failure and _may_be_for_want_of_memory(reply.failure):
            ceiling = meter.memory_ceiling()
            if ceiling < self.child.memory:
                raise GraderError(
                    f"this shell limits memory to {int(ceiling) >> 20} MB, and the course allows "
                    f"{self.child.memory >> 20} MB. See `ulimit -a`"
                )
        return reply

    def _outcome(self, verb: str, *arguments: object, seconds: float) -> Reply:
        try:
            reply = self.child.ask(verb, *arguments, seconds=seconds)
        except Stopped as stop:
            return Reply(failure=stop.failure)
        try:
            measured = Reply(steps=int(reply.get("steps", 0)), notes=reply.get("notes"))
            if "error" not in reply:
                asked = tuple(map(unpacked, reply["asked"]))
                return replace(measured, value=unpacked(reply["value"]), asked=asked)
            stack = (Frame(brief(f), int(n or 0), brief(name)) for f, n, name in reply["frames"])
            failure = self._raised(brief(reply["error"], 80), brief(reply["text"]))
            return replace(measured, failure=replace(failure, frames=tuple(stack)))
        except Exception:  # whatever is wrong with the reply, it is the submission's doing
            self.child.close()
            return Reply(failure=Failure(Kind.CHANNEL, FORGED, got="no result"))

    def _raised(self, error: str, text: str) -> Failure:
        """Words for an exception. `got` is its name."""
        kind, message = {
            "MemoryError": (Kind.MEMORY, self.child.out_of_memory),
            "RecursionError": (
                Kind.RECURSION,
                "RecursionError: it went more than about 1,000 calls deep.",
            ),
            "SystemExit": (
                Kind.EXIT,
                f"It made Python exit, with sys.exit({text}). Return a result.",
            ),
            "TooMuchWalking": (Kind.STALL, "It takes more steps than fit in its time limit."),
            "TooBig": (Kind.TOO_BIG, "Its result is endless or far too large."),
            "undefined": (Kind.NOT_STARTED, f"There is no function named `{text}`."),
            "NotImplementedError": (
                Kind.UNWRITTEN,
                "It reached code that is not written yet (NotImplementedError).",
            ),
        }.get(error, (Kind.EXCEPTION, f"It raised {f'{error}: {text}'.rstrip(': .')}."))
        if error == "PermissionError":
            message += " A submission may not use files, the network or other programs."
        got = error if error.endswith("Error") else "no result"
        return Failure(kind, message, got=got, raised=f"{error}: {text}")


def _may_be_for_want_of_memory(failure: Failure) -> bool:
    return failure.kind in (Kind.MEMORY, Kind.CRASH, Kind.EXIT) or failure.got == "SystemError"


def _are_pairs(items: Any) -> bool:
    pairs = set(map(type, items)) == {list} and set(map(len, items)) == {2}
    return pairs and set(map(type, chain.from_iterable(items))) == {int}


def unpacked(data: Any, depth: int = 0) -> object:
    """A value that a child has packed."""
    if data is None or isinstance(data, int):
        return data
    if depth > 8:
        raise ValueError("nested too deeply")
    if isinstance(data, list):
        pair = len(data) == 2 and type(data[0]) is type(data[1]) is int
        return tuple(data) if pair else tuple(unpacked(part, depth + 1) for part in data)
    if "plist" in data and _are_pairs(data["plist"]):  # by far the commonest case
        return list(map(tuple, data["plist"]))
    if "plist" in data:
        return [unpacked(part, depth + 1) for part in data["plist"]]
    return Other(brief(data["type"], 80), brief(data["text"]))
