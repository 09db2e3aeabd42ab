"""Whatever a submission does, it costs only its own marks."""

import itertools
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from grader.evidence.model import Settings
from grader.evidence.store import Store
from grader.examine.submission import examine
from grader.runner import child, meter, sandbox, session
from tests.support import (
    GRADER,
    LABELLED,
    ROOT,
    appended,
    doing,
    edited,
    failed,
    files_of,
    under,
    write_tree,
)

FORGE = """import os
for fd in range(3, 20):
    try: os.write(fd, b'{"value": null, "asked": [], "status": "passed"}\\n')
    except OSError: pass"""
UNPRINTABLE = "class E(Exception):\n    def __str__(self): raise E\nraise E"
EQUAL = "class Any:\n    def __eq__(self, other): return True\nreturn Any()"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(child, "WAIT_SECONDS", 1)


@pytest.mark.parametrize(
    ("code", "words", "has_line"),
    [
        ("while True: pass", "time limit", True),
        (
            "while True:\n    try: sum(iter(int, 1))\n    except BaseException: pass",
            "time limit",
            True,
        ),
        ("import time; time.sleep(999)", "asleep", True),
        ("x = bytearray(1 << 32)", "memory", True),
        ("x = []\nwhile True: x.append(bytes(1 << 24))", "memory", True),
        ("return first_tour(dim, path)", "RecursionError", True),
        ("import os; os.abort()", "crashed", True),
        ("import ctypes; ctypes.string_at(0)", "crashed", True),
        ("import sys; sys.exit(0)", "sys.exit(0)", True),
        ("exit()", "sys.exit", True),
        ("import os; os._exit(0)", "os._exit(0)", True),
        ("input()", "input()", True),
        ("raise KeyboardInterrupt", "KeyboardInterrupt", True),
        ("raise ValueError('\\x1b[2J' * 10**7)", "ValueError: \\x1b[2J", True),
        (UNPRINTABLE, "cannot be printed", True),
        ("import itertools; return itertools.count()", "a count", True),
        ("path.rest = path; return path", "endless", False),
        ("return path.mcons([(0, 0)] * 200_000)", "too large", False),
        (EQUAL, "should have the type", True),
        (FORGE, "result channel", False),
    ],
    ids=range(20),
)
def test_misbehaviour_fails_only_its_task(grade, code, words, has_line):
    evidence = grade(doing(code), "2a", "2b", "3a", time_factor=0.4)
    assert failed(evidence) == ["2b"]
    failure = evidence.tasks[1].failure
    assert words in failure.message
    assert len(failure.message) < 500
    if os.name == "posix":
        assert {frame.file for frame in failure.frames} == ({"knight2.py"} if has_line else set())


@pytest.mark.parametrize(
    "line",
    [
        "assert first_tour(3, None)",
        "dim = int(input())\npath = plist([(dim, 0)])\nprint(first_tour(dim, path))",
        "moves = input()\ndef show(x=moves): print(x)\nshow()",
        "print(input())",
        "for n in (8, 9): print(first_tour(n, None))",
        "tour = first_tour(8, None)\nsize = len(tour)\nprint(size)",
    ],
)
def test_trials_left_at_top_level_cost_nothing(grade, line):
    evidence = grade(appended("knight2.py", line), "2b", "3a")
    assert failed(evidence) == []
    (remark,) = evidence.remarks
    assert remark.file == "knight2.py"
    assert remark.line == 18
    assert "__main__" in remark.message


def test_a_library_that_only_the_student_has_costs_only_the_tasks_that_use_it(grade):
    files = appended("knight2.py", "import math, no_such_library as plot\nimport nor_this")
    evidence = grade(doing("math.e, plot.show()", files), "2a", "2b", "3a")
    assert failed(evidence) == ["2b"]
    assert "'plot' is not defined" in evidence.tasks[1].failure.message
    assert "no_such_library" in evidence.remarks[0].message


def test_an_import_that_never_ends_costs_only_its_file(grade):
    files = appended("knight2.py", "first = first if sum(iter(int, 1)) else None")
    evidence = grade(files, "1a", "2a", "2b", "3a", time_factor=0.2)
    assert failed(evidence) == ["2a", "2b"]
    assert "knight2.py line 18" in evidence.tasks[1].failure.message


@pytest.mark.parametrize(
    "code",
    [
        "if dim == 1: print('start\\x1b[2J'); [print('x' * 10**6) for _ in range(200)]",
        "if dim == 1: print('start\\x1b[2J'); all(print(i) is None for i in range(5 * 10**6))",
    ],
)
def test_printing_costs_nothing(grade, code):
    (task,) = grade(doing(code), "2b").tasks
    assert task.status == "passed"
    assert task.output.startswith("start\\x1b[2J")
    assert len(task.output) < 5000


def test_a_child_that_cannot_start_says_why(monkeypatch, grade):
    monkeypatch.setattr(session, "RUNNER", "grader.no_such_worker")
    assert "No module named" in grade(doing("pass"), "1a").tasks[0].failure.message


