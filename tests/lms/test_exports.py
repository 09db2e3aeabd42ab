"""Blackboard's and Brightspace's gradebooks, and how any gradebook is recognised."""

import pytest

from tests.support import under, write_tree
from tests.support.classroom import worth
from tests.support.exports import CANVAS, INDIVIDUAL, PLAIN_CANVAS

KNIGHTS = "Knights [Total Pts: 15 Score] |409578"
BLACKBOARD = f"""\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 25 Score] |1","Essay [Total Pts: 10 Score] |2","{KNIGHTS}",\
"Feedback to Learner"
"One","Sample","one","S1","2026-03-09","Yes","7.50","7.50","Needs Grading","A tutor's words"
"Two","Sample","two","S2","2026-03-09","Yes","","","Exempt",""
"""
POINTS = "Knights Points Grade <Numeric MaxPoints:20 Weight:20>"
BRIGHTSPACE = f"""\
OrgDefinedId,Username,Last Name,First Name,{POINTS},\
Lab 5 Points Grade <Numeric MaxPoints:10 Weight:20>,End-of-Line Indicator
#01,#one,One,Sample,,4,#
#02,#two,Twin,Sample,,7.5,#
#03,#three,Twin,Sample,,7.5,#
"""


def brightspace(number, name, marks):
    return under(f"{number}-9 - {name} - Mar 9, 2026 405 PM/", worth(marks))


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), ("\t", "utf-16")])
def test_blackboard_gets_its_keys_and_this_column(room, delimiter, encoding):
    saved = BLACKBOARD.replace('","', f'"{delimiter}"').encode(encoding)
    files = under("CW_one_attempt_2026-03-09-16-05-31_", worth(8))
    files |= under("CW_two_attempt_2026-03-09-16-05-31_", worth(8))
    room.batch(files, "--gradebook", write_tree(room.home, {"gc.xls": saved}) / "gc.xls")
    room.send()
    assert room.sent("upload.csv").splitlines() == [
        f"Last Name,First Name,Username,Student ID,{KNIGHTS}",
        "One,Sample,one,S1,12.00",
    ]
    assert "says Exempt" in room.review("two")


@pytest.mark.parametrize("column", [None, "Knights", "knights points grade", POINTS])
def test_brightspace_gets_its_keys_this_column_and_its_feedback(room, column):
    files = brightspace(51, "Sample One", 8) | brightspace(52, "two - Sample Twin", 5)
    room.batch(files, *(["--column", column] if column else []), gradebook=BRIGHTSPACE)
    room.send()
    assert room.sent("upload.csv").splitlines() == [
        f"OrgDefinedId,Username,{POINTS},End-of-Line Indicator",
        "#01,#one,16.00,#",
        "#02,#two,10.00,#",
    ]
    assert "51-9 - Sample One - Mar 9, 2026 405 PM/feedback.html" in room.feedback()
    assert "publishes imported grades to students at once" in room.said


@pytest.mark.parametrize(
    "files",
    [
        brightspace(52, "Sample Twin", 5),
        brightspace(52, "Sample One", 5) | brightspace(53, "Sample One", 6),
    ],
)
def test_namesakes_on_either_side_go_to_a_person(room, files):
    room.batch(files, gradebook=BRIGHTSPACE)
    assert room.send() == {}
    room.again(gradebook=BRIGHTSPACE, roster="hand_in,student\n52,three")
    assert room.send() == {"#03": "10.00"}


