"""The pages, in Chromium."""

import re
import shutil
from itertools import combinations
from math import dist

import pytest
from pyrsistent import plist

from grader.evidence.model import Picture
from grader.reports import pages, svg
from grader.study import sections
from knight3 import first_closed_tour_heuristic
from tests.support import WRONG, appended, cli, edited, stub, under, write_tree, zip_of
from tests.support.browser import IN_CHROMIUM

MARKUP = "<img src=x onerror=document.title=1>"
ZOE = "Zoë O\u2019Sample #2"
ALONE = b"def first(xs, f):\n    return next((y for y in map(f, xs) if y is not None), None)"
PAGES = [
    "out/index.html",
    "out/reports/part.html",
    "out/reports/wrong.html",
    "handout.html",
    "study.html",
    "tour.html",
]

BROKEN_PHRASES = r"""() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  const phrases = /\([+-]?\d+, [+-]?\d+\)|grader \w+ --\w+|\w+: (int|Path|Pos)\b/g;
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest(".source, svg, script")) continue;
    for (const found of text.data.matchAll(phrases)) {
      const range = new Range();
      range.setStart(text, found.index);
      range.setEnd(text, found.index + found[0].length);
      const tops = new Set([...range.getClientRects()].map((box) => box.top));
      if (tops.size > 1) broken.push(found[0]);
    }
  }
  return broken;
}"""

pytestmark = IN_CHROMIUM


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("site")
    wrong = edited("knight2.py", "    moves =", "    held = []\n    moves =", WRONG)
    wrong = appended("knight1.py", f"print('</pre>{MARKUP}')\nunused = []", wrong)
    files = under(f"{MARKUP}/", stub(0) | {"knight1.py": b""}) | under(f"{ZOE}/", stub(1))
    files |= under("wrong/", wrong) | {"b/w.zip": b"broken", "part/knight2.py": ALONE}
    overrides = b"student,task,mark,reason\npart,3a,1,Handed in on paper"
    write_tree(home, {"d.zip": zip_of(files), "o.csv": overrides})
    cli("batch", home / "d.zip", "--out", home / "out", "--overrides", home / "o.csv")
    appeal = b"student,task,mark,reason\nwrong,2b,2,On appeal"
    book = "Student,ID,Section,Knights (1)\nPoints Possible,,,10\n"
    book += "".join(f"Sample Absent{n},{n},A,\n" for n in range(60))
    write_tree(shutil.copytree(home / "out", home / "later"), {"decisions/a.csv": appeal})
    cli(
        "batch",
        "--out",
        home / "later",
        "--gradebook",
        write_tree(home, {"g": book.encode()}) / "g",
    )
    cli("start", home)
    cli("start", home / "handout")
    cli("tour", 6, "--closed", "--from", "0,0", "--out", home / "tour.html")
    with pytest.MonkeyPatch.context() as patch:
        for budget in ("PROBE_STEPS", "STEPS"):
            patch.setattr(sections, budget, 5000)
        patch.setattr(sections, "MEMORY_MB", 1)
        found = sections.Study(8, 0, None).run(print)
    study = pages.render(
        "study/study.html", name="8x8", seed=0, sections=found, terms=sections.TERMS
    )
    return write_tree(home, {"study.html": study.encode()})


@pytest.fixture
def visit(site, browser):
    page, complaints = browser.new_page(), []
    page.on("console", complaints.append)
    page.on("pageerror", complaints.append)
    yield lambda name: (page.goto((site / name).as_uri()), page)[1]
    page.close()
    assert complaints == []


def names(page):
    return page.locator("#everyone tbody tr:visible td:first-child").all_inner_texts()


def test_the_table_sorts_and_searches_and_back_keeps_both(visit):
    page = visit("out/index.html")
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Mark").click()
    assert names(page) == ["b", MARKUP, ZOE, "part", "wrong"]
    page.get_by_role("button", name="Mark").click()
    for query, found in [("o'sample ZOE", [ZOE]), ("corrupt", ["b"]), ("zzz", [])]:
        page.fill("#search", query)
        assert names(page) == found
        assert page.is_visible("#nobody") == (not found)
    page.fill("#search", "r")
    before = names(page)
    page.click("#everyone tr:visible a")
    assert page.inner_text("h1") == before[0] == "wrong"
    page.go_back()
    assert names(page) == before
    assert page.input_value("#search") == "r"
    assert len(before) < 5


def test_the_overview_says_what_to_decide_and_agrees_with_the_marks(visit):
    page = visit("out/index.html")
    assert page.locator("h2").first.inner_text() == "Needs a human look (2)"
    assert page.locator(".todo .row").first.text_content().startswith("b,total,MARK,")
    mistakes = page.locator("#mistakes + table").inner_text()
    assert "x and y swapped in 1b\nA square is (x, y)" in mistakes
    assert "not started" not in mistakes
    rates = page.locator("section:has-text('Full marks') tr").all_inner_texts()
    assert [" ".join(rate.split()) for rate in rates[4:6]] == ["2b 0% 0 of 4", "3a 50% 2 of 4"]


