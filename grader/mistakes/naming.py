"""From a failure to the key of its mistake, and from a key to words."""

import re
from dataclasses import replace
from functools import cache

from grader.evidence.model import Diagnosis, Failure, Kind
from grader.mistakes.words import WORDS

_OF_A_KIND = {
    Kind.NOT_STARTED: "not_started",
    Kind.FILE: "file_cannot_be_run",
    Kind.IMPORT: "import_failed",
    Kind.TYPE: "wrong_type_of_result",
    Kind.EXCEPTION: "exception",
    Kind.UNWRITTEN: "unfinished",
    Kind.RECURSION: "recursion_too_deep",
    Kind.TIME: "out_of_time",
    Kind.SLEEP: "out_of_time",
    Kind.STALL: "stalls_on_a_large_board",
    Kind.MEMORY: "out_of_memory",
    **dict.fromkeys(
        (Kind.EXIT, Kind.CRASH, Kind.CHANNEL, Kind.FILES, Kind.TOO_BIG), "no_usable_result"
    ),
}
_SYMBOLS = {"==": "equals", "^": "caret", "'": ""}


def of_failure(failure: Failure) -> str:
    """The key of a failure's mistake, or else of its kind."""
    if failure.kind == Kind.FILE and failure.frames:
        return "syntax_error"
    if failure.diagnosis:
        return failure.diagnosis.mistake
    return _OF_A_KIND.get(failure.kind, "wrong_answer")


def of_rule(rule: str) -> str:
    """The key for breaking one of the rules."""
    return key_for(f"breaks the {rule} rule")


@cache
def key_for(written: str) -> str:
    """The key that a person means. Each was made like this from its mistake's first name.

    >>> key_for("x and y swapped"), key_for("is for =="), key_for("X_AND_Y_SWAPPED")
    ('x_and_y_swapped', 'is_for_equals', 'x_and_y_swapped')
    """
    for symbol, word in _SYMBOLS.items():
        written = written.replace(symbol, word)
    return "_".join(re.findall(r"[^\W_]+", written.lower()))


def is_known(key: str) -> bool:
    """Whether the grader can find this mistake."""
    return key in WORDS


def name_of(key: str) -> str:
    """What a mistake is called."""
    return WORDS[key].name if key in WORDS else key.replace("_", " ")


def advice_in(diagnosis: Diagnosis) -> str:
    """A diagnosis as one student reads it.

    >>> advice_in(Diagnosis("no_file", details={"file": "knight2.py"}))
    'This task belongs in a file named knight2.py, beside the others.'
    """
    words = WORDS[diagnosis.mistake]
    advice = words.variants[diagnosis.variant] if diagnosis.variant else words.advice
    more = advice_in(diagnosis.then) if diagnosis.then else ""
    return f"{advice.format(**diagnosis.details)} {more}".strip()


def advice_on(failure: Failure) -> str:
    """All that is known of a failure's cause: what was seen, and then what it shows."""
    fault, diagnosis = failure.first_fault, failure.diagnosis
    if fault and diagnosis and WORDS[diagnosis.mistake].gives_way:
        diagnosis = None
    said = [advice_in(each) for each in (fault, diagnosis) if each]
    return " ".join(filter(None, [failure.variables, *said]))


def for_a_student(failure: Failure) -> str:
    """The name of a failure's mistake where that is sure, and otherwise of its kind."""
    is_unsure = WORDS[of_failure(failure)].is_only_for_rules
    return name_of(of_failure(replace(failure, diagnosis=None) if is_unsure else failure))
