"""What a run is asked to do, and everything that it has read before it plans."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import covered, files_for, to_hand_in
from grader.batch.folder import OVERRIDES
from grader.batch.ledger import LedgerState
from grader.batch.record import DecisionContext, Record, row_key
from grader.common import table
from grader.common.disk import read_input
from grader.evidence.model import Files, Settings
from grader.lms.download import Download, Fetched
from grader.lms.roster import Roster
from grader.lms.system import Gradebook
from grader.lms.view import View
from grader.marking.decisions import Decision
from grader.marking.rubric import Rubric
from grader.marking.sheets import UnfinishedRow


class Given(NamedTuple):
    """A file that a person has given."""

    path: Path
    data: bytes
    saved: datetime | None = None  # when, if that is known


def given(path: Path, limit: int = table.MAX_BYTES) -> Given:
    """A file that a person has named."""
    data = read_input(path, limit)
    return Given(path, data, datetime.fromtimestamp(path.stat().st_mtime, UTC))


@dataclass(frozen=True, kw_only=True)
class ReleaseOrder:
    """A person's order to release whoever is ready, and the changes that they approve."""

    by: str
    approve: Sequence[str] = ()  # students, as that person named them
    approve_all: bool = False


@dataclass(frozen=True, kw_only=True)
class News:
    """What is new to the results folder. With none, a run marks what the folder holds."""

    download: Path | Fetched | None = None
    add: bool = False
    rubric: Given | None = None
    seed: int | None = None
    require_isolation: bool = False
    gradebook: Given | View | None = None
    column: str | None = None
    same_assignment: bool = False
    replace_grades: bool = False
    roster: Given | None = None
    overrides: Sequence[Given] = ()
    release: ReleaseOrder | None = None
    cancel: bool = False  # whether to cancel the open release
    # Once the grader has sent the open release itself: the rows that did not get all of it.
    undelivered: Collection[str] | None = None

    @property
    def is_about_a_release(self) -> bool:
        return bool(self.release or self.cancel) or self.undelivered is not None


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The record and the news, as values. A plan needs nothing else but the evidence."""

    news: News
    now: datetime
    record: Record
    contents: Mapping[str, bytes]
    rubric: Rubric
    settings: Settings
    download: Download | None = None
    download_saved: datetime | None = None
    download_is_newly_saved: bool = False  # whether that was since one was last given
    book: Gradebook | None = None  # the given one, or else the last
    export_saved: datetime | None = None  # when that was
    roster: Roster | None = None
    decisions: Sequence[Decision] = ()
    bad_rows: Sequence[str] = ()  # each row of decisions that could not be read, and why
    unread_sheets: Mapping[str, str] = field(default_factory=dict)  # a digest of each, by name
    unfinished_rows: Mapping[str, Sequence[UnfinishedRow]] = field(default_factory=dict)  # by file
    corrections: Mapping[str, Files] = field(default_factory=dict)  # by the name of their folder
    edits: Mapping[str, Files] = field(default_factory=dict)  # found in submissions/, by id
    policy: Mapping[str, bytes] = field(default_factory=dict)  # people's files to keep, by name
    notices: Sequence[str] = ()
    older_export: Path | None = None  # one that was given and passed over, so is not in the news
    cancelled: int | None = None  # the release that this run cancels

    @property
    def when(self) -> str:
        """The time of this run, as people read it."""
        return self.now.isoformat(" ", "seconds")

    @property
    def lms_name(self) -> str:
        """What to call the LMS in the middle of a sentence."""
        return self.book.lms.name if self.book else "the LMS"

    def is_given_now(self, decision: Decision) -> bool:
        """Whether a row came with --overrides, and so is about what this run brings."""
        return decision.sheet == OVERRIDES and bool(self.news.overrides)

    @cached_property
    def so_far(self) -> LedgerState:
        return LedgerState(self.record.ledger)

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

    def context_of(self, decision: Decision, *ids: str) -> DecisionContext | None:
        """What the record knows of a decision about the team that has, or has had, these ids."""
        by_id = (self._contexts.get((id_, decision.id)) for id_ in ids)
        return self.record.decisions.get(row_key(decision)) or next(filter(None, by_id), None)

    @cached_property
    def _contexts(self) -> dict[tuple[str, str], DecisionContext]:
        return {(each.student, each.decision): each for each in self.record.decisions.values()}
