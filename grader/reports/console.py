"""The terminal itself: its width, its colours and a line of progress."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import Self, TextIO

from grader.common.text import harmless

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def _is_screen(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def fill(text: str, width: int, hang: int = 0, break_long_words: bool = True) -> list[str]:
    """`text` in lines of `width`, never broken inside a square or inside quoted code that fits.

    >>> fill("Go to (10, 2), then `grader debug 1b`", 18)
    ['Go to (10, 2),', 'then', '`grader debug 1b`']
    """

    def glued(found: re.Match[str]) -> str:
        return found[0].replace(" ", "\0") if len(found[0]) < width - hang else found[0]

    whole = re.sub(r"`[^`]+`|\(-?\d+, -?\d+\)", glued, text)
    lines = textwrap.wrap(
        whole,
        width,
        subsequent_indent=" " * hang,
        break_long_words=break_long_words,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


class Console:
    """How to lay out and colour standard output."""

    def __init__(self, width: int | None = None) -> None:
        """With a `width`, it lays out plain text for a file instead."""
        self.colour = _is_screen(sys.stdout) and not os.environ.get("NO_COLOR") and not width
        self.columns = width or max(shutil.get_terminal_size().columns, 24)
        self.width = min(self.columns, 100)
        self.fitted = bool(width) or sys.stdout.isatty()  # or a program may want a finding a line
        if not width and _is_screen(sys.stdout) and sys.platform == "win32":
            os.system("")  # makes the older Windows console obey colour codes

    def clear(self) -> None:
        """Start again at the top of the screen. Anywhere else, leave a blank line."""
        print("\x1b[H\x1b[2J" if _is_screen(sys.stdout) else "", end="" if self.fitted else "\n")

    def paint(self, text: str, style: str) -> str:
        """`text` in a style, if colour is wanted."""
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and style else text

    def wrap(self, text: str, style: str = "", indent: str = "", hang: int = 0) -> list[str]:
        """`text` as harmless lines that fit. Later lines are indented by `hang` more."""
        lines = fill(harmless(text), self.width - len(indent), hang)
        return [self.paint(indent + line, style) for line in lines]

    def say(self, text: str) -> None:
        """Print a paragraph at once, as a long job goes on."""
        print(*self.wrap(text, hang=2), sep="\n", flush=True)

    def clip(self, text: str) -> str:
        """`text` as one line that fits."""
        line = harmless(text).expandtabs(4)
        return line if len(line) <= self.width else line[: self.width - 3] + "..."


class Progress:
    """One line on standard error that is rewritten in place, and cleared at the end."""

    def __init__(self) -> None:
        self.live = _is_screen(sys.stderr)
        self._logged: set[object] = {0}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.show("")
        self.live = False

    def show(self, text: str) -> None:
        """Say what is happening now."""
        if self.live:
            room = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:room]:<{room}}\r", end="", file=sys.stderr, flush=True)

    def stage(self, what: str, done: int, total: int) -> None:
        """Show how far some other work has got. A log gets a line as it ends."""
        self.show(f"{_bar(done, total)} {what}: {done}/{total}" if done < total else "")
        if done == total and not self.live and what not in self._logged:
            self._logged.add(what)
            print(f"{what}: {done} of {total}.", file=sys.stderr, flush=True)

    def count(self, done: int, total: int, slow: Sequence[str] = ()) -> None:
        """Show a bar, and who is taking long. A log gets a plain line for each quarter and name."""
        waiting = harmless(f" Taking long: {', '.join(slow)}.") if slow else ""
        self.show(f"{_bar(done, total)} {done}/{total}{waiting}")
        unlogged = {4 * done // total, *slow} - self._logged
        if unlogged and not self.live:
            self._logged |= unlogged
            print(f"Graded {done} of {total}.{waiting}", file=sys.stderr, flush=True)


def _bar(done: int, total: int) -> str:
    """How far some work has got.

    >>> _bar(1, 4)
    '[#####---------------]'
    """
    return f"[{'#' * (20 * done // total):-<20}]"
