"""Folders and zips as one flat list of entries, within limits of size, count and nesting."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import takewhile
from pathlib import Path

from grader.common.errors import InputError
from grader.common.text import brief

MAX_DEPTH = 16  # folders within folders
_INDEX_BYTES_PER_ENTRY = 300
_CLUTTER = ("__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Entry:
    """A file or a folder. `read(n)` gives at most n bytes, or raises InputError.

    That error's message, like `error`, completes a sentence that begins with the entry's name.
    """

    path: tuple[str, ...]
    read: Callable[[int], bytes] | None = None  # None for a folder
    error: str = ""
    came_in: str = ""  # the top-level entry of the download that it is, or is inside
    escapes: bool = False  # whether its name leads out of the archive
    dated: datetime | None = None  # as the zip or the disk has it, with no zone
    is_empty: bool = False  # for a folder, whether it lacks even hidden files

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def shown(self) -> str:
        return brief("/".join(self.path), 120)

    @property
    def is_zip(self) -> bool:
        return bool(self.read) and self.name.lower().endswith(".zip")


def _is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or (name.startswith(".") and name != "..")


def _normal(name: str) -> str:
    """macOS stores accents apart from their letters. Bytes that are not UTF-8 are spelt out."""
    text = name.encode("utf-8", "surrogateescape" if os.name == "posix" else "backslashreplace")
    return unicodedata.normalize("NFC", text.decode("utf-8", "backslashreplace"))


def of_folder(
    folder: Path, skip: Path | None = None, path: tuple[str, ...] = ()
) -> Iterator[Entry]:
    """Everything under `folder`, breadth first within each folder. Links are not followed."""
    try:
        with os.scandir(folder) as listing:
            items = sorted((i for i in listing if not _is_clutter(i.name)), key=lambda i: i.name)
    except OSError as error:
        yield Entry(path or (folder.name,), error=f"cannot be read ({error.strerror})")
        return
    below = []
    for item in items:
        here = (*path, _normal(item.name))
        if item.is_symlink():
            yield Entry(here, error="is a link")
        elif item.is_file():
            yield Entry(here, partial(_read_file, item.path), dated=_time_of(item))
        elif not item.is_dir():
            yield Entry(here, error="is not an ordinary file")
        elif len(here) > MAX_DEPTH:
            yield Entry(here, error=f"is more than {MAX_DEPTH} folders deep")
        elif Path(item) != skip:
            below.append((Path(item), here))
            yield Entry(here, is_empty=_is_empty(item))
    for inner, here in below:
        yield from of_folder(inner, skip, here)


def _time_of(file: os.DirEntry[str]) -> datetime | None:
    with suppress(OSError, ValueError, OverflowError):
        return datetime.fromtimestamp(int(file.stat().st_mtime))
    return None


def _is_empty(folder: os.DirEntry[str]) -> bool:
    with suppress(OSError), os.scandir(folder) as listing:
        return next(listing, None) is None
    return False


def of_file(path: Path) -> Entry:
    """One file on disk."""
    return Entry((_normal(path.name),), partial(_read_file, str(path)))


def _read_file(path: str, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None


class _Capped(io.BufferedReader):
    """ZipFile reads its whole index in one go, so capping a read caps the index."""

    cap = 0

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > self.cap > 0:
            raise OverflowError
        return super().read(size)


def of_zip(file: io.FileIO | io.BytesIO, most: int) -> list[Entry]:
    """The entries of a zip, which must stay open while they are read."""
    reader = _Capped(file)
    reader.cap = most * _INDEX_BYTES_PER_ENTRY
    try:
        archive = zipfile.ZipFile(reader)
        if len(archive.infolist()) > most:
            raise OverflowError
    except OverflowError:
        raise InputError(f"has too many entries: the limit is {most:,}") from None
    except Exception as error:  # a damaged zip can fail in many ways
        raise InputError(f"is corrupt, or not a zip ({brief(str(error), 60)})") from None
    reader.cap = 0
    homes = {name.rstrip("/").rpartition("/")[0] + "/" for name in archive.namelist()}
    found = (_zip_entry(archive, info, info.filename in homes) for info in archive.infolist())
    return list(filter(None, found))


def _zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, holds_more: bool) -> Entry | None:
    name = info.filename
    if not info.flag_bits & 0x800:  # many tools write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    name = _normal(name).replace("\\", "/")
    path = tuple(part for part in name.split("/") if part not in ("", "."))
    if re.match(r"/|[A-Za-z]:/", name) or ".." in path:
        owner = path[:1] if name.split("/")[0] not in ("", "..") and ":" not in path[0] else ()
        return Entry((*owner, name), error="points outside the archive", escapes=True)
    if (shown := tuple(takewhile(lambda part: not _is_clutter(part), path))) != path or not path:
        return Entry(shown) if shown else None  # an empty clone is still somebody's folder
    if stat.S_ISLNK(info.external_attr >> 16):
        return Entry(path, error="is a link")
    if info.flag_bits & 1:
        return Entry(path, error="is encrypted")
    if name.endswith("/"):
        return Entry(path, is_empty=not holds_more)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot unpack the other methods a little at a time.
        return Entry(path, error="is not compressed with Deflate, the usual method")
    return Entry(path, partial(_read_member, archive, info), dated=_date_in(info))


def _date_in(info: zipfile.ZipInfo) -> datetime | None:
    """A zip that keeps no time has the first of 1980, or one that cannot be."""
    with suppress(ValueError):
        return datetime(*info.date_time) if info.date_time[0] > 1980 else None
    return None


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(limit)
    except Exception as error:
        raise InputError(f"is corrupt ({brief(str(error), 60)})") from None
