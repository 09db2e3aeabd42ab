"""Linux: Landlock decides which files a process may use, and seccomp which system calls."""

import ctypes
import errno
import os
import resource
import signal
from collections.abc import Iterable
from contextlib import suppress

from landlockpy import AccessFS, Ruleset
from seccompy import Action, ArgCmp, CmpOp, Filter, SeccompError

_PR_SET_PDEATHSIG = 1
_F_GETFL = 3  # fcntl's later commands can have the kernel signal another process
_READ_FILE = AccessFS.READ_FILE
_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_WRITE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_prctl = ctypes.CDLL(None).prctl
vars(os).setdefault("O_PATH", 0o10000000)  # Landlock needs it, and some builds of conda lack it

# All that a computation needs. There is no socket, fork, exec, ptrace, chmod or setrlimit here.
_CALLS = """
    read write readv writev pread64 lseek close dup dup2 dup3 getdents64 getcwd readlink readlinkat
    fstat stat lstat newfstatat statx access faccessat faccessat2 unlink unlinkat ftruncate
    mmap munmap mremap mprotect madvise brk futex sched_yield sched_getaffinity getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday getrusage times clock_nanosleep nanosleep pause
    poll ppoll select pselect6 getpid getppid gettid getuid geteuid getgid getegid uname
"""
_SIGNALLING = ("kill", "tgkill")  # allowed only at oneself


def native_libraries() -> list[str]:
    """Where the shared libraries behind Python's extension modules are."""
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            folders = {os.path.dirname(line[line.find("/") :]) for line in maps if ".so" in line}
    except OSError:
        return []
    return [*folders, "/etc/ld.so.cache"]


class Jail:
    """The rules that each child enters. Each method gives whether the kernel took its layer."""

    def __init__(self, readable: Iterable[str]) -> None:
        """This much is prepared once, before forking."""
        self._readable = {path: _READ if os.path.isdir(path) else _READ_FILE for path in readable}
        self._calls: Filter | None = None
        with suppress(Exception):  # whatever the reason, the level that is reported will show it
            self._calls = _call_rules()

    def limit_files(self, libraries: Iterable[str], scratch: str, file_bytes: int) -> bool:
        """The ruleset is made here. One from before the fork would gain every child's folder."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
        with suppress(Exception), Ruleset() as rules:
            for path, access in (self._readable | dict.fromkeys(libraries, _READ)).items():
                with suppress(FileNotFoundError, PermissionError):
                    rules.allow_path(path, access)
            rules.allow_path(os.path.dirname(os.__file__), AccessFS.READ_DIR)
            rules.allow_path(os.devnull, _WRITE)
            rules.allow_path(scratch, _READ | _WRITE | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE)
            rules.restrict()
            return True
        return False

    def limit_calls(self) -> bool:
        """This comes last, as it forbids the calls that set the other limits."""
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if self._calls:
            with suppress(SeccompError, OSError):
                others = Filter(default=Action.ALLOW)
                for name in _SIGNALLING:
                    others.errno(name, errno.EPERM, args=[ArgCmp(0, CmpOp.NE, os.getpid())])
                others.load()
                self._calls.load()
                return True
        return False


def _call_rules() -> Filter:
    rules = Filter(default=Action.ERRNO | errno.EPERM)

    def allow(name: str, *conditions: ArgCmp) -> None:
        with suppress(ValueError):  # this processor may have no such call
            rules.allow(name, args=conditions)

    for name in (*_CALLS.split(), *_SIGNALLING):
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Early Landlock lets a file be truncated as it is opened for reading.
        allow(name, ArgCmp(flags, CmpOp.MASKED_EQ, 0, os.O_TRUNC))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, ArgCmp(flags, CmpOp.MASKED_EQ, mode, os.O_ACCMODE))
    allow("fcntl", ArgCmp(1, CmpOp.LE, _F_GETFL))
    _ = rules.program  # compiled now, rather than in every child
    return rules
