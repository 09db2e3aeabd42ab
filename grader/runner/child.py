"""The parent's end of the conversation. Nothing that a child sends is trusted."""

import json
import marshal
import os
import queue
import re
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import IO, Any, NoReturn

from grader.common.errors import GraderError
from grader.common.text import brief, harmless, unix_lines
from grader.evidence.model import Failure, Frame, Kind
from grader.runner import meter

KEPT_OUTPUT = 2048  # bytes from each end
MAX_REPLY = 4 << 20
MAX_FILES = 100
WAIT_SECONDS = 4.0  # how long a call may spend asleep, if its CPU limit is shorter
FORGED = "It wrote to the grader's result channel, so no answer can be trusted."
_POLL = 0.05
_FRAME = re.compile(rb'File "([^"\n]{1,80})", line (\d{1,9}) in ([^\n]{1,80})')


class Stopped(Exception):
    """The child has ended, or been ended. The failure's frames are its stack, outermost first."""

    def __init__(self, kind: Kind, message: str, stack: tuple[Frame, ...] = ()) -> None:
        self.failure = Failure(kind, message, got="no result", frames=stack)


def _was_ended_from_outside(status: int) -> bool:
    """For a child that left no last words, as one that crashes or exits by itself does."""
    if sys.platform == "win32":
        return status < 0xC000_0000  # the codes of crashes begin there
    return -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU)


class Child:
    """A child process that answers one request at a time, within limits."""

    def __init__(
        self, pid: int, pipes: list[IO[bytes]], scratch: str, memory: int, end: Callable[[], int]
    ) -> None:
        self.pid, self.scratch, self.memory = pid, scratch, memory
        self.status: int | None = None
        self.spent = 0.0  # CPU seconds, on the last request
        self.printed = 0  # bytes, in all
        self.last_line = ""  # of those printed during the last request that was answered
        self._head = self._tail = b""
        self._end = end
        self._requests, replies, output = pipes
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._readers = [
            Thread(target=self._read_replies, args=[replies], daemon=True),
            Thread(target=self._read_output, args=[output], daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    def ask(self, verb: str, *arguments: Any, seconds: float) -> Any:
        """The reply to one request, within `seconds` of CPU time. Otherwise raises Stopped."""
        ticket = os.urandom(8).hex().encode("ascii")
        request = marshal.dumps((ticket, verb, arguments))
        start = meter.cpu_seconds(self.pid)
        self.spent, self.last_line = 0.0, ""
        with suppress(OSError):  # a dead child shows as the end of its replies
            self._requests.write(len(request).to_bytes(4) + request)
            self._requests.flush()
        line = self._await(start, seconds)
        self.spent = max(self.spent, meter.cpu_seconds(self.pid) - start)
        if line.startswith(ticket):
            with suppress(ValueError, TypeError, RecursionError):
                reply, last_line = json.loads(line[len(ticket) :])
                self.last_line = brief(last_line)
                return reply
        stack = self._last_words(line)
        status = self.close()
        fatal = line.startswith((b"Fatal", b"Windows fatal"))
        if line and not stack and not fatal:
            raise Stopped(Kind.CHANNEL, FORGED)
        if not line and _was_ended_from_outside(status):
            raise GraderError("something else ended the code's process, perhaps for want of memory")
        if fatal or not 0 <= status <= 255:
            raise Stopped(
                Kind.CRASH, f"It crashed the Python interpreter (status {status}).", stack
            )
        message = f"It made Python exit, with os._exit({status}). Return a result."
        raise Stopped(Kind.EXIT, message, stack)

    def _await(self, start: float, seconds: float) -> bytes:
        asleep, deadline = 0.0, time.monotonic() + 60 + 40 * seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return self._lines.get(timeout=_POLL)
            before, self.spent = self.spent, meter.cpu_seconds(self.pid) - start
            memory, waiting = meter.usage(self.pid)
            asleep += _POLL * (self.spent == before if waiting is None else waiting)
            if memory > self.memory:
                self._stop(Kind.MEMORY, self.out_of_memory)
            if self.spent > seconds:
                message = f"It did not finish within its time limit, {seconds:.1f} s of CPU."
                growing = f" Its memory had grown to {memory >> 20} MB."
                self._stop(Kind.TIME, message + (growing if memory > self.memory // 8 else ""))
            if asleep > max(seconds, WAIT_SECONDS):
                message = "It passed the time limit while asleep or waiting, not computing."
                self._stop(Kind.SLEEP, message)
            if len(os.listdir(self.scratch)) > MAX_FILES:
                self._stop(Kind.FILES, f"It made more than {MAX_FILES} files.")
        self.close()
        raise GraderError("the machine was too busy to run the code")

    @property
    def out_of_memory(self) -> str:
        return f"It ran out of memory: the limit is {self.memory >> 20} MB."

    def _stop(self, kind: Kind, message: str) -> NoReturn:
        if sys.platform != "win32":
            os.kill(self.pid, signal.SIGUSR1)
        stack = self._last_words(b"")
        self.close()
        raise Stopped(kind, message, stack)

    def _last_words(self, text: bytes) -> tuple[Frame, ...]:
        """The stack that a dying child writes, innermost first, on its way out."""
        with suppress(queue.Empty):
            for _ in range(1500):
                if not (line := self._lines.get(timeout=0.5)):
                    break
                text += line[:300]
        found = reversed(_FRAME.findall(text))
        return tuple(Frame(f.decode("latin-1"), int(n), g.decode("latin-1")) for f, n, g in found)

    def close(self) -> int:
        """End the child, if it has not ended. Gives its exit status."""
        if self.status is None:
            self.status = self._end()
            with suppress(OSError):
                self._requests.close()
            self._readers[1].join(timeout=2)
        return self.status

    @property
    def output(self) -> str:
        """The start and the end of what the child printed, safe to show."""
        cut = self.printed - len(self._head) - len(self._tail)
        gap = f"\n[... {cut:,} bytes left out ...]\n".encode("ascii") if cut else b""
        return harmless(unix_lines((self._head + gap + self._tail).decode("utf-8", "replace")))

    def _read_replies(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(OSError):
            room = 8 * MAX_REPLY
            while room > 0 and (line := pipe.readline(MAX_REPLY)):
                self._lines.put(line)
                room -= len(line) + 100
        self._lines.put(b"")
        self._lines.put(b"")  # once for `ask`, and once for `_last_words`

    def _read_output(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(OSError):
            while chunk := os.read(pipe.fileno(), 1 << 16):
                room = KEPT_OUTPUT - len(self._head)
                self._head += chunk[:room]
                self._tail = (self._tail + chunk[room:][-KEPT_OUTPUT:])[-KEPT_OUTPUT:]
                self.printed += len(chunk)
