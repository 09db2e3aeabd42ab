"""In a real browser, with slow and failing saves: typing is never a command, and is never lost."""

import random

import pytest
from playwright.sync_api import expect

from tests.support import THOROUGH
from tests.support.bench import Bench
from tests.support.browser import IN_CHROMIUM

pytestmark = IN_CHROMIUM


@pytest.fixture
def bench(room, browser):
    yield (made := Bench(room, browser))
    made.close()


def test_words_stay_words_and_a_comment_can_have_two_lines(bench):
    bench.type("needs 2 helpers")
    bench.page.keyboard.press("Shift+Enter")
    bench.type("Line 12 needs a name")
    bench.page.keyboard.press("Escape")
    bench.type("n")
    assert bench.rows() == [] and bench.student == "11"
    expect(bench.page.locator("#notice")).to_contain_text("is not saved")
    bench.type("c")
    bench.keys_have_run()
    bench.type("\n1.5n")
    words = "needs 2 helpers\nLine 12 needs a name"
    assert bench.rows() == [("11", "comment", words), ("11", "style", "1.5")]
    assert bench.student == "12"


def test_a_slow_save_takes_no_letter_and_moves_no_mark(bench):
    bench.delay = lambda: 0.3
    bench.page.keyboard.type("2cLong lines in 1a, and in 2b", delay=40)
    assert bench.rows() == [("11", "style", "2")]
    assert bench.drafts == ["Long lines in 1a, and in 2b"]
    bench.type("\n1n")
    bench.page.click("[data-mark='0.5']")
    assert bench.rows()[2:] == [("11", "style", "1"), ("11", "style", "0.5")]
    assert bench.student == "12"


def test_a_box_that_is_opened_while_the_next_page_loads_keeps_its_student(bench):
    bench.delay = lambda: 0.3
    bench.type("n")
    bench.page.click("[id='knight1.py-2']")
    assert bench.rows() == [] and bench.student == "11"


def test_a_form_takes_the_cursor_and_outlives_another_save(bench):
    page = bench.page
    page.click("text=Set a mark")
    page.select_option("#mark-form [name=part]", "3c")
    page.click("text=Extend\u2026")
    bench.type("2")
    page.click("#extension-form [name=reason]")
    bench.type("Ill\n")
    assert bench.rows() == [("11", "extension", "2")]
    page.fill("#mark-form [name=value]", "1")
    page.fill("#mark-form [name=reason]", "On appeal")
    bench.type("\n")
    assert bench.rows()[1:] == [("11", "3c", "1")]


def test_a_line_and_a_shared_comment_take_a_few_keys(bench):
    bench.type("l20\nLong lines")
    bench.page.fill(".comment [name=cost]", "0.5")
    bench.type("\nn")
    assert len(bench.rows()) == 2 and bench.student == "12"
    bench.type("l31s1")
    bench.rows()
    expect(bench.page.locator("[id='knight1.py-31'] + tr")).to_contain_text("Long lines \u22120.5")
    expect(bench.page.locator("#total")).to_have_text("6.5/12")


def test_a_second_tab_is_shown_what_changed_and_can_then_replace_it(bench):
    first, second = bench.page, bench.new_tab()
    first.click("[data-mark='1']")
    bench.rows()
    bench.page = second
    bench.type("2n")
    assert bench.rows() == [("11", "style", "1")] and bench.student == "11"
    expect(second.locator(".hand .problem")).to_contain_text("style set to 1")
    bench.type("2")
    assert bench.rows()[1:] == [("11", "style", "2")]


def test_on_a_phone_the_name_and_the_result_of_a_save_stay_in_view(bench):
    bench.page.set_viewport_size({"width": 420, "height": 600})
    bench.page.locator("[id='knight1.py-60']").scroll_into_view_if_needed()
    bench.type("1")
    expect(bench.page.locator("#status")).to_have_text("Saved")
    for shown in ("h1", "#status"):
        expect(bench.page.locator(shown)).to_be_in_viewport()


def test_each_digit_gives_the_next_mark_and_a_large_one_waits_for_enter(room, browser):
    bench = Bench(room, browser, "[by_hand]\nstyle = 2\nnames = 3\nessay = 20")
    bench.type("21h")
    assert bench.rows() == [("11", "style", "2"), ("11", "names", "1.5")]
    bench.type("1")
    assert len(bench.rows()) == 2
    bench.type("2\nxm0.25\n")
    assert bench.rows()[2:] == [("11", "essay", "12"), ("11", "names", "0.25")]
    bench.close()


WORDS = (
    "help",
    "2 lines",
    "1c",
    "names",
    "12",
    "hmm",
    "knight",
    "just",
    "x and y",
    "long",
    "See",
    "could",
    "call",
    "Line 2",
)


@pytest.mark.parametrize("seed", range(6 if THOROUGH else 1))
def test_generated_marking_with_slow_and_failed_saves(bench, seed):
    """The marker never waits for the desk. They mean each act for the student who is on screen."""
    rng, server_rng, page = random.Random(seed), random.Random(seed), bench.page
    bench.delay = lambda: server_rng.choice([0, 0, 0.05, 0.3])
    bench.mishap = lambda: server_rng.choice([None] * 6 + ["refused", "unanswered"])
    # The browser notes who is on screen at each key and click, so that the test cannot be late.
    page.evaluate(
        """for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => {
            window.onScreen ??= document.querySelector(".who .soft").textContent.split(" ")[0];
        }, true)"""
    )
    marks, comments = [], []
    for n in range(16):
        act, mark = rng.choice(["key", "click", "comment", "prose", "on"]), rng.choice("012")
        words = f"{' '.join(rng.sample(WORDS, 3))} {n}"
        page.evaluate("window.onScreen = null")
        if act == "key":
            bench.type(mark + rng.choice(["", "j"]))
        elif act == "click":
            page.locator(f"[data-mark='{mark}']").dispatch_event("pointerdown")
            page.evaluate(f"document.querySelector(\"[data-mark='{mark}']\").click()")
            page.dispatch_event("body", "pointerup")
        elif act == "on":
            bench.type("j")
        else:
            if act == "comment":
                bench.type("c")
                bench.keys_have_run()
            page.keyboard.type(words + "\n", delay=rng.choice([0, 15]))
        meant_for = page.evaluate("window.onScreen")
        marks += [(meant_for, "style", mark)] * (act in ("key", "click"))
        comments += [(meant_for, "comment", words)] * (act in ("comment", "prose"))
        bench.keys_have_run()
        if page.locator(".problem").count():
            bench.mishap, mishap = lambda: None, bench.mishap
            while bench.rows() is not None and page.locator("form:has(.problem)").count():
                page.locator("form:has(.problem)").first.evaluate("form => form.requestSubmit()")
            bench.mishap = mishap

    rows = bench.rows()
    assert rows and set(rows) <= {*marks, *comments}
    in_a_box = [(bench.student, "comment", words) for words in bench.drafts]
    assert set(comments) <= {*rows, *in_a_box}
    last_saved = {student: mark for student, task, mark in rows if task == "style"}
    if page.locator(".hand .problem").count():
        last_saved[bench.student] = page.input_value(".hand [name=value]")
    assert last_saved == {student: mark for student, _, mark in marks}
