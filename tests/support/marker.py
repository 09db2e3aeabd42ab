"""Someone at a desk, without a browser."""

import html
import re

from grader.desk.app import make_app
from grader.desk.desk import Desk
from tests.support.classroom import worth
from tests.support.moodle import Moodle

HOME = "http://127.0.0.1:8123"
RUBRIC = (
    '[course]\ntutors = ["tutor1", "tutor2"]\n[late]\npercent_per_day = 10\n[by_hand]\nstyle = 2'
)


class Marker:
    """Someone at a desk."""

    def __init__(self, results, name="tutor1"):
        self.desk = Desk(results, name)
        self.client = make_app(self.desk, "secret").test_client()
        self.get("/?token=secret")

    def get(self, path, **options):
        return self.client.get(path, base_url=HOME, follow_redirects=True, **options)

    def post(self, path, **data):
        return self.client.post(path, base_url=HOME, data=data, follow_redirects=True)

    def read(self, path):
        """The words of a page."""
        page = self.get(path).text.partition("<body>")[2]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())

    def filled(self, path, form_id):
        """What a browser would send of the first form on a page whose id begins so."""
        page = self.get(path).text
        form = re.search(rf'(?s)<form [^>]*id="{form_id}.*?</form>', page)[0]
        ticks = re.findall(rf'<input [^>]*form="{form_id}[^>]*checked>', page)
        fields = {}
        for name, value in re.findall(
            r'<input [^>]*?name="(\w+)"[^>]*? value="(.*?)"', form + "".join(ticks)
        ):
            fields.setdefault(name, []).append(html.unescape(value))
        return fields

    def form(self, id_, **fields):
        shown = re.search(r'name="shown" value="(.*?)"', self.get(f"/student?id={id_}").text)[1]
        return {"id": id_, "shown": shown, **fields}

    def decide(self, id_, kind, **fields):
        return self.post("/decide", **self.form(id_, kind=kind, **fields))

    def style(self, id_, value):
        return self.decide(id_, "mark", part="style", value=value)

    def tick(self, id_, is_given=True):
        """Tick or untick the first shared comment."""
        form = self.filled(f"/student?id={id_}", "tick-")
        return self.post("/decide", **form, **({"given": "on"} if is_given else {}))

    def edit_shared(self, **fields):
        """Edit the first shared comment, and agree to the preview. Gives the preview's text."""
        form = self.filled("/comments", "change-") | fields
        preview = (self.post("/comments/edit", **form).json or {}).get("preview", "")
        if agreed := re.search(r'name="agreed" value="(.*?)"', preview):
            self.post("/comments/edit", **form, agreed=agreed[1])
        return html.unescape(preview)

    def submit(self, path, form_id, **fields):
        """Send a form of a page to wherever it says."""
        action = re.search(rf'action="([^"]*)" id="{form_id}', self.get(path).text)[1]
        return self.post(action, **self.filled(path, form_id) | fields)

    def total(self, id_):
        return re.search(r'id="total"[^>]*>(.*?)/', self.get(f"/student?id={id_}").text)[1]

    def standing(self, id_):
        return re.findall(r'name="decision" value="(.*?)"', self.get(f"/student?id={id_}").text)


def marked_class(room):
    room.moodle = moodle = Moodle(4)
    for id_ in (11, 12, 13):
        moodle.submit(id_, worth(5, tag=id_))
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=RUBRIC)
    return Marker(room.out)
