"""The pages, in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import WRONG, appended, cli, stub, under, write_tree, zip_of

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
MARKUP = "<img src=x onerror=document.title=1>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


def test_the_class_page_and_a_students_page(tmp_path):
    noisy = appended("knight1.py", f"print('</pre>{MARKUP}')\nunused = []", WRONG)
    files = under(f"{MARKUP}/", noisy) | under("Zoë #2/", stub(1)) | {"b/w.zip": b"broken"}
    write_tree(tmp_path, {"d.zip": zip_of(files)})
    cli("batch", tmp_path / "d.zip", "--out", tmp_path / "out")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        complaints = []
        page.on("console", complaints.append)
        page.on("pageerror", complaints.append)
        page.goto((tmp_path / "out" / "index.html").as_uri())

        def names():
            return page.locator("#everyone tbody tr:visible td:first-child").all_inner_texts()

        assert page.locator("h2").first.inner_text() == "Needs a human look (1)"
        assert "1b: x and y swapped" in page.inner_text("body")
        assert page.locator("img").count() == 0
        page.get_by_role("button", name="Mark").click()
        assert names() == ["b", "Zoë #2", MARKUP]
        page.get_by_role("button", name="Mark").click()
        assert names() == [MARKUP, "Zoë #2", "b"]
        page.fill("#search", "zoe")
        assert names() == ["Zoë #2"]
        page.click("#everyone tr:visible a")
        assert page.inner_text(".mark") == "1/10"

        page.go_back()
        page.get_by_role("link", name=MARKUP).first.click()
        assert (page.inner_text("h1"), page.locator("img").count()) == (MARKUP, 0)
        assert page.locator("svg.board").is_visible()
        assert "mutable-data" in page.inner_text(".note.warn")
        assert complaints == []