def test_back_restores_the_order_of_two_sorts_and_the_open_lists(visit):
    page = visit("out/index.html")
    for title in ("Mark", "Mark", "1a"):
        page.get_by_role("button", name=title).click()
    page.click("text=Settle it without the desk")
    before = names(page)
    page.click("#everyone a")
    page.go_back()
    assert names(page) == before
    assert page.locator("details[open]").count() == 1


def test_a_long_class_hides_no_item_and_no_absentee_and_no_focused_row(visit):
    page = visit("later/index.html")
    assert page.locator(".todo:visible").count() == 5
    page.locator("#everyone tr").last.scroll_into_view_if_needed()
    page.locator("#everyone a").last.evaluate("link => link.scrollIntoView()")
    header = page.locator("#everyone thead").bounding_box()
    assert page.locator("#everyone a").last.bounding_box()["y"] >= header["y"] + header["height"]
    page.fill("#search", "absent59")
    assert names(page) == ["Sample Absent59"]
    assert page.inner_text("#students") == "1 of 65, matching \u201cabsent59\u201d"


def test_after_an_appeal_a_rule_is_not_said_to_cost_the_mark(visit):
    text = visit("later/reports/wrong.html").inner_text("body")
    assert "Your instructor has decided the mark for 2b" in text
    assert "This costs the marks" not in text


@pytest.mark.parametrize("media", ["screen", "print"])
def test_no_functions_name_breaks_on_a_narrow_page(visit, media):
    page = visit("out/reports/wrong.html")
    page.set_viewport_size({"width": 360 if media == "screen" else 640, "height": 700})
    page.emulate_media(media=media)
    name = page.locator(".marks code", has_text="first_closed_tour_heuristic")
    assert name.evaluate("code => code.getClientRects().length") == 1


def test_each_finding_has_its_cost_and_leads_to_its_code(visit):
    page = visit("out/reports/wrong.html")
    assert page.locator(".finding.costly .cost").all_inner_texts() == [
        "Cost 1 mark",
        "Cost 2 marks",
    ]
    assert page.locator(".finding:not(.costly)").count() > 0
    for finding in page.locator(".finding").all():
        target = finding.locator("a").first.get_attribute("href")
        assert "marked" in page.locator(f"[id='{target[1:]}']").get_attribute("class")
    assert page.locator("img").count() == 0
    assert page.locator("svg.board").is_visible()
    assert page.locator(".source .k").first.inner_text() == "def"
    assert "`" not in page.inner_text("body")


def test_a_missing_file_is_said_once_and_an_override_is_no_failure(visit):
    page = visit("out/reports/part.html")
    assert [page.inner_text("body").count(f"knight{n}.py is missing") for n in (1, 3)] == [1, 1]
    assert "failed" not in page.inner_text(".marks tr:has-text('3a')")


def test_a_tour_can_be_stepped_through_and_played(visit):
    page = visit("tour.html")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#where").startswith("The knight is on square 2 of 36")
    page.keyboard.press("End")
    assert page.inner_text("#where") == "The knight is back on square 1, at (0, 0)."
    page.fill("#step", "35")
    page.click("#play")
    page.wait_for_selector("#where:has-text('back on')")


def test_space_plays_after_a_click_and_back_keeps_the_slider_with_the_board(visit):
    page = visit("tour.html")
    page.click("#next")
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"
    page.select_option("#speed", "250")
    page.wait_for_selector("#where:has-text('back on')")
    page.fill("#step", "20")
    visit("study.html").go_back()
    assert f"square {int(page.input_value('#step')) + 1} of" in page.inner_text("#where")
    page.emulate_media(media="print")
    assert not page.is_visible("#play")


@pytest.mark.parametrize("dim", [18, 30, 50])
def test_no_numbered_disc_covers_another(dim):
    tour = tuple(first_closed_tour_heuristic(dim, plist([(0, 0)])))
    drawn = svg.board(Picture(dim, tour), closed=True)
    found = re.findall(r'cx="([\d.]+)" cy="([\d.]+)" r="(\d+)" fill="#\w+" stroke', drawn)
    discs = [tuple(map(float, disc)) for disc in found]
    assert f">{dim * dim}</text>" in drawn
    assert len(discs) > 10
    assert all(dist(a[:2], b[:2]) >= a[2] + b[2] for a, b in combinations(discs, 2))


@pytest.mark.parametrize("name", ["handout/handout.html", "out/reports/wrong.html", "study.html"])
def test_no_square_parameter_or_short_command_breaks_across_lines(visit, name):
    page = visit(name)
    for width in (340, 360, 390, 640):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(BROKEN_PHRASES) == []


@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_in_the_dark_and_in_print(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 360, "height": 700})
    edges = "all => all.map(element => element.getBoundingClientRect().right)"
    assert max(page.locator("td, th, svg, pre").evaluate_all(edges)) <= 360
    paper = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(21, 25, 31)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    assert page.evaluate("getComputedStyle(document.body).printColorAdjust") == "exact"
    assert page.locator("table:has(th:not(:first-child)):not(:has(thead))").count() == 0
