"""The evidence for a whole class: from the store, or else by running what is new."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from threading import Event, Thread

import msgspec

from grader.assignment.tasks import covered
from grader.common.digests import hashes, short_hash
from grader.evidence.model import Evidence, Files, Settings
from grader.evidence.store import Store, evidence_key
from grader.evidence.version import engine
from grader.examine.submission import no_evidence
from grader.grading import executors

SLOW_SECONDS = 20.0
Say = Callable[[str], None]
Progress = Callable[[int, int, Sequence[str]], None]  # done, in all, and who is taking long


def _digest(files: Files, settings: Settings) -> str:
    """What evidence is of, whichever Python or release made it."""
    relevant = replace(settings, require_isolation=False)
    return short_hash(msgspec.json.encode([hashes(files), relevant]), length=32)


@dataclass(frozen=True)
class Graded:
    """Some evidence, and its names in the store. Both are by a digest of what it is of."""

    settings: Settings
    engine: str
    evidence: Mapping[str, Evidence]
    names: Mapping[str, str]

    def of(self, files: Files) -> Evidence:
        """The evidence on these files. If there is none, that leaves every task ungraded."""
        found = self.evidence.get(_digest(files, self.settings))
        return found or no_evidence(files, self.settings, "These files have not been graded yet.")

    def names_of(self, many: Iterable[Files]) -> dict[str, str]:
        """What the record keeps, so that `recall` can find the evidence on these."""
        digests = (_digest(files, self.settings) for files in many)
        return {digest: self.names[digest] for digest in digests if digest in self.names}

    def __or__(self, more: "Graded") -> "Graded":
        evidence, names = {**self.evidence, **more.evidence}, {**self.names, **more.names}
        return replace(self, evidence=evidence, names=names)


def recall(
    many: Iterable[Files], settings: Settings, store: Store, kept: Mapping[str, str], made_by: str
) -> Graded:
    """The evidence that is already stored. No student's code is run, under any Python.

    `kept` is what `names_of` gave when it was graded, and `made_by` the engine that did that.
    """
    evidence, names = {}, {}
    for digest, files in {_digest(files, settings): files for files in many}.items():
        name = kept.get(digest) or evidence_key(files, settings, covered(settings))
        if stored := store.evidence_named(name, settings):
            evidence[digest], names[digest] = stored, name
    return Graded(settings, made_by, evidence, names)


def grade(
    files: Mapping[str, Files],
    settings: Settings,
    store: Store,
    where: int | str,
    say: Say = lambda text: None,
    progress: Progress = lambda done, total, slow: None,
) -> Graded:
    """The evidence for each student's files. `where` is a number of workers, or a cluster."""
    digests = {id_: _digest(own, settings) for id_, own in files.items()}
    owner = {digest: id_ for id_, digest in reversed(digests.items())}  # identical files count once
    names = {d: evidence_key(files[id_], settings, covered(settings)) for d, id_ in owner.items()}
    stored = {digest: store.evidence_named(name, settings) for digest, name in names.items()}
    known = {digest: evidence for digest, evidence in stored.items() if evidence}
    jobs = {id_: files[id_] for id_, d in digests.items() if owner[d] == id_ and d not in known}
    say(f"Grading {len(jobs)}; {len(known)} unchanged. Identical files count once.")
    if isinstance(where, str) and jobs:
        finished = executors.on_cluster(jobs, settings, where, say)
    else:
        finished = executors.locally(jobs, settings, store, where if isinstance(where, int) else 1)
    with closing(finished), _watching(list(jobs), where, progress) as done:
        for id_, evidence in finished:
            store.keep(jobs[id_], settings, evidence)
            known[digests[id_]] = evidence
            done(id_)
    return Graded(settings, engine(settings.imports), known, names)


@contextmanager
def _watching(ids: Sequence[str], where: int | str, progress: Progress) -> Iterator[Say]:
    """Report progress, and who is holding it up. Gives the function to call as each finishes."""
    waiting = dict.fromkeys(ids)
    started: dict[str, float] = {}
    stop = Event()

    def report() -> None:
        left, now = list(waiting), time.monotonic()
        # Local workers take the jobs in order. On a cluster, only the last few are surely running.
        on_a_cluster = left if len(left) <= 3 else []
        running = left[:where] if isinstance(where, int) else on_a_cluster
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
