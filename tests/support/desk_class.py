"""A small class with one of each thing that needs a person, and a desk that is open on it."""

import re
import subprocess
from contextlib import contextmanager

from tests.support import GOOD, GRADER, ROOT, WRONG, appended, edited, under
from tests.support.moodle import Moodle

MARKUP = "<img src=x onerror=document.title=1>"
RUBRIC = """
seed = 1
[course]
name = "Sample 101"
tasks = ["1a", "1b", "2a"]
tutors = ["tutor1", "tutor2"]
[late]
percent_per_day = 10
[by_hand]
style = 2
"""


def a_class():
    """Students 11 to 18 in a model of Moodle, and the download of their work."""
    moodle = Moodle(8)
    hand_ins = {
        11: appended("knight1.py", f"print('</pre>{MARKUP}')  # </td>{MARKUP}"),
        12: WRONG,
        13: appended("knight1.py", "# Another copy of the same mistake.", WRONG),
        14: GOOD | {"knight1 (2).py": WRONG["knight1.py"]},
        15: edited("knight1.py", "x: Pos) -> bool:", "x: Pos) -> bool"),
        16: GOOD,
    }
    for id_, files in hand_ins.items():
        moodle.submit(id_, files)
    moodle.people[11].name = f"Sample A {MARKUP}"
    moodle.type_in(16, grade=40)
    return moodle, moodle.download() | under("cw2-knights-sampleg/", GOOD)


@contextmanager
def open_desk(folder, name):
    """Runs `grader review`. Gives its process and its address."""
    command = [*GRADER, "review", str(folder), "--as", name, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            process.kill()
