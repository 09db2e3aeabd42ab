"""A whole class, from a folder or a zip. Nobody vanishes: what is not marked is reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.assignment.tasks import FILES
from grader.common.errors import InputError
from grader.common.text import first_few
from grader.intake.entries import Entry, of_folder, of_zip
from grader.intake.handin import gather, is_knight_file
from grader.intake.inside import written_functions
from grader.lms.cloned import with_history
from grader.lms.folders import FOLDERS
from grader.lms.known import BY_NAME, recognise
from grader.lms.system import Claim, DownloadedAttempt, Gradebook, Lms, Sender

MAX_ENTRIES = 200_000
MAX_SOURCE_BYTES = 200 << 20  # the knight files of the whole class
MAX_UNREAD_BYTES = 200 << 20  # beyond this, its other files are named and not kept
Claimed = list[tuple[Claim, Entry]]


@dataclass(frozen=True)
class Download:
    """A class's attempts, the system that they came from, and what belonged to nobody."""

    lms: Lms
    attempts: Mapping[Sender, Sequence[DownloadedAttempt]]
    strays: tuple[str, ...] = ()


class FetchedAttempt(NamedTuple):
    """What the LMS itself says was handed in at one time."""

    time: datetime
    entries: Sequence[Entry]


Fetched = Mapping[Sender, Sequence[FetchedAttempt]]


def of_fetched(lms: Lms, fetched: Fetched, wanted: Collection[str]) -> Download:
    """The class whose files have been fetched from its LMS."""

    def sent(attempt: FetchedAttempt) -> DownloadedAttempt:
        label = f"{attempt.time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
        return DownloadedAttempt(gather(attempt.entries, wanted), label=label, time=attempt.time)

    every = ((sender, sent(each)) for sender, own in fetched.items() for each in own)
    return Download(lms, _within_the_limits(every, "The assignment"))


def read_class(
    source: Path,
    book: Gradebook | None = None,
    wanted: Collection[str] = FILES,
    skip: Path | None = None,
    cutoffs: Sequence[datetime] = (),
) -> Download:
    """Read everyone under `source`, but not the folder `skip`. The `wanted` files carry marks.

    A git clone's work as it stood at each of the `cutoffs` counts as an earlier attempt.
    """
    with ExitStack() as opened:
        try:
            if source.is_dir():
                found = of_folder(source.resolve(), skip and skip.resolve())
                entries = list(islice(found, MAX_ENTRIES + 1))
            else:
                entries = of_zip(opened.enter_context(source.open("rb", buffering=0)), MAX_ENTRIES)
            if len(entries) > MAX_ENTRIES:
                raise InputError(f"has too many entries: the limit is {MAX_ENTRIES:,}")
        except InputError as reason:
            raise InputError(f"{source} {reason}.") from None
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        entries, wrappers = _unwrapped(entries, source.stem)
        return _sort_out(entries, source, source.joinpath(*wrappers), book, wanted, cutoffs)


def _tops(entries: Sequence[Entry]) -> list[Entry]:
    """The top level. A zip need not list its folders, so they are inferred."""
    inferred = {entry.path[0]: Entry(entry.path[:1]) for entry in entries}
    return list((inferred | {e.name: e for e in entries if len(e.path) == 1}).values())


def _unwrapped(entries: list[Entry], stem: str) -> tuple[list[Entry], tuple[str, ...]]:
    """The entries less any folders that wrap the whole class, and the names of those folders."""
    lms, claims = recognise(_tops(entries), None)
    if lms is not FOLDERS or len(claims) != 1:
        return entries, ()
    (wrapper,) = claims
    inside = [replace(e, path=e.path[1:]) for e in entries if e.path[0] == wrapper and e.path[1:]]
    tops = _tops(inside)
    lms, claims = recognise(tops, None)
    named = wrapper == stem or wrapper.lower().endswith("submissions")
    if not claims or any(is_knight_file(entry.name) for entry in tops):
        return entries, ()
    if lms is FOLDERS and len(claims) == 1 and not named:
        return entries, ()  # a class of one, who wrapped their own files
    inside, inner_wrappers = _unwrapped(inside, stem)
    beside = [entry for entry in entries if entry.path[0] != wrapper]
    return inside + beside, (wrapper, *inner_wrappers)


