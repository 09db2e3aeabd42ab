"""Giving one student their mark: read, write only if the row is as it was, and read back.

Each step looks before it acts, so a delivery can be cut short anywhere and begun again.
"""

from collections.abc import Collection

from msgspec.structs import replace

from grader.connection.line import Hiccup, patiently
from grader.connection.service import Connection, Current, Letter, Refusal
from grader.lms.parcel import Parcel

_CHANGED = "Their grade, feedback or work changed after the release was made, so it was left."
_NOT_KEPT = "Not all that was sent is there. Someone may have changed it at once."


def _is_to_be_written(current: Current, parcel: Parcel) -> bool:
    now, before = current.person.marking, parcel.before
    # Where a group shares one grade, this member may have had theirs with another's parcel.
    is_as_it_was = now in (before, replace(before, grade=parcel.intended.grade))
    return is_as_it_was and not parcel.has_arrived(now)


def deliver(
    connection: Connection, last: Current, parcel: Parcel, page: bytes, superseded: Collection[str]
) -> str:
    """Deliver a parcel. Gives why it has not arrived, or else nothing.

    `last` is its row as it was last read, and `page` its report.
    """
    is_the_first_try = True

    def once() -> str:
        nonlocal is_the_first_try
        current = last if is_the_first_try else connection.read(last.person)
        is_the_first_try = False
        if not _is_to_be_written(current, parcel):
            return "" if parcel.has_arrived(current.person.marking) else _CHANGED
        is_new = parcel.report not in ("", current.person.marking.report)
        report = (parcel.report, page) if is_new else None
        letter = Letter(parcel.grade, parcel.comment, report, parcel.summary, superseded)
        # Uploading takes a while, so it comes before the reading that the write relies on.
        staged = connection.stage(current, letter) if report else 0
        now = connection.read(current.person)
        if not _is_to_be_written(now, parcel):
            return "" if parcel.has_arrived(now.person.marking) else _CHANGED
        if now.feedback_files != current.feedback_files:
            raise Hiccup("Someone keeps changing a student's feedback files.")
        after = connection.write(now, letter, staged).person
        return "" if parcel.is_whole_in(after.marking) else _NOT_KEPT

    try:
        return patiently(once)
    except Refusal as refusal:
        return str(refusal)
