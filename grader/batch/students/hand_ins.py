"""The record's hand-ins after this run's news: who has arrived, who stays and who leaves. Pure."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn
from grader.batch.students.owners import Owners
from grader.batch.work import attempts, downloads, listings
from grader.batch.work.attempts import HandInKey
from grader.batch.work.downloads import Sifted
from grader.common.errors import InputError
from grader.common.text import brief, first_few
from grader.lms import known
from grader.lms.earlier import EARLIER
from grader.lms.system import IdKind, Match


@dataclass(frozen=True, kw_only=True)
class Merged:
    """Every hand-in that the folder has ever held, with its place in the gradebook."""

    hand_ins: Mapping[HandInKey, HandIn]
    matches: Mapping[HandInKey, Match]
    owners: Owners
    download: Sifted
    announcements: tuple[str, ...]


def merge(inputs: Inputs) -> Merged:
    """Add the download to the record, and see what the gradebook says of each hand-in."""
    held = {(each.sender.lms, each.sender.key): each for each in inputs.record.hand_ins}
    download = downloads.sift(held, inputs)
    arrived, hand_ins = download.senders, dict(held)
    for key, sent in download.taken.items():
        before = held.get(key) or HandIn(id="", sender=arrived[key], attempts=())
        updated = attempts.with_attempts(before, sent)
        hand_ins[key] = replace(updated, sender=arrived[key])

    senders = [hand_in.sender for hand_in in hand_ins.values()]
    by_lms = dict(zip(hand_ins, known.match(senders, inputs.book), strict=True))
    newcomers = sorted(arrived.keys() - held.keys(), key=lambda key: _order(hand_ins[key]))
    for key in newcomers:
        hand_ins[key] = replace(hand_ins[key], id=(by_lms[key].id or arrived[key].id).text)
    owners = Owners(inputs, list(hand_ins.values()))
    matches = {key: owners.match(hand_in, by_lms[key]) for key, hand_in in hand_ins.items()}
    if len(newcomers) == len(arrived):
        _refuse_strangers([(hand_ins[key], matches[key]) for key in newcomers], inputs)
    hand_ins = _joined(hand_ins, newcomers, arrived, matches, inputs)
    hand_ins = _with_distinct_ids(hand_ins, newcomers, matches, inputs)
    matches = {key: owners.match(hand_in, by_lms[key]) for key, hand_in in hand_ins.items()}

    for key, hand_in in hand_ins.items():
        dropped_by = ""
        if key not in arrived:
            dropped_by = _dropped_by(hand_in, matches[key], download, inputs)
        hand_ins[key] = replace(hand_in, dropped_by=dropped_by, name=_name(hand_in, matches[key]))
    if inputs.book:
        rows = {key: match.rows for key, match in matches.items() if match.rows}
        hand_ins |= listings.as_seen(rows, hand_ins, download, inputs)
    left = [h.id for key, h in hand_ins.items() if h.dropped_by and not held[key].dropped_by]
    return Merged(
        hand_ins=hand_ins,
        matches=matches,
        owners=owners,
        download=download,
        announcements=tuple(_announcements([held[key].id for key in download.going_back], left)),
    )


def _refuse_strangers(newcomers: Sequence[tuple[HandIn, Match]], inputs: Inputs) -> None:
    """Stop if a download of newcomers alone has nobody from the class that the folder holds."""
    present = [each for each in inputs.record.hand_ins if not each.dropped_by]
    if inputs.news.add or inputs.news.same_assignment or not present:
        return
    ids = {hand_in.id for hand_in in present}
    if any(match.rows or hand_in.id in ids for hand_in, match in newcomers):
        return
    # Folders that a person named may be anybody's, and one newcomer may have just enrolled.
    is_known_who_belongs = inputs.book or any(known.is_from_an_lms(each.sender) for each in present)
    if is_known_who_belongs and sum(known.is_from_an_lms(h.sender) for h, _ in newcomers) > 1:
        raise InputError(
            f"{inputs.news.download} looks like another course's or assignment's download: none "
            "of its students is in this class. Nothing was changed. To add them to the class, "
            "give --add. To have them replace it, give --same-assignment."
        )


def _order(hand_in: HandIn) -> tuple[str, bool, str]:
    """Of two ids that are written alike, the LMS's own comes before a folder's name."""
    return hand_in.sender.id.text, hand_in.sender.id.kind == IdKind.FOLDER, hand_in.sender.key


def _joined(
    hand_ins: Mapping[HandInKey, HandIn],
    newcomers: list[HandInKey],
    arrived: Container[HandInKey],
    matches: Mapping[HandInKey, Match],
    inputs: Inputs,
) -> dict[HandInKey, HandIn]:
    """Join each newcomer to the hand-in that it replaces, which came under another name."""
    absent = [key for key in hand_ins if key not in arrived]
    with_id = {hand_ins[key].id: key for key in absent}
    with_rows = {frozenset(matches[key].rows): key for key in absent if matches[key].rows}
    joined = dict(hand_ins)
    for key in newcomers:
        new, rows = hand_ins[key], frozenset(matches[key].rows)
        # Canvas's download had a group's work under the name of one member.
        of_one = (with_rows.get(frozenset([row])) for row in rows if new.sender.members)
        old_key = with_rows.get(rows) or with_id.get(new.id) or next(filter(None, of_one), None)
        if not old_key or old_key not in joined or not rows >= set(matches[old_key].rows):
            continue
        old = joined[old_key]
        is_a_rival = inputs.news.add and rows and old.sender.lms != new.sender.lms
        if old.sender.lms == EARLIER.name or not (
            is_a_rival or attempts.goes_back(old, new.attempts)
        ):
            del joined[old_key]
            former = tuple(id_ for id_ in (*old.former_ids, old.id) if id_ != new.id)
            both = attempts.with_attempts(old, new.attempts).attempts
            joined[key] = replace(new, attempts=both, former_ids=former, listings=old.listings)
    return joined


def _with_distinct_ids(
    hand_ins: Mapping[HandInKey, HandIn],
    newcomers: list[HandInKey],
    matches: Mapping[HandInKey, Match],
    inputs: Inputs,
) -> dict[HandInKey, HandIn]:
    """An id is never given to a second person, so a decision cannot move to one."""
    distinct, new = dict(hand_ins), set(newcomers)
    taken = {hand_in.id for key, hand_in in hand_ins.items() if key not in new}
    for key in newcomers:
        hand_in, match = hand_ins[key], matches[key]
        earlier = inputs.record.students.get(hand_in.id)
        if earlier and earlier.row and match.rows and earlier.row not in [r.id for r in match.rows]:
            taken.add(hand_in.id)
        id_ = unused(hand_in.id, (match.id or hand_in.sender.id).kind, taken)
        taken.add(id_)
        distinct[key] = replace(hand_in, id=id_)
    return distinct


def unused(id_: str, kind: str, taken: Container[str]) -> str:
    """`id_`, unless an id of another kind is written the same."""
    for option in (id_, f"{id_} ({kind})"):
        if option not in taken:
            return option
    return next(option for n in count(2) if (option := f"{id_} ({kind} {n})") not in taken)


def _dropped_by(hand_in: HandIn, match: Match, download: Sifted, inputs: Inputs) -> str:
    """For a hand-in that has not just arrived: the download that it left with, if it has left."""
    if match.rows or match.likely:
        return ""
    if download.is_old:
        return hand_in.dropped_by
    if inputs.news.add:  # it also takes back what this same download did without that flag
        return "" if hand_in.dropped_by == download.digest else hand_in.dropped_by
    return hand_in.dropped_by or (download.digest if inputs.download else "")


def _name(hand_in: HandIn, match: Match) -> str:
    if len(match.rows) == 1 and not match.name:
        return brief(match.rows[0].name or hand_in.sender.name)
    return brief(match.name or hand_in.sender.name)


def _announcements(going_back: list[str], left: list[str]) -> Iterator[str]:
    if going_back:
        yield (
            f"For {first_few(going_back)}, this download has only files that they had already "
            "replaced, so their later work is still marked. If they have handed the earlier files "
            "in again, run the same command with --same-assignment."
        )
    if left:
        yield (
            f"Left the class, as they are not in this download ({len(left)}): {first_few(left)}. "
            "To keep them, run the same command with --add, or with a --gradebook that lists them."
        )
