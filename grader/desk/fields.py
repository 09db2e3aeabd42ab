"""What a form sent, as values. A bad one is a BadField, which the page shows beside that field."""

from pathlib import PureWindowsPath

from flask import abort, request
from werkzeug.datastructures import FileStorage

from grader.batch.assess import Assessment
from grader.batch.students.enrolment import StudentId
from grader.common.table import parse_number
from grader.common.text import brief, number, text_in, unix_lines
from grader.desk.meanwhile import ChangedMeanwhile
from grader.desk.state import State
from grader.intake.entries import Entry
from grader.intake.handin import gather
from grader.lms.system import who
from grader.marking import sheets
from grader.marking.actions import Cost, Extend, ShareComment
from grader.marking.cells import MOST_DAYS, deadline_in
from grader.reports.summary import deadline
from grader.syntax import source

MOST_CHARACTERS = 20_000


class BadField(Exception):
    """A value that cannot be used. With no `field`, the message is about the whole form."""

    def __init__(self, field: str, message: str) -> None:
        self.field, self.message = field, message


def text(field: str, if_blank: str = "") -> str:
    """A line of text. If `if_blank` is given, it is the message for a field left empty."""
    return lines(field, if_blank).replace("\n", " ")


def lines(field: str, if_blank: str = "") -> str:
    """The same, with its line breaks."""
    typed = sheets.in_lines(request.values.get(field, ""))
    if len(typed) > MOST_CHARACTERS:
        raise BadField(field, f"This is too long: the limit is {MOST_CHARACTERS:,} characters.")
    if if_blank and not typed:
        raise BadField(field, if_blank)
    return typed


def reason() -> str:
    """Why a mark is changed."""
    return text("reason", "Give a reason. The student will read it.")


def amount(field: str, most: float) -> float:
    """A number from 0 to `most`."""
    return _within(field, text(field), most)


def _within(field: str, typed: str, most: float) -> float:
    value = None if typed.startswith("+") else parse_number(typed)
    if value is None or not 0 <= value <= most:
        instead = f", not {brief(typed, 20)}" if typed else ""
        raise BadField(field, f"Give a number from 0 to {number(most)}{instead}.")
    return value


def days(state: State) -> float:
    _require_a_late_policy(state)
    return amount("value", MOST_DAYS)


def extension(state: State) -> Extend:
    """Either a new deadline, or a number of days."""
    _require_a_late_policy(state)
    if bool(text("date")) == bool(text("value")):
        raise BadField("value", "Give either a new deadline or a number of days.")
    if not text("date"):
        return Extend(days(state))
    try:
        until = deadline_in(f"{text('date')} {text('time', 'Give the time of day too.')}")
    except ValueError as error:
        raise BadField("date", str(error)) from None
    usual = state.register.deadlines.for_everyone
    if usual and until <= usual:
        raise BadField("date", f"That is not after the class's deadline, {deadline(usual)}.")
    return Extend(0, until)


def _require_a_late_policy(state: State) -> None:
    if not state.inputs.rubric.late:
        raise BadField("value", "The rubric has no [late] table, so lateness costs nothing.")


def student(state: State, id_: str) -> Assessment:
    """The student whom a page or a form is about."""
    if id_ not in state.assessments:
        abort(404, "This student is not in the class. A later run may have changed it.")
    return state.assessments[id_]


def student_id(state: State, assessment: Assessment) -> StudentId:
    """Whom a form's decision is for. It must be made on the work that the page showed."""
    student = assessment.student
    require_the_work(request.form.get("shown", "").partition(" ")[0], state, assessment)
    member = StudentId(student.team.id, request.form.get("member", ""))
    return member if member.member and state.enrolment.has(member) else student.student_id


def require_the_work(as_shown: str, state: State, assessment: Assessment) -> None:
    if as_shown != work_shown(state, assessment):
        raise ChangedMeanwhile("Their work or the rubric has changed since this page was shown.")


def shown(state: State, assessment: Assessment) -> str:
    """What a form carries of its page: the work, the rubric and the id of each decision."""
    of_the_class = state.register.whole_class.on.values()
    shared = (row for row in of_the_class if isinstance(row.action, ShareComment))
    rows = [*state.rows_of_team(assessment.student.team), *shared]
    return " ".join([work_shown(state, assessment), *(row.id for row in rows)])


def work_shown(state: State, assessment: Assessment) -> str:
    return f"{assessment.student.work.handed_in}-{state.inputs.rubric.id}"


def cost(state: State) -> Cost | None:
    """What a shared comment takes off a mark by hand. A minus sign makes no difference."""
    by_hand, typed = state.inputs.rubric.by_hand, text("cost").removeprefix("-")
    if parse_number(typed or "0") == 0:
        return None
    part = text("part")
    if part not in by_hand:
        raise BadField("cost", "A cost comes off a mark by hand, and the rubric has no such mark.")
    return Cost(part, _within("cost", typed, by_hand[part]))


def owner(state: State) -> str:
    """A name for one row of the gradebook."""
    typed, book = text("value", "Give a name, a login or an email address."), state.inputs.book
    rows = book.called(typed) if book else []
    if not book or not rows:
        raise BadField("value", f"Nobody in the gradebook is known as {brief(typed, 60)}.")
    if len(rows) > 1:
        raise BadField("value", f"That could be {' or '.join(map(who, rows))}. Use an id.")
    return book.handle(rows[0])


def mended(state: State, file: str) -> bytes:
    """The text of a file, which must now parse."""
    typed = unix_lines(request.form.get("value", "")).encode("utf-8", "replace")
    error = source.read(file, typed, state.inputs.settings.python).error
    if error:
        raise BadField(
            "value", f"Line {error.line}: {error.message}" if error.line else error.message
        )
    return typed


def knight_files(state: State) -> dict[str, bytes]:
    """The knight files among those that were dropped in, known by their names as in a hand-in."""

    def entry(file: FileStorage) -> Entry:
        data = file.read()
        return Entry((PureWindowsPath(file.filename or "").name,), lambda most: data[:most])

    wanted = state.inputs.wanted_files
    found = gather([entry(file) for file in request.files.getlist("files") if file.filename])
    if problems := [*found.errors, *found.doubts.values()]:
        raise BadField("files", " ".join(problems))
    files = {name: text_in(data) for name, data in found.files.items() if name in wanted}
    if not files:
        raise BadField("files", f"None of these is named like {' or '.join(wanted)}.")
    return {name: code.encode("utf-8", "replace") for name, code in files.items()}
