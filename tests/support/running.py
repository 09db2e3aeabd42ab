"""Commands that a test talks to while they run."""

import subprocess

from tests.support import GRADER, ROOT, doing


def started(*args):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*GRADER, *map(str, args)], cwd=ROOT, **options)


def read_until(process, words):
    lines = [process.stdout.readline()]
    while words not in lines[-1]:
        assert lines[-1], f"it ended without saying {words}"
        lines.append(process.stdout.readline())
    return "".join(lines)


ENDLESS = doing("sum(iter(int, 1))") | {"slow.toml": b"[limits]\ntime_factor = 100"}
