"""Boards as SVG. Only numbers and the grader's own words go into the markup."""

from collections.abc import Iterator, Mapping, Sequence
from colorsys import hls_to_rgb
from html import escape
from math import dist

from grader.assignment.board import on_board
from grader.evidence.model import Picture, Pos
from grader.reports.grid import bad_squares, labels

_CELL = 40
_LIGHT, _DARK, _INK, _RED, _GIVEN = "#f7f3ea", "#e4dac4", "#27313f", "#d1242f", "#67717e"
_NUMBERED_UP_TO = 16
Key = Sequence[tuple[str, str]]  # each colour, and what it means


def shade(fraction: float) -> str:
    """A colour that runs from teal through blue and violet to orange."""
    red, green, blue = hls_to_rgb((0.48 + 0.6 * fraction) % 1, 0.4, 0.68)
    return f"#{int(255 * red):02x}{int(255 * green):02x}{int(255 * blue):02x}"


def _centre(dim: int, square: Pos) -> tuple[int, int]:
    return square[0] * _CELL + _CELL // 2, (dim - square[1]) * _CELL - _CELL // 2


def _text(x: float, y: float, words: object, size: float, fill: str, more: str = "") -> str:
    place = f'x="{x:g}" y="{y + size * 0.36:g}"'
    return f'<text {place} font-size="{size:g}" fill="{fill}"{more}>{words}</text>'


def _square(dim: int, square: Pos, style: str) -> str:
    x, y = _centre(dim, square)
    return f'<rect x="{x - 19}" y="{y - 19}" width="38" height="38" rx="4" {style}/>'


def _board(dim: int, title: str, parts: list[str], overhang: int = 0, key: Key = ()) -> str:
    """The board with its axes, under `parts` and over a key. It scales to whatever holds it."""
    side, size = dim * _CELL, max(12, dim * 1.1)
    gap = size + overhang * _CELL
    pad = round(gap + 2.2 * size)
    chequers = "".join(f"M{(y % 2) * _CELL} {_centre(dim, (0, y))[1]}H{side}" for y in range(dim))
    axes = [
        _text(x, y, n, size, _GIVEN)
        for n in range(0, dim, 1 if dim <= _NUMBERED_UP_TO else 5)
        for x, y in ((_centre(dim, (n, 0))[0], side + gap), (-gap, _centre(dim, (0, n))[1]))
    ]
    axes.append(_text(side / 2, side + gap + 1.3 * size, "x", size, _INK, ' font-style="italic"'))
    axes.append(_text(-gap - 1.4 * size, side / 2, "y", size, _INK, ' font-style="italic"'))
    swatches, rows = _key(key, side + pad, size, side + pad + size / 2)
    width, height = side + 2 * pad, round(side + 2 * pad + rows * 1.6 * size)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="board" role="img" '
        f'viewBox="{-pad} {-pad} {width} {height}" '
        f'font-family="system-ui, sans-serif" text-anchor="middle"><title>{escape(title)}</title>'
        f'<rect x="{-pad}" y="{-pad}" width="{width}" height="{height}" rx="8" fill="#fff"/>'
        f'<rect width="{side}" height="{side}" fill="{_LIGHT}" stroke="{_DARK}" stroke-width="2"/>'
        f'<path d="{chequers}" stroke="{_DARK}" stroke-width="{_CELL}" stroke-dasharray="{_CELL}"/>'
        f"{''.join([*axes, *parts, *swatches])}</svg>"
    )


def _key(key: Key, room: float, size: float, top: float) -> tuple[list[str], int]:
    """A key's swatches, wrapped to fit, and the number of its rows."""
    parts, x, row = [], 0.0, 0
    for colour, meaning in key:
        width = size * (2 + 0.56 * len(meaning))
        if x and x + width > room:
            x, row = 0, row + 1
        y = top + row * 1.6 * size
        parts.append(f'<circle cx="{x:g}" cy="{y:g}" r="{size / 2:g}" fill="{colour}"/>')
        parts.append(_text(x + 0.8 * size, y, escape(meaning), size, _INK, ' text-anchor="start"'))
        x += width
    return parts, row + 1 if key else 0


def board(picture: Picture, closed: bool = False) -> str:
    """A path, a knight's moves or a fault. `closed` adds the move back to the start."""
    dim, near = picture.dim, bad_squares(picture)
    alarm = f'fill="{_RED}" fill-opacity=".25" stroke="{_RED}" stroke-width="2.5"'
    parts = [_square(dim, square, alarm) for square in near[:100]]
    if picture.knight:
        parts += _moves(picture, near)
    else:
        parts += [*_trail(picture, closed), *_steps(picture)]
    overhang = max((max(-n, n - dim + 1, 0) for square in near for n in square), default=0)
    return _board(dim, picture.caption, parts, overhang, _key_to_steps(picture))


def playable(picture: Picture, closed: bool) -> str:
    """A tour drawn faintly, with a trail that a script moves under the numbers, and a knight."""
    dim = picture.dim
    route = (*picture.path, picture.path[0]) if closed else picture.path
    points = " ".join("{},{}".format(*_centre(dim, square)) for square in route)
    line = _moving_line(dim)
    parts = [
        f'<g opacity=".45">{"".join(_trail(picture, closed))}</g>',
        f'<polyline id="trail" points="{points}" pathLength="{max(len(route) - 1, 1)}" {line}/>',
        *_steps(picture),
        _moving_knight(dim),
    ]
    return _board(dim, picture.caption, parts, key=_key_to_steps(picture))


