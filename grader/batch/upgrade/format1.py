"""Format 1 as format 2. It kept little, so the folder's files must say the rest."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from grader.assignment.tasks import FILES, covered
from grader.batch import folder as names
from grader.batch.applied.context import bare_context
from grader.batch.folder import file_stems, read_if_there
from grader.batch.outputs import history
from grader.batch.record import (
    Attempt,
    Change,
    DecisionContext,
    HandIn,
    Hashes,
    LastGradebook,
    LastMarking,
    Record,
    row_key,
)
from grader.batch.upgrade.older import OldCorrection, OldFields, OldHandIn, OldMarking, OurEntries
from grader.batch.work.fingerprints import Fingerprint
from grader.common.digests import hashes, sha256, short_hash
from grader.common.errors import InputError
from grader.common.table import as_typed, cell, csv_text, parse_number, parse_table
from grader.common.text import text_in
from grader.lms import earlier, upload
from grader.lms.known import parse_gradebook
from grader.lms.system import Gradebook, Wanted
from grader.marking import sheets
from grader.marking.actions import Columns
from grader.marking.decisions import Decision
from grader.marking.rubric import Rubric

Json = Mapping[str, Any]
_NOT_KEPT = "An earlier grader did not keep these files. Give the download again."


class _Format1Student(Struct):
    files: Hashes = {}
    corrections: Hashes = {}
    corrected_from: Hashes = {}
    decisions: dict[str, Hashes] = {}  # by each override's digest, the files that it was made on


class Format1Record(Struct):
    """batch.json in format 1. Version 1.0.0 wrote only the first two fields."""

    seed: int | None
    marks: dict[str, float | None]
    students: dict[str, _Format1Student] | None = None
    rubric_seed: int | None = None
    column: str | None = None
    written: dict[str, OurEntries] = {}  # by column and row


def _reports(folder: Path, state: Format1Record) -> dict[str, Json]:
    reports: dict[str, Json] = {}
    for id_, stem in file_stems([*state.marks, *(state.students or ())]).items():
        with suppress(OSError, ValueError):
            report = json.loads((folder / names.REPORTS / f"{stem}.json").read_bytes())
            if isinstance(report, dict) and {"files", "overrides", "tasks", "types"} <= set(report):
                reports[id_] = report
    return reports


def rubric_of(folder: Path, state: Format1Record) -> Rubric:
    """The marks and penalties that the folder's reports were made under."""
    default = Rubric()
    marks, rules = dict(default.marks), dict(default.rules)
    for report in _reports(folder, state).values():
        marks |= {task["id"]: task["max_score"] for task in report["tasks"]}
        marks["types"] = report["types"]["max_score"]
        rules |= report.get("penalties", {})
    return replace(default, marks=marks, rules=rules)


