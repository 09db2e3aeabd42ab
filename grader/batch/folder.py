"""Where things are in a results folder."""

import errno
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from grader.common.digests import sha256, short_hash
from grader.common.disk import is_windows_device
from grader.common.errors import InputError

# The record
RECORD = "batch.json"
CONTENTS = "record"
# People's files
RUBRIC = "rubric.toml"
OVERRIDES = "overrides.csv"
ROSTER = "roster.csv"
DECISIONS = "decisions"
CORRECTIONS = "corrections"
# Made from those, on every run
GRADES = "grades.csv"
HISTORY = "history.csv"
OVERVIEW = "index.html"
REPORTS = "reports"
SUBMISSIONS = "submissions"
REPLACED = "replaced"
UNREAD = "unread"
LAST_GRADEBOOK = "last-gradebook.csv"
ROSTER_TO_FILL = "roster-to-fill.csv"
# Written once
RELEASES = "releases"
FEEDBACK = "feedback.zip"  # in a release
# A cache
EVIDENCE = "evidence"
FIRST_SEED = f"{EVIDENCE}/seed"  # what the evidence is for, until there is a record
FETCHED = f"{EVIDENCE}/fetched"  # the files that were last read from the LMS
LAST_DOWNLOAD = f"{EVIDENCE}/last-download"  # an empty file, dated when one was last given

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """For each id, a file name that is valid and distinct on every system: the id, if it is."""
    stems: dict[str, str] = {}
    used: set[str] = set()
    for id_ in dict.fromkeys(ids):
        stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$', "_", id_)
        stem = stem.encode("utf-8")[:150].decode("utf-8", "ignore")
        if stem != id_ or not stem or stem.casefold() in used or is_windows_device(stem):
            stem = f"{stem.replace('.', '_')}-{short_hash(id_.encode('utf-8'))}"
        used.add(stem.casefold())
        stems[id_] = stem
    return stems


def read_if_there(path: Path) -> bytes | None:
    """The bytes of one of the grader's own files, or None if it is gone."""
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return path.read_bytes()
    return None


def release_numbers(folder: Path) -> list[int]:
    """The number of each release that a results folder holds."""
    names = (path.name for path in (folder / RELEASES).glob("*"))
    return [int(name) for name in names if re.fullmatch(r"[1-9][0-9]{0,8}", name)]


class Contents(Mapping[str, bytes]):
    """Files by their SHA-256: those that were just read, and those that the record keeps."""

    def __init__(self, folder: Path, at_hand: Iterable[bytes]) -> None:
        self._folder = folder / CONTENTS
        self._known = {sha256(data): data for data in at_hand}

    def __getitem__(self, digest: str) -> bytes:
        if digest not in self._known:
            data = read_if_there(self._folder / digest) if digest.isalnum() else None
            if data is None or sha256(data) != digest:
                raise KeyError(digest)
            self._known[digest] = data
        return self._known[digest]

    def __iter__(self) -> Iterator[str]:
        """The files that have been read so far."""
        return iter(list(self._known))

    def __len__(self) -> int:
        return len(self._known)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have the folder to ourselves. The system frees the lock however this process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot use {folder} for the results: {error.strerror}.") from None
    path = folder / ".lock"
    try:
        # Whoever may enter the folder may lock it, as on a drive that several accounts share.
        lock = FileLock(path, mode=0o666, fallback_to_soft=False).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Wait for it to finish.") from None
    except PermissionError:
        raise InputError(_why_forbidden(path)) from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        raise InputError(
            f"The drive that holds {folder} cannot lock files, so two runs could overwrite each "
            "other. Nothing was changed. Move the folder to a local drive, or to a shared one that "
            "has locks."
        ) from None
    with lock:
        yield


def _why_forbidden(lock: Path) -> str:
    if lock.exists():
        return (
            f"Cannot open {lock}, which another account has left. Once nobody else is running the "
            "grader on this folder, delete that file and try again."
        )
    return (
        f"Cannot use {lock.parent} for the results: this account may not write there. Ask its "
        "owner to let you, or choose another folder."
    )
