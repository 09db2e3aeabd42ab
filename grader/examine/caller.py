"""Makes the calls: a child with a submission imported, and a new one whenever that is ended."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from grader.assignment import limits, ties
from grader.assignment.case import Answer, Case
from grader.assignment.tasks import Function, Task
from grader.evidence.model import (
    OUT_OF_TIME,
    WRONG_ANSWERS,
    FailsWhen,
    Failure,
    Frame,
    Kind,
    Settings,
)
from grader.examine import starts, trial, variants
from grader.examine.policy import Run
from grader.rules.code import Code
from grader.runner.meter import slowness
from grader.runner.sandbox import Sandbox
from grader.runner.session import Session
from grader.runner.watcher import STAND_INS

_NOISY_BYTES = 1 << 16


class ImportFailed(Exception):
    """The file could not be imported. `place` is the top-level line that was running."""

    def __init__(self, failure: Failure, place: Frame) -> None:
        self.failure, self.place = failure, place


class Caller:
    """Calls the functions of one file, with one setup."""

    def __init__(
        self, sandbox: Sandbox, code: Code, setup: variants.Setup, settings: Settings
    ) -> None:
        self.sandbox, self.code, self.setup, self.settings = sandbox, code, setup, settings
        self.module = setup.file.removesuffix(".py")
        self.scale = slowness() * settings.time_factor
        self.sessions: list[Session] = []
        self.timed_out = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.start_afresh()

    def ask(self, function: Function, case: Case, seconds: float) -> Answer:
        """One judged call. `seconds`, and the answer's time, are on the standard machine."""
        session = self._session()
        if case.is_large:  # printing must not be why a start stalls
            session.mute()
        request = (self.module, function.name, case.args)
        most_walking = case.most_walking * self.settings.time_factor
        reply = session.call(request, seconds * self.scale, case.indexed, most_walking)
        if reply.failure and reply.failure.kind == Kind.STALL:
            self.start_afresh()  # as after any other call that is cut short
        failure = reply.failure and self._located(reply.failure, function.name)
        spent = session.child.spent / self.scale
        answer = function.judged(Answer(case, reply.value, reply.asked, failure, spent))
        printed = session.child.last_line
        return answer._replace(failure=answer.failure and replace(answer.failure, printed=printed))

    def start_afresh(self) -> None:
        """Have the next call made in a new child, which no earlier call has touched."""
        for session in self.sessions:
            session.child.close()

    def _session(self) -> Session:
        if self.sessions and self.sessions[-1].alive:
            return self.sessions[-1]
        self.sessions.append(session := Session(self.sandbox, self.settings))
        if self.setup.mute:
            session.mute()
        modules = variants.modules(self.code, self.setup, self.settings.python)
        is_brief = self.setup.brief_import and len(self.sessions) == 1
        seconds = limits.BRIEF_IMPORT_SECONDS if is_brief else limits.IMPORT_SECONDS
        failure = session.load(modules, self.module, seconds * self.scale).failure
        if not failure:
            return session
        own = (frame for frame in failure.frames if frame.file in self.code.sources)
        tops = [Frame(self.setup.file, 0, ""), *(f for f in own if f.function == "<module>")]
        raise ImportFailed(self._located(failure), tops[-1])

    def _located(self, failure: Failure, called: str = "") -> Failure:
        """`failure`, with only those frames that will help the student, and their text."""
        self.timed_out |= failure.kind in OUT_OF_TIME
        code = self.code
        times = Counter(frame for frame in reversed(failure.frames) if frame.file in code.sources)
        frames = list(times)  # innermost first
        if failure.kind == Kind.RECURSION:
            repeated = {frame.function: frame for frame in frames if times[frame] > 9}
            frames = [f for f in repeated.values() if not f.function.startswith("<")] or frames
        if failure.kind in (Kind.TIME, Kind.STALL):  # the line that it was stopped on means nothing
            function = code.definition(self.setup.file, called)
            tops = [frame for frame in frames if frame.function == "<module>"]
            frames = [Frame(self.setup.file, function.lineno, called)] if function else tops[:1]
        lines = {(f.file, f.line): code.frame(f.file, f.line, f.function) for f in frames if f.line}
        shown = list(lines.values())[:3][::-1]
        if failure.kind in (Kind.EXCEPTION, Kind.UNWRITTEN):  # so that the policy can disown it
            shown += [frame for frame in failure.frames if frame.file == STAND_INS][:1]
        return replace(failure, frames=tuple(shown))


def run(task: Task, caller: Caller, announce: Callable[[str], None]) -> Run:
    """Put a task's cases to `caller`. `announce` hears of each start on a large board."""

    failing: dict[str, tuple[Function, Case, float]] = {}  # by the call, as a failure shows it

    def ask(function: Function, case: Case, seconds: float) -> Answer:
        if case.is_large:
            announce(f"{task.id}: {case.dim}x{case.dim} from {case.route[0]}")
        answer = caller.ask(function, case, seconds)
        if answer.failure:
            failing[answer.failure.call] = function, case, seconds
        return answer

    at_import = None
    with caller:
        try:
            if caller.setup.at_a_glance:
                result = trial.at_a_glance(task, caller.settings.seed, caller.ask)
            else:
                result = trial.run(task, caller.settings.seed, ask, _patience(caller.setup))
            if result.failure and result.failure.call in failing:
                checked = _tried_alone(result.failure, *failing[result.failure.call], caller)
                result = result._replace(failure=checked)
        except ImportFailed as error:
            result, at_import = trial.Answers(error.failure), error.place
    failure = result.failure
    made = Run(
        caller.setup,
        failure,
        at_import,
        result.near_limit,
        ignores_the_rule=any(map(ties.ignores_the_rule, result.tours[-1:])),
        output=caller.sessions[0].child.output,
        noisy=any(session.child.printed > _NOISY_BYTES for session in caller.sessions),
        isolation=caller.sessions[0].isolation,
    )
    if not failure or made.was_hurried or caller.setup.at_a_glance:  # no mark rests on those
        return made
    return replace(made, timed_out=caller.timed_out or failure.kind in OUT_OF_TIME)


def _patience(setup: variants.Setup) -> starts.Patience:
    if setup.other_ties:
        return starts.Patience.ONE_START
    return starts.Patience.HASTY if setup.hasty else starts.Patience.EVERY_START


def _tried_alone(
    failure: Failure, function: Function, case: Case, seconds: float, caller: Caller
) -> Failure:
    """`failure`, saying so if its call would not fail when a student pastes it."""
    if failure.kind not in WRONG_ANSWERS | {Kind.EXCEPTION} or case.is_large:
        return failure
    caller.start_afresh()
    if caller.ask(function, case, seconds).failure:
        return failure
    second = caller.ask(function, case, seconds).failure
    if second:
        because = "This call is right the first time, so that first call changed something."
        return replace(
            second,
            message=f"{because} {second.message}",
            fails_when=FailsWhen.REPEATED,
            arguments=None,
        )
    because = "This call is right when it is made alone, so an earlier call changed something."
    message = f"{because} After other calls: {failure.message}"
    return replace(
        failure, message=message, diagnosis=None, fails_when=FailsWhen.AFTER_OTHERS, arguments=None
    )
