"""What a person can decide. Each kind is one class, with its row, its words and its traits."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import ClassVar, NamedTuple, Self

from grader.assignment.tasks import TASKS
from grader.common.text import counted, number
from grader.marking.cells import Cells, deadline_in
from grader.mistakes import naming

TOTAL = "total"
NOBODY = "nobody"
NO_FILE = "nothing"  # in place of a file's digest, to mark the work without that file


class Columns(NamedTuple):
    """An action as the overrides format and the JSON reports write it."""

    task: str
    mark: float | None = None
    adjustment: float | None = None
    days: float | None = None
    file: str | None = None
    line: int | None = None


class Subject(NamedTuple):
    """A thing on which only one decision can stand."""

    kind: type
    name: str


class Audience(Enum):
    """Who reads the reason for a decision."""

    STUDENT = auto()
    CLASS = auto()  # whoever it reaches, as it is about everyone
    STAFF = auto()


class Cost(NamedTuple):
    """What a comment takes off a mark by hand."""

    part: str
    marks: float

    @property
    def said(self) -> str:
        return f"{self.part} -{number(self.marks)}"


class Action(ABC):
    """One kind of decision. Every subclass is read from files of decisions."""

    word: ClassVar[str]  # begins `task`. Nothing, where `task` names a mark
    needs_a_name: ClassVar[bool] = False  # after that word
    may_have_a_name: ClassVar[bool] = False
    takes: ClassVar[Sequence[str]] = ()  # which of the other Columns
    audience: ClassVar[Audience] = Audience.STAFF
    is_private: ClassVar[bool] = False  # if so, it reaches no report, table or history
    only_answers_an_item: ClassVar[bool] = False  # which comes back if the row goes

    @classmethod
    @abstractmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        """What a row decides. None if it is not of this kind, or is still to be filled in."""

    @property
    @abstractmethod
    def columns(self) -> Columns:
        """The columns that state it. A decision's id is made from these, so they must stay."""

    @property
    @abstractmethod
    def said(self) -> str:
        """It, in a phrase."""

    @property
    def more_cells(self) -> dict[str, str]:
        """What its row holds beyond those columns."""
        return {}

    def words_in_its_id(self, reason: str, note: str) -> str:
        """The text that a decision's id is made from too."""
        return reason

    @property
    def subject(self) -> Subject | None:
        """The thing that it sets. Other actions, such as comments, add up."""
        return None

    @property
    def mark_in_question(self) -> str | None:
        """The part whose mark it speaks of, if any."""
        return None

    def files_behind(self, wanted: Sequence[str]) -> Sequence[str]:
        """The files that it is about: if one of them changes, it is questioned."""
        return ()

    @property
    def rests_on_code_alone(self) -> bool:
        """Whether it outlasts a change to the comments or the layout of those files."""
        return True


@dataclass(frozen=True)
class OnAMark(Action):
    """An action on a task, a mark by hand or the total."""

    part: str
    word = ""
    takes = ("mark", "adjustment")
    audience = Audience.STUDENT

    @property
    def mark_in_question(self) -> str:
        return self.part

    def files_behind(self, wanted: Sequence[str]) -> Sequence[str]:
        return [TASKS[self.part].file] if self.part in TASKS else wanted


@dataclass(frozen=True)
class SetMark(OnAMark):
    """Give a part this mark."""

    mark: float

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        mark = cells.mark()
        if mark is not None and cells.number("adjustment") is not None:
            raise ValueError("give either a mark or an adjustment.")
        return None if mark is None else cls(name, mark)

    @property
    def columns(self) -> Columns:
        return Columns(self.part, mark=float(self.mark))

    @property
    def said(self) -> str:
        return f"{self.part} set to {number(self.mark)}"

    @property
    def subject(self) -> Subject:
        return Subject(SetMark, self.part)


@dataclass(frozen=True)
class Adjust(OnAMark):
    """Add to a mark, or take from it."""

    amount: float

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        amount = cells.number("adjustment")
        return cls(name, amount) if amount else None

    @property
    def columns(self) -> Columns:
        return Columns(self.part, adjustment=float(self.amount))

    @property
    def said(self) -> str:
        return f"{self.part} adjusted by {self.amount:+g}"


@dataclass(frozen=True)
class Confirm(OnAMark):
    """Say that a mark is right as it stands."""

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        return cls(name) if cells.number("adjustment") == 0 else None

    @property
    def columns(self) -> Columns:
        return Columns(self.part, adjustment=0.0)

    @property
    def said(self) -> str:
        return f"{self.part} confirmed"


