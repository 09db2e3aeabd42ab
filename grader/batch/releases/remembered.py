"""What the record keeps of a run's verdicts: what was released, offered and approved. Pure."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from grader.batch.inputs import Inputs
from grader.batch.record import Change, Record, Released
from grader.batch.releases import changes, so_far
from grader.batch.releases.gate import Outcome, Verdict
from grader.common.text import number
from grader.lms.upload import Cell


def with_verdicts(record: Record, verdicts: Mapping[str, Verdict], inputs: Inputs) -> Record:
    """`record`, with what students will have been given once this run's files are sent."""
    old, everyone = inputs.record, list(verdicts.values())
    released = _kept_current(old.released, everyone, inputs)
    offered, last_release = old.offered, old.last_release
    going = [verdict for verdict in everyone if verdict.outcome.goes]
    if inputs.news.release and going:
        last_release = inputs.next_release
        given = [replace(each, release=last_release) for v in going for each in _given(v, inputs)]
        released = so_far.updated(released, given)
        rows = {each.row for each in given}
        offered = tuple(each for each in offered if each.row not in rows)
    elif inputs.news.gradebook and not inputs.news.release:
        sent = [offer for verdict in everyone for offer in _offers(verdict, inputs)]
        again = {(each.row, each.grade) for each in sent}
        offered = (*(each for each in offered if (each.row, each.grade) not in again), *sent)
    return replace(
        record,
        released=released,
        offered=offered,
        last_release=last_release,
        is_gated=old.is_gated or bool(inputs.news.release and released),
        history=(*record.history, *_approvals(going, inputs)),
    )


def _kept_current(
    released: Sequence[Released], verdicts: Sequence[Verdict], inputs: Inputs
) -> tuple[Released, ...]:
    """Whatever has changed without changing a student's grade or report is no cause later on."""
    current, without_a_row = {}, []
    for verdict in verdicts:
        now, rows = verdict.now, {row.id.text for row in verdict.assessment.student.rows}
        if not now or verdict.difference:
            continue
        for before in changes.given_to(verdict.assessment, inputs):
            if before.row in rows or before.student == now.student:
                current[before.row, before.student] = entry = replace(
                    before,
                    student=now.student,
                    total=now.total,
                    out_of=now.out_of,
                    report=now.report,
                    causes=now.causes,
                )
                # A team's last row may pass to a member, whose next release would replace this.
                if before.row and not rows:
                    without_a_row.append(so_far.without_its_row(entry))
    kept = (current.get((each.row, each.student), each) for each in released)
    return so_far.updated(kept, without_a_row)


def _given(verdict: Verdict, inputs: Inputs) -> list[Released]:
    """What a release gives to each of a student's rows, or to a student who has none."""
    if not verdict.cells:
        return [_as_sent(verdict)]
    return [_in_cell(verdict, cell, inputs) for cell in verdict.cells if cell.shows_our_mark]


def _offers(verdict: Verdict, inputs: Inputs) -> Iterator[Released]:
    """What `batch`'s own upload has for a student: a grade, or just a report that is new."""
    assert inputs.book
    is_new = verdict.difference or verdict.outcome == Outcome.REST
    has_only_a_report = inputs.book.lms.feedback_adds_up and verdict.sends_report and is_new
    for cell in verdict.cells:
        if cell.is_sent or (has_only_a_report and cell.shows_our_mark and not inputs.is_gated):
            yield replace(_in_cell(verdict, cell, inputs), export=inputs.book.fingerprint)


def _as_sent(verdict: Verdict) -> Released:
    assert verdict.now
    # A member who is marked apart is sent the team's report, and none of their own.
    is_owed = not verdict.sends_report and not verdict.assessment.student.is_marked_apart
    return replace(verdict.now, report_is_owed=is_owed)


def _in_cell(verdict: Verdict, cell: Cell, inputs: Inputs) -> Released:
    assert inputs.book
    before = inputs.so_far.in_row(cell.row)
    released = changes.in_row(_as_sent(verdict), cell.row)
    if cell.is_sent:
        return replace(released, export=inputs.book.fingerprint)
    is_the_same = before is not None and before.grade == released.grade
    return replace(released, export=before.export if before and is_the_same else "")


def _approvals(going: Sequence[Verdict], inputs: Inputs) -> Iterator[Change]:
    """A row of the history for each change that this run's release approves."""
    for verdict in going:
        if verdict.outcome == Outcome.APPROVED:
            assert verdict.difference and inputs.news.release
            before, after, cause, _ = verdict.difference
            yield Change(
                when=inputs.when,
                id=verdict.assessment.student.id,
                name=verdict.assessment.student.details.name,
                before=number(before.score),
                after=number(after.score),
                why=f"approved for release {inputs.next_release} ({cause})",
                by=inputs.news.release.by,
            )
