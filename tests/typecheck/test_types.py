import json
import shutil
import subprocess

import pytest

from grader.assignment.tasks import TASKS
from grader.evidence.model import Settings
from grader.examine.submission import read
from grader.typecheck import check
from grader.typecheck.check import check_types
from tests.support import GOOD, GRADER, IS_LEGAL, ROOT, appended, cli, edited, write_tree

BAD = appended("knight1.py", "def f() -> int:\n    return 'text'")


@pytest.fixture
def findings(sandbox):
    def run(files, scale=1, tasks=TASKS):
        types = check_types(sandbox, read(files, Settings()).sources, tasks, (3, 11), scale)
        return " ".join(finding.message for finding in types.findings)

    return run


def prefixed(line, files=BAD):
    return files | {"knight1.py": line.encode() + b"\n" + files["knight1.py"]}


@pytest.mark.parametrize(
    "code",
    [
        "from toolz import curry, pipe\n@curry\ndef f(a: int) -> int:\n return pipe(a, abs)",
        "from toolz.curried import *\ndef f(a: Path) -> int:\n    return pipe(a, count)",
        "import toolz  # type: ignore\ndef f(a: Path) -> Pos:\n return toolz.first(a)",
        "from toolz import memoize\n@memoize\ndef f(a: int) -> int:\n    return a",
        "from typing import Any, TYPE_CHECKING\nif TYPE_CHECKING:\n    X = Any",
    ],
)
def test_nobody_is_blamed_for_toolz_or_for_plain_typing(findings, code):
    assert findings(appended("knight1.py", code)) == ""


@pytest.mark.parametrize(
    "files",
    [
        BAD,
        prefixed("# mypy: ignore-errors"),
        prefixed('"""\n# mypy: ignore-errors\n"""'),
        prefixed("# type: ignore"),
        prefixed("# coding: utf-7\n# +AAoAIw- mypy: ignore-errors"),
        edited("knight1.py", "'text'", "'text'  # type: ignore", BAD),
    ],
    ids=range(6),
)
def test_comments_cannot_silence_it(findings, files):
    assert "Incompatible return value" in findings(files)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (
            "def is_legal(dim: int, path: Path, x: Pos) -> object:",
            "`is_legal` should have the type",
        ),
        (
            "import typing\nP = typing.Any\ndef is_legal(dim: int, path: P, x: Pos) -> bool:",
            "`is_legal`",
        ),
        (f"from typing import no_type_check as n\n@n\n{IS_LEGAL}", "no_type_check"),
        (f"import typing\nif not typing.TYPE_CHECKING:\n  def g(): 1\n{IS_LEGAL}", "one side"),
    ],
)
def test_signatures_and_evasions_are_reported(findings, header, words):
    assert words in findings(edited("knight1.py", IS_LEGAL, header + "\n"))


def test_it_has_a_time_limit(findings):
    assert findings(GOOD) == ""
    many = "".join(f"def f{i}(a: int) -> int: return max(a, sum((a, 1)))\n" for i in range(4000))
    assert "time limit" in findings(appended("knight1.py", many), scale=0.001)


def test_files_beside_the_submission_have_no_say_and_a_rubric_can_give_marks(tmp_path):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    extras = {"mypy.ini": b"[mypy]\nignore_errors = True\nplugins = plug.py", "knight1.pyi": b""}
    extras |= {"plug.py": planted, "mypy.py": planted, "r.toml": b"[marks]\ntypes = 2"}
    write_tree(tmp_path, BAD | extras)
    result = cli("check", tmp_path, "--format", "json", "--rubric", tmp_path / "r.toml")
    report = json.loads(result.stdout)
    assert report["score"] == 10
    assert report["max_score"] == 12
    assert report["types"]["status"] == "failed"
    assert not (tmp_path / "ran").exists()


def test_toolz_hides_no_undefined_name(findings):
    for line in ("from toolz import pipe", "from toolz.curried import *"):
        files = appended("knight1.py", f"{line}\ndef f() -> int:\n    return pipe(nowhere, abs)")
        assert findings(files) == 'Name "nowhere" is not defined'


def test_a_syntax_error_is_the_only_finding_in_the_files_that_import_it(findings):
    said = findings(appended("knight1.py", "def broken(:"))
    assert said == "Syntax error in knight1.py: invalid syntax."


def test_only_what_the_hand_in_covers_is_checked(findings):
    files = edited("knight1.py", "return len(enum_tours(dim, path))", "return 'many'")
    assert findings({"knight1.py": files["knight1.py"]}, tasks=["1a", "1b"]) == ""
    assert "return value" in findings(files, tasks=["1c"])


def test_a_damaged_cache_is_rebuilt(findings, sandbox, tmp_path, monkeypatch):
    assert findings(GOOD) == ""
    copy = shutil.copytree(check._cache_folder(sandbox, "3.11"), tmp_path / "cache")
    monkeypatch.setattr(check, "_cache_folder", lambda *args: copy)
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        path.write_bytes(b"damaged" * 100)
    assert findings(BAD).startswith("Incompatible return value")


def test_the_grader_may_be_installed_under_a_comma(tmp_path):
    home = tmp_path / "Sample, Ann"
    shutil.copytree(ROOT / "grader", home / "grader")
    said = subprocess.check_output([*GRADER, "check", ROOT, "--task", "1a", "--fresh"], cwd=home)
    assert said.split()[-3:] == [b"passed", b"Mark:", b"1/1"]
