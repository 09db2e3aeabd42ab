"""The handout, with its pictures and examples."""

from typing import NamedTuple

from grader.assignment import board, cases, limits, puzzles
from grader.assignment.case import Case
from grader.assignment.tasks import (
    IS_LEGAL,
    LEGAL_MOVES,
    ORDERED_MOVES,
    TASK_OF,
    covered,
    files_for,
    to_hand_in,
)
from grader.evidence.model import Picture
from grader.handouts import loops
from grader.marking.rubric import Rubric
from grader.reports import pages
from grader.rules.library import ALLOWED_IMPORTS, ALLOWED_NAMES
from grader.syntax.source import MAX_BYTES

_PLAIN_CODE_SLACK = 10  # the limits allow code this many times slower than the plain solution
JUMPS = Case(5, (), (2, 2))
RANKED = Case(6, ((5, 3), (3, 2), (1, 3)), (1, 3))
_EXAMPLES = (
    (IS_LEGAL, Case(8, ((0, 0),), (1, 2))),
    (IS_LEGAL, Case(8, ((0, 0),), (0, 0))),
    (LEGAL_MOVES, Case(8, ((1, 3),), (0, 1))),
    (ORDERED_MOVES, RANKED),
)


class Install(NamedTuple):
    """The commands that install and activate a kit's grader."""

    posix: tuple[str, ...]
    windows: tuple[str, ...]


def pictures() -> dict[str, Picture]:
    """Each picture, by the name that the template knows it by."""

    def moves_from(case: Case, caption: str, ranked: bool) -> Picture:
        assert case.x
        moves = board.moves(case.dim, case.route, case.x)
        counts = dict(zip(moves, board.onward(case.dim, case.route, moves), strict=True))
        moves = sorted(moves, key=counts.__getitem__) if ranked else moves
        shown = tuple(counts[move] for move in moves) if ranked else ()
        return Picture(
            case.dim,
            case.route,
            given=0,
            knight=case.x,
            moves=tuple(moves),
            caption=caption,
            counts=shown,
        )

    numbered = "The squares are numbered in the order that the knight visits them"
    return {
        "tour": Picture(
            5, board.warnsdorff(5, (0, 0)), caption=f"A tour of 5x5 from (0, 0). {numbered}"
        ),
        "closed": Picture(
            6,
            puzzles.tour(0, 6, True, 0),
            caption="A closed tour of 6x6. The dotted line is the move back to its start",
        ),
        "jumps": moves_from(
            JUMPS, "The eight jumps, in the order to list them: a is first and h is last", False
        ),
        "ranked": moves_from(
            RANKED,
            "The legal moves in Warnsdorff's order: a is first, as it has the fewest onward moves",
            True,
        ),
    }


def page(rubric: Rubric, install: Install | None) -> str:
    """The handout for this rubric."""
    examples: dict[str, list[tuple[str, str]]] = {}
    for function, case in _EXAMPLES:
        call = f"{function.name}({case.as_python()})"
        examples.setdefault(TASK_OF[function.name].id, []).append((call, function.expected(case)))
    tasks = covered(rubric.base)
    return pages.render(
        "handouts/handout.html",
        rubric=rubric,
        tasks=tasks,
        files=to_hand_in(files_for(tasks)),
        earlier=[file for file in to_hand_in(files_for(tasks)) if file not in files_for(tasks)],
        pairs=loops.PAIRS,
        install=install,
        pictures=pictures(),
        examples=examples,
        limits=limits,
        slack=_PLAIN_CODE_SLACK * rubric.base.time_factor,
        ladder=cases.LADDER,
        most_starts=max(map(len, cases.open_starts(0))),
        imports=(*ALLOWED_IMPORTS, *ALLOWED_NAMES, *rubric.base.imports),
        max_dim=board.MAX_DIM,
        max_kb=MAX_BYTES // 1024,
    )
