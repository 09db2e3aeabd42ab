"""In a real browser: the mouse, Back, Forward, reload and a second tab lose or move nothing."""

import random

import pytest
from playwright.sync_api import expect

from tests.support import THOROUGH
from tests.support.bench import Bench
from tests.support.browser import IN_CHROMIUM
from tests.support.marker import Marker

pytestmark = IN_CHROMIUM


@pytest.fixture
def bench(room, browser):
    yield (made := Bench(room, browser))
    made.close()


def tasks(bench):
    return [(who, task.split()[0], value) for who, task, value in bench.rows() if who != "*"]


def is_warned(bench):
    expect(bench.page.locator("#notice")).to_contain_text("is not saved")


def test_after_a_back_that_is_refused_the_student_on_screen_gets_the_mark(bench):
    bench.type("j")
    bench.rows()
    bench.type("A draft")
    bench.page.evaluate("history.back()")
    is_warned(bench)
    expect(bench.page).to_have_url(bench.page.url.replace("id=11", "id=12"))
    Marker(bench.room.out, "tutor2").style("12", 0)
    for _ in range(2):
        bench.page.click("[data-mark='2']")
        bench.rows()
    assert sorted(bench.rows()) == [("12", "style", "0"), ("12", "style", "2")]
    assert (bench.student, bench.drafts) == ("12", ["A draft"])


def test_a_typed_mark_is_saved_by_its_button(bench):
    bench.page.fill(".hand [name=value]", "1.75")
    bench.page.click(".hand >> text=Save", delay=100)
    assert bench.rows() == [("11", "style", "1.75")]


def test_down_and_enter_give_the_comment_that_was_found(bench):
    bench.share("Long lines", "Add docs to each function")
    bench.page.click("[id='knight1.py-3']")
    bench.type("docs")
    bench.page.keyboard.press("ArrowDown")
    bench.type("\n")
    assert tasks(bench) == [("11", "comment", "Add docs to each function")]
    bench.page.click("[id='knight1.py-3'] + tr >> text=Remove")
    expect(bench.page.locator("#shared :checked")).to_have_count(0)


@pytest.mark.parametrize("words", ["could be shorter", "call it once", "Lines", "so so", "l is 1"])
def test_no_letter_of_a_comment_is_taken_for_a_key(bench, words):
    bench.page.keyboard.type(f"{words}\n", delay=60)
    assert bench.rows() == [("11", "comment", words)]


def test_a_key_or_a_click_gives_a_shared_comment_and_the_same_takes_it_off(bench):
    bench.share("One", "Two")
    bench.type("s2")
    expect(bench.page.locator(".hand .result")).to_have_text("1.75/2")
    bench.page.click("#shared >> text=One")
    expect(bench.page.locator("#total")).to_have_text("6.5/12")
    bench.type("s1s2s2")
    expect(bench.page.locator("#status")).to_have_text("Saved")
    bench.rows()
    expect(bench.page.locator("#shared label:has(:checked)")).to_have_text(["s2Two\u22120.25"])
    expect(bench.page.locator("#total")).to_have_text("6.75/12")


def test_nobody_leaves_a_comment_that_failed_without_a_word(bench):
    bench.share("One")
    bench.mishap = lambda: "refused"
    bench.type("s1")
    expect(bench.page.locator("#shared .problem")).to_be_visible()
    expect(bench.page.locator("#shared :checked")).to_have_count(0)
    bench.type("n")
    is_warned(bench)
    assert bench.student == "11"
    bench.page.click("text=Discard it, and go on")
    expect(bench.page.locator("h1")).to_have_text("Sample B")


def test_an_edit_that_is_only_previewed_is_not_lost(bench):
    bench.share("One")
    bench.type("s1")
    bench.rows()
    page = bench.page
    page.click("nav >> text=Comments")
    page.fill("form[id^=change-] [name=words]", "One, reworded")
    page.click("text=See what would change")
    expect(page.locator(".preview")).to_contain_text("6.75/12")
    page.click("nav >> text=To do")
    is_warned(bench)
    page.click("text=Change it for 1 student")
    assert bench.rows()[-1][2] == "One, reworded"


