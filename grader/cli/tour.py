"""`grader tour`."""

from argparse import Namespace
from pathlib import Path

from grader import rubric
from grader.assignment.board import is_closed, on_board, why_no_tour
from grader.assignment.case import CLOSED, Case
from grader.assignment.tasks import FILES
from grader.disk import write_output
from grader.errors import InputError
from grader.examine.tour import find_tour
from grader.intake.handin import from_folder
from grader.model import Behaviour, Failure, Files, Picture
from grader.reports import grid, svg, terminal
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    dim, console = args.dim, Console()
    start = args.start or ((dim // 2, dim // 2) if args.closed else (0, 0))
    if not on_board(dim, start):
        raise InputError(f"{start} is off the {dim}x{dim} board: x and y run from 0 to {dim - 1}.")
    if args.out and args.out.suffix.lower() != ".svg":
        raise InputError(f"The picture is an SVG, so its name should end in .svg, not {args.out}.")
    files = from_folder(args.solution)[0] if args.solution else None
    wanted = f"{'closed ' * args.closed}tour of {dim}x{dim} from {start}"
    if reason := why_no_tour(dim, start, args.closed):
        print(*console.wrap(f"There is no {wanted}: {reason}."), sep="\n")
        return 1
    case = Case(CLOSED if args.closed else "first_tour_heuristic", dim, (start,))
    with Progress() as progress:
        progress.show(f"Searching for a {wanted} ...")
        tour = find_tour(files or _reference(), case, rubric.load(None).settings())
    if isinstance(tour, Failure):
        print(*console.wrap(f"A {wanted} exists, but {case.function} did not give one."), sep="\n")
        print(*terminal.failure_lines(Behaviour("3c", "failed"), tour, console), sep="\n")
        if tour.kind == "time":
            print("Correct code can stall from an unlucky square. Try another with --from.")
        return 1
    picture = Picture(dim, tour, caption=f"A {wanted}")
    if args.out:
        write_output(args.out, svg.board(picture, is_closed(tour)) + "\n")
    else:
        rows = grid.draw(picture, dim)
        print(*rows, sep="\n")
        if len(rows[0]) > console.columns:
            print("This board is wider than the terminal. --out FILE.svg draws it better.")
    print(f"{picture.caption}, verified." + (f" Wrote {args.out}." if args.out else ""))
    return 0


def _reference() -> Files:
    """The files installed beside the grader. They run as any submission does."""
    try:
        return {name: (Path(__file__).parents[2] / name).read_bytes() for name in FILES}
    except OSError:
        raise InputError("This grader has no reference solution. Add `--solution .`") from None
