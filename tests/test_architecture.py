import ast
import re
from dataclasses import replace

import pytest

from grader import version
from grader.assignment import stand_ins, tasks
from tests.support import ROOT, appended, failed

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


def test_a_task_is_added_by_its_record_alone(grade, monkeypatch):
    function = replace(tasks.COUNT_TOURS, name="how_many")
    task = tasks.Task("1d", "knight1.py", (function,), 1)
    monkeypatch.setitem(tasks.TASKS, "1d", task)
    monkeypatch.setitem(tasks.TASK_OF, "how_many", task)
    assert failed(grade(appended("knight1.py", "how_many = count_tours"), "1d")) == []
    (wrong,) = grade(appended("knight1.py", "def how_many(dim, path): return 0"), "1d").tasks
    assert (wrong.failure.call[:9], wrong.failure.expected) == ("how_many(", "1")
