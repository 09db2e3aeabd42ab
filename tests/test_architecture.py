import ast
import json
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from grader.assignment import stand_ins, tasks
from grader.evidence import store, version
from grader.evidence.model import Settings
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
    found = (re.match(r"grader\.([a-z][a-z_]*)|(knight\d)", name) for name in dotted)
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


def test_a_folder_of_batch_imports_only_those_before_it_in_the_documented_table():
    order = re.findall(
        r"(?m)^\| `(\w+)` \|", PAGE.partition("| Folder | Answers |")[2].partition("\n\n")[0]
    )
    folders = [path.parent for path in ROOT.glob("grader/batch/*/__init__.py")]
    assert sorted(order) == sorted(folder.name for folder in folders)
    for folder in folders:
        text = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*.py"))
        used = set(re.findall(r"grader\.batch\.(\w+)", text)) & set(order)
        assert used <= set(order[: order.index(folder.name) + 1]), folder.name


def test_the_folders_that_make_evidence_import_no_other():
    used = {other for part, others in parts() if part in version.ENGINE for other in others}
    assert "examine" in version.ENGINE
    assert used <= set(version.ENGINE)


LOADED = """
import sys
import grader.examine.submission, grader.runner.serve, grader.runner.worker, grader.typecheck.worker
for name, module in sys.modules.items():
    if name.startswith("grader."):
        print(module.__file__)
"""


def test_an_edit_to_any_file_that_makes_evidence_gives_stored_evidence_another_name(monkeypatch):
    """Those files are found by loading the examiner, and not from the list that is on test."""
    run = subprocess.run([sys.executable, "-c", LOADED], cwd=ROOT, capture_output=True, check=True)
    package = ROOT / "grader"
    paths = [Path(line) for line in os.fsdecode(run.stdout).splitlines()]
    paths += [*package.glob("assignment/*.json"), package / "assignment" / "stand_ins.py"]
    assert len(paths) > 50
    files = version.package_files()

    def name_after_editing(edited):
        changed = {**files, edited: files[edited] + b"# An edit"} if edited else files
        monkeypatch.setattr(version, "package_files", lambda: changed)
        monkeypatch.setattr(version, "_engine_code", cache(engine_code))
        return store.evidence_key({}, Settings(), ["1a"])

    engine_code = version._engine_code.__wrapped__
    unedited = name_after_editing(None)
    for path in paths:
        assert name_after_editing(path.relative_to(package).as_posix()) != unedited, path
    assert name_after_editing("batch/plan.py") == unedited


def source_trees():
    paths = (path for path in (ROOT / "grader").rglob("*.py") if "starter" not in path.parts)
    return [ast.parse(path.read_text(encoding="utf-8")) for path in paths]


def test_no_two_classes_share_a_name():
    nodes = (node for tree in source_trees() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_call_has_seven_arguments_without_names():
    calls = (n for tree in source_trees() for n in ast.walk(tree) if isinstance(n, ast.Call))
    assert [ast.unparse(call.func) for call in calls if len(call.args) >= 7] == []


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


def test_no_file_of_tests_imports_another():
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/*.py"))
    assert not [text for text in sources if re.search(r"(?m)^\s*(from|import) .*\btest_", text)]
