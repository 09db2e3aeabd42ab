"""How each LMS names things. A layout reads top-level entries and says whose each one is."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.errors import InputError
from grader.intake.entries import Entry
from grader.text import decode, unix_lines


class Claim(NamedTuple):
    """Whose a top-level file or folder is."""

    id: str
    name: str
    inner: str | None = ""  # its name as handed in: "" for a mere wrapper, None for a receipt
    late: bool = False
    attempt: str = ""  # sorts by time


Layout = Callable[[Sequence[Entry]], Mapping[str, Claim]]

_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)", re.DOTALL)
_CANVAS_TAIL = r"_(?:(?P<file>\d+)_(?P<inner>.+)|(?:text|link)\.html)"
_CANVAS = [
    re.compile(head + _CANVAS_TAIL, re.IGNORECASE | re.DOTALL)
    for head in (
        r"(?P<late>late_)?(?P<name>anon)_(?P<id>(?!late_)[a-z0-9]+)",
        r"(?P<name>.*?)(?P<late>_late)?_(?P<id>\d{3,})",  # so that "team_1" stays a name
        r"(?P<name>.*?)(?P<late>_late)?_(?P<id>\d+)",
    )
]


def moodle(tops: Sequence[Entry]) -> dict[str, Claim]:
    """`Name_ID_assignsubmission_file`, as a folder or as the start of a file's name."""
    matches = filter(None, (_MOODLE.fullmatch(entry.name) for entry in tops))
    return {m[0]: Claim(m[2] or m[1], m[1], m[3] or "") for m in matches}


def blackboard(tops: Sequence[Entry]) -> dict[str, Claim]:
    """`Title_username_attempt_TIME_file`, and a receipt for each attempt."""
    matches = [(m, entry) for entry in tops if (m := _BLACKBOARD.fullmatch(entry.name))]
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    for match, entry in matches:
        if match[3] is None and entry.read:
            with suppress(InputError):
                receipt = unix_lines(decode(entry.read(64 * 1024)))
                who = re.search(r"(?m)^[^:\n]{1,20}: *(.{0,200}) \(([^()\n]+)\) *$", receipt)
                if who and match[1].endswith(f"_{who[2]}"):
                    people[match[1]] = who[2], who[1]
                pairs = re.findall(r"Original filename: *(.+)\n[ \t]*Filename: *(.+)", receipt)
                originals |= {new.strip(): old.strip() for old, new in pairs}
    # Titles and usernames may both hold underscores, so find the title that all share.
    titles = [prefix.removesuffix(user) for prefix, (user, _) in people.items()]
    shared = os.path.commonprefix(titles or [match[1] for match, _ in matches])  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    claims = {}
    for match, entry in matches:
        user, name = people.get(match[1], [match[1].removeprefix(title)] * 2)
        inner = match[3] and originals.get(entry.name, match[3])
        claims[entry.name] = Claim(user, name, inner, attempt=match[2])
    return claims


def canvas(tops: Sequence[Entry]) -> dict[str, Claim]:
    """`name[_LATE]_USERID_FILEID_file`, all in one folder."""
    tries = ((p.fullmatch(e.name) for p in _CANVAS) for e in tops if e.read or e.error)
    matches = [match for each in tries if (match := next(filter(None, each), None))]
    if len({m["id"] for m in matches}) < len({(m["id"], m["name"]) for m in matches}):
        return {}  # one id with two names: these are some other numbers, such as a date
    return {m[0]: Claim(m["id"], m["name"], m["inner"], bool(m["late"])) for m in matches}


def folders(tops: Sequence[Entry]) -> dict[str, Claim]:
    """A folder, a git clone or an archive for each student."""
    claims = {}
    for entry in tops:
        archive = re.fullmatch(r"(?is)(.+?)\.(zip|rar|7z|tgz|tar|tar\.\w+)", entry.name)
        if archive and (entry.read or entry.error):
            claims[entry.name] = Claim(archive[1], archive[1], entry.name)
        elif not entry.read and "outside" not in entry.error:
            claims[entry.name] = Claim(entry.name, entry.name)
    return claims


LMS: Mapping[str, Layout] = {"Moodle": moodle, "Blackboard": blackboard, "Canvas": canvas}


def recognise(tops: Sequence[Entry]) -> tuple[str, dict[str, Claim]]:
    """The layout's name and its claims. A folder added to an LMS download is a student too."""
    plain = folders(tops)
    for name, layout in LMS.items():
        if claims := layout(tops):
            return name, {**plain, **claims}
    return "folders", plain
