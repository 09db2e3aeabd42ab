"""The starter files and the handout."""

from pathlib import Path

from grader.assignment import board, cases, limits, puzzles
from grader.assignment.tasks import FILES
from grader.disk import write_output
from grader.model import Picture
from grader.reports import pages
from grader.rubric import Rubric
from grader.rules.library import ALLOWED_IMPORTS
from grader.source import MAX_BYTES


def starter_files(rubric: Rubric) -> dict[str, str]:
    """The text of each file that a student begins with."""
    folder = Path(__file__).with_name("starter")
    stubs = {name: (folder / name).read_text(encoding="utf-8") for name in FILES}
    return stubs | {"handout.html": _handout(rubric)}


def start(folder: Path, rubric: Rubric) -> dict[str, bool]:
    """Write those starter files that `folder` lacks. Gives, for each, whether it was written."""
    present = {path.name.lower() for path in folder.iterdir()} if folder.is_dir() else set()
    files = starter_files(rubric)
    for name in files.keys() - present:
        write_output(folder / name, files[name])
    return {name: name not in present for name in files}


def _handout(rubric: Rubric) -> str:
    crowd, knight = ((3, 2), (3, 4)), (1, 3)
    ranked = sorted(board.moves(8, crowd, knight), key=lambda m: len(board.moves(8, crowd, m)))
    return pages.render(
        "handout.html",
        rubric=rubric,
        limits=limits,
        cases=cases,
        imports=(*ALLOWED_IMPORTS, *rubric.base.imports),
        max_kb=MAX_BYTES // 1024,
        tour=Picture(5, board.warnsdorff(5, (0, 0)), caption="A tour of 5x5 from (0, 0)"),
        closed=Picture(6, puzzles.tour(0, 6, True, 0), caption="A closed tour of 6x6"),
        jumps=Picture(5, knight=(2, 2), moves=tuple(board.around((2, 2))), caption="1b: a to h"),
        ranked=Picture(6, crowd, knight=knight, moves=tuple(ranked), caption="3a: a comes first"),
    )
