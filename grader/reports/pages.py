"""Self-contained HTML pages. Every value is escaped, and each page forbids foreign scripts."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.assignment.tasks import TASKS
from grader.common.table import csv_text, no_formula
from grader.common.text import counted, harmless, listing, number, sentence, text_in
from grader.evidence.model import Behaviour, Files, Picture
from grader.evidence.playback import Playback
from grader.marking.actions import Comment, Mend
from grader.marking.report import Report
from grader.marking.rubric import Rubric
from grader.marking.todo import AskDays, AskMark, AskOwner, Choice, Todo
from grader.mistakes import naming
from grader.reports import cohort as cohorts
from grader.reports import grid, summary, svg
from grader.reports.cohort import Cohort
from grader.reports.findings import Finding, findings, sources_of
from grader.syntax.source import Source

TEMPLATES = Path(__file__).with_name("templates")
# Each of these parts keeps its own templates, which are named as in "desk/home.html".
_OTHERS_TEMPLATES = {
    part: Path(__file__).parents[1] / part / "templates" for part in ("desk", "handouts", "study")
}
_MOST_LINES = 5000
_LONG_WORD = r"[^\s(]{32,}"  # longer than any function's name
_PHONE_COLUMNS = 30
_SQUARE = r"\([+-]?\d+, [+-]?\d+\),?"


@cache
def environment() -> Environment:
    """The templates, with the names and filters that they use."""
    others = {part: FileSystemLoader(folder) for part, folder in _OTHERS_TEMPLATES.items()}
    made = Environment(
        loader=ChoiceLoader([FileSystemLoader(TEMPLATES), PrefixLoader(others)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals.update(summary=summary, cohorts=cohorts, TASKS=TASKS, figure=_figure, script="")
    made.filters.update(number=number, harmless=harmless, listing=listing, text_of=_text_of)
    made.filters.update(prose=_prose, sentence=sentence, counted=counted, words=_words)
    made.tests.update(comment=lambda decision: isinstance(decision.action, Comment))
    return made


def render(template: str, *scripts: str, **values: object) -> str:
    """A page from the templates folder, with the only `scripts` from there that it may run."""
    code = "".join((TEMPLATES / script).read_text(encoding="utf-8") for script in scripts)
    digest = base64.b64encode(hashlib.sha256(code.encode("utf-8")).digest()).decode("ascii")
    page = environment().get_template(template)
    return page.render(values, script=Markup(code), script_hash=digest)


def _words(text: str) -> Markup:
    """Text in which a line never breaks inside a square, nor inside any but a very long word."""

    def kept_whole(part: str) -> Markup:
        style = "whole" if re.fullmatch(_SQUARE, part) else "long"
        return Markup('<span class="{}">{}</span>').format(style, part)

    plain_then_special = re.split(f"({_LONG_WORD}|{_SQUARE})", harmless(text))
    return Markup().join(
        kept_whole(part) if n % 2 else part for n, part in enumerate(plain_then_special)
    )


def _code(text: str) -> Markup:
    """Code within a sentence, on one line if it fits a phone."""
    style = "whole" if len(text) <= _PHONE_COLUMNS else "wide"
    return Markup('<code class="{}">{}</code>').format(style, _words(text))


def _prose(text: str) -> Markup:
    """A message, with what is in backticks as code."""
    plain_then_code = re.split(r"`([^`]+)`", text)
    return Markup().join(
        _code(part) if n % 2 else _words(part) for n, part in enumerate(plain_then_code)
    )


def _text_of(data: bytes) -> str:
    return harmless(text_in(data)[:20_000])


def _figure(picture: Picture, closed: bool = False) -> Markup:
    keys = grid.legend(picture)
    if grid.bad_squares(picture):
        keys.append("Red marks the problem")
    template = Markup("<figure>{}<figcaption>{}.</figcaption></figure>")
    return template.format(Markup(svg.board(picture, closed)), _words(". ".join(keys)))


@lru_cache(maxsize=32)  # the desk shows the same files again after each decision
def _highlighted(lines: tuple[str, ...]) -> list[Markup]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    text = harmless("\n".join(lines[:_MOST_LINES])).rstrip()
    if max(map(len, lines)) > 2000:  # the lexer's patterns are slow on such lines
        return list(map(escape, text.split("\n")))
    html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return list(map(Markup, html.removesuffix("\n").split("\n")))


@dataclass(frozen=True)
class Annotated:
    """A student's files, with the findings on them."""

    findings: Sequence[Finding]
    listings: Mapping[str, Sequence[Markup]]  # each file's lines
    notes: Mapping[tuple[str, int], Sequence[tuple[int, Finding]]]  # numbered, by file and line
    marked: set[tuple[str, int]]  # the lines that a finding is about


