"""No correct solution loses a mark, whatever its ties, the seed, the jobs or the load.

Name parts to run only those: ties, plans, seeds, load, stdlib.
"""

import csv
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from grader.assignment import cases
from grader.assignment.board import JUMPS, warnsdorff
from grader.evidence.model import Settings
from grader.evidence.version import version
from grader.examine import starts
from grader.examine.submission import examine
from grader.grading.executors import grade
from grader.reports.summary import mistake
from grader.rules.lint import violations
from grader.rules.program import Program
from grader.runner.sandbox import Sandbox
from grader.syntax import source
from tests.support import LABELLED, appended, cli, edited, failed, files_of, truth
from tests.support.labelled import MISTAKES
from tests.support.tours import tours_with

TEXTBOOK = files_of(LABELLED / "correct-textbook")


def _with_ties(seed):
    files = files_of(LABELLED / "correct-unlucky-ties")
    order = random.Random(seed).sample(JUMPS, 8)
    return edited("knight3.py", "TIES = ", f"TIES = {tuple(order)}\nUNUSED = ", files), seed


def _lost(job):
    files, seed = job
    return failed(grade(files, Settings(seed), version()))


def ties(work):
    """60 random tie orders, each with its own seed; and a solution ten times slower."""
    tenfold = "all(x not in path for _ in range(10))"
    slow = edited("knight1.py", "x not in path", tenfold, TEXTBOOK)
    slow = appended(
        "knight3.py", "size = len\ndef len(p): return max(size(p) for _ in range(10))", slow
    )
    with ProcessPoolExecutor() as pool:
        tenth, *lost = pool.map(_lost, [(slow, 1), *map(_with_ties, range(60))])
    print(f"tie orders that lost a mark: {sum(map(bool, lost))} of {len(lost)}")
    print(f"tasks lost by the textbook made ten times slower: {tenth}")
    assert not any([tenth, *lost])


def plans(work):
    """A slow search with its own fixed order of ties is offered a start from which it finishes."""
    largest, finished = cases.open_starts(0)[-1], Counter()
    for seed in range(200):
        order = tuple(random.Random(seed).sample(JUMPS, 8))
        first, second = starts.attempts(
            largest, 18, tours_with(order), starts.Patience.EVERY_START
        )[:2]
        lengths = [len(warnsdorff(50, case.route[0], order)) for case, _ in (first, second)]
        finished[lengths.index(2500) + 1 if 2500 in lengths else "neither"] += 1
    print(f"the first of the offered starts from which an order finishes: {dict(finished)}")
    assert "neither" not in finished


def _diagnosis(job):
    name, seed = job
    with Sandbox() as sandbox:
        only = truth(LABELLED / name)["fails"]
        (task,) = examine(files_of(LABELLED / name), Settings(seed), sandbox, only=only).tasks
    if not task.failure:
        return f"MISSED: {job}"
    if mistake(task.failure) == MISTAKES[name]:
        return "named rightly"
    return f"NAMED WRONGLY: {job}" if task.failure.diagnosis else f"not named: {name}"


def seeds(work):
    """Each faulty submission is caught, and never misnamed, on the public seed and 20 others."""
    names = [name for name in MISTAKES if name in sys.argv] or MISTAKES  # or just those named
    with ProcessPoolExecutor() as pool:
        tally = Counter(pool.map(_diagnosis, [(name, s) for name in names for s in range(21)]))
    print(dict(tally))
    assert not any(outcome[0].isupper() for outcome in tally)


def load(work):
    """--jobs 1 and --jobs 8 agree while another process spins."""
    correct = work / "correct"
    for folder in LABELLED.glob("correct-*"):
        shutil.copytree(folder, correct / folder.name)

    def marks(folder, seed, jobs):
        out = work / f"{seed}-{jobs}"
        assert cli("batch", folder, "--out", out, "--seed", seed, "--jobs", jobs).returncode == 0
        with (out / "grades.csv").open(encoding="utf-8") as file:
            return [row[:12] for row in csv.reader(file)][1:]

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            assert marks(LABELLED, 0, 1) == marks(LABELLED, 0, 8)
            print("all the labelled submissions: the same marks", flush=True)
            for seed in range(1, 21):
                assert {row[2] for jobs in (1, 8) for row in marks(correct, seed, jobs)} == {"10"}
            print("the correct ones, over 20 seeds: full marks both ways")
        finally:
            other.kill()


def _lint(path):
    parsed = source.read("any.py", path.read_bytes(), sys.version_info[:2], 1 << 22)
    program = Program([parsed])
    violations(program.files["any"], program)
    return "not valid Python" if parsed.error else "linted"


def stdlib(work):
    """The rules read the whole standard library without crashing."""
    paths = Path(sysconfig.get_path("stdlib")).rglob("*.py")
    with ProcessPoolExecutor() as pool:
        own = [path for path in paths if "site-packages" not in path.parts]
        print(dict(Counter(pool.map(_lint, own, chunksize=10))))


if __name__ == "__main__":
    for part in (ties, plans, seeds, load, stdlib):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
