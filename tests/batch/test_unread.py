"""If work was handed in and not read, the mark waits. These run the students' code."""

import json

import pytest

from grader.common.digests import sha256
from tests.support import GOOD, ROOT, under, write_tree
from tests.support.classroom import Classroom

ONE, TWO, _ = GOOD.values()
STARTER = (ROOT / "grader/assignment/starter/knight2.py").read_bytes()
RUBRIC = '[course]\ntasks = ["1a", "2a"]'
ALONE = TWO.replace(b"from knight1", b"# from knight1")
WITH_A_HELPER = b"from knight1 import helper\n" + TWO.replace(
    b"    return next", b"    return helper"
)


def notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": [code.decode()]}]}).encode()


def attempt(who, minute, files):
    prefix = f"CW_{who}_attempt_2026-03-09-15-{minute}-00"
    return under(f"{prefix}_", files) | {f"{prefix}.txt": b"Comments: Sorry"}


# For each student: what they hand in, what is named, and the way that gives them both marks.
WAITING = {
    "notebook": ({"knight1.py": ONE, "w.ipynb": notebook(TWO)}, "w.ipynb", "Mark w.ipynb"),
    "disguised": ({"knight1.py": ONE, "knight2.py": notebook(TWO)}, "a notebook", "Mark knight2"),
    "renamed": ({"knight1.py": ONE, "second.py": TWO}, "second.py", "Mark second.py"),
    "together": ({"knight1.py": ONE + ALONE}, "knight1.py may hold 2a", "as knight2.py"),
    "beside": (
        {"knight1.py": ONE, "knight2.py": STARTER, "src/knight2.py": TWO},
        "src/knight2.py",
        "Mark src",
    ),
    "rivals": (GOOD | {"knight2 (2).py": b"old"}, "either could be", "Mark knight2.py"),
    "pdf": ({"knight1.py": ONE, "Part 2.pdf": b"%PDF"}, "Part 2.pdf", None),
    "essay": ({"essay.docx": b"PK\0"}, "essay.docx", None),
    "archive": ({"knight1.py": ONE, "rest.rar": b"Rar!"}, "rest.rar", None),
    "helper": ({"knight2.py": WITH_A_HELPER}, "imports knight1.py", None),
}
AT_ONCE = {
    "one": {"knight1.py": ONE},
    "report": {"knight1.py": ONE, "report.pdf": b"%PDF", "README.md": b"Part 1 only"},
    "starter": {"knight1.py": ONE, "knight2.py": STARTER, "old/backup.py": STARTER},
}


@pytest.fixture
def real(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch, real=True)


def test_work_in_the_wrong_place_waits_and_part_1_alone_does_not(real):
    everyone = {id_: files for id_, (files, _, _) in WAITING.items()} | AT_ONCE
    download = {f"{id_}/{name}": d for id_, files in everyone.items() for name, d in files.items()}
    assert real.batch(download, rubric=RUBRIC) == 1
    assert real.scores == dict.fromkeys(WAITING, "") | dict.fromkeys(AT_ONCE, "1")
    assert real.files()["unread/pdf/Part 2.pdf"] == b"%PDF"
    for id_, (_, named, way) in WAITING.items():
        assert named in real.review(id_)
        real.settle(id_, way or "This is right")
    assert real.again() == 0
    for id_, (_, _, way) in WAITING.items():
        assert real.review(id_) == ""
        assert not way or real.scores[id_] == "2", id_
    assert "chose your second.py to be marked as knight2.py" in real.text("reports/renamed.html")


def test_an_earlier_attempt_is_offered_and_keeps_its_own_time(real):
    both = {"knight1.py": ONE, "knight2.py": TWO}
    download = attempt("comment", 10, both) | attempt("comment", 50, {})
    download |= attempt("pdf", 10, both) | attempt("pdf", 50, {"cover.pdf": b"%PDF"})
    download |= attempt("split", 10, {"knight1.py": ONE}) | attempt(
        "split", 20, {"knight2.py": TWO}
    )
    real.batch(
        download, rubric=f"{RUBRIC}\ndue = 2026-03-09T15:30:00\n[late]\npercent_per_day = 50"
    )
    assert set(real.scores.values()) == {""}
    for id_ in real.scores:
        real.settle(id_, "Take only" if id_ == "split" else "Mark the attempt")
    real.again()
    assert real.scores == {"comment": "2", "pdf": "2", "split": "2"}


def test_a_copy_of_a_students_own_file_is_not_called_the_instructors(real):
    real.batch(under("a/", GOOD | {"knight2 (2).py": b"old"}) | {"b/w.rar": b""}, rubric=RUBRIC)
    write_tree(real.out, {"corrections/a/knight2.py": TWO} | under("corrections/b/", GOOD))
    real.again()
    assert real.scores == {"a": "2", "b": "2"}
    assert "unchanged" in real.text("reports/a.html")
    assert not any("are theirs" in real.text(f"reports/{id_}.html") for id_ in "ab")


def test_an_imported_file_under_another_name_is_offered_though_it_carries_no_marks(real):
    files = {"a/knight2.py": WITH_A_HELPER, "a/knight1.ipynb": notebook(ONE + b"helper = next")}
    assert real.batch(files, rubric='[course]\ntasks = ["2a"]') == 1
    assert "imports knight1.py" in real.review("a")
    real.settle("a", "as knight1.py")
    assert real.again() == 0 and real.scores == {"a": "1"}


def test_a_file_that_was_chosen_is_not_asked_about_again(real):
    real.batch({"a/first.py": ONE + ALONE}, rubric=RUBRIC)
    real.decide(f"a,use {sha256(ONE + ALONE)[:12]},,,,knight1.py,,Misnamed")
    real.again()
    assert real.scores == {"a": "1"} and real.review("a") == "Not handed in: knight2.py."
