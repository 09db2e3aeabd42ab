"""A student's attempts: from a download, and added to the record's. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from grader.batch.record import Attempt, HandIn, InLms, OtherFile
from grader.common.digests import hashes, sha256, short_hash
from grader.common.text import first_few
from grader.intake.handin import Unread
from grader.intake.inside import why_not_source
from grader.lms.download import Download
from grader.lms.system import DownloadedAttempt, Sender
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
    contents = [*files.values(), *(each.content or b"" for each in unread)]
    return Attempt(
        folder=f"{now:%Y-%m-%d-%H%M%S}-{short_hash(sent.label.encode('utf-8'), *contents)}",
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
        head=sent.head,
        commits=dict(sent.commits),
        trouble=sent.trouble,
        empty_folders=found.empty_folders,
        packed=sent.packed,
    )


def _other_file(file: Unread) -> OtherFile:
    digest = "" if file.content is None else sha256(file.content)
    return OtherFile(name=file.name, digest=digest, rival_for=file.rival_for, branch=file.branch)


def with_attempts(hand_in: HandIn, new: Sequence[Attempt]) -> HandIn:
    """The hand-in after a download that holds these attempts. None of its files is forgotten."""
    attempts = list(hand_in.attempts)
    for attempt in new:
        same = [old for old in attempts if _is_the_same(old, attempt)]
        if same and same[-1].label and not attempt.label:  # a download says less than the LMS did
            same = same[-1:]
            attempt = replace(same[0], return_as=attempt.return_as)
        attempts = [old for old in attempts if old not in same]
        attempts.append(_sent_again(same[-1], attempt) if same else attempt)
    if all(attempt.label for attempt in new):  # their own times outrank the order of downloads
        attempts.sort(key=lambda each: (bool(each.label), each.time or datetime.min, each.label))
    updated = replace(hand_in, attempts=tuple(attempts), dropped_by="")
    if hand_in.attempts and hand_in.attempts[-1].files == attempts[-1].files:
        return updated
    return replace(updated, submitted=None, in_lms=InLms.UNCHANGED)


def _sent_again(old: Attempt, new: Attempt) -> Attempt:
    """The new copy of an attempt, which keeps what showed that its files had come earlier."""
    if new.trouble and old.head:  # what was once read of its history is still true
        return old
    commits = {
        name: min(commit, old.commits.get(name, commit), key=lambda each: each.time)
        for name, commit in new.commits.items()
    }
    may_be_late = new.late or new.time
    was_on_time = bool(may_be_late) and (old.was_on_time or old.late is False)
    return replace(
        new, folder=old.folder, commits=commits, was_on_time=was_on_time, packed=old.packed
    )


def _is_the_same(old: Attempt, new: Attempt) -> bool:
    if old.label and new.label and old.label != new.label:
        return False
    kept = {other.digest for other in new.others}
    return old.files == new.files and all(other.digest in kept for other in old.others)


def goes_back(hand_in: HandIn, new: Sequence[Attempt]) -> bool:
    """Whether a download has only files that a later download had already replaced."""
    *earlier, latest = hand_in.attempts
    is_earlier = any(old.files == new[-1].files for old in earlier)
    return is_earlier and not new[-1].label and new[-1].files != latest.files


def order_is_unknown(hand_in: HandIn) -> bool:
    """Whether it has several attempts, with times that could not be read."""
    labelled = [attempt for attempt in hand_in.attempts if attempt.label]
    return len(labelled) > 1 and not all(attempt.time for attempt in labelled)
