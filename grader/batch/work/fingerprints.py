"""A short record of which files some work had, to tell later whether they have changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from grader.assignment.tasks import FILES
from grader.batch.record import Attempt, OtherFile
from grader.common.digests import short_hash

_ABSENT = "x"
_LENGTH = 6


class Fingerprint(NamedTuple):
    """The start of each digest. A folder stores it as its `text`."""

    files: tuple[str, ...]  # one for each knight file
    others: str | None = None  # for the attempt's other files, unless an earlier grader made this
    unopened: str | None = None  # for its archives that could not be opened, if it has any

    @staticmethod
    def of(digests: Mapping[str, str], attempt: Attempt | None = None) -> "Fingerprint":
        files = tuple(digests.get(name, _ABSENT)[:_LENGTH] for name in FILES)
        if not attempt:
            return Fingerprint(files)
        others = _digest(attempt.others) if attempt.others else _ABSENT
        return Fingerprint(files, others, _digest(attempt.unopened) if attempt.unopened else None)

    @staticmethod
    def read(text: str) -> "Fingerprint":
        parts = text.split("-")
        return Fingerprint(tuple(parts[: len(FILES)]), *parts[len(FILES) : len(FILES) + 2])

    @property
    def text(self) -> str:
        return "-".join([*self.files, *filter(None, (self.others, self.unopened))])

    def of_file(self, name: str) -> str | None:
        return dict(zip(FILES, self.files, strict=False)).get(name)

    def differs_from(self, then: "Fingerprint", names: Collection[str]) -> bool:
        """Whether these files have changed, or else what could stand for a missing one."""
        if any(self.of_file(name) != then.of_file(name) for name in names):
            return True
        lacks_one = any(self.of_file(name) == _ABSENT for name in names)
        rest = ((then.others, self.others), (then.unopened, self.unopened))
        return lacks_one and any(old is not None and old != new for old, new in rest)


def _digest(files: Sequence[OtherFile]) -> str:
    found = sorted(each.digest or each.name for each in files)
    return short_hash(ascii(found).encode("ascii"))[:_LENGTH]
