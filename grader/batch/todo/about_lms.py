"""What a person must decide about a student's place in the LMS. Pure."""

import re
from collections.abc import Iterator

from grader.batch.folder import ROSTER_TO_FILL
from grader.batch.inputs import Inputs
from grader.batch.record import InLms
from grader.batch.students.student import Student
from grader.common.digests import digest_of
from grader.common.text import brief, number
from grader.lms import upload
from grader.lms.system import Gradebook, who
from grader.lms.upload import Cell, Fate
from grader.marking.actions import NOBODY, TOTAL, Owner, ReplaceGrade, SetMark
from grader.marking.report import Mark
from grader.marking.todo import AskMark, AskOwner, Choice, Todo, Topic, item_id
from grader.reports import summary

_SET_A_TOTAL = AskMark("Set a total", TOTAL)
_FETCH_IT = "Fetch new work at the desk, or run `grader batch --fetch`."
_DOWNLOAD_A_PAIR = (
    "Download their work and export the worksheet, both afresh, and give both to `grader batch`."
)
_DOWNLOAD_IT = "Download their work, and give it to `grader batch`."


def about_the_hand_in(student: Student, inputs: Inputs) -> Iterator[Todo]:
    """Whose it is, and whether it counts."""
    team, work = student.team, student.work
    if not team.hand_in:
        yield from _not_downloaded(student, inputs)
        return
    if team.is_unplaced and inputs.book:
        yield _unmatched(student, inputs.book)
    lms = inputs.lms_name
    about = digest_of(
        work.handed_in,
        [str(row.modified or row.stamp or row.handed_in) for row in team.match.rows[:1]],
    )
    if team.hand_in.in_lms == InLms.WITHDRAWN:
        text = f"There is now no submission in {lms}, so it may have been withdrawn."
        if any(row.is_reopened for row in team.match.rows):
            text = f"This attempt has been reopened in {lms}, and nothing new has been handed in."
        right = "This is right: the work still counts"
        ways = (Choice("It is withdrawn: give 0", (SetMark(TOTAL, 0),), "Withdrawn"), _SET_A_TOTAL)
        yield Todo(
            Topic.WITHDRAWN,
            about,
            text,
            ways=ways,
            if_right=right,
            step="",
            parts=(TOTAL,),
        )
    if team.hand_in.in_lms == InLms.REPLACED:
        text = f"This student has a later hand-in in {lms} than the one that was downloaded."
        right = "This is right: the earlier one counts"
        yield Todo(
            Topic.NOT_DOWNLOADED,
            about,
            text,
            ways=(),
            if_right=right,
            step=_FETCH_IT if inputs.book and inputs.book.address else _DOWNLOAD_A_PAIR,
        )
    if any(row.draft for row in student.rows):
        text = "This is a draft that was not submitted."
        right = "This is right: it counts"
        yield Todo(
            Topic.DRAFT,
            digest_of(work.handed_in),
            text,
            ways=(_SET_A_TOTAL,),
            if_right=right,
            parts=(TOTAL,),
        )


def _not_downloaded(student: Student, inputs: Inputs) -> Iterator[Todo]:
    """For someone with no hand-in: the signs that they do have one, which the folder lacks."""
    (row,) = student.rows
    parts = {d.action.part for d in student.standing.decisions if isinstance(d.action, SetMark)}
    has_only_hand_marks = bool(parts) and parts <= inputs.rubric.by_hand.keys()
    if student.work.files or (student.team.is_offered and not student.is_marked):
        return
    if row.submitted:
        text = f"{inputs.lms_name} lists a submission, but it was in no download."
    elif row.submitted is None and has_only_hand_marks:
        text = "They have a mark by hand, but their work was in no download."
    else:
        return
    yield Todo(
        Topic.NOT_DOWNLOADED,
        digest_of(row.id.text, str(row.modified or row.handed_in)),
        text,
        ways=(_SET_A_TOTAL,),
        if_right="This is right: there is nothing to grade",
        step=_FETCH_IT if row.handed_in else _DOWNLOAD_IT,
        parts=inputs.tasks,
        withholds_mark=True,
    )


