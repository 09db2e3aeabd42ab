"""Runs mypy on a submission, which has no say in how."""

import ast
import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from grader.assignment.limits import TYPE_SECONDS
from grader.assignment.tasks import TASK_OF, TASKS, Function, files_for
from grader.common.digests import short_hash
from grader.common.disk import cache_folder
from grader.common.errors import GraderError
from grader.common.text import brief
from grader.evidence.model import Kind, Remark, Types
from grader.evidence.version import installed
from grader.rules.library import ALLOWED_IMPORTS
from grader.runner.child import Stopped
from grader.runner.sandbox import CHECKER, Sandbox
from grader.syntax.dialect import Version
from grader.syntax.source import Source

MAX_FINDINGS = 50
_MEMORY = 2000 << 20
_PROBE = "signatures.py"
_PREAMBLE = """\
from collections.abc import Callable
from pyrsistent import PList
Pos = tuple[int, int]
Path = PList[Pos]
"""
_DIRECTIVE = re.compile(r"(?<=#)([ \t]*)(?:type|mypy):")
STUB = Path(__file__).with_name("stubs") / "toolz" / "__init__.pyi"
_FROM_UNTYPED_TOOLZ = ("no-any-return", "untyped-decorator")
_UNANNOTATED = ("no-untyped-def", "no-untyped-call", "type-arg", "var-annotated", "no-any-return")
Message = dict[str, Any]


def check_types(
    sandbox: Sandbox,
    sources: Mapping[str, Source],
    tasks: Collection[str],
    python: Version,
    scale: float,
) -> Types:
    """What mypy and the signature check find in these tasks' files. `scale` stretches the limit."""
    marked = [sources[name] for name in files_for(tasks)]
    findings = [source.error for source in marked if source.error]
    findings += [remark for source in marked if not source.error for remark in _evasions(source)]
    # Without a file that it imports, mypy would find fault with a correct one.
    sound = {name: source for name, source in sources.items() if _stands(name, sources)}
    probes = [f for task in tasks for f in TASKS[task].functions if TASKS[task].file in sound]
    texts = {name: _disarmed(source) for name, source in sound.items()}
    texts[_PROBE] = _PREAMBLE + "".join(map(_probe, probes))
    try:
        messages = _mypy(sandbox, python, texts, TYPE_SECONDS * scale) if probes else []
    except Stopped as stop:
        limit = "memory" if stop.failure.kind == Kind.MEMORY else "time"
        slow = Remark("", None, f"mypy passed its {limit} limit. Simplify the longest expression.")
        return Types("failed", (*findings, slow), timed_out=True)
    for message in messages:
        if message["file"] == _PROBE:
            function = probes[max(message["line"] - _PREAMBLE.count("\n") - 1, 0)]
            findings += _signature(message, function, sound[TASK_OF[function.name].file])
        elif (source := sound.get(message["file"])) and _counts(message, source, sound, tasks):
            remark = Remark(source.name, message["line"], _without_a_guess(message))
            findings.append(replace(remark, is_about_annotations=message["code"] in _UNANNOTATED))
    unique = sorted(dict.fromkeys(findings), key=lambda remark: (remark.file, remark.line or 0))
    return Types("failed" if unique else "passed", tuple(unique[:MAX_FINDINGS]))


def _stands(name: str, sources: Mapping[str, Source]) -> bool:
    """Whether a file parses, as do the earlier ones that it imports."""
    imports = (n for n in ast.walk(sources[name].tree) if isinstance(n, ast.ImportFrom | ast.alias))
    files = {f"{n.module if isinstance(n, ast.ImportFrom) else n.name}.py" for n in imports}
    earlier = (file for file in files & sources.keys() if file < name)
    return not sources[name].error and all(_stands(file, sources) for file in earlier)


def _mypy(
    sandbox: Sandbox, python: Version, texts: dict[str, str], seconds: float
) -> list[Message]:
    """mypy's messages. If it breaks down, its cache is rebuilt for one more try."""
    version = "{}.{}".format(*python)
    folder = _cache_folder(sandbox, version)

    def ask(verb: str, argument: object, seconds: float) -> str:
        child = sandbox.start(CHECKER, _MEMORY)
        try:
            arguments = (child.scratch, version, str(folder), argument)
            return str(child.ask(verb, *arguments, seconds=seconds))
        except Stopped as stop:
            if verb == "check" and stop.failure.kind in (Kind.TIME, Kind.MEMORY):
                raise
            return brief(child.output) or stop.failure.message
        finally:
            child.close()

    for _ in range(2):
        if not folder.exists():
            ask("warm", "".join(f"import {name}\n" for name in ALLOWED_IMPORTS), 10 * seconds)
        lines = ask("check", texts, seconds).splitlines()
        if not (complaints := [line for line in lines if line and not line.startswith("{")]):
            return [json.loads(line) for line in lines if line]
        shutil.rmtree(folder, ignore_errors=True)
    raise GraderError(f"mypy failed: {brief(complaints[0])}")


