"""Makes a later Python refuse what the course's would, so that the verdict is the same on both."""

import ast
import copy
import keyword
import re
from collections.abc import Iterator

Version = tuple[int, int]

_ADDED = {  # to the libraries that the rules allow
    (3, 12): "itertools.batched math.sumprod typing.override typing.TypeAliasType "
    "collections.abc.Buffer",
    (3, 13): "math.fma typing.ReadOnly typing.TypeIs typing.NoDefault typing.is_protocol "
    "typing.get_protocol_members enum.EnumDict",
    (3, 14): "functools.Placeholder operator.is_none operator.is_not_none "
    "typing.evaluate_forward_ref",
}


def newer_python_notice(running: Version, course: Version) -> str:
    """What to say if this Python is so new that its additions are not listed here."""
    if running <= max(*_ADDED, course):
        return ""
    ours, theirs = ("{}.{}".format(*version) for version in (running, course))
    return (
        f"This is Python {ours}, which is newer than the grader knows, so it may accept code that "
        f"the course's Python {theirs} refuses. To be sure of the verdict, get {theirs} from "
        f"python.org or with `uv python install {theirs}`, and install the grader with that."
    )


def too_new(python: Version) -> dict[str, str]:
    """The dotted names that this version lacks, each with the version that added it."""
    later = ((version, names) for version, names in _ADDED.items() if version > python)
    return {name: "{}.{}".format(*version) for version, names in later for name in names.split()}


def with_eager_annotations(body: list[ast.stmt]) -> list[ast.stmt]:
    """`body`, evaluating each annotation where it stands, as Python did before 3.14."""
    futures = (s for s in body if isinstance(s, ast.ImportFrom) and s.module == "__future__")
    if any(alias.name == "annotations" for future in futures for alias in future.names):
        return body
    return list(_eager(body, in_function=False))


def _eager(block: list[ast.stmt], in_function: bool) -> Iterator[ast.stmt]:
    for statement in block:
        changed, annotations, inside = copy.copy(statement), [], in_function
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            parameters = (node for node in ast.walk(statement.args) if isinstance(node, ast.arg))
            annotations, inside = [*(p.annotation for p in parameters), statement.returns], True
            if getattr(statement, "type_params", None):  # its `T` has no meaning out here
                annotations = []
        elif isinstance(statement, ast.ClassDef):
            inside = False
        elif isinstance(statement, ast.AnnAssign) and not in_function:
            annotations = [statement.annotation]
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            if hasattr(statement, field):
                setattr(changed, field, list(_eager(getattr(statement, field), inside)))
        for annotation in filter(None, annotations):
            # As a statement of its own, it would look like a value that the student threw away.
            test = ast.Tuple([annotation], ast.Load())
            evaluated = ast.copy_location(ast.If(test, [ast.Pass()], []), annotation)
            yield ast.fix_missing_locations(evaluated)
        yield changed


# Newer interpreters accept some new syntax whatever `feature_version` says, and older ones
# reject it in other words. These patterns read the text as 3.11 does, on any interpreter.
_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|(?P<f>\b(?i:fr?|rf))?(?P<quote>'''|\"\"\"|'|")"""
    r"""(?P<body>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?""",
    re.DOTALL,
)
_TYPE_PARAMETERS = re.compile(
    rf"(?m)^[ \t]*(?:type[ \t]+(?!(?:{'|'.join(keyword.kwlist)})\b)\w+[ \t]*[=\[]"
    r"|(?:(?:async[ \t]+)?def|class)[ \t]+\w+[ \t]*\[)"
)


def refuse_3_12_syntax(text: str) -> None:
    """Raise a SyntaxError at the first syntax that 3.12 added."""

    def refuse(offset: int, what: str, instead: str) -> None:
        message = f"{what} Python 3.12, and this course uses 3.11. {instead}"
        raise SyntaxError(message, ("", text.count("\n", 0, offset) + 1, 0, ""))

    def blank(match: re.Match[str]) -> str:
        if match["f"] and _needs_new_f_strings(match["body"], match["quote"]):
            advice = "Inside its braces, use the other kind of quote and no backslash"
            refuse(match.start(), "this f-string has an unclosed `{` or needs", advice)
        return " " * len(match[0])

    if found := _TYPE_PARAMETERS.search(_STRING_OR_COMMENT.sub(blank, text)):
        advice = "Write `Pos = tuple[int, int]` for an alias, and use `TypeVar` for a generic"
        refuse(found.start(), "`type` statements and `[T]` parameters need", advice)


def _needs_new_f_strings(body: str, quote: str) -> bool:
    """Whether a field reuses the quote, or holds a backslash, comment or line break."""
    brackets: list[str] = []  # ":" marks a format spec, which is text again
    inner = ""  # the quote of a string inside a field
    for char in re.sub(r"\\N\{[^}]*\}", "", body):
        code = bool(brackets) and brackets[-1] != ":"
        if code and (char == "\\" or (char == "\n" and len(quote) == 1)):
            return True
        if inner:
            inner = "" if char == inner else inner
        elif not code:
            if char == "{":
                brackets.append("field")
            elif char == "}" and brackets:
                brackets.pop()
        elif char == "{" and brackets == ["field"]:
            brackets.pop()  # `{{` is a plain brace
        elif char == "#":
            return True
        elif char in "'\"":
            inner = char
        elif char in "([{":
            brackets.append(char)
        elif char in ")]}":
            brackets.pop()
        elif char == ":" and brackets[-1] in ("field", "code"):
            brackets[-1] = ":"
        if code and brackets[:1] == ["field"]:
            brackets[0] = "code"
    return bool(brackets)
