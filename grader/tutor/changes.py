"""Small, general changes to one piece of code. None of them knows of a particular mistake."""

import ast
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import combinations, pairwise
from typing import NamedTuple

from grader.common.text import brief
from grader.rules.scopes import Comprehension, Scope, parameters
from grader.tutor.splices import Node, Splice, Text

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
_METHODS = ("cons", "mcons")
_PARTS = (".first", ".rest", "[0]", "[1]", "[-1]")
_WRAPPERS = ("plist({})", "plist([{}])", "tuple({})", "len({})", "sum({})", "bool({})")
_SUFFIXES = (".first", ".rest", "[-1]", "()")
# Each takes the place of a function that has the same use.
_IMPORTED_KIN = {"map": ("starmap", "from itertools import starmap")}


class Sort(Enum):
    """The sorts of change, with the name of the mistake. A tutor would think of the first first."""

    RETURN = "missing return"
    REVERSE = "reversed order"
    OPERATOR = "wrong operator"
    SWAP = "wrong order"
    NAME = "wrong name"
    CONSTANT = "wrong constant"
    ARGUMENT = "wrong arguments"
    REUSE = "wrong value"
    UNWRAP = "step too many"
    WRAP = "step missing"
    DROP = "statement too many"


class Tweak(NamedTuple):
    """A change at one place."""

    sort: Sort
    node: Node
    splices: tuple[Splice, ...]
    how: str  # which is equal for the same change at another place
    words: str  # to follow "With". They say what is changed, and not what it becomes
    imports: tuple[str, ...] = ()


