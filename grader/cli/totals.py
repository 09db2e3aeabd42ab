"""`grader totals`."""

from argparse import Namespace
from pathlib import Path

from grader.common.disk import write
from grader.common.errors import InputError
from grader.common.text import brief, counted, listing
from grader.exam_board import table
from grader.reports.console import Console


def run(args: Namespace) -> int:
    console = Console()
    _require_a_place_for_it(args.out)
    made = table.of_folders(args.folders, args.resit or ())
    write(args.out, made.as_csv())
    console.say(f"{args.out} has the totals of {counted(len(made.rows), 'student')}.")
    for resit, parts in made.resits.items():
        console.say(f"For those who handed in to {resit}, it replaces {listing(parts)}.")
    if unmatched := [row for row in made.rows if not row.is_matched]:
        console.say(f"These could not be matched, so they have no total ({len(unmatched)}):")
        for row in unmatched:
            said = f"{brief(row.name)}, in {listing(list(row.marks))}, is {row.status}"
            print(*console.wrap(said, "yellow", "  ", 2), sep="\n")
    if waiting := [row for row in made.rows if row.is_matched and not row.is_final]:
        console.say(f"Not yet final: {counted(len(waiting), 'student')}. Each status says why.")
    return 1 if unmatched or waiting else 0


def _require_a_place_for_it(out: Path) -> None:
    """Only an earlier table of totals is written over."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"The table is a CSV file, so its name must end in .csv, unlike {out}.")
    if out.exists():
        with out.open("rb") as file:
            start = file.read(200).decode("utf-8-sig", "replace")
        if start and not start.startswith(",".join(table.WHO)):
            raise InputError(f"{out} is there already, and is no table of totals. Give a new name.")
