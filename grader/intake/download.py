"""A whole class, from a folder or a zip. Nobody vanishes: what is not marked is reported."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from grader.errors import InputError
from grader.intake.entries import Entry, of_folder, of_zip
from grader.intake.handin import gather, is_knight_file
from grader.intake.layouts import Claim, recognise
from grader.model import Student, Submission
from grader.text import brief

MAX_ENTRIES = 200_000
MAX_SOURCE_BYTES = 200 << 20  # the knight files of the whole class


@dataclass(frozen=True)
class Download:
    """A class's submissions, the layout that they came in, and what belonged to nobody."""

    layout: str
    submissions: tuple[Submission, ...]
    strays: tuple[str, ...]


def read_class(source: Path, skip: Path | None = None) -> Download:
    """Read every submission under `source`, leaving out the folder `skip`."""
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
        return _sort_out(_unwrapped(entries, source.stem), source)


def _tops(entries: Sequence[Entry]) -> list[Entry]:
    """The top level. A zip need not list its folders, so they are inferred."""
    inferred = {entry.path[0]: Entry(entry.path[:1]) for entry in entries}
    return list((inferred | {e.name: e for e in entries if len(e.path) == 1}).values())


def _unwrapped(entries: list[Entry], stem: str) -> list[Entry]:
    """The entries, less any folder that wraps the whole class."""
    layout, claims = recognise(_tops(entries))
    if layout != "folders" or len(claims) != 1:
        return entries
    (wrapper,) = claims
    inside = [replace(e, path=e.path[1:]) for e in entries if e.path[0] == wrapper and e.path[1:]]
    tops = _tops(inside)
    layout, claims = recognise(tops)
    named = wrapper == stem or wrapper.lower().endswith("submissions")
    if not claims or any(is_knight_file(entry.name) for entry in tops):
        return entries
    if layout == "folders" and len(claims) == 1 and not named:
        return entries  # a class of one, who wrapped their own files
    return _unwrapped(inside, stem) + [entry for entry in entries if entry.path[0] != wrapper]


def _sort_out(entries: list[Entry], source: Path) -> Download:
    tops = _tops(entries)
    layout, claims = recognise(tops)
    owned: dict[str, list[tuple[Claim, Entry]]] = defaultdict(list)
    strays = []
    for entry in entries:
        if claim := claims.get(entry.path[0]):
            owned[claim.id].append((claim, entry))
        else:
            strays.append(f"{entry.shown} {entry.error or 'belongs to no student'}.")
    submissions, size = [], 0
    for key in sorted(owned):
        submissions.append(submission := _submission(owned[key]))
        size += sum(map(len, (submission.files or {}).values()))
        if size > MAX_SOURCE_BYTES:
            raise InputError(
                f"{source} holds over {MAX_SOURCE_BYTES >> 20} MB of source. Split it."
            )
    if layout == "folders" and all(s.files == {} for s in submissions):
        seen = ", ".join(entry.shown for entry in tops[:8]) + ", ..." * (len(tops) > 8)
        single = any(is_knight_file(entry.name) for entry in tops)
        raise InputError(
            f"Found no submissions in {source}. It holds: {seen or 'nothing'}. "
            + (
                "That looks like one student's work: mark it with `grader check`."
                if single
                else "Expected an LMS download, or a folder or zip of knight files per student."
            )
        )
    return Download(layout, tuple(submissions), tuple(strays))


def _submission(items: list[tuple[Claim, Entry]]) -> Submission:
    attempts = sorted({claim.attempt for claim, _ in items})
    latest = [(claim, entry) for claim, entry in items if claim.attempt == attempts[-1]]
    who = latest[0][0]
    notes = (f"Took the latest of {len(attempts)} attempts, from {attempts[-1]}.",)
    late = any(claim.late for claim, _ in latest)
    student = Student(who.id, brief(who.name), late, notes if attempts[1:] else ())
    handed_in = (
        replace(entry, path=(*filter(None, [claim.inner]), *entry.path[1:]) or entry.path)
        for claim, entry in latest
        if claim.inner is not None
    )
    return gather(student, handed_in)
