"""The class: each hand-in with its rows, everyone else in the gradebook, and their names. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn
from grader.batch.students.hand_ins import merge, unused
from grader.batch.work.downloads import Sifted
from grader.common.errors import suggestion
from grader.common.table import heading
from grader.common.text import brief
from grader.lms.known import BY_NAME
from grader.lms.system import Gradebook, Lms, Match, Row, who, words

_COMMON = 10  # a word that more rows share says nothing of whose a hand-in is


@dataclass(frozen=True, kw_only=True)
class Team:
    """Those who share a hand-in, with their rows. A student who works alone is a team of one.

    So is everyone else in the gradebook, with no hand-in.
    """

    id: str
    name: str
    hand_in: HandIn | None
    match: Match
    is_unplaced: bool = False  # whether a person must say which row is theirs
    is_contested: bool = False  # whether that is because another hand-in has the same row
    is_offered: bool = False  # for a row with no hand-in, whether an unplaced one may be theirs


class StudentId(NamedTuple):
    """Names a team as a whole, or one member of it.

    >>> StudentId("7").text, StudentId("7", member="4821").text
    ('7', '7-4821')
    """

    team: str
    member: str = ""  # their row's id

    @property
    def text(self) -> str:
        """The id as grades.csv has it."""
        return f"{self.team}-{self.member}" if self.member else self.team


@dataclass(frozen=True, kw_only=True)
class Enrolment:
    """The class, and the hand-ins for the next record."""

    teams: Mapping[str, Team]
    book: Gradebook | None
    hand_ins: tuple[HandIn, ...]  # those of people who have left, too
    notices: tuple[str, ...]
    announcements: tuple[str, ...]
    download: Sifted

    @cached_property
    def takes_feedback(self) -> Lms | None:
        """The system that feedback goes to: that of most hand-ins, or else the gradebook's."""
        counts = Counter(team.hand_in.sender.lms for team in self.teams.values() if team.hand_in)
        by_count = (BY_NAME[name] for name, _ in counts.most_common())
        return next((lms for lms in by_count if lms.feedback), self.book.lms if self.book else None)

    @property
    def team_of(self) -> dict[str, str]:
        """The team of each member, by the id that they have when they are marked apart."""
        return {
            StudentId(team.id, row.id.text).text: team.id
            for team in self.teams.values()
            for row in team.match.rows
        }

    def called(self, name: str) -> list[StudentId]:
        """Whom a name could mean. An id in grades.csv outranks every other name."""
        return [StudentId(name)] if name in self.teams else self.all_called(name)

    def all_called(self, name: str) -> list[StudentId]:
        """Everyone who goes by a name."""
        return sorted(self._names.get(heading(name), ()))

    def has(self, student_id: StudentId) -> bool:
        """Whether someone is in the class."""
        team = self.teams.get(student_id.team)
        if not team or not student_id.member:
            return bool(team)
        return len(team.match.rows) > 1 and any(
            row.id.text == student_id.member for row in team.match.rows
        )

    def is_renamed(self, before: StudentId, now: StudentId) -> bool:
        """Whether these are one team, or one member of it, under two ids."""
        hand_in = self.teams[now.team].hand_in
        return bool(hand_in and before.team in hand_in.former_ids and before.member == now.member)

    def has_become(self, before: StudentId, now: StudentId, name: str) -> bool:
        """Whether someone who was called `name` has a new id, rather than a namesake."""
        team = self.teams[now.team]
        if team.hand_in and before.team in team.hand_in.former_ids:
            return True
        rows = [row for row in team.match.rows if now.member in ("", row.id.text)]
        ids = (text for row in rows for text in (row.id.text, row.label, *row.logins))
        return heading(name) in {heading(part) for t in ids for part in (t, t.partition("@")[0])}

    def describe(self, student_id: StudentId) -> str:
        """Someone, for a person to recognise."""
        team = self.teams[student_id.team]
        member = (row for row in team.match.rows if row.id.text == student_id.member)
        return next(map(who, member), f"{team.name} ({team.id})")

    def hint(self, name: str) -> str:
        """A sentence that offers the nearest name."""
        return suggestion(heading(name), self._names)

    @cached_property
    def _names(self) -> dict[str, set[StudentId]]:
        names: dict[str, set[StudentId]] = defaultdict(set)
        of_row: dict[Row, list[StudentId]] = defaultdict(list)
        for team in self.teams.values():
            hand_in, rows = team.hand_in, team.match.rows
            if team.is_contested:
                for row in team.match.likely:
                    of_row[row].append(StudentId(team.id))
            also = (hand_in.sender.name, *hand_in.former_ids) if hand_in else ()
            for name in (team.id, team.name, *also):
                names[heading(name)].add(StudentId(team.id))
            for row in rows:
                of_row[row].append(StudentId(team.id, row.id.text if len(rows) > 1 else ""))
                if len(rows) > 1:
                    names[heading(StudentId(team.id, row.id.text).text)].update(of_row[row])
        if self.book:
            for name, called in self.book.by_name.items():
                names[name].update(student_id for row in called for student_id in of_row[row])
        return {name: meant for name, meant in names.items() if name and meant}


