"""Lets `pytest`, or an editor, show what `grader check` finds. There is no need to hand this in."""

import subprocess
import sys
from pathlib import Path

import pytest

TASKS = ["1a"]
FILES = ["knight1.py"]


def grader(*arguments: str) -> None:
    command = [sys.executable, "-P", "-X", "utf8", "-m", "grader", *arguments]
    work = Path(__file__).parents[1]
    run = subprocess.run(command, cwd=work, capture_output=True, encoding="utf-8")
    if run.returncode:
        pytest.fail(run.stdout + run.stderr, pytrace=False)


@pytest.mark.parametrize("task", TASKS)
def test_task(task: str) -> None:
    grader("check", "--task", task)


def test_rules() -> None:
    grader("lint", *FILES)
