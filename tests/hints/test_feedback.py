"""A failure is named rightly, and says where it goes wrong."""

import subprocess
import sys

import pytest

from grader.assignment.cases import closed_starts
from grader.mistakes.naming import advice_in, advice_on
from grader.reports import summary
from tests.support import (
    GOOD,
    LABELLED,
    PLAIN,
    ROOT,
    appended,
    doing,
    edited,
    failed,
    files_of,
    mistakes,
    write_tree,
)

SEARCH = """
def search(dim: int, todo: PList[Path]) -> Step[Path | None]:
    if not todo or len(todo.first) == dim * dim:
        return Done(todo.first if todo else None)
    moves = ordered_moves(dim, todo.first, todo.first.first)
    return lambda: search(dim, todo.rest.mcons(map(todo.first.cons, moves.reverse())))
"""
STARTER = (ROOT / "grader/assignment/starter/knight3.py").read_text(encoding="utf-8")
RANKED = "plist(sorted(legal_moves(dim, path, x), key=lambda m: len(legal_moves(dim, path, m))))"
HANDOUT = GOOD | {  # 3c as the handout says to write it
    "knight3.py": (STARTER.replace("raise NotImplementedError", "return {}") + SEARCH)
    .format(RANKED, None, "trampoline(search(dim, plist([path])))")
    .encode()
}
RECURSE = "lambda x: first_tour(dim, path.cons(x))"
COPY = "def legal_moves(dim, path, x):\n    return theirs(dim, path, x)[:4]\n"


ADDS_TUPLES = """def legal_moves(dim, path, x):
    return plist(x + jump for jump in CLOCKWISE if is_legal(dim, path, x + jump))"""
NESTS = """def enum_tours(dim, path):
    if len(path) == dim * dim:
        return plist([path])
    return plist(enum_tours(dim, path.cons(m)) for m in legal_moves(dim, path, path.first))
def count_tours(dim, path):
    if len(path) == dim * dim:
        return 1
    return sum(count_tours(dim, path.cons(m)) for m in legal_moves(dim, path, path.first))"""
CLOSES_ON_THE_HEAD = """def first_closed_tour_heuristic(dim, path):
    if len(path) == dim * dim:
        return path if path[0] in legal_moves(dim, plist(), path.first) else None
    moves = ordered_moves(dim, path, path.first)
    tours = (first_closed_tour_heuristic(dim, path.cons(m)) for m in moves)
    return next(filter(None, tours), None)"""


def rewritten(number, text, files=GOOD):
    """A submission with new definitions in place of some of its functions."""
    return appended(f"knight{number}.py", text, files)


def in_part(number, old, new, files=GOOD):
    return edited(f"knight{number}.py", old, new, files)


def test_following_the_handout_earns_3c(grade):
    evidence = grade(HANDOUT, "3c", in_full=True)
    assert failed(evidence) == []
    assert evidence.violations == ()
    assert evidence.types.findings == ()


