"""What each decision was made on, and what a person must decide again about it. Pure."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from grader.batch.decisions.attribution import row_key
from grader.batch.folder import CORRECTIONS, OVERRIDES
from grader.batch.inputs import Inputs
from grader.batch.record import Basis, Correction
from grader.batch.students.student import Candidate
from grader.batch.work.marked_files import files_behind, has_changed
from grader.common.digests import digest_of, hashes
from grader.common.text import counted, decode, number, sentence, unix_lines
from grader.marking.decisions import (
    TOTAL,
    Adjust,
    Cap,
    Comment,
    Decision,
    Mend,
    SetMark,
    Shown,
    UseFile,
    Withdraw,
    columns,
    part_of,
)
from grader.marking.report import Report
from grader.marking.todo import AskMark, Choice, Exhibit, Holds, Todo, Topic
from grader.reports import summary

PLACEHOLDER = "REASON"


def bare_basis(decision: Decision) -> Basis:
    """What the record keeps of a row before it is known whose it is."""
    said = summary.decision(decision) if isinstance(decision.action, Shown | Mend | UseFile) else ""
    part = part_of(decision.action) or ""
    return Basis(decision.id, decision.sheet, said, decision.by, part=part)


def basis_of(decision: Decision, candidate: Candidate, inputs: Inputs) -> Basis:
    """What a decision was made on: what its row says, or else what its maker could have seen."""
    record, action, work = inputs.record, decision.action, candidate.work
    known = record.decisions.get(row_key(decision)) or inputs.bases.get(
        (candidate.whom.id, decision.id)
    )
    if known and known.work:
        return known
    seen, most = work.fingerprint_for(action), inputs.rubric.maxima.get(part_of(action) or "")
    is_given = decision.sheet == OVERRIDES and bool(inputs.news.overrides)
    before = candidate.before
    if before and not is_given:  # it was put in the folder before this run's news came
        if before.handed_in != work.handed_in and before.row is None:
            seen = before.handed_in if isinstance(action, UseFile) else before.work
        most_before = record.maxima.get(part_of(action) or "")
        if most_before is not None and abs(_amount(decision)) <= most_before:
            most = most_before
    most = most if decision.out_of is None else decision.out_of
    return replace(bare_basis(decision), work=decision.work or seen, maximum=most)


def _amount(decision: Decision) -> float:
    stated = columns(decision.action)
    return stated.mark or stated.adjustment or 0


def work_has_changed(
    decision: Decision, basis: Basis, candidate: Candidate, inputs: Inputs
) -> bool:
    """Whether the files that a decision is about differ from those that it was made on."""
    now = candidate.work.fingerprint_for(decision.action)
    return has_changed(basis.work, now, files_behind(decision.action, inputs.wanted_files))


def corrections_of(candidate: Candidate) -> dict[str, Correction]:
    """Each file in corrections/, with the work that it was made on."""
    work, before = candidate.work, candidate.before
    found = {}
    for name, digest in hashes(work.corrected).items():
        known = before.corrections.get(name) if before else None
        # A new one was made on the files that the last run showed, if it showed any.
        seen = before.work if before and before.row is None else work.fingerprint
        found[name] = known if known and known.digest == digest else Correction(digest, seen)
    return found


def todos(
    candidate: Candidate, report: Report, bases: Mapping[Decision, Basis], inputs: Inputs
) -> Iterator[Todo]:
    """Conflicts, decisions whose ground has moved, and marks that are still to be given."""
    yield from map(_conflict, candidate.standing.conflicts)
    yield from _old_corrections(candidate)
    for decision in candidate.standing.decisions:
        yield from _new_maximum(decision, bases[decision], inputs)
        if work_has_changed(decision, bases[decision], candidate, inputs):
            yield _new_work(decision, candidate)
        elif oddity := _oddity(decision, candidate):
            yield _odd(decision, oddity)
    for misfire in report.misfires:
        yield _odd(misfire.decision, misfire.why)
    for name, mark in report.by_hand.items():
        if mark.score is None:
            way = AskMark(f"Give a mark from 0 to {number(mark.max_score)}", name)
            text = f"The mark for {name} is still to be given."
            yield Todo(
                Topic.HAND_MARK, digest_of(name), text, (way,), parts=(name,), holds=Holds.MARK
            )


def _withdraw(decision: Decision) -> Choice:
    return Choice("Withdraw it", (Withdraw(decision.id),))


def _said(decision: Decision) -> str:
    return sentence(summary.decision(decision))


def _signed(decision: Decision) -> str:
    return f"{summary.decision(decision)} ({decision.by or decision.sheet})"


def _conflict(rivals: tuple[Decision, ...]) -> Todo:
    def keep(kept: Decision) -> Choice:
        others = tuple(Withdraw(each.id) for each in rivals if each.action != kept.action)
        return Choice(f"Keep {_signed(kept)}", others)

    said = " and ".join(map(_signed, rivals))
    return Todo(
        Topic.CONFLICT,
        digest_of(sorted(each.id for each in rivals)),
        f"These decisions disagree, and nothing says which is the later: {said}.",
        tuple(map(keep, rivals)),
        step="Remove one of the rows, or give each a `when`.",
        parts=() if any(part_of(each.action) == TOTAL for each in rivals) else (TOTAL,),
        holds=Holds.MARK,
    )


def _new_work(decision: Decision, candidate: Candidate) -> Todo:
    """A file that stands in for the student's own hides their new one, so nothing is sent yet."""
    hides_work = isinstance(decision.action, UseFile | Mend)
    return Todo(
        Topic.OLD_DECISION,
        digest_of(decision.id, candidate.work.fingerprint_for(decision.action)),
        f"The work has changed since this override was made: {_said(decision)}",
        (_withdraw(decision),),
        "This is right: it still applies",
        holds=Holds.RELEASE if hides_work else Holds.NOTHING,
    )


