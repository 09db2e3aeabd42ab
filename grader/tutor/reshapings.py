"""Changes that add a little to the code, or take a little away."""

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.rules.scopes import Comprehension, parameters
from grader.tutor.exchanges import METHODS, swapped
from grader.tutor.splices import Splice
from grader.tutor.spot import Sort, Spot, Tweak, is_the_function, last_name

_WRAPPERS = ("plist({})", "plist([{}])", "tuple({})", "len({})", "sum({})", "bool({})")
_SUFFIXES = (".first", ".rest", "[-1]", "()")


def of_a_statement(spot: Spot, node: ast.stmt) -> Iterator[Tweak]:
    """A `return` is added, or the statement is dropped or moved."""
    text = spot.text
    blocks = (getattr(spot.parent, field, ()) for field in ("body", "orelse"))
    block: Sequence[ast.stmt] = next((each for each in blocks if node in each), [])
    if isinstance(node, ast.Expr):
        words = "a `return` added"
        yield spot.becomes(Sort.RETURN, f"return {text.of(node)}", "return", words)
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [shown])):
            words = "`return` in place of `print`"
            yield spot.becomes(Sort.RETURN, f"return {text.of(shown)}", "print", words)
    if isinstance(node, ast.FunctionDef) and not isinstance(node.body[-1], ast.Return):
        end, indent = text.span(node)[1], text.indent_of(node.body[0])
        for value in ("False", "True", "0", "plist()"):
            splice = Splice(end, end, f"\n{indent}return {value}")
            words = f"a `return` added at the end of `{node.name}`"
            yield Tweak(Sort.RETURN, node, (splice,), f"end with {value}", words)
    if isinstance(spot.parent, ast.Module) or isinstance(node, ast.FunctionDef):
        return
    has_its_own_lines = len(text.indent_of(node)) == node.col_offset
    if len(block) > 1 and has_its_own_lines:
        gone = Splice(*text.lines_of(node), "")
        yield Tweak(Sort.DROP, node, (gone,), text.of(node), "the statement taken out")
    for one, other in pairwise(block):
        if one is node and not isinstance(other, ast.Return):
            yield swapped(spot, one, other, "the next statement put before the one")


def of_a_call(spot: Spot, node: ast.Call) -> Iterator[Tweak]:
    """An argument is added, dropped or written in another way."""
    text, name = spot.text, last_name(node.func)
    given = [text.atom(a) if isinstance(a, ast.GeneratorExp) else text.of(a) for a in node.args]
    keywords = [f"{each.arg}={text.of(each.value)}" for each in node.keywords if each.arg]

    def called(arguments: Sequence[str], how: str, words: str) -> Tweak:
        new = f"{text.of(node.func)}({', '.join(arguments)})"
        return spot.becomes(Sort.ARGUMENT, new, f"{name} {how}", words)

    every = [*given, *keywords]
    if len(every) > 1:
        for n in range(len(every)):
            yield called(
                [*every[:n], *every[n + 1 :]], f"-{n}", f"an argument of `{name}` left out"
            )
    for n, pair in enumerate(pairwise(given)):
        words = f"two arguments of `{name}` made into one pair"
        yield called([*every[:n], f"({', '.join(pair)})", *every[n + 2 :]], f"pair {n}", words)
    if name in ("sorted", "min", "max") and len(given) == 2:
        yield called(
            [given[0], f"key={given[1]}", *keywords],
            "key",
            f"a name for an argument of `{name}`",
        )
    if isinstance(node.func, ast.Name) and len(given) == 1 and given[0].lstrip("-").isdigit():
        words = "square brackets in place of round ones"
        yield spot.becomes(Sort.OPERATOR, f"{name}[{given[0]}]", "index", words)
    if _may_lack_an_argument(spot, node):
        for n in range(len(given) + 1):
            for new in (*spot.values(), "None"):
                words = f"one more argument for `{name}`"
                yield called([*every[:n], new, *every[n:]], f"+{n} {new}", words)
    if isinstance(node.func, ast.Name) and name in (*METHODS, "first", "rest") and given:
        own = f"({', '.join(given[:-1])})" if given[:-1] else ""
        words = f"`{name}` written after a dot"
        yield spot.becomes(Sort.SWAP, f"{text.atom(node.args[-1])}.{name}{own}", name, words)
    if isinstance(node.func, ast.Name) and name in ("map", "filter", "sorted") and len(given) < 2:
        words = "`toolz.curried`'s functions in place of Python's own"
        unchanged = spot.becomes(Sort.NAME, text.of(node), "curried", words)
        yield unchanged._replace(imports=(f"from toolz.curried import {name}",))


