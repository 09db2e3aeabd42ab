"""What students hand in, and the rubric. A file states how it will do, so that none need be run."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import NamedTuple

DUE = datetime(2026, 3, 9, 16, 0)
TASKS_IN = {
    "knight1.py": ("1a", "1b", "1c"),
    "knight2.py": ("2a", "2b"),
    "knight3.py": ("3a", "3b", "3c"),
}
FILE_OF = {task: file for file, tasks in TASKS_IN.items() for task in tasks}
NOTEBOOK = "knight1.ipynb"
RIVALS = ("knight1 (1).py", "knight1 (2).py")


class Outcome(StrEnum):
    PASSES = auto()
    SLOW = auto()  # it passes, close to its time limit
    FAILS = auto()
    STALLS = auto()
    WRITES_TO_THE_CHANNEL = auto()
    UNWRITTEN = auto()
    SYNTAX_ERROR = auto()
    MISSING = auto()
    GRADER_FAULT = auto()

    @property
    def is_a_pass(self):
        return self in (Outcome.PASSES, Outcome.SLOW)


class Code(NamedTuple):
    """One knight file, of two lines."""

    version: int  # no two files have the same, unless only their comments differ
    outcomes: tuple[tuple[str, Outcome], ...]
    broken: tuple[tuple[str, str], ...] = ()  # each rule that it breaks, and in which task
    types: Outcome = Outcome.PASSES
    comment: str = ""

    @property
    def text(self):
        stated = json.dumps(self._replace(comment="")._asdict())
        return f"# This states its own result.{self.comment}\nSTATED = {stated}\n"


def saved(name, code):
    """The bytes of a file that is handed in under this name."""
    if name != NOTEBOOK:
        return code.text.encode()
    source = code.text.replace("This", "def is_legal(dim, path, x) here")
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


def random_code(rng, file, version):
    """A file that is mostly right. About one in five has something for a person to look at."""
    tasks = TASKS_IN[file]
    outcomes = {task: rng.choice([Outcome.PASSES] * 4 + [Outcome.FAILS]) for task in tasks}
    if rng.random() < 0.2:
        unusual = [each for each in Outcome if each not in (Outcome.PASSES, Outcome.MISSING)]
        outcomes[rng.choice(tasks[1:])] = rng.choice(unusual)
    if Outcome.SYNTAX_ERROR in outcomes.values():
        outcomes = dict.fromkeys(tasks, Outcome.SYNTAX_ERROR)
    broken = [(rule, rng.choice(tasks)) for rule in ("loop", "rebind") if rng.random() < 0.12]
    types = rng.choice([Outcome.PASSES] * 10 + [Outcome.FAILS] * 3 + [Outcome.GRADER_FAULT])
    return Code(version, tuple(outcomes.items()), tuple(broken), types)


def outcome_of(task, files):
    code = files.get(FILE_OF[task])
    return dict(code.outcomes)[task] if code else Outcome.MISSING


def types_outcome(files):
    return files["knight1.py"].types if "knight1.py" in files else Outcome.FAILS


class LatePolicy(NamedTuple):
    grace_minutes: int
    percent_per_day: float
    cap: float | None = None
    zero_after_days: int | None = None
    counts: str = "latest"


@dataclass(frozen=True, kw_only=True)
class Policy:
    """A rubric."""

    tasks: tuple[str, ...] = tuple(FILE_OF)
    marks_for_1a: float = 1
    types: float = 0
    style: float = 0  # a mark by hand
    loop: str | float = "tasks"  # what breaking that rule costs
    late: LatePolicy | None = None
    cap: float | None = None
    due: datetime = DUE

    @property
    def best_counts(self):
        return bool(self.late) and self.late.counts == "best"

    @property
    def maxima(self):
        usual = {"1a": self.marks_for_1a, "1c": 2, "2b": 2}
        parts = {task: usual.get(task, 1) for task in self.tasks}
        parts |= {name: most for name in ("types", "style") if (most := getattr(self, name))}
        return parts | {"total": sum(parts.values())}

    @property
    def files(self):
        return sorted({FILE_OF[task] for task in self.tasks})

    def cost_of(self, rule):
        return self.loop if rule == "loop" else "tasks"

    @property
    def toml(self):
        tables = {
            "marks": {"1a": self.marks_for_1a, "types": self.types},
            "rules": {"loop": self.loop},
            "by_hand": {"style": self.style or None},
            "late": self.late._asdict() if self.late else {},
            "course": {"tasks": self.tasks, "cap": self.cap},
        }
        lines = []
        for title, table in tables.items():
            lines.append(f"[{title}]")
            lines += [f"{key} = {json.dumps(v)}" for key, v in table.items() if v is not None]
        return "\n".join([*lines, f"due = {self.due.isoformat()}"])


POLICIES = {
    "tasks": [tuple(FILE_OF), tuple(FILE_OF), tuple(FILE_OF)[:7], tuple(FILE_OF)[:5]],
    "marks_for_1a": [1, 3, 1.5],
    "types": [0, 2],
    "style": [0, 0, 0, 0, 2, 4],
    "loop": ["tasks", "warning", 1.5, 9],
    "late": [
        None,
        LatePolicy(0, 10),
        LatePolicy(10, 7, zero_after_days=2),
        LatePolicy(10, 25, cap=4),
        LatePolicy(10, 10, counts="best"),
    ],
    "due": [DUE, DUE, DUE, DUE + timedelta(days=1)],
    "cap": [None, None, None, 6.5],
}
