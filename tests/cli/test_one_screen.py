"""The first message fits one screen, `--watch` obeys its keys, and an editor can follow a check."""

import json
import os
import re
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import GRADER, LABELLED, PLAIN, cli, edited, files_of, write_tree
from tests.support.running import ENDLESS, read_until, started

SOLVED = files_of(PLAIN)
SLIP = edited("knight1.py", "column < dim", "column <= dim", SOLVED)
WIDE = {**os.environ, "COLUMNS": "100"}
WHOLE_METHOD = """
def count_tours(dim, path):
    seen = list(path)
    total = 0
    while len(seen) < dim * dim:
        moves = legal_moves(dim, plist(seen), seen[-1])
        if not moves:
            return 0
        seen.append(moves.first)
    total += 1
    return total
"""


@pytest.mark.parametrize("sample", ["1b-coordinates-swapped", "3b-no-closure-check", None])
def test_a_whole_check_fits_100_by_30_with_its_command_and_prompt(tmp_path, sample):
    files = {**SOLVED, "knight1.py": SOLVED["knight1.py"] + WHOLE_METHOD.encode()}
    folder = LABELLED / sample if sample else write_tree(tmp_path, files)
    lines = cli("check", folder, env=WIDE).stdout.splitlines()
    assert any(line.startswith("Fix first") for line in lines)
    assert len(lines) <= 28
    assert max(map(len, lines)) <= 100


def test_missing_annotations_are_not_mentioned_while_the_code_fails(tmp_path):
    files = edited(
        "knight1.py", "is_legal(dim: int, path: Path, x: Pos)", "is_legal(dim, path, x)", SLIP
    )
    assert "annotation" not in cli("hint", "1a", write_tree(tmp_path, files)).stdout


def test_the_task_that_start_writes_reads_every_line_of_a_check(tmp_path):
    cli("start", tmp_path)
    [task] = json.loads((tmp_path / ".vscode" / "tasks.json").read_bytes())["tasks"]
    spare = b"\ndef spare() -> int:\n    kept = [1]\n    return kept\n"
    write_tree(tmp_path, {"knight1.py": SLIP["knight1.py"] + spare})
    matcher, command = task["problemMatcher"], [task["command"], *task["args"]]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as watch:
        said = read_until(watch, "Save a file")
        watch.kill()
    assert all(re.search(f"(?m){each}", said) for each in matcher["background"].values())
    found = re.findall(f"(?m){matcher['pattern']['regexp']}", said)
    source = (tmp_path / "knight1.py").read_text(encoding="utf-8").split("\n")
    underlined = {
        (source[int(line) - 1][int(start) - 1 : int(end) - 1], level, text[:8])
        for _, line, start, level, text, end in found
    }
    assert underlined == {
        ("return 0 <= column <= dim and 0 <= row < dim and x not in path", "error", "1a fails"),
        ("[1]", "warning", "The muta"),
        ("return kept", "warning", "Types: I"),
    }
    assert {file for file, *_ in found} == {"knight1.py"}


def test_debug_needs_no_task_so_that_an_editor_can_launch_it(tmp_path):
    files = edited("knight2.py", " is not None)", ")", SOLVED)
    assert "2a gets this call wrong" in cli("debug", write_tree(tmp_path, files)).stdout


def test_a_watch_that_is_killed_ends_its_check(tmp_path):
    folder = write_tree(tmp_path, ENDLESS)
    with started("check", "--watch", folder, "--rubric", folder / "slow.toml") as watch:
        read_until(watch, "1a")
        others = psutil.Process(watch.pid).children(recursive=True)
        watch.kill()
    assert others
    _, alive = psutil.wait_procs(others, timeout=15)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_each_key_of_a_watch_gives_its_own_screen(tmp_path):
    ours, theirs = os.openpty()
    command = [*GRADER, "check", "--watch", "--task", "1a", write_tree(tmp_path, SLIP)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def screen_after(key):
        os.write(ours, key)
        shown = b""
        while b"q: quit" not in shown:
            shown += os.read(ours, 4096)
        return shown.decode().rpartition("\x1b[2J")[2]

    with subprocess.Popen(command, env=WIDE | {"TERM": "xterm"}, **streams) as watch:
        try:
            assert "Mark: 0/1" in screen_after(b"")
            assert "+    return 0 <= column < dim" in screen_after(b"h")
            assert "____" in screen_after(b"xo")
            full = screen_after(b"f")
            assert "Fix first" in full and "Tried on" not in full
            assert "Mark: 0/1" in screen_after(b"c")
            time.sleep(0.1)
            os.write(ours, b"q")
            assert watch.wait(30) == 0
        finally:
            watch.kill()
