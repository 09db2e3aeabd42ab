from dataclasses import replace

import pytest

from grader.batch.gradebook import read_gradebook
from grader.errors import InputError
from grader.marking import mark
from grader.model import Override, Student
from grader.rubric import Rubric
from tests.test_policy import EVIDENCE

MOODLE = """\
Identifier,Full name,Email address,Group,Status,Grade,Maximum grade,Feedback comments
Participant 11,Sample One,one@example.edu,Team A,Submitted - 2 hours late,,50.00,
Participant 12,Sample Two,two@example.edu,Team A,No submission,3.00,50.00,kept
Participant 13,Sample Three,three@example.edu,Team B,Submitted,,50.00,
"""
CANVAS = """\
Student;ID;SIS Login ID;Section;Essay (1);Knight's Tour (2);Current Score
;;;;;Manual Posting;
    Points Possible;;;;10,00;20,00;(read only)
Sample, One;11;one;A;7,00;;70,00
Sample, Two;12;two;A;7,00;EX;70,00
"""
REPORT = mark(EVIDENCE, Rubric(), [Override("", "total", None, 0, "<b> & co")])


@pytest.fixture
def book(tmp_path):
    def run(text, column=None):
        (tmp_path / "g.csv").write_bytes(text.encode("utf-8-sig"))
        return read_gradebook(tmp_path / "g.csv", column)

    return run


def matched(gradebook, layout, *students):
    return {row.id: who.id for row, who in gradebook.match(students, layout).items()}


def test_moodle_gets_a_scaled_grade_and_an_escaped_comment(book):
    gradebook = book(MOODLE)
    one, _, three = gradebook.rows
    ungraded = replace(REPORT, total=replace(REPORT.total, score=None))
    comment = '"Mark: 8/10; 1c works, but breaks loop; total adjusted by +0: &lt;b&gt; &amp; co"'
    wanted = MOODLE.replace("late,,50.00,", f"late,40.00,50.00,{comment}")
    assert gradebook.filled({one: REPORT, three: ungraded}) == wanted.encode("utf-8-sig")
    assert (one.late, three.late) == (True, False)


def test_canvas_keeps_its_dialect_and_its_excused(book):
    gradebook = book(CANVAS)
    wanted = CANVAS.replace("7,00;;70", "7,00;16,00;70").encode("utf-8-sig")
    assert gradebook.filled(dict.fromkeys(gradebook.rows, REPORT)) == wanted


def test_rows_are_matched_by_id_team_or_login(book):
    gradebook = book(MOODLE)
    assert matched(gradebook, "Moodle", Student("13", "Sample Three")) == {"13": "13"}
    assert matched(gradebook, "Moodle", Student("13", "Team A")) == {"11": "13", "12": "13"}
    assert matched(gradebook, "folders", Student("Two", "")) == {"12": "Two"}
    assert matched(gradebook, "Canvas", Student("13", "samplethree")) == {}
    assert matched(gradebook, "folders", Student("two", ""), Student("12", "")) == {}


def test_a_team_is_not_mistaken_for_the_participant_with_its_number(book):
    assert matched(book(MOODLE), "Moodle", Student("13", "Team Z")) == {}


def test_a_column_can_be_named(book):
    assert book(CANVAS, "essay").grade == 4
    german = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in11,Sample,,"10,00"\n'
    assert [(row.id, row.maximum) for row in book(german, "Bewertung").rows] == [("11", 10)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CANVAS.replace("Knight's Tour", "Quiz"), "--column"),
        (CANVAS.replace("Points Possible", ""), "Points Possible"),
        (MOODLE.replace("50.00", "Pass"), "scale"),
        ("a,b\n1,2", "no header row"),
    ],
)
def test_an_unusable_gradebook_is_explained(book, text, words):
    with pytest.raises(InputError, match=words):
        book(text)
