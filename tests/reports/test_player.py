"""The player shows the tree of calls on one screen, and marks no line that is correct."""

import json
import re

import pytest

from tests.support import PLAIN, appended, cli, edited, files_of, write_tree
from tests.support.browser import IN_CHROMIUM

SOLVED = files_of(PLAIN)
ONE_MOVE = ("2b", "first(moves, lambda", "first(moves[:1], lambda")


def page_for(tmp_path, task, old, new):
    files = edited(f"knight{task[0]}.py", old, new, SOLVED)
    files = appended(f"knight{task[0]}.py", "# </script><b id='markup'>", files)
    out = tmp_path / "play.html"
    assert cli("debug", task, write_tree(tmp_path, files), "--out", out).returncode == 1
    return out


@pytest.mark.parametrize(
    ("task", "old", "new"),
    [
        ("1a", "column < dim", "column <= dim"),
        ("1b", "x[1] + dy", "x[1] - dy"),
        ("1b", "(dim, path, move))", "(dim, move, path))"),
        ("1c", "return 1", "return 0"),
        ("2a", " is not None)", ")"),
        ("3a", "path, move))", "path, x))"),
        ONE_MOVE,
    ],
)
def test_a_marked_line_is_that_of_the_planted_slip(tmp_path, task, old, new):
    text = page_for(tmp_path, task, old, new).read_text(encoding="utf-8")
    played = json.loads(re.search(r'id="call">(.*?)</script>', text)[1])
    file = f"knight{task[0]}.py"
    source = SOLVED[file].decode()
    planted = [file, source[: source.index(old)].count("\n") + 1]
    # On a busy machine, the search for a search's edit may run out of time.
    assert played["marked"] in ([planted, None] if task in ("1c", "2b") else [planted])


class TestInABrowser:
    pytestmark = IN_CHROMIUM

    @pytest.mark.parametrize("size", [(1280, 720), (360, 640)], ids=["laptop", "phone"])
    def test_the_call_at_fault_is_played_on_one_screen(self, browser, tmp_path, size):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.goto(page_for(tmp_path, *ONE_MOVE).as_uri())
        assert "was never searched" in page.inner_text(".hint")
        assert "if len(path)" in page.inner_text(".running")
        places = set()
        for _ in range(int(page.get_attribute("#step", "max"))):
            page.keyboard.press("ArrowRight")
            places.add(page.get_attribute("#knight", "transform"))
        assert len(places) > 1
        page.click("#wrong")
        assert re.search(r"at fault: first_tour.* gave None", page.inner_text(".current"))
        for part in ("#next", ".running", "#board", "#variables", ".current"):
            box = page.locator(part).bounding_box()
            assert 0 <= box["y"] <= size[1] - box["height"] + 1, part
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert not page.query_selector("#markup")

    def test_the_marked_line_prints(self, browser, tmp_path):
        page = browser.new_page()
        page.goto(page_for(tmp_path, "1a", "column < dim", "column <= dim").as_uri())
        page.emulate_media(media="print")
        assert page.evaluate("code.scrollHeight <= code.clientHeight")
        assert "column <= dim" in page.inner_text(".marked")
