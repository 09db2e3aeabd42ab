"""`grader check --watch`. It polls, and runs each check as a process, as any system can."""

import os
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from grader.cli.main import main
from grader.common.errors import InputError
from grader.common.text import decode
from grader.intake.handin import own_work
from grader.reports.console import Console

_POLL_SECONDS = 0.04
Check = subprocess.Popen[bytes]


def watch(args: Namespace) -> int:
    """Check at once, and again at each save, until Ctrl-C. A check that is out of date is ended."""
    if args.format == "json":
        raise InputError(
            "--watch is for a person to read, so it cannot be used with --format json."
        )
    own_work(args.folder)  # a folder that is wrong from the start is an error
    console, command = Console(), _command(args)
    saved = _snapshot(args.folder, args.rubric)
    check = _prepared(command)
    while True:
        console.clear()
        print(console.paint(f"Checking at {time.strftime('%H:%M:%S')}", "dim"), flush=True)
        checked = saved
        try:
            _let_go(check)
            saved = _next_save(args, checked, unless_ended=check)
        finally:
            _end(check)
        check = _prepared(command)
        if saved == checked:
            print(console.paint("\nSave a file to check again. Ctrl-C stops.", "dim"), flush=True)
            saved = _next_save(args, checked)


def _prepared(command: list[str]) -> Check:
    """A check that loads the grader, and waits to be let go. It ends if this process does."""
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)


def _let_go(check: Check) -> None:
    assert check.stdin
    with suppress(OSError), check.stdin:  # if it has ended, the next save starts another
        check.stdin.write(b"go")


def _end(check: Check) -> None:
    check.kill()  # its janitor then ends its children
    check.wait()


def check_when_let_go() -> int:
    """What the process of one check runs. It loads the grader only while it has to wait."""
    heard: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=lambda: heard.put(os.read(0, 2)), daemon=True).start()
    with suppress(KeyboardInterrupt):
        for module in ("cli.check", "examine.submission", "examine.watching", "tutor.waiting"):
            if heard.empty():
                import_module(f"grader.{module}")
        if heard.empty():
            decode(b"The decoder loads most of itself on its first call.")
        if heard.get():
            return main()
    return 130


def _next_save(args: Namespace, checked: object, unless_ended: Check | None = None) -> object:
    """The files, once they differ from `checked` and have been written whole.

    If the check `unless_ended` ends first, the result is `checked` itself.
    """
    before = checked
    while True:
        time.sleep(_POLL_SECONDS)
        now = _snapshot(args.folder, args.rubric)
        if now == before != checked:
            return now
        before = now
        if unless_ended and unless_ended.poll() is not None:
            return checked


def _snapshot(folder: Path, rubric: Path | None) -> object:
    try:
        return own_work(folder).files, rubric and rubric.read_bytes()
    except (InputError, OSError) as error:  # some editors save by deleting and renaming
        return str(error)


def _command(args: Namespace) -> list[str]:
    options = [f"--task={task}" for task in args.task or ()]
    options += [] if args.seed is None else [f"--seed={args.seed}"]
    options += [f"--rubric={args.rubric}"] if args.rubric else []
    options += ["--fresh"] if args.fresh else []
    # Not `-m grader`, which would import any grader.py or json.py in the student's folder.
    home = str(Path(__file__).parents[2])
    program = (
        f"import sys; sys.path.append({home!r}); "
        "from grader.cli.watch import check_when_let_go; sys.exit(check_when_let_go())"
    )
    return [sys.executable, "-P", "-c", program, "check", *options, "--", str(args.folder)]
