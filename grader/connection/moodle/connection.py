"""The connection to Moodle. Its obvious ways to save a grade delete a tutor's files and images.

So a mark goes through the grading form, with the comment as it was read and a copy of every file.
"""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlencode

from grader.common.digests import sha256
from grader.common.errors import InputError
from grader.connection.line import SiteLine
from grader.connection.moodle import calls, reading, shapes, students
from grader.connection.moodle.calls import Call, Fault
from grader.connection.service import (
    REPORT_NAME,
    Current,
    Letter,
    Progress,
    Reading,
    Refusal,
    RemoteFile,
)
from grader.lms.view import Person

_MOST_FEEDBACK_BYTES = 50 << 20  # of tutors' files for one student
_HTML = 1
Place = tuple[str, ...]


class MoodleConnection:
    def __init__(self, line: SiteLine) -> None:
        self.line = line
        # One draft area serves everyone, as Moodle stops a teacher's uploads after many of them.
        # It is used again only once it is known to be empty, or a report could reach a stranger.
        self._empty_draft = 0
        self._staged: list[Place] = []

    @cached_property
    def _assign(self) -> shapes.Assign:
        return reading.assignment(self.line)

    def read_class(self, progress: Progress) -> Reading:
        self._assign = reading.assignment(self.line)
        return reading.whole_class(self.line, self._assign, progress)

    def download(self, file: RemoteFile) -> bytes | None:
        line, most = self.line, file.size + (1 << 20)
        reply = line.request("POST", file.url, most, data={"token": line.token_for(file.url)})
        reply = line.followed(reply, lambda url: line.request("GET", url, most))
        if reply.status == 200 and len(reply.content) == file.size:
            return reply.content
        with suppress(Fault):  # which is about this file. A bad token is about them all
            calls.raise_any_error(reply._replace(status=200), line)
        return None

    def read(self, person: Person) -> Current:
        return self._after([], person)

    def _after(self, first: list[Call], person: Person) -> Current:
        """Make some calls, and read a student's row, in one request."""
        try:
            asked = [*first, *reading.calls_for_one(person, self._assign)]
            answers = calls.every_answer(self.line, asked)
        except Fault as fault:
            raise Refusal(str(fault)) from None
        return reading.one(person, answers[len(first) :], self._assign, self.line)

    def write(self, current: Current, letter: Letter, staged: int) -> Current:
        assign, person = self._assign, current.person
        if assign.markingworkflow and current.workflow_state != students.RELEASED:
            return self._write_beside_hidden_feedback(current, letter)
        grade = person.marking.grade if letter.grade is None else letter.grade
        comment = person.marking.comment if letter.comment is None else letter.comment
        form = {
            "attemptnumber": person.marking.attempt,
            "applytoall": 0,
            "sendstudentnotifications": int(assign.sendstudentnotifications and bool(staged)),
            "grade": "" if grade is None else grade,
            # With no `itemid`, the comment's images stay where they are.
            "assignfeedbackcomments_editor[text]": comment,
            "assignfeedbackcomments_editor[format]": _HTML,
            **({f"files_{person.user}_filemanager": staged} if staged else {}),
        }
        arguments = {
            "assignmentid": assign.id,
            "userid": person.user,
            "jsonformdata": json.dumps(urlencode(form)),
        }
        writes = [Call("mod_assign_submit_grading_form", arguments)]
        if staged:
            files = [{"filepath": _folder(place), "filename": place[-1]} for place in self._staged]
            emptying = {"draftitemid": staged, "files": files}
            writes.append(Call("core_files_delete_draft_files", emptying))
        after = self._after(writes, person)
        self._empty_draft = staged or self._empty_draft
        return after

    def _write_beside_hidden_feedback(self, current: Current, letter: Letter) -> Current:
        """This call changes no feedback. It fails, and saves nothing, if there is a comment."""
        person = current.person
        arguments = {
            "assignmentid": self._assign.id,
            "userid": person.user,
            "grade": letter.grade,
            "attemptnumber": person.marking.attempt,
            "addattempt": False,
            "workflowstate": current.workflow_state,
            "applytoall": False,
        }
        try:
            return self._after([Call("mod_assign_save_grade", arguments)], person)
        except Refusal:
            raise Refusal(
                "Their row has a comment, which Moodle hides until its workflow state is Released. "
                "Saving a grade could damage it. Type the grade in, or send it after that."
            ) from None

    def _files_for(self, current: Current, letter: Letter) -> dict[Place, bytes]:
        """All the files that the row is to have: other people's, and our new report."""
        assert letter.report
        others = [f for f in current.feedback_files if not REPORT_NAME.fullmatch(f.path[0])]
        if sum(file.size for file in others) > _MOST_FEEDBACK_BYTES:
            raise Refusal("Their feedback files are too large to copy. Enter this one by hand.")
        files = {}
        for file in others:
            data = self.download(file)
            if data is None:
                raise Refusal("One of their feedback files cannot be read, so it might be lost.")
            if sha256(data) not in letter.superseded:
                files[file.path] = data
        name, page = letter.report
        return files | {(name,): page}

    def stage(self, current: Current, letter: Letter) -> int:
        files = self._files_for(current, letter)
        draft, self._empty_draft = self._empty_draft, 0
        by_folder = defaultdict(list)
        for place, data in files.items():
            by_folder[_folder(place)].append((place[-1], data))
        token = self.line.token_for(self.line.address.site)
        for folder, named in by_folder.items():
            saved = calls.post(
                self.line,
                "webservice/upload.php",
                list[shapes.DraftFile],
                data={"token": token, "itemid": draft, "filepath": folder},
                files={f"file_{n}": each for n, each in enumerate(named)},
            )
            if [(f.filename, f.error) for f in saved] != [(name, "") for name, _ in named]:
                raise Refusal("Moodle would not take one of their feedback files back as it was.")
            draft = saved[0].itemid
        if not draft:
            raise InputError("Moodle gave no draft area for the report. Use files.")
        self._staged = list(files)
        return draft


def _folder(place: Place) -> str:
    return "".join(f"/{name}" for name in place[:-1]) + "/"
