"""Advice is tried on the student's own code first, and never changes a mark."""

import json
from dataclasses import replace

import pytest

from grader.assignment.tasks import TASKS
from grader.evidence.model import Settings
from grader.examine.submission import read
from grader.marking import rubric as rubrics
from grader.marking.report import StudentDetails
from grader.marking.totals import mark
from grader.mistakes.naming import advice_in
from grader.reports import data, pages, summary
from grader.tutor import advice, confirm, mentor
from grader.tutor.problem import Problem
from grader.tutor.search import Effort, Search
from tests.support import GOOD, PLAIN, ROOT, appended, cli, edited, failed, files_of, write_tree
from tests.support.browser import IN_CHROMIUM

SOLVED = files_of(PLAIN)
SAMPLE = StudentDetails(id="sample", name="Sample Student")
EFFORT = Effort(tries=2000, steps=10**7, confirmations=20)
MOVES = "    return plist(move for move in targets if is_legal(dim, path, move))"
LOOP = """    moves = plist()
    for move in targets:
        if is_legal(dim, path, move):
            moves = moves.cons(move)
    return moves"""


def slip(number, old, new, files=SOLVED):
    return edited(f"knight{number}.py", old, new, files)


SWAPPED = slip(1, "(dim, path, move))", "(dim, move, path))")


@pytest.fixture
def tutored(grade, sandbox):
    def run(files, task):
        evidence = grade(files, task)
        given = {"files": files, "evidence": evidence, "settings": Settings(), "sandbox": sandbox}
        found = advice.advice_on(Problem(task=TASKS[task], **given), Search(EFFORT))
        return evidence.advised([found]), found.repair

    return run


