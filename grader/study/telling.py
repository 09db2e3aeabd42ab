"""A section of the study, and how a depth-first run is told in words and in a plot."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from grader.common.text import counted
from grader.study import plot
from grader.study.plot import Series
from grader.study.searches import Depth


class Section(NamedTuple):
    """A conclusion, its picture, and its numbers for programs."""

    title: str
    paragraphs: list[str]
    figure: str
    data: dict[str, Any]


def told(run: Depth) -> str:
    """What a search did, to follow "it"."""
    if not run.steps:
        return "has a tour already" if run.outcome == "tour" else "has no move to make"
    work = f"{counted(run.steps, 'step')} and {counted(run.backtracks, 'backtrack')}"
    return {
        "tour": f"finds a tour after {work}",
        "no tour": f"tries everything, in {work}, and finds no tour",
        "budget": f"is still undecided when it is stopped, after {work}",
    }[run.outcome]


def by_outcome(runs: Mapping[int, Depth]) -> list[Series]:
    """The steps of each run. One that was stopped is an arrow, as its true value is not known."""

    def points(outcome: str) -> plot.Points:
        return [(x, run.steps) for x, run in runs.items() if run.outcome == outcome]

    return [
        Series("undecided: stopped here, so it needs more", plot.UNFINISHED, points("budget")),
        Series("found a tour", plot.TOUR, points("tour")),
        Series("tried everything, and found no tour", plot.NO_TOUR, points("no tour")),
    ]
