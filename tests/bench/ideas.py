"""The gain from each idea of docs/model-answer.md, measured on that page's own code."""

import ast
import re
import time
from unittest.mock import patch

from pyrsistent import plist

import knight3
from grader.assignment.board import squares
from tests.support import PLAIN, ROOT, files_of

WASTE = 10_000  # steps beyond the tour's own, after which a search counts as stalled


def submissions():
    """The three files that a reader has at the start, and after following each idea."""
    page = (ROOT / "docs" / "model-answer.md").read_text(encoding="utf-8")
    made = [files_of(PLAIN)]
    for idea in page.split("\n## Idea ")[1:]:
        files = dict(made[-1])
        for name, block in re.findall(r"(?s)```python\n# (knight\d.py)\n(.*?)```", idea):
            files[name] = followed(files[name], block)
        made.append(files)
    return made


def followed(file, block):
    """The file with the block's definitions in it, where the page says to put them."""
    body = ast.parse(file).body
    for new in ast.parse(block).body:
        functions = [n for n, old in enumerate(body) if isinstance(old, ast.FunctionDef)]
        same = [n for n in functions if body[n].name == getattr(new, "name", None)]
        if same:
            body[same[0]] = new
        else:
            body.insert(functions[0], new)
    return ast.unparse(ast.Module(body, [])).encode()


def stages():
    """The names that each of those submissions defines."""
    made = []
    for files in submissions():
        made.append(names := {})
        exec(re.sub(rb"(?m)^from knight.*", b"", b"\n".join(files.values())), names)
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
