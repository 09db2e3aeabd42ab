"""Each mark reaches its owner's row, and nothing that someone else entered is lost."""

import csv
import io
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import THOROUGH, under, zip_of
from tests.support.classroom import Classroom, worth
from tests.support.exports import CANVAS, HEADERS, INDIVIDUAL, ONE, TWO


def test_moodle_gets_a_scaled_grade_and_an_escaped_comment(room):
    decision = "student,task,adjustment,reason\none@example.edu,total,-1,<b> & co"
    room.batch(under(ONE, worth(10)), gradebook=INDIVIDUAL, overrides=decision)
    room.send()
    comment = "Mark: 9/10; Total adjusted: &lt;b&gt; &amp; co (-1)"
    header, one, *_ = INDIVIDUAL.splitlines()
    filled = one.replace("late,,50.00,Yes,", f"late,45.00,50.00,Yes,{comment}")
    assert room.sent("upload.csv").splitlines() == [header, filled]
    assert "it fills 1 blank grade." in room.said


def test_a_tutors_grade_is_kept_unless_it_is_to_be_replaced(room):
    room.batch(under(ONE, worth(1)) | under(TWO, worth(2)), gradebook=INDIVIDUAL)
    assert room.send() == {"11": "5.00"}
    assert 'has the grade 3.00 and the comment "A tutor\'s words"' in room.review("12")
    room.release("--cancel")
    room.batch(None, "--replace-grades", gradebook=INDIVIDUAL)
    assert room.send() == {"11": "5.00", "12": "10.00"}
    assert room.review("12") == ""
    assert "A tutor's words" in room.said


def test_drafts_and_locked_grades_are_flagged(room):
    book = INDIVIDUAL.replace("Submitted - 2 hours late", "Draft (not submitted)")
    book = book.replace("3.00,50.00,Yes", ",50.00,No")
    room.batch(under(ONE, worth(1)) | under(TWO, worth(2)), "--replace-grades", gradebook=book)
    assert "draft" in room.review("11")
    assert "locked" in room.review("12")
    assert room.send() == {}


def test_with_no_match_there_is_no_upload(room):
    assert room.batch(under("stranger/", worth(1)), gradebook=INDIVIDUAL) == 1
    assert "no grade can be released" in room.said
    assert room.send() == {}


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_canvas_gets_this_assignment_alone(room, delimiter):
    files = under("sampleone_11_501_", worth(8)) | under("sampletwo_12_502_", worth(8))
    room.batch(files, gradebook=CANVAS.replace(";", delimiter))
    room.send()
    rows = list(
        csv.reader(io.StringIO(room.sent("upload.csv")), delimiter=";" if delimiter == ";" else ",")
    )
    assert rows[0] == ["Student", "ID", "SIS Login ID", "Section", "Knight's Tour (2)"]
    assert [row[4] for row in rows[1:]] == ["Manual Posting", "20,00", "16,00"]
    assert "`Knight's Tour (2)`" in room.said
    assert room.table("grades.csv")[0]["name"] == "Sample, One"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CANVAS.replace("Knight's Tour", "Quiz"), "--column"),
        (
            CANVAS.replace("Knight's Tour", "CW7").replace("Essay", "Knight's Tour Part 1"),
            "CW7 (2) (empty)",
        ),
        ("Student,ID,Section,Essay (1)\nPoints Possible,,,10\nA,11,,9.5", "--column"),
        (CANVAS.replace("Points Possible", ""), "Points Possible"),
        (INDIVIDUAL.replace("50.00", "Pass"), "scale"),
        ("a,b\n1,2", "no header row"),
    ],
)
def test_an_unusable_or_unclear_gradebook_is_explained(room, text, words):
    assert room.batch(under("one/", worth(1)), gradebook=text) == 2
    assert words in room.said
    assert not room.out.exists()


def test_canvas_gets_each_students_own_files_back_with_comments(room):
    files = {
        "group_7_11_501_knight1-1.py": worth(1)["knight1.py"],
        "sampletwo_LATE_12_502_w.zip": zip_of(worth(2)),
    }
    room.batch(files, "--seed", 987654321, gradebook=CANVAS.replace("EX", ""))
    room.settle("11", "This is right")
    room.send()
    assert list(room.feedback()) == ["group_11_501_knight1-1.py", "sampletwo_12_502_w.zip"]
    own, zipped = room.feedback().values()
    assert own.startswith(b"# Mark: 1/10\n")
    assert own.endswith(b"\n" + worth(1)["knight1.py"])
    assert zipfile.ZipFile(io.BytesIO(zipped)).read("knight2.py").startswith(b"# Mark: 2/10\n")
    assert "987654321" in room.text("reports/11.json")
    assert "987654321" not in room.text("reports/11.html") + own.decode()


def test_a_folder_added_to_a_download_matches_by_email_and_never_merges(room):
    files = under(ONE, worth(1)) | under("three@example.edu/", worth(2))
    room.batch(files, gradebook=INDIVIDUAL)
    assert room.send() == {"11": "5.00", "13": "10.00"}
    room.release("--cancel")
    room.batch(files | under("11/", worth(4)), gradebook=INDIVIDUAL)
    assert len(room.scores) == 3
    assert room.send() == {"13": "10.00"}
    assert "another hand-in also belongs to Sample One" in room.review("11")


# Generated classes. Numbers are few, so that ids of different kinds collide.

