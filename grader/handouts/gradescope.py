"""Builds a Gradescope autograder. Run as a module, this is that autograder."""

import json
import os
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from grader.assignment.tasks import TASKS, covered, files_for
from grader.common.disk import write, zipped
from grader.common.errors import GraderError, InputError
from grader.common.text import number
from grader.examine.submission import examine
from grader.handouts import wheel
from grader.intake.handin import own_work
from grader.marking import rubric as rubrics
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.marking.totals import mark
from grader.reports import summary, terminal
from grader.reports.console import Console
from grader.runner.sandbox import Sandbox
from grader.tutor.advice import for_a_report

# Gradescope's defaults are 10 minutes and 768 MB for everything.
DEADLINE_SECONDS = 520
MEMORY_MB = 600
# Gradescope starts the autograder as root. Students' code is run as `nobody`.
_SECONDS_FOR_ADVICE = 120
_NOBODY = 65534

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
umask 022  # students' code is run as another user, who must be able to read Python
chmod 600 rubric.toml  # but not the seed
suits() {{
  "$1" -c 'import sys, ensurepip; v = sys.version_info
sys.exit(v[:2] != {version} or v.releaselevel != "final")' 2>/dev/null
}}
if suits python{python}; then python=python{python}
elif suits python3; then python=python3
else
  # Gradescope's usual image has 3.10, and its apt has nothing fit. So take conda-forge's Python.
  python3 -m pip --version >/dev/null 2>&1 || (apt-get update && apt-get install -y python3-pip)
  python3 -m pip install --quiet --target installer 'py-rattler>=0.30,<0.31'
  PYTHONPATH=installer python3 - <<'END'
import asyncio, os, rattler

async def install():
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["python {python}.*"], virtual_packages=machine)
    await rattler.install(packages, os.path.abspath("python"), show_progress=False)

asyncio.run(install())
END
  python=python/bin/python
fi
"$python" -m venv venv
venv/bin/python -m pip install --quiet ./{wheel}
"""
_RUN = """\
#!/usr/bin/env bash
# Starts in /autograder. The first results stand only if the grader never writes its own.
mkdir -p results
# Students' code is run as another user, who may read neither the seed nor the results.
chmod -R go-rwx results submission source/rubric.toml submission_metadata.json 2>/dev/null
chmod -R go-w . 2>/dev/null
echo '{fallback}' > results/results.json
timeout --kill-after=10 {timeout} source/venv/bin/python -I -m grader.handouts.gradescope
exit 0
"""
_UNGRADED = "NOT GRADED: this is a fault of the autograder, not a mark. Tell your instructor."


def build(rubric: Rubric) -> bytes:
    """The zip to upload. It holds the private seed, a new one if the rubric has none."""
    seed = rubrics.private_seed() if rubric.seed is None else rubric.seed
    base = replace(rubric.base, memory_mb=min(rubric.base.memory_mb, MEMORY_MB))
    name, package = wheel.build(rubric)
    fallback = json.dumps({"score": 0, "output": _UNGRADED})
    texts = {
        "setup.sh": _SETUP.format(
            python="{}.{}".format(*base.python), version=base.python, wheel=name
        ),
        "run_autograder": _RUN.format(fallback=fallback, timeout=DEADLINE_SECONDS + 40),
        "rubric.toml": rubrics.as_toml(replace(rubric, seed=seed, base=base)),
    }
    files = {file: text.encode("utf-8") for file, text in texts.items()} | {name: package}
    return zipped(files, executable=("setup.sh", "run_autograder"))


def results(root: Path) -> dict[str, object]:
    """Grade `root`/submission. Tasks that the deadline cuts off are reported as not graded."""
    assert sys.platform != "win32"
    rubric = rubrics.load(root / "source" / "rubric.toml")
    try:
        files = own_work(root / "submission", files_for(covered(rubric.base))).files
    except InputError as error:
        return {"score": 0, "output": str(error), "output_format": "text"}
    deadline = time.monotonic() + DEADLINE_SECONDS

    def check_the_clock(*details: object) -> None:
        if time.monotonic() >= deadline:
            raise GraderError("Gradescope's time ran out")

    signal.signal(signal.SIGALRM, check_the_clock)
    signal.alarm(DEADLINE_SECONDS + 1)
    with Sandbox(user=_NOBODY if os.geteuid() == 0 else None) as sandbox:
        evidence = examine(files, rubric.settings(), sandbox, announce=check_the_clock)
        if time.monotonic() < deadline - _SECONDS_FOR_ADVICE:
            evidence = for_a_report(evidence, files, rubric.settings(), sandbox)
    signal.alarm(0)
    return _as_results(mark(evidence, rubric), rubric.cap)


def _as_results(report: Report, cap: float | None) -> dict[str, object]:
    console, evidence = Console(width=80), report.evidence
    texts = {"types": ["mypy --strict", *map(summary.located, evidence.types.findings)]}
    for task in evidence.tasks:
        lines = texts[task.id] = [TASKS[task.id].title, summary.verdict(task, report)]
        lines += terminal.failure_lines(task, task.failure, console) if task.failure else ()
        own = [violation for violation in evidence.violations if task.id in violation.tasks]
        for violation in summary.one_for_each_loop(own)[:10]:
            lines += [
                *terminal.violation_lines(violation, console),
                summary.cost(violation, report),
            ]
        lines += terminal.tried_lines(task, report, console, with_the_edit=True)
    tests = [
        {
            "name": f"{part}: {texts[part][0]}",
            "score": earned.score or 0,
            "max_score": earned.max_score,
            "output": "\n".join(texts[part][1:]),
        }
        for part, earned in report.marks.items()
    ]
    whole = report.total.score is not None
    notes = [
        summary.one_line(report) if whole else _UNGRADED,
        *(r.message for r in evidence.remarks),
    ]
    notes += [f"{name}: still to be given by your instructor." for name in report.by_hand]
    notes += [] if "types" in report.marks else [f"Type advice: {t}" for t in texts["types"][1:]]
    score = report.total.score
    if score is None:
        score = sum(mark.score or 0 for mark in report.marks.values())
    if cap is not None and score > cap:
        score = cap
        notes.append(f"This hand-in is capped at {number(cap)}.")
    return {
        "score": score,
        "output": "\n".join(notes),
        "output_format": "text",
        "tests": tests,
        "extra_data": {
            "version": evidence.version,
            "files": evidence.hashes,
            "isolation": evidence.isolation,
        },
    }


if __name__ == "__main__":
    write(Path("results", "results.json"), json.dumps(results(Path()), indent=1))
