"""A real browser at a desk whose answers can be slow, or fail."""

import csv
import io
import logging
import threading
import time

from flask import request
from playwright.sync_api import expect
from werkzeug.serving import make_server

from grader.desk.app import make_app
from grader.desk.desk import Desk
from tests.support.classroom import worth
from tests.support.moodle import Moodle

RUBRIC = "[late]\npercent_per_day = 10\n[by_hand]\nstyle = 2"


class Bench:
    """A desk whose answers can be slow or fail, and a browser on its first student."""

    def __init__(self, room, browser, rubric=RUBRIC):
        moodle = Moodle(8)
        for id_ in moodle.people:
            moodle.submit(id_, worth(5, "\n" + "# Another line.\n" * 60 + str(id_)))
        room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=rubric)
        self.room, self.errors = room, []
        self.delay, self.mishap = lambda: 0, lambda: None
        app = make_app(Desk(room.out, "tutor1"), "secret")
        app.before_request(self._before)
        app.after_request(self._after)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.context = browser.new_context()
        self.page = self.new_tab()

    def _before(self):
        time.sleep(self.delay())
        request.mishap = self.mishap() if request.method == "POST" else None
        return ("", 503) if request.mishap == "refused" else None

    def _after(self, response):
        if getattr(request, "mishap", None) == "unanswered":  # though it was saved
            response.status_code = 503
        return response

    def new_tab(self):
        page, home = self.context.new_page(), f"http://127.0.0.1:{self.server.port}"
        page.on("pageerror", self.errors.append)
        page.goto(f"{home}/?token=secret")
        page.goto(f"{home}/student?id=11")
        return page

    def close(self):
        self.context.close()
        self.server.shutdown()
        assert self.errors == []

    def type(self, keys):
        self.page.keyboard.type(keys)

    def share(self, *comments):
        """Prepare the shared list, at a cost of a quarter each, and come back."""
        here = self.page.url
        self.page.click("nav >> text=Comments")
        for n, words in enumerate(comments, 1):
            self.page.fill("#add [name=cost]", "0.25")
            self.page.fill("#add [name=words]", words)
            self.page.press("#add [name=words]", "Enter")
            expect(self.page.locator("form[id^=change-]")).to_have_count(n)
        self.rows()
        self.page.goto(here)

    def keys_have_run(self):
        expect(self.page.locator("#keys")).to_be_empty()

    def rows(self):
        """Once the page is at rest: each row's student, its task, and its number or words."""
        self.keys_have_run()
        expect(self.page.locator("#status")).not_to_contain_text("Working", timeout=20_000)
        texts = (path.read_text(encoding="utf-8-sig") for path in self.room.out.glob("decisions/*"))
        rows = (row for text in texts for row in csv.DictReader(io.StringIO(text)))
        return [(r["student"], r["task"], r["mark"] or r["days"] or r["reason"]) for r in rows]

    @property
    def student(self):
        return self.page.locator(".who .soft").inner_text().split()[0]

    @property
    def drafts(self):
        return self.page.locator("body textarea").evaluate_all("all => all.map(box => box.value)")
