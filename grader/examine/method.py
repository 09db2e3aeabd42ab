"""Remarks on a task's code that cost nothing, such as another method. Silent when unsure."""

import ast
from collections.abc import Iterator

from grader.assignment.tasks import FIRST, ORDERED_MOVES, Task
from grader.evidence.model import Remark
from grader.examine.policy import Run
from grader.rules.code import Code

_HOW = {
    FIRST.name: "never uses `first`, which the task asks for",
    ORDERED_MOVES.name: "does not try moves in Warnsdorff's order, which the task asks for",
}


def remarks(task: Task, code: Code, run: Run) -> Iterator[Remark]:
    """The remark on a run that passed, if there is one."""
    for function in task.functions:
        if not function.built_on or function.built_on in code.reach.mentions(task):
            continue
        if function.built_on == FIRST.name:
            sure = not _has_a_twin_of_first(task, code)
        else:
            sure = run.ignores_the_rule
        if sure:
            definition = code.definition(task.file, function.name)
            message = f"{task.id}: `{function.name}` {_HOW[function.built_on]}. This costs nothing."
            yield Remark(task.file, definition.lineno if definition else None, message, task.id)


def _has_a_twin_of_first(task: Task, code: Code) -> bool:
    """Whether any of the task's code takes a function, and calls or maps it."""
    for file, node in code.nodes(task):
        match node:
            case ast.Call(ast.Name("map"), [ast.Name() as f, *_]) | ast.Call(ast.Name() as f):
                if any(isinstance(binding, ast.arg) for binding in file.lookup(f.id, f)):
                    return True
    return False


def breakpoints(task: Task, code: Code) -> Iterator[Remark]:
    """A remark on each `breakpoint()` in the task's own code, which a check passes over."""
    for file, node in code.nodes(task):
        match node:
            case ast.Call(ast.Name("breakpoint") as name) if not file.lookup(name.id, name):
                place = f"{file.source.name} line {node.lineno}"
                message = (
                    f"A check does not stop at the breakpoint() in {place}. "
                    f"To stop there, run `grader debug {task.id}`."
                )
                yield Remark(file.source.name, node.lineno, message, task.id)