def upgraded(
    folder: Path, state: Format1Record, rubric: Rubric
) -> tuple[Record, OldFields, list[bytes]]:
    """The record in format 2, the rest of that format's fields, and the files that it names."""
    reports = _reports(folder, state)
    students = state.students or {id_: _Format1Student(r["files"]) for id_, r in reports.items()}
    students = {id_: students.get(id_, _Format1Student()) for id_ in [*state.marks, *students]}
    maxima = _maxima(next((reports[id_] for id_ in state.marks if id_ in reports), None), rubric)
    rubric_id = rubric.id if _is_the_same_policy(folder, state, rubric, maxima) else ""
    tasks = tuple(part for part in maxima if part[0].isdigit()) or covered(rubric.base)
    hand_ins, entries, files = [], {}, []
    contexts: dict[str, DecisionContext] = {}
    for id_, stem in file_stems(students).items():
        old, report = students[id_], reports.get(id_, {})
        about = report.get("student") or {}
        attempts, own_files = _attempts(folder, stem, old, report)
        files += own_files
        team = _team_of(id_, students, folder / names.SUBMISSIONS / stem, old)
        if not team:
            sender = earlier.sender(id_, about.get("name", id_))
            dropped_by = "" if id_ in state.marks else "an earlier release"
            hand_ins.append(
                HandIn(
                    id=id_,
                    sender=sender,
                    attempts=attempts,
                    name=sender.name,
                    dropped_by=dropped_by,
                )
            )
        made = list(_decisions(report))
        for decision in made:
            made_on = old.decisions.get(_digest(decision), old.files)
            context = structs.replace(
                bare_context(decision),
                student=team or id_,
                member=id_.removeprefix(f"{team}-") if team else "",
                work=Fingerprint.of(made_on).text,
                maximum=maxima.get(decision.action.mark_in_question or ""),
            )
            if id_ in state.marks:  # the decisions of those who left may have been withdrawn
                contexts.setdefault(row_key(decision), context)
        entry = _entry(old, about, attempts, made)
        minutes = (entry.minutes_late or 0) if rubric.late else 0
        entries[id_] = structs.replace(
            entry, causes=history.causes(entry, old.corrections.values(), rubric_id, minutes, "")
        )
    last, our_entries = _gradebook(folder, state)
    fractions = {r["score"] / r["max_score"] for r in reports.values() if r["score"] is not None}
    record = Record(
        format=2,
        seed=state.seed,
        marks=state.marks,
        rubric_seed=state.rubric_seed,
        maxima=maxima,
        hand_ins=tuple(hand_ins),
        students=entries,
        decisions=contexts,
        gradebook=last,
        history=tuple(_history(folder)),
        tables=tuple(_own_tables(folder, state)),
    )
    old_fields = OldFields(
        hand_ins=tuple(OldHandIn(each.id, tasks) for each in hand_ins),
        students={id_: _corrections(each) for id_, each in students.items()},
        our_entries=our_entries,
        first_upload=() if last else tuple(sorted(fractions)),
    )
    return record, old_fields, files


def _corrections(old: _Format1Student) -> OldMarking:
    corrections = {}
    for name, digest in old.corrections.items():
        made_on = {name: own} if (own := old.corrected_from.get(name)) else {}
        corrections[name] = OldCorrection(digest, Fingerprint.of(made_on).text)
    return OldMarking(corrections)


def _maxima(report: Json | None, rubric: Rubric) -> dict[str, float]:
    if not report:
        return rubric.maxima
    found = {task["id"]: task["max_score"] for task in report["tasks"]}
    found |= {"types": most} if (most := report["types"]["max_score"]) else {}
    found |= {each["name"]: each["max_score"] for each in report.get("by_hand", ())}
    return found | {"total": report["max_score"]}


def _is_the_same_policy(folder: Path, state: Format1Record, rubric: Rubric, maxima: Json) -> bool:
    penalties = rubric_of(folder, state).rules
    differs = any(cost not in ("tasks", rubric.rules[rule]) for rule, cost in penalties.items())
    return maxima == rubric.maxima and not differs


def _team_of(
    id_: str, students: Mapping[str, _Format1Student], home: Path, old: _Format1Student
) -> str:
    """For a member who was marked apart, their team's id. They had no folder of their own."""
    team = id_.rpartition("-")[0]
    is_a_member = team in students and students[team].files == old.files and not home.exists()
    return team if is_a_member else ""


def _attempts(
    folder: Path, stem: str, old: _Format1Student, report: Json
) -> tuple[tuple[Attempt, ...], list[bytes]]:
    """The earlier hand-ins in replaced/, then the latest, with every file that they may name."""
    attempts: list[Attempt] = []
    files: list[bytes] = []
    for home in sorted((folder / names.REPLACED / stem).glob("[0-9]*")):
        own = _files_in(home)
        files += own.values()
        if hashes(own) != old.files:
            attempts.append(Attempt(folder=home.name, files=hashes(own)))
    for data in _files_in(folder / names.SUBMISSIONS / stem).values():
        plain = data.replace(b"\r\n", b"\n")  # a sync tool may have changed the line endings
        files += [data, plain, plain.replace(b"\n", b"\r\n")]
    about = report.get("student") or {}
    was_unread = bool(report) and not report["files"] and report["score"] is None
    latest = Attempt(
        folder=f"format-1-{short_hash(ascii(old.files).encode('ascii'))}",
        files=old.files,
        notes=tuple(about.get("notes", ())),
        errors=(_NOT_KEPT,) if was_unread else (),
    )
    return (*attempts, latest), files


