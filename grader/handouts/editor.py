"""The settings that make VS Code check at each save, list the tests and debug a failing call."""

import json
from typing import NamedTuple


class Python(NamedTuple):
    """Where the Python is that has the grader."""

    usual: str
    on_windows: str


IN_THE_KIT = Python(
    "${workspaceFolder}/.venv/bin/python", r"${workspaceFolder}\.venv\Scripts\python.exe"
)
# These read what `grader check --watch --format lines` prints.
_MATCHER = {
    "owner": "grader",
    "source": "grader",
    "fileLocation": ["relative", "${workspaceFolder}"],
    "pattern": {
        "regexp": r"^(.+?):(\d+):(\d+): (error|warning): (.*) \[to column (\d+)\]$",
        "file": 1,
        "line": 2,
        "column": 3,
        "severity": 4,
        "message": 5,
        "endColumn": 6,
    },
    "background": {"beginsPattern": "Checking at ", "endsPattern": "^Save a file to check again"},
}


def vscode_files(python: Python) -> dict[str, str]:
    """The text of each file in `.vscode`."""
    task = {
        "label": "Check at each save",
        "type": "process",
        "command": python.usual,
        "windows": {"command": python.on_windows},
        "args": ["-P", "-m", "grader", "check", "--watch", "--format", "lines"],
        "isBackground": True,
        "problemMatcher": _MATCHER,
        "group": {"kind": "build", "isDefault": True},
        "runOptions": {"runOn": "folderOpen"},
        "presentation": {"reveal": "silent"},
    }
    launch = {
        "name": "Debug the failing call",
        "type": "debugpy",
        "request": "launch",
        "module": "grader",
        "args": ["debug"],
        "cwd": "${workspaceFolder}",
        "subProcess": False,  # which leaves the sandbox alone
    }
    settings = {
        "python.defaultInterpreterPath": python.usual.removesuffix("/bin/python"),
        "python.testing.pytestEnabled": True,
        "python.testing.pytestArgs": ["tests"],
    }
    files = {
        "tasks": {"version": "2.0.0", "tasks": [task]},
        "launch": {"version": "0.2.0", "configurations": [launch]},
        "settings": settings,
        "extensions": {"recommendations": ["ms-python.python"]},
    }
    return {
        f".vscode/{name}.json": f"{json.dumps(each, indent=2)}\n" for name, each in files.items()
    }
