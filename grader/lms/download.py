"""A whole class, from a folder or a zip. Nobody vanishes: what is not marked is reported."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.errors import InputError
from grader.intake.entries import Entry, of_folder, of_zip
from grader.intake.handin import Submission, gather, is_knight_file
from grader.lms.folders import FOLDERS
from grader.lms.known import recognise
from grader.lms.system import Claim, Gradebook, Id, IdKind, Lms

MAX_ENTRIES = 200_000
MAX_SOURCE_BYTES = 200 << 20  # the knight files of the whole class


@dataclass(frozen=True)
class HandIn:
    """One student's or team's part of a download."""

    claim: Claim
    submission: Submission
    return_as: Mapping[str, str]  # for each file, the name of what it came in


@dataclass(frozen=True)
class Download:
    """A class's hand-ins, the system that they came from, and what belonged to nobody."""

    lms: Lms
    hand_ins: tuple[HandIn, ...]
    strays: tuple[str, ...]


def read_class(
    source: Path,
    book: Gradebook | None = None,
    wanted: Collection[str] = FILES,
    skip: Path | None = None,
) -> Download:
    """Read the `wanted` files of everyone under `source`, leaving out the folder `skip`."""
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
        return _sort_out(_unwrapped(entries, source.stem), source, book, wanted)


def _tops(entries: Sequence[Entry]) -> list[Entry]:
    """The top level. A zip need not list its folders, so they are inferred."""
    inferred = {entry.path[0]: Entry(entry.path[:1]) for entry in entries}
    return list((inferred | {e.name: e for e in entries if len(e.path) == 1}).values())


def _unwrapped(entries: list[Entry], stem: str) -> list[Entry]:
    """The entries, less any folder that wraps the whole class."""
    lms, claims = recognise(_tops(entries), None)
    if lms is not FOLDERS or len(claims) != 1:
        return entries
    (wrapper,) = claims
    inside = [replace(e, path=e.path[1:]) for e in entries if e.path[0] == wrapper and e.path[1:]]
    tops = _tops(inside)
    lms, claims = recognise(tops, None)
    named = wrapper == stem or wrapper.lower().endswith("submissions")
    if not claims or any(is_knight_file(entry.name) for entry in tops):
        return entries
    if lms is FOLDERS and len(claims) == 1 and not named:
        return entries  # a class of one, who wrapped their own files
    return _unwrapped(inside, stem) + [entry for entry in entries if entry.path[0] != wrapper]


def _sort_out(
    entries: list[Entry], source: Path, book: Gradebook | None, wanted: Collection[str]
) -> Download:
    tops = _tops(entries)
    lms, claims = recognise(tops, book)
    owned: dict[tuple[Id, str], list[tuple[Claim, Entry]]] = defaultdict(list)
    strays = []
    for entry in entries:
        if claim := claims.get(entry.path[0]):
            # Until a gradebook says what kind of number Moodle's is, the name tells two apart.
            unplaced = claim.id.kind == IdKind.PARTICIPANT and not claim.rows
            owned[claim.id, claim.name * unplaced].append((claim, entry))
        elif entry.path[0] not in lms.own_files:
            strays.append(f"{entry.shown} {entry.error or 'belongs to no student'}.")
    hand_ins, size = [], 0
    for key in sorted(owned, key=lambda key: (key[0].text, key[0].kind == IdKind.FOLDER, key)):
        hand_ins.append(hand_in := _hand_in(owned[key], wanted))
        size += hand_in.submission.size
        if size > MAX_SOURCE_BYTES:
            raise InputError(
                f"{source} holds over {MAX_SOURCE_BYTES >> 20} MB of source. Split it."
            )
    if lms is FOLDERS and not any(h.submission.files or h.submission.unsure for h in hand_ins):
        seen = ", ".join(entry.shown for entry in tops[:8]) + ", ..." * (len(tops) > 8)
        advice = "Expected an LMS download, or a folder or zip of knight files per student."
        if any(is_knight_file(entry.name) for entry in tops):
            advice = "That looks like one student's work: mark it with `grader check`."
        raise InputError(
            f"Found no submissions in {source}. It holds: {seen or 'nothing'}. {advice}"
        )
    return Download(lms, tuple(hand_ins), tuple(strays))


def _hand_in(items: list[tuple[Claim, Entry]], wanted: Collection[str]) -> HandIn:
    """The latest attempt, whole and never mixed with another."""
    attempts = {claim.attempt: claim for claim, _ in items}
    newest = max(attempts.values(), key=lambda claim: claim.time or datetime.min)
    latest = [(claim, entry) for claim, entry in items if claim.attempt == newest.attempt]
    submission = gather(
        (_as_handed_in(c, entry) for c, entry in latest if c.inner is not None), wanted
    )
    if len(attempts) > 1 and not all(claim.time for claim in attempts.values()):
        doubt = f"It is not clear which attempt is the latest: {' or '.join(attempts)}."
        submission = Submission({}, problems=(doubt,), unsure=frozenset(wanted))
    elif len(attempts) > 1:
        note = f"Took the latest of {len(attempts)} attempts, from {newest.attempt}."
        submission = replace(submission, notes=(note, *submission.notes))
    late = any(claim.late for claim, _ in latest) or newest.late
    returns = {entry.path[0]: claim.return_as for claim, entry in latest}
    return_as = {name: returns[top] for name, top in submission.came_in.items()}
    return HandIn(newest._replace(late=late), submission, return_as)


def _as_handed_in(claim: Claim, entry: Entry) -> Entry:
    path = (*filter(None, [claim.inner]), *entry.path[1:])
    return replace(entry, path=path or entry.path, came_in=entry.path[0])
