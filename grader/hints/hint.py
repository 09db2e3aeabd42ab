"""The one record of a hint: its mistake, and when it must or must not be given."""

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

    mistake: str  # its key in `grader.mistakes.words`
    variant: str = ""  # which of that mistake's pieces of advice, if not the usual one
    _: KW_ONLY
    exceptions: tuple[Raised, ...] = ()  # it is given for any of these
    kinds: tuple[Kind, ...] = ()  # it is given for these failures, if nothing better is known
    unless_written: str = ""  # a pattern for code that already follows the advice

    def given(self, **details: object) -> Diagnosis:
        """The hint for one student, with a detail for each gap in its advice."""
        return Diagnosis(
            self.mistake,
            self.variant,
            details={gap: str(detail) for gap, detail in details.items()},
            unless_written=self.unless_written,
        )

    def is_given_for(self, failure: Failure) -> bool:
        return failure.diagnosis is not None and failure.diagnosis.mistake == self.mistake
