"""What a run is asked to do, and everything that it has read before it plans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import covered, files_for, to_hand_in
from grader.batch.record import Attempt, Basis, Record
from grader.evidence.model import Files, Settings
from grader.lms.roster import Roster
from grader.lms.system import Gradebook, Sender
from grader.marking.decisions import Decision
from grader.marking.rubric import Rubric


class Given(NamedTuple):
    """A file that a person has given."""

    path: Path
    data: bytes


@dataclass(frozen=True)
class News:
    """What is new to the results folder. With none, a run marks what the folder holds."""

    download: Path | None = None
    add: bool = False
    rubric: Given | None = None
    seed: int | None = None
    require_isolation: bool = False
    gradebook: Given | None = None
    column: str | None = None
    same_assignment: bool = False
    replace_grades: bool = False
    roster: Given | None = None
    overrides: Sequence[Given] = ()


@dataclass(frozen=True)
class Arrivals:
    """A download, in the record's terms."""

    lms: str
    digest: str
    attempts: Mapping[Sender, Sequence[Attempt]]


@dataclass(frozen=True)
class Inputs:
    """The record and the news, as values. A plan needs nothing else but the evidence."""

    news: News
    now: datetime
    record: Record
    contents: Mapping[str, bytes]
    rubric: Rubric
    settings: Settings
    arrivals: Arrivals | None = None
    book: Gradebook | None = None  # the given one, or else the last
    roster: Roster | None = None
    decisions: Sequence[Decision] = ()
    bad_rows: Sequence[str] = ()  # each row of decisions that could not be read, and why
    corrections: Mapping[str, Files] = field(default_factory=dict)  # by the name of their folder
    edits: Mapping[str, Files] = field(default_factory=dict)  # found in submissions/, by id
    policy: Mapping[str, bytes] = field(default_factory=dict)  # people's files to keep, by name
    notices: Sequence[str] = ()

    @cached_property
    def tasks(self) -> tuple[str, ...]:
        return covered(self.settings)

    @cached_property
    def marked_files(self) -> tuple[str, ...]:
        """The files that carry marks."""
        return files_for(self.tasks)

    @cached_property
    def wanted_files(self) -> tuple[str, ...]:
        """Those, and the earlier ones that they may import."""
        return to_hand_in(self.marked_files)

    @cached_property
    def bases(self) -> dict[tuple[str, str], Basis]:
        """What the record knows of each decision, by the student's id and its own."""
        return {(basis.student, basis.decision): basis for basis in self.record.decisions.values()}
