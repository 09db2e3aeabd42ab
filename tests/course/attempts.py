"""Which of a student's attempts are compared, and what each would score."""

from dataclasses import replace
from typing import NamedTuple

from tests.course import items
from tests.course.decided import Act, Decision, differ
from tests.course.lateness import code_in
from tests.course.marks import marks_of


class Score(NamedTuple):
    total: float  # at best, if it is not sure
    is_sure: bool


def distinct_earlier(student, course):
    """The files of each earlier attempt whose code no later one has, the oldest first."""
    seen, found = [code_in(student.own, course.policy.files, course.lost)], []
    for files in reversed(student.earlier):
        if (code := code_in(files, course.policy.files, course.lost)) not in seen:
            seen.append(code)
            found.insert(0, files)
    return found


def goes_with(made_on, own, every, course, file=None):
    """Whether something that was made on one attempt's files, or on its `file`, applies to `own`.

    `every` has the files of all that are compared, with the latest last.
    """

    def fits(files):
        names = course.policy.files
        if file:
            return not differ(made_on, files, [file])
        return code_in(made_on, names, course.lost) == code_in(files, names, course.lost)

    is_the_latest = own is every[-1]
    return fits(own) or (
        is_the_latest and not (course.policy.best_counts and any(map(fits, every)))
    )


def score(student, policy):
    settled = replace(student, decisions=[d for d in student.decisions if d.act == Act.SETTLE])
    raised = [*items.about_the_files(student, policy), *items.about_the_runs(student, policy)]
    waiting = [item for item in items.still_open(raised, settled) if item.withholds_mark]
    marks = {part: policy.maxima[part] for item in waiting for part in item.parts}
    if policy.style:
        given = [d.value for d in student.decisions if (d.act, d.on) == (Act.MARK, "style")]
        marks["style"] = given[-1] if given else policy.style
    assumed = [Decision(Act.MARK, part, mark) for part, mark in marks.items()]
    alone = replace(student, decisions=assumed, clashes=[], costs={}, class_rows=set())
    return Score(marks_of(alone, policy, set()).total, not waiting and not student.late.unknown)
