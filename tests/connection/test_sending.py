"""Each student is sent their own mark, once, and nothing of a tutor's is touched."""

import shutil
from copy import deepcopy

import pytest

from grader.batch.inputs import News, ReleaseOrder
from grader.batch.sending.release import obstacle
from grader.batch.stored import with_every_mark
from grader.connection.line import SiteLine
from tests.support.classroom import worth
from tests.support.services.canvas import CanvasService
from tests.support.services.lecturer import SERVICES, marks_read_by
from tests.support.services.moodle import MOST_DRAFTS, MoodleService
from tests.support.services.site import Fault

TUTORS = '<p>See <img src="@@PLUGINFILE@@/board.png"> x &lt; 0</p>'


def reports(room):
    return [marks_read_by(each) for each in room.site.students.values()]


def test_a_first_release_a_straggler_and_an_appeal(either):
    site = either.site
    either.hand_in(10, 3)
    either.fetch()
    assert either.release() == 0 and "--send" in either.said and not site.writes
    assert either.send_marks("--dry-run") == 0 and not site.writes
    assert either.send_marks() == 0
    assert (site.grades, reports(either)) == ([100, 30, None], [[10], [3], []])
    assert "Sent, and read back" in either.sent("sent.csv")
    site.hand_in(103, worth(6))
    assert either.send_marks() == 1 and "it was in no download" in either.said
    either.fetch()
    either.about(102, "total,7,,,,,On appeal")
    assert either.send_marks() == 1
    assert site.grades == [100, 30, 60]
    assert either.send_marks("--approve", site.row_of(102)) == 0
    assert site.grades == [100, 70, 60]
    assert reports(either)[1] == ([7] if isinstance(site, MoodleService) else [3, 7])
    before = either.files()
    assert either.send_marks() == 0 and either.files() == before and len(site.writes) == 4


def test_a_tutors_comment_image_files_and_workflow_state_come_through(on_moodle):
    student = on_moodle.site.students[101]
    theirs = {"/notes.txt": b"Notes", "/more/é.pdf": b"%PDF", "/feedback.html": b"The tutor's"}
    student.comment, student.images, student.files = TUTORS, ["board.png"], dict(theirs)
    on_moodle.site.has_a_workflow, student.state = True, "released"
    on_moodle.hand_in(5)
    on_moodle.fetch()
    on_moodle.send_marks()
    on_moodle.about(101, "total,7,,,,,On appeal")
    on_moodle.send_marks("--approve-all")
    assert (student.grade, student.comment, student.images) == (70, TUTORS, ["board.png"])
    assert student.files.items() > theirs.items() and len(student.files) == 4
    assert student.state == "released"


@pytest.mark.parametrize("change", ["grade", "work", "lock"])
def test_a_row_that_changes_while_its_report_is_uploaded_is_left_alone(either, change):
    site = either.site
    either.hand_in(5, 6)
    either.fetch()

    def meanwhile(request):
        if request.path.endswith(("upload.php", "comments/files")):
            site.before_each = lambda request: None
            if change == "grade":
                site.type_in(101, 12)
            elif change == "work":
                site.hand_in(101, worth(9), hours=-0.5)
            else:
                site.students[101].is_locked = True

    site.before_each = meanwhile
    assert either.send_marks() == 1
    assert "Not sent (1)" in either.said and either.review(site.row_of(101))
    assert [each.user for each, _, _ in site.writes] == [102]
    assert reports(either) == [[], [6], []]


def test_a_file_that_a_tutor_adds_meanwhile_is_kept(on_moodle):
    site = on_moodle.site
    on_moodle.hand_in(5)
    on_moodle.fetch()

    def meanwhile(request):
        if request.path.endswith("upload.php"):
            site.students[101].files["/late.txt"] = b"Late"

    site.before_each = meanwhile
    assert on_moodle.send_marks() == 0
    assert site.students[101].files["/late.txt"] == b"Late" and reports(on_moodle)[0] == [5]


