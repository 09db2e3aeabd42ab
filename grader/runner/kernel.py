"""Linux: Landlock decides which files a process may use, and seccomp which system calls."""

import ctypes
import errno
import os
import resource
import signal
from collections.abc import Sequence

from landlockpy import AccessFS, LandlockError, Ruleset
from seccompy import Action, ArgCmp, CmpOp, Filter, SeccompError

_PR_SET_PDEATHSIG = 1
_F_GETFL = 3  # fcntl's later commands can have the kernel signal another process

# All that a computation needs. There is no socket, fork, exec, ptrace, chmod or setrlimit here.
_CALLS = """
    read write readv writev pread64 lseek close dup dup2 dup3 getdents64 getcwd readlink readlinkat
    fstat stat lstat newfstatat statx access faccessat faccessat2 unlink unlinkat ftruncate
    mmap munmap mremap mprotect madvise brk futex sched_yield sched_getaffinity getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday getrusage times clock_nanosleep nanosleep pause
    poll ppoll select pselect6 getpid getppid gettid getuid geteuid getgid getegid uname
""".split()  # noqa: SIM905


def native_libraries() -> list[str]:
    """Where the shared libraries behind Python's extension modules are."""
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            folders = {os.path.dirname(line[line.find("/") :]) for line in maps if ".so" in line}
    except OSError:
        return []
    return [*folders, "/etc/ld.so.cache"]


def confine(readable: Sequence[str], scratch: str, file_bytes: int) -> int:
    """Apply both layers, for good. Gives the number that this kernel accepted."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    return _limit_files(readable, scratch) + _limit_calls()


def _limit_files(readable: Sequence[str], scratch: str) -> bool:
    read = AccessFS.READ_FILE | AccessFS.READ_DIR
    write = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    try:
        with Ruleset() as rules:
            for path in readable:
                rules.allow_path(path, read if os.path.isdir(path) else AccessFS.READ_FILE)
            rules.allow_path(os.path.dirname(os.__file__), AccessFS.READ_DIR)
            rules.allow_path(os.devnull, write)
            rules.allow_path(scratch, read | write | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE)
            rules.restrict()
    except (LandlockError, OSError):
        return False
    return True


def _limit_calls() -> bool:
    rules = Filter(default=Action.ERRNO | errno.EPERM)

    def allow(name: str, *conditions: ArgCmp) -> None:
        try:  # noqa: SIM105
            rules.allow(name, args=conditions)
        except ValueError:
            pass  # this processor has no such call

    try:
        for name in _CALLS:
            allow(name)
        for name, flags in (("open", 1), ("openat", 2)):
            # Early Landlock lets a file be truncated as it is opened for reading.
            allow(name, ArgCmp(flags, CmpOp.MASKED_EQ, 0, os.O_TRUNC))
            for mode in (os.O_WRONLY, os.O_RDWR):
                allow(name, ArgCmp(flags, CmpOp.MASKED_EQ, mode, os.O_ACCMODE))
        allow("fcntl", ArgCmp(1, CmpOp.LE, _F_GETFL))
        allow("kill", ArgCmp(0, CmpOp.EQ, os.getpid()))
        allow("tgkill", ArgCmp(0, CmpOp.EQ, os.getpid()))
        rules.load()
    except (SeccompError, OSError):
        return False
    return True
