"""What Moodle's answers say of one student and their work. Pure."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.connection.moodle.shapes import (
    Assign,
    AssignGrade,
    AssignSubmission,
    GivenFeedback,
    GradeItem,
    LastAttempt,
    Plugin,
    SubmissionStatus,
)
from grader.connection.service import REPORT_NAME, Current, RemoteAttempt, RemoteFile, path_of
from grader.lms.view import Marking, Person

RELEASED = "released"


def time_of(seconds: int | None) -> datetime | None:
    """Moodle writes 0 for no time."""
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _files_in(plugins: Sequence[Plugin]) -> Iterator[RemoteFile]:
    areas = (area for plugin in plugins if plugin.type == "file" for area in plugin.fileareas)
    for file in (file for area in areas for file in area.files):
        path = path_of(file.filepath, file.filename)
        yield RemoteFile(path, file.filesize, str(file.timemodified), file.fileurl)


def _text_in(plugins: Sequence[Plugin], kind: str) -> str:
    fields = (field for plugin in plugins if plugin.type == kind for field in plugin.editorfields)
    return "".join(field.text or "" for field in fields)


def _latest(status: SubmissionStatus, assign: Assign) -> AssignSubmission | None:
    last = status.lastattempt or LastAttempt()
    return last.teamsubmission if assign.teamsubmission else last.submission


def attempts_in(status: SubmissionStatus, assign: Assign) -> list[RemoteAttempt]:
    """Each attempt that holds anything, the oldest first."""
    earlier = [each.submission for each in reversed(status.previousattempts)]
    found = []
    for submission in filter(None, [*earlier, _latest(status, assign)]):
        # A file can be replaced within one second, but the hand-in's time then moves too.
        files = [
            file._replace(version=f"{file.version} {submission.timemodified}")
            for file in _files_in(submission.plugins)
        ]
        if text := _text_in(submission.plugins, "onlinetext").encode("utf-8", "replace"):
            files.append(RemoteFile(("onlinetext.html",), len(text), "", content=text))
        if files and submission.status in ("submitted", "draft"):
            time = datetime.fromtimestamp(submission.timemodified, UTC)
            found.append(RemoteAttempt(time, files))
    return found


def grade_in(status: SubmissionStatus, assign: Assign, listed: AssignGrade | None) -> GivenFeedback:
    """A student's grade and feedback. Those of a reopened attempt are the earlier attempt's.

    `listed` is from the class's list, which has a grade that students cannot see yet.
    """
    latest, own = _latest(status, assign), status.feedback or GivenFeedback()
    grade = own.grade or listed
    has_no_grade = not grade or grade.points is None
    if latest and latest.status == "reopened" and has_no_grade and status.previousattempts:
        earlier = status.previousattempts[0]
        return GivenFeedback(earlier.grade, earlier.feedbackplugins)
    return GivenFeedback(grade, own.plugins)


def current(
    person: Person,
    status: SubmissionStatus,
    given: GivenFeedback,
    item: GradeItem,
    assign: Assign,
) -> Current:
    """A person, with what these answers say of their row."""
    latest, last = _latest(status, assign), status.lastattempt or LastAttempt()
    attempts, files = attempts_in(status, assign), list(_files_in(given.plugins))
    grade = given.grade.points if given.grade else None
    number = latest.attemptnumber if latest else 0
    closed = no_feedback = ""
    if item.locked or item.gradeislocked or item.gradeisoverridden:
        closed, grade = "is locked", item.graderaw
    if latest and latest.status == "reopened":
        # A grade on an earlier attempt never reaches the gradebook.
        closed, no_feedback, number = "has been reopened", "the attempt is reopened", number - 1
    elif assign.markingworkflow and last.gradingstatus != RELEASED:
        no_feedback = "Moodle hides a tutor's feedback until its workflow state is Released"
    elif assign.is_blind:
        no_feedback = "under blind marking students would read their mark in it at once"
    elif not assign.has_feedback("file"):
        no_feedback = '"Feedback files" is not among the assignment\'s feedback types'
    reports = sorted(file.path[0] for file in files if REPORT_NAME.fullmatch(file.path[0]))
    marking = Marking(
        grade=grade,
        comment=_text_in(given.plugins, "comments"),
        report=" ".join(reports),
        closed=closed,
        no_feedback=no_feedback,
        attempt=number,
        handed_in=attempts[-1].time if attempts else None,
    )
    now = replace(
        person,
        extension=time_of(last.extensionduedate),
        is_a_draft=bool(attempts and latest and latest.status == "draft"),
        graded=time_of(given.grade.timemodified) if given.grade else None,
        marking=marking,
    )
    return Current(now, files, last.gradingstatus)