@dataclass(frozen=True)
class Cap(Action):
    """Limit the total."""

    mark: float
    word = "cap"
    takes = ("mark",)
    audience = Audience.STUDENT

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        mark = cells.mark()
        return None if mark is None else cls(mark)

    @property
    def columns(self) -> Columns:
        return Columns(self.word, mark=float(self.mark))

    @property
    def said(self) -> str:
        return f"Capped at {number(self.mark)}"

    @property
    def subject(self) -> Subject:
        return Subject(Cap, self.word)

    @property
    def mark_in_question(self) -> str:
        return TOTAL


@dataclass(frozen=True)
class OnLateness(Action):
    """An action on the deadline, or on how late the work was."""

    days: float
    takes = ("days",)
    audience = Audience.STUDENT

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(cells.days())

    @property
    def columns(self) -> Columns:
        return Columns(self.word, days=float(self.days))

    @property
    def subject(self) -> Subject:
        return Subject(type(self), self.word)


@dataclass(frozen=True)
class Extend(OnLateness):
    """Move the deadline by some days, or else to a time."""

    until: datetime | None = None  # on the clock of `due`
    word = "extension"
    may_have_a_name = True

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        if not name:
            return cls(cells.days())
        if cells["days"]:
            raise ValueError("give either a new deadline or `days`.")
        return cls(0, deadline_in(name))

    @property
    def columns(self) -> Columns:
        if self.until:
            return Columns(f"{self.word} {self.until:%Y-%m-%d %H:%M}")
        return super().columns

    @property
    def said(self) -> str:
        if self.until:
            return f"Extension until {self.until.day} {self.until:%B %Y, %H:%M}"
        return f"Extension of {counted(self.days, 'day')}"


@dataclass(frozen=True)
class SetLateness(OnLateness):
    """Say how late the work was, in place of what the LMS says."""

    word = "late"

    @property
    def said(self) -> str:
        return f"Handed in {counted(self.days, 'day')} late"


@dataclass(frozen=True)
class Comment(Action):
    """Show the decision's reason in the report, at a line if one is given."""

    file: str | None = None
    line: int | None = None
    shared: str = ""  # the key of a shared comment, whose words stand in for the reason
    cost: Cost | None = None  # of that comment, once it has been looked up
    word = "comment"
    may_have_a_name = True
    takes = ("file", "line")
    audience = Audience.STUDENT

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        if bool(cells["file"]) != bool(cells["line"]):
            raise ValueError("give both a file and a line, or neither.")
        if cells["file"]:
            return cls(cells.file(), cells.line(), name.lower())
        return cls(shared=name.lower()) if name or cells["reason"] else None

    @property
    def columns(self) -> Columns:
        place = Columns(self.word, file=self.file, line=self.line)
        if self.cost:
            return place._replace(adjustment=-float(self.cost.marks))
        return place._replace(task=f"{self.word} {self.shared}".strip())

    @property
    def said(self) -> str:
        place = f"On {self.file} line {self.line}" if self.file else "Comment"
        return f"{place} ({self.cost.said})" if self.cost else place

    def words_in_its_id(self, reason: str, note: str) -> str:
        return reason.replace("\n", " ")  # as version 1.2.0 read it

    def files_behind(self, wanted: Sequence[str]) -> Sequence[str]:
        return [self.file] if self.file else wanted

    @property
    def rests_on_code_alone(self) -> bool:
        return not self.file  # its line may have moved


@dataclass(frozen=True)
class Note(Action):
    """Keep the decision's note, for staff alone."""

    word = "note"
    is_private = True
    columns = Columns("note")
    said = "Private note"

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self | None:
        return cls() if cells["note"] or cells["reason"] else None

    def words_in_its_id(self, reason: str, note: str) -> str:
        return note


@dataclass(frozen=True)
class Hold(Action):
    """Keep the student out of every release. Only staff are told why."""

    word = "hold"
    is_private = True
    columns = Columns("hold")
    said = "On hold"

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls()

    def words_in_its_id(self, reason: str, note: str) -> str:
        return reason + note


@dataclass(frozen=True)
class OnAnItem(Action):
    """An answer to one item of the to-do list."""

    item: str
    needs_a_name = True
    only_answers_an_item = True

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(name.lower())

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.item}")


@dataclass(frozen=True)
class Settle(OnAnItem):
    """Answer an item with "this is right"."""

    word = "settle"

    @property
    def said(self) -> str:
        return f"Settled the item `{self.item}`"


@dataclass(frozen=True)
class ReplaceGrade(OnAnItem):
    """Send our grade in place of the one that the item found in the LMS."""

    word = "replace"
    said = "Send our grade in place of the one that someone entered"


