"""The first step: the results folder and the news, read into Inputs. Nothing is written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from grader.assignment.tasks import FILES, TASKS, covered, files_for
from grader.batch import folder as names
from grader.batch import ledger
from grader.batch.decisions import files as decision_files
from grader.batch.folder import Contents, file_stems, read_if_there
from grader.batch.inputs import Given, Inputs, News, given
from grader.batch.record import EMPTY, FORMAT, Record, Stage
from grader.batch.sending import files as releases
from grader.batch.students import gradebook
from grader.batch.upgrade import format1
from grader.batch.upgrade import steps as upgrade
from grader.batch.work import attempts, corrections
from grader.common import table
from grader.common.errors import InputError
from grader.common.text import listing
from grader.evidence.model import Files
from grader.lms import roster as rosters
from grader.lms.download import of_fetched, read_class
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
    if record is EMPTY and news.download is None:
        raise InputError(
            f"{folder} holds no results yet. Name a download for `grader batch` to grade."
        )
    rubric, policy, notices = _rubric(folder, news, record, older)
    now, at_hand = (
        datetime.now().astimezone(),
        [read_if_there(folder / names.LAST_GRADEBOOK) or b""],
    )
    if older:
        record, old_files = upgrade.upgraded(folder, record, older, rubric, news)
        at_hand += old_files
    settings = replace(
        rubric.settings(_seed(folder, news, record, rubric)),
        require_isolation=news.require_isolation or rubric.base.require_isolation,
    )
    _refuse_other_tasks(record, covered(settings), folder)
    doubts = list(releases.doubts_about(record.ledger, folder))
    if doubts and news.is_about_a_release:
        raise InputError("\n".join(doubts))
    notices += doubts

    in_force = gradebook.in_force(news, record, Contents(folder, at_hand), now)
    record, book, export_saved, is_older = in_force
    older_export = None
    if book and book.deducts_for_lateness and rubric.late and news.gradebook:
        raise InputError(
            f"{book.lms.name} takes marks off late work by itself, and so does the rubric. So that "
            "nobody pays twice, switch off its late policy, or take [late] out of the rubric."
        )
    if book and isinstance(news.gradebook, Given):
        _refuse_own_upload(news.gradebook, book, folder)
        if is_older:
            older_export, news = news.gradebook.path, replace(news, gradebook=None)
    record, cancelled = _after_cancelling(record, news, folder)
    if news.undelivered is not None and book:
        closed = ledger.after_sending(record.ledger, news.undelivered, book)
        record = msgspec.structs.replace(record, ledger=closed)
    download = download_saved = None
    if isinstance(news.download, Path):
        _refuse_own_folder(news.download, folder)
        download = read_class(
            news.download, book, files_for(covered(settings)), skip=folder, cutoffs=_cutoffs(rubric)
        )
        download_saved = _last_saved(news.download)
    elif news.download is not None and book:
        download = of_fetched(book.lms, news.download, files_for(covered(settings)))
    if download:
        at_hand += attempts.files_in(download)
        notices += _strays(download.strays)

    copies = _copies(folder, record)
    corrected = corrections.read(folder, record)
    for files in (*copies.values(), *corrected.values()):
        at_hand += files.values()
    contents = Contents(folder, [*at_hand, *([book.data] if book and news.gradebook else [])])
    edits = {i: corrections.edits(own, record.students[i], contents) for i, own in copies.items()}

    roster_file = news.roster or _kept(folder / names.ROSTER, record.has_roster, "--roster")
    if news.roster:
        policy[names.ROSTER] = news.roster.data
    sheets = decision_files.read(folder, news, record, rubric)
    if sheets.new_overrides is not None:
        policy[names.OVERRIDES] = sheets.new_overrides
    return Inputs(
        news=news,
        now=now,
        record=record,
        contents=contents,
        rubric=rubric,
        settings=settings,
        download=download,
        download_saved=download_saved,
        download_is_newly_saved=_is_newly_saved(download_saved, folder),
        book=book,
        export_saved=export_saved,
        roster=rosters.parse(roster_file.data, roster_file.path) if roster_file else None,
        decisions=sheets.decisions,
        bad_rows=sheets.problems,
        unread_sheets=decision_files.unread(folder),
        unfinished_rows=sheets.unfinished,
        corrections=corrected,
        edits={id_: files for id_, files in edits.items() if files},
        policy=policy,
        notices=tuple(notices),
        older_export=older_export,
        cancelled=cancelled,
    )


def record_in(folder: Path) -> Record:
    """What a folder remembers, as far as that can be read without upgrading it."""
    return _record(folder)[0]


def _refuse_other_tasks(record: Record, tasks: Sequence[str], folder: Path) -> None:
    """Extensions, holds and marks by hand belong to one hand-in, so no folder serves for two."""
    marked = [part for part in record.maxima if part in TASKS]
    if marked and set(marked).isdisjoint(tasks):
        raise InputError(
            f"{folder} holds the marks for {listing(marked)}, and this rubric is for other tasks. "
            "Nothing was changed. Use a new folder for them, and keep this one with its own rubric."
        )


def _after_cancelling(record: Record, news: News, folder: Path) -> tuple[Record, int | None]:
    """The record, and the release that is cancelled: by order, or as its files have gone."""
    releases_so_far = record.ledger.releases
    open_ = next((each.number for each in releases_so_far if each.stage == Stage.OPEN), None)
    if news.cancel and not open_:
        has_landed = releases_so_far and releases_so_far[-1].stage == Stage.LANDED
        why = f" Release {releases_so_far[-1].number} has landed." if has_landed else ""
        raise InputError(f"No release is open, so there is none to cancel.{why}")
    if open_ and (news.cancel or (news.release and not releases.is_there(folder, open_))):
        cancelled = ledger.with_stage(record.ledger, [open_], Stage.CANCELLED)
        return msgspec.structs.replace(record, ledger=cancelled), open_
    return record, None


def _refuse_own_upload(given: Given, book: Gradebook, folder: Path) -> None:
    """An upload has the shape of an export, and would pass for proof that it had been made."""
    # Without Moodle's times, a real export of a class that is all graded can be the very same.
    if not given.path.name.startswith("upload") and not book.says_lateness:
        return
    homes = [releases.home(folder, number) for number in names.release_numbers(folder)]
    if any(given.data == path.read_bytes() for home in homes for path in home.glob("upload*.csv")):
        raise InputError(
            f"{given.path} is an upload that the grader wrote, not an export from {book.lms.name}. "
            "Export the gradebook afresh."
        )


def _record(folder: Path) -> tuple[Record, upgrade.Older | None]:
    """The record. For a folder of an earlier format, also what that format kept instead."""
    file = folder / names.RECORD
    if not os.path.lexists(file):
        if clash := next((name for name in _OUTPUTS if (folder / name).exists()), None):
            raise InputError(
                f"{folder} holds a `{clash}` but no batch.json, so it is not a results folder. "
                "Name the one that `grader batch` made, or a new one."
            )
        return EMPTY, None
    try:
        text = file.read_text(encoding="utf-8-sig")
        written = msgspec.json.decode(text, type=_Format).format
        if written > FORMAT:
            raise InputError(f"{folder} was written by a later grader. Upgrade to open it.")
        if written < FORMAT:
            return upgrade.decoded(text, written)
        return msgspec.json.decode(text, type=Record), None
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
    folder: Path, news: News, record: Record, older: upgrade.Older | None
) -> tuple[Rubric, dict[str, bytes], list[str]]:
    """The rubric, the file to keep for it if that is new, and any notice."""
    if news.rubric:
        return (
            rubrics.parse(news.rubric.data, news.rubric.path),
            {names.RUBRIC: news.rubric.data},
            [],
        )
    is_from_1_0 = isinstance(older, format1.Format1Record) and older.students is None
    is_needed = record is not EMPTY and not is_from_1_0
    if kept := _kept(folder / names.RUBRIC, is_needed, "--rubric", rubrics.MAX_BYTES):
        rubric = rubrics.parse(kept.data, kept.path)
        if not kept.data.strip() and record.rubric not in ("", rubric.id):
            raise InputError(f"{kept.path} is empty. Restore it, or give --rubric.")
        return rubric, {}, []
    rubric, notices = rubrics.load(None), []
    if isinstance(older, format1.Format1Record):
        rubric = format1.rubric_of(folder, older)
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
    """The last moment of being on time, and then that of each late day that costs anything."""
    if not rubric.due:
        return []
    due = rubric.due if rubric.due.tzinfo else rubric.due.astimezone()
    if not rubric.late:
        return [due]
    grace = timedelta(minutes=rubric.late.grace_minutes)
    return [due + grace + timedelta(days=days) for days in range(_MOST_CUTOFFS)]


def _last_saved(download: Path) -> datetime:
    paths = [download, *download.glob("*"), *download.glob("*_assignsubmission_*/*")]
    return datetime.fromtimestamp(max(p.stat().st_mtime for p in paths if p.exists()), UTC)


def _is_newly_saved(saved: datetime | None, folder: Path) -> bool:
    """Only this tells a download of work that was sent again unchanged from the last download."""
    marks = [
        path for name in (names.LAST_DOWNLOAD, names.RECORD) if (path := folder / name).exists()
    ]
    return bool(saved and (not marks or saved.timestamp() > marks[0].stat().st_mtime))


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
