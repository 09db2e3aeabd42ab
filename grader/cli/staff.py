"""What the commands for staff share: who is acting, and how their next steps are shown."""

import getpass
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import list2cmdline

from grader.batch.outputs.derived_files import Written
from grader.marking.todo import Todo
from grader.reports.console import Console


def login_name() -> str:
    """The name of this account, or nothing if it has none."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return ""


def items(todos: Iterable[Todo]) -> str:
    """One student's open items, with what only staff may read."""
    return " ".join(f"{todo.text} {todo.private}".strip() for todo in todos)


def steps(written: Written, console: Console) -> Iterator[str]:
    """Each file for the LMS, and what to do with it."""
    for n, step in enumerate(written.steps, 1):
        yield f"{n}. Upload {written.home / step.file}"
        yield from console.wrap(step.instructions, indent="   ")


def quoted(path: Path) -> str:
    """A path, as it must be typed in a command."""
    return list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))
