"""The clauses of a loop's pass, written as a generator that a beginner can read."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from grader.tutor.passes import Clause, Each, Let, Only, names_in, substituted


class GeneratorText(NamedTuple):
    """A generator without its brackets, and the statements that must come before it."""

    before: list[str]
    element: str
    clauses: list[str]

    @property
    def text(self) -> str:
        return " ".join([self.element, *self.clauses])


def written(clauses: Sequence[Clause], value: ast.expr, is_alone: bool = False) -> GeneratorText:
    """A generator of `value`. What the pass named is worked out once, as it was in the loop.

    `is_alone` says that there is no place for a statement before it.
    """
    clauses, value = _with_fewer_names(clauses, value)
    before: list[str] = []
    texts: list[str] = []
    bound: set[str] = set()
    for n, clause in enumerate(clauses):
        if isinstance(clause, Only):
            texts.append(f"if {_operand(clause.test)}")
            continue
        target, source = _target(clause.target), _operand(clause[1])
        still_used = names_in(value, *(later[-1] for later in clauses[n + 1 :]))
        if isinstance(clause, Let) and (is_alone or bound.intersection(still_used)):
            source = f"[{source}]"
        elif isinstance(clause, Let):  # so it can be a generator of its own
            source = "_".join(["every", *names_in(clause.target)])
            before.append(f"{source} = ({' '.join([ast.unparse(clause.value), *texts])})")
            texts, bound = [], set()
        texts.append(f"for {target} in {source}")
        bound.update(names_in(clause.target))
    return GeneratorText(before, ast.unparse(value), texts)


def _with_fewer_names(clauses: Sequence[Clause], value: ast.expr) -> tuple[list[Clause], ast.expr]:
    """A name that is used once gives way to its value, and neighbouring names become a tuple."""
    kept: list[Clause] = []
    values: dict[str, ast.expr] = {}

    def now(part: ast.expr) -> ast.expr:
        return substituted(part, values)

    for n, clause in enumerate(clauses):
        uses = names_in(value, *(later[-1] for later in clauses[n + 1 :]))
        match clause, kept[-1] if kept else None:
            case Only(test), _:
                kept.append(Only(now(test)))
            case Each(target, items), _:
                kept.append(Each(target, now(items)))
            case Let(ast.Name(name), given), _ if uses.count(name) <= 1:
                values[name] = now(given)
            case Let(ast.Name() as name, given), Let(ast.Name() as other, its) if (
                other.id not in names_in(now(given))
            ):
                kept[-1] = Let(ast.Tuple([other, name]), ast.Tuple([its, now(given)]))
            case Let(target, given), _:
                kept.append(Let(target, now(given)))
    return kept, now(value)


def _target(target: ast.expr) -> str:
    text = ast.unparse(target)
    return text[1:-1] if isinstance(target, ast.Tuple) else text


def _operand(value: ast.expr) -> str:
    text = ast.unparse(value)
    return f"({text})" if isinstance(value, ast.IfExp | ast.Lambda) else text
