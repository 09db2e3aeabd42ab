"""The connection to Canvas, by its REST API. A report goes as a file on a comment of its own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace as changed
from datetime import datetime, timedelta
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.common.errors import InputError
from grader.connection.line import BadToken, Hiccup, HttpReply, SiteLine, patiently
from grader.connection.service import (
    REPORT_NAME,
    Current,
    Letter,
    Progress,
    Reading,
    Refusal,
    RemoteAttempt,
    RemoteFile,
    path_of,
)
from grader.lms.canvas import CANVAS
from grader.lms.system import GroupGrades, Id, Identity, IdKind, Sender
from grader.lms.view import FORMAT, Marking, Person, View

T = TypeVar("T")
_MOST_PAGES = 1000
_TO_POST = "Students see their grades once you post them."
_IN_FULL = {"include[]": ["submission_history", "submission_comments", "group"]}


class _Assignment(Struct):
    name: str
    grading_type: str
    points_possible: float | None
    due_at: datetime | None
    grade_group_students_individually: bool = False
    only_visible_to_overrides: bool = False
    anonymize_students: bool = False
    moderated_grading: bool = False
    post_manually: bool = False


class _LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False


class _LatePolicyAnswer(Struct):
    late_policy: _LatePolicy | None = None


class _Enrolment(Struct):
    type: str


class _User(Struct):
    id: int
    sortable_name: str
    name: str
    enrollments: list[_Enrolment] = []
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None


class _Attachment(Struct):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str = ""


class _Version(Struct, kw_only=True):
    submitted_at: datetime | None = None
    attachments: list[_Attachment] = []
    body: str | None = None
    url: str | None = None


class _Remark(Struct):
    id: int
    attachments: list[_Attachment] = []


class _Group(Struct):
    id: int | None = None
    name: str | None = None


class _CanvasSubmission(_Version, kw_only=True):
    user_id: int
    entered_score: float | None = None  # before any deduction of Canvas's own
    excused: bool | None = None
    graded_at: datetime | None = None
    grader_id: int | None = None
    cached_due_date: datetime | None = None
    late_policy_status: str | None = None
    seconds_late: float = 0
    group: _Group | None = None
    submission_history: list[_Version] = []
    submission_comments: list[_Remark] = []


class _UploadTicket(Struct):
    upload_url: str
    upload_params: dict[str, str | None]


class _Denied(InputError):
    """Canvas knows the token, and will not do what was asked."""


class CanvasConnection:
    def __init__(self, line: SiteLine) -> None:
        self.line = line
        self._course = f"{line.address.site}/api/v1/courses/{line.address.course}"
        self._assignment = f"{self._course}/assignments/{line.address.assignment}"

    def _request(self, method: str, url: str, **options: Any) -> HttpReply:
        token = {"Authorization": f"Bearer {self.line.token_for(url)}"}
        reply = self.line.request(method, url, headers=token, **options)
        if reply.status == 403 and b"Rate Limit Exceeded" in reply.content:
            raise Hiccup("Canvas says that it has had too many requests.")
        if reply.status == 401 and b"unauthorized" not in reply.content:
            raise BadToken("Canvas does not know this token. It may have expired. Make a new one.")
        return reply

    def _decoded(self, reply: HttpReply, kind: type[T]) -> T:
        if reply.status in (401, 403):
            raise _Denied(
                "Canvas does not let this account do that. The token may be a student's. Use that "
                "of a teacher of the course."
            )
        if reply.status >= 400:
            raise _Denied(
                f"Canvas answers {reply.status}: it has no such assignment, student or page. Copy "
                "the assignment's address afresh from your browser."
            )
        return self.line.decoded(reply, kind)

    def _get(self, url: str, kind: type[T], **options: Any) -> tuple[T, str]:
        def once() -> tuple[T, str]:
            reply = self._request("GET", url, **options)
            return self._decoded(reply, kind), reply.next_page

        return patiently(once)

    def _pages(self, url: str, kind: type[list[T]], asked: dict[str, list[str]]) -> Iterator[T]:
        items, following = self._get(url, kind, params={**asked, "per_page": 100})
        for _ in range(_MOST_PAGES):
            yield from items
            if not following:
                return
            items, following = self._get(following, kind)
        raise InputError("Canvas's list of students has no end. Use files.")

    def read_class(self, progress: Progress) -> Reading:
        own_dates = {"override_assignment_dates": "false"}
        assignment, _ = self._get(self._assignment, _Assignment, params=own_dates)
        maximum = _maximum(assignment)
        submissions = self._pages(
            f"{self._assignment}/submissions", list[_CanvasSubmission], _IN_FULL
        )
        by_user = {each.user_id: each for each in submissions}
        about = {"include[]": ["enrollments", "email", "test_student"]}
        users = {u.id: u for u in self._pages(f"{self._course}/users", list[_User], about)}
        students = [u for u in users.values() if _Enrolment("StudentEnrollment") in u.enrollments]
        has_no_row = any(user.id not in by_user for user in students)
        has_no_owner = any(s.submitted_at and s.user_id not in users for s in by_user.values())
        if has_no_owner or (has_no_row and not assignment.only_visible_to_overrides):
            raise InputError(
                "Canvas's lists of students and of submissions do not agree. The assignment may "
                "not be published, or a page may be missing. Try again."
            )
        people = []
        for user in sorted((u for u in students if u.id in by_user), key=lambda each: each.id):
            tutor = users.get(by_user[user.id].grader_id or 0)
            person = _current(_person(user), by_user[user.id]).person
            people.append(replace(person, graded_by=tutor.name if tutor else ""))
        if not people:
            raise InputError("Canvas shows this account no student in the assignment.")
        progress("Reading the class", len(people), len(people))
        is_individual = assignment.grade_group_students_individually
        view = View(
            format=FORMAT,
            lms=CANVAS.name,
            address=str(self.line.address),
            assignment=str(self.line.address.assignment),
            title=assignment.name,
            maximum=maximum,
            due=assignment.due_at,
            people=tuple(people),
            deducts_for_lateness=patiently(self._has_a_late_policy),
            group_grades=GroupGrades.INDIVIDUAL if is_individual else GroupGrades.SHARED,
            still_to_do=_TO_POST if assignment.post_manually else "",
        )
        return Reading(
            view, {each.id.text: Current(each) for each in people}, _work(people, by_user)
        )

    def _has_a_late_policy(self) -> bool:
        reply = self._request("GET", f"{self._course}/late_policy")
        policy = reply.status != 404 and self._decoded(reply, _LatePolicyAnswer).late_policy
        return bool(policy and policy.late_submission_deduction_enabled)

    def _get_anywhere(self, url: str, most: int) -> HttpReply:
        """Canvas keeps its files on other hosts, which are not given the token."""
        if self.line.is_the_site(url):
            return self._request("GET", url, most=most)
        return self.line.request("GET", url, most)

    def download(self, file: RemoteFile) -> bytes | None:
        def get(url: str) -> HttpReply:
            return self._get_anywhere(url, file.size + (1 << 20))

        reply = self.line.followed(get(file.url), get)
        return reply.content if reply.status == 200 and len(reply.content) == file.size else None

    def _row(self, method: str, person: Person, **options: Any) -> Current:
        url = f"{self._assignment}/submissions/{person.user}"
        reply = self._request(method, url, params={"include[]": "submission_comments"}, **options)
        try:
            return _current(person, self._decoded(reply, _CanvasSubmission))
        except _Denied:
            raise Refusal(f"Canvas would not allow it: it answered {reply.status}.") from None

    def read(self, person: Person) -> Current:
        return self._row("GET", person)

    def write(self, current: Current, letter: Letter, staged: int) -> Current:
        """Canvas answers with the row as it has saved it."""
        fields: dict[str, object] = {}
        if letter.grade is not None:
            fields |= {"submission[posted_grade]": letter.grade, "prefer_points_over_scheme": True}
        if staged:
            fields |= {"comment[text_comment]": letter.summary, "comment[file_ids][]": staged}
        return self._row("PUT", current.person, data=fields)

    def stage(self, current: Current, letter: Letter) -> int:
        assert letter.report
        name, page = letter.report
        url = f"{self._assignment}/submissions/{current.person.user}/comments/files"
        about = {"name": name, "size": len(page), "content_type": "text/html"}
        try:
            ticket = self._decoded(self._request("POST", url, data=about), _UploadTicket)
            fields = {key: value or "" for key, value in ticket.upload_params.items()}
            file = {"file": (name, page, "text/html")}
            reply = self.line.request("POST", ticket.upload_url, data=fields, files=file)
            reply = self.line.followed(reply, lambda url: self._get_anywhere(url, 1 << 20))
            return self._decoded(reply, _Attachment).id
        except _Denied:
            raise Refusal("Canvas would not take the file of their report.") from None


def _maximum(assignment: _Assignment) -> float:
    if assignment.anonymize_students or assignment.moderated_grading:
        raise InputError(
            "In Canvas this assignment is graded anonymously or with moderation, which the "
            "grader can do only with files."
        )
    if assignment.grading_type != "points" or not assignment.points_possible:
        raise InputError(
            "In Canvas this assignment is not graded in points. In its settings, give it some "
            'points, and choose "Display Grade as Points".'
        )
    return assignment.points_possible


def _person(user: _User) -> Person:
    logins = filter(None, [user.login_id, user.sis_user_id, user.email])
    return Person(
        id=Id(IdKind.USER, str(user.id)),
        user=user.id,
        label=str(user.id),
        name=user.sortable_name,
        logins=tuple(dict.fromkeys(logins)),
        identity=Identity(user.sis_user_id or "", user.login_id or "", user.email or ""),
        marking=Marking(),
    )


def _current(person: Person, submission: _CanvasSubmission) -> Current:
    comments = sorted(submission.submission_comments, key=lambda each: each.id)
    names = (file.display_name for each in comments for file in each.attachments)
    reports = list(filter(REPORT_NAME.fullmatch, names))
    marking = Marking(
        grade=submission.entered_score,
        report=reports[-1] if reports else "",
        closed="says EX" if submission.excused else "",
        handed_in=submission.submitted_at,
    )
    # A teacher can say that some work is not late, or by how much it is.
    extension, status = None, submission.late_policy_status
    if submission.submitted_at and status in ("none", "extended", "late"):
        extension = submission.submitted_at - timedelta(seconds=submission.seconds_late)
    now = replace(
        person,
        due=submission.cached_due_date,
        extension=extension,
        graded=submission.graded_at,
        marking=marking,
    )
    return Current(now)


def _attempts(submission: _CanvasSubmission) -> list[RemoteAttempt]:
    found = {}
    for version in (*submission.submission_history, submission):
        files = [
            RemoteFile(path_of(each.display_name), each.size or 0, str(each.id), each.url)
            for each in version.attachments
        ]
        if text := (version.body or version.url or "").encode("utf-8", "replace"):
            files.append(RemoteFile(("text.html",), len(text), "", content=text))
        if version.submitted_at and files:
            found[version.submitted_at] = RemoteAttempt(version.submitted_at, files)
    return [found[time] for time in sorted(found)]


def _work(
    people: list[Person], by_user: dict[int, _CanvasSubmission]
) -> dict[Sender, list[RemoteAttempt]]:
    """Each member of a group has a copy of its attempts, from when they joined it."""
    members, attempts = defaultdict(list), defaultdict[Sender, dict[datetime, RemoteAttempt]](dict)
    for person in people:
        submission, id_, name = by_user[person.user], person.id, person.name
        if submission.group and submission.group.id:
            id_ = Id(IdKind.GROUP, f"group{submission.group.id}")
            name = submission.group.name or id_.text
        sender = Sender(CANVAS.name, id_.text, id_, name, (name,), (id_.text,))
        members[sender].append(person.id)
        for attempt in _attempts(submission):
            attempts[sender].setdefault(attempt.time, attempt)
    return {
        changed(sender, members=tuple(members[sender])): [own[time] for time in sorted(own)]
        for sender, own in attempts.items()
    }
