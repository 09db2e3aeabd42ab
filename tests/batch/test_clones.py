"""Git clones: when the marked code was first committed, and what else their histories hold."""

import os
import shutil
import subprocess

import pytest

from tests.support import ROOT, under, write_tree
from tests.support.classroom import worth

LATE = "[course]\ndue = 2026-03-09T16:00:00+01:00\n[late]\npercent_per_day = 10\n"
ON_TIME, THREE_DAYS_LATE = "2026-03-08T12:00:00Z", "2026-03-12T12:00:00Z"
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(clone, *args, when="2026-03-01T00:00:00Z"):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.edu"]
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], when)
    command = ["git", "-C", clone, *identity, *args]
    return subprocess.check_output(command, env=os.environ | dates, encoding="utf-8").strip()


def commit(clone, files, when, message="Work"):
    write_tree(clone, files)
    git(clone, "init", "--quiet", "--initial-branch=main")
    git(clone, "add", ".")
    git(clone, "commit", "--quiet", "--message", message, when=when)
    return git(clone, "rev-parse", "HEAD")


def test_a_clone_is_as_late_as_the_first_commit_of_its_code(room):
    clones = room.home / "cw-submissions"
    on_time = commit(clones / "a", under("src/", worth(10)), "2026-03-09T09:59:00-05:00")
    commit(clones / "a", {"README.md": b"Later"}, "2026-04-01T00:00:00Z")
    commit(clones / "b", worth(3), "2026-03-01T00:00:00Z")
    commit(clones / "b", worth(10), "2026-03-15T14:00:00Z")
    git(clones, "clone", "--quiet", "--depth=1", (clones / "a").as_uri(), "shallow")
    room.again(clones, rubric=LATE)
    assert room.scores == {"a": "10", "b": "4", "shallow": "10"}
    assert room.review("shallow") == "It may be late."
    assert f'"commit": "{on_time}"' in room.text("reports/a.json")
    assert "students can set themselves" in room.said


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


@pytest.fixture
def clone(room):
    """One student's clone, whose first commit has a stub. Another student is on time."""
    commit(room.home / "class" / "b", worth(5), ON_TIME)
    commit(room.home / "class" / "a", worth(0), "2026-03-01T00:00:00Z")
    return room.home / "class" / "a"


def marked(room, rubric=LATE):
    room.again(room.home / "class", rubric=rubric)
    return room.scores["a"], room.review("a")


def other_line_endings(clone):
    commit(clone, {"knight1.py": b"MARKS = 10\r\n\r\n"}, THREE_DAYS_LATE)


def another_mode(clone):
    git(clone, "update-index", "--chmod=+x", "knight1.py")
    git(clone, "commit", "--quiet", "--message", "Mode", when=THREE_DAYS_LATE)


def a_break_and_its_revert(clone):
    commit(clone, worth(2), THREE_DAYS_LATE)
    git(clone, "revert", "--no-edit", "HEAD", when=THREE_DAYS_LATE)


def another_folder(clone):
    (clone / "src").mkdir()
    git(clone, "mv", *worth(10), "src")
    commit(clone, {}, THREE_DAYS_LATE)


@pytest.mark.parametrize(
    "change", [other_line_endings, another_mode, a_break_and_its_revert, another_folder]
)
def test_a_late_commit_of_the_same_code_costs_nothing(room, clone, change):
    commit(clone, worth(10), ON_TIME)
    change(clone)
    assert marked(room) == ("10", "")


def amended(clone):
    """As in a rebase, the commit keeps its author's time."""
    git(clone, "commit", "--quiet", "--amend", "--no-edit", when=THREE_DAYS_LATE)
    git(clone, "reflog", "expire", "--expire=all", "--all")


def squashed_beside_its_branch(clone):
    git(clone, "branch", "work")
    git(clone, "reset", "--soft", "HEAD~")
    commit(clone, {}, THREE_DAYS_LATE)


def squashed_on_github(clone):
    git(clone, "reset", "--soft", "HEAD~")
    commit(clone, {}, THREE_DAYS_LATE, "Finish the tour (#3)")
    git(clone, "reflog", "expire", "--expire=all", "--all")


@pytest.mark.parametrize("change", [amended, squashed_beside_its_branch, squashed_on_github])
def test_commits_that_were_rewritten_late_are_asked_about(room, clone, change):
    commit(clone, worth(10), ON_TIME)
    change(clone)
    score, review = marked(room)
    assert score == "10" and "rebased, amended or squashed" in review
    assert room.release() == 1


