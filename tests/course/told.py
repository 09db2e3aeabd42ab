"""What a command tells the staff, against the model: each thing when it is true, and only then."""

import re

from tests.course.gate import Cell, Verdict

# Nothing in a term of the model calls for these.
NEVER = (
    "has a time zone",
    "has no time zone",
    "another year",
    "git clone",
    "How late anyone was is not known",
    "is taken as",
)
FATES = ("filled", "changed", "already right", "kept", "waiting", "unmatched")


def _check(said, counts):
    """Each title is followed by its count in brackets, and is left out if that is 0."""
    for title, count in counts.items():
        found = re.search(rf"{title} \((\d+)\)", said)
        assert (int(found[1]) if found else None) == (count or None), f"{title}: {said}"


def by_batch(term, said):
    course, said = term.course, " ".join(said.split())
    students = course.students.values()
    changed = [each for each in students if each.verdict == Verdict.NEEDS_APPROVAL]
    counts = {
        "Did not submit(?:, or could not be matched)?": sum(not s.is_marked for s in students),
        "Matched no row of the gradebook": sum(each.is_unplaced for each in students),
        "so waiting for approval": len(changed) * course.gate.is_in_use,
    }
    _check(said, counts)
    assert ("or could not be matched" in said) <= any(each.is_unplaced for each in students)
    assert ("does not apply one too" in said) == bool(course.policy.late), said
    assert ("cap` limits the whole class" in said) <= (course.policy.cap is not None), said
    assert not [words for words in NEVER if words in said], said


def of_the_upload(term, said, sent):
    """The sentence that sums up an upload accounts for every row."""
    course, said = term.course, " ".join(said.split())
    rows = [row for student in course.marked.values() for row in student.rows]
    assert ("No submission matched" in said) == (not rows), said
    if not rows:
        return
    count = {what: int(re.search(rf"In the column .*?(\d+) {what}", said)[1]) for what in FATES}
    assert count["filled"] == sum(not course.rows[id_].grade for id_ in sent), said
    assert count["filled"] + count["changed"] == len(sent), said
    assert count.pop("unmatched") == sum(each.is_unplaced for each in course.marked.values())
    assert sum(count.values()) == len(rows), said
    assert ("there is no grade to upload" in said) == (not sent), said


def of_the_last_upload(term, said):
    """Before the first release, `batch` names the rows in which the last grade did not land."""
    course, said = term.course, " ".join(said.split())
    named = re.search(r"did not land: (.*?)\. Either", said)
    last = {id_: grades[-1] for id_, grades in term.grades_sent.items() if grades}
    astray = [
        row
        for id_, row in course.rows.items()
        if id_ in last and row.grade != course.shown(last[id_])
    ]
    if course.gate.is_in_use or not astray:
        assert not named, said
    elif any(not row.grade for row in astray):
        assert named, said


def by_release(term, said, approved):
    course, said = term.course, " ".join(said.split())
    in_vain = [id_ for id_ in approved if course.students[id_].verdict != Verdict.APPROVED]
    assert ("Nothing is approved for" in said) <= bool(in_vain), said
    cells = [(s, course.gate.cell(row)) for s in course.students.values() for row in s.rows]
    is_unseen = any(cell == Cell.CANNOT_SAY for _, cell in cells)
    assert ("from this same export" in said) == is_unseen, said
    has_no_mark = any(
        not student.is_marked and cell in (Cell.CANNOT_SAY, Cell.SHOWS_IT)
        for student, cell in cells
    )
    assert ("who now have no mark" in said) == has_no_mark, said
