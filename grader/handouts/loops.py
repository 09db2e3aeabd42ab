"""The handout's loops, each beside its functional form."""

from typing import NamedTuple


class Pair(NamedTuple):
    """One function, written twice."""

    purpose: str
    loop: str
    functional: str


PAIRS = (
    Pair(
        "Collect some of the items",
        """\
def long_words(words):
    found = []
    for word in words:
        if len(word) > 3:
            found.append(word)
    return plist(found)""",
        """\
def long_words(words):
    return plist(
        word
        for word in words
        if len(word) > 3
    )""",
    ),
    Pair(
        "Make a total",
        """\
def letters(words):
    total = 0
    for word in words:
        total += len(word)
    return total""",
        """\
def letters(words):
    return sum(
        len(word) for word in words
    )""",
    ),
    Pair(
        "Stop early",
        """\
def first_shout(words):
    for word in words:
        loud = word.upper()
        if loud.endswith("!"):
            return loud
    return None""",
        """\
def first_shout(words):
    # A generator makes each item
    # only when it is asked for.
    louder = (w.upper() for w in words)
    shouts = (
        w for w in louder
        if w.endswith("!")
    )
    return next(shouts, None)""",
    ),
    Pair(
        "Flatten several lists into one",
        """\
def all_words(lines):
    found = []
    for line in lines:
        for word in line.split():
            found.append(word)
    return plist(found)""",
        """\
def all_words(lines):
    return plist(
        word
        for line in lines
        for word in line.split()
    )""",
    ),
)
