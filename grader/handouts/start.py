"""The starter files, the handout, and the settings for pytest, mypy and VS Code."""

import json
import sys
from pathlib import Path

from grader.assignment.board import MAX_DIM
from grader.assignment.tasks import STARTER, covered, files_for
from grader.common.disk import write_output
from grader.handouts import editor, handout
from grader.marking.rubric import Rubric
from grader.typecheck.check import STUB

_TOOLS = Path(__file__).with_name("tools")
_LARGEST = f"{MAX_DIM}x{MAX_DIM}"


def starter_files(rubric: Rubric, install: handout.Install | None = None) -> dict[str, str]:
    """The text of each file that a student begins with."""
    tasks = covered(rubric.base)
    python = editor.IN_THE_KIT if install else editor.Python(sys.executable, sys.executable)
    marked = files_for(tasks)
    tests = _read(_TOOLS / "test_knights.py")
    tests = tests.replace('["1a"]', json.dumps(tasks)).replace('["knight1.py"]', json.dumps(marked))
    config = _read(_TOOLS / "mypy.ini").replace("= knight1.py", f"= {', '.join(marked)}")
    return {
        **{name: _read(STARTER / name).replace("LARGEST", _LARGEST) for name in marked},
        "handout.html": handout.page(rubric, install),
        "tests/test_knights.py": tests,
        "pytest.ini": _read(_TOOLS / "pytest.ini"),
        "mypy.ini": config.replace("3.11", "{}.{}".format(*rubric.base.python)),
        "typings/toolz/__init__.pyi": _read(STUB),
        **editor.vscode_files(python),
    }


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def start(folder: Path, rubric: Rubric) -> dict[str, bool]:
    """Write those starter files that `folder` lacks. Gives, for each, whether it was written."""
    present = {path.name.lower() for path in folder.iterdir()} if folder.is_dir() else set()
    files = starter_files(rubric)
    lacking = [name for name in files if name not in present and not (folder / name).is_file()]
    for name in lacking:
        write_output(folder / name, files[name])
    return {name: name in lacking for name in files}
