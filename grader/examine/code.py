"""A submission as it reads: what each task's code is, and which files it imports."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from grader.assignment.tasks import Task
from grader.model import Frame
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.rules.scopes import File
from grader.source import Source

_PLACEHOLDERS = ("pass", "...", "return", "return None", "raise NotImplementedError")


class Code:
    """Some of a submission's files. Nothing here runs them."""

    def __init__(self, sources: Mapping[str, Source], imports: Sequence[str] = ()) -> None:
        self.sources, self.imports = sources, imports

    @cached_property
    def reach(self) -> Reach:
        return Reach(Program(self.sources.values(), self.imports))

    def file(self, name: str) -> File:
        return self.reach.program.files[name.removesuffix(".py")]

    def imported_by(self, name: str) -> tuple[str, ...]:
        """That file, and each of the others that it may import, directly or not."""
        found = [name]
        for importer in found:
            found += self._names_in[importer] - set(found)
        return tuple(sorted(found))

    @cached_property
    def _names_in(self) -> dict[str, set[str]]:
        """For each file, those that it names in an import, or in a string for `__import__`."""

        def named(node: ast.AST) -> str:
            match node:
                case ast.alias(str(name)) | ast.ImportFrom(str(name)) | ast.Constant(str(name)):
                    return f"{name}.py"
            return ""

        sources = self.sources.keys()
        return {name: sources & map(named, self.file(name).scope) for name in sources}

    def nodes(self, task: Task) -> Iterator[tuple[File, ast.AST]]:
        """Every piece of code that `task` may run, other than through another task's function."""
        units = self.reach.own_code(task)
        for file in self.reach.program.files.values():
            yield from ((file, node) for node in file.scope if self.reach.unit.get(node) in units)

    def definition(self, file: str, name: str) -> ast.FunctionDef | None:
        """The last function of that name at the top level of a file."""
        return self.sources[file].functions.get(name)

    def frame(self, file: str, line: int, function: str = "") -> Frame:
        """A line, with its text."""
        return Frame(file, line, function, self.sources[file].quote(line))

    def unwritten(self, task: Task) -> tuple[str, ...]:
        """The task's functions that hold nothing but a docstring and a placeholder."""

        def is_empty(function: ast.FunctionDef) -> bool:
            body = function.body[bool(ast.get_docstring(function)) :]
            return all(ast.unparse(line).partition("(")[0] in _PLACEHOLDERS for line in body)

        functions = filter(None, (self.definition(task.file, name) for name in task.names))
        return tuple(function.name for function in functions if is_empty(function))
