"""What the rubric and the LMS say of the class's deadline, and of each student's. Pure."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from grader.batch.inputs import Inputs
from grader.batch.record import HandIn, InLms, Listing, Status
from grader.common.digests import digest_of
from grader.lms.known import is_from_an_lms
from grader.lms.system import Row
from grader.marking.lateness import Deadlines
from grader.marking.todo import Topic, item_id

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_FAR_TOO_LATE, _WELL_PAST = 60 * _DAY, 7 * _DAY
_A_CLASS = 5  # hand-ins


def on_the_clock_of(due: datetime, time: datetime) -> datetime:
    """A time as the clock of `due` shows it. If `due` has no zone, that is this machine's clock."""
    return (time.astimezone(due.tzinfo) if time.tzinfo else time).replace(tzinfo=None)


def on_the_courses_clock(time: datetime, inputs: Inputs) -> datetime:
    """An exact time, on a clock that does not change for the summer: the one at the deadline."""
    due = inputs.rubric.due or (inputs.book and inputs.book.due) or inputs.now
    is_the_rubrics_zone = inputs.rubric.due and inputs.rubric.due.tzinfo
    return on_the_clock_of(due if is_the_rubrics_zone else due.astimezone(), time)


def status_for(row: Row | None, listing: Listing) -> Status:
    """What a listing says of one student. Someone who joined a team later shares another's."""
    statuses = listing.statuses
    return statuses.get(row.id.text if row else "") or next(iter(statuses.values()), Status())


def stated_in(listing: Listing, status: Status, due: datetime | None) -> datetime | None:
    """The deadline that the LMS went by, if a listing shows it.

    A status of a day or more leaves out the minutes. The extension or `due` gives them if it fits.
    """
    if status.due or not listing.time or not status.minutes_late:
        return max(filter(None, [status.extension, status.due]), default=None)
    latest = listing.time - timedelta(minutes=int(status.minutes_late))
    earliest = latest - timedelta(minutes=status.minutes_left_out)
    known = (status.extension, due and due.replace(tzinfo=None))
    return next((each for each in known if each and earliest < each <= latest), latest)


