"""The slips that people make and mutation operators do not, each tried on 21 seeds.

Each is a slice, a filter, a cap, an `or` or a special case by size, in one function of a correct
solution, and only that function's task is run. One that passes on the public seed goes to the
oracle, and is listed for reading. Each of the others must fail on 20 more seeds, except those
that only spoil the heuristic and so stall, which would take hours. Name tasks to try only those.
"""

import ast
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

from grader.assignment.tasks import FUNCTIONS, TASK_OF, TASKS
from grader.evidence.model import Kind, Settings, Types
from grader.examine import submission, trial
from grader.runner.sandbox import Sandbox
from tests.bench import opinion
from tests.support import GOOD, LABELLED, files_of

SEEDS = range(1, 21)
TIME_FACTOR = 0.25  # ends stalls sooner, and still leaves the subjects more than twice their time
SUBJECTS = {"textbook": files_of(LABELLED / "correct-textbook"), "sample": GOOD}
SLICES = [*(f"plist({{}})[:{k}]" for k in range(1, 8)), "plist({})[1:]", "plist({})[::2]"]
FILTERS = [
    f"plist(m for m in {{}} if {test})"
    for test in ("min(m) > 0", "max(m) < dim - 1", "m[0] != m[1]", "m != (0, 0)")
]
FOR_CALLS = {
    **dict.fromkeys(["legal_moves", "ordered_moves", "exits"], SLICES + FILTERS),
    "plist": ["{}[:3]", "{}[:7]", "{}[:30]"],
    "len": ["min({}, 2)", "min({}, 5)", "min({}, 7)", "max({}, 1)", "({} or 9)", "({} or 1)"],
    "sum": ["min({}, 3)", "min({}, 30)", "({} or 1)"],
    "first": ["({} or path)"],
    "f": ["({} or None)"],
}
SIZES = ["dim == 1", "dim < 5", "dim == 5", "dim == 7", "dim % 2", "dim > 6", "dim > 8", "dim > 30"]
DEFAULTS = {"bool": "False", "int": "0", "Path | None": "None"}


def slips(files):
    """Each slip: its task, a description, and the changed files."""
    for name, data in files.items():
        text = data.decode()
        for function in ast.parse(text).body:
            if getattr(function, "name", None) in FUNCTIONS:
                for what, changed in changes(text, function):
                    source = f"from pyrsistent import plist\n{changed}".encode()
                    yield (
                        TASK_OF[function.name].id,
                        f"{function.name}: {what}",
                        files | {name: source},
                    )


def changes(text, function):
    lines = text.splitlines(keepends=True)

    def at(line, column):
        return len("".join(lines[: line - 1])) + column

    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        start, end = at(call.lineno, call.col_offset), at(call.end_lineno, call.end_col_offset)
        for template in FOR_CALLS.get(ast.unparse(call.func), ()):
            new = template.format(text[start:end])
            yield " ".join(new.split()), text[:start] + new + text[end:]
    start = at(function.body[0].lineno, 0)
    default = DEFAULTS.get(FUNCTIONS[function.name].result, "plist()")
    for size in SIZES if function.args.args[0].arg == "dim" else ():
        line = f"if {size}: return {default}"
        yield line, f"{text[:start]}    {line}\n{text[start:]}"


def all_slips():
    """The textbook's 3c is left to the sample's, which is far quicker to pass."""
    every = ((who, *slip) for who, files in SUBJECTS.items() for slip in slips(files))
    return [s for s in every if s[:2] != ("textbook", "3c") and s[1] in (sys.argv[1:] or TASKS)]


def outcomes(job):
    """For each of these slips by number, the kind of its failure on this seed, or None."""
    seed, numbers = job
    made, settings = all_slips(), Settings(seed, follow_through=False, time_factor=TIME_FACTOR)

    def outcome(number):
        _, task, _, files = made[number]
        evidence = submission.examine(files, settings, sandbox, only=[task])
        assert evidence.complete
        return evidence.tasks[0].failure and evidence.tasks[0].failure.kind

    with (
        Sandbox() as sandbox,
        patch.object(submission, "check_types", lambda *args: Types("passed")),
        patch.object(trial, "_understood", lambda function, seen, *rest: seen[-1].failure),
    ):
        return {number: outcome(number) for number in numbers}


if __name__ == "__main__":
    made = all_slips()
    with ProcessPoolExecutor() as pool:
        even, odd = pool.map(outcomes, [(0, range(n, len(made), 2)) for n in (0, 1)])
        public = dict(sorted((even | odd).items()))
        survivors = [number for number, kind in public.items() if not kind]
        caught = [number for number, kind in public.items() if kind and kind != Kind.STALL]
        others = pool.map(outcomes, [(seed, caught) for seed in SEEDS])
        lucky = Counter(number for each in others for number, kind in each.items() if not kind)
        stalled = len(made) - len(survivors) - len(caught)
        print(f"{len(made)} slips: {len(survivors)} passed, and {stalled} stalled", flush=True)
        print(f"{len(caught) - len(lucky)} of {len(caught)} failed on all 21 seeds", flush=True)
        for number, seeds in lucky.items():
            print(f"PASSED ON {seeds} OTHER SEEDS: {made[number][0]} {made[number][2]}", flush=True)
        parts = [made[number][1][0] for number in survivors]
        doubts = list(pool.map(opinion.of, (made[number][3] for number in survivors), parts, parts))
    for number, doubt in zip(survivors, doubts, strict=True):
        verdict = "passed, AND WRONG" if doubt else "passed"
        print(f"{verdict}: {made[number][0]} {made[number][2]} {doubt}")
    sys.exit(bool(lucky) or any(doubts))
