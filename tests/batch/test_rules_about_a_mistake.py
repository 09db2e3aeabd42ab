"""Whom a rule about a mistake reaches, and whom it passes over."""

import pytest

from tests.support import under
from tests.support.classroom import worth

RULE = "*,credit wrong_answer,50,,,,,One slip"


@pytest.fixture
def pair(room):
    """Two students who lose the one mark of 3c to the same mistake."""
    room.batch(under("a/", worth(9, "a")) | under("b/", worth(9, "b")))
    return room


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ("a,3c,,0,,,,Checked", "9"),
        ("a,total,,0,,,,Checked", "9"),
        ("a,1a,,0,,,,Checked", "9.5"),
        ("a,total,8,,,,,By the panel", "8"),
        ("a,total,,-1,,,,No name on it", "8.5"),
        ("a,3c,0,,,,,Copied", "9"),
        ("a,3c,0.75,,,,,On appeal", "9.75"),
        ("a,1a,0,,,,,Copied", "8.5"),
    ],
)
def test_a_rule_gives_way_only_to_a_decision_on_its_task_or_the_total(pair, row, score):
    pair.decide(f"{RULE}\n{row}")
    pair.again()
    assert pair.scores == {"a": score, "b": "9.5"}


def test_a_rule_passes_over_a_student_whose_total_is_disputed(pair):
    pair.decide(f"{RULE}\na,total,7,,,,,Mine")
    pair.decide("a,total,8,,,,,Mine", name="tutor2")
    pair.again()
    assert pair.scores == {"a": "", "b": "9.5"}
    assert [row["3c"] for row in pair.table("grades.csv")] == ["0", "0.5"]


def test_a_dispute_about_another_task_does_not_keep_a_rule_away(pair):
    pair.decide(f"{RULE}\na,1a,0,,,,,Mine")
    pair.decide("a,1a,0.5,,,,,Mine", name="tutor2")
    pair.again()
    assert [row["3c"] for row in pair.table("grades.csv")] == ["0.5", "0.5"]


def test_an_exception_is_not_given_a_rules_comment(pair):
    sheet = 'student,task,reason,except\n*,advise wrong_answer,Look again,"[""a""]"'
    assert pair.again(overrides=sheet) == 0
    assert ["Look again" in pair.text(f"reports/{id_}.html") for id_ in "ab"] == [False, True]


@pytest.mark.parametrize(("words", "is_a_clash"), [("Look again", False), ("Look twice", True)])
def test_two_comments_on_one_mistake_clash_only_if_their_words_differ(pair, words, is_a_clash):
    pair.decide("*,advise wrong_answer,,,,,,Look again")
    pair.decide(f"*,advise wrong_answer,,,,,,{words}", name="tutor2")
    pair.again()
    assert bool(pair.review("a")) == is_a_clash
    assert ("Look again" in pair.text("reports/a.html")) != is_a_clash


def test_two_rules_that_give_the_same_marks_for_other_reasons_do_not_clash(pair):
    pair.decide(RULE)
    pair.decide(RULE.replace("One slip", "Nearly right"), name="tutor2")
    assert pair.again() == 0 and pair.scores == {"a": "9.5", "b": "9.5"}
