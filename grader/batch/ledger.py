"""What was sent to each row and what was seen there, and what that comes to. Pure.

`state_of` is the one place that says what a row holds, and whose that is.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import cached_property

from msgspec.structs import replace

from grader.batch.record import (
    Afresh,
    Entry,
    Inherited,
    Ledger,
    Release,
    Seen,
    Sent,
    Stage,
    Undelivered,
)
from grader.lms import upload
from grader.lms.system import Gradebook, Row
from grader.lms.upload import Delivery, Held

BLANK = Seen()


def seen_in(book: Gradebook, row: Row) -> Seen:
    """What an export shows in a row."""
    grade, comment = row.score, row.comment
    return Seen(
        grade=("" if row.closed else row.grade) if grade is None else grade,
        places=BLANK.places if grade is None else book.places,
        comment=upload.digest(comment) if comment else "",
        stamp=row.graded_stamp,
        may_have_been_cleared=not row.grade and not book.says_when_graded,
    )


def _shows(seen: Seen, sent: Sent) -> bool:
    if isinstance(seen.grade, str) or sent.grade is None:
        return False
    return upload.rounds_to(sent.grade, seen.grade, seen.places)


def _has_it_all(seen: Seen, sent: Sent) -> bool:
    return _shows(seen, sent) and sent.comment in ("", seen.comment)


def _proves(before: Seen, after: Seen, sent: Sent) -> bool:
    """Whether a row has changed as only this upload would change it."""
    if sent.release is None:  # it may have held only a report, of which no export has any sign
        return _shows(after, sent)
    if sent.comment and sent.comment != before.comment:
        return after.comment == sent.comment
    return sent.is_ours and _shows(after, sent) and not _shows(before, sent)


@dataclass(frozen=True, kw_only=True)
class RowState:
    """What a row's entries come to."""

    sent: Sent | None = None  # the last that counts
    before: Seen = BLANK  # what the row held when that was sent
    seen: Seen = BLANK  # what it holds now
    is_seen_since: bool = True  # whether the last entry that counts is that one
    is_open: bool = False  # whether its release is
    was_touched: bool = False  # whether any export has shown an entry
    our_comments: frozenset[str] = frozenset()
    proven: frozenset[int | None] = frozenset()  # the releases that are known to have reached it
    counted: tuple[Sent, ...] = ()  # all that it was ever given

    @property
    def is_as_it_was(self) -> bool:
        """Whether it has the grade and the comment that its last release saw."""
        return (self.seen.grade, self.seen.comment) == (self.before.grade, self.before.comment)

    @property
    def is_as_it_was_left(self) -> bool:
        """The same, and no entry that it had then has been saved again."""
        was_saved_again = self.before.has_an_entry and self.seen.stamp != self.before.stamp
        return self.is_as_it_was and not was_saved_again

    @property
    def would_show_an_upload(self) -> bool:
        """Whether its last release changes anything that an export shows."""
        return bool(self.sent and not _has_it_all(self.before, self.sent))

    @property
    def delivery(self) -> Delivery:
        """What has become of the grade that it was last given."""
        if not self.sent:
            return Delivery.NOTHING_RELEASED
        is_awaited = self.would_show_an_upload and self.sent.release not in self.proven
        if is_awaited and self.is_as_it_was:
            if self.is_open or not self.is_seen_since:
                return Delivery.ON_ITS_WAY
            # Had the upload reached the row, our new comment would have replaced our old one.
            has_our_old_comment = self.seen.comment in self.our_comments - {self.sent.comment}
            was_never_filled = not self.was_touched and not self.seen.may_have_been_cleared
            if was_never_filled or (self.sent.comment and has_our_old_comment):
                return Delivery.DID_NOT_LAND
        return Delivery.ARRIVED if _shows(self.seen, self.sent) else Delivery.OVERRULED

    @property
    def held(self) -> Held:
        """Whose the row's grade and comment are."""
        delivery, sent = self.delivery, self.sent
        comment_is_ours = self.seen.comment in self.our_comments
        if not sent or delivery == Delivery.OVERRULED:
            return Held(delivery, comment_is_ours=comment_is_ours)
        is_to_be_written_over = delivery == Delivery.ON_ITS_WAY and bool(sent.comment)
        return Held(
            delivery,
            our_grade=sent.grade if sent.is_ours else None,
            comment_is_ours=comment_is_ours or is_to_be_written_over,
        )

    @property
    def may_be_replaced(self) -> bool:
        """Whether a person has said to write over what it holds, and that is still to be done."""
        return self.seen.may_be_replaced and self.is_seen_since


