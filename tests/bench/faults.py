"""Plants faults in the code that makes totals, holds and uploads, to see if the tests notice.

    python -m tests.bench.faults [COUNT [SEED [JOBS]]]

Each fault is one mechanical change to a copy of the grader, drawn at random from all that these
rules can make. The quick tests of the results folder are run. Each fault that they miss is printed,
so that a reader can judge whether it changes a mark, a hold or an upload.
"""

import ast
import copy
import os
import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT

MODULES = (
    "marking/totals.py",
    "lms/upload.py",
    "batch/assess.py",
    "batch/plan.py",
    "batch/ledger.py",
    "batch/work/fingerprints.py",
    "batch/applied/context.py",
    "batch/decisions/lost.py",
    "batch/decisions/standing.py",
    "batch/applied/whole_class.py",
    "batch/sending/*.py",
    "batch/students/gradebook.py",
    "batch/work/deadlines.py",
    "lms/comparison.py",
    "reports/statement.py",
    "batch/students/hand_ins.py",
    "batch/students/student.py",
    "batch/todo/*.py",
    "batch/work/downloads.py",
    "batch/work/arrivals.py",
    "batch/work/listings.py",
    "batch/best_attempt.py",
    "marking/lateness.py",
    "batch/work/marked_files.py",
)
TESTS = (
    "tests/batch/test_promises.py::test_a_term_goes_as_the_model_says",
    *("tests/batch/sending", "tests/marking", "tests/lms", "tests/mistakes"),
    *(f"tests/batch/test_{name}.py" for name in ("lateness", "pairs", "clones", "decisions")),
    *(f"tests/batch/test_{name}.py" for name in ("owners", "unread", "record", "term", "upgrade")),
    *(f"tests/desk/test_desk{end}.py" for end in ("", "_decisions", "_marking", "_release")),
    *(f"tests/connection/test_{name}.py" for name in ("sending", "reading", "deadlines", "moving")),
    "tests/batch/test_rules_about_a_mistake.py",
)
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
FUNCTIONS = {"min": "max", "max": "min", "any": "all", "all": "any"}


class Fault(NamedTuple):
    file: Path
    old: ast.AST
    new: ast.AST

    def __str__(self):
        old, new = (ast.unparse(node).partition("\n")[0] for node in (self.old, self.new))
        return f"{self.file}:{self.old.lineno}\n  - {old}\n  + {new}"

    def source(self):
        class Planter(ast.NodeTransformer):
            def visit(planter, node):
                return self.new if _place(node) == _place(self.old) else super().visit(node)

        return ast.unparse(Planter().visit(_parsed(self.file)))


def _place(node):
    return type(node), *(getattr(node, name, None) for name in node._attributes)


def _parsed(file):
    return ast.parse((ROOT / file).read_text(encoding="utf-8"))


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def changes(node):
    """What could stand in this node's place by mistake."""
    match node:
        case ast.If() | ast.IfExp():
            yield _with(node, test=ast.Constant(True))
            yield _with(node, test=ast.Constant(False))
        case ast.BoolOp(values=values):
            yield _with(node, op=OPERATORS[type(node.op)]())
            for dropped in values:
                rest = [each for each in values if each is not dropped]
                yield rest[0] if len(rest) == 1 else _with(node, values=rest)
        case ast.UnaryOp(op=ast.Not()):
            yield node.operand
        case ast.BinOp() | ast.AugAssign() if type(node.op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(node.op)]())
        case ast.Compare(ops=[first, *rest]):
            yield _with(node, ops=[OPERATORS[type(first)](), *rest])
        case ast.Name(id=name) if name in FUNCTIONS:
            yield _with(node, id=FUNCTIONS[name])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)


def all_faults():
    for pattern in MODULES:
        for path in sorted((ROOT / "grader").glob(pattern)):
            file = path.relative_to(ROOT)
            for node in ast.walk(_parsed(file)):
                # A decorator or a class's options, such as frozen=True, only guard the programmer.
                for statement in node.body if isinstance(node, ast.FunctionDef) else ():
                    for old in ast.walk(statement):
                        yield from (Fault(file, old, new) for new in changes(old))


def passes(fault):
    """Whether the tests pass on a copy of the grader with this fault, or with none."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("grader", "tests", "docs"):
            shutil.copytree(ROOT / name, Path(folder, name))
        for name in ("pyproject.toml", "knight1.py", "knight2.py", "knight3.py"):
            shutil.copy(ROOT / name, folder)
        if fault:
            Path(folder, fault.file).write_text(fault.source(), encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", *TESTS]
        command += ["--timeout=120", f"--basetemp={folder}/terms"]
        status = subprocess.run(command, cwd=folder, capture_output=True).returncode
    assert status in (0, 1), f"pytest could not run the tests: {fault}"
    if fault and status == 0:
        print(f"Missed: {fault}", flush=True)
    return status == 0


def main(count=100, seed=0, jobs=None):
    faults = list(all_faults())
    sample = random.Random(seed).sample(faults, count)
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        is_sound, *missed = pool.map(passes, [None, *sample])
    assert is_sound, "The tests fail with no fault planted."
    print(f"Caught {count - sum(missed)} of {count}, drawn from {len(faults):,}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
