"""How late one student's work was. Pure."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from grader.batch.inputs import Inputs
from grader.batch.record import Attempt, HandIn, InLms, LastMarking
from grader.batch.work.marked_files import Work, has_changed
from grader.intake.clones import Commit
from grader.lms.system import Row


class Lateness(NamedTuple):
    """What is known of how late some work was."""

    is_late: bool = False
    minutes: float | None = None


def last_commit(work: Work) -> Commit | None:
    """The last commit that touches the marked files, if each of them has been committed."""
    commits = [own.attempt.commits.get(name) for name, own in work.sources.items()]
    known = [commit for commit in commits if commit]
    return max(known, key=lambda commit: commit.time) if known and known == commits else None


def lateness(
    hand_in: HandIn | None, work: Work, row: Row | None, before: LastMarking | None, inputs: Inputs
) -> Lateness:
    """By the download's own times if it has them, or else by the gradebook."""
    attempt, due = _attempt(hand_in, work), inputs.rubric.due
    commit = last_commit(work)
    time = commit.time if commit else attempt.time
    if time and due:
        minutes = max(_minutes_after(due, time), 0)
        return Lateness(minutes > 0, minutes)
    if attempt.late is not None:
        return Lateness(attempt.late, None if attempt.late else 0)
    row_is_of_this_work = not hand_in or hand_in.in_lms == InLms.UNCHANGED
    if row and inputs.book and inputs.book.says_lateness and row_is_of_this_work:
        return Lateness(row.late, _to_the_minute(row, due))
    if (
        before
        and not time
        and not has_changed(before.handed_in, work.handed_in, inputs.wanted_files)
    ):
        return Lateness(before.late, before.minutes_late)  # the gradebook no longer says
    return Lateness()


def _attempt(hand_in: HandIn | None, work: Work) -> Attempt:
    """The latest attempt that a marked file is taken from."""
    used = [own.attempt for own in work.sources.values()]
    in_order = [attempt for attempt in (hand_in.attempts if hand_in else ()) if attempt in used]
    return in_order[-1] if in_order else work.latest


def _minutes_after(due: datetime, time: datetime) -> float:
    """Where only `due` has a zone, it is dropped. Where only `time` has, `due` is local."""
    comparable = due.astimezone(time.tzinfo) if time.tzinfo else due.replace(tzinfo=None)
    return (time - comparable).total_seconds() / 60


def _to_the_minute(row: Row, due: datetime | None) -> float | None:
    """The row's lateness, with the minutes that its status leaves out if `due` bears them out."""
    if row.minutes_late and row.modified and due:
        exact = _minutes_after(due, row.modified)
        if row.minutes_late <= exact < row.minutes_late + row.minutes_left_out:
            return exact
    return row.minutes_late


def is_reported(hand_ins: Sequence[HandIn], inputs: Inputs) -> bool:
    """Whether the download or the gradebook is of a kind that says who was late."""
    latest = [hand_in.attempts[-1] for hand_in in hand_ins]
    has_times = inputs.rubric.due and any(each.time or each.commits for each in latest)
    has_flags = any(each.late is not None for each in latest)
    return bool(has_times or has_flags or (inputs.book and inputs.book.says_lateness))


def notices(hand_ins: Sequence[HandIn], inputs: Inputs) -> Iterator[str]:
    """What to say of lateness in the class as a whole."""
    due, latest = inputs.rubric.due, [hand_in.attempts[-1] for hand_in in hand_ins]
    has_commits = any(each.commits for each in latest)
    rows = inputs.book.rows if inputs.book else ()
    has_plain_times = any(each.time for each in latest) or any(row.modified for row in rows)
    if due and due.tzinfo and has_plain_times:
        yield (
            f"The rubric's `due` has a time zone, but the LMS's times have no zone. So `due` is "
            f"read as {due:%Y-%m-%d %H:%M} on the same clock as those times. If that clock is in "
            "another zone, write `due` as it would show it."
        )
    if due and has_commits:
        yield "A git clone's time is that of its last commit, which students can set themselves."
    if due and not due.tzinfo and has_commits:
        yield (
            f"The rubric's `due` has no time zone, so it is read as {due.astimezone():%H:%M%z}, "
            "in this machine's. Give it one, as in 16:00:00+01:00."
        )
    if inputs.rubric.late:
        yield "The rubric has a late penalty. Make sure that the LMS does not apply one too."
    if inputs.rubric.late and not is_reported(hand_ins, inputs):
        yield (
            "How late anyone was is not known, so only `late` decisions count. It comes from "
            "Moodle's worksheet, or from `due` and the times of Blackboard, Brightspace or git."
        )