def _may_lack_an_argument(spot: Spot, call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Name):
        return False
    match spot.file.lookup(call.func.id, call):
        case [ast.FunctionDef() as function]:
            return len(call.args) < len(parameters(function))
        case [ast.alias()]:
            return 0 < len(call.args) < 3 and call.func.id != "plist"
    return call.func.id in ("next", "sum") and len(call.args) == 1


def unwrapped(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """An expression gives way to a part of itself, or to a simpler form."""
    inner: Sequence[ast.expr] = ()
    match node:
        case ast.Call(ast.Attribute(whole), arguments):
            inner = [whole, *arguments, *([] if arguments else [node.func])]
        case ast.Call(_, arguments):
            inner = arguments
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.UnaryOp(_, whole):
            inner = [] if spot.is_called() else [whole]
        case ast.Lambda(_, whole) | ast.Starred(whole) | ast.List([whole]):
            inner = [whole]
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            inner = [left, right]
        case ast.BoolOp(_, operands):
            yield from _without_one_test(spot, node, operands)
    for n, part in enumerate(inner):
        how = f"{type(node).__name__} {last_name(getattr(node, 'func', node))} {n}"
        sort = Sort.REVERSE if _is_reversed(node) else Sort.UNWRAP
        yield spot.becomes(sort, spot.text.of(part), how, _unwrapping(node, spot.quoted))
    if isinstance(node, Comprehension):
        for clause in node.generators:
            for before, test in pairwise([clause.iter, *clause.ifs]):
                gone = Splice(spot.text.span(before)[1], spot.text.span(test)[1], "")
                yield Tweak(Sort.NEEDLESS_TEST, test, (gone,), "no if", "the `if` taken out")
    match node:
        case ast.Subscript(whole, ast.Constant(0)):
            words = "`next` in place of `[0]`"
            yield spot.becomes(Sort.UNWRAP, f"next({spot.text.atom(whole)}, None)", "next", words)
        case ast.GeneratorExp(ast.IfExp(test, kept) as both) | ast.ListComp(
            ast.IfExp(test, kept) as both
        ):
            end, words = spot.text.span(node)[1] - 1, "the `if` moved to after the `for`"
            moved = (
                spot.text.replacing(both, spot.text.of(kept)),
                Splice(end, end, f" if {spot.text.of(test)}"),
            )
            yield Tweak(Sort.UNWRAP, node, moved, "filter", words)
        case ast.Compare(left, [ast.Is() | ast.Eq()], [ast.Constant(None)]):
            words = f"another test in place of {spot.quoted}"
            yield spot.becomes(Sort.OPERATOR, f"not {spot.text.atom(left)}", "empty", words)
    if isinstance(node, ast.ListComp | ast.SetComp):
        lazy = spot.text.of(node)[1:-1]
        is_alone = isinstance(spot.parent, ast.Call) and spot.parent.args == [node]
        words = f"a generator in place of the {'set' if isinstance(node, ast.SetComp) else 'list'}"
        yield spot.becomes(Sort.UNWRAP, lazy if is_alone else f"({lazy})", "lazy", words)


def _without_one_test(
    spot: Spot, node: ast.BoolOp, operands: Sequence[ast.expr]
) -> Iterator[Tweak]:
    text, joint = spot.text, " and " if isinstance(node.op, ast.And) else " or "
    for gone in operands:
        kept = (each for each in operands if each is not gone)
        loose = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr)
        new = joint.join(text.atom(e) if isinstance(e, loose) else text.of(e) for e in kept)
        words = f"the test {Spot(gone, text).quoted} taken out"
        yield spot.becomes(Sort.NEEDLESS_TEST, new, text.of(gone), words)._replace(node=gone)


def _is_a_table(node: ast.expr) -> bool:
    """A tutor would write these items in the right order, and not reverse them afterwards."""
    match node:
        case ast.Call(_, [ast.List() | ast.Tuple()]):
            return True
    return False


def _is_reversed(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in ("reverse", "reversed")


def _unwrapping(node: ast.expr, quoted: str) -> str:
    """The words for a change that keeps only a part of some code."""
    match node:
        case ast.UnaryOp(ast.Not()):
            return "the `not` taken out"
        case ast.Call(function, [] | [_]):
            return f"the call of `{last_name(function)}` taken out"
    return f"only a part of {quoted} kept"


def wrapped(spot: Spot, node: ast.expr) -> Iterator[Tweak]:
    """An expression is put inside a little more code."""
    atom, argument = spot.text.atom(node), spot.text.argument(node)
    for form in _wrappers(spot, node):
        new = form.format(argument if "({})" in form else atom)
        if form.startswith("lambda"):
            new = form.format(spot.text.of(node))
        how = f"{type(spot.parent).__name__} {form}"
        yield spot.becomes(Sort.WRAP, new, how, _wrapping(form, spot.quoted))
    may_be_turned = isinstance(node, ast.Call | ast.Name) and not _is_reversed(node)
    if spot.is_a_value() and may_be_turned and not _is_a_table(node):
        words = f"the order of {spot.quoted} turned round"
        yield spot.becomes(Sort.REVERSE, f"{atom}.reverse()", "reverse", words)
    if isinstance(node, ast.GeneratorExp):
        text, words = spot.text, "one more `for`, to join the lists that it gives"
        clauses = text.whole[text.span(node.elt)[1] : text.span(node)[1] - 1].strip()
        joined = f"(item {clauses} for item in {text.atom(node.elt)})"
        yield Tweak(Sort.WRAP, node, (Splice(*text.span(node), joined),), "join", f"{words},")
    elif spot.is_a_value() and last_name(getattr(node, "func", node)) == "map":
        words = f"the results of {spot.quoted} joined into one list"
        joined, statement = f"concat({argument})", "from toolz import concat"
        yield spot.becomes(Sort.WRAP, joined, "concat", words, statement)
    if isinstance(spot.parent, ast.Call) and node in spot.parent.args[1:]:
        words = f"another value in place of {spot.quoted}"
        yield spot.becomes(Sort.ARGUMENT, "plist()", f"{spot.quoted} empty", words)


def _wrappers(spot: Spot, node: ast.expr) -> Iterator[str]:
    parent = spot.parent
    is_a_test = spot.is_a_test(node)
    is_a_truth = is_a_test or isinstance(parent, ast.BoolOp | ast.Return)
    if is_a_truth and not isinstance(node, ast.Constant):
        yield "not {}"
    if is_a_test and not isinstance(node, ast.Compare | ast.BoolOp):
        yield from ("{} is not None", "{} is None")
    if isinstance(parent, ast.Compare) and not isinstance(node, ast.Constant):
        yield from ("{} - 1", "{} + 1", "{0} * {0}", "len({})", "{}.first", "{}[0]", "{}[1]")
    if not spot.is_a_value() or isinstance(node, ast.Lambda | ast.Starred):
        return
    if isinstance(parent, ast.Return | ast.IfExp | ast.Lambda):
        yield from (f"{name}({{}})" for name in _of_one_parameter(spot))
    if isinstance(node, ast.Constant | ast.Compare | ast.BoolOp):
        return
    yield from _WRAPPERS
    if not isinstance(node, ast.GeneratorExp | ast.Tuple | ast.List | ast.ListComp):
        yield from (f"{{}}{suffix}" for suffix in _SUFFIXES)
    if isinstance(node, ast.Call) and isinstance(parent, ast.Return):
        yield "lambda: {}"
    if isinstance(node, ast.Call) and isinstance(parent, ast.Call | ast.keyword):
        names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
        given = [each.id for each in names if not is_the_function(each, spot.file.parent[each])]
        yield from (f"lambda {name}: {{}}" for name in dict.fromkeys(given))
    if isinstance(node, ast.Call | ast.Attribute) and isinstance(parent, ast.Lambda):
        yield "-{}"
    if isinstance(parent, ast.Call) and isinstance(node, ast.Name | ast.Call):
        yield from (f"map({name}.cons, {{}})" for name in spot.values()[:3])
    if isinstance(parent, ast.Call) and isinstance(node, ast.Name):
        yield from (f"{{}}.cons({name})" for name in spot.values()[:4] if name != node.id)
        yield from (f"{name}.cons({{}})" for name in spot.values() if name != node.id)


def _of_one_parameter(spot: Spot) -> Iterator[str]:
    for name, (made, *_) in spot.file.top.bindings.items():
        is_a_class = isinstance(made, ast.ClassDef)
        if is_a_class or (isinstance(made, ast.FunctionDef) and len(parameters(made)) == 1):
            yield name


def _wrapping(form: str, quoted: str) -> str:
    """The words for a change that puts some code inside more."""
    if form.startswith("lambda"):
        return f"the call {quoted} put inside a `lambda`"
    if form.startswith("not "):
        return f"{quoted} negated"
    if " is " in form:
        return f"{quoted} compared with None"
    if form.startswith("map("):
        return f"each item of {quoted} made into a longer list"
    if ".cons(" in form:
        return f"a longer list in place of {quoted}"
    if form[0].isalpha():
        return f"{quoted} wrapped in one more call"
    return f"one more operation on {quoted}"
