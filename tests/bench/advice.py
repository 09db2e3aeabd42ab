"""Prints what `check`, and then `hint`, say of each attempt in attempts.txt, for someone to judge.

An attempt is the plain solution with one function written anew. Name attempts to see only those.
"""

import ast
import re
import sys
import tempfile
from pathlib import Path

from grader.assignment.tasks import TASKS
from tests.support import PLAIN, cli, edited, files_of, write_tree


def attempts():
    """Each attempt's task, name and files."""
    text = Path(__file__).with_name("attempts.txt").read_text(encoding="utf-8")
    for task, name, function in re.findall(r"(?ms)^### (\w+) (\S+)\n(.*?)(?=^###|\Z)", text):
        files = edited("knight2.py", "import PList", "import PList, plist", files_of(PLAIN))
        file = TASKS[task].file
        lines = files[file].decode().splitlines(keepends=True)
        wanted = ast.parse(function).body[0].name
        old = next(s for s in ast.parse(files[file]).body if getattr(s, "name", "") == wanted)
        lines[old.lineno : old.end_lineno] = function.splitlines(keepends=True)[1:]
        yield task, name, files | {file: "".join(lines).encode()}


if __name__ == "__main__":
    for task, name, files in attempts():
        if name in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                write_tree(Path(folder), files)
                checked = cli("check", folder, "--task", task).stdout
                print(f"### {task} {name}\n{checked}", flush=True)
                if "Tried on your code" not in checked:
                    hinted = cli("hint", task, folder).stdout
                    print("From hint:", *re.findall(r"(?s)Tried on.*", hinted))
