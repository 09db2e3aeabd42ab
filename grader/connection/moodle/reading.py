"""Reading one assignment from Moodle."""

import html
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from toolz import partition_all

from grader.common.errors import InputError
from grader.connection.line import SiteLine, patiently, several_at_once
from grader.connection.moodle import calls, shapes, students
from grader.connection.moodle.calls import Call, Fault
from grader.connection.moodle.shapes import Assign, AssignGrade, Participant, SubmissionStatus
from grader.connection.service import Current, Progress, Reading, RemoteAttempt
from grader.lms.moodle import MOODLE
from grader.lms.system import Id, Identity, IdKind, Sender
from grader.lms.view import FORMAT, Marking, Person, View

_IN_A_REQUEST = 20  # students
_NO_ACCESS = "1"  # a warning's code
# The errors for someone who cannot sign in, or has left since the class was listed.
_HAS_LEFT = ("suspended", "usernotconfirmed", "userdeleted", "usernotincourse")
_DEFAULT_GROUP = "Default group"


class _Answered(NamedTuple):
    """What Moodle said of one student."""

    participant: Participant
    due: int
    status: SubmissionStatus
    item: shapes.GradeItem


def assignment(line: SiteLine) -> Assign:
    """The assignment at the line's address. One that cannot take a grade in points is refused."""
    call = Call("core_course_get_course_module", {"cmid": line.address.assignment})
    module = line.parsed(*_ask(line, call), shapes.ModuleAnswer).cm
    if module.modname != "assign":
        raise InputError("That address is of another kind of activity, and not of an assignment.")
    arguments = {"courseids": [module.course], "includenotenrolledcourses": True}
    courses = line.parsed(
        *_ask(line, Call("mod_assign_get_assignments", arguments)), shapes.AssignsAnswer
    ).courses
    found = [
        each for course in courses for each in course.assignments if each.id == module.instance
    ]
    if not found:
        raise calls.not_a_teacher()
    if found[0].grade <= 0 or any(each.method for each in module.advancedgrading):
        raise InputError(
            "In Moodle this assignment is graded on a scale, by a rubric or not at all. In its "
            'settings, choose the type "Point" and the method "Simple direct grading".'
        )
    return found[0]


def _ask(line: SiteLine, call: Call) -> tuple[str]:
    (answer,) = patiently(lambda: calls.every_answer(line, [call]))
    return (answer,)


def _lists(line: SiteLine, answer: str) -> shapes.AssignLists:
    """To a student's token, Moodle answers with an empty list and a warning."""
    lists = line.parsed(answer, shapes.ListsAnswer)
    if any(each.warningcode == _NO_ACCESS for each in lists.warnings):
        raise calls.not_a_teacher()
    return lists.assignments[0] if lists.assignments else shapes.AssignLists()


def _for_the_class(function: str, assign: Assign) -> Call:
    return Call(f"mod_assign_{function}", {"assignmentids": [assign.id]})


def whole_class(line: SiteLine, assign: Assign, progress: Progress) -> Reading:
    """Everyone, with their work."""
    everyone = {"assignid": assign.id, "groupid": 0, "filter": "", "includeenrolments": False}
    listed = _ask(line, Call("mod_assign_list_participants", everyone))
    participants = line.parsed(*listed, list[Participant])
    mappings = _lists(line, *_ask(line, _for_the_class("get_user_mappings", assign))).mappings
    grades = _lists(line, *_ask(line, _for_the_class("get_grades", assign))).grades
    numbers, listed_grade = {m.userid: m.id for m in mappings}, {g.userid: g for g in grades}
    answered: list[_Answered] = []
    parts = partition_all(_IN_A_REQUEST, sorted(participants, key=lambda each: each.id))
    for part in several_at_once(partial(_about, line, assign), parts):
        answered += part
        progress("Reading the class", len(answered), len(participants))
    if not answered:
        raise InputError("Moodle shows this account no student in the assignment.")

    given = [
        students.grade_in(a.status, assign, listed_grade.get(a.participant.id)) for a in answered
    ]
    tutors = _names_of({each.grade.grader for each in given if each.grade}, line)
    rows = {}
    for each, own in zip(answered, given, strict=True):
        person = _person(each, numbers.get(each.participant.id))
        current = students.current(person, each.status, own, each.item, assign)
        grader = own.grade.grader if own.grade and not each.item.gradeisoverridden else 0
        named = replace(current.person, graded_by=tutors.get(grader, ""))
        rows[person.id.text] = current._replace(person=named)
    people = [each.person for each in rows.values()]
    view = View(
        format=FORMAT,
        lms=MOODLE.name,
        address=str(line.address),
        assignment=str(line.address.assignment),
        title=html.unescape(assign.name),
        maximum=assign.grade,
        due=students.time_of(assign.duedate),
        people=tuple(people),
        takes_comments=assign.has_feedback("comments"),
        deducts_for_lateness=assign.gradepenalty,
        still_to_do=_still_to_do(assign, rows.values()),
    )
    return Reading(view, rows, _work(answered, people, assign))