class Spot:
    """One node of a student's code, and the changes that can be made to it."""

    def __init__(self, node: Node, text: Text) -> None:
        self._node, self._text, self._file = node, text, text.file
        self._parent = text.file.parent[node]
        self._quoted = f"`{brief(' '.join(text.of(node).split()), 40)}`"

    def changes(self) -> Iterator[Tweak]:
        node = self._node
        if isinstance(node, ast.stmt):
            yield from self._of_a_statement(node)
            return
        yield from self._operators(node)
        yield from self._swaps(node)
        yield from self._names(node)
        yield from self._constants(node)
        yield from self._reused(node)
        yield from self._unwrapped(node)
        yield from self._wrapped(node)
        if isinstance(node, ast.Call):
            yield from self._of_a_call(node)

    def _becomes(self, sort: Sort, new: str, how: str, words: str, *imports: str) -> Tweak:
        splice = self._text.replacing(self._node, new)
        return Tweak(sort, self._node, (splice,), how, words, imports)

    def _swapped(self, one: Node, other: Node, words: str) -> Tweak:
        text = self._text
        splices = (text.replacing(one, text.of(other)), text.replacing(other, text.of(one)))
        return Tweak(Sort.SWAP, self._node, splices, words, words)

    def _of_a_statement(self, node: ast.stmt) -> Iterator[Tweak]:
        text = self._text
        blocks = (getattr(self._parent, field, ()) for field in ("body", "orelse"))
        block: Sequence[ast.stmt] = next((each for each in blocks if node in each), [])
        if isinstance(node, ast.Expr):
            words = "a `return` added"
            yield self._becomes(Sort.RETURN, f"return {text.of(node)}", "return", words)
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), [shown])):
                words = "`return` in place of `print`"
                yield self._becomes(Sort.RETURN, f"return {text.of(shown)}", "print", words)
        if isinstance(node, ast.FunctionDef) and not isinstance(node.body[-1], ast.Return):
            end, indent = text.span(node)[1], text.indent_of(node.body[0])
            for value in ("False", "True", "0", "plist()"):
                splice = Splice(end, end, f"\n{indent}return {value}")
                words = f"a `return` added at the end of `{node.name}`"
                yield Tweak(Sort.RETURN, node, (splice,), f"end with {value}", words)
        if isinstance(self._parent, ast.Module) or isinstance(node, ast.FunctionDef):
            return
        has_its_own_lines = len(text.indent_of(node)) == node.col_offset
        if len(block) > 1 and has_its_own_lines:
            gone = Splice(*text.lines_of(node), "")
            yield Tweak(Sort.DROP, node, (gone,), text.of(node), "the statement taken out")
        for one, other in pairwise(block):
            if one is node and not isinstance(other, ast.Return):
                yield self._swapped(one, other, "the next statement put before the one")

    def _operators(self, node: ast.expr) -> Iterator[Tweak]:
        joints: list[tuple[ast.expr, ast.AST, ast.expr]] = []
        match node:
            case ast.Compare(left, operators, others):
                joints += zip([left, *others], operators, others, strict=False)
            case ast.BinOp(left, operator, right):
                joints.append((left, operator, right))
            case ast.BoolOp(joint, operands):
                joints += ((left, joint, right) for left, right in pairwise(operands))
        for left, joining, right in joints:
            start, end = self._text.span(left)[1], self._text.span(right)[0]
            old, between = _SYMBOLS.get(type(joining), ""), self._text.whole[start:end]
            for new in _OTHER_SYMBOLS.get(old, ()):
                splice = Splice(start, end, between.replace(old, new, 1))
                words = f"another operator in place of `{old}`"
                yield Tweak(Sort.OPERATOR, right, (splice,), f"{old} {new}", words)

    def _swaps(self, node: ast.expr) -> Iterator[Tweak]:
        text = self._text
        match node:
            case ast.Call(function, arguments):
                for one, other in combinations(arguments, 2):
                    words = f"two arguments of `{_last_name(function)}` swapped"
                    yield self._swapped(one, other, words)._replace(how=f"{text.of(one)} {words}")
                if isinstance(function, ast.Attribute) and len(arguments) == 1:
                    words = f"what comes before and after `.{function.attr}` swapped"
                    yield self._swapped(function.value, arguments[0], words)
            case ast.Tuple([one, other]) | ast.List([one, other]):
                yield self._swapped(one, other, f"the two parts of {self._quoted} swapped")
            case ast.Tuple(items) | ast.List(items):
                for one, other in pairwise(items[:12]):
                    yield self._swapped(one, other, "two neighbouring items swapped")
            case ast.IfExp(_, one, other):
                yield self._swapped(one, other, "the two results of the `if` swapped")
            case ast.BinOp(one, ast.Add() | ast.Sub(), other) | ast.BoolOp(_, [one, other]):
                yield self._swapped(one, other, f"the two sides of {self._quoted} swapped")
            case ast.Compare(one, [ast.In() | ast.NotIn()], [other]):
                yield self._swapped(one, other, "the two sides of `in` swapped")
        for first, second in pairwise(node.generators if isinstance(node, Comprehension) else ()):
            words = "the two `for` clauses swapped"
            targets = self._swapped(first.target, second.target, words)
            sources = self._swapped(first.iter, second.iter, words)
            yield targets._replace(splices=targets.splices + sources.splices)

    def _names(self, node: ast.expr) -> Iterator[Tweak]:
        match node:
            case ast.Name(old, ast.Load()):
                words = f"another name in place of `{old}`"
                for new in self._functions(old) if self._is_called() else self._values():
                    if new != old:
                        yield self._becomes(Sort.NAME, new, f"{old} {new}", words)
                if old in _IMPORTED_KIN and self._is_called():
                    new, statement = _IMPORTED_KIN[old]
                    words = f"a function from a library in place of `{old}`"
                    yield self._becomes(Sort.NAME, new, f"{old} {new}", words, statement)
            case ast.Attribute(whole, old) if self._is_called():
                for new in (each for each in _METHODS if each != old):
                    words = f"another method in place of `{old}`"
                    called = f"{self._text.atom(whole)}.{new}"
                    yield self._becomes(Sort.NAME, called, f"{old} {new}", words)
            case ast.Attribute(whole) | ast.Subscript(whole):
                old = self._text.of(node).removeprefix(self._text.atom(whole))
                for new in (each for each in _PARTS if each != old):
                    words = f"another part of `{self._text.of(whole)}` in place of {self._quoted}"
                    part = f"{self._text.atom(whole)}{new}"
                    yield self._becomes(Sort.NAME, part, f"{old} {new}", words)
                for new in self._values():
                    words = f"a name in place of {self._quoted}"
                    yield self._becomes(Sort.NAME, new, f"{self._quoted} {new}", words)

    def _constants(self, node: ast.expr) -> Iterator[Tweak]:
        others: Sequence[object] = ()
        match node:
            case ast.Constant(bool(value)):
                others = [not value, None]
            case ast.Constant(int(value)):
                others = [value + 1, value - 1, -value] if value else [1, -1]
                others = [*others, *self._values()] if value > 2 else others
                if isinstance(self._parent, ast.BinOp):  # where a 0 would only clutter the line
                    others = [each for each in others if each != 0]
            case ast.Constant(str(quoted)) if quoted.isalnum():
                yield self._becomes(Sort.CONSTANT, quoted, "unquoted", "no quotation marks")
            case ast.Constant(None):
                others = [0, False, "plist()"]
            case ast.Call(ast.Name("plist"), [] | [ast.List([])]) | ast.List([]) | ast.Tuple([]):
                others = [None, "plist()"]
        for new in others:
            words = f"another value in place of {self._quoted}"
            yield self._becomes(Sort.CONSTANT, str(new), f"{self._quoted} {new}", words)

    def _reused(self, node: ast.expr) -> Iterator[Tweak]:
        """What is passed or gathered here becomes another value that the function works out."""
        if not self._is_a_value() or isinstance(node, ast.Lambda | ast.GeneratorExp | ast.Constant):
            return
        words, own = f"another value in place of {self._quoted}", self._text.of(node)
        *inner, _ = self._scopes()
        near = self._file.walk(inner[-1].node) if inner and isinstance(node, ast.Name) else ()
        made = (n for n in near if isinstance(n, ast.Tuple | ast.BinOp) and self._is_passed(n))
        others = list(dict.fromkeys(map(self._text.atom, made)))[:_MOST_REUSED]
        if isinstance(self._parent, ast.Call) and not isinstance(node, ast.Name):
            inside = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            items = [name for name in self._values()[:2] if name in inside]
            others += (f"{xs}.cons({x})" for x in items for xs in self._values() if xs != x)
        for new in (each for each in others if each != own):
            yield self._becomes(Sort.REUSE, new, f"{own} {new}", words)

    def _is_passed(self, node: ast.AST) -> bool:
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
        return is_read and isinstance(self._file.parent[node], ast.Call | Comprehension)

    def _of_a_call(self, node: ast.Call) -> Iterator[Tweak]:
        text, name = self._text, _last_name(node.func)
        given = [text.atom(a) if isinstance(a, ast.GeneratorExp) else text.of(a) for a in node.args]
        keywords = [f"{each.arg}={text.of(each.value)}" for each in node.keywords if each.arg]

        def called(arguments: Sequence[str], how: str, words: str) -> Tweak:
            new = f"{text.of(node.func)}({', '.join(arguments)})"
            return self._becomes(Sort.ARGUMENT, new, f"{name} {how}", words)

        every = [*given, *keywords]
        for n in range(len(every)) if len(every) > 1 else ():
            yield called(
                [*every[:n], *every[n + 1 :]], f"-{n}", f"an argument of `{name}` left out"
            )
        for n in range(len(given) + 1) if self._may_lack_an_argument(node) else ():
            for new in (*self._values(), "None"):
                words = f"one more argument for `{name}`"
                yield called([*every[:n], new, *every[n:]], f"+{n} {new}", words)
        if isinstance(node.func, ast.Name) and name in (*_METHODS, "first", "rest") and given:
            own = f"({', '.join(given[:-1])})" if given[:-1] else ""
            words = f"`{name}` written after a dot"
            yield self._becomes(Sort.SWAP, f"{text.atom(node.args[-1])}.{name}{own}", name, words)
        if (
            isinstance(node.func, ast.Name)
            and name in ("map", "filter", "sorted")
            and len(given) < 2
        ):
            words = "`toolz.curried`'s functions in place of Python's own"
            unchanged = self._becomes(Sort.NAME, text.of(node), "curried", words)
            yield unchanged._replace(imports=(f"from toolz.curried import {name}",))

    def _may_lack_an_argument(self, call: ast.Call) -> bool:
        if not isinstance(call.func, ast.Name):
            return False
        match self._file.lookup(call.func.id, call):
            case [ast.FunctionDef() as function]:
                return len(call.args) < len(parameters(function))
            case [ast.alias()]:
                return 0 < len(call.args) < 3 and call.func.id != "plist"
        return call.func.id in ("next", "sum") and len(call.args) == 1

    def _unwrapped(self, node: ast.expr) -> Iterator[Tweak]:
        inner: Sequence[ast.expr] = ()
        match node:
            case ast.Call(ast.Attribute(whole), arguments):
                inner = [whole, *arguments, *([] if arguments else [node.func])]
            case ast.Call(_, arguments):
                inner = arguments
            case ast.Attribute(whole) | ast.Subscript(whole) | ast.UnaryOp(_, whole):
                inner = [] if self._is_called() else [whole]
            case ast.Lambda(_, whole) | ast.Starred(whole) | ast.List([whole]):
                inner = [whole]
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                inner = [left, right]
            case ast.BoolOp(_, operands):
                inner = operands
        for n, part in enumerate(inner):
            how = f"{type(node).__name__} {_last_name(getattr(node, 'func', node))} {n}"
            words = f"only a part of {self._quoted} kept"
            yield self._becomes(Sort.UNWRAP, self._text.of(part), how, words)
        for clause in node.generators if isinstance(node, Comprehension) else ():
            for before, test in pairwise([clause.iter, *clause.ifs]):
                gone = Splice(self._text.span(before)[1], self._text.span(test)[1], "")
                yield Tweak(Sort.UNWRAP, test, (gone,), "no if", "the `if` taken out")
        if isinstance(node, ast.ListComp):
            lazy = self._text.of(node)[1:-1]
            is_alone = isinstance(self._parent, ast.Call) and self._parent.args == [node]
            words = "a generator in place of the list"
            yield self._becomes(Sort.UNWRAP, lazy if is_alone else f"({lazy})", "lazy", words)

    def _wrapped(self, node: ast.expr) -> Iterator[Tweak]:
        atom, argument = self._text.atom(node), self._text.argument(node)
        for form in self._wrappers(node):
            new = form.format(argument if "({})" in form else atom)
            if form.startswith("lambda"):
                new = form.format(self._text.of(node))
            how = f"{type(self._parent).__name__} {form}"
            yield self._becomes(Sort.WRAP, new, how, _wrapping(form, self._quoted))
        if self._is_a_value() and isinstance(node, ast.Call | ast.Name):
            words = f"the order of {self._quoted} turned round"
            yield self._becomes(Sort.REVERSE, f"{atom}.reverse()", "reverse", words)
        if isinstance(node, ast.GeneratorExp):
            text, words = self._text, "one more `for`, to join the lists that it gives"
            clauses = text.whole[text.span(node.elt)[1] : text.span(node)[1] - 1].strip()
            joined = f"(item {clauses} for item in {text.atom(node.elt)})"
            yield Tweak(Sort.WRAP, node, (Splice(*text.span(node), joined),), "join", f"{words},")
        elif self._is_a_value() and _last_name(getattr(node, "func", node)) == "map":
            words = f"the results of {self._quoted} joined into one list"
            joined, statement = f"concat({argument})", "from toolz import concat"
            yield self._becomes(Sort.WRAP, joined, "concat", words, statement)
        if isinstance(self._parent, ast.Call) and node in self._parent.args[1:]:
            words = f"another value in place of {self._quoted}"
            yield self._becomes(Sort.ARGUMENT, "plist()", f"{self._quoted} empty", words)

    def _wrappers(self, node: ast.expr) -> Iterator[str]:
        parent = self._parent
        is_a_test = getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ())
        is_a_truth = is_a_test or isinstance(parent, ast.BoolOp | ast.Return)
        if is_a_truth and not isinstance(node, ast.Constant):
            yield "not {}"
        if is_a_test and not isinstance(node, ast.Compare | ast.BoolOp):
            yield from ("{} is not None", "{} is None")
        if isinstance(parent, ast.Compare) and not isinstance(node, ast.Constant):
            yield from ("{} - 1", "{} + 1", "{0} * {0}", "len({})", "{}.first", "{}[0]", "{}[1]")
        if not self._is_a_value() or isinstance(node, ast.Lambda | ast.Starred):
            return
        if isinstance(parent, ast.Return | ast.IfExp | ast.Lambda):
            yield from (f"{name}({{}})" for name in self._of_one_parameter())
        if isinstance(node, ast.Constant | ast.Compare | ast.BoolOp):
            return
        yield from _WRAPPERS
        if not isinstance(node, ast.GeneratorExp | ast.Tuple | ast.List | ast.ListComp):
            yield from (f"{{}}{suffix}" for suffix in _SUFFIXES)
        if isinstance(node, ast.Call) and isinstance(parent, ast.Return):
            yield "lambda: {}"
        if isinstance(node, ast.Call) and isinstance(parent, ast.Call | ast.keyword):
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            given = [
                each.id for each in names if not _is_the_function(each, self._file.parent[each])
            ]
            yield from (f"lambda {name}: {{}}" for name in dict.fromkeys(given))
        if isinstance(node, ast.Call | ast.Attribute) and isinstance(parent, ast.Lambda):
            yield "-{}"
        if isinstance(parent, ast.Call) and isinstance(node, ast.Name):
            yield from (f"{{}}.cons({name})" for name in self._values()[:4] if name != node.id)
            yield from (f"{name}.cons({{}})" for name in self._values() if name != node.id)

    def _is_called(self) -> bool:
        return _is_the_function(self._node, self._parent)

    def _is_a_value(self) -> bool:
        """Whether the node is what is returned, named, passed or gathered."""
        holders = (
            ast.Return,
            ast.Assign,
            ast.AnnAssign,
            ast.Call,
            ast.Lambda,
            ast.keyword,
            ast.comprehension,
        )
        is_held = isinstance(self._parent, (*holders, ast.IfExp, ast.GeneratorExp, ast.ListComp))
        is_a_target = isinstance(getattr(self._node, "ctx", None), ast.Store)
        return is_held and not is_a_target and not self._is_called()

    def _scopes(self) -> Iterator[Scope]:
        scope: Scope | None = self._file.scope[self._node]
        while scope:
            yield scope
            scope = scope.outer

    def _values(self) -> list[str]:
        """The variables in scope, the innermost first, and the file's constants."""
        *inner, top = self._scopes()
        local = (n for scope in inner for n, made in scope.bindings.items() if not _defines(made))
        constants = (name for name in top.bindings if name.isupper() and len(name) > 1)
        return list(dict.fromkeys([*local, *constants]))

    def _functions(self, old: str) -> list[str]:
        bindings = (pair for scope in self._scopes() for pair in scope.bindings.items())
        own = [name for name, made in bindings if _defines(made) and name.islower()]
        kin = next((names for names in _KIN if old in names), None)
        return list(kin or dict.fromkeys([*own, old.lower()]))

    def _of_one_parameter(self) -> Iterator[str]:
        for name, (made, *_) in self._file.top.bindings.items():
            is_a_class = isinstance(made, ast.ClassDef)
            if is_a_class or (isinstance(made, ast.FunctionDef) and len(parameters(made)) == 1):
                yield name


def _is_the_function(node: ast.AST, parent: ast.AST) -> bool:
    return isinstance(parent, ast.Call) and parent.func is node


def _defines(bindings: Sequence[ast.AST]) -> bool:
    return any(isinstance(each, ast.FunctionDef | ast.alias) for each in bindings)


def _last_name(function: ast.expr) -> str:
    return getattr(function, "attr", None) or getattr(function, "id", "this function")


def _wrapping(form: str, quoted: str) -> str:
    """The words for a change that puts some code inside more."""
    if form.startswith("lambda"):
        return f"the call {quoted} put inside a `lambda`"
    if form.startswith("not "):
        return f"{quoted} negated"
    if " is " in form:
        return f"{quoted} compared with None"
    if ".cons(" in form:
        return f"a longer list in place of {quoted}"
    if form[0].isalpha():
        return f"{quoted} wrapped in one more call"
    return f"one more operation on {quoted}"
