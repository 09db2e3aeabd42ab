"""What the commands for staff share: who is acting, and how what waits is shown."""

import getpass
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import list2cmdline

from grader.common.errors import InputError
from grader.common.text import counted, first_few, id_and_name, listing
from grader.marking.report import Report
from grader.marking.todo import Todo
from grader.reports.cohort import Cohort
from grader.reports.console import Console


def login_name() -> str:
    """The name of this account, or nothing if it has none."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return ""


def require_the_desk_extra(what: str, *modules: str) -> None:
    """Stop unless some of the libraries that only instructors need are installed."""
    if not all(map(find_spec, modules)):
        advice = 'In the grader\'s folder, run: pip install ".[desk]"'
        raise InputError(f"{what} is for instructors, and needs {listing(modules)}. {advice}")


def require_a_connections_libraries() -> None:
    require_the_desk_extra("Speaking to an LMS", "httpx", "keyring", "tenacity")


def whose(report: Report) -> str:
    assert report.student
    return id_and_name(report.student.id, report.student.name)


def items(todos: Iterable[Todo]) -> str:
    """One student's open items, with what only staff may read."""
    return " ".join(f"{todo.text} {todo.private}".strip() for todo in todos)


def about_everyone(cohort: Cohort, console: Console) -> Iterator[str]:
    """What the class waits for, where that is said once for all."""
    for name, (waiting, wanted) in cohort.hand_marks_left.items():
        text = f"The mark for {name} is still to be given to {waiting} of {wanted}."
        yield from console.wrap(text, "yellow")
    for todo, ids in cohort.about_everyone.items():
        effect = f"This keeps back {counted(len(ids), 'mark')}: {first_few(ids)}."
        yield from console.wrap(f"{todo.text} {todo.step} {effect}", "yellow", hang=2)


def quoted(path: Path) -> str:
    """A path, as it must be typed in a command."""
    return list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))
