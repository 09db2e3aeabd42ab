"""What a git clone's history says: when some code first came, and what other work there is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.evidence.model import Files
from grader.intake.entries import Entry
from grader.intake.git import MOST_COMMITS, LogEntry, Repository
from grader.intake.handin import gather
from grader.intake.inside import is_unwritten
from grader.syntax.same_code import code_digest

_MOST_BRANCHES = 10
# What git, GitHub and GitLab write when they make several commits into one.
_SQUASH = re.compile(r"(?i)\bsquash|\(#\d+\)$|\(![0-9]+\)$")


class Gap(StrEnum):
    """Why the time of some code's first commit may not be when it came."""

    REWRITTEN = auto()
    CUT_SHORT = auto()  # the clone is shallow
    WRONG_CLOCK = auto()  # that time is still to come, or is out of order


class Commit(NamedTuple):
    """The first commit of some code, and the time that it claims. The results folder keeps this."""

    id: str
    time: datetime
    gap: Gap | None = None
    earliest: datetime | None = None  # how much older the code may be, if that is known


class History:
    """One clone's history. Any of its methods may raise `Unreadable`."""

    def __init__(self, folder: Path) -> None:
        self._repository = repository = Repository(folder)
        self.head = repository.head
        self._log = {entry.id: entry for entry in repository.log()}
        self._checked_out = self._ancestors(self.head)
        versions = list(repository.versions(self._log))
        self._contents = repository.contents(dict.fromkeys(id_ for _, id_ in versions))
        self._commits_of: dict[str, list[LogEntry]] = defaultdict(list)  # by the code's digest
        for commit, id_ in reversed(versions):
            if id_ in self._contents and commit in self._log:
                self._commits_of[code_digest(self._contents[id_])].append(self._log[commit])

    def _ancestors(self, id_: str) -> set[str]:
        def parents(each: str) -> Sequence[str]:
            return self._log[each].parents if each in self._log else ()

        return _reached_from(id_, parents) & self._log.keys()

    def first_commit(self, data: bytes) -> Commit | None:
        """The first commit of this code, under any name. None if it was never committed."""
        every = self._commits_of.get(code_digest(data))
        if not every:
            return None
        checked_out = [entry for entry in every if entry.id in self._checked_out]
        first = min(checked_out or every, key=lambda entry: entry.committed)
        if len(self._log) == MOST_COMMITS or (self._repository.is_shallow and not first.parents):
            return Commit(first.id, first.committed, Gap.CUT_SHORT)
        if dated_wrongly := self._dated_wrongly(first):
            return dated_wrongly
        earliest = min(min(entry.authored, entry.committed) for entry in every)
        if _SQUASH.search(first.subject):
            return Commit(first.id, first.committed, Gap.REWRITTEN)
        if earliest < first.committed:
            return Commit(first.id, first.committed, Gap.REWRITTEN, earliest)
        return Commit(first.id, first.committed)

    def _dated_wrongly(self, first: LogEntry) -> Commit | None:
        """The commit with the range of times that it could have, if its own cannot be right."""
        latest = max(self._log[id_].committed for id_ in self._ancestors(first.id))
        if latest > datetime.now(UTC):
            return Commit(first.id, latest, Gap.WRONG_CLOCK)
        children = defaultdict(list)
        for entry in self._log.values():
            for parent in entry.parents:
                children[parent].append(entry.id)
        later = _reached_from(first.id, children.__getitem__)
        earliest = min(self._log[id_].committed for id_ in later)
        return Commit(first.id, latest, Gap.WRONG_CLOCK, earliest) if earliest < latest else None

    def as_it_stood(self, times: Sequence[datetime]) -> Iterator[tuple[str, Files]]:
        """The last commit before each of these times, with its knight files. Each comes once."""
        in_order = [entry for entry in self._log.values() if entry.id in self._checked_out]
        last_commits = (
            max((e for e in in_order if e.committed <= t), key=lambda e: e.committed, default=None)
            for t in times
        )
        for entry in dict.fromkeys(filter(None, last_commits)):
            if entry.id != self.head:
                yield entry.id, self._knight_files(entry.id)

    def other_branches(self) -> Iterator[tuple[str, Files]]:
        """Each branch's name, with those of its files whose code was never checked out."""
        names = self._repository.branches()
        tips = [id_ for id_ in self._log if id_ in names and id_ not in self._checked_out]
        for id_ in tips[:_MOST_BRANCHES]:
            files = self._knight_files(id_).items()
            yield names[id_], {name: data for name, data in files if self._is_new_work(data)}

    def _is_new_work(self, data: bytes) -> bool:
        commits = self._commits_of.get(code_digest(data), ())
        return not is_unwritten(data) and not any(e.id in self._checked_out for e in commits)

    def _knight_files(self, commit: str) -> Files:
        entries = [
            Entry(tuple(path.split("/")), partial(_start_of, self._contents[id_]))
            for path, id_ in self._repository.files_in(commit).items()
            if id_ in self._contents
        ]
        return gather(entries, ()).files


def _start_of(data: bytes, limit: int) -> bytes:
    return data[:limit]


def _reached_from(start: str, steps: Callable[[str], Sequence[str]]) -> set[str]:
    found, waiting = set(), [start]
    while waiting:
        if (id_ := waiting.pop()) not in found:
            found.add(id_)
            waiting += steps(id_)
    return found
