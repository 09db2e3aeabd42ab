"""A chart as SVG, with a logarithmic y axis that takes numbers too large for a float."""

from collections.abc import Sequence
from decimal import Decimal
from html import escape
from math import ceil
from typing import NamedTuple

Number = int | Decimal
Points = Sequence[tuple[int, Number]]


class Style(NamedTuple):
    """How one kind of thing is drawn. Each colour means the same in every chart."""

    colour: str
    shape: str  # "line", "dashes", "dot", or "arrow" for a value that is somewhere above its point


ESTIMATE = Style("#2257b3", "line")
LOWER_ESTIMATE = Style("#2257b3", "dashes")
COUNTED = Style("#27313f", "dot")
TOUR = Style("#176f37", "dot")
NO_TOUR = Style("#bb1f2a", "dot")
BUDGET = Style("#c25a00", "dashes")
UNFINISHED = Style("#c25a00", "arrow")
YARDSTICK = Style("#7d8793", "line")
OWN = Style("#8a3ffc", "dot")


class Series(NamedTuple):
    name: str
    style: Style
    points: Points


_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 400, 16, 230


def chart(
    x_title: str,
    y_title: str,
    series: Sequence[Series],
    band: Sequence[tuple[int, Number, Number]] = (),
) -> str:
    """Lines and dots over a band from low to high, with a key."""
    series = [each for each in series if each.points]
    outline = [*((x, high) for x, _, high in band), *((x, low) for x, low, _ in reversed(band))]
    every = [*outline, *(point for each in series for point in each.points)]
    first, last = min(x for x, _ in every), max(x for x, _ in every)
    rise = max(ceil(max(_log(y) for _, y in every) / 5), 1)

    def at(x: float, power: float) -> tuple[int, int]:
        across, up = (x - first) / max(last - first, 1), power / (5 * rise)
        return round(_LEFT + across * (_RIGHT - _LEFT)), round(_BOTTOM - up * (_BOTTOM - _TOP))

    def placed(points: Points) -> list[tuple[int, int]]:
        return [at(x, _log(y)) for x, y in points]

    height = _BOTTOM + 56 + 20 * len(series)
    parts = [f'<rect width="420" height="{height}" rx="8" fill="#fff"/>']
    parts.append(
        f'<polygon points="{_joined(placed(outline))}" fill="{ESTIMATE.colour}" opacity=".2"/>'
    )
    for power in range(0, 5 * rise + 1, rise):
        y = at(first, power)[1]
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#eceef2"/>')
        label = f'10<tspan dy="-5" font-size="10">{power}</tspan>' if power else "1"
        parts.append(f'<text x="{_LEFT - 8}" y="{y + 4}" text-anchor="end">{label}</text>')
    for x in range(first, last + 1, max(ceil((last - first) / 7), 1)):
        parts.append(f'<text x="{at(x, 0)[0]}" y="{_BOTTOM + 20}" text-anchor="middle">{x}</text>')
    for row, (name, style, points) in enumerate(series):
        y = _BOTTOM + 62 + 20 * row
        samples = {"dot": [(_LEFT + 12, y)], "arrow": [(_LEFT + 12, y + 6)]}
        sample = samples.get(style.shape, [(_LEFT, y), (_LEFT + 24, y)])
        parts += [_drawn(placed(points), style, _TOP - 8), _drawn(sample, style, y - 7)]
        parts.append(f'<text x="{_LEFT + 34}" y="{y + 4}">{escape(name)}</text>')
    middle = f'x="{(_LEFT + _RIGHT) // 2}" y="{_BOTTOM + 38}"'
    sideways = f'transform="translate(16 {(_TOP + _BOTTOM) // 2}) rotate(-90)"'
    return (
        f'<svg viewBox="0 0 420 {height}" role="img" font-size="13" stroke-width="2" '
        f'fill="#4a5565"><title>{y_title} against {x_title}</title>{"".join(parts)}'
        f'<text {middle} text-anchor="middle">{x_title}</text>'
        f'<text {sideways} text-anchor="middle">{y_title}</text></svg>'
    )


def _joined(points: Sequence[tuple[int, int]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


def _drawn(points: Sequence[tuple[int, int]], style: Style, arrow_tip: int) -> str:
    if style.shape == "dot":
        paint = f'fill="{style.colour}" stroke="{style.colour}"'
        return "".join(f'<circle cx="{x}" cy="{y}" r="3" {paint}/>' for x, y in points)
    if style.shape == "arrow":
        arrows = "".join(f"M{x} {y}V{arrow_tip}m-3 5l3 -5l3 5" for x, y in points)
        return f'<path d="{arrows}" fill="none" stroke="{style.colour}" stroke-width="1.5"/>'
    dashes = ' stroke-dasharray="6 4"' if style.shape == "dashes" else ""
    return f'<polyline points="{_joined(points)}" fill="none" stroke="{style.colour}"{dashes}/>'


def _log(value: Number) -> float:
    return float(Decimal(max(value, 1)).log10())
