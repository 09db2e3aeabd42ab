"""Self-contained HTML pages. Every value is escaped, and each page forbids foreign scripts."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader import source
from grader.assignment.tasks import FILES, TASKS
from grader.model import Files, Picture, Report
from grader.reports import grid, summary, svg
from grader.reports.cohort import Cohort
from grader.reports.findings import findings
from grader.rubric import Rubric
from grader.text import decode, harmless, listing, number, unix_lines

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_LINES = 5000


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
    environment.globals.update(summary=summary, TASKS=TASKS, figure=_figure, script="")
    environment.filters.update(number=number, harmless=harmless, listing=listing, prose=_prose)
    return environment


def render(template: str, script: str = "", **values: object) -> str:
    """A page from the templates folder, with the one `script` from there that it may run."""
    code = (_TEMPLATES / script).read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode("utf-8")).digest()).decode("ascii")
    page = _environment().get_template(template)
    return page.render(values, script=Markup(code), script_hash=digest)


def _prose(text: str) -> Markup:
    """A message, with what is in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(harmless(text)))))


def _figure(picture: Picture, closed: bool = False) -> Markup:
    keys = [*grid.legend(picture), *["Red marks the problem"] * bool(picture.bad)]
    template = Markup("<figure>{}<figcaption>{}.</figcaption></figure>")
    return template.format(Markup(svg.board(picture, closed)), ". ".join(keys))


def _highlighted(lines: tuple[str, ...]) -> list[Markup]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    text = harmless("\n".join(lines[:_MOST_LINES])).rstrip()
    if max(map(len, lines)) > 2000:  # the lexer's patterns are slow on such lines
        return list(map(escape, text.split("\n")))
    html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return list(map(Markup, html.removesuffix("\n").split("\n")))


def student_page(report: Report, files: Files, rubric: Rubric) -> str:
    """One student's report, with their source annotated. It does not show the seed."""
    sources = {name: source.read(name, files.get(name), rubric.base.python) for name in FILES}
    listings = {name: _highlighted(each.lines) for name, each in sources.items() if each.lines}
    found = findings(report, sources)
    notes, marked = defaultdict(list), set()
    for n, finding in enumerate(found, 1):
        if finding.line:
            notes[finding.file, finding.line].append((n, finding))
            last = finding.last_line or finding.line
            marked |= {(finding.file, line) for line in range(finding.line, last + 1)}
    return render(
        "student.html",
        report=report,
        rubric=rubric,
        findings=found,
        listings=listings,
        notes=dict(notes),
        marked=marked,
    )


def class_page(cohort: Cohort, rubric: Rubric) -> str:
    """The instructor's overview."""
    scores, top = cohort.scores, cohort.max_score
    tenths = Counter(int(10 * score / top + 1e-9) for score in scores)
    return render(
        "class.html",
        "table.js",
        cohort=cohort,
        rubric=rubric,
        links={id_: f"reports/{quote(stem)}.html" for id_, stem in cohort.stems.items()},
        spread=[(top * tenth / 10, tenths[tenth]) for tenth in range(11)],
        averages=(fmean(scores), median(scores)) if scores else None,
        text_of=lambda data: harmless(unix_lines(decode(data[:20_000]))),
    )


def tour_page(picture: Picture, closed: bool) -> str:
    """A tour that can be played, and stepped through."""
    board = Markup(svg.playable(picture, closed))
    return render("tour.html", "player.js", picture=picture, board=board, closed=closed)