def test_a_login_and_a_day_first_time_in_brightspaces_names(room):
    times = {"10 March, 2026 1105 AM": 9, "9 March, 2026 405 PM": 3}
    files = {
        f"5-9 - N01 - Sample One- {t} - knight1.py": b"MARKS = %d" % m for t, m in times.items()
    }
    room.batch(files, rubric="[course]\ndue = 2026-03-10T11:00:00Z\n[late]\npercent_per_day = 10")
    assert room.scores == {"5": "8"}
    assert "have none" in room.said


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Login,Knights,Lab 5\none,,4\ntwo,,7.5", "not a gradebook that the grader knows"),
        ("Login,Knights,Lab 5\ns1,,10\ns2,,10", "not a gradebook that the grader knows"),
        ("hand_in,student\na,b", "--roster"),
        ("name,canvas_user_id,group_name\nOne,11,Team", "--roster"),
        (BLACKBOARD.replace("15 Score", "15 Percentage"), "shown as Percentage"),
        (BRIGHTSPACE.replace(" <Numeric MaxPoints:20 Weight:20>", ""), "MaxPoints"),
        ('Student,ID,Section,Knights (1)\nPoints Possible,,,"1,000"\nA,11,,', "could be 1000 or 1"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused_by_name(room, text, words):
    assert room.batch(under("one/", worth(10)), "--column", "Knights", gradebook=text) == 2
    assert words in room.said
    assert str(room.home / "gradebook") in room.said


@pytest.mark.parametrize(
    ("most", "other", "grade"),
    [("1,000", "7.5", "800.00"), ("1,000", "7,5", "0,80"), ("1.000", "7,5", "800,00")],
)
def test_the_rest_of_the_file_decides_an_ambiguous_number(room, most, other, grade):
    text = (
        f'Student,ID,Section,Knights (1),Essay (2)\nPoints Possible,,,"{most}",10\nA,11,,,"{other}"'
    )
    room.batch(under("a_11_5_", worth(8)), gradebook=text)
    assert room.send()["11"] == grade


def test_a_column_is_followed_when_it_is_renamed_and_missed_when_it_is_gone(room):
    room.batch(under("sampleone_11_501_", worth(8)), gradebook=CANVAS)
    assert room.again(gradebook=CANVAS.replace("Knight's Tour (2)", "CW 7 (2)")) == 0
    assert room.again(gradebook=CANVAS.replace("Tour (2)", "Tour Two (3)")) == 2
    assert "another assignment" in room.said


def test_a_worksheet_of_another_module_is_refused(room):
    names = ["Grades-CS1-Part 1-71.csv", "Grades-CS1-Part 1-71 (1).csv", "Grades-CS1-Part 2-72.csv"]
    write_tree(room.home, dict.fromkeys(names, INDIVIDUAL.encode()))
    statuses = [room.batch(under("one/", worth(8)), "--gradebook", room.home / n) for n in names]
    assert statuses == [1, 1, 2]


@pytest.mark.parametrize("status", ["Needs Grading", "In Progress", "Necesita calificación"])
def test_blackboard_shows_the_last_grade_beside_a_new_attempt(room, status):
    def run(marks, day, grade):
        files = under(f"CW_s1_attempt_2026-03-0{day}-10-00-00_", worth(marks))
        room.batch(files, gradebook=f"Last Name,Username,{KNIGHTS}\nOne,s1,{grade}")
        return room.send("--approve-all")

    assert run(2, 1, "") == {"s1": "3.00"}
    assert run(10, 2, f"{status}(3.00)") == {"s1": "15.00"}
    assert run(8, 3, f"{status}(7.00)") == {}
    assert "has the grade 7.00" in room.review("s1")


def test_blackboard_is_known_by_its_shape_in_any_language(room):
    files = under("CW_s1_intento_2026-03-01-10-00-00_", worth(10))
    column = "Knights [Puntos totales: 100 Puntuación] |7"
    book = (
        "Apellidos,Nombre,Nombre de usuario,Total [Puntos totales: hasta 100 Puntuación] |1,"
        f"{column}\nUno,Muestra,s1,,Necesita calificación"
    )
    assert (
        room.batch(files, gradebook=book.replace("100 Puntuación] |7", "100 Porcentaje] |7")) == 2
    )
    assert "shown as Porcentaje" in room.said
    room.batch(files, gradebook=book)
    assert room.send() == {"s1": "100.00"}


def test_brightspaces_names_with_underscores(room):
    start = "51234-98765 - A_001_Sample_One_Mar 9, 2026"
    files = under(f"{start} 905 AM_", worth(3)) | under(f"{start} 405 PM_", worth(9))
    column = "Knights Points Grade <Numeric MaxPoints:10>"
    room.batch(files, gradebook=f"OrgDefinedId,Last Name,{column}\n#A_001,Other,")
    assert room.send() == {"#A_001": "9.00"}
    assert list(room.feedback()) == [f"{start} 405 PM_feedback.html"]


def test_moodles_export_of_grades_leads_to_the_worksheet(room):
    export = (
        '"First name","Last name","ID number",Institution,Department,"Email address",'
        '"Assignment: Knights (Real)","Course total (Real)","Last downloaded from this course"\n'
        "Sample,One,,,,one@example.edu,-,-,1774000000"
    )
    assert room.batch(under("one/", worth(8)), gradebook=export) == 2
    assert "Download grading worksheet" in room.said


def test_a_lone_column_of_another_lms_is_not_taken_for_this_assignments(room):
    room.batch(under("CW_one_attempt_2026-03-09-16-05-31_", worth(8)), gradebook=BLACKBOARD)
    assert room.again(gradebook=PLAIN_CANVAS.replace("Knights", "Essay")) == 2
    assert "another assignment's" in room.said
    assert room.again(gradebook=PLAIN_CANVAS) == 0
