"""A decision made at the desk lasts until someone who has seen it replaces or withdraws it."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import under, write_tree
from tests.support.classroom import HEADER, Classroom, worth
from tests.support.marker import RUBRIC, Marker, marked_class
from tests.support.moodle import Moodle


@pytest.fixture
def marker(room):
    return marked_class(room)


def on_a_copy(room, name):
    return Marker(
        shutil.copytree(room.out, room.home / f"copy-{len(list(room.home.iterdir()))}"), name
    )


def send_back(marker, room):
    shutil.copytree(marker.desk.folder / "decisions", room.out / "decisions", dirs_exist_ok=True)


def test_withdrawing_a_decision_brings_back_what_it_replaced(marker):
    marker.style("11", 1)
    marker.style("11", 2)
    assert "style set to 1 \u00b7 tutor1" in marker.read("/student?id=11")
    assert "Replaced by tutor1" in marker.read("/student?id=11")
    marker.decide("11", "withdraw", decision=marker.standing("11")[0])
    assert marker.total("11") == "6"
    marker.post("/decide", **marker.filled("/student?id=11", "restore-"))
    assert marker.total("11") == "7"


def test_an_extension_in_the_overrides_outlives_a_longer_one(room):
    moodle = Moodle(1)
    moodle.submit(11, worth(10))
    moodle.people[11].status = "2 days late"
    texts = {
        "rubric": "[late]\npercent_per_day = 10",
        "overrides": HEADER + "11,extension,,,3,,,Ill",
    }
    room.batch(moodle.download(), gradebook=moodle.worksheet(), **texts)
    marker = Marker(room.out)
    marker.decide("11", "extension", value=5, reason="Still ill")
    marker.decide("11", "withdraw", decision=marker.standing("11")[0])
    assert room.again() == 0
    assert (room.scores, room.review("11")) == ({"11": "10"}, "")


def test_two_tutors_on_copies_clash_and_one_choice_settles_it(room, marker):
    marker.style("11", 0)
    tutors = [on_a_copy(room, name) for name in ("tutor1", "tutor2")]
    for value, tutor in enumerate(tutors, 1):
        tutor.style("11", value)
    for tutor in tutors:
        send_back(tutor, room)
    assert '"style set to 1" by tutor1 and "style set to 2"' in marker.read("/")
    assert marker.total("11") == "-"
    marker.post("/decide", **marker.filled("/", "way-11-conflict"))
    assert marker.total("11") == "6"
    marker.submit("/", "undo-")
    assert "These decisions disagree" in marker.read("/")


def test_rows_that_do_not_say_what_they_replace_keep_their_total_and_are_not_released(room, marker):
    room.decide("11,style,1,,,,,First,,2026-04-01 10:00", "tutor1")
    room.decide("11,style,2,,,,,Second,,2026-04-01 11:00", "tutor2")
    room.again(gradebook=room.moodle.worksheet())
    assert room.scores["11"] == "7"
    room.release()
    assert "disagree" in room.said and not (room.out / "releases").exists()


def test_an_old_tab_is_told_what_has_changed_and_overwrites_nothing(room, marker):
    old_tab = marker.form("11", kind="mark", part="style", value="2")
    old_comment = marker.form("11", kind="comment", reason="Tidy")
    Marker(room.out, "tutor2").style("11", 1)
    answer = marker.post("/decide", **old_tab).json
    assert answer["is_stale"] and "tutor2" in answer["message"] and "set to 1" in answer["message"]
    assert marker.post("/decide", **old_comment).status_code == 200
    assert marker.total("11") == "6"


def test_an_old_tab_cannot_settle_an_item_twice(room):
    room.batch({"a/knight1.py": b"MARKS = 3"})
    marker = Marker(room.out)
    form = marker.filled("/", 'way-a-missing[^"]*" class="way Choice')
    marker.post("/decide", **form)
    assert "has been settled" in marker.post("/decide", **form).json["message"]
    assert "This is right: Not handed in: knight2.py" in marker.read("/student?id=a")


def test_a_tab_has_seen_its_own_saves_but_an_overtaken_one_is_refused(marker):
    form = marker.form("11", kind="mark", part="style", tab="one")
    for turn, value, status in ((1, 0, 200), (3, 2, 200), (2, 1, 409)):
        assert marker.post("/decide", **form, turn=turn, value=value).status_code == status
    assert marker.total("11") == "7"


@pytest.mark.parametrize("has_been_run", [True, False])
def test_a_decision_that_goes_from_its_file_raises_an_item(room, marker, has_been_run):
    marker.style("11", 1)
    (path,) = room.out.glob("decisions/*")
    earlier = path.read_bytes()
    marker.style("11", 2)
    whole = path.read_bytes()
    if has_been_run:
        room.again()
        marker = Marker(room.out)
    path.write_bytes(earlier)
    assert "has gone from decisions/tutor1" in marker.read("/") and "style set to 2" in marker.read(
        "/"
    )
    marker.post("/release/update")
    room.release()
    assert "has gone" in room.said and not (room.out / "releases").exists()
    path.write_bytes(whole)
    room.again()
    assert (room.scores["11"], room.review("11")) == ("7", "")


STEPS = st.tuples(st.sampled_from([0, 1]), st.sampled_from([0, 1, 2, "withdraw", "sync"]))


@settings(max_examples=20)
@given(st.lists(STEPS, min_size=4, max_size=10))
def test_two_machines_under_one_name_lose_nothing_and_clash_when_they_should(
    tmp_path_factory, steps
):
    """Each mark overrules those on its own machine. The drive gives each file its newest copy."""
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        marked_class(room)
        machines = [on_a_copy(room, "tutor1") for _ in range(2)]
        marks, withdrawn = [[], []], [set(), set()]  # a mark is its id, its value and those it saw

        def left(n):
            live = [mark for mark in marks[n] if mark[0] not in withdrawn[n]]
            return [(id_, value) for id_, value, _ in live if not any(id_ in m[2] for m in live)]

        def sync():
            paths = [path for each in machines for path in each.desk.folder.glob("decisions/*")]
            newest = {p.name: p.read_bytes() for p in sorted(paths, key=lambda p: p.stat().st_size)}
            for each in machines:
                write_tree(each.desk.folder / "decisions", newest)
            marks[:] = [list(dict.fromkeys(marks[0] + marks[1])) for _ in range(2)]
            withdrawn[:] = [withdrawn[0] | withdrawn[1] for _ in range(2)]

        for n, step in [*steps, (0, "sync")]:
            marker = machines[n]
            if step == "sync":
                sync()
            elif step == "withdraw":
                for id_ in marker.standing("11"):
                    marker.decide("11", "withdraw", decision=id_)
                    withdrawn[n].add(id_)
            elif {value for _, value in left(n)} != {step}:
                saw = tuple(mark[0] for mark in marks[n] if mark[0] not in withdrawn[n])
                marker.style("11", step)
                marks[n].append((marker.standing("11")[0], step, saw))
            values = {value for _, value in left(n)}
            assert marker.total("11") == (str(5 + min(values)) if len(values) == 1 else "-")
            assert ("disagree" in marker.read("/")) == (len(values) > 1)


# A decision about a mistake

WRONG = "/mistake?name=wrong answer"


def credit(marker, percent, leaving_out=()):
    form = marker.filled(WRONG, "mark-rule") | {"percent": percent, "reason": "Nearly"}
    form["student"] = [id_ for id_ in form["student"] if id_ not in leaving_out]
    return marker.post("/mistake", **form)


def test_a_rule_about_a_mistake_reaches_a_straggler_and_is_edited_and_undone_as_one(room):
    files = {path: data for id_ in "abcd" for path, data in under(f"{id_}/", worth(9, id_)).items()}
    room.batch(files, overrides=HEADER + "c,3c,,0,,,,Checked")
    marker = Marker(room.out)
    credit(marker, 50, leaving_out="d")
    room.batch(under("e/", worth(9, "e")), "--add")
    assert room.scores == {"a": "9.5", "b": "9.5", "c": "9", "d": "9", "e": "9.5"}
    assert room.history("a")[-1] == ("9", "9.5", "decision")
    credit(marker, 75)
    assert list(map(marker.total, "abcde")) == ["9.75", "9.75", "9", "9", "9.75"]
    said = marker.read(WRONG)
    assert said.count("Changed by this rule") == 3
    assert "lowered or confirmed that mark" in said and "they are an exception" in said
    marker.post("/mistake", **marker.filled(WRONG, "mark-rule"), undo="undo")
    assert list(map(marker.total, "abcde")) == ["9"] * 5


def test_a_comment_on_a_mistake_is_a_rule_too_and_a_students_own_is_not(room):
    room.batch(under("a/", worth(9)))
    marker = Marker(room.out)
    marker.decide("a", "comment", reason="Their own")
    marker.post("/mistake", **marker.filled(WRONG, "comment-rule") | {"comment": "Look again"})
    assert "Their own" not in marker.read(WRONG)
    room.batch(under("b/", worth(9, "b")), "--add")
    assert all("Look again" in room.text(f"reports/{id_}.html") for id_ in "ab")


def test_two_rules_for_one_mistake_clash_for_everyone_who_makes_it(room):
    room.batch(under("a/", worth(9)) | under("b/", worth(10)))
    tutors = [on_a_copy(room, name) for name in ("tutor1", "tutor2")]
    for percent, tutor in zip((50, 75), tutors, strict=True):
        credit(tutor, percent)
        send_back(tutor, room)
    room.again()
    assert room.scores == {"a": "", "b": "10"}
    room.settle("a", "75%")
    room.again()
    assert room.scores == {"a": "9.75", "b": "10"}


# Comments


def costed(marker, id_, **fields):
    return marker.decide(id_, "comment", reason="Long lines", cost="0,5", part="style", **fields)


def test_a_comments_cost_comes_off_the_mark_by_hand_once(room, marker):
    costed(marker, "11", file="knight1.py", line=1)
    costed(marker, "11")
    marker.style("12", 1)
    costed(Marker(room.out, "tutor2"), "12")
    assert [marker.total("11"), marker.total("12")] == ["6.5", "5.5"]
    assert marker.read("/comments").count("Given to") == 1
    room.again(gradebook=room.moodle.worksheet())
    report = room.text("reports/12.html")
    assert "Cost 0.5 marks for style" in report and "Marked by hand" not in report
    room.send()
    assert "style 0.5/2; Comment (style -0.5): Long lines" in room.sent("upload.csv")


def test_editing_a_shared_comment_is_previewed_and_goes_through_the_gate(room, marker):
    costed(marker, "11")
    room.release()
    room.follow_the_steps(room.moodle)
    costed(marker, "12")
    edit = {"words": "Far too long", "cost": 2, "part": "style"}
    marker.submit("/comments", "change-", **edit)
    assert marker.total("11") == "6.5"
    said = marker.edit_shared(**edit)
    assert said.count("6.5/12 \u2192 5/12") == 2 and said.count("will wait for approval") == 1
    room.release(gradebook=room.moodle.worksheet())
    assert "made or withdrew a decision: 11 (Sample A): 6.5/12 -> 5/12" in room.said
    assert "Far too long" in room.text("releases/2/reports/12.html")


def test_a_shared_comment_whose_cost_is_not_in_the_folder_holds_the_upload(room, marker):
    costed(marker, "11")
    (first,) = room.out.glob("decisions/*")
    tutor = Marker(room.out, "tutor2")
    tutor.style("12", 2)
    costed(tutor, "12")
    first.unlink()
    room.again(gradebook=room.moodle.worksheet())
    assert "its cost is not known" in room.review("12") and "12" not in room.send()


def test_a_comment_keeps_its_lines_and_can_be_edited(room, marker):
    marker.decide("11", "comment", reason="=One\r\n=Two")
    form = marker.filled("/student?id=11", "edit-form-")
    marker.post("/decide", **form, reason="=One\n=Three")
    room.again()
    assert len(marker.standing("11")) == 1
    assert "=One\n=Three" in room.text("reports/11.html") and "Two" not in room.text(
        "reports/11.html"
    )


# What the pages show


def test_anonymous_marking_shows_no_name_and_changes_no_report(room, marker):
    room.moodle.type_in(12, grade=40)
    for id_ in ("11", "12"):
        marker.style(id_, 1)
    room.again(gradebook=room.moodle.worksheet())
    report = room.text("reports/11.html")
    room.again(rubric=RUBRIC.replace("[course]", "[course]\nanonymous = true"))
    assert room.text("reports/11.html") == report
    assert "entered for 12" in marker.read("/")
    for path in ("/", "/students", "/student?id=12", "/student?id=14", "/mistakes", WRONG):
        assert "sample" not in marker.get(path).text.lower(), path
    assert "Sample A" in marker.read("/release")


def test_the_lms_is_right_raises_no_item_about_the_marks_before_it(room, marker):
    marker.style("11", 1)
    marker.decide("11", "mark", part="1a", value=1, reason="On appeal")
    room.moodle.type_in(11, grade=25)
    room.again(gradebook=room.moodle.worksheet())
    marker.post("/decide", **marker.filled("/", "way-11-grade"))
    assert marker.total("11") == "3"
    assert "Nothing is left to settle" in marker.read("/")


@pytest.mark.parametrize("name", ["work.rar", "work.zip"])
def test_an_archive_that_cannot_be_opened_is_kept_and_linked_to(room, name):
    room.batch({f"a/{name}": b"Rar!\x1a\x07 their only work"} | under("b/", worth(5)))
    marker = Marker(room.out)
    assert room.files()[f"unread/a/{name}"] == marker.get(f"/unread?id=a&name={name}").data
    assert f'href="unread/a/{name}"' in room.text("index.html")
    assert f"name={name}" in marker.get("/").text
    room.decide("a,total,4,,,,,Read by hand")
    room.again()
    room.batch({f"a/{name}": b"Rar!\x1a\x07 other work"}, "--add")
    assert "work has changed" in room.review("a")
