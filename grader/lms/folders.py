"""No LMS at all: a folder, a git clone or an archive for each student."""

import re
from collections.abc import Sequence

from grader.intake.entries import Entry
from grader.lms.system import Claim, Gradebook, Id, IdKind, Lms, Match, Sender, one_row

_NAME = "folders"


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    claims = {}
    for entry in tops:
        archive = re.fullmatch(r"(?is)(.+?)\.(zip|rar|7z|tgz|tar|tar\.\w+)", entry.name)
        if archive and (entry.read or entry.error):
            claims[entry.name] = Claim(_sender(archive[1]), entry.name)
        elif not entry.read and not entry.escapes:
            claims[entry.name] = Claim(_sender(entry.name))
    return claims


def _sender(name: str) -> Sender:
    return Sender(_NAME, name, Id(IdKind.FOLDER, name), name)


def _match(name: str, book: Gradebook) -> Match:
    """A folder's name may be a login or the gradebook's own id, so it must not be both."""
    own_id = Id(book.rows[0].id.kind, name)
    if rows := book.with_login(name) + book.with_id(own_id):
        return one_row(rows)
    # A clone is often named `assignment-login`, with a number added if that name was taken.
    stems = dict.fromkeys([name, re.sub(r"-\d$", "", name)])
    endings = (stem[gap.end() :] for stem in stems for gap in re.finditer(r"[-_. ]", stem))
    return Match(likely=tuple(dict.fromkeys(r for end in endings for r in book.with_login(end))))


def _matches(senders: Sequence[Sender], book: Gradebook) -> list[Match]:
    return [_match(sender.id.text, book) for sender in senders]


FOLDERS = Lms(_NAME, _claims, _matches)
