"""The one record of a hint: its name, its words, and when it must or must not be given."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from grader.evidence.model import Diagnosis, Failure, Kind


class Raised(NamedTuple):
    """Patterns for an exception's message, and for the line that raised it."""

    message: str
    line: str = ""

    def fits(self, message: str, line: str) -> bool:
        return bool(re.search(self.message, message) and re.search(self.line, line))


@dataclass(frozen=True)
class Hint:
    """A mistake that the grader can name."""

    name: str  # which is also how the instructor's pages group students
    advice: str  # with a {gap} for each detail
    _: KW_ONLY
    exceptions: tuple[Raised, ...] = ()  # it is given for any of these
    kinds: tuple[Kind, ...] = ()  # it is given for these failures, if nothing better is known
    unless_written: str = ""  # a pattern for code that already follows the advice
    is_a_guess: bool = False  # whether other mistakes can lead to it too

    def given(self, **details: object) -> Diagnosis:
        """The hint as one student reads it.

        >>> Hint("no file", "Hand in {file}.").given(file="knight2.py").advice
        'Hand in knight2.py.'
        """
        advice = self.advice.format(**details)
        worded = f"This is only a guess. {advice}" if self.is_a_guess else advice
        return Diagnosis(self.name, worded, self.unless_written, self.is_a_guess)

    def is_given_for(self, failure: Failure) -> bool:
        return failure.diagnosis is not None and failure.diagnosis.name == self.name