NAMES = ["Ann Sample", "Zoë O'Sample", "样本", "Sample 2", "A_B Sample-C", "Ann Sample", "Team 1"]
TEAMS = ["Team 1", "Team 11", "Lab 1/2", "Lab 12", "Mon 10:00", "Euler's & co", "7", "Ann Sample"]
PREFIXES = {
    "moodle": lambda p: f"{in_a_zip(p['name'])}_{p['id']}_assignsubmission_file/",
    "moodle blind": lambda p: f"Participant_{p['id']}_assignsubmission_file_",
    "moodle, two numbers": lambda p: (
        f"{in_a_zip(p['name'])}_{p['id'] + 1}_{p['id']}_assignsubmission_file_/"
    ),
    "moodle teams": lambda p: (
        f"{in_a_zip(p['team'])}_{TEAMS.index(p['team']) + 1}_assignsubmission_file/"
    ),
    "canvas": lambda p: f"{re.sub(r'[^0-9a-z_ë]', '', p['name'].lower())}_{p['id']}_88{p['id']}_",
    "canvas groups": lambda p: f"group_{p['id'] + 1}_{p['id']}_88{p['id']}_",
    "blackboard": lambda p: f"CW_2_u_{p['id']}_Versuch_2026-03-09-16-05-31_",
    "brightspace": lambda p: f"{p['id'] + 1}-9 - {p['name']} - Mar 9, 2026 405 PM/",
    "folders": lambda p: f"u_{p['id']}/",
}
PEOPLE = st.lists(
    st.fixed_dictionaries(
        {
            "id": st.integers(1, 8),
            "name": st.sampled_from(NAMES),
            "team": st.sampled_from(TEAMS),
            "hands_in": st.sampled_from([True, True, False]),
            "tutors_grade": st.sampled_from(["", "", "", "0.50"]),
        }
    ),
    min_size=2,
    max_size=6,
    unique_by=lambda person: person["id"],
).filter(lambda people: people[0]["hands_in"])


def in_a_zip(name):
    return re.sub(r"[':/&]", "", name).replace("_", " ")


def gradebook_of(people, layout, language):
    """Its rows, and the number of its grade column."""
    if "canvas" in layout:
        rows = [[p["name"], p["id"], f"u_{p['id']}", "A", p["tutors_grade"]] for p in people]
        header = ["Student", "ID", "SIS Login ID", "Section", "Knights (1)"]
        return [header, ["Points Possible", "", "", "", "10"], *rows], 4
    teams = [(p["team"] if "teams" in layout else "") for p in people]
    rows = [
        [
            f"Participant {p['id']}",
            p["name"],
            f"u_{p['id']}@example.edu",
            "-",
            team,
            p["tutors_grade"],
            "10",
        ]
        for p, team in zip(people, teams, strict=True)
    ]
    return [HEADERS[language].split(","), *rows], 5


@settings(max_examples=150 if THOROUGH else 50)
@given(PEOPLE, st.sampled_from(sorted(PREFIXES)), st.sampled_from(sorted(HEADERS)))
def test_each_mark_lands_in_its_owners_row_or_is_reported(
    tmp_path_factory, people, layout, language
):
    def owner(person):
        return TEAMS.index(person["team"]) + 1 if "teams" in layout else person["id"]

    handing_in = {owner(person): person for person in people if person["hands_in"]}
    files = {}
    for mark, person in handing_in.items():
        files |= under(PREFIXES[layout](person), worth(mark))
    before, column = gradebook_of(people, layout, language)
    csv.writer(text := io.StringIO()).writerows(before)
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        room.batch(files, "--column", before[0][column], gradebook=text.getvalue())
        unplaced = re.search(r"Matched no row of the gradebook \((\d+)\)", room.said)
        has_an_upload = bool(room.send())
    assert sorted(map(float, room.scores.values())) == sorted(handing_in), (
        "nobody vanishes or merges"
    )
    header, *sent = (
        csv.reader(io.StringIO(room.sent("upload.csv"))) if has_an_upload else before[:1]
    )
    assert header == before[0]
    rows = {tuple(map(str, row[:2])): list(map(str, row)) for row in before}
    owners = dict(zip(list(rows)[-len(people) :], people, strict=True))
    placed = {owner(person) for person in people if person["tutors_grade"]}
    for row in sent:
        if person := owners.get(tuple(row[:2])):
            assert person["tutors_grade"] == ""
            assert float(row[column]) == owner(person)
            placed.add(owner(person))
            row[column] = ""
        assert row == rows[tuple(row[:2])], "no other cell changes"
    assert len(handing_in.keys() - placed) <= (int(unplaced[1]) if unplaced else 0)
    if layout in ("moodle", "moodle blind", "canvas", "blackboard", "folders"):
        assert not unplaced


def test_teams_get_their_marks_and_their_feedback_under_the_groups_id(room):
    book = HEADERS["German"] + "\nTeilnehmer/in2,Sample One,,-,Euler's crew,,10"
    book += "\nTeilnehmer/in3,Sample Two,,-,Euler's crew,,10\nTeilnehmer/in4,Sample Three,,-,B,,10"
    alone = "student,task,adjustment,reason\nSample Two,total,-3,Took no part"
    files = under("Eulers crew_4_assignsubmission_file/", worth(8))
    room.batch(files, "--column", "Bewertung", gradebook=book, overrides=alone)
    assert room.send() == {"2": "8.00", "3": "5.00"}
    assert room.scores == {"4": "8", "4-3": "5"}
    ((name, page),) = room.feedback().items()
    assert name == "Euler's crew_4_assignsubmission_file_/feedback.html"
    assert b"Took no part" not in page
