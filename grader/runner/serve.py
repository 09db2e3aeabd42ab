"""The child's end of the conversation, and the process from which children are forked.

A request is a marshalled `(ticket, verb, arguments)`, which is safe in this direction only.
A reply is one line: the ticket, then JSON for the result and the last line that was printed.
"""

import faulthandler
import gc
import io
import json
import marshal
import os
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn

Verbs = Mapping[str, Callable[..., object]]


class _Output(io.FileIO):
    """The pipe for what is printed. It remembers the end of that."""

    end = b""

    def write(self, data: Any) -> int:
        self.end = (self.end + bytes(data[-400:]))[-400:]
        return super().write(data)

    def take_last_line(self) -> str:
        text, self.end = self.end.decode("utf-8", "replace"), b""
        return text.strip().rpartition("\n")[2]


def main(worker: str, mode: str) -> None:
    """Load the module `worker`, then serve it once, or fork a server for each request."""
    gc.disable()
    verbs: Verbs = import_module(worker).VERBS
    gc.freeze()  # or every child's collector would touch, and so copy, all these pages
    gc.enable()
    if mode == "fork":
        _fork_on_request(verbs)
    else:
        _serve(verbs, os.dup(0), os.dup(1), os.dup(2))


def _fork_on_request(verbs: Verbs) -> None:
    """This process never sees a submission, so a child inherits nothing from another."""
    assert sys.platform != "win32"
    control = socket.socket(fileno=os.dup(0))
    while True:
        message, pipes, _, _ = socket.recv_fds(control, 64, 3)
        if not message:
            os._exit(0)
        if pipes:
            if (answer := os.fork()) == 0:
                control.close()
                _serve(verbs, *pipes)
            for pipe in pipes:
                os.close(pipe)
        else:
            answer = os.waitstatus_to_exitcode(os.waitpid(int(message), 0)[1])
        control.sendall(b"%d" % answer)


def _serve(verbs: Verbs, requests: int, replies: int, output: int) -> NoReturn:
    leave, dumps = os._exit, json.JSONEncoder(check_circular=False).encode

    def last_words(status: int, frame: FrameType | None = None) -> NoReturn:
        """Say where the code was, in the format that faulthandler uses for a crash."""
        frame = frame or sys._getframe()
        while frame:
            code = frame.f_code
            where = f'  File "{code.co_filename}", line {frame.f_lineno} in {code.co_name}\n'
            os.write(replies, where.encode("utf-8", "replace"))
            frame = frame.f_back
        try:
            printer.flush()
        finally:
            leave(status)

    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        pipe = _Output(output, "wb")
        printer = io.TextIOWrapper(io.BufferedWriter(pipe), "utf-8", "replace")
        sys.stdout = sys.stderr = printer
        os._exit = last_words
        faulthandler.enable(replies)
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, last_words)
            faulthandler.register(signal.SIGUSR1, replies, chain=True)  # works inside C code too
        with open(requests, "rb") as reader, open(replies, "wb", closefd=False) as writer:
            while size := int.from_bytes(reader.read(4)):
                ticket, verb, arguments = marshal.loads(reader.read(size))
                result = verbs[verb](*arguments)
                try:  # noqa: SIM105
                    printer.flush()
                except (OSError, ValueError):
                    pass  # the code has closed its own output
                reply = dumps([result, pipe.take_last_line()])
                writer.write(b"%s%s\n" % (ticket, reply.encode("ascii")))
                writer.flush()
    except BaseException as error:
        os.write(output, ascii(error)[:500].encode("ascii"))
    finally:
        leave(70)
