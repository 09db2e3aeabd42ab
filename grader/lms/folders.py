"""No LMS at all: a folder, a git clone or an archive for each student."""

import re
from collections.abc import Sequence

from grader.intake.entries import Entry
from grader.lms.system import Claim, Gradebook, Id, IdKind, Lms, one_row


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    claims = {}
    for entry in tops:
        archive = re.fullmatch(r"(?is)(.+?)\.(zip|rar|7z|tgz|tar|tar\.\w+)", entry.name)
        if archive and (entry.read or entry.error):
            claims[entry.name] = _claim(archive[1], book)._replace(inner=entry.name)
        elif not entry.read and "outside" not in entry.error:
            claims[entry.name] = _claim(entry.name, book)
    return claims


def _claim(name: str, book: Gradebook | None) -> Claim:
    """A folder's name may be a login or the gradebook's own id, so it must not be both."""
    own_id = Id(book.rows[0].id.kind, name) if book and book.rows else None
    rows, doubt = one_row(book.with_login(name) + book.with_id(own_id) if book and own_id else [])
    shown = rows[0].name or name if rows else name
    return Claim(Id(IdKind.FOLDER, name), shown, "", rows, doubt)


FOLDERS = Lms("folders", _claims)
