"""The contract that scripts rely on, and what a terminal shows."""

import json
import os
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from grader.assignment.board import MAX_DIM
from tests.support import GOOD, GRADER, LABELLED, ROOT, SAMPLES, appended, cli, doing, write_tree
from tests.support.running import ENDLESS, read_until, started


def test_check_in_json():
    result = cli("check", SAMPLES / "sample-rule-violation", "--format", "json")
    report = json.loads(result.stdout)
    assert result.returncode == 1
    assert report["schema"] == 1
    assert report["score"] == 9
    assert report["max_score"] == 10
    assert report["tasks"][3].items() >= {"id": "2a", "status": "passed", "score": 0}.items()
    assert report["violations"][0].items() >= {"rule": "loop", "file": "knight2.py"}.items()


def test_one_task():
    result = cli("check", SAMPLES / "sample-rule-violation", "--task", "1C", "--format", "json")
    report = json.loads(result.stdout)
    assert result.returncode == 0
    assert report["score"] == 2
    assert len(report["tasks"]) == 1


def test_lint(tmp_path):
    write_tree(tmp_path, {"a.py": b"x = 1\nx = 2  # \x1b[2J\n" + b"#" * 200, "b.py": b"def ("})
    assert cli("lint", *ROOT.glob("knight?.py")).returncode == 0
    result = cli("lint", tmp_path / "a.py")
    assert result.returncode == 1
    assert (
        ":2:1: rebind: `x` already has a value, from line 1\n    2 | x = 2  # \\x1b"
        in result.stdout
    )
    result = cli("lint", tmp_path / "a.py", tmp_path / "b.py", "--format", "json")
    data = json.loads(result.stdout)
    assert result.returncode == 2
    assert len(data["violations"]) == 1
    assert len(data["errors"]) == 1


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("check no-such-folder", "does not exist"),
        ("check README.md", "is a file"),
        ("check .ci", "holds none of"),
        ("check --task 4a", "invalid choice"),
        ("check --rubric no.toml", "Cannot read"),
        ("batch README.md --out unused", "not a zip"),
        (f"tour {MAX_DIM + 1}", f"from 1 to {MAX_DIM}"),
        ("tour 8 --from 8,0", "off the 8x8"),
        ("tour 8 --from a1", "X,Y"),
        ("start README.md", "Cannot write"),
    ],
)
def test_a_wrong_call_exits_2_with_the_cause(args, words):
    result = cli(*args.split())
    assert result.returncode == 2
    assert words in result.stderr


def test_tour(tmp_path):
    drawn = cli("tour", 6, "--closed", "--from", "1,0").stdout.splitlines()
    assert sorted(int(n) for row in drawn[:6] for n in row.split()[1:]) == list(range(1, 37))
    assert drawn[5].split()[2] == "1"
    assert cli("tour", MAX_DIM, "--out", tmp_path / "t.svg").returncode == 0
    assert ElementTree.parse(tmp_path / "t.svg").getroot().tag.endswith("svg")
    for args, words in [
        ((7, "--from", "0,1"), "colour"),
        ((4,), "finds none"),
        ((6, "--closed", "--solution", LABELLED / "3b-no-closure-check"), "did not give one"),
    ]:
        result = cli("tour", *args)
        assert result.returncode == 1
        assert words in " ".join(result.stdout.split())


def test_the_readme_shows_real_feedback():
    said = cli("check", SAMPLES / "sample-wrong-answer", env={**os.environ, "COLUMNS": "80"}).stdout
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"(?s)```text\n(.*?)```", readme) == [said]


def test_a_syntax_error_is_not_blamed_on_a_task(tmp_path):
    said = cli("check", write_tree(tmp_path, appended("knight1.py", "def broken(:"))).stdout
    assert "Fix first: knight1.py\nSyntax error in knight1.py" in said


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_each_line_comes_when_it_is_known_and_ctrl_c_keeps_them(tmp_path):
    with started(
        "check", write_tree(tmp_path, ENDLESS), "--rubric", tmp_path / "slow.toml"
    ) as check:
        assert read_until(check, "2a").count("passed") == 4
        check.send_signal(signal.SIGINT)
        assert check.communicate() == ("", "grader: Interrupted.\n")
        assert check.returncode == 130


def test_watch_drops_a_check_that_is_out_of_date(tmp_path):
    options = ["--rubric", tmp_path / "slow.toml", "--task", "2a", "--task", "2b"]
    with started("check", write_tree(tmp_path, ENDLESS), "--watch", *options) as watch:
        try:
            read_until(watch, "2a")
            write_tree(tmp_path, doing("return None"))
            assert "Fix first: 2b" in read_until(watch, "Save a file")
            write_tree(tmp_path, GOOD)
            assert "Mark: 3/3" in read_until(watch, "Save a file")
        finally:
            watch.kill()


def test_tour_uses_2b_until_3c_is_written(tmp_path):
    cli("start", write_tree(tmp_path, {name: GOOD[name] for name in ("knight1.py", "knight2.py")}))
    said = cli("tour", 5, "--from", "2,2", "--solution", tmp_path).stdout
    assert "this uses first_tour" in said
    assert "verified" in said


def on_a_terminal(**environment):
    pty = pytest.importorskip("pty")
    screen, program = pty.openpty()
    command = [*GRADER, "check", SAMPLES / "sample-wrong-answer", "--task", "1b"]
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    subprocess.run(command, stdout=program, stderr=subprocess.DEVNULL, env=env, cwd=ROOT)
    text = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(program)
    return text


def test_colour_and_width_follow_the_terminal():
    assert "\x1b[31m" in on_a_terminal()
    plain = on_a_terminal(NO_COLOR="1", COLUMNS="40")
    assert not re.search("\x1b", plain)
    assert max(map(len, plain.splitlines())) <= 40
