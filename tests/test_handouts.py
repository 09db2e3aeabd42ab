"""The starter, and each way of installing the grader. Most of these need pip to reach an index."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.handouts import gradescope
from tests.support import ROOT, WRONG, cli, doing, write_tree

posix = pytest.mark.skipif(os.name != "posix", reason="runs shell commands")
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
RUBRIC = b"seed = 987654321\n[marks]\n3c = 11"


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
        contents = [*map(wheel.read, wheel.namelist()), *map(Path.read_bytes, kit.iterdir())]
    assert b"def worth_trying" in (ROOT / "knight1.py").read_bytes()
    assert not any(b"987654321" in data or b"worth_trying(" in data for data in contents)
    install, check = re.findall(
        r"```sh\n(.*)\n```", (kit / "README.md").read_text(encoding="utf-8")
    )
    assert shell(install, kit).returncode == 0
    write_tree(kit, WRONG)
    assert "Mark: 19/20" in shell(check, kit).stdout
    assert "verified" in shell(".venv/bin/grader tour 6 --solution .", kit).stdout
    assert "no reference" in shell(".venv/bin/grader tour 6", kit).stderr
    assert "304 tours" in shell(".venv/bin/grader study 4", kit).stdout
    assert "not empty" in cli("kit", kit).stderr


@posix
def test_gradescopes_scripts_in_a_replica_of_its_folders(tmp_path):
    write_tree(tmp_path, {"r.toml": RUBRIC})
    cli("gradescope", "--out", tmp_path / "a.zip", "--rubric", tmp_path / "r.toml")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    assert shell("bash source/setup.sh", tmp_path).returncode == 0

    def results():
        assert shell("bash source/run_autograder", tmp_path).returncode == 0
        text = (tmp_path / "results" / "results.json").read_text(encoding="utf-8")
        assert "987654321" not in text
        return json.loads(text)

    (tmp_path / "submission").mkdir()
    assert "holds none of" in results()["output"]
    write_tree(tmp_path / "submission" / "wrapped", doing("exit()"))
    assert [test["score"] for test in results()["tests"]] == [1, 1, 2, 1, 0, 1, 1, 11]
    (tmp_path / "source" / "rubric.toml").unlink()
    assert "NOT GRADED" in results()["output"]


@posix
def test_gradescopes_deadline_keeps_the_marks_so_far(tmp_path, monkeypatch):
    write_tree(tmp_path / "submission", doing("sum(iter(int, 1))"))
    write_tree(tmp_path, {"source/rubric.toml": b"[limits]\ntime_factor = 100"})
    monkeypatch.setattr(gradescope, "DEADLINE_SECONDS", 8)
    results = gradescope.results(tmp_path)
    assert (results["score"], results["output"][:10]) == (5, "NOT GRADED")


@posix
def test_the_readmes_first_command_outside_the_checkout(tmp_path):
    command = re.findall(r"```sh\n(.*)\n```", (ROOT / "README.md").read_text(encoding="utf-8"))[0]
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    result = shell(command.replace("install . ", f"install {shlex.quote(str(ROOT))} "), tmp_path)
    assert "Marked 3 of 3. Mean 9.33" in result.stdout
    assert "verified" in shell(".venv/bin/grader tour 8", tmp_path).stdout
    (reference,) = tmp_path.glob(".venv/lib/*/site-packages/knight1.py")
    write_tree(tmp_path, doing(f"open({str(reference)!r})"))
    assert "PermissionError" in shell(".venv/bin/grader check --task 2b", tmp_path).stdout
