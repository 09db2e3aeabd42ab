"""A rewritten loop does what the loop did, and breaks no rule. Python itself is the judge."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.evidence.model import Settings
from grader.examine.submission import read
from grader.reports import summary
from grader.tutor.loops import Rewriter
from grader.tutor.splices import text_of

HEADER = "from pyrsistent import plist\ndef first(xs, f):\n"
OPENINGS = [
    (["for a in xs:"], 1, []),
    (["for a in xs:", "    for b in xs:"], 2, []),
    (["i = 0", "while i < len(xs):", "    a = xs[i]"], 1, ["    i += 1"]),
    (["left = xs", "while left:", "    a = left.first"], 1, ["    left = left.rest"]),
]
NAMINGS = [
    ["v = f(a)"],
    ["v = f(a)", "w = a + 1"],
    ["w = a * 2", "v = f(w)"],
    ["v, w = f(a), a"],
    ["print(a)", "v = f(a) if a else 3"],
]
TESTS = [
    ([], 0),
    (["if v > 1:"], 1),
    (["if v != a:"], 1),
    (["if v % 2:", "    if v > 1 or a > 2:"], 2),
]
ACTS = [  # what comes before the loop, its last act, and what follows it
    (["out = []"], ["out.append(v)"], ["return plist(out)"]),
    (["out = []"], ["out += [v, a]"], ["return plist(out)"]),
    (["out = []"], ["out.extend((v, v))"], ["out.sort(reverse=True)", "return plist(out)"]),
    (["out = plist()"], ["out = out.cons(v)"], ["return out"]),
    (["out = plist()"], ["out = out.cons(v)"], ["return out.reverse()"]),
    (["out = ()"], ["out = out + (v,)"], ["return len(out)"]),
    (["n = 0"], ["n += v"], ["return n"]),
    (["n = 5"], ["n = n + 1"], ["return n * 2"]),
    ([], ["return v"], ["return None"]),
    ([], ["return v"], []),
    ([], ["return True"], ["return False"]),
    ([], ["return False"], ["return True"]),
    ([], ["return False"], ["n = len(xs)", "return n > 1"]),
    (["found = None"], ["found = v", "break"], ["return found"]),
    (["seen = False"], ["seen = True"], ["return seen"]),
]


def indented(lines, depth):
    return [f"{'    ' * depth}{line}" for line in lines]


def program(opening, naming, test, act):
    (head, depth, foot), (condition, deeper), (before, last, after) = opening, test, act
    inside = [*naming, *condition, *indented(last, deeper)]
    return HEADER + "\n".join(
        indented([*before, *head, *indented(inside, depth), *foot, *after], 1)
    )


def parsed(text):
    return read({"knight1.py": b"", "knight2.py": text.encode(), "knight3.py": b""}, Settings())


def rewritten(text):
    file = parsed(text).file("knight2.py")
    loop = next(node for node in file.scope if isinstance(node, ast.For | ast.While))
    return text_of(file).after(next(Rewriter(loop, text_of(file)).forms()))


def result(text, numbers):
    names = {"print": lambda *args: None}
    exec(text, names)
    return names["first"](names["plist"](numbers), lambda n: n * n % 7)


@given(
    st.tuples(*map(st.sampled_from, (OPENINGS, NAMINGS, TESTS, ACTS))).filter(
        lambda parts: not (parts[0][1] == 2 and "break" in parts[3][1])  # it leaves one loop only
    ),
    st.lists(st.lists(st.integers(0, 6), max_size=5), min_size=4, max_size=4),
)
def test_the_first_form_of_a_loop_gives_its_results_within_the_rules(parts, inputs):
    before = program(*parts)
    after = rewritten(before)
    assert [result(after, each) for each in inputs] == [result(before, each) for each in inputs]
    assert parsed(after).charges.violations == ()


def test_a_loop_that_folds_becomes_reduce():
    before = HEADER + "    n = 1\n    for a in xs:\n        n = n * 2 - f(a)\n    return n"
    after = rewritten(before)
    assert "return reduce(lambda n, a: n * 2 - f(a), xs, 1)" in after
    assert result(after, [3, 1, 4]) == result(before, [3, 1, 4])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("out = []\nfor a in xs:\n    out.append(a)\nreturn plist(out)", "changes `out`"),
        ("out = plist()\nfor a in xs:\n    out = out.cons(a)\nreturn out", "One expression"),
        ("for a in xs:\n    new = xs.cons(a)\nreturn new", "changes `new`"),
        ("for a in xs:\n    if f(a):\n        return a", "looks for the first `a`"),
        ("t = list(xs)\nfor a in xs:\n    t.append(a)\n    t.pop()", "adds `a` to `t`"),
        ("todo = [xs]\nwhile todo:\n    todo.pop()", "new values of `todo`"),
    ],
)
def test_a_loop_gets_one_message_in_its_own_variables(body, words):
    violations = parsed(HEADER + "\n".join(indented(body.split("\n"), 1))).charges.violations
    [only] = summary.one_for_each_loop(violations)
    assert words in only.advice
    assert "name of its own" not in only.advice