def _unmatched(student: Student, book: Gradebook) -> Todo:
    team = student.team
    match = team.match
    why = match.doubt or "no row of the gradebook matches it"
    text = f"It is not known whose work this is, because {why}."
    offers = [
        Choice(f"It belongs to {who(row)}", (Owner(book.handle(row)),)) for row in match.likely
    ]
    if team.is_contested:
        offers = []
    elif match.likely and not match.doubt:
        text += f" It may belong to {' or '.join(map(who, match.likely))}."
    return Todo(
        Topic.UNMATCHED,
        digest_of(team.id),
        text,
        ways=(
            *offers,
            AskOwner("It belongs to this student"),
            Choice("This is right: it is nobody's in the gradebook", (Owner(NOBODY),)),
        ),
        step=match.advice
        or f"For many at once, fill in {ROSTER_TO_FILL} and give it with --roster.",
    )


def dispute_id(cell: Cell, inputs: Inputs) -> str:
    """The id of the item that this cell raises if it is disputed."""
    return item_id(Topic.OTHER_GRADE, _facts(cell, inputs))


def _facts(cell: Cell, inputs: Inputs) -> str:
    """The same entry after another release is a new item, so one decision replaces it only once."""
    row, released = cell.row, inputs.so_far.of(cell.row).sent
    facts: list[object] = [row.id.text, row.closed, row.grade.replace(",", "."), cell.grade]
    if released and released.release and cell.is_overruled and not row.closed:
        facts.append(released.release)
    return digest_of(*facts)


def _old_comment(cell: Cell, total: Mark, lms: str) -> Iterator[Todo]:
    """A comment of ours that a tutor has added to is theirs, and so is left with its old mark."""
    stated = re.search(r"\bMark: ([\d.]+/[\d.]*\d)", cell.their_comment)
    is_kept = cell.shows_our_mark and cell.comment is None
    if stated and is_kept and stated[1] != summary.out_of(total):
        yield Todo(
            Topic.OLD_COMMENT,
            digest_of(cell.row.id.text, stated[1], summary.out_of(total)),
            f"The comment for {who(cell.row)} has been edited in {lms}, so it is kept. It still "
            f'says "{stated[0]}", where the mark is now {summary.out_of(total)}.',
            if_right="This is right: leave the comment",
            step=f"Correct it in {lms}, and then give the grader a fresh view of the grades.",
        )


def about_the_cell(cell: Cell, mark: Mark, inputs: Inputs) -> Iterator[Todo]:
    """A row that will not be given our grade, or our comment."""
    book, most = inputs.book, mark.max_score
    assert book
    lms = book.lms.name
    yield from _old_comment(cell, mark, lms)
    row, ours = cell.row, upload.as_written(book, cell.grade)
    facts = _facts(cell, inputs)
    theirs, agree = row.score, []
    if theirs is not None and 0 <= theirs <= row.maximum:
        total = round(theirs / row.maximum * most, 6)
        choice = Choice(
            f"{lms} is right: set the total to {number(total)}",
            (SetMark(TOTAL, total),),
            "As entered in the gradebook",
            label_for_several=f"{lms} is right: set each total to match it",
        )
        agree.append(choice)
    leave = f"This is right: leave {lms} alone, and send no report"
    if cell.fate == Fate.CLOSED:
        text = f"The row of {who(row)} {row.closed}, so it was not given {ours}."
        step = f"If that is wrong, change it in {lms}, and then give the grader a fresh view of it."
        yield Todo(Topic.CLOSED_ROW, facts, text, ways=tuple(agree), if_right=leave, step=step)
    if cell.fate == Fate.DISPUTED:
        comment = f" and {cell.their_comment_shown}" if cell.their_comment else ""
        by = f" by {row.graded_by}" if row.graded_by else ""
        there = f"{lms} has the grade {brief(row.grade, 20)}{comment}, entered for {who(row)}{by}."
        if not row.grade:
            there = f"{lms} has a blank grade{comment} for {who(row)}."
        step = ""
        if cell.is_overruled and (released := inputs.so_far.of(row).sent):
            step = (
                f"{upload.as_written(book, released.grade)} was released. Either someone has "
                f"changed it in {lms}, or that upload was not made."
            )
        send = Choice(
            f"The grader is right: send {ours}",
            (ReplaceGrade(dispute_id(cell, inputs)),),
            label_for_several="The grader is right: send its grades",
        )
        text = f"{there} The grader would give {ours}."
        yield Todo(Topic.OTHER_GRADE, facts, text, ways=(*agree, send), if_right=leave, step=step)
