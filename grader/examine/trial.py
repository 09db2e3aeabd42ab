"""One run of one task: its required cases, then its large ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from grader.assignment import cases, diagnosis, limits, referee
from grader.assignment.case import CLOSED, Case
from grader.assignment.diagnosis import Answer
from grader.assignment.tasks import Task
from grader.examine.loader import Loader
from grader.examine.trouble import explain
from grader.model import Behaviour, Failure
from grader.runner.child import Trouble
from grader.runner.session import Outcome, Session
from grader.values import show

SHRINK_CALLS = 80
_STALLS = ("time", "memory")


class _CannotLoad(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Trial:
    """Runs a task in a child of its own, and in a new one whenever that has to be ended."""

    def __init__(
        self,
        task: Task,
        loader: Loader,
        announce: Callable[[str], None],
        stand_ins: tuple[str, ...] = (),
        mute: bool = False,
    ) -> None:
        self.task, self.loader, self.announce = task, loader, announce
        self.stand_ins, self.mute = stand_ins, mute
        self.sessions: list[Session] = []
        self.answers: list[Answer] = []
        self.near_limit = False

    def run(self) -> Behaviour:
        """How the task behaves. If printing may have used up its time, it runs again muted."""
        try:
            failure = self._required() or self._large()
        except _CannotLoad as error:
            failure = error.failure
        finally:
            for session in self.sessions[-1:]:
                session.child.close()
        output = self.sessions[0].child.output if self.sessions else ""
        noisy = any(session.child.printed > 1 << 16 for session in self.sessions)
        if failure and failure.kind in ("time", "sleep", "stall") and noisy and not self.mute:
            quiet = Trial(self.task, self.loader, self.announce, self.stand_ins, mute=True)
            return replace(quiet.run(), output=output)
        if failure:
            return Behaviour(self.task.id, "failed", failure, self.stand_ins, output=output)
        return Behaviour(self.task.id, "passed", None, self.stand_ins, self.near_limit, output)

    def _try(self, case: Case, limit: float) -> tuple[Outcome, Failure | None]:
        """Make one call. `limit`, and the time in the outcome, are on the standard machine."""
        loader = self.loader
        if not self.sessions or not self.sessions[-1].alive:
            opened = loader.open(self.task.file, self.stand_ins, self.mute)
            if isinstance(opened, Failure):
                raise _CannotLoad(opened)
            self.sessions.append(opened)
        module = self.task.file.removesuffix(".py")
        outcome = self.sessions[-1].call(module, case.function, case.args, limit * loader.scale)
        outcome = replace(outcome, seconds=outcome.seconds / loader.scale)
        if outcome.trouble:
            return outcome, self._troubled(case, outcome.trouble, limit)
        fault = referee.judge(case, outcome.value, outcome.asked)
        self.answers.append(Answer(case, outcome.value, fault))
        if not fault:
            self.near_limit |= outcome.seconds > limits.NEAR_LIMIT * limit
            return outcome, None
        return outcome, _wrong(self.answers[-1])

    def _troubled(self, case: Case, trouble: Trouble, limit: float) -> Failure:
        loader = self.loader
        failure = explain(trouble, loader.sources, limit * loader.scale, loader.settings.memory_mb)
        if failure.kind == "unwritten" and [f.function for f in failure.frames] == [case.function]:
            message = f"Write `{case.function}`, in place of its `raise NotImplementedError`."
            failure = replace(failure, kind="not-started", message=message)
        got = trouble.kind if trouble.kind.endswith("Error") else "no result"
        return replace(failure, call=case.call, expected=referee.expected(case), got=got)

    def _required(self) -> Failure | None:
        remaining = iter(cases.required(self.task.id, self.loader.settings.seed))
        spent = 0.0
        for case in remaining:
            outcome, failure = self._try(case, limits.call_seconds(case.steps))
            spent += outcome.seconds
            if not failure and spent > limits.TASK_SECONDS:
                slow = self._troubled(case, Trouble("time"), limits.TASK_SECONDS)
                return replace(slow, message=f"{slow.message} That is for all its calls together.")
            if not failure:
                continue
            if outcome.trouble:
                return self._smallest(case, failure) if failure.kind == "exception" else failure
            named = diagnosis.of_answers(self.answers) if self._observe(list(remaining)) else None
            clearest = _clearest(self.answers)
            return replace(self._smallest(clearest.case, _wrong(clearest)), diagnosis=named)
        self.near_limit |= spent > limits.NEAR_LIMIT * limits.TASK_SECONDS
        return None

    def _observe(self, remaining: Sequence[Case]) -> bool:
        """Gather more answers for a diagnosis. Gives whether there are enough to make one."""
        spent = 0.0
        for case in remaining:
            outcome, _ = self._try(case, limits.CALL_SECONDS)
            spent += outcome.seconds
            if not self.sessions[-1].alive or spent > limits.CALL_SECONDS:
                return len(self.answers) > len(remaining) // 2
        return True

    def _smallest(self, case: Case, failure: Failure) -> Failure:
        """The same kind of failure, on as simple a call as can be found quickly."""
        candidates, spent = case.smaller(), 0.0
        for _ in range(SHRINK_CALLS):
            smaller = next(candidates, None)
            if not smaller or not self.sessions[-1].alive or spent > limits.CALL_SECONDS:
                break
            outcome, again = self._try(smaller, limits.CALL_SECONDS)
            spent += outcome.seconds
            if again and again.kind == failure.kind:
                failure, candidates = again, smaller.smaller()
        return failure

    def _large(self) -> Failure | None:
        measured = (1, 0.0)  # the last board solved, and the time that it took
        for starts in cases.large(self.task.id, self.loader.settings.seed):
            dim, closed = starts[0].dim, starts[0].function == CLOSED
            limit = limits.CLOSED_SECONDS if closed else limits.attempt_seconds(dim, *measured)
            seconds, failure = self._any_start(starts, limit)
            if failure:
                deep = failure.kind == "recursion" and measured[0] > 1
                named = diagnosis.named("plain recursion on a large board" if deep else None)
                return replace(failure, diagnosis=failure.diagnosis or named)
            measured = (dim, seconds)
        return None

    def _any_start(self, starts: cases.Large, limit: float) -> tuple[float, Failure | None]:
        """Try each start until one gives an answer. Gives its time, and what was wrong."""
        last_chance = min(limits.LAST_CHANCE * limit, limits.MOST_ATTEMPT_SECONDS)
        attempts = [*((case, limit) for case in starts), (starts[0], last_chance)]
        affordable = int(limits.LARGE_CASE_SECONDS // limit)
        for number, (case, seconds) in enumerate(islice(attempts, affordable), 1):
            self.announce(f"{self.task.id}: {case.dim}x{case.dim} from {case.route[0]}")
            outcome, failure = self._try(case, seconds)
            if not failure or failure.kind not in _STALLS:
                self.near_limit |= number > len(starts)
                return outcome.seconds, failure
        assert failure
        tried = f"No tour of {case.dim}x{case.dim} from any of {min(number, len(starts))} starts."
        message = f"{tried} {failure.message}"
        named = diagnosis.of_stall([answer for answer in self.answers if answer.case.tours])
        return 0.0, replace(failure, kind="stall", message=message, diagnosis=named)


def _wrong(answer: Answer) -> Failure:
    case, value, fault = answer
    assert fault
    texts = (fault.message, case.call, referee.expected(case), show(value))
    return Failure(fault.kind, *texts, picture=fault.picture)


def _clearest(answers: Sequence[Answer]) -> Answer:
    """The smallest example of the commonest fault. A search on 1x1 shows too little."""
    function = next(answer.case.function for answer in answers if answer.fault)
    wrong = [(a, a.fault.kind) for a in answers if a.fault and a.case.function == function]
    ((commonest, _),) = Counter(kind for _, kind in wrong).most_common(1)
    return min(
        (answer for answer, kind in wrong if kind == commonest),
        key=lambda a: (a.case.dim == 1, a.case.dim, a.case.steps, len(a.case.route)),
    )
