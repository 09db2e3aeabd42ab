"""The published limits, in seconds of CPU on a machine where the plain 50x50 search takes 9."""

from grader.assignment.board import MAX_DIM

_CALIBRATED_DIM = 50  # the board that those 9 seconds are for, whatever the largest is
# A larger board takes plain code this many times as long, so its limits grow to match.
_GROWTH = max(MAX_DIM / _CALIBRATED_DIM, 1) ** 4

IMPORT_SECONDS = 5.0
CALL_SECONDS = 1.5  # for any required call...
STEP_SECONDS = 0.005  # ...and more for each step of its whole search tree, on boards up to 8x8
TASK_SECONDS = 30.0  # for all the required calls of one task, on those boards
TYPE_SECONDS = 20.0

LONG_SECONDS = 1.0  # for a long case, after which it passes

CLOSED_SECONDS = 5.0  # for each start of the large closed case
ATTEMPT_MARGIN = 2.0  # a start for 3c gets this many times what the board before predicts
LEAST_ATTEMPT_SECONDS = 1.0
MOST_ATTEMPT_SECONDS = round(200 * _GROWTH)
# For all the starts on one board, so that a stall holds nobody up for long.
BOARD_SECONDS = round(70 * _GROWTH)
_LAST_CHANCE_SECONDS = round(20 * _GROWTH)  # the most that the last start gets beyond the others
# The standard machine walks 9 million squares of a PList in a second. Allow for twice as many.
MOST_WALKING_A_SECOND = 18_000_000

# These only choose what is tried next. No task fails by them.
BRIEF_IMPORT_SECONDS = 0.4  # after which a file is tried without its top-level trials
GLANCE_SECONDS = 0.7  # for all of a task's calls with a wrong helper, once a stand-in has passed
LARGE_GLANCE_SECONDS = 1.5 * _GROWTH  # the same, for the task that has the largest board

NEAR_LIMIT = 0.6  # a pass that used more of its limit than this is flagged


def step_cost(dim: int) -> float:
    """How many times longer a step takes than on 8x8, for plain code that walks its path."""
    return max(dim * dim / 64, 1)


def call_seconds(dim: int, steps: int) -> float:
    """The limit for a required call whose search tree has `steps` nodes."""
    return CALL_SECONDS + STEP_SECONDS * steps * step_cost(dim)


def attempt_seconds(dim: int, smaller_dim: int, smaller_seconds: float) -> float:
    """The limit for one start on a large board, from the time taken on a smaller one.

    Plain code walks its whole path at each step, so its time grows as dim ** 4.
    """
    expected = smaller_seconds * (dim / smaller_dim) ** 4
    return min(max(ATTEMPT_MARGIN * expected, LEAST_ATTEMPT_SECONDS), MOST_ATTEMPT_SECONDS)


def last_chance_seconds(attempt: float) -> float:
    """The longer limit for the last start that a board offers."""
    return min(3 * attempt, attempt + _LAST_CHANCE_SECONDS, MOST_ATTEMPT_SECONDS)


def tour_seconds(dim: int) -> float:
    """The limit for `grader tour`: ten times what plain code takes, and a little more."""
    return 15 + 90 * (dim / _CALIBRATED_DIM) ** 4
