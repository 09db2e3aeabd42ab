"""`grader check --watch`. It polls, and runs each command as a process, as any system can."""

import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from grader.cli.keys import Keys, keyboard
from grader.cli.main import main
from grader.common.errors import InputError
from grader.common.text import decode
from grader.intake.handin import own_work
from grader.reports.console import Console

_POLL_SECONDS = 0.04
_CHECK, _QUIT = "c", "q"
_KEYS = "h: hint   o: outline   f: full failure   c: check   q: quit"


def watch(args: Namespace) -> int:
    """Check at once, and again at each save. Whatever is running gives way to a save or a key."""
    if args.format == "json":
        raise InputError("--watch never ends, so it cannot be used with --format json.")
    own_work(args.folder)  # a folder that is wrong from the start is an error
    console, commands, saves = Console(), _commands(args), _Saves(args)
    running, key = _Command(), _CHECK
    with keyboard() if args.format == "text" else nullcontext() as keys:
        try:
            while key != _QUIT:
                console.clear()
                print(console.paint(f"Checking at {time.strftime('%H:%M:%S')}", "dim"), flush=True)
                running.let_go(commands[key])
                key = _next_key(saves, keys, commands, unless_ended=running)
                running.end()
                running = _Command()
                if not key:
                    ending = f"Save a file to check again. {_KEYS if keys else 'Ctrl-C stops.'}"
                    print(console.paint(ending, "dim"), end="" if keys else "\n", flush=True)
                    key = _next_key(saves, keys, commands)
        finally:
            running.end()
    print()
    return 0


def _commands(args: Namespace) -> dict[str, list[str]]:
    """The arguments for each key."""
    shared = [] if args.seed is None else [f"--seed={args.seed}"]
    shared += [f"--rubric={args.rubric}"] if args.rubric else []
    tasks, folder = args.task or [], str(args.folder.absolute())
    check = [*(f"--task={task}" for task in tasks), f"--format={args.format}"]
    check += ["--fresh"] if args.fresh else []
    subject = [*shared, "--", *(tasks if len(tasks) == 1 else []), folder]
    return {
        _CHECK: ["check", *check, *shared, "--", str(args.folder)],
        "h": ["hint", *subject],
        "o": ["hint", "--outline", *subject],
        "f": ["hint", "--no-search", *subject],
    }


class _Saves:
    """Tells when the files have changed, and have been written whole."""

    def __init__(self, args: Namespace) -> None:
        self._folder, self._rubric = args.folder, args.rubric
        self._checked = self._last = self._snapshot()

    def has_a_new_one(self) -> bool:
        before, self._last = self._last, self._snapshot()
        if self._last != before or self._last == self._checked:
            return False
        self._checked = self._last
        return True

    def _snapshot(self) -> object:
        try:
            return own_work(self._folder).files, self._rubric and self._rubric.read_bytes()
        except (InputError, OSError) as error:  # some editors save by deleting and renaming
            return str(error)


class _Command:
    """A process that loads the grader, and waits for its arguments. It ends if this one does."""

    def __init__(self) -> None:
        # Not `-m grader`, which would import any grader.py or json.py in the student's folder.
        home = str(Path(__file__).parents[2])
        program = (
            f"import sys; sys.path.append({home!r}); "
            "from grader.cli.watch import run_when_let_go; run_when_let_go()"
        )
        command = [sys.executable, "-P", "-c", program]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)

    def let_go(self, arguments: list[str]) -> None:
        assert self.process.stdin
        with suppress(OSError):  # if it has ended, the next save starts another
            self.process.stdin.write(f"{json.dumps(arguments)}\n".encode())

    def end(self) -> None:
        self.process.kill()  # its janitor then ends its children
        self.process.communicate()


def _next_key(
    saves: _Saves,
    keys: Keys | None,
    commands: dict[str, list[str]],
    unless_ended: _Command | None = None,
) -> str:
    """The next key that means something, where a save counts as a check. Nothing if it ends."""
    while True:
        time.sleep(_POLL_SECONDS)
        if saves.has_a_new_one():
            return _CHECK
        if keys and (key := keys().lower()) in (*commands, _QUIT):
            return key
        if unless_ended and unless_ended.process.poll() is not None:
            return ""


def run_when_let_go() -> None:
    """What the process of one command runs. It loads the grader only while it has to wait."""
    heard: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        while message := os.read(0, 1 << 16):
            heard.put(message)
        os._exit(130)  # the watch has ended, in whatever way

    Thread(target=listen, daemon=True).start()
    with suppress(KeyboardInterrupt):
        for module in ("cli.check", "examine.submission", "examine.watching", "tutor.waiting"):
            if heard.empty():
                import_module(f"grader.{module}")
        if heard.empty():
            decode(b"The decoder loads most of itself on its first call.")
        main(json.loads(heard.get()))
