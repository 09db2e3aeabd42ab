import ast
import json
import re
import subprocess
import sys

import pytest

from grader.assignment import stand_ins, tasks
from grader.evidence import version
from grader.handouts import handout
from grader.marking.rubric import Rubric
from tests.support import ROOT, appended, write_tree

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (`[^|]+)\|", PAGE.partition("\n## ")[0])
LEVEL = {part: n for n, row in enumerate(ROWS) for part in re.findall(r"\w+", row)}


def imported(text):
    """The parts of the grader, and the knight files, that some source imports in any way."""
    dotted = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            dotted |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            dotted |= {alias.name for alias in node.names}
    found = (re.match(r"grader\.([a-z]+)|(knight\d)", name) for name in dotted)
    return {match[1] or match[2] for match in found if match}


def parts():
    for path in (ROOT / "grader").rglob("*.py"):
        part = path.relative_to(ROOT / "grader").parts[0].removesuffix(".py")
        if "starter" not in path.parts and not part.startswith("__"):
            yield part, imported(path.read_text(encoding="utf-8")) - {part}


@pytest.mark.parametrize(
    "line",
    ["import grader.cli.main", "from grader import x, cli", "def f():\n from grader.cli import y"],
)
def test_every_form_of_import_is_seen(line):
    assert "cli" in imported(line)


def test_imports_run_one_way_down_the_documented_table():
    assert [(p, u) for p, used in parts() for u in used if LEVEL.get(u, -1) <= LEVEL[p]] == []


def test_stored_evidence_depends_on_all_the_code_that_makes_it():
    makes_no_evidence = {"disk", "errors", "store", "version"}
    used = {other for part, others in parts() if part in version.ENGINE for other in others}
    assert used - makes_no_evidence <= set(version.ENGINE)


def test_each_helper_has_its_stand_in():
    assert set(tasks.HELPERS) == tasks.FUNCTIONS.keys() & vars(stand_ins).keys()


ADDED_TASK = """
from dataclasses import replace
import sys
from grader.assignment import tasks

function = replace(tasks.COUNT_TOURS, name="how_many")
tasks.TASKS["1d"] = tasks.TASK_OF["how_many"] = tasks.Task("1d", "knight1.py", (function,), 1)
tasks.FUNCTIONS["how_many"] = function
from grader.cli.main import main

sys.exit(main())
"""


def test_a_tasks_record_is_enough_for_the_rubric_the_marks_and_the_type_check(tmp_path):
    def check(definition):
        write_tree(tmp_path, appended("knight1.py", definition) | {"r.toml": b"[marks]\n1d = 3"})
        options = ["--task", "1d", "--format", "json", "--rubric", tmp_path / "r.toml"]
        command = [sys.executable, "-c", ADDED_TASK, "check", tmp_path, *options]
        return json.loads(subprocess.run(command, cwd=ROOT, capture_output=True).stdout)

    right = check("how_many = count_tours")
    assert right["score"] == 3
    assert right["types"]["findings"] == []
    wrong = check("def how_many(dim: int, path: Path) -> str:\n    return ''")
    assert wrong["score"] == 0
    assert wrong["tasks"][0]["failure"]["call"].startswith("how_many(")
    assert "how_many" in wrong["types"]["findings"][0]["message"]


@pytest.mark.parametrize("task", tasks.TASKS.values(), ids=tasks.TASKS)
def test_each_task_has_its_stub_and_its_part_of_the_handout(task):
    stub = (tasks.STARTER / task.file).read_text(encoding="utf-8")
    assert all(f"def {function.signature}:" in stub for function in task.functions)
    assert f"<h3>{task.id} " in handout.page(Rubric(), None)
