"""Mutation analysis: Cosmic Ray's operators on five correct solutions. Needs the `bench` extra.

Every mutant is graded, each with its own seed. Each survivor goes to the oracle, and the
command fails if the oracle finds one wrong. Survivors are listed for reading.
"""

import ast
import difflib
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import parso
from cosmic_ray import mutating, plugins
from cosmic_ray.ast import ast_nodes

from grader.assignment.tasks import TASKS
from grader.evidence.model import Settings
from grader.examine.submission import examine
from grader.runner.sandbox import Sandbox
from tests.bench import opinion
from tests.support import LABELLED, ROOT, files_of

EACH = 30
KINDS = ("textbook", "pset", "copied-helpers", "centre-tiebreak")
SUBJECTS = {"reference": ROOT} | {kind: LABELLED / f"correct-{kind}" for kind in KINDS}


def _is_another_program(text, original):
    try:
        return ast.dump(ast.parse(text)) != ast.dump(ast.parse(original))
    except SyntaxError:  # the `/` in a list of parameters is taken for an operator
        return False


def mutants(files):
    """A seeded sample. `|` is left alone: it is nearly always in a type, so too easily killed."""
    names = [name for name in sorted(plugins.operator_names()) if "Operator_BitOr" not in name]
    operators = [kind() for kind in map(plugins.get_operator, names) if not kind.arguments()]
    sites = []
    for name, data in files.items():
        nodes = list(ast_nodes(parso.parse(data.decode())))
        for operator in operators:
            count = sum(len(list(operator.mutation_positions(node))) for node in nodes)
            sites += [(name, operator, occurrence) for occurrence in range(count)]
    made = []
    for name, operator, occurrence in random.Random(0).sample(sites, len(sites)):
        text = mutating.mutate_code(files[name].decode(), operator, occurrence)
        if text and _is_another_program(text, files[name]):
            made.append((name, text.encode()))
        if len(made) == EACH:
            break
    return made


def fate(job):
    seed, (subject, name, data) = job
    original = files_of(SUBJECTS[subject])
    files = original | {name: data}
    with Sandbox() as sandbox:
        for tasks in ([t for t in TASKS if name[6] <= t[0] and t != "3c"], ["3c"]):  # 3c is slow
            evidence = examine(files, Settings(seed, follow_through=False), sandbox, only=tasks)
            assert evidence.complete
            charged = any(violation.tasks for violation in evidence.violations)
            if charged or any(task.failure for task in evidence.tasks):
                return subject, "lost a mark", ""
    doubt = opinion.of(files, name[6])
    lines = difflib.unified_diff(original[name].decode().split("\n"), data.decode().split("\n"))
    change = "".join(line[1:].strip() for line in list(lines)[2:] if line[0] == "+")
    verdict = "SURVIVED, AND WRONG" if doubt else "survived, and right"
    return subject, verdict, f"{name} (seed {seed}): {change} {doubt}"


if __name__ == "__main__":
    jobs = [(s, *mutant) for s, folder in SUBJECTS.items() for mutant in mutants(files_of(folder))]
    tally = Counter()
    with ProcessPoolExecutor() as pool:
        for subject, verdict, detail in pool.map(fate, enumerate(jobs)):
            tally[subject, verdict] += 1
            if detail:
                print(f"{verdict}: {subject} {detail}", flush=True)
    print(
        *(f"{subject}: {n} {verdict}" for (subject, verdict), n in sorted(tally.items())), sep="\n"
    )
    sys.exit(any("WRONG" in verdict for _, verdict in tally))
