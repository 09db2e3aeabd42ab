"""A rerun of `batch`, and a save at the review desk, for 300 students and for 3,000."""

import compileall
import re
import statistics
import tempfile
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.bench.speed import report, run
from tests.support import GRADER, ROOT, SAMPLES, files_of, under, write_tree, zip_of
from tests.support.desk_class import open_desk

HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Feedback comments"


def a_class(home, size):
    """Everyone has a style mark and a comment, and each tenth student has no hand-in."""
    solutions = [files_of(folder) for folder in sorted(SAMPLES.iterdir())]
    download, rows, decisions = {}, {}, ["student,task,mark,reason"]
    for n in range(1, size + 1):
        status = "Submitted for grading" if n % 10 else "No submission"
        rows[n] = f"Participant {n},Sample {n},s{n}@example.edu,{status},,100.00,"
        decisions += [
            f"s{n}@example.edu,style,1,Tidy",
            f"s{n}@example.edu,comment,,Number {n % 40}",
        ]
        if n % 10:
            download |= under(f"Sample {n}_{n}_assignsubmission_file/", solutions[n % 3])
    texts = {
        "all.csv": [HEADER, *rows.values()],
        "fewer.csv": [HEADER, *(row for n, row in rows.items() if n % 10)],
        "rubric.toml": ["seed = 1", "[by_hand]", "style = 2"],
        "out/decisions/tutor1.csv": decisions,
    }
    files = {name: "\n".join(lines).encode() for name, lines in texts.items()}
    return write_tree(home, files | {"download.zip": zip_of(download)})


def batch(home, gradebook):
    options = ["--gradebook", home / gradebook, "--rubric", home / "rubric.toml"]
    return run([*GRADER, "batch", home / "download.zip", "--out", home / "out", *options]).wall


def save(home):
    """The median time from sending a mark to having the page with its new total."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    times = []
    with open_desk(home / "out", "tutor1") as (_, address):
        browser.open(address).read()
        site = address.partition("?")[0]
        for id_ in (n for n in range(1, 46) if n % 10):
            page = browser.open(f"{site}student?id={id_}").read().decode()
            shown = re.search(r'name="shown" value="(.*?)"', page)[1]
            form = {"id": id_, "shown": shown, "kind": "mark", "part": "style", "value": 2}
            start = time.perf_counter()
            page = browser.open(f"{site}decide", urlencode(form).encode()).read().decode()
            times.append(time.perf_counter() - start)
            assert re.search(r'id="total"[^>]*>\s*1[12]/12', page)
    return statistics.median(times)


def measured(size):
    with tempfile.TemporaryDirectory() as folder:
        home = a_class(Path(folder), size)
        batch(home, "all.csv")
        rerun = min(batch(home, "all.csv") for _ in range(3))
        run([*GRADER, "release", home / "out"], statuses=(0, 1))
        released = min(batch(home, "all.csv") for _ in range(3))
        saving = save(home)
        batch(home, "fewer.csv")
        return rerun, min(batch(home, "fewer.csv") for _ in range(3)), saving, released


if __name__ == "__main__":
    compileall.compile_dir(ROOT / "grader", quiet=1)  # as pip does when it installs
    (rerun, without, saving, released), large = measured(300), measured(3000)
    report("a rerun, 3,000 students to 300, s", large[0], rerun)
    report("the same, after a release, s", large[3], released)
    report("the same, once a tenth have left the gradebook, s", large[1], without)
    report("a save at the desk to a rerun, 300 students, s", saving, rerun)
    report("a save at the desk, 3,000 students to 300, s", large[2], saving)
