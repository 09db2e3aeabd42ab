"""Advice is tried on the student's own code first, and never changes a mark."""

import json
from dataclasses import replace

import pytest

from grader.assignment.tasks import TASKS
from grader.common.errors import AdviceLost
from grader.evidence.model import Settings
from grader.examine.submission import read
from grader.marking import rubric as rubrics
from grader.marking.report import StudentDetails
from grader.marking.totals import mark
from grader.mistakes.methods import METHODS
from grader.mistakes.naming import advice_in, advice_on
from grader.reports import data, pages
from grader.tutor import advice, confirm, mentor, sense
from grader.tutor.problem import Problem
from grader.tutor.search import Effort, Search
from grader.tutor.splices import Edit, Splice
from grader.tutor.waiting import Tutor
from tests.support import GOOD, PLAIN, ROOT, appended, cli, edited, failed, files_of, write_tree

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
        ("1a", slip(1, " < dim", " <= dim"), "`<` in place of `<=`"),
        ("1a", slip(1, "<= row", "<= column"), "`row` in place of `column`"),
        ("1a", slip(1, "return 0 <= column <", "0 <= column <="), "a `return` added"),
        ("1b", SWAPPED, "two arguments of `is_legal` swapped"),
        ("1b", slip(1, MOVES, f"    print(*targets)\n{MOVES}"), "`print(*targets)` taken out"),
        (
            "1b",
            slip(1, "x[0] + dx, x[1]", "path.first[0] + dx, path.first[1]"),
            "`x` in place of `path.first`",
        ),
        (
            "1b",
            slip(1, MOVES, "    return plist(map(lambda m: is_legal(dim, path, m), targets))"),
            "`map`",
        ),
        ("1b", slip(1, MOVES, LOOP), "in place of the loop"),
        ("1b", slip(1, MOVES, LOOP.replace("if is", "if not is")), "in that new code"),
        ("2a", slip(2, " is not None)", ")"), "is not None` in place"),
        (
            "2b",
            appended(
                "knight2.py",
                "from toolz import cons",
                slip(2, "path.cons(move)", "cons(move, path)"),
            ),
            "`path.cons(move)` in place of `cons(move, path)`",
        ),
        (
            "2b",
            slip(2, "return path\n", "return path.reverse()\n"),
            "`path` in place of `path.reverse()`",
        ),
        ("3a", slip(3, "path, move))", "path, x))"), "`move` in place of `x`"),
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
    monkeypatch.setattr(sense, "is_sensible", lambda *args: True)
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
        ("1b", slip(1, "plist(move for", "plist((0, move) for"), "out of its pair"),
        ("3b", slip(3, "path[-1] in one_jump_away", "path[-1] == path[0]"), "the start again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_failing_call_was_seen_to_do_is_said(grade, task, files, seen):
    assert seen in advice_on(grade(files, task).tasks[0].failure)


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


@pytest.mark.parametrize(
    ("task", "files"),
    [
        ("1a", slip(1, "x not in path", "x not in path and abs(x[0] - x[0]) == 2")),
        ("1a", slip(1, "x not in path", "x not in path and len(path) < 0")),
        ("2b", slip(2, "dim * dim:", "dim * dim and path.first == path[-1]:")),
    ],
)
def test_a_test_that_should_go_is_taken_out_and_not_made_always_true(tutored, task, files):
    _, repair = tutored(files, task)
    assert "taken out" in repair.words
    assert repair.source.encode() == SOLVED[repair.file]


@pytest.mark.parametrize(
    ("old", "new", "is_sensible"),
    [
        ("x not in path", "not x in path", True),
        ("x not in path", "x not in path and dim != 0", False),
        ("    return 0 <=", "    spare = dim\n    return 0 <=", False),
        ("x not in path\n", "x not in path\n    return False\n", False),
        ("x not in path", "(None if x in path else True) or False", False),
    ],
)
def test_an_edit_with_an_idle_test_or_dead_code_is_refused(grade, sandbox, old, new, is_sensible):
    given = {"evidence": grade(SOLVED, "1a"), "settings": Settings(), "sandbox": sandbox}
    before = Problem(task=TASKS["1a"], files=SOLVED, **given)
    start = SOLVED["knight1.py"].decode().index(old)
    edit = Edit("knight1.py", (Splice(start, start + len(old), new),), (1,), "", "")
    assert sense.is_sensible(before, before.after(edit)) == is_sensible


def test_an_edit_that_adds_a_type_error_is_refused(grade, sandbox):
    given = {"evidence": grade(SOLVED, "1b"), "settings": Settings(), "sandbox": sandbox}
    before = Problem(task=TASKS["1b"], files=SOLVED, **given)
    start = SOLVED["knight1.py"].decode().index("is_legal(dim, path, move)") + len("is_legal(")
    edit = Edit("knight1.py", (Splice(start, start + 3, "dim * 1.0"),), (1,), "", "")
    assert not sense.is_sensible(before, before.after(edit))


def test_with_no_edit_the_idea_is_given_and_no_outline_is_a_solution(grade, tmp_path):
    folder = write_tree(tmp_path / "work", slip(1, MOVES, "    return plist([x])"))
    assert "The idea of 1b" in cli("hint", "1b", folder, "--no-search").stdout
    rubric = write_tree(tmp_path, {"r.toml": b"[course]\nshow_fixes = false"}) / "r.toml"
    assert "____" in cli("hint", folder, "--outline").stdout
    hidden = cli("hint", "1b", "--outline", "--rubric", rubric).stdout
    assert "3. Keep those" in hidden and "____" not in hidden
    for task, method in METHODS.items():
        files = appended(TASKS[task].file, f"____ = None\n{method.skeleton}", SOLVED)
        assert failed(grade(files, task)) == [task]


def test_a_search_that_ran_out_of_time_is_not_remembered(grade, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    evidence, effort = grade(SWAPPED, "1b"), replace(EFFORT, seconds=60)
    late = Search(effort)
    with monkeypatch.context() as patch:
        patch.setattr(late, "with_small_edits", lambda problem: setattr(late, "_deadline", 1))
        assert not Tutor(SWAPPED, Settings(), late).advice_on(evidence.tasks[0], evidence).repair
    assert Tutor(SWAPPED, Settings(), Search(effort)).advice_on(evidence.tasks[0], evidence).repair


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
    with pytest.warns(AdviceLost, match="ZeroDivisionError"):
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


def test_with_fixes_hidden_the_terms_that_are_swapped_are_not_named(tmp_path):
    rubric = write_tree(tmp_path, {"r.toml": b"[course]\nshow_fixes = false"}) / "r.toml"
    sample = ROOT / "docs/sample-class/sample-wrong-answer"
    assert (
        "With two terms swapped on line 16" in cli("hint", "1b", sample, "--rubric", rubric).stdout
    )


def test_a_students_own_rubric_cannot_show_the_fixes_that_their_kit_hides(tmp_path, monkeypatch):
    hiding = rubrics.as_toml(rubrics.Rubric(show_fixes=False).public).encode()
    write_tree(tmp_path, {"course.toml": hiding, "mine.toml": b"[course]\nshow_fixes = true"})
    assert rubrics.load(tmp_path / "mine.toml").show_fixes
    monkeypatch.setattr(rubrics, "COURSE_RUBRIC", tmp_path / "course.toml")
    assert not rubrics.load(tmp_path / "mine.toml").show_fixes


def suggested(files, task=None):
    return [each.message for each in mentor.suggestions(read(files, Settings()), task)]


def test_a_mentor_has_a_few_things_to_say_of_clumsy_work_and_nothing_of_good_work(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "findings"))
    clumsy = slip(1, MOVES, f"    spare = 1\n{MOVES[:-1]} == True)")
    assert [message[:22] for message in suggested(clumsy)] == [
        "A test is already True",
        "Nothing uses this name",
    ]
    assert suggested(clumsy, "1a") == []
    starter = files_of(ROOT / "grader" / "assignment" / "starter")
    assert [suggested(each) for each in (SOLVED, GOOD, files_of(ROOT), starter)] == [[]] * 4
