"""What a student sees of a failure, and the commands that help them with it."""

import subprocess

import pytest

from grader.evidence.model import Picture
from grader.handouts.loops import PAIRS
from grader.reports import terminal
from grader.reports.console import Console
from tests.support import (
    GOOD,
    GRADER,
    IS_LEGAL,
    LABELLED,
    WRONG,
    appended,
    cli,
    doing,
    edited,
    under,
    write_tree,
    zip_of,
)
from tests.support.running import ENDLESS, read_until, started
from tests.support.snippets import rules

PART_1 = b'[course]\ntasks = ["1a", "1b", "1c"]\n'


def words(result):
    return " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("change", "line"),
    [(("x not in path", "x not in path)"), "x not in path)"), (("< dim", "<= dim"), "Hint:")],
)
def test_a_failure_is_explained_while_a_later_task_still_runs(tmp_path, change, line):
    write_tree(tmp_path, edited("knight1.py", *change, ENDLESS))
    with started("check", tmp_path, "--rubric", tmp_path / "slow.toml") as check:
        try:
            assert "Fix first" in read_until(check, line)
        finally:
            check.kill()


def test_a_failure_comes_with_the_rules_that_it_breaks_and_no_false_hint(tmp_path):
    body = (
        "    x, y = x\n    seen = [y]\n    return 0 <= x < dim and 0 <= y < dim and x not in path\n"
    )
    files = edited("knight1.py", IS_LEGAL, IS_LEGAL + body)
    said = words(cli("check", write_tree(tmp_path, files), "--task", "1a"))
    assert "It also breaks the rebind rule and the mutable-data rule" in said
    said = words(cli("hint", "1a", tmp_path))
    assert "rebind: `x` already has a value" in said
    assert "mutable-data" in said
    assert "| x, y = x" in said
    assert "Hint" not in said


def test_only_the_type_findings_in_the_failing_function_are_quoted(tmp_path):
    files = appended("knight2.py", "def spare() -> int:\n    return 'a'", doing("return 7"))
    said = words(cli("hint", "2b", write_tree(tmp_path, files)))
    assert "| return 7" in said
    assert "return 'a'" not in said


@pytest.mark.parametrize("square", [(0, 0), (0, 2), (0, 3), (-9, 0)])
def test_a_pictures_key_speaks_of_a_marked_square_only_if_one_is_drawn(square):
    text = "\n".join(terminal.picture_lines(Picture(1, (), bad=(square,)), Console()))
    assert ("marks the problem" in text) == ("[!]" in text)


def test_a_long_call_is_left_to_debug():
    said = words(cli("check", LABELLED / "3c-is-for-ints", "--task", "3c"))
    assert "`grader debug 3c`" in said
    assert "divmod" not in said
    assert "got: None" in words(cli("debug", "3c", LABELLED / "3c-is-for-ints"))


def test_debug_shows_prints_and_stops_at_a_breakpoint(tmp_path):
    files = doing("print('looking at', dim)\nbreakpoint()\nreturn None")
    files["Knight2.py"] = files.pop("knight2.py")
    write_tree(tmp_path, files)
    assert "run `grader debug 2b`" in words(cli("check", tmp_path, "--task", "2b"))
    result = cli("debug", "2B", tmp_path, input="p 1000 + dim\nc\n")
    assert result.returncode == 1
    assert "looking at 5" in result.stdout
    assert "(Pdb) 1005" in result.stdout
    assert "Knight2.py" in result.stdout
    assert "left the debugger" in cli("debug", "2b", tmp_path, input="q\n").stdout


@pytest.mark.parametrize(
    ("files", "status", "expected"),
    [
        (GOOD, 0, "here is a sample"),
        (WRONG, 0, "correct stand-ins for 1b"),
        (doing("1 / 0"), 1, "ZeroDivisionError"),
        (doing("first_tour(dim, path)"), 1, "RecursionError"),
        (appended("knight2.py", "def ("), 1, "Syntax error in knight2.py"),
        ({"knight2.py": GOOD["knight2.py"]}, 0, "knight1.py is missing"),
    ],
    ids=range(6),
)
def test_debug_in_each_state_of_a_task(tmp_path, files, status, expected):
    result = cli("debug", "2b", write_tree(tmp_path, files))
    assert result.returncode == status
    assert expected in words(result)


def test_a_zip_is_checked_and_full_marks_say_how_to_hand_in(tmp_path):
    course = PART_1 + b'hand_in = "Moodle, under CW2"\ndue = 2026-03-02T16:00:00'
    rival = {"knight1 (1).py": WRONG["knight1.py"]}
    zips = {"a.ZIP": zip_of(under("cw/", GOOD)), "b.zip": zip_of(GOOD | rival), "c.zip": b"no"}
    options = ["--rubric", write_tree(tmp_path, zips | {"r.toml": course}) / "r.toml"]
    said = words(cli("check", tmp_path / "a.ZIP", *options))
    assert "Hand in knight1.py by Monday 2 March 2026, 16:00." in said
    assert "Where: Moodle, under CW2." in said
    assert "Hand in" not in cli("check", tmp_path / "a.ZIP", "--task", "1a", *options).stdout
    assert "either could be" in cli("check", tmp_path / "b.zip").stderr
    assert cli("check", tmp_path / "c.zip").returncode == 2


def test_a_later_part_leaves_the_earlier_work_alone(tmp_path):
    course = b'[course]\ntasks = ["2a", "2b"]\nnotes = "Ask on the <Forum>."'
    options = ["--rubric", write_tree(tmp_path, {"r.toml": course}) / "r.toml"]
    work = tmp_path / "kit"
    cli("kit", work, *options)
    assert [path.name for path in work.glob("knight?.py")] == ["knight2.py"]
    assert "Ask on the &lt;Forum&gt;." in (work / "handout.html").read_text(encoding="utf-8")
    said = words(cli("check", write_tree(work, {"knight2.py": GOOD["knight2.py"]}), *options))
    assert "passed, with the grader's own 1b" in said
    assert "fixed" not in said


def test_a_students_own_test_imports_their_own_files(tmp_path):
    cli("start", write_tree(tmp_path, appended("knight1.py", "MINE = 1")))
    write_tree(tmp_path, {"tests/test_mine.py": b"def test_it():\n    from knight1 import MINE"})
    command = [GRADER[0], "-P", "-m", "pytest", "tests/test_mine.py"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.purpose)
@pytest.mark.parametrize("given", [[], ["to be"], ["a", "long way", "go!", "stop now!"]])
def test_each_loop_in_the_handout_agrees_with_its_functional_form(pair, given):
    def result(text):
        names = {}
        exec(text, names)
        return list(names.values())[-1](given)

    loop, functional = (f"from pyrsistent import plist\n{text}" for text in pair[1:])
    assert result(loop) == result(functional)
    assert rules(loop)
    assert not rules(functional)
