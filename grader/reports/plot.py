"""A chart as SVG, with a logarithmic y axis that takes numbers too large for a float."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from html import escape
from math import ceil

Number = int | Decimal
Points = Sequence[tuple[int, Number]]

_COLOURS = ("#2257b3", "#c25a00", "#176f37", "#8a3ffc")
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 480, 34, 270


def chart(
    x_title: str,
    y_title: str,
    lines: Mapping[str, Points],
    dots: Mapping[str, Points] | None = None,
    band: Sequence[tuple[int, Number, Number]] = (),
) -> str:
    """Named lines and sets of dots, over a band from low to high."""
    series = {**lines, **(dots or {})}
    outline = [*((x, high) for x, _, high in band), *((x, low) for x, low, _ in reversed(band))]
    every = [*outline, *(point for points in series.values() for point in points)]
    first, last = min(x for x, _ in every), max(x for x, _ in every)
    rise = max(ceil(max(_log(y) for _, y in every) / 5), 1)

    def at(x: float, power: float) -> tuple[int, int]:
        across = (x - first) / max(last - first, 1)
        return round(_LEFT + across * (_RIGHT - _LEFT)), round(
            _BOTTOM - power / (5 * rise) * (_BOTTOM - _TOP)
        )

    def joined(points: Points) -> str:
        return " ".join("{},{}".format(*at(x, _log(y))) for x, y in points)

    parts = [f'<polygon points="{joined(outline)}" fill="{_COLOURS[0]}" opacity=".2"/>']
    for power in range(0, 5 * rise + 1, rise):
        y = at(first, power)[1]
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#eceef2"/>')
        label = f'10<tspan dy="-5" font-size="10">{power}</tspan>' if power else "1"
        parts.append(f'<text x="{_LEFT - 10}" y="{y + 4}" text-anchor="end">{label}</text>')
    for x in range(first, last + 1, max(ceil((last - first) / 8), 1)):
        parts.append(f'<text x="{at(x, 0)[0]}" y="{_BOTTOM + 20}" text-anchor="middle">{x}</text>')
    key = []
    for (name, points), colour in zip(series.items(), _COLOURS, strict=False):
        symbol = "━" if name in lines else "●"
        key.append(f'<tspan dx="12" fill="{colour}">{symbol} {escape(name)}</tspan>')
        if name in lines:
            parts.append(f'<polyline points="{joined(points)}" fill="none" stroke="{colour}"/>')
        else:
            centres = (at(x, _log(y)) for x, y in points)
            parts += [f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in centres]
    return (
        '<svg viewBox="0 0 500 316" role="img" font-size="13" stroke-width="2" fill="#5b6675">'
        f"<title>{y_title} against {x_title}</title>{''.join(parts)}"
        f'<text x="{_LEFT - 12}" y="16">{"".join(key)}</text>'
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="310" text-anchor="middle">{x_title}</text>'
        f'<text transform="translate(14 152) rotate(-90)" text-anchor="middle">{y_title}</text>'
        "</svg>"
    )


def _log(value: Number) -> float:
    return float(Decimal(max(value, 1)).log10())
