"""What the two models share: the people, the server and its faults."""

import json
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from waitress.server import create_server
from werkzeug import Request, Response

TOKEN, STUDENTS_TOKEN = "a-teachers-token-0123456789", "a-students-token-0123456789"
DUE = datetime(2026, 3, 9, 16, 0, tzinfo=UTC)


@dataclass(eq=False)
class Student:
    user: int
    name: str
    team: int = 0
    attempts: list = field(default_factory=list)  # each with its time and its files
    due: datetime | None = DUE
    extension: datetime | None = None
    is_a_draft: bool = False
    is_locked: bool = False
    grade: float | None = None
    graded: int = 0
    comment: str = ""
    images: list = field(default_factory=list)  # in that comment
    files: dict = field(default_factory=dict)  # of feedback, by path
    remarks: list = field(default_factory=list)  # Canvas's comments, each with its files
    state: str = "notmarked"

    @property
    def reports(self):
        """Each report of the grader's that they can read, the latest last."""
        attached = [each for _, files in self.remarks for each in files.items()]
        named = [*self.files.items(), *attached]
        return [data.decode() for name, data in named if name.lstrip("/").startswith("feedback")]


class Fault(Enum):
    ERROR = auto()  # a 500, and nothing is done
    TOO_MANY = auto()  # a 429
    ERROR_AFTERWARDS = auto()  # it is done, and then a 502
    CUT_SHORT = auto()  # it is done, and half of the answer comes
    LOGIN_PAGE = auto()
    EXPIRED = auto()  # the token is no good from now on
    DOWN = auto()  # it is done, but neither it nor any later request is answered


class Server:
    def __init__(self, answer):
        def app(environ, start):
            return answer(Request(environ))(environ, start)

        self._sockets = {}
        self._server = create_server(app, self._sockets, host="127.0.0.1", port=0, threads=8)
        self.url = f"http://127.0.0.1:{self._server.effective_port}"
        threading.Thread(target=self._server.run, daemon=True).start()

    def close(self):
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: self._server.asyncore.close_all(self._sockets))


def as_json(value, status=200, **options):
    return Response(json.dumps(value), status, mimetype="application/json", **options)


class Site:
    """One assignment. Its files are on a second host, which must never be given the token."""

    def __init__(self, count, teams=()):
        self.students = {}
        for n in range(count):
            self.enrol(101 + n, team=teams[n] if teams else 0)
        self.due, self.maximum, self.token = DUE, 100, TOKEN
        self.faults, self.is_down = {}, False  # by the number of the request
        self.before_each = lambda request: None
        self.requests, self.most_at_once = Counter(), 0
        self.writes = []  # each student who was written to, with their grade before and after
        self.stored, self.leaks = {}, []
        self._at_once, self._lock = 0, threading.RLock()
        self.main, self.storage = Server(self._answer), Server(self._store)

    def close(self):
        self.main.close()
        self.storage.close()

    def enrol(self, user, team=0):
        self.students[user] = Student(user, f"Sample {user}", team)
        return self.students[user]

    def members(self, student):
        everyone = self.students.values()
        return [each for each in everyone if each is student or each.team == student.team != 0]

    def hand_in(self, user, files, hours=-1):
        for each in self.members(self.students[user]):
            each.attempts.append((DUE + timedelta(hours=hours), files))

    def type_in(self, user, grade):
        student = self.students[user]
        student.grade, student.graded = grade, student.graded + 1

    def save_grade(self, student, grade):
        self.writes.append((student, student.grade, grade))
        self.type_in(student.user, grade)

    @property
    def grades(self):
        return [each.grade for each in self.students.values()]

    def recover(self):
        self.faults, self.is_down, self.token = {}, False, TOKEN

    def _answer(self, request):
        request.get_data(parse_form_data=True)
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            with self._lock:
                self.leaks += [request.url] * (TOKEN in request.url)
                self.requests["site"] += 1
                return self._with_any_fault(request, self.faults.get(self.requests["site"]))
        finally:
            self._at_once -= 1

    def _with_any_fault(self, request, fault):
        if self.is_down or fault == Fault.ERROR:
            return Response("Broken", 500)
        if fault == Fault.TOO_MANY:
            return Response("Slow down", 429, {"Retry-After": "0"})
        if fault == Fault.LOGIN_PAGE:
            return Response("<html>Sign in</html>", 302, {"Location": f"{self.storage.url}/login"})
        self.token = "expired" if fault == Fault.EXPIRED else self.token
        self.before_each(request)
        response = self.respond(request)
        self.is_down = fault == Fault.DOWN
        if fault in (Fault.ERROR_AFTERWARDS, Fault.DOWN):
            return Response("Bad gateway", 502)
        if fault == Fault.CUT_SHORT:
            response.data = response.data[: len(response.data) // 2]
        return response

    def elsewhere(self, data):
        """A redirect to where a file is kept."""
        self.stored[key := f"/{len(self.stored)}"] = data
        return Response("", 302, {"Location": self.storage.url + key})

    def _store(self, request):
        with self._lock:
            self.requests["storage"] += 1
            if TOKEN.encode() in request.get_data() + f"{request.url}{request.headers}".encode():
                self.leaks.append(request.url)
            if request.method == "POST":
                return self.take_upload(request)
            return Response(self.stored.get(request.path, "<html>Sign in</html>"))