def state_of(entries: Sequence[Entry], stages: Mapping[int, Stage]) -> RowState:
    """A row's state. What was cancelled or undelivered counts only once it is seen there."""
    state = RowState()
    undelivered = {entry.release for entry in entries if isinstance(entry, Undelivered)}
    awaited: list[tuple[Sent, Seen]] = []  # each with what the row held when it was sent
    for entry in entries:
        match entry:
            case Inherited():
                comments = frozenset(entry.comments)
                state = RowState(our_comments=comments, was_touched=entry.was_touched)
            case Afresh():
                state, awaited = RowState(counted=state.counted), []
            case Sent():
                if entry.release in undelivered:
                    entry = replace(entry, lacks_report=True)
                awaited.append((entry, state.seen))
                state = changed(state, our_comments=(state.our_comments | {entry.comment}) - {""})
                is_cancelled = stages.get(entry.release or 0) == Stage.CANCELLED
                if entry.release not in (None, *undelivered) and not is_cancelled:
                    state = _counting(state, entry, state.seen, is_seen_since=False)
            case Seen():
                state, awaited = _after(entry, state, awaited)
    # An upload that an earlier grader wrote is taken to be on its way, until there is an export.
    if entries and isinstance(last := entries[-1], Sent) and last.release is None:
        state = _counting(state, last, state.seen, is_seen_since=False)
    stage = stages.get(state.sent.release or 0) if state.sent else None
    return changed(state, is_open=stage == Stage.OPEN)


def _counting(state: RowState, sent: Sent, before: Seen, is_seen_since: bool) -> RowState:
    counted = (*state.counted, sent)
    return changed(state, sent=sent, before=before, is_seen_since=is_seen_since, counted=counted)


def _after(
    seen: Seen, state: RowState, awaited: list[tuple[Sent, Seen]]
) -> tuple[RowState, list[tuple[Sent, Seen]]]:
    """The state once an export has been seen, and what could still arrive."""
    was_touched = state.was_touched or seen.has_an_entry
    state = changed(state, seen=seen, is_seen_since=True, was_touched=was_touched)
    for n, (sent, before) in reversed(list(enumerate(awaited))):
        if _proves(before, seen, sent):
            later = awaited[n + 1 :]
            if not any(each is state.sent for each, _ in later):
                state = _counting(state, sent, before, is_seen_since=True)
            return changed(state, proven=state.proven | {sent.release}), later
    return state, awaited


class LedgerState:
    """A ledger, as a plan looks things up in it."""

    def __init__(self, ledger: Ledger) -> None:
        stages = {release.number: release.stage for release in ledger.releases}
        self.states = {id_: state_of(entries, stages) for id_, entries in ledger.rows.items()}
        self.open = next((each for each in ledger.releases if each.stage == Stage.OPEN), None)
        self._without_a_row = [
            each
            for each in ledger.without_a_row
            if stages.get(each.release or 0) != Stage.CANCELLED
        ]

    def of(self, row: Row) -> RowState:
        return self.states.get(row.id.text) or RowState()

    def under(self, ids: Iterable[str]) -> Sent | None:
        """What was last given under the first of these ids that has had anything, in any row."""
        return next((self._by_student[id_] for id_ in ids if id_ in self._by_student), None)

    @cached_property
    def _by_student(self) -> dict[str, Sent]:
        in_rows = (sent for state in self.states.values() for sent in state.counted)
        in_order = sorted([*in_rows, *self._without_a_row], key=lambda sent: sent.release or 0)
        return {sent.student: sent for sent in in_order}

    @cached_property
    def rows_to_show_it(self) -> list[RowState]:
        """The rows in which an export would show that the open release has been uploaded."""
        return [each for each in self.states.values() if each.is_open and each.would_show_an_upload]


