"""The class: each hand-in with its rows, everyone else in the gradebook, and their names. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn
from grader.batch.students.hand_ins import merge, unused
from grader.common.errors import suggestion
from grader.common.table import heading
from grader.common.text import brief
from grader.lms.system import Gradebook, Match, Row, who, words

_COMMON = 10  # a word that more rows share says nothing of whose a hand-in is


@dataclass(frozen=True)
class Entrant:
    """A student or a team: a hand-in and its rows, or a row that has no hand-in."""

    id: str
    name: str
    hand_in: HandIn | None
    match: Match
    is_unplaced: bool = False  # whether a person must say which row is theirs
    is_contested: bool = False  # whether that is because another hand-in has the same row
    is_offered: bool = False  # for a row with no hand-in, whether an unplaced one may be theirs

    def member_id(self, row: Row) -> str:
        """The id of one of the team, when they are marked apart."""
        return f"{self.id}-{row.id.text}"


class Whom(NamedTuple):
    """Whom a decision is about: an entrant, or one member of a team."""

    id: str
    member: str = ""  # their row's id


@dataclass(frozen=True)
class Enrolment:
    """The class, and the hand-ins for the next record."""

    entrants: Mapping[str, Entrant]
    book: Gradebook | None
    hand_ins: tuple[HandIn, ...]  # those of people who have left, too
    notices: tuple[str, ...]
    news: tuple[str, ...]

    def called(self, name: str) -> list[Whom]:
        """Whom a name could mean. An id in grades.csv outranks every other name."""
        return [Whom(name)] if name in self.entrants else self.all_called(name)

    def all_called(self, name: str) -> list[Whom]:
        """Everyone who goes by a name."""
        return sorted(self._names.get(heading(name), ()))

    def has(self, whom: Whom) -> bool:
        """Whether someone is in the class."""
        entrant = self.entrants.get(whom.id)
        if not entrant or not whom.member:
            return bool(entrant)
        return len(entrant.match.rows) > 1 and any(
            row.id.text == whom.member for row in entrant.match.rows
        )

    def has_become(self, before: Whom, now: Whom, name: str) -> bool:
        """Whether someone who was called `name` has a new id, rather than a namesake."""
        entrant = self.entrants[now.id]
        if entrant.hand_in and before.id in entrant.hand_in.former_ids:
            return True
        rows = [row for row in entrant.match.rows if now.member in ("", row.id.text)]
        ids = (text for row in rows for text in (row.id.text, row.label, *row.logins))
        return heading(name) in {heading(part) for t in ids for part in (t, t.partition("@")[0])}

    def describe(self, whom: Whom) -> str:
        """Someone, for a person to recognise."""
        entrant = self.entrants[whom.id]
        member = (row for row in entrant.match.rows if row.id.text == whom.member)
        return next(map(who, member), f"{entrant.name} ({entrant.id})")

    def hint(self, name: str) -> str:
        """A sentence that offers the nearest name."""
        return suggestion(heading(name), self._names)

    @cached_property
    def _names(self) -> dict[str, set[Whom]]:
        names: dict[str, set[Whom]] = defaultdict(set)
        of_row: dict[Row, list[Whom]] = defaultdict(list)
        for entrant in self.entrants.values():
            hand_in, rows = entrant.hand_in, entrant.match.rows
            for row in entrant.match.likely if entrant.is_contested else ():
                of_row[row].append(Whom(entrant.id))
            also = (hand_in.sender.name, *hand_in.former_ids) if hand_in else ()
            for name in (entrant.id, entrant.name, *also):
                names[heading(name)].add(Whom(entrant.id))
            for row in rows:
                of_row[row].append(Whom(entrant.id, row.id.text if len(rows) > 1 else ""))
                if len(rows) > 1:
                    names[heading(entrant.member_id(row))].update(of_row[row])
        for name, called in self.book.by_name.items() if self.book else ():
            names[name].update(whom for row in called for whom in of_row[row])
        return {name: meant for name, meant in names.items() if name and meant}


def enrol(inputs: Inputs) -> Enrolment:
    """The class that the record and the news make. A row with two hand-ins gets neither."""
    merged, book = merge(inputs), inputs.book
    present = {key: each for key, each in merged.hand_ins.items() if not each.dropped_by}
    wanted = Counter(row for key in present for row in merged.matches[key].rows)
    free = [row for row in (book.rows if book else ()) if not wanted[row]]
    by_word = _by_word(free)
    entrants = {}
    for key, hand_in in sorted(present.items(), key=lambda item: item[1].id):
        match = merged.matches[key]
        shared = [row for row in match.rows if wanted[row] > 1]
        if shared:
            doubt = f"another hand-in also belongs to {who(shared[0])}"
            match = replace(match, rows=(), doubt=doubt, likely=match.rows)
        elif not match.rows and not match.likely:
            match = replace(match, likely=_likely(hand_in, by_word))
        is_unplaced = bool(book) and not match.rows and not merged.owners.is_nobodys(hand_in)
        entrant = Entrant(hand_in.id, hand_in.name, hand_in, match, is_unplaced, bool(shared))
        entrants[hand_in.id] = entrant
    offered = {row for each in entrants.values() if each.is_unplaced for row in each.match.likely}
    # The id of someone who has left is not given to anyone else.
    left = {key: each.id for key, each in merged.hand_ins.items() if each.dropped_by}
    own_id = {row: id_ for key, id_ in left.items() for row in merged.matches[key].rows}
    taken = {*entrants, *left.values()}
    for row in free:
        is_their_own = own_id.get(row) == row.id.text
        id_ = row.id.text if is_their_own else unused(row.id.text, row.id.kind, taken)
        taken.add(id_)
        name = brief(row.name or row.label)
        entrants[id_] = Entrant(id_, name, None, Match((row,)), is_offered=row in offered)
    notices = tuple(merged.owners.notices(list(present.values())))
    return Enrolment(entrants, book, tuple(merged.hand_ins.values()), notices, merged.news)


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
