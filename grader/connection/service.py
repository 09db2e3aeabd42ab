"""What a connection to an LMS can do."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from grader.connection.line import SiteLine
from grader.lms.system import Sender
from grader.lms.view import Person, View

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much
REPORT_NAME = re.compile(r"feedback-[0-9a-f]{8}\.html")


class RemoteFile(NamedTuple):
    """A file in the LMS. If any of these fields changes, it is downloaded again."""

    path: tuple[str, ...]
    size: int
    version: str
    url: str = ""
    content: bytes = b""  # of text that was typed in, which has no address


class RemoteAttempt(NamedTuple):
    """What was handed in at one time."""

    time: datetime
    files: Sequence[RemoteFile]


class Current(NamedTuple):
    """One student, as they were last read."""

    person: Person
    feedback_files: Sequence[RemoteFile] = ()
    workflow_state: str = ""


class Reading(NamedTuple):
    """The whole class."""

    view: View
    rows: dict[str, Current]  # by the row's id
    work: dict[Sender, list[RemoteAttempt]]  # the oldest first


class Letter(NamedTuple):
    """What to write in one row. Whatever is None is left as it is."""

    grade: float | None
    comment: str | None
    report: tuple[str, bytes] | None  # its name and its content
    summary: str  # of the report, for an LMS that attaches a file to a comment
    superseded: Collection[str]  # the SHA-256 of each report that went in a feedback.zip


class Refusal(Exception):
    """The LMS will not take one student's mark, or it would not be safe to. Others may still go."""


class Connection(Protocol):
    """One assignment in one LMS."""

    line: SiteLine

    def read_class(self, progress: Progress) -> Reading: ...

    def download(self, file: RemoteFile) -> bytes | None:
        """A file's content, or None if it has been removed or replaced."""

    def read(self, person: Person) -> Current: ...

    def stage(self, current: Current, letter: Letter) -> int:
        """Upload the report, where no student can see it. Gives the LMS's number for it."""

    def write(self, current: Current, letter: Letter, staged: int) -> Current:
        """Write in a row that has just been read, and read it back. It is never tried twice."""


def path_of(*names: str) -> tuple[str, ...]:
    """A file's place within a hand-in, whatever its names hold.

    >>> path_of("/src/../", "knight1.py")
    ('src', 'knight1.py')
    """
    parts = (part for name in names for part in re.split(r"[/\\]", name))
    return tuple(part for part in parts if part.strip(".")) or ("file",)
