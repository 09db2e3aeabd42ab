"""Confinement of the current process, with the best that the system has."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

if sys.platform == "linux":
    from grader.runner import kernel, unprivileged

MAX_FILE_BYTES = 1 << 20
STANDARD_PATHS = sys.path.index("<libraries>") if "<libraries>" in sys.path else len(sys.path)

_FORBIDDEN_EVENTS = (
    "socket.",
    "subprocess.",
    "ctypes.",
    "winreg.",
    "_winapi.",
    "shutil.",
    "sqlite3.",
    "os.",
)


def _standard_library() -> list[str]:
    """Paths that cover Python's own library, and no installed package or checkout."""
    standard = [os.path.realpath(path) for path in sys.path[:STANDARD_PATHS]]
    installed = [*sys.path[STANDARD_PATHS:], *site.getsitepackages(), sysconfig.get_path("purelib")]
    hidden = {os.path.realpath(path) for path in installed} - set(standard)

    def without_hidden(path: str) -> Iterator[str]:
        if any(other.startswith(path + os.sep) for other in hidden):
            for entry in os.scandir(path):
                if not entry.is_symlink():
                    yield from without_hidden(entry.path)
        elif path not in hidden and os.path.exists(path):
            yield path

    native = kernel.native_libraries() if sys.platform == "linux" else []
    outside = [p for p in native if not any(f"{p}/".startswith(f"{h}/") for h in hidden)]
    return sorted({path for root in (*standard, *outside) for path in without_hidden(root)})


class Confinement:
    """Allows reading Python's library and writing in a scratch folder, and little else."""

    def __init__(self) -> None:
        self.readable = _standard_library()
        if sys.platform == "linux":
            self.jail = kernel.Jail(self.readable)

    def enter(
        self,
        libraries: Sequence[str],
        scratch: str,
        memory: int,
        use_kernel: bool,
        user: int | None,
    ) -> str:
        """Confine this process for good, as `user` if that is given. Gives the level."""
        if sys.platform != "win32":  # the parent also watches memory, on every system
            import resource

            for kind, cap in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
                with suppress(ValueError, OSError):
                    resource.setrlimit(kind, (cap, cap))
        layers = 0
        if sys.platform == "linux" and use_kernel:
            layers += self.jail.limit_files(libraries, scratch, MAX_FILE_BYTES)
        if sys.platform == "linux" and user is not None:
            unprivileged.become(user, libraries)
        if sys.platform == "linux" and use_kernel:
            layers += self.jail.limit_calls()
        if layers < 2:
            _audit([*self.readable, *libraries], os.path.realpath(scratch))
        return ("basic", "partial", "full")[layers]


def _audit(readable: Sequence[str], scratch: str) -> None:
    """Refuse the same things inside the interpreter. This stops accidents, not attackers."""
    for_writing = (scratch + os.sep, os.path.realpath(os.devnull) + os.sep)
    for_reading = (*for_writing, *(os.path.realpath(path) + os.sep for path in readable))

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int):
            writes = args[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC)
            path = os.path.realpath(os.fsdecode(args[0])) + os.sep
            if not path.startswith(for_writing if writes else for_reading):
                raise PermissionError(f"a submission may not open {args[0]!r}")
        elif event.startswith(_FORBIDDEN_EVENTS) and event != "os.listdir":
            raise PermissionError(f"a submission may not use {event}")

    sys.addaudithook(hook)