def _new_maximum(decision: Decision, basis: Basis, inputs: Inputs) -> Iterator[Todo]:
    action, part = decision.action, part_of(decision.action)
    then, now = basis.maximum, inputs.rubric.maxima.get(part or "")
    if not isinstance(action, SetMark | Adjust | Cap) or then is None or now is None:
        return
    if round(then - now, 6) == 0:
        return
    amount = round(_amount(decision) * now / then, 2) if then else 0
    scaled: SetMark | Adjust | Cap
    match action:
        case SetMark():
            scaled = SetMark(action.part, amount)
        case Adjust():
            scaled = Adjust(action.part, amount or action.amount)
        case Cap():
            scaled = Cap(amount)
    scale = Choice(
        f"Scale it to {number(amount)}", (Withdraw(decision.id), scaled), decision.reason
    )
    yield Todo(
        Topic.OLD_DECISION,
        digest_of(decision.id, float(now)),
        f"The maximum for {part} was {number(then)} when this was decided, and is now "
        f"{number(now)}: {_said(decision)}",
        (scale, _withdraw(decision)),
        "This is right: keep the number",
        holds=Holds.RELEASE if _amount(decision) else Holds.NOTHING,
    )


def _oddity(decision: Decision, candidate: Candidate) -> str:
    """What is odd about a decision, if anything."""
    work = candidate.work
    if isinstance(decision.action, Shown) and decision.reason == PLACEHOLDER:
        return f"The student would read the placeholder in: {_said(decision)}"
    match decision.action:
        case Comment(str(file), int(line)):
            count = len(unix_lines(decode(work.files.get(file, b""))).splitlines())
            if line > count:
                why = f"has {counted(count, 'line')}" if file in work.files else "was not marked"
                words = sentence(decision.reason)
                return f"A comment is on line {line} of {file}, which {why}: {words}"
        case UseFile(file) if file not in work.chosen:
            return f"The file that was chosen as {file} is not among those that are marked."
        case Mend(file, source) if file in work.corrected and source != decode(
            work.own.get(file, b"")
        ):
            return f"A mended {file} is marked, in place of the one in {CORRECTIONS}/."
    return ""


def _odd(decision: Decision, text: str) -> Todo:
    about = digest_of(decision.id, text)
    step = "Or change that row."
    return Todo(Topic.ODD_DECISION, about, text, (_withdraw(decision),), "This is right", step)


def _old_corrections(candidate: Candidate) -> Iterator[Todo]:
    work = candidate.work
    for name, correction in corrections_of(candidate).items():
        if name in work.mended or not has_changed(correction.work, work.fingerprint, [name]):
            continue
        own = work.own.get(name)
        if own == work.corrected[name]:
            continue
        shown = [Exhibit(f"The corrected {name}", work.corrected[name])]
        if own is not None:
            shown.append(Exhibit(f"The student's new {name}", own))
        theirs = Choice("Mark the student's new file", (Mend(name, decode(own or b"")),))
        yield Todo(
            Topic.OLD_CORRECTION,
            digest_of(correction.digest, work.fingerprint),
            f"The student's own {name} has changed since it was corrected.",
            () if own is None else (theirs,),
            "This is right: keep the correction",
            f"To mark the new file, delete their {name} from {CORRECTIONS}/.",
            holds=Holds.RELEASE,
            exhibits=tuple(shown),
        )