def test_a_grade_that_is_cleared_afterwards_goes_to_a_person(either):
    either.hand_in(5)
    either.fetch()
    either.send_marks()
    either.site.type_in(101, None)
    assert either.send_marks("--approve-all") == 1 and either.site.grades[0] is None
    either.settle(either.site.row_of(101), "The grader is right")
    assert either.send_marks() == 0
    assert (either.site.grades[0], reports(either)[0]) == (50, [5])


@pytest.mark.parametrize("service", SERVICES)
def test_each_member_of_a_team_gets_only_their_own_mark(lecturer_of, service):
    room = lecturer_of(service, teams=[1, 1, 1])
    room.hand_in(8)
    room.fetch()
    room.about(102, "total,,-3,,,,Took no part")
    room.about(103, "hold,,,,,,With the panel")
    assert room.send_marks() == 1
    assert (room.site.grades, reports(room)) == ([80, 50, None], [[8], [5], []])
    assert "no part" not in room.site.students[101].reports[0]


def test_a_canvas_group_that_shares_a_grade_goes_alike_or_not_at_all(lecturer_of):
    room = lecturer_of(CanvasService, teams=[1, 1, 1])
    room.site.grades_individually = False
    room.hand_in(8)
    room.fetch()
    assert room.send_marks() == 0 and reports(room) == [[8]] * 3
    room.about(102, "total,,-3,,,,Took no part")
    assert room.send_marks("--approve-all") == 1 and "Individually" in room.said
    assert room.site.grades == [80] * 3 and not room.ways("group1")
    room.site.grades_individually = True
    assert room.send_marks("--approve-all") == 0 and room.site.grades == [80, 50, 80]


def test_under_blind_marking_the_reports_follow_once_names_are_revealed(on_moodle):
    on_moodle.site.is_blind = True
    on_moodle.hand_in(5)
    on_moodle.fetch()
    for _ in range(2):
        assert on_moodle.send_marks() == 0
    student = on_moodle.site.students[101]
    assert (student.grade, student.comment, student.files) == (50, "", {})
    assert len(on_moodle.site.writes) == 1
    on_moodle.site.is_blind = False
    assert on_moodle.send_marks() == 0
    assert marks_read_by(student) == [5] and student.comment.startswith("Mark: 5/10")


def test_beside_feedback_that_a_workflow_hides_only_what_is_safe_is_sent(on_moodle):
    site = on_moodle.site
    site.has_a_workflow = True
    site.students[101].state, site.students[101].files = "inreview", {"/notes.txt": b"Notes"}
    site.students[102].comment, site.students[102].images = TUTORS, ["board.png"]
    on_moodle.hand_in(5, 6)
    on_moodle.fetch()
    assert on_moodle.send_marks() == 1
    assert "Only the grade goes" in on_moodle.said and "could damage it" in on_moodle.said
    assert site.grades == [50, None, None] and site.students[101].state == "inreview"
    assert "Students see their grades once" in on_moodle.said
    site.students[101].state = site.students[102].state = "released"  # the third has no work
    assert on_moodle.send_marks() == 0
    assert "Students see their grades once" not in on_moodle.said
    assert (site.grades, reports(on_moodle)) == ([50, 60, None], [[5], [6], []])
    assert "/notes.txt" in site.students[101].files and site.students[102].images


def test_a_large_class_uses_one_draft_area(lecturer_of):
    room = lecturer_of(MoodleService, MOST_DRAFTS + 5)
    room.hand_in(*[5] * len(room.site.students))
    room.fetch()
    assert room.send_marks() == 0 and len(room.site.drafts) == 1
    assert room.site.most_at_once <= 4


def test_canvas_may_want_an_upload_confirmed(on_canvas):
    on_canvas.site.confirms_uploads = True
    on_canvas.hand_in(5)
    on_canvas.fetch()
    assert on_canvas.send_marks() == 0 and reports(on_canvas)[0] == [5]


