"""The shared comments as a rubric, appeals, extensions, and what a button says that it will do."""

import html
import io
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import under
from tests.support.classroom import Classroom, worth
from tests.support.marker import Marker, marked_class
from tests.support.moodle import Moodle


@pytest.fixture
def marker(room):
    return marked_class(room)


def share(marker, words="Long lines", cost=0.25):
    marker.submit("/comments", "add", words=words, cost=cost, part="style")


def keys(marker, id_="11"):
    """Each shared comment's key and words, and whether it is ticked."""
    page = marker.get(f"/student?id={id_}").text
    found = re.findall(r'( checked)?><kbd>(s\d+)</kbd><span class="words">(.*?)<', page)
    return [(key, words, bool(checked)) for checked, key, words in found]


def test_a_prepared_comment_is_ticked_and_unticked_and_keeps_its_key(marker):
    for words in ("One", "Two", "Three", "Two"):
        share(marker, words)
    marker.submit("/comments", "remove-")
    for _ in range(2):
        marker.tick("11")
    assert keys(marker) == [("s2", "Two", True), ("s3", "Three", False)]
    assert (marker.total("11"), keys(marker, "12")[0][2]) == ("6.75", False)
    assert "Given to 1 student" in marker.read("/comments")
    assert "Sample A" in marker.read("/comments") and "Sample B" not in marker.read("/comments")
    marker.decide("11", "comment", reason="Two", cost=0.25, part="style", file="knight1.py", line=1)
    marker.tick("11", is_given=False)
    assert (marker.total("11"), marker.standing("11")) == ("-", [])


def test_a_comment_that_was_edited_unseen_is_not_given(room, marker):
    share(marker)
    form = marker.filled("/student?id=11", "tick-")
    Marker(room.out, "tutor2").edit_shared(words="Long lines", cost=2, part="style")
    answer = marker.post("/decide", **form, given="on").json
    assert answer["is_stale"] and "tutor2" in answer["message"] and "style -2" in answer["message"]
    marker.tick("11")
    assert marker.total("11") == "5"


def test_an_edit_is_previewed_again_if_someone_else_has_been_given_the_comment(room, marker):
    share(marker)
    marker.tick("11")
    form = marker.filled("/comments", "change-") | {"words": "Worse", "cost": 1, "part": "style"}
    preview = marker.post("/comments/edit", **form).json["preview"]
    Marker(room.out, "tutor2").tick("12")
    agreed = re.search(r'name="agreed" value="(.*?)"', preview)[1]
    assert "for 2 students" in marker.post("/comments/edit", **form, agreed=agreed).json["preview"]
    assert marker.total("12") == "6.75"


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([0, 1, 1.5, 2, "withdraw", "first", "last"]), min_size=5, max_size=12)
)
def test_one_person_never_clashes_with_themselves(tmp_path_factory, steps):
    with pytest.MonkeyPatch.context() as patch:
        marker = marked_class(Classroom(tmp_path_factory.mktemp("class"), patch))
        for step in [1, 2, "withdraw", 1.5, "first", *steps]:
            page, wanted = marker.get("/student?id=11").text, None
            past = re.findall(r"(?s)<s>style set to ([\d.]+)</s>((?:(?!<s>).)*)", page)
            can_return = [(mark, rest) for mark, rest in past if 'name="withdrawal"' in rest]
            if step == "withdraw":
                for id_ in marker.standing("11"):
                    marker.decide("11", "withdraw", decision=id_)
            elif step in ("first", "last") and can_return:
                wanted, rest = can_return[0 if step == "first" else -1]
                withdrawal = re.search(r'name="withdrawal" value="(.*?)"', rest)[1]
                marker.decide("11", "restore", withdrawal=withdrawal)
            elif step not in ("first", "last"):
                marker.style("11", wanted := step)
            assert "disagree" not in marker.read("/")
            assert wanted is None or float(marker.total("11")) == 5 + float(wanted)


