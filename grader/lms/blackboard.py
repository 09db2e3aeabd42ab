"""Blackboard: `Title_username_attempt_TIME_file`, and a receipt for each attempt."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from grader.errors import InputError
from grader.intake.entries import Entry
from grader.lms.system import Claim, Gradebook, Id, IdKind, Lms, one_row
from grader.text import decode, unix_lines

# The word `attempt`, and the labels of a receipt, are in the site's language.
_ENTRY = re.compile(
    r"(?s)(?P<owner>.+?_.+?)_[^_\d]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<inner>.+)|\.txt)"
)
_LABEL = r"[^:\uff1a\n]{1,40}[:\uff1a] *"
_PERSON = re.compile(rf"(?m)^{_LABEL}(.{{0,200}}?) *\(([^()\n]+)\) *$")
_RENAMING = re.compile(rf"(?m)^[ \t]+{_LABEL}(.+)\n[ \t]+{_LABEL}(.+)")


def _claims(tops: Sequence[Entry], book: Gradebook | None) -> dict[str, Claim]:
    matches = [(match, entry) for entry in tops if (match := _ENTRY.fullmatch(entry.name))]
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    for match, entry in matches:
        if match["inner"] is None and entry.read:
            with suppress(InputError):
                receipt = unix_lines(decode(entry.read(64 * 1024)))
                if (who := _PERSON.search(receipt)) and match["owner"].endswith(f"_{who[2]}"):
                    people[match["owner"]] = who[2], who[1]
                originals |= {new.strip(): old.strip() for old, new in _RENAMING.findall(receipt)}
    owners = {match["owner"] for match, _ in matches}
    titles = [owner.removesuffix(user) for owner, (user, _) in people.items()]
    title = titles[0] if titles else _title(owners, book)
    claims = {}
    for match, entry in matches:
        user, name = people.get(match["owner"], [match["owner"].removeprefix(title)] * 2)
        rows, doubt = one_row(book.with_login(user) if book else [])
        with suppress(ValueError):  # it is not a time after all
            claims[entry.name] = Claim(
                Id(IdKind.LOGIN, user),
                rows[0].name or name if rows else name,
                match["inner"] and originals.get(entry.name, match["inner"]),
                rows,
                doubt,
                as_downloaded=name,
                attempt=match["time"],
                time=datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"),
            )
    return claims


def _title(owners: Collection[str], book: Gradebook | None) -> str:
    """Titles and usernames may both hold underscores, so this is a beginning that all share."""
    shared = os.path.commonprefix(list(owners))  # noqa: RUF071
    titles = [shared[: match.end()] for match in re.finditer("_", shared)]

    def known_logins(title: str) -> int:
        return sum(bool(book and book.with_login(owner.removeprefix(title))) for owner in owners)

    best = max(titles, key=known_logins, default="")
    return best if known_logins(best) or not titles else titles[-1]


BLACKBOARD = Lms("Blackboard", _claims)
