"""The folders under releases/. Each is whole or absent, and what it holds is never rewritten.

A release is first written to a hidden folder. It is made when the record names it, and is then
moved into place: by this run, or by the next one if this one is cut short.
"""

import shutil
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec

from grader.batch.folder import FEEDBACK, RECORD, RELEASES, REPORTS, read_if_there, release_numbers
from grader.batch.record import Ledger, Stage
from grader.common.digests import sha256
from grader.common.disk import write
from grader.lms.parcel import Parcel

FORMAT = 1
ACCOUNT = "release.json"
STEPS = "steps.txt"
CANCELLED = "CANCELLED.txt"
PARCELS = "parcels.json"
RECEIPTS = "sent.csv"
_STAGED = ".release-"


class Step(msgspec.Struct, frozen=True):
    """A file for the LMS, and what to do with it."""

    file: str
    instructions: str


class Account(msgspec.Struct, frozen=True, kw_only=True):
    """release.json: when a release was made, by whom, and how it is sent."""

    format: int
    number: int
    when: str
    by: str
    gradebook: str  # the name of the export that it was made from, if there was one
    students: tuple[str, ...]
    approved: tuple[str, ...]
    steps: tuple[Step, ...]
    is_direct: bool = False  # whether the grader writes it to the LMS itself


class Parcels(msgspec.Struct, frozen=True):
    """parcels.json: what a release that the grader sends itself has for each row."""

    format: int
    parcels: tuple[Parcel, ...]


def home(folder: Path, number: int) -> Path:
    """Where a release is kept."""
    return folder / RELEASES / str(number)


def stage(folder: Path, account: Account, files: Mapping[str, bytes]) -> None:
    """Write a release where nobody will take it for one."""
    own = {ACCOUNT: msgspec.json.format(msgspec.json.encode(account)), STEPS: _as_text(account)}
    for name, data in {**files, **own}.items():
        write(folder / f"{_STAGED}{account.number}" / name, data, durable=True)


def put_in_place(folder: Path, last_release: int) -> bool:
    """Move the release that the record names, if it is still staged, and remove any other."""
    staged, target = folder / f"{_STAGED}{last_release}", home(folder, last_release)
    is_due = staged.is_dir() and not target.exists()
    if is_due:
        target.parent.mkdir(exist_ok=True)
        staged.rename(target)
    for unfinished in list(folder.glob(f"{_STAGED}*")):
        shutil.rmtree(unfinished)
    return is_due


def account_of(folder: Path, number: int) -> Account | None:
    """A release's account, unless it has gone or cannot be read."""
    with suppress(msgspec.DecodeError):
        data = read_if_there(home(folder, number) / ACCOUNT) or b""
        return msgspec.json.decode(data, type=Account)
    return None


def parcels_of(folder: Path, number: int) -> dict[Parcel, bytes] | None:
    """A release's parcels, each with its report, unless any of that has gone."""
    place = home(folder, number)
    with suppress(OSError, msgspec.DecodeError):
        parcels = msgspec.json.decode((place / PARCELS).read_bytes(), type=Parcels).parcels
        return {each: (place / REPORTS / Path(each.page).name).read_bytes() for each in parcels}
    return None


def reports_in_zips(folder: Path) -> set[str]:
    """The SHA-256 of each report that any release had in its feedback.zip."""
    found = set()
    for number in release_numbers(folder):
        with suppress(OSError, BadZipFile), ZipFile(home(folder, number) / FEEDBACK) as archive:
            found |= {sha256(archive.read(name)) for name in archive.namelist()}
    return found


def is_there(folder: Path, number: int) -> bool:
    """Whether a release's files for the LMS can still be had."""
    if (folder / f"{_STAGED}{number}").is_dir():
        return True
    account = account_of(folder, number)
    if account and account.is_direct:
        return parcels_of(folder, number) is not None
    return bool(account and all((home(folder, number) / s.file).is_file() for s in account.steps))


def label_the_cancelled(folder: Path, ledger: Ledger) -> None:
    """Put a warning beside the files of each cancelled release, and of no other."""
    for release in ledger.releases:
        path = home(folder, release.number) / CANCELLED
        if release.stage != Stage.CANCELLED:
            path.unlink(missing_ok=True)
        elif path.parent.is_dir():
            write(path, f"Release {release.number} is cancelled. Do not upload its files.\n")


def doubts_about(ledger: Ledger, folder: Path) -> Iterator[str]:
    """Each sign that batch.json is not the latest, and so may not know all that was sent."""
    copies = (*folder.glob("batch*.json"), *folder.glob("batch.json*[Cc]onflict*"))
    for copy in sorted({path for path in copies if path.name != RECORD}):
        yield (
            f"{copy} looks like a synced drive's conflicted copy of {RECORD}, and may know of a "
            f"release that {RECORD} does not. Keep the later of the two as {RECORD}, and move the "
            "other out of the folder."
        )
    made = {release.number: release.made for release in ledger.releases}
    for number in sorted(release_numbers(folder)):
        account, when = account_of(folder, number), made.get(number)
        is_another = account and when and account.when != when.isoformat(" ", "seconds")
        if number not in made or is_another:
            yield (
                f"{RECORD} is older than {home(folder, number)}, so it does not know what that "
                f"release sent. Restore the latest {RECORD}. If that is lost, move the release out "
                "of the folder: its grades will then be taken for someone else's, and kept."
            )


def _as_text(account: Account) -> bytes:
    paragraphs = [f"Release {account.number}, made at {account.when} by {account.by}."]
    for n, step in enumerate(account.steps, 1):
        paragraphs.append(f"{n}. Upload {step.file}. {step.instructions}")
    if account.is_direct:
        paragraphs.append(
            f"The grader sends it itself. {RECEIPTS} then says what each student got."
        )
    elif not account.steps:
        paragraphs.append("It has no file for an LMS. Send the pages in reports/ yourself.")
    return "\n".join(f"{textwrap.fill(each, 80)}\n" for each in paragraphs).encode(
        "utf-8", "replace"
    )
