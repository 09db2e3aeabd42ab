"""A student's own loop in functional form, with their names. Each form has still to be tried."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.rules.in_loops import Loop
from grader.tutor import passes
from grader.tutor.generators import GeneratorText, written
from grader.tutor.passes import Only, Pass, Verb, names_in, negated, substituted
from grader.tutor.splices import Edit, Splice, Text

_WIDTH = 88
_LIBRARIES = {"plist": "pyrsistent", "pmap": "pyrsistent", "reduce": "functools"}


@dataclass(frozen=True)
class Rewriter:
    """One loop, among the other statements of its block."""

    loop: Loop
    text: Text

    @cached_property
    def _block(self) -> list[ast.stmt]:
        parent = self.text.file.parent[self.loop]
        blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if self.loop in block)

    @property
    def _later(self) -> list[ast.stmt]:
        return self._block[self._block.index(self.loop) + 1 :]

    @cached_property
    def _starts(self) -> dict[str, tuple[ast.stmt, ast.expr]]:
        """For each name that is given a value before the loop: that statement, and the value."""
        starts: dict[str, tuple[ast.stmt, ast.expr]] = {}
        for statement in self._block[: self._block.index(self.loop)]:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    starts[name] = statement, value
        return starts

    def forms(self) -> Iterator[Edit]:
        """The form that does just what the loop does, and then any that it may have meant."""
        as_a_for, counter = (self.loop, "") if isinstance(self.loop, ast.For) else self._as_a_for()
        numbers = [name for name, (_, value) in self._starts.items() if _is_a_number(value)]
        if not as_a_for or not (one := passes.read([as_a_for], numbers)):
            return
        gone = [self._starts[name][0] for name in self._needless(one, counter)]
        if one.verb == Verb.RETURN:
            yield self._search(one, gone)
            if not any(isinstance(clause, Only) for clause in one.clauses):  # it never goes round
                total = written(one.clauses, one.value)
                yield self._edit(
                    [*total.before, f"return sum({total.text})"], [*gone, *self._later], "sum(...)"
                )
            return
        generator = written(one.clauses, one.value)
        for value, words in self._values(one, generator):
            before = generator.before if generator.text in value else []
            value, used_up = self._with_what_follows(one.name, value)
            yield self._edit([*before, value], [*gone, *used_up], words)

    def _needless(self, one: Pass, counter: str) -> list[str]:
        """The names whose first values only the loop had a use for."""
        kept = names_in(one.value, *(clause[-1] for clause in one.clauses), *self._later)
        only_for_the_loop = set(names_in(self.loop)) - set(kept)
        read = names_in(*(clause[-1] for clause in one.clauses))
        needless = {one.name, counter, *only_for_the_loop} - ({one.name} & set(read))
        return [name for name in self._starts if name in needless]

    def _as_a_for(self) -> tuple[ast.For | None, str]:
        """A `while` that counts, or that walks along a PList, with the name that moves on."""
        assert isinstance(self.loop, ast.While)
        test, (*body, last) = self.loop.test, self.loop.body
        name = next(iter(names_in(last)), "")
        start = self._starts[name][1] if name in self._starts else ast.Name(name)
        step, head = ast.unparse(last), ast.Name("item")
        heads = {f"{name}.first": head, f"{name}[0]": head}
        match test:
            case ast.Compare(ast.Name(tested), [ast.Lt()], [end]) if tested == name and step in (
                f"{name} += 1",
                f"{name} = {name} + 1",
            ):
                bounds = [end] if ast.unparse(start) == "0" else [start, end]
                return _for(ast.Name(name), ast.Call(ast.Name("range"), bounds, []), body), name
        if step in (f"{name} = {name}.rest", f"{name} = {name}[1:]") and name in names_in(test):
            return _for(head, start, [substituted(each, heads) for each in body]), name
        return None, ""

    def _values(self, one: Pass, generator: GeneratorText) -> Iterator[tuple[str, str]]:
        """What the loop's variable comes to, with the name of the form."""
        start = ast.unparse(self._starts[one.name][1]) if one.name in self._starts else one.name
        listed = f"plist({generator.text})"
        match one.verb:
            case Verb.APPEND:
                yield listed, "plist(... for ...)"
            case Verb.PREPEND:
                yield f"{listed}.reverse()", "plist(... for ...)"
                yield listed, "plist(... for ...)"
            case Verb.STORE if isinstance(one.value, ast.Tuple):
                yield f"pmap(dict({generator.text}))", "pmap(...)"
            case Verb.ADD:
                yield f"{start} + sum({generator.text})".removeprefix("0 + "), "sum(...)"
            case Verb.KEEP if {start, generator.element} == {"True", "False"}:
                yield _whether(one, generator.element == "True"), "any(...)"
            case Verb.KEEP:
                yield f"next(({generator.text}), {start})", "next(...)"
                yield f"sum({generator.text})", "sum(...)"  # if `=` was written for `+=`
            case Verb.FOLD:
                yield from _folded(one, start)

    def _with_what_follows(self, name: str, value: str) -> tuple[str, list[ast.stmt]]:
        """A statement for the value. It takes in those after the loop that only finish it off."""
        for n, statement in enumerate(self._later):
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(whose), "sort"), [], keywords)) if (
                    whose == name
                ):
                    value = f"plist(sorted({', '.join([value, *map(ast.unparse, keywords)])}))"
                    continue
            line, used_up = ast.unparse(statement), self._later[: n + 1]
            if line in (f"{name}.reverse()", f"{name} = {name}.reverse()"):
                value = _turned_round(value)
            elif line in (f"return {name}", f"return plist({name})"):
                return f"return {value}", used_up
            elif line in (f"return {name}.reverse()", f"return plist({name}).reverse()"):
                return f"return {_turned_round(value)}", used_up
            else:
                return f"{name} = {value}", used_up[:-1]
        return f"{name} = {value}", self._later

    def _search(self, one: Pass, gone: list[ast.stmt]) -> Edit:
        """For a loop that returns as soon as it has found something."""
        generator, default = written(one.clauses, one.value), None
        match self._later:
            case [] if one.otherwise:
                default = ast.unparse(one.otherwise)
            case [ast.Return(value) as last]:
                default, gone = ast.unparse(value) if value else "None", [*gone, last]
            case [] if isinstance(self.text.file.parent[self.loop], ast.FunctionDef):
                default = "None"
        if {generator.element, default} == {"True", "False"}:
            return self._edit([f"return {_whether(one, default == 'False')}"], gone, "any(...)")
        if isinstance(one.value, ast.Constant):
            lines = [f"if {_whether(one, True)}:", f"    return {generator.element}"]
            return self._edit(lines, [each for each in gone if each not in self._later], "any(...)")
        if default:
            found = f"return next(({generator.text}), {default})"
            return self._edit([*generator.before, found], gone, "next(...)")
        lines = [f"found = next(({generator.text}), None)", "if found is not None:"]
        return self._edit([*generator.before, *lines, "    return found"], gone, "next(...)")

    def _edit(self, lines: Sequence[str], gone: Sequence[ast.stmt], form: str) -> Edit:
        text, indent = self.text, self.text.indent_of(self.loop)
        new = "".join(f"{indent}{part}\n" for line in lines for part in _fitted(line, len(indent)))
        form = "all(...)" if form == "any(...)" and "any(" not in new else form
        splices = [Splice(*text.lines_of(self.loop), new)]
        splices += (Splice(*text.lines_of(statement), "") for statement in gone)
        return Edit(
            text.file.source.name,
            tuple(splices),
            lines=(self.loop.lineno,),
            words=f"`{form}` in place of the loop",
            name="loop",
            imports=imports_for(new, text),
        )