def enrol(inputs: Inputs) -> Enrolment:
    """The class that the record and the news make. A row with two hand-ins gets neither."""
    merged, book = merge(inputs), inputs.book
    present = {key: each for key, each in merged.hand_ins.items() if not each.dropped_by}
    wanted = Counter(row for key in present for row in merged.matches[key].rows)
    free = [row for row in book.rows if not wanted[row]] if book else []
    by_word = _by_word(free)
    teams = {}
    for key, hand_in in sorted(present.items(), key=lambda item: item[1].id):
        match = merged.matches[key]
        shared = [row for row in match.rows if wanted[row] > 1]
        if shared:
            doubt = f"another hand-in also belongs to {who(shared[0])}"
            match = replace(match, rows=(), doubt=doubt, likely=match.rows)
        elif not match.rows and not match.likely:
            match = replace(match, likely=_likely(hand_in, by_word))
        is_unplaced = bool(book) and not match.rows and not merged.owners.is_nobodys(hand_in)
        team = Team(
            id=hand_in.id,
            name=hand_in.name,
            hand_in=hand_in,
            match=match,
            is_unplaced=is_unplaced,
            is_contested=bool(shared),
        )
        teams[hand_in.id] = team
    offered = {row for each in teams.values() if each.is_unplaced for row in each.match.likely}
    # The id of someone who has left is not given to anyone else.
    left = {key: each.id for key, each in merged.hand_ins.items() if each.dropped_by}
    own_id = {row: id_ for key, id_ in left.items() for row in merged.matches[key].rows}
    taken = {*teams, *left.values()}
    for row in free:
        is_their_own = own_id.get(row) == row.id.text
        id_ = row.id.text if is_their_own else unused(row.id.text, row.id.kind, taken)
        taken.add(id_)
        name = brief(row.name or row.label)
        teams[id_] = Team(
            id=id_, name=name, hand_in=None, match=Match((row,)), is_offered=row in offered
        )
    notices = tuple(merged.owners.notices(list(present.values())))
    return Enrolment(
        teams=teams,
        book=book,
        hand_ins=tuple(merged.hand_ins.values()),
        notices=notices,
        announcements=merged.announcements,
        download=merged.download,
    )


def _words_of(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in words(name.replace("-", " ").replace(".", " "))}


def _by_word(rows: Sequence[Row]) -> dict[str, list[Row]]:
    index = defaultdict(list)
    for row in rows:
        for word in _words_of([row.name, *(login.partition("@")[0] for login in row.logins)]):
            index[word].append(row)
    return {word: found for word, found in index.items() if len(found) <= _COMMON}


def _likely(hand_in: HandIn, by_word: Mapping[str, list[Row]]) -> tuple[Row, ...]:
    """The rows without a hand-in that share most words with this one's name."""
    own = sorted(_words_of([hand_in.sender.name, hand_in.sender.id.text]))
    shared = Counter(row for word in own for row in by_word.get(word, ()))
    return tuple(row for row, _ in shared.most_common(3))
