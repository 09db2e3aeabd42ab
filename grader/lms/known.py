"""The systems that the grader knows, and how it tells which one a file came from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.common.errors import InputError
from grader.common.table import heading, parse_table
from grader.intake.entries import Entry
from grader.intake.handin import is_knight_file
from grader.lms import roster
from grader.lms.blackboard import BLACKBOARD
from grader.lms.brightspace import BRIGHTSPACE
from grader.lms.canvas import CANVAS
from grader.lms.earlier import EARLIER
from grader.lms.folders import FOLDERS
from grader.lms.moodle import MOODLE
from grader.lms.moodle.download import default_group
from grader.lms.moodle.worksheet import is_moodles_grades
from grader.lms.system import Claim, Gradebook, IdKind, Lms, Match, Sender, Wanted

SYSTEMS = (MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS)
BY_NAME = {lms.name: lms for lms in (*SYSTEMS, FOLDERS, EARLIER)}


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


def is_from_an_lms(sender: Sender) -> bool:
    """Whether an LMS named this hand-in, rather than a person."""
    return any(sender.lms == lms.name for lms in SYSTEMS)


def match(senders: Sequence[Sender], book: Gradebook | None) -> list[Match]:
    """Each sender's place in the gradebook, by the rules of the system that they came from."""
    found: dict[Sender, Match] = {}
    for lms in BY_NAME.values():
        own = [sender for sender in senders if sender.lms == lms.name]
        if own and book:
            found |= zip(own, lms.matches(own, book), strict=True)
    for sender in (each for each in senders if each.members and book):
        found[sender] = _as_the_lms_said(sender, book)
    return [found.get(sender, Match()) for sender in senders]


def _as_the_lms_said(sender: Sender, book: Gradebook | None) -> Match:
    rows = tuple(row for id_ in sender.members if book for row in book.with_id(id_))
    if sender.id.kind != IdKind.GROUP:
        return Match(rows, id=sender.id)
    if not sender.numbers:
        return default_group(sender.name, rows, sender.id)
    return Match(rows, id=sender.id, name=sender.name)


def parse_gradebook(data: bytes, path: Path, wanted: Wanted) -> Gradebook:
    """The gradebook in these bytes, which came from `path`."""
    named = {heading(title) for title in wanted if title}

    def is_header(headings: list[str]) -> bool:
        is_known = any(lms.is_header(headings) for lms in SYSTEMS)
        is_another_file = roster.is_header(headings) or is_moodles_grades(headings)
        return is_known or is_another_file or bool(named & set(headings))

    kinds = (
        "that the grader knows, of an export from Moodle, Canvas, Blackboard or Brightspace. "
        "For Moodle in another language, name the grade column with --column"
    )
    table = parse_table(data, path, is_header, kinds)
    headings = list(map(heading, table.header))
    if roster.is_header(headings):
        raise InputError(f"{path} is a roster, not a gradebook. Give it with --roster.")
    if is_moodles_grades(headings):
        raise InputError(
            f"{path} is the export of Moodle's Grades page, which cannot be filled in. In the "
            'assignment, choose "Download grading worksheet" instead. If that is not offered, '
            'switch on "Offline grading worksheet" among its feedback types.'
        )
    for line, cells in table.rows:
        if "".join(cells[len(table.header) :]).strip():
            raise InputError(f"{path} line {line} has more cells than the header.")
    # Only Moodle translates its headings, so it must tell a worksheet by its rows.
    lms = next((lms for lms in SYSTEMS if lms.is_header(headings)), MOODLE)
    assert lms.gradebook
    book = lms.gradebook(table, wanted)
    if not book.rows:
        raise InputError(f"{path} lists no students.")
    return book
