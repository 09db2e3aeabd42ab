"""Fetching and sending at the desk."""

import re
import time

import pytest

from grader.desk.errands import Phase
from tests.support.classroom import worth
from tests.support.marker import Marker
from tests.support.services.lecturer import Lecturer
from tests.support.services.site import TOKEN


@pytest.fixture
def room(tmp_path, monkeypatch, site):
    room = Lecturer(tmp_path, monkeypatch, site)
    room.hand_in(5, 6)
    room.fetch()
    room.keyring[f"{site.main.url}/vle"] = TOKEN
    return room


def done(marker, path, **fields):
    """The page once the work that a form begins has ended."""
    marker.post(path, list="release", **fields)
    while marker.client.application.extensions["errands"].latest.phase == Phase.RUNNING:
        time.sleep(0.01)
    assert TOKEN not in marker.get("/release").text
    return marker.read("/release")


def shown(marker):
    return re.search(r'name="digest" value="(.*?)"', marker.get("/release").text)[1]


def test_only_what_the_page_showed_is_sent(room, site):
    marker = Marker(room.out)
    digest = shown(marker)
    site.type_in(101, 12)
    assert "Nothing was sent" in done(marker, "/lms/send", digest=digest) and not site.writes
    assert "has the grade 12.00" in marker.read("/release")
    assert "Sample 102 60 Sent, and read back" in done(marker, "/lms/send", digest=shown(marker))
    assert site.grades == [12, 60, None]


def test_new_work_is_fetched_and_its_change_needs_a_tick(room, site):
    marker = Marker(room.out)
    done(marker, "/lms/send", digest=shown(marker))
    site.hand_in(101, worth(9), hours=-0.5)
    assert "5 -> 9 (new files)" in done(marker, "/lms/fetch")
    assert "until a change is ticked" in done(marker, "/lms/send", digest=shown(marker))
    done(marker, "/lms/send", digest=shown(marker), approve="11")
    assert site.grades == [90, 60, None]


def test_a_token_that_expires_half_way_is_asked_for_and_the_send_goes_on(room, site):
    marker = Marker(room.out)
    site.before_each = lambda request: site.writes and setattr(site, "token", "expired")
    assert "Sign in to" in done(marker, "/lms/send", digest=shown(marker)) and not room.keyring
    assert "Send the rest" in marker.read("/release")
    site.before_each = lambda request: None
    site.recover()
    assert marker.post("/lms/sign-in", username="lecturer", password="wrong").status_code == 409
    assert "for 2 of 2" in done(marker, "/lms/sign-in", username="lecturer", password="right")
    assert len(site.writes) == 2 and list(room.keyring.values()) == [TOKEN]
