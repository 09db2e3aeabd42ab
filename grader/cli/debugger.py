"""Runs a student's code in this very process, with no sandbox, as running their file would."""

import bdb
import pdb
import sys
import traceback
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from pyrsistent import plist

from grader.assignment.case import Case
from grader.assignment.tasks import FILES, Task
from grader.common.text import brief
from grader.intake.handin import FoundFiles
from grader.syntax import source
from grader.syntax.dialect import Version

_RECURSION_LIMIT = 1000  # Python's default, which a check also has


def sample_case(task: Task, seed: int) -> Case:
    """One of the calls that the task is tested with, neither trivial nor large."""
    function = task.functions[0]
    cases = sorted(function.cases(seed), key=lambda case: (case.dim != 5, abs(case.steps - 10)))
    return next(case for case in cases if len(case.route) > 1)


def _stop_in_the_caller() -> None:
    """Serves `breakpoint()`. From Python 3.14 the usual one answers `q` with a SystemExit."""
    pdb.Pdb().set_trace(sys._getframe(1))


class Debugger(MetaPathFinder, Loader):
    """Imports the knight files that are marked, and never the installed reference."""

    def __init__(self, work: FoundFiles, folder: Path, python: Version) -> None:
        self.sources = {name: source.read(name, work.files.get(name), python) for name in FILES}
        self.paths = {name: folder.joinpath(*e.path).absolute() for name, e in work.origins.items()}
        sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if f"{fullname}.py" in FILES else None

    def exec_module(self, module: ModuleType) -> None:
        file = self.sources[f"{module.__name__}.py"]
        if file.error:
            raise ImportError(file.error.message)
        module.__file__ = str(self.paths[file.name])
        exec(compile(file.tree, module.__file__, "exec", dont_inherit=True), vars(module))

    def result_of(self, task: Task, call: str) -> str:
        """Make the call, and describe its result. An exception's traceback is printed first."""
        sys.setrecursionlimit(_RECURSION_LIMIT)
        sys.breakpointhook = _stop_in_the_caller
        try:
            module = __import__(task.file.removesuffix(".py"))
            return brief(repr(eval(call, {**vars(module), "plist": plist})), 2000)
        except bdb.BdbQuit:
            return "no result, as you left the debugger"
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            own = set(map(str, self.paths.values()))
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
            print("Your code was here, with the latest call last:")
            print(*traceback.format_list(frames), sep="", end="")
            return brief(f"{type(error).__name__}: {error}".removesuffix(": "))
