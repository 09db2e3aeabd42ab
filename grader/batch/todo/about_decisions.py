"""What a person must decide again about earlier decisions and corrections. Pure."""

from collections.abc import Iterator, Mapping, Sequence

from grader.batch.applied.context import work_has_changed
from grader.batch.applied.whole_class import ClassDecisions, Effects, shared_by
from grader.batch.decisions.standing import Clash, unseen_by_the_total
from grader.batch.folder import DECISIONS
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext
from grader.batch.students.student import Student
from grader.common.digests import digest_of
from grader.common.errors import suggestion
from grader.common.text import brief, counted, first_few, listing, number, sentence, text_in
from grader.marking.actions import (
    TOTAL,
    Adjust,
    Audience,
    Cap,
    Comment,
    Hold,
    Mend,
    OnAMistake,
    SetMark,
    UseFile,
    Withdraw,
)
from grader.marking.decisions import Decision, amount_of, fixes_total, time_of
from grader.marking.report import Oddity, Report
from grader.marking.todo import AskMark, Choice, Exhibit, Todo, Topic
from grader.mistakes import naming
from grader.mistakes.words import WORDS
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
    for decision in student.standing.decisions:
        if isinstance(decision.action, Hold):
            yield _hold(decision)
        yield from _new_maximum(decision, contexts[decision], inputs)
        if work_has_changed(decision, contexts[decision], student, inputs):
            yield from _new_work(decision, student)
        elif oddity := _oddity(decision, student):
            yield _odd(decision, *oddity)
    unseen: list[Decision] = []
    for total in filter(fixes_total, student.standing.decisions):
        if marks := unseen_by_the_total(total, student.standing.decisions):
            unseen += marks
            yield _total_or_marks(total, marks)
    for each in report.ineffective:
        if each.decision not in unseen:
            yield _odd(_as_written(each.decision, student), each.oddity, each.why)
    for name, mark in report.by_hand.items():
        if mark.score is None:
            way = AskMark(f"Give a mark from 0 to {number(mark.max_score)}", name)
            text = f"The mark for {name} is still to be given."
            yield Todo(
                Topic.HAND_MARK,
                digest_of(name),
                text,
                ways=(way,),
                parts=(name,),
                withholds_mark=True,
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
    return f'"{summary.decision(decision)}" by {_maker(decision)}'


def _maker(decision: Decision) -> str:
    return decision.by or decision.sheet


def _hold(decision: Decision) -> Todo:
    why = " ".join(sentence(text) for text in (decision.reason, decision.note) if text)
    return Todo(
        Topic.HOLD,
        digest_of(decision.id),
        "This mark is on hold.",
        ways=(Choice("Withdraw the hold", (Withdraw(decision.id),)),),
        private=f"{why} ({_maker(decision)})".strip(),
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
        f"These decisions disagree, and were made without sight of each other: {said}.",
        ways=tuple(map(keep, rivals)),
        step=meanwhile,
        parts=() if any(each.action.mark_in_question == TOTAL for each in rivals) else (TOTAL,),
        withholds_mark=not clash.counting,
    )


def _total_or_marks(total: Decision, marks: Sequence[Decision]) -> Todo:
    return Todo(
        Topic.CONFLICT,
        digest_of(total.id, sorted(each.id for each in marks)),
        f"These decisions disagree, and were made without sight of each other: {_signed(total)}, "
        f"against {listing(list(map(_signed, marks)))}.",
        ways=(Choice("Keep the marks, and withdraw the total", (Withdraw(total.id),)),),
        if_right="Keep the total, so that the marks do not count",
        withholds_mark=True,
    )


def overtaken_total(total: Decision, with_the_rules: float) -> Todo:
    """A total that was raised, perhaps on appeal, and is now less than a rule would give."""
    return Todo(
        Topic.OLD_DECISION,
        digest_of(total.id, "rule", float(with_the_rules)),
        f"A rule about a mistake would now give them {number(with_the_rules)}, which is more than "
        f"this: {_said(total)}",
        ways=(_withdraw(total),),
        if_right="This is right: keep that total",
    )


def _unknown_comment(decision: Decision) -> Todo:
    return Todo(
        Topic.ODD_DECISION,
        digest_of(decision.id, "shared"),
        f"This shared comment is not on the list, so its cost is not known: {_said(decision)}",
        ways=(_withdraw(decision),),
        if_right="This is right: it costs nothing",
        step=f"Another tutor's file may be missing from {DECISIONS}/.",
    )


def _new_work(decision: Decision, student: Student) -> Iterator[Todo]:
    action, shown = decision.action, []
    text = f"The work has changed since this was decided: {_said(decision)}"
    if isinstance(action, Mend):
        own = student.work.own.get(action.file)
        if own == action.content:
            return
        text = f"The student's own {action.file} has changed since it was corrected."
        shown = [Exhibit(f"The corrected {action.file}", action.content)]
        shown += [] if own is None else [Exhibit(f"The student's new {action.file}", own)]
    yield Todo(
        Topic.OLD_DECISION,
        digest_of(decision.id, student.work.fingerprint_for(action)),
        text,
        ways=(_withdraw(decision),),
        if_right="This is right: it still applies",
        exhibits=tuple(shown),
    )


def _new_maximum(decision: Decision, context: DecisionContext, inputs: Inputs) -> Iterator[Todo]:
    action, part = decision.action, decision.action.mark_in_question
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
    )


