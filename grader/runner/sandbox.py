"""Starts children, and sees to it that no process or file outlives the grader."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO, Any, Self

from grader.common.errors import GraderError
from grader.runner.child import Child

CAN_FORK = sys.platform == "linux"  # macOS forks unsafely, and Windows not at all
RUNNER = "grader.runner.worker"
CHECKER = "grader.typecheck.worker"

_BOOT = (
    "import sys; sys.path += sys.argv[3:]; "
    "from grader.runner.serve import main; main(*sys.argv[1:3])"
)
Started = tuple[int, list[IO[bytes]], Callable[[], int]]  # pid, pipes, a wait for its status


class Sandbox:
    """A source of children. On Linux they are forked from a process with their imports made."""

    def __init__(self, *ready: str, user: int | None = None) -> None:
        """Start loading the workers in `ready` now, while the caller does something else.

        Root may name a `user`, by number, to run submissions as.
        """
        self.user = user
        self.folder = os.path.join(tempfile.gettempdir(), f"grader-{os.urandom(8).hex()}")
        janitor = str(Path(__file__).with_name("janitor.py"))
        self._janitor = _python([janitor, self.folder], stdin=subprocess.PIPE, bufsize=0)
        os.mkdir(self.folder, 0o700)
        if user is not None:
            os.chmod(self.folder, 0o711)  # so that it can reach its scratch folder
        self._servers: dict[str, tuple[subprocess.Popen[bytes], socket.socket]] = {}
        self._turns: dict[str, Lock] = defaultdict(Lock)  # for each server, one request at a time
        self._closed = False
        if CAN_FORK:
            for worker in ready:
                self._server(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._closed = True
        for worker in list(self._servers):
            self._retire(worker)
        shutil.rmtree(self.folder, ignore_errors=True)
        self._janitor.communicate()

    def start(self, worker: str, memory: int) -> Child:
        """A new child that serves the module `worker`, with an empty scratch folder."""
        scratch = os.path.join(self.folder, os.urandom(8).hex())
        try:
            with self._turns[worker]:
                if self._closed:
                    raise GraderError("the grader is stopping")
                os.mkdir(scratch, 0o700)
                if self.user is not None and worker == RUNNER:
                    shutil.chown(scratch, self.user, self.user)
                pid, pipes, wait = self._fork(worker) if CAN_FORK else self._spawn(worker)
                self._tell_janitor("+", pid)
        except (OSError, ValueError) as error:
            self._retire(worker)
            raise GraderError(
                f"could not start a child process: {self._cause(worker) or error}"
            ) from error

        def end() -> int:
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            try:
                self._tell_janitor("-", pid)
                with self._turns[worker]:
                    return wait()
            except (OSError, ValueError) as error:
                self._retire(worker)
                raise GraderError(f"lost touch with a child process: {error}") from error
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

        return Child(pid, pipes, scratch, memory, end)

    def _log(self, worker: str) -> Path:
        return Path(self.folder, f"{worker}.log")

    def _cause(self, worker: str) -> str:
        """The last thing that a worker's server said, if it failed to start."""
        try:
            said = self._log(worker).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""
        return said.strip().rpartition("\n")[2]

    def _tell_janitor(self, sign: str, pid: int) -> None:
        assert self._janitor.stdin
        self._janitor.stdin.write(f"{sign}{pid}\n".encode("ascii"))

    def _launch(self, worker: str, mode: str, **streams: Any) -> subprocess.Popen[bytes]:
        home = str(Path(__file__).parents[2])
        libraries = [path for path in sys.path[1:] if os.path.isabs(path)]
        return _python(["-c", _BOOT, worker, mode, "<libraries>", home, *libraries], **streams)

    def _spawn(self, worker: str) -> Started:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self._launch(worker, "once", **streams)
        pipes = [pipe for pipe in (process.stdin, process.stdout, process.stderr) if pipe]
        return process.pid, pipes, process.wait

    def _server(self, worker: str) -> socket.socket:
        if worker not in self._servers:
            ours, theirs = socket.socketpair()
            with theirs, self._log(worker).open("wb") as log:
                self._servers[worker] = self._launch(worker, "fork", stdin=theirs, stderr=log), ours
        return self._servers[worker][1]

    def _retire(self, worker: str) -> None:
        if worker in self._servers:
            process, control = self._servers.pop(worker)
            control.close()
            process.kill()
            process.wait()

    def _fork(self, worker: str) -> Started:
        assert sys.platform != "win32"
        control = self._server(worker)
        (listen, ask), (hear, reply), (read, write) = os.pipe(), os.pipe(), os.pipe()
        pipes: list[IO[bytes]] = [open(ask, "wb"), open(hear, "rb"), open(read, "rb")]  # noqa: SIM115
        try:
            socket.send_fds(control, [b"fork"], [listen, reply, write])
        finally:
            for pipe in (listen, reply, write):
                os.close(pipe)
        pid = int(control.recv(64))

        def wait() -> int:
            control.sendall(b"%d" % pid)
            return int(control.recv(64))

        return pid, pipes, wait


def _python(args: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """This interpreter, with nothing of the user's settings, out of reach of their Ctrl-C."""
    needed = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
    environment = {name: os.environ[name] for name in needed if name in os.environ}
    return subprocess.Popen(
        # On Windows a virtual environment's python.exe is only a launcher, with another pid.
        [getattr(sys, "_base_executable", sys.executable), "-S", "-s", "-P", "-Xutf8", *args],
        env={**environment, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"},
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options},
    )
