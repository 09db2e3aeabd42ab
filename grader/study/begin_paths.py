"""The experiment in which Warnsdorff's rule makes the first k moves of a depth-first search."""

from collections.abc import Iterator, Mapping

from grader.assignment import board
from grader.assignment.board import Route
from grader.common.text import listing
from grader.study import plot, searches
from grader.study.plot import Series
from grader.study.searches import Depth
from grader.study.telling import Section, by_outcome, told

_FULL_BUDGETS = 3  # once so many runs have used up theirs, the others get a tenth, to save time


def section(dim: int, plain: Depth, own_path: Route | None, budget: int) -> Section:
    """Compare begin paths with `plain`, the search that had none and the same `budget`."""
    runs = _runs(dim, plain, budget)
    paragraphs = [
        "A begin path is an opening that is handed to the search. The costly mistakes are the "
        "early ones, such as stranding a corner, which the search finds out only near the end. "
        "Here Warnsdorff's rule makes the first k moves, and depth-first search does the rest.",
        *conclusions(dim, runs),
    ]
    series = by_outcome({k: run for k, run in runs.items() if k} or runs)
    if plain.outcome == "tour":
        level = [(k, plain.steps) for k in (0, max(runs))]
        series.insert(0, Series("no begin path", plot.YARDSTICK, level))
    own = searches.depth_first(dim, own_path, budget) if own_path else None
    if own and own_path:
        paragraphs.append(f"From your own begin path, it {told(own)}.")
        point = [(len(own_path) - 1, own.steps)]
        if own.outcome == "budget":
            arrow = plot.OWN._replace(shape="arrow")
            series.append(Series("your begin path, undecided", arrow, point))
        else:
            series.append(Series("your begin path", plot.OWN, point))
    return Section(
        "Depth-first search from a begin path",
        paragraphs,
        plot.chart("k, the moves in the begin path", "steps taken", series),
        {
            "begin_paths": {k: run._asdict() for k, run in runs.items()},
            "own_begin_path": own._asdict() if own else None,
        },
    )


def _runs(dim: int, plain: Depth, budget: int) -> dict[int, Depth]:
    """The search after k moves, for some 35 values of k, in order."""
    laid = board.warnsdorff(dim, (0, 0))
    evenly = range(0, len(laid), 1 + len(laid) // 33)
    near_the_end = (len(laid) - 1 - n for n in (0, 8, 16, 24, 32))
    runs, used_up = {0: plain}, 0
    for k in sorted((k for k in {*evenly, *near_the_end} if k > 0), reverse=True):
        allowed = budget if used_up < _FULL_BUDGETS else budget // 10
        runs[k] = searches.depth_first(dim, laid[: k + 1], allowed)
        if runs[k].outcome == "budget":
            used_up += 1
    return dict(sorted(runs.items()))


def conclusions(dim: int, runs: Mapping[int, Depth]) -> Iterator[str]:
    """What follows from the runs, of which the one for k = 0 had no begin path."""
    if reason := board.why_no_tour(dim, (0, 0), False):
        yield f"No begin path can help on {dim}x{dim}, which has no tour: {reason}."
        return
    plain, begun = runs[0], {k: run for k, run in runs.items() if k}
    # Every run had a tenth of the budget at least, so no undecided one could be among these.
    quick = [
        k for k, run in begun.items() if run.outcome == "tour" and 10 * run.steps <= plain.steps
    ]
    if quick:
        gain = (
            f"The least k tried that needs at most a tenth of those steps is {quick[0]}: "
            f"it {told(runs[quick[0]])}."
        )
    else:
        gain = "No k tried finds a tour in a tenth of those steps."
    yield f"With no begin path, the search {told(plain)}. {gain}"
    worse = [k for k, run in begun.items() if _does_harm(run, plain)]
    if worse:
        yield (
            f"A begin path can also do harm. With k = {_some_of(worse)}, the search does worse "
            f"than with none. At k = {worse[0]} it {told(runs[worse[0]])}. The rule's opening is "
            "good if the rule goes on, but a search in clockwise order can still go wrong after it."
        )
    if undecided := [k for k, run in begun.items() if run.outcome == "budget" and k not in worse]:
        yield (
            f"For k = {_some_of(undecided)}, the search was stopped undecided, so it is not known "
            "whether that begin path helps or harms."
        )


def _does_harm(run: Depth, plain: Depth) -> bool:
    return plain.outcome == "tour" and (run.outcome == "no tour" or run.steps > plain.steps)


def _some_of(ks: list[int]) -> str:
    shown = [str(k) for k in ks]
    return listing(shown if len(ks) <= 6 else [*shown[:4], f"{len(ks) - 4} others"])
