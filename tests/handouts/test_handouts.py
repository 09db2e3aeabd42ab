"""The starter, and each way of installing the grader. Most of these need pip to reach an index."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from grader.assignment import board
from grader.assignment.case import Answer, Case
from grader.assignment.referee import tour_failure
from grader.assignment.tasks import FUNCTIONS, LEGAL_MOVES, ORDERED_MOVES
from grader.evidence.model import Settings
from grader.handouts import gradescope, handout
from grader.marking.rubric import Rubric
from tests.support import GOOD, ROOT, WRONG, cli, doing, write_tree

posix = pytest.mark.skipif(os.name != "posix", reason="runs shell commands")
ENVIRONMENT = {
    **os.environ,
    "PIP_COMPILE": "false",  # it only slows these installs down
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
RUBRIC = b"seed = 987654321\nextra_imports = ['sortedcontainers', 'heapq']\n[marks]\n3c = 11"


@pytest.fixture
def replica():
    """A folder that any account can enter, as Gradescope's is, and pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def shell(command, folder):
    options = {"capture_output": True, "encoding": "utf-8", "env": ENVIRONMENT}
    return subprocess.run(command, shell=True, cwd=folder, **options)


def test_the_fresh_starter_is_clean_and_says_what_to_do(tmp_path):
    cli("start", tmp_path)
    assert cli("lint", *tmp_path.glob("*.py")).returncode == 0
    said = cli("check", tmp_path).stdout
    assert said.count("not started") == 8
    assert re.search(r"mypy --strict +passed", said)
    assert "Write `is_legal`" in said
    (tmp_path / "knight1.py").write_bytes(b"my work")
    assert "Kept your" in cli("start", tmp_path).stdout
    assert (tmp_path / "knight1.py").read_bytes() == b"my work"


@posix
def test_a_kit_installs_and_marks_without_the_reference_or_the_seed(tmp_path):
    kit = tmp_path / "kit"
    cli("kit", kit, "--rubric", write_tree(tmp_path, {"r.toml": RUBRIC}) / "r.toml")
    with zipfile.ZipFile(next(kit.glob("*.whl"))) as wheel:
        contents = [*map(wheel.read, wheel.namelist()), *map(Path.read_bytes, kit.rglob("?*.*"))]
    assert b"def worth_trying" in (ROOT / "knight1.py").read_bytes()
    assert not any(b"987654321" in data or b"worth_trying(" in data for data in contents)
    windows = re.findall(
        r"(?s)```powershell\n(.*?)```", (kit / "README.md").read_text(encoding="utf-8")
    )
    assert "&&" not in windows[0]
    assert "source .venv/bin/activate" in (kit / "handout.html").read_text(encoding="utf-8")
    install, check = re.findall(
        r"```sh\n(.*)\n```", (kit / "README.md").read_text(encoding="utf-8")
    )
    assert shell(install, kit).returncode == 0
    assert "Success" in shell(".venv/bin/mypy --strict", kit).stdout
    write_tree(kit, WRONG)
    tests = shell(".venv/bin/pytest", kit).stdout
    assert "1 failed, 8 passed" in tests
    assert "Hint: A square is (x, y)" in tests
    assert "Mark: 19/20" in shell(check, kit).stdout
    assert "verified" in shell(".venv/bin/grader tour 6 --solution .", kit).stdout
    assert "no reference" in shell(".venv/bin/grader tour 6", kit).stderr
    assert "not empty" in cli("kit", kit).stderr


