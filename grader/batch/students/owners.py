"""What people have said of whose a hand-in is, in the roster or in decisions. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.batch.decisions.standing import not_withdrawn
from grader.batch.inputs import Inputs
from grader.batch.record import HandIn
from grader.common.errors import InputError, suggestion
from grader.common.table import heading
from grader.common.text import first_few
from grader.lms.roster import RosterRow
from grader.lms.system import Gradebook, Match, who
from grader.marking.actions import NOBODY, Owner, Withdraw


class Owners:
    """People's word on the hand-ins' owners, which outranks the LMS's."""

    def __init__(self, inputs: Inputs, hand_ins: Sequence[HandIn]) -> None:
        self._inputs = inputs
        self._namesakes = Counter(heading(hand_in.sender.name) for hand_in in hand_ins)
        by_name = defaultdict(list)
        for decision in inputs.decisions:
            if isinstance(decision.action, Owner | Withdraw):
                by_name[heading(decision.student)].append(decision)
        self._decided = {
            name: [
                RosterRow(name, row.action.student, row.place)
                for row in not_withdrawn(rows)
                if isinstance(row.action, Owner)
            ]
            for name, rows in by_name.items()
        }

    def _names(self, hand_in: HandIn) -> list[str]:
        is_unique = self._namesakes[heading(hand_in.sender.name)] == 1
        return [hand_in.id, hand_in.sender.name] if is_unique else [hand_in.id]

    def _in_roster(self, hand_in: HandIn) -> Sequence[RosterRow]:
        roster = self._inputs.roster
        found = (roster.students_of(n, hand_in.sender) for n in self._names(hand_in) if roster)
        return next(filter(None, found), ())

    def of(self, hand_in: HandIn) -> Sequence[RosterRow]:
        """What has been said of one hand-in. A decision outranks the roster."""
        decided = (self._decided.get(heading(name)) for name in self._names(hand_in))
        return next(filter(None, decided), None) or self._in_roster(hand_in)

    def is_nobodys(self, hand_in: HandIn) -> bool:
        """Whether a person has said that it goes in no row."""
        return any(entry.student == NOBODY for entry in self.of(hand_in))

    def match(self, hand_in: HandIn, by_lms: Match) -> Match:
        """The hand-in's rows."""
        book, entries = self._inputs.book, self.of(hand_in)
        if not book or not entries:
            return by_lms
        if self.is_nobodys(hand_in):
            return Match(id=by_lms.id)
        found = {entry: entry.rows(book) for entry in entries}
        rows = tuple(dict.fromkeys(own[0] for own in found.values() if len(own) == 1))
        if not rows:
            doubt = f"it is said to be `{entries[0].student}`'s, who is no one row of the gradebook"
            return Match(doubt=doubt, likely=by_lms.likely, id=by_lms.id)
        name = entries[0].hand_in if entries[0].is_canvas_user else by_lms.name
        return replace(by_lms, rows=rows, doubt="", likely=(), may_be_a_team=False, name=name)

    def notices(self, hand_ins: Sequence[HandIn]) -> Iterator[str]:
        """What is amiss in the roster. In a new one, an unknown student is an error."""
        book, roster = self._inputs.book, self._inputs.roster
        if roster and not book:
            yield "The roster is kept, and will be used once a gradebook is given."
        if not roster or not book:
            return
        used = [entry for hand_in in hand_ins for entry in self._in_roster(hand_in)]
        if roster.is_canvas:
            if not used:
                yield "No hand-in is named after one of the roster's groups and a member of it."
            return
        unclear = [e for e in used if e.student != NOBODY and len(book.called(e.student)) != 1]
        problems = [_why_unclear(entry, book, n < 20) for n, entry in enumerate(unclear)]
        if problems and self._inputs.news.roster:
            raise InputError("\n".join(problems))
        yield from problems[:20]
        every = {entry for entries in roster.entries.values() for entry in entries}
        if unused := sorted({entry.hand_in for entry in every - set(used)}):
            yield f"The roster names hand-ins that are not here: {first_few(unused)}."


def _why_unclear(entry: RosterRow, book: Gradebook, with_a_hint: bool) -> str:
    if rows := book.called(entry.student):
        choices = " or ".join(map(who, rows))
        return f"{entry.place}: `{entry.student}` could be {choices}. Use an id or an email."
    hint = suggestion(heading(entry.student), book.by_name) if with_a_hint else ""
    return f"{entry.place}: nobody in the gradebook is known as `{entry.student}`.{hint}"
