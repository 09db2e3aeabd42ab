"""The instructor's policy, and the TOML file that states it."""

import json
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.assignment.cases import require_tables
from grader.assignment.tasks import TASKS, covered
from grader.common.digests import short_hash
from grader.common.disk import is_windows_device, read_input
from grader.common.errors import InputError, suggestion
from grader.common.text import brief, decode, harmless, unix_lines
from grader.evidence.model import PUBLIC_SEED, RULES, Settings

FORMAT = 1
MAX_BYTES = 64 * 1024
COURSE_RUBRIC = Path(__file__).parents[1] / "course.toml"  # only a kit's grader has one


_RESERVED = (
    "types",
    "total",
    "extension",
    "late",
    "cap",
    "comment",
    "id",
    "name",
    "score",
    "max_score",
    "review",
    "notes",
)


class Counts(StrEnum):
    """Which of a student's attempts is marked."""

    LATEST = auto()
    BEST = auto()  # the one that scores most after its penalty


@dataclass(frozen=True)
class Late:
    """What lateness costs."""

    grace_minutes: float = 0
    percent_per_day: float = 0
    cap: float | None = None
    zero_after_days: int | None = None
    counts: Counts = Counts.LATEST


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """What things are worth, and how submissions are run."""

    marks: Mapping[str, float] = field(
        default_factory=lambda: {task.id: task.marks for task in TASKS.values()} | {"types": 0}
    )
    rules: Mapping[str, str | float] = field(default_factory=lambda: dict.fromkeys(RULES, "tasks"))
    seed: int | None = None
    base: Settings = field(default_factory=Settings)
    course: str = ""
    due: datetime | None = None
    late: Late | None = None
    by_hand: Mapping[str, float] = field(default_factory=dict)
    cap: float | None = None
    tutors: tuple[str, ...] = ()
    anonymous: bool = False  # whether the desk shows ids in place of names
    show_fixes: bool = True  # whether students see a tried edit, as well as its place and kind
    hand_in: str = ""  # where students hand in
    notes: str = ""  # for the handout

    @property
    def parts(self) -> dict[str, float]:
        """What the grader marks in this hand-in, and what each part is worth."""
        types = ["types"] if self.marks["types"] else []
        return {part: self.marks[part] for part in (*covered(self.base), *types)}

    @property
    def best_counts(self) -> bool:
        return bool(self.late and self.late.counts == Counts.BEST)

    @property
    def maximum(self) -> float:
        return sum(self.parts.values()) + sum(self.by_hand.values())

    @cached_property
    def maxima(self) -> dict[str, float]:
        """The maximum of each mark that a person can decide."""
        return {**self.parts, **self.by_hand, "total": self.maximum}

    @cached_property
    def id(self) -> str:
        """A short name for this policy. It gives nothing of the seed away."""
        return short_hash(_stated(self.public).encode("utf-8"))

    @property
    def public(self) -> "Rubric":
        """The rubric less the seed, the desk's settings, and a demand that laptops may not meet."""
        base = replace(self.base, require_isolation=False)
        return replace(self, seed=None, tutors=(), anonymous=False, base=base)

    def settings(self, seed: int | None = None) -> Settings:
        """The settings for a run: with `seed`, or else the rubric's, or else the public one."""
        return replace(
            self.base, seed=next(s for s in (seed, self.seed, PUBLIC_SEED) if s is not None)
        )


def private_seed() -> int:
    """A new seed that nobody can guess."""
    import secrets

    return 1 + secrets.randbelow(2**48)


def _between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _is_modules(value: Any) -> bool:
    return isinstance(value, list) and all(re.fullmatch(r"\w+(\.\w+)*", str(v)) for v in value)


