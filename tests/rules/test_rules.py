import ast
import builtins
import json
import re
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment.tasks import FILES
from grader.evidence.model import RULES
from grader.rules.lint import CHECKS, charges, violations
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.syntax import source
from tests.support import GOOD, IS_LEGAL, ROOT, appended, doing, edited
from tests.support.snippets import found, rules


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


LABELLED = [json.loads(line) for line in read("tests/rules/purity.jsonl").splitlines()]
_parts = re.split(r"(?m)^=(.*)\n", read("tests/rules/snippets.txt"))
SNIPPETS = list(zip(_parts[2::2], _parts[1::2], strict=True))
EVERY = st.sampled_from([row["source"] for row in LABELLED] + [text for text, _ in SNIPPETS])


@pytest.mark.parametrize("row", LABELLED, ids=lambda row: row["name"])
def test_labelled_snippets(row):
    if row["verdict"] == "clean":
        assert found(row["source"]) == []
    else:
        assert (row["rule"], row["line"]) in found(row["source"])


@pytest.mark.parametrize(("text", "broken"), SNIPPETS, ids=range(len(SNIPPETS)))
def test_each_rule_beside_its_look_alikes(text, broken):
    assert rules(text) == set(broken.split())


def test_the_examples_in_the_docs():
    sections = dict(re.findall(r"(?ms)^## `([\w-]+)`\n(.*?)(?=^## )", read("docs/rules.md")))
    assert tuple(sections) == tuple(CHECKS) == RULES
    for rule, text in sections.items():
        rejected, accepted = re.findall(r"(?s)```python\n(.*?)```", text)
        assert rules(rejected) == {rule}
        assert rules(accepted) == set()


@given(EVERY, st.sampled_from(["\n", "\r\n", "\n\n# while x: y = []\n"]))
def test_reformatting_changes_no_verdict(text, newline):
    assert rules(ast.unparse(ast.parse(text)).replace("\n", newline)) == rules(text)


@given(EVERY, st.from_regex(r"v[a-z]{1,5}", fullmatch=True))
def test_renaming_changes_no_verdict(text, prefix):
    tree = ast.parse(text)
    kept = {"self", "_", *dir(builtins)} | {a.name for a in ast.walk(tree) if type(a) is ast.alias}
    names = {n.arg for n in ast.walk(tree) if type(n) is ast.arg}
    names |= {n.id for n in ast.walk(tree) if type(n) is ast.Name and type(n.ctx) is ast.Store}
    names = {name for name in names - kept if not name.startswith("_")}
    for node in ast.walk(tree):
        for field in ("id", "arg", "name", "rest"):
            if getattr(node, field, None) in names and type(node) is not ast.keyword:
                setattr(node, field, prefix + getattr(node, field))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [prefix + name if name in names else name for name in node.names]
    assert rules(ast.unparse(tree)) == rules(text)


@given(EVERY)
def test_aliasing_changes_no_verdict(text):
    tree = ast.parse(text)
    aliases = {}
    for node in ast.walk(tree):
        if type(node) is ast.ImportFrom and node.module in ("toolz", "pyrsistent", "dataclasses"):
            for alias in node.names:
                if text.count(f"def {alias.name}") == 0 and alias.name != "*" and not alias.asname:
                    alias.asname = aliases[alias.name] = f"other_{alias.name}"
    used = {n.id for n in ast.walk(tree) if type(n) is ast.Name}
    bound = {getattr(n, "arg", None) or getattr(n, "name", None) for n in ast.walk(tree)}
    plain = (used & {"sorted", "list", "set", "dict", "getattr"}) - bound
    for node in ast.walk(tree):
        if type(node) is ast.Name and (node.id in plain or node.id in aliases):
            node.id = f"other_{node.id}"
    header = "".join(f"other_{name} = {name}\n" for name in plain)
    assert rules(header + ast.unparse(tree)) == rules(text)


def test_it_reads_a_sample_of_the_standard_library():
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::12]
    sources = [source.read(path.name, path.read_bytes(), (3, 11), 1 << 22) for path in paths]
    program = Program(sources)
    assert sum(len(violations(file, program)) for file in program.files.values()) > 100


def costs(files):
    program = Program(source.read(name, files[name], (3, 11)) for name in FILES)
    return {task for v in charges(Reach(program)).violations for task in v.tasks}


HELPER = "def helper():\n    xs = []\n"
MOVES = "def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:\n"
LISTY = MOVES + "    xs = []\n"
COPY = LISTY + "    return plist(xs)\n"


def using(code, files):
    return edited("knight3.py", "    def step(", f"    {code}\n    def step(", files)


@pytest.mark.parametrize(
    ("files", "tasks"),
    [
        (GOOD, ""),
        (edited("knight1.py", MOVES, LISTY), "1b"),
        (edited("knight1.py", IS_LEGAL, IS_LEGAL + "    x = x\n"), "1a"),
        (appended("knight1.py", HELPER), ""),
        (appended("knight1.py", "import os"), ""),
        (using("from knight1 import helper as h; h()", appended("knight1.py", HELPER)), "3c"),
        (using("import knight1 as k; k.helper()", appended("knight1.py", HELPER)), "3c"),
        (
            using(
                "helper()",
                appended("knight3.py", "from knight1 import *", appended("knight1.py", HELPER)),
            ),
            "3c",
        ),
        (using("from knight1 import mk; ys = mk()", appended("knight1.py", "mk = list")), "3c"),
        (doing("math.e", appended("knight2.py", "import math, os")), ""),
        (doing("os.sep", appended("knight2.py", "import math, os")), "2b"),
        (appended("knight2.py", "while False: pass"), ""),
        (appended("knight3.py", "import sys\nsys.setrecursionlimit(9999)"), ""),
        (appended("knight3.py", HELPER + "helper()"), ""),
        (appended("knight3.py", COPY), "3a 3b"),
        (appended("knight3.py", COPY, edited("knight1.py", MOVES, LISTY)), "1b"),
        (doing("A().b()", appended("knight2.py", "class A:\n def b(s): 1\n def c(s): x = []")), ""),
        (
            doing("A().c()", appended("knight2.py", "class A:\n def b(s): 1\n def c(s): x = []")),
            "2b",
        ),
        (appended("knight2.py", "def f():\n global first_tour\n first_tour = 1\nf()"), "2b"),
    ],
)
def test_a_violation_costs_the_tasks_that_reach_it(files, tasks):
    assert costs(files) == set(tasks.split())


@pytest.mark.parametrize("pair", ["({0}, {0})", "compose({0}, {0})", "partial({0}, {0})"])
def test_values_that_double_with_every_line_do_not_stall_it(pair):
    lines = [f"a{n + 1} = {pair.format(f'a{n}')}" for n in range(200)]
    imports = "from toolz import compose\nfrom functools import partial\na0 = abs\n"
    assert rules(imports + "\n".join(lines) + "\nb = a200(1), []") == {"mutable-data"}
