"""The hints that rest on a failing task's code. `slips` and `patterns` choose among them."""

from grader.hints.hint import Hint

NO_FILE = Hint("no file", "This task belongs in a file named {file}, beside the others.")
IS_FOR_EQUALS = Hint(
    "is for ==",
    "`is` asks whether two values are the very same object, which equal numbers and tuples need "
    "not be. Write `{right}` in place of `{wrong}`.",
)
RESULT_GIVEN_FOR_A_FUNCTION = Hint(
    "result given for a function",
    "`first` needs a function, which it calls on each element. This line calls `{name}` at once "
    "instead. Write `lambda move: {name}(...)`, and use `move` in it.",
)
PATH_TAKEN_APART = Hint(
    "path taken apart",
    "plist({name}) is a list of that path's squares. For a list that holds the one path, write "
    "plist([{name}]).",
)
KNIGHT_TAKEN_FOR_THE_START = Hint(
    "knight taken for the start",
    "{name}[0] is the newest square, where the knight is. The start is {name}[-1].",
)
START_NEVER_OFFERED = Hint(
    "start never offered",
    "The start is in the path, so it is never a legal move from here. To see whether it is one "
    "jump away, give an empty path: legal_moves(dim, plist(), ...).",
)
GENERATOR_KEPT = Hint(
    "generator kept",
    "A generator can be read only once, and this one is kept for later calls, which find it "
    "empty. Make it a tuple: tuple(...).",
)
CACHE_KEPT_A_RESULT = Hint(
    "cache kept a result",
    "`{name}` is cached, so a later call gets the very result of an earlier one. Remove the "
    "cache, or return a value that cannot be used up or changed.",
)
XOR_FOR_A_POWER = Hint(
    "^ for a power", "In Python `^` is not a power. Write dim * dim, or dim ** 2."
)
PARAMETER_IGNORED = Hint(
    "parameter ignored",
    "This function is given each `{name}` in turn, but never uses it, so it gives the same result "
    "for all of them.",
)
STACK_NEVER_SHRINKS = Hint(
    "stack never shrinks",
    "The path that was just explored stays in `{name}`, so a dead end is tried again for ever. "
    "Take it off first: {name}.rest.mcons(...).",
)
LAMBDA_FORGOTTEN = Hint(
    "lambda forgotten",
    "`{name}` still calls itself, so the stack grows. Return the call unmade, for the trampoline "
    "to make: `return lambda: {name}(...)`.",
)
TRAMPOLINE_FORGOTTEN = Hint(
    "trampoline forgotten",
    "This is a step that has not been run. Give it to the trampoline, and return the result: "
    "`return trampoline(...)`.",
)
START_TAKEN_FOR_THE_KNIGHT = Hint(
    "start taken for the knight",
    "path[-1] is the square where the path began. The knight is on the newest square, path.first.",
)
ENDLESS_RECURSION = Hint(
    "endless recursion",
    "`{name}` keeps calling itself, though few moves are left. Check that each call is nearer the "
    "end than the last, and that the end is tested first.",
    is_a_guess=True,
)
RECURSIVE_HELPER = Hint(
    "recursive helper",
    "`{name}` calls itself once for each element of a list, and a path can have thousands. Use "
    "`in`, len(...), any(...) or a generator, which need no stack.",
)
TASK_THAT_YIELDS = Hint(
    "generator for a PList",
    "`{name}` has a `yield`, so it gives a generator. Move its body to a helper, and have that "
    "call itself in place of `{name}`. Then `{name}` needs one line: `return plist(helper(...))`.",
)
FUNCTION_PASSED_BARE = Hint(
    "wrong arguments",
    "`{name}` is passed here as a function, and is then called with just one item, which is not "
    "what its `def` asks for. Wrap it, and fill in the rest: `lambda item: {name}(...)`.",
)
MISSPELT_NAME = Hint(
    "misspelt name", "There is no `{name}`, but there is `{near}`. Spell both as `{right}`."
)
IMPORT_FORGOTTEN = Hint(
    "import forgotten", "`{name}` must be imported. Put this at the top of the file: `{statement}`."
)
NAME_OUT_OF_REACH = Hint(
    "name out of reach",
    "`{name}` is given a value elsewhere in this file, but it has none here. To use it in another "
    "function, pass it as an argument. In a comprehension, the `for` that makes a name must come "
    "before any `for` that uses it.",
)
NAME_NOT_DEFINED = Hint(
    "name not defined", "Nothing defines `{name}`. Check its spelling, or import it."
)
CLASS_USED_IN_ITS_OWN_DEFINITION = Hint(
    "class used in its own definition",
    "`{name}` does not exist yet when this annotation is read. Put the whole annotation in "
    "quotes, or begin the file with `from __future__ import annotations`.",
)
CODE_IN_ANOTHER_FILE = Hint(
    "code in another file",
    "`{name}` is not one of the three knight files, which are all that is handed in, or an "
    "allowed library. Move the code that you need into a knight file.",
)
RELATIVE_IMPORT = Hint("relative import", "Drop the dot: write `from {name} import ...`.")
TOO_NEW_FOR_THE_COURSE = Hint(
    "too new for the course",
    "`{name}` needs Python {needs}, which is later than the course's. Do without it.",
)
MISTAKE_IN_A_COPIED_HELPER = Hint(
    "mistake in a copied helper",
    "{file} has its own copy of `{name}`, and that copy is wrong. Fix it, or delete it and import "
    "`{name}` from {home}.",
)