def imports_for(new: str, text: Text) -> tuple[str, ...]:
    """The statements that a file lacks, for some new code."""
    lacked = (
        name for name in _LIBRARIES if f"{name}(" in new and name not in text.file.top.bindings
    )
    return tuple(f"from {_LIBRARIES[name]} import {name}" for name in lacked)


def _for(target: ast.expr, items: ast.expr, body: list[ast.stmt]) -> ast.For:
    return ast.For(target, items, body, [])


def _is_a_number(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant) and type(value.value) is int


def _turned_round(value: str) -> str:
    return (
        value.removesuffix(".reverse()") if value.endswith(".reverse()") else f"{value}.reverse()"
    )


def _whether(one: Pass, is_found: bool) -> str:
    """An expression for whether some pass gets to its last act, or else for whether none does."""
    *clauses, last = one.clauses
    test = last.test if isinstance(last, Only) else ast.Constant(True)
    generator = written(clauses if isinstance(last, Only) else one.clauses, test, is_alone=True)
    if is_found:
        return f"any({generator.text})"
    opposite = ast.unparse(negated(ast.parse(generator.element, mode="eval").body))
    is_plain = not opposite.startswith("not ")
    return (
        f"all({' '.join([opposite, *generator.clauses])})"
        if is_plain
        else f"not any({generator.text})"
    )


def _folded(one: Pass, start: str) -> Iterator[tuple[str, str]]:
    bound = [name for c in one.clauses if not isinstance(c, Only) for name in names_in(c.target)]
    used = [name for name in dict.fromkeys(bound) if name in names_in(one.value)] or ["_"]
    if len(used) == 1:
        items = written(one.clauses, ast.Name(used[0]))
        plain = items.text.removeprefix(f"{used[0]} for {used[0]} in ")
        source = plain if len(one.clauses) == 1 and plain != items.text else f"({items.text})"
        step = f"lambda {one.name}, {used[0]}: {ast.unparse(one.value)}"
        if not items.before:
            yield f"reduce({step}, {source}, {start})", "reduce(...)"


def _fitted(line: str, indent: int) -> list[str]:
    """A long statement, broken after its first bracket and before its last."""
    start, end = line.find("(") + 1, line.rfind(")")
    if indent + len(line) <= _WIDTH or not start or not line.endswith(")") or line.endswith("()"):
        return [line]
    return [line[:start], f"    {line[start:end]}", line[end:]]
