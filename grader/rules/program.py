"""A set of files, and what each expression in them is known to be."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from grader.assignment.tasks import FILES
from grader.rules import library
from grader.rules.calls import library_call, method_call
from grader.rules.scopes import Definition, File, For, Function, bound_name, scoped
from grader.rules.values import (
    TEXT,
    Data,
    Method,
    OwnDefinition,
    Partial,
    Pipeline,
    Ref,
    Value,
    bounded,
    either,
    indexed,
    is_mutable,
    iterated,
    new,
    new_mutable,
    once_held,
    record,
    sequence,
)
from grader.syntax.source import Source

KNIGHTS = tuple(name.removesuffix(".py") for name in FILES)
MAX_CHAIN = 600  # how far one question may lead through other expressions
MAX_BRANCHES = 20  # how many bindings of one name are considered


class Program:
    """Files that may import one another. Every answer is worked out once, on demand."""

    def __init__(self, sources: Iterable[Source], imports: Sequence[str] = ()) -> None:
        self.files = {file.module: file for file in map(scoped, sources)}
        self.allowed = (*library.ALLOWED_IMPORTS, *library.ALLOWED_NAMES, *imports)
        self._file = {node: file for file in self.files.values() for node in file.scope}
        self._known: dict[ast.AST, Value] = {}
        self._chain = 0
        self._passed: dict[ast.AST, Data] = {}  # noted as each call is worked out
        self.members = {
            name
            for file in self.files.values()
            for node in file.scope
            for name in _members_defined_by(node)
        }

    def value(self, node: ast.AST | None) -> Value:
        """What an expression gives, or what a binding binds."""
        if node is None or node not in self._file or self._chain > MAX_CHAIN:
            return None
        if node not in self._known:
            self._known[node] = None  # so that a circular definition is unknown
            self._chain += 1
            file = self._file[node]
            found = self._bound(node, file) if bound_name(node) else self._of(node)
            self._known[node] = bounded(found)
            self._chain -= 1
        return self._known[node]

    def passed(self, file: File) -> list[Data]:
        """The new mutable values in `file` that are given to the student's own functions."""
        for node in self._file:  # such a call may be in another file, or inside a pipeline
            if isinstance(node, ast.Call):
                self.value(node)
        return [data for where, data in self._passed.items() if where in file.scope]

    def exported(self, module: str, name: str, seen: tuple[str, ...] = ()) -> list[ast.AST]:
        """The top-level bindings of `name` in one of the files, through `import *` too."""
        if module not in self.files or module in seen:
            return []
        file = self.files[module]
        stars = (b for star in file.stars for b in self.exported(star, name, (*seen, module)))
        return (file.top.bindings.get(name) or list(stars))[-MAX_BRANCHES:]

    def attribute(self, owner: Value, name: str) -> Value:
        """What `owner.name` is."""
        match owner:
            case Ref(module) if module in KNIGHTS:
                bindings = self.exported(module, name)
                return either(map(self.value, bindings)) if bindings else OwnDefinition(None)
            case Ref(dotted):
                return Ref(library.canonical(f"{dotted}.{name}"), dotted == "toolz.curried")
            case Data(own=ast.ClassDef() as cls) | OwnDefinition(ast.ClassDef() as cls):
                for statement in cls.body:
                    match statement:
                        case ast.FunctionDef(member) if member == name:
                            getter = Ref("property") in map(self.value, statement.decorator_list)
                            return self._returned(statement) if getter else OwnDefinition(statement)
                        case ast.AnnAssign(ast.Name(member), annotation) if member == name:
                            return self._declared(annotation)
        return Method(owner, name)

    def call(
        self, function: Value, args: Sequence[Value], named: Mapping[str, Value], where: ast.AST
    ) -> Value:
        """What calling `function` at `where` gives."""

        def apply(f: Value, arguments: Sequence[Value]) -> Value:
            return self.call(f, arguments, {}, where)

        own_method = isinstance(function, Method) and self._is_own_method(function)
        if isinstance(function, OwnDefinition) or own_method:
            for held in filter(None, map(new_mutable, (*args, *named.values()))):
                self._passed[held.made_at or where] = held
        match function:
            case OwnDefinition(ast.ClassDef()):
                made = self._instance(function)
                return (
                    replace(made, made_at=where)
                    if isinstance(made, Data) and made.mutable
                    else made
                )
            case OwnDefinition(node) if isinstance(node, Function):
                return self._returned(node)
            case Ref():
                return library_call(function, args, named, where, apply)
            case Partial(inner, given):
                return self.call(inner, (*given, *args), named, where)
            case Pipeline((first, *rest)):
                return reduce(lambda value, step: apply(step, [value]), rest, apply(first, args))
            case Method() if not own_method:
                return method_call(function, [*args, *filter(new_mutable, named.values())], where)
        return None

    def _is_own_method(self, method: Method) -> bool:
        standard = library.IN_PLACE | library.STORES_ITEMS
        return method.receiver is None and method.name in self.members - standard

    def _of(self, node: ast.AST) -> Value:
        value = self.value
        match node:
            case ast.Name(name):
                return self._variable(name, node)
            case ast.Constant(str()) | ast.JoinedStr():
                return TEXT
            case ast.List(items):
                return new("list", node, either(map(self._element, items)))
            case ast.Set() | ast.SetComp():
                return new("set", node)
            case ast.Dict(keys, values):
                given = zip(keys, map(value, values), strict=True)
                return new("dict", node, either(v if key else indexed(v) for key, v in given))
            case ast.ListComp(item):
                return new("list", node, value(item))
            case ast.DictComp(_, item):
                return new("dict", node, value(item))
            case ast.GeneratorExp(item):
                return sequence(value(item))
            case ast.Tuple(items):
                spread = any(isinstance(item, ast.Starred) for item in items)
                parts = list(map(self._element, items))
                return sequence(either(parts)) if spread else record(parts)
            case ast.IfExp(_, one, other):
                return either([value(one), value(other)])
            case ast.BoolOp(_, options):
                return either(map(value, options))
            case ast.NamedExpr(_, inner):
                return once_held(value(inner))
            case ast.Lambda():
                return OwnDefinition(node)
            case ast.Attribute(owner, name):
                return self.attribute(value(owner), name)
            case ast.Subscript():
                return self._subscript(node)
            case ast.BinOp():
                return self._operation(node)
            case ast.Call():
                return self._call(node)
        return None

    def _element(self, node: ast.expr) -> Value:
        return (
            iterated(self.value(node.value)) if isinstance(node, ast.Starred) else self.value(node)
        )

    def _variable(self, name: str, node: ast.AST) -> Value:
        file = self._file[node]
        if bindings := file.lookup(name, node) or self.exported(file.module, name):
            return either(map(self.value, bindings[-MAX_BRANCHES:]))
        for star in reversed(file.stars):
            found = self.attribute(Ref(star), name)
            if isinstance(found, Ref) and found.name in library.KNOWN:
                return found
        return Ref(name)

    def _subscript(self, node: ast.Subscript) -> Value:
        owner = self.value(node.value)
        match owner, node.slice:
            case Ref("typing.Optional" | "typing.Final"), inner:
                return self.value(inner)
            case Ref() as generic, ast.Tuple([*_, inner]) | inner:
                return replace(generic, item=self._instance(self.value(inner)))
            case OwnDefinition(), _:
                return owner
            case Data() as whole, ast.Slice():
                return replace(whole, item=indexed(whole), parts=())
            case _, ast.Constant(int(index)):
                return indexed(owner, index)
            case _, ast.UnaryOp(ast.USub(), ast.Constant(int(index))):
                return indexed(owner, -index)
        return indexed(owner)

    def _operation(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.op, ast.BitOr) and isinstance(node.right, ast.Constant):
            return left  # a type, as in `list[int] | None`
        if isinstance(node.op, ast.Mult) and isinstance(right, Data) and right.type != "int":
            left, right = right, left
        if not isinstance(left, Data) or left == TEXT:
            return left if left == TEXT else None  # PVector + list is a PVector, for instance
        item = either([indexed(left), indexed(right)])
        made_at = left.made_at or (
            right.made_at if left.mutable and isinstance(right, Data) else None
        )
        return replace(left, item=item, parts=(), made_at=made_at)

    def _call(self, node: ast.Call) -> Value:
        function = self.value(node.func)
        args = [self._element(arg) for arg in node.args]
        named = {keyword.arg: self.value(keyword.value) for keyword in node.keywords if keyword.arg}
        match function, node.args:
            case Ref("getattr"), [_, ast.Constant(str(name)), *_]:
                return self.attribute(args[0], name)
            case Ref("typing.TypedDict"), _:
                return Ref("dict")
        return self.call(function, args, named, node)

    def _bound(self, node: ast.AST, file: File) -> Value:
        parent = file.parent[node]
        match node, parent:
            case ast.alias(name, alias), ast.Import():
                return Ref(name if alias else name.partition(".")[0])
            case ast.alias(name), ast.ImportFrom(module):
                return self.attribute(Ref(module or ""), name)
            case ast.arg() as arg, ast.arguments() as args:
                return self._parameter(arg, args, file)
            case ast.Name(), _:
                return self._assigned(node, file)
            case ast.MatchStar(), _:
                return Data("list", mutable=True)
        return OwnDefinition(node) if isinstance(node, Definition) else None

    def _parameter(self, arg: ast.arg, args: ast.arguments, file: File) -> Value:
        if arg in (args.vararg, args.kwarg):
            return Data("dict", mutable=True) if arg is args.kwarg else sequence(None)
        owner = file.parent[file.parent[args]]
        if arg.arg == "self" and isinstance(owner, ast.ClassDef):
            return self._instance(OwnDefinition(owner))
        return self._declared(arg.annotation)

    def _assigned(self, target: ast.AST, file: File) -> Value:
        """What a target, or part of one, receives."""
        match parent := file.parent[target]:
            case ast.Starred():
                return Data("list", mutable=True)
            case ast.Tuple(targets) | ast.List(targets):
                spread = any(isinstance(other, ast.Starred) for other in targets)
                index = next(i for i, other in enumerate(targets) if other is target)
                whole = self._assigned(parent, file)
                positional = isinstance(whole, Data) and whole.parts and not spread
                return indexed(whole, index) if positional else iterated(whole)
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return once_held(self.value(value))
            case ast.AnnAssign(_, annotation, value):
                return once_held(self.value(value)) or self._declared(annotation)
        loops = isinstance(parent, For | ast.comprehension)
        return iterated(self.value(getattr(parent, "iter", None))) if loops else None

    def _declared(self, annotation: ast.expr | None) -> Value:
        """A value of the annotated type."""
        match annotation:
            case ast.Constant(str(text)):
                return self._instance(self._variable(text.partition("[")[0], annotation))
        return self._instance(self.value(annotation))

    def _instance(self, kind: Value) -> Value:
        """A value of the type `kind`."""
        match kind:
            case Ref("str"):
                return TEXT
            case Ref(name) if name in library.MAKES_MUTABLE:
                return Data(library.MAKES_MUTABLE[name], mutable=True, item=kind.item)
            case Ref(name) if name in library.IMMUTABLE_TYPES:
                return Data(name)
            case OwnDefinition(ast.ClassDef() as cls):
                return self._object(cls)
        return None

    def _object(self, cls: ast.ClassDef) -> Data:
        for base in map(self.value, cls.bases):
            if isinstance(base, Ref) and is_mutable(parent := self._instance(base)):
                assert isinstance(parent, Data)
                return replace(parent, own=cls)
        for decorator in cls.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if self.value(call.func) == Ref("dataclasses.dataclass"):
                frozen = [k.value for k in call.keywords if k.arg in ("frozen", None)]
                if all(isinstance(flag, ast.Constant) and not flag.value for flag in frozen):
                    return Data("dataclass", mutable=True, own=cls)
        return Data("object", own=cls)

    def _returned(self, function: Function) -> Value:
        if isinstance(function, ast.Lambda):
            return once_held(self.value(function.body))
        if declared := self._declared(function.returns):
            return declared
        return once_held(either(map(self.value, _results(function.body))))


def _results(block: Iterable[ast.AST]) -> Iterator[ast.expr | None]:
    """What each `return` of a function's body returns."""
    for node in block:
        if isinstance(node, ast.Return):
            yield node.value
        elif not isinstance(node, Definition | ast.expr):
            yield from _results(ast.iter_child_nodes(node))


def _members_defined_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Attribute(ast.Name("self"), name, ast.Store()):
            yield name
        case ast.ClassDef(body=body):
            for statement in body:
                match statement:
                    case ast.FunctionDef(name) | ast.ClassDef(name):
                        yield name
                    case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                        yield name
