"""Canvas's REST API."""

import re
from urllib.parse import urlencode

from werkzeug import Response

from tests.support.services.site import STUDENTS_TOKEN, Site, as_json

COURSE, ASSIGNMENT, TUTOR = 12, 34, 9


def iso(time):
    return time and time.isoformat().replace("+00:00", "Z")


class CanvasService(Site):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.address = f"{self.main.url}/courses/{COURSE}/assignments/{ASSIGNMENT}"
        self.grades_individually, self.deducts, self.grading_type = True, False, "points"
        self.largest_page, self.lost_page, self.pages_are_at = 100, None, self.main.url
        self.confirms_uploads = False  # the older way, by a redirect
        self.files, self._ids = {}, {}

    def row_of(self, user):
        return str(user)

    def respond(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (self.token, STUDENTS_TOKEN):
            return as_json({"errors": [{"message": "Invalid access token."}]}, 401)
        if found := re.fullmatch(r"(/api/v1)?/files/(\d+)/\w+", request.path):
            id_ = int(found[2])
            return (
                as_json(self._attachment(id_)) if found[1] else self.elsewhere(self.files[id_][1])
            )
        course, _, rest = request.path.removeprefix("/api/v1/courses/").partition("/")
        if rest == f"assignments/{ASSIGNMENT}" and course == str(COURSE):
            return as_json(self._assignment())
        if token == STUDENTS_TOKEN:
            return as_json({"status": "unauthorized"}, 401)
        return self._of_the_course(request, rest if course == str(COURSE) else "")

    def _of_the_course(self, request, path):
        submissions = f"assignments/{ASSIGNMENT}/submissions"
        if path == "users":
            return self._page(request, self._users())
        if path == submissions:
            return self._page(
                request, [self._submission(s, request) for s in self.students.values()]
            )
        if path == "late_policy" and self.deducts:
            return as_json({"late_policy": {"late_submission_deduction_enabled": True}})
        found = re.fullmatch(rf"{submissions}/(\d+)(/comments/files)?", path)
        if not found or int(found[1]) not in self.students:
            return as_json({"errors": [{"message": "The specified resource does not exist."}]}, 404)
        student = self.students[int(found[1])]
        if found[2]:
            signed = {"filename": request.form["name"], "Signature": "signed"}
            return as_json({"upload_url": f"{self.storage.url}/upload", "upload_params": signed})
        if request.method == "PUT":
            self._update(student, request.form)
        return as_json(self._submission(student, request))

    def _page(self, request, items):
        size = min(int(request.args.get("per_page", 10)), self.largest_page)
        page = int(request.args.get("page", "bookmark:0").removeprefix("bookmark:"))
        headers = {}
        if (page + 1) * size < len(items) and self.lost_page != (request.path[-5:], page + 1):
            asked = request.args.to_dict(flat=False) | {"page": f"bookmark:{page + 1}"}
            following = f"{self.pages_are_at}{request.path}?{urlencode(asked, doseq=True)}"
            headers["Link"] = f'<{following}>; rel="next"'
        return as_json(items[page * size :][:size], headers=headers)

    def _assignment(self):
        return {
            "name": "Knights",
            "grading_type": self.grading_type,
            "points_possible": self.maximum,
            "due_at": iso(self.due),
            "grade_group_students_individually": self.grades_individually,
        }

    def _users(self):
        def user(id_, name, kind):
            own = {"login_id": f"s{id_}", "enrollments": [{"type": kind}]}
            return {"id": id_, "name": name, "sortable_name": name, **own}

        students = (user(s.user, s.name, "StudentEnrollment") for s in self.students.values())
        return [user(TUTOR, "Sample Tutor", "TaEnrollment"), *students]

    def _id_of(self, name, data):
        id_ = self._ids.setdefault((name, data), len(self._ids) + 1)
        self.files[id_] = name, data
        return id_

    def _attachment(self, id_):
        name, data = self.files[id_]
        url = f"{self.main.url}/files/{id_}/download?verifier={self.requests['site']}"
        return {"id": id_, "display_name": name, "size": len(data), "url": url}

    def _attachments(self, files):
        return [self._attachment(self._id_of(*each)) for each in files.items()]

    def _submission(self, student, request):
        versions = [
            {"submitted_at": iso(time), "attachments": self._attachments(files)}
            for time, files in student.attempts
        ]
        extras = {
            "submission_history": versions or [{"submitted_at": None}],
            "submission_comments": [
                {"id": n, "comment": text, "attachments": self._attachments(files)}
                for n, (text, files) in enumerate(student.remarks)
            ],
            "group": {
                "id": student.team or None,
                "name": (student.team and f"Team {student.team}") or None,
            },
        }
        return {
            "user_id": student.user,
            "entered_score": student.grade,
            "excused": student.is_locked,
            "graded_at": iso(self.due.replace(second=student.graded % 60))
            if student.graded
            else None,
            "grader_id": TUTOR if student.graded else None,
            "cached_due_date": iso(student.extension or student.due),
            "late_policy_status": None,
            "seconds_late": 0,
            **(versions[-1] if versions else {"submitted_at": None}),
            **{name: extras[name] for name in request.args.getlist("include[]")},
        }

    def _update(self, student, form):
        """Every comment is another one, and an unknown file is dropped in silence."""
        if "submission[posted_grade]" in form:
            assert form["prefer_points_over_scheme"] == "true"
            for each in [student] if self.grades_individually else self.members(student):
                self.save_grade(each, float(form["submission[posted_grade]"]))
        if "comment[text_comment]" in form:
            ids = form.getlist("comment[file_ids][]", type=int)
            files = dict(self.files[id_] for id_ in ids if id_ in self.files)
            is_for_all = form.get("comment[group_comment]") == "true"
            for each in self.members(student) if is_for_all else [student]:
                each.remarks.append((form["comment[text_comment]"], files))

    def take_upload(self, request):
        assert request.form["Signature"] == "signed"
        id_ = self._id_of(request.form["filename"], request.files["file"].read())
        if self.confirms_uploads:
            confirm = f"{self.main.url}/api/v1/files/{id_}/create_success"
            return Response("", 301, {"Location": confirm})
        return as_json(self._attachment(id_), 201)