@dataclass(frozen=True)
class UseFile(Action):
    """Mark one of the files that the student handed in as this knight file."""

    file: str
    digest: str  # the start of its SHA-256, or NO_FILE
    word = "use"
    needs_a_name = True
    takes = ("file",)
    rests_on_code_alone = False

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(cells.file(), name.lower())

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.digest}", file=self.file)

    @property
    def said(self) -> str:
        if self.digest == NO_FILE:
            return f"No file is marked as {self.file}"
        return f"Another of their files is marked as {self.file}"

    @property
    def subject(self) -> Subject:
        return Subject(UseFile, self.file)

    def files_behind(self, wanted: Sequence[str]) -> Sequence[str]:
        return wanted


@dataclass(frozen=True)
class Mend(Action):
    """Mark this in place of the student's own file. A file in corrections/ is one of these."""

    file: str
    content: bytes
    word = "mend"
    takes = ("file",)
    rests_on_code_alone = False

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(cells.file(), cells.source())

    @property
    def columns(self) -> Columns:
        return Columns(self.word, file=self.file)

    @property
    def more_cells(self) -> dict[str, str]:
        return {"source": json.dumps(self.content.decode("utf-8", "replace"))}

    @property
    def said(self) -> str:
        return f"A corrected {self.file} is marked"

    def words_in_its_id(self, reason: str, note: str) -> str:
        return self.content.decode("utf-8", "surrogateescape")

    @property
    def subject(self) -> Subject:
        return Subject(Mend, self.file)

    def files_behind(self, wanted: Sequence[str]) -> Sequence[str]:
        return [self.file]


@dataclass(frozen=True)
class Owner(Action):
    """Say that the hand-in belongs to this student of the gradebook, or to NOBODY."""

    student: str
    word = "owner"
    needs_a_name = True

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(NOBODY if name.lower() == NOBODY else name)

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.student}")

    @property
    def said(self) -> str:
        return f"Belongs to {self.student}"


@dataclass(frozen=True)
class Withdraw(Action):
    """Take back another decision, whoever made it."""

    decision: str  # its id
    word = "withdraw"
    needs_a_name = True
    said = "Withdrew a decision"

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(name.lower())

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.decision}")


@dataclass(frozen=True)
class ShareComment(Action):
    """Put the decision's reason on the tutors' list of comments, under this key."""

    key: str
    cost: Cost | None = None
    word = "share"
    needs_a_name = True
    takes = ("adjustment",)
    audience = Audience.CLASS

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        key, _, part = name.lower().partition(" ")
        amount = cells.number("adjustment") or 0
        if amount > 0 or bool(part) != bool(amount):
            raise ValueError(
                "to give a comment a cost, give both a mark by hand and a minus number."
            )
        return cls(key, Cost(part, -amount) if amount else None)

    @property
    def columns(self) -> Columns:
        if not self.cost:
            return Columns(f"{self.word} {self.key}")
        part, marks = self.cost
        return Columns(f"{self.word} {self.key} {part}", adjustment=-float(marks))

    @property
    def said(self) -> str:
        return f"Shared comment ({self.cost.said})" if self.cost else "Shared comment"

    @property
    def subject(self) -> Subject:
        return Subject(ShareComment, self.key)


@dataclass(frozen=True)
class OnAMistake(Action):
    """A rule for whoever makes a mistake."""

    written: str  # the mistake, as the row has it
    exceptions: tuple[str, ...]  # ids of students or teams
    needs_a_name = True
    audience = Audience.CLASS

    @property
    def mistake(self) -> str:
        """The mistake's key."""
        return naming.key_for(self.written)

    @property
    def more_cells(self) -> dict[str, str]:
        return {"except": json.dumps(self.exceptions)}

    @property
    def subject(self) -> Subject:
        return Subject(type(self), self.mistake)


@dataclass(frozen=True)
class CreditMistake(OnAMistake):
    """Give them a percentage of the mark for each task that it spoils."""

    percent: float
    word = "credit"
    takes = ("mark",)

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        percent = cells.mark()
        if percent is None or percent > 100:
            raise ValueError("give a percentage from 0 to 100, as the `mark`.")
        return cls(name, cells.exceptions(), percent)

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.written}", mark=float(self.percent))

    @property
    def said(self) -> str:
        name = naming.name_of(self.mistake)
        return f"{number(self.percent)}% of the mark for the mistake `{name}`"


@dataclass(frozen=True)
class CommentOnMistake(OnAMistake):
    """Show them the decision's reason, at the mistake's line."""

    word = "advise"

    @classmethod
    def parse(cls, name: str, cells: Cells) -> Self:
        return cls(name, cells.exceptions())

    @property
    def columns(self) -> Columns:
        return Columns(f"{self.word} {self.written}")

    @property
    def said(self) -> str:
        return f"A comment on the mistake `{naming.name_of(self.mistake)}`"


def _kinds_of(base: type[Action]) -> list[type[Action]]:
    return [kind for each in base.__subclasses__() for kind in _kinds_of(each) or [each]]


KINDS = _kinds_of(Action)  # type: ignore[type-abstract]
