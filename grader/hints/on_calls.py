"""The hints that rest on what a failing call was seen to do. `observations` chooses among them."""

from grader.hints.hint import Hint

GENERATOR_USED_UP = Hint("generator_used_up")
MISSING_RETURN = Hint("missing_return")
RESULT_OF_CONS_THROWN_AWAY = Hint("result_of_cons_thrown_away")
RESULT_THROWN_AWAY = Hint("result_thrown_away")
NO_RETURN_ON_ONE_BRANCH = Hint("no_return_on_one_branch")
PATH_NEVER_GROWS = Hint("path_never_grows")
WRONG_KIND_OF_ARGUMENT = Hint("wrong_kind_of_argument")
FIRST_GIVEN_STEPS = Hint("first_given_steps")
SQUARE_USED_AS_A_PATH = Hint("square_used_as_a_path")
SQUARES_COMPARED_WHOLE = Hint("squares_compared_whole")
SEARCH_NEVER_GOES_ON = Hint("search_never_goes_on")
SEARCH_NEVER_GOES_DEEPER = Hint("search_never_goes_deeper")
HELPER_NEVER_CALLED = Hint("warnsdorffs_order_not_used", "helper_never_called")
