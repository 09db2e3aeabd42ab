"""Runs the seven experiments, and says in a sentence what each run showed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from grader.assignment import board
from grader.assignment.board import Route
from grader.reports import plot, svg
from grader.study import searches
from grader.text import listing

PROBE_STEPS = 4_000_000
MEMORY_MB = 200
STEPS = 10_000_000
BEGIN_STEPS = 300_000  # for each length of begin path


class Finding(NamedTuple):
    """A conclusion, its picture, and its numbers for programs."""

    title: str
    sentence: str
    figure: str
    data: dict[str, Any]


def big(value: int | Decimal) -> str:
    """A number in full if it is short, or else to three figures.

    >>> big(1_735_079), big(2**64)
    ('1,735,079', '1.84e19')
    """
    return f"{value:,.0f}" if value < 10**10 else f"{Decimal(value):.2e}".replace("+", "")


def _size(count: int) -> str:
    for unit, power in (("kB", 3), ("MB", 6), ("GB", 9)):
        if count < 10 ** (power + 3):
            return f"{count / 10**power:.1f} {unit}"
    return f"{big(count // 10**12)} TB"


def _told(result: searches.Depth) -> str:
    work = f"{result.steps:,} steps and {result.backtracks:,} backtracks"
    return {
        "tour": f"finds a tour after {work}",
        "no tour": f"tries everything, in {work}, and so proves that there is no tour",
        "budget": f"reaches its budget after {work}, with the question still open",
    }[result.outcome]


@dataclass
class Study:
    """The experiments on one board."""

    dim: int
    seed: int
    begin: Route | None

    def run(self, announce: Callable[[str], None]) -> list[Finding]:
        """Every finding, in order."""
        announce("1/4: probing the search tree")
        levels, total, probes = searches.knuth(self.dim, Random(self.seed), PROBE_STEPS)
        announce("2/4: breadth-first search")
        breadth = {d: searches.breadth_first(d, MEMORY_MB * 10**6) for d in {5, self.dim}}
        found = [*self._on_paper(), self._tree(levels, total, probes, breadth)]
        found.append(self._breadth(levels, breadth))
        announce("3/4: depth-first search")
        found.append(self._depth())
        announce("4/4: Warnsdorff's rule")
        return [*found, self._begin_paths(), self._stuck()]

    @property
    def name(self) -> str:
        return f"{self.dim}x{self.dim}"

    def _on_paper(self) -> list[Finding]:
        dim, count = self.dim, self.dim**2
        moves = dict(zip(board.squares(dim), map(len, board.links(dim)), strict=True))
        kinds = dict(sorted(Counter(moves.values()).items(), reverse=True))
        factor = Decimal(sum(moves.values())) / count
        cells = {square: (svg.shade(0.75 - n / 12), n) for square, n in moves.items()}
        lines = {
            f"{b:.3g} moves a square": [(n, b**n) for n in range(1, count + 1)]
            for b in (factor, Decimal(2))
        }
        return [
            Finding(
                "The branching factor",
                f"On {self.name}, {listing([str(n) for n in kinds.values()])} squares have "
                f"{listing([str(n) for n in kinds])} moves, so the average is "
                f"{sum(moves.values())}/{count} = {factor:.2f}.",
                svg.heat_map(dim, "Moves from each square", cells),
                {"branching_factor": float(factor), "squares_by_moves": kinds},
            ),
            Finding(
                "The estimates on paper",
                f"If every square offered that many moves, there would be {factor:.2f}^{count} = "
                f"{big(factor**count)} paths. At only 2 moves there would still be 2^{count} = "
                f"{f'{2**count:,}' if count <= 100 else big(2**count)}.",
                plot.chart("squares visited", "paths", lines),
                {"paper_estimates": {"average": int(factor**count), "two": 2**count}},
            ),
        ]

    def _tree(
        self,
        levels: list[searches.Estimate],
        total: searches.Estimate,
        probes: int,
        breadth: dict[int, searches.Breadth],
    ) -> Finding:
        exact = breadth[self.dim].levels
        inside = sum(e.low <= n <= e.high for e, n in zip(levels, exact, strict=False))
        small = searches.knuth(5, Random(self.seed), PROBE_STEPS // 8)[1]
        unseen = (
            f" No probe got beyond {len(levels) - 1} moves, so deeper levels are left out, "
            "and the interval is optimistic: rare long walks carry much of the weight."
        )
        return Finding(
            "The real size of the tree",
            f"Visited squares cannot be used again. {probes:,} random probes put the paths from "
            f"(0, 0) at {big(total.value)} (95% interval {big(total.low)} to {big(total.high)}). "
            f"The exact count lies in its level's interval on {inside} of the {len(exact)} levels "
            f"counted. On 5x5 the same method gives {big(small.value)}, against exactly "
            f"{big(sum(breadth[5].levels))}."
            + unseen
            * (len(levels) < self.dim**2 and breadth[self.dim].tours is None),
            plot.chart(
                "moves made",
                "paths",
                {"estimate, with interval": [(i, e.value) for i, e in enumerate(levels)]},
                {"exact": list(enumerate(exact))},
                [(i, e.low, e.high) for i, e in enumerate(levels)],
            ),
            {
                "estimated_paths": total._asdict(),
                "estimated_levels": [level._asdict() for level in levels],
            },
        )

    def _breadth(
        self, levels: list[searches.Estimate], runs: dict[int, searches.Breadth]
    ) -> Finding:
        run = runs[self.dim]
        reached = len(run.levels) - 1
        sizes = [e.value for e in levels] if run.tours is None else run.levels
        needs = [(i, n * searches.path_bytes(i)) for i, n in enumerate(sizes)]
        widest, most = needs[sizes.index(max(sizes))]
        here = (
            f"it meets its budget of {MEMORY_MB} MB after level {reached}, which has "
            f"{run.levels[-1]:,} paths of {searches.path_bytes(reached)} bytes each. "
            f"Its widest level, {widest} moves in, would need about {_size(most)}"
            if run.tours is None
            else f"it finishes with {run.tours} tours, and its widest level takes {_size(most)}"
        )
        held = [(i, n * searches.path_bytes(i)) for i, n in enumerate(run.levels)]
        return Finding(
            "Breadth-first search",
            f"Breadth-first search finds all {runs[5].tours} tours from a 5x5 corner, holding up "
            f"to {max(runs[5].levels):,} paths in a level. On {self.name} {here}.",
            plot.chart(
                "moves made",
                "bytes for the level",
                {
                    "projected": needs,
                    "budget": [(i, MEMORY_MB * 10**6) for i in (0, len(needs) - 1)],
                },
                {"really held": held},
            ),
            {
                "breadth_first": {
                    **run._asdict(),
                    "bytes_per_path": searches.path_bytes(reached),
                    "widest_level_bytes": most,
                    "tours_on_5x5": runs[5].tours,
                }
            },
        )

    def _depth(self) -> Finding:
        runs = {d: searches.depth_first(d, ((0, 0),), STEPS) for d in sorted({5, 6, self.dim})}
        sentences = (f"On {d}x{d} it {_told(run)}." for d, run in runs.items())
        return Finding(
            "Depth-first search",
            f"Depth-first search holds one path, and pays in time. {' '.join(sentences)}",
            plot.chart(
                "side of the board",
                "steps from (0, 0)",
                {"moves in a tour": [(d, d * d - 1) for d in runs]},
                _by_outcome(runs),
            ),
            {"depth_first": {d: run._asdict() for d, run in runs.items()}},
        )

    def _begin_paths(self) -> Finding:
        laid = board.warnsdorff(self.dim, (0, 0))
        ks = {
            *range(0, len(laid), 1 + len(laid) // 33),
            *(len(laid) - 1 - n for n in (0, 8, 16, 24, 32)),
        }
        runs = {
            k: searches.depth_first(self.dim, laid[: k + 1], BEGIN_STEPS)
            for k in sorted(ks)
            if k >= 0
        }
        found = [k for k, run in runs.items() if run.outcome == "tour"]
        k = found[0] if found else max(runs)
        open_ = sum(run.outcome == "budget" for run in runs.values())
        own = self.begin and searches.depth_first(self.dim, self.begin, STEPS)
        return Finding(
            "Depth-first search from a begin path",
            f"Warnsdorff's rule lays the first k moves, and depth-first search does the rest. With "
            f"k = {k}{', the least k tried that succeeds,' * bool(found)} it {_told(runs[k])}. Of "
            f"{len(runs)} values of k, {open_} reach the budget of {BEGIN_STEPS:,} steps."
            + (f" From your begin path it {_told(own)}." if own else ""),
            plot.chart("k, the moves laid by the rule", "steps to finish", {}, _by_outcome(runs)),
            {
                "begin_paths": {k: run._asdict() for k, run in runs.items()},
                "own_begin_path": own._asdict() if own else None,
            },
        )

    def _stuck(self) -> Finding:
        dim = self.dim
        solvable = [s for s in board.squares(dim) if not board.why_no_tour(dim, s, False)]
        lengths = {square: len(board.warnsdorff(dim, square)) for square in solvable}
        stuck = [square for square in solvable if lengths[square] < dim * dim]
        cells = {s: ("#d1242f", lengths[s]) if s in stuck else ("#9fd0b0", "") for s in solvable}
        where = f": {listing([str(square) for square in stuck])}" if 0 < len(stuck) < 7 else ""
        return Finding(
            "Where the rule itself fails",
            f"With clockwise ties and no backtracking, Warnsdorff's rule gets stuck from "
            f"{len(stuck):,} of the {len(solvable):,} squares that start a tour{where}."
            + f" From the others it needs just {dim * dim - 1:,} steps."
            * (stuck != solvable),
            svg.heat_map(dim, "Green: a tour. Red: stuck, after so many squares", cells),
            {"stuck_starts": stuck},
        )


def _by_outcome(runs: dict[int, searches.Depth]) -> dict[str, plot.Points]:
    names = {"tour": "tour found", "budget": "budget reached", "no tour": "proved impossible"}
    groups = {
        n: [(x, r.steps) for x, r in runs.items() if r.outcome == o] for o, n in names.items()
    }
    return {name: points for name, points in groups.items() if points}