@pytest.mark.parametrize(
    ("task", "files", "mistake"),
    [
        ("1a", in_part(1, " and x not in path", ""), "path ignored"),
        ("1a", in_part(1, "min(x) >= 0", "min(x) > 0"), "edge left out"),
        ("1a", in_part(1, "return min(x)", "min(x)"), "missing return"),
        (
            "1a",
            in_part(1, "max(x) < dim", "max(x) < dim != 37"),
            "wrong square accepted or refused",
        ),
        ("1b", in_part(1, "plist(square for", "list(square for"), "list for a PList"),
        ("1b", in_part(1, ", (-1, 2))", ")"), "jump forgotten"),
        ("1b", in_part(1, "path, square))", "path, square))[:7]"), "legal move left out"),
        ("1c", in_part(1, "plist([path])", "plist([path.reverse()])"), "path reversed"),
        ("1c", in_part(1, "path.first))", "path.first)[:6])"), "counts do not add up"),
        (
            "1c",
            in_part(1, "len(enum_tours(dim, path))", "len(enum_tours(dim, path)) or 1"),
            "dead end counted",
        ),
        ("2a", in_part(2, "map(f, xs)", "tuple(map(f, xs))"), "f called past the hit"),
        ("2a", in_part(2, "def first(", "def frist("), "misspelt name"),
        ("2b", in_part(2, "return path if", "return path.reverse() if"), "path reversed"),
        ("2b", in_part(2, "first(moves,", "first(moves[:1],"), "no backtracking"),
        ("2b", in_part(2, "first(moves,", "first(moves[:6],"), "move never tried"),
        ("2b", doing("if len(path) == 30: return None"), "move never tried"),
        ("2b", in_part(2, "path.first)", "path[-1])"), "start taken for the knight"),
        ("2b", in_part(2, "path.cons(x))", "path)"), "path never grows"),
        ("2b", in_part(2, "= legal_moves(", "= legal_move("), "misspelt name"),
        ("2b", doing("legal_moves(dim, path, path.first)[0]"), "first of an empty list"),
        ("2b", doing("import toolz; toolz.last(path)"), "last of a PList"),
        ("2b", doing("if dim == 5: raise NotImplementedError"), "unfinished"),
        (
            "1c",
            in_part(1, "return len(enum_tours(dim, path))", "raise NotImplementedError"),
            "unfinished",
        ),
        ("2b", in_part(2, "path.cons(x))", "[x, *path])"), "wrong kind of argument"),
        ("2b", in_part(2, "path, path.first)", "path.first)"), "wrong arguments"),
        (
            "2b",
            doing("tidy(path)", appended("knight2.py", "from helpers import tidy")),
            "code in another file",
        ),
        (
            "2b",
            doing("batched(path, 2)", appended("knight2.py", "from itertools import batched")),
            "too new for the course",
        ),
        ("2b", in_part(2, "from knight1", "from .knight1"), "relative import"),
        (
            "2b",
            in_part(
                2,
                RECURSE,
                "go",
                doing("def go(x):\n    path.cons(x)\n    return first_tour(dim, path)"),
            ),
            "result of cons thrown away",
        ),
        (
            "2b",
            in_part(2, "legal_moves\n", f"legal_moves as theirs\n{COPY}"),
            "mistake in a copied helper",
        ),
        ("3a", in_part(3, "move: len(", "move: -len("), "most moves first"),
        (
            "3a",
            in_part(3, "sorted(moves,", "sorted((m for m in moves if legal_moves(dim, path, m)),"),
            "dead ends dropped",
        ),
        (
            "3a",
            in_part(
                3, "len(legal_moves(dim, path, move))", "min(7, len(legal_moves(dim, path, move)))"
            ),
            "moves out of order",
        ),
        ("3b", in_part(3, "first(moves,", "first(moves[:1],"), "no backtracking"),
        ("3b", appended("knight3.py", "def first_closed_tour_heuristic(d, p): ..."), "not started"),
        (
            "3c",
            in_part(
                3, "Done(todo.first if todo else None)", "todo.first if todo else None", HANDOUT
            ),
            "Done forgotten",
        ),
        ("1b", in_part(1, "plist(square for", "PList(square for"), "PList called"),
        ("2a", in_part(2, "    return next(", "    next("), "missing return"),
        ("2b", in_part(2, RECURSE, "first_tour(dim, path)"), "result given for a function"),
        ("1c", in_part(1, "dim * dim", "dim ^ 2", files_of(PLAIN)), "^ for a power"),
        ("2b", in_part(2, "path.cons(x)", "x.cons(path)"), "cons on a square"),
        (
            "2b",
            in_part(2, "first_tour(dim, path.cons(move))", "path.cons(move)", files_of(PLAIN)),
            "search never goes on",
        ),
        ("3a", in_part(3, "path, move))", "path, x))"), "parameter ignored"),
        ("2b", doing("path.sort()"), "PList sorted in place"),
        ("2b", doing("sorted(path, key=len(path))"), "result given for a key"),
        ("2b", doing("tuple(b for b in a for a in path)"), "name out of reach"),
        ("2b", doing("zebra"), "name not defined"),
        ("2b", doing("path.first()"), "first called"),
        ("1b", rewritten(1, ADDS_TUPLES), "wrong kind of argument"),
        ("1c", rewritten(1, NESTS), "results nested"),
        ("3b", rewritten(3, CLOSES_ON_THE_HEAD, HANDOUT), "knight taken for the start"),
        ("3c", in_part(3, "plist([path])", "plist(path)", HANDOUT), "path taken apart"),
        ("3c", in_part(3, "todo.rest.mcons", "todo.mcons", HANDOUT), "stack never shrinks"),
        ("3c", in_part(3, "lambda: search", "search", HANDOUT), "lambda forgotten"),
        ("3c", in_part(3, "trampoline(search", "(search", HANDOUT), "trampoline forgotten"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_only_when_the_evidence_shows_it(grade, task, files, mistake):
    assert mistakes(grade(files, task)) == [mistake]


def failure_of(grade, files, task):
    return grade(files, task).tasks[0].failure


def test_the_move_that_is_never_tried_is_named_and_drawn(grade):
    failure = failure_of(grade, in_part(2, "first(moves,", "first(moves[:6],"), "2b")
    (move,) = failure.picture.moves
    assert f"you give None. One move later, at {move}, you find a tour" in advice_in(
        failure.diagnosis
    )


def test_a_hint_points_at_the_code_that_is_at_fault(grade):
    failure = failure_of(grade, files_of(LABELLED / "3c-recursive-membership"), "3c")
    assert "`member`" in advice_in(failure.diagnosis)
    assert "trampoline" not in advice_in(failure.diagnosis)
    files = in_part(2, "legal_moves\n", f"legal_moves as theirs\n{COPY}")
    (frame,) = failure_of(grade, files, "2b").frames
    assert frame.file == "knight2.py"
    assert frame.source == COPY.splitlines()[0]


def test_a_timeout_points_at_the_function_and_no_line_in_it(grade):
    (task,) = grade(doing("sum(iter(int, 1))"), "2b", time_factor=0.1).tasks
    assert [frame.source[:14] for frame in task.failure.frames] == ["def first_tour"]


def test_a_relative_import_is_one_violation(grade):
    (violation,) = grade(in_part(2, "from knight1", "from .knight1"), "2b").violations
    assert violation.advice.startswith("Drop the dot")


def test_what_was_printed_belongs_to_the_call_shown(grade):
    files = in_part(1, "    return min(x) >= 0", "    print(dim, path, x)\n    return min(x) >= 0")
    failure = failure_of(grade, in_part(1, " and x not in path", "", files), "1a")
    assert failure.printed.replace(" ", "") == failure.call[9:-1].replace(" ", "").replace(
        ",plist", "plist"
    ).replace("]),", "])")
    quiet = in_part(
        1, "print(dim", "path or print(dim", in_part(1, " and x not in path", "", files)
    )
    assert failure_of(grade, quiet, "1a").printed == ""


@pytest.mark.parametrize(
    "name",
    [
        "1b-coordinates-swapped",
        "2a-empty-path-is-falsy",
        "2a-calls-f-twice",
        "3c-greedy-on-large-boards",
    ],
)
def test_the_failing_call_shows_the_fault_when_it_is_pasted(grade, tmp_path, name):
    files = files_of(LABELLED / name)
    (task,) = grade(files, name[:2]).tasks
    command = [sys.executable, "-c", summary.runnable(task)]
    printed = subprocess.check_output(command, cwd=write_tree(tmp_path, files), encoding="utf-8")
    *given_to_f, result = printed.splitlines()
    shown = "f is given " + ", ".join(line[2:] for line in given_to_f) if given_to_f else result
    assert shown == task.failure.got != task.failure.expected


def test_a_call_that_is_right_alone_is_shown_failing_the_second_time(grade):
    (task,) = grade(files_of(LABELLED / "1b-cached-generator"), "1b").tasks
    command = [sys.executable, "-B", "-c", summary.runnable(task)]
    printed = subprocess.check_output(command, cwd=LABELLED / "1b-cached-generator", text=True)
    assert printed.splitlines() == [task.failure.expected, task.failure.got]
    assert "cache" in task.failure.frames[0].source


def test_the_failing_call_is_shrunk(grade):
    failure = failure_of(grade, in_part(1, "x not in path", "x not in path[:2]"), "1a")
    assert failure.call.count("(") == 2 + 3 + 1  # the call, plist, three squares and x


GENERATOR = "next((t for x in moves if (t := first_tour(dim, path.cons(x)))), None)"
CLOCKWISE = "legal_moves(dim, path, path.first)"
LUCKY_SEED = next(n for n in range(99) if closed_starts(n)[0][0].route == ((2, 3),))  # for 3b
TWIN = "def hit(xs, f):\n    return next(filter(None, map(f, xs)), None)"


@pytest.mark.parametrize(
    ("task", "files", "remarked"),
    [
        ("2b", in_part(2, f"first(moves, {RECURSE})", GENERATOR), True),
        ("2b", appended("knight2.py", TWIN, in_part(2, "else first(", "else hit(")), False),
        ("3b", in_part(3, "ordered_moves(dim, path, path.first)", CLOCKWISE), True),
        ("3c", GOOD, False),  # it has a faster twin of ordered_moves
    ],
)
def test_another_method_gets_a_remark_and_keeps_its_marks(grade, task, files, remarked):
    evidence = grade(files, task, seed=LUCKY_SEED)
    assert failed(evidence) == []
    assert [remark.task for remark in evidence.remarks] == ([task] if remarked else [])


@pytest.mark.parametrize(
    ("code", "statement"),
    [
        ("plist([path])", "from pyrsistent import plist"),
        ("reduce(max, path)", "from functools import reduce"),
        ("itertools.chain(path)", "import itertools"),
        ("is_legal(dim, path, (0, 0))", "from knight1 import is_legal"),
        ("JUMPS[0]", "from knight1 import JUMPS"),
    ],
)
def test_a_forgotten_import_is_spelt_out_and_never_taken_for_a_misspelling(grade, code, statement):
    files = doing(code, files_of(PLAIN))
    evidence = grade(files, "2b", in_full=True)
    assert f"`{statement}`" in advice_in(evidence.tasks[0].failure.diagnosis)
    assert not any("did you mean" in finding.message for finding in evidence.types.findings)
    mended = in_part(2, "from knight1", f"{statement}\nfrom knight1", files)
    assert failed(grade(mended, "2b")) == []


EVERY_ROUTE = """
def routes(dim, route):
    if {full}:
        {give} route
    for move in legal_moves(dim, route, route.first):
        yield from routes(dim, route.cons(move))
def count_tours(dim, path):
    return sum(1 for _ in routes(dim, path))
"""
GATHERS = """{top}
def gather(dim, path{parameter}):
    if len(path) == dim * dim:
        found.append(path)
    for move in legal_moves(dim, path, path.first):
        gather(dim, path.cons(move))
    return found
def enum_tours(dim, path):
    return plist(gather(dim, path))
"""
CLOSES_AFTERWARDS = """
def any_tour(dim, p):
    if len(p) == dim * dim:
        return p
    return first(ordered_moves(dim, p, p.first), lambda move: any_tour(dim, p.cons(move)))
def first_closed_tour_heuristic(dim, path):
    tour = any_tour(dim, path)
    return tour if tour and tour[-1] in legal_moves(dim, plist(), tour.first) else None
"""
LOOKS_FOR_HOME = """
def closes(dim, tour):
    return any(move == tour[-1] for move in legal_moves(dim, tour, tour.first))
def first_closed_tour_heuristic(dim, path):
    if len(path) == dim * dim:
        return path if closes(dim, path) else None
    moves = ordered_moves(dim, path, path.first)
    return first(moves, lambda move: first_closed_tour_heuristic(dim, path.cons(move)))
"""
NESTS_TRAMPOLINES = """
def first_tour_heuristic(dim, path):
    def go(p):
        if len(p) == dim * dim:
            return Done(p)
        moves = ordered_moves(dim, p, p.first)
        return lambda: Done(first(moves, lambda move: trampoline(go(p.cons(move)))))
    return trampoline(go(path))
"""
GOES_HOME = """
def first_closed_tour_heuristic(dim, path):
    def go(p):
        if len(p) == dim * dim:
            return p.cons(path.first)
        return first(ordered_moves(dim, p, p.first), lambda move: go(p.cons(move)))
    return go(path)
"""
DEAD_END = "not legal_moves(dim, route, route.first)"


@pytest.mark.parametrize(
    ("task", "code", "said", "line"),
    [
        ("1c", EVERY_ROUTE.format(full=DEAD_END, give="yield"), "your `routes`", "yield route"),
        (
            "1c",
            EVERY_ROUTE.format(full="len(route) == dim * dim", give="return"),
            "never sees the value",
            "return route",
        ),
        ("1c", GATHERS.format(top="", parameter=", found=[]"), "made only once", "found=[]"),
        ("1c", GATHERS.format(top="found = []", parameter=""), "made only once", "found = []"),
        ("3b", CLOSES_AFTERWARDS, "a tour that is not closed", "return tour if"),
        ("3b", LOOKS_FOR_HOME, "never a legal move", "any(move =="),
        ("3c", NESTS_TRAMPOLINES, "inside the one before", "lambda move: trampoline"),
        ("3b", GOES_HOME, "does not visit that square again", "p.cons(path.first)"),
    ],
    ids=range(8),
)
def test_a_fault_in_a_students_own_helper_is_placed_there(grade, task, code, said, line):
    files = appended(f"knight{task[0]}.py", code, files_of(PLAIN))
    failure = grade(files, task).tasks[0].failure
    assert said in advice_on(failure) and line in failure.frames[-1].source


@pytest.mark.parametrize("step", [(a, b) for a in range(-2, 3) for b in range(-2, 3) if a or b])
def test_is_legal_may_not_depend_on_where_the_knight_is(grade, step):
    code = f"""right = is_legal
def is_legal(dim, path, x):
    is_there = path and (x[0] - path.first[0], x[1] - path.first[1]) == {step}
    return right(dim, path, x) != bool(is_there)
"""
    assert grade(appended("knight1.py", code), "1a").tasks[0].failure
