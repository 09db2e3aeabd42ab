"""Every speed and memory figure, side by side in one run. Needs Linux and a quiet machine.

Name parts to run only those: reference, check, save, plain_solution, batch, scale, mistakes,
stalls, advice.
"""

import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from grader.assignment.tasks import TASK_OF
from grader.evidence.model import Settings
from grader.evidence.version import version
from grader.examine.submission import examine
from grader.grading.executors import grade
from grader.runner.sandbox import CHECKER, RUNNER, Sandbox
from grader.tutor.advice import FOR_A_CHECK, for_a_report
from grader.tutor.search import Search
from grader.tutor.waiting import Tutor
from tests.bench import peers
from tests.bench.advice import attempts
from tests.support import (
    GOOD,
    GRADER,
    LABELLED,
    PLAIN,
    ROOT,
    appended,
    edited,
    files_of,
    under,
    write_tree,
)

GREEDY = """
def greedy(dim):
    jumps = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))
    free = [[True] * dim for _ in range(dim)]
    def moves(x, y):
        return [(x + a, y + b) for a, b in jumps
                if 0 <= x + a < dim and 0 <= y + b < dim and free[x + a][y + b]]
    path = [(0, 0)]
    while True:
        x, y = path[-1]
        free[x][y] = False
        if not (options := moves(x, y)):
            assert len(path) == dim * dim
            return path
        path.append(min(options, key=lambda move: len(moves(*move))))
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of the first process alone


def run(command, folder=ROOT, statuses=(0,), watch=False):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, spent, peak = time.perf_counter(), cpu(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), cwd=folder, **quiet)
    while watch and process.poll() is None:
        peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.1)
    assert process.wait() in statuses, command
    return Run(time.perf_counter() - start, cpu() - spent, peak / 1e6)


def call(folder, expression, repeats):
    """The least CPU time of a call, in a new process with the solution in `folder`."""
    program = (
        f"from knight1 import *; from knight2 import *; from knight3 import *{GREEDY}"
        "import gc, time; from timeit import repeat\ncorner = plist([(0, 0)])\n"
        f"print(min(repeat(lambda: {expression}, gc.enable, time.process_time, {repeats}, 1)))"
    )
    return float(subprocess.check_output([sys.executable, "-B", "-c", program], cwd=folder))


def report(what, ours, theirs):
    print(f"{what}: {ours:.3f} against {theirs:.3f}, ratio {ours / theirs:.3g}", flush=True)


def reference(work):
    big, count = "first_tour_heuristic(50, corner)", "count_tours(5, corner)"
    ours = call(ROOT, big, 15)
    report("50x50, reference to greedy, s", ours, call(ROOT, "greedy(50)", 15))
    report("50x50, plain to reference, s", call(PLAIN, big, 1), ours)
    report("count 5x5, plain to reference, s", call(PLAIN, count, 1), call(ROOT, count, 5))
    print(f"first_tour 8x8, reference: {call(ROOT, 'first_tour(8, corner)', 5):.3f} s")


def first_line(command):
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"1a")
        waited = time.perf_counter() - start
        process.stdout.read()
    return waited


def check(work):
    environments = Path(os.environ.get("PEERS", work))  # set PEERS to keep them between runs
    check50 = peers.check50(environments, work / "c")
    timers = {
        "check50": lambda: run(check50, work / "c").wall,
        "a fresh check": lambda: run([*GRADER, "check", "--fresh"]).wall,
        "its first line": lambda: first_line([*GRADER, "check", "--fresh"]),
        "an unchanged rerun": lambda: run([*GRADER, "check"]).wall,
    }
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(16)]
    median = {name: statistics.median(each[name] for each in rounds[1:]) for name in timers}
    for name in list(timers)[1:]:
        report(f"{name} of the reference to check50, s", median[name], median["check50"])


SLIPS = {
    "a syntax error": ("knight1.py", "not in path", "not in path)"),
    "1a": ("knight1.py", " < dim", " <= dim"),
    "1b": ("knight1.py", "(1, 2), (2, 1)", "(2, 1), (1, 2)"),
    "2a": ("knight2.py", " is not None)", ")"),
    "3a": ("knight3.py", "key=onward_moves))", "key=onward_moves)[:7])"),
}


def save(work):
    """From a save to the explanation, under `check --watch`. No save repeats an earlier one."""
    check50 = peers.check50(Path(os.environ.get("PEERS", work)), work / "c")
    unit = statistics.median(run(check50, work / "c").wall for _ in range(9))
    plain, folder = files_of(PLAIN), work / "watched"
    command = [*GRADER, "check", "--watch", write_tree(folder, plain)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as watch:

        def read_until(*words):
            next(line for line in watch.stdout if any(word in line for word in words))

        def seconds_to_explain(file, old, new):
            files = edited(file, old, new, plain)
            time.sleep(1)  # a person reads before they save again
            start = time.perf_counter()
            write_tree(folder, appended(file, f"SAVED = {time.time_ns()}", files))
            read_until("  got: ", "Syntax error")
            waited = time.perf_counter() - start
            read_until("Save a file")
            return waited

        read_until("Save a file")
        for what, slip in SLIPS.items():
            waited = statistics.median(seconds_to_explain(*slip) for _ in range(5))
            report(f"from a save to the explanation of {what}, to check50, s", waited, unit)
        watch.kill()


def plain_solution(work):
    bare = [call(PLAIN, "first_tour_heuristic(50, corner)", 1) for _ in range(2)]
    checked = [run([*GRADER, "check", "--fresh", PLAIN]).wall for _ in range(2)]
    report("check on the plain solution to its 50x50 call, s", min(checked), min(bare))
    marked = graded(a_class(work / "plain", files_of(PLAIN), 8), 2)
    report("batch of 8 plain solutions, CPU each to that call, s", marked.cpu / 8, min(bare))


def a_class(folder, files, size):
    for n in range(size):
        write_tree(folder, under(f"sample{n}/", appended("knight1.py", f"ID = {n}", files)))
    return folder


def graded(source, jobs, fresh=True):
    out = source.with_suffix(".out")
    if fresh:
        shutil.rmtree(out, ignore_errors=True)
    return run([*GRADER, "batch", source, "--out", out, "--jobs", jobs, "--seed", 1], watch=fresh)


def batch(work):
    source = a_class(work / "fast", files_of(ROOT), 40)
    two, again = graded(source, 2), graded(source, 2, fresh=False)
    peer = peers.check50(Path(os.environ.get("PEERS", work)), work / "c")
    unit = statistics.median(run(peer, work / "c").wall for _ in range(9))
    report("batch of 40, CPU each to check50, s", two.cpu / 40, unit)
    report("batch of 40, CPU to wall time with 2 jobs, s", two.cpu, two.wall)
    report("batch of 40, again to first, s", again.wall, two.wall)


def scale(work):
    broken = dict.fromkeys(GOOD, b"def broken(:")
    small, large = (graded(a_class(work / f"n{size}", broken, size), 2) for size in (400, 4000))
    report("4,000 quick failures to 400, s", large.wall, small.wall)
    print(f"the parent's peak for 4,000: {large.megabytes:.0f} MB")


def marking_cpu(files, seed):
    """What `batch` spends on one hand-in, with its advice, once a worker has started."""

    def cpu():
        spent = 0.0
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            with suppress(psutil.Error):
                spent += sum(process.cpu_times()[:4])
        return spent

    before = cpu()
    assert grade(files, Settings(seed=seed), version()).complete
    return cpu() - before


def against_plain(subjects, seed):
    """Each subject's CPU time, and the plain solution's mean.

    That is marked after each of them, since a shared machine changes speed from minute to minute.
    """
    plain = files_of(PLAIN)
    marking_cpu(plain, seed)  # this starts the worker, and makes the seed's cases
    times, units = {}, []
    for name, files in subjects.items():
        times[name] = marking_cpu(files, seed)
        units.append(marking_cpu(plain, seed))
    return times, statistics.mean(units)


def mistakes(work):
    """Each faulty sample against the plain solution, on five seeds."""
    faulty = {f.name: files_of(f) for f in sorted(LABELLED.glob("[123k]*")) if f.is_dir()}
    ratios = []
    for seed in (254123844403596, 1, 2, 3, 4):
        times, unit = against_plain(faulty, seed)
        ratios += [(seconds / unit, name) for name, seconds in times.items()]
    mean = statistics.mean(ratio for ratio, _ in ratios)
    print(f"{len(faulty)} faulty samples, to the plain solution's {unit:.2f} s: mean {mean:.2f}")
    worst = {name: round(ratio, 2) for ratio, name in sorted(ratios)}
    print("the worst:", sorted(worst.items(), key=lambda pair: -pair[1])[:5], flush=True)


def stalls(work):
    loops = dict.fromkeys(GOOD, b"is_legal = legal_moves = first = ordered_moves = 0")
    for name, task in TASK_OF.items():
        body = f"def {name}(*args):\n    while True: (is_legal, legal_moves, first, ordered_moves)"
        loops = appended(task.file, body, loops)
    inward = files_of(LABELLED / "correct-ties-towards-centre")
    hidden = edited("knight3.py", "ordered_moves", "ranked", inward)
    step = "        best = todo.first\n"
    plain = files_of(PLAIN)
    stuck = f"{step}        print(len(best) < 2400 or sum(iter(int, 1)), best.first)\n"
    subjects = {
        "every function loops": loops,
        "ties towards the centre": inward,
        "those ties out of reach": hidden,
        "prints, and always stalls on 50x50": edited("knight3.py", step, stuck, plain),
    }

    times, unit = against_plain(subjects, 1)
    for what, seconds in times.items():
        report(f"{what}, CPU to the plain solution's, s", seconds, unit)


def advice(work):
    """What the search for an edit adds, for each of the attempts in attempts.txt."""
    settings, marking, in_batch, in_check = Settings(seed=1), [], [], []
    os.environ["XDG_CACHE_HOME"] = str(work)

    def timed(times, function, *args):
        start = time.perf_counter()
        result = function(*args)
        times.append(time.perf_counter() - start)
        return result

    with Sandbox(RUNNER, CHECKER) as sandbox:
        examine(files_of(PLAIN), settings, sandbox)  # this fills mypy's cache
        for task, _, files in attempts():
            evidence = timed(marking, examine, files, settings, sandbox)
            timed(in_batch, for_a_report, evidence, files, settings, sandbox)
            behaviour = next(each for each in evidence.tasks if each.id == task)
            tutor = Tutor(files, settings, Search(FOR_A_CHECK), fresh=True)
            timed(in_check, tutor.advice_on, behaviour, evidence)
    report("advice in batch to marking, in all, s", sum(in_batch), sum(marking))
    shares = sorted(added / marked for added, marked in zip(in_batch, marking, strict=True))
    print(f"for each: median {statistics.median(shares):.2f}, the largest", shares[-5:])
    print(f"added to check: median {statistics.median(in_check):.2f} s, most {max(in_check):.2f} s")


if __name__ == "__main__":
    compileall.compile_dir(ROOT / "grader", quiet=1)  # as pip does when it installs
    for part in (reference, check, save, plain_solution, batch, scale, mistakes, stalls, advice):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
