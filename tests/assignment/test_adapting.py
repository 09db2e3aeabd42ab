"""A lecturer changes the largest board, as docs/adapting.md says."""

import json
import re
import shutil
import subprocess

import pytest

from grader.assignment import board, puzzles
from grader.assignment.tables import for_board
from tests.support import GRADER, ROOT, edited, files_of, write_tree


@pytest.fixture
def adapted(tmp_path):
    """Gives a way to run a copy of the grader whose largest board has this side."""

    def with_side(side):
        copy = shutil.copytree(ROOT / "grader", tmp_path / "grader") / "assignment" / "board.py"
        text = re.sub(r"MAX_DIM = \d+", f"MAX_DIM = {side}", copy.read_text(encoding="utf-8"))
        copy.write_text(text, encoding="utf-8")
        return lambda *args: subprocess.run(
            [*GRADER, *map(str, args)], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )

    return with_side


@pytest.mark.parametrize("side", board.SIZES)
def test_each_size_has_starts_from_which_a_tour_exists_and_a_path_that_needs_backtracking(side):
    starts = for_board("starts.json", side)
    squares = [tuple(square) for square in starts["pool"] + starts["fixed"]]
    assert len(set(squares)) == len(squares) >= 50
    assert all(board.on_board(side, s) and not board.why_no_tour(side, s, False) for s in squares)
    (case,) = puzzles.wide_traps(0, [side])
    assert case.dim == side
    assert puzzles.detour(case)


def test_work_is_marked_up_to_the_largest_board_and_no_further(adapted, tmp_path):
    grader = adapted(37)

    def score(largest):
        search = "    start = begin(dim, path)\n"
        gives_up = f"    if dim > {largest}:\n        return None\n{search}"
        work = write_tree(tmp_path / "work", edited("knight3.py", search, gives_up, files_of(ROOT)))
        return json.loads(grader("check", work, "--task", "3c", "--format", "json").stdout)["score"]

    assert (score(37), score(36)) == (1, 0)
    assert grader("start", "kit").returncode == 0
    for name in ("knight3.py", "handout.html"):
        text = (tmp_path / "kit" / name).read_text(encoding="utf-8")
        assert "37x37" in text
        assert "50x50" not in text


def test_a_size_that_is_out_of_range_is_refused(adapted):
    result = adapted(71)("start", "kit")
    assert result.returncode == 2
    assert "It must be from 30 to 70" in result.stderr


def test_a_table_that_does_not_fit_is_refused_with_the_command_that_mends_it(adapted, tmp_path):
    grader = adapted(40)
    write_tree(tmp_path, {"grader/assignment/wide.json": b'{"50": []}'})
    result = grader("check", ROOT)
    assert result.returncode == 2
    assert "nothing for a 40x40 board" in result.stderr
    assert "python -m tests.bench.boards" in result.stderr
