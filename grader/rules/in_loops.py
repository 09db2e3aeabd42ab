"""The breaches that belong to one loop, and the way out for that loop in its own variables.

Advice for each line goes in a circle: a list is refused, then rebinding, then a new name.
"""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.common.text import listing
from grader.rules.scopes import File, Function, bound_name

Loop = ast.For | ast.While
_ADDS = ("append", "add", "extend", "insert", "appendleft")
_TAKES = ("pop", "remove", "discard", "popleft")


def loop_of(node: ast.AST, file: File) -> Loop | None:
    """The outermost loop that holds `node`, or else one that changes the name that it is given."""
    around = [each for each in _around(node, file) if isinstance(each, Loop)]
    if around:
        return around[-1]
    loops = _loops_by_binding(file)
    return next((loops[each] for each in _variables_set_at(node, file) if each in loops), None)


@lru_cache(maxsize=16)
def _loops_by_binding(file: File) -> dict[ast.AST, Loop]:
    """For each variable that a loop changes, the first loop that does."""
    loops: dict[ast.AST, Loop] = {}
    for loop in (each for each in file.scope if isinstance(each, Loop)):
        for name in _changed(loop, file):
            for binding in file.lookup(name.id, name):
                loops.setdefault(binding, loop)
    return loops


def _variables_set_at(node: ast.AST, file: File) -> list[ast.AST]:
    """The bindings of whatever the simple statement that holds `node` binds or changes."""
    statement = next((each for each in _around(node, file) if isinstance(each, ast.stmt)), None)
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return []
    return [each for name in _changed(statement, file) for each in file.lookup(name.id, name)]


def _around(node: ast.AST, file: File) -> Iterator[ast.AST]:
    """`node`, and all that holds it within its function."""
    while node in file.parent and not isinstance(node, Function):
        yield node
        node = file.parent[node]


def _changed(statement: ast.stmt, file: File) -> Iterator[ast.Name]:
    """The names that a statement binds, or whose values it changes, in order."""
    names = (node for node in file.walk(statement) if isinstance(node, ast.Name))
    for name in sorted(names, key=lambda name: (name.lineno, name.col_offset)):
        parent = file.parent[name]
        is_stored_into = isinstance(getattr(parent, "ctx", None), ast.Store | ast.Del)
        is_its_own = getattr(parent, "value", None) is name
        is_changed = is_stored_into or _method(name, file) in (*_ADDS, *_TAKES, "sort", "reverse")
        if bound_name(name) or (is_its_own and is_changed):
            yield name


def _method(name: ast.Name, file: File) -> str:
    parent = file.parent[name]
    return parent.attr if isinstance(parent, ast.Attribute) else ""


def way_out(loop: Loop, file: File) -> str:
    """How to do without a loop that breaks a rule. Nothing if it only rebinds a name of its own."""
    changed = list(_changed(loop, file))
    added = [name.id for name in changed if _method(name, file) in _ADDS]
    taken = [name.id for name in changed if _method(name, file) in _TAKES]
    if isinstance(loop, ast.While):
        return _for_a_while(_carried(loop, changed, file), loop.lineno)
    item = ast.unparse(loop.target).strip("()")
    if put_back := [name for name in dict.fromkeys(taken) if name in added]:
        quoted = listing([f"`{name}`" for name in put_back])
        return (
            f"The loop on line {loop.lineno} adds `{item}` to {quoted}, and later takes it off "
            "again. A PList needs no undoing: its `cons` gives a longer list for one call, and "
            "leaves the old one as it was."
        )
    may_go_round = any(isinstance(node, ast.Continue) for node in file.walk(loop))
    if isinstance(loop.body[-1], ast.Return) and not may_go_round:
        return (
            f"The loop on line {loop.lineno} returns on its first pass, so it looks at only one "
            f"`{item}`."
        )
    if any(isinstance(node, ast.Return | ast.Break) for node in file.walk(loop)):
        return (
            f"The loop on line {loop.lineno} looks for the first `{item}` that suits, and jumps "
            "out. Recursion or a generator can stop early without a loop."
        )
    carried = _carried(loop, changed, file)
    parameters = [n for n in carried if any(isinstance(b, ast.arg) for b in file.lookup(n, loop))]
    if parameters and len(carried) > len(parameters):
        return (
            f"The loop on line {loop.lineno} changes `{parameters[0]}`, so each pass starts from "
            f"where the last one ended. Work from the `{parameters[0]}` that was given."
        )
    if not carried:
        return ""
    return (
        f"The loop on line {loop.lineno} changes `{carried[0]}` on each pass, and no new name for "
        "it will help. One expression that gives the whole result must take the loop's place."
    )


def for_a_collector(node: ast.AST, file: File) -> str:
    """The way out for a list that an inner function fills, if `node` makes or fills one."""
    fillers = _fillers_by_binding(file)
    binding = next((each for each in _variables_set_at(node, file) if each in fillers), None)
    if not binding:
        return ""
    function, name = fillers[binding], bound_name(binding)
    return (
        f"`{function}` fills `{name}` as it goes. Do without `{name}`, and have each call of "
        f"`{function}` return what it finds."
    )


@lru_cache(maxsize=16)
def _fillers_by_binding(file: File) -> dict[ast.AST, str]:
    """For each variable that a function adds to and does not own, that function's name."""
    fillers: dict[ast.AST, str] = {}
    for node, scope in file.scope.items():
        if not isinstance(scope.node, ast.FunctionDef):
            continue
        if isinstance(node, ast.Name) and _method(node, file) in _ADDS:
            for binding in file.lookup(node.id, node):
                if file.scope[binding] is not scope:
                    fillers.setdefault(binding, scope.node.name)
    return fillers


def _carried(loop: Loop, changed: Sequence[ast.Name], file: File) -> list[str]:
    """Those of the names that the loop changes which also have a life outside it."""
    inside = set(file.walk(loop))
    outside = (node for node in file.walk(file.scope[loop].node) if node not in inside)
    used = {node.id if isinstance(node, ast.Name) else bound_name(node) for node in outside}
    own = (name for name in changed if not _is_a_target(name, file))
    return list(dict.fromkeys(name.id for name in own if name.id in used or not bound_name(name)))


def _is_a_target(node: ast.AST, file: File) -> bool:
    parent = file.parent[node]
    if isinstance(parent, ast.Tuple):
        return _is_a_target(parent, file)
    return isinstance(parent, ast.For | ast.comprehension) and parent.target is node


def _for_a_while(carried: Sequence[str], line: int) -> str:
    quoted = listing([f"`{name}`" for name in carried]) or "the values that change"
    return (
        f"Each pass of the loop on line {line} makes new values of {quoted} from the old. A "
        "function can do that by calling itself with the new values."
    )
