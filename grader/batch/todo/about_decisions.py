"""What a person must decide again about earlier decisions and corrections. Pure."""

from collections.abc import Iterator, Mapping

from grader.batch.decisions.context import work_has_changed
from grader.batch.decisions.standing import Clash
from grader.batch.decisions.whole_class import Effects, shared_by
from grader.batch.folder import CORRECTIONS, DECISIONS
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.batch.work.marked_files import has_changed
from grader.common.digests import digest_of
from grader.common.text import counted, number, sentence, text_in, unix_lines
from grader.marking.decisions import (
    TOTAL,
    Adjust,
    Cap,
    Comment,
    Decision,
    Hold,
    Mend,
    SetMark,
    Shown,
    UseFile,
    Withdraw,
    amount_of,
    part_of,
    time_of,
)
from grader.marking.report import Report
from grader.marking.todo import AskMark, Choice, Exhibit, Holds, Todo, Topic
from grader.reports import summary

PLACEHOLDER = "REASON"


def todos(
    student: Student,
    report: Report,
    effects: Effects,
    contexts: Mapping[Decision, DecisionContext],
    inputs: Inputs,
) -> Iterator[Todo]:
    """Clashes, decisions whose ground has moved, and marks that are still to be given."""
    yield from map(_clash, (*student.standing.clashes, *effects.clashes))
    yield from map(_unknown_comment, effects.unknown)
    yield from _old_corrections(student)
    for decision in student.standing.decisions:
        if isinstance(decision.action, Hold):
            yield _hold(decision)
        yield from _new_maximum(decision, contexts[decision], inputs)
        if work_has_changed(decision, contexts[decision], student, inputs):
            yield _new_work(decision, student)
        elif oddity := _oddity(decision, student):
            yield _odd(decision, oddity)
    for ineffective in report.ineffective:
        yield _odd(_as_written(ineffective.decision, student), ineffective.why)
    for name, mark in report.by_hand.items():
        if mark.score is None:
            way = AskMark(f"Give a mark from 0 to {number(mark.max_score)}", name)
            text = f"The mark for {name} is still to be given."
            yield Todo(
                Topic.HAND_MARK, digest_of(name), text, ways=(way,), parts=(name,), holds=Holds.MARK
            )


def losses(student: Student, effects: Effects) -> Iterator[Todo]:
    """Each decision that has gone from its file. It no longer counts."""
    for lost in (*student.lost_decisions, *effects.lost):
        whose = " about one member" if lost.member else ""
        yield Todo(
            Topic.LOST_DECISION,
            digest_of(lost.decision),
            f"A decision{whose} has gone from {lost.sheet}.",
            if_right="This is right: it was meant to go",
            step="Put its row back, or decide it again.",
            private=f"{sentence(lost.summary)} ({lost.by or lost.sheet})",
        )


def _as_written(decision: Decision, student: Student) -> Decision:
    """The row behind a comment whose words and cost have been looked up."""
    rows = (row for row in student.standing.decisions if shared_by(row))
    thing = shared_by(decision)
    return next((row for row in rows if shared_by(row) == thing), decision)


def _withdraw(decision: Decision) -> Choice:
    return Choice("Withdraw it", (Withdraw(decision.id),))


def _said(decision: Decision) -> str:
    return sentence(summary.decision(decision))


def _signed(decision: Decision) -> str:
    return f"{summary.decision(decision)} ({decision.by or decision.sheet})"


def _hold(decision: Decision) -> Todo:
    why = " ".join(sentence(text) for text in (decision.reason, decision.note) if text)
    return Todo(
        Topic.HOLD,
        digest_of(decision.id),
        "This mark is on hold.",
        ways=(Choice("Withdraw the hold", (Withdraw(decision.id),)),),
        private=f"{why} ({decision.by or decision.sheet})".strip(),
        holds=Holds.RELEASE,
    )


