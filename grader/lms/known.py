"""The systems that the grader knows, and how it tells which one a file came from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.errors import InputError
from grader.intake.entries import Entry
from grader.intake.handin import is_knight_file
from grader.lms.blackboard import BLACKBOARD
from grader.lms.brightspace import BRIGHTSPACE
from grader.lms.canvas import CANVAS
from grader.lms.folders import FOLDERS
from grader.lms.moodle import MOODLE
from grader.lms.system import Claim, Gradebook, Lms
from grader.table import heading, read_table

SYSTEMS = (MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS)


def recognise(tops: Sequence[Entry], book: Gradebook | None) -> tuple[Lms, dict[str, Claim]]:
    """The layout that most entries agree on, and whose each entry is.

    A folder that has been added to an LMS download is a student too.
    """
    could_be_work = {e.name for e in tops if not e.read or e.is_zip or _has_work_in_its_name(e)}

    def votes(claims: Mapping[str, Claim]) -> tuple[int, int]:
        return len(claims.keys() & could_be_work), len(claims)

    plain = dict(FOLDERS.claims(tops, book))
    lms, claims = max(((s, s.claims(tops, book)) for s in SYSTEMS), key=lambda x: votes(x[1]))
    work, others = votes(claims)[0], len(plain.keys() - claims.keys())
    if claims and work >= others:
        return lms, {**plain, **claims}
    sure = lms.distinctive or any(is_knight_file(claim.inner or "") for claim in claims.values())
    return FOLDERS, {**plain, **claims} if work and sure else plain


def _has_work_in_its_name(entry: Entry) -> bool:
    return ".py" in entry.name.lower()


def read_gradebook(path: Path, column: str | None, last_used: str | None = None) -> Gradebook:
    """Read a gradebook. `column` names the grade column, where that cannot be told."""
    named = {heading(title) for title in (column, last_used) if title}

    def is_header(headings: list[str]) -> bool:
        return any(lms.is_header(headings) for lms in SYSTEMS) or bool(named & set(headings))

    wanted = (
        "of a Moodle worksheet (Identifier, Grade) or a Canvas export (Student, ID). "
        "For Moodle in another language, name the grade column with --column"
    )
    table = read_table(path, is_header, wanted)
    for line, cells in table.rows:
        if "".join(cells[len(table.header) :]).strip():
            raise InputError(f"{path} line {line} has more cells than the header.")
    headings = list(map(heading, table.header))
    # Only Moodle translates its headings.
    lms = next((lms for lms in SYSTEMS if lms.is_header(headings)), MOODLE)
    assert lms.gradebook
    return lms.gradebook(table, column, last_used)
