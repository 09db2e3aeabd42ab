"""What staff are told of a release, beyond who goes and who waits. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from grader.batch.inputs import Inputs
from grader.batch.ledger import LedgerState
from grader.batch.sending.gate import Outcome, Verdict
from grader.common.text import brief, counted, first_few, id_and_name, listing
from grader.lms.system import Gradebook, who
from grader.lms.upload import Cell, Delivery, Fate
from grader.reports.statement import what_differs


def by_cause(verdicts: Iterable[Verdict], outcome: Outcome) -> dict[str, list[Verdict]]:
    """The changes that have this outcome, by their cause. The commonest cause comes first."""
    groups = defaultdict(list)
    for verdict in verdicts:
        if verdict.outcome == outcome and verdict.difference:
            groups[verdict.difference.because].append(verdict)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def on_the_upload(book: Gradebook, cells: Sequence[Cell]) -> str:
    """What an upload of these cells will do, in a sentence."""
    sent = [cell for cell in cells if cell.is_sent]
    filled = sum(cell.fate == Fate.FILLED for cell in sent)
    same = sum(cell.grade == cell.row.score for cell in sent)
    replaced = len(sent) - filled - same
    does = {
        f"fills {counted(filled, 'blank grade')}": filled,
        f"replaces {counted(replaced, 'grade')}": replaced,
        f"keeps {counted(same, 'grade')} but brings the feedback up to date": same,
    }
    said = listing([words for words, count in does.items() if count]) or "changes no grade"
    return f"In {place_of(book)}, it {said}."


def place_of(book: Gradebook) -> str:
    """Where the grades go."""
    return f"the {'assignment' if book.address else 'column'} `{book.column}` of {book.lms.name}"


def on_others_entries(cells: Iterable[Cell]) -> Iterator[str]:
    """Other people's entries that raise no question: those that are kept, and those replaced."""
    kept: list[str] = []
    replaced: list[str] = []
    for cell in (cell for cell in cells if cell.shows_our_mark):
        if cell.their_grade:
            grade = f"{who(cell.row)}: the grade {brief(cell.their_grade, 20)}"
            (replaced if cell.is_sent else kept).append(grade)
        if cell.their_comment:
            comment = f"{who(cell.row)}: {cell.their_comment_shown}"
            (kept if cell.comment is None else replaced).append(comment)
    if kept:
        yield f"Kept, as someone else entered them ({len(kept)}): {first_few(kept, 30)}."
    if replaced:
        yield f"To be replaced, as you asked ({len(replaced)}): {'; '.join(replaced)}."


def before_a_release(
    verdicts: Collection[Verdict], named: Collection[str], inputs: Inputs
) -> Iterator[str]:
    """What whoever releases should know. `named` has the ids that they have approved."""
    order, open_ = inputs.news.release, inputs.so_far.open
    going = [each for each in verdicts if each.outcome.goes]
    if inputs.cancelled:
        yield (
            f"The files of release {inputs.cancelled} have gone, so it is cancelled. If an export "
            "shows that it was uploaded, it will count as sent."
        )
    if open_ and going and not inputs.so_far.rows_to_show_it:
        yield (
            f"No export can show whether release {open_.number} was sent, so a new release takes "
            "it as sent. If it was not, send it before this one."
        )
    yield from on_others_entries(cell for each in going for cell in each.cells)
    yield from _on_reports_that_wait(cell for each in going for cell in each.cells)
    in_vain = [
        each.id for each in verdicts if each.id in named and each.outcome != Outcome.APPROVED
    ]
    if in_vain and order and not order.approve_all:
        yield (
            f"Nothing is approved for {first_few(in_vain, 30)}: there is no change to a released "
            "mark, or an item must be settled first."
        )


def _on_reports_that_wait(cells: Iterable[Cell]) -> Iterator[str]:
    rows = defaultdict(list)
    for cell in (cell for cell in cells if cell.shows_our_mark and cell.row.no_feedback):
        rows[cell.row.no_feedback].append(who(cell.row))
    for why, names in rows.items():
        yield (
            f"Only the grade goes for {first_few(names)}, as {why}. Once that changes, send "
            "again, and their reports will follow."
        )


def overtaken(verdicts: Iterable[Verdict], so_far: LedgerState) -> list[str]:
    """Those in the open release whom it would no longer be right to send."""
    if not so_far.open:
        return []
    found = []
    for verdict in verdicts:
        states = (so_far.of(row) for row in verdict.assessment.student.rows)
        rows, now = [state for state in states if state.is_open], verdict.now
        own = [state.sent for state in rows if state.sent]
        own += [
            s for s in verdict.given if (s.student, s.release) == (verdict.id, so_far.open.number)
        ]
        has_new_entry = any(s.would_show_an_upload and not s.seen.is_like(s.before) for s in rows)
        has_changed = not now or any(what_differs(sent.told, now) for sent in own)
        if own and (has_new_entry or has_changed or verdict.outcome.waits):
            found.append(verdict.id)
    return found


def on_the_class(verdicts: Collection[Verdict], so_far: LedgerState) -> Iterator[str]:
    """Where what has been released is at odds with the class as it now stands."""
    if so_far.open and so_far.open.is_direct:
        yield f"Release {so_far.open.number} has not all been sent. To finish it, send again."
    elif so_far.open and (ids := overtaken(verdicts, so_far)):
        names = {each.id: each.assessment.student.details.name for each in verdicts}
        whom = first_few([id_and_name(id_, names[id_]) for id_ in ids], 30)
        yield (
            f"Release {so_far.open.number} is out of date for {whom}. If you "
            "have not uploaded it yet, do not. Cancel it, and release again."
        )
    without_a_mark = [
        who(row)
        for student in (each.assessment.student for each in verdicts)
        for row in student.rows
        if not student.is_marked and so_far.of(row).delivery == Delivery.ARRIVED
    ]
    if without_a_mark:
        yield (
            f"A grade was released to {first_few(without_a_mark, 30)}, who now have no mark. "
            "The grader never clears a grade, so do that by hand."
        )


def on_the_cap(verdicts: Iterable[Verdict], inputs: Inputs) -> Iterator[str]:
    """What to say if the rubric's cap lowers a total that was released, or the last run's."""
    cap = inputs.rubric.cap
    released = (each.difference.before.score for each in verdicts if each.difference)
    earlier = (*released, *inputs.record.marks.values())
    if cap is not None and any(total is not None and total > cap for total in earlier):
        yield (
            "The rubric's `cap` limits the whole class. To cap one student, such as a resit, take "
            "it out of the rubric, and give them a row of decisions whose task is `cap`."
        )
