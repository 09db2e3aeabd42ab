"""The five rules, applied to a program."""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from grader.evidence.model import Violation
from grader.rules import escape, in_loops, loop, mutable_data, mutation, rebind
from grader.rules.breach import Breach, place
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.rules.scopes import File

CHECKS: dict[str, Callable[[File, Program], Iterator[Breach]]] = {
    "rebind": rebind.check,
    "mutable-data": mutable_data.check,
    "mutation": mutation.check,
    "loop": loop.check,
    "escape": escape.check,
}


def violations(file: File, program: Program) -> dict[Violation, list[ast.AST]]:
    """The violations in one file, in order, with their nodes: an import has one for each name."""
    found = {
        (*place(breach.node), rule): breach
        for rule, check in CHECKS.items()
        for breach in reversed(list(check(file, program)))
    }
    source = file.source
    nodes: dict[Violation, list[ast.AST]] = {}
    said: dict[tuple[ast.AST, str, str], Violation] = {}
    for (line, column, rule), (node, message, advice) in sorted(found.items()):
        around = None if rule == "escape" else in_loops.loop_of(node, file)
        way_out = in_loops.way_out(around, file) if around else ""
        violation = Violation(
            rule=rule,
            file=source.name,
            line=line,
            column=column + 1,
            message=message,
            source=source.quote(line),
            advice=way_out or in_loops.for_a_collector(node, file) or advice,
            loop=around.lineno if around and way_out else None,
        )
        subject = file.parent[node] if isinstance(node, ast.alias) else node
        nodes.setdefault(said.setdefault((subject, rule, message), violation), []).append(node)
    return nodes


class Charges(NamedTuple):
    """A submission's violations, and what follows from them."""

    violations: tuple[Violation, ...]  # each with the tasks that it costs
    left_out: Mapping[ast.AST, frozenset[Violation]]  # top-level statements, with their violations


def charges(reach: Reach) -> Charges:
    """Who pays for each violation. One in a top-level trial is free, as the trial is not run."""
    program = reach.program
    found = {v: n for file in program.files.values() for v, n in violations(file, program).items()}
    offences = [node for nodes in found.values() for node in nodes]
    costs = dict(zip(offences, reach.costs(offences), strict=True))
    charged = {}
    for violation, nodes in found.items():
        tasks = tuple(sorted({task for node in nodes for task in costs[node]}))
        charged[replace(violation, tasks=tasks)] = nodes
    left_out = {
        statement: frozenset(v for v, nodes in charged.items() if reached.intersection(nodes))
        for statement, reached in reach.to_leave_out(offences).items()
    }
    return Charges(tuple(charged), left_out)
