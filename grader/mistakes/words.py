"""What each mistake is called, and the advice on it.

Any words here can be changed: that runs no student's code again, and changes no mark. A key must
never change, as instructors' rules about a mistake hold it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from grader.evidence.model import RULES
from grader.mistakes.calls import OF_A_CALL_AT_FAULT


class Words(NamedTuple):
    """The words for one mistake. Advice has a {gap} for each detail that its hint gives."""

    name: str
    advice: str = ""
    variants: Mapping[str, str] = {}  # other advice, for particular forms of the mistake
    gives_way: bool = False  # whether the call at fault, where that is known, says it better
    is_only_for_rules: bool = False  # its name may not be the cause, so no student is told it


WORDS = {
    "list_for_a_plist": Words("list for a PList", "This is a list. `plist` makes it a PList."),
    "tuple_or_vector_for_a_plist": Words(
        "tuple or vector for a PList", "This is not a PList. `plist` makes a PList of it."
    ),
    "generator_for_a_plist": Words(
        "generator for a PList",
        "A generator can be read only once, and is not a PList. Make a PList of it with "
        "`plist`, before anything looks through it.",
        variants={
            "task_that_yields": (
                "`{name}` has a `yield`, so it gives a generator and not a PList. That can go "
                "in a helper, whose results `{name}` then makes into a PList."
            ),
        },
    ),
    "results_nested": Words(
        "results nested",
        "Each recursive call gives a PList of tours. Those lists must be joined into one, and "
        "here they are collected in another list.",
    ),
    "squares_left_in_pairs": Words(
        "squares left in pairs",
        "Each item is a square that is paired with something else, as in {item}. The result "
        "should hold the squares alone, so take each one out of its pair.",
    ),
    "square_for_a_path": Words(
        "square for a path",
        "This is one square. Return the whole result: for `first`, what f gave.",
    ),
    "off_the_edge": Words(
        "off the edge",
        "Squares beyond the edge get through. x and y both run from 0 to dim - 1, and each "
        "needs its own test against both ends.",
    ),
    "edge_left_out": Words(
        "edge left out", "Squares on the edge are refused. x and y both run from 0 to dim - 1."
    ),
    "path_ignored": Words(
        "path ignored", "Visited squares get through. Test against the whole of the path."
    ),
    "x_and_y_swapped": Words(
        "x and y swapped", "A square is (x, y): x[0] runs across and x[1] runs up."
    ),
    "anticlockwise_order": Words(
        "anticlockwise order",
        "The squares are right, but they go anticlockwise. Go (+1, +2), (+2, +1), (+2, -1) and so "
        "on. If your jumps are in that order, see whether `cons` or `mcons` has reversed them.",
    ),
    "visited_squares_counted": Words(
        "visited squares counted",
        "Onward moves are counted as if the board were empty. Pass the path when you count them.",
    ),
    "most_moves_first": Words(
        "most moves first",
        "The order is backwards: the move with the fewest onward moves is first.",
    ),
    "not_sorted": Words(
        "not sorted",
        "These are the legal moves in clockwise order. Sort them by their onward moves.",
    ),
    "f_called_twice": Words(
        "f called twice",
        "Give the result of `f` a name, and then test and return that. Inside a search, "
        "calling `f` twice doubles the time at every step.",
    ),
    "f_called_past_the_hit": Words(
        "f called past the hit",
        "Stop at the first result that is not None. Anything that goes through the whole list, "
        "as `reduce` or a list of results does, calls `f` on everything. Recursion or a generator "
        "need not.",
    ),
    "empty_path_treated_as_none": Words(
        "empty path treated as None",
        "An empty PList is false to `or` and `if`, but it is a result. Test with `is not None`.",
    ),
    "path_reversed": Words(
        "path reversed", "A path lists the newest move first, so the start square comes last."
    ),
    "closed_tours_dropped": Words(
        "closed tours dropped", "A closed tour is a tour too. Do not test where the tour ends."
    ),
    "rest_of_the_path_ignored": Words(
        "rest of the path ignored",
        "The count is that of all tours from the start square. Count only the tours that extend "
        "the whole of the given path.",
    ),
    "finished_path_missed": Words("finished path missed"),
    "closed_tour_refused": Words("closed tour refused"),
    "1x1_board_missed": Words(
        "1x1 board missed", "The one square of the 1x1 board is a tour. Check any size shortcut."
    ),
    "no_backtracking": Words(
        "no backtracking",
        "The search gives up at its first dead end. It must keep the moves not yet tried, and "
        "go on to the next when one fails.",
    ),
    "tour_not_closed": Words(
        "tour not closed",
        "A tour is closed only if its newest square is a knight's move from its start, which "
        "is the path's last item.",
    ),
    "closed_on_the_wrong_square": Words(
        "closed on the wrong square",
        "Every tour ends a knight's move from one fixed square. Aim for the start of the given "
        "path instead, which is path[-1].",
    ),
    "closure_never_recognised": Words(
        "closure never recognised",
        "Even a closed tour is refused. Check the test for closing: the last square, "
        "path.first, must be a knight's move from the start, path[-1].",
    ),
    "plain_recursion_on_a_large_board": Words(
        "plain recursion on a large board",
        "Each move takes a stack frame, and Python allows about 1,000. Return each tail call "
        "unmade and let a trampoline make it: see the handout.",
        variants={
            "trampolines_nested": (
                "Each move starts a new `trampoline` inside the one before, so the stack still "
                "grows. Start just one, and have each step return the next step unmade. `first` "
                "cannot do that, as it waits for each result."
            ),
        },
    ),
    "worst_move_first": Words(
        "worst move first",
        "On small boards, moves with more onward moves were tried first.",
    ),
    "warnsdorffs_order_not_used": Words(
        "Warnsdorff's order not used",
        "On small boards the search did not try the move with the fewest onward moves first. "
        "Take the moves in the order that ordered_moves gives.",
        variants={
            "helper_never_called": (
                "The search was watched, and it never called `{helper}`. In any other order, "
                "the moves take far too long on a large board. Take them from `{helper}`."
            ),
        },
    ),
    "dead_ends_dropped": Words(
        "dead ends dropped",
        "A move with no onward moves is still a legal move, and it goes first. The last move of "
        "every tour is one.",
    ),
    "ties_dropped": Words(
        "ties dropped",
        "When several moves have the same number of onward moves, only one of them is kept. "
        "Every legal move must be in the result.",
    ),
    "dead_ends_last": Words(
        "dead ends last",
        "A move with no onward moves has the fewest, so it goes first. Take care with `or` and "
        "`if`, to which 0 is false.",
    ),
    "jump_forgotten": Words("jump forgotten", "The jump {jump} is never among your moves."),
    "ties_towards_the_centre": Words(
        "ties towards the centre",
        "When two moves tie, your search takes the one nearer the centre. That is allowed, but "
        "it strands the edges of a large board. Break ties the other way, or take the moves "
        "from ordered_moves, whose ties the grader can change for you.",
    ),
    "slow_or_unlucky_search": Words("slow or unlucky search", is_only_for_rules=True),
    "move_never_tried": Words(
        "move never tried",
        "From this path you give {gave}. One move later, at {move}, you find a tour. So your "
        "search never tries that move, or loses what it finds there.",
        gives_way=True,
    ),
    "counts_do_not_add_up": Words(
        "counts do not add up",
        "From this path you count {count}. One move later you count {parts}, which is {total} "
        "in all. A path's count is the sum of the counts after each legal move.",
        gives_way=True,
    ),
    "gives_up_on_an_empty_board": Words(
        "gives up on an empty board",
        "The search is right when few squares are left, but gives None here. It must go on "
        "until it has tried every move, however large the board is.",
    ),
    "gives_up_on_a_long_search": Words(
        "gives up on a long search",
        "This path has a tour, but it takes over 10,000 steps to find. None means that no tour "
        "exists, so do not stop after a set number of steps.",
    ),
    "out_of_time": Words("out of time", "This call is small: searching it in full takes {steps}."),
    "dead_end_counted": Words("dead end counted"),
    "finished_path_miscounted": Words("finished path miscounted"),
    "bad_step": Words(
        "bad step",
        variants={
            "elsewhere": (
                "Line {line} asked for the moves from {square}, but the knight is on {knight}. "
                "A path has its newest square first."
            ),
            "illegal_move": "Line {line} searched on with a move to {move}, which {why}.",
        },
    ),
    "given_path_not_kept": Words("given path not kept"),
    "stops_early": Words("stops early"),
    "tour_listed_twice": Words("tour listed twice"),
    "wrong_type_of_result": Words("wrong type of result"),
    "wrong_square_accepted_or_refused": Words("wrong square accepted or refused"),
    "not_the_first_hit": Words("not the first hit"),
    "illegal_move_offered": Words("illegal move offered"),
    "move_offered_twice": Words("move offered twice"),
    "legal_move_left_out": Words("legal move left out"),
    "moves_out_of_order": Words("moves out of order"),
    "generator_used_up": Words(
        "generator used up",
        "`{name}` is a generator, which can be read only once. Line {earlier} had already "
        "{how} when line {line} came to read it. {way_out}",
    ),
    "missing_return": Words(
        "missing return",
        "Line {line} worked out {value}, and then threw it away, so the function gave None. The "
        "`return` is missing: put it in front.",
    ),
    "result_of_cons_thrown_away": Words(
        "result of cons thrown away",
        "Line {line} made {value}, and then threw it away. `{name}` does not change a PList. "
        "It gives a new one.",
    ),
    "result_thrown_away": Words(
        "result thrown away",
        "Line {line} worked out {value}, and then threw it away. Such a line changes nothing. "
        "Return its result, or give the result a name and use that.",
        variants={
            "in_a_generator": (
                "`{name}` has a `yield`, so a loop over it never sees the value of this `return`. "
                "To give that value as an item, `yield` it."
            ),
        },
    ),
    "no_return_on_one_branch": Words(
        "no return on one branch",
        "`{name}` reached its end after line {line} without a `return`, and so it gave None. "
        "Say what it should give in that case.",
    ),
    "path_never_grows": Words(
        "path never grows",
        "Line {line} called `{name}` again with the very same arguments, so it can never end. "
        "Each call must be nearer the end, with {nearer}.",
    ),
    "path_not_extended": Words(
        "path not extended",
        "Line {line} called `{name}` with {value}, which is not the path so far with a move in "
        "front. A path has its newest square first, and keeps all the earlier ones.",
        variants={
            "same_path": (
                "Line {line} called `{name}` again with the same path. The search goes on only if "
                "that is the longer path, with the move in front."
            ),
        },
    ),
    "wrong_kind_of_argument": Words(
        "wrong kind of argument",
        "Line {line} gave `{function}` {value} as its `{parameter}`, which must be {wanted}.{more}",
    ),
    "first_given_steps": Words(
        "first given steps",
        "On line {line}, the result of `first` is used as a step for the trampoline. A step "
        "that has not been run is never None, so `first` stops at the first move, and the "
        "other moves are lost. A trampoline cannot backtrack through `first`.",
    ),
    "square_used_as_a_path": Words(
        "square used as a path",
        "Line {line} asks for `{name}.{part}`, which only a PList has, but `{name}` was "
        "{value}. See where it came from: a move alone is not a path, and path.cons(move) is.",
    ),
    "squares_compared_whole": Words(
        "squares compared whole",
        "Line {line} compares `{name}`, which was {value}, as a whole. Python then looks at the "
        "second number only if the first ones are equal. Compare {name}[0] and {name}[1] one "
        "at a time.",
    ),
    "search_never_goes_on": Words("search never goes on"),
    "search_never_goes_deeper": Words(
        "search never goes deeper",
        "The search looked at {paths} paths, and none was more than {moves} longer than the "
        "given one. It tries every short path before any longer one, and there are far too "
        "many. A path's longer paths belong at the front of those that wait.",
    ),
    "no_file": Words("no file", "This task belongs in a file named {file}, beside the others."),
    "is_for_equals": Words(
        "is for ==",
        "`is` asks whether two values are the very same object, which equal numbers and tuples "
        "need not be. Write `{right}` in place of `{wrong}`.",
    ),
    "result_given_for_a_function": Words(
        "result given for a function",
        "`first` needs a function, which it calls on each element. This line calls `{name}` "
        "at once instead. Put that call inside a `lambda` that takes the move.",
    ),
    "path_taken_apart": Words(
        "path taken apart",
        "plist({name}) is a list of that path's squares. For a list that holds the one path, "
        "write plist([{name}]).",
    ),
    "knight_taken_for_the_start": Words(
        "knight taken for the start",
        "{name}[0] is the newest square, where the knight is. The start is {name}[-1].",
    ),
    "start_never_offered": Words(
        "start never offered",
        "The start is in the path, so it is never a legal move from here. Whether it is one "
        "jump away must be asked without that path.",
    ),
    "generator_kept": Words(
        "generator kept",
        "A generator can be read only once, and this one is kept for later calls, which find "
        "it empty. A tuple can be read again.",
    ),
    "cache_kept_a_result": Words(
        "cache kept a result",
        "`{name}` is cached, so a later call gets the very result of an earlier one. Remove the "
        "cache, or return a value that cannot be used up or changed.",
    ),
    "list_kept_between_calls": Words(
        "list kept between calls",
        "This `{value}` is made only once, as the file is loaded, so every call shares it and "
        "whatever was put in it. Have each call return its own results, and join those.",
    ),
    "caret_for_a_power": Words(
        "^ for a power", "In Python `^` is not a power. Write dim * dim, or dim ** 2."
    ),
    "parameter_ignored": Words(
        "parameter ignored",
        "This function is given each `{name}` in turn, but never uses it, so it gives the same "
        "result for all of them.",
    ),
    "stack_never_shrinks": Words(
        "stack never shrinks",
        "The path that was just explored stays in `{name}`, so a dead end is tried again for "
        "ever. Leave it out of the next list.",
    ),
    "lambda_forgotten": Words(
        "lambda forgotten",
        "`{name}` still calls itself, so the stack grows. A trampoline helps only if each "
        "such call is returned unmade, inside a `lambda`, with nothing left to do after it.",
    ),
    "trampoline_forgotten": Words(
        "trampoline forgotten",
        "This is a step that has not been run. Give it to the trampoline, and return the "
        "result: `return trampoline(...)`.",
    ),
    "start_taken_for_the_knight": Words(
        "start taken for the knight",
        "Line {line} asked for the moves from {square}, where the path began, but the knight is "
        "on {knight}. A path has its newest square first.",
    ),
    "endless_recursion": Words(
        "endless recursion", "`{name}` keeps calling itself, though few moves are left."
    ),
    "recursive_helper": Words(
        "recursive helper",
        "`{name}` calls itself once for each element of a list, and a path can have thousands. "
        "Use `in`, len(...), any(...) or a generator, which need no stack.",
    ),
    "wrong_arguments": Words(
        "wrong arguments",
        "`{name}` is passed here as a function, and is then called with just one item, which "
        "is not what its `def` asks for. A `lambda` of one item can fill in the rest.",
        variants={
            "lambda_with_wrong_parameters": (
                "`first`, `map`, `filter` and `sorted` give a `lambda` one item at a time, so it "
                "needs exactly one parameter, even if the item is a pair. The trampoline gives a "
                "`lambda` nothing."
            ),
            "wrong_arguments": (
                "This call does not match the `def` of the function that it calls."
            ),
        },
    ),
    "misspelt_name": Words(
        "misspelt name", "There is no `{name}`, but there is `{near}`. Spell both as `{right}`."
    ),
    "import_forgotten": Words(
        "import forgotten",
        "`{name}` must be imported. Put this at the top of the file: `{statement}`.",
    ),
    "name_out_of_reach": Words(
        "name out of reach",
        "`{name}` is given a value elsewhere in this file, but it has none here. To use it in "
        "another function, pass it as an argument. In a comprehension, the `for` that makes a "
        "name must come before any `for` that uses it.",
    ),
    "name_not_defined": Words(
        "name not defined", "Nothing defines `{name}`. Check its spelling, or import it."
    ),
    "class_used_in_its_own_definition": Words(
        "class used in its own definition",
        "`{name}` does not exist yet when this annotation is read. Put the whole annotation in "
        "quotes, or begin the file with `from __future__ import annotations`.",
    ),
    "code_in_another_file": Words(
        "code in another file",
        "`{name}` is not one of the three knight files, which are all that is handed in, or an "
        "allowed library. Move the code that you need into a knight file.",
    ),
    "relative_import": Words("relative import", "Drop the dot: write `from {name} import ...`."),
    "too_new_for_the_course": Words(
        "too new for the course",
        "`{name}` needs Python {needs}, which is later than the course's. Do without it.",
    ),
    "mistake_in_a_copied_helper": Words(
        "mistake in a copied helper",
        "{file} has its own copy of `{name}`, and that copy is wrong. Fix it, or delete it and "
        "import `{name}` from {home}.",
    ),
    "last_of_a_plist": Words(
        "last of a PList",
        "Use path.first for the newest square, and path[-1] for the start. toolz.last and "
        "path[-1:] do not work on a PList.",
    ),
    "first_of_an_empty_list": Words(
        "first of an empty list", "This line takes an item from a list that is empty."
    ),
    "plist_used_as_a_list": Words(
        "PList used as a list",
        "A PList never changes, and has no `+`, `append` or `extend`. Its `cons` gives a new "
        "list with one more item in front.",
    ),
    "plist_called": Words(
        "PList called", "`PList` is the type, for annotations. To make one, write plist([...])."
    ),
    "plist_sorted_in_place": Words(
        "PList sorted in place",
        "A PList cannot be changed, so it has no `sort`. `sorted` gives its items in order.",
    ),
    "no_such_part_of_a_plist": Words(
        "no such part of a PList",
        "A PList has `first`, `rest`, `cons`, `mcons` and `reverse`. For its length write "
        "len(xs), and for its last element xs[-1].",
    ),
    "first_called": Words(
        "first called", "`first` and `rest` are not functions, so they take no brackets: xs.first."
    ),
    "result_given_for_a_key": Words(
        "result given for a key",
        "`key` needs a function, which is called on each element. This line calls it at once "
        "instead.",
    ),
    "list_for_a_square": Words("list for a square", is_only_for_rules=True),
    "cons_on_a_square": Words(
        "cons on a square", "A square has no `cons`. The path comes first: path.cons(move)."
    ),
    "not_a_plist": Words(
        "not a PList", "Only a PList has `first`, `rest` and `cons`, and this value is not one."
    ),
    "number_taken_for_a_square": Words(
        "number taken for a square",
        "This line takes a number apart, as if it were a square.",
        is_only_for_rules=True,
    ),
    "next_of_nothing": Words(
        "next of nothing", "`next` found no item, and has no second argument to give instead."
    ),
    "done_forgotten": Words(
        "Done forgotten",
        "The trampoline calls whatever it is given, until that is a Done. Wrap every final "
        "answer: `return Done(path)`, and `return Done(None)` too.",
    ),
    "none_used_as_a_result": Words("None used as a result", "This line uses a value that is None."),
    # These stand for a failure that no hint explains.
    "not_started": Words("not started"),
    "file_cannot_be_run": Words("file cannot be run"),
    "syntax_error": Words("syntax error"),
    "import_failed": Words("import failed"),
    "wrong_answer": Words("wrong answer", variants=OF_A_CALL_AT_FAULT),
    "exception": Words("exception"),
    "unfinished": Words("unfinished"),
    "recursion_too_deep": Words("recursion too deep"),
    "stalls_on_a_large_board": Words("stalls on a large board"),
    "out_of_memory": Words("out of memory"),
    "no_usable_result": Words("no usable result"),
    **{
        f"breaks_the_{rule.replace('-', '_')}_rule": Words(f"breaks the {rule} rule")
        for rule in RULES
    },
}
