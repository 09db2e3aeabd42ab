"""A mistake is known by its key. No mark, rule, stored evidence or approval rests on its words."""

import ast
import shutil

import pytest

from grader.evidence import version
from grader.mistakes import naming
from grader.mistakes.words import WORDS
from tests.support import ROOT, WRONG, doing, under
from tests.support.classroom import Classroom

KEY = "x_and_y_swapped"


def hints_in_the_source():
    for path in (path for part in version.ENGINE for path in ROOT.glob(f"grader/{part}/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Hint":
                yield tuple(each.value for each in node.args if isinstance(each, ast.Constant))


def test_every_hint_has_its_words():
    hints = [each for each in hints_in_the_source() if each]
    assert len(hints) > 70
    for key, *variant in hints:
        assert set(variant) <= WORDS[key].variants.keys(), key


def test_a_rule_may_give_a_mistake_by_its_key_or_by_its_name():
    assert all(naming.key_for(key) == key for key in WORDS)
    assert [key for key in WORDS if naming.key_for(naming.name_of(key)) != key] == []


@pytest.fixture
def released(tmp_path, monkeypatch):
    room = Classroom(tmp_path, monkeypatch, real=True)
    files = under("a/", WRONG) | under("b/", doing("print(object()) or [object()]"))
    room.batch(files, rubric='[course]\ntasks = ["1b", "2b"]')
    room.decide(f"*,credit {KEY},50,,,,,One slip")
    assert room.release() == 0
    return room


def test_new_words_regrade_nobody_and_need_no_approval(released, monkeypatch):
    scores = released.scores
    assert "One slip" in released.text("reports/a.html")
    assert "mistakes" not in version.ENGINE
    monkeypatch.setitem(WORDS, KEY, WORDS[KEY]._replace(name="transposed", advice="Turn it."))
    released.again()
    assert "Grading 0;" in released.said and "Turn it." in released.text("reports/a.html")
    assert released.scores == scores
    assert released.release() == 0 and "no new release" in released.said


def test_an_address_in_a_students_output_needs_no_approval(released):
    before = released.text("reports/b.html")
    shutil.rmtree(released.out / "evidence")
    released.again()
    assert "object at 0x" in before
    assert released.release() == 0 and "no new release" in released.said


def test_a_rule_about_a_misspelt_mistake_stops_every_release(released):
    released.decide("*,credit x and y swaped,100,,,,,Our fault")
    assert released.release() == 1
    assert f"Did you mean `{KEY}`" in released.said
