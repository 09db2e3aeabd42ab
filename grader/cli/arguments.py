"""The command line."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from grader import __version__
from grader.assignment.board import MAX_DIM
from grader.assignment.tasks import TASKS


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,9}", text.strip()) or not low <= int(text) <= high:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return parse


def _squares(text: str) -> tuple[tuple[int, int], ...]:
    pair = r"(-?\d{1,9}) *, *(-?\d{1,9})"
    found = re.findall(pair, text)
    if not found or re.sub(rf"{pair}|[\s()\[\],;]", "", text):
        raise ArgumentTypeError(f"cannot read {text!r}. Write a square as X,Y, such as 0,0")
    return tuple((int(x), int(y)) for x, y in found)


def _square(text: str) -> tuple[int, int]:
    square, *others = _squares(text)
    if others:
        raise ArgumentTypeError("give one square")
    return square


_SHARED: dict[str, dict[str, Any]] = {
    "--seed": {"type": int, "metavar": "N", "help": "the seed that the random choices come from"},
    "--rubric": {"type": Path, "metavar": "FILE", "help": "a TOML file of marks and policy"},
    "--format": {"choices": ("text", "json"), "default": "text", "help": "the form of the output"},
    "--gradebook": {"type": Path, "metavar": "FILE", "help": "the LMS's export of grades, to fill"},
    "--column": {"metavar": "NAME", "help": "the gradebook's column for this assignment"},
    "--same-assignment": {
        "action": "store_true",
        "help": "accept a gradebook or download that looks old, or like another assignment's",
    },
    "--as": {"dest": "name", "metavar": "NAME", "help": "who you are; default: your login name"},
}


def parse(argv: Sequence[str] | None) -> Namespace:
    """The arguments. `module` names the file in this package that runs the command."""
    parser = ArgumentParser(prog="grader", description="Marks the Knight's Tour coursework.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, *shared: str, module: str = "") -> Callable[..., object]:
        inner = commands.add_parser(name, help=does, description=f"{does}.", allow_abbrev=False)
        inner.set_defaults(module=module or name)
        for flag in shared:
            inner.add_argument(flag, **_SHARED[flag])
        return inner.add_argument

    add = command("start", "Write the starter files and the handout", "--rubric", module="give")
    add("folder", type=Path, metavar="DIR", help="where; files already there are kept")

    add = command("check", "Grade one submission", "--seed", "--rubric")
    forms = "the form of the output; `lines` is file:line:column, for an editor"
    add("--format", choices=("text", "json", "lines"), default="text", help=forms)
    add(
        "folder",
        type=Path,
        nargs="?",
        default=Path(),
        metavar="DIR",
        help="or a zip; default: here",
    )
    add("--task", type=str.lower, choices=TASKS, action="append", help="grade only this task")
    add("--fresh", action="store_true", help="ignore the results of earlier checks")
    add("--watch", action="store_true", help="check again at each save")

    add = command(
        "hint",
        "Explain a task in full, with an edit that mends it or the idea behind it",
        "--seed",
        "--rubric",
    )
    add("task", nargs="?", metavar="TASK", help="such as 1b; default: the first that needs fixing")
    add("folder", type=Path, nargs="?", metavar="DIR", help="default: here")
    add("--outline", action="store_true", help="give the task's steps, and a skeleton to fill in")
    add("--no-search", action="store_true", help=SUPPRESS)  # for the `f` key of `check --watch`

    add = command("debug", "Make a task's failing call, or play it in a page", "--seed", "--rubric")
    add("task", nargs="?", metavar="TASK", help="such as 1b; default: the first that fails")
    add("folder", type=Path, nargs="?", metavar="DIR", help="default: here")
    add("--out", type=Path, metavar="FILE.html", help="write a page that plays the call")

    add = command("lint", "Apply the no-mutation rules alone", "--rubric", "--format")
    add("files", type=Path, nargs="+", metavar="FILE", help="any Python file")

    add = command("tour", "Find, verify and draw a tour")
    add("dim", type=_whole(1, MAX_DIM), nargs="?", default=6, metavar="DIM", help="default: 6")
    add(
        "--from", type=_square, dest="start", metavar="X,Y", help="default: 0,0; closed: the middle"
    )
    add("--closed", action="store_true", help="end a knight's move from the start")
    add("--solution", type=Path, metavar="DIR", help="use this solution, not the reference")
    add("--out", type=Path, metavar="FILE", help="an .svg picture, or an .html page that plays it")

    add = command("study", "Measure why the searches fail or succeed", "--seed", "--format")
    add("dim", type=_whole(1, MAX_DIM), nargs="?", default=8, metavar="DIM", help="default: 8")
    add("--begin", type=_squares, metavar="PATH", help='a begin path, start first: "0,0 1,2"')
    add("--out", type=Path, metavar="FILE.html", help="write a page with plots")

    of_the_lms = ("--gradebook", "--column", "--same-assignment")
    add = command(
        "batch", "Grade a class, from its LMS, a folder or a zip", "--seed", "--rubric", *of_the_lms
    )
    add(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="the assignment's address, an LMS download, or a folder for each student; "
        "default: what is already held",
    )
    add("--fetch", action="store_true", help="read the class again from the folder's address")
    add("--out", type=Path, required=True, metavar="DIR", help="the results folder")
    add("--add", action="store_true", help="keep the students who are not in this download")
    add("--dry-run", action="store_true", help="say what would change, and write only evidence")
    add("--jobs", type=_whole(1, 1024), default=cores(), metavar="N", help="default: every core")
    add(
        "--replace-grades",
        action="store_true",
        help="let a release replace what others have entered in this gradebook",
    )
    add("--roster", type=Path, metavar="FILE", help="a CSV that says whose each hand-in is")
    add("--overrides", type=Path, action="append", metavar="FILE", help="a CSV of your decisions")
    add("--require-isolation", action="store_true", help="stop unless isolation is full")
    add("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")

    add = command("review", "Settle, mark and comment in a browser", "--as")
    add("folder", type=Path, metavar="RESULTS", help="a results folder that `batch` wrote")
    add("--port", type=_whole(0, 65535), default=0, metavar="N", help="default: 0, any free one")
    add("--no-browser", action="store_true", help="only print the address")

    add = command("release", "Send the marks that are ready", *of_the_lms, "--as")
    add("folder", type=Path, metavar="RESULTS", help="a results folder that `batch` wrote")
    add(
        "--send",
        action="store_true",
        help="write the marks to Moodle or Canvas, and read them back",
    )
    add("--approve", action="append", metavar="ID", help="send this student's changed mark too")
    add("--approve-all", action="store_true", help="send every changed mark too")
    add("--dry-run", action="store_true", help="say who would go and who would wait")
    add("--cancel", action="store_true", help="cancel the release that has not been uploaded")

    add = command("totals", "Write one table of totals for the exam board")
    add("folders", type=Path, nargs="+", metavar="RESULTS", help="the results folder of each part")
    add("--resit", type=Path, action="append", metavar="RESULTS", help="that of a resit")
    add("--out", type=Path, required=True, metavar="FILE.csv", help="the table to write")

    add = command("kit", "Write the folder to give to students", "--rubric", module="give")
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")

    add = command("gradescope", "Build a Gradescope autograder", "--rubric", module="give")
    add("--out", type=Path, required=True, metavar="FILE.zip", help="the zip to upload")
    args = parser.parse_args(argv)
    if args.command == "release" and args.cancel and (args.approve or args.approve_all):
        commands.choices["release"].error("--cancel releases nothing, so it takes no approval")
    if args.command == "release" and args.send and (args.cancel or args.gradebook):
        commands.choices["release"].error("--send goes with neither --cancel nor --gradebook")
    if args.command == "batch":
        _sort_out_the_source(args, commands.choices["batch"])
    if args.command in ("hint", "debug"):
        _sort_out_task_and_folder(args, commands.choices[args.command])
    return args


def _sort_out_the_source(args: Namespace, parser: ArgumentParser) -> None:
    """It is a path, unless it is meant as an address."""
    is_an_address = re.match(r"(?i)\s*https?://|.*/mod/assign/", args.source or "")
    args.address = args.source if is_an_address else None
    args.source = Path(args.source) if args.source and not is_an_address else None
    if args.fetch and (args.source or args.address):
        parser.error("--fetch reads from the address that the folder has, so it takes no SOURCE")
    if (args.fetch or args.address) and args.gradebook:
        parser.error("the gradebook is read from the LMS too, so leave out --gradebook")
    if args.replace_grades and not (args.gradebook or args.fetch or args.address):
        parser.error("--replace-grades needs the --gradebook or the --fetch that shows them")


def _sort_out_task_and_folder(args: Namespace, parser: ArgumentParser) -> None:
    """Either may be left out, so a single argument that is no task may be the folder."""
    if args.task and args.task.lower() not in TASKS:
        if args.folder or not Path(args.task).exists():
            parser.error(f"{args.task!r} is not a folder, nor one of the tasks {', '.join(TASKS)}")
        args.task, args.folder = None, Path(args.task)
    args.task, args.folder = args.task and args.task.lower(), args.folder or Path()


def cores() -> int:
    """How many workers this machine has room for."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
