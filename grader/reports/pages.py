"""Self-contained HTML pages. Every value is escaped, and each page forbids foreign scripts."""

import base64
import hashlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.assignment.tasks import FILES, TASKS
from grader.model import Files, Kind, Picture, Report
from grader.reports import grid, summary, svg
from grader.reports.cohort import Cohort
from grader.source import MAX_BYTES
from grader.text import decode, harmless, number, unix_lines

_TEMPLATES = Path(__file__).with_name("templates")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(summary=summary, TASKS=TASKS, figure=_figure, script_hash="")
    environment.filters.update(number=number, harmless=harmless)
    return environment


def render(template: str, **values: object) -> str:
    """A page from the templates folder."""
    return _environment().get_template(template).render(values)


def _figure(picture: Picture, closed: bool = False) -> Markup:
    caption = grid.legend(picture) + ("; red marks the problem" if picture.bad else "")
    template = Markup("<figure>{}<figcaption>{}</figcaption></figure>")
    return template.format(Markup(svg.board(picture, closed)), caption)


def student_page(report: Report, files: Files) -> str:
    """One student's report, with their source annotated."""
    evidence = report.evidence
    notes: dict[tuple[str, int | None], list[tuple[str, str]]] = defaultdict(list)
    for v in evidence.violations:
        level = "bad" if summary.is_costly(v, report) else "warn"
        notes[v.file, v.line].append((level, f"{v.rule}: {v.message}. {v.advice}"))
    for remark in (*evidence.remarks, *evidence.types.findings):
        notes[remark.file, remark.line].append(("warn", remark.message))
    for task in evidence.tasks:
        if task.failure and task.failure.kind != Kind.FILE:
            for frame in task.failure.frames[-1:]:
                notes[frame.file, frame.line].append(("bad", f"{task.id}: {task.failure.message}"))
    texts = {n: decode(files[n]) for n in FILES if n in files and len(files[n]) <= MAX_BYTES}
    sources = {
        name: harmless(unix_lines(text)).rstrip().split("\n")[:5000]
        for name, text in texts.items()
        if "\0" not in text
    }
    return render(
        "student.html", report=report, evidence=evidence, sources=sources, notes=dict(notes)
    )


def class_page(cohort: Cohort) -> str:
    """The instructor's overview."""
    script = (_TEMPLATES / "table.js").read_text(encoding="utf-8")
    scores, top = cohort.scores, cohort.max_score
    tenths = Counter(int(10 * score / top + 1e-9) for score in scores)
    return render(
        "class.html",
        cohort=cohort,
        links={id_: f"reports/{quote(stem)}.html" for id_, stem in cohort.stems.items()},
        spread=[(top * tenth / 10, tenths[tenth]) for tenth in range(11)],
        averages=(fmean(scores), median(scores)) if scores else None,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode("utf-8")).digest()).decode(
            "ascii"
        ),
    )