def searchable(given: Picture) -> str:
    """The squares that came with a call, and a trail and a knight for a script to move."""
    dim = given.dim
    parts = [
        *(_square(dim, square, f'fill="{_GIVEN}" opacity=".45"') for square in given.path),
        f'<polyline id="trail" {_moving_line(dim)}/>',
        _moving_knight(dim),
    ]
    return _board(dim, given.caption, parts, key=[(_GIVEN, "The squares that were given")])


def _moving_line(dim: int) -> str:
    return f'fill="none" stroke="{_INK}" stroke-width="{max(4, dim / 6):g}" stroke-linejoin="round"'


def _moving_knight(dim: int) -> str:
    radius = max(15, dim * 0.8)
    disc = f'<circle r="{radius:g}" fill="{_INK}" stroke="#fff" stroke-width="3"/>'
    return f'<g id="knight">{disc}{_text(0, 0, "K", radius * 1.2, "#fff")}</g>'


def _colour(picture: Picture, step: int) -> str:
    given = picture.given > 1 and step < picture.given
    return _GIVEN if given else shade(round(96 * step / len(picture.path)) / 96)


def _waypoints(picture: Picture) -> list[int]:
    """The steps that are numbered: all of them on a small board, and some 25 on a large one."""
    count = len(picture.path)
    if picture.dim <= _NUMBERED_UP_TO or not count:
        return list(range(count))
    every = next(n for n in (10, 20, 25, 50, 100) if count <= 25 * n or n == 100)
    return sorted({0, *range(every - 1, count - every // 2, every), count - 1})


def _key_to_steps(picture: Picture) -> Key:
    count = len(picture.path)
    if picture.dim <= _NUMBERED_UP_TO or picture.knight or not count:
        return ()
    steps = sorted({0, count // 4, count // 2, 3 * count // 4, count - 1})
    words = {0: "start: square 1", count - 1: f"end: {count}"}
    return [(_colour(picture, n), words.get(n, f"about {n}")) for n in steps]


def _trail(picture: Picture, closed: bool) -> Iterator[str]:
    """The moves, and on a large board a dot on each square."""
    points = ["{},{}".format(*_centre(picture.dim, square)) for square in picture.path]
    large = picture.dim > _NUMBERED_UP_TO
    yield f'<g fill="none" stroke-width="{4 if large else 3}" stroke-linecap="round">'
    if closed:
        yield f'<path d="M{points[-1]}L{points[0]}" stroke="{_INK}" stroke-dasharray="2 8"/>'
    runs: dict[str, list[int]] = {}
    for step in range(1, len(points)):
        runs.setdefault(_colour(picture, step), []).append(step)
    for colour, steps in runs.items():
        moves = "".join(f"M{points[step - 1]}L{points[step]}" for step in steps)
        yield f'<path d="{moves}" stroke="{colour}" opacity=".7"/>'
        if large:
            dots = "".join(f"M{points[step]}h0" for step in steps)
            yield f'<path d="{dots}" stroke="{colour}" stroke-width="15"/>'
    yield "</g>"


def _disc(
    centre: tuple[float, float], label: str, fill: str, radius: float, edge: str = "#fff"
) -> str:
    x, y = centre
    ring = f'stroke="{edge}" stroke-width="{radius / 7:.1f}"'
    size = round(radius * {1: 1.05, 2: 0.95}.get(len(label), 0.72), 1)
    circle = f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{fill}" {ring}/>'
    return circle + _text(x, y, label, size, "#fff")


def _steps(picture: Picture) -> Iterator[str]:
    """The numbered discs. A large one covers several squares, so it gives way to its neighbours."""
    dim, last = picture.dim, len(picture.path) - 1
    radius = 12.5 if dim <= _NUMBERED_UP_TO else max(20, dim)
    drawn: list[tuple[float, float]] = []
    for step in sorted(_waypoints(picture), key=lambda step: step not in (0, last)):
        true = _centre(dim, picture.path[step])
        centre: tuple[float, float] = true
        is_crowded = any(0 < dist(true, other) < 2 * radius for other in drawn)
        if is_crowded and step != last:
            continue
        if is_crowded:  # by the start, so it stands aside and points at its square
            centre = _aside(true, drawn[0], 2.4 * radius, dim)
            pointer = f"M{true[0]} {true[1]}L{centre[0]:.0f} {centre[1]:.0f}"
            yield f'<path d="{pointer}" stroke="{_INK}" stroke-width="8" stroke-linecap="round"/>'
        edge = _INK if step in (0, last) else "#fff"
        yield _disc(centre, str(step + 1), _colour(picture, step), radius, edge)
        drawn.append(centre)


def _aside(
    point: tuple[int, int], other: tuple[float, float], reach: float, dim: int
) -> tuple[float, float]:
    """The place on the board, at `reach` from `point`, that is furthest from `other`."""
    x, y = point
    around = [(x + reach, y), (x - reach, y), (x, y + reach), (x, y - reach)]
    inside = (place for place in around if min(place) > 0 and max(place) < dim * _CELL)
    return max(inside, key=lambda place: dist(place, other))


def _moves(picture: Picture, bad: list[Pos]) -> Iterator[str]:
    for square, label in labels(picture).items():
        if on_board(picture.dim, square) or square in bad:
            fill = {"K": _INK, "#": _GIVEN}.get(label, shade(0.1))
            yield _disc(_centre(picture.dim, square), label, fill, 15 if picture.counts else 12.5)


def heat_map(dim: int, title: str, cells: Mapping[Pos, tuple[str, object]], key: Key) -> str:
    """A board on which some squares have a colour and a number."""
    parts = [_square(dim, square, f'fill="{fill}"') for square, (fill, _) in cells.items()]
    if dim <= _NUMBERED_UP_TO:
        parts += [_text(*_centre(dim, at), label, 16, "#fff") for at, (_, label) in cells.items()]
    return _board(dim, title, parts, key=key)
