"""Runs the seven experiments, and says what each showed and why."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from grader.assignment import board
from grader.assignment.board import Route
from grader.common.text import counted, listing
from grader.reports import svg
from grader.study import begin_paths, plot, searches
from grader.study.plot import Series
from grader.study.searches import Breadth, Depth, Estimate
from grader.study.telling import Section, by_outcome, told
from grader.study.words import big, size

PROBE_STEPS = 4_000_000
MEMORY_MB = 200
STEPS = 10_000_000

TERMS = {
    "Level": "All the paths that have made the same number of moves. Level 0 is the start alone.",
    "Step": "One move that a search makes. A backtrack is one move that it takes back.",
    "Probe": "One random walk, until the knight is stuck. Multiplying the number of choices at "
    "each of its moves estimates the size of each level that it reaches.",
    "Warnsdorff's rule": "Always move to the square that has the fewest onward moves.",
    "Budget": "The memory or the steps that a search is allowed here, before it is stopped.",
}


@dataclass
class Study:
    """The experiments on one board."""

    dim: int
    seed: int
    begin: Route | None

    def run(self, announce: Callable[[str], None]) -> list[Section]:
        """Every section, in order."""
        announce("1/4: probing the search tree")
        levels, total, probes = searches.knuth(self.dim, Random(self.seed), PROBE_STEPS)
        announce("2/4: breadth-first search")
        breadth = {d: searches.breadth_first(d, MEMORY_MB * 10**6) for d in {5, self.dim}}
        found = [*self._on_paper(), self._tree(levels, total, probes, breadth)]
        found.append(self._breadth(levels, breadth))
        announce("3/4: depth-first search")
        depth = {d: searches.depth_first(d, ((0, 0),), STEPS) for d in sorted({5, 6, self.dim})}
        announce("4/4: begin paths, and Warnsdorff's rule")
        begun = begin_paths.section(self.dim, depth[self.dim], self.begin, STEPS)
        return [*found, self._depth(depth), begun, self._stuck()]

    @property
    def name(self) -> str:
        return f"{self.dim}x{self.dim}"

    def _on_paper(self) -> list[Section]:
        dim, count = self.dim, self.dim**2
        moves = dict(zip(board.squares(dim), map(len, board.links(dim)), strict=True))
        kinds = dict(sorted(Counter(moves.values()).items(), reverse=True))
        factor = Decimal(sum(moves.values())) / count
        greys = {
            n: "#{:02x}{:02x}{:02x}".format(*(c - 14 * n for c in (150, 158, 172))) for n in kinds
        }
        cells = {square: (greys[n], n) for square, n in moves.items()}
        census = [
            f"{counted(squares, 'square')} with {counted(n, 'move')}"
            for n, squares in kinds.items()
        ]
        lines = [
            Series(f"at {b:.3g} moves a square", style, [(n, b**n) for n in range(1, count + 1)])
            for b, style in ((factor, plot.ESTIMATE), (Decimal(2), plot.LOWER_ESTIMATE))
        ]
        two = f"{2**count:,}" if count <= 100 else big(2**count)
        return [
            Section(
                "The branching factor",
                [
                    f"{self.name} has {listing(census)}. The average, {sum(moves.values())}/{count}"
                    f" = {factor:.2f}, is how many ways a search can branch at each move."
                ],
                svg.heat_map(
                    dim,
                    "Moves from each square",
                    cells,
                    [(greys[n], counted(n, "move")) for n in kinds],
                ),
                {"branching_factor": float(factor), "squares_by_moves": kinds},
            ),
            Section(
                "The estimates on paper",
                [
                    "Choices multiply. If every square offered the average, the number of paths "
                    f"would be {factor:.2f}^{count} = {big(factor**count)}. At 2 moves a square, "
                    f"it would be 2^{count} = {two}."
                ],
                plot.chart("squares visited", "paths", lines),
                {"paper_estimates": {"average": int(factor**count), "two": 2**count}},
            ),
        ]

    def _tree(
        self, levels: list[Estimate], total: Estimate, probes: int, breadth: dict[int, Breadth]
    ) -> Section:
        exact, finished = breadth[self.dim].levels, breadth[self.dim].tours is not None
        paragraphs = [
            "A visited square cannot be used again, so choices run out as a path grows. "
            f"{counted(probes, 'probe')} put the number of paths at {big(total.value)}."
        ]
        if finished:
            paragraphs.append(
                f"This board is small enough to count: it is exactly {big(sum(exact))}."
            )
        else:
            inside = sum(e.low <= n <= e.high for e, n in zip(levels, exact, strict=False))
            small = searches.knuth(5, Random(self.seed), PROBE_STEPS // 8)[1]
            paragraphs.append(
                f"Can probes be trusted? On {inside} of the {len(exact)} levels that were counted, "
                "the count lies in the probes' 95% interval. On 5x5, probes give "
                f"{big(small.value)} and counting gives {big(sum(breadth[5].levels))}."
            )
        paragraphs.append(
            "In the plot, the pale band around the probes' line is that level's 95% interval. It "
            "widens where few probes arrive, and drops to the axis where they are too few to give "
            "a lower bound."
        )
        if not finished and len(levels) < self.dim**2:
            paragraphs.append(
                f"No probe got beyond level {len(levels) - 1:,}, and a tour ends on level "
                f"{self.dim**2 - 1:,}. The deeper levels are left out, so the estimate is too low."
            )
        series = [
            Series(
                "estimated by probes; the band is its 95% interval",
                plot.ESTIMATE,
                [(i, e.value) for i, e in enumerate(levels)],
            ),
            Series("counted", plot.COUNTED, list(enumerate(exact))),
        ]
        band = [(i, e.low, e.high) for i, e in enumerate(levels)]
        return Section(
            "The real size of the tree",
            paragraphs,
            plot.chart("level (moves made)", "paths", series, band),
            {
                "estimated_paths": total._asdict(),
                "estimated_levels": [level._asdict() for level in levels],
            },
        )

    def _breadth(self, levels: list[Estimate], runs: dict[int, Breadth]) -> Section:
        run, small = runs[self.dim], runs[5]
        reached = len(run.levels) - 1
        sizes = [e.value for e in levels] if run.tours is None else run.levels
        needs = [(i, n * searches.path_bytes(i)) for i, n in enumerate(sizes)]
        widest, most = needs[sizes.index(max(sizes))]
        # Probes that die out early see the levels grow, and never see them shrink again.
        seen_whole = run.tours is not None or len(levels) >= 0.9 * self.dim**2
        paragraphs = [
            "Breadth-first search finishes one level before it starts the next, so it must hold "
            "every path of a level in memory at once. Every tour is on the last level, so it finds "
            f"none until it has been through all the others. Its budget here is {MEMORY_MB} MB."
        ]
        if self.dim != 5 and small.tours is not None:
            paragraphs.append(
                f"On 5x5 it finds all {small.tours} tours, holding up to "
                f"{max(small.levels):,} paths."
            )
        if run.tours is not None:
            here = (
                f"On {self.name} the budget is enough. It finds {counted(run.tours, 'tour')}, and "
                f"its widest level has {counted(max(run.levels), 'path')}, in {size(most)}."
            )
        else:
            beyond = f"Probes put the widest at level {widest}, which would need {size(most)}."
            unknown = "Levels grow for as far as any probe could see, so the widest is not known."
            each = searches.path_bytes(reached)
            here = (
                f"On {self.name} it finishes level {reached}, whose {run.levels[-1]:,} paths of "
                f"{each} bytes take {size(run.levels[-1] * each)}. It must keep those while it "
                "builds the next level, and the two together pass the budget. "
            ) + (beyond if seen_whole else unknown)
        shown = (
            needs
            if seen_whole
            else [need for need, e in zip(needs, levels, strict=True) if e.low > 0]
        )
        series = [
            Series("estimated by probes", plot.ESTIMATE, shown if run.tours is None else []),
            Series(
                f"the budget, {MEMORY_MB} MB",
                plot.BUDGET,
                [(i, MEMORY_MB * 10**6) for i in (0, shown[-1][0])],
            ),
            Series(
                "counted",
                plot.COUNTED,
                [(i, n * searches.path_bytes(i)) for i, n in enumerate(run.levels)],
            ),
        ]
        data = {
            **run._asdict(),
            "bytes_per_path": searches.path_bytes(reached),
            "widest_level_bytes": most,
            "widest_level_known": seen_whole,
            "tours_on_5x5": small.tours,
        }
        figure = plot.chart("level (moves made)", "bytes to hold the level", series)
        return Section("Breadth-first search", [*paragraphs, here], figure, {"breadth_first": data})

    def _depth(self, runs: dict[int, Depth]) -> Section:
        shortest = Series("the moves in a tour", plot.YARDSTICK, [(d, d * d - 1) for d in runs])
        return Section(
            "Depth-first search",
            [
                "Depth-first search holds just one path, and backtracks when it is stuck. It pays "
                "in time instead: after one bad early move, it tries every way to go on before it "
                f"takes that move back. Its budget here is {STEPS:,} steps.",
                " ".join(f"On {d}x{d} it {told(run)}." for d, run in runs.items()),
            ],
            plot.chart("side of the board", "steps taken", [shortest, *by_outcome(runs)]),
            {"depth_first": {d: run._asdict() for d, run in runs.items()}},
        )

    def _stuck(self) -> Section:
        dim = self.dim
        solvable = [s for s in board.squares(dim) if not board.why_no_tour(dim, s, False)]
        lengths = {square: len(board.warnsdorff(dim, square)) for square in solvable}
        stuck = [square for square in solvable if lengths[square] < dim * dim]
        green, red = plot.TOUR.colour, plot.NO_TOUR.colour
        cells = {s: (red, lengths[s]) if s in stuck else (green, "") for s in solvable}
        where = f": {listing([str(square) for square in stuck])}" if 0 < len(stuck) < 7 else ""
        text = (
            f"A tour can start from {counted(len(solvable), 'square')}. With clockwise ties and no "
            f"backtracking, the rule gets stuck from {len(stuck) or 'none'} of them{where}. "
            "Where it does not, it never takes a move back. The rule is a good "
            "guess and no guarantee, which is why a search that follows it must still backtrack."
        )
        key = [(green, "finds a tour"), (red, "stuck, after so many squares")]
        return Section(
            "Where the rule itself fails",
            [text if solvable else f"{self.name} has no tour, so the rule is always stuck."],
            svg.heat_map(dim, "Where Warnsdorff's rule finishes", cells, key),
            {"stuck_starts": stuck},
        )
