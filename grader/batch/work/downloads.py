"""How much of a download is news. One that is older than the last undoes nothing. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.batch.inputs import Inputs
from grader.batch.record import Attempt, HandIn
from grader.batch.work import attempts
from grader.batch.work.attempts import HandInKey
from grader.common.digests import digest_of
from grader.lms.system import Sender


@dataclass(frozen=True, kw_only=True)
class Sifted:
    """A download, set against the hand-ins that the folder holds."""

    senders: Mapping[HandInKey, Sender] = field(default_factory=dict)  # all who are in it
    taken: Mapping[HandInKey, Sequence[Attempt]] = field(default_factory=dict)
    is_recent: bool = False  # whether it was made since the last one, though it may be the same
    going_back: Sequence[HandInKey] = ()  # those for whom it has only files since replaced
    is_old: bool = False
    digest: str  # of the last download that was not old
    fingerprints: tuple[str, ...]  # of every such download, the latest last


def sift(held: Mapping[HandInKey, HandIn], inputs: Inputs) -> Sifted:
    """What to take from this run's download, if it has one."""
    record = inputs.record
    if not inputs.download:
        return Sifted(digest=record.last_download, fingerprints=record.downloads)
    by_sender = attempts.recorded(inputs.download, inputs.now)
    senders = {(sender.lms, sender.key): sender for sender in by_sender}
    sent = {key: by_sender[sender] for key, sender in senders.items()}
    new = {key for key, own in sent.items() if key not in held or _has_news(own, held[key])}
    is_fetched = not isinstance(inputs.news.download, Path)  # and so cannot be old
    has_nobody = all(each.dropped_by for each in held.values())
    is_vouched_for = inputs.news.same_assignment or is_fetched or has_nobody
    doubtful = () if is_vouched_for else sent.keys() - new
    going_back = sorted(key for key in doubtful if attempts.goes_back(held[key], sent[key]))

    fingerprint = digest_of(sorted((key, *map(_content, own)) for key, own in sent.items()))
    seems_old = fingerprint in record.downloads or (bool(going_back) and not new)
    if seems_old and not is_vouched_for and fingerprint not in record.downloads[-1:]:
        return Sifted(
            senders={key: sender for key, sender in senders.items() if key in held},
            is_old=True,
            digest=record.last_download,
            fingerprints=record.downloads,
        )
    left_alone = set(going_back)
    taken = {key: own for key, own in sent.items() if key not in left_alone}
    is_recent = is_vouched_for or bool(new) or inputs.download_is_newly_saved
    return Sifted(
        senders=senders,
        taken=taken,
        is_recent=is_recent,
        going_back=going_back,
        digest=attempts.download_digest(by_sender),
        fingerprints=(*(each for each in record.downloads if each != fingerprint), fingerprint),
    )


def _has_news(sent: Sequence[Attempt], hand_in: HandIn) -> bool:
    return not set(map(_content, sent)) <= set(map(_content, hand_in.attempts))


def _content(attempt: Attempt) -> str:
    """All that a download says of an attempt, however it was packed or unpacked."""
    return digest_of(
        sorted(attempt.files.items()),
        sorted(other.digest for other in (*attempt.others, *attempt.unopened)),
        sorted(attempt.return_as.items()),
        attempt.head,
        attempt.label,
        attempt.late,
    )
