"""Boards as SVG. Only numbers and the grader's own words go into the markup."""

from collections.abc import Iterator, Mapping
from colorsys import hls_to_rgb
from html import escape

from grader.assignment.board import on_board
from grader.model import Picture, Pos
from grader.reports.grid import bad_squares, labels

_CELL = 40
_LIGHT, _DARK, _INK, _RED, _GIVEN = "#f7f3ea", "#e4dac4", "#27313f", "#d1242f", "#7d8793"
_NUMBERED_UP_TO = 16


def shade(fraction: float) -> str:
    """A colour that runs from teal through blue and violet to orange."""
    red, green, blue = hls_to_rgb((0.48 + 0.6 * fraction) % 1, 0.42, 0.68)
    return f"#{int(255 * red):02x}{int(255 * green):02x}{int(255 * blue):02x}"


def _centre(dim: int, square: Pos) -> tuple[int, int]:
    return square[0] * _CELL + _CELL // 2, (dim - square[1]) * _CELL - _CELL // 2


def _text(x: float, y: float, words: object, size: float, fill: str) -> str:
    return (
        f'<text x="{x:g}" y="{y + size * 0.36:g}" font-size="{size:g}" fill="{fill}">{words}</text>'
    )


def _square(dim: int, square: Pos, style: str) -> str:
    x, y = _centre(dim, square)
    return f'<rect x="{x - 19}" y="{y - 19}" width="38" height="38" rx="4" {style}/>'


def _board(dim: int, title: str, parts: list[str], overhang: int = 0) -> str:
    side, size = dim * _CELL, max(12, dim * 0.7)
    pad, gap = round(2.2 * size) + overhang * _CELL, size + overhang * _CELL
    whole = side + 2 * pad
    chequers = "".join(f"M{(y % 2) * _CELL} {_centre(dim, (0, y))[1]}H{side}" for y in range(dim))
    ticks = [
        _text(x, y, n, size, _GIVEN)
        for n in range(0, dim, 1 if dim <= _NUMBERED_UP_TO else 5)
        for x, y in ((_centre(dim, (n, 0))[0], side + gap), (-gap, _centre(dim, (0, n))[1]))
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="board" role="img" '
        f'viewBox="{-pad} {-pad} {whole} {whole}" width="{min(round(whole * 1.1), 900)}" '
        f'font-family="system-ui, sans-serif" text-anchor="middle"><title>{escape(title)}</title>'
        f'<rect x="{-pad}" y="{-pad}" width="{whole}" height="{whole}" rx="8" fill="#fff"/>'
        f'<rect width="{side}" height="{side}" fill="{_LIGHT}" stroke="{_DARK}" stroke-width="2"/>'
        f'<path d="{chequers}" stroke="{_DARK}" stroke-width="{_CELL}" stroke-dasharray="{_CELL}"/>'
        f"{''.join([*ticks, *parts])}</svg>"
    )


def board(picture: Picture, closed: bool = False) -> str:
    """A path, a knight's moves or a fault. `closed` adds the move back to the start."""
    dim = picture.dim
    near = bad_squares(picture)
    alarm = f'fill="{_RED}" fill-opacity=".25" stroke="{_RED}" stroke-width="2.5"'
    parts = [_square(dim, square, alarm) for square in near[:100]]
    if not picture.knight:
        parts += _trail(picture, closed)
    parts += _discs(picture, near)
    overhang = max((max(-n, n - dim + 1, 0) for square in near for n in square), default=0)
    return _board(dim, picture.caption, parts, overhang)


def _colour(picture: Picture, step: int) -> str:
    given = picture.given > 1 and step < picture.given
    return _GIVEN if given else shade(round(96 * step / len(picture.path)) / 96)


def _trail(picture: Picture, closed: bool) -> Iterator[str]:
    points = ["{},{}".format(*_centre(picture.dim, square)) for square in picture.path]
    width = 3 if picture.dim <= _NUMBERED_UP_TO else 7
    yield f'<g fill="none" stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round">'
    if closed:
        yield f'<path d="M{points[-1]}L{points[0]}" stroke="{_INK}" stroke-dasharray="2 8"/>'
    runs: dict[str, list[str]] = {}
    for step in range(1, len(points)):
        runs.setdefault(_colour(picture, step), []).append(f"M{points[step - 1]}L{points[step]}")
    yield from (f'<path d="{"".join(run)}" stroke="{c}" opacity=".8"/>' for c, run in runs.items())
    yield "</g>"


def _discs(picture: Picture, bad: list[Pos]) -> Iterator[str]:
    steps = {square: step for step, square in enumerate(picture.path)}
    ends = {*picture.path[:1], *picture.path[-1:]}
    for square, label in labels(picture).items():
        sparse = picture.dim > _NUMBERED_UP_TO and not picture.knight
        if (sparse and square not in ends) or not (on_board(picture.dim, square) or square in bad):
            continue
        if picture.knight:
            fill = {"K": _INK, "#": _GIVEN}.get(label, shade(0.1))
        else:
            fill = _colour(picture, steps[square])
        x, y = _centre(picture.dim, square)
        radius = 34 if sparse else 12.5
        edge = _INK if square in ends and not picture.knight else "#fff"
        ring = f'stroke="{edge}" stroke-width="2"'
        yield f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" {ring}/>'
        yield _text(x, y, label, radius * (0.95 if len(label) < 3 else 0.72), "#fff")


def heat_map(dim: int, title: str, cells: Mapping[Pos, tuple[str, object]]) -> str:
    """A board on which some squares have a colour and a number."""
    parts = [_square(dim, square, f'fill="{fill}"') for square, (fill, _) in cells.items()]
    if dim <= _NUMBERED_UP_TO:
        parts += [_text(*_centre(dim, at), label, 16, "#fff") for at, (_, label) in cells.items()]
    return _board(dim, title, parts)