def with_entries(ledger: Ledger, new: Iterable[tuple[str, Entry]]) -> Ledger:
    """The ledger with some more entries, each given with its row's id."""
    rows = dict(ledger.rows)
    for id_, entry in new:
        rows[id_] = (*rows.get(id_, ()), entry)
    return replace(ledger, rows=rows)


def with_stage(ledger: Ledger, numbers: Iterable[int], stage: Stage) -> Ledger:
    """The ledger with some of its releases at another stage."""
    wanted = set(numbers)

    def moved(release: Release) -> Release:
        return replace(release, stage=stage) if release.number in wanted else release

    return replace(ledger, releases=tuple(map(moved, ledger.releases)))


def started_afresh(ledger: Ledger, ids: Iterable[str]) -> Ledger:
    """The ledger once these rows hold nothing of ours. Their students have seen what was sent."""
    return with_entries(ledger, ((id_, Afresh()) for id_ in ids if id_ in ledger.rows))


def after_seeing(ledger: Ledger, book: Gradebook, may_replace: bool | None) -> Ledger:
    """The ledger with what an export shows, and with any release that it shows to have landed.

    `may_replace` is whether other people's entries in it may be replaced. None is as last said.
    """
    ledger = _with_news(ledger, book, may_replace)
    so_far = LedgerState(ledger)
    landed = {number for state in so_far.states.values() for number in state.proven if number}
    # If every row has been saved since, the upload is of no more use. Each row is judged alone.
    showing = so_far.rows_to_show_it
    if so_far.open and showing and not any(state.is_as_it_was_left for state in showing):
        landed.add(so_far.open.number)
    landed -= {each.number for each in ledger.releases if each.is_direct}  # see `after_sending`
    return _with_news(with_stage(ledger, landed, Stage.LANDED), book, may_replace)


def after_sending(ledger: Ledger, undelivered: Iterable[str], book: Gradebook) -> Ledger:
    """The ledger once the grader has been through every row of the open release itself."""
    number = ledger.releases[-1].number
    ledger = with_entries(ledger, ((id_, Undelivered(number)) for id_ in sorted(undelivered)))
    return _with_news(with_stage(ledger, [number], Stage.LANDED), book, None)


def _with_news(ledger: Ledger, book: Gradebook, may_replace: bool | None) -> Ledger:
    """That a row is unchanged is news too, if a release has landed in the meantime."""
    so_far, news = LedgerState(ledger), []
    for row in book.rows:
        state, seen = so_far.of(row), seen_in(book, row)
        has_landed_since = not state.is_seen_since and not state.is_open
        was_said = state.seen.may_be_replaced and seen.is_like(state.seen) and not has_landed_since
        may_be_replaced = was_said if may_replace is None else may_replace and seen.has_an_entry
        seen = replace(seen, may_be_replaced=may_be_replaced)
        if seen != state.seen or has_landed_since:
            news.append((row.id.text, seen))
    return with_entries(ledger, news)


def has_gone_back(ledger: Ledger, book: Gradebook) -> bool:
    """Whether a row shows an entry that it had before its last, with that entry's own time."""
    for row in (row for row in book.rows if row.graded_stamp):
        seen = seen_in(book, row)
        earlier = [each for each in ledger.rows.get(row.id.text, ()) if isinstance(each, Seen)]
        if any(map(seen.is_like, earlier)):
            last = earlier[-1]
            if seen.stamp != last.stamp and not replace(seen, stamp=last.stamp).is_like(last):
                return True
    return False
