"""Gets a file imported in a fresh child, as leniently as it takes."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from types import CodeType

from grader.assignment.limits import IMPORT_SECONDS
from grader.examine import variants
from grader.examine.trouble import explain
from grader.model import Failure, Frame, Remark, Settings
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.source import Source

_GUARD = 'Move your own tests under `if __name__ == "__main__":`.'
_SKIPPED = "So that import was left out: the grader offers only the allowed libraries."


class Loader:
    """Remembers what it learns of each file, so that no slow import is waited for twice."""

    def __init__(
        self, sandbox: Sandbox, sources: Mapping[str, Source], settings: Settings, scale: float
    ) -> None:
        self.sandbox, self.sources, self.settings, self.scale = sandbox, sources, settings, scale
        self.isolation = "none"  # until some code has run
        self.hanging: set[str] = set()  # files whose own import never ends
        self.remarks: list[Remark] = []
        self._bodies = {name: source.tree.body for name, source in sources.items()}
        self._broken = {name: s.problem.line for name, s in sources.items() if s.problem}
        self._failures: dict[tuple[str, tuple[str, ...]], Failure] = {}
        self._code: dict[str, CodeType] = {}

    def open(self, file: str, stand_ins: tuple[str, ...], mute: bool) -> Session | Failure:
        """A session with `file` imported, or the reason that there cannot be one."""
        source = self.sources[file]
        if problem := source.problem:
            frames = [Frame(file, n, "", source.quote(n)) for n in filter(None, [problem.line])]
            return Failure("file", problem.message, frames=tuple(frames))
        if (file, stand_ins) in self._failures:
            return self._failures[file, stand_ins]
        session = Session(self.sandbox, self.settings, mute)
        self.isolation = session.isolation
        limit = IMPORT_SECONDS * self.scale
        modules = self._modules(file, stand_ins)
        trouble = session.load(modules, file.removesuffix(".py"), limit).trouble
        if not trouble:
            return session
        session.child.close()
        cause = explain(trouble, self.sources, limit, self.settings.memory_mb)
        tops = [(f, n) for f, n, name in trouble.stack if name == "<module>" and f in self.sources]
        culprit, line = tops[-1] if tops else (file, None)
        where = f"{culprit} line {line}" if line else culprit
        message = f"{where} failed while being imported. {cause.message}"
        body = self._bodies[culprit]
        blamed = [statement for statement in body if variants.spans(statement, line)]
        if blamed and all(map(variants.is_library_import, blamed)):
            self._bodies[culprit] = variants.with_optional_imports(body)
            self._code.pop(culprit, None)
            self.remarks.append(Remark(culprit, line, f"{message} {_SKIPPED}"))
            return self.open(file, stand_ins, mute)
        lacks_name = trouble.kind in ("ImportError", "ModuleNotFoundError")
        if not lacks_name and self._trim([culprit] if tops else list(self.sources)):
            retry = self.open(file, stand_ins, mute)
            if isinstance(retry, Session):
                note = f"{message} So top-level calls and asserts were left out. {_GUARD}"
                self.remarks.append(Remark(culprit, line, note))
            return retry
        if not stand_ins:
            self._broken[culprit] = None if lacks_name else line
            self.hanging |= {culprit} if cause.kind in ("time", "sleep") else set()
        self._failures[file, stand_ins] = replace(cause, kind="import", message=message)
        return self._failures[file, stand_ins]

    def _trim(self, files: list[str]) -> bool:
        """Leave out these files' top-level trials from now on. Gives whether there were any."""
        found = False
        for file in files:
            body = variants.trimmed(self._bodies[file], self._bodies.values())
            if list(map(ast.dump, body)) != list(map(ast.dump, self._bodies[file])):
                self._bodies[file], found = body, True
                self._code.pop(file, None)
        return found

    def _modules(self, file: str, stand_ins: tuple[str, ...]) -> dict[str, CodeType | None]:
        modules: dict[str, CodeType | None] = {}
        for name, body in self._bodies.items():
            if stand_ins:
                if name in self._broken and name != file:
                    body = variants.salvaged(body, self._bodies.values(), self._broken[name])
                code = variants.compiled(name, variants.with_stand_ins(name, body, stand_ins))
            elif self.sources[name].problem:
                code = None
            else:
                code = self._code[name] = self._code.get(name) or variants.compiled(name, body)
            modules[name.removesuffix(".py")] = code
        return modules | ({variants.STAND_INS: variants.stand_in_code()} if stand_ins else {})