def test_a_rewrite_that_changes_no_penalty_is_not(room, clone):
    commit(clone, worth(10), "2026-03-12T11:00:00Z")
    amended(clone)
    assert marked(room) == ("7", "")


def test_uncommitted_work_is_asked_about(room, clone):
    write_tree(clone, worth(10))
    assert "in no commit" in marked(room)[1]
    assert '"commit": null' in room.text("reports/a.json")


def test_work_on_another_branch_makes_the_mark_wait(room, clone):
    git(clone, "switch", "--quiet", "--create", "solution")
    commit(clone, worth(10), ON_TIME)
    git(clone, "switch", "--quiet", "main")
    score, review = marked(room)
    assert score == "" and "The branch `solution`" in review
    room.settle("a", "Mark the branch")
    assert marked(room) == ("10", "")


def test_a_clone_one_folder_down_or_with_its_history_elsewhere_is_read(room, clone):
    commit(clone, worth(10), THREE_DAYS_LATE)
    git(clone, "init", "--quiet", "--separate-git-dir", room.home / "history")
    assert (clone / ".git").is_file()
    assert marked(room) == ("7", "")
    commit(room.home / "class" / "c" / "knights", worth(9), THREE_DAYS_LATE)
    marked(room)
    assert (room.scores["c"], room.review("c")) == ("6", "")


def test_the_work_as_it_stood_at_the_deadline_is_an_attempt(room, clone):
    commit(clone, worth(9), ON_TIME)
    commit(clone, worth(10), THREE_DAYS_LATE)
    assert marked(room) == (
        "7",
        "The latest attempt is late, and an earlier one would score 2 more.",
    )
    assert marked(room, LATE + 'counts = "best"') == ("9", "")
    files = room.files()
    room.again(room.home / "class")
    assert room.files() == files


def test_without_git_it_says_why_and_waits(room, clone, monkeypatch):
    commit(clone, worth(10), THREE_DAYS_LATE)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "git is not installed" in marked(room)[1]
    assert marked(room) == ("7", "")
    monkeypatch.setenv("PATH", "")
    assert marked(room) == ("7", ""), "what was once read is still true"


def test_a_clone_without_its_blobs_says_why_and_waits(room, clone):
    commit(clone, worth(10), THREE_DAYS_LATE)
    origin = clone.rename(room.home / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(clone.parent, "clone", "--quiet", "--filter=blob:none", origin.as_uri(), "a")
    assert "without --filter" in marked(room)[1]


@pytest.mark.parametrize("dates", [["2096-03-08T12:00:00Z"], [THREE_DAYS_LATE, ON_TIME]])
def test_a_commit_from_a_wrong_clock_is_asked_about(room, clone, dates):
    commit(clone, worth(10), dates[0])
    for when in dates[1:]:
        commit(clone, {"README.md": b"Done"}, when)
    score, review = marked(room)
    assert score == "10" and "its clock was wrong" in review


def test_work_that_was_pushed_as_a_nested_repository_has_no_mark(room, clone):
    commit(clone / "knights", worth(10), ON_TIME)
    git(clone, "-c", "advice.addEmbeddedRepo=false", "add", "--no-warn-embedded-repo", ".")
    git(clone, "commit", "--quiet", "--message", "Work", when=ON_TIME)
    origin = clone.rename(room.home / "origin")
    git(clone.parent, "clone", "--quiet", origin, "a")
    score, review = marked(room)
    assert score == "" and "empty: `knights" in review


def test_with_no_penalty_a_late_commit_that_breaks_the_work_is_asked_about(room, clone):
    commit(clone, worth(10), ON_TIME)
    commit(clone, worth(3), THREE_DAYS_LATE)
    only_due = LATE.partition("[late]")[0]
    assert "an earlier one would score 7 more" in marked(room, only_due)[1]
    room.settle("a", "Mark the earlier attempt")
    assert marked(room, only_due) == ("10", "")


def test_a_clone_that_has_only_the_starter_is_not_asked_about(room):
    starter = {path.name: path.read_bytes() for path in ROOT.glob("grader/*/starter/*.py")}
    commit(room.home / "class" / "b", worth(5), ON_TIME)
    commit(room.home / "origin", starter, THREE_DAYS_LATE)
    git(room.home / "class", "clone", "--quiet", "--depth=1", (room.home / "origin").as_uri(), "a")
    assert marked(room) == ("0", "")
