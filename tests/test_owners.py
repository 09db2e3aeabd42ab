"""Whose a hand-in is, where the LMS does not say: rosters, teams and git clones."""

import os
import shutil
import subprocess

import pytest

from tests.classroom import worth
from tests.support import under, write_tree
from tests.test_gradebook import HEADERS, INDIVIDUAL

CANVAS = """\
Student,ID,SIS Login ID,Section,Knights (2)
Points Possible,,,,10
"One, Sample",11,one,A,
"Two, Sample",12,two,A,
"Three, Sample",13,three,A,
"""
GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"One, Sample",11,,one,A,Team Alpha,71,
"Two, Sample",12,,two,A,Team Alpha,71,
"Three, Sample",13,,three,A,,,
"""
LATE = "[course]\ndue = 2026-03-09T16:00:00+01:00\n[late]\npercent_per_day = 10"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def test_canvass_groups_give_each_member_the_mark_whoever_hands_in(room):
    room.batch(under("teamalpha_11_501_", worth(8)), gradebook=CANVAS)
    assert "--roster" in room.said
    room.decide("two,comment,,,,,,Well led")
    room.again(gradebook=CANVAS, roster=GROUPS)
    assert room.uploaded("ID", "Knights (2)") == {"": "10", "11": "8.00", "12": "8.00"}
    assert "Well led" in room.text("reports/11-12.html")
    room.batch(under("teamalpha_12_502_", worth(9)), gradebook=CANVAS)
    assert room.uploaded("ID", "Knights (2)") == {"": "10", "11": "9.00", "12": "9.00"}


def test_a_login_at_the_end_of_a_name_is_offered_and_never_assumed(room):
    files = under("cw2-knights-one/", worth(8)) | under("pair/", worth(4))
    room.batch(files, gradebook=CANVAS)
    assert room.uploaded() == {}
    assert "may belong to One, Sample (11)" in room.review("cw2-knights-one")
    room.settle("cw2-knights-one", "One, Sample")
    to_fill = room.text("roster-to-fill.csv")
    filled = to_fill.replace("pair,,pair,", "pair,two,pair,\r\npair,three,,")
    write_tree(room.out, {"roster-to-fill.csv": filled.encode()})
    room.again()
    assert room.text("roster-to-fill.csv") == filled
    room.again("--roster", room.out / "roster-to-fill.csv")
    room.again(gradebook=CANVAS)
    assert room.uploaded("ID", "Knights (2)") == {
        "": "10",
        "11": "8.00",
        "12": "4.00",
        "13": "4.00",
    }
    assert not (room.out / "roster-to-fill.csv").exists()


def test_every_unknown_student_of_a_new_roster_is_reported(room):
    roster = "hand_in,student\na,onee\na,nobody at all"
    assert room.batch(under("a/", worth(1)), gradebook=CANVAS, roster=roster) == 2
    assert "line 2: nobody in the gradebook is known as `onee`. Did you mean `one`?" in room.said
    assert "line 3" in room.said


def test_an_ampersand_in_a_teams_name_and_the_default_group(room):
    teams = {1: "Rooks & Pawns", 2: "Default group", 3: "Default group"}
    rows = (f"Participant {n},Sample {n},,Submitted,{team},,10" for n, team in teams.items())
    book = "\n".join([HEADERS["English"], *rows])
    files = under("Rooks amp; Pawns_2_assignsubmission_file/", worth(8))
    room.batch(files | under("Default group_assignsubmission_file/", worth(10)), gradebook=book)
    assert room.uploaded() == {"Participant 1": "8.00"}
    room.settle("Default group", "Sample 3")
    room.again(gradebook=book)
    assert room.uploaded() == {"Participant 1": "8.00", "Participant 3": "10.00"}


def test_blind_marking_can_end_between_downloads(room):
    room.batch(under("Participant_11_assignsubmission_file/", worth(3)))
    room.batch(
        under("Sample One_11_assignsubmission_file/", worth(4)), "--add", gradebook=INDIVIDUAL
    )
    assert room.scores == {"11": "4"}


def git(clone, *args, when="2026-03-01T00:00:00Z"):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.edu"]
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], when)
    command = ["git", "-C", clone, *identity, *args]
    return subprocess.check_output(command, env=os.environ | dates, encoding="utf-8").strip()


def commit(clone, files, when):
    write_tree(clone, files)
    git(clone, "init", "--quiet")
    git(clone, "add", ".")
    git(clone, "commit", "--quiet", "--message", "Work", when=when)
    return git(clone, "rev-parse", "HEAD")


@needs_git
def test_a_clone_is_as_late_as_the_last_commit_to_its_knight_files(room):
    clones = room.home / "cw-submissions"
    on_time = commit(clones / "a", under("src/", worth(10)), "2026-03-09T09:59:00-05:00")
    commit(clones / "a", {"README.md": b"Later"}, "2026-04-01T00:00:00Z")
    commit(clones / "b", worth(5), "2026-03-01T00:00:00Z")
    commit(clones / "b", worth(10), "2026-03-15T14:00:00Z")
    git(clones, "clone", "--quiet", "--depth=1", (clones / "a").as_uri(), "shallow")
    room.again(clones, rubric=LATE)
    assert room.scores == {"a": "10", "b": "4", "shallow": "10"}
    assert room.review("shallow") == "It may be late."
    assert f'"commit": "{on_time}"' in room.text("reports/a.json")
    assert "students can set themselves" in room.said


@needs_git
@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
def test_nothing_in_a_clone_is_run(room):
    clone, witness = room.home / "class" / "a", room.home / "ran"
    commit(clone, worth(10), "2026-03-10T14:00:00Z")
    script = write_tree(clone, {".git/run": f"#!/bin/sh\ntouch '{witness}'".encode()}) / ".git/run"
    script.chmod(0o755)
    for key in ("core.pager", "core.fsmonitor", "gpg.program", "diff.external", "pager.rev-list"):
        git(clone, "config", key, str(script))
    git(clone, "config", "log.showSignature", "true")
    room.again(clone.parent, rubric=LATE)
    assert room.scores == {"a": "9"}
    assert not witness.exists()