def _oddity(decision: Decision, student: Student) -> tuple[Oddity, str] | None:
    """What is odd about a decision, if anything, with a sentence on it."""
    work = student.work
    if decision.action.audience == Audience.STUDENT and decision.reason == PLACEHOLDER:
        return Oddity.PLACEHOLDER, f"The student would read the placeholder in: {_said(decision)}"
    match decision.action:
        case Comment(str(file), int(line)):
            count = len(text_in(work.files.get(file, b"")).splitlines())
            if line > count:
                why = f"has {counted(count, 'line')}" if file in work.files else "was not marked"
                words = sentence(decision.reason)
                text = f"A comment is on line {line} of {file}, which {why}: {words}"
                return Oddity.NO_SUCH_LINE, text
        case UseFile(file) if file not in work.chosen:
            text = f"The file that was chosen as {file} is not among those that are marked."
            return Oddity.NOT_MARKED, text
    return None


def digest_of_oddity(decision_id: str, oddity: Oddity) -> str:
    """What an item about an odd decision rests on."""
    return digest_of(decision_id, oddity.value)


def _odd(decision: Decision, oddity: Oddity, text: str) -> Todo:
    return Todo(
        Topic.ODD_DECISION,
        digest_of_oddity(decision.id, oddity),
        text,
        ways=(_withdraw(decision),),
        if_right="This is right",
        step="Or change that row.",
    )


def about_everyone(whole_class: ClassDecisions, inputs: Inputs) -> Iterator[Todo]:
    """Decisions that could be about anyone, and have not been carried out."""
    for name, digest in inputs.unread_sheets.items():
        yield Todo(
            Topic.UNREAD_DECISIONS,
            digest_of(name, digest),
            f"{name} was not read, and may hold decisions, such as a hold.",
            if_right="This is right: it holds no decisions",
            step=f"Only CSV files directly in {DECISIONS}/ are read. Put it there as one.",
            is_about_everyone=True,
        )
    for name, rows in inputs.unfinished_rows.items():
        lines = first_few([f"line {row.line}" for row in rows])
        yield Todo(
            Topic.UNREAD_DECISIONS,
            digest_of(name, sorted({(row.student, row.task) for row in rows})),
            f"{name} gives a reason but no mark, on {lines}.",
            if_right="This is right: no mark is to change",
            step="Fill in the mark, or delete the row.",
            is_about_everyone=True,
        )
    for rule in whole_class.on.values():
        if isinstance(rule.action, OnAMistake) and not naming.is_known(rule.action.mistake):
            yield Todo(
                Topic.UNKNOWN_MISTAKE,
                digest_of(rule.id),
                f"A rule is about `{brief(rule.action.written, 60)}`, which is no mistake that the "
                f"grader knows.{suggestion(rule.action.mistake, WORDS)}",
                ways=(_withdraw(rule),),
                step=f"It is in {rule.sheet}. The desk's Mistakes page lists those that were made.",
                is_about_everyone=True,
            )
