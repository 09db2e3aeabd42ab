"""A hint is a guess, so it is given only if the student's code does not contradict it."""

import re

from grader.assignment.tasks import Task
from grader.examine.code import Code
from grader.model import Diagnosis

# For each hint that says what to write: a pattern for code that has it already.
_ALREADY_WRITTEN = {
    "path ignored": r"\bin (p?set\()?path(?![\w.\[])|\bis_legal\(\w+, path,",
    "path never grows": r"\.m?cons\b",
    "visited squares counted": r"\blen\(legal_moves\(\w+, path,",
    "not sorted": r"\bsorted\(",
    "bad step": r"_moves\(\w+, path, path\.first\)(?s:.*)\bpath\.cons\(\w+\)",
    "finished path missed": r"\Adef [^\n]*\n +if len\(path\) == dim \*+ \w+:\n +return (path|1)\n",
    "rest of the path ignored": r"\bcount_tours\(\w+, path\.cons\(",
}


def is_contradicted(diagnosis: Diagnosis, task: Task, code: Code) -> bool:
    """Whether the task's own code already does what a hint asks."""
    written = _ALREADY_WRITTEN.get(diagnosis.name)
    return bool(written and re.search(written, code.text_of(task)))
