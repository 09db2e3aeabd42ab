"""Each task's behaviour: as submitted, then with stand-ins if an earlier mistake may be why."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from grader.assignment.tasks import TASKS, Task
from grader.errors import GraderError
from grader.examine.loader import Loader
from grader.examine.trial import Trial
from grader.examine.variants import HELPERS
from grader.model import Behaviour, Failure
from grader.rules.reach import Reach
from grader.source import Source


@dataclass
class Examiner:
    """Runs each task of one submission when it is first asked about."""

    loader: Loader
    reach: Reach
    announce: Callable[[str], None]
    _results: dict[Task, Behaviour] = field(default_factory=dict)

    def behaviour(self, task: Task) -> Behaviour:
        """How `task` behaves. A fault of the grader leaves it ungraded."""
        if task not in self._results:
            try:
                self._results[task] = self._run(task)
            except GraderError as error:
                failure = Failure("ungraded", f"Not graded: {error}.")
                self._results[task] = Behaviour(task.id, "ungraded", failure)
        return self._results[task]

    def _run(self, task: Task) -> Behaviour:
        self.announce(f"{task.id}: {task.title}")
        result = Trial(task, self.loader, self.announce).run()
        if not result.failure or result.failure.kind in ("file", "not-started"):
            return result
        if stub := _empty_function(task, self.loader.sources[task.file]):
            return replace(result, failure=Failure("not-started", f"Write the body of `{stub}`."))
        if not self.loader.settings.follow_through:
            return result
        mentioned = self.reach.mentions(task)
        names = self._to_replace(task, mentioned, result.failure.kind == "import")
        if not names:
            return result
        retry = Trial(task, self.loader, self.announce, names).run()
        if retry.failure and retry.failure.kind == "import":
            return result
        return replace(retry, stand_ins=tuple(name for name in names if name in mentioned) or names)

    def _to_replace(self, task: Task, mentioned: set[str], on_import: bool) -> tuple[str, ...]:
        """The functions of the earlier tasks that are wrong and may have let `task` down."""
        suspects = [other for other in TASKS.values() if other.id < task.id]
        if not on_import:
            suspects = [other for other in suspects if other.title in mentioned & set(HELPERS)]
        elif task.file in self.loader.hanging:
            suspects = []
        statuses = {other: self.behaviour(other).status for other in suspects}
        if "ungraded" in statuses.values():
            raise GraderError("it depends on a task that could not be graded")
        return tuple(
            f for other in suspects if statuses[other] == "failed" for f in other.functions
        )


def _empty_function(task: Task, file: Source) -> str | None:
    """A function of the task that holds nothing but a docstring, `pass` or `return None`."""
    definitions = {node.name: node for node in file.tree.body if isinstance(node, ast.FunctionDef)}
    for name in filter(definitions.__contains__, task.functions):
        code = definitions[name].body[bool(ast.get_docstring(definitions[name])) :]
        if all(ast.unparse(line) in ("pass", "...", "return", "return None") for line in code):
            return name
    return None
