"""Runs mypy on a submission, which has no say in how."""

import ast
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grader.assignment.limits import TYPE_SECONDS
from grader.assignment.tasks import SIGNATURES, TASK_OF
from grader.model import Remark, Types
from grader.rules.library import ALLOWED_IMPORTS
from grader.runner.child import Stopped
from grader.runner.sandbox import CHECKER, Sandbox
from grader.source import Source, Version
from grader.text import brief
from grader.version import version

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
_STUB = Path(__file__).with_name("stubs") / "toolz" / "__init__.pyi"
_FROM_UNTYPED_TOOLZ = ("no-any-return", "untyped-decorator", "name-defined")


def check_types(
    sandbox: Sandbox, sources: Sequence[Source], python: Version, scale: float
) -> Types:
    """What mypy and the signature check find. `scale` stretches the time limit."""
    sound = {source.name: source for source in sources if not source.problem}
    findings = [source.problem for source in sources if source.problem]
    findings += [remark for source in sound.values() for remark in _evasions(source)]
    probes = [name for name in SIGNATURES if TASK_OF[name].file in sound]
    texts = {name: _disarmed(source) for name, source in sound.items()}
    texts[_PROBE] = _PREAMBLE + "".join(map(_probe, probes))
    try:
        output = (
            _run(sandbox, "{}.{}".format(*python), texts, TYPE_SECONDS * scale) if sound else ""
        )
    except Stopped as stop:
        if stop.trouble.kind not in ("time", "memory"):
            return Types("ungraded", (Remark("", None, f"mypy stopped: {stop.trouble.kind}"),))
        slow = f"mypy passed its {stop.trouble.kind} limit. Simplify the longest expression."
        output, findings = "", [*findings, Remark("", None, slow)]
    for line in filter(None, output.splitlines()):
        if not line.startswith("{"):
            return Types("ungraded", (Remark("", None, f"mypy failed: {brief(line)}"),))
        if (message := json.loads(line))["file"] == _PROBE:
            function = probes[max(message["line"] - _PREAMBLE.count("\n") - 1, 0)]
            findings += _signature(message, function, sound[TASK_OF[function].file])
        elif (source := sound.get(message["file"])) and _is_students_error(message, source):
            findings.append(Remark(source.name, message["line"], brief(message["message"], 300)))
    unique = sorted(dict.fromkeys(findings), key=lambda remark: (remark.file, remark.line or 0))
    return Types("failed" if unique else "passed", tuple(unique[:MAX_FINDINGS]))


def _run(sandbox: Sandbox, python: str, texts: dict[str, str], seconds: float) -> str:
    def ask(verb: str, *arguments: object, seconds: float) -> Any:
        child = sandbox.start(CHECKER, _MEMORY)
        try:
            return child.ask(verb, child.scratch, python, str(cache), *arguments, seconds=seconds)
        finally:
            child.close()

    cache = _cache_folder(sandbox) / python
    if not cache.exists():
        ask("warm", "".join(f"import {name}\n" for name in ALLOWED_IMPORTS), seconds=10 * seconds)
    return str(ask("check", texts, seconds=seconds))


def _cache_folder(sandbox: Sandbox) -> Path:
    """Where mypy's reading of the libraries is kept. No submission is ever stored there."""
    key = hashlib.sha256(os.fsencode(f"{sys.prefix} {version()}")).hexdigest()[:12]
    try:
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
        folder = Path(home or Path.home() / ".cache", "knights-tour-kit", key).absolute()
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return Path(sandbox.folder)
    return folder if os.access(folder, os.W_OK) else Path(sandbox.folder)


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


def _probe(function: str) -> str:
    """One line that type-checks only if `function` has the assignment's signature."""
    parameters, result = SIGNATURES[function]
    module = TASK_OF[function].file.removesuffix(".py")
    return (
        f"import {module}; reveal_type({module}.{function}); "
        f"{function}: Callable[[{', '.join(parameters)}], {result}] = {module}.{function}\n"
    )


def _signature(message: dict[str, Any], function: str, source: Source) -> Iterator[Remark]:
    definitions = (n for n in source.tree.body if isinstance(n, ast.FunctionDef))
    definition = next((node for node in definitions if node.name == function), None)
    curried = (definition is None or definition.decorator_list) and _uses_untyped_toolz(source)
    vague = re.search(r"\bAny\b", message["message"]) and not curried
    if message["severity"] == "error" or vague:
        parameters, result = SIGNATURES[function]
        wanted = f"`{function}` should have the type ({', '.join(parameters)}) -> {result}"
        yield Remark(source.name, definition.lineno if definition else None, f"{wanted}.")


def _is_students_error(message: dict[str, Any], source: Source) -> bool:
    excused = message["code"] in _FROM_UNTYPED_TOOLZ and _uses_untyped_toolz(source)
    return message["severity"] == "error" and not excused


def _uses_untyped_toolz(source: Source) -> bool:
    """Whether the file uses a part of toolz of which mypy knows nothing."""
    typed = re.findall(r"def (\w+)", _STUB.read_text(encoding="utf-8"))
    for node in ast.walk(source.tree):
        match node:
            case ast.ImportFrom("toolz", names):
                if any(alias.name not in typed for alias in names):
                    return True
            case ast.ImportFrom(str(module)) | ast.alias(module) if module.startswith("toolz"):
                return True
    return False
