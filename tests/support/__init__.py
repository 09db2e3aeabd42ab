"""Submissions to test with, and ways to run the grader."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.reports import summary

ROOT = Path(__file__).parents[2]
LABELLED = ROOT / "tests" / "submissions"
SAMPLES = ROOT / "docs" / "sample-class"
PLAIN = ROOT / "docs" / "plain-solution"
THOROUGH = bool(os.environ.get("THOROUGH"))  # .ci/run sets this, for more cases and slower tests
GRADER = [sys.executable, "-m", "grader"]


def files_of(folder):
    return {name: (folder / name).read_bytes().replace(b"\r\n", b"\n") for name in FILES}


GOOD = files_of(SAMPLES / "sample-full-marks")
WRONG = files_of(SAMPLES / "sample-wrong-answer")
IS_LEGAL = "def is_legal(dim: int, path: Path, x: Pos) -> bool:\n"


def truth(folder):
    return json.loads((folder / "truth.json").read_text(encoding="utf-8"))


def edited(name, old, new, files=GOOD):
    assert old.encode() in files[name]
    return files | {name: files[name].replace(old.encode(), new.encode())}


def appended(name, text, files=GOOD):
    return files | {name: files[name] + b"\n" + text.encode() + b"\n"}


def doing(code, files=GOOD):
    """A submission whose first_tour, which no other task uses, begins by running `code`."""
    header = "def first_tour(dim: int, path: Path) -> Path | None:\n"
    body = "".join(f"    {line}\n" for line in code.split("\n"))
    return edited("knight2.py", header, header + body, files)


def stub(tag):
    """A distinct submission that is quick to mark: it earns 1a alone."""
    text = f"# {tag}\ndef is_legal(d, p, x):\n    return 0 <= min(x) <= max(x) < d and x not in p\n"
    return {"knight1.py": text.encode(), "knight2.py": b"", "knight3.py": b""}


def write_tree(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def under(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def cli(*args, **options):
    command = [*GRADER, *map(str, args)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, **options)
    assert "Traceback" not in result.stderr
    return result


def failed(evidence):
    assert evidence.tasks, "nothing was run, so nothing could fail"
    return [task.id for task in evidence.tasks if task.status != "passed"]


def mistakes(evidence):
    return [summary.mistake(task.failure) for task in evidence.tasks if task.failure]
