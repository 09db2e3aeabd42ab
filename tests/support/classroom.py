"""Runs `batch` in this process. Unless it is `real`, no code runs: a file states its mark."""

import csv
import html
import io
import json
import re
import zipfile
from contextlib import redirect_stderr, redirect_stdout

from grader.assignment.tasks import TASKS, covered
from grader.batch import run
from grader.cli import release
from grader.cli.main import main
from grader.common.digests import hashes
from grader.evidence.model import Behaviour, Evidence, Failure, Kind, Types
from grader.evidence.version import version
from grader.grading import executors
from tests.support import write_tree, zip_of

HEADER = "student,task,mark,adjustment,days,file,line,reason\n"
KEYS = ("Identifier", "ID", "Username", "OrgDefinedId", "Nombre de usuario")
GRADES = r"Grade$|Bewertung$|Knight"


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
    return Evidence(
        version=version(),
        seed=settings.seed,
        hashes=hashes(files),
        isolation="full",
        tasks=tuple(tasks),
        violations=(),
        types=Types("passed"),
    )


class Classroom:
    def __init__(self, home, monkeypatch, real=False):
        self.home, self.out, self.said = home, home / "results", ""
        self.may_fail = False
        if not real:
            monkeypatch.setattr(executors, "grade", pretend)
            monkeypatch.setattr(release, "cores", lambda: 1)
            monkeypatch.setattr(run, "isolation_notice", lambda settings: "")

    def batch(self, download, *options, **texts):
        """Run on a new download, or the last. Each of `texts` is a file for its own flag."""
        if download is not None:
            write_tree(self.home, {"download.zip": zip_of(download)})
        return self.again(self.home / "download.zip", *options, **texts)

    def again(self, *options, **texts):
        """Run on what the folder holds."""
        return self._run(["batch", *options, "--out", self.out, "--jobs", 1], texts)

    def release(self, *options, **texts):
        return self._run(["release", self.out, "--as", "tutor1", *options], texts)

    def _run(self, args, texts):
        for name, text in texts.items():
            write_tree(self.home, {name: text.encode()})
            args += [f"--{name.rstrip('2')}", self.home / name]
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            status = main(list(map(str, args)))
        self.said = " ".join(said.getvalue().split())
        assert status != 3 or self.may_fail, self.said
        return status

    def text(self, name):
        return (self.out / name).read_bytes().decode("utf-8-sig")

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.text(name))))

    @property
    def scores(self):
        return {row["id"]: row["score"] for row in self.table("grades.csv")}

    @property
    def record(self):
        return json.loads(self.text("batch.json"))

    def review(self, id_):
        return next(row["review"] for row in self.table("grades.csv") if row["id"] == id_)

    def decide(self, rows, name="tutor1"):
        """Add rows to a person's file of decisions."""
        path = self.out / "decisions" / f"{name}.csv"
        old = (
            path.read_bytes() if path.exists() else HEADER.replace("\n", ",by,when,note\n").encode()
        )
        write_tree(path.parent, {path.name: old + f"{rows}\n".encode()})

    def ways(self, id_):
        """The rows that the overview offers for a student's items, by each way's label."""
        found = re.findall(r'<p>([^\n]*?):(<br><code class="row">.*?)</p>', self.text("index.html"))
        rows = {
            html.unescape(label): html.unescape("\n".join(re.findall(r'"row">(.*?)</code>', code)))
            for label, code in found
            if f'"row">{id_},' in code
        }
        return rows

    def settle(self, id_, label):
        """Settle one item as the overview says, by the way whose label has these words."""
        ways = self.ways(id_)
        matching = [rows for said, rows in ways.items() if label in said]
        assert matching, list(ways)
        self.decide(matching[0])

    def send(self, *options, **texts):
        """Make a release. Gives the grade that it has for each row, by its number or login."""
        before = self.last_release
        assert self.release(*options, **texts) in (0, 1), self.said
        return self.uploaded() if self.last_release != before else {}

    @property
    def last_release(self):
        """The folder of the last release, or else where the first will be."""
        numbers = [int(path.name) for path in self.out.glob("releases/*")]
        return self.out / "releases" / str(max(numbers, default=0))

    def sent(self, name):
        """One of the last release's files, as text."""
        return self.text(self.last_release / name)

    def uploaded(self):
        """The grade that the last release has for each row."""
        grades = {}
        for path in self.last_release.glob("upload*.csv"):
            text = self.text(path)
            header, *rows = csv.reader(io.StringIO(text), delimiter=re.search(r"[,;\t]", text)[0])
            key = next(n for n, title in enumerate(header) if title in KEYS)
            grade = next(n for n, title in enumerate(header) if re.match(GRADES, title))
            grades |= {
                re.sub(r"^(Participant |Teilnehmer/in)", "", row[key]): row[grade]
                for row in rows
                if row[key]
            }
        return grades

    def feedback(self):
        """The entries of the last release's feedback.zip."""
        if not (self.last_release / "feedback.zip").exists():
            return {}
        with zipfile.ZipFile(self.last_release / "feedback.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def follow_the_steps(self, lms, number=None):
        """Give a model of an LMS each file of a release in order, and tick any box it names."""
        home = self.last_release.with_name(str(number)) if number else self.last_release
        for step in json.loads((home / "release.json").read_bytes())["steps"]:
            data = (home / step["file"]).read_bytes()
            if step["file"] == "feedback.zip":
                lms.upload_feedback(data)
            else:
                lms.upload_worksheet(data, "modified more recently" in step["instructions"])

    def files(self):
        """Every file of the folder but its cache and its lock."""
        found = {path.relative_to(self.out).as_posix(): path for path in self.out.rglob("*")}
        kept = (name for name in found if not name.startswith(("evidence", ".lock")))
        return {name: found[name].read_bytes() for name in kept if found[name].is_file()}

    def history(self, id_):
        rows = self.table("history.csv")
        return [(row["from"], row["to"], row["why"]) for row in rows if row["who"] == id_]
