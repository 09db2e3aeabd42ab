"""The `escape` rule: no way round the other rules, and only the listed imports."""

import ast
import sys
from collections.abc import Iterator

from grader.rules import library
from grader.rules.breach import Breach
from grader.rules.program import KNIGHTS, Program
from grader.rules.scopes import File, bound_name
from grader.rules.values import Data, Ref, Value

_DIRECT = "Name the function or field that you want directly, and pass values as arguments."
_BY_NAME = ("getattr", "operator.attrgetter", "operator.methodcaller")


def check(file: File, program: Program) -> Iterator[Breach]:
    """Each unlisted import, and each use of the interpreter's or a library's insides."""
    imports: list[Breach] = []
    for node in file.scope:
        if bound_name(node) == "__name__":
            advice = "Leave `__name__` as Python sets it, and choose another name."
            yield Breach(node, "this gives `__name__` a new value", advice)
        match node:
            case ast.alias():
                imports += _import(node, file, program)
            case ast.Attribute(owner, name):
                yield from _access(node, program.value(owner), name, program)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            match program.value(node):
                case Ref(name) if name in library.ESCAPES and not _is_alias(node, file):
                    yield Breach(node, f"`{name}` is not allowed in this coursework", _DIRECT)
                case Ref(name) if name in _BY_NAME:
                    yield from _by_name(node, name, file, program)
    excused = _for_main(file) if imports else set()
    yield from (breach for breach in imports if breach.node not in excused)


def _is_alias(node: ast.expr, file: File) -> bool:
    """Whether `node` is a variable of this file, whose own definition is reported."""
    bindings = file.lookup(node.id, node) if isinstance(node, ast.Name) else []
    return any(isinstance(binding, ast.Name) for binding in bindings)


def _listed(module: str, program: Program) -> bool:
    return any(f"{module}.".startswith(f"{allowed}.") for allowed in program.allowed)


def _import(alias: ast.alias, file: File, program: Program) -> Iterator[Breach]:
    statement = file.parent[alias]
    module = alias.name
    if isinstance(statement, ast.ImportFrom):
        module = "." * statement.level + (statement.module or "")
        if _listed(module, program):
            yield from _access(alias, Ref(module), alias.name, program)
        if _listed(f"{module}.{alias.name}", program):
            return
    elif module == "collections" and _is_only_looked_into(alias, file):
        return  # each of those attributes is judged where it is used
    later = file.module in KNIGHTS and module > file.module
    if _listed(module, program) or (module in KNIGHTS and not later):
        return
    if module in KNIGHTS:
        advice = "A file may import only from earlier ones. Move or copy the code that you need."
    elif module.lstrip(".") in KNIGHTS:
        advice = f"Drop the dot: write `from {module.lstrip('.')} import ...`."
    else:
        advice = f"Use only {', '.join(program.allowed)} and earlier knight files. "
        if module.partition(".")[0] not in sys.stdlib_module_names:
            advice += "If it is a file of your own, move its code into a knight file. "
        advice += 'An import for your own tests can go under `if __name__ == "__main__":`.'
    yield Breach(alias, f"`{module}` is not an allowed import", advice)


def _is_only_looked_into(alias: ast.alias, file: File) -> bool:
    """Whether an imported module is used, and always as `module.name`."""
    names = (node for node in file.scope if isinstance(node, ast.Name))
    uses = [name for name in names if alias in file.lookup(name.id, name)]
    return bool(uses) and all(isinstance(file.parent[use], ast.Attribute) for use in uses)


def _for_main(file: File) -> set[ast.AST]:
    """The top-level bindings that are used, and only under the `__main__` guard."""
    uses = [node for node in ast.walk(file.source.tree) if isinstance(node, ast.Name)]
    tops = file.top.bindings
    live = {n.id for n in uses if n in file.scope and file.lookup(n.id, n) is tops.get(n.id)}
    guarded = {use.id for use in uses if use not in file.scope}
    return {binding for name in guarded - live for binding in tops.get(name, ())}


def _access(node: ast.AST, owner: Value, name: str, program: Program) -> Iterator[Breach]:
    module = owner.name if isinstance(owner, Ref) else ""
    if name in library.INTERNALS:
        yield Breach(node, f"`{name}` reaches into the interpreter", _DIRECT)
    elif name.startswith("_") and not name.endswith("__"):
        theirs = bool(module) or (isinstance(owner, Data) and not owner.own)
        own = module in KNIGHTS or (name in program.members and not theirs)
        if not own and name not in library.PUBLIC_UNDERSCORES:
            advice = "Use the library's public functions, whose names have no leading underscore."
            yield Breach(node, f"`{name}` is private to a library", advice)
    elif _is_unlisted_module(module, name, program):
        advice = "Do without it: reaching a module this way counts as importing it."
        yield Breach(node, f"`{module}.{name}` is outside the allowed imports", advice)


def _is_unlisted_module(owner: str, name: str, program: Program) -> bool:
    if owner == "collections":  # `import collections.abc` binds it too
        return not _listed(f"collections.{name}", program)
    is_module = name in sys.stdlib_module_names or name in library.MODULE_ALIASES
    through = owner in library.ALLOWED_IMPORTS or owner in library.TOOLZ_PARTS
    return is_module and through and not _listed(name, program)


def _by_name(node: ast.expr, getter: str, file: File, program: Program) -> Iterator[Breach]:
    """Findings for a use of `getattr` or of one of its kin."""
    call = file.parent[node]
    if isinstance(call, ast.Assign):
        return  # an alias is judged where it is called
    args = call.args if isinstance(call, ast.Call) and call.func is node else []
    owner = program.value(args[0]) if args and getter == "getattr" else None
    names = {"getattr": args[1:2], "operator.methodcaller": args[:1]}.get(getter, args)
    for name in names or [node]:
        if isinstance(name, ast.Constant):
            for part in str(name.value).split("."):
                yield from _access(node, owner, part, program)
        else:
            yield Breach(node, f"`{getter}` is given a computed name", _DIRECT)
