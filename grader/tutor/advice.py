"""Which tasks to search an edit for, and how far."""

from collections.abc import Iterator

from grader.assignment.tasks import LARGE_TOUR, TASKS
from grader.common.errors import only_advice
from grader.evidence.model import OUT_OF_TIME, Advice, Behaviour, Evidence, Files, Settings
from grader.runner.sandbox import Sandbox
from grader.tutor.problem import Problem
from grader.tutor.rewrites import within_the_rules
from grader.tutor.search import Effort, Search

FOR_A_CHECK = Effort(tries=10_000, steps=10**8, confirmations=20, seconds=3)
FOR_A_HINT = Effort(tries=10_000, steps=10**8, confirmations=20, seconds=30)
FOR_A_REPORT = Effort(tries=400, steps=400_000, confirmations=4)


def advice_on(problem: Problem, search: Search) -> Advice:
    """The first repair that the search finds. If the grader is at fault, there is none."""
    with only_advice():
        return next(_repairs(problem, search), Advice(problem.task.id))
    return Advice(problem.task.id)


def _repairs(problem: Problem, search: Search) -> Iterator[Advice]:
    starts = list(within_the_rules(problem))
    for start in starts:
        if search.as_it_stands(start):
            yield Advice(
                problem.task.id,
                start.as_a_repair(start.edits[0]),
                is_a_rewrite=bool(problem.violations),
            )
    starts = starts if problem.violations else [problem]
    if problem.behaviour.failure:
        for start in starts:
            if mended := search.with_small_edits(start):
                yield Advice(problem.task.id, mended.as_a_repair(mended.edits[len(start.edits)]))


def for_a_report(
    evidence: Evidence, files: Files, settings: Settings, sandbox: Sandbox
) -> Evidence:
    """The evidence with its repairs. The search is bounded by counts, so a rerun finds the same."""
    search, advice = Search(FOR_A_REPORT), []
    for behaviour in evidence.tasks:
        is_due = evidence.may_be_mended(behaviour) and _is_cheap_to_confirm(behaviour, evidence)
        if is_due and search.goes_on:
            problem = Problem(
                task=TASKS[behaviour.id],
                files=files,
                evidence=evidence,
                settings=settings,
                sandbox=sandbox,
            )
            advice.append(advice_on(problem, search))
    return evidence.advised(advice)


def _is_cheap_to_confirm(behaviour: Behaviour, evidence: Evidence) -> bool:
    """Whether running a task twice more takes little time beside what was spent on marking.

    A search is cheap only beside other searches that passed, or its own wait for a time limit.
    The tours of the large boards take longer than all the other tasks together.
    """
    task, failure = TASKS[behaviour.id], behaviour.failure
    if not task.is_a_search or (failure and failure.kind in OUT_OF_TIME):
        return True
    others = (each for each in evidence.tasks if each is not behaviour and each.status == "passed")
    return LARGE_TOUR not in task.functions and sum(TASKS[o.id].is_a_search for o in others) >= 2
