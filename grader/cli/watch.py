"""`grader check --watch`. It polls, and runs each check as a process, as any system can."""

import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path

from grader.common.errors import InputError
from grader.intake.handin import own_work
from grader.reports.console import Console

_POLL_SECONDS = 0.04


def watch(args: Namespace) -> int:
    """Check at once, and again at each save, until Ctrl-C. A check that is out of date is ended."""
    if args.format == "json":
        raise InputError(
            "--watch is for a person to read, so it cannot be used with --format json."
        )
    own_work(args.folder)  # a folder that is wrong from the start is an error
    console, command = Console(), _command(args)
    checked = _snapshot(args.folder, args.rubric)
    fresh = ["--fresh"] if args.fresh else []
    while True:
        console.clear()
        print(console.paint(f"Checking at {time.strftime('%H:%M:%S')}", "dim"), flush=True)
        with subprocess.Popen([*command, *fresh]) as check:
            try:
                checked = _next_save(args, checked, check, console)
            finally:
                check.kill()  # its janitor then ends its children


def _next_save(
    args: Namespace, checked: object, check: "subprocess.Popen[bytes]", console: Console
) -> object:
    """Wait until the files differ from `checked`, and have been written whole."""
    before, finished = checked, False
    while True:
        time.sleep(_POLL_SECONDS)
        now = _snapshot(args.folder, args.rubric)
        if now == before != checked:
            return now
        before = now
        if not finished and check.poll() is not None:
            finished = True
            print(console.paint("\nSave a file to check again. Ctrl-C stops.", "dim"), flush=True)


def _snapshot(folder: Path, rubric: Path | None) -> object:
    try:
        return own_work(folder).files, rubric and rubric.read_bytes()
    except (InputError, OSError) as error:  # some editors save by deleting and renaming
        return str(error)


def _command(args: Namespace) -> list[str]:
    options = [f"--task={task}" for task in args.task or ()]
    options += [] if args.seed is None else [f"--seed={args.seed}"]
    options += [f"--rubric={args.rubric}"] if args.rubric else []
    # Not `-m grader`, which would import any grader.py or json.py in the student's folder.
    home = str(Path(__file__).parents[2])
    program = (
        f"import sys; sys.path.append({home!r}); import grader.cli.main as m; sys.exit(m.main())"
    )
    return [sys.executable, "-P", "-c", program, "check", *options, "--", str(args.folder)]
