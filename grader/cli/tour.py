"""`grader tour`."""

from argparse import Namespace

from grader.assignment.board import on_board, why_no_tour
from grader.assignment.case import Case
from grader.assignment.tasks import FIRST_TOUR
from grader.common.disk import write_output
from grader.common.errors import InputError
from grader.evidence.model import Failure, Picture
from grader.examine.tour import find_tour
from grader.intake.handin import own_work
from grader.marking import rubric
from grader.reports import tours
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    dim, console = args.dim, Console()
    start = args.start or ((dim // 2, dim // 2) if args.closed else (0, 0))
    if not on_board(dim, start):
        raise InputError(f"{start} is off the {dim}x{dim} board: x and y run from 0 to {dim - 1}.")
    if args.out and args.out.suffix.lower() not in (".svg", ".html"):
        raise InputError(f"{args.out} should end in .svg for a picture, or .html to play the tour.")
    files = own_work(args.solution).files if args.solution else None
    wanted = f"{'closed tour' if args.closed else 'tour'} of {dim}x{dim} from {start}"
    if reason := why_no_tour(dim, start, args.closed):
        print(*console.wrap(f"There is no {wanted}: {reason}."), sep="\n")
        return 1
    with Progress() as progress:
        progress.show(f"Searching for a {wanted} ...")
        case = Case(dim, (start,), closed=args.closed)
        function, tour = find_tour(files, case, rubric.load(None).settings())
    if function is FIRST_TOUR:
        print(*console.wrap(f"3c is not written yet, so this uses {function.name}."), sep="\n")
    if isinstance(tour, Failure):
        print(*tours.failure_lines(wanted, function, tour, console), sep="\n")
        return 1
    picture = Picture(dim, tour, caption=f"A {wanted}")
    if args.out:
        write_output(args.out, tours.as_file(picture, args.out.suffix.lower()))
        print(f"{picture.caption}, verified. Wrote {args.out}.")
    else:
        print(*tours.board_lines(picture, console), f"{picture.caption}, verified.", sep="\n")
    return 0