@posix
def test_gradescopes_scripts_in_a_replica_of_its_folders(replica):
    write_tree(replica, {"r.toml": RUBRIC})
    cli("gradescope", "--out", replica / "a.zip", "--rubric", replica / "r.toml")
    with zipfile.ZipFile(replica / "a.zip") as archive:
        archive.extractall(replica / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    assert shell("bash source/setup.sh", replica).returncode == 0

    def results():
        assert shell("bash source/run_autograder", replica).returncode == 0
        text = (replica / "results" / "results.json").read_text(encoding="utf-8")
        assert "987654321" not in text
        return json.loads(text)

    (replica / "submission").mkdir()
    assert "holds none of" in results()["output"]
    write_tree(replica / "submission" / "wrapped", doing("exit()"))
    assert [test["score"] for test in results()["tests"]] == [1, 1, 2, 1, 0, 1, 1, 11]
    if os.geteuid() == 0:
        without_landlock_only_the_account_protects_the_seed(replica, results)
    (replica / "source" / "rubric.toml").unlink()
    assert "NOT GRADED" in results()["output"]


def without_landlock_only_the_account_protects_the_seed(replica, results):
    """Both other guards are taken out of the replica's grader, so ordinary Python will do."""
    (confine,) = replica.glob("source/venv/lib/*/site-packages/grader/runner/confine.py")
    with confine.open("a", encoding="utf-8") as file:
        file.write("kernel.Ruleset = None\n_audit = lambda *args: None\n")
    write_tree(replica, {"notice": b"Anyone may read this."})
    attempts = f"""\
import cmath, heapq, json.tool, os, toolz.sandbox
assert os.getuid() == os.getgid() != 0
open("scratch", "w").close()
open("{replica}/notice").close()
for name, mode in (("source/rubric.toml", "r"), ("results/results.json", "a"), ("notice", "a")):
    try:
        open("{replica}/" + name, mode)
    except PermissionError:
        continue
    raise SystemExit(name)"""
    write_tree(replica / "submission" / "wrapped", doing(attempts))
    found = results()
    assert found["extra_data"]["isolation"] != "full"
    assert "\nfailed" not in "\n" + found["tests"][4]["output"], found["tests"][4]["output"]
    assert "works, but breaks" in found["tests"][4]["output"]


@posix
def test_gradescopes_deadline_keeps_the_marks_so_far(tmp_path, monkeypatch):
    write_tree(tmp_path / "submission", doing("sum(iter(int, 1))"))
    write_tree(tmp_path, {"source/rubric.toml": b"[limits]\ntime_factor = 100"})
    monkeypatch.setattr(gradescope, "DEADLINE_SECONDS", 6)
    results = gradescope.results(tmp_path)
    assert results["score"] == 5
    assert results["output"][:10] == "NOT GRADED"


@posix
def test_the_readmes_first_command_outside_the_checkout(tmp_path):
    command = re.findall(r"```sh\n(.*)\n```", (ROOT / "README.md").read_text(encoding="utf-8"))[0]
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    result = shell(command.replace('".[desk]"', shlex.quote(f"{ROOT}[desk]")), tmp_path)
    assert "Marked 3 of 3. Mean 9.33" in result.stdout
    assert "verified" in shell(".venv/bin/grader tour 8", tmp_path).stdout
    (reference,) = tmp_path.glob(".venv/lib/*/site-packages/knight1.py")
    write_tree(tmp_path, doing(f"open({str(reference)!r})"))
    assert "PermissionError" in shell(".venv/bin/grader check --task 2b", tmp_path).stdout


def test_every_picture_in_the_handout_is_right_on_the_board_drawn():
    pictures = handout.pictures()
    for name in ("tour", "closed"):
        tour = pictures.pop(name)
        assert tour_failure(tour.dim, tour.path[:1], tour.path, name == "closed") is None
    for name, function in (("jumps", LEGAL_MOVES), ("ranked", ORDERED_MOVES)):
        drawn = pictures.pop(name)
        case = Case(drawn.dim, drawn.path, drawn.knight)
        assert function.judged(Answer(case, list(drawn.moves))).failure is None
    assert list(drawn.counts) == board.onward(drawn.dim, drawn.path, drawn.moves)
    assert len(set(drawn.counts)) == len(drawn.counts) > 2, "no tie, so only one order is right"
    assert pictures == {}


def test_every_example_in_the_handout_and_the_starter_is_right():
    page = html.unescape(
        re.sub(r'</?(span|wbr)[^>]*>| class="wide"', "", handout.page(Rubric(), None))
    )
    starter = "".join(p.read_text(encoding="utf-8") for p in ROOT.glob("grader/*/starter/*.py"))
    examples = re.findall(r"<code>([^<]*)</code> gives <code>([^<]*)</code>", page)
    examples += re.findall(r"(?m)^ +(\w+\(\d.*\)) gives (True|False|\d+|plist.*\))", starter)
    names = {}
    exec("from knight1 import *; from knight3 import *", names)
    assert len(examples) == 10
    assert [call for call, result in examples if eval(call, names) != eval(result, names)] == []
    assert all(f"def {function.signature}" in page for function in FUNCTIONS.values())


def test_the_handouts_promise_about_time_follows_the_rubric():
    assert "Code 5 times slower" in handout.page(Rubric(base=Settings(time_factor=0.5)), None)


def test_one_part_is_spoken_of_alone(tmp_path):
    text = b'[course]\nname = "Sample 101"\ndue = 2026-03-02T16:00:00\ntasks = ["1a", "1b", "1c"]'
    options = [
        "--rubric",
        write_tree(tmp_path, {"r.toml": text + b"\n[by_hand]\nstyle = 2"}) / "r.toml",
    ]
    cli("start", tmp_path / "work", *options)
    assert [path.name for path in tmp_path.glob("work/knight*")] == ["knight1.py"]
    page = (tmp_path / "work" / "handout.html").read_text(encoding="utf-8")
    assert "Sample 101. Due Monday 2 March 2026, 16:00" in page
    assert "Hand in <code>knight1.py</code>, and" in page
    assert not re.search(
        r"\b(2a|2b|3a|3b|3c|knight2|knight3)\b", re.sub(r"(?s)<svg.*?</svg>", "", page)
    )
    write_tree(tmp_path / "work", {"knight1.py": GOOD["knight1.py"], "knight2.py": b"while ("})
    result = cli("check", tmp_path / "work", *options)
    assert result.returncode == 0
    assert result.stdout.count("passed") == 4
    assert "style: 2 more, still to be given by your instructor.\nMark: 4/4" in result.stdout
    assert cli("check", tmp_path / "work", "--task", "2a", *options).returncode == 2