class ClassDeadlines:
    """The deadlines of one class. `settled` has the ids of the items that are settled for all."""

    def __init__(self, hand_ins: Sequence[HandIn], settled: Collection[str], inputs: Inputs):
        self._inputs = inputs
        self._latest = [hand_in.attempts[-1] for hand_in in hand_ins]
        self._is_from_an_lms = any(is_from_an_lms(hand_in.sender) for hand_in in hand_ins)
        self._due = inputs.rubric.due and inputs.rubric.due.replace(tzinfo=None)
        # For each hand-in that shows it, the LMS's deadline apart from extensions.
        self._in_lms = sorted(filter(None, map(self._unextended, hand_ins)))
        self.are_stated = bool(inputs.book and inputs.book.states_deadlines)
        if inputs.book and self.are_stated:
            self._in_lms = list(filter(None, [self._exact(inputs.book.due)]))
            self._sharing = Counter(row.due for row in inputs.book.rows)
        self.due_digest = digest_of(str(inputs.rubric.due))
        self.due_item = item_id(Topic.ODD_DUE, self.due_digest)
        self.due_is_odd = self.due_item not in settled and self._fits_hardly_any(hand_ins)
        # The two answers to whose date counts. The LMS's is asked again if it moves.
        self.due_counts = item_id(Topic.TWO_DEADLINES, digest_of(self.due_digest, "due"))
        self.lms_counts = item_id(Topic.TWO_DEADLINES, digest_of(self.due_digest, str(self.in_lms)))
        self._answers = {self.due_counts, self.lms_counts}.intersection(settled)

    @property
    def in_lms(self) -> date | None:
        """The day of the LMS's deadline for the class, if any late hand-in shows it."""
        return self._in_lms[0].date() if self._in_lms else None

    def _unextended(self, hand_in: HandIn) -> datetime | None:
        if not hand_in.listings or hand_in.in_lms == InLms.WITHDRAWN:
            return None
        listing = hand_in.listings[-1]
        plain = (status for status in listing.statuses.values() if not status.is_extended)
        return min(filter(None, (stated_in(listing, s, self._due) for s in plain)), default=None)

    def _fits_hardly_any(self, hand_ins: Sequence[HandIn]) -> bool:
        due = self._inputs.rubric.due
        if not due or not self._due:
            return False
        times = filter(None, (_last_time(hand_in, due) for hand_in in hand_ins))
        delays = [time - self._due for time in times]
        most_are_far_too_late = 2 * sum(delay > _FAR_TOO_LATE for delay in delays) > len(delays)
        return most_are_far_too_late or (len(delays) >= _A_CLASS and min(delays) > _WELL_PAST)

    def _exact(self, time: datetime | None) -> datetime | None:
        return time and on_the_courses_clock(time, self._inputs)

    @property
    def for_everyone(self) -> datetime | None:
        """The class's deadline, as far as that is stated outright."""
        in_lms = self._in_lms if self.are_stated else []
        return max(filter(None, [self._due, *in_lms]), default=None)

    def as_stated(self, row: Row | None) -> Deadlines:
        """The deadlines of one student, where the LMS itself has stated them."""
        of_the_class = next(iter(self._in_lms), None)
        own = [self._exact(row.due), self._exact(row.extension)] if row else [of_the_class]
        in_lms = max(filter(None, own), default=None)
        is_extended = bool(in_lms and in_lms > (of_the_class or own[0] or datetime.min))
        # A date that several share is that of a section, and no extension of anyone's.
        shared = own[0] if row and (self._sharing[row.due] > 1 or not of_the_class) else None
        is_exempt = bool(of_the_class and row and not row.due)
        has_more_time = is_extended or is_exempt
        has_a_rival = bool(of_the_class) and not has_more_time and self._lms_may_be_later
        return Deadlines(
            due=self._due,
            due_is_odd=self.due_is_odd,
            in_lms=in_lms,
            is_extended_in_lms=is_extended,
            is_exempt=is_exempt,
            before_extensions=max(filter(None, [self.for_everyone, shared]), default=None),
            rival_due=self._due if has_a_rival else None,
            rival_due_counts=has_a_rival and self._answers == {self.due_counts},
        )

    def of(self, listings: Sequence[Listing], row: Row | None) -> Deadlines:
        """The deadlines of the student who has this row."""
        status = status_for(row, listings[-1]) if listings else Status()
        in_lms = stated_in(listings[-1], status, self._due) if listings else None
        ordinary = self._due
        if listings and (self.due_is_odd or not ordinary):
            ordinary = next(iter(self._in_lms), None)
        if in_lms and ordinary and not status.is_extended and not self._is_own(in_lms, ordinary):
            ordinary = max(ordinary, in_lms)
        has_a_rival = bool(listings) and not status.is_extended and self._lms_may_be_later
        return Deadlines(
            due=None if listings and self.due_is_odd else self._due,
            due_is_odd=self.due_is_odd,
            in_lms=in_lms,
            is_extended_in_lms=status.is_extended,
            before_extensions=ordinary,
            rival_due=self._due if has_a_rival else None,
            rival_due_counts=has_a_rival and self._answers == {self.due_counts},
        )

    @property
    def _lms_may_be_later(self) -> bool:
        """It may, unless a late hand-in shows otherwise. A person can say that it counts anyway."""
        if not self._due or self._answers == {self.lms_counts}:
            return False
        return not self._in_lms or self._in_lms[0] > self._due + _HOUR

    def _is_own(self, in_lms: datetime, ordinary: datetime) -> bool:
        """Whether a deadline was given to one hand-in alone, as Moodle's overrides are."""
        sharing = sum(abs(each - in_lms) < _HOUR for each in self._in_lms)
        return in_lms - ordinary > _DAY - _HOUR and sharing < 2

    @cached_property
    def are_expected(self) -> bool:
        """Whether anything suggests that lateness is to come from more than `late` decisions."""
        return bool(
            self._due or self._is_from_an_lms or any(a.head or a.trouble for a in self._latest)
        )

    @cached_property
    def are_reported(self) -> bool:
        """Whether the download or the gradebook is of a kind that says who was late."""
        book = self._inputs.book
        has_times = self._due and any(a.time or a.commits or a.trouble for a in self._latest)
        has_flags = any(each.late is not None for each in self._latest)
        if book and self.are_stated:
            return bool(self._due or any(row.due for row in book.rows))
        return bool(has_times or has_flags or (book and book.says_lateness))

    def notices(self) -> Iterator[str]:
        """What to say of lateness in the class as a whole."""
        rubric, book = self._inputs.rubric, self._inputs.book
        due, has_commits = rubric.due, any(each.commits for each in self._latest)
        rows, lms = book.rows if book else (), self._inputs.lms_name
        times = [*(each.time for each in self._latest), *(row.modified for row in rows)]
        has_plain_times = any(time and not time.tzinfo for time in times)
        if due and due.tzinfo and has_plain_times:
            yield (
                f"The rubric's `due` has a time zone, but the times from {lms} have none. So it "
                f"is read as {due:%Y-%m-%d %H:%M} on the same clock as those. If that clock is "
                "in another zone, write `due` as it would show it."
            )
        if (
            due
            and self._in_lms
            and self._due not in self._in_lms
            and rubric.late
            and not self._lms_may_be_later
        ):
            zone = " The worksheet's times are in the time zone of whoever exported it."
            yield (
                f"The rubric's `due` is {due:%Y-%m-%d %H:%M}, but in {lms} the deadline is "
                f"{'' if self.are_stated else 'about '}{self._in_lms[0]:%Y-%m-%d %H:%M}. The later "
                f"one counts.{'' if self.are_stated else zone}"
            )
        if due and has_commits:
            yield "A git clone's times are those of its commits, which students can set themselves."
        if due and not due.tzinfo and has_commits:
            yield (
                f"The rubric's `due` has no time zone, so it is read as {due.astimezone():%H:%M%z}"
                ", in this machine's. Give it one, as in 16:00:00+01:00."
            )
        if rubric.late and not self.are_stated:
            yield f"The rubric has a late penalty. Make sure that {lms} does not apply one too."
        if rubric.late and not self.are_reported and not self.are_expected:
            yield "These folders have no times, so only `late` decisions count towards a penalty."


def _last_time(hand_in: HandIn, due: datetime) -> datetime | None:
    latest = hand_in.attempts[-1]
    times = [latest.time, *(commit.time for commit in latest.commits.values())]
    times += [listing.time for listing in hand_in.listings[-1:]]
    return max((on_the_clock_of(due, time) for time in times if time), default=None)