def _files_in(home: Path) -> dict[str, bytes]:
    found = {name: read_if_there(home / name) for name in FILES}
    return {name: data for name, data in found.items() if data is not None}


def _entry(
    old: _Format1Student, about: Json, attempts: tuple[Attempt, ...], made: list[Decision]
) -> LastMarking:
    work = Fingerprint.of(old.files).text
    return LastMarking(
        handed_in=work,
        work=work,
        copies=tuple(digest for attempt in attempts for digest in attempt.files.values()),
        late=about.get("late", False),
        minutes_late=about.get("minutes_late"),
        decided_by={decision.id: "" for decision in made},
    )


def _decisions(report: Json) -> Iterator[Decision]:
    """The overrides that a report lists."""
    header = ("student", *Columns._fields, "reason")
    rows = [[fields.get(name) for name in header] for fields in report.get("overrides", ())]
    parts = {row[1] for row in rows} - {"extension", "late", "cap", "comment"}
    table = sheets.table_of(csv_text([header, *rows]).encode("utf-8"), Path(names.OVERRIDES))
    yield from sheets.parse(table, names.OVERRIDES, parts).decisions


def _digest(decision: Decision) -> str:
    """What version 1.1.0 knew an override by."""
    task, mark, adjustment, days, file, line = decision.action.columns
    fields = [task, mark, adjustment, decision.reason, days, file, line and float(line)]
    return short_hash(repr(fields).encode("utf-8"), length=12)


def _history(folder: Path) -> Iterator[Change]:
    """The rows of history.csv. If a spreadsheet has spoilt it, a copy is kept instead."""
    path = folder / names.HISTORY
    with suppress(InputError):
        table = parse_table(read_if_there(path) or b"", path, lambda row: "why" in row, "")
        places = list(map(table.column, history.COLUMNS))
        for _, row in table.rows:
            cells = (as_typed(cell(row, place)) for place in places)
            yield Change(**dict(zip(Change.__struct_fields__, cells, strict=True)))


def _own_tables(folder: Path, state: Format1Record) -> Iterator[str]:
    """The digests of grades.csv and history.csv, if nothing seems to have been typed in them."""
    path = folder / names.GRADES
    with suppress(InputError):
        data = read_if_there(path) or b""
        table = parse_table(data, path, lambda row: "score" in row, "")
        scores = [parse_number(cell(row, table.column("score"))) for _, row in table.rows]
        if scores == [mark and round(mark, 2) for mark in state.marks.values()]:
            yield short_hash(data)
    data = read_if_there(folder / names.HISTORY) or b""
    if text_in(data).startswith("when,who,name,from,to,why\n") and b"\0" not in data:
        yield short_hash(data)


def parsed(path: Path, wanted: Wanted) -> Gradebook | None:
    """An export or an upload in the folder, if it is there and can be read."""
    with suppress(InputError):
        return parse_gradebook(read_if_there(path) or b"", path, wanted)
    return None


def _gradebook(
    folder: Path, state: Format1Record
) -> tuple[LastGradebook | None, dict[str, OurEntries]]:
    """Version 1.1.0 kept all that it ever wrote. Only what was last seen or sent is still ours."""
    prefix = f"{state.column}/"
    our_entries = {
        k.removeprefix(prefix): v for k, v in state.written.items() if k.startswith(prefix)
    }
    book = parsed(folder / names.LAST_GRADEBOOK, Wanted(state.column))
    if not book:
        return None, our_entries
    sent = parsed(folder / upload.FILE, Wanted(state.column))
    if sent:
        for row in sent.rows:
            written, seen = our_entries.get(row.id.text), book.with_id(row.id)
            if sent and written and seen and (grade := row.score) in written.grades:
                shown = [each for each in written.grades if upload.shows(book, seen[0], each)]
                before = [each for each in shown or written.grades if each != grade]
                our_entries[row.id.text] = written._replace(grades=(*before, grade))
    digest = sha256(book.data)
    last = LastGradebook(digest=digest, name=names.LAST_GRADEBOOK, item=book.key)
    return last, our_entries
