"""The calls that one watched call made, with the referee's view of each. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.assignment.board import Route
from grader.assignment.case import Answer, Case, search_case
from grader.assignment.referee import path_failure
from grader.assignment.tasks import CLOSED_TOUR, FIRST, FUNCTIONS, Function
from grader.evidence.model import Failure, Pos
from grader.evidence.values import is_path
from grader.runner.notes import LoggedCall, SourceLine
from grader.runner.session import unpacked

_MOST_STEPS = 3000  # of a search that the referee will make in order to judge one call


@dataclass(eq=False)
class SeenCall:
    """One call. `given` is the case of the call that the grader made."""

    logged: LoggedCall
    given: Case
    children: list["SeenCall"] = field(default_factory=list)

    @property
    def function(self) -> Function | None:
        """None for a helper of the student's own, which nobody can judge."""
        return FUNCTIONS.get(self.logged.function)

    @property
    def is_a_search(self) -> bool:
        return self.function is not None and not self.function.has_stand_in

    @cached_property
    def arguments(self) -> list[object]:
        return list(map(unpacked, self.logged.arguments))

    @cached_property
    def result(self) -> object:
        return unpacked(self.logged.ending.result) if self.logged.ending else None

    @property
    def returned_at(self) -> SourceLine | None:
        """Where its result was made, which may be in a helper of their own, by way of `first`."""
        maker = call = self
        while call.children and (last := call.children[-1]).function in (None, FIRST):
            if not last.logged.ending or last.result != self.result:
                break
            if last.function is FIRST and last.result is None:  # no one call made that
                break
            call = last
            maker = maker if call.function is FIRST else call
        return maker.logged.ending.place if maker.logged.ending else None

    @property
    def route(self) -> Route | None:
        """The path that it was given, in the order travelled, if that is a path on this board."""
        match self.arguments:
            case [self.given.dim, path, *_] if self.function and is_path(path):
                return tuple(reversed(path))
        return None

    @property
    def square(self) -> Pos | None:
        """The `x` of a call that has one."""
        last = self.arguments[2:]
        return last[0] if last and is_path(last) else None

    @cached_property
    def case(self) -> Case | None:
        """The call as the referee takes it, unless the referee cannot tell its answer."""
        dim, route = self.given.dim, self.route
        if self.logged.parent is None:
            return self.given
        if route is None or self.function is FIRST:
            return None
        if not self.is_a_search:
            return Case(dim, route, self.square) if self.square else None
        if not route or path_failure(dim, route):
            return None
        return search_case(dim, route, _MOST_STEPS, closed=self.function is CLOSED_TOUR)

    @property
    def is_judged(self) -> bool:
        """Whether the referee can say if its result is right. What `first` asked is not logged."""
        return bool(self.logged.ending and self.function not in (None, FIRST) and self.case)

    @cached_property
    def verdict(self) -> Failure | None:
        """What is wrong with its result, if it is judged and is wrong."""
        if not (self.is_judged and self.function and self.case):
            return None
        return self.function.verdict(Answer(self.case, self.result))

    def helper_given(self, path: Sequence[Pos]) -> "SeenCall | None":
        """The first helper of the student's own that it gave this path to."""
        own = (each for each in self.made() if each.function is None)
        return next((each for each in own if list(path) in each.arguments), None)

    def made(self) -> Iterator["SeenCall"]:
        """The calls that it made, itself or by way of `first` or of the student's own helpers."""
        waiting = self.children[::-1]
        while waiting:
            yield (call := waiting.pop())
            if call.function in (None, FIRST):
                waiting += call.children[::-1]


def tree_of(logged: Sequence[LoggedCall], given: Case) -> list[SeenCall]:
    """Every call, in the order in which they began."""
    calls = [SeenCall(each, given) for each in logged]
    for call in calls:
        if call.logged.parent is not None:
            calls[call.logged.parent].children.append(call)
    return calls
