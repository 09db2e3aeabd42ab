"""The first step: the results folder and the news, read into Inputs. Nothing is written."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from grader.assignment.tasks import FILES, covered, files_for
from grader.batch import folder as names
from grader.batch import upgrade
from grader.batch.decisions import files as decision_files
from grader.batch.folder import Contents, file_stems, read_if_there
from grader.batch.inputs import Given, Inputs, News, given
from grader.batch.record import EMPTY, FORMAT, Record
from grader.batch.releases import files as releases
from grader.batch.releases import so_far
from grader.batch.students import gradebook
from grader.batch.work import attempts, corrections
from grader.common import table
from grader.common.errors import InputError
from grader.evidence.model import Files
from grader.lms import roster as rosters
from grader.lms.download import read_class
from grader.lms.system import Gradebook
from grader.marking import rubric as rubrics
from grader.marking.rubric import Rubric

_OUTPUTS = (names.GRADES, names.OVERVIEW, names.REPORTS, names.SUBMISSIONS)
_MOST_STRAYS = 50
_MOST_CUTOFFS = 14


class _Format(msgspec.Struct):
    format: int


def read(folder: Path, news: News) -> Inputs:
    """Everything that a plan needs. Policy that is missing or cannot be read stops the run."""
    record, older = _record(folder)
    if record is EMPTY and not news.download:
        raise InputError(
            f"{folder} holds no results yet. Name a download for `grader batch` to grade."
        )
    rubric, policy, notices = _rubric(folder, news, record, older)
    at_hand = [read_if_there(folder / names.LAST_GRADEBOOK) or b""]
    if older:
        record, old_files = upgrade.upgraded(folder, older, rubric)
        at_hand += old_files
    settings = replace(
        rubric.settings(_seed(folder, news, record, rubric)),
        require_isolation=news.require_isolation or rubric.base.require_isolation,
    )

    in_force = gradebook.in_force(news, record, Contents(folder, at_hand), covered(settings))
    book, older_export = in_force.book, None
    if book and news.gradebook and (news.release or record.is_gated):
        _refuse_own_upload(news.gradebook, book, folder)
    if news.gradebook and in_force.given_is_older:
        older_export, news = (
            news.gradebook.path,
            replace(news, gradebook=None, replace_grades=False),
        )
    if book and record.first_upload and in_force.is_the_same_column:
        record = upgrade.with_first_upload(record, folder, book, covered(settings))
    record = _after_exports(record, in_force, covered(settings), is_new=bool(news.gradebook))
    download = None
    if news.download:
        _refuse_own_folder(news.download, folder)
        download = read_class(
            news.download, book, files_for(covered(settings)), skip=folder, cutoffs=_cutoffs(rubric)
        )
        at_hand += attempts.files_in(download)
        notices += _strays(download.strays)

    copies = _copies(folder, record)
    corrected = corrections.read(folder, record)
    for files in (*copies.values(), *corrected.values()):
        at_hand += files.values()
    contents = Contents(folder, [*at_hand, *([news.gradebook.data] if news.gradebook else [])])
    edits = {i: corrections.edits(own, record.students[i], contents) for i, own in copies.items()}

    roster_file = news.roster or _kept(folder / names.ROSTER, record.has_roster, "--roster")
    if news.roster:
        policy[names.ROSTER] = news.roster.data
    sheets = decision_files.read(folder, news, record, rubric)
    if sheets.new_overrides is not None:
        policy[names.OVERRIDES] = sheets.new_overrides
    return Inputs(
        news=news,
        now=datetime.now().astimezone(),
        record=record,
        contents=contents,
        rubric=rubric,
        settings=settings,
        download=download,
        download_is_newly_saved=bool(news.download and _is_newly_saved(news.download, folder)),
        book=book,
        roster=rosters.parse(roster_file.data, roster_file.path) if roster_file else None,
        decisions=sheets.decisions,
        bad_rows=sheets.problems,
        corrections=corrected,
        edits={id_: files for id_, files in edits.items() if files},
        policy=policy,
        notices=(*notices, *decision_files.notices(folder)),
        older_export=older_export,
        is_the_same_export=in_force.is_the_same_export,
        next_release=max([record.last_release, *names.release_numbers(folder)]) + 1,
    )


def _after_exports(
    record: Record, in_force: gradebook.InForce, tasks: tuple[str, ...], is_new: bool
) -> Record:
    """The record, with what the gradebook says has become of the grades that were sent."""
    last = in_force.last
    if not in_force.is_the_same_column:
        record, last = so_far.in_another_column(record), None
    if record.format < FORMAT:
        record = upgrade.with_sent_grades(upgrade.with_listings(record), last, tasks)
    return so_far.after_export(record, last, in_force.book) if is_new and in_force.book else record


def _refuse_own_upload(given: Given, book: Gradebook, folder: Path) -> None:
    """An upload has the shape of an export, and would pass for proof that it had been made."""
    # Without Moodle's times, a real export of a class that is all graded can be the very same.
    if not given.path.name.startswith("upload") and not book.says_lateness:
        return
    homes = [folder, *(releases.home(folder, n) for n in names.release_numbers(folder))]
    if any(given.data == path.read_bytes() for home in homes for path in home.glob("upload*.csv")):
        raise InputError(
            f"{given.path} is an upload that the grader wrote, not an export from the LMS. "
            "Export the gradebook afresh."
        )


def _record(folder: Path) -> tuple[Record, upgrade.Format1Record | None]:
    """The record. For a folder of format 1, a blank one and what that format kept instead."""
    file = folder / names.RECORD
    if not os.path.lexists(file):
        if clash := next((name for name in _OUTPUTS if (folder / name).exists()), None):
            raise InputError(f"{folder} holds a `{clash}` but no batch.json. Use a new folder.")
        return EMPTY, None
    try:
        text = file.read_text(encoding="utf-8-sig")
        written = msgspec.json.decode(text, type=_Format).format
        if written > FORMAT:
            raise InputError(f"{folder} was written by a later grader. Upgrade to open it.")
        if written > 1:  # format 3 only adds fields to format 2
            return msgspec.json.decode(text, type=Record), None
        older = msgspec.json.decode(text, type=upgrade.Format1Record)
        return Record(format=1, seed=older.seed, marks=older.marks), older
    except (ValueError, msgspec.DecodeError):
        advice = "Restore it, or use a new folder with the --seed that its JSON reports show"
        raise InputError(f"{file} is damaged. {advice}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _kept(path: Path, is_needed: bool, flag: str, limit: int = table.MAX_BYTES) -> Given | None:
    """One of the people's files that the folder keeps."""
    if os.path.lexists(path):
        return given(path, limit)
    if is_needed:
        raise InputError(f"{path} is missing, and marks rest on it. Restore it, or give {flag}.")
    return None


