"""What to try next for a task, given what has happened. Pure: no code runs here.

Only a failure is tried again, so a retry never lowers a mark.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from grader.assignment.tasks import HELPERS, ORDERED_MOVES, TASK_OF, TASKS, Task
from grader.evidence.model import (
    OUT_OF_TIME,
    WRONG_ANSWERS,
    Behaviour,
    Failure,
    Frame,
    Kind,
    Remark,
)
from grader.examine import variants
from grader.examine.variants import Setup
from grader.rules.code import Code
from grader.runner.watcher import STAND_INS

_GUARD = (
    "So the trials at the top level were left out. "
    'Move your own tests under `if __name__ == "__main__":`.'
)
_SKIPPED = "So that import was left out: the grader offers only the course's libraries."


@dataclass(frozen=True)
class Run:
    """What came of running one task with one setup."""

    setup: Setup
    failure: Failure | None = None
    at_import: Frame | None = None  # the top-level line that failed, or line 0 if it is not known
    near_limit: bool = False
    ignores_the_rule: bool = False  # whether its tours plainly do not follow Warnsdorff's rule
    output: str = ""
    noisy: bool = False  # whether it printed enough to slow it down
    isolation: str = "none"
    timed_out: bool = False  # whether a clock had a part in its failure

    @property
    def was_hurried(self) -> bool:
        """Whether its import was ended early, which proves nothing against the work."""
        is_slow = self.failure is not None and self.failure.kind == Kind.TIME
        return self.setup.brief_import and self.at_import is not None and is_slow


@dataclass(frozen=True)
class Policy:
    """The decisions on one task. `fails` says whether an earlier task does."""

    task: Task
    code: Code
    follow_through: bool
    fails: Callable[[Task], bool]

    def first_setup(self, earlier: Sequence[Run], *, brief_import: bool) -> Setup:
        """As submitted, except for trials that break a rule or are known to stop an import."""
        alike = (run.setup for run in earlier if run.setup.brief_import == brief_import)
        trimmed = {file for setup in alike for file in setup.trimmed}
        is_ranked = self.task.is_a_search and ORDERED_MOVES.name in self._helpers
        return Setup(
            self.task.file,
            self.code.left_out(self.task.file),
            tuple(filter(trimmed.__contains__, self._files)),
            hasty=is_ranked,
            brief_import=brief_import,
        )

    def with_stand_ins(self, setup: Setup) -> Setup:
        """The same, with a correct helper for each that the task uses and that has failed."""
        if not self.follow_through or self.code.unwritten(self.task):
            return setup
        lent = self._failed(lambda earlier: bool(self._helpers.intersection(earlier.names)))
        return replace(setup, stand_ins=tuple(dict.fromkeys([*setup.stand_ins, *lent])))

    def next_setup(self, last: Run) -> Setup | None:
        """A more lenient setup that may help after `last`, if there is one."""
        if not last.failure:
            return None
        if last.setup.hasty and last.setup.other_ties:
            return replace(last.setup, other_ties=False, hasty=False)
        options = self._after_import(last) if last.at_import else self._after_call(last)
        return next((setup for setup in options if setup != last.setup), None)

    def with_everything(self, runs: Sequence[Run]) -> Setup | None:
        """A last try with the statements that were left out, in case the task needs them."""
        first, failure = runs[0].setup, runs[-1].failure
        if not first.left_out or not failure or failure.kind in OUT_OF_TIME:
            return None
        return replace(first, left_out=(), hasty=False, brief_import=False)

    @property
    def _helpers(self) -> set[str]:
        return self.code.reach.mentions(self.task) & set(HELPERS)

    @property
    def _files(self) -> tuple[str, ...]:
        return self.code.imported_by(self.task.file)

    def _after_import(self, last: Run) -> Iterator[Setup]:
        assert last.at_import and last.failure
        setup, file, line = last.setup, last.at_import.file, last.at_import.line
        trimmable = (name for name in self._files if self._trimming_helps(name, last.at_import))
        yield replace(setup, trimmed=tuple(sorted({*setup.trimmed, *trimmable})))
        own = file == self.task.file
        if (
            last.was_hurried
            or not self.follow_through
            or (own and last.failure.kind in OUT_OF_TIME)
        ):
            return
        broken = {name: 0 for name in self._files if self.code.sources[name].error}
        if not own:  # a line that only lacked a name may work once it has stand-ins
            broken[file] = 0 if last.failure.got in ("ImportError", "ModuleNotFoundError") else line
        if lent := self._failed(lambda earlier: earlier.file in self._files):
            salvaged = tuple(sorted((broken | dict(setup.salvaged)).items()))
            yield replace(setup, salvaged=salvaged, stand_ins=lent)

    def _trimming_helps(self, name: str, blamed: Frame) -> bool:
        """Whether trimming the file `name` would change what failed."""
        body = self.code.sources[name].tree.body
        if blamed.line:
            body = [s for s in body if name == blamed.file and variants.spans(s, blamed.line)]
        after = variants.trimmed(self.code, self.task.file, body)
        return list(map(ast.dump, after)) != list(map(ast.dump, body))

    def _after_call(self, last: Run) -> Iterator[Setup]:
        assert last.failure
        setup, kind = last.setup, last.failure.kind
        if kind == Kind.NOT_STARTED or self.code.unwritten(self.task):
            return
        if kind in (Kind.TIME, Kind.SLEEP) and last.noisy:
            yield replace(setup, mute=True)
        used, ranks = self._helpers, ORDERED_MOVES.name
        may_be_unlucky = kind == Kind.STALL and ranks in used and not self.fails(TASK_OF[ranks])
        if setup.hasty and may_be_unlucky:  # a pass with other ties need not wait for every stall
            yield replace(setup, other_ties=True)
        if setup.hasty and kind == Kind.STALL:
            yield replace(setup, hasty=False)
        yield self.with_stand_ins(setup)
        if may_be_unlucky:
            yield replace(setup, other_ties=True)

    def _failed(self, suspected: Callable[[Task], bool]) -> tuple[str, ...]:
        """The functions of those earlier tasks that are suspected, and do fail."""
        earlier = (task for task in TASKS.values() if task.id < self.task.id and suspected(task))
        return tuple(name for task in earlier if self.fails(task) for name in task.names)

    def deciding(self, runs: Sequence[Run]) -> Run:
        """The last run, unless the grader's own stand-ins may be why it failed."""
        return next(run for run in reversed(runs) if not _may_be_caused_by_a_stand_in(run))

    def behaviour(self, runs: Sequence[Run]) -> Behaviour:
        """The verdict, once there is nothing more to try."""
        run = self.deciding(runs)
        used = self.code.reach.mentions(self.task)
        lent = tuple(name for name in run.setup.stand_ins if name in used) or run.setup.stand_ins
        output = next(each.output for each in reversed(runs) if not each.setup.mute)
        if not run.failure:
            needs_them = runs[0].setup.left_out != run.setup.left_out
            return Behaviour(
                self.task.id,
                "passed",
                None,
                stand_ins=lent,
                near_limit=run.near_limit,
                output=output,
                needs_left_out=needs_them,
            )
        failure = self.import_failure(run) if run.at_import else run.failure
        if names := self.code.unwritten(self.task):
            kind = Kind.NOT_STARTED if names == self.task.names else Kind.UNWRITTEN
            failure = Failure(kind, f"Write `{names[0]}`: it has no code of yours yet.")
        elif runs[-1].failure and runs[-1].failure.kind == Kind.NOT_STARTED:
            failure = runs[-1].failure
        return Behaviour(self.task.id, "failed", failure, stand_ins=lent, output=output)

    def import_failure(self, run: Run) -> Failure:
        """Why the task's file could not be imported in this run."""
        assert run.failure
        for error in filter(None, (self.code.sources[name].error for name in self._files)):
            message = f"{error.message} {self.task.file} imports it, and this task needs it."
            frames = (self.code.frame(error.file, error.line),) if error.line else ()
            return Failure(Kind.IMPORT, message, frames=frames, file=error.file)
        return replace(run.failure, kind=Kind.IMPORT, message=_import_message(run))

    def remarks(self, runs: Sequence[Run]) -> Iterator[Remark]:
        """What the student should hear of the leniency that helped."""
        for run, after in pairwise(runs):
            blamed = run.at_import
            if blamed and run.setup.trimmed != after.setup.trimmed and after.at_import != blamed:
                body = self.code.sources[blamed.file].tree.body
                there = [statement for statement in body if variants.spans(statement, blamed.line)]
                skipped = there and all(map(variants.is_library_import, there))
                message = f"{_import_message(run)} {_SKIPPED if skipped else _GUARD}"
                yield Remark(blamed.file, blamed.line or None, message)
        if runs[-1].setup.other_ties and not runs[-1].failure:
            message = (
                f"{self.task.id} stalled on a large board with the order in which your "
                f"`{ORDERED_MOVES.name}` breaks ties, and passed with another order. "
                "Any order is allowed, so this costs nothing."
            )
            yield Remark(self.task.file, None, message, self.task.id)


def _may_be_caused_by_a_stand_in(run: Run) -> bool:
    if not run.failure or not (run.setup.stand_ins or run.setup.other_ties):
        return False
    if run.at_import or run.setup.other_ties:
        return True
    if run.failure.kind in WRONG_ANSWERS - {Kind.TYPE}:  # a lost name may be what was returned
        return False
    in_a_stand_in = any(frame.file == STAND_INS for frame in run.failure.frames)
    miscalled = any(
        run.failure.raised.startswith(f"TypeError: {name}()") for name in run.setup.stand_ins
    )
    stalled = run.failure.kind in OUT_OF_TIME
    return not stalled and bool(run.setup.salvaged or in_a_stand_in or miscalled)


def _import_message(run: Run) -> str:
    assert run.at_import and run.failure
    file, line = run.at_import.file, run.at_import.line
    where = f"{file} line {line}" if line else file
    if run.was_hurried:
        return f"{where} is slow to import."
    return f"{where} failed while being imported. {run.failure.message}"
