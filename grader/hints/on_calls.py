"""The hints that rest on what a failing call was seen to do. `observations` chooses among them."""

from grader.hints.hint import Hint

GENERATOR_USED_UP = Hint(
    "generator used up",
    "`{name}` is a generator, which can be read only once. Line {earlier} had already {how} when "
    "line {line} came to read it. {way_out}",
)
MISSING_RETURN = Hint(
    "missing return",
    "Line {line} worked out {value}, and then threw it away, so the function gave None. The "
    "`return` is missing: put it in front.",
)
RESULT_OF_CONS_THROWN_AWAY = Hint(
    "result of cons thrown away",
    "Line {line} made {value}, and then threw it away. `{name}` does not change a PList: it gives "
    "a new one. Use that result, as in `longer = path.cons(move)`.",
)
RESULT_THROWN_AWAY = Hint(
    "result thrown away",
    "Line {line} worked out {value}, and then threw it away. Such a line changes nothing. Return "
    "its result, or give the result a name and use that.",
)
NO_RETURN_ON_ONE_BRANCH = Hint(
    "no return on one branch",
    "`{name}` reached its end after line {line} without a `return`, and so it gave None. Say what "
    "it should give in that case.",
)
PATH_NEVER_GROWS = Hint(
    "path never grows",
    "Line {line} called `{name}` again with the very same arguments, so it can never end. Each "
    "call must be nearer the end: pass {nearer}.",
)
PATH_NOT_EXTENDED = Hint(
    "path not extended",
    "Line {line} called `{name}` with {value}, which is not the given path with a move in front. "
    "Pass the whole path and the new move: path.cons(move).",
)
WRONG_KIND_OF_ARGUMENT = Hint(
    "wrong kind of argument",
    "Line {line} gave `{function}` {value} as its `{parameter}`, which must be {wanted}.{more}",
)
FIRST_GIVEN_STEPS = Hint(
    "first given steps",
    "On line {line}, the result of `first` is used as a step for the trampoline. A step that has "
    "not been run is never None, so `first` stops at the first move, and the other moves are lost. "
    "A trampoline cannot backtrack through `first`. Instead, give your step function a PList of "
    "the paths that are still to be tried. It looks at the first of them, and goes on with that "
    "path's longer paths in front of the rest: see the handout.",
)
SQUARE_USED_AS_A_PATH = Hint(
    "square used as a path",
    "Line {line} asks for `{name}.{part}`, which only a PList has, but `{name}` was {value}. See "
    "where it came from: a move alone is not a path, and path.cons(move) is.",
)
SQUARES_COMPARED_WHOLE = Hint(
    "squares compared whole",
    "Line {line} compares `{name}`, which was {value}, as a whole. Python then looks at the second "
    "number only if the first ones are equal. Compare {name}[0] and {name}[1] one at a time.",
)
SEARCH_NEVER_GOES_ON = Hint(
    "search never goes on",
    "The knight has a legal move here, but `{name}` never called itself. After each move, it must "
    "search on from the longer path: {name}(dim, path.cons(move)).",
)
SEARCH_NEVER_GOES_DEEPER = Hint(
    "search never goes deeper",
    "The search was watched while it looked at {paths} paths, and none was more than {moves} "
    "longer than the given one. It tries every short path before any longer one, and there are "
    "far too many. Put each path's longer paths at the front of those that wait, and not at the "
    "back, so that the best of them is tried next.",
)
HELPER_NEVER_CALLED = Hint(
    "Warnsdorff's order not used",
    "The search was watched, and it never called `{helper}`. In any other order, the moves take "
    "far too long on a large board. Take them from `{helper}`.",
)