def annotated(report: Report, files: Files, rubric: Rubric) -> Annotated:
    """What a page needs to show a student's code beside its findings."""
    sources = sources_of(files, rubric)
    listings = {name: _highlighted(each.lines) for name, each in sources.items() if each.lines}
    found = findings(report, sources)
    notes, marked = defaultdict(list), set()
    for n, finding in enumerate(found, 1):
        if finding.line:
            notes[finding.file, finding.line].append((n, finding))
            last = finding.last_line or finding.line
            marked |= {(finding.file, line) for line in range(finding.line, last + 1)}
    return Annotated(found, listings, dict(notes), marked)


def student_page(report: Report, files: Files, rubric: Rubric) -> str:
    """One student's report, with their source annotated. It does not show the seed."""
    code = annotated(report, files, rubric)
    return render("student.html", report=report, rubric=rubric, code=code)


def class_page(cohort: Cohort) -> str:
    """The instructor's overview."""
    scores, top = cohort.scores, cohort.max_score
    tenths = Counter(int(10 * score / top + 1e-9) for score in scores)
    return render(
        "class.html",
        "table.js",
        cohort=cohort,
        rubric=cohort.rubric,
        links={id_: f"reports/{quote(cohort.stems[id_])}.html" for id_ in cohort.reports},
        spread=[(top * tenth / 10, tenths[tenth]) for tenth in range(11)],
        averages=(fmean(scores), median(scores)) if scores else None,
        rows_for=_rows_for,
    )


def _rows_for(id_: str, todo: Todo) -> Iterator[tuple[str, list[str]]]:
    """Each way to settle an item, as rows of a file of decisions. Capitals are to be replaced."""
    for way in todo.every_way:
        cells: list[Sequence[object]]
        match way:
            case Choice(actions=actions) if not any(isinstance(each, Mend) for each in actions):
                cells = [(*action.columns, way.reason) for action in actions]
            case AskMark(part=part):
                cells = [(part, "MARK", "", "", "", "", "REASON")]
            case AskDays():
                cells = [("late", "", "", "DAYS", "", "", "REASON")]
            case AskOwner():
                cells = [("owner STUDENT", "", "", "", "", "", "")]
            case _:
                continue
        yield way.label, [csv_text([[no_formula(id_), *map(_cell, row)]]).rstrip() for row in cells]


def _cell(value: object) -> object:
    return str(value).removesuffix(".0") if isinstance(value, float) else value


def tour_page(picture: Picture, closed: bool) -> str:
    """A tour that can be played, and stepped through."""
    board = Markup(svg.playable(picture, closed))
    return render("tour.html", "tour.js", "player.js", picture=picture, board=board, closed=closed)


def playback_page(
    playback: Playback, call: str, task: Behaviour, report: Report, sources: Mapping[str, Source]
) -> str:
    """A call of the student's own, which can be played beside their code."""
    failure, marked = task.failure, playback.marked
    ran = dict.fromkeys([*(moment.file for moment in playback.moments), *(marked or ())[:1]])
    given = Picture(playback.dim, playback.given, given=len(playback.given), caption="The search")
    return render(
        "playback.html",
        "playback.js",
        "player.js",
        title=f"{task.id}: {'the call that fails' if failure else 'a sample call'}",
        call=call,
        failure=failure,
        advice=naming.advice_on(failure) if failure else "",
        repair=summary.repair_for(task, report),
        idea=summary.idea(task, report) if failure else "",
        violations=summary.one_for_each_loop(
            [v for v in report.evidence.violations if task.id in v.tasks]
        ),
        playback=playback,
        data=vars(playback),
        listings={name: sources[name].lines[:_MOST_LINES] for name in ran if name in sources},
        board=Markup(svg.searchable(given)),
    )
