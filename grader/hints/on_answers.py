"""The hints that rest on a function's answers. `theories` and `explanation` choose among them."""

from grader.evidence.model import Kind
from grader.hints.hint import Hint

LIST_FOR_A_PLIST = Hint("list for a PList", "Wrap the result in plist(...).")
TUPLE_OR_VECTOR_FOR_A_PLIST = Hint("tuple or vector for a PList", "Wrap the result in plist(...).")
GENERATOR_FOR_A_PLIST = Hint(
    "generator for a PList",
    "A generator can be read only once, and is not a PList. Wrap it in plist(...) before anything "
    "looks through it.",
)
RESULTS_NESTED = Hint(
    "results nested",
    "Each recursive call gives a PList of tours. Join those lists into one, rather than collect "
    "them: plist(tour for move in moves for tour in ...).",
)
SQUARES_LEFT_IN_PAIRS = Hint(
    "squares left in pairs",
    "Each item is a square that is paired with something else, as in {item}. The result should "
    "hold the squares alone, so take each one out of its pair: plist(move for {pair} in ...).",
)
SQUARE_FOR_A_PATH = Hint(
    "square for a path", "This is one square. Return the whole result: for `first`, what f gave."
)
OFF_THE_EDGE = Hint(
    "off the edge",
    "Squares beyond the edge get through. x and y both run from 0 to dim - 1, and each needs "
    "its own test against both ends.",
)
EDGE_LEFT_OUT = Hint(
    "edge left out", "Squares on the edge are refused. x and y both run from 0 to dim - 1."
)
PATH_IGNORED = Hint(
    "path ignored",
    "Visited squares get through. Test against the whole of the path.",
    unless_written=r"\bin (p?set\()?path(?![\w.\[])|\bis_legal\(\w+, path,",
)
X_AND_Y_SWAPPED = Hint("x and y swapped", "A square is (x, y): x[0] runs across and x[1] runs up.")
ANTICLOCKWISE_ORDER = Hint(
    "anticlockwise order",
    "The squares are right, but backwards. Go (+1, +2), (+2, +1), (+2, -1) and so on. `cons` and "
    "`mcons` add at the front, so they reverse what they are given.",
)
VISITED_SQUARES_COUNTED = Hint(
    "visited squares counted",
    "Onward moves are counted as if the board were empty. Pass the path when you count them.",
    unless_written=r"\blen\(legal_moves\(\w+, path,",
)
MOST_MOVES_FIRST = Hint(
    "most moves first", "The order is backwards: the move with the fewest onward moves is first."
)
NOT_SORTED = Hint(
    "not sorted",
    "These are the legal moves in clockwise order. Sort them by their onward moves.",
    unless_written=r"\bsorted\(",
)
F_CALLED_TWICE = Hint(
    "f called twice",
    "Keep the result under a name, found = f(x), then test and return that. Inside a search, "
    "calling f twice doubles the time at every step.",
    kinds=(Kind.CALLED_TWICE,),
)
F_CALLED_PAST_THE_HIT = Hint(
    "f called past the hit",
    "Stop at the first result that is not None. A list comprehension calls f on everything; "
    "recursion or a generator does not. A generator has no [0]: take its first item with "
    "next(results, None).",
    kinds=(Kind.PAST_THE_HIT,),
)
EMPTY_PATH_TREATED_AS_NONE = Hint(
    "empty path treated as None",
    "An empty PList is false to `or` and `if`, but it is a result. Test with `is not None`.",
)
PATH_REVERSED = Hint(
    "path reversed", "A path lists the newest move first, so the start square comes last."
)
CLOSED_TOURS_DROPPED = Hint(
    "closed tours dropped", "A closed tour is a tour too. Do not test where the tour ends."
)
REST_OF_THE_PATH_IGNORED = Hint(
    "rest of the path ignored",
    "The count is that of all tours from the start square. Count only the tours that extend the "
    "whole of the given path.",
    unless_written=r"\bcount_tours\(\w+, path\.cons\(",
)
FINISHED_PATH_MISSED = Hint(
    "finished path missed",
    "A path that already covers the board is its own tour. Test for a full board before you move.",
    unless_written=r"\Adef [^\n]*\n +if len\(path\) == dim \*+ \w+:\n +return (path|1)\n",
)
CLOSED_TOUR_REFUSED = Hint(
    "closed tour refused",
    "This path covers the board, and its last square, {last}, is a knight's move from its start, "
    "{start}. That is all that makes a tour closed: it does not visit the start again. So look at "
    "how you test a full board. path.first is the last square, and path[-1] the start.",
)
SMALLEST_BOARD_MISSED = Hint(
    "1x1 board missed", "The one square of the 1x1 board is a tour. Check any size shortcut."
)
NO_BACKTRACKING = Hint(
    "no backtracking",
    "The search gives up at its first dead end. Keep the moves not yet tried, and go on to the "
    "next when one fails. In 2b and 3b, `first` does that if you give it all the moves. In 3c, "
    "pass along a PList of the paths that are still to try, and put the longer ones on its front.",
)
TOUR_NOT_CLOSED = Hint(
    "tour not closed",
    "Accept a full board only if its last square, path.first, is a knight's move from its start, "
    "path[-1]. That means one across and two up or down, or two across and one up or down.",
    kinds=(Kind.NOT_CLOSED,),
)
CLOSED_ON_THE_WRONG_SQUARE = Hint(
    "closed on the wrong square",
    "Every tour ends a knight's move from one fixed square. Aim for the start of the given path "
    "instead, which is path[-1].",
)
CLOSURE_NEVER_RECOGNISED = Hint(
    "closure never recognised",
    "Even a closed tour is refused. Check the test for closing: the last square, path.first, must "
    "be a knight's move from the start, path[-1].",
)
PLAIN_RECURSION_ON_A_LARGE_BOARD = Hint(
    "plain recursion on a large board",
    "Each move takes a stack frame, and Python allows about 1,000. Return each tail call unmade "
    "and let a trampoline make it: see the handout.",
)
WORST_MOVE_FIRST = Hint(
    "worst move first",
    "On small boards the search tried the move with the most onward moves first. `cons` and "
    "`mcons` add at the front, so they reverse what they are given.",
    is_a_guess=True,
)
WARNSDORFF_NOT_USED = Hint(
    "Warnsdorff's order not used",
    "On small boards the search did not try the move with the fewest onward moves first. Take the "
    "moves in the order that ordered_moves gives.",
)
DEAD_ENDS_DROPPED = Hint(
    "dead ends dropped",
    "A move with no onward moves is still a legal move, and it goes first. The last move of every "
    "tour is one.",
)
TIES_DROPPED = Hint(
    "ties dropped",
    "When several moves have the same number of onward moves, only one of them is kept, as happens "
    "when that number is the key of a dict. Sort the moves themselves, by that number: "
    "sorted(moves, key=...).",
)
DEAD_ENDS_LAST = Hint(
    "dead ends last",
    "A move with no onward moves has the fewest, so it goes first. Take care with `or` and `if`, "
    "to which 0 is false.",
)
JUMP_FORGOTTEN = Hint(
    "jump forgotten", "The jump {jump} is never among your moves. Check your list of all eight."
)
TIES_TOWARDS_THE_CENTRE = Hint(
    "ties towards the centre",
    "When two moves tie, your search takes the one nearer the centre. That is allowed, but it "
    "strands the edges of a large board. Break ties the other way, or take the moves from "
    "ordered_moves, whose ties the grader can change for you.",
)
SLOW_OR_UNLUCKY_SEARCH = Hint(
    "slow or unlucky search",
    "The search is right on small boards. Check that each step does a fixed amount of work for "
    "each square of the path, and try other ties in ordered_moves.",
    is_a_guess=True,
)
MOVE_NEVER_TRIED = Hint(
    "move never tried",
    "From this path you give {gave}. One move later, at {move}, you find a tour. So your search "
    "never tries that move, or loses what it finds there.",
)
COUNTS_DO_NOT_ADD_UP = Hint(
    "counts do not add up",
    "From this path you count {count}. One move later you count {parts}, which is {total} in all. "
    "A path's count is the sum of the counts after each legal move.",
)
GIVES_UP_ON_AN_EMPTY_BOARD = Hint(
    "gives up on an empty board",
    "The search is right when few squares are left, but gives None here. It must go on until it "
    "has tried every move, however large the board is.",
)
GIVES_UP_ON_A_LONG_SEARCH = Hint(
    "gives up on a long search",
    "This path has a tour, but it takes over 10,000 steps to find. None means that no tour "
    "exists, so do not stop after a set number of steps.",
)
OUT_OF_TIME = Hint(
    "out of time",
    "This call is small: searching it in full takes {steps}. Look for a loop that never ends, for "
    "moves onto visited squares, and for the same work done twice.",
    is_a_guess=True,
)
DEAD_END_COUNTED = Hint(
    "dead end counted",
    "The knight has no legal move here, and squares are left, so there is no tour. Only a path of "
    "dim * dim squares counts.",
)
FINISHED_PATH_MISCOUNTED = Hint(
    "finished path miscounted", "A path that covers the board is exactly one tour."
)
BAD_STEP = Hint(
    "bad step",
    "Your path is right up to the marked square. At each step, ask for the moves with the whole "
    "path so far and its newest square, and `cons` the move onto that same path.",
    unless_written=r"_moves\(\w+, path, path\.first\)(?s:.*)\bpath\.cons\(\w+\)",
    kinds=(Kind.OFF_BOARD, Kind.REVISIT, Kind.NOT_A_JUMP),
    is_a_guess=True,
)
GIVEN_PATH_NOT_KEPT = Hint(
    "given path not kept",
    "The given path must be the tail of the result, unchanged. Grow it with path.cons(move), and "
    "do not start again from one of its squares.",
    kinds=(Kind.PATH_LOST,),
    is_a_guess=True,
)
STOPS_EARLY = Hint(
    "stops early",
    "A path is a tour only when it has dim * dim squares. If the knight is stuck before that, "
    "this branch has no tour.",
    kinds=(Kind.INCOMPLETE,),
)
TOUR_LISTED_TWICE = Hint(
    "tour listed twice",
    "Each legal move must be tried once, and its tours gathered once.",
    kinds=(Kind.TOUR_TWICE,),
    is_a_guess=True,
)
WRONG_TYPE_OF_RESULT = Hint(
    "wrong type of result",
    "Check what each `return` gives against the task's signature.",
    kinds=(Kind.TYPE,),
    is_a_guess=True,
)
WRONG_SQUARE_ACCEPTED_OR_REFUSED = Hint(
    "wrong square accepted or refused",
    "There are three tests: 0 <= x[0] < dim, 0 <= x[1] < dim, and x not in path. Try each on this "
    "call.",
    is_a_guess=True,
)
NOT_THE_FIRST_HIT = Hint(
    "not the first hit",
    "Take xs from the front. The result is the first f(x) that is not None, and is None only if "
    "there is no such result.",
    is_a_guess=True,
)
ILLEGAL_MOVE_OFFERED = Hint(
    "illegal move offered",
    "Make the eight jumps from x, and keep those for which is_legal holds.",
    kinds=(Kind.ILLEGAL_MOVE,),
    is_a_guess=True,
)
MOVE_OFFERED_TWICE = Hint(
    "move offered twice",
    "Check that your eight jumps all differ, and that each is used once.",
    kinds=(Kind.MOVE_TWICE,),
    is_a_guess=True,
)
LEGAL_MOVE_LEFT_OUT = Hint(
    "legal move left out",
    "Every legal move must be in the result, so look for a step that keeps only some of them.",
    kinds=(Kind.MOVE_MISSING,),
    is_a_guess=True,
)
MOVES_OUT_OF_ORDER = Hint(
    "moves out of order",
    "The squares are right. Only their order is wrong, at the marked one.",
    kinds=(Kind.ORDER,),
)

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