def _clash(clash: Clash) -> Todo:
    """While one of the rivals counts, there is a total, and only a release waits."""
    rivals = sorted(clash.rivals, key=time_of)

    def keep(kept: Decision) -> Choice:
        others = tuple(Withdraw(each.id) for each in clash.in_the_way_of(kept))
        return Choice(f"Keep {_signed(kept)}", others)

    said = " and ".join(map(_signed, rivals))
    meanwhile = "The later one counts until you choose." if clash.counting else ""
    return Todo(
        Topic.CONFLICT,
        digest_of(sorted(each.id for each in rivals)),
        f"These decisions disagree, and neither says that it replaces the other: {said}.",
        ways=tuple(map(keep, rivals)),
        step=meanwhile,
        parts=() if any(part_of(each.action) == TOTAL for each in rivals) else (TOTAL,),
        holds=Holds.NOTHING if clash.counting else Holds.MARK,
    )


def _unknown_comment(decision: Decision) -> Todo:
    return Todo(
        Topic.ODD_DECISION,
        digest_of(decision.id, "shared"),
        f"This shared comment is not on the list, so its cost is not known: {_said(decision)}",
        ways=(_withdraw(decision),),
        if_right="This is right: it costs nothing",
        step=f"Another tutor's file may be missing from {DECISIONS}/.",
        holds=Holds.RELEASE,
    )


def _new_work(decision: Decision, student: Student) -> Todo:
    """A file that stands in for the student's own hides their new one, so nothing is sent yet."""
    hides_work = isinstance(decision.action, UseFile | Mend)
    return Todo(
        Topic.OLD_DECISION,
        digest_of(decision.id, student.work.fingerprint_for(decision.action)),
        f"The work has changed since this override was made: {_said(decision)}",
        ways=(_withdraw(decision),),
        if_right="This is right: it still applies",
        holds=Holds.RELEASE if hides_work else Holds.NOTHING,
    )


def _new_maximum(decision: Decision, context: DecisionContext, inputs: Inputs) -> Iterator[Todo]:
    action, part = decision.action, part_of(decision.action)
    then, now = context.maximum, inputs.rubric.maxima.get(part or "")
    if not isinstance(action, SetMark | Adjust | Cap) or then is None or now is None:
        return
    if round(then - now, 6) == 0:
        return
    amount = round(amount_of(action) * now / then, 2) if then else 0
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
        ways=(scale, _withdraw(decision)),
        if_right="This is right: keep the number",
        holds=Holds.RELEASE if amount_of(action) else Holds.NOTHING,
    )


def _oddity(decision: Decision, student: Student) -> str:
    """What is odd about a decision, if anything."""
    work = student.work
    if isinstance(decision.action, Shown) and decision.reason == PLACEHOLDER:
        return f"The student would read the placeholder in: {_said(decision)}"
    match decision.action:
        case Comment(str(file), int(line)):
            count = len(text_in(work.files.get(file, b"")).splitlines())
            if line > count:
                why = f"has {counted(count, 'line')}" if file in work.files else "was not marked"
                words = sentence(decision.reason)
                return f"A comment is on line {line} of {file}, which {why}: {words}"
        case UseFile(file) if file not in work.chosen:
            return f"The file that was chosen as {file} is not among those that are marked."
        case Mend(file, source) if file in work.corrected:
            if unix_lines(source) != text_in(work.own.get(file, b"")):
                return f"A mended {file} is marked, in place of the one in {CORRECTIONS}/."
    return ""


def _odd(decision: Decision, text: str) -> Todo:
    about = digest_of(decision.id, text)
    step = "Or change that row."
    return Todo(
        Topic.ODD_DECISION,
        about,
        text,
        ways=(_withdraw(decision),),
        if_right="This is right",
        step=step,
    )


def _old_corrections(student: Student) -> Iterator[Todo]:
    work = student.work
    for name in work.corrected:
        correction = student.corrections[name]
        if name in work.mended or not has_changed(correction.work, work.fingerprint, [name]):
            continue
        own = work.own.get(name)
        if own == work.corrected[name]:
            continue
        shown = [Exhibit(f"The corrected {name}", work.corrected[name])]
        if own is not None:
            shown.append(Exhibit(f"The student's new {name}", own))
        theirs = Choice("Mark the student's new file", (Mend(name, text_in(own or b"")),))
        yield Todo(
            Topic.OLD_CORRECTION,
            digest_of(correction.digest, work.fingerprint),
            f"The student's own {name} has changed since it was corrected.",
            ways=() if own is None else (theirs,),
            if_right="This is right: keep the correction",
            step=f"To mark the new file, delete their {name} from {CORRECTIONS}/.",
            holds=Holds.RELEASE,
            exhibits=tuple(shown),
        )
