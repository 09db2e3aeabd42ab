"""A board as lines of text."""

from string import ascii_lowercase

from grader.assignment.board import on_board
from grader.evidence.model import Picture, Pos


def labels(picture: Picture) -> dict[Pos, str]:
    """What to write on each square: its step, K for the knight, or a letter for a move."""
    steps = {square: str(step) for step, square in enumerate(picture.path, 1)}
    if picture.knight:
        steps = dict.fromkeys(steps, "#") | {picture.knight: "K"}
    names = [f"{letter}:{n}" for letter, n in zip(ascii_lowercase, picture.counts, strict=False)]
    return steps | dict(zip(picture.moves, names or ascii_lowercase, strict=False))


def legend(picture: Picture) -> list[str]:
    """The caption, then a key to the symbols."""
    lines = [picture.caption]
    if picture.counts:
        lines.append("The number after a letter is that move's count of onward moves")
    if picture.knight:
        lines.append(f"K is the knight, on {picture.knight}")
        if set(picture.path) - {picture.knight}:
            lines.append("# is a visited square")
    elif 1 < picture.given < len(picture.path):
        lines.append(f"Squares 1 to {picture.given} were given")
    return lines


def bad_squares(picture: Picture) -> list[Pos]:
    """Those of the squares at fault that are near enough to the board to draw."""
    return [square for square in picture.bad if all(-2 <= n < picture.dim + 2 for n in square)]


def draw(picture: Picture, most: int) -> list[str]:
    """The board with y upwards and bad squares in brackets, cropped to `most` lines a side.

    >>> print(*draw(Picture(3, ((0, 0), (1, 2)), bad=((3, 1),)), 8), sep="\\n")
    2  .  2  .
    1  .  .  . [!]
    0  1  .  .
       0  1  2  3
    """
    text, dim = labels(picture), picture.dim
    near = bad_squares(picture)
    focus = picture.knight or (*near, *picture.path[-1:], (0, 0))[0]

    def span(axis: int) -> range:
        ends = [0, dim - 1, *(square[axis] for square in near)]
        low, high = min(ends), max(ends) + 1
        start = max(low, min(focus[axis] - most // 2, high - most))
        return range(start, min(start + most, high))

    xs, ys = span(0), span(1)
    width = max(len(label) for label in (*text.values(), *map(str, xs)))
    margin = max(len(str(y)) for y in ys)

    def cell(square: Pos) -> str:
        if square in near:
            return f"[{text.get(square, '!'):>{width}}]"
        return f" {text.get(square, '.') if on_board(dim, square) else '':>{width}} "

    rows = [f"{y:>{margin}} " + "".join(cell((x, y)) for x in xs) for y in reversed(ys)]
    axis = " " * (margin + 1) + "".join(f" {x:>{width}} " for x in xs)
    return [row.rstrip() for row in (*rows, axis)]
