"""Whether edited code earns a task's full marks, by the same examination as any other."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from grader.assignment.tasks import TASKS, Task
from grader.evidence.model import Behaviour, Failure, Kind
from grader.examine.examiner import Examiner, Runs, started
from grader.tutor.problem import Problem

_NOT_IN_TIME = Failure(Kind.UNGRADED, "There was no time to confirm it.")


def why_not(edited: Problem, deadline: float | None) -> Failure | None:
    """How some edits fall short, if they do. They must break no other task.

    With a `deadline`, someone is waiting, so the examinations run side by side until then.
    """
    seed = edited.settings.seed
    # A loop that passed, and passes again in another form, has not been fitted to the cases.
    seeds = (seed, seed + 1) if edited.behaviour.failure else (seed,)
    trials = [partial(_behaviour, edited, edited.task, each) for each in seeds]
    trials += (partial(_behaviour, edited, other, seed) for other in _sharing_its_code(edited))
    if deadline is None:
        return next(filter(None, (trial().failure for trial in trials)), None)
    running: list[Future[Behaviour]] = list(map(started, trials))
    done, unfinished = wait(running, max(deadline - time.monotonic(), 0))
    failures = (each.result().failure for each in running if each in done)
    return next(filter(None, failures), _NOT_IN_TIME if unfinished else None)


def _sharing_its_code(edited: Problem) -> Iterator[Task]:
    """The other tasks that passed, and use some of this one's helpers or constants."""
    reach = edited.code.reach
    shared = reach.own_code(edited.task) & edited.changed_units
    for behaviour in edited.evidence.tasks:
        task = TASKS[behaviour.id]
        if behaviour.status == "passed" and task != edited.task and shared & reach.own_code(task):
            yield task


def _behaviour(edited: Problem, task: Task, seed: int) -> Behaviour:
    settings = replace(edited.settings, seed=seed)
    runs = Runs(edited.files, settings, edited.code, edited.sandbox, None, lambda text: None)
    earlier = {
        each.id: each for each in edited.evidence.tasks if each.id < min(task.id, edited.task.id)
    }
    return Examiner(edited.code, runs, known=earlier).behaviour(task)
