"""One fetch gives the class, with each time and deadline, or else says why not."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from grader.connection.address import parse
from tests.support import zip_of
from tests.support.classroom import worth
from tests.support.services.canvas import CanvasService
from tests.support.services.lecturer import LATE, SERVICES
from tests.support.services.site import DUE, STUDENTS_TOKEN, TOKEN, Fault


def scores(room):
    return [room.scores.get(room.site.row_of(user)) for user in room.site.students]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/New_York"])
@pytest.mark.parametrize("service", SERVICES)
def test_lateness_needs_no_question_in_any_zone(lecturer_of, monkeypatch, service, zone):
    """New York's clocks go forward on 8 March, between the first deadline and its hand-in."""
    room = lecturer_of(service, 5)
    site, due = room.site, DUE - timedelta(days=2)
    site.due = due
    for user, hours in zip(site.students, (-0.5, -48, 1 / 3600 - 48, 10, 10), strict=True):
        site.students[user].due = due
        site.hand_in(user, worth(10), hours)
    site.students[104].extension = DUE + timedelta(hours=10)
    site.students[105].due = DUE
    if hasattr(time, "tzset"):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
    try:
        assert room.fetch(rubric=LATE) == 0
    finally:
        monkeypatch.undo()
        getattr(time, "tzset", int)()
    assert scores(room) == ["8", "10", "9", "10", "9"]
    assert "human look" not in room.said


def test_a_later_fetch_downloads_only_what_has_changed(either):
    either.hand_in(3, 4, 5)
    either.fetch()
    before, files = either.site.requests.total(), either.files()
    either.fetch()
    unchanged = either.site.requests.total() - before
    assert either.files() == files and unchanged < 9
    either.site.hand_in(101, worth(9), hours=-0.5)
    either.fetch()
    assert scores(either) == ["9", "4", "5"]
    assert either.site.requests.total() - before <= 4 * unchanged + 6


def test_work_that_is_sent_again_late_is_as_late_as_it_first_was(either):
    either.hand_in(8)
    either.fetch(rubric=LATE)
    either.site.hand_in(101, worth(8, "A new comment"), hours=50)
    either.fetch()
    assert scores(either)[0] == "8"


def test_canvas_gives_the_earlier_attempts_too(on_canvas):
    on_canvas.hand_in(9)
    on_canvas.site.hand_in(101, worth(10), hours=60)
    on_canvas.fetch(rubric=LATE + 'counts = "best"')
    assert scores(on_canvas)[0] == "9"


def test_a_hand_in_during_the_fetch_has_its_own_time(on_moodle):
    site = on_moodle.site
    on_moodle.hand_in(4)

    def meanwhile(request):
        if "pluginfile" in request.path and len(site.students[101].attempts) == 1:
            site.hand_in(101, worth(9, 101), hours=30)

    site.before_each = meanwhile
    on_moodle.fetch(rubric=LATE)
    assert scores(on_moodle)[0] == "7"
    assert len(on_moodle.record["hand_ins"][0]["attempts"]) == 1


def test_a_draft_a_removed_hand_in_and_a_running_extension_wait(on_moodle):
    site = on_moodle.site
    on_moodle.hand_in(4, 5, 6)
    on_moodle.fetch()
    site.students[101].is_a_draft = True
    site.hand_in(102, {})
    site.students[103].extension = datetime.now(UTC) + timedelta(days=1)
    assert on_moodle.send_marks() == 1
    assert all(words in on_moodle.said for words in ("draft", "withdrawn", "still to come"))
    assert site.writes == []


def test_a_decision_follows_a_late_enrolee_who_is_then_given_a_number(on_moodle):
    on_moodle.hand_in(4)
    on_moodle.site.enrol(150)
    on_moodle.fetch(rubric=LATE)
    on_moodle.decide("user150,extension,,,3,,,Joined late")
    on_moodle.again()
    on_moodle.site.hand_in(150, worth(10), hours=60)
    on_moodle.fetch()
    assert scores(on_moodle)[-1] == "10"


def test_a_penalty_with_no_deadline_anywhere_is_asked_about_once(either):
    either.hand_in(4, 5)
    for each in (either.site, *either.site.students.values()):
        each.due = None
    either.fetch(rubric=LATE)
    assert either.said.count("has a deadline") == 1


def test_files_have_the_limits_and_the_guesses_of_a_download(either):
    either.site.hand_in(101, {"work.zip": zip_of(worth(7)), "film.mp4": bytes(6 << 20)})
    either.site.hand_in(102, worth(7) | {"knight1.py": b"#" * (300 << 10)})
    either.fetch()
    assert scores(either)[:2] == ["7", ""]
    assert all(path.stat().st_size < 1 << 20 for path in either.out.rglob("*"))