def _cache_folder(sandbox: Sandbox, python: str) -> Path:
    """Where mypy's reading of the libraries is kept. No submission is ever stored there."""
    inputs = os.fsencode(" ".join([sys.prefix, *map(installed, ("mypy", "pyrsistent")), _stub()]))
    name = f"{python}-{short_hash(inputs, length=12)}"
    return (cache_folder("mypy") or Path(sandbox.folder)) / name


@cache
def _stub() -> str:
    return STUB.read_text(encoding="utf-8")


def _disarmed(source: Source) -> str:
    """The text, with its comments made powerless: directives, ignores and the coding line."""
    head = [line.replace("coding", "CODING") if "#" in line else line for line in source.lines[:2]]
    return _DIRECTIVE.sub(r"\1was:", "\n".join([*head, *source.lines[2:]]))


def _evasions(source: Source) -> Iterator[Remark]:
    for number, line in enumerate(source.lines, 1):
        if line.startswith("# mypy:") or (number == 1 and re.match(r"#\s*type:\s*ignore", line)):
            yield Remark(source.name, number, "A submission cannot configure mypy. Remove this.")
    for node in ast.walk(source.tree):
        match node:
            case ast.alias("no_type_check") | ast.Attribute(attr="no_type_check"):
                message = "`no_type_check` hides code from mypy. Remove it."
            case ast.If(test, body, orelse) if _is_static(test) and _has_code([*body, *orelse]):
                message = "mypy reads only one side of this `if`. Keep functions out of it."
            case ast.Assert(ast.Constant(False)) if node in source.tree.body:
                message = "mypy reads nothing after this line. Remove it."
            case _:
                continue
        yield Remark(source.name, node.lineno, message)


def _is_static(test: ast.expr) -> bool:
    return bool(re.search(r"\b(TYPE_CHECKING|MYPY|PY[23]|version_info|platform)\b", ast.dump(test)))


def _has_code(block: list[ast.stmt]) -> bool:
    nodes = (node for statement in block for node in ast.walk(statement))
    return any(isinstance(node, ast.FunctionDef | ast.Lambda | ast.Return) for node in nodes)


def _probe(function: Function) -> str:
    """One line that type-checks only if `function` has the assignment's signature."""
    name, parameters = function.name, ", ".join(kind for _, kind in function.parameters)
    module = TASK_OF[name].file.removesuffix(".py")
    return (
        f"import {module}; reveal_type({module}.{name}); "
        f"{name}: Callable[[{parameters}], {function.result}] = {module}.{name}\n"
    )


def _signature(message: Message, function: Function, source: Source) -> Iterator[Remark]:
    definition = source.functions.get(function.name)
    curried = (definition is None or definition.decorator_list) and _uses_untyped_toolz(source)
    vague = re.search(r"\bAny\b", message["message"]) and not curried
    if message["severity"] == "error" or vague:
        parameters = ", ".join(kind for _, kind in function.parameters)
        wanted = f"`{function.name}` should have the type ({parameters}) -> {function.result}."
        yield Remark(source.name, definition.lineno if definition else None, wanted)


def _counts(
    message: Message, source: Source, sources: Mapping[str, Source], tasks: Collection[str]
) -> bool:
    """Whether a message is an error of the student's, in what this hand-in covers."""
    if message["severity"] != "error" or source.name not in files_for(tasks):
        return False
    for name, function in source.functions.items():
        inside = function.lineno <= message["line"] <= (function.end_lineno or 0)
        task = TASK_OF.get(name)
        if inside and task and task.file == source.name and task.id not in tasks:
            return False
    if message["code"] == "name-defined":
        return not any(_star_import_gives(message, other) for other in sources.values())
    return not (message["code"] in _FROM_UNTYPED_TOOLZ and _uses_untyped_toolz(source))


def _without_a_guess(message: Message) -> str:
    """Its text. For an undefined name mypy's guess misleads: it offers `list` for `plist`."""
    text = message["message"]
    if message["code"] == "name-defined":
        text = text.partition("; did you mean")[0]
    return brief(text, 300)


def _star_import_gives(message: Message, source: Source) -> bool:
    """Whether the name that mypy cannot find comes from a `from toolz... import *`."""
    imports = (node for node in source.tree.body if isinstance(node, ast.ImportFrom))
    if not any(n.names[0].name == "*" and (n.module or "").startswith("toolz") for n in imports):
        return False
    import toolz

    return any(f'"{name}"' in message["message"] for name in (*dir(toolz), *dir(toolz.curried)))


def _uses_untyped_toolz(source: Source) -> bool:
    """Whether the file uses a part of toolz of which mypy knows nothing."""
    typed = re.findall(r"def (\w+)", _stub())
    for node in ast.walk(source.tree):
        match node:
            case ast.ImportFrom("toolz", names):
                if any(alias.name not in typed for alias in names):
                    return True
            case ast.ImportFrom(str(module)) | ast.alias(module) if module.startswith("toolz"):
                return True
    return False
