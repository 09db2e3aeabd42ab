"""How each task is done, for work whose method is wrong. No outline is itself a solution."""

from typing import NamedTuple

BLANK = "____"


class Outline(NamedTuple):
    """A task's idea, its steps, and a skeleton with blanks, in the starter's names."""

    idea: str
    steps: tuple[str, ...]
    skeleton: str


METHODS = {
    "1a": Outline(
        "One expression answers it, with no board and no loop. Both numbers of `x` must be from 0 "
        "to dim - 1, and `x` must be nowhere in `path`. Where the knight is does not matter.",
        (
            "Take the square apart into its two numbers.",
            "Test that each is at least 0 and less than `dim`.",
            "Test that the square is not in `path`.",
            "Return whether all three tests hold.",
        ),
        """\
def is_legal(dim: int, path: Path, x: Pos) -> bool:
    column, row = x
    return ____ and ____ and ____""",
    ),
    "1b": Outline(
        "Keep the eight jumps in a tuple, clockwise from (+1, +2). Add each to `x`, and keep the "
        "squares that `is_legal` allows. One generator inside `plist` does that, in order.",
        (
            "Write the eight jumps once, as a tuple of pairs, clockwise from (+1, +2).",
            "Make the square that each jump leads to from `x`, one number at a time.",
            "Keep those for which `is_legal` is true, and make a PList of them.",
        ),
        """\
JUMPS = ((1, 2), (2, 1), ____)

def legal_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    targets = (____ for dx, dy in JUMPS)
    return plist(move for move in targets if ____)""",
    ),
    "1c": Outline(
        "A full board is one tour. Otherwise, call the same function on the path with each legal "
        "move in front. `count_tours` adds up the results, and `enum_tours` joins them into one "
        "PList. A dead end has no moves, so it comes to nothing by itself.",
        (
            "If the path covers the board, it is the one tour.",
            "Otherwise ask `legal_moves` for the moves from the path's newest square.",
            "For each move, call the function again on the longer path. Nothing needs undoing.",
            "Add up the counts, or join the lists of tours.",
        ),
        """\
def count_tours(dim: int, path: Path) -> int:
    if ____:
        return ____
    moves = legal_moves(dim, path, ____)
    return sum(____ for move in moves)

def enum_tours(dim: int, path: Path) -> PList[Path]:
    if ____:
        return ____
    moves = legal_moves(dim, path, ____)
    return plist(tour for move in moves for tour in ____)""",
    ),
    "2a": Outline(
        "An empty list gives None. Otherwise call `f` once on the first element, and name the "
        "result. If that is not None, it is the answer. Only if it is None, go on with the rest.",
        (
            "If `xs` is empty, there is no result.",
            "Call `f` on the first element, just once, and give the result a name.",
            "If the result is not None, return it. An empty path counts as a result.",
            "Otherwise return what `first` gives for the rest of the list.",
        ),
        """\
def first(xs: PList[Pos], f: Callable[[Pos], Path | None]) -> Path | None:
    if ____:
        return None
    found = ____
    return found if ____ else ____""",
    ),
    "2b": Outline(
        "A full board is the tour. Otherwise give `first` all the legal moves, and a function that "
        "calls `first_tour` on the path with one move in front. `first` does the backtracking.",
        (
            "If the path covers the board, return it.",
            "Otherwise ask `legal_moves` for the moves from the path's newest square.",
            "Write a function of one move, which searches on from the longer path.",
            "Give the moves and that function to `first`, and return its result.",
        ),
        """\
def first_tour(dim: int, path: Path) -> Path | None:
    if ____:
        return ____
    moves = legal_moves(dim, path, ____)
    return first(moves, lambda move: ____)""",
    ),
    "3a": Outline(
        "Take the legal moves from `x`, and let `sorted` put them in order. Its key for a move is "
        "how many legal moves there are from that move's square, with the same path.",
        (
            "Write a function of one move, which counts the legal moves from that square.",
            "Ask `legal_moves` for the moves from `x`.",
            "Give them to `sorted`, with that function as its key, and make a PList of the result.",
        ),
        """\
def ordered_moves(dim: int, path: Path, x: Pos) -> PList[Pos]:
    def onward(move: Pos) -> int:
        return ____

    return plist(sorted(____, key=onward))""",
    ),
    "3b": Outline(
        "Search as in 2b, with the moves from `ordered_moves`. A full board is the answer only if "
        "its newest square is a knight's move from its start, which is its last item. Otherwise "
        "it gives None, so that `first` tries another way.",
        (
            "If the path covers the board, find its newest square and its start.",
            "Return the path if those are a knight's move apart, and None if they are not.",
            "Otherwise ask `ordered_moves` for the moves from the newest square.",
            "Give `first` those moves, and a function that searches on from the longer path.",
        ),
        """\
def first_closed_tour_heuristic(dim: int, path: Path) -> Path | None:
    if ____:
        is_closed = ____
        return path if is_closed else None
    moves = ordered_moves(dim, path, ____)
    return first(moves, lambda move: ____)""",
    ),
    "3c": Outline(
        "Keep a PList of the paths still to try. One step looks at the first: a full board is the "
        "answer, and any other gives way to its longer paths, the best in front. Each step returns "
        "the next as a `lambda`, for `trampoline` to run, so the stack never grows.",
        (
            "Write a step function that takes a PList of the paths still to try.",
            "If there are none, the answer is None. Wrap each answer in `Done`.",
            "If the first of them covers the board, it is the answer.",
            "Otherwise make its longer paths, in the order of `ordered_moves`.",
            "Put those in front of the other paths, with the best first. `mcons` reverses them.",
            "Return the next step unmade, as a `lambda`, and give the first step to `trampoline`.",
        ),
        """\
def first_tour_heuristic(dim: int, path: Path) -> Path | None:
    def search(todo: PList[Path]) -> Step[Path | None]:
        if not todo:
            return Done(____)
        best = todo.first
        if ____:
            return Done(____)
        longer = plist(____ for move in ordered_moves(dim, best, ____))
        return lambda: search(____)

    return trampoline(search(____))""",
    ),
}
