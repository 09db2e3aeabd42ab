"""A folder moves between files and a connection, with its decisions and its releases."""

from tests.support import under
from tests.support.classroom import worth
from tests.support.moodle import Moodle
from tests.support.services.canvas import CanvasService
from tests.support.services.lecturer import LATE, marks_read_by
from tests.support.services.site import DUE


def as_files(site):
    """The same class, as Moodle's forms have it."""
    moodle = Moodle(0)
    for student in site.students.values():
        person = moodle.enrol(site.numbers[student.user], student.name)
        person.grade, person.comment = student.grade, student.comment
        person.graded = moodle.now if student.graded else None
        for time, files in student.attempts[-1:]:
            person.files, person.submitted = files, time.astimezone().replace(tzinfo=None)
            person.status = f"{(time - DUE).days} days 2 hours late" if time > DUE else ""
    return moodle


def taken_from(moodle, site):
    for student in site.students.values():
        person = moodle.people[site.numbers[student.user]]
        if person.graded:
            site.type_in(student.user, person.grade)
            student.comment = person.comment
            student.files |= {"/feedback.html": person.report} if person.report else {}


def test_from_moodles_files_to_a_connection_and_back(on_moodle):
    room, site = on_moodle, on_moodle.site
    room.hand_in(9, 4)
    site.hand_in(103, worth(10), hours=26)
    moodle = as_files(site)
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=LATE)
    room.decide("12,total,,1,,,,Kind")
    room.send()
    scores = room.scores
    room.again(site.address)
    room.decide("11,comment,,,,,,Well done")
    assert room.send_marks("--approve-all") == 2 and "Upload it first" in room.said
    room.follow_the_steps(moodle)
    taken_from(moodle, site)

    assert room.send_marks("--approve-all") == 0
    assert room.scores == scores == {"11": "9", "12": "5", "13": "8"}
    assert [each.user for each, _, _ in site.writes] == [101]
    assert marks_read_by(site.students[101]) == [9], "the report from the zip is replaced"

    moodle = as_files(site)
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    assert room.scores == scores and not any(map(room.review, scores))
    room.decide("13,extension,,,2,,,Illness")
    assert room.send("--approve", "13") == {"13": "100.00"}
    room.follow_the_steps(moodle)
    taken_from(moodle, site)
    assert room.fetch() == room.send_marks() == 0 and "no new release" in room.said


def test_from_canvass_files_to_a_connection_with_a_group(lecturer_of):
    room = lecturer_of(CanvasService, teams=[1, 1, 0])
    site = room.site
    site.hand_in(101, worth(8))
    site.hand_in(103, worth(4))
    rows = "".join(f"\n{s.name},{s.user},s{s.user},A," for s in site.students.values())
    export = "Student,ID,SIS Login ID,Section,Knights (34)\nPoints Possible,,,,100" + rows
    download = under("team_101_501_", worth(8)) | under("sample_103_502_", worth(4))
    room.batch(download, gradebook=export)
    room.decide("101,1a,0,,,,,Copied\n103,total,,1,,,,Kind")
    room.again()
    assert room.again(site.address) == 0
    assert room.send_marks() == 0
    assert site.grades == [70, 70, 50]
    assert room.again(gradebook=export.replace("(34)", "(35)")) == 2