@pytest.mark.parametrize("total_first", [True, False])
@pytest.mark.parametrize("by_a_tick", [True, False])
def test_a_total_and_marks_that_were_given_without_sight_clash(
    room, marker, total_first, by_a_tick
):
    share(marker, cost=1)
    tutor = Marker(shutil.copytree(room.out, room.home / "copy"), "tutor2")
    acts = [
        lambda: marker.decide("11", "mark", part="total", value=3, reason="By the panel"),
        lambda: tutor.tick("11") if by_a_tick else tutor.style("11", 1),
    ]
    for act in acts if total_first else reversed(acts):
        act()
    for path in tutor.desk.folder.glob("decisions/tutor2*"):
        shutil.copy(path, room.out / "decisions")
    room.again()
    assert room.scores["11"] == "" and "without sight of each other" in room.review("11")
    room.settle("11", "Keep the total" if total_first else "Keep the marks")
    room.again()
    assert (room.scores["11"], room.review("11")) == ("3" if total_first else "6", "")


def test_a_total_that_is_set_in_sight_of_the_marks_is_no_clash(room, marker):
    share(marker)
    marker.tick("11")
    marker.style("11", 1)
    Marker(room.out, "tutor2").decide("11", "mark", part="total", value=3, reason="By the panel")
    room.again()
    assert (room.scores["11"], room.review("11")) == ("3", "")


def credit(marker, percent):
    marker.submit("/mistake?name=wrong answer", "mark-rule", percent=percent, reason="Nearly")


def test_nobody_keeps_less_for_having_appealed(room):
    room.batch({p: data for id_ in "abcde" for p, data in under(f"{id_}/", worth(9, id_)).items()})
    marker = Marker(room.out)
    marker.decide("a", "mark", part="3c", value=0.5, reason="On appeal")
    marker.decide("b", "mark", part="3c", value=0, reason="Copied")
    marker.decide("c", "mark", part="total", value=9.5, reason="On appeal")
    marker.decide("d", "mark", part="3c", value=0.9, reason="On appeal")
    credit(marker, 75)
    marker.decide("e", "mark", part="3c", value=0.25, reason="Worse than the others")
    credit(marker, 80)
    room.again()
    assert room.scores == {"a": "9.8", "b": "9", "c": "9.5", "d": "9.9", "e": "9.25"}
    assert "set to 0.5" not in room.text("reports/a.html")
    assert [id_ for id_ in "abcde" if room.review(id_)] == ["c"]
    assert "would now give them 9.8" in room.review("c")


def test_a_mark_that_is_set_on_appeal_is_the_mark(room, marker):
    share(marker)
    marker.tick("11")
    marker.decide("11", "mark", part="style", value=2, reason="On appeal")
    report = marker.read("/report?id=11")
    assert marker.total("11") == "7" and "1.75" not in report and "Cost 0.25" not in report
    marker.decide("11", "comment", reason="Later", cost=0.5, part="style")
    assert "style set to 2, before the cost of comments" in marker.read("/report?id=11")
    assert marker.total("11") == "6.5"


def test_a_bare_mark_is_in_no_report_or_overview(room, marker):
    marker.style("11", 2)
    room.again(gradebook=room.moodle.worksheet())
    room.send()
    texts = [room.text("index.html"), room.text("reports/11.html"), room.sent("upload.csv")]
    assert not any("Marked by hand" in text or "style set to" in text for text in texts)
    assert "style 2/2" in room.sent("upload.csv")


def test_the_report_at_the_desk_is_the_one_that_is_sent(room, marker):
    marker.style("11", 1)
    marker.decide("11", "comment", reason="Tidy", file="knight1.py", line=1)
    room.send(gradebook=room.moodle.worksheet())
    sent = room.sent("reports/11.html").partition("<body>")[2]
    assert marker.get("/report?id=11").text.partition("<body>")[2] == sent


@pytest.fixture
def archive(room):
    moodle = Moodle(1)
    moodle.submit(11, {"work.rar": b"Rar!\x1a\x07 their only work"})
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    return Marker(room.out)


def test_a_total_for_work_that_could_not_be_opened_is_sent_with_no_failures(room, archive):
    archive.decide("11", "mark", part="total", value=4, reason="Read by hand")
    room.send()
    for text in (archive.read("/report?id=11"), room.sent("upload.csv")):
        assert "Read by hand" in text and "failed" not in text and "could not be run" not in text


