"""`grader totals`."""

import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from grader.cli.main import main
from grader.exam_board.matching import examinees
from grader.exam_board.results import MarkStatus, PartResult
from grader.lms.system import Identity
from tests.support import under
from tests.support.classroom import Classroom, worth
from tests.support.marker import Marker
from tests.support.moodle import Moodle
from tests.support.services.lecturer import Lecturer
from tests.support.services.moodle import MoodleService

PART_1, PART_2 = '["1a", "1b", "1c"]', '["2a", "2b", "3a", "3b", "3c"]'


def sitting(tmp_path, monkeypatch, name, tasks, marks, first_id, extra=""):
    """A folder for students A, B and so on, whom Moodle numbers from `first_id`, backwards."""
    room, moodle = Classroom(tmp_path / name, monkeypatch), Moodle(0)
    room.out, room.moodle = tmp_path / name / name, moodle
    for n, (letter, mark) in enumerate(marks.items()):
        moodle.enrol(first_id - n, f"Sample {letter}")
        if mark is not None:
            moodle.submit(first_id - n, worth(mark, letter))
    rubric = f"[course]\ntasks = {tasks}\n{extra}"
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=rubric)
    return room


def released(room):
    room.send(gradebook=room.moodle.worksheet())
    room.follow_the_steps(room.moodle)
    room.again(gradebook=room.moodle.worksheet())
    return room


def totals(tmp_path, *args):
    status = main(["totals", *map(str, args), "--out", str(tmp_path / "totals.csv")])
    text = (tmp_path / "totals.csv").read_bytes().decode("utf-8-sig") if status < 2 else ""
    return status, list(csv.DictReader(io.StringIO(text)))


def by_letter(rows, *columns):
    return {row["name"][-1]: tuple(row[each] for each in columns) for row in rows}


def test_parts_are_added_by_email_address_and_a_resit_replaces_its_part(tmp_path, monkeypatch):
    one = released(
        sitting(tmp_path, monkeypatch, "one", PART_1, {"A": 10, "B": 0, "C": None, "D": 10}, 14)
    )
    two = released(
        sitting(tmp_path, monkeypatch, "two", PART_2, {"D": None, "C": None, "B": 0, "A": 10}, 14)
    )
    marks = {"A": None, "B": 10, "C": None, "D": None}
    again = released(sitting(tmp_path, monkeypatch, "again", PART_2, marks, 30, "cap = 3"))
    before = [room.files() for room in (one, two, again)]
    status, rows = totals(tmp_path, one.out, two.out, "--resit", again.out)
    assert status == 0 and rows[0]["email"] == "samplea@example.edu"
    assert by_letter(rows, "one mark", "two mark", "again mark", "total", "out_of", "status") == {
        "A": ("4", "6", "", "10", "10", "released"),
        "B": ("0", "0", "3", "3", "10", "released"),
        "C": ("", "", "", "", "10", "absent"),
        "D": ("4", "", "", "4", "10", "absent (two)"),
    }
    assert [room.files() for room in (one, two, again)] == before


def test_each_status(tmp_path, monkeypatch):
    marks = {"A": 10, "B": 10, "C": 10, "D": 10, "E": None, "F": 10}
    room = sitting(tmp_path, monkeypatch, "one", PART_1, marks, 16)
    room.decide("15,hold,,,,,,With the panel")
    released(room)
    for id_ in (14, 13, 12):
        room.moodle.type_in(id_, grade=25)
    room.again(gradebook=room.moodle.worksheet())
    room.settle("14", "alone, and send no report")
    room.decide("11,1a,0,,,,,Copied")
    status, rows = totals(tmp_path, room.out)
    found = by_letter(rows, "total", "status")
    assert status == 1 and found["A"] == ("4", "released")
    assert found["B"] == ("4", "waiting: This mark is on hold.")
    both = "changed in the LMS: Moodle has 1 (its grade is 25.00), and the grader gives "
    assert found["C"] == ("1", f"{both}4. Moodle's stands.")
    assert found["D"][0] == "" and found["D"][1].startswith(f"{both}4. It waits for a person")
    assert found["E"] == ("1", f"{both}no mark. Moodle's stands.")
    assert found["F"][1].startswith("waiting") and "4/4 -> 3/4" in found["F"][1]


def test_whoever_cannot_be_matched_is_listed_and_has_no_total(tmp_path, monkeypatch, capsys):
    one = sitting(tmp_path, monkeypatch, "one", PART_1, {"A": 10, "B": 10}, 12)
    two = sitting(tmp_path, monkeypatch, "two", PART_2, {"A": 10, "B": 10}, 12)
    two.again(gradebook=two.moodle.worksheet().replace("sampleb@", "namesake@"))
    status, rows = totals(tmp_path, one.out, two.out)
    assert status == 1 and [row["total"] for row in rows] == ["10", "", ""]
    assert all(row["status"].startswith("not matched") for row in rows[1:])
    assert "could not be matched, so they have no total (2)" in capsys.readouterr().out


