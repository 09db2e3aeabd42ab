"""The table for the exam board: one row for each student."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader.batch.inputs import News
from grader.batch.stored import with_every_mark
from grader.common.errors import InputError
from grader.common.table import csv_text, heading, no_formula
from grader.common.text import listing, number
from grader.exam_board.matching import Examinee, examinees
from grader.exam_board.results import MarkStatus, PartResult, results_in
from grader.lms.system import Identity

WHO = ("name", "id_number", "email", "login")
_UNMATCHED = "not matched"


class Sitting(NamedTuple):
    """One results folder."""

    name: str
    tasks: frozenset[str]
    maximum: float
    results: Sequence[PartResult]


@dataclass(frozen=True, kw_only=True)
class BoardRow:
    name: str
    identity: Identity
    marks: Mapping[str, float | None]  # by the folder's name
    total: float | None
    out_of: float
    status: str
    is_matched: bool
    is_final: bool  # whether nothing about it waits


@dataclass(frozen=True)
class BoardTable:
    parts: Sequence[Sitting]
    resits: Mapping[str, Sequence[str]]  # by each one's name, the parts that it replaces
    rows: Sequence[BoardRow]

    @property
    def folders(self) -> list[str]:
        return [*(part.name for part in self.parts), *self.resits]

    def as_csv(self) -> bytes:
        """With a byte order mark, without which Excel misreads accents."""
        marks = (no_formula(f"{name} mark") for name in self.folders)
        lines = [[*WHO, *marks, "total", "out_of", "status"]]
        for row in self.rows:
            who = row.name, row.identity.id_number, row.identity.email, row.identity.login
            numbers = (*map(row.marks.get, self.folders), row.total, row.out_of)
            lines.append([*map(_as_text, who), *map(number, numbers), no_formula(row.status)])
        return csv_text(lines).encode("utf-8-sig", "replace")


def _as_text(text: str) -> str:
    """Excel drops leading zeros, rounds long numbers and makes dates. It leaves ="..." as it is.

    >>> [_as_text(text) for text in ("00123", "12E3", "4821", "=1+1")]
    ['="00123"', '="12E3"', '4821', "'=1+1"]
    """
    is_a_plain_number = re.fullmatch(r"[1-9][0-9]{0,10}", text)
    if not is_a_plain_number and re.fullmatch(r"[0-9][0-9A-Za-z./: -]*", text):
        return f'="{text}"'
    return no_formula(text)


def of_folders(parts: Sequence[Path], resits: Sequence[Path]) -> BoardTable:
    """It reads each folder as it now stands, and writes nothing."""
    names = _names_of([*parts, *resits])
    first, again = ([_sitting(each, names[each]) for each in own] for own in (parts, resits))
    replaced = _replaced_by(again, first)
    maxima = {each.name: each.maximum for each in (*first, *again)}
    everyone = examinees({each.name: each.results for each in (*first, *again)})
    rows = [
        _row(examinee, maxima, replaced)
        for examinee in everyone
        if not all(name in replaced and r.is_absent for name, r in examinee.results.items())
    ]
    return BoardTable(first, replaced, sorted(rows, key=lambda row: heading(row.name)))


def _names_of(folders: Sequence[Path]) -> dict[Path, str]:
    """Each folder's own name, with those of the folders above it if that is not enough."""
    whole = [folder.resolve() for folder in folders]
    for folder, resolved in zip(folders, whole, strict=True):
        if whole.count(resolved) > 1:
            raise InputError(f"{folder} is named twice, and its marks can count only once.")
    are_distinct = len({each.name for each in whole}) == len(whole)
    shared = len(os.path.commonprefix([each.parts for each in whole]))  # noqa: RUF071
    return {
        folder: resolved.name if are_distinct else "/".join(resolved.parts[shared:] or ["."])
        for folder, resolved in zip(folders, whole, strict=True)
    }


def _sitting(folder: Path, name: str) -> Sitting:
    plan = with_every_mark(folder, News())
    inputs = plan.register.inputs
    return Sitting(name, frozenset(inputs.tasks), inputs.rubric.maximum, list(results_in(plan)))


def _replaced_by(resits: Sequence[Sitting], parts: Sequence[Sitting]) -> dict[str, list[str]]:
    """A resit replaces the parts whose tasks it sets again."""
    replaced: dict[str, list[str]] = {}
    for resit in resits:
        touched = [part for part in parts if part.tasks & resit.tasks]
        if not touched or not all(part.tasks <= resit.tasks for part in touched):
            theirs = "; ".join(f"{part.name} has {listing(sorted(part.tasks))}" for part in parts)
            raise InputError(
                f"A resit replaces whole parts, and it is not clear which {resit.name} replaces. "
                f"It has the tasks {listing(sorted(resit.tasks))}, and {theirs}."
            )
        for other, names in replaced.items():
            if any(part.name in names for part in touched):
                raise InputError(f"{other} and {resit.name} are resits of one part. Give one.")
        replaced[resit.name] = [part.name for part in touched]
    return replaced


def _row(
    examinee: Examinee, maxima: Mapping[str, float], replaced: Mapping[str, Sequence[str]]
) -> BoardRow:
    results = examinee.results
    sat = [name for name in replaced if name in results and not results[name].is_absent]
    void = {*replaced, *(part for resit in sat for part in replaced[resit])} - {*sat}
    counting = [name for name in maxima if name not in void]
    doubt = examinee.doubt
    if not doubt and (missing := [name for name in counting if name not in results]):
        doubt = f"Nobody in {listing(missing)} has their id number, login or email address."
    elif not doubt and all(name in replaced for name in results):
        doubt = "Nobody in the first sitting has their id number, login or email address."
    own = {name: results[name] for name in counting if name in results}
    present = [each for each in own.values() if not each.is_absent]
    marks = [each.mark for each in present if each.mark is not None]
    has_a_total = present and len(marks) == len(present) and not doubt
    statuses = [f"{_UNMATCHED}: {doubt}"] if doubt else []
    statuses += _statuses(own, names_each=len(counting) > 1 or bool(sat))
    return BoardRow(
        name=next(iter(results.values())).name,
        identity=_latest_identity([results[name] for name in maxima if name in results]),
        marks={name: each.mark for name, each in results.items()},
        total=sum(marks) if has_a_total else None,
        out_of=sum(maxima[name] for name in counting),
        status="; ".join(statuses),
        is_matched=not doubt,
        is_final=not doubt and len(marks) == len(present) and not _any_waits(present),
    )


def _any_waits(results: Sequence[PartResult]) -> bool:
    return any(each.progress == MarkStatus.WAITING for each in results)


def _statuses(results: Mapping[str, PartResult], names_each: bool) -> Iterator[str]:
    """One status if the parts agree. Otherwise, that of each part that is not simply released."""
    distinct = {(each.progress, each.why) for each in results.values()}
    for name, result in results.items():
        status, why = result.progress.value, f": {result.why}" if result.why else ""
        if len(distinct) == 1 and (len(results) > 1 or not names_each or not why):
            yield f"{status}{why}"
            return
        if result.progress != MarkStatus.RELEASED or why:
            yield f"{status} ({name}){why}"


def _latest_identity(results: Sequence[PartResult]) -> Identity:
    latest_first = zip(*(each.identity for each in reversed(results)), strict=True)
    return Identity(*(next(filter(None, texts), "") for texts in latest_first))