def test_unpacked_files_are_dropped_in(room, archive):
    form = re.search(r'id="(way-[^"]*)" class="way AskFiles"', archive.get("/").text)[1]
    refused = archive.submit("/", form, files=(io.BytesIO(b"Hello"), "notes.txt"))
    assert "None of these is named like knight1.py" in refused.json["message"]
    files = [(io.BytesIO(data or b"\n"), name.upper()) for name, data in worth(7).items()]
    archive.submit("/", form, files=files)
    room.again()
    assert (room.scores, room.review("11")) == ({"11": "7"}, "")
    archive.submit("/", "undo-")
    assert archive.total("11") == "-"


def buttons(marker, path):
    found = re.findall(
        r'<button class="(gives|costs|neither)">(.*?)</button>', marker.get(path).text
    )
    return {html.unescape(re.sub(r"<[^>]*>", "", label)): style for style, label in found}


def test_a_button_says_what_it_will_do_and_items_of_one_kind_are_settled_together(room, marker):
    for id_ in (11, 12, 13):
        marker.style(str(id_), 1)
        room.moodle.type_in(id_, grade=25)
    room.again(gradebook=room.moodle.worksheet())
    found = buttons(marker, "/student?id=11")
    assert found["Moodle is right: set the total to 3 total 3/12"] == "costs"
    assert found["The grader is right: send 50.00 total 6/12"] == "gives"
    form = marker.filled("/", "settle-grade")
    assert len(form["tick"]) == 3 and form["label"] == [
        "Moodle is right: set each total to match it"
    ]
    marker.post("/settle-together", **form | {"tick": form["tick"][:2]})
    assert list(map(marker.total, ("11", "12", "13"))) == ["3", "3", "6"]
    assert buttons(marker, "/student?id=11")["Withdraw total 6/12"] == "gives"
    marker.submit("/", "undo-")
    assert list(map(marker.total, ("11", "12", "13"))) == ["6"] * 3
    marker.decide("13", "mark", part="total", value=3, reason="As entered")
    assert marker.post("/settle-together", **form).status_code == 409
    assert marker.total("11") == "6"


def test_the_tabs_show_the_current_page_and_the_counts(marker):
    def tabs(path):
        nav = re.search(r"(?s)<nav.*</nav>", marker.get(path).text)[0]
        return " ".join(re.sub(r"<[^>]*>", "", nav.replace('aria-current="page">', ">*")).split())

    assert tabs("/").startswith("*To do Mark 2 Everyone 4 Mistakes 1 Comments Extensions Release T")
    marker.style("11", 1)
    marker.decide("12", "hold", note="With the panel")
    assert tabs("/student?id=11").startswith("To do 1 *Mark 1 ") and "Release 1" in tabs("/")


@pytest.mark.parametrize("due", ["[course]\ndue = 2026-03-09T16:00:00\n", ""])
def test_several_students_are_given_an_extension_by_date(room, due):
    moodle = Moodle(3)
    for id_, person in moodle.people.items():
        moodle.submit(id_, worth(10, id_))
        person.submitted = person.submitted.replace(2026, 3, 11, 18, 0)
        person.status = "2 days 2 hours late"
    rubric = f"{due}[late]\npercent_per_day = 10"
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=rubric)
    marker, form = Marker(room.out), {"student": ["11", "12"], "reason": "Strike", "time": "16:00"}
    assert marker.post("/extensions", **form, date="2026-03-11", value=1).status_code == 400
    marker.post("/extensions", **form, date="2026-03-11")
    marker.decide("12", "extension", date="2026-03-11", time="18:00", reason="Ill")
    room.again()
    assert room.scores == {"11": "9", "12": "10", "13": "7"}
    assert "Extension until 11 March 2026, 16:00: Strike" in marker.read("/extensions")
    if due:  # the date stays where it is when the class's deadline moves
        room.again(rubric=rubric.replace("09T", "10T"))
        assert room.scores == {"11": "9", "12": "10", "13": "8"}
