"""The files that are marked for one student, and where each came from. Pure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.batch.folder import file_stems
from grader.batch.inputs import Inputs
from grader.batch.record import Attempt, HandIn
from grader.batch.work import corrections
from grader.batch.work.fingerprints import Fingerprint
from grader.common.digests import hashes
from grader.common.text import text_in
from grader.evidence.model import Files
from grader.intake.inside import code_in
from grader.marking.actions import NO_FILE, Action, Mend, UseFile
from grader.marking.decisions import Decision
from grader.marking.report import Correction
from grader.syntax.same_code import code_digest

NO_ATTEMPT = Attempt(folder="")


def has_changed(then: str, now: str, names: Collection[str]) -> bool:
    """Whether two stored fingerprints differ for these files."""
    return Fingerprint.read(now).differs_from(Fingerprint.read(then), names)


class OwnFile(NamedTuple):
    """One of a student's own files."""

    name: str  # as it was handed in
    digest: str
    attempt: Attempt


def files_of(hand_in: HandIn | None) -> Iterator[OwnFile]:
    """Every file that is kept of a hand-in, the latest first."""
    if not hand_in:
        return
    for attempt in reversed(hand_in.attempts):
        yield from (OwnFile(name, digest, attempt) for name, digest in attempt.files.items())
        others = (*attempt.others, *attempt.unopened)
        yield from (OwnFile(each.name, each.digest, attempt) for each in others if each.digest)


def code_of(own: OwnFile, inputs: Inputs) -> str:
    """What is equal for files that differ only in their comments and layout."""
    return _code_in_file(inputs.contents.get(own.digest, b"")) or own.digest


@lru_cache(maxsize=4096)
def _code_in_file(data: bytes) -> str:
    return code_digest(code_in(data) or b"")


def unread_files(attempt: Attempt) -> dict[str, str]:
    """The digest of each kept file that was not marked, under a safe name that keeps its type."""
    found: dict[str, str] = {}
    for n, other in enumerate((*attempt.others, *attempt.unopened), 1):
        (name,) = file_stems([other.name.replace("/", " - ")]).values()
        if other.digest:
            is_taken = name.casefold() in map(str.casefold, (*found, *attempt.files))
            found[f"{n} - {name}" if is_taken else name] = other.digest
    return found


@dataclass(frozen=True, kw_only=True, eq=False)
class Work:
    """What is marked for one student."""

    latest: Attempt
    attempt: Attempt  # the one that is marked, but for any file that a person picked
    sources: Mapping[str, OwnFile]  # for each knight file, which of their own files is taken as it
    own: Files  # the code in those
    lost: tuple[str, ...]  # the knight files that the folder no longer holds
    chosen: frozenset[str]  # those that a person picked
    mended: Files  # those that a person has put in their place

    @property
    def is_earlier(self) -> bool:
        return self.attempt is not self.latest

    @cached_property
    def files(self) -> Files:
        """The files to grade."""
        return {**self.own, **self.mended}

    @cached_property
    def handed_in(self) -> str:
        """The fingerprint of the latest attempt."""
        return Fingerprint.of(self.latest.files, self.latest).text

    @cached_property
    def fingerprint(self) -> str:
        """The fingerprint of the student's own files that are marked."""
        digests = {name: own.digest for name, own in self.sources.items()}
        return Fingerprint.of(digests, self.latest).text

    def fingerprint_for(self, action: Action) -> str:
        """The fingerprint of what a decision like this is made on."""
        return self.handed_in if isinstance(action, UseFile) else self.fingerprint

    @cached_property
    def hashes(self) -> dict[str, str]:
        return hashes(self.files)


def has_the_code_of(
    then: str, work: Work, hand_in: HandIn | None, inputs: Inputs, names: Sequence[str] = ()
) -> bool:
    """Whether some work, or these files of it, has the code that had the fingerprint `then`."""
    for name in names or inputs.wanted_files:
        start = Fingerprint.read(then).of_file(name)
        found = (
            own for own in files_of(hand_in) if start is not None and own.digest.startswith(start)
        )
        old, new = next(found, None), work.sources.get(name)
        if (old and code_of(old, inputs)) != (new and code_of(new, inputs)):
            return False
    return True


def assemble(
    hand_in: HandIn | None,
    decisions: Sequence[Decision],
    inputs: Inputs,
    earlier: Attempt | None = None,
) -> Work:
    """The latest attempt or an `earlier` one, but for the files that a person has had a hand in."""
    wanted = inputs.wanted_files
    latest = hand_in.attempts[-1] if hand_in else NO_ATTEMPT
    attempt = earlier or latest
    sources = {
        name: OwnFile(name, d, attempt) for name, d in attempt.files.items() if name in wanted
    }
    chosen, mended = set(), {}
    for decision in decisions:
        match decision.action:
            case UseFile(name, digest) if name in wanted and digest == NO_FILE:
                sources.pop(name, None)
                chosen.add(name)
            case UseFile(name, digest) if name in wanted:
                found = (own for own in files_of(hand_in) if own.digest.startswith(digest))
                if own := next(found, None):
                    sources[name] = own
                    chosen.add(name)
            case Mend(name, content) if name in wanted:
                mended[name] = content
    code = {}
    for name, source_file in sources.items():
        if (data := inputs.contents.get(source_file.digest)) is not None:
            code[name] = (code_in(data) or data) if name in chosen else data
    lost = tuple(name for name in sources if name not in code)
    return Work(
        latest=latest,
        attempt=attempt,
        sources=sources,
        own=code,
        lost=lost,
        chosen=frozenset(chosen),
        mended=mended,
    )


def described(work: Work, hand_in: HandIn | None, inputs: Inputs) -> Iterator[Correction]:
    """Each file that a person has had a hand in, against the student's own that is most like it."""
    for name in sorted(work.chosen | work.mended.keys()):
        if name not in work.files:
            continue
        marked = work.files[name]
        if name in work.own:
            origin, text = _called(work.sources[name], work), work.own[name]
        else:
            origin, text = _most_like(marked, hand_in, work, inputs)
        yield Correction(name, origin, corrections.difference(text, marked))


def _called(own: OwnFile, work: Work) -> str:
    return own.name if own.attempt is work.attempt else f"{own.name} from an earlier attempt"


def _most_like(
    marked: bytes, hand_in: HandIn | None, work: Work, inputs: Inputs
) -> tuple[str, bytes]:
    """The student's own file that has most of these lines, if any has half of them."""
    lines = {line.strip() for line in text_in(marked).splitlines()} - {""}
    best, most = ("", b""), len(lines) / 2
    for own in files_of(hand_in):
        if code := code_in(inputs.contents.get(own.digest, b"")):
            theirs = {line.strip() for line in text_in(code).splitlines()} - {""}
            likeness = len(lines & theirs) + (1 if lines == theirs else 0)
            if likeness > most:
                best, most = (_called(own, work), code), likeness
    return best
