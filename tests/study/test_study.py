import json
import re
from random import Random
from statistics import median

import pytest

from grader.study import searches, sections
from tests.support import THOROUGH, cli

EXACT_8X8 = [1, 2, 10, 50, 268, 1268, 5852, 27168, 121418, 539536, 2309542]


@pytest.mark.skipif(not THOROUGH, reason="it takes half a minute")
def test_the_default_study(tmp_path):
    result = cli("study", "--format", "json", "--out", tmp_path / "s.html", "--begin", "0,0 1,2")
    data = json.loads(result.stdout)
    assert data["branching_factor"] == 5.25
    assert data["squares_by_moves"] == {"8": 16, "6": 16, "4": 20, "3": 8, "2": 4}
    assert [data["depth_first"][d]["steps"] for d in "68"] == [248_168, 8_250_732]
    assert data["own_begin_path"]["steps"] == 8_250_731
    breadth = data["breadth_first"]
    assert breadth["tours_on_5x5"] == 304
    assert breadth["tours"] is None
    assert breadth["levels"] == EXACT_8X8[:10]
    for exact, level in zip(EXACT_8X8, data["estimated_levels"], strict=False):
        assert level["value"] == pytest.approx(exact, rel=0.02)
    page = (tmp_path / "s.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 7
    for figure in (
        "1.23e46",
        "18,446,744,073,709,551,616",
        "257,436",
        "1,735,079",
        "a tenth of those steps is 14: it finds a tour after 559,694 steps",
        "With k = 2 and 16, the search does worse",
        f"take {EXACT_8X8[9] * searches.path_bytes(9) / 10**6:.1f} MB",
        "terabytes",
    ):
        assert figure in page


def test_the_interval_covers_the_exact_5x5_total_about_as_often_as_it_claims():
    totals = [searches.knuth(5, Random(seed), 40_000)[1] for seed in range(60)]
    assert sum(total.low <= 1_735_079 <= total.high for total in totals) >= 50
    assert median(total.high - total.low for total in totals) < 1_735_079, "or it says nothing"


def test_a_budget_is_never_reported_as_no_tour():
    assert searches.depth_first(8, ((0, 0),), 100)[:2] == ("budget", 100)
    assert searches.depth_first(3, ((0, 0),), 100) == ("no tour", 14, 14)
    assert searches.breadth_first(5, 10_000).tours is None


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 5, 21])
def test_any_board_can_be_studied(dim, monkeypatch):
    for name, budget in {
        "PROBE_STEPS": 5000,
        "STEPS": 5000,
        "MEMORY_MB": 1,
    }.items():
        monkeypatch.setattr(sections, name, budget)
    found = sections.Study(dim, 0, ((0, 0),)).run(print)
    text = " ".join(paragraph for section in found for paragraph in section.paragraphs)
    assert not re.search(r"\b1 (tours|steps|squares|paths)|\b0 steps and|k = 0\b|\de\d+ TB", text)
    assert ("the widest is not known" in text) == (dim == 21)
    assert "your begin path" in found[5].figure
    assert [section.figure[:4] for section in found] == ["<svg"] * 7


def test_an_illegal_begin_path_names_its_bad_step():
    result = cli("study", "--begin", "0,0 1,2 1,3")
    assert result.returncode == 2
    assert "Square 3 of the path, (1, 3), is not a knight's move" in result.stderr
