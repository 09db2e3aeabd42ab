"""Moodle's web services, with the traps that a real one was seen to have."""

import json
from itertools import count
from urllib.parse import parse_qsl, quote

from werkzeug import Response

from tests.support.services.site import STUDENTS_TOKEN, TOKEN, Site, as_json

MODULE, ASSIGN, COURSE, TUTOR = 77, 7, 3, 9
FIRST_NUMBER = 11  # of the participants, as in tests/support/moodle.py
MOST_DRAFTS = 120


class Refused(Exception):
    """Its argument is Moodle's code for the error."""


def seconds(time):
    return int(time.timestamp()) if time else 0


class MoodleService(Site):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.address = f"{self.main.url}/vle/mod/assign/view.php?id={MODULE}"
        self.is_blind = self.has_a_workflow = self.is_off = self.deducts = False
        self.redirects_files = False
        self.drafts, self._numbers = {}, count(FIRST_NUMBER)
        self.numbers = {user: next(self._numbers) for user in self.students}

    def hand_in(self, user, files, hours=-1):
        super().hand_in(user, files, hours)
        if user not in self.numbers:
            self.numbers[user] = next(self._numbers)

    def row_of(self, user):
        return str(self.numbers[user])

    def respond(self, request):
        script, form = request.path.removeprefix("/vle/"), request.form
        if script == request.path:
            return Response("<html>Not found</html>", 404)
        if self.is_off:
            return Response("", 403)
        try:
            if script == "login/token.php":
                if (form["username"], form["password"]) != ("lecturer", "right"):
                    raise Refused("invalidlogin")
                return as_json({"token": TOKEN, "privatetoken": None})
            self._who = form.get("wstoken") or form.get("token")
            if self._who not in (self.token, STUDENTS_TOKEN):
                raise Refused("invalidtoken")
            if script == "webservice/upload.php":
                return as_json(self._upload(request))
            if script.startswith("webservice/pluginfile.php/"):
                data = self._file(*script.split("/", 5)[2:])
                return self.elsewhere(data) if self.redirects_files else Response(data)
            assert form["wsfunction"] == "tool_mobile_call_external_functions"
            return as_json({"responses": list(self._calls(form))})
        except Refused as error:
            return as_json({"errorcode": str(error), "message": f"Moodle's words for {error}"})

    def _calls(self, form):
        for n in count():
            if not (name := form.get(f"requests[{n}][function]")):
                return
            assert form[f"requests[{n}][settingraw]"] == "1"
            try:
                result = getattr(self, name)(**json.loads(form[f"requests[{n}][arguments]"]))
            except Refused as error:
                yield {"error": True, "exception": json.dumps({"errorcode": str(error)})}
                return
            yield {"error": False, "data": None if result is None else json.dumps(result)}

    def _file(self, user, area, attempt, name):
        student = self.students[int(user)]
        files = student.files if area == "feedback" else student.attempts[-1][1]
        name = f"/{name}" if area == "feedback" else name
        if name not in files:
            raise Refused("filenotfound")
        return files[name]

    def _upload(self, request):
        draft = int(request.form["itemid"]) or len(self.drafts) + 1
        if sum(map(bool, self.drafts.values())) >= MOST_DRAFTS:
            raise Refused("maxdraftitemids")
        area, saved = self.drafts.setdefault(draft, {}), []
        for file in request.files.values():
            path = request.form["filepath"] + file.filename
            saved.append({"filename": file.filename, "itemid": draft})
            saved[-1] |= {"error": "File name already exists"} if path in area else {}
            area.setdefault(path, file.read())
        return saved

    # Reading

    def core_course_get_course_module(self, cmid):
        if cmid != MODULE:
            raise Refused("invalidrecord")
        return {"cm": {"course": COURSE, "modname": "assign", "instance": ASSIGN}}

    def mod_assign_get_assignments(self, courseids, includenotenrolledcourses):
        on = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        assign = {
            "id": ASSIGN,
            "course": COURSE,
            "name": "Knights",
            "duedate": seconds(self.due),
            "grade": self.maximum,
            "gradepenalty": int(self.deducts),
            "teamsubmission": int(any(each.team for each in self.students.values())),
            "blindmarking": int(self.is_blind),
            "revealidentities": 0,
            "markingworkflow": int(self.has_a_workflow),
            "sendstudentnotifications": 1,
            "configs": [on | {"plugin": plugin} for plugin in ("comments", "file")],
        }
        return {"courses": [{"assignments": [assign]}]}

    def mod_assign_list_participants(self, **arguments):
        if self._who == STUDENTS_TOKEN:
            return []

        def listed(student):
            own = {"fullname": student.name, "email": f"s{student.user}@example.edu"}
            blind = {"fullname": f"Participant {self.numbers.get(student.user)}"}
            team = {"groupname": f"Rooks &amp; {student.team}"} if student.team else {}
            return {"id": student.user, **(blind if self.is_blind else own), **team}

        return list(map(listed, self.students.values()))

    def _list(self, name, items):
        if self._who == STUDENTS_TOKEN:
            return {"assignments": [], "warnings": [{"warningcode": "1"}]}
        if not items:
            return {"assignments": [], "warnings": [{"warningcode": "3"}]}
        return {"assignments": [{name: items}], "warnings": []}

    def mod_assign_get_user_mappings(self, assignmentids):
        return self._list("mappings", [{"id": n, "userid": u} for u, n in self.numbers.items()])

    def mod_assign_get_grades(self, assignmentids):
        return self._list("grades", [self._grade(s) for s in self.students.values() if s.graded])

    def core_user_get_users_by_field(self, field, values):
        return [{"id": TUTOR, "fullname": "Sample Tutor"}]

    def _grade(self, student):
        return {
            "userid": student.user,
            "attemptnumber": 0,
            "timemodified": seconds(self.due) + student.graded,
            "grader": TUTOR,
            "grade": f"{-1 if student.grade is None else student.grade:.5f}",
        }

    def _student(self, userid):
        if userid not in self.students:
            raise Refused("usernotincourse")
        return self.students[userid]

    def mod_assign_get_participant(self, assignid, userid, embeduser):
        return {"duedate": seconds(self._student(userid).due)}

    def _plugin(self, student, area, files, time):
        def listed(path, data):
            folder, _, name = f"/{path.lstrip('/')}".rpartition("/")
            place = f"{student.user}/{area}/0/{quote(path.lstrip('/'))}"
            return {
                "filename": name,
                "filepath": f"{folder}/",
                "filesize": len(data),
                "fileurl": f"{self.main.url}/vle/webservice/pluginfile.php/{place}",
                "timemodified": time,
            }

        return {"type": "file", "fileareas": [{"files": [listed(*f) for f in files.items()]}]}

    def _hides_feedback(self, student):
        return self.has_a_workflow and student.state != "released"

    def mod_assign_get_submission_status(self, assignid, userid):
        """Only the last save of an attempt is kept."""
        student = self._student(userid)
        last = {
            "extensionduedate": seconds(student.extension),
            "gradingstatus": student.state if self.has_a_workflow else "notgraded",
        }
        if student.attempts:
            time, files = student.attempts[-1]
            status = "draft" if student.is_a_draft else "submitted"
            plugin = self._plugin(self.members(student)[0], "work", files, seconds(time))
            last["teamsubmission" if student.team else "submission"] = {
                "attemptnumber": 0,
                "timemodified": seconds(time),
                "status": status if files else "new",
                "plugins": [plugin],
            }
        last |= {"submissiongroup": student.team} if student.team else {}
        is_in_the_gradebook = student.grade is not None and not self.is_blind
        has_feedback = is_in_the_gradebook or student.comment or student.files
        if self._hides_feedback(student) or not has_feedback:
            return {"lastattempt": last}
        comment = {"type": "comments", "editorfields": [{"text": student.comment, "format": 1}]}
        plugins = [comment, self._plugin(student, "feedback", student.files, 1)]
        return {
            "lastattempt": last,
            "feedback": {"grade": self._grade(student), "plugins": plugins},
        }

    def gradereport_user_get_grade_items(self, courseid, userid):
        student = self._student(userid)
        item = {"cmid": MODULE, "graderaw": student.grade, "gradeislocked": student.is_locked}
        return {"usergrades": [{"gradeitems": [{"cmid": None}, item]}]}

    # Writing

    def core_files_delete_draft_files(self, draftitemid, files):
        for each in files:
            self.drafts[draftitemid].pop(each["filepath"] + each["filename"], None)
        return {"warnings": []}

    def mod_assign_submit_grading_form(self, assignmentid, userid, jsonformdata):
        form = dict(parse_qsl(json.loads(jsonformdata), keep_blank_values=True))
        grade = float(form["grade"]) if form["grade"] else None
        if (grade or 0) > self.maximum:
            return [{"warningcode": "couldnotsavegrade"}]
        student = self._student(userid)
        for each in [student] if form.get("applytoall") == "0" else self.members(student):
            self.save_grade(each, each.grade if each.is_locked else grade)
            text = form.get("assignfeedbackcomments_editor[text]")
            if text is None or "assignfeedbackcomments_editor[itemid]" in form:
                each.images = []
            each.comment = each.comment if text is None else text
            if draft := form.get(f"files_{userid}_filemanager"):
                each.files = dict(self.drafts.get(int(draft), {}))
            each.state = form.get("workflowstate", each.state)
        return []

    def mod_assign_save_grade(self, assignmentid, userid, grade, workflowstate, **rest):
        student = self._student(userid)
        if student.comment:
            raise Refused("codingerror")
        self.save_grade(student, grade)
        student.state = workflowstate
