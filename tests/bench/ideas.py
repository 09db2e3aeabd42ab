"""The gain from each idea of docs/model-answer.md, measured on that page's own code."""

import re
import time
from unittest.mock import patch

from pyrsistent import plist

import knight3
from grader.assignment.board import squares
from tests.support import PLAIN, ROOT, files_of

WASTE = 10_000  # steps beyond the tour's own, after which a search counts as stalled


def stages():
    """The names that the page has defined after the plain solution, and after each idea."""
    page = (ROOT / "docs" / "model-answer.md").read_text(encoding="utf-8")
    plain = b"".join(files_of(PLAIN).values()).decode("utf-8")
    blocks = [re.sub(r"(?m)^from knight.*", "", plain)]
    blocks += re.findall(r"(?s)```python\n(.*?)```", page)
    made = [{} for _ in blocks]
    for last, names in enumerate(made, 1):
        exec("\n".join(blocks[:last]), names)
    return made


def seconds(stage, function, dim):
    began = time.process_time()
    stage[function](dim, plist([(0, 0)]))
    return time.process_time() - began


def stalls(names, search, dim, path):
    """Whether `search` wastes too many steps. It must look `ordered_moves` up in `names`."""
    steps, ordered_moves = iter(range(dim * dim + WASTE)), names["ordered_moves"]

    def counted(*args):
        if next(steps, None) is None:
            raise TimeoutError
        return ordered_moves(*args)

    with patch.dict(names, ordered_moves=counted):
        try:
            assert search(dim, path)
        except TimeoutError:
            return True
    return False


def main():
    plain, grid, pruned, restarted = stages()
    times = [seconds(stage, "first_tour_heuristic", 50) for stage in (plain, grid)]
    print("50x50: plain {:.2f} s, idea 1 {:.2f} s".format(*times))
    times = [seconds(stage, "count_tours", 5) for stage in (plain, grid, pruned)]
    print("count 5x5: plain {:.2f} s, idea 1 {:.2f} s, idea 2 {:.2f} s".format(*times))
    for idea, stage in ((2, pruned), (3, restarted)):
        search = stage["first_tour_heuristic"]
        stalled = sum(stalls(stage, search, 26, plist([start])) for start in squares(26))
        print(f"26x26, idea {idea}: stalls from {stalled} of 676 starts")
    search = knight3.first_tour_heuristic
    tours = [knight3.first_closed_tour_heuristic(20, plist([start])) for start in squares(20)[::10]]
    halves = [half for tour in tours for half in (tour[200:], tour.reverse()[200:])]
    stalled = sum(stalls(vars(knight3), search, 20, half) for half in halves)
    print(f"halves of its own closed 20x20 tours: the model stalls on {stalled} of {len(halves)}")


if __name__ == "__main__":
    main()
