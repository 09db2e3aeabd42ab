"""When a file of a git clone was last committed. Nothing that the clone holds is run."""

import os
import re
import subprocess
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

_PATIENCE = 20  # seconds


class Commit(NamedTuple):
    """A commit, and the time that it claims."""

    id: str
    time: datetime


def last_commit(clone: Path, file: str) -> Commit | None:
    """The last commit that touches `file`, or None if the clone cannot say."""
    repository = clone / ".git"
    if repository.is_symlink() or not repository.is_dir():
        return None
    # A clone's own settings can name programs to run. `rev-list` starts none of them, since it
    # reads no working tree, makes no diff, checks no signature and may fetch nothing.
    command = ["git", "--no-pager", "--literal-pathspecs", f"--git-dir={repository}", "--bare"]
    command += ["rev-list", "--max-count=1", "--format=%cI", "HEAD", "--", file]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment |= {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    try:
        answer = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=True,
        )
        found = re.fullmatch(r"commit (\w+)\s+(\S+)\s*", answer.stdout.decode("ascii"))
        if not found or _is_where_history_stops(repository, found[1]):
            return None
        return Commit(found[1], datetime.fromisoformat(found[2]))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _is_where_history_stops(repository: Path, commit: str) -> bool:
    """In a shallow clone, the oldest commit seems to touch every file."""
    shallow = repository / "shallow"
    return shallow.is_file() and commit.encode("ascii") in shallow.read_bytes().split()