def _sort_out(
    entries: list[Entry],
    source: Path,
    home: Path,
    book: Gradebook | None,
    wanted: Collection[str],
    cutoffs: Sequence[datetime],
) -> Download:
    tops = _tops(entries)
    lms, claims = recognise(tops, book)
    owned: dict[tuple[str, str], dict[str, Claimed]] = defaultdict(lambda: defaultdict(list))
    senders, strays = {}, []
    for entry in entries:
        if claim := claims.get(entry.path[0]):
            key = claim.sender.lms, claim.sender.key
            senders[key] = claim.sender
            owned[key][claim.attempt].append((claim, entry))
        elif entry.path[0] not in lms.own_files:
            strays.append(f"{entry.shown} {entry.error or 'belongs to no student'}.")
    every = (
        (senders[key], sent)
        for key, labelled in owned.items()
        for claimed in labelled.values()
        for sent in _sent(claimed, home, wanted, cutoffs)
    )
    attempts = _within_the_limits(every, str(source))
    if lms is FOLDERS and not any(_holds_work(s) for sent in attempts.values() for s in sent):
        raise InputError(_nothing_found(source, tops))
    return Download(lms, attempts, tuple(strays))


def _within_the_limits(
    every: Iterable[tuple[Sender, DownloadedAttempt]], source: str
) -> dict[Sender, list[DownloadedAttempt]]:
    attempts = defaultdict(list)
    source_bytes = unread_bytes = 0
    for sender, sent in every:
        source_bytes += sum(map(len, sent.found.files.values()))
        unread_bytes += sum(len(each.content or b"") for each in sent.found.unread)
        if source_bytes > MAX_SOURCE_BYTES:
            limit = f"{MAX_SOURCE_BYTES >> 20} MB of source"
            raise InputError(f"{source} holds over {limit}. Download it in parts, and use --add.")
        attempts[sender].append(sent if unread_bytes < MAX_UNREAD_BYTES else _light(sent))
    return dict(attempts)


def _holds_work(sent: DownloadedAttempt) -> bool:
    found = sent.found
    has_code = any(written_functions(each.content or b"") for each in found.unread)
    return bool(found.files or found.doubts or found.errors or has_code)


def _nothing_found(source: Path, tops: Sequence[Entry]) -> str:
    seen = first_few([entry.shown for entry in tops], 8)
    advice = "Expected an LMS download, or a folder or zip of knight files per student."
    if any(is_knight_file(entry.name) for entry in tops):
        advice = "That looks like one student's work: mark it with `grader check`."
    return f"Found no submissions in {source}. It holds: {seen or 'nothing'}. {advice}"


def _light(sent: DownloadedAttempt) -> DownloadedAttempt:
    """The attempt, without the contents of those unread files that hold none of the work."""
    unread = tuple(
        each if written_functions(each.content or b"") else each._replace(content=None)
        for each in sent.found.unread
    )
    return replace(sent, found=replace(sent.found, unread=unread))


def _sent(
    claimed: Claimed, home: Path, wanted: Collection[str], cutoffs: Sequence[datetime]
) -> list[DownloadedAttempt]:
    """One attempt, after any that its clone holds. With no file, its receipt stands for it."""
    with_files = [(claim, entry) for claim, entry in claimed if claim.inner is not None]
    submission = gather((_as_handed_in(*each) for each in with_files or claimed), wanted)
    claims = {entry.path[0]: claim for claim, entry in claimed}
    first = claimed[0][0]
    late = any(claim.late for claim in claims.values()) or first.late
    return_as = {"": first.return_as}
    for name, origin in submission.origins.items():
        return_as[name] = claims[origin.came_in].return_as
    named = {name: returned for name, returned in return_as.items() if returned}
    dates = [entry.dated for _, entry in claimed if entry.dated]
    packed = max(dates) if dates and BY_NAME[first.sender.lms].dates_its_downloads else None
    sent = DownloadedAttempt(
        submission, label=first.attempt, time=first.time, late=late, return_as=named, packed=packed
    )
    if first.sender.lms != FOLDERS.name:  # an LMS has its own times, which students cannot set
        return [sent]
    folders = (home.joinpath(*e.path) for _, e in claimed if not e.read and not e.error)
    return with_history(sent, home, folders, cutoffs)


def _as_handed_in(claim: Claim, entry: Entry) -> Entry:
    path = (*filter(None, [claim.inner]), *entry.path[1:])
    is_empty = entry.is_empty and bool(path)  # the student's own folder is no part of their work
    return replace(entry, path=path or entry.path, came_in=entry.path[0], is_empty=is_empty)
