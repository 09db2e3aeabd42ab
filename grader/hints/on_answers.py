"""The hints that rest on a function's answers. `theories` and `explanation` choose among them."""

from grader.evidence.model import Kind
from grader.hints.hint import Hint

LIST_FOR_A_PLIST = Hint("list_for_a_plist")
TUPLE_OR_VECTOR_FOR_A_PLIST = Hint("tuple_or_vector_for_a_plist")
GENERATOR_FOR_A_PLIST = Hint("generator_for_a_plist")
RESULTS_NESTED = Hint("results_nested")
SQUARES_LEFT_IN_PAIRS = Hint("squares_left_in_pairs")
SQUARE_FOR_A_PATH = Hint("square_for_a_path")
OFF_THE_EDGE = Hint("off_the_edge")
EDGE_LEFT_OUT = Hint("edge_left_out")
PATH_IGNORED = Hint(
    "path_ignored", unless_written=r"\bin (p?set\()?path(?![\w.\[])|\bis_legal\(\w+, path,"
)
X_AND_Y_SWAPPED = Hint("x_and_y_swapped")
ANTICLOCKWISE_ORDER = Hint("anticlockwise_order")
VISITED_SQUARES_COUNTED = Hint(
    "visited_squares_counted", unless_written=r"\blen\(legal_moves\(\w+, path,"
)
MOST_MOVES_FIRST = Hint("most_moves_first")
NOT_SORTED = Hint("not_sorted", unless_written=r"\bsorted\(")
F_CALLED_TWICE = Hint("f_called_twice", kinds=(Kind.CALLED_TWICE,))
F_CALLED_PAST_THE_HIT = Hint("f_called_past_the_hit", kinds=(Kind.PAST_THE_HIT,))
EMPTY_PATH_TREATED_AS_NONE = Hint("empty_path_treated_as_none")
PATH_REVERSED = Hint("path_reversed")
CLOSED_TOURS_DROPPED = Hint("closed_tours_dropped")
REST_OF_THE_PATH_IGNORED = Hint(
    "rest_of_the_path_ignored", unless_written=r"\bcount_tours\(\w+, path\.cons\("
)
FINISHED_PATH_MISSED = Hint("finished_path_missed")
CLOSED_TOUR_REFUSED = Hint("closed_tour_refused")
SMALLEST_BOARD_MISSED = Hint("1x1_board_missed")
NO_BACKTRACKING = Hint("no_backtracking")
TOUR_NOT_CLOSED = Hint("tour_not_closed", kinds=(Kind.NOT_CLOSED,))
CLOSED_ON_THE_WRONG_SQUARE = Hint("closed_on_the_wrong_square")
CLOSURE_NEVER_RECOGNISED = Hint("closure_never_recognised")
PLAIN_RECURSION_ON_A_LARGE_BOARD = Hint("plain_recursion_on_a_large_board")
WORST_MOVE_FIRST = Hint("worst_move_first")
WARNSDORFF_NOT_USED = Hint("warnsdorffs_order_not_used")
DEAD_ENDS_DROPPED = Hint("dead_ends_dropped")
TIES_DROPPED = Hint("ties_dropped")
DEAD_ENDS_LAST = Hint("dead_ends_last")
JUMP_FORGOTTEN = Hint("jump_forgotten")
TIES_TOWARDS_THE_CENTRE = Hint("ties_towards_the_centre")
SLOW_OR_UNLUCKY_SEARCH = Hint("slow_or_unlucky_search")
MOVE_NEVER_TRIED = Hint("move_never_tried")
COUNTS_DO_NOT_ADD_UP = Hint("counts_do_not_add_up")
GIVES_UP_ON_AN_EMPTY_BOARD = Hint("gives_up_on_an_empty_board")
GIVES_UP_ON_A_LONG_SEARCH = Hint("gives_up_on_a_long_search")
OUT_OF_TIME = Hint("out_of_time")
DEAD_END_COUNTED = Hint("dead_end_counted")
FINISHED_PATH_MISCOUNTED = Hint("finished_path_miscounted")
BAD_STEP = Hint("bad_step", kinds=(Kind.OFF_BOARD, Kind.REVISIT, Kind.NOT_A_JUMP))
GIVEN_PATH_NOT_KEPT = Hint("given_path_not_kept", kinds=(Kind.PATH_LOST,))
STOPS_EARLY = Hint("stops_early", kinds=(Kind.INCOMPLETE,))
TOUR_LISTED_TWICE = Hint("tour_listed_twice", kinds=(Kind.TOUR_TWICE,))
WRONG_TYPE_OF_RESULT = Hint("wrong_type_of_result", kinds=(Kind.TYPE,))
WRONG_SQUARE_ACCEPTED_OR_REFUSED = Hint("wrong_square_accepted_or_refused")
NOT_THE_FIRST_HIT = Hint("not_the_first_hit")
ILLEGAL_MOVE_OFFERED = Hint("illegal_move_offered", kinds=(Kind.ILLEGAL_MOVE,))
MOVE_OFFERED_TWICE = Hint("move_offered_twice", kinds=(Kind.MOVE_TWICE,))
LEGAL_MOVE_LEFT_OUT = Hint("legal_move_left_out", kinds=(Kind.MOVE_MISSING,))
MOVES_OUT_OF_ORDER = Hint("moves_out_of_order", kinds=(Kind.ORDER,))

# These are given for their kinds of failure when no theory fits.
OF_LAST_RESORT = (
    WRONG_TYPE_OF_RESULT,
    ILLEGAL_MOVE_OFFERED,
    MOVE_OFFERED_TWICE,
    LEGAL_MOVE_LEFT_OUT,
    MOVES_OUT_OF_ORDER,
    F_CALLED_PAST_THE_HIT,
    F_CALLED_TWICE,
    TOUR_LISTED_TWICE,
    BAD_STEP,
    GIVEN_PATH_NOT_KEPT,
    STOPS_EARLY,
    TOUR_NOT_CLOSED,
)
