"""Making a release: whom it approves, what stands in its way, and what the record keeps. Pure."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from grader.batch import ledger
from grader.batch.inputs import Inputs
from grader.batch.record import Change, Record, Release, Sent, Stage
from grader.batch.sending.gate import Outcome, Verdict
from grader.batch.students.enrolment import Enrolment
from grader.common.errors import InputError
from grader.common.text import brief, number
from grader.lms import upload
from grader.lms.upload import Cell, Fate

FRESH_FOR = timedelta(hours=1)


def approved(enrolment: Enrolment, ids: Collection[str], inputs: Inputs) -> frozenset[str]:
    """The students whose changes are approved, of those with these ids."""
    order = inputs.news.release
    if not order:
        return frozenset()
    named = frozenset(_meant_by(name, enrolment, ids) for name in order.approve)
    return frozenset(ids) if order.approve_all else named


def _meant_by(name: str, enrolment: Enrolment, ids: Collection[str]) -> str:
    if name in ids:
        return name
    called = enrolment.called(name)
    if not called:
        raise InputError(f"Nobody in the class is called `{brief(name)}`.{enrolment.hint(name)}")
    if len(called) > 1:
        options = " or ".join(map(enrolment.describe, called))
        raise InputError(f"`{brief(name)}` could be {options}. Give the id from grades.csv.")
    (student_id,) = called
    if student_id.text not in ids:
        raise InputError(
            f"`{brief(name)}` shares the mark of a team. To approve that, give its id, "
            f"{student_id.team}."
        )
    return student_id.text


def can_be_made(inputs: Inputs) -> bool:
    """Whether nothing is in the way. The grader writes to an LMS only just after reading it."""
    is_unread = inputs.book and inputs.book.address and not inputs.news.gradebook
    return not is_unread and not obstacle(inputs)


def obstacle(inputs: Inputs) -> str:
    """Why no release can be made just now. Nothing, if one can."""
    book, saved, open_ = inputs.book, inputs.export_saved, inputs.so_far.open
    if not book:
        return ""
    if open_ and open_.is_direct:
        return (
            f"Release {open_.number} was cut short as it was being sent. Finish it, or cancel it."
        )
    if book.address:
        if open_ and inputs.so_far.rows_to_show_it:
            return (
                f"Release {open_.number} was made as files, and {book.lms.name} does not show it. "
                "Upload it first, or cancel it."
            )
        return ""
    name, fetch = book.name, book.lms.how_to_export
    if book.why_not_imported:
        return book.why_not_imported
    if inputs.older_export:
        return f"{inputs.older_export} is older than an export that this folder has seen. {fetch}"
    if open_ and inputs.so_far.rows_to_show_it:
        return (
            f"Release {open_.number} is still open, as {name} does not show it. If you have "
            f"uploaded it, a fresh export will. {fetch} If you have not, upload it first, or "
            "cancel it."
        )
    if not saved:
        return f"It is not known when {name} was saved, and a release needs a fresh export. {fetch}"
    if saved < inputs.now - FRESH_FOR:
        return (
            f"{name} was saved at {saved.astimezone():%H:%M on %d %B}, over an hour ago. A release "
            f"from it could undo what has been entered in {book.lms.name} since. {fetch}"
        )
    if open_ and open_.made and saved < open_.made:
        return f"{name} was saved before release {open_.number} was made. {fetch}"
    return ""


def made(record: Record, going: Sequence[Verdict], inputs: Inputs) -> Record:
    """The record with a new release. One that no export could show is taken to have been sent."""
    old, open_ = record.ledger, inputs.so_far.open
    if open_:
        old = ledger.with_stage(old, [open_.number], Stage.LANDED)
        old = ledger.after_seeing(old, inputs.book, None) if inputs.book else old
    is_direct = bool(inputs.book and inputs.book.address)
    release = Release(
        number=old.next_number, made=inputs.now, stage=Stage.OPEN, is_direct=is_direct
    )
    in_rows = [
        (cell.row.id.text, _in_cell(_sent(verdict, release), cell))
        for verdict in going
        for cell in verdict.cells
        if cell.shows_our_mark
    ]
    without_a_row = (_sent(verdict, release) for verdict in going if not verdict.cells)
    new = replace(
        ledger.with_entries(old, in_rows),
        releases=(*old.releases, release),
        without_a_row=(*old.without_a_row, *without_a_row),
    )
    approvals = _approvals(going, release, inputs)
    return replace(record, ledger=new, history=(*record.history, *approvals))


def _sent(verdict: Verdict, release: Release) -> Sent:
    assert verdict.now
    # A member who is marked apart is sent the team's report, and none of their own.
    lacks_report = not verdict.sends_report and not verdict.assessment.student.is_marked_apart
    return Sent(
        release=release.number, student=verdict.id, told=verdict.now, lacks_report=lacks_report
    )


def _in_cell(sent: Sent, cell: Cell) -> Sent:
    comment = upload.digest(cell.comment) if cell.comment else ""
    return replace(
        sent,
        grade=cell.grade,
        comment=comment,
        is_ours=cell.fate != Fate.AGREED,
        lacks_report=sent.lacks_report or bool(cell.row.no_feedback),
    )


def _approvals(going: Sequence[Verdict], release: Release, inputs: Inputs) -> Iterator[Change]:
    """A row of the history for each change that the release approves."""
    for verdict in going:
        if verdict.outcome == Outcome.APPROVED:
            assert verdict.difference and inputs.news.release
            causes = "; ".join(verdict.difference.causes)
            yield Change(
                when=inputs.when,
                id=verdict.id,
                name=verdict.assessment.student.details.name,
                before=number(verdict.difference.before.score),
                after=number(verdict.difference.after.score),
                why=f"approved for release {release.number} ({causes})",
                by=inputs.news.release.by,
            )
