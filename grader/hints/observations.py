"""What a failing call was seen to do, at the student's own line. Pure."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grader.assignment import tasks
from grader.assignment.case import Case
from grader.assignment.tasks import FUNCTIONS, Function
from grader.common.text import brief, counted, listing
from grader.evidence.model import Diagnosis, Failure, Kind
from grader.faults.fault import CallAtFault
from grader.faults.first import first_fault
from grader.faults.tree import SeenCall, tree_of
from grader.hints import on_answers, on_calls, on_code
from grader.rules.code import Code
from grader.runner.notes import Argument, Glimpse, Notes, SourceLine
from grader.runner.watcher import Shape

_NEVER_ENDS = (Kind.RECURSION, Kind.TIME, Kind.MEMORY, Kind.STALL)
_ENOUGH_PATHS = 20  # to tell that a search keeps to the short ones
_KINDS = {
    Shape.TRUTH: "the truth value",
    Shape.NUMBER: "the number",
    Shape.PAIR: "the square",
    Shape.PLIST_OF_PAIRS: "the list of squares",
    Shape.PLIST_OF_PLISTS: "the list of lists",
    Shape.TUPLE: "the tuple",
    Shape.LIST: "the list",
}
_SQUARES = (Shape.PLIST_OF_PAIRS, Shape.EMPTY_PLIST)
# For each type of parameter: its words, and the kinds of value that will do.
_WANTED: dict[str, tuple[str, tuple[Shape, ...]]] = {
    "int": ("a number", (Shape.NUMBER,)),
    "Pos": ("a square, such as (0, 1)", (Shape.PAIR,)),
    "Path": ("a PList of squares", _SQUARES),
    "PList[Pos]": ("a PList of squares", _SQUARES),
    "PList[Path]": ("a PList of paths", (Shape.PLIST_OF_PLISTS, Shape.EMPTY_PLIST)),
    "Callable[[Pos], Path | None]": ("a function", (Shape.FUNCTION,)),
}
# A function may do well enough with one of these for a PList, unless it raises.
_LIKE_A_PLIST = (Shape.LIST, Shape.TUPLE, Shape.GENERATOR, Shape.OTHER)


class Site(NamedTuple):
    """Where a name is read, or else where a value is thrown away."""

    file: str
    line: int
    column: int
    name: str


class Watched(NamedTuple):
    """A call, and the notes on it."""

    function: Function
    case: Case
    notes: Notes
    sites: Mapping[int, Site]
    stand_ins: tuple[str, ...]  # which are not watched


class Observation(NamedTuple):
    """A mistake that was seen, with its line if it has one, and its step in the playback."""

    diagnosis: Diagnosis
    place: SourceLine | None
    step: int


@dataclass(frozen=True)
class Observer:
    """Reads the notes on one failing call."""

    watched: Watched
    failure: Failure
    code: Code

    @cached_property
    def calls(self) -> list[SeenCall]:
        return tree_of(self.watched.notes.calls, self.watched.case)

    @cached_property
    def fault(self) -> CallAtFault | None:
        """The first call that is at fault, if that is known."""
        return first_fault(self.calls, self.watched.function)

    def informed(self) -> Failure:
        """The failure, with what was seen in place of any weaker diagnosis."""
        failure, seen = replace(self.failure, variables=self._variables()), self.likeliest()
        if on_code.RESULT_GIVEN_FOR_A_FUNCTION.is_given_for(failure):
            return failure
        if seen:
            lines = [(frame.file, frame.line) for frame in failure.frames]
            if seen.place and seen.place not in lines:
                failure = replace(failure, frames=(self.code.frame(*seen.place),))
            return replace(failure, diagnosis=seen.diagnosis, variables="")
        return self._with_the_fault(failure)

    def _with_the_fault(self, failure: Failure) -> Failure:
        """The failure, with the call whose result is at fault, where that adds to what is known."""
        if not self.fault or not self.fault.place or not self._statement(self.fault.place):
            return failure
        is_vague = not failure.diagnosis or any(
            hint.is_given_for(failure) for hint in on_answers.OF_LAST_RESORT
        )
        if self.watched.function is tasks.LEGAL_MOVES and not is_vague and self.fault.diagnosis:
            return failure  # a theory that fits every answer says more than one square does
        made_it_itself = all(call.function for call in self.fault.call.made())
        if not self.fault.diagnosis and not (failure.kind == Kind.TYPE and made_it_itself):
            return failure
        frames = failure.frames or (self.code.frame(*self.fault.place),)
        failure = replace(failure, frames=frames, first_fault=self.fault.diagnosis)
        never_went_on = self.fault.diagnosis and self.fault.diagnosis.variant == "no_step"
        if never_went_on and (not failure.diagnosis or failure.kind == Kind.INCOMPLETE):
            return replace(failure, diagnosis=on_calls.SEARCH_NEVER_GOES_ON.given())
        return failure

    def _bad_call(self) -> Iterator[Observation]:
        fault = self.fault
        if fault and fault.is_in_its_arguments and fault.diagnosis:
            yield Observation(fault.diagnosis, fault.place, fault.call.logged.step)

    def likeliest(self) -> Observation | None:
        """The first thing that went wrong, or else what the call never did."""
        events = [
            *self._thrown_away(),
            *self._used_up(),
            *self._first_given_steps(),
            *self._wrong_arguments(),
            *self._repeated(),
            *self._bad_call(),
            *self._no_return(),
            *self._misused_squares(),
        ]
        in_order = [*sorted(events, key=lambda each: each.step), *self._never()]
        in_their_code = (each for each in in_order if not each.place or self._statement(each.place))
        return next(in_their_code, None)

    def _variables(self) -> str:
        """A sentence on the variables of the line that raised, or nothing."""
        if self.failure.kind != Kind.EXCEPTION or not self.failure.frames:
            return ""
        last, values = self.failure.frames[-1], {}
        for number, value in self.watched.notes.values:
            site = self.watched.sites.get(number)
            is_there = (
                site and site.name.islower() and (site.file, site.line) == (last.file, last.line)
            )
            if site and is_there and value.shape not in (Shape.FUNCTION, Shape.OTHER):
                values[site.name] = f"`{site.name}` was {_words(value)}"
        return f"On line {last.line}, {listing(list(values.values())[:5])}." if values else ""

    def _statement(self, place: SourceLine) -> ast.stmt | None:
        """The innermost statement that holds a line, if the line is the student's."""
        if place.file not in self.code.sources:
            return None
        statements = (n for n in self.code.file(place.file).scope if isinstance(n, ast.stmt))
        holding = [each for each in statements if each.lineno <= place.number <= _end(each)]
        return max(holding, key=lambda each: (each.lineno, each.col_offset), default=None)

    def _thrown_away(self) -> Iterator[Observation]:
        offending = {(each.file, each.line) for each in self.code.charges.violations}
        for note in self.watched.notes.thrown_away:
            if not (site := self.watched.sites.get(note.site)):
                continue
            place = SourceLine(site.file, site.line)
            statement, value = self._statement(place), _words(note.value)
            if not statement or place in offending:  # it is there for its effect, as `pop` is
                continue
            match statement:
                case _ if self._is_last(statement, site.file):
                    diagnosis = on_calls.MISSING_RETURN.given(line=site.line, value=value)
                case ast.Expr(ast.Call(ast.Attribute(_, "cons" | "mcons" as name))):
                    hint = on_calls.RESULT_OF_CONS_THROWN_AWAY
                    diagnosis = hint.given(line=site.line, value=value, name=name)
                case _:
                    diagnosis = on_calls.RESULT_THROWN_AWAY.given(line=site.line, value=value)
            yield Observation(diagnosis, place, note.step)

    def _is_last(self, statement: ast.AST, file: str) -> bool:
        """Whether its function ends once this statement has run."""
        parent = self.code.file(file).parent[statement]
        blocks = (getattr(parent, field, []) for field in ("body", "orelse"))
        if not any(block[-1:] == [statement] for block in blocks):
            return False
        is_a_last_branch = isinstance(parent, ast.If) and self._is_last(parent, file)
        return is_a_last_branch or isinstance(parent, ast.FunctionDef)

    def _used_up(self) -> Iterator[Observation]:
        for note in self.watched.notes.used_up:
            site, earlier = map(self.watched.sites.get, (note.site, note.earlier))
            if not site or not earlier or (site.file, site.name) != (earlier.file, earlier.name):
                continue
            before = self.code.frame(earlier.file, earlier.line).source
            if not note.is_empty and f"print({site.name})" in before:  # which does not read it
                continue
            way_out = "Read it just once, or make it a tuple where it is made."
            if self.watched.function is tasks.FIRST:  # a tuple would call f on every element
                way_out = "Each result must be tested and taken in one reading."
            diagnosis = on_calls.GENERATOR_USED_UP.given(
                name=site.name,
                earlier=earlier.line,
                how="used it up" if note.is_empty else "taken items from it",
                line=site.line,
                way_out=way_out,
            )
            yield Observation(diagnosis, SourceLine(earlier.file, earlier.line), note.step)

    def _first_given_steps(self) -> Iterator[Observation]:
        task = tasks.TASK_OF[self.watched.function.name]
        if "trampoline" not in self.code.reach.mentions(task):
            return
        for note in self.watched.notes.results:
            is_a_step = note.value.shape == Shape.FUNCTION or note.value.text == "<Done>"
            is_a_step |= note.value.shape == Shape.NOTHING and "not callable" in self.failure.raised
            if note.function == tasks.FIRST.name and is_a_step and note.caller.file == task.file:
                diagnosis = on_calls.FIRST_GIVEN_STEPS.given(line=note.caller.number)
                yield Observation(diagnosis, note.caller, note.step)

    def _parameters(self, name: str, file: str) -> list[tuple[str, str]]:
        """The name and type of each: as the assignment has them, or else as the student has."""
        if name in FUNCTIONS:
            return list(FUNCTIONS[name].parameters)
        nodes = self.code.file(file).scope if file in self.code.sources else ()
        match [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == name]:
            case [only]:
                return [(a.arg, ast.unparse(a.annotation or ast.Pass())) for a in only.args.args]
        return []

    def _wrong_arguments(self) -> Iterator[Observation]:
        for note in self.watched.notes.arguments:
            parameters = self._parameters(note.function, note.caller.file)
            if not 0 <= note.position < len(parameters):
                continue
            name, kind = parameters[note.position]
            if kind not in _WANTED or note.value.shape in _WANTED[kind][1]:
                continue
            raised_in_it = any(frame.function == note.function for frame in self.failure.frames)
            may_do = note.value.shape in _LIKE_A_PLIST and "PList" in _WANTED[kind][0]
            can_be_read_once = note.value.shape == Shape.GENERATOR and name == "path"
            if raised_in_it or (note.function in FUNCTIONS and (can_be_read_once or not may_do)):
                yield Observation(_of_an_argument(note, name, kind), note.caller, note.step)

    def _repeated(self) -> Iterator[Observation]:
        if self.failure.kind not in _NEVER_ENDS:
            return
        for note in self.watched.notes.repeated:
            is_first = note.function == tasks.FIRST.name
            nearer = "the rest of the list" if is_first else "the move in front of the path"
            hint, line = on_calls.PATH_NEVER_GROWS, note.caller.number
            diagnosis = hint.given(line=line, name=note.function, nearer=nearer)
            yield Observation(diagnosis, note.caller, note.step)

    def _no_return(self) -> Iterator[Observation]:
        gave_none = self.failure.kind == Kind.TYPE and self.failure.got == "None"
        if not gave_none and "NoneType" not in self.failure.raised:
            return
        for note in self.watched.notes.results:
            has_returned = isinstance(self._statement(note.place), ast.Return)
            may_give_none = note.function in FUNCTIONS and "None" in FUNCTIONS[note.function].result
            is_a_def = note.function.isidentifier() and not note.function.startswith("__")
            if (
                note.value.shape == Shape.NOTHING
                and is_a_def
                and not (has_returned or may_give_none)
            ):
                hint = on_calls.NO_RETURN_ON_ONE_BRANCH
                diagnosis = hint.given(name=note.function, line=note.place.number)
                yield Observation(diagnosis, note.place, note.step)

    def _misused_squares(self) -> Iterator[Observation]:
        """A name whose last value was a square, where something else is needed."""
        notes = self.watched.notes
        pairs = {self.watched.sites.get(n): v for n, v in notes.values if v.shape == Shape.PAIR}
        for file, node in self.code.nodes(tasks.TASK_OF[self.watched.function.name]):
            if not isinstance(node, ast.Name):
                continue
            site = Site(file.source.name, node.lineno, node.col_offset, node.id)
            if site not in pairs:
                continue
            details = {"line": site.line, "name": site.name, "value": _words(pairs[site])}
            match file.parent[node]:
                case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]) if (
                    not self.failure.raised
                ):
                    diagnosis = on_calls.SQUARES_COMPARED_WHOLE.given(**details)
                case ast.Attribute(attr="first" | "rest" as part):
                    diagnosis = on_calls.SQUARE_USED_AS_A_PATH.given(part=part, **details)
                case _:
                    continue
            yield Observation(diagnosis, SourceLine(site.file, site.line), len(notes.shown))

    def _names_in_its_own_code(self) -> Iterator[str]:
        nodes = self.code.nodes(tasks.TASK_OF[self.watched.function.name])
        return (node.id for _, node in nodes if isinstance(node, ast.Name))

    def _never(self) -> Iterator[Observation]:
        """What a search should have done, and did not."""
        function, case, notes, _, lent = self.watched
        kind, end = self.failure.kind, len(notes.shown)
        if function.has_stand_in:
            return
        depths = notes.depths
        deepest = max(depths)
        keeps_to_short_paths = len(notes.paths) >= max(_ENOUGH_PATHS, 6 * deepest)
        if kind in _NEVER_ENDS and case.left > 4 * deepest and keeps_to_short_paths:
            hint = on_calls.SEARCH_NEVER_GOES_DEEPER
            diagnosis = hint.given(paths=len(notes.paths) + 1, moves=counted(deepest, "move"))
            turns_back = (n for n in range(1, len(depths)) if depths[n] <= depths[n - 1])
            path = next(turns_back, 0)
            step = next((n for n, line in enumerate(notes.shown, 1) if line.path == path), end)
            yield Observation(diagnosis, None, step)
        called = {note.function for note in notes.arguments if note.caller.file}
        ranks_them_itself = {"sorted", "min"} & set(self._names_in_its_own_code())
        if (
            kind == Kind.STALL
            and function.built_on not in (*called, *lent)
            and not ranks_them_itself
        ):
            yield Observation(
                on_calls.HELPER_NEVER_CALLED.given(helper=function.built_on), None, end
            )


def _of_an_argument(note: Argument, name: str, kind: str) -> Diagnosis:
    line, value, shape = note.caller.number, _words(note.value), note.value.shape
    more = ""
    if _WANTED[kind][1] == (Shape.FUNCTION,):
        more = " A `lambda` that takes the move will do."
    elif kind == "Pos" and shape == Shape.TUPLE:
        more = " `+` joins two tuples into a longer one, so add coordinates one by one."
    elif shape == Shape.GENERATOR and name == "path":
        more = (
            " toolz's `cons` and `concat` give generators. A PList has a `cons` method of its own."
        )
    elif "PList" in _WANTED[kind][0] and shape in (Shape.LIST, Shape.TUPLE, Shape.GENERATOR):
        more = " `plist` makes one of it."
    return on_calls.WRONG_KIND_OF_ARGUMENT.given(
        line=line,
        function=note.function,
        value=value,
        parameter=name,
        wanted=_WANTED[kind][0],
        more=more,
    )


def _words(value: Glimpse) -> str:
    if value.shape in (Shape.GENERATOR, Shape.FUNCTION):
        return f"a {value.shape}"
    return f"{_KINDS.get(value.shape, '')} {brief(value.text, 80)}".strip()


def _end(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno
