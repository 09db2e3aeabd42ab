"""Changes that put one thing in place of another, and keep the shape of the code."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from grader.assignment.tasks import HELPERS
from grader.rules.scopes import Comprehension, parameters
from grader.tutor.splices import Node, Splice
from grader.tutor.spot import Sort, Spot, Tweak, defines, last_name

_SYMBOLS: dict[type, str] = {
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
    **{ast.And: "and", ast.Or: "or", ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Pow: "**"},
    **{ast.BitXor: "^", ast.Div: "/", ast.FloorDiv: "//", ast.BitAnd: "&", ast.BitOr: "|"},
}
_OTHER_SYMBOLS = {
    "<": ("<=", ">", ">="),
    "<=": ("<", ">=", ">"),
    ">": (">=", "<", "<="),
    ">=": (">", "<=", "<"),
    "==": ("!=", "in", ">="),
    "!=": ("==", "not in"),
    "is": ("==", "is not"),
    "is not": ("!=", "is"),
    "in": ("not in", "=="),
    "not in": ("in",),
    "and": ("or",),
    "or": ("and",),
    "+": ("-", "*"),
    "-": ("+",),
    "*": ("**", "+"),
    "**": ("*",),
    "^": ("**",),
    "/": ("//",),
    "&": ("and",),
    "|": ("or",),
}
# Names that are easily taken for each other.
_KIN = (
    ("any", "all"),
    ("min", "max"),
    ("sum", "len"),
    ("map", "filter"),
    ("plist", "tuple", "list"),
    ("sorted", "reversed"),
)
_MOST_REUSED = 4
METHODS = ("cons", "mcons")
_PARTS = (".first", ".rest", "[0]", "[1]", "[-1]")
# Each takes the place of a function that has the same use.
_IMPORTED_KIN = {"map": ("starmap", "from itertools import starmap")}


def other_operators(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """Each operator gives way to one that is easily taken for it."""
    joints: list[tuple[ast.expr, ast.AST, ast.expr]] = []
    match node:
        case ast.Compare(left, operators, others):
            joints += zip([left, *others], operators, others, strict=False)
        case ast.BinOp(left, operator, right):
            joints.append((left, operator, right))
        case ast.BoolOp(joint, operands):
            joints += ((left, joint, right) for left, right in pairwise(operands))
    for left, joining, right in joints:
        start, end = spot.text.span(left)[1], spot.text.span(right)[0]
        old, between = _SYMBOLS.get(type(joining), ""), spot.text.whole[start:end]
        has_a_one = "1" in (spot.text.of(left), spot.text.of(right))
        for new in _OTHER_SYMBOLS.get(old, ()):
            if has_a_one and new in ("*", "**"):  # which would only hide the 1
                continue
            splice = Splice(start, end, between.replace(old, new, 1))
            words = f"another operator in place of `{old}`"
            yield Tweak(Sort.OPERATOR, right, (splice,), f"{old} {new}", words)


def swaps(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """Two arguments, items, sides or clauses change places."""
    text = spot.text
    match node:
        case ast.Call(function, arguments):
            for one, other in combinations(arguments, 2):
                words = f"two arguments of `{last_name(function)}` swapped"
                yield swapped(spot, one, other, words)._replace(how=f"{text.of(one)} {words}")
            if isinstance(function, ast.Attribute) and len(arguments) == 1:
                words = f"what comes before and after `.{function.attr}` swapped"
                yield swapped(spot, function.value, arguments[0], words)
        case ast.Tuple([one, other]) | ast.List([one, other]):
            yield swapped(spot, one, other, f"the two parts of {spot.quoted} swapped")
            if isinstance(one, ast.BinOp) and isinstance(other, ast.BinOp):
                for pair in ((one.left, other.left), (one.right, other.right)):
                    exact = f"`{text.of(pair[0])}` and `{text.of(pair[1])}` swapped"
                    change = swapped(spot, *pair, "two terms swapped")
                    yield change._replace(how=exact, exact_words=exact)
        case ast.Tuple(items) | ast.List(items):
            for one, other in pairwise(items[:12]):
                yield swapped(spot, one, other, "two neighbouring items swapped")
        case ast.IfExp(_, one, other):
            yield swapped(spot, one, other, "the two results of the `if` swapped")
        case ast.BinOp(one, ast.Add() | ast.Sub(), other) | ast.BoolOp(_, [one, other]):
            yield swapped(spot, one, other, f"the two sides of {spot.quoted} swapped")
        case ast.Compare(one, [ast.In() | ast.NotIn()], [other]):
            yield swapped(spot, one, other, "the two sides of `in` swapped")
    if isinstance(node, Comprehension):
        for first, second in pairwise(node.generators):
            words = "the two `for` clauses swapped"
            targets = swapped(spot, first.target, second.target, words)
            sources = swapped(spot, first.iter, second.iter, words)
            yield targets._replace(splices=targets.splices + sources.splices)


def swapped(spot: Spot, one: Node, other: Node, words: str) -> Tweak:
    """Two pieces of code, each in the other's place."""
    text = spot.text
    splices = (text.replacing(one, text.of(other)), text.replacing(other, text.of(one)))
    return Tweak(Sort.SWAP, spot.node, splices, words, words)


