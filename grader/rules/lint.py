"""The five rules, applied to a program."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace

from grader.model import Violation
from grader.rules import escape, loop, mutable_data, mutation, rebind
from grader.rules.finding import Finding, place
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.rules.scopes import File

CHECKS: dict[str, Callable[[File, Program], Iterator[Finding]]] = {
    "rebind": rebind.check,
    "mutable-data": mutable_data.check,
    "mutation": mutation.check,
    "loop": loop.check,
    "escape": escape.check,
}


def violations(file: File, program: Program) -> dict[Violation, ast.AST]:
    """The violations in one file, in order, each with its node."""
    found = {
        (*place(finding.node), rule): finding
        for rule, check in CHECKS.items()
        for finding in reversed(list(check(file, program)))
    }
    source = file.source
    return {
        Violation(rule, source.name, line, column + 1, message, source.quote(line), advice): node
        for (line, column, rule), (node, message, advice) in sorted(found.items())
    }


def charged_violations(reach: Reach) -> tuple[Violation, ...]:
    """The violations in a submission, each with the tasks that it costs."""
    program = reach.program
    found = [pair for f in program.files.values() for pair in violations(f, program).items()]
    costs = reach.costs([node for _, node in found])
    return tuple(replace(v, tasks=tasks) for (v, _), tasks in zip(found, costs, strict=True))
