"""The folders under releases/. Each is whole or absent, and is never written again.

A release is first written to a hidden folder. It is made when the record names it, and is then
moved into place: by this run, or by the next one if this one is cut short.
"""

import shutil
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.batch.folder import RELEASES, read_if_there, release_numbers
from grader.common.disk import write

FORMAT = 1
ACCOUNT = "release.json"
STEPS = "steps.txt"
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


def accounts(folder: Path) -> Iterator[Account]:
    """Each release whose account can be read, the latest first."""
    for number in sorted(release_numbers(folder), reverse=True):
        with suppress(msgspec.DecodeError):
            data = read_if_there(home(folder, number) / ACCOUNT) or b""
            yield msgspec.json.decode(data, type=Account)


def _as_text(account: Account) -> bytes:
    paragraphs = [f"Release {account.number}, made at {account.when} by {account.by}."]
    for n, step in enumerate(account.steps, 1):
        paragraphs.append(f"{n}. Upload {step.file}. {step.instructions}")
    if not account.steps:
        paragraphs.append("It has no file for an LMS. Send the pages in reports/ yourself.")
    return "\n".join(f"{textwrap.fill(each, 80)}\n" for each in paragraphs).encode(
        "utf-8", "replace"
    )