def _still_to_do(assign: Assign, rows: Iterable[Current]) -> str:
    steps = ["reveal their identities"] if assign.is_blind else []
    states = {each.workflow_state for each in rows if each.person.marking.handed_in}
    if assign.markingworkflow and states - {students.RELEASED}:
        steps.append('set the workflow state to "Released"')
    return f"Students see their grades once you {' and '.join(steps)}." if steps else ""


def _calls_about(user: int, assign: Assign) -> list[Call]:
    return [
        Call("mod_assign_get_submission_status", {"assignid": assign.id, "userid": user}),
        Call("gradereport_user_get_grade_items", {"courseid": assign.course, "userid": user}),
    ]


def _item_in(answer: str, line: SiteLine) -> shapes.GradeItem:
    found = line.parsed(answer, shapes.GradeItemsAnswer).usergrades
    items = (item for each in found for item in each.gradeitems)
    return next((i for i in items if i.cmid == line.address.assignment), shapes.GradeItem())


def _about(line: SiteLine, assign: Assign, participants: Sequence[Participant]) -> list[_Answered]:
    """Some students, in one request. Someone who has left is passed over."""
    asked = []
    for user in (each.id for each in participants):
        dates = {"assignid": assign.id, "userid": user, "embeduser": False}
        asked += [Call("mod_assign_get_participant", dates), *_calls_about(user, assign)]
    answers = patiently(lambda: list(calls.answers(line, asked)))
    found = []
    for n, participant in enumerate(participants):
        match answers[3 * n : 3 * n + 3]:
            case [str(dates_text), str(status_text), str(items)]:
                due = line.parsed(dates_text, shapes.OwnDates).duedate
                status = line.parsed(status_text, SubmissionStatus)
                found.append(_Answered(participant, due, status, _item_in(items, line)))
            case [*_, Fault() as fault] if fault.code not in _HAS_LEFT:
                raise fault
            case _:
                rest = participants[n + 1 :]
                return found + (_about(line, assign, rest) if rest else [])
    return found


def _names_of(users: set[int], line: SiteLine) -> dict[int, str]:
    """Those that this account may see."""
    ids = sorted(str(user) for user in users if user > 0)
    call = Call("core_user_get_users_by_field", {"field": "id", "values": ids})
    with suppress(Fault):
        found = line.parsed(*_ask(line, call), list[Participant]) if ids else []
        return {each.id: each.fullname for each in found}
    return {}


def _person(answered: _Answered, number: int | None) -> Person:
    """Someone who enrolled late has no number as a participant until they hand in."""
    participant = answered.participant
    by_user = f"user{participant.id}"
    logins = (participant.email, participant.idnumber, participant.username, by_user)
    return Person(
        id=Id(IdKind.PARTICIPANT, str(number)) if number else Id(IdKind.USER, by_user),
        user=participant.id,
        label=f"Participant {number}" if number else by_user,
        name=html.unescape(participant.fullname),
        logins=tuple(filter(None, logins)),
        identity=Identity(participant.idnumber, participant.username, participant.email),
        team=html.unescape(participant.groupname),
        due=students.time_of(answered.due),
        marking=Marking(),
    )


def _work(
    answered: Sequence[_Answered], people: Sequence[Person], assign: Assign
) -> dict[Sender, list[RemoteAttempt]]:
    """Each sender has the key that Moodle's download gives them."""
    members, attempts = defaultdict(list), {}
    for each, person in zip(answered, people, strict=True):
        id_, name = person.id, person.name
        if assign.teamsubmission:
            group = each.status.lastattempt.submissiongroup if each.status.lastattempt else 0
            id_, name = Id(IdKind.GROUP, str(group)), person.team
        sender = Sender(MOODLE.name, id_.text, id_, name, (name,), (id_.text,))
        if id_ == Id(IdKind.GROUP, "0"):
            sender = Sender(
                MOODLE.name, _DEFAULT_GROUP, Id(id_.kind, _DEFAULT_GROUP), _DEFAULT_GROUP
            )
        members[sender].append(person.id)
        attempts[sender] = students.attempts_in(each.status, assign)
    return {changed(s, members=tuple(members[s])): own for s, own in attempts.items() if own}


def calls_for_one(person: Person, assign: Assign) -> list[Call]:
    """What to ask for one student's row. Only the class's list has a grade that is hidden."""
    asked = _calls_about(person.user, assign)
    if assign.markingworkflow or assign.is_blind:
        asked.append(_for_the_class("get_grades", assign))
    return asked


def one(person: Person, answers: Sequence[str], assign: Assign, line: SiteLine) -> Current:
    """A student's row, from the answers to `calls_for_one`."""
    status_text, items, *of_the_class = answers
    status = line.parsed(status_text, SubmissionStatus)
    grades: list[AssignGrade] = [g for answer in of_the_class for g in _lists(line, answer).grades]
    listed = next((each for each in grades if each.userid == person.user), None)
    given = students.grade_in(status, assign, listed)
    return students.current(person, status, given, _item_in(items, line), assign)