def other_names(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """A name, a method or a part gives way to another that is at hand."""
    match node:
        case ast.Name(old, ast.Load()):
            words = f"another name in place of `{old}`"
            sort = Sort.LAST_RESORT if spot.is_a_test(node) else Sort.NAME
            for new in _functions(spot, old) if spot.is_called() else spot.values():
                if new != old:
                    yield spot.becomes(sort, new, f"{old} {new}", words)
            yield from _called_at_last(spot, node)
            yield from _the_empty_path(spot)
            if old in _IMPORTED_KIN and spot.is_called():
                new, statement = _IMPORTED_KIN[old]
                words = f"a function from a library in place of `{old}`"
                yield spot.becomes(Sort.NAME, new, f"{old} {new}", words, statement)
        case ast.Attribute(whole, old) if spot.is_called():
            for new in (each for each in METHODS if each != old):
                words = f"another method in place of `{old}`"
                called = f"{spot.text.atom(whole)}.{new}"
                yield spot.becomes(Sort.NAME, called, f"{old} {new}", words)
        case ast.Attribute(whole) | ast.Subscript(whole):
            old = spot.text.of(node).removeprefix(spot.text.atom(whole))
            for new in (each for each in _PARTS if each != old):
                words = f"another part of `{spot.text.of(whole)}` in place of {spot.quoted}"
                part = f"{spot.text.atom(whole)}{new}"
                yield spot.becomes(Sort.NAME, part, f"{old} {new}", words)
            for new in spot.values():
                words = f"a name in place of {spot.quoted}"
                yield spot.becomes(Sort.NAME, new, f"{spot.quoted} {new}", words)


def other_constants(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """A constant gives way to one that is near it."""
    others: Sequence[object] = ()
    match node:
        case ast.Constant(bool(value)):
            others = [not value, None, *(spot.values() if spot.is_a_value() else ())]
        case ast.Constant(int(value)):
            others = [value + 1, value - 1, -value] if value else [1, -1]
            others = [*others, *spot.values()] if value > 2 else others
            if isinstance(spot.parent, ast.BinOp):  # where a 0 would only clutter the line
                others = [each for each in others if each != 0]
        case ast.Constant(str(quoted)) if quoted.isalnum():
            yield spot.becomes(Sort.CONSTANT, quoted, "unquoted", "no quotation marks")
        case ast.Constant(None):
            others = [0, False, "plist()"]
        case ast.Call(ast.Name("plist"), [] | [ast.List([])]) | ast.List([]) | ast.Tuple([]):
            others = [None, "plist()"]
    for new in others:
        words = f"another value in place of {spot.quoted}"
        yield spot.becomes(Sort.CONSTANT, str(new), f"{spot.quoted} {new}", words)


def other_values(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """What is passed or gathered here becomes another value that the function works out."""
    if not spot.is_a_value() or isinstance(node, ast.Lambda | ast.GeneratorExp | ast.Constant):
        return
    words, own = f"another value in place of {spot.quoted}", spot.text.of(node)
    *inner, _ = spot.scopes()
    near = spot.file.walk(inner[-1].node) if inner and isinstance(node, ast.Name) else ()
    made = (n for n in near if isinstance(n, ast.Tuple | ast.BinOp) and _is_passed(spot, n))
    others = list(dict.fromkeys(map(spot.text.atom, made)))[:_MOST_REUSED]
    if isinstance(spot.parent, ast.Call) and not isinstance(node, ast.Name):
        inside = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        items = [name for name in spot.values()[:2] if name in inside]
        others += (f"{xs}.cons({x})" for x in items for xs in spot.values() if xs != x)
    for new in (each for each in others if each != own):
        yield spot.becomes(Sort.REUSE, new, f"{own} {new}", words)


def _the_empty_path(spot: Spot) -> Iterator[Tweak]:
    """Moves are asked for with no square visited. It outranks a name that only acts like that."""
    match spot.parent:
        case ast.Call(ast.Name(name), [_, path, _]) if name in HELPERS and path is spot.node:
            words = f"another path in place of {spot.quoted}"
            yield spot.becomes(Sort.EMPTY_PATH, "plist()", "the empty path", words)


def _is_passed(spot: Spot, node: ast.AST) -> bool:
    is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
    return is_read and isinstance(spot.file.parent[node], ast.Call | Comprehension)


def _functions(spot: Spot, old: str) -> list[str]:
    bindings = (pair for scope in spot.scopes() for pair in scope.bindings.items())
    own = [name for name, made in bindings if defines(made) and name.islower()]
    if any(getattr(scope.node, "name", "") == old for scope in spot.scopes()):
        own = [name for name in own if not _calls(spot, name, old)]  # or each would call the other
    kin = next((names for names in _KIN if old in names), None)
    return list(kin or dict.fromkeys([*own, old.lower()]))


def _calls(spot: Spot, caller: str, called: str) -> bool:
    nodes = (node for made in spot.file.lookup(caller, spot.node) for node in ast.walk(made))
    return any(isinstance(node, ast.Name) and node.id == called for node in nodes)


def _called_at_last(spot: Spot, name: ast.Name) -> Iterator[Tweak]:
    """One of their functions that is only named is given the variables that it asks for."""
    match spot.file.lookup(name.id, name):
        case [ast.FunctionDef() as function] if not spot.is_called():
            *fixed, _ = [each.arg for each in parameters(function)] or [""]
            start, words = (
                f"{name.id}({''.join(f'{each}, ' for each in fixed)}",
                f"`{name.id}` called",
            )
            for new in (
                f"lambda item: {start}item)",
                *(f"{start}{v})" for v in spot.values()),
            ):
                yield spot.becomes(Sort.WRAP, new, new, words)
