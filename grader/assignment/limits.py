"""The published limits, in seconds of CPU on a machine where the plain 50x50 search takes 9."""

IMPORT_SECONDS = 5.0
CALL_SECONDS = 1.5  # for any required call...
STEP_SECONDS = 0.005  # ...and more for each step of its whole search tree
TASK_SECONDS = 30.0  # for all the required calls of one task
TYPE_SECONDS = 20.0

CLOSED_SECONDS = 6.0  # for each start of the large closed case
LEAST_ATTEMPT_SECONDS = 1.0
MOST_ATTEMPT_SECONDS = 200.0
LARGE_CASE_SECONDS = 2000.0  # for one board: ten of the longest attempts, which is fair to any ties
ATTEMPT_MARGIN = 2.5
LAST_CHANCE = 3.0  # when every start has stalled, the first gets this many times as long

NEAR_LIMIT = 0.6  # a pass that used more of its limit than this is flagged


def call_seconds(steps: int) -> float:
    """The limit for a required call whose search tree has `steps` nodes."""
    return CALL_SECONDS + STEP_SECONDS * steps


def attempt_seconds(dim: int, smaller_dim: int, smaller_seconds: float) -> float:
    """The limit for one start on a large board, from the time taken on a smaller one.

    Plain code walks its whole path at each step, so its time grows as dim ** 4.
    """
    expected = smaller_seconds * (dim / smaller_dim) ** 4
    return min(max(ATTEMPT_MARGIN * expected, LEAST_ATTEMPT_SECONDS), MOST_ATTEMPT_SECONDS)


def tour_seconds(dim: int) -> float:
    """The limit for `grader tour`: ten times what plain code takes, and a little more."""
    return 15 + 90 * (dim / 50) ** 4
