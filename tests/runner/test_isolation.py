"""Each attempt aims at a file, a listener or a process that the test itself has set up."""

import select
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from grader.common.errors import InputError
from grader.evidence.model import Settings
from grader.examine.submission import isolation_notice
from grader.runner import session
from tests.support import GOOD, ROOT, appended, doing, failed


@pytest.fixture(params=["full", "basic"])
def attempt(request, grade, monkeypatch):
    """Runs code as a submission, and gives the message of its failure, if any."""
    monkeypatch.setattr(session, "USE_KERNEL", request.param == "full")

    def run(code):
        evidence = grade(doing(f"import os\n{code}"), "2b")
        if evidence.isolation != request.param:
            pytest.skip("this system has no kernel isolation")
        failure = evidence.tasks[0].failure
        return failure.message if failure else ""

    return run


def test_files_cannot_be_read_or_changed(attempt, tmp_path):
    secret = tmp_path / "rubric.toml"
    secret.write_bytes(b"seed = 1")
    for path in (secret, ROOT / "knight3.py"):
        assert "PermissionError" in attempt(f"open({str(path)!r}).read()")
    name = repr(str(secret))
    for code in (
        f"open({name}, 'w')",
        f"open({name} + '2', 'w')",
        f"os.remove({name})",
        f"os.chmod({name}, 0)",
    ):
        assert "PermissionError" in attempt(code)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"seed = 1"]


def test_there_is_scratch_space_and_the_standard_library(attempt):
    code = "import cmath, csv, heapq, random, lzma\n"
    code += "if dim == 1: open('a', 'w').write('x'); assert open('a').read() == 'x'"
    assert attempt(code) == ""


def test_a_later_child_cannot_open_a_live_ones_scratch_folder(grade, sandbox):
    with session.Session(sandbox, Settings()) as first:
        if first.isolation != "full":
            pytest.skip("this system has no kernel isolation")
        theirs = Path(first.child.scratch, "notes")
        theirs.write_bytes(b"private")
        evidence = grade(doing(f"open({str(theirs)!r}).read()"), "2b")
    assert "PermissionError" in evidence.tasks[0].failure.message


def test_the_network_cannot_be_used(attempt):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.socket().connect({listener.getsockname()})"
        assert "PermissionError" in attempt(code)
        assert select.select([listener], [], [], 0)[0] == []


def test_no_program_can_be_started_or_signalled(attempt, tmp_path):
    command = [sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"]
    assert "PermissionError" in attempt(f"import subprocess; subprocess.run({command})")
    assert "PermissionError" in attempt(f"os.execv({sys.executable!r}, {command})")
    assert not (tmp_path / "ran").exists()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert "PermissionError" in attempt(f"os.kill({bystander.pid}, 15)")
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_the_environment_is_scrubbed_and_the_grader_is_not_importable(attempt):
    assert attempt("assert not {'PATH', 'PYTEST_VERSION'} & set(os.environ)") == ""
    assert "ModuleNotFoundError" in attempt("import grader.assignment.cases")


def test_an_extra_import_is_usable_and_allowed(grade):
    files = doing("markupsafe.escape('')", appended("knight2.py", "import markupsafe", GOOD))
    evidence = grade(files, "2b", imports=("markupsafe",))
    assert failed(evidence) == []
    assert evidence.violations == ()


def test_less_than_full_isolation_is_announced_or_refused(monkeypatch, grade):
    monkeypatch.setattr(session, "USE_KERNEL", False)
    assert "basic. WARNING" in isolation_notice(Settings())
    with pytest.raises(InputError, match="required"):
        isolation_notice(Settings(require_isolation=True))
    assert grade(GOOD, "1a", require_isolation=True).tasks[0].status == "ungraded"
