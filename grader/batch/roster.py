"""Who gets a mark: each hand-in with its rows of the gradebook, and the names that they go by."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from grader.errors import suggestion
from grader.intake.handin import Submission
from grader.lms.download import Download, HandIn
from grader.lms.system import Claim, Gradebook, Row, who
from grader.model import Student
from grader.table import heading
from grader.text import brief


@dataclass(frozen=True)
class Entrant:
    """One student or team that gets a mark."""

    student: Student
    hand_in: HandIn
    rows: tuple[Row, ...]  # where the mark goes
    doubt: str = ""  # why it goes in none
    team: str = ""  # for a member who is marked apart, the id of their team


class Named(NamedTuple):
    """Whom a name means: a whole hand-in, one member of it, or a row with no hand-in."""

    id: str | None
    row: Row | None = None


@dataclass
class Roster:
    """The class."""

    entrants: dict[str, Entrant]
    book: Gradebook | None
    _names: Mapping[str, set[Named]] = field(init=False)

    def __post_init__(self) -> None:
        self._index()

    def _index(self) -> None:
        names = defaultdict(set)
        owners = {row: entrant for entrant in self.entrants.values() for row in entrant.rows}
        for id_, entrant in self.entrants.items():
            for name in (id_, entrant.student.name, entrant.hand_in.claim.as_downloaded):
                names[heading(name)].add(Named(id_))
        for row in self.book.rows if self.book else ():
            owner = owners.get(row)
            named = Named(
                owner.student.id if owner else None, None if owner and not owner.rows[1:] else row
            )
            for name in _names_of(row):
                names[heading(name)].add(named)
        self._names = {name: meant for name, meant in names.items() if name}

    def find(self, name: str) -> Named | None:
        """Whom a name means. An id in grades.csv comes first. If it is unclear, a ValueError."""
        if name in self.entrants:
            return Named(name)
        meant = self._names.get(heading(name), set())
        if len(meant) > 1:
            choices = sorted(who(named.row) if named.row else str(named.id) for named in meant)
            raise ValueError(f"`{name}` could be {' or '.join(choices)}. Use an id or an email.")
        return next(iter(meant), None)

    def others_called(self, name: str) -> list[Row]:
        """The rows that `name` could mean, besides the hand-in whose id it is."""
        own = self.entrants[name].rows if name in self.entrants else None
        meant = self._names.get(heading(name), set()) if own is not None else ()
        return [named.row for named in meant if named.row and named.row not in (own or ())]

    def hint(self, name: str) -> str:
        """A sentence that offers the nearest name."""
        return suggestion(heading(name), self._names)

    @property
    def absent(self) -> list[Row]:
        """The rows that no hand-in belongs to."""
        placed = {row for entrant in self.entrants.values() for row in entrant.rows}
        return [row for row in (self.book.rows if self.book else ()) if row not in placed]

    def admit(self, row: Row) -> str:
        """Give a mark to someone who is only in the gradebook. Gives their id."""
        id_ = _unused(row.id.text, row.id.kind, self.entrants)
        claim = Claim(row.id, row.name or row.label, rows=[row])
        student = _student(id_, claim, row, None)
        self.entrants[id_] = Entrant(student, HandIn(claim, Submission({}), {}), (row,))
        self._index()
        return id_

    def mark_apart(self, team_id: str, row: Row) -> str:
        """Give one member of a team a mark of their own. Gives their id."""
        team = self.entrants[team_id]
        id_ = _unused(f"{team_id}-{row.id.text}", "member", self.entrants)
        name = f"{row.name or row.label} ({team.student.name})"
        student = replace(_student(id_, team.hand_in.claim, row, None), name=brief(name))
        self.entrants[id_] = Entrant(student, team.hand_in, (row,), team=team_id)
        self.entrants[team_id] = replace(team, rows=tuple(r for r in team.rows if r is not row))
        return id_


def _names_of(row: Row) -> Iterator[str]:
    yield from (row.id.text, row.label, row.name, *row.logins)
    yield from (login.partition("@")[0] for login in row.logins)
    last, comma, first = row.name.partition(", ")
    given, _, family = row.name.rpartition(" ")
    yield f"{first} {last}" if comma else f"{family}, {given}"


def _unused(id_: str, kind: str, taken: Mapping[str, object]) -> str:
    """`id_`, unless an id of another kind is written the same."""
    options = (id_, *(f"{id_} ({kind}{f' {n}' * (n > 1)})" for n in range(1, len(taken) + 2)))
    return id_ if id_ not in taken else next(option for option in options if option not in taken)


def enrol(download: Download, book: Gradebook | None, due: datetime | None) -> Roster:
    """The class that a download and its gradebook make. A row with two hand-ins gets neither."""
    wanted = Counter(row for hand_in in download.hand_ins for row in hand_in.claim.rows)
    entrants: dict[str, Entrant] = {}
    for hand_in in download.hand_ins:
        claim = hand_in.claim
        shared = [row for row in claim.rows if wanted[row] > 1]
        doubt = f"another hand-in also belongs to {who(shared[0])}" if shared else claim.doubt
        rows = () if shared else tuple(claim.rows)
        id_ = claim.id.text
        id_ = _unused(id_, claim.id.kind, entrants) if id_ in entrants else id_
        entrants[id_] = Entrant(_student(id_, claim, _typical(rows), due), hand_in, rows, doubt)
    return Roster(entrants, book)


def _typical(rows: Sequence[Row]) -> Row | None:
    """The row whose lateness most of a team share."""
    counts = Counter(row.minutes_late for row in rows)
    return max(rows, key=lambda row: counts[row.minutes_late], default=None)


def _student(id_: str, claim: Claim, row: Row | None, due: datetime | None) -> Student:
    if claim.time and due:
        minutes: float | None = max((claim.time - due).total_seconds() / 60, 0)
    elif claim.late is not None:
        minutes = None if claim.late else 0
    else:
        minutes = row.minutes_late if row else None
    late = bool(minutes or claim.late or (row and row.late))
    return Student(id_, brief(claim.name), late, minutes_late=minutes)
