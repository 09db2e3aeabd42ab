"""How much a process has used, and how fast this machine is."""

import math
import mmap
import sys
import time
from functools import cache
from typing import NamedTuple

from pyrsistent import plist

LINUX = sys.platform == "linux"
_NOT_ITS_OWN_WAIT = b"RDTt"  # the states: running, waiting for the disk, and stopped from outside
_STANDARD_WALK = 0.0022  # seconds, on a machine where the plain 50x50 search takes 9 s


class Usage(NamedTuple):
    """A process at one moment."""

    memory: int
    waiting: bool | None  # None where the system does not say


def cpu_seconds(pid: int) -> float:
    """The CPU time that a process has used, or 0 if it has gone."""
    if sys.platform == "linux" and LINUX:
        try:
            return time.clock_gettime(~pid << 3 | 2)  # the kernel's id for that process's clock
        except OSError:
            return 0.0
    import psutil

    try:
        return float(sum(psutil.Process(pid).cpu_times()[:2])) * _psutil_correction()
    except psutil.Error:
        return 0.0


@cache
def _psutil_correction() -> float:
    """For Intel Python on Apple Silicon, psutil takes ticks of 125/3 ns for nanoseconds."""
    import psutil

    reported = float(sum(psutil.Process().cpu_times()[:2]))
    return 125 / 3 if time.process_time() > 10 * reported else 1


def usage(pid: int) -> Usage:
    """A process's resident memory, and whether it is waiting rather than wanting the CPU."""
    if LINUX:
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:
                fields = stat.read().rpartition(b")")[2].split()
        except OSError:
            return Usage(0, None)
        return Usage(int(fields[21]) * mmap.PAGESIZE, fields[0] not in _NOT_ITS_OWN_WAIT)
    import psutil

    try:
        return Usage(psutil.Process(pid).memory_info().rss, None)
    except psutil.Error:
        return Usage(0, None)


def memory_ceiling() -> float:
    """The most memory that the shell, as by `ulimit -v`, lets a child have."""
    if sys.platform == "win32":
        return math.inf
    import resource

    # A child raises its own address space up to the hard limit, and leaves the other as it is.
    limits = resource.getrlimit(resource.RLIMIT_AS)[1], resource.getrlimit(resource.RLIMIT_DATA)[0]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=math.inf)


@cache
def slowness() -> float:
    """How many times longer this machine takes than the standard one to walk a PList.

    Noise can only slow a sample, so it can only make the limits more generous.
    """
    path = plist([(i, i) for i in range(1000)])

    def sample() -> float:
        before = time.thread_time()
        while (start := time.thread_time()) == before:  # Windows counts in ticks of 16 ms
            pass
        walks, spent = 0, 0.0
        while spent < 0.003:
            walks += sum((-1, -1) not in path for _ in range(2))
            spent = time.thread_time() - start
        return 20 * spent / walks

    return min(max(min(sample() for _ in range(4)) / _STANDARD_WALK, 0.5), 50.0)
