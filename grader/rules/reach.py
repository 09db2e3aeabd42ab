"""Which code each task uses, and so which tasks a violation costs."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from grader.assignment.tasks import TASK_OF, TASKS, Task
from grader.rules.program import KNIGHTS, Program
from grader.rules.scopes import Definition, File, bound_name
from grader.rules.values import Ref

_BLOCKS = ast.If | ast.Try | ast.TryStar | ast.ExceptHandler | ast.Match | ast.match_case
_DEFINING = Definition | ast.Assign | ast.AnnAssign | ast.AugAssign


def _defines_something(statement: ast.stmt, file: File) -> bool:
    return any(isinstance(node, _DEFINING | ast.alias) for node in file.walk(statement))


def _text(constant: object) -> str:
    """A string that could name an attribute."""
    return constant[:100] if isinstance(constant, str) else ""


class Reach:
    """The files cut into units, with what each unit refers to.

    A unit is a top-level statement, one name of an import, or a named method of a class.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.unit: dict[ast.AST, ast.AST] = {}
        self.loose: dict[str, list[ast.AST]] = {}  # by file, the units that define nothing
        self.uses: dict[ast.AST, set[ast.AST]] = {}
        self.attributes: dict[ast.AST, set[str]] = {}
        self.methods: dict[ast.AST, list[ast.FunctionDef]] = {}
        self._names: dict[ast.AST, set[str]] = defaultdict(set)
        self.globals: dict[str, list[ast.Global]] = {}
        for file in program.files.values():
            self.globals[file.module] = [n for n in file.scope if isinstance(n, ast.Global)]
            self.loose[file.source.name] = []
            self._cut(file.source.tree, file)
        for file in program.files.values():
            for node in filter(self.unit.__contains__, file.scope):
                self._link(node, file)

    def mentions(self, task: Task) -> set[str]:
        """The name of every function and variable in the code that `task` may run."""
        return {name for unit in self.closure(self.roots(task)) for name in self._names[unit]}

    def own_code(self, task: Task) -> set[ast.AST]:
        """The units that `task` may run, other than through another task's function."""
        others = {unit for other in TASKS.values() if other != task for unit in self.roots(other)}
        return self.closure(self.roots(task), others.__contains__)

    def costs(self, offences: Sequence[ast.AST]) -> list[tuple[str, ...]]:
        """For each offending node, the tasks that pay for it."""
        guilty = {self.unit.get(node) for node in offences}
        charged: dict[str, set[ast.AST]] = {}
        for task in TASKS.values():

            def answers_for_itself(unit: ast.AST, task: Task = task) -> bool:
                """Another task's function does. A copy does if that task has already paid."""
                owners = self._owners(unit)
                return task not in owners and any(
                    unit in self.roots(owner) or guilty & charged.get(owner.id, set())
                    for owner in owners
                )

            charged[task.id] = self.closure(self.roots(task), answers_for_itself)
        for task in TASKS.values():
            # A statement can be left out of the run. The test of an `if` round a definition cannot.
            for unit in (u for u in self.loose.get(task.file, ()) if not self._is_optional(u)):
                imports = {used for used in self.uses.get(unit, ()) if isinstance(used, ast.alias)}
                charged[task.id] |= {unit, *imports}
        return [
            tuple(task for task, units in charged.items() if self.unit.get(node) in units)
            for node in offences
        ]

    def to_leave_out(self, offences: Iterable[ast.AST]) -> dict[ast.AST, set[ast.AST]]:
        """The statements that no task uses and that lead to offences, each with its own."""
        unit_of = {node: self.unit.get(node) for node in offences}
        if not unit_of:
            return {}
        used = self.closure(unit for task in TASKS.values() for unit in self.roots(task))
        loose = (unit for units in self.loose.values() for unit in units if unit not in used)
        reached = {unit: self.closure([unit]) for unit in loose if self._is_optional(unit)}
        found = {s: {n for n, unit in unit_of.items() if unit in own} for s, own in reached.items()}
        return {statement: nodes for statement, nodes in found.items() if nodes}

    def _is_optional(self, unit: ast.AST) -> bool:
        return isinstance(unit, ast.stmt) and not any(
            bound_name(node) == "__name__" for node in ast.walk(unit)
        )

    def roots(self, task: Task) -> list[ast.AST]:
        """The units that define the task's functions."""
        module = task.file.removesuffix(".py")
        return [unit for name in task.names for unit in self._units(module, name)]

    def _units(self, module: str, name: str) -> list[ast.AST]:
        """The units that give `name` its value, including functions that declare it global."""
        setters = [node for node in self.globals.get(module, ()) if name in node.names]
        return [self.unit[node] for node in (*self.program.exported(module, name), *setters)]

    def _owners(self, unit: ast.AST) -> list[Task]:
        """The task whose function has the name that `unit` defines, if there is one."""
        match unit:
            case (
                ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) | ast.FunctionDef(name)
            ):
                if name in TASK_OF and not any(unit in m for m in self.methods.values()):
                    return [TASK_OF[name]]
        return []

    def closure(
        self, roots: Iterable[ast.AST], stop: Callable[[ast.AST], bool] = lambda unit: False
    ) -> set[ast.AST]:
        """The units that `roots` lead to, without going into any at which to `stop`."""
        reached: set[ast.AST] = set()
        named: set[str] = set()
        methods: set[ast.FunctionDef] = set()  # of the classes reached, and not yet called
        wave = set(roots)
        while wave:
            reached |= wave
            named.update(name for unit in wave for name in self.attributes.get(unit, ()))
            methods.update(method for unit in wave for method in self.methods.get(unit, ()))
            methods -= (called := {method for method in methods if method.name in named})
            used = {other for unit in wave for other in self.uses.get(unit, ())}
            wave = {unit for unit in (used | called) - reached if not stop(unit)}
        return reached

    def _cut(self, block: ast.AST, file: File) -> None:
        for node in file.children(block):
            is_a_trial = isinstance(node, ast.stmt) and not _defines_something(node, file)
            if isinstance(node, _BLOCKS | ast.Import | ast.ImportFrom) and not is_a_trial:
                self.unit[node] = node
                self._cut(node, file)
                continue
            inside = list(file.walk(node))
            self.unit.update(dict.fromkeys(inside, node))
            if isinstance(node, ast.ClassDef):
                members = (member for member in node.body if isinstance(member, ast.FunctionDef))
                self.methods[node] = [m for m in members if not m.name.startswith("__")]
                self.unit.update((n, m) for m in self.methods[node] for n in file.walk(m))
            names = set(map(bound_name, inside)) - {None}
            defines = isinstance(node, ast.alias) or (isinstance(node, _DEFINING) and names)
            if not defines or "__name__" in names:
                self.loose[file.source.name].append(node)

    def _link(self, node: ast.AST, file: File) -> None:
        unit = self.unit[node]
        if isinstance(node, ast.Name | ast.alias):
            self.uses.setdefault(unit, set()).update(self._referents(node, file))
        if isinstance(node, ast.Name | ast.alias | Definition):
            self._names[unit].add(node.id if isinstance(node, ast.Name) else node.name)
        elif isinstance(node, ast.Attribute) and self._is_knight(node.value):
            self._names[unit].add(node.attr)  # but the `first` of a PList is not the task's
        if isinstance(node, ast.Attribute | ast.Constant):
            word = node.attr if isinstance(node, ast.Attribute) else _text(node.value)
            self.attributes.setdefault(unit, set()).add(word)

    def _is_knight(self, node: ast.expr) -> bool:
        value = self.program.value(node)
        return isinstance(value, Ref) and value.name in KNIGHTS

    def _referents(self, node: ast.AST, file: File) -> Iterator[ast.AST]:
        parent = file.parent[node]
        match node:
            case ast.Name(name, ast.Load()):
                bindings = file.lookup(name, node)
                if not bindings or bindings is file.top.bindings.get(name):
                    yield from self._units(file.module, name)
                if file.stars and not bindings and name not in vars(builtins):
                    yield from (n for n in file.scope if isinstance(n, ast.alias) and n.name == "*")
                match self.program.value(node):
                    case Ref(module) if module in KNIGHTS and module in self.program.files:
                        everything = list(self.program.files[module].top.bindings)
                        wanted = [parent.attr] if isinstance(parent, ast.Attribute) else everything
                        yield from (u for each in wanted for u in self._units(module, each))
            case ast.alias(name) if isinstance(parent, ast.ImportFrom):
                yield from self._units(parent.module or "", name)
