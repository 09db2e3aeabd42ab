"""Hand-ins from a results folder of format 1, which kept an id and a name but not the LMS."""

from collections.abc import Sequence

from grader.lms.moodle import MOODLE
from grader.lms.system import Gradebook, Id, IdKind, Lms, Match, Sender, letters, one_row, words

_NAME = "an earlier release"


def sender(id_: str, name: str) -> Sender:
    """The sender with this id and name in grades.csv."""
    numbers = (id_,) if id_.isdecimal() else ()
    return Sender(_NAME, id_, Id(IdKind.FOLDER, id_), name, (name,), numbers)


def _matches(senders: Sequence[Sender], book: Gradebook) -> list[Match]:
    plain = [_match(each, book) for each in senders]
    if book.lms is not MOODLE:
        return plain
    # Only Moodle's own rules can tell a team's number from a participant's.
    by_moodle = MOODLE.matches(senders, book)
    return [
        theirs if theirs.rows or theirs.doubt else ours
        for theirs, ours in zip(by_moodle, plain, strict=True)
    ]


def _match(sender: Sender, book: Gradebook) -> Match:
    """The id's kind is not known, so a number counts only if the name bears it out."""
    id_, name = sender.id.text, sender.name
    numbered = book.with_id(Id(book.rows[0].id.kind, id_))
    rows = book.with_login(id_) + numbered
    if id_.isdecimal() and name != id_:
        rows = [r for r in rows if words(r.name) == words(name) or letters(r.name) == letters(name)]
    return one_row(rows) if rows else Match(likely=tuple(numbered))


EARLIER = Lms(_NAME, lambda tops, book: {}, _matches)