def test_files_and_a_connection_know_the_same_people(tmp_path, monkeypatch):
    site = MoodleService(2)
    try:
        room = Lecturer(tmp_path / "first", monkeypatch, site)
        room.hand_in(5, 6)
        room.fetch()
        room.send_marks()
    finally:
        site.close()
    _, rows = totals(tmp_path, room.out)
    assert [(row["total"], row["status"]) for row in rows] == [("5", "released"), ("6", "released")]
    other = Classroom(tmp_path / "second", monkeypatch)
    lines = [f"{row['name']},{n},{row['email'].upper()}," for n, row in enumerate(rows, 1)]
    export = "Student,ID,Email,Knights (3)\nPoints Possible,,,10\n" + "\n".join(lines)
    other.batch(under("sample_2_9_", worth(3)), gradebook=export)
    _, rows = totals(tmp_path, room.out, other.out)
    assert [(row["total"], row["second/results mark"]) for row in rows] == [("5", ""), ("9", "3")]


def test_it_opens_in_excel_and_text_stays_text(room, tmp_path):
    export = "Student,ID,SIS User ID,Knights (3)\nPoints Possible,,,10\n"
    export += '"=Sample, Zo\u00eb",1,00123,\nSample B,2,"1""&A1&""",'
    room.batch(under("sample_1_9_", worth(3)), gradebook=export)
    _, rows = totals(tmp_path, room.out)
    assert (tmp_path / "totals.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [(row["name"], row["id_number"]) for row in rows] == [
        ("'=Sample, Zo\u00eb", '="00123"'),
        ("Sample B", '1"&A1&"'),
    ]


def test_what_cannot_be_meant_is_refused_and_nothing_is_written_over(tmp_path, monkeypatch, capsys):
    one = sitting(tmp_path, monkeypatch, "one", PART_1, {"A": 10}, 11)
    some = sitting(tmp_path, monkeypatch, "some", '["1a"]', {"A": 10}, 11)
    for args, words in (
        ([one.out, one.out], "named twice"),
        ([one.out, "--resit", some.out], "replaces whole parts"),
        ([tmp_path], "holds no results"),
    ):
        assert totals(tmp_path, *args)[0] == 2 and words in capsys.readouterr().err
    assert totals(tmp_path, one.out) == totals(tmp_path, one.out)
    assert main(["totals", str(one.out), "--out", str(one.out / "grades.csv")]) == 2
    assert one.scores == {"11": "4"}


def test_the_desk_gives_the_same_table(tmp_path, monkeypatch):
    one = sitting(tmp_path, monkeypatch, "one", PART_1, {"A": 10}, 11)
    two = sitting(tmp_path, monkeypatch, "two", PART_2, {"A": 10}, 21)
    totals(tmp_path, one.out, two.out)
    marker, query = Marker(one.out), {"folder": str(two.out), "role": "part"}
    assert "4/4" in marker.read("/totals")
    assert (
        marker.get("/totals.csv", query_string=query).data == (tmp_path / "totals.csv").read_bytes()
    )


SHOWN = st.lists(st.booleans(), min_size=3, max_size=3)


@given(st.lists(st.lists(st.none() | SHOWN, min_size=3, max_size=3), max_size=5))
def test_results_are_joined_only_for_one_person_and_nobody_is_lost(people):
    """Each folder shows some of a person's ids. One's id number is the next one's login."""
    folders, owner = {name: [] for name in "abc"}, {}
    for n, in_each in enumerate(people):
        for name, shown in zip(folders, in_each, strict=True):
            if shown:
                ids = (f"{n}", f"{n + 1}", f"s{n}@example.edu")
                identity = Identity(
                    *(text * is_there for text, is_there in zip(ids, shown, strict=True))
                )
                result = PartResult(
                    name="Sample", identity=identity, own_id=None, progress=MarkStatus.ABSENT
                )
                folders[name].append(result)
                owner[result] = n
    found = [list(each.results.values()) for each in examinees(folders)]
    assert sorted(map(id, (result for own in found for result in own))) == sorted(map(id, owner))
    assert all(len({owner[result] for result in own}) == 1 for own in found)
    for one in owner:
        (together,) = (own for own in found if one in own)
        for other in owner:
            shares_an_id = any(
                a and a == b for a, b in zip(one.identity, other.identity, strict=True)
            )
            assert other in together or not shares_an_id
