"""A person is asked for a token once, and only the keyring keeps it."""

import base64
import getpass
import sys

import pytest
from keyring.backends import fail

from grader.connection import sign_in
from tests.support.services.site import STUDENTS_TOKEN, TOKEN

LINK = "moodlemobile://token=" + base64.b64encode(f"hash:::{TOKEN}".encode()).decode()


@pytest.fixture
def typing(monkeypatch):
    """What a person at a terminal will type, in order."""
    answers = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: answers.pop(0))
    monkeypatch.setattr(getpass, "getpass", lambda prompt: answers.pop(0))
    return answers


@pytest.mark.parametrize("answers", [["lecturer", "right"], ["", LINK], ["", f" {TOKEN} "]])
def test_each_way_into_moodle_is_asked_for_once(on_moodle, typing, answers):
    on_moodle.token = ""
    on_moodle.hand_in(5)
    typing += answers
    assert on_moodle.fetch() == on_moodle.send_marks() == 0
    assert list(on_moodle.keyring.values()) == [TOKEN]


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (["lecturer", "wrong"], "did not accept that username"),
        (["", "moodlemobile://token=abcd"], "no token in it"),
        (["", "two words"], "That is not a token"),
        (["", STUDENTS_TOKEN], "may be a student's"),
    ],
)
def test_what_does_not_work_is_not_kept(on_moodle, typing, answers, words):
    on_moodle.token = ""
    typing += answers
    assert on_moodle.fetch() == 2 and words in on_moodle.said
    assert on_moodle.keyring == {}


def test_a_kept_token_that_has_expired_is_asked_for_again(on_canvas, typing):
    on_canvas.token, on_canvas.keyring[on_canvas.site.main.url] = "", "an-expired-token"
    on_canvas.hand_in(5)
    typing.append(TOKEN)
    assert on_canvas.fetch() == 0 and "may have expired" in on_canvas.said
    assert list(on_canvas.keyring.values()) == [TOKEN]


def test_with_no_keyring_it_is_asked_for_each_time(on_canvas, typing, monkeypatch):
    monkeypatch.setattr(sign_in, "keyring", fail.Keyring())
    on_canvas.token = ""
    on_canvas.hand_in(5)
    typing += [TOKEN, TOKEN]
    assert on_canvas.fetch() == on_canvas.send_marks() == 0
    assert "no keyring" in on_canvas.said and not typing


def test_a_token_from_the_environment_is_not_kept(either):
    either.hand_in(5)
    assert either.fetch() == 0 and either.keyring == {}