def test_nothing_can_be_typed_or_sent_before_the_script_has_come(bench):
    bench.delay = lambda: 0.3
    bench.share("One")
    assert [words for _, _, words in bench.rows()] == ["One"]


def test_an_exception_outlasts_reading_more(bench):
    page = bench.page
    page.click("nav >> text=Mistakes")
    page.click("text=wrong answer (8)")
    page.get_by_label("The mark for Sample B").uncheck()
    page.click("text=Read some more")
    expect(page.locator("text=Read some more")).to_have_count(0)
    expect(page.get_by_label("The mark for Sample B")).not_to_be_checked()
    page.click("nav >> text=To do")
    is_warned(bench)


def test_the_report_follows_each_save(bench):
    with bench.context.expect_page() as opened:
        bench.page.click("#report")
    expect(opened.value.locator(".mark")).to_have_text("No total yet: 5/10 so far")
    bench.page.click("[data-mark='1']")
    expect(opened.value.locator(".mark")).to_have_text("6/12")


def test_the_name_the_mark_twelve_comments_and_the_code_share_a_laptops_screen(bench):
    bench.share(
        *(f"Comment {n} is a fairly long one, which runs to a second line there" for n in range(12))
    )
    bench.page.set_viewport_size({"width": 1280, "height": 800})
    bench.page.locator("[id='knight1.py-60']").scroll_into_view_if_needed()
    for shown in ("h1", "#total", ".hand", "#shared form:first-child", "#shared form:last-child"):
        expect(bench.page.locator(shown)).to_be_in_viewport(ratio=1)


ACTS = ["mark", "mark", "tick", "tick", "on", "on", "back", "forward", "reload", "tab", "draft"]


@pytest.mark.parametrize("seed", range(8 if THOROUGH else 2))
def test_generated_marking_with_the_mouse_the_history_and_two_tabs(bench, seed):
    """Whatever the address says, an act is for the student on screen. It lands, or is refused."""
    rng = random.Random(seed)
    bench.share("One")
    tabs = [bench.page, bench.new_tab()]
    for tab in tabs:
        tab.on("dialog", lambda dialog: dialog.dismiss())  # they always choose to stay
    marks, ticked, depth = {}, set(), dict.fromkeys(tabs, 0)
    for _ in range(22):
        act, page = rng.choice(ACTS), bench.page
        who, drafts = bench.student, bench.drafts
        if act == "mark":
            mark = rng.choice("012")
            for _ in range(2):  # the first may be refused as out of date
                page.click(f"[data-mark='{mark}']")
                bench.rows()
                if not page.locator(".hand .problem").count():
                    break
            marks[who] = float(mark)
        elif act == "tick":
            gives = not page.is_checked("#shared [type=checkbox]")
            page.click("#shared label")
            bench.rows()
            if not page.locator("#shared .problem").count():
                ticked = ticked | {who} if gives else ticked - {who}
        elif act == "on":
            page.click("[data-key=j]")
            bench.rows()
            depth[page] += bench.student != who
        elif act == "tab":
            bench.page = tabs[1 - tabs.index(page)]
        elif act == "draft" and drafts:
            page.click(".comment .discard")
        elif act == "draft":
            page.click("#general")
            bench.type("A draft")
        elif act != "back" or depth[page]:
            call = "location.reload()" if act == "reload" else f"history.{act}()"
            page.evaluate(f"setTimeout(() => {call})")
            page.wait_for_timeout(500)
            page.wait_for_load_state()
            bench.rows()
            depth[page] -= act == "back" and bench.student != who
            assert bench.drafts == drafts and (not drafts or bench.student == who)
        assert bench.page.url.endswith(f"id={bench.student}")
    bench.room.again()
    expected = {
        who: 5 + max(marks.get(who, 2) - 0.25 * (who in ticked), 0) for who in {*marks, *ticked}
    }
    assert {who: float(mark) for who, mark in bench.room.scores.items() if mark} == expected
