"""A student's attempts: from a download, added to the record's, and as the LMS lists them. Pure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from grader.batch.record import Attempt, HandIn, InLms, OtherFile
from grader.common.digests import hashes, sha256, short_hash
from grader.common.text import first_few
from grader.intake.handin import Unread
from grader.intake.inside import why_not_source
from grader.lms.comparison import change_of_zone
from grader.lms.download import Download, DownloadedAttempt
from grader.lms.system import Row, Sender
from grader.syntax.source import MAX_BYTES

HandInKey = tuple[str, str]  # the LMS, and its key for the sender


def recorded(download: Download, now: datetime) -> dict[Sender, list[Attempt]]:
    """A download's attempts, as the record keeps them."""
    return {
        sender: [_attempt(each, now) for each in own] for sender, own in download.attempts.items()
    }


def download_digest(attempts: Mapping[Sender, Sequence[Attempt]]) -> str:
    """What tells one download from another."""
    summary = sorted(
        (sender.key, each.label, sorted(each.files.items()))
        for sender, own in attempts.items()
        for each in own
    )
    return short_hash(ascii(summary).encode("ascii"))


def files_in(download: Download) -> Iterator[bytes]:
    """Every file of a download that the record will keep."""
    for sent in (each for own in download.attempts.values() for each in own):
        yield from sent.found.files.values()
        others = (*sent.found.unread, *sent.found.unopened)
        yield from (each.content for each in others if each.content is not None)


def _attempt(sent: DownloadedAttempt, now: datetime) -> Attempt:
    found = sent.found
    files, unread, notes = {}, list(found.unread), list(found.notes)
    for name, data in found.files.items():
        if why := why_not_source(data):
            unread.append(Unread(name, data if len(data) <= MAX_BYTES else None))
            notes.append(f"{name} {why}.")
        else:
            files[name] = data
    if found.ignored:
        notes.append(f"Ignored: {first_few(found.ignored, 5)}.")
    return Attempt(
        folder=f"{now:%Y-%m-%d-%H%M%S}-{short_hash(sent.label.encode('utf-8'), *files.values())}",
        files=hashes(files),
        others=tuple(map(_other_file, unread)),
        unopened=tuple(map(_other_file, found.unopened)),
        notes=tuple(notes),
        doubts=dict(found.doubts),
        errors=found.errors,
        label=sent.label,
        time=sent.time,
        late=sent.late,
        return_as=dict(sent.return_as),
        commits=dict(sent.commits),
    )


def _other_file(file: Unread) -> OtherFile:
    digest = "" if file.content is None else sha256(file.content)
    return OtherFile(name=file.name, digest=digest, rival_for=file.rival_for)


def with_attempts(hand_in: HandIn, new: Sequence[Attempt]) -> HandIn:
    """The hand-in after a download that holds these attempts. None of its files is forgotten."""
    attempts = list(hand_in.attempts)
    for attempt in new:
        same = [old for old in attempts if _is_the_same(old, attempt)]
        attempts = [old for old in attempts if old not in same]
        attempts.append(replace(attempt, folder=same[-1].folder) if same else attempt)
    if all(attempt.label for attempt in new):  # their own times outrank the order of downloads
        attempts.sort(key=lambda each: (bool(each.label), each.time or datetime.min, each.label))
    updated = replace(hand_in, attempts=tuple(attempts), dropped_by="")
    if hand_in.attempts and hand_in.attempts[-1].files == attempts[-1].files:
        return updated
    return replace(updated, submitted=None, modified=None, in_lms=InLms.UNCHANGED)


def _is_the_same(old: Attempt, new: Attempt) -> bool:
    if old.label and new.label and old.label != new.label:
        return False
    return old.files == new.files


def goes_back(hand_in: HandIn, new: Sequence[Attempt]) -> bool:
    """Whether a download has only files that a later download had already replaced."""
    *earlier, latest = hand_in.attempts
    is_earlier = any(old.files == new[-1].files for old in earlier)
    return is_earlier and not new[-1].label and new[-1].files != latest.files


def order_is_unknown(hand_in: HandIn) -> bool:
    """Whether it has several attempts, with times that could not be read."""
    labelled = [attempt for attempt in hand_in.attempts if attempt.label]
    return len(labelled) > 1 and not all(attempt.time for attempt in labelled)


def as_seen(
    rows: Mapping[HandInKey, Row],
    hand_ins: Mapping[HandInKey, HandIn],
    downloaded: Collection[HandInKey],
    up_to_date: Collection[HandInKey],
) -> dict[HandInKey, HandIn]:
    """What a new export says has become of each hand-in that has one of `rows`."""
    shift = change_of_zone([(hand_ins[key].modified, row.modified) for key, row in rows.items()])
    seen = {}
    for key, row in rows.items():
        hand_in = hand_ins[key]
        known = hand_in.modified and hand_in.modified + shift
        state = InLms.UNCHANGED
        if row.submitted is False:
            # An export that has never listed these files may simply be older than they are.
            was_there = hand_in.submitted or hand_in.in_lms == InLms.WITHDRAWN
            is_gone = key not in downloaded and (bool(downloaded) or hand_in.submitted is None)
            state = InLms.WITHDRAWN if was_there or is_gone else state
        elif key not in up_to_date and known and row.modified and row.modified > known:
            state = InLms.REPLACED
        elif key in up_to_date or not known:
            known = row.modified
        seen[key] = replace(hand_in, submitted=row.submitted, modified=known, in_lms=state)
    return seen
