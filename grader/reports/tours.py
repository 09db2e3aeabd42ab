"""What `grader tour` shows: the tour in one of three forms, or why the solution gave none."""

from collections.abc import Iterator

from grader.assignment.board import is_closed
from grader.assignment.tasks import FIRST_TOUR, TASK_OF, Function
from grader.evidence.model import Behaviour, Failure, Kind, Picture
from grader.reports import grid, svg, terminal
from grader.reports.console import Console


def board_lines(tour: Picture, console: Console) -> Iterator[str]:
    """The whole board, as text."""
    rows = grid.draw(tour, tour.dim)
    yield from rows
    if len(rows[0]) > console.columns:
        yield "This board is wider than the terminal. --out FILE.html draws it better."


def as_file(tour: Picture, suffix: str) -> str:
    """A picture for ".svg", or else a page that plays the tour."""
    if suffix == ".svg":
        return svg.board(tour, is_closed(tour.path)) + "\n"
    from grader.reports.pages import tour_page

    return tour_page(tour, is_closed(tour.path))


def failure_lines(
    wanted: str, function: Function, failure: Failure, console: Console
) -> Iterator[str]:
    """What went wrong, and what else to try."""
    yield from console.wrap(f"A {wanted} exists, but {function.name} did not give one.")
    task = Behaviour(TASK_OF[function.name].id, "failed", failure)
    yield from terminal.failure_lines(task, failure, console)
    if failure.kind == Kind.TIME and function is FIRST_TOUR:
        yield "Without Warnsdorff's rule a board of this size takes minutes. Try 5 or 6."
    elif failure.kind == Kind.TIME:
        yield "Correct code can stall from an unlucky square. Try another with --from."
