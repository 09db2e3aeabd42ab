"""The third step: one write of the record, then the files that are made from it.

What comes before that write only adds, or is a person's own file, so a run can stop anywhere.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.batch import folder as names
from grader.batch.folder import read_if_there
from grader.batch.outputs import derived_files
from grader.batch.plan import Plan
from grader.batch.record import Record
from grader.batch.sending import contents
from grader.batch.sending import files as releases
from grader.batch.work.marked_files import files_of
from grader.common.digests import sha256, short_hash
from grader.common.disk import write


def commit(folder: Path, plan: Plan) -> tuple[str, ...]:
    """Write a plan to its folder, which must be locked. Gives what to say of the writing."""
    inputs, ledger = plan.register.inputs, plan.record.ledger
    _sweep(folder)
    _keep_contents(folder, plan)
    remarks = [*_keep_policy(folder, plan), *_keep_edits(folder, plan), *_keep_typing(folder, plan)]
    last = len(inputs.record.ledger.releases)
    if releases.put_in_place(folder, last):
        steps = releases.home(folder, last) / releases.STEPS
        remarks.append(f"Release {last} was cut short, and is now whole. See {steps}.")
    if plan.makes_a_release:
        release = contents.of_the_release(plan)
        releases.stage(folder, release.account, release.files)
        remarks += release.remarks
    write(folder / names.RECORD, _encoded(plan.record), durable=True)
    releases.put_in_place(folder, len(ledger.releases))
    releases.label_the_cancelled(folder, ledger)
    (folder / names.FIRST_SEED).unlink(missing_ok=True)
    if inputs.download:
        (folder / names.LAST_DOWNLOAD).unlink(missing_ok=True)
        write(folder / names.LAST_DOWNLOAD, b"")
    return (*remarks, *derived_files.write_all(folder, plan))


def _encoded(record: Record) -> bytes:
    """The record as the next run will read it, so that 10 and 10.0 are written alike."""
    as_read = msgspec.json.decode(msgspec.json.encode(record), type=Record)
    return msgspec.json.format(msgspec.json.encode(as_read), indent=1)


def _sweep(folder: Path) -> None:
    """Remove what a killed run was writing. The desk may be writing in decisions/."""
    for home, inner, files in os.walk(folder):
        inner[:] = [name for name in inner if Path(home, name) != folder / names.DECISIONS]
        for name in files:
            if name.startswith(".") and name.endswith(".partial"):
                with suppress(OSError):
                    os.unlink(os.path.join(home, name))


def _keep_contents(folder: Path, plan: Plan) -> None:
    """Store each file that the record names, and mend any that is there but cut short."""
    home, inputs = folder / names.CONTENTS, plan.register.inputs
    sizes = {e.name: e.stat().st_size for e in os.scandir(home)} if home.is_dir() else {}
    at_hand = set(inputs.contents)
    marked = (each.student.work.own for each in plan.assessments.values())
    made = {sha256(data): data for files in marked for data in files.values()}
    for digest in _named_by(plan.record):
        data = inputs.contents[digest] if digest in at_hand else made.get(digest)
        if data is not None and sizes.get(digest) != len(data):
            write(home / digest, data, durable=True)


def _named_by(record: Record) -> list[str]:
    digests = [own.digest for hand_in in record.hand_ins for own in files_of(hand_in)]
    for entry in record.students.values():
        digests += entry.copies
    digests += [record.gradebook.digest] if record.gradebook else []
    return list(dict.fromkeys(digests))


def _keep_policy(folder: Path, plan: Plan) -> Iterator[str]:
    for name, data in plan.register.inputs.policy.items():
        old = read_if_there(folder / name)
        if old is not None and old != data:
            yield f"The earlier {name} is kept as {_numbered_copy(folder / name, old)}."
        write(folder / name, data, durable=True)


def _keep_edits(folder: Path, plan: Plan) -> Iterator[str]:
    """Make a correction of each edit in submissions/, which is about to be written again."""
    for home, files in plan.register.corrected.adopted.items():
        for name, data in files.items():
            target = folder / names.CORRECTIONS / home / name
            old = read_if_there(target)
            if old is not None and old != data:
                kept = folder / names.REPLACED / home / f"correction-{short_hash(old)}" / name
                write(kept, old, durable=True)
                yield f"The correction that an edit replaces is kept as {kept}."
            write(target, data, durable=True)


def _keep_typing(folder: Path, plan: Plan) -> Iterator[str]:
    """Set aside a table that someone has changed, as it is about to be written again."""
    for name in plan.tables:
        old = read_if_there(folder / name)
        if old and short_hash(old) not in plan.record.tables:
            yield (
                f"{name} was changed by hand, and is kept as {_numbered_copy(folder / name, old)}. "
                f"What is typed there is never read: marks go in {names.DECISIONS}/."
            )


def _numbered_copy(path: Path, data: bytes) -> Path:
    """Keep `data` beside `path` under the next number, unless the last copy already holds it."""
    found = (re.fullmatch(rf"{path.stem}-(\d+)", each.stem) for each in path.parent.iterdir())
    last = max((int(match[1]) for match in found if match), default=0)
    is_there = read_if_there(path.with_stem(f"{path.stem}-{last}")) == data
    copy = path.with_stem(f"{path.stem}-{last if is_there else last + 1}")
    write(copy, data, durable=True)
    return copy