@pytest.mark.parametrize("fault", [*Fault, KeyboardInterrupt])
def test_a_fault_at_any_request_ends_as_no_fault_would(either, monkeypatch, fault):
    """One student has a first mark, one an appeal, and one only a new comment in their report."""
    site, start = either.site, either.home / "start"
    site.students[102].files["/notes.txt"] = b"Notes"
    either.hand_in(0, 3, 4)
    either.fetch()
    either.about(101, "hold,,,,,,With the panel")
    either.send_marks()
    either.settle(site.row_of(101), "Withdraw the hold")
    either.about(102, "total,7,,,,,On appeal")
    either.about(103, "comment,,,,,,Well done")
    shutil.copytree(either.out, start)
    at_the_start, request = deepcopy(site.students), SiteLine.request

    def interrupted_at(number):
        def interrupted(*args, **options):
            reply = request(*args, **options)
            if site.requests["site"] == number:
                raise KeyboardInterrupt
            return reply

        return interrupted

    def ending_with_a_fault_at(number):
        shutil.rmtree(either.out)
        shutil.copytree(start, either.out)
        site.students, site.writes = deepcopy(at_the_start), []
        site.requests.clear()
        with monkeypatch.context() as patch:
            if fault is KeyboardInterrupt:
                patch.setattr(SiteLine, "request", interrupted_at(number))
            site.faults = {number: fault}
            status = either.send_marks("--approve-all")
        site.recover()
        assert status == 0 or either.send_marks("--approve-all") == 0, either.said
        assert either.record["ledger"]["releases"][-1]["stage"] == "landed"
        held = [(s.grade, s.comment, s.files, s.remarks) for s in site.students.values()]
        return held, sorted(student.user for student, _, _ in site.writes)

    expected = ending_with_a_fault_at(0)
    assert site.grades == [0, 70, 40] and "Well done" in site.students[103].reports[-1]
    for number in range(1, site.requests["site"] + 1):
        assert ending_with_a_fault_at(number) == expected, f"at request {number}"


@pytest.fixture
def cut_short(either):
    """The first of three students has been sent their mark."""
    site = either.site
    either.hand_in(5, 6, 7)
    either.fetch()

    def break_after_a_write(request):
        if site.writes:
            site.faults = dict.fromkeys(range(1000), Fault.ERROR)

    site.before_each = break_after_a_write
    assert either.send_marks() == 2 and "same command" in either.said
    site.before_each = lambda request: None
    site.recover()
    assert site.grades == [50, None, None]
    return either


def test_a_hold_after_an_interruption_keeps_that_student_back(cut_short):
    cut_short.about(102, "hold,,,,,,With the panel")
    cut_short.fetch()
    assert "has not all been sent" in cut_short.said
    assert cut_short.send_marks() == 1
    assert cut_short.site.grades == [50, None, 70]
    cut_short.settle(cut_short.site.row_of(102), "Withdraw the hold")
    assert cut_short.send_marks() == 0 and reports(cut_short) == [[5], [6], [7]]


def test_what_a_cancelled_send_had_written_counts_as_sent(cut_short):
    assert cut_short.release("--cancel") == 0
    cut_short.about(101, "total,2,,,,,Copied")
    assert cut_short.send_marks() == 1 and "5/10 -> 2/10" in cut_short.said
    assert cut_short.site.grades == [50, 60, 70]


def test_no_release_is_made_for_a_connected_folder_that_was_not_read(either):
    either.hand_in(10)
    either.fetch()
    before = either.files()
    either.release()
    assert either.files() == before
    planned = with_every_mark(either.out, News(release=ReleaseOrder(by="tutor1")))
    assert planned.going and not planned.makes_a_release


def test_files_cannot_be_released_over_a_send_that_was_cut_short(cut_short):
    assert "cut short" in obstacle(with_every_mark(cut_short.out, News()).register.inputs)
