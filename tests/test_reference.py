import inspect
import random
import re
from collections import Counter

import pytest
from pyrsistent import plist

import knight1
import knight2
import knight3
from grader.assignment import board, cases
from grader.assignment.tasks import TASKS
from knight1 import count_tours, enum_tours
from knight2 import first, first_tour
from knight3 import first_closed_tour_heuristic, first_tour_heuristic
from tests.bench import ideas, sweep
from tests.support import PLAIN, ROOT, failed, files_of

SEARCHES = [count_tours, enum_tours, first_tour, first_closed_tour_heuristic, first_tour_heuristic]
PAGE = (ROOT / "docs" / "model-answer.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", [ROOT, PLAIN], ids=["model", "plain"])
def test_it_earns_full_marks_with_no_findings(grade, folder):
    evidence = grade(files_of(folder), in_full=True)
    assert failed(evidence) == []
    assert evidence.violations == ()
    assert evidence.types.status == "passed"


def test_known_counts():
    counts = {square: count_tours(5, plist([square])) for square in board.squares(5)}
    assert [counts[s] for s in [(0, 0), (0, 2), (1, 1), (2, 2), (0, 1)]] == [304, 56, 56, 64, 0]
    assert sum(counts.values()) == 1728


@pytest.mark.parametrize(("closed", "total"), [(False, 32_499), (True, 22_080)])
def test_a_sample_of_the_sweep(closed, total):
    starts = sweep.starts(closed)
    assert len(starts) == total
    for start in random.Random(1).sample(starts, 10) + starts[:100]:
        sweep.seconds_to_solve(start)  # asserts that the referee accepts the tour


@pytest.mark.parametrize("seed", range(3))
def test_pruning_loses_no_tour_and_keeps_the_clockwise_order(seed):
    for case in (*cases.one_tour(seed), *cases.closed_tour(seed)):
        path, tours = plist(case.path), [plist(reversed(tour)) for tour in case.tours]
        assert list(enum_tours(case.dim, path)) == tours
        assert first_tour(case.dim, path) == next(iter(tours), None)
        assert first_tour_heuristic(case.dim, path) in (tours or [None])
        closed = [tour for tour in tours if board.is_closed(tuple(tour))]
        assert first_closed_tour_heuristic(case.dim, path) in (closed or [None])


def test_parity_is_answered_without_searching():
    assert first_tour(49, plist([(0, 1)])) is None
    assert first_tour_heuristic(49, plist([(0, 1)])) is None
    assert first_tour_heuristic(16, plist([(13, 11), (14, 13), (15, 11)])) is None  # a dead end
    assert first_closed_tour_heuristic(49, plist([(0, 0)])) is None


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([], "empty"),
        ([(5, 0)], "off the 5x5"),
        ([(0, 0), (1, 2), (0, 0)], "repeats"),
        ([(1, 1), (0, 0)], "not a knight's move"),
    ],
)
def test_a_bad_path_is_refused(search, path, words):
    with pytest.raises(ValueError, match=words):
        search(5, plist(path))


def test_first_takes_a_long_list():
    squares = plist((n, 0) for n in range(5000))
    assert first(squares, lambda x: plist([x]) if x[0] == 4999 else None) == plist([(4999, 0)])


@pytest.mark.parametrize(
    ("search", "at_every_step", "at_least_once"),
    [
        (count_tours, "is_legal legal_moves", ""),
        (enum_tours, "is_legal legal_moves", ""),
        (first_tour, "is_legal legal_moves first", ""),
        (first_closed_tour_heuristic, "is_legal legal_moves ordered_moves", "trampoline"),
        (first_tour_heuristic, "is_legal legal_moves ordered_moves", "trampoline"),
    ],
)
def test_each_search_is_built_from_the_earlier_tasks(
    monkeypatch, search, at_every_step, at_least_once
):
    path = first_closed_tour_heuristic(6, plist([(0, 0)]))[12:]
    calls = Counter()

    def counted(name, function):
        return lambda *args: calls.update([name]) or function(*args)

    for module in (knight1, knight2, knight3):
        for name in vars(module).keys() & {*at_every_step.split(), *at_least_once.split()}:
            monkeypatch.setattr(module, name, counted(name, getattr(module, name)))
    assert search(6, path)
    assert all(calls[name] >= 12 for name in at_every_step.split())
    assert all(calls[name] for name in at_least_once.split())


def test_it_keeps_the_starters_trampoline():
    starter = (ROOT / "grader/assignment/starter/knight3.py").read_text(encoding="utf-8")
    lines = re.findall(r"(?m)^(?:class|Step|def tramp|    (?:answer|steps|return next)).*", starter)
    assert len(lines) == 6
    assert set(lines) <= set((ROOT / "knight3.py").read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("idea", [1, 2, 3])
def test_every_task_earns_full_marks_after_each_idea_of_the_page(grade, idea):
    before, files = ideas.submissions()[idea - 1 : idea + 1]
    assert files != before
    evidence = grade(files, in_full=True, follow_through=False)
    assert len(evidence.tasks) == 8
    assert failed(evidence) == []
    assert (evidence.violations, evidence.types.findings) == ((), ())


def squares_in_the_pages_first_picture():
    """The name of each square, and the path that has been made, newest move first."""
    rows = re.findall(r"(?s)```text\n(.*?)```", PAGE)[0].splitlines()[:5]
    label = {(x, int(row[0])): cell for row in rows for x, cell in enumerate(row.split()[1:])}
    return label, sorted((s for s in label if label[s].isdigit()), key=lambda s: -int(label[s]))


def test_the_picture_of_stranding_shows_what_the_reference_does():
    label, given = squares_in_the_pages_first_picture()

    def tried(now):
        yield "".join(label[square] for square in list(now.path)[:-19])[::-1]
        moves = knight1.legal_moves(5, now.visited, now.path.first)
        for after in knight1.worth_trying(5, now, moves):
            yield from tried(after)

    start = knight1.begin(5, plist(given))
    assert label[start.end] == "f"
    assert sorted(label[s] for s in label if s not in given and sum(s) % 2 == 0) == list("bcf")
    assert sorted(tried(start)) == ["", "a", "ac", "acd", "acdb", "acdbe", "acdbef", "e"]


def test_the_plain_solution_has_the_starters_signatures():
    for task in TASKS.values():
        text = (PLAIN / task.file).read_text(encoding="utf-8")
        assert all(f"def {function.signature}:" in text for function in task.functions)


def test_the_pages_trace_of_todo_is_what_the_plain_solution_does():
    label, given = squares_in_the_pages_first_picture()
    names, steps = ideas.stages()[0], []

    def recording(step):
        while callable(step):
            local = inspect.getclosurevars(step).nonlocals
            todo = [*map(local["best"].cons, local["worst_first"].reverse()), *local["todo"].rest]
            added = ("".join(label[square] for square in list(path)[:-19])[::-1] for path in todo)
            steps.append(", ".join(added))
            step = step()
        return step.answer

    names["trampoline"] = recording
    assert len(names["first_tour_heuristic"](5, plist(given))) == 25
    shown = re.findall(r"(?m)^\| (\d+) \| ([a-f, ]+) \|", PAGE)
    assert len(shown) == 7
    assert [(n, steps[int(n) - 2]) for n, _ in shown] == shown
