"""What a command tells the staff, against the model: each thing when it is true, and only then."""

import re

# Nothing in a term of the model calls for these.
NEVER = (
    "has a time zone",
    "has no time zone",
    "another year",
    "git clone",
    "How late anyone was is not known",
    "is taken as",
)


def _check(said, counts):
    """Each title is followed by its count in brackets, and is left out if that is 0."""
    for title, count in counts.items():
        found = re.search(rf"{title} \((\d+)\)", said)
        assert (int(found[1]) if found else None) == (count or None), f"{title}: {said}"


def by_batch(term, said):
    course, said = term.course, " ".join(said.split())
    students = course.students.values()
    counts = {
        "Did not submit(?:, or could not be matched)?": sum(
            not (s.is_marked or s.rows[0].submitted) for s in students
        ),
        "Matched no row of the gradebook": sum(each.is_unplaced for each in students),
    }
    _check(said, counts)
    assert ("or could not be matched" in said) <= any(each.is_unplaced for each in students)
    assert ("does not apply one too" in said) == bool(course.policy.late), said
    assert ("cap` limits the whole class" in said) <= (course.policy.cap is not None), said
    assert not [words for words in NEVER if words in said], said


def of_the_upload(release, said):
    """The sentence that sums up an upload accounts for every row of it."""
    said, rows = " ".join(said.split()), release.export.rows
    verbs = ("fills", "replaces", "keeps")
    counts = [re.search(rf"In the column .*? {does} (\d+) \w*\s?grade", said) for does in verbs]
    filled, replaced, kept = (int(found[1]) if found else 0 for found in counts)
    assert filled == sum(not rows[id_].grade for id_ in release.cells), said
    assert filled + replaced + kept == len(release.cells), said


def who_waits(term, said):
    """`release` lists the same students as the overview and grades.csv."""
    waiting = {id_ for id_, each in term.course.students.items() if each.is_waiting}
    groups = re.findall(
        r"(?m)^(?:Needs approval|Waiting for a person) \([^:]*:\n((?:  .*\n)+)", said
    )
    entries = re.sub(r"\n {3,}", " ", "".join(groups)).splitlines()
    names = (name for entry in entries for name in entry.partition(":")[0].split(";"))
    assert {name.split()[0] for name in names} == waiting, said
    return waiting