@pytest.mark.parametrize(
    ("task", "files", "words"),
    [
        ("1a", slip(1, " < dim", " <= dim"), "another operator in place of `<=`"),
        ("1a", slip(1, "<= row", "<= column"), "another name in place of `column`"),
        ("1a", slip(1, "return 0 <= column <", "0 <= column <="), "a `return` added"),
        ("1b", SWAPPED, "two arguments of `is_legal` swapped"),
        ("1b", slip(1, MOVES, f"    print(*targets)\n{MOVES}"), "the statement taken out"),
        ("1b", slip(1, "x[0] + dx, x[1]", "path.first[0] + dx, path.first[1]"), "a name in place"),
        (
            "1b",
            slip(1, MOVES, "    return plist(map(lambda m: is_legal(dim, path, m), targets))"),
            "`map`",
        ),
        ("1b", slip(1, MOVES, LOOP), "in place of the loop"),
        ("1b", slip(1, MOVES, LOOP.replace("if is", "if not is")), "the loop on line 28, and"),
        ("2a", slip(2, " is not None)", ")"), "compared with None"),
        (
            "2b",
            appended(
                "knight2.py",
                "from toolz import cons",
                slip(2, "path.cons(move)", "cons(move, path)"),
            ),
            "`cons` written after a dot",
        ),
        ("2b", slip(2, "return path\n", "return path.reverse()\n"), "`reverse` taken out"),
        ("3a", slip(3, "path, move))", "path, x))"), "another name in place of `x`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_edit_that_is_offered_earns_the_marks_on_a_seed_that_it_never_saw(
    tutored, grade, task, files, words
):
    _, repair = tutored(files, task)
    assert words in repair.words
    assert repair.quoted == files[repair.file].decode().split("\n")[repair.line - 1]
    mended = grade(files | {repair.file: repair.source.encode()}, task, seed=77)
    assert failed(mended) == []
    assert not any(violation.tasks for violation in mended.violations)


def test_an_edit_that_only_passes_the_quick_calls_is_not_offered(tutored, monkeypatch):
    monkeypatch.setattr("grader.tutor.screen._MOST_CASES", 1)
    verdicts, real = [], confirm.why_not
    monkeypatch.setattr(
        confirm, "why_not", lambda *args: verdicts.append(real(*args)) or verdicts[-1]
    )
    _, repair = tutored(slip(1, " < dim", " <= dim"), "1a")
    assert verdicts[0] is not None
    assert repair.source == SOLVED["knight1.py"].decode()


def test_no_edit_is_offered_while_a_rule_is_still_broken(tutored):
    files = slip(1, "    targets = (", "    dim = dim\n    dim = +dim\n    targets = (", SWAPPED)
    evidence, repair = tutored(files, "1b")
    assert evidence.violations
    assert repair is None


def test_an_edit_is_confirmed_on_two_seeds(tutored, monkeypatch):
    seeds, real = [], confirm._behaviour
    monkeypatch.setattr(confirm, "_behaviour", lambda *args: seeds.append(args[2]) or real(*args))
    tutored(SWAPPED, "1b")
    assert seeds == [0, 1]


@pytest.mark.parametrize(
    ("task", "files", "seen"),
    [
        (
            "1a",
            slip(1, "0 <= column < dim and 0 <= row < dim", "(0, 0) <= x < (dim, dim)"),
            "`x`, which",
        ),
        ("1b", slip(1, MOVES, f"    print(*targets)\n{MOVES}"), "Line 27 had already used it up"),
        ("1b", SWAPPED, "the square (1, 2) as its `path`"),
        ("1b", slip(1, MOVES, f"    if path:\n    {MOVES}"), "reached its end after line 27"),
        ("2a", slip(2, "    return next(", "    any(results)\n    return next("), "threw it away"),
        (
            "2a",
            slip(2, "    return next(", "    _ = any(results)\n    return next("),
            "read only once",
        ),
        ("2b", slip(2, "path.cons(move)", "path"), "the very same arguments"),
        ("1b", slip(1, MOVES, "    yield from targets"), "`legal_moves` has a `yield`"),
        ("1b", slip(1, "plist(move for", "plist((0, move) for"), "for _, move in"),
        ("3b", slip(3, "path[-1] in one_jump_away", "path[-1] == path[0]"), "the start again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_failing_call_was_seen_to_do_is_said(grade, task, files, seen):
    diagnosis = grade(files, task).tasks[0].failure.diagnosis
    assert seen in advice_in(diagnosis)
    assert not diagnosis.is_a_guess


@pytest.mark.parametrize(
    ("old", "new", "seen"),
    [
        ("= ordered_moves(dim, best", "= legal_moves(dim, best", "never called `ordered_moves`"),
        (
            "todo.rest.mcons(best.cons(move) for move in worst_first)",
            "plist([*todo.rest, *map(best.cons, worst_first)])",
            "tries every short path",
        ),
        (
            "search(todo.rest.mcons(best.cons(move) for move in worst_first))",
            "first(worst_first, lambda m: search(plist([best.cons(m)])))",
            "cannot backtrack through `first`",
        ),
    ],
    ids=["clockwise", "breadth-first", "first"],
)
def test_a_search_that_cannot_finish_is_told_why(grade, monkeypatch, old, new, seen):
    monkeypatch.setattr("grader.assignment.limits.BOARD_SECONDS", 0)
    monkeypatch.setattr("grader.assignment.limits.attempt_seconds", lambda *args: 0.1)
    assert seen in advice_in(grade(slip(3, old, new), "3c").tasks[0].failure.diagnosis)


def test_a_guess_is_worded_as_one_and_gives_way_to_an_edit(tutored):
    evidence, repair = tutored(slip(1, "in JUMPS)", "in JUMPS[1:-1])"), "1b")
    failure = evidence.tasks[0].failure
    assert summary.advice(replace(failure, repair=None)).startswith("This is only a guess.")
    assert summary.label(failure) == "wrong answer"
    assert summary.advice(failure) == ""
    [task] = data.of_report(mark(evidence, rubrics.Rubric()))["tasks"]
    assert task["failure"]["diagnosis"]["advice"] == repair.words


def test_a_report_has_the_same_repairs_each_time_and_the_same_marks(grade, sandbox):
    files = slip(1, MOVES, LOOP, slip(2, " is not None)", ")"))
    plain = grade(files, "1b", "2a")
    once, again = (advice.for_a_report(plain, files, Settings(), sandbox) for _ in range(2))
    assert once == again
    assert all(task.failure.repair for task in once.tasks)
    shown, hidden = (rubrics.Rubric(show_fixes=each) for each in (True, False))
    assert mark(once, shown).marks == mark(plain, shown).marks
    edit = "plist(move for move in targets if"
    assert edit in pages.student_page(mark(once, shown, (), SAMPLE), files, shown)
    assert edit in data.of_report(mark(once, shown))["violations"][0]["rewrite"]["source"]
    page = pages.student_page(mark(once, hidden, (), SAMPLE), files, hidden)
    assert "Tried on your code" in page
    assert edit not in page + json.dumps(data.of_report(mark(once, hidden)))


@pytest.mark.parametrize(("marked", "is_tried"), [(["2b"], False), (["1c", "2b", "3b"], True)])
def test_a_report_tries_a_search_only_beside_two_that_passed(grade, sandbox, marked, is_tried):
    files = slip(2, "return path\n", "return path.reverse()\n")
    advised = advice.for_a_report(grade(files, *marked), files, Settings(), sandbox)
    [failure] = (task.failure for task in advised.tasks if task.failure)
    assert bool(failure.repair) == is_tried


def test_a_fault_in_the_tutor_costs_nobody_a_mark(grade, sandbox, monkeypatch):
    monkeypatch.setattr(advice, "_repairs", lambda *args: 1 / 0)
    plain = grade(SWAPPED, "1b")
    assert advice.for_a_report(plain, SWAPPED, Settings(), sandbox) == plain


def test_check_says_what_kind_of_edit_and_hint_shows_it(tmp_path):
    folder = write_tree(tmp_path / "work", SWAPPED)
    checked = cli("check", folder, "--task", "1b").stdout
    assert "`is_legal` swapped on line 27" in checked
    assert MOVES not in checked
    hinted = cli("hint", "1B", folder)
    assert hinted.returncode == 1
    assert f"+{MOVES}\n" in hinted.stdout
    as_json = json.loads(cli("check", folder, "--task", "1b", "--format", "json").stdout)
    source = SOLVED["knight1.py"].decode()
    assert as_json["tasks"][0]["failure"]["repair"] == {
        "file": "knight1.py",
        "line": 27,
        "source": source,
    }
    rubric = write_tree(tmp_path, {"r.toml": b"[course]\nshow_fixes = false"}) / "r.toml"
    hidden = cli("hint", "1b", folder, "--rubric", rubric).stdout
    assert "`is_legal` swapped on line 27" in hidden
    assert MOVES not in hidden
    assert files_of(folder) == SWAPPED


def test_a_students_own_rubric_cannot_show_the_fixes_that_their_kit_hides(tmp_path, monkeypatch):
    hiding = rubrics.as_toml(rubrics.Rubric(show_fixes=False).public).encode()
    write_tree(tmp_path, {"course.toml": hiding, "mine.toml": b"[course]\nshow_fixes = true"})
    assert rubrics.load(tmp_path / "mine.toml").show_fixes
    monkeypatch.setattr(rubrics, "COURSE_RUBRIC", tmp_path / "course.toml")
    assert not rubrics.load(tmp_path / "mine.toml").show_fixes


def suggested(files, task=None):
    return [each.message for each in mentor.suggestions(read(files, Settings()), task)]


def test_a_mentor_has_a_few_things_to_say_of_clumsy_work_and_nothing_of_good_work():
    clumsy = slip(1, MOVES, f"    spare = 1\n{MOVES[:-1]} == True)")
    assert [message[:22] for message in suggested(clumsy)] == [
        "A test is already True",
        "Nothing uses this name",
    ]
    assert suggested(clumsy, "1a") == []
    starter = files_of(ROOT / "grader" / "assignment" / "starter")
    assert [suggested(each) for each in (SOLVED, GOOD, files_of(ROOT), starter)] == [[]] * 4


class TestInABrowser:
    pytestmark = IN_CHROMIUM

    def test_the_failing_search_is_played_up_to_where_it_goes_wrong(self, browser, tmp_path):
        files = slip(2, "first(moves, lambda", "first(moves[:1], lambda")
        files = appended("knight2.py", "# </script><b id='markup'>", files)
        out = tmp_path / "play.html"
        assert cli("debug", "2b", write_tree(tmp_path, files), "--out", out).returncode == 1
        assert out.stat().st_size < 500_000
        page = browser.new_page()
        page.goto(out.as_uri())
        assert "if len(path)" in page.inner_text(".running")
        assert not page.is_visible("#here")
        start = page.get_attribute("#knight", "transform")
        places = set()
        for _ in range(int(page.get_attribute("#step", "max"))):
            page.keyboard.press("ArrowRight")
            places.add(page.get_attribute("#knight", "transform"))
        assert places - {start}
        page.click("#wrong")
        assert page.is_visible("#here")
        assert "on the way to a tour" in page.inner_text(".hint")
        assert not page.query_selector("#markup")
