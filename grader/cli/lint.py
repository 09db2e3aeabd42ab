"""`grader lint`."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from grader.assignment.tasks import FILES
from grader.common.disk import read_input
from grader.common.errors import InputError
from grader.common.text import counted, harmless
from grader.evidence.model import Remark, Settings, Violation
from grader.marking import rubric
from grader.reports import data, summary, terminal
from grader.reports.console import Console
from grader.rules.lint import violations
from grader.rules.program import Program
from grader.syntax import source

MAX_BYTES = 2 << 20


def run(args: Namespace) -> int:
    settings = rubric.load(args.rubric).settings()
    found: list[Violation] = []
    errors: list[Remark] = []
    for path in dict.fromkeys(args.files):
        try:
            parsed = _read(path, settings)
        except InputError as error:
            errors.append(Remark(str(path), None, str(error)))
            continue
        if parsed.error:
            errors.append(replace(parsed.error, file=str(path)))
            continue
        # A knight file's aliases may lead into the earlier ones.
        earlier = [
            path.with_name(name) for name in FILES if name < path.name and path.name in FILES
        ]
        others = [_read(other, settings) for other in earlier if other.is_file()]
        program = Program([*others, parsed], settings.imports)
        file = program.files[path.name.removesuffix(".py")]
        found += [replace(violation, file=str(path)) for violation in violations(file, program)]
    if args.format == "json":
        print(json.dumps(data.of_lint(found, errors), indent=1))
    else:
        console = Console()
        for violation in found:
            print(*terminal.violation_lines(violation, console), "", sep="\n")
        for remark in errors:
            print(harmless(summary.located(remark) if remark.line else remark.message))
        if found or not errors:
            print(f"{counted(len(found), 'violation')}." if found else "No violations.")
    return 2 if errors else int(bool(found))


def _read(path: Path, settings: Settings) -> source.Source:
    return source.read(path.name, read_input(path, MAX_BYTES), settings.python, MAX_BYTES)