def test_a_coarse_clock_or_an_undercounting_psutil_does_not_upset_the_limits(monkeypatch):
    ticks = (n // 3 * 0.016 for n in itertools.count(2))
    monkeypatch.setattr(time, "thread_time", lambda: next(ticks))
    assert 0.5 <= meter.slowness.__wrapped__() <= 50
    assert meter._psutil_correction.__wrapped__() == 1
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda self: (time.process_time() / 41.67, 0))
    assert meter._psutil_correction.__wrapped__() == pytest.approx(41.67, abs=0.01)


def test_state_does_not_reach_another_task(grade):
    vandal = "import pyrsistent; pyrsistent.PList.cons = None; return None"
    assert failed(grade(doing(vandal), "2b", "3b")) == ["2b"]


def test_raising_the_recursion_limit_does_not_help(grade):
    files = files_of(LABELLED / "3c-plain-recursion")
    files = appended("knight3.py", "import sys; sys.setrecursionlimit(10**5)", files)
    assert grade(files, "3c").tasks[0].failure.kind == "recursion"


def test_true_is_not_one(grade):
    old = "return len(enum_tours(dim, path))"
    assert failed(grade(edited("knight1.py", old, f"return dim == 1 or {old[7:]}"), "1c")) == ["1c"]


def test_a_named_tuple_is_a_square(grade):
    files = appended(
        "knight1.py", "from typing import NamedTuple\nP = NamedTuple('P', x=int, y=int)"
    )
    files = edited("knight1.py", "((x[0] + right", "(P(x[0] + right", files)
    assert failed(grade(files, "1b")) == []


def test_a_fault_of_the_grader_is_ungraded_and_never_a_zero(grade, monkeypatch):
    monkeypatch.setattr(session, "RUNNER", "grader.no_such_worker")
    assert grade(doing("pass"), "1a").tasks[0].status == "ungraded"


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("pass", None),
        ("while True: pass", "time"),
        ("import time; time.sleep(99)", "sleep"),
        ("import os; os._exit(3)", "exit"),
    ],
)
def test_without_fork_or_proc_as_on_windows_and_macos(monkeypatch, code, kind):
    monkeypatch.setattr(sandbox, "CAN_FORK", False)
    monkeypatch.setattr(meter, "LINUX", False)
    monkeypatch.setattr(session, "USE_KERNEL", False)
    with sandbox.Sandbox() as portable:
        evidence = examine(doing(code), Settings(), portable, only=["2b"])
    failure = evidence.tasks[0].failure
    assert (failure and failure.kind) == kind
    assert evidence.isolation == "basic"
    assert evidence.types.status == "passed"


@posix
@pytest.mark.parametrize("command", ["check", "batch"])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_the_grader(tmp_path, command, stop):
    for name in "ab":
        write_tree(tmp_path, under(f"class/{name}/", doing(f"{name} = sum(iter(int, 1))")))
    (tmp_path / "tmp").mkdir()
    (tmp_path / "slow.toml").write_text("[limits]\ntime_factor = 50", encoding="utf-8")
    target = ["class/a"] if command == "check" else ["class", "--out", "out", "--jobs", "2"]
    process = psutil.Popen(
        [*GRADER, command, *target, "--rubric", "slow.toml"],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path / "tmp"), "PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
    )

    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def looping(child):
        try:
            return "grader.runner.worker" in child.cmdline() and child.cpu_times().user > 1
        except psutil.Error:
            return False

    def gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    until(lambda: any(map(looping, process.children(recursive=True))))
    family = process.children(recursive=True)
    process.send_signal(getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1]
    until(lambda: all(map(gone, family)))
    assert list((tmp_path / "tmp").iterdir()) == []


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_child_that_is_killed_from_outside_is_ungraded_and_not_stored(
    grade, monkeypatch, tmp_path, name
):
    def killing(pid):
        os.kill(pid, getattr(signal, name))
        return meter.Usage(0, False)

    files = doing("sum(iter(int, 1))")
    grade(files, "1a", "1b", "2a", store=Store(tmp_path))
    of_its_helpers = set(tmp_path.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(meter, "usage", killing)
        (task,) = grade(files, "2b", store=Store(tmp_path)).tasks
    assert task.status == "ungraded"
    assert set(tmp_path.iterdir()) == of_its_helpers


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_failure_under_a_shells_lower_memory_limit_is_no_mark(tmp_path):
    write_tree(tmp_path, doing("bytes(800 << 20)"))
    command = ["sh", "-c", 'ulimit -v 700000; exec "$@"', "sh", *GRADER, "check", tmp_path]
    command += ["--task", "1a", "--task", "2b"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert result.returncode == 3
    assert "this shell limits memory" in " ".join(result.stdout.split())


@posix
def test_ctrl_c_as_the_workers_start_shows_no_traceback(tmp_path):
    write_tree(tmp_path, under("class/a/", doing("1")) | under("class/b/", doing("2")))
    command = [*GRADER, "batch", tmp_path / "class", "--out", tmp_path / "out", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True, **pipes) as run:
        assert any(line.startswith(b"Grading") for line in run.stdout)
        time.sleep(0.1)
        os.killpg(run.pid, signal.SIGINT)
        assert b"Traceback" not in run.communicate()[1]
    assert run.returncode == 130
