"""`grader tour`."""

from argparse import Namespace
from pathlib import Path

from grader import rubric
from grader.assignment.board import is_closed, on_board, why_no_tour
from grader.assignment.case import Case
from grader.assignment.tasks import CLOSED_TOUR, FILES, FIRST_TOUR, LARGE_TOUR, TASK_OF
from grader.disk import write_output
from grader.errors import InputError
from grader.examine.submission import read
from grader.examine.tour import find_tour, is_written
from grader.intake.handin import own_work
from grader.model import Behaviour, Failure, Files, Kind, Picture
from grader.reports import grid, svg, terminal
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    dim, console = args.dim, Console()
    start = args.start or ((dim // 2, dim // 2) if args.closed else (0, 0))
    if not on_board(dim, start):
        raise InputError(f"{start} is off the {dim}x{dim} board: x and y run from 0 to {dim - 1}.")
    if args.out and args.out.suffix.lower() not in (".svg", ".html"):
        raise InputError(f"{args.out} should end in .svg for a picture, or .html to play the tour.")
    files = own_work(args.solution).files if args.solution else None
    wanted = f"{'closed ' * args.closed}tour of {dim}x{dim} from {start}"
    if reason := why_no_tour(dim, start, args.closed):
        print(*console.wrap(f"There is no {wanted}: {reason}."), sep="\n")
        return 1
    settings = rubric.load(None).settings()
    code = read(files or _reference(), settings)
    function = CLOSED_TOUR if args.closed else LARGE_TOUR
    if not args.closed and not is_written(function, code) and is_written(FIRST_TOUR, code):
        function = FIRST_TOUR
        print(*console.wrap(f"3c is not written yet, so this uses {function.name}."), sep="\n")
    with Progress() as progress:
        progress.show(f"Searching for a {wanted} ...")
        tour = find_tour(code, function, Case(dim, (start,), closed=args.closed), settings)
    if isinstance(tour, Failure):
        print(*console.wrap(f"A {wanted} exists, but {function.name} did not give one."), sep="\n")
        print(
            *terminal.failure_lines(
                Behaviour(TASK_OF[function.name].id, "failed", tour), tour, console
            ),
            sep="\n",
        )
        if tour.kind == Kind.TIME and function is FIRST_TOUR:
            print("Without Warnsdorff's rule a board of this size takes minutes. Try 5 or 6.")
        elif tour.kind == Kind.TIME:
            print("Correct code can stall from an unlucky square. Try another with --from.")
        return 1
    picture = Picture(dim, tour, caption=f"A {wanted}")
    if args.out and args.out.suffix.lower() == ".html":
        from grader.reports.pages import tour_page

        write_output(args.out, tour_page(picture, is_closed(tour)))
    elif args.out:
        write_output(args.out, svg.board(picture, is_closed(tour)) + "\n")
    else:
        rows = grid.draw(picture, dim)
        print(*rows, sep="\n")
        if len(rows[0]) > console.columns:
            print("This board is wider than the terminal. --out FILE.html draws it better.")
    print(f"{picture.caption}, verified." + (f" Wrote {args.out}." if args.out else ""))
    return 0


def _reference() -> Files:
    """The files installed beside the grader. They run as any submission does."""
    try:
        return {name: (Path(__file__).parents[2] / name).read_bytes() for name in FILES}
    except OSError:
        raise InputError("This grader has no reference solution. Add `--solution .`") from None