def _rubric(
    folder: Path, news: News, record: Record, older: upgrade.Format1Record | None
) -> tuple[Rubric, dict[str, bytes], list[str]]:
    """The rubric, the file to keep for it if that is new, and any notice."""
    if news.rubric:
        return (
            rubrics.parse(news.rubric.data, news.rubric.path),
            {names.RUBRIC: news.rubric.data},
            [],
        )
    is_from_1_0 = bool(older and older.students is None)
    is_needed = record is not EMPTY and not is_from_1_0
    if kept := _kept(folder / names.RUBRIC, is_needed, "--rubric", rubrics.MAX_BYTES):
        rubric = rubrics.parse(kept.data, kept.path)
        if not kept.data.strip() and record.rubric not in ("", rubric.id):
            raise InputError(f"{kept.path} is empty. Restore it, or give --rubric.")
        return rubric, {}, []
    rubric, notices = rubrics.load(None), []
    if older:
        rubric = upgrade.rubric_of(folder, older)
        notices.append(
            f"This folder had no {names.RUBRIC}, so one was made from the marks and penalties in "
            "its reports. If yours had other settings, give it once with --rubric."
        )
    return rubric, {names.RUBRIC: rubrics.as_toml(rubric).encode("utf-8")}, notices


def _seed(folder: Path, news: News, record: Record, rubric: Rubric) -> int:
    rubric_is_new = news.rubric or rubric.seed != record.rubric_seed
    for seed in (news.seed, rubric.seed if rubric_is_new else None, record.seed):
        if seed is not None:
            return seed
    with suppress(ValueError):
        return int(read_if_there(folder / names.FIRST_SEED) or b"")
    return rubrics.private_seed()


def _refuse_own_folder(download: Path, folder: Path) -> None:
    source, out = download.resolve(), folder.resolve()
    inner = (names.SUBMISSIONS, names.CORRECTIONS, names.UNREAD)
    if source == out or any(source.is_relative_to(out / name) for name in inner):
        raise InputError("The results would be written over the submissions. Choose another --out.")


def _cutoffs(rubric: Rubric) -> list[datetime]:
    """The last moment of being on time, and then that of each late day."""
    if not rubric.due or not rubric.late:
        return []
    due = rubric.due if rubric.due.tzinfo else rubric.due.astimezone()
    grace = timedelta(minutes=rubric.late.grace_minutes)
    return [due + grace + timedelta(days=days) for days in range(_MOST_CUTOFFS)]


def _is_newly_saved(download: Path, folder: Path) -> bool:
    """Only this tells a download of work that was sent again unchanged from the last download."""

    def last_saved(paths: Iterable[Path]) -> int:
        return max((path.stat().st_mtime_ns for path in paths if path.exists()), default=0)

    saved = last_saved([download, *download.glob("*"), *download.glob("*_assignsubmission_*/*")])
    return saved > last_saved([folder / names.RECORD, folder / names.LAST_RUN])


def _strays(strays: Sequence[str]) -> list[str]:
    if len(strays) <= _MOST_STRAYS:
        return list(strays)
    return [*strays[:_MOST_STRAYS], f"{len(strays) - _MOST_STRAYS:,} more entries are not used."]


def _copies(folder: Path, record: Record) -> dict[str, Files]:
    """What each student's folder in submissions/ holds."""
    copies: dict[str, Files] = {}
    for id_, stem in file_stems(record.students).items():
        if id_ in record.marks:
            home = folder / names.SUBMISSIONS / stem
            found = {name: read_if_there(home / name) for name in FILES}
            copies[id_] = {name: data for name, data in found.items() if data is not None}
    return copies
