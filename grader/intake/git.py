"""Reads a student's git repository. Nothing that it holds is run.

A repository's own settings can name programs to run. These commands start none of them, since they
read no working tree, print no patch, check no signature and may fetch nothing.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from grader.syntax.source import MAX_BYTES

MOST_COMMITS = 5000
_MOST_BYTES = 20 << 20  # of all the versions of one student's files
_PATIENCE = 20  # seconds


class Trouble(StrEnum):
    """Why a clone's history cannot be read. The results folder keeps this."""

    NO_GIT = auto()
    PARTIAL = auto()  # it lacks earlier versions of its files
    DAMAGED = auto()  # or too large, or with no commit


class Unreadable(Exception):
    """git is not installed, or cannot read the repository."""

    def __init__(self, trouble: Trouble = Trouble.DAMAGED) -> None:
        self.trouble = trouble


class LogEntry(NamedTuple):
    """One commit."""

    id: str
    parents: tuple[str, ...]
    committed: datetime
    authored: datetime
    subject: str


class Repository:
    """The repository of the clone in `folder`. Its `.git` may be a folder or a file."""

    def __init__(self, folder: Path) -> None:
        self._place = folder / ".git"
        asked = ("--is-shallow-repository", "--git-dir", "--git-common-dir", "HEAD^{commit}")
        answers = self._text("rev-parse", *asked).splitlines()
        if len(answers) != len(asked):
            raise Unreadable
        shallow, own, common, self.head = answers
        self.is_shallow = shallow == "true"
        # Linked working trees share their branches, which may be other students'.
        self._has_own_branches = own == common

    def log(self) -> list[LogEntry]:
        """The commits that any branch or log still names, the newest first."""
        starts = ("--all", "--reflog") if self._has_own_branches else ()
        options = (f"--max-count={MOST_COMMITS}", "--format=%P%n%ct %at%n%s")
        text = self._text("rev-list", *options, *starts, self.head, "--")
        found = re.findall(r"(?m)^commit (\w+)\n(.*)\n(\d{1,10}) (\d{1,10})\n(.*)", text)
        return [
            LogEntry(id_, tuple(parents.split()), _time(committed), _time(authored), subject)
            for id_, parents, committed, authored, subject in found
        ]

    def branches(self) -> dict[str, str]:
        """The name of a branch for each commit that one ends in. A local one is preferred."""
        if not self._has_own_branches:
            return {}
        form = "--format=%(objectname) %(refname:lstrip=2)"
        text = self._text("for-each-ref", form, "refs/heads", "refs/remotes")
        pairs = (line.partition(" ")[::2] for line in reversed(text.splitlines()))
        return {id_: name for id_, name in pairs if not name.endswith("/HEAD")}

    def versions(self, commits: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each commit with the id of each version of a knight file that it brings in."""
        options = ("--stdin", "-r", "-m", "--root", "--raw", "--no-abbrev", "--no-renames")
        text = self._text("diff-tree", *options, "--", ":(icase)*knight*", given=commits)
        commit = ""
        for line in text.split("\n"):
            if not line.startswith(":"):
                commit = line
            elif found := re.match(r":\d+ 100\d+ \w+ (\w+) ", line):
                yield commit, found[1]

    def files_in(self, commit: str) -> dict[str, str]:
        """The id of each file of a commit that could be a knight file, by its path."""
        listed = self._text("ls-tree", "-r", "-z", commit)
        found = re.findall(r"(?:^|\0)100\d+ blob (\w+)\t([^\0]+)", listed)
        return {path: id_ for id_, path in found if "knight" in path.rpartition("/")[2].lower()}

    def contents(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Those of these files that are small enough to be source."""
        try:
            listed = self._text("cat-file", "--batch-check", given=ids)
        except Unreadable:  # git has tried to fetch one, and may not
            raise Unreadable(Trouble.PARTIAL) from None
        if re.search(r"(?m) missing$", listed):
            raise Unreadable(Trouble.PARTIAL)
        sizes = {id_: int(size) for id_, size in re.findall(r"(?m)^(\w+) blob (\d+)$", listed)}
        sizes = {id_: size for id_, size in sizes.items() if size <= MAX_BYTES}
        if sum(sizes.values()) > _MOST_BYTES:
            raise Unreadable
        data, start, found = self._run("cat-file", "--batch", given=sizes), 0, {}
        for id_, size in sizes.items():
            start += len(f"{id_} blob {size}\n")
            found[id_] = data[start : start + size]
            start += size + len("\n")
        return found

    def _text(self, *args: str, given: Iterable[str] = ()) -> str:
        return self._run(*args, given=given).decode("utf-8", "replace")

    def _run(self, *args: str, given: Iterable[str] = ()) -> bytes:
        command = ["git", "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false"]
        environment = {key: text for key, text in os.environ.items() if not key.startswith("GIT_")}
        try:
            return subprocess.run(
                [*command, f"--git-dir={self._place}", "--bare", *args],
                env=environment | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"},
                input="".join(f"{line}\n" for line in given).encode("ascii"),
                capture_output=True,
                timeout=_PATIENCE,
                check=True,
            ).stdout
        except FileNotFoundError:
            raise Unreadable(Trouble.NO_GIT) from None
        except (OSError, subprocess.SubprocessError):
            raise Unreadable from None


def _time(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
