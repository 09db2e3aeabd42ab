"""The policy of what to try next, and the starts on offer. None of this needs a child process."""

import random
from dataclasses import replace

import pytest

from grader.assignment import board, cases, limits, ties
from grader.assignment.case import Answer
from grader.assignment.tasks import TASKS
from grader.evidence.model import Failure, Frame, Kind, Settings
from grader.examine import starts, trial
from grader.examine.policy import Policy, Run
from grader.examine.submission import read
from grader.examine.variants import Setup
from tests.support import GOOD, appended
from tests.support.tours import tours_with


def policy(task, files=GOOD, failing="", follow_through=True):
    code = read(files, Settings())
    return Policy(TASKS[task], code, follow_through, lambda other: other.id in failing.split())


def tried(policy, kind, **details):
    """Every setup that is tried, if each of them fails in this way."""
    runs = [Run(policy.first_setup([], brief_import=False), Failure(kind, ""), **details)]
    while setup := policy.next_setup(runs[-1]):
        runs.append(replace(runs[0], setup=setup))
    assert replace(runs[0].setup, hasty=False) == Setup(policy.task.file)
    return [run.setup for run in runs[1:]]


def test_a_pass_is_final_and_so_is_a_mistake_of_the_tasks_own():
    assert policy("2b", failing="1b").next_setup(Run(Setup("knight2.py"))) is None
    assert tried(policy("2b", failing="1c"), Kind.MISSED) == []
    assert tried(policy("2b", failing="1b", follow_through=False), Kind.MISSED) == []


def test_only_wrong_helpers_that_the_task_uses_get_stand_ins():
    (setup,) = tried(policy("3b", failing="1b 1c 2b 3a"), Kind.MISSED)
    assert setup.stand_ins == ("legal_moves", "ordered_moves")
    assert tried(policy("3c", failing="2a"), Kind.MISSED) == []  # its `first` is a PList's


def test_printing_is_muted_only_when_it_may_be_the_cause():
    assert tried(policy("2b"), Kind.TIME, noisy=True) == [Setup("knight2.py", mute=True)]
    assert tried(policy("2b"), Kind.TIME) == tried(policy("2b"), Kind.MISSED, noisy=True) == []


def test_a_stall_gets_other_ties_if_they_are_in_reach():
    patient = Setup("knight3.py")
    other = [
        replace(patient, other_ties=True, hasty=True),
        patient,
        replace(patient, other_ties=True),
    ]
    assert tried(policy("3b"), Kind.STALL) == other
    assert tried(policy("3b", follow_through=False), Kind.STALL) == other
    assert tried(policy("3b", failing="3a", follow_through=False), Kind.STALL) == [patient]
    assert tried(policy("3c"), Kind.STALL) == []  # this one ranks its moves itself


def test_a_failed_import_is_trimmed_once_and_only_if_that_helps():
    files = appended("knight2.py", "n = int(input())")
    (setup,) = tried(policy("2b", files), Kind.EXCEPTION, at_import=Frame("knight2.py", 18, ""))
    assert setup.trimmed == ("knight2.py",)
    assert policy("3b", files).first_setup([Run(setup)], brief_import=False).trimmed == (
        "knight2.py",
    )
    assert policy("1a", files).first_setup([Run(setup)], brief_import=False).trimmed == ()
    assert tried(policy("2b", files), Kind.EXCEPTION, at_import=Frame("knight2.py", 7, "")) == []


EVERY_START = starts.Patience.EVERY_START
LARGEST = cases.open_starts(0)[-1]
TEXTBOOK_SECONDS = 9


@pytest.mark.parametrize("seed", range(12))
def test_a_slow_search_is_offered_a_start_that_suits_its_ties(seed):
    order = tuple(random.Random(seed).sample(board.JUMPS, 8))
    seconds = limits.attempt_seconds(50, 22, 10 * TEXTBOOK_SECONDS * (22 / 50) ** 4)
    case, limit = starts.attempts(LARGEST, seconds, tours_with(order), EVERY_START)[0]
    assert len(board.warnsdorff(50, case.route[0], order)) == 2500
    assert limit >= 2 * 10 * TEXTBOOK_SECONDS


@pytest.mark.parametrize("tours", [[], tours_with(board.JUMPS)], ids=["unforeseen", "clockwise"])
@pytest.mark.parametrize("seconds", [1, 4, 10, limits.ATTEMPT_MARGIN * TEXTBOOK_SECONDS])
def test_stalling_from_every_start_costs_under_ten_plain_checks(tours, seconds):
    offered = starts.attempts(LARGEST, seconds, tours, EVERY_START)
    assert sum(limit for _, limit in offered) < 10 * (TEXTBOOK_SECONDS + 1)
    assert len({case for case, _ in offered}) == len(offered) >= (2 if tours else 4)


def test_clockwise_ties_are_not_taken_for_ties_towards_the_centre():
    assert not ties.go_towards_the_centre(ties.ties_in(tours_with(board.JUMPS)))


@pytest.mark.parametrize(("share", "near"), [(0.01, False), (0.7, True)])
def test_a_pass_close_to_its_limit_says_so(share, near):
    calls = iter([share])

    def ask(function, case, seconds):
        legal = board.on_board(case.dim, case.x) and case.x not in case.route
        return function.judged(Answer(case, legal, seconds=next(calls, 0) * seconds))

    result = trial.run(TASKS["1a"], 0, ask)
    assert result.failure is None
    assert result.near_limit == near
