"""Maps the grading of one submission over this machine's cores or over a Dask cluster."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from multiprocessing.connection import wait

from grader.assignment.tasks import FILES, FUNCTIONS
from grader.common.errors import InputError
from grader.evidence.model import Evidence, Files, Settings
from grader.evidence.store import Store
from grader.evidence.version import version
from grader.examine.submission import examine, no_evidence
from grader.runner.sandbox import CHECKER, RUNNER, Sandbox
from grader.tutor.advice import for_a_report

Jobs = Mapping[str, Files]
Results = Generator[tuple[str, Evidence], None, None]

_local = threading.local()


def grade(
    files: Files, settings: Settings, expected_version: str, store: Store | None = None
) -> Evidence:
    """The job. It never raises: a fault of the grader gives evidence that says so."""
    if version() != expected_version:
        return no_evidence(
            files, settings, f"A worker has grader {version()}, not {expected_version}."
        )
    try:
        if not hasattr(_local, "sandbox"):
            _local.sandbox = Sandbox(RUNNER, CHECKER)
            atexit.register(_local.sandbox.__exit__)
        evidence = examine(files, settings, _local.sandbox, store=store)
        return for_a_report(evidence, files, settings, _local.sandbox)
    except Exception as error:
        return no_evidence(files, settings, f"The grader failed: {error!r}")


def locally(jobs: Jobs, settings: Settings, store: Store, workers: int) -> Results:
    """Each job's evidence, as it finishes. If a worker is killed, its jobs are tried again."""
    left = _longest_first(jobs)
    if min(workers, len(left)) <= 1:
        yield from (
            (name, grade(files, settings, version(), store)) for name, files in left.items()
        )
        return
    context = multiprocessing.get_context("spawn")
    for _ in range(3):
        pool = ProcessPoolExecutor(min(workers, len(left), 61), context, _follow_parent)
        try:
            with _interrupts_held():
                names = {
                    pool.submit(grade, files, settings, version(), store): name
                    for name, files in left.items()
                }
            for future in as_completed(names):
                yield names[future], future.result()
                del left[names.pop(future)]
            return
        except BrokenExecutor:
            continue
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
    for name, files in left.items():
        yield name, no_evidence(files, settings, "The grader's worker processes kept dying.")


def _longest_first(jobs: Jobs) -> dict[str, Files]:
    """So that no worker is left with a long one at the end. The searches of Part 3 take longest."""

    def written(name: str) -> list[int]:
        texts = (jobs[name].get(file) for file in reversed(FILES))
        return [-text.count(b"NotImplementedError") if text else -len(FUNCTIONS) for text in texts]

    return {name: jobs[name] for name in sorted(jobs, key=written, reverse=True)}


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C. Workers that start meanwhile inherit that, so it cannot hit their imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def on_cluster(jobs: Jobs, settings: Settings, address: str, say: Callable[[str], None]) -> Results:
    """The same, on Dask. Files and evidence travel with the jobs, so no disk is shared."""
    try:
        import distributed
    except ImportError:
        advice = 'In the grader\'s folder, run: pip install ".[cluster]"'
        raise InputError(f"--scheduler needs Dask. {advice}") from None
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        names = {
            client.submit(grade, dict(files), settings, version(), pure=False): name
            for name, files in _longest_first(jobs).items()
        }
        finished, told = distributed.as_completed(names), False
        while names:
            if not finished.has_ready():
                if (idle := not client.nthreads()) and not told:
                    say(f"The scheduler at {address} has no workers. Waiting for one to join.")
                told = idle
                time.sleep(0.2)
                continue
            future = next(finished)
            name = names.pop(future)
            try:
                evidence = future.result()
            except Exception as error:
                evidence = no_evidence(jobs[name], settings, f"The cluster failed: {error!r}")
            yield name, evidence
