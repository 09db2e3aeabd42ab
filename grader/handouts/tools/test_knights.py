"""Lets `pytest`, or an editor, show what `grader check` finds. There is no need to hand this in."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

TASKS = ["1a"]
FILES = ["knight1.py"]
NO_GRADER = (
    "This Python does not have the grader. Install it and activate its environment, as "
    "handout.html says, and run pytest again. In VS Code, use Python: Select Interpreter."
)


def grader(*arguments: str) -> None:
    if not find_spec("grader"):
        pytest.exit(NO_GRADER, returncode=2)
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
