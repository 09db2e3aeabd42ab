"""Single keys from a terminal, without waiting for Enter."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Keys = Callable[[], str]  # gives the key that has been pressed, or nothing


@contextmanager
def keyboard() -> Iterator[Keys | None]:
    """None if there is no terminal to read."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        yield None
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""
    else:
        import select
        import termios
        import tty

        def pressed() -> str:
            is_waiting = select.select([sys.stdin], [], [], 0)[0]
            return os.read(sys.stdin.fileno(), 1).decode("ascii", "ignore") if is_waiting else ""

        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        try:
            yield pressed
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)
