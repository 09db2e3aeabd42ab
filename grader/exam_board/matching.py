"""Which results, in different folders, are one person's. Pure. Nothing is matched by a name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from grader.common.table import heading
from grader.exam_board.results import PartResult
from grader.lms.system import IdKind


class Known(Enum):
    """A way to know a student. Only two of one kind are ever compared."""

    ID_NUMBER = auto()
    LOGIN = auto()
    EMAIL = auto()


class Examinee(NamedTuple):
    """One student's results, by the name of the folder."""

    results: Mapping[str, PartResult]
    doubt: str = ""  # why it cannot be said which other results are theirs


def _keys(result: PartResult) -> Iterator[tuple[Known | IdKind, str]]:
    identity = result.identity
    known = {
        Known.ID_NUMBER: identity.id_number,
        Known.LOGIN: identity.login,
        Known.EMAIL: identity.email,
    }
    yield from ((kind, text.casefold()) for kind, text in known.items() if text)
    if result.own_id:
        yield result.own_id.kind, heading(result.own_id.text)


def examinees(by_folder: Mapping[str, Sequence[PartResult]]) -> Iterator[Examinee]:
    """Everyone, once. Results that share an id are one person's, unless anything speaks against."""
    folder_of = {result: name for name, results in by_folder.items() for result in results}
    if len(by_folder) == 1:
        yield from (Examinee({name: result}) for result, name in folder_of.items())
        return
    for linked in _linked(list(folder_of)):
        folders = [folder_of[result] for result in linked]
        if doubt := _doubt(linked, folders):
            yield from (Examinee({folder_of[each]: each}, doubt) for each in linked)
        else:
            yield Examinee(dict(zip(folders, linked, strict=True)))


def _linked(results: Sequence[PartResult]) -> Iterator[list[PartResult]]:
    """Each set of results that any chain of shared ids joins."""
    having = defaultdict(list)
    for result in results:
        for key in _keys(result):
            having[key].append(result)
    placed: set[PartResult] = set()
    for first in (each for each in results if each not in placed):
        linked = [first]
        placed.add(first)
        for result in linked:  # which grows meanwhile
            for key in _keys(result):
                new = [each for each in having.pop(key, ()) if each not in placed]
                linked += new
                placed.update(new)
        yield linked


def _doubt(linked: Sequence[PartResult], folders: Sequence[str]) -> str:
    """An email address or a login may change between assignments, but an id number does not."""
    if not any(_keys(linked[0])):
        return "They have no id number, login or email address."
    if len(set(folders)) < len(folders):
        return "Two students in one folder share an id number, a login or an email address."
    if len({each.identity.id_number.casefold() for each in linked} - {""}) > 1:
        return "Their id numbers differ, though they have the same login or email address."
    return ""