def test_pages_are_followed_and_a_missing_one_is_noticed(on_canvas):
    on_canvas.hand_in(3, 4, 5)
    on_canvas.site.largest_page = 2
    assert on_canvas.fetch() == 0 and scores(on_canvas) == ["3", "4", "5"]
    before = on_canvas.files()
    for listing in ("sions", "users"):
        on_canvas.site.lost_page = listing, 1
        assert on_canvas.fetch() == 2 and "a page may be missing" in on_canvas.said
    assert on_canvas.files() == before


def test_the_token_is_not_sent_to_a_next_page_on_another_host(on_canvas):
    on_canvas.site.largest_page, on_canvas.site.pages_are_at = 2, on_canvas.site.storage.url
    assert on_canvas.fetch() == 2
    assert "is not given your token" in on_canvas.said and not on_canvas.site.requests["storage"]


def test_moodle_may_keep_its_files_on_another_host(on_moodle):
    on_moodle.site.redirects_files = True
    on_moodle.hand_in(6)
    on_moodle.fetch()
    assert scores(on_moodle)[0] == "6" and on_moodle.site.requests["storage"]


def a_bad_token(room):
    room.token = "not-a-token-at-all"


def a_students_token(room):
    room.token = STUDENTS_TOKEN


def no_token(room):
    room.token = ""


def a_scale(room):
    room.site.maximum, room.site.grading_type = -2, "letter_grade"


def a_late_policy_of_its_own(room):
    room.site.deducts = True


def a_login_page(room):
    room.site.faults[room.site.requests["site"] + 1] = Fault.LOGIN_PAGE


def a_site_that_is_down(room):
    room.site.is_down = True


def answers_that_are_cut_short(room):
    room.site.faults = dict.fromkeys(range(1000), Fault.CUT_SHORT)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (a_bad_token, "does not know this token"),
        (a_students_token, "may be a student's"),
        (no_token, "GRADER_TOKEN"),
        (a_scale, "In its settings"),
        (a_late_policy_of_its_own, "pays twice"),
        (a_login_page, "login page"),
        (a_site_that_is_down, "answers 500"),
        (answers_that_are_cut_short, "cut short"),
    ],
)
def test_a_bad_day_is_named_and_changes_nothing(either, spoil, words):
    either.hand_in(3, 4)
    either.fetch(rubric=LATE)
    before = either.files()
    for command in (either.fetch, either.send_marks):
        spoil(either)
        assert command() == 2
        assert words in either.said
    assert either.files() == before and not either.site.writes


def test_web_services_that_are_off(on_moodle):
    on_moodle.site.is_off = True
    assert on_moodle.fetch() == 2 and "switched off" in on_moodle.said
    assert not on_moodle.out.exists()


def test_a_wrong_address(either):
    assert either.again(either.site.address + "1") == 2
    assert "no such assignment" in either.said
    assert either.again("--fetch") == 2 and "never been read" in either.said
    either.hand_in(3)
    either.fetch()
    assert either.again(either.site.address + "1") == 2
    assert "needs its own results folder" in either.said


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://moodle.example.edu/mod/assign/view.php?id=7", "must begin with https"),
        ("moodle.example.edu/mod/assign/view.php?id=7", "begins with https"),
        (f"https://a:{TOKEN}@moodle.example.edu/mod/assign/view.php?id=7", "begins with https"),
        ("https://moodle.example.edu/course/view.php?id=7", "not the address of an assignment"),
        ("https://canvas.example.edu/courses/7", "not the address of an assignment"),
        ("https://moodle.example.edu:port/mod/assign/view.php?id=7", "cannot be read"),
    ],
)
def test_an_address_that_cannot_be_used_is_refused_before_any_request(lecturer_of, address, words):
    room = lecturer_of(CanvasService)
    assert room.again(address) == 2 and words in room.said


def test_an_address_is_kept_without_what_a_browser_adds():
    address = "https://canvas.example.edu/courses/12/assignments/34"
    assert str(parse(f" {address}/submissions/5?module_item_id=9 ")) == address


def test_the_token_reaches_no_file_and_no_other_process(lecturer_of):
    room = lecturer_of(CanvasService, real=True)
    peek = b"import os\ndef is_legal(dim, path, x):\n    raise ValueError(repr(os.environ))\n"
    room.site.hand_in(101, {"knight1.py": peek})
    room.fetch(rubric='[course]\ntasks = ["1a"]')
    room.send_marks()
    assert "GRADER_TOKEN" not in os.environ
    files = (path.read_bytes() for path in room.out.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in data for data in files)


def test_a_student_who_goes_back_to_their_earlier_files_is_marked_on_those(either):
    for mark, hours in ((4, -3), (8, -2), (4, -1)):
        either.site.hand_in(101, worth(mark), hours)
        either.fetch()
        assert scores(either)[0] == str(mark)
