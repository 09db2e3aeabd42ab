"""The child that runs a submission. It holds no answers, and reports only what happened."""

import builtins
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from grader.runner import confine, index, watcher, wire

RECURSION_LIMIT = 1000  # Python's default
_LIBRARIES = ("pyrsistent.typing", "toolz.curried", "dataclasses", "enum", "math", "__future__")

_set_recursion_limit = sys.setrecursionlimit
_loaded = list(map(import_module, _LIBRARIES))
_confinement = confine.Confinement()
_reserve = [bytes(4 << 20)]  # given up to make room for reporting a MemoryError


class _Submission:
    """Serves imports of the submission's modules, so that they never come from the disk."""

    def __init__(self, modules: Mapping[str, CodeType | None]) -> None:
        self.modules = modules
        self.patches: Mapping[str, CodeType] = {}  # to run after a module's own statements

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        if self.modules[name] is None:
            raise ModuleNotFoundError(f"{name}.py is missing or cannot be read", name=name)
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        exec(self.modules[module.__name__] or "", vars(module))
        exec(self.patches.get(module.__name__, ""), vars(module))


class OutOfSteps(BaseException):
    """A call has taken all the steps that it was allowed."""


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() waits for a keyboard, and the grader has none")


def _withhold(name: str) -> None:
    """Serve later imports a copy of a library's module that lacks this dotted name."""
    owner, _, member = name.rpartition(".")
    if hasattr(module := import_module(owner), member):
        sys.modules[owner] = copy = ModuleType(owner)
        vars(copy).update((key, value) for key, value in vars(module).items() if key != member)


def set_up(
    scratch: str,
    memory: int,
    imports: Sequence[str],
    withheld: Sequence[str],
    kernel: bool,
    user: int | None,
) -> str:
    """Confine this process for good. Gives the level of isolation reached."""
    for name in withheld:
        _withhold(name)
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    libraries = {name.partition(".")[0] for name in (*_LIBRARIES, *imports)}
    folders = [f for name in libraries for f in getattr(import_module(name), "__path__", ())]
    del sys.path[confine.STANDARD_PATHS :]
    for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
        del sys.modules[name]
    sys.dont_write_bytecode = True
    sys.argv = [""]
    sys.setrecursionlimit = lambda limit: None
    sys.breakpointhook = lambda *args, **options: None
    vars(builtins).update(input=_no_input, exit=sys.exit, quit=sys.exit)
    setattr(builtins, watcher.HOOK, lambda site, value, *more: value)  # until a call is watched
    return _confinement.enter(folders, scratch, memory, kernel, user)


def mute() -> None:
    """Make `print` do nothing from now on."""
    builtins.print = lambda *args, **kwargs: None


def load(modules: Mapping[str, CodeType | None], name: str) -> object:
    """Import one module of a submission."""
    sys.meta_path.insert(0, _Submission(modules))
    return _watch(lambda: import_module(name) and None, [])


def call(
    module: str, function: str, data: Sequence[object], with_index: bool, most_walking: float
) -> object:
    """Call a function of a loaded module."""
    target = vars(sys.modules[module]).get(function)
    if target is None:
        return {"error": "undefined", "text": function, "frames": []}
    asked: list[object] = []
    args = [wire.unpack(arg, asked) for arg in data]
    with index.indexed(most_walking) if with_index else nullcontext():
        return _watch(lambda: target(*args), asked)


def call_within(
    steps: int, patches: Mapping[str, CodeType] | None, request: tuple[str, str, Sequence[object]]
) -> object:
    """Call a function, for so many steps. With `patches`, import the submission afresh first."""
    if patches is not None:
        submission = sys.meta_path[0]
        assert isinstance(submission, _Submission)
        submission.patches = patches
        for name in submission.modules:
            sys.modules.pop(name, None)
        imported = _watch(lambda: import_module(request[0]) and None, [])
        if "error" in imported:
            return imported
    module, function, data = request
    asked: list[object] = []
    return _counted(steps, module, function, [wire.unpack(arg, asked) for arg in data], asked)


def watch(
    steps: int,
    request: tuple[str, str, Sequence[object]],
    files: Sequence[str],
    passed_over: Sequence[str],
) -> object:
    """Call a function for so many steps, and note what it does. It may grow its second argument."""
    module, function, data = request
    asked: list[object] = []
    args = [wire.unpack(arg, asked) for arg in data]
    notes = watcher.Watcher(files, passed_over, given=args[1])
    setattr(builtins, watcher.HOOK, notes.seen)
    return _counted(steps, module, function, args, asked, notes.entered) | {
        "notes": notes.finished()
    }


def _counted(
    steps: int,
    module: str,
    function: str,
    args: Sequence[object],
    asked: list[object],
    entered: Callable[[FrameType], Any] = lambda frame: None,
) -> dict[str, object]:
    """A step is a call of any Python function, or one more item from a generator."""
    left = steps

    def count(frame: FrameType, event: str, arg: object) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise OutOfSteps
        return entered(frame)

    def traced() -> object:
        target = vars(sys.modules[module])[function]
        sys.settrace(count)
        try:
            return target(*args)
        finally:
            sys.settrace(None)

    with index.indexed():
        return _watch(traced, asked) | {"steps": steps - left}


def _watch(action: Callable[[], object], asked: list[object]) -> dict[str, object]:
    _set_recursion_limit(RECURSION_LIMIT + 10)  # our own frames do not count
    try:
        return {"value": wire.pack(action()), "asked": wire.pack(tuple(asked[:1000]))}
    except BaseException as error:
        _reserve.clear()
        frames = []
        trace = sys.exc_info()[2]
        while trace:
            code = trace.tb_frame.f_code
            frames.append((code.co_filename[:80], trace.tb_lineno, code.co_name[:80]))
            trace = trace.tb_next
        try:
            text = str.__getitem__(str(error), slice(300))
        except BaseException:
            text = "(its text cannot be printed)"
        return {"error": wire.name_of(error), "text": text, "frames": frames[:1200]}


VERBS = {
    "set_up": set_up,
    "mute": mute,
    "load": load,
    "call": call,
    "call_within": call_within,
    "watch": watch,
}
