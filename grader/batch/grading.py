"""The evidence for a whole class: from the store, or else by running what is new."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from threading import Event, Thread

from grader.assignment.tasks import covered
from grader.batch import executors
from grader.model import Evidence, Files, Settings
from grader.store import Store, key

SLOW_SECONDS = 20.0
Say = Callable[[str], None]
Progress = Callable[[int, int, Sequence[str]], None]  # done, in all, and who is taking long


def evidence_for(
    files: Mapping[str, Files],
    settings: Settings,
    store: Store,
    where: int | str,
    say: Say,
    progress: Progress,
) -> dict[str, Evidence]:
    """Evidence by student id. `where` is a number of local workers, or a cluster's address."""
    keys = {id_: key(own, settings) for id_, own in files.items()}
    owner = {name: id_ for id_, name in reversed(keys.items())}  # identical files count once
    stored = {
        name: store.evidence(files[id_], settings, covered(settings)) for name, id_ in owner.items()
    }
    known = {name: evidence for name, evidence in stored.items() if evidence and evidence.complete}
    jobs = {
        id_: files[id_] for id_, name in keys.items() if owner[name] == id_ and name not in known
    }
    say(f"Grading {len(jobs)}; {len(known)} unchanged. Identical files count once.")
    if isinstance(where, str) and jobs:
        finished = executors.on_cluster(jobs, settings, where, say)
    else:
        finished = executors.locally(jobs, settings, store, where if isinstance(where, int) else 1)
    with closing(finished), _watching(list(jobs), where, progress) as done:
        for id_, evidence in finished:
            store.keep(jobs[id_], settings, evidence)
            known[keys[id_]] = evidence
            done(id_)
    return {id_: known[name] for id_, name in keys.items()}


@contextmanager
def _watching(ids: Sequence[str], where: int | str, progress: Progress) -> Iterator[Say]:
    """Report progress, and who is holding it up. Gives the function to call as each finishes."""
    waiting = dict.fromkeys(ids)
    started: dict[str, float] = {}
    stop = Event()

    def report() -> None:
        left, now = list(waiting), time.monotonic()
        # Local workers take the jobs in order. On a cluster, only the last few are surely running.
        running = left[:where] if isinstance(where, int) else left * (len(left) <= 3)
        slow = [id_ for id_ in running if now - started.setdefault(id_, now) > SLOW_SECONDS]
        if ids:
            progress(len(ids) - len(left), len(ids), slow)

    def done(id_: str) -> None:
        del waiting[id_]
        report()

    def tick() -> None:
        while not stop.wait(min(SLOW_SECONDS, 1)):
            report()

    report()
    ticker = Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield done
    finally:
        stop.set()
        ticker.join()
