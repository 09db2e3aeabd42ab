"""Runs `batch` in this process. Unless it is `real`, no code runs: a file states its mark."""

import csv
import io
import re
from contextlib import redirect_stderr, redirect_stdout

from grader.assignment.tasks import TASKS, covered
from grader.batch import executors, run
from grader.cli.main import main
from grader.model import Behaviour, Evidence, Failure, Kind, Types
from grader.version import hashes
from tests.support import write_tree, zip_of


def worth(marks, tag=""):
    """A submission that the pretend grading gives so many marks out of ten."""
    return {
        "knight1.py": f"MARKS = {marks}  # {tag}\n".encode(),
        "knight2.py": b"",
        "knight3.py": b"",
    }


def pretend(files, settings, *rest):
    found = re.search(rb"MARKS = (\d+)", files.get("knight1.py", b""))
    left, passed = int(found[1]) if found else 0, set()
    for task in sorted(TASKS.values(), key=lambda task: -task.marks):
        if task.marks <= left:
            left -= task.marks
            passed.add(task.id)
    wrong = Failure(Kind.WRONG, "It is wrong.")
    tasks = (
        Behaviour(t, "passed") if t in passed else Behaviour(t, "failed", wrong)
        for t in covered(settings)
    )
    return Evidence("", settings.seed, hashes(files), "full", tuple(tasks), (), Types("passed"))


class Classroom:
    def __init__(self, home, monkeypatch, real=False):
        self.home, self.out, self.said = home, home / "results", ""
        if not real:
            monkeypatch.setattr(executors, "grade", pretend)
            monkeypatch.setattr(run, "isolation_notice", lambda settings: "")

    def batch(self, download, *options, **texts):
        """Run on a new download, or the last. Each of `texts` is a file for its own flag."""
        if download is not None:
            write_tree(self.home, {"download.zip": zip_of(download)})
        args = ["batch", self.home / "download.zip", "--out", self.out, "--jobs", 1, *options]
        for name, text in texts.items():
            write_tree(self.home, {name: text.encode()})
            args += [f"--{name.rstrip('2')}", self.home / name]
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            status = main(list(map(str, args)))
        self.said = " ".join(said.getvalue().split())
        assert status != 3, self.said
        return status

    def text(self, name):
        return (self.out / name).read_bytes().decode("utf-8-sig")

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.text(name))))

    @property
    def scores(self):
        return {row["id"]: row["score"] for row in self.table("grades.csv")}

    def review(self, id_):
        return next(row["review"] for row in self.table("grades.csv") if row["id"] == id_)

    def history(self, id_):
        rows = self.table("history.csv")
        return [(row["from"], row["to"], row["why"]) for row in rows if row["who"] == id_]
