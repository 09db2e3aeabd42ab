"""The edits to try on a failing task's own code, in the order that a tutor would think of them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from grader.assignment.tasks import FILES, STARTER, Task
from grader.evidence.model import Kind
from grader.rules.code import Code
from grader.rules.scopes import File
from grader.syntax.same_code import dumped
from grader.tutor import exchanges, reshapings
from grader.tutor.problem import Problem
from grader.tutor.splices import Edit, Node, Text, overlap, text_of
from grader.tutor.spot import Sort, Spot, Tweak

_MOST_NODES = 600
_MOST_TWINS = 8
_LONGEST_QUOTED = 60  # characters
_HEAD_START = 4  # for a change to a line that is suspected, in places among the sorts
_OF_ORDER = (Kind.ORDER, Kind.PATH_LOST, Kind.STALL)
_SAID_BY_THEIR_WORDS = (Sort.RETURN, Sort.NEEDLESS_TEST)
_RANKS = {sort: rank for rank, sort in enumerate(Sort)}


def edits(problem: Problem) -> list[Edit]:
    """Each change alone, and the same change at several places."""
    failure = problem.behaviour.failure
    suspects = {(frame.file, frame.source) for frame in failure.frames} if failure else set()
    ranked: list[tuple[float, Edit]] = []
    for file, nodes in _own_nodes(problem.code, problem.task).items():
        text, source = text_of(file), file.source
        if any(edit.file != source.name for edit in problem.edits):
            continue
        changes = [change for node in nodes for change in _tweaks(Spot(node, text))]
        for together in (*([change] for change in changes), *_twins(changes, file)):
            rank: float = _RANKS[together[0].sort] + (0.5 if together[1:] else 0)
            if together[0].sort == Sort.REVERSE and not (failure and failure.kind in _OF_ORDER):
                rank = _RANKS[Sort.WRAP]
            is_returned = isinstance(file.parent[together[0].node], ast.Return)
            if together[0].sort == Sort.CONSTANT and is_returned:  # the answer of a base case
                rank = _RANKS[Sort.OPERATOR]
            if any((source.name, source.quote(each.node.lineno)) in suspects for each in together):
                rank -= _HEAD_START
            ranked.append((rank, _as_one(together, text)))
    return list(dict.fromkeys(edit for _, edit in sorted(ranked, key=lambda pair: pair[0])))


def _tweaks(spot: Spot) -> Iterator[Tweak]:
    node = spot.node
    if isinstance(node, ast.stmt):
        yield from reshapings.of_a_statement(spot, node)
        return
    yield from exchanges.other_operators(spot, node)
    yield from exchanges.swaps(spot, node)
    yield from exchanges.other_names(spot, node)
    yield from exchanges.other_constants(spot, node)
    yield from exchanges.other_values(spot, node)
    yield from reshapings.unwrapped(spot, node)
    yield from reshapings.wrapped(spot, node)
    if isinstance(node, ast.Call):
        yield from reshapings.of_a_call(spot, node)


def _as_one(changes: Sequence[Tweak], text: Text) -> Edit:
    exact = {change.exact_words or _exactly(change, text) for change in changes}
    return Edit(
        text.file.source.name,
        tuple(splice for change in changes for splice in change.splices),
        lines=tuple(change.node.lineno for change in changes),
        words=changes[0].words,
        name=changes[0].sort.value,
        imports=tuple(dict.fromkeys(line for change in changes for line in change.imports)),
        exact_words=exact.pop() if len(exact) == 1 else "",
    )


def _exactly(change: Tweak, text: Text) -> str:
    """The words for a change of one short piece of code."""
    start, end, new = change.splices[0]
    old, new = (" ".join(each.split()) for each in (text.whole[start:end], new))
    is_short = max(len(old), len(new)) <= _LONGEST_QUOTED
    if change.splices[1:] or change.imports or change.sort in _SAID_BY_THEIR_WORDS or not is_short:
        return ""
    if not new:
        return f"`{old}` taken out"
    return f"`{new}` in place of `{old}`" if old else ""


def _twins(changes: Sequence[Tweak], file: File) -> Iterator[list[Tweak]]:
    """Groups of the same change: on one line, to code that reads the same, or everywhere."""
    groups: dict[object, list[Tweak]] = defaultdict(list)
    for change in changes:
        around = file.parent[change.node]
        alike = text_of(file).of(around) if isinstance(around, ast.expr) else ""
        for where in (change.node.lineno, alike, None):
            groups[change.sort, change.how, where].append(change)
    for group in groups.values():
        splices = [splice for change in group for splice in change.splices]
        if 1 < len(group) <= _MOST_TWINS and not overlap(splices):
            yield group


def _own_nodes(code: Code, task: Task) -> dict[File, list[Node]]:
    """The code that the task reaches, less annotations, docstrings and what the starter gave."""
    units = code.reach.own_code(task)
    found: dict[File, list[Node]] = defaultdict(list)
    for file in code.reach.program.files.values():
        for statement in file.source.tree.body:
            is_reached = any(node in units for node in file.walk(statement))
            if is_reached and dumped(statement) not in _starter_statements():
                found[file] += _editable(statement, file)
    return {file: nodes[:_MOST_NODES] for file, nodes in found.items()}


def _editable(node: ast.AST, file: File) -> Iterator[Node]:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.arg() | ast.JoinedStr() | ast.Raise():
            return
        case ast.Expr(ast.Constant()):
            return
        case ast.Expr(ast.Call(ast.Name("print"))):
            yield node
            return
        case ast.Assign([ast.Name(name)]) if name[0].isupper() and not name.isupper():
            return  # it names a type
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    annotation = getattr(node, "returns", None) or getattr(node, "annotation", None)
    for child in file.children(node):
        if child is not annotation:
            yield from _editable(child, file)


@cache
def _starter_statements() -> set[str]:
    trees = (ast.parse(Path(STARTER, name).read_bytes()) for name in FILES)
    return {dumped(statement) for tree in trees for statement in tree.body}
