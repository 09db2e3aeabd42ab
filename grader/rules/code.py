"""A submission as it reads: what each task's code is, and which files it imports."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from grader.assignment.tasks import Task
from grader.evidence.model import Frame
from grader.rules.lint import Charges, charges
from grader.rules.program import Program
from grader.rules.reach import Reach
from grader.rules.scopes import File
from grader.syntax.source import Source

Loose = tuple[str, int]  # a file, and which of its statements that define nothing
_PLACEHOLDERS = ("pass", "...", "return", "return None", "raise NotImplementedError")


class Code:
    """Some of a submission's files. Nothing here runs them."""

    def __init__(self, sources: Mapping[str, Source], imports: Sequence[str] = ()) -> None:
        self.sources, self.imports = sources, imports

    @cached_property
    def reach(self) -> Reach:
        return Reach(Program(self.sources.values(), self.imports))

    @cached_property
    def charges(self) -> Charges:
        return charges(self.reach)

    @cached_property
    def _loose(self) -> dict[Loose, ast.AST]:
        loose = self.reach.loose.items()
        return {(file, n): unit for file, units in loose for n, unit in enumerate(units)}

    def left_out(self, file: str) -> tuple[Loose, ...]:
        """The top-level statements that break a rule, in that file and in those that it imports."""
        visible, offending = self.imported_by(file), self.charges.left_out
        return tuple(t for t, unit in self._loose.items() if t[0] in visible and unit in offending)

    def statement(self, which: Loose) -> ast.AST:
        """One of those statements."""
        return self._loose[which]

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

    def text_of(self, task: Task) -> str:
        """The task's own code, in one layout and without comments."""
        units = [unit for unit in self.reach.own_code(task) if isinstance(unit, ast.stmt)]
        in_order = sorted(units, key=lambda unit: (unit not in self.reach.roots(task), unit.lineno))
        return "".join(f"{ast.unparse(unit)}\n" for unit in in_order)

    def holds(self, task: Task, file: str, line: int) -> bool:
        """Whether a line is part of the task's own code."""
        scope = self.file(file).scope
        units = (u for u in self.reach.own_code(task) if isinstance(u, ast.stmt) and u in scope)
        return any(unit.lineno <= line <= (unit.end_lineno or 0) for unit in units)

    @cached_property
    def layout_free(self) -> dict[str, bytes]:
        """For each file, what stays the same when only its comments or its layout change."""
        return {
            name: ascii(source.lines if source.error else ast.dump(source.tree)).encode("ascii")
            for name, source in self.sources.items()
        }

    def definition(self, file: str, name: str) -> ast.FunctionDef | None:
        """The last function of that name at the top level of a file."""
        return self.sources[file].functions.get(name)

    def frame(self, file: str, line: int, function: str = "") -> Frame:
        """A line, with its text."""
        return Frame(file, line, function, self.sources[file].quote(line))

    def unwritten(self, task: Task) -> tuple[str, ...]:
        """The task's functions that hold nothing but a docstring and a placeholder."""

        def is_empty(function: ast.FunctionDef) -> bool:
            body = function.body[1:] if ast.get_docstring(function) else function.body
            return all(ast.unparse(line).partition("(")[0] in _PLACEHOLDERS for line in body)

        functions = filter(None, (self.definition(task.file, name) for name in task.names))
        return tuple(function.name for function in functions if is_empty(function))
