"""The class with its files, all from one moment. Only what has changed is downloaded."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.common.digests import short_hash
from grader.common.disk import write
from grader.common.errors import InputError
from grader.common.text import first_few
from grader.connection.line import patiently, several_at_once
from grader.connection.service import Connection, Progress, Reading, RemoteAttempt, RemoteFile
from grader.intake.entries import Entry
from grader.intake.handin import MAX_UNREAD_BYTES, MAX_ZIP_BYTES, is_knight_file
from grader.lms.download import Fetched, FetchedAttempt
from grader.lms.view import View

_MOST_FILES = 100  # of one attempt
_ROUNDS = 4


class ClassWithWork(NamedTuple):
    view: View
    work: Fetched


def fetch(connection: Connection, cache: Path, progress: Progress) -> ClassWithWork:
    """Read the class again after each download, until a reading has no file that is new.

    So a student who hands in meanwhile never has one hand-in's files with another's time.
    """

    def download(file: RemoteFile) -> None:
        if (data := patiently(partial(connection.download, file))) is not None:
            write(_place(file, cache), data)

    for _ in range(_ROUNDS):
        reading = connection.read_class(progress)
        wanted = {_place(file, cache): file for file in _to_download(reading)}
        new = [file for place, file in wanted.items() if not _is_whole(place, file)]
        if not new:
            for unused in set(cache.glob("*")) - wanted.keys():
                unused.unlink()
            return ClassWithWork(reading.view, _work(reading, cache, wanted.keys()))
        for done, _ in enumerate(several_at_once(download, new), 1):
            progress("Downloading files", done, len(new))
    names = first_few(["/".join(file.path) for file in new], 3)
    raise InputError(
        f"Some files keep changing, or cannot be downloaded whole: {names}. If students are still "
        "handing in, try again after the deadline."
    )


def _place(file: RemoteFile, cache: Path) -> Path:
    # Canvas signs a file's address afresh each time, and says which file it is by its version.
    which = ascii((file.url.partition("?")[0], file.path, file.size, file.version))
    return cache / short_hash(which.encode("ascii"), length=32)


def _is_whole(place: Path, file: RemoteFile) -> bool:
    return place.is_file() and place.stat().st_size == file.size


def _to_download(reading: Reading) -> Iterator[RemoteFile]:
    for attempts in reading.work.values():
        for attempt in attempts:
            yield from _within_the_limits(attempt.files)


def _within_the_limits(files: Sequence[RemoteFile]) -> Iterator[RemoteFile]:
    """Those of one attempt's files that could be read from a download, knight files first."""
    room = MAX_ZIP_BYTES + MAX_UNREAD_BYTES
    likeliest_first = sorted(files, key=lambda f: (not is_knight_file(f.path[-1]), f.size))
    for file in (each for each in likeliest_first[:_MOST_FILES] if each.url):
        is_a_zip = file.path[-1].lower().endswith(".zip")
        if file.size <= min(room, MAX_ZIP_BYTES if is_a_zip else MAX_UNREAD_BYTES):
            room -= file.size
            yield file


def _work(reading: Reading, cache: Path, kept: Collection[Path]) -> Fetched:
    def read(file: RemoteFile, most: int) -> bytes:
        if not file.url:
            return file.content[:most]
        if (place := _place(file, cache)) not in kept:
            raise InputError("is too large, or one of too many, so it was not downloaded")
        with place.open("rb") as opened:
            return opened.read(most)

    def fetched(attempt: RemoteAttempt) -> FetchedAttempt:
        entries = [Entry(file.path, partial(read, file)) for file in attempt.files]
        return FetchedAttempt(attempt.time, entries)

    return {sender: list(map(fetched, own)) for sender, own in reading.work.items()}
