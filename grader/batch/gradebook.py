"""The gradebook's part in a run: reading it, or the last one, and writing what goes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.batch.folder import Folder
from grader.batch.roster import Roster
from grader.disk import write
from grader.lms import upload
from grader.lms.known import read_gradebook
from grader.lms.system import Gradebook, Row, who
from grader.model import Concern, Report

KEPT = "last-gradebook.csv"


@dataclass
class Outcome:
    """What filling the gradebook came to."""

    summary: str = ""  # what upload.csv will do, if there is one
    disagreements: Mapping[Row, Concern] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    nobody_matched: bool = False


def read(
    given: Path | None, column: str | None, folder: Folder, tasks: tuple[str, ...]
) -> Gradebook | None:
    """The given gradebook. Or else the last one, so that names and lateness are not forgotten."""
    if given:
        same_part = tasks == folder.state.tasks
        return read_gradebook(given, column, folder.state.column if same_part else None)
    kept = folder.path / KEPT
    return read_gradebook(kept, folder.state.column) if kept.exists() else None


def forget_another_part(folder: Folder, tasks: tuple[str, ...]) -> None:
    """Marks that this folder gave for other tasks are another assignment's, and are kept."""
    if tasks != folder.state.tasks and folder.state.column:
        folder.state.written = {}
    folder.state.tasks = tasks


def written_key(book: Gradebook, row: Row) -> str:
    """The name under which the folder remembers what it wrote in a cell."""
    return f"{book.column}/{row.id.text}"


def fill(
    folder: Folder, roster: Roster, reports: Mapping[str, Report], given: bool, replace: bool
) -> Outcome:
    """Write upload.csv, if a gradebook was `given`."""
    book, path = roster.book, folder.path / "upload.csv"
    if not book or not given:
        notices = [f"Names and lateness come from the last gradebook, {KEPT}."] if book else []
        stale = "upload.csv is from an earlier run. Give --gradebook to renew it."
        return Outcome(notices=[*notices, *[stale] * path.exists()])
    entrants = roster.entrants.values()
    unplaced = [
        f"{e.student.name} ({e.student.id})"
        for e in entrants
        if not e.hand_in.claim.rows or e.doubt
    ]
    lists = {
        "Matched no row of the gradebook": unplaced,
        "Did not submit, or could not be matched" if unplaced else "Did not submit": list(
            map(who, roster.absent)
        ),
    }
    by_row = {row: reports[id_] for id_, entrant in roster.entrants.items() for row in entrant.rows}
    written = folder.state.written
    made = upload.fill(
        book, by_row, lambda row: written.get(written_key(book, row), upload.Written()), replace
    )
    lists["Kept, as someone else entered them"] = made.kept
    lists["Replaced, as --replace-grades asks"] = made.replaced
    notices = [
        f"{title} ({len(items)}): {'; '.join(items)}." for title, items in lists.items() if items
    ]
    if not by_row:
        path.unlink(missing_ok=True)
        nothing = "No submission matched a row of the gradebook, so there is nothing to upload."
        return Outcome(notices=[*notices, nothing], nobody_matched=True)
    written |= {written_key(book, row): cells for row, cells in made.written.items()}
    folder.state.column = book.column
    write(folder.path / KEPT, book.table.path.read_bytes())
    folder.save()  # before the upload exists, so that its marks are always known as our own
    write(path, made.data)
    counts, unmarked = made.counts, sum(r.total.score is None for r in by_row.values())
    summary = (
        f"In the column `{book.column}` of {book.lms.name}: {counts['filled']} filled, "
        f"{counts['changed']} changed, {counts['same']} already right, {counts['kept']} kept, "
        f"{unmarked} without a mark yet and {len(unplaced)} unmatched."
    )
    return Outcome(summary, made.disagreements, notices)
