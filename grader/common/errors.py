"""The two ways in which a command can fail, and help with the commonest cause."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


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


class AdviceLost(RuntimeWarning):
    """A fault of the grader has cost a student some advice. The tests treat this as an error."""


@contextmanager
def only_advice() -> Iterator[None]:
    """For work whose failure must not cost anyone their mark."""
    try:
        yield
    except GraderError:  # which is the machine's trouble
        pass
    except Exception as error:
        warnings.warn(f"a fault in the grader has lost some advice: {error!r}", AdviceLost, 1)
