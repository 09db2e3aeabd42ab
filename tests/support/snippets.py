"""What the rules make of a piece of source."""

from grader.rules.lint import violations
from grader.rules.program import Program
from grader.syntax import source


def found(text):
    parsed = source.read("snippet.py", text.encode(), (3, 11), 1 << 22)
    assert not parsed.error
    program = Program([parsed])
    return [(v.rule, v.line) for v in violations(program.files["snippet"], program)]


def rules(text):
    return {rule for rule, _ in found(text)}
