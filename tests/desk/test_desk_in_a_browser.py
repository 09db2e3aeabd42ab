"""A marker's whole day, from the to-do list to the upload, with real grading."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import GOOD, WRONG, cli, write_tree, zip_of
from tests.support.browser import IN_CHROMIUM
from tests.support.desk_class import RUBRIC, a_class, open_desk
from tests.support.services.site import TOKEN

pytestmark = IN_CHROMIUM


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home, (moodle, download) = tmp_path_factory.mktemp("desk"), a_class()
    files = {"d.zip": zip_of(download), "g.csv": moodle.worksheet().encode()}
    write_tree(home, files | {"r.toml": RUBRIC.encode()})
    options = ["--gradebook", home / "g.csv", "--rubric", home / "r.toml", "--out", home / "out"]
    assert cli("batch", home / "d.zip", *options).returncode == 1
    return home


@pytest.fixture
def home(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "home")


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda said: "Policy" in said.text and errors.append(said.text))
    yield page
    page.close()
    assert errors == []


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    expect(page.locator("#status")).not_to_contain_text("Working", timeout=60_000)


def choose_export(page, path):
    with page.expect_file_chooser() as chooser:
        page.click("[name=gradebook]")
    chooser.value.set_files(path)
    expect(page.locator("#export")).to_contain_text(path.name)


def test_a_markers_whole_day(home, page):
    moodle, _ = a_class()
    with open_desk(home / "out", "instructor") as (_, address):
        page.goto(address)
        assert "token" not in page.url
        expect(page.locator(".todo")).to_have_count(3)
        expect(page.locator(".diff")).to_contain_text("+    squares = ((x[1] + right")
        press(page, "Mark knight1 (2).py")
        page.click("summary:has-text('Mend knight1.py')")
        press(page, "Mend knight1.py")
        expect(page.locator(".problem")).to_contain_text("Line 11")
        box = page.locator(".AskMend textarea")
        box.fill(box.input_value().replace("-> bool\n", "-> bool:\n"))
        press(page, "Mend knight1.py")
        press(page, "It belongs to Sample G")
        press(page, "This is right: no penalty")  # as their work did not come through Moodle
        expect(page.locator("main")).to_contain_text("Nothing is left to settle")

        # The first comment is typed. After that, each student takes at most five keys or clicks.
        page.click("text=Mark the next student")
        page.wait_for_url("**/student?*")
        assert page.locator("main img").count() == 0
        page.click("[id='knight1.py-8']")
        page.keyboard.type("Name these jumps\n2n")
        for name in ("Sample B", "Sample C", "Sample D", "Sample E", "Sample F", "Sample G"):
            expect(page.locator("h1")).to_have_text(name)
            page.click("[id='knight1.py-8']")
            page.click(".reuse button")
            page.keyboard.type("1hn")
        expect(page.locator("#progress")).to_contain_text("7 of 7")
        expect(page.locator(".todo")).to_contain_text("has the grade 40.00")
        press(page, "Moodle is right")
        expect(page.locator(".todo")).to_have_count(0)

        page.click("nav >> text=Mistakes")
        page.click("text=x and y swapped (3)")
        page.fill("[name=reason]", "One slip")
        press(page, "Give the mark")
        press(page, "Undo the mark")
        expect(page.locator(".has")).to_have_text(["1b: 0/1"] * 3)

        # Saving one form leaves what was chosen in the other.
        page.get_by_label("The mark for Sample D").uncheck()
        page.fill("[name=reason]", "One slip")
        page.fill("[name=comment]", "x runs across")
        press(page, "Give the comment")
        press(page, "Give the mark")
        expect(page.locator(".has")).to_have_text(["1b: 0.5/1", "1b: 0.5/1", "1b: 0/1"])

        page.click("nav >> text=Release")
        choose_export(page, home / "r.toml")
        expect(page.locator(".problem")).to_contain_text("r.toml has no header row")
        choose_export(page, home / "g.csv")
        expect(page.locator("#going tbody tr")).to_have_count(7)
        expect(page.locator("#waiting")).to_contain_text("Nobody has to wait.")
        press(page, "Make release 1")
        for name, send in (
            ("upload", moodle.upload_worksheet),
            ("feedback", moodle.upload_feedback),
        ):
            with page.expect_download() as download:
                page.click(f"#releases a:has-text('{name}')")
            send(Path(download.value.path()).read_bytes())

        # Two appeals. One of them is then held, and one click approves what is left.
        for id_ in (12, 13):
            page.goto(f"{address.partition('?')[0]}student?id={id_}")
            page.keyboard.type("2")
            expect(page.locator("#total")).to_have_text("4.5/5")
        page.click("summary:has-text('Hold')")
        page.fill("#hold-form [name=note]", "With the panel")
        press(page, "Keep them out")
        page.click("nav >> text=Release")
        write_tree(home, {"fresh.csv": moodle.worksheet().encode()})
        page.check("[data-ticks-all]")  # and choosing an export does not undo that
        choose_export(page, home / "fresh.csv")
        expect(page.locator("#waiting")).to_contain_text("With the panel")
        expect(page.locator(".approvals")).to_contain_text("4/5 -> 4.5/5")
        press(page, "Make release 2")
        with page.expect_download() as download:
            page.click("#release-2 a:has-text('upload')")
        moodle.upload_worksheet(Path(download.value.path()).read_bytes())
    grades = [person.grade for person in moodle.people.values()]
    assert grades == [100, 90, 80, 70, 90, 40, 90, None]
    assert b"Name these jumps" in moodle.people[17].report


def test_what_was_typed_outlives_a_bad_value_another_save_and_a_killed_desk(home, page):
    with open_desk(home / "out", "tutor1") as (process, address):
        page.goto(address)
        page.click("text=Mark the next student")
        page.wait_for_url("**/student?*")
        page.keyboard.type("7n")
        expect(page.locator(".hand .problem")).to_have_text("Give a number from 0 to 2, not 7.")
        expect(page.locator("h1")).to_contain_text("Sample A")
        page.click("summary:has-text('Private note')")
        page.fill("#note-form [name=note]", "Ask about line 8")
        page.dblclick("[data-mark='2']")
        expect(page.locator("#total")).to_have_text("5/5")
        process.kill()
        process.wait()
        press(page, "Save the note")
        expect(page.locator("#note-form .problem")).to_contain_text("did not answer")
        expect(page.locator("#note-form [name=note]")).to_have_value("Ask about line 8")
    assert next(home.glob("out/decisions/*")).read_bytes().count(b"\n") == 2


def test_every_page_fits_a_phone(home, page):
    with open_desk(home / "out", "tutor1") as (_, address):
        page.goto(address)
        page.set_viewport_size({"width": 360, "height": 700})
        for path in (
            "",
            "students",
            "student?id=12",
            "mistake?name=x and y swapped",
            "comments",
            "extensions",
            "totals",
            "release",
        ):
            page.goto(address.partition("?")[0] + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_from_signing_in_to_each_students_outcome(site, tmp_path, page, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    site.hand_in(101, GOOD)
    rubric = write_tree(tmp_path, {"r.toml": b'[course]\ntasks = ["1a", "1b"]'}) / "r.toml"
    options = ["--out", tmp_path / "out", "--rubric", rubric]
    first = cli("batch", site.address, *options, env=os.environ | {"GRADER_TOKEN": TOKEN})
    assert first.returncode == 0, first.stderr
    site.hand_in(102, WRONG)
    with open_desk(tmp_path / "out", "lecturer") as (_, address):
        page.goto(address)
        page.get_by_role("button", name="Fetch new work").click()
        page.fill("[name=pasted]", "half a secret")
        page.fill("[name=username]", "lecturer")
        page.fill("[name=password]", "right")
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("main")).to_contain_text("no mark -> 1", timeout=60_000)
        expect(page.locator(".kept")).to_have_count(0)
        page.click("nav >> text=Release")
        page.get_by_role("button", name="Send to Moodle").click()
        expect(page.locator("#ending")).to_contain_text("for 2 of 2", timeout=60_000)
    assert site.grades == [100, 50, None]