def _is_tasks(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(str(v).lower() in TASKS for v in value)


def _is_people(value: Any) -> bool:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        return False
    return all(map(is_staff_name, value)) and len(set(map(str.casefold, value))) == len(value)


def is_staff_name(name: str) -> bool:
    """Whether a name can also name a file of decisions, on every system."""
    fits = re.fullmatch(r"\w([\w .@'-]{0,58}\w)?", name)
    return bool(fits) and not is_windows_device(name)


def _text(most: int) -> tuple[Callable[[Any], bool], str]:
    def fits(value: Any) -> bool:
        return isinstance(value, str) and len(value) <= most

    return fits, f"up to {most} characters in quotes"


_KEEP_THEIR_CASE = ("name", "hand_in", "notes")
Schema = Mapping[str, tuple[Callable[[Any], object], str]]
_SWITCH = (lambda value: type(value) is bool, "true or false")
_MARK = (_between(0, 1000), "a number from 0 to 1000")
_TABLES: Mapping[str, Schema] = {
    "marks": dict.fromkeys([*TASKS, "types"], _MARK),
    "rules": dict.fromkeys(
        RULES,
        (
            lambda value: value in ("tasks", "warning") or _between(0, 1000)(value),
            '"tasks", "warning" or a number of marks to deduct',
        ),
    ),
    "limits": {
        "time_factor": (_between(0.1, 100), "a number from 0.1 to 100"),
        "memory_mb": (lambda v: type(v) is int and 128 <= v <= 65536, "from 128 to 65536"),
    },
    "course": {
        "name": _text(200),
        "hand_in": _text(500),
        "notes": _text(5000),
        "due": (
            lambda value: isinstance(value, datetime),
            "a time without quotes, such as 2026-03-09T16:00:00",
        ),
        "tasks": (_is_tasks, f"a list of some of {', '.join(TASKS)}, each in quotes"),
        "cap": _MARK,
        "tutors": (_is_people, 'a list of different names, such as ["tutor1", "tutor2"]'),
        "anonymous": _SWITCH,
        "show_fixes": _SWITCH,
    },
    "late": {
        "grace_minutes": (_between(0, 100_000), "a number from 0 to 100000"),
        "percent_per_day": (_between(0, 100), "a number from 0 to 100"),
        "cap": _MARK,
        "zero_after_days": (
            lambda value: type(value) is int and 0 <= value <= 3650,
            "a whole number from 0 to 3650",
        ),
        "counts": (lambda value: value in tuple(Counts), '"latest" or "best"'),
    },
}
_TOP: Schema = {
    "format": (
        lambda value: value == FORMAT,
        f"the number {FORMAT}. A later format needs a later grader",
    ),
    "seed": (lambda value: type(value) is int, "a whole number"),
    "python": (lambda v: re.fullmatch(r"3\.(1[1-9]|[2-9]\d)", str(v)), '"3.11" or later'),
    "extra_imports": (_is_modules, 'a list of modules, such as ["heapq"]'),
    "follow_through": _SWITCH,
    "require_isolation": _SWITCH,
    **dict.fromkeys([*_TABLES, "by_hand"], (lambda value: isinstance(value, dict), "a [section]")),
}


def load(path: Path | None) -> Rubric:
    """The rubric in a file. Without one: that of the kit, or else the assignment's defaults."""
    if path is None and not COURSE_RUBRIC.exists():
        require_tables()
        return Rubric()
    path = path or COURSE_RUBRIC
    rubric = parse(read_input(path, MAX_BYTES), path)
    require_runnable(rubric, path)
    if path != COURSE_RUBRIC and COURSE_RUBRIC.exists() and not load(None).show_fixes:
        return replace(rubric, show_fixes=False)  # a student's own rubric cannot undo that
    return rubric


def parse(data: bytes, path: Path) -> Rubric:
    """The rubric that these bytes state. `path` is where they came from."""
    import tomllib

    text = decode(data)
    if text is None:
        raise InputError(f"{path} is not text. Save it as a plain text file.")
    try:
        return _parse(tomllib.loads(unix_lines(text).replace("\xa0", " ")))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def require_runnable(rubric: Rubric, path: Path) -> None:
    """Stop unless this grader, on this Python, can run submissions under the rubric."""
    require_tables()
    if rubric.base.python > sys.version_info[:2]:
        python = "{}.{}".format(*rubric.base.python)
        raise InputError(f"{path}: the course uses Python {python}, so run the grader with that.")
    for name in rubric.base.imports:
        from importlib.util import find_spec

        if not find_spec(name.partition(".")[0]):
            raise InputError(f"{path}: `extra_imports` names `{name}`, which is not installed.")


def _parse(data: Mapping[str, Any]) -> Rubric:
    top = _checked(data, _TOP, "")
    marks, rules, limits, course, late = (
        _checked(top.get(t, {}), _TABLES[t], f" in [{t}]") for t in _TABLES
    )
    python = (3, int(str(top.get("python", "3.11"))[2:]))
    imports = tuple(map(str, top.get("extra_imports", ())))
    chosen = [str(task).lower() for task in course.get("tasks", TASKS)]
    tasks = () if set(chosen) == set(TASKS) else tuple(task for task in TASKS if task in chosen)
    switches = {key: top[key] for key in ("follow_through", "require_isolation") if key in top}
    base = Settings(python=python, imports=imports, tasks=tasks, **switches, **limits)
    if "counts" in late:
        late["counts"] = Counts(late["counts"])
    default = Rubric()
    rubric = Rubric(
        marks={**default.marks, **marks},
        rules={**default.rules, **rules},
        seed=top.get("seed"),
        base=base,
        course=brief(course.get("name", "")),
        due=course.get("due"),
        late=Late(**late) if late else None,
        by_hand=_by_hand(top.get("by_hand", {})),
        cap=course.get("cap"),
        tutors=tuple(course.get("tutors", ())),
        anonymous=course.get("anonymous", False),
        show_fixes=course.get("show_fixes", True),
        hand_in=brief(course.get("hand_in", ""), 500),
        notes=harmless(course.get("notes", "")),
    )
    if not any(rubric.parts.values()):
        raise ValueError("[marks] gives no marks at all.")
    return rubric


def _by_hand(table: Mapping[str, Any]) -> dict[str, float]:
    names = [name.strip().lower() for name in table]
    for name in names:
        if name in (*TASKS, *_RESERVED) or not re.fullmatch(r"\w[\w -]{0,39}", name):
            raise ValueError(f"`{brief(name, 40)}` cannot be a name in [by_hand]. Try `style`.")
    return _checked(table, dict.fromkeys(names, _MARK), " in [by_hand]")


def _checked(table: Mapping[str, Any], schema: Schema, where: str) -> dict[str, Any]:
    spellings = {key.replace("-", "_"): key for key in schema}
    checked = {}
    for written, given in table.items():
        key = spellings.get(typed := written.strip().lower().replace("-", "_"))
        if key is None:
            homes = {k: f"under [{t}]" for t, keys in _TABLES.items() for k in keys}
            home = (homes | dict.fromkeys(_TOP, "above the first [section]")).get(typed)
            hint = f" It belongs {home}." if home else suggestion(typed, schema)
            known = f" The keys are {', '.join(schema)}."
            raise ValueError(f"unknown key `{brief(written, 40)}`{where}.{hint or known}")
        if key in checked:
            raise ValueError(f"`{key}` is given twice{where}.")
        value = given.strip() if isinstance(given, str) else given
        value = value.lower() if isinstance(value, str) and key not in _KEEP_THEIR_CASE else value
        if not schema[key][0](value):
            raise ValueError(
                f"`{key}`{where} is {brief(repr(given), 40)}. It must be {schema[key][1]}."
            )
        checked[key] = value
    return checked


def as_toml(rubric: Rubric) -> str:
    """The rubric as a commented file."""
    return f"""{_stated(rubric)}
# Under [course], `anonymous = true` has the desk show ids in place of names. `cap` there limits
# the whole class: to cap one student, give them a `cap` row of decisions instead.
# With `show_fixes = false`, students are told where an edit mends their code, but not shown it.
#
# Under [late], `zero_after_days = 7` gives 0 to work that is more than 7 days late, and
# `counts = "best"` marks the attempt that scores most after its penalty, in place of the latest.
"""


def _stated(rubric: Rubric) -> str:
    """Every setting, with comments. Each rubric's id is made from this text, so it must stay."""
    base = rubric.base

    def rows(table: Mapping[str, object]) -> str:
        return "\n".join(f"{_key(key)} = {_value(value)}" for key, value in table.items())

    def table(name: str, settings: Mapping[str, object], example: str) -> str:
        given = {key: value for key, value in settings.items() if value not in (None, "", ())}
        commented = "\n".join(f"# {line}" for line in [f"[{name}]", *example.splitlines()])
        return f"[{name}]\n{rows(given)}" if given else commented

    course = table(
        "course",
        {
            "name": rubric.course,
            "due": rubric.due,
            "hand_in": rubric.hand_in,
            "notes": rubric.notes,
            "tasks": base.tasks,
            "cap": rubric.cap,
            "tutors": rubric.tutors,
            "anonymous": rubric.anonymous or None,
            "show_fixes": None if rubric.show_fixes else False,
        },
        'name = "Functional Programming, coursework 2"\n'
        'due = 2026-03-09T16:00:00\nhand_in = "Moodle, under Coursework 2"\n'
        'notes = "Ask questions on the course forum."\ntasks = ["1a", "1b", "1c"]\ncap = 4\n'
        'tutors = ["tutor1", "tutor2"]',
    )
    late = table(
        "late",
        {k: v for k, v in vars(rubric.late).items() if v != Counts.LATEST} if rubric.late else {},
        "grace_minutes = 10\npercent_per_day = 10\ncap = 4",
    )
    by_hand = table("by_hand", rubric.by_hand, "style = 2")
    seed = "# seed = 12345" if rubric.seed is None else f"seed = {rubric.seed}"
    return f"""\
# A rubric for the Knight's Tour. Every key is optional.
format = {FORMAT}

# The cases come from this number. Keep it from students. Without it, `check` uses the
# public seed, and `batch` makes a private one and keeps it with the results.
{seed}

# Syntax newer than this is an error, whichever Python runs the grader.
python = "{base.python[0]}.{base.python[1]}"

# Modules that students may import besides those of the assignment.
extra_imports = {json.dumps(base.imports)}

# Try a failed task again with correct stand-ins for the helpers that are wrong.
follow_through = {json.dumps(base.follow_through)}

# Refuse to run submissions unless the kernel confines them fully.
require_isolation = {json.dumps(base.require_isolation)}

# `types` is for passing the type check. At 0, its findings are advice.
[marks]
{rows(rubric.marks)}

# What breaking a rule costs: "tasks" (the marks of each task that uses the code),
# "warning" (nothing), or a number of marks, deducted once from the total.
[rules]
{rows(rubric.rules)}

[limits]
time_factor = {base.time_factor}  # multiplies every CPU limit
memory_mb = {base.memory_mb}

# `due` is in the zone of the download's times. For git clones give it a zone, as in 16:00:00+01:00.
# `hand_in` tells students where to hand in, and `notes` is text of your own for the handout.
# `tasks` is what this hand-in covers, if not all. `cap` is the most that anyone can score, as in a
# resit. The review desk gives each of the `tutors` an even share of the class.
{course}

# Without this table, lateness costs nothing. The percentage is of the maximum, for each day
# begun after the grace period. `cap` is the most that a late hand-in can score.
{late}

# Marks that a person gives, under names of your choosing.
{by_hand}
"""


def _key(key: str) -> str:
    return key if re.fullmatch(r"[a-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    return (
        value.isoformat() if isinstance(value, datetime) else json.dumps(value, ensure_ascii=False)
    )
