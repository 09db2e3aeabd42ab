"""Counts the requests that a class of 300 takes, against the models of Moodle and Canvas.

python -m tests.bench.requests
"""

import tempfile
from pathlib import Path

import pytest

from tests.support.services.lecturer import SERVICES, Lecturer

STUDENTS = 300


def measure(service):
    site = service(STUDENTS)
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        room = Lecturer(Path(home), patch, site)
        for user in site.students:  # three files each, which are nobody else's
            files = {f"knight{n}.py": f"MARKS = {user % 11}  # {user}".encode() for n in (1, 2, 3)}
            site.hand_in(user, files)
        assert room.fetch() == room.send_marks() == 0
        assert site.grades == [10 * (user % 11) for user in site.students]
        whole = site.requests.copy()
        assert room.fetch() == 0
    again = site.requests.total() - whole.total()
    print(f"{service.__name__}, for each student:")
    for host, count in whole.items():
        print(f"  from the first fetch to the last reading, to the {host}: {count / STUDENTS:.2f}")
    print(f"  a fetch with nothing new: {again / STUDENTS:.2f}")
    print(f"  the most requests at once: {site.most_at_once}")
    site.close()


if __name__ == "__main__":
    for each in SERVICES:
        measure(each)
