"""The two ways in which a command can fail, and help with the commonest cause."""

import sys
from collections.abc import Iterable
from contextlib import suppress


class InputError(Exception):
    """A wrong call or unusable input. The message names the cause. Exit status 2."""


class GraderError(Exception):
    """A fault of the grader or of its machine, never of the student. Exit status 3."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or nothing if none is near.

    >>> suggestion("makrs", ["marks", "limits"])
    ' Did you mean `marks`?'
    """
    from difflib import get_close_matches

    return "".join(f" Did you mean `{near}`?" for near in get_close_matches(word, list(choices), 1))


def only_advice() -> suppress:
    """For work whose failure must not cost anyone their mark. `python -X dev` shows a fault."""
    return suppress(GraderError if sys.flags.dev_mode else Exception)
